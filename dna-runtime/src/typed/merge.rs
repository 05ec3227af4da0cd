//! Grows a program's types until they also hold what its `Rest`s have.

use std::collections::{HashMap, HashSet};
use std::vec::Vec;

use crate::error::{Result, error};
use crate::reconstruct::ways::{Layer, extra_layer, holds, is_grown_newtype, is_number};
use crate::sdna::forms::{Atom, Form, Owns};
use crate::sdna::shapes::{Shape, Ty};
use crate::sdna::{Member, Schema, StructId};
use crate::tree::draft::{Definition, Draft, Field, Type};

const MAX_DEPTH: usize = 200;
const MAX_LAYERS: usize = 16;
const MAX_WORK: usize = 1 << 20;

/// Takes the types of one file into a draft.
pub(super) struct Merge<'a> {
    pub draft: &'a mut Draft,
    schema: &'a Schema,
    /// The definition that each struct of the file has become.
    imported: HashMap<StructId, usize>,
    /// Definitions that are to hold a struct of the file, and whether they are new.
    pending: Vec<(usize, Ty<'a>, bool)>,
    seen: HashSet<(usize, StructId)>,
    work: usize,
}

fn shape_of(ty: &Type) -> Shape {
    match *ty {
        Type::Number(primitive) => Shape::Number(primitive),
        Type::Atom(atom) => Shape::Atom(atom),
        Type::Bool => Shape::Bool,
        _ => Shape::Nothing,
    }
}

impl<'a> Merge<'a> {
    /// `same` has the structs of the file that are just like a definition of the draft.
    pub fn new(draft: &'a mut Draft, schema: &'a Schema, same: HashMap<StructId, usize>) -> Self {
        Self { draft, schema, imported: same, pending: Vec::new(), seen: HashSet::new(), work: 0 }
    }

    /// Does what the calls before it have left for later.
    pub fn finish(mut self) -> Result<()> {
        while let Some((index, ty, is_new)) = self.pending.pop() {
            ty.fields().try_for_each(|field| self.field(index, ty, field))?;
            (0..ty.variants().len()).try_for_each(|tag| self.variant(index, ty, tag))?;
            self.draft.definitions[index].has_grown &= !is_new;
        }
        Ok(())
    }

    /// Makes a definition hold a field of the file's struct `owner`.
    pub fn field(&mut self, index: usize, owner: Ty<'a>, (member, ty): (Member<'a>, Ty<'a>)) -> Result<()> {
        self.work += 1 + self.draft.definitions[index].fields.len() / 16;
        if self.work > MAX_WORK {
            return Err(error!(Limit, "the file's types and the program's pair in too many ways"));
        }
        let (definition, stored) = (&self.draft.definitions[index], member.stored_name());
        let notes = owner.as_struct();
        let default =
            notes.filter(|_| !member.note().required).map(|ty| ty.default_bytes()[member.range()].into());
        let Some(at) = definition.fields.iter().position(|field| field.stored == stored) else {
            let field = Field {
                name: member.name().into(),
                stored: stored.into(),
                ty: self.import(ty),
                default,
                is_essential: notes.is_some_and(|ty| ty.form().essential.iter().any(|name| name == stored)),
                replaces: member.extra().replaces.clone(),
            };
            let definition = &mut self.draft.definitions[index];
            definition.fields.push(field);
            definition.removed.retain(|name| name != stored);
            definition.has_grown = true;
            if definition.form == Form::Newtype && definition.fields.len() > 1 {
                definition.form = Form::Tuple;
            }
            return Ok(());
        };
        // One type of the program can stand for two of the file, whose defaults differ.
        self.draft.definitions[index].fields[at].default.take_if(|own| Some(&*own) != default.as_ref());
        self.widen(index, at, ty, 0)
    }

    /// Makes a definition hold a variant of the file's enum.
    pub fn variant(&mut self, index: usize, owner: Ty<'a>, tag: usize) -> Result<()> {
        let (variant, ty) = (&owner.variants()[tag], owner.variant_fields(tag));
        if let Some(at) =
            self.draft.definitions[index].fields.iter().position(|field| field.stored == variant.stored)
        {
            return self.widen(index, at, ty, 0);
        }
        let (name, stored, ty) = (variant.name.clone(), variant.stored.clone(), self.import(ty));
        let definition = &mut self.draft.definitions[index];
        definition.removed.retain(|name| *name != stored);
        definition.fields.push(Field {
            name,
            stored,
            ty,
            default: None,
            is_essential: false,
            replaces: Vec::new(),
        });
        Ok(())
    }

