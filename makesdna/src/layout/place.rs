//! Sizes, alignments, offsets and padding.

use std::rc::Rc;

use dna_runtime::PointerSize;
use dna_runtime::internal::MAX_NESTING;
use dna_runtime::sdna::Primitive;

use super::scope::defined_twice;
use super::{Field, Leaf, Memo, Padding, Resolved, Resolver, StructLayout};
use crate::diagnostic::Fault;
use crate::expr::Layer;
use crate::hash::{HashMap, HashSet};
use crate::schema::{CName, Struct};
use crate::source::{Span, room_for};

const MAX_SIZE: usize = u16::MAX as usize;

pub(super) struct Measure {
    pub size: usize,
    pub align: usize,
    depth: usize,
    /// Whether a new value may have a byte that is not zero.
    has_default: bool,
}

impl<'a> Resolver<'a> {
    pub(super) fn measure(&mut self, ty: &Resolved, span: Span) -> Result<Measure, Fault> {
        let (dimensions, element) = ty.split();
        let plain = |size| Measure { size, align: size, depth: 0, has_default: false };
        let one = match (element.first(), &ty.leaf) {
            (Some(Layer::Pointer(_)), _) => plain(self.settings.target.pointer_size.bytes()),
            (None, Leaf::Primitive(primitive)) => plain(primitive.size()),
            (None, Leaf::Enum(_, storage)) => Measure { has_default: true, ..plain(storage.size()) },
            (None, Leaf::Bool) => plain(1),
            (None, &Leaf::Struct(index)) => {
                let inner = self.place(index, span)?;
                Measure {
                    size: inner.size,
                    align: inner.align,
                    depth: inner.depth,
                    has_default: inner.default.is_some(),
                }
            }
            _ => return Err(Fault::new(span, "this type has no size").help("point to it instead")),
        };
        Ok(Measure { size: dimensions.fold(one.size, usize::saturating_mul), ..one })
    }

    pub(super) fn place(&mut self, index: usize, used_at: Span) -> Result<Rc<StructLayout>, Fault> {
        match &self.structs[index] {
            Memo::Known(result) => return result.clone(),
            Memo::Busy => return Err(self.cycle(index, used_at)),
            Memo::Unknown if self.open_structs.len() >= MAX_NESTING => return Err(too_deep(used_at)),
            Memo::Unknown => self.structs[index] = Memo::Busy,
        }
        self.open_structs.push(index);
        let mut faults = self.schema.structs[index].faults.clone();
        let layout = self.place_members(&self.schema.structs[index], &mut faults);
        self.open_structs.pop();
        // Every user of a faulty struct gets its first fault, and equal faults are shown once.
        let result = faults.first().cloned().map_or_else(|| Ok(Rc::new(layout)), Err);
        self.faults.append(&mut faults);
        self.structs[index] = Memo::Known(result.clone());
        result
    }

    fn cycle(&self, index: usize, used_at: Span) -> Fault {
        let name = |&index: &usize| self.schema.structs[index].name.text.as_str();
        let ring = self.open_structs.iter().skip_while(|&&open| open != index).chain([&index]);
        Fault::new(used_at, format!("`{}` contains itself", name(&index)))
            .label(format!("a cycle: {}", ring.map(name).collect::<Vec<_>>().join(" -> ")))
            .help("make one of these members a pointer")
    }

