//! A struct, its impls and its assertions.

use std::fmt::{Result, Write};

use super::Emitter;
use super::repr::Repr;
use crate::emit::names::{Unique, rust_value};
use crate::expr::Layer;
use crate::layout::{Field, FieldRole, StructLayout};

/// A field or a part, as Rust spells it.
pub(super) struct Spelled<'a> {
    pub field: &'a Field,
    pub name: String,
    pub ty: String,
}

impl Spelled<'_> {
    pub fn bare_name(&self) -> &str {
        self.name.trim_start_matches("r#")
    }
}

/// The pass-through derives without those in `built_in`, each after a comma.
pub(super) fn derives(paths: &[String], built_in: &[&str]) -> String {
    let is_new = |path: &&String| !built_in.contains(&path.rsplit(' ').next().unwrap_or(path));
    paths.iter().filter(is_new).map(|path| format!(", {}", path.replace(' ', ""))).collect()
}

impl Emitter<'_> {
    pub(super) fn is_padding(&self, field: &Field) -> bool {
        field.stored_name.starts_with("_pad")
            && field.member.is_none_or(|id| !self.dna.schema.member(id).skipped)
    }

    /// Those of its fields, then those of its parts.
    pub fn field_names(&self, layout: &StructLayout) -> Vec<String> {
        let (all, mut taken) = (layout.fields.iter().chain(&layout.parts), Unique::default());
        all.map(|field| taken.take(rust_value(self.dna.name_of(field)))).collect()
    }

    pub(super) fn structure(
        &self,
        index: usize,
        layout: &StructLayout,
        id: usize,
        repr: Repr,
        out: &mut String,
    ) {
        let named = layout.fields.iter().chain(&layout.parts).zip(self.field_names(layout));
        let all: Vec<_> =
            named.map(|(field, name)| Spelled { field, name, ty: self.field_type(field) }).collect();
        let (fields, parts) = all.split_at(layout.fields.len());
        // Writing to a `String` cannot fail.
        _ = self.declaration(index, fields, repr, out);
        _ = self.methods(index, id, if matches!(repr, Repr::Packed(_)) { fields } else { &[] }, parts, out);
        _ = self.traits(index, layout, id, &all, repr, out);
    }

    fn declaration(&self, index: usize, fields: &[Spelled<'_>], repr: Repr, out: &mut String) -> Result {
        let entry = self.dna.declaration(index);
        out.push('\n');
        self.doc(&entry.doc, "    ", out);
        writeln!(out, "    #[derive(Clone, Copy, PartialEq{})]", derives(&entry.derives, &[]))?;
        entry.helpers.iter().try_for_each(|helper| writeln!(out, "    #[{helper}]"))?;
        match repr {
            Repr::Plain => writeln!(out, "    #[repr(C)]"),
            Repr::Packed(1) => writeln!(out, "    #[repr(C, packed)]"),
            Repr::Packed(pack) => writeln!(out, "    #[repr(C, packed({pack}))]"),
            Repr::Aligned(align) => writeln!(out, "    #[repr(C, align({align}))]"),
        }?;
        writeln!(out, "    pub struct {} {{", self.structs[index])?;
        for Spelled { field, name, ty } in fields {
            match (field.member.map(|id| self.dna.schema.member(id)), field.role) {
                (Some(member), _) => {
                    self.doc(&member.doc, "        ", out);
                    member
                        .rare
                        .iter()
                        .flat_map(|rare| &rare.helpers)
                        .try_for_each(|helper| writeln!(out, "        #[{helper}]"))?;
                }
                (_, FieldRole::Bits) => {
                    *out += "        /// Holds bit-fields. Each has a getter and a `set_` method.\n"
                }
                (_, FieldRole::Union) => {
                    *out += "        /// Holds a union. Each arm has a getter and a `set_` method.\n"
                }
                _ => *out += "        /// Padding. `..Default::default()` fills it in.\n",
            }
            writeln!(out, "        pub {name}: {ty},")?;
        }
        writeln!(out, "    }}")
    }

    fn traits(
        &self,
        index: usize,
        layout: &StructLayout,
        id: usize,
        all: &[Spelled<'_>],
        repr: Repr,
        out: &mut String,
    ) -> Result {
        let (name, text, fields) =
            (&self.structs[index], &self.dna.layout.names[index], &all[..layout.fields.len()]);
        writeln!(
            out,
            "    impl ::core::default::Default for {name} {{
        fn default() -> Self {{
            {}
        }}
    }}
    impl ::core::fmt::Debug for {name} {{
        fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {{
            let mut fields = formatter.debug_struct({text:?});",
            self.struct_value(layout, fields)
        )?;
        let is_shown = |member: &&Spelled<'_>| {
            member.field.member.is_some() && member.field.size > 0 && !self.is_padding(member.field)
        };
        let mut shown: Vec<_> = all.iter().filter(is_shown).collect();
        shown.sort_by_key(|member| member.field.offset);
        for member in shown {
            let (label, name) = (member.bare_name(), &member.name);
            match repr {
                _ if member.field.bits.is_some() || member.field.role == FieldRole::Arm => {
                    writeln!(out, "            fields.field(\"{label}\", &Self::{name}(self));")
                }
                // A packed member cannot be borrowed, so braces copy it first.
                Repr::Packed(_) => {
                    writeln!(out, "            fields.field(\"{label}\", &{{ self.{name} }});")
                }
                _ => writeln!(out, "            fields.field(\"{label}\", &self.{name});"),
            }?;
        }
        writeln!(
            out,
            "            fields.finish()
        }}
    }}
    impl ::dna_runtime::Element for {name} {{
        const KIND: ::dna_runtime::internal::ElementKind = dna_kind({id});
    }}
    impl ::dna_runtime::DnaStruct for {name} {{
        const NAME: &'static str = {text:?};
        const STRUCT_INDEX: usize = {id};
    }}"
        )?;
        if text == "ListBase" {
            writeln!(out, "    impl ::dna_runtime::ListHead for {name} {{}}")?;
        }
        if self.dna.tables.struct_at(id).is_some_and(|entry| !entry.has_pointers()) {
            writeln!(out, "    ::dna_runtime::__field!(struct {name}: schema);")?;
        }
        writeln!(out, "    ::dna_runtime::__pod!({name}: {} {{", layout.size)?;
        for Spelled { field, name, ty } in fields {
            writeln!(out, "        {name}: {ty} = {},", field.offset)?;
        }
        writeln!(out, "    }});")
    }

    fn field_type(&self, field: &Field) -> String {
        match field.ty.layers[..] {
            [Layer::Array(len)] if field.ty.is_text() && self.is_padding(field) => format!("[u8; {len}]"),
            _ => self.ty(&field.ty),
        }
    }
}
