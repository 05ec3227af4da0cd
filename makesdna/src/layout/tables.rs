//! Hands a finished layout to the runtime's encoder.

use std::fmt::Write;

use dna_runtime::Sdna;
use dna_runtime::internal::{
    Extra, MAX_NAME_BYTES, Meaning, MemberNote, SdnaBuilder, Sealed, SealedKind, StructNote,
};
use dna_runtime::sdna::{Enum, Primitive};

use super::{Field, FieldRole, Layout, Leaf, Settings, StructLayout};
use crate::diagnostic::Fault;
use crate::hash::{HashMap, HashSet};
use crate::input::Renames;
use crate::schema::{Schema, Syntax};

impl Layout {
    /// The entry of the type table for a member of this type.
    pub fn stored_type<'a>(&'a self, leaf: &'a Leaf, renames: &'a Renames) -> &'a str {
        match leaf {
            Leaf::Primitive(primitive) | Leaf::Enum(_, primitive) => primitive.name(),
            Leaf::Bool | Leaf::Sealed { .. } => Primitive::U8.name(),
            Leaf::Void => "void",
            Leaf::Struct(index) => match &self.structs[*index] {
                Some(layout) => &layout.stored_name,
                None => renames.stored_type(&self.names[*index]),
            },
            Leaf::Opaque(opaque) => {
                opaque.stored_as.as_deref().unwrap_or_else(|| renames.stored_type(&opaque.name))
            }
        }
    }

    /// `None` for a member that is not stored as the enum itself.
    fn enumeration(&self, index: usize, schema: &Schema) -> Option<Enum> {
        let names = schema.enums[index].items.iter().map(|item| item.name.text.clone());
        let items = names.zip(self.enums[index].as_ref()?.values.iter().copied());
        Some(Enum::new(self.enum_names[index].clone(), items.collect()))
    }
}

struct Tables<'a> {
    schema: &'a Schema,
    layout: &'a Layout,
    settings: Settings<'a>,
    builder: SdnaBuilder,
    enums: HashMap<usize, Meaning>,
    /// Of each struct that is an arm of a union.
    shapes: HashMap<usize, Sealed>,
    declarator: String,
}

pub(crate) fn build_tables(schema: &Schema, layout: &Layout, settings: Settings<'_>) -> Result<Sdna, Fault> {
    let builtin = settings.rules.builtin_types();
    let (builder, (enums, shapes, declarator)) =
        (SdnaBuilder::new(settings.target.endian, &builtin), Default::default());
    let mut tables = Tables { schema, layout, settings, builder, enums, shapes, declarator };
    tables.builder.reserve(layout.stored().map(|(_, placed)| placed.fields.len() + placed.parts.len()).sum());
    let mut owners = HashMap::with_capacity_and_hasher(layout.order.len(), Default::default());
    for (index, placed) in layout.stored() {
        let (entry, name, stored) =
            (layout.declaration(index, schema), &layout.names[index], placed.stored_name.as_str());
        let clash = match owners.insert(stored, name) {
            Some(owner) => Some(format!("`{owner}`")),
            None => builtin.contains(&stored).then(|| "a built-in type".into()),
        };
        if let Some(other) = clash {
            let message = format!("`{name}` and {other} are both stored as `{stored}`");
            return Err(Fault::new(entry.name.span, message).help("give one of them another name"));
        }
        let note = StructNote {
            name: (name != stored).then(|| name.as_str().into()),
            default: placed.default.as_deref().map(Into::into),
            align: placed.align as u16,
            pack: placed.pack.unwrap_or(0) as u8,
            required: entry.required,
        };
        tables.builder.begin_struct(stored, (placed.size + placed.excess) as u16, note);
        check_replaces(schema, placed)?;
        let from_c = entry.syntax != Syntax::Rust;
        check_name(stored, entry.name.span)?;
        for field in &placed.fields {
            tables.field(placed, field, from_c);
            let span = field.member.map_or(entry.name.span, |id| schema.member(id).name.span);
            check_name(&tables.declarator, span)?;
            check_name(layout.stored_type(&field.ty.leaf, settings.renames), span)?;
        }
        placed.parts.iter().for_each(|part| tables.part(placed, part, from_c));
        tables.builder.check_limits().map_err(|error| {
            Fault::new(entry.name.span, error.to_string())
                .label("the limit is passed here")
                .help("split the headers into separate schemas")
        })?;
    }
    let tables = tables.builder.finish(settings.target.pointer_size);
    tables.map_err(|error| {
        let cause = error.cause();
        let culprit = layout
            .stored()
            .find(|(_, placed)| cause.starts_with(&format!("struct `{}` ", placed.stored_name)));
        Fault::new(culprit.map(|(index, _)| layout.declaration(index, schema).name.span), cause)
    })
}