    fn place_members(&mut self, entry: &'a Struct, faults: &mut Vec<Fault>) -> StructLayout {
        let Self { settings, sources, .. } = *self;
        let blender_32 = settings.rules.is_blender() && settings.target.pointer_size == PointerSize::Four;
        let limit = entry.pack.unwrap_or(8).min(if blender_32 { 4 } else { 8 });
        let stored_name =
            entry.stored_as.as_deref().unwrap_or_else(|| settings.renames.stored_type(&entry.name.text));
        let mut layout = StructLayout {
            stored_name: stored_name.into(),
            fields: Vec::with_capacity(room_for::<Field>(entry.members.len())),
            size: 0,
            excess: 0,
            align: 1,
            pack: entry.pack.map(|_| limit),
            default: None,
            depth: 1,
        };
        let stored_names = self.stored_names(entry);
        check_names(entry, &stored_names, sources, faults);

        let mut pads = PadNames { entry, stored_names: &stored_names, taken: None, next: 0 };
        let mut default = Vec::new();
        // After a member without a size, the offsets that follow mean nothing.
        let mut exact = entry.faults.is_empty();
        for (position, member) in entry.members.iter().enumerate() {
            let measured =
                self.resolve(&member.ty).and_then(|ty| Ok((self.measure(&ty, member.ty.span)?, ty)));
            let Ok((measure, ty)) = measured.map_err(|fault| faults.push(fault)) else {
                exact = false;
                continue;
            };
            let align = measure.align.min(limit);
            if align < measure.align {
                layout.pack = Some(limit);
            }
            let gap = layout.size.wrapping_neg() % align;
            if gap > 0 && exact && settings.padding == Padding::Refuse {
                faults.push(misaligned(entry, position, layout.size, align, &pads.next()));
            }
            layout.pad(gap, &mut pads);
            let (offset, size) = (layout.size, measure.size);
            if offset.saturating_add(size) > MAX_SIZE {
                let fault = Fault::new(
                    member.name.span,
                    format!(
                        "`{}` is larger than 65535 bytes, the most that SDNA can describe",
                        entry.name.text
                    ),
                );
                faults.push(
                    fault
                        .label(format!("{size} bytes at offset {offset}"))
                        .help("keep large arrays behind a pointer (`Ptr<[T]>`)"),
                );
                exact = false;
                continue;
            }
            if (member.default.is_some() || measure.has_default)
                && !stored_names[position].starts_with("_pad")
            {
                default.resize(offset + size, 0);
                faults.extend(self.fill(&mut default[offset..], &ty, member.default.as_deref()).err());
            }
            layout.excess += if member.split { size / ty.split().0.product::<usize>() } else { 0 };
            let stored_name = stored_names[position].to_string();
            layout.fields.push(Field { member: Some(position), stored_name, ty, offset, size });
            (layout.size, layout.align) = (offset + size, layout.align.max(align));
            layout.depth = layout.depth.max(measure.depth + 1);
        }

        let gap = (layout.size + layout.excess).wrapping_neg() % layout.align;
        if gap > 0 && exact && settings.padding == Padding::Refuse {
            faults.push(misaligned(entry, entry.members.len(), layout.size, layout.align, &pads.next()));
        }
        layout.pad(gap, &mut pads);
        if default.iter().any(|&byte| byte != 0) {
            default.resize(layout.size, 0);
            layout.default = Some(default);
        }
        faults.extend(check_whole(entry, &layout).err().filter(|_| exact));
        layout
    }

    fn stored_names(&self, entry: &'a Struct) -> Vec<std::borrow::Cow<'a, str>> {
        let renames = self.settings.renames.members_of(&entry.name.text);
        let names = entry.members.iter().map(|member| {
            let renamed =
                renames.iter().find(|rename| rename.0 == member.name.text).map(|rename| &rename.1.text);
            match member.stored_as.as_ref().or(renamed) {
                _ if member.skipped => format!("_pad_{}", member.name.text).into(),
                stored => stored.unwrap_or(&member.name.text).as_str().into(),
            }
        });
        names.collect()
    }
}

impl StructLayout {
    fn pad(&mut self, size: usize, names: &mut PadNames<'_>) {
        if size > 0 {
            let ty = Resolved { leaf: Leaf::Primitive(Primitive::Char), layers: vec![Layer::Array(size)] };
            self.fields.push(Field { member: None, stored_name: names.take(), ty, offset: self.size, size });
            self.size += size;
        }
    }
}

/// `_pad0`, `_pad1` and so on, without those that the header uses itself.
struct PadNames<'a> {
    entry: &'a Struct,
    stored_names: &'a [std::borrow::Cow<'a, str>],
    taken: Option<HashSet<&'a str>>,
    next: usize,
}

