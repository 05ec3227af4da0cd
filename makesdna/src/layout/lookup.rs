//! Which constant or enum item a name stands for, where several have it.

use super::scope::defined_twice;
use crate::diagnostic::Fault;
use crate::hash::HashMap;
use crate::schema::{ConstantType, Name, Region, RegionKind, Schema};
use crate::source::{Sources, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ValueName {
    Constant(usize),
    /// The enum, then the item.
    Item(usize, usize),
}

pub(super) struct Values<'a> {
    schema: &'a Schema,
    /// By bare name, with a Rust constant first.
    pub named: HashMap<&'a str, Vec<ValueName>>,
    /// By full path, for the names that have several definitions.
    qualified: HashMap<String, Vec<ValueName>>,
    /// In source order, each with the position of the one around it.
    regions: Vec<(&'a Region, Option<usize>)>,
}

fn contains(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && (outer.start..outer.end).contains(&inner.start)
}

impl<'a> Values<'a> {
    pub fn new(schema: &'a Schema, sources: &Sources, faults: &mut Vec<Fault>) -> Self {
        let mut values =
            Self { schema, named: HashMap::default(), qualified: HashMap::default(), regions: Vec::new() };
        let mut regions: Vec<_> = schema.regions.iter().collect();
        regions.sort_by_key(|region| region.span);
        for region in regions {
            let parent = values.around(region.span).next();
            values.regions.push((region, parent));
        }

        let constants = |weak| {
            let chosen = schema.constants.iter().enumerate().filter(move |entry| entry.1.weak == weak);
            chosen.map(|(index, _)| ValueName::Constant(index))
        };
        let enums = schema.enums.iter().enumerate().filter(|entry| !entry.1.scoped);
        let items =
            enums.flat_map(|(index, entry)| (0..entry.items.len()).map(move |at| ValueName::Item(index, at)));
        for value in constants(false).chain(items).chain(constants(true)) {
            let (name, in_rust) = (values.name(value), values.in_rust(value));
            let rivals = values.named.entry(&name.text).or_default();
            match rivals.first().copied() {
                Some(first) if in_rust => {
                    faults.push(defined_twice("the constant", name, values.name(first), sources));
                }
                _ => rivals.push(value),
            }
        }
        let mut qualified = HashMap::<_, Vec<_>>::default();
        for &value in values.named.values().filter(|rivals| rivals.len() > 1).flatten() {
            let name = values.name(value);
            let region = values.around(name.span).next().filter(|_| !values.is_macro(value));
            qualified.entry(values.path(region, &name.text)).or_default().push(value);
        }
        Self { qualified, ..values }
    }

    pub fn name(&self, value: ValueName) -> &'a Name {
        match value {
            ValueName::Constant(index) => &self.schema.constants[index].name,
            ValueName::Item(index, position) => &self.schema.enums[index].items[position].name,
        }
    }

    fn in_rust(&self, value: ValueName) -> bool {
        matches!(value, ValueName::Constant(index) if !self.schema.constants[index].weak)
    }

    fn is_macro(&self, value: ValueName) -> bool {
        matches!(value, ValueName::Constant(index) if matches!(self.schema.constants[index].ty, ConstantType::Macro))
    }

    fn outwards(&self, region: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(region, |&at| self.regions[at].1)
    }

    /// The regions that hold `span`, innermost first.
    fn around(&self, span: Span) -> impl Iterator<Item = usize> {
        let after = self
            .regions
            .partition_point(|(region, _)| (region.span.file, region.span.start) <= (span.file, span.start));
        self.outwards(after.checked_sub(1)).filter(move |&at| contains(self.regions[at].0.span, span))
    }

    fn path(&self, region: Option<usize>, name: &str) -> String {
        let names = self.outwards(region).map(|at| &self.regions[at].0.name).filter(|name| !name.is_empty());
        names.fold(name.into(), |path, outer| format!("{outer}::{path}"))
    }

    /// Whether generated code gives the bare name to this definition: a Rust constant, or else the global one.
    pub fn is_exported(&self, value: ValueName) -> bool {
        let name = self.name(value).text.as_str();
        match self.named.get(name).map(Vec::as_slice) {
            None | Some([_]) => true,
            Some(_) => self.qualified.get(name).and_then(|global| global.first()) == Some(&value),
        }
    }

    /// The definitions that `name` can mean at `used_at`, none of which has a better claim than another.
    pub fn find(&self, name: &str, used_at: Span) -> Vec<ValueName> {
        let bare = name.rsplit("::").next().unwrap_or(name);
        let all = self.named.get(bare).map_or(&[][..], Vec::as_slice);
        if all.len() < 2 {
            return all.into();
        }
        let in_rust =
            self.schema.headers.iter().any(|header| header.file == used_at.file && !header.includable);
        let visible = self.around(used_at).map(Some).chain([None]).find_map(|region| {
            // A struct's initializers see all its constants, but elsewhere C sees only what came before.
            let sees_all = in_rust || region.is_some_and(|at| self.regions[at].0.kind == RegionKind::Struct);
            let mut found = self.qualified.get(&self.path(region, name))?.clone();
            found.retain(|&value| {
                let defined = self.name(value).span;
                sees_all || defined.file != used_at.file || defined.start <= used_at.start
            });
            (!found.is_empty()).then_some(found)
        });
        let Some(mut found) = visible else { return all.into() };
        let preferences: [&dyn Fn(ValueName) -> bool; 3] = [
            &|value| in_rust || !self.is_macro(value),
            &|value| self.name(value).span.file == used_at.file,
            &|value| self.in_rust(value) == in_rust,
        ];
        for prefers in preferences {
            if found.iter().any(|&value| prefers(value)) {
                found.retain(|&value| prefers(value));
            }
        }
        found
    }
}
