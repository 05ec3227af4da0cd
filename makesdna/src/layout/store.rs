//! Turns placed members into what SDNA can say: members that follow each other without a gap.

use dna_runtime::internal::MAX_NESTING;
use dna_runtime::sdna::Primitive;

use super::names::defined_twice;
use super::place::{Draft, MAX_SIZE, keep_behind_pointer, too_deep};
use super::resolve::not_for_blender;
use super::{Field, FieldRole, Portability, Resolved, Resolver, StructLayout};
use crate::diagnostic::Fault;
use crate::expr::Layer;
use crate::hash::{HashMap, HashSet};
use crate::schema::{Member, Naming, Syntax};

fn made_up(role: FieldRole, stored_name: String, ty: Resolved, bytes: std::ops::Range<usize>) -> Field {
    Field { member: None, role, stored_name, ty, offset: bytes.start, size: bytes.len(), bits: None }
}

fn array_of(element: Primitive, len: usize) -> Resolved {
    Resolved::from(element).within(vec![Layer::Array(len)])
}

impl StructLayout {
    /// Adds an integer around each group of bit-fields, or bytes where none fits between the other members.
    fn hold_bits(&mut self) {
        let mut loose: Vec<_> =
            self.parts.iter().filter(|part| part.bits.is_some() && part.role != FieldRole::Arm).collect();
        loose.sort_by_key(|part| part.offset);
        let (mut holders, mut rest) = (Vec::<Field>::new(), &loose[..]);
        while let [first, ..] = rest {
            let next = self.fields.partition_point(|field| field.offset < first.offset);
            let floor = self.fields[..next]
                .last()
                .into_iter()
                .chain(holders.last())
                .map(Field::end)
                .max()
                .unwrap_or(0);
            let ceiling = self.fields.get(next).map_or(self.size, |field| field.offset);
            let count_before = |end: usize| rest.partition_point(|part| part.offset < end);
            let declared = first.ty.number().map_or(1, Primitive::size);
            let integers = [Primitive::U8, Primitive::U16, Primitive::U32, Primitive::U64];
            let choices = integers
                .iter()
                .filter(|ty| ty.size() == declared)
                .chain(&integers)
                .filter(|ty| ty.size() <= self.align);
            let fitting =
                choices.map(|&ty| (ty, first.offset - first.offset % ty.size())).find(|&(ty, start)| {
                    let end = start + ty.size();
                    start >= floor
                        && end <= ceiling
                        && rest[..count_before(end)].iter().all(|part| part.end() <= end)
                });
            let (ty, bytes) =
                fitting.map(|(ty, start)| (ty.into(), start..start + ty.size())).unwrap_or_else(|| {
                    let end = rest.iter().fold(first.end(), |end, part| {
                        if part.offset < end { end.max(part.end()) } else { end }
                    });
                    (array_of(Primitive::U8, end - first.offset), first.offset..end)
                });
            rest = &rest[count_before(bytes.end)..];
            holders.push(made_up(FieldRole::Bits, format!("_bits_{}", first.stored_name), ty, bytes));
        }
        self.fields.append(&mut holders);
        self.fields.sort_by_key(|field| field.offset);
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn store(&mut self, draft: &mut Draft<'a>) {
        if draft.layout.size > MAX_SIZE && draft.is_exact() {
            let fault = Fault::new(draft.entry.name.span, self.too_large(draft.index));
            draft
                .faults
                .push(fault.label("with its padding").help(keep_behind_pointer(draft.entry)).shared());
        }
        let (is_exact, layout) = (draft.is_exact(), &mut draft.layout);
        if draft.entry.is_union && layout.size > 0 {
            layout.fields.push(made_up(
                FieldRole::Union,
                "_union".into(),
                array_of(Primitive::U8, layout.size),
                0..layout.size,
            ));
        } else if is_exact && !layout.parts.is_empty() {
            layout.hold_bits();
        }
        self.check_names(draft);
        if is_exact {
            self.pad(draft);
            draft.faults.extend(self.check_whole(draft).err());
        }
    }

    fn member_of(&self, field: &Field) -> Option<&'a Member> {
        field.member.map(|id| self.schema.member(id))
    }

    /// Fills each gap with `_pad0`, `_pad1` and so on, without the names that the header uses itself.
    fn pad(&self, draft: &mut Draft<'a>) {
        let layout = &draft.layout;
        if layout.fields.iter().map(|field| field.size).sum::<usize>() == layout.size {
            return;
        }
        let declared = layout.fields.iter().chain(&layout.parts);
        let taken: HashSet<_> = declared
            .flat_map(|field| {
                [&field.stored_name].into_iter().chain(self.member_of(field).map(|m| &m.name.text))
            })
            .collect();
        let mut names = (0..).map(|number| format!("_pad{number}")).filter(|name| !taken.contains(name));
        let (mut pads, mut end) = (Vec::new(), 0);
        for position in 0..=layout.fields.len() {
            let next = layout.fields.get(position);
            let gap = end..next.map_or(layout.size, |field| field.offset);
            end = next.map_or(end, Field::end);
            if let Some(name) = (!gap.is_empty()).then(|| names.next()).flatten() {
                pads.push((
                    position,
                    made_up(FieldRole::Padding, name, array_of(Primitive::Char, gap.len()), gap),
                ));
            }
        }
        if self.settings.portability == Portability::Every {
            let faults: Vec<_> = pads.iter().map(|(position, pad)| self.gap(draft, *position, pad)).collect();
            draft.faults.extend(faults);
        }
        draft.layout.fields.reserve_exact(pads.len());
        draft.layout.fields.extend(pads.into_iter().map(|pad| pad.1));
        draft.layout.fields.sort_by_key(|field| field.offset);
    }