impl PadNames<'_> {
    fn next(&mut self) -> String {
        let current = self.entry.members.iter().map(|member| member.name.text.as_str());
        let taken = self
            .taken
            .get_or_insert_with(|| current.chain(self.stored_names.iter().map(|name| &**name)).collect());
        while taken.contains(format!("_pad{}", self.next).as_str()) {
            self.next += 1;
        }
        format!("_pad{}", self.next)
    }

    fn take(&mut self) -> String {
        let name = self.next();
        self.next += 1;
        name
    }
}

fn check_names(
    entry: &Struct,
    stored_names: &[std::borrow::Cow<'_, str>],
    sources: &crate::source::Sources,
    faults: &mut Vec<Fault>,
) {
    let renamed = entry.members.iter().zip(stored_names).any(|(member, stored)| member.name.text != *stored);
    let (mut current, mut stored) =
        (HashMap::with_capacity_and_hasher(stored_names.len(), Default::default()), HashMap::default());
    for (member, stored_name) in entry.members.iter().zip(stored_names) {
        if let Some(first) = current.insert(&member.name.text, &member.name) {
            faults.push(defined_twice("the member", &member.name, first, sources));
        } else if let Some(first) = renamed.then(|| stored.insert(stored_name, &member.name)).flatten() {
            let message =
                format!("`{}` and `{}` are both stored as `{stored_name}`", first.text, member.name.text);
            faults.push(
                Fault::new(member.name.span, message).help("give one of them another `stored_as` name"),
            );
        }
    }
}

fn check_whole(entry: &Struct, layout: &StructLayout) -> Result<(), Fault> {
    let fault = |message: &str| Fault::new(entry.name.span, format!("`{}` {message}", entry.name.text));
    let is_list_base = entry.name.text == "ListBase" || layout.stored_name == "ListBase";
    let is_pointer = |field: &Field| matches!(field.ty.layers.first(), Some(Layer::Pointer(_)));
    if layout.size == 0 {
        let skip =
            if entry.c_name == CName::Undeclared { "mark it `#[dna(skip)]`" } else { "only declare it" };
        Err(fault("has no members").help(format!("add one, or {skip} if it is only pointed to")))
    } else if layout.size > MAX_SIZE {
        Err(fault("is larger than 65535 bytes with its padding")
            .help("keep large arrays behind a pointer (`Ptr<[T]>`)"))
    } else if layout.depth > MAX_NESTING {
        Err(too_deep(entry.name.span))
    } else if is_list_base
        && !(layout.fields.len() == 2
            && layout.fields.iter().all(is_pointer)
            && entry.name.text == layout.stored_name)
    {
        Err(fault("must be `ListBase` with two pointers: readers take the pointer size from it")
            .help("give it only `first` and `last`, or another name"))
    } else {
        Ok(())
    }
}

fn too_deep(span: Span) -> Fault {
    Fault::new(span, format!("structs are embedded over {MAX_NESTING} deep"))
        .help("make one of them a pointer")
}

/// The gap before the member at `position`, or after the last one.
fn misaligned(entry: &Struct, position: usize, offset: usize, align: usize, pad: &str) -> Fault {
    let gap = offset.wrapping_neg() % align;
    let bytes = if gap == 1 { "1 byte".into() } else { format!("{gap} bytes") };
    let fix = if entry.c_name == CName::Undeclared {
        format!("{pad}: [u8; {gap}],")
    } else {
        format!("char {pad}[{gap}];")
    };
    let owner = &entry.name;
    match entry.members.get(position) {
        Some(member) => {
            let above = &entry.members[position.saturating_sub(1)].name.text;
            Fault::new(
                member.name.span,
                format!("`{}.{}` needs {bytes} of padding before it", owner.text, member.name.text),
            )
            .label(format!("at offset {offset}, but it is aligned to {align}"))
            .help(format!("add `{fix}` before it, or move it above `{above}`"))
        }
        None => Fault::new(owner.span, format!("`{}` needs {bytes} of padding at its end", owner.text))
            .label(format!("its size is {offset}, but it is aligned to {align}"))
            .help(format!("add `{fix}` after its last member")),
    }
}
