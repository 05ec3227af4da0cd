//! Getters and setters, for what cannot be borrowed: packed members, bit-fields and the arms of unions.

use std::fmt::{Result, Write};

use super::Emitter;
use super::structs::Spelled;
use crate::hash::HashSet;
use crate::layout::Leaf;

/// The type of a value, and the bodies of its two methods.
struct Access {
    ty: String,
    get: String,
    set: String,
}

impl Emitter<'_> {
    pub(super) fn methods(
        &self,
        index: usize,
        id: usize,
        packed: &[Spelled<'_>],
        parts: &[Spelled<'_>],
        out: &mut String,
    ) -> Result {
        writeln!(
            out,
            "    impl {} {{
        /// Its position in the struct table of `DNA_STR`.
        pub const STRUCT_INDEX: usize = {id};",
            self.structs[index]
        )?;
        let has_methods = |member: &&Spelled<'_>| {
            member.field.member.is_some() && member.field.size > 0 && !self.is_padding(member.field)
        };
        let members =
            packed.iter().map(|member| (member, true)).chain(parts.iter().map(|part| (part, false)));
        let members = members.filter(|(member, _)| has_methods(member));
        let getters: HashSet<_> = members.clone().map(|(member, _)| member.bare_name()).collect();
        for (member, is_field) in members {
            let (name, bare, qualifier) =
                (&member.name, member.bare_name(), if is_field { "const " } else { "" });
            let Access { ty, get, set } = if is_field {
                Access {
                    ty: member.ty.clone(),
                    get: format!("self.{name}"),
                    set: format!("self.{name} = new_value"),
                }
            } else {
                self.part_access(member)
            };
            let doc = member.field.member.filter(|_| !is_field).map(|id| &self.dna.schema.member(id).doc);
            writeln!(out, "        /// The value of `{bare}`.")?;
            doc.inspect(|doc| self.doc(doc, "        ", out));
            writeln!(
                out,
                "        #[inline]\n        pub {qualifier}fn {name}(&self) -> {ty} {{\n            {get}\n        }}"
            )?;
            let mut setter = format!("set_{bare}");
            while getters.contains(setter.as_str()) {
                setter.push('_');
            }
            let kept = member.field.bits.map_or(String::new(), |bits| {
                format!(" As in C, only the lowest {} bit(s) are kept.", bits.len)
            });
            writeln!(out, "        /// Sets `{bare}`.{kept}\n        #[inline]")?;
            writeln!(
                out,
                "        pub {qualifier}fn {setter}(&mut self, new_value: {ty}) {{\n            {set};\n        }}"
            )?;
        }
        writeln!(out, "    }}")
    }

    fn part_access(&self, Spelled { field, ty, .. }: &Spelled<'_>) -> Access {
        const RUNTIME: &str = "::dna_runtime::internal";
        let (offset, Some(bits)) = (field.offset, field.bits) else {
            let get = format!("{RUNTIME}::read_arm(self, {})", field.offset);
            return Access {
                ty: ty.clone(),
                get,
                set: format!("{RUNTIME}::write_arm(self, {}, new_value)", field.offset),
            };
        };
        let place = format!("self, {offset}, {}, {}", bits.skip, bits.len);
        let number = field.ty.number();
        let read =
            format!("{RUNTIME}::read_bits({place}, {})", number.is_some_and(|number| number.is_signed()));
        let (ty, get, value) = match (&field.ty.leaf, number) {
            (Leaf::Enum(index, _), _) => {
                (ty.clone(), format!("{}({read} as _)", self.enums[*index]), "new_value.0")
            }
            (_, Some(_)) => (ty.clone(), format!("{read} as {ty}"), "new_value"),
            (_, None) => ("bool".into(), format!("{read} != 0"), "new_value"),
        };
        Access { ty, get, set: format!("{RUNTIME}::write_bits({place}, {value}.into())") }
    }
}
