//! Hands a finished layout to the runtime's encoder.

use dna_runtime::Sdna;
use dna_runtime::internal::{Meaning, MemberNote, SdnaBuilder, StructNote};
use dna_runtime::sdna::{Enum, Primitive};

use super::{Field, Layout, Leaf, Settings};
use crate::diagnostic::Fault;
use crate::hash::HashMap;
use crate::input::Renames;
use crate::schema::Schema;

impl Layout {
    /// The entry of the type table for a member of this type.
    pub fn stored_type<'a>(&'a self, leaf: &'a Leaf, schema: &'a Schema, renames: &'a Renames) -> &'a str {
        match leaf {
            Leaf::Primitive(primitive) | Leaf::Enum(_, primitive) => primitive.name(),
            Leaf::Bool => Primitive::U8.name(),
            Leaf::Void => "void",
            Leaf::Struct(index) => match &self.structs[*index] {
                Some(layout) => &layout.stored_name,
                None => renames.stored_type(&schema.structs[*index].name.text),
            },
            Leaf::Opaque { name, stored_as } => {
                stored_as.as_deref().unwrap_or_else(|| renames.stored_type(name))
            }
        }
    }

    /// `None` for a member that is not stored as the enum itself.
    fn enumeration(&self, index: usize, schema: &Schema) -> Option<Enum> {
        let names = schema.enums[index].items.iter().map(|item| item.name.text.clone());
        let items = names.zip(self.enums[index].as_ref()?.values.iter().copied());
        Some(Enum::new(schema.enums[index].name.text.clone(), items.collect()))
    }
}

pub(crate) fn build_tables(schema: &Schema, layout: &Layout, settings: Settings<'_>) -> Result<Sdna, Fault> {
    let builtin = settings.rules.builtin_types();
    let mut builder = SdnaBuilder::new(settings.target.endian, &builtin);
    let (mut owners, mut enums, mut declarator) = (HashMap::default(), HashMap::default(), String::new());
    for (index, placed) in layout.stored() {
        let (entry, stored) = (&schema.structs[index], placed.stored_name.as_str());
        let clash = match owners.insert(stored, &entry.name.text) {
            // Already reported as a duplicate.
            Some(owner) if *owner == entry.name.text => continue,
            Some(owner) => Some(format!("`{owner}`")),
            None => builtin.contains(&stored).then(|| "a built-in type".into()),
        };
        if let Some(other) = clash {
            let message = format!("`{}` and {other} are both stored as `{stored}`", entry.name.text);
            return Err(Fault::new(entry.name.span, message).help("give one of them another name"));
        }
        let note = StructNote {
            name: (entry.name.text != stored).then(|| entry.name.text.as_str().into()),
            default: placed.default.as_deref().map(Into::into),
            align: placed.align as u8,
            pack: placed.pack.unwrap_or(0) as u8,
            required: entry.required,
        };
        builder.begin_struct(stored, (placed.size + placed.excess) as u16, note);
        for field in &placed.fields {
            let member = field.member.map(|position| &entry.members[position]);
            let meaning = match (field.ty.split().1, &field.ty.leaf) {
                ([], Leaf::Bool) => Meaning::Bool,
                ([], &Leaf::Enum(index, _)) => *enums.entry(index).or_insert_with(|| {
                    layout
                        .enumeration(index, schema)
                        .map_or(Meaning::Plain, |e| Meaning::Enum(builder.enumeration(&e)))
                }),
                _ => field.ty.pointer_kind().map_or(Meaning::Plain, Meaning::Pointer),
            };
            let note = MemberNote {
                name: member
                    .map(|m| m.name.text.as_str())
                    .filter(|name| *name != field.stored_name)
                    .map(Into::into),
                meaning,
                required: member.is_some_and(|member| member.required),
                generated: member.is_none(),
            };
            write_declarator(field, settings, &mut declarator);
            let stored_type = layout.stored_type(&field.ty.leaf, schema, settings.renames);
            let split = member.filter(|member| member.split).and_then(|_| declarator.find('['));
            let (name, dimensions) = declarator.split_at(split.unwrap_or(declarator.len()));
            builder.member(stored_type, name, note);
            if !dimensions.is_empty() {
                builder.member(stored_type, dimensions, MemberNote::default());
            }
        }
        builder.check_limits().map_err(|error| {
            Fault::new(entry.name.span, error.to_string())
                .label("the limit is passed here")
                .help("split the headers into separate schemas")
        })?;
    }
    builder
        .finish(settings.target.pointer_size)
        .map_err(|error| Fault::new(None, format!("the headers give invalid tables: {error}")))
}

fn write_declarator(field: &Field, settings: Settings<'_>, out: &mut String) {
    out.clear();
    field.ty.write_declarator(&field.stored_name, out);
    // Blender's generator keeps the parameter list of these two, for the sake of its oldest files.
    if settings.rules.is_blender() && (out.starts_with("(*headdraw") || out.starts_with("(*windraw")) {
        out.insert_str(out.len() - 1, "void");
    }
}
