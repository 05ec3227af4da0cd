//! The schema that a document keeps its blocks in: one that holds both the file's members and the program's.

use std::collections::BTreeSet;
use std::format;
use std::string::String;
use std::vec::Vec;

use triomphe::Arc;

use super::pairs::Pairs;
use super::{Document, replaced};
use crate::edit::Offsets;
use crate::error::{Error, Result, error};
use crate::member::Ptr;
use crate::nearest::did_you_mean;
use crate::reconstruct::merge::{Conflict, Merge};
use crate::sdna::{Member, Schema, Sdna, Struct};
use crate::value::source::{Content, Source};

/// The values of the file that the store could not take over. While there are any, saving fails.
#[derive(Clone, Default)]
pub(super) struct Losses {
    pub conflicts: Vec<Conflict>,
    /// Why the store has none of the members that the program does not know.
    pub blocked: Option<Error>,
    /// Stored names of structs and members whose values in the file may be lost.
    discards: BTreeSet<(String, String)>,
}

type Discards<'a> = &'a dyn Fn(&str, &str) -> bool;

fn mismatch(ours: Struct<'_>, member: Member<'_>, theirs: Struct<'_>) -> Option<String> {
    let (owner, name) = (ours.name(), member.stored_name());
    match theirs.find_stored(name) {
        Some(stored) if stored.converts_to(member) => None,
        Some(stored) => Some(format!(
            "the file's `{owner}.{name}` is `{}`, which cannot become `{}`",
            stored.header_type(),
            member.header_type()
        )),
        None => Some(format!(
            "the file's `{owner}` has no member `{name}`{}",
            did_you_mean(name, theirs.data_members().map(Member::name))
        )),
    }
}

/// So that a typo does not read as zero from a foreign file.
fn require_members(program: &Sdna, file: &Sdna) -> Result<()> {
    let pairs = program.structs().filter_map(|ours| Some((ours, file.find_stored(ours.stored_name())?)));
    let typos = pairs.filter(|(_, theirs)| theirs.size() > 0).flat_map(|(ours, theirs)| {
        ours.data_members()
            .filter(|member| member.note().required)
            .filter_map(move |member| mismatch(ours, member, theirs))
    });
    match typos.collect::<Vec<_>>().join("\n") {
        typos if typos.is_empty() => Ok(()),
        typos => Err(error!(
            Schema,
            "{typos}\nif some files lack it, mark the member or its struct `#[dna(default)]`"
        )),
    }
}

/// Whether a file that the program wrote has this schema. Version 1 leaves the optional sections out.
fn is_written_as(program: &Schema, file: &Schema) -> bool {
    program == file
        || (!program.needs_sections()
            && !file.needs_sections()
            && program.to_bytes() == file.to_bytes()
            && program.encode_notes_alone() == file.encode_notes_alone())
}

impl Document {
    /// Readies a store that is still as the file has it.
    pub(super) fn take_over(&mut self) -> Result<()> {
        let file = self.store.schema.clone();
        if file.forms().or(self.program.forms()).is_some() {
            return Err(error!(
                Unsupported,
                "this is a file of `#[derive(Dna)]` types: use `load`, or a `File`"
            ));
        } else if self.store.is_foreign() {
            require_members(&self.program, &file)?;
            self.store = self.store.detached()?;
        } else if self.program.conversions.is_empty() && is_written_as(&self.program, &file) {
            self.store.schema = self.program.clone();
        } else {
            let discards = self.losses.discards.clone();
            let is_discarded = |owner: &str, member: &str| discards.contains(&(owner.into(), member.into()));
            let (merged, conflicts) = self.merged(&file, &is_discarded, &|_| true).or_else(|error| {
                self.losses.blocked = Some(error);
                self.merged(&file, &|_, _| true, &|_| true)
            })?;
            self.losses.conflicts = conflicts;
            self.migrate(merged)?;
            self.convert_replaced(0..self.store.len(), &file)?;
            self.last_stored_handle = self.store.last_handle;
            return Ok(());
        }
        (self.pairs, self.last_stored_handle) =
            (Arc::new(Pairs::new(&self.program, &self.store)), self.store.last_handle);
        Ok(())
    }

