//! Follows a path through a document's properties.

use std::format;
use std::vec::Vec;

use super::glue::Behind;
use super::resolved::Place;
use super::{Kind, Property, Registry, Resolved, Struct};
use crate::document::{Document, Type, Want};
use crate::error::{Result, error};
use crate::member::Ptr;
use crate::nearest::did_you_mean;
use crate::sdna::StructId;
use crate::value::Value;
use crate::value::path::{Step, Steps};

impl Registry {
    /// Finds what a path such as `objects["Cube"].location[0]` names, starting at the document's root.
    ///
    /// The empty path is the root itself.
    pub fn resolve(&'static self, doc: &Document, path: &str) -> Result<Resolved> {
        self.resolve_from(doc, doc.root_block()?, path)
    }

    /// As [`Registry::resolve`], starting at any block whose struct has RNA.
    pub fn resolve_from<T>(&'static self, doc: &Document, start: Ptr<T>, path: &str) -> Result<Resolved> {
        self.require_schema(doc)?;
        let (mut steps, mut at) = (Steps::new(path), self.block(doc, start.handle(), None)?);
        while let Some(step) = steps.next()? {
            if let Err(error) = at.step(doc, step) {
                return Err(error.within(format!("`{}`", steps.so_far())));
            }
        }
        Ok(at)
    }

    /// The value at a path from the root.
    pub fn get(&'static self, doc: &Document, path: &str) -> Result<Value> {
        self.resolve(doc, path)?.get(doc)
    }

    /// Sets the value at a path from the root, as [`Resolved::set`] does.
    pub fn set(&'static self, doc: &mut Document, path: &str, value: impl Into<Value>) -> Result<()> {
        self.resolve(doc, path)?.set(doc, value)
    }

    /// Calls a function, which is the last name of the path: `objects["Cube"].translate`.
    pub fn call(&'static self, doc: &mut Document, path: &str, arguments: &[Value]) -> Result<Value> {
        let (owner, name) = path.rsplit_once('.').unwrap_or(("", path));
        self.resolve(doc, owner)?.call(doc, name, arguments)
    }

    #[inline(always)]
    pub(super) fn require_schema(&self, doc: &Document) -> Result<()> {
        if doc.schema().fingerprint() == self.0.fingerprint { Ok(()) } else { Err(other_schema()) }
    }

    /// A block, as the most derived struct that has RNA, or else as the `declared` one.
    #[inline(always)]
    fn block(
        &'static self,
        doc: &Document,
        handle: usize,
        declared: Option<&'static Struct>,
    ) -> Result<Resolved> {
        let own = doc.own_struct(handle)?;
        let with_index =
            |id: StructId| self.structs().iter().copied().find(|entry| entry.0.dna_index == id.0);
        let derived = match (own, declared) {
            (Some(id), Some(declared)) if declared.0.dna_index == id.0 => Some(declared),
            (Some(id), _) => {
                with_index(id).or_else(|| doc.schema().get(id).bases().find_map(|base| with_index(base.id())))
            }
            (None, _) => None,
        };
        if let Some(declared) = declared.filter(|declared| own != Some(StructId(declared.0.dna_index))) {
            doc.bytes(handle, declared.ty().one())?;
        }
        let Some(owner) = derived.or(declared) else {
            return Err(error!(Path, "`{}` has no RNA", doc.type_of(Ptr::<()>::from_handle(handle))?));
        };
        Ok(Resolved {
            registry: self,
            handle,
            want: owner.ty().one(),
            offset: 0,
            owner,
            place: Place::Struct,
        })
    }
}

#[cold]
fn other_schema() -> crate::Error {
    error!(Schema, "this RNA was generated with another schema than the document's")
}

impl Struct {
    #[inline(always)]
    fn ty(&self) -> Type {
        Type::Struct(StructId(self.0.dna_index))
    }
}

// The steps are inlined into one loop, which keeps the position in registers instead of copying it at each.
impl Resolved {
    #[inline(always)]
    fn step(&mut self, doc: &Document, step: Step<'_>) -> Result<()> {
        match (step, self.place) {
            (Step::Name(name), _) => {
                self.enter(doc)?;
                self.place = Place::Property { property: self.owner.property(name)?, rank: 0, start: 0 };
            }
            (Step::Index(index), Place::Property { property, rank: 0, .. })
                if property.kind() == Kind::Collection =>
            {
                *self = self.element(doc, property, index)?;
            }
            (Step::Key(name), Place::Property { property, rank: 0, .. })
                if property.kind() == Kind::Collection =>
            {
                *self = self.named_element(doc, property, &name)?;
            }
            (Step::Index(index), Place::Property { property, rank, start }) => {
                let rank = usize::from(rank);
                let (len, inner) = match property.dimensions().split_at_checked(rank + 1) {
                    Some((outer, inner)) => (outer[rank], inner),
                    None => (self.len(doc)?, &[][..]),
                };
                if index >= len {
                    return Err(out_of_range(property, index, len));
                }
                self.place = Place::Property {
                    property,
                    rank: rank as u8 + 1,
                    start: start + index * inner.iter().product::<usize>(),
                };
            }
            (Step::All, _) => {
                return Err(error!(
                    Path,
                    "a property path names one value; `Resolved::elements` gives them all"
                ));
            }
            _ => return Err(error!(Path, "`{}` is not a collection", self.name())),
        }
        Ok(())
    }

