//! The schema that a document is saved in: one that holds both the file's members and the program's.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::{Plan, Rules};
use crate::error::{Error, Result, error};
use crate::sdna::build::SdnaBuilder;
use crate::sdna::notes::{Extra, Meaning, MemberNote, StructNote};
use crate::sdna::{
    Endian, Enum, MAX_NESTING, Member, NATIVE_TYPES, PointerSize, Primitive, Sdna, Struct, StructId,
};

pub(crate) struct Merge<'a> {
    pub program: &'a Sdna,
    pub file: Option<&'a Sdna>,
    pub pointer_size: PointerSize,
    pub endian: Endian,
    /// Members to add at the end of the structs of the same name, where those lack them.
    pub appended: Option<&'a Sdna>,
    /// Whether the file's version of a member, by stored struct and member name, may be forgotten.
    pub discards: &'a dyn Fn(&str, &str) -> bool,
    /// Whether a struct that only the file describes stays.
    pub keeps: &'a dyn Fn(Struct<'_>) -> bool,
}

/// A member for which no type holds both the file's values and the program's. The merged schema has the program's.
#[derive(Clone)]
pub(crate) struct Conflict {
    /// The stored names of its struct and of it.
    pub stored: (String, String),
    /// `Struct.member`.
    pub label: String,
    pub error: Error,
}

/// A struct or a member, as the program and the file have it. At least one of them does.
#[derive(Clone, Copy)]
struct Both<T> {
    lead: T,
    program: Option<T>,
    file: Option<T>,
}

struct Merged<'a> {
    source: Both<Struct<'a>>,
    fields: Vec<Field<'a>>,
    size: usize,
    align: usize,
    /// The padding after the last field.
    tail: usize,
    /// It has the very layout of `source.lead`, bit-fields included. Otherwise each of those is a whole integer.
    is_kept: bool,
}

struct Field<'a> {
    source: Both<Member<'a>>,
    type_name: &'a str,
    dimensions: Vec<usize>,
    /// The padding before it.
    gap: usize,
    size: usize,
    conflict: Option<Conflict>,
}

/// By stored name. `None` marks a struct that is being laid out.
type Placed<'a> = BTreeMap<&'a str, Option<Merged<'a>>>;

impl<'a> Merge<'a> {
    /// The merge of a schema with nothing: the same members, for another target.
    pub fn of(program: &'a Sdna, pointer_size: PointerSize, endian: Endian) -> Self {
        Self {
            program,
            file: None,
            pointer_size,
            endian,
            appended: None,
            discards: &|_, _| false,
            keeps: &|_| true,
        }
    }

    pub fn build(&self) -> Result<(Sdna, Vec<Conflict>)> {
        let kept = |entry: &Struct<'_>| {
            self.program.find_stored(entry.stored_name()).is_none() && (self.keeps)(*entry)
        };
        let all = self.program.structs().chain(self.file.into_iter().flat_map(Sdna::structs).filter(kept));
        let order: Vec<_> = all.filter(|entry| entry.size() > 0).collect();
        let (mut placed, mut inner_first) = (Placed::new(), Vec::new());
        for &entry in &order {
            self.place(entry, 1, &mut placed, &mut inner_first)?;
        }