    fn merged(
        &self,
        file: &Sdna,
        discards: Discards<'_>,
        keeps: &dyn Fn(Struct<'_>) -> bool,
    ) -> Result<(Schema, Vec<Conflict>)> {
        let (markers, own) = (
            replaced::markers(&self.program)?,
            Merge::of(&self.program, self.program.pointer_size(), self.program.endian()),
        );
        let (sdna, conflicts) =
            Merge { file: Some(file), appended: markers.as_ref(), discards, keeps, ..own }.build()?;
        Ok((sdna.into(), conflicts))
    }

    fn migrate(&mut self, schema: Schema) -> Result<()> {
        self.store = self.store.migrated(schema)?;
        self.pairs = Arc::new(Pairs::new(&self.program, &self.store));
        let is_bridged = self.program.structs().any(|ours| {
            let theirs = self.pairs.theirs(ours.id()).filter(|&id| self.pairs.direct(id).is_none());
            let stored =
                |member: Member<'_>| self.store.schema.get(theirs?).find_stored(member.stored_name());
            ours.members().any(|member| stored(member).is_some_and(|stored| member.moves_behind(stored)))
        });
        self.store.adapt(self.blanks(), is_bridged);
        Ok(())
    }

    /// Drops members from the store.
    fn narrow(&mut self, discards: Discards<'_>, keeps: &dyn Fn(Struct<'_>) -> bool) -> Result<()> {
        self.store_mut()?;
        let (merged, _) = self.merged(&self.store.schema, discards, keeps)?;
        self.migrate(merged.clone())?;
        self.convert_replaced(0..self.store.len(), &merged)
    }

    fn refuse_foreign(&self) -> Result<()> {
        match self.store.is_foreign() {
            true => Err(error!(
                Unsupported,
                "the file of another program keeps its schema, so no member of it can be dropped"
            )),
            false => Ok(()),
        }
    }

    /// The conflicts in structs of which the file's blocks still hold any.
    pub(super) fn conflicts(&self) -> impl Iterator<Item = &Conflict> {
        self.losses.conflicts.iter().filter(|conflict| {
            let Some(mut offsets) = self.store.schema.find_stored(&conflict.stored.0).map(Offsets::new)
            else {
                return false;
            };
            let stored = self.store.live().map(|position| self.store.entry(position));
            let mut structs = stored
                .filter(|entry| entry.address <= self.last_stored_handle)
                .filter_map(|entry| entry.content.struct_in(&self.store.schema));
            structs.any(|outer| !offsets.within(outer).is_empty())
        })
    }

    /// Fails, as saving would, if the file has values that cannot be kept. [`Document::discard`] lets them go.
    ///
    /// This is known on opening, before any work is put into the document.
    pub fn can_save(&self) -> Result<()> {
        let conflict = self.conflicts().next().map(|conflict| &conflict.error);
        self.losses
            .blocked
            .as_ref()
            .or(conflict)
            .map_or_else(|| self.store.check_upgrades(), |error| Err(error.clone()))
    }

    /// Drops the file's values of a member: one that the program lacks, or whose types no type holds both of.
    pub fn discard(&mut self, owner: &str, member: &str) -> Result<()> {
        self.refuse_foreign()?;
        let ours = self.program.require_struct(owner)?;
        let schemas = self.file().map(crate::File::schema).into_iter().chain([&self.store.schema]);
        let theirs: Vec<_> = schemas.filter_map(|schema| schema.find_stored(ours.stored_name())).collect();
        let owner =
            [ours].into_iter().chain(theirs.iter().copied()).find(|ty| ty.find_member(member).is_some());
        let owner = owner.or(theirs.last().copied()).unwrap_or(ours);
        let member = owner.require_member(member)?;
        // An arm goes with its whole union.
        let union =
            owner.members().find(|union| union.holds_arms() && union.range().contains(&member.offset()));
        let stored = (String::from(ours.stored_name()), String::from(union.unwrap_or(member).stored_name()));
        self.losses.conflicts.retain(|conflict| conflict.stored != stored);
        self.losses.discards.insert(stored.clone());
        match &self.file {
            // The store has none of the file's other members, but without this one they may fit.
            Some(file) if self.losses.blocked.is_some() && self.dirty.is_empty() && !self.store.is_edited => {
                let (root, version) = (self.store.root, self.store.version);
                (self.store, self.losses.blocked) = (file.store.clone(), None);
                (self.store.root, self.store.version) = (root, version);
                self.take_over()
            }
            _ => self.narrow(&|owner, member| (owner, member) == (&stored.0, &stored.1), &|_| true),
        }
    }