fn check_name(stored: &str, span: crate::source::Span) -> Result<(), Fault> {
    if stored.len() <= MAX_NAME_BYTES {
        return Ok(());
    }
    let message =
        format!("a name here is stored in {} bytes, and the limit is {MAX_NAME_BYTES} bytes", stored.len());
    Err(Fault::new(span, message).help("shorten it, or give it a shorter `stored_as`"))
}

fn check_replaces(schema: &Schema, owner: &StructLayout) -> Result<(), Fault> {
    let all =
        || owner.declared().filter_map(|field| field.member).flat_map(|id| schema.member(id).replaces());
    if all().next().is_none() {
        return Ok(());
    }
    let is_arm =
        owner.parts.iter().filter_map(|part| part.member).any(|id| !schema.member(id).replaces().is_empty());
    let (stored, mut replaced) =
        (HashSet::from_iter(owner.declared().map(|field| &*field.stored_name)), HashSet::default());
    for replaces in all() {
        let (old, fault) = (&replaces.old.text, |message: String| Fault::new(replaces.old.span, message));
        if replaces.with.is_none() {
            return Err(fault(format!("nothing says how `{old}` is converted")).help(format!(
                "add `with = crate::convert`, or to keep its values as they are, write `stored_as = {old:?}`"
            )));
        } else if stored.contains(old.as_str()) {
            return Err(fault(format!("a member is still stored as `{old}`"))
                .help("remove that one: files keep it for old builds"));
        } else if !replaced.insert(old) || is_arm {
            return Err(fault(format!("`{old}` can be replaced by one member only, which is in no union"))
                .help("to make several values of one, gather them in a struct"));
        }
    }
    Ok(())
}