        let mut builder = SdnaBuilder::new(self.endian, &NATIVE_TYPES);
        builder.keep_sections(self.file.unwrap_or(self.program));
        for merged in order.iter().filter_map(|entry| placed.get(entry.stored_name())?.as_ref()) {
            self.write(merged, &mut builder);
            self.write_parts(merged, &placed, &mut builder);
        }
        let mut sdna = builder.finish(self.pointer_size)?;
        for merged in inner_first.iter().filter_map(|name| placed.get(name)?.as_ref()) {
            if let Some((id, default)) = default_of(merged, &sdna) {
                sdna.set_default(id, default);
            }
        }
        let fields = placed.into_values().flatten().flat_map(|merged| merged.fields);
        Ok((sdna, fields.filter_map(|field| field.conflict).collect()))
    }

    /// Returns the size and the alignment.
    fn place(
        &self,
        entry: Struct<'a>,
        depth: usize,
        placed: &mut Placed<'a>,
        inner_first: &mut Vec<&'a str>,
    ) -> Result<(usize, usize)> {
        let name = entry.stored_name();
        match placed.get(name) {
            Some(Some(merged)) => return Ok((merged.size, merged.align)),
            None if depth <= MAX_NESTING => placed.insert(name, None),
            _ => {
                return Err(error!(
                    Schema,
                    "`{name}` would contain itself, with the members of both the file and the program"
                ));
            }
        };
        let (program, file) =
            (self.program.find_stored(name), self.file.and_then(|file| file.find_stored(name)));
        let source = Both { lead: program.unwrap_or(entry), program, file };
        let limit = match source.lead.note().pack {
            0 => 8,
            pack => pack.into(),
        };
        let mut merged = Merged { source, fields: Vec::new(), size: 0, align: 1, tail: 0, is_kept: false };
        for member in self.members(source) {
            let mut field = self.field(source.lead, member);
            let member = field.source;
            let (size, align) = match (member.lead.embedded(), Primitive::from_name(field.type_name)) {
                _ if member.lead.is_pointer() => (self.pointer_size.bytes(), self.pointer_size.bytes()),
                (Some(inner), _) => self.place(inner, depth + 1, placed, inner_first).map_err(|error| {
                    if depth == 1 {
                        error.within(format!("cannot save `{}.{}`", entry.name(), member.lead.name()))
                    } else {
                        error
                    }
                })?,
                (_, Some(primitive)) => (primitive.size(), primitive.size()),
                _ => {
                    return Err(error!(
                        Schema,
                        "cannot save `{name}.{}`: its type is unknown",
                        member.lead.name()
                    ));
                }
            };
            field.gap = merged.size.wrapping_neg() % align.min(limit);
            let size = field.dimensions.iter().fold(size, |size, &len| size.saturating_mul(len));
            field.size = size;
            merged.size = merged.size.saturating_add(field.gap).saturating_add(size);
            merged.align = merged.align.max(align.min(limit));
            if merged.size > usize::from(u16::MAX) + 1 - merged.align {
                return Err(error!(
                    Limit,
                    "cannot save `{name}.{}`: with the file's members the struct passes 65535 bytes",
                    member.lead.name()
                ));
            }
            merged.fields.push(field);
        }
        merged.tail = merged.size.wrapping_neg() % merged.align;
        merged.size += merged.tail;
        merged.keep_layout();
        let measure = (merged.size, merged.align);
        placed.insert(name, Some(merged));
        inner_first.push(name);
        Ok(measure)
    }

    /// The program's members in its order, with each of the file's others after the one that it followed there.
    fn members(&self, source: Both<Struct<'a>>) -> Vec<Both<Member<'a>>> {
        let stored = source.lead.members().filter(|member| !member.note().generated && !member.holds_bits());
        let mut declared: Vec<_> = stored.chain(source.lead.bit_fields()).collect();
        declared.sort_by_key(|member| member.offset());
        let declared = declared.into_iter();
        let Some(program) = source.program else {
            return declared.map(|lead| Both { lead, program: None, file: Some(lead) }).collect();
        };
        let mut members: Vec<_> =
            declared.map(|lead| Both { lead, program: Some(lead), file: None }).collect();
        let positions: BTreeMap<_, _> =
            members.iter().zip(0..).map(|(member, at)| (member.lead.stored_name(), at)).collect();
        let (mut extras, mut next) = (vec![Vec::new(); members.len() + 1], 0);
        for member in source.file.into_iter().flat_map(Struct::matched_members) {
            let file = Some(member).filter(|_| !(self.discards)(program.stored_name(), member.stored_name()));
            match positions.get(member.stored_name()) {
                Some(&at) => (members[at].file, next) = (file, at + 1),
                None => extras[next].extend(file.map(|lead| Both { lead, program: None, file })),
            }
        }
        let known = members.into_iter().map(Some).chain([None]);
        let mut members: Vec<_> = extras
            .into_iter()
            .zip(known)
            .flat_map(|(extras, member)| extras.into_iter().chain(member))
            .collect();
        let appended = self.appended.and_then(|sdna| sdna.find_stored(program.stored_name()));
        for lead in appended.into_iter().flat_map(Struct::members) {
            if members.iter().all(|member| member.lead.stored_name() != lead.stored_name()) {
                members.push(Both { lead, program: None, file: Some(lead) });
            }
        }
        members
    }

    fn field(&self, owner: Struct<'a>, source: Both<Member<'a>>) -> Field<'a> {
        let both = source.program.zip(source.file);
        // The side that has a pointer holds a text or an array of any length.
        let source = match both {
            Some((program, file)) if program.moves_behind(file) => Both { lead: file, ..source },
            _ => source,
        };
        let (lead, conflict) = (source.lead, None);
        let (type_name, dimensions) = (lead.stored_type_name(), lead.dimensions().into());
        let mut field = Field { source, type_name, dimensions, gap: 0, size: 0, conflict };
        let Some((_, file)) =
            both.filter(|(program, file)| !program.moves_behind(*file) && !file.moves_behind(*program))
        else {
            return field;
        };
        let joined = lead.primitive().zip(file.primitive()).map(|(program, file)| program.join(file));
        if !file.merges_with(lead) {
            let (stored, owner, name) =
                ((owner.stored_name().into(), lead.stored_name().into()), owner.name(), lead.name());
            let error = error!(
                Schema,
                "cannot save `{owner}.{name}`: no type holds both the file's `{}` and the program's `{}`; give the member \
                 another stored name, or drop the file's values with `discard(\"{owner}\", \"{name}\")`",
                file.header_type(),
                lead.header_type()
            );
            field.conflict = Some(Conflict { stored, label: format!("{owner}.{name}"), error });
            field.source.file = None;
            return field;
        }
        field.type_name = joined.flatten().map_or(field.type_name, |wider| wider.name());
        if file.dimensions().len() == field.dimensions.len() {
            field
                .dimensions
                .iter_mut()
                .zip(file.dimensions())
                .for_each(|(len, &stored)| *len = stored.max(*len));
        } else if file.count() > lead.count() {
            field.dimensions = file.dimensions().into();
        }
        field
    }

    fn write(&self, merged: &Merged<'a>, builder: &mut SdnaBuilder) {
        let Both { lead, file, .. } = merged.source;
        // A build from before a rename knows only the stored name, and must not undo it.
        let renamed = file
            .and_then(|file| file.note().name.clone())
            .filter(|name| self.program.find_struct(name).is_none());
        let name = lead.note().name.clone().or(renamed);
        builder.begin_struct(
            lead.stored_name(),
            merged.size as u16,
            StructNote { name, default: None, align: merged.align as u16, ..*lead.note() },
        );

        let taken: BTreeSet<_> = merged
            .fields
            .iter()
            .flat_map(|field| [field.source.lead.name(), field.source.lead.stored_name()])
            .collect();
        let mut pad_names =
            (0..).map(|number| format!("_pad{number}")).filter(|name| !taken.contains(&**name));
        let mut pad = |builder: &mut SdnaBuilder, len: usize| {
            if let Some(name) = (len > 0).then(|| pad_names.next()).flatten() {
                builder.member(
                    "char",
                    &format!("{name}[{len}]"),
                    MemberNote { generated: true, ..MemberNote::NONE },
                );
            }
        };
        let program_has = |name: &str| {
            merged.source.program.is_some_and(|program| program.members().any(|member| member.name() == name))
        };
        for field in &merged.fields {
            pad(builder, field.gap);
            let Both { lead, program, file } = field.source;
            let renamed = file.and_then(|file| file.note().name.clone()).filter(|name| !program_has(name));
            let is_free = |name: &str| {
                merged
                    .fields
                    .iter()
                    .all(|other| other.source.program.is_some() || other.source.lead.name() != name)
            };
            let name = program
                .and_then(|program| program.note().name.clone())
                .filter(|name| is_free(name))
                .or(renamed);
            let note = MemberNote {
                name,
                meaning: self.meaning(field.source, field.type_name, builder),
                bits: None,
                ..*lead.note()
            };
            let prefix: String = lead.declarator().chars().take_while(|c| matches!(c, '*' | '(')).collect();
            let dimensions: String = field.dimensions.iter().map(|len| format!("[{len}]")).collect();
            let suffix = if lead.is_function_pointer() { ")()" } else { "" };
            builder.member(
                field.type_name,
                &format!("{prefix}{}{dimensions}{suffix}", lead.stored_name()),
                note,
            );
            builder.extra(Extra { row: lead.extra().row, ..Extra::default() });
        }
        pad(builder, merged.tail);
    }

    /// The arms of each union, and the bit-fields of a struct that keeps its layout.
    fn write_parts(&self, merged: &Merged<'a>, placed: &Placed<'a>, builder: &mut SdnaBuilder) {
        let mut end = 0;
        for field in &merged.fields {
            let (holder, offset) = (field.source.lead, end + field.gap);
            end = offset + field.size;
            let owner = field.source.program.and(merged.source.program).or(merged.source.file);
            let parts = owner
                .filter(|_| holder.holds_bits() || holder.holds_arms())
                .into_iter()
                .flat_map(Struct::parts);
            for part in parts.filter(|part| part.size() > 0 && holder.range().contains(&part.offset())) {
                let is_unchanged = match part.embedded().map(|inner| (inner, placed.get(inner.stored_name())))
                {
                    Some((inner, Some(Some(saved)))) => saved.is_kept && saved.size == inner.size(),
                    Some(_) => false,
                    None => !part.is_pointer() || part.element_size() == self.pointer_size.bytes(),
                };
                let at = offset + part.offset() - holder.offset();
                if is_unchanged {
                    let source = Both { lead: part, program: None, file: None };
                    let meaning = self.meaning(source, part.stored_type_name(), builder);
                    let note = MemberNote { meaning, ..part.note().clone() };
                    builder.part(part.stored_type_name(), &part.declarator(), at, note);
                } else {
                    // The union keeps its bytes, but the saved schema no longer has this arm's type.
                    let bytes = format!("{}[{}]", part.stored_name(), part.size());
                    builder.part(Primitive::U8.name(), &bytes, at, MemberNote::NONE);
                }
            }
        }
    }

    fn meaning(&self, source: Both<Member<'a>>, type_name: &str, builder: &mut SdnaBuilder) -> Meaning {
        let Both { lead, file, .. } = source;
        let is_integer = Primitive::from_name(type_name).is_some_and(|primitive| !primitive.is_float());
        match (lead.enumeration().or_else(|| file?.enumeration()), lead.note().meaning) {
            (Some(known), _) if is_integer && !lead.is_pointer() => {
                let versions = self.program.enums().iter().chain(self.file.into_iter().flat_map(Sdna::enums));
                let (mut items, mut names) = (Vec::new(), BTreeSet::new());
                for version in versions.filter(|version| version.name == known.name) {
                    items.extend(version.items.iter().filter(|item| names.insert(&item.0)).cloned());
                }
                Meaning::Enum(builder.enumeration(&Enum::new(known.name.clone(), items)))
            }
            (_, Meaning::Bool) if file.is_none_or(Member::is_bool) => Meaning::Bool,
            (_, same @ (Meaning::Pointer(_) | Meaning::Bits | Meaning::Sealed(_))) => same,
            _ => Meaning::Plain,
        }
    }
}