    /// Moves from a pointer or an embedded struct into that struct.
    #[inline(always)]
    pub(super) fn enter(&mut self, doc: &Document) -> Result<()> {
        let Place::Property { property, rank, start } = self.place else { return Ok(()) };
        match (property.kind(), property.0.target) {
            (Kind::Struct, Some(owner)) => {
                *self = Self { offset: self.offset + property.0.offset, owner, place: Place::Struct, ..*self }
            }
            (Kind::Pointer, target) if usize::from(rank) == property.dimensions().len() => {
                *self = self.registry.block(doc, self.pointer(doc, property, start)?, target)?;
            }
            (Kind::Collection | Kind::Pointer, _) => {
                return Err(error!(
                    Path,
                    "`{}` has many elements: pick one with [0] or [\"name\"]",
                    self.name()
                ));
            }
            _ => return Err(error!(Path, "`{}` is a value, and has no properties", self.name())),
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn pointer(&self, doc: &Document, property: &Property, at: usize) -> Result<usize> {
        Ok(if let Value::Pointer(pointer) = (property.0.get)(self.bytes(doc)?, at) {
            pointer.handle()
        } else {
            0
        })
    }

    /// For a collection that is an array: its first element, and how many there are.
    #[inline(always)]
    fn array(&self, doc: &Document, property: &Property, owner: &'static Struct) -> Result<(Self, usize)> {
        let first = Self { owner, place: Place::Struct, ..*self };
        if property.0.behind_pointer.is_none() {
            return Ok((
                Self { offset: self.offset + property.0.offset, ..first },
                property.dimensions().iter().product(),
            ));
        }
        let (handle, want): (_, Want) = (self.pointer(doc, property, 0)?, owner.ty().all());
        let len = if handle == 0 { 0 } else { doc.bytes(handle, want)?.len() / owner.0.size };
        Ok((Self { handle, want, offset: 0, ..first }, len))
    }

    #[inline(always)]
    fn element(&self, doc: &Document, property: &Property, index: usize) -> Result<Self> {
        let mut len = 0;
        if let Some(owner) =
            property.0.target.filter(|_| property.0.behind_pointer != Some(Behind::ListNodes))
        {
            let first;
            (first, len) = self.array(doc, property, owner)?;
            if index < len {
                return Ok(Self { offset: first.offset + index * owner.0.size, ..first });
            }
        } else {
            for node in doc.list_from::<()>(self.pointer(doc, property, 0)?) {
                let node = node?;
                if len == index {
                    return self.registry.block(doc, node.handle(), property.0.target);
                }
                len += 1;
            }
        }
        Err(out_of_range(property, index, len))
    }

    /// Each element of a collection, or of an array of values.
    ///
    /// A list node of a type that the program does not know is left out.
    pub fn elements(&self, doc: &Document) -> Result<Vec<Self>> {
        match self.place {
            Place::Property { property, rank: 0, .. }
                if property.0.behind_pointer == Some(Behind::ListNodes) =>
            {
                let nodes =
                    doc.list_from::<()>(self.pointer(doc, property, 0)?).collect::<Result<Vec<_>>>()?;
                Ok(nodes
                    .iter()
                    .filter_map(|node| self.registry.block(doc, node.handle(), property.0.target).ok())
                    .collect())
            }
            _ => {
                let element = |index| {
                    let mut element = *self;
                    element.step(doc, Step::Index(index)).map(|()| element)
                };
                (0..self.len(doc)?).map(element).collect()
            }
        }
    }

    /// How many elements a collection or an array has.
    pub fn len(&self, doc: &Document) -> Result<usize> {
        let not_many = || error!(Path, "`{}` is not an array or a collection", self.name());
        let Place::Property { property, rank, .. } = self.place else { return Err(not_many()) };
        match (property.0.behind_pointer, property.0.target, rank) {
            (Some(Behind::ListNodes), ..) => doc
                .list_from::<()>(self.pointer(doc, property, 0)?)
                .try_fold(0, |len, node| node.map(|_| len + 1)),
            (Some(Behind::Numbers(primitive)), _, 0) => {
                Ok(self.numbers(doc, property, primitive)?.len() / primitive.size())
            }
            (_, Some(owner), 0) if property.kind() == Kind::Collection => {
                Ok(self.array(doc, property, owner)?.1)
            }
            _ => property.dimensions().get(usize::from(rank)).copied().ok_or_else(not_many),
        }
    }

    fn name_value(mut self, doc: &Document) -> Result<Value> {
        self.step(doc, Step::Name("name"))?;
        self.get(doc)
    }

    #[inline(never)]
    fn named_element(&self, doc: &Document, property: &Property, name: &str) -> Result<Self> {
        let (elements, mut found) = (self.elements(doc)?, None);
        for (position, element) in elements.iter().enumerate() {
            let matches = match element.owner.0.has_name {
                Some(has_name) => has_name(element.bytes(doc)?, name),
                None => element.name_value(doc)?.as_str() == Some(name),
            };
            if let Some(first) = matches.then(|| found.replace(position)).flatten() {
                return Err(error!(
                    Path,
                    "{name:?} matches twice in `{}`: pick [{first}] or [{position}]",
                    property.name()
                ));
            }
        }
        found.map(|position| elements[position]).ok_or_else(|| {
            let names: Vec<_> = elements.iter().filter_map(|element| element.name_value(doc).ok()).collect();
            error!(
                Path,
                "nothing in `{}` is named {name:?}{}",
                property.name(),
                did_you_mean(name, names.iter().filter_map(Value::as_str))
            )
        })
    }
}

#[cold]
pub(super) fn out_of_range(property: &Property, index: usize, len: usize) -> crate::Error {
    error!(Path, "index {index} is out of range: `{}` has {len} elements", property.name())
}