    /// The error for the gap before the field at `position`, or after the last one.
    fn gap(&self, draft: &Draft<'_>, position: usize, pad: &Field) -> Fault {
        let (Field { stored_name, offset, size, .. }, owner) = (pad, self.title(draft.index));
        let bytes = if *size == 1 { "1 byte".into() } else { format!("{size} bytes") };
        let fix = match draft.entry.syntax {
            Syntax::Rust => format!("{stored_name}: [u8; {size}],"),
            _ => format!("char {stored_name}[{size}];"),
        };
        match draft.layout.fields.get(position).and_then(|field| self.member_of(field)) {
            Some(member) => Fault::new(
                member.name.span,
                format!("`{owner}.{}` needs {bytes} of padding before it", member.name.text),
            )
            .label(format!("at offset {offset}, but it must start at {}", pad.end()))
            .help(format!("add `{fix}` before it")),
            None => {
                Fault::new(draft.entry.name.span, format!("`{owner}` needs {bytes} of padding at its end"))
                    .label(format!("its size is {offset}, but it is aligned to {}", draft.layout.align))
                    .help(format!("add `{fix}` after its last member"))
            }
        }
    }

    fn check_names(&self, draft: &mut Draft<'a>) {
        // Sorting a few hashes is cheaper than filling a map, and nearly always shows that no name is there twice.
        let fields = draft.layout.fields.iter().chain(&draft.layout.parts);
        let mut hashes = Vec::with_capacity(draft.layout.fields.len() + 1);
        for field in fields {
            let current = self
                .member_of(field)
                .map(|member| &member.name.text)
                .filter(|name| **name != field.stored_name);
            hashes.extend(
                [&field.stored_name]
                    .into_iter()
                    .chain(current)
                    .map(|name| dna_runtime::internal::hash(0, name.as_bytes()) as u32),
            );
        }
        hashes.sort_unstable();
        if hashes.windows(2).any(|pair| pair[0] == pair[1]) {
            self.report_repeated_names(draft);
        }
    }

    fn report_repeated_names(&self, draft: &mut Draft<'a>) {
        let fields = draft.layout.fields.iter().chain(&draft.layout.parts);
        let is_plain = fields
            .clone()
            .all(|field| self.member_of(field).is_some_and(|member| member.name.text == field.stored_name));
        let mut current = HashMap::with_capacity_and_hasher(draft.layout.fields.len(), Default::default());
        let mut stored = HashMap::default();
        for field in fields {
            let name = self.member_of(field).map_or(&draft.entry.name, |member| &member.name);
            if let Some(first) = field.member.and_then(|_| current.insert(&name.text, name)) {
                draft.faults.push(defined_twice("the member", name, first, self.sources));
            } else if let Some(first) = (!is_plain).then(|| stored.insert(&field.stored_name, name)).flatten()
            {
                let message = format!(
                    "`{}` and `{}` are both stored as `{}`",
                    first.text, name.text, field.stored_name
                );
                draft
                    .faults
                    .push(Fault::new(name.span, message).help("give one of them another `stored_as` name"));
            }
        }
    }

    fn check_whole(&self, draft: &Draft<'_>) -> Result<(), Fault> {
        let Draft { entry, layout, .. } = draft;
        let stored_name =
            entry.stored_as.as_deref().unwrap_or_else(|| self.settings.renames.stored_type(&entry.name.text));
        let is_pointer = |field: &Field| matches!(field.ty.layers.first(), Some(Layer::Pointer(_)));
        let is_list_base =
            entry.naming != Naming::Anonymous && (entry.name.text == "ListBase" || stored_name == "ListBase");
        if layout.size == 0 && self.settings.rules.is_blender() {
            Err(not_for_blender("a struct without members", entry.name.span))
        } else if layout.depth > MAX_NESTING {
            Err(too_deep(entry.name.span))
        } else if is_list_base
            && !(layout.fields.len() == 2
                && layout.fields.iter().all(is_pointer)
                && entry.name.text == stored_name)
        {
            let message = format!(
                "`{}` must be `ListBase` with two pointers: readers take the pointer size from it",
                entry.name.text
            );
            Err(Fault::new(entry.name.span, message).help("give it only `first` and `last`, or another name"))
        } else {
            Ok(())
        }
    }
}
