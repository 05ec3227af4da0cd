//! RNA structs: their DNA, their base, and the names in them.

use std::collections::HashMap;

use super::Checker;
use super::model::{About, Receiver, Struct};
use super::options::Options;
use crate::diagnostic::Fault;
use crate::layout::{Leaf, StructLayout, defined_twice};
use crate::scan::rust::File;
use crate::source::Span;

const OPTIONS: [&str; 2] = ["dna", "base"];

impl<'a> Checker<'a> {
    pub(super) fn report<T>(&mut self, result: Result<T, Fault>) -> Option<T> {
        result.map_err(|fault| self.faults.push(fault)).ok()
    }

    /// The position of a stored DNA struct.
    pub(super) fn dna_struct(&self, name: &str, span: Span) -> Result<(usize, &'a StructLayout), Fault> {
        let name_of = |index: usize| self.layout.names[index].as_str();
        self.layout.stored().find(|&(index, _)| name_of(index) == name).ok_or_else(|| {
            let known = self.layout.stored().map(|(index, _)| name_of(index));
            Fault::new(span, format!("the DNA has no struct `{name}`")).suggest(
                name,
                known,
                "name its struct with `#[rna(dna = Name)]`; a struct without DNA belongs in the API file",
            )
        })
    }

    /// The position of a member among its struct's fields.
    pub(super) fn dna_field(&self, dna: usize, name: &str, span: Span) -> Result<usize, Fault> {
        let name_of =
            |field: &crate::layout::Field| field.member.map(|id| self.schema.member(id).name.text.as_str());
        let (owner, fields) = (&self.layout.names[dna], self.fields(dna));
        fields.iter().position(|field| name_of(field) == Some(name)).ok_or_else(|| {
            if self.layout.structs[dna]
                .iter()
                .flat_map(|layout| &layout.parts)
                .any(|part| name_of(part) == Some(name))
            {
                return Fault::new(
                    span,
                    format!("`{owner}.{name}` is a bit-field, an arm of a union or an empty array"),
                )
                .help("give the property another name and a type, and `get = ...` and `set = ...`");
            }
            let known = fields.iter().filter_map(name_of);
            Fault::new(span, format!("`{owner}` has no member `{name}`")).suggest(
                name,
                known,
                "name the member with `member = ...`, or compute the property with `get = ...`",
            )
        })
    }

    pub(super) fn fields(&self, dna: usize) -> &'a [crate::layout::Field] {
        self.layout.structs[dna].as_ref().map_or(&[], |layout| &layout.fields)
    }

    pub(super) fn rna_of(&self, dna: usize) -> Option<usize> {
        self.structs.iter().position(|entry| entry.dna == dna)
    }

    pub(super) fn require_rna(&self, dna: usize, span: Span) -> Result<usize, Fault> {
        let name = &self.layout.names[dna];
        self.rna_of(dna).ok_or_else(|| {
            Fault::new(span, format!("`{name}` has no RNA"))
                .help(format!("define `struct {name} {{ ... }}` in a file of the process list"))
        })
    }

    /// Gives a struct its name and its DNA, and returns its position.
    pub(super) fn declare(&mut self, file: File, module: usize, item: &syn::ItemStruct) -> Option<usize> {
        let (name, options) =
            (file.name(&item.ident), Options::parse(file, &item.attrs, &OPTIONS, self.faults));
        let (dna_name, span) = options.word("dna").unwrap_or_else(|| (name.text.clone(), name.span));
        let (dna, _) = self.report(self.dna_struct(&dna_name, span))?;
        if let Some(first) =
            self.structs.iter().find(|other| other.dna == dna || other.about.name.text == name.text)
        {
            let what = if first.about.name.text == name.text { "struct" } else { "the DNA struct of" };
            return self.report(Err(defined_twice(what, &name, &first.about.name, self.sources)));
        }
        let about = About::new(
            name,
            &file.doc(&item.attrs),
            &self.layout.declaration(dna, self.schema).doc.text(self.sources),
        );
        self.structs.push(Struct {
            about,
            module,
            dna,
            base: None,
            properties: Vec::new(),
            functions: Vec::new(),
        });
        Some(self.structs.len() - 1)
    }

    pub(super) fn define(&mut self, index: usize, file: File, item: &syn::ItemStruct) {
        let dna = self.structs[index].dna;
        if let Some((member, span)) =
            Options::parse(file, &item.attrs, &OPTIONS, &mut Vec::new()).word("base")
        {
            let base =
                self.dna_field(dna, &member, span).and_then(|field| match &self.fields(dna)[field].ty {
                    crate::layout::Resolved { leaf: Leaf::Struct(inner), layers, .. }
                        if layers.is_empty() =>
                    {
                        Ok((self.require_rna(*inner, span)?, field))
                    }
                    _ => Err(Fault::new(span, format!("`{member}` is not an embedded struct"))
                        .help("name the member that holds the base, such as `id`")),
                });
            self.structs[index].base = self.report(base);
        }
        for field in &item.fields {
            let property = self.property(dna, file, field);
            let property = self.report(property);
            self.structs[index].properties.extend(property);
        }
    }

    /// Puts each base's properties and functions in front of its heirs' own, and checks that the names differ.
    pub(super) fn inherit(&mut self) {
        let depth =
            |index: usize| std::iter::successors(Some(index), |&at| Some(self.structs[at].base?.0)).count();
        let mut order: Vec<_> = (0..self.structs.len()).collect();
        order.sort_by_cached_key(|&index| depth(index));
        for index in order {
            if let Some((base, field)) = self.structs[index].base {
                let offset = self.fields(self.structs[index].dna)[field].offset;
                let (mut properties, mut functions) =
                    (self.structs[base].properties.clone(), self.structs[base].functions.clone());
                properties.iter_mut().for_each(|property| {
                    property.inherited_at = Some(offset + property.inherited_at.unwrap_or(0))
                });
                functions.iter_mut().for_each(|function| function.offset += offset);
                // A pointer reaches a base only at the start of its block.
                functions.retain(|function| function.offset == 0 || function.receiver != Receiver::Document);
                self.structs[index].properties.splice(..0, properties);
                self.structs[index].functions.splice(..0, functions);
            }
            let entry = &self.structs[index];
            // Accessors are methods too, so `set_x` is taken by a property `x`.
            let properties = entry.properties.iter().flat_map(|property| {
                let name = &property.about.name;
                [Some(name.text.clone()), (!property.read_only).then(|| format!("set_{}", name.text))]
                    .map(|text| Some((text?, name)))
            });
            let functions = entry
                .functions
                .iter()
                .map(|function| (function.about.name.text.clone(), &function.about.name));
            let mut seen = HashMap::new();
            let clashes = properties.flatten().chain(functions).filter_map(|(text, name)| {
                Some(defined_twice("the name", name, seen.insert(text, name)?, self.sources))
            });
            let clashes: Vec<_> = clashes.collect();
            self.faults.extend(clashes);
        }
    }
}
