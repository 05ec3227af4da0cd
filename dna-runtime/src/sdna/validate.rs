//! Turns stored tables into an [`Sdna`], checking every index and size on the way.

use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::{
    Class, Declarator, MAX_NESTING, MemberLayout, Notes, PointerSize, Primitive, Sdna, StructId,
    StructLayout, Tables, TypeId,
};
use crate::{Error, Result};

/// More dimensions than this cannot all exceed 1 in a struct of 65,535 bytes.
pub(super) const MAX_RANK: usize = 16;
/// Unions inside unions can double, at every level, the values that a walk through one struct meets.
const MAX_VALUES: usize = 1 << 22;

pub(super) fn link(tables: Tables, base: usize, likely: PointerSize) -> Result<Sdna> {
    tables.check_limits(base)?;
    let mut dimensions = Vec::new();
    let declarators = tables.names.iter().map(|n| Declarator::parse(n, &mut dimensions)).collect();
    let sdna = Sdna {
        pointer_size: likely,
        declarators,
        dimensions,
        classes: Vec::new(),
        structs: Vec::with_capacity(tables.struct_count),
        members: Vec::with_capacity(tables.words.len() / 2),
        notes: Notes::default(),
        by_name: Default::default(),
        tables,
    };
    let mut linker = Linker { sdna, base, first_words: Vec::new() };
    linker.classify_types()?;
    linker.collect_structs()?;
    linker.find_pointer_size()?;
    linker.check_all_nesting()?;
    (0..linker.sdna.structs.len()).try_for_each(|index| linker.place_members(index))?;
    linker.sdna.sort_wide_structs();
    Ok(linker.sdna)
}

/// Checks the nesting again, now through the arms of unions too. `at` is where those are in their file.
pub(super) fn check_parts(sdna: Sdna, at: usize) -> Result<Sdna> {
    let mut linker = Linker { sdna, base: at, first_words: Vec::new() };
    linker.sdna.sort_wide_structs();
    linker.check_all_nesting().map(|()| linker.sdna)
}

#[derive(Clone, Copy)]
enum Depth {
    Unvisited,
    Visiting,
    /// Also how many values it has, with those of every arm.
    Known(usize, usize),
}

struct Linker {
    sdna: Sdna,
    base: usize,
    /// Where each struct starts in `Tables::words`. Empty when only the parts are checked.
    first_words: Vec<usize>,
}

impl Linker {
    fn word_error(&self, word: usize, cause: String) -> Error {
        Error::damaged(self.base + self.sdna.tables.word_offset(word), cause)
    }

    fn struct_error(&self, index: usize, cause: impl core::fmt::Display) -> Error {
        let name = self.sdna.tables.types.get(self.sdna.structs[index].type_id.index());
        let word = self.first_words.get(index).map_or(0, |&word| self.sdna.tables.word_offset(word));
        Error::damaged(self.base + word, format!("struct `{name}` {cause}"))
    }

    fn classify_types(&mut self) -> Result<()> {
        let tables = &self.sdna.tables;
        for (index, (name, &size)) in tables.types.iter().zip(&tables.lengths).enumerate() {
            self.sdna.classes.push(match Primitive::from_name(name) {
                Some(known) if known.size() == usize::from(size) => Class::Primitive(known),
                // Before a release made them primitives, these names could only be pointed to.
                Some(Primitive::I8 | Primitive::I64 | Primitive::U64) if size == 0 => Class::Opaque,
                Some(known) => {
                    let cause = format!("`{name}` has size {size}, not {}", known.size());
                    return Err(Error::damaged(self.base + tables.length_offset(index), cause));
                }
                None => Class::Opaque,
            });
        }
        Ok(())
    }

    fn index(&self, word: usize, table: &str, len: usize) -> Result<u16> {
        let index = self.sdna.tables.words[word];
        if usize::from(index) >= len {
            let cause = format!("{table} index {index} is beyond the {len} {table}s of the DNAStr");
            return Err(self.word_error(word, cause));
        }
        Ok(index)
    }

    fn collect_structs(&mut self) -> Result<()> {
        let (types, names) = (self.sdna.classes.len(), self.sdna.declarators.len());
        let mut word = 0;
        for index in 0..self.sdna.tables.struct_count {
            let type_id = TypeId(self.index(word, "type", types)?);
            let first = self.sdna.members.len();
            self.first_words.push(word);
            for _ in 0..self.sdna.tables.words[word + 1] {
                word += 2;
                let type_id = TypeId(self.index(word, "type", types)?);
                let name = self.index(word + 1, "name", names)?;
                let unnamed = self.sdna.declarators[usize::from(name)].name.is_empty();
                match self.sdna.members[first..].last_mut() {
                    // 2.47 to 2.49 stored `float gravity [3]` as two members.
                    Some(last) if unnamed && last.type_id == type_id && last.shape == last.name => {
                        last.shape = name;
                    }
                    _ if unnamed => {
                        return Err(self.word_error(word + 1, "a member has no name".into()));
                    }
                    _ => {
                        let member = MemberLayout { type_id, name, shape: name, offset: 0, size: 0 };
                        self.sdna.members.push(member);
                    }
                }
            }
            word += 2;
            let members = first..self.sdna.members.len();
            self.sdna.structs.push(StructLayout {
                type_id,
                members,
                parts: 0..0,
                align: 1,
                has_pointers: false,
                is_node: false,
            });
            if self.sdna.class(type_id) != Class::Opaque {
                return Err(self.struct_error(index, "is defined twice, or is a primitive"));
            }
            self.sdna.classes[type_id.index()] = Class::Struct(StructId(index as u16));
        }
        Ok(())
    }