impl Merged<'_> {
    /// Goes back to the places that the compiler chose, if the members are the lead's own and have not grown.
    fn keep_layout(&mut self) {
        let lead = self.source.lead;
        let is_unchanged = |field: &Field<'_>| {
            let Both { lead: member, program, file } = field.source;
            let has_room = match (member.note().bits, program.and(file)) {
                (Some(bits), Some(file)) => {
                    file.note().bits.is_some_and(|old| old.len <= bits.len)
                        && file.primitive() == member.primitive()
                }
                (Some(_), None) => true,
                (None, _) => {
                    field.size == member.size()
                        && program.is_none_or(|own| own.is_pointer() == member.is_pointer())
                }
            };
            has_room && program.is_some() == self.source.program.is_some()
        };
        self.is_kept = self.fields.iter().all(is_unchanged);
        if !self.is_kept {
            return;
        }
        self.fields.retain(|field| field.source.lead.note().bits.is_none());
        self.fields.extend(lead.members().filter(|member| member.holds_bits()).map(|holder| Field {
            source: Both { lead: holder, program: self.source.program.map(|_| holder), file: None },
            type_name: holder.stored_type_name(),
            dimensions: holder.dimensions().into(),
            gap: 0,
            size: holder.size(),
            conflict: None,
        }));
        self.fields.sort_by_key(|field| field.source.lead.offset());
        let mut end = 0;
        for field in &mut self.fields {
            field.gap = field.source.lead.offset() - end;
            end = field.source.lead.range().end;
        }
        (self.size, self.align, self.tail) = (lead.size(), lead.align(), lead.size() - end);
    }
}

