//! The one namespace of types that all headers share.

use std::collections::hash_map::Entry;

use crate::diagnostic::Fault;
use crate::hash::HashMap;
use crate::rules::Rules;
use crate::schema::{Name, Schema};
use crate::source::Sources;

/// A position in one of the schema's lists.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TypeName {
    Struct(usize),
    Enum(usize),
    Alias(usize),
    Opaque(usize),
}

pub(super) struct Scope<'a> {
    pub types: HashMap<&'a str, TypeName>,
    /// The first and a later alias of one name, which must resolve to the same type.
    pub repeated_aliases: Vec<(usize, usize)>,
}

pub(crate) fn defined_twice(what: &str, again: &Name, first: &Name, sources: &Sources) -> Fault {
    Fault::new(again.span, format!("{what} `{}` is defined twice", again.text))
        .label(format!("first defined at {}", sources.place(first.span)))
        .help("rename or remove one of the two")
}

impl<'a> Scope<'a> {
    pub fn new(schema: &'a Schema, sources: &Sources, rules: Rules, faults: &mut Vec<Fault>) -> Self {
        let name_of = |meaning| match meaning {
            TypeName::Struct(index) => &schema.structs[index].name,
            TypeName::Enum(index) => &schema.enums[index].name,
            TypeName::Alias(index) => &schema.aliases[index].name,
            TypeName::Opaque(index) => &schema.opaque[index].name,
        };
        let meanings = (0..schema.structs.len())
            .map(TypeName::Struct)
            .chain((0..schema.enums.len()).map(TypeName::Enum))
            .chain((0..schema.aliases.len()).map(TypeName::Alias))
            .chain((0..schema.opaque.len()).map(TypeName::Opaque));
        let mut types =
            HashMap::with_capacity_and_hasher(schema.structs.len() + schema.enums.len(), Default::default());
        let mut repeated_aliases = Vec::new();
        for meaning in meanings.filter(|&meaning| !name_of(meaning).text.is_empty()) {
            let mut taken = match types.entry(name_of(meaning).text.as_str()) {
                Entry::Vacant(free) => {
                    free.insert(meaning);
                    continue;
                }
                Entry::Occupied(taken) => taken,
            };
            match (*taken.get(), meaning) {
                (_, TypeName::Opaque(_)) => {}
                // C lets a typedef be repeated, and C++ lets an enum be declared before it is defined.
                (TypeName::Alias(a), TypeName::Alias(b))
                    if sources.text(schema.aliases[a].ty.span) == sources.text(schema.aliases[b].ty.span) =>
                {
                    repeated_aliases.push((a, b));
                }
                (TypeName::Enum(first), TypeName::Enum(_)) if schema.enums[first].items.is_empty() => {
                    taken.insert(meaning);
                }
                (_, TypeName::Enum(index)) if rules.is_blender() || schema.enums[index].items.is_empty() => {}
                (first, again) => {
                    let what = if matches!(again, TypeName::Struct(_)) { "struct" } else { "the type" };
                    faults.push(defined_twice(what, name_of(again), name_of(first), sources));
                }
            }
        }
        Self { types, repeated_aliases }
    }
}
