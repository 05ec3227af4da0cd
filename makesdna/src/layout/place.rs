//! Places the members of one struct, as its header declares them.

use dna_runtime::internal::check_default_bytes;
use std::rc::Rc;

use dna_runtime::PointerSize;
use dna_runtime::internal::{Bits, MAX_NESTING, Number};
use dna_runtime::sdna::Primitive;

use super::measure::Measure;
use super::offsets::{Convention, Demand, Offsets};
use super::resolve::not_for_blender;
use super::{Field, FieldRole, Leaf, Memo, Portability, Resolver, StructLayout};
use crate::diagnostic::Fault;
use crate::expr::Expr;
use crate::schema::{EnumStorage, Member, MemberId, Name, Role, Struct, Syntax, Tail};
use crate::source::{Span, room_for};
use crate::target::System;

pub(super) const MAX_SIZE: usize = u16::MAX as usize;

/// A struct while its members are being placed.
pub(super) struct Draft<'a> {
    pub index: usize,
    pub entry: &'a Struct,
    pub layout: StructLayout,
    pub faults: Vec<Fault>,
    offsets: Offsets,
    convention: Convention,
    default: Vec<u8>,
    /// The base, if members may lie in the padding at its end.
    open_base: Option<Rc<StructLayout>>,
    has_empty_base: bool,
    /// The current and the stored name of each member that a rename file has.
    renames: &'a [(String, Name)],
}