    /// Half of `ListBase`. Tables without one get the size with which their structs add up.
    fn find_pointer_size(&mut self) -> Result<()> {
        if let Some(list) = self.sdna.find_stored("ListBase") {
            let (index, size) = (list.id().index(), list.size());
            self.sdna.pointer_size = PointerSize::from_bytes(size / 2).ok_or_else(|| {
                self.struct_error(index, format!("has size {size}, but two pointers take 8 or 16"))
            })?;
        } else if (0..self.sdna.structs.len()).any(|index| self.place_members(index).is_err()) {
            self.sdna.pointer_size = PointerSize::Four;
        }
        Ok(())
    }

    fn check_all_nesting(&mut self) -> Result<()> {
        let mut depths = vec![Depth::Unvisited; self.sdna.structs.len()];
        (0..depths.len()).try_for_each(|index| self.check_nesting(index, 1, &mut depths).map(drop))
    }

    /// Also works out the alignment and whether there are pointers, which depend on embedded structs.
    fn check_nesting(&mut self, index: usize, level: usize, depths: &mut [Depth]) -> Result<(usize, usize)> {
        match depths[index] {
            Depth::Known(depth, values) => return Ok((depth, values)),
            Depth::Visiting => return Err(self.struct_error(index, "contains itself")),
            Depth::Unvisited => depths[index] = Depth::Visiting,
        }
        let (mut depth, mut align, mut has_pointers) = (1, 1, false);
        let (StructLayout { members, parts, .. }, mut values) = (self.sdna.structs[index].clone(), 0_usize);
        for position in members.chain(parts.clone()) {
            let member = self.sdna.members[position];
            if parts.contains(&position) && member.size == 0 {
                continue;
            }
            let count = self.sdna.declarators[usize::from(member.shape)].count;
            values = values.saturating_add(count);
            if self.sdna.declarators[usize::from(member.name)].stars > 0 {
                (align, has_pointers) = (align.max(self.sdna.pointer_len() as u8), true);
                continue;
            }
            match self.sdna.class(member.type_id) {
                Class::Primitive(primitive) => align = align.max(primitive.size() as u8),
                Class::Struct(_) if level >= MAX_NESTING => depth = usize::MAX,
                Class::Struct(inner) => {
                    let (inner_depth, inner_values) = self.check_nesting(inner.index(), level + 1, depths)?;
                    depth = depth.max(1 + inner_depth);
                    values = values.saturating_add(count.saturating_mul(inner_values.saturating_sub(1)));
                    align = align.max(self.sdna.structs[inner.index()].align);
                    has_pointers |= self.sdna.structs[inner.index()].has_pointers;
                }
                Class::Opaque => {}
            }
        }
        if depth > MAX_NESTING {
            return Err(self.struct_error(index, format!("is nested over {MAX_NESTING} deep")));
        } else if values > MAX_VALUES && self.first_words.is_empty() {
            return Err(self.struct_error(index, format!("has over {MAX_VALUES} values in its unions")));
        }
        let entry = self.sdna.get(StructId(index as u16));
        let is_node = entry.starts_with_links() || entry.base().is_some_and(|base| base.is_list_node());
        let layout = &mut self.sdna.structs[index];
        layout.is_node = is_node;
        (layout.align, layout.has_pointers) = (align, has_pointers);
        depths[index] = Depth::Known(depth, values);
        Ok((depth, values))
    }

    fn place_members(&mut self, index: usize) -> Result<()> {
        let layout = self.sdna.structs[index].clone();
        let stored = usize::from(self.sdna.tables.lengths[layout.type_id.index()]);
        let (mut offset, mut counted_twice) = (0_usize, 0);
        for position in layout.members {
            let member = self.sdna.members[position];
            let shape = &self.sdna.declarators[usize::from(member.shape)];
            let element = match self.sdna.declarators[usize::from(member.name)].stars {
                0 => self.sdna.tables.lengths[member.type_id.index()].into(),
                _ => self.sdna.pointer_len(),
            };
            let size = shape.count.saturating_mul(element);
            if size == 0 || shape.dimensions.len() > MAX_RANK {
                let name = self.sdna.tables.names.get(member.name.into());
                let fault = if size == 0 { "no size" } else { "over 16 dimensions" };
                return Err(self.struct_error(index, format!("has a member `{name}` with {fault}")));
            }
            if member.shape != member.name {
                counted_twice += element;
            }
            // Both fit once the sum below is found equal to a 16-bit size.
            self.sdna.members[position] = MemberLayout { offset: offset as u16, size: size as u16, ..member };
            offset = offset.saturating_add(size);
        }
        if offset.saturating_add(counted_twice) != stored {
            let cause = format!("has size {stored}, but its members add up to {offset}");
            return Err(self.struct_error(index, cause));
        }
        Ok(())
    }
}