    fn widen(&mut self, index: usize, at: usize, other: Ty<'a>, depth: usize) -> Result<()> {
        let own = self.draft.definitions[index].fields[at].ty.clone();
        let joined = self.join(&own, other, depth)?.ok_or_else(|| {
            let (owner, other) = (&self.draft.definitions[index], other.spelled());
            error!(
                Schema,
                "cannot save `{}.{}`: no type holds both the file's `{other}` and what this build, or another of its `Rest`s, has there",
                owner.name,
                owner.fields[at].name
            )
        })?;
        if joined != own {
            let definition = &mut self.draft.definitions[index];
            (definition.fields[at].ty, definition.fields[at].default, definition.has_grown) =
                (joined, None, true);
        }
        Ok(())
    }

    fn import(&mut self, ty: Ty<'a>) -> Type {
        match ty.shape() {
            Shape::Nothing => Type::Nothing,
            Shape::Number(primitive) => Type::Number(primitive),
            Shape::Bool => Type::Bool,
            Shape::Atom(atom) => Type::Atom(atom),
            Shape::Array(len) => Type::Array(len, self.import(ty.child()).into()),
            Shape::Pointer(owns) => Type::Pointer(owns, self.import(ty.child()).into()),
            Shape::Header(id) => self.draft.header(self.schema, id),
            Shape::Struct(id) | Shape::Enum(id) => {
                Type::Defined(*self.imported.entry(id).or_insert_with(|| {
                    let (entry, index) = (self.schema.get(id), self.draft.definitions.len());
                    let (name, stored, notes) =
                        (entry.name().into(), entry.stored_name().into(), entry.form());
                    let (form, has_rest, removed) = (notes.form, notes.has_rest, notes.removed.clone());
                    self.draft.definitions.push(Definition {
                        name,
                        stored,
                        form,
                        has_rest,
                        lacks_default: notes.lacks_default,
                        removed,
                        ..Definition::default()
                    });
                    self.seen.insert((index, id));
                    self.pending.insert(0, (index, ty, true));
                    index
                }))
            }
        }
    }

    fn definition(&self, ty: &Type) -> Option<&Definition> {
        if let Type::Defined(index) = ty { self.draft.definitions.get(*index) } else { None }
    }