impl Tables<'_> {
    fn field(&mut self, owner: &StructLayout, field: &Field, from_c: bool) {
        let note = self.describe(owner, field, from_c);
        let stored_type = self.layout.stored_type(&field.ty.leaf, self.settings.renames);
        let split =
            field.member.filter(|&id| self.schema.member(id).split).and_then(|_| self.declarator.find('['));
        let (name, dimensions) = self.declarator.split_at(split.unwrap_or(self.declarator.len()));
        self.builder.member(stored_type, name, note);
        let replaces = field.member.map_or(&[][..], |id| self.schema.member(id).replaces());
        let row = field.ty.row().and_then(|row| row.try_into().ok()).unwrap_or(0);
        self.builder.extra(Extra {
            row,
            replaces: replaces.iter().map(|replaces| replaces.old.text.clone()).collect(),
        });
        if !dimensions.is_empty() {
            self.builder.member(stored_type, dimensions, MemberNote::default());
        }
    }

    fn part(&mut self, owner: &StructLayout, part: &Field, from_c: bool) {
        let note = self.describe(owner, part, from_c);
        self.builder.part(
            self.layout.stored_type(&part.ty.leaf, self.settings.renames),
            &self.declarator,
            part.offset,
            note,
        );
    }

    /// Also leaves its entry of the name table in `declarator`.
    fn describe(&mut self, owner: &StructLayout, field: &Field, from_c: bool) -> MemberNote {
        let meaning = match (field.role, field.ty.split().1, &field.ty.leaf) {
            (FieldRole::Bits, ..) => Meaning::Bits,
            (FieldRole::Union, ..) => {
                let is_inside =
                    |arm: &&Field| arm.size > 0 && (field.offset..field.end()).contains(&arm.offset);
                Meaning::Sealed(self.shape(owner.parts.iter().filter(is_inside), field.offset))
            }
            (_, [], &Leaf::Sealed { kind, .. }) => Meaning::Sealed(Sealed::number(kind)),
            (_, [], Leaf::Bool) => Meaning::Bool,
            (_, [], &Leaf::Enum(index, _)) => *self.enums.entry(index).or_insert_with(|| {
                let enumeration = self.layout.enumeration(index, self.schema);
                enumeration.map_or(Meaning::Plain, |found| Meaning::Enum(self.builder.enumeration(&found)))
            }),
            _ => field.ty.pointer_kind().map_or(Meaning::Plain, Meaning::Pointer),
        };
        let out = &mut self.declarator;
        out.clear();
        field.ty.write_declarator(&field.stored_name, out);
        // Blender's generator keeps the parameter list of these two, for the sake of its oldest files.
        if self.settings.rules.is_blender() && (out.starts_with("(*headdraw") || out.starts_with("(*windraw"))
        {
            out.insert_str(out.len() - 1, "void");
        }
        let member = field.member.map(|id| self.schema.member(id));
        MemberNote {
            name: member
                .map(|m| m.name.text.as_str())
                .filter(|name| *name != field.stored_name)
                .map(Into::into),
            meaning,
            required: member.is_some_and(|member| member.required),
            generated: field.role == FieldRole::Padding,
            from_c,
            bits: field.bits,
            in_union: false,
        }
    }

    /// What tells one union from another. Save files hold it, so the text that is hashed must never change.
    fn shape<'f>(&mut self, fields: impl Iterator<Item = &'f Field>, start: usize) -> Sealed {
        let (mut lines, mut sealed) =
            (Vec::new(), Sealed { kind: SealedKind::Union, shape: 0, ordered: false, pointers: false });
        for field in fields.filter(|field| field.size > 0 && !field.stored_name.starts_with("_pad")) {
            let (dimensions, element) = field.ty.split();
            let (ty, ordered, pointers) = match (element, &field.ty.leaf) {
                ([_, ..], _) => ("*".into(), true, true),
                (_, &Leaf::Struct(index)) => {
                    let inner = self.shape_of(index);
                    (format!("{:x}", inner.shape), inner.ordered, inner.pointers)
                }
                (_, Leaf::Primitive(number) | Leaf::Enum(_, number)) => {
                    (number.rust_name().into(), number.size() > 1, false)
                }
                (_, Leaf::Sealed { kind, .. }) => (kind.name().into(), true, false),
                _ => (String::from("u8"), false, false),
            };
            let mut line = format!("{} {} {} {ty}", field.stored_name, field.offset - start, field.size);
            dimensions.for_each(|len| _ = write!(line, "[{len}]"));
            field.bits.inspect(|bits| _ = write!(line, " {} {}", bits.skip, bits.len));
            lines.push(line);
            (sealed.ordered, sealed.pointers) =
                (sealed.ordered || ordered || field.bits.is_some(), sealed.pointers || pointers);
        }
        // The order of a union's arms means nothing.
        lines.sort();
        Sealed { shape: dna_runtime::Schema::fingerprint_of(lines.join("\n").as_bytes(), &[]), ..sealed }
    }

    fn shape_of(&mut self, index: usize) -> Sealed {
        if let Some(&known) = self.shapes.get(&index) {
            return known;
        }
        let shape = self.shape(self.layout.structs[index].iter().flat_map(StructLayout::declared), 0);
        *self.shapes.entry(index).or_insert(shape)
    }
}
