//! An enum, as an open newtype with named constants.

use std::fmt::Write;

use super::Emitter;
use super::structs::derives;
use crate::emit::names::rust_value;
use crate::hash::HashSet;

impl Emitter<'_> {
    pub(super) fn enumeration(&mut self, index: usize, out: &mut String) {
        let (entry, Some(layout)) = (&self.dna.schema.enums[index], &self.dna.layout.enums[index]) else {
            return;
        };
        let (storage, name, mut names) =
            (layout.storage.rust_name(), self.enums[index].clone(), HashSet::default());
        let items = entry.items.iter().zip(&layout.values).zip(&layout.exported);
        let items: Vec<_> =
            items.filter(|((item, _), _)| names.insert(rust_value(&item.name.text))).collect();
        if name.is_empty() {
            let is_near = !self.dna.schema.distant.contains(&entry.name.span.file);
            for ((item, value), _) in items
                .iter()
                .filter(|item| is_near && *item.1 && item.0.0.name.text.contains(char::is_uppercase))
            {
                if let Some(name) = self.claim(&item.name.text) {
                    self.item(&item.doc, format_args!("pub const {name}: {storage} = {value};"), out);
                }
            }
            return;
        }
        let extra = derives(&entry.derives, &["Eq", "Hash", "PartialOrd", "Ord"]);
        self.item(
            &entry.doc,
            format_args!("#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash{extra})]"),
            out,
        );
        _ = writeln!(
            out,
            "    #[repr(transparent)]\n    pub struct {name}(pub {storage});\n    impl {name} {{"
        );
        for ((item, value), _) in &items {
            self.doc(&item.doc, "        ", out);
            _ = writeln!(out, "        pub const {}: Self = Self({value});", rust_value(&item.name.text));
        }
        let (default, mut values) =
            (entry.default_item.and_then(|at| layout.values.get(at)).unwrap_or(&0), HashSet::default());
        let named = items.iter().map(|item| item.0).filter(|item| values.insert(item.1));
        let table: String = named
            .map(|(item, value)| format!("                ({value}, {:?}),\n", item.name.text))
            .collect();
        _ = writeln!(
            out,
            "    }}
    impl ::core::default::Default for {name} {{
        fn default() -> Self {{
            Self({default})
        }}
    }}
    impl ::core::fmt::Debug for {name} {{
        fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {{
            ::dna_runtime::internal::debug_enum(formatter, {:?}, self.0, &[
{table}            ])
        }}
    }}
    impl ::dna_runtime::Element for {name} {{
        const KIND: ::dna_runtime::internal::ElementKind = <{storage} as ::dna_runtime::Element>::KIND;
    }}
    ::dna_runtime::__pod!({name} {{ 0: {storage} }});
    ::dna_runtime::__field!(enum {name}: {storage});",
            self.dna.layout.enum_names[index]
        );
    }
}
