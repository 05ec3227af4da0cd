//! What is worked out once for a type, and once for each schema that it is loaded from.

use std::any::TypeId;
use std::boxed::Box;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::vec::Vec;

use super::{Describer, Dna};
use crate::error::{Result, error};
use crate::format::save::pooled::Tables;
use crate::format::save::{self, Header};
use crate::reconstruct::ways::Ways;
use crate::sdna::forms::Form;
use crate::sdna::{Endian, Schema, StructId};
use crate::tree::draft::{Draft, Lowered, Type};

/// How many other schemas a type remembers, and the size of the largest.
const REMEMBERED: (usize, usize) = (8, 256 << 10);

/// A definition, the name of a field that it replaces, and the type that is read from that.
pub(super) type Argument = (usize, &'static str, fn() -> Result<&'static Own>);

pub(super) struct Own {
    arguments: Vec<Argument>,
    pub draft: Draft,
    pub root: Type,
    pub lowered: Lowered,
    pub tables: Tables,
    others: Mutex<Vec<(Tables, Arc<Ways>)>>,
}

impl Own {
    #[inline]
    pub fn of<T: Dna>() -> Result<&'static Self> {
        Self::by_id(TypeId::of::<T>(), T::describe)
    }

    fn by_id(id: TypeId, describe: fn(&mut Describer) -> Type) -> Result<&'static Self> {
        static ALL: RwLock<BTreeMap<TypeId, &'static Own>> = RwLock::new(BTreeMap::new());
        if let Some(own) = ALL.read().unwrap_or_else(PoisonError::into_inner).get(&id) {
            return Ok(own);
        }
        // No lock is held meanwhile, since this runs the program's own `Default`s.
        let own = Self::new(describe)?;
        Ok(ALL
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(id)
            .or_insert_with(|| Box::leak(own.into())))
    }

    fn new(describe: fn(&mut Describer) -> Type) -> Result<Self> {
        let mut describer = Describer::default();
        let (root, mut draft, arguments) = (describe(&mut describer), describer.draft, describer.arguments);
        if Endian::NATIVE == Endian::Big && !draft.schemas.is_empty() {
            return Err(error!(Unsupported, "on a big-endian target, a header's struct cannot be a field"));
        }
        // Paths start with the root's name, so that is the plain one.
        if let Some(root) =
            if let Type::Defined(index) = root { draft.definitions.get_mut(index) } else { None }
        {
            let suffix_len =
                if root.stored.starts_with(crate::sdna::shapes::TUPLE) && root.form == Form::Tuple {
                    0
                } else {
                    root.suffix_len
                };
            [&mut root.name, &mut root.stored]
                .into_iter()
                .for_each(|name| name.truncate(name.len() - suffix_len));
        }
        let lowered = draft.lower(&root)?;
        Ok(Self {
            tables: Tables::of(&lowered.schema),
            arguments,
            draft,
            root,
            lowered,
            others: Mutex::default(),
        })
    }

    #[inline]
    pub fn schema(&self) -> &Schema {
        &self.lowered.schema
    }

    /// The schema of what the function takes that converts the field `old` for this struct.
    pub fn argument(&self, owner: StructId, old: &str) -> Option<Schema> {
        let is_it = |argument: &&Argument| {
            self.lowered.types[owner.index()] == Type::Defined(argument.0) && argument.1 == old
        };
        self.arguments.iter().find(is_it)?.2().ok().map(|own| own.schema().clone())
    }

    /// The ways from the schema of a file whose tables have been checked.
    pub fn ways_from(&self, header: &Header, bytes: &[u8]) -> Result<Arc<Ways>> {
        let others = || self.others.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, ways)) = others().iter().find(|other| other.0.are_in(header, bytes)) {
            return Ok(ways.clone());
        }
        let schema = Schema::from(save::read_schema(header, bytes)?);
        if schema.forms().is_none() {
            return Err(error!(
                Unsupported,
                "the file was saved from the structs of headers: open it as a `Document`"
            ));
        }
        let ways = Arc::new(Ways::between_roots(schema.clone(), self.schema().clone())?);
        if header.dna_len + header.notes_len <= REMEMBERED.1 {
            let mut others = others();
            others.truncate(REMEMBERED.0 - 1);
            others.insert(0, (Tables::of(&schema), ways.clone()));
        }
        Ok(ways)
    }
}