    fn bare<'t>(&'t self, ty: &'t Type) -> &'t Type {
        let inner = |ty: &&'t Type| {
            Some(&self.definition(ty).filter(|ty| ty.form == Form::Newtype)?.fields.first()?.ty)
        };
        std::iter::successors(Some(ty), inner).take(MAX_DEPTH).last().unwrap_or(ty)
    }

    fn layers(&self, ty: &Type) -> Vec<Owns> {
        let inwards = std::iter::successors(Some(self.bare(ty)), |ty| Some(self.bare(container(ty)?.1)));
        inwards
            .take(MAX_LAYERS)
            .filter_map(container)
            .map(|layer| layer.0)
            .filter(|&owns| owns != Owns::Box)
            .collect()
    }

    /// The type that holds both, if there is one. It pairs them up just as the ways do.
    fn join(&mut self, own: &Type, other: Ty<'a>, depth: usize) -> Result<Option<Type>> {
        if depth > MAX_DEPTH {
            return Ok(None);
        }
        let form = self.definition(own).map(|own| own.form);
        let names = [
            self.definition(own).map_or("", |own| &own.stored),
            other.as_struct().map_or("", |other| other.stored_name()),
        ];
        let is_tuple = |ty: &Type| self.definition(ty).is_some_and(|ty| ty.form == Form::Tuple);
        let pairs_by_field = match (form, other.form()) {
            _ if *own == Type::Nothing || other.shape() == Shape::Nothing => true,
            (Some(Form::Newtype), Some(Form::Tuple)) => is_grown_newtype(is_tuple(self.bare(own)), names),
            (Some(Form::Tuple), Some(Form::Newtype)) => {
                is_grown_newtype(other.bare().form() == Some(Form::Tuple), names)
            }
            (own, other) => (own == Some(Form::Newtype)) == (other == Some(Form::Newtype)),
        };
        match own {
            &Type::Defined(index)
                if !pairs_by_field && form == Some(Form::Newtype) && self.is_filled(index) =>
            {
                return self.widen(index, 0, other, depth + 1).map(|()| Some(own.clone()));
            }
            _ if !pairs_by_field => return self.join(own, other.child(), depth + 1),
            _ => {}
        }
        if container(own).is_some() || other.container().is_some() {
            return self.join_containers(own, other, depth + 1);
        }
        Ok(match (own, other.shape()) {
            (_, Shape::Nothing) => Some(own.clone()),
            (Type::Nothing, _) | (Type::Header(..), Shape::Header(_)) => Some(self.import(other)),
            (Type::Pointer(Owns::Text, _), Shape::Pointer(Owns::Text)) => Some(own.clone()),
            (&Type::Defined(index), Shape::Struct(id) | Shape::Enum(id))
                if (form == Some(Form::Enum)) == (other.form() == Some(Form::Enum)) =>
            {
                if self.seen.insert((index, id)) {
                    self.pending.insert(0, (index, other, false));
                }
                Some(own.clone())
            }
            (_, shape) if shape == shape_of(own) => Some(own.clone()),
            (_, shape) if is_number(shape) && is_number(shape_of(own)) => {
                let wider = crate::sdna::Primitive::ALL[1..]
                    .iter()
                    .copied()
                    .map(Type::Number)
                    .chain([Type::Atom(Atom::I128)]);
                let mut all = [own.clone(), self.import(other)].into_iter().chain(wider);
                all.find(|ty| holds(shape_of(ty), shape) && holds(shape_of(ty), shape_of(own)))
            }
            _ => None,
        })
    }

    fn is_filled(&self, index: usize) -> bool {
        !self.draft.definitions[index].fields.is_empty()
    }

    fn join_containers(&mut self, own: &Type, other: Ty<'a>, depth: usize) -> Result<Option<Type>> {
        let (ours, theirs) = (container(own), other.container());
        let is_box = [ours.map(|layer| layer.0), theirs].map(|owns| owns == Some(Owns::Box));
        let kind_of = |shape| match shape {
            Shape::Array(len) => Owns::Array(len),
            Shape::Pointer(owns) => owns,
            _ => Owns::Box,
        };
        let own_kind = match *own {
            Type::Array(len, _) => Owns::Array(len),
            Type::Pointer(owns, _) => owns,
            _ => Owns::Box,
        };
        // What can also hold just one value.
        let open = |owns| if matches!(owns, Owns::Array(_)) { Owns::List } else { owns };
        let (owns, inner) = match (extra_layer(is_box, &self.layers(own), &other.layers()), ours, theirs) {
            (Layer::From, Some((_, inner)), _) => (open(own_kind), self.join(inner, other, depth)?),
            (Layer::To, _, Some(_)) => (open(kind_of(other.shape())), self.join(own, other.child(), depth)?),
            (Layer::Neither, Some((_, inner)), Some(_)) => {
                let owns = match (own_kind, kind_of(other.shape())) {
                    (a, b) if a == b || matches!(a, Owns::Set | Owns::Map) => a,
                    (Owns::Box | Owns::Maybe, _) => Owns::Maybe,
                    _ => Owns::List,
                };
                (owns, self.join(inner, other.child(), depth)?)
            }
            _ => return Ok(None),
        };
        Ok(inner.map(|inner| match (own, owns) {
            (Type::Array(..), Owns::Array(len)) => Type::Array(len, inner.into()),
            _ => Type::Pointer(owns, inner.into()),
        }))
    }
}

/// As `Ty::container`, with the element.
fn container(ty: &Type) -> Option<(Owns, &Type)> {
    match ty {
        Type::Array(_, inner) | Type::Pointer(Owns::Array(_) | Owns::Set, inner) => Some((Owns::List, inner)),
        Type::Pointer(Owns::Maybe, inner) => Some((Owns::Box, inner)),
        Type::Pointer(owns, inner) if *owns != Owns::Text => Some((*owns, inner)),
        _ => None,
    }
}