impl Draft<'_> {
    /// After a member without a size, the offsets that follow mean nothing.
    pub fn is_exact(&self) -> bool {
        self.faults.iter().all(Fault::is_warning)
    }

    fn add(&mut self, mut field: Field) {
        if self.entry.is_union {
            field.role = FieldRole::Arm;
        }
        let is_part = field.role == FieldRole::Arm || field.bits.is_some() || field.size == 0;
        if is_part { self.layout.parts.push(field) } else { self.layout.fields.push(field) }
    }

    /// Takes the members of `inner` for its own.
    fn flatten(&mut self, inner: &StructLayout, offset: usize) {
        let is_union = self.entry.is_union;
        let kept = |field: &&Field| field.member.is_some() || (field.role == FieldRole::Union && !is_union);
        let mut fields: Vec<_> = inner.fields.iter().chain(&inner.parts).filter(kept).cloned().collect();
        if is_union && !inner.fields.iter().any(|field| field.role == FieldRole::Union) {
            fields.sort_by_key(|field| field.offset);
        }
        for mut field in fields {
            if field.stored_name == "_union" && field.member.is_none() {
                // The name by which versions match it must not depend on its place, or on the order of its arms.
                let arms =
                    inner.parts.iter().filter(|arm| arm.size > 0 && !arm.stored_name.starts_with("_pad"));
                let least = arms.map(|arm| arm.stored_name.clone()).min();
                field.stored_name = format!("_union_{}", least.unwrap_or_else(|| offset.to_string()));
            }
            self.add(Field { offset: offset + field.offset, ..field });
        }
    }

    fn default_at(&mut self, offset: usize, size: usize) -> &mut [u8] {
        self.default.resize(self.default.len().max(offset + size), 0);
        &mut self.default[offset..offset + size]
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn declaration(&self, index: usize) -> &'a Struct {
        &self.schema.structs[self.origins[index].0]
    }

    /// What messages call a struct.
    pub(super) fn title(&self, index: usize) -> &str {
        let around = self.open_structs.iter().rev().copied();
        [index]
            .into_iter()
            .chain(around)
            .map(|index| &*self.struct_names[index])
            .find(|name| !name.is_empty())
            .unwrap_or("struct")
    }

    pub(super) fn place(&mut self, index: usize, used_at: Span) -> Result<Rc<StructLayout>, Fault> {
        match &self.structs[index] {
            Memo::Known(result) => return result.clone(),
            Memo::Busy => return Err(self.cycle(index, used_at)),
            Memo::Unknown if self.open_structs.len() >= MAX_NESTING => return Err(too_deep(used_at)),
            Memo::Unknown => self.structs[index] = Memo::Busy,
        }
        self.open_structs.push(index);
        let outer = std::mem::replace(&mut self.bindings, self.origins[index].1.clone());
        // What is fine in a cast or a `sizeof` is not fine in the struct that those name.
        let portability = std::mem::replace(&mut self.settings.portability, self.portability);
        let Draft { layout, mut faults, .. } = self.draft(index);
        (self.bindings, self.settings.portability) = (outer, portability);
        self.open_structs.pop();
        // Every user of a faulty struct gets its first fault, and equal faults are shown once.
        let result =
            faults.iter().find(|fault| !fault.is_warning()).cloned().map_or_else(|| Ok(Rc::new(layout)), Err);
        self.faults.append(&mut faults);
        self.structs[index] = Memo::Known(result.clone());
        result
    }

    fn cycle(&self, index: usize, used_at: Span) -> Fault {
        let ring = self.open_structs.iter().skip_while(|&&open| open != index).chain([&index]);
        let names: Vec<_> =
            ring.map(|&index| &*self.struct_names[index]).filter(|name| !name.is_empty()).collect();
        Fault::new(used_at, format!("`{}` contains itself", self.title(index)))
            .label(format!("a cycle: {}", names.join(" -> ")))
            .help("make one of these members a pointer")
    }

    fn convention(&self, entry: &Struct) -> Convention {
        match (self.platform.system, entry.microsoft_bits) {
            _ if entry.syntax == Syntax::Rust || self.settings.rules.is_blender() => {
                Convention::SystemV { unnamed_bits_align: false }
            }
            (System::Msvc, _) => Convention::Msvc,
            (_, Some(true)) | (System::MinGw, None) => Convention::MinGw,
            _ => Convention::SystemV { unnamed_bits_align: self.platform.aligns_to_unnamed_bits() },
        }
    }

    fn draft(&mut self, index: usize) -> Draft<'a> {
        let (entry, settings) = (self.declaration(index), self.settings);
        let convention = self.convention(entry);
        let blender_32 = settings.rules.is_blender() && self.platform.pointer_size == PointerSize::Four;
        let limit = if blender_32 { Some(entry.pack.unwrap_or(4).min(4)) } else { entry.pack };
        let layout = StructLayout {
            fields: Vec::with_capacity(room_for::<Field>(
                entry.members.len() + usize::from(settings.portability == Portability::ThisTarget),
            )),
            pack: if entry.placement.packed {
                Some(1)
            } else {
                entry.pack.and(limit).map(|limit| limit.min(8))
            },
            depth: 1,
            tail: entry.tail,
            ..StructLayout::default()
        };
        let (faults, offsets) = (entry.faults.clone(), Offsets::new(convention, entry.is_union, limit));
        let mut draft = Draft {
            index,
            entry,
            layout,
            faults,
            offsets,
            convention,
            default: Vec::new(),
            open_base: None,
            has_empty_base: false,
            renames: settings.renames.members_of(self.title(index)),
        };
        if entry.is_union {
            let fix = "use a struct with a member for each case, or an array of bytes";
            draft.faults.extend(
                self.refuse_unportable("a union", "cannot move to another byte order", fix, entry.name.span)
                    .err(),
            );
        }
        for (position, member) in entry.members.iter().enumerate() {
            let id = MemberId { owner: self.origins[index].0 as u32, position: position as u32 };
            let outcome = self.place_member(&mut draft, id, member);
            draft.faults.extend(outcome.err());
        }
        let outcome = self.close(&mut draft);
        draft.faults.extend(outcome.err());
        self.store(&mut draft);
        draft
    }

    fn refuse_unportable(&self, what: &str, why: &str, fix: &str, span: Span) -> Result<(), Fault> {
        match self.settings.portability {
            Portability::ThisTarget => Ok(()),
            _ if self.settings.rules.is_blender() => Err(not_for_blender(what, span)),
            Portability::Every => {
                Err(Fault::new(span, format!("{what} is not portable: it {why}")).help(fix))
            }
        }
    }

    fn place_member(&mut self, draft: &mut Draft<'a>, id: MemberId, member: &'a Member) -> Result<(), Fault> {
        let ty = self.resolve(&member.ty)?;
        let measure = self.measure(&ty, member.ty.span)?;
        let mut demand = Demand {
            size: measure.size,
            align: measure.align,
            required: measure.required,
            explicit: 0,
            packed: draft.entry.placement.packed,
        };
        if let Some(rare) = &member.rare {
            (demand.explicit, demand.packed) =
                (self.alignment(&rare.placement.align)?, demand.packed || rare.placement.packed);
        }
        if draft.offsets.end().saturating_add(measure.size) > MAX_SIZE
            && (measure.size > MAX_SIZE || !draft.entry.is_union)
        {
            let fault = Fault::new(member.name.span, self.too_large(draft.index));
            let label = format!("{} bytes at offset {}", measure.size, draft.offsets.end());
            return Err(fault.label(label).help(keep_behind_pointer(draft.entry)).shared());
        }
        let layout = &mut draft.layout;
        (layout.depth, layout.tail) = (layout.depth.max(measure.depth + 1), layout.tail.max(measure.tail));
        let stored_name = self.stored_name(draft, member);
        if passes_for_padding(&stored_name) && !self.settings.rules.is_blender() {
            let fault = Fault::new(
                member.name.span,
                format!("`{stored_name}` counts as padding, so it is saved as zero"),
            );
            self.faults.push(
                fault
                    .help("if it holds data, give it a `stored_as` name that does not start with `_pad`")
                    .warning(),
            );
        }
        let mut field = Field {
            member: Some(id),
            role: FieldRole::Own,
            stored_name,
            ty,
            offset: 0,
            size: measure.size,
            bits: None,
        };
        match (member.width(), member.role, field.ty.embedded().filter(|_| field.ty.layers.is_empty())) {
            (Some(width), ..) => return self.place_bits(draft, field, demand, width),
            (_, Role::Plain, _) => {}
            (_, _, Some(inner)) => {
                let inner = self.place(inner, member.ty.span)?;
                return self.place_inner(draft, field, demand, inner);
            }
            // Only a struct can be an anonymous member, and any other type alone declares nothing.
            (_, Role::Anonymous, None) => return Ok(()),
            (_, Role::Base, None) => {
                return Err(Fault::new(member.ty.span, "a base must be a struct").help("make it a member"));
            }
        }
        if draft.offsets.is_disputed(demand) {
            let fault =
                Fault::new(member.name.span, "compilers disagree on an aligned member after a bit-field");
            return Err(fault.help("place it with `char _pad[N];` before it"));
        }
        field.offset = draft.offsets.member(demand);
        if draft.offsets.align_of(demand) < measure.align
            && draft.layout.pack.is_none()
            && self.settings.rules.is_blender()
        {
            draft.layout.pack = Some(4);
        }
        if field.offset == 0
            && let Some(inner) = field.ty.embedded()
            && self.place(inner, member.ty.span)?.starts_empty
        {
            if draft.has_empty_base {
                let fault = Fault::new(
                    member.name.span,
                    "compilers may move this member, since it and the base start with an empty struct",
                );
                return Err(fault.help("put another member first, or remove the base"));
            }
            draft.layout.starts_empty = true;
        }
        self.write_default(draft, &field, measure);
        draft.layout.excess +=
            if member.split { field.size / field.ty.split().0.product::<usize>() } else { 0 };
        draft.add(field);
        Ok(())
    }

    fn write_default(&mut self, draft: &mut Draft<'a>, field: &Field, measure: Measure) {
        let Some(id) = field.member else { return };
        let value = self.schema.member(id).default.as_deref();
        // A new union is its first arm, unless another has a default.
        let is_chosen = !draft.entry.is_union
            || (id.position == 0 && draft.entry.members.iter().all(|arm| arm.default.is_none()));
        if (value.is_some() || (measure.has_default && is_chosen))
            && field.size > 0
            && !field.stored_name.starts_with("_pad")
        {
            let outcome = self.fill(draft.default_at(field.offset, field.size), &field.ty, value);
            draft.faults.extend(outcome.err());
        }
    }

    /// A base, or an anonymous struct or union.
    fn place_inner(
        &mut self,
        draft: &mut Draft<'a>,
        field: Field,
        mut demand: Demand,
        inner: Rc<StructLayout>,
    ) -> Result<(), Fault> {
        let Some(member) = field.member.map(|id| self.schema.member(id)) else { return Ok(()) };
        let span = member.ty.span;
        if self.settings.rules.is_blender() {
            return Err(not_for_blender("a member without a name", span));
        } else if member.role == Role::Base {
            if (demand.packed && demand.align > 1)
                || (draft.convention == Convention::Msvc && inner.required > 1)
            {
                let fault =
                    Fault::new(span, "compilers disagree on a base that is packed or aligned in this way");
                return Err(fault.help("make the base the struct's first member"));
            }
            draft.layout.starts_empty = inner.starts_empty;
            draft.has_empty_base = inner.data_size == 0;
            demand.size *= usize::from(!draft.has_empty_base);
        }
        let offset = draft.offsets.member(demand);
        if let Some(default) =
            inner.default.as_ref().filter(|_| !draft.entry.is_union || draft.layout.parts.is_empty())
        {
            draft.default_at(offset, default.len()).copy_from_slice(default);
        }
        match member.role {
            Role::Base if draft.has_empty_base => {}
            Role::Base => {
                draft.add(field);
                if inner.tail != Tail::Kept && draft.convention != Convention::Msvc {
                    draft.offsets.rewind(inner.data_size);
                    draft.open_base = Some(inner);
                }
            }
            _ => draft.flatten(&inner, offset),
        }
        Ok(())
    }

    fn place_bits(
        &mut self,
        draft: &mut Draft<'a>,
        mut field: Field,
        demand: Demand,
        width: &Expr,
    ) -> Result<(), Fault> {
        let Some(member) = field.member.map(|id| self.schema.member(id)) else { return Ok(()) };
        let (span, fix) =
            (member.name.span.to(width.span), "use a whole integer, with constants for its bits");
        self.refuse_unportable("a bit-field", "is placed differently by each system", fix, span)?;
        let refuse =
            |why: &str| Err(Fault::new(span, format!("this bit-field cannot be stored: {why}")).help(fix));
        let Some(declared) = field
            .ty
            .number()
            .or((field.ty == Leaf::Bool.into()).then_some(Primitive::U8))
            .filter(|ty| !ty.is_float())
        else {
            return refuse("its type is no integer of up to 64 bits");
        };
        let is_microsoft = !matches!(draft.convention, Convention::SystemV { .. });
        if !self.platform.has_known_bit_fields() {
            return refuse("this target has rules of its own");
        } else if field.ty.align != 0 || (demand.explicit != 0 && is_microsoft) {
            return refuse("compilers disagree on what its alignment means");
        }
        let len = match width.evaluate(self)? {
            Number::Int(len)
                if (0..=8 * declared.size() as i128).contains(&len)
                    && (len > 0 || member.name.text.is_empty()) =>
            {
                len as usize
            }
            _ => return refuse(&format!("its type has room for 1 to {} bits", 8 * declared.size())),
        };
        let start = draft.offsets.bit_field(demand, len, !member.name.text.is_empty());
        if member.name.text.is_empty() {
            return Ok(());
        }
        field.ty.leaf = match field.ty.leaf {
            Leaf::Primitive(Primitive::Char) => {
                Leaf::Primitive(if self.platform.has_signed_char() { Primitive::I8 } else { Primitive::U8 })
            }
            // gcc and clang give an enum without negative items no sign.
            Leaf::Enum(index, Primitive::I32) if draft.convention != Convention::Msvc => {
                let is_usual = !matches!(self.schema.enums[index].storage, EnumStorage::Declared(_));
                let has_sign =
                    self.enums[index].iter().flat_map(|layout| &layout.values).any(|&value| value < 0);
                Leaf::Enum(index, if is_usual && !has_sign { Primitive::U32 } else { Primitive::I32 })
            }
            other => other,
        };
        let bits = Bits { skip: (start % 8) as u8, len: len as u8 };
        (field.offset, field.size, field.bits) = (start / 8, bits.size(), Some(bits));
        if let Some(value) = &member.default {
            let outcome = self.fill_field(draft.default_at(field.offset, field.size), &field, value);
            draft.faults.extend(outcome.err());
        }
        draft.add(field);
        Ok(())
    }

    /// Gives it its size and its alignment.
    fn close(&mut self, draft: &mut Draft<'a>) -> Result<(), Fault> {
        let (entry, offsets, layout) = (draft.entry, &draft.offsets, &mut draft.layout);
        layout.data_size = offsets.end();
        (layout.align, layout.size) = (offsets.align, offsets.end());
        let asked = self.alignment(&entry.placement.align)?;
        layout.align = layout.align.max(asked);
        layout.required = if asked > 0 { layout.align } else { offsets.required };
        if layout.size == 0 && entry.syntax != Syntax::Rust {
            layout.starts_empty = true;
            match (entry.syntax, draft.convention) {
                (Syntax::Cxx, _) if layout.parts.is_empty() => layout.size = 1,
                (_, Convention::Msvc) => layout.size = if layout.required >= 4 { layout.align } else { 4 },
                _ => {}
            }
        }
        layout.size += (layout.size + layout.excess).wrapping_neg() % layout.align;
        let named = self.alignment(&entry.typedef_align)?;
        if named > layout.align && layout.size.is_multiple_of(named) {
            layout.align = named;
        }
        if draft.default.iter().any(|&byte| byte != 0) {
            self.default_bytes += layout.size;
            check_default_bytes(self.default_bytes).map_err(|cause| {
                Fault::new(entry.name.span, cause.to_string()).help("a struct that embeds one with a default has its own copy; set those values at run time").shared()
            })?;
            draft.default.resize(layout.size, 0);
            layout.default = Some(std::mem::take(&mut draft.default));
        }
        let Some(base) = draft.open_base.take() else { return Ok(()) };
        let others = layout.fields[1..].iter().chain(&layout.parts).filter(|field| field.size > 0);
        if others.map(|field| field.offset).chain([layout.size]).all(|offset| offset >= base.size) {
            return Ok(());
        } else if base.tail == Tail::Disputed {
            let fault = Fault::new(
                entry.name.span,
                "compilers disagree on whether members go into the padding of this base",
            );
            return Err(fault.help("fill the end of the base with `char _pad[N];`, or make it a member"));
        }
        // A member in its padding leaves the base no bytes that it could be stored in as a whole.
        let (own, own_parts) = (layout.fields.split_off(1), std::mem::take(&mut layout.parts));
        layout.fields.clear();
        draft.flatten(&base, 0);
        draft.layout.fields.extend(own);
        draft.layout.parts.extend(own_parts);
        Ok(())
    }

    fn stored_name(&self, draft: &Draft<'_>, member: &Member) -> String {
        let renamed =
            || draft.renames.iter().find(|rename| rename.0 == member.name.text).map(|rename| &rename.1.text);
        match member.stored_as().or_else(renamed) {
            _ if member.skipped => format!("_pad_{}", member.name.text),
            stored => stored.unwrap_or(&member.name.text).clone(),
        }
    }

    pub(super) fn too_large(&self, index: usize) -> String {
        format!("`{}` is larger than 65535 bytes, the most that SDNA can describe", self.title(index))
    }
}

pub(super) fn keep_behind_pointer(entry: &Struct) -> &'static str {
    match entry.syntax {
        Syntax::Rust => {
            "keep large arrays behind a pointer (`Ptr<[T]>`), or choose other structs with `--struct`"
        }
        _ => "keep large arrays behind a pointer, or choose other structs with `--struct`",
    }
}

pub(super) fn too_deep(span: Span) -> Fault {
    Fault::new(span, format!("structs are embedded over {MAX_NESTING} deep"))
        .help("make one of them a pointer")
        .shared()
}

/// A name such as `_paddle` or `_padding_mode`, which only starts as those of padding do.
fn passes_for_padding(name: &str) -> bool {
    match name.strip_prefix("_padding") {
        Some(rest) => rest.contains(char::is_alphabetic),
        None => name
            .strip_prefix("_pad")
            .is_some_and(|rest| rest.len() > 1 && rest.starts_with(char::is_alphabetic)),
    }
}