/// Embedded structs' defaults, then the file's over them, then the program's. `None` if all is zero.
fn default_of(merged: &Merged<'_>, sdna: &Sdna) -> Option<(StructId, Vec<u8>)> {
    let entry = sdna.find_stored(merged.source.lead.stored_name())?;
    let mut bytes = vec![0; entry.size()];
    for member in entry.data_members() {
        if let Some(inner) = member.embedded().and_then(|inner| inner.note().default.as_deref()) {
            bytes[member.range()]
                .chunks_exact_mut(inner.len())
                .for_each(|element| element.copy_from_slice(inner));
        }
    }
    // `[3][1]` and `[1][2]` meet in `[3][2]`, which has elements that neither has a default for.
    let lead = merged.source.lead;
    for member in entry.data_members().filter(|member| member.dimensions().len() > 1 && !member.is_text()) {
        if let Some((default, own)) =
            lead.note().default.as_deref().zip(lead.find_stored(member.stored_name()))
            && let Some((from, to)) = own.primitive().zip(member.primitive())
        {
            let first = from.read(&default[own.range()], lead.sdna().endian());
            bytes[member.range()]
                .chunks_exact_mut(to.size())
                .for_each(|out| _ = to.write(first, out, sdna.endian()));
        }
    }
    for version in merged.source.file.into_iter().chain(merged.source.program) {
        if version.note().default.is_some() || bytes.iter().any(|&byte| byte != 0) {
            Plan::new(version, entry, Rules::Native).overlay(&version.default_bytes(), &mut bytes);
        }
    }
    bytes.iter().any(|&byte| byte != 0).then_some((entry.id(), bytes))
}