    /// Forgets what the program's schema cannot hold: the file's other members and wider values, and the arrays,
    /// texts and unknown structs of the file that nothing known leads to any more. Handles stay valid.
    pub fn purge_unknown(&mut self) -> Result<()> {
        self.refuse_foreign()?;
        self.narrow(&|_, _| true, &|_| true)?;
        let is_known = |&position: &usize| {
            let address = self.store.entry(position).address;
            address > self.last_stored_handle
                || address == self.store.root
                || self.own_struct(position).is_some()
        };
        self.store.keep_reached(self.store.live().filter(is_known).collect())?;
        let (schema, mut in_use) = (self.store.schema.clone(), BTreeSet::new());
        let mut pending: Vec<_> = self
            .store
            .live()
            .filter_map(|position| self.store.entry(position).content.struct_in(&schema))
            .collect();
        while let Some(ty) = pending.pop() {
            if in_use.insert(ty.id()) {
                pending.extend(ty.members().filter_map(Member::embedded));
            }
        }
        self.losses = Losses::default();
        self.narrow(&|_, _| true, &|ty| in_use.contains(&ty.id()))
    }

    /// Copies a block of another document, with all that it leads to, and returns a pointer to the copy.
    ///
    /// Cycles, sharing, and the members that neither program knows are all kept. A list node's copy is in no list.
    /// A .blend takes blocks only from one with the same schema and version. After an error nothing has changed.
    pub fn import<T: ?Sized>(&mut self, other: &Self, block: Ptr<T>) -> Result<Ptr<T>> {
        let (source, position) = (other.settled()?, other.position(block.handle())?);
        other.can_save()?;
        self.store_mut()?;
        let is_alike = (source.is_foreign(), &source.schema, source.version)
            == (true, &self.store.schema, self.version());
        if (source.is_foreign() || self.store.is_foreign()) && !(is_alike && self.store.is_foreign()) {
            return Err(error!(
                Unsupported,
                "the file of another program exchanges blocks only with one of its own schema and version"
            ));
        }
        let before = self.checkpoint();
        let mut import = || {
            self.make_room_for(&source.schema)?;
            let first = self.store.len();
            let copy = self.store.import(source, position)?;
            self.convert_replaced(first..self.store.len(), &source.schema)?;
            Ok(Ptr::from_handle(self.store.handle(copy)))
        };
        import().or_else(|error| self.restore(&before).and(Err(error)))
    }

    /// Grows the store's schema until it holds all of `other`.
    fn make_room_for(&mut self, other: &Schema) -> Result<()> {
        let own = &self.store.schema;
        if own == other {
            return Ok(());
        }
        let (merged, conflicts) =
            Merge { file: Some(other), ..Merge::of(own, own.pointer_size(), own.endian()) }.build()?;
        if let Some(conflict) = conflicts.first() {
            return Err(error!(
                Schema,
                "cannot import: no type holds the `{}` of both documents", conflict.label
            ));
        }
        let holds_all = |ty: Struct<'_>| {
            let own =
                Content::Struct(ty.id()).namesake(&merged, own).and_then(|content| content.struct_in(own));
            ty.size() == 0
                || own.is_some_and(|own| crate::reconstruct::Plan::of_document(ty, own).is_identity())
        };
        if merged.structs().all(holds_all) { Ok(()) } else { self.migrate(merged.into()) }
    }
}
