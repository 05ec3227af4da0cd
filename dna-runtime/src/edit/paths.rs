//! Selecting, setting, adding and removing by path.

use std::collections::HashSet;

use super::assign::{Changes, Contents, Passed, Planner, content_of};
use super::copy::Original;
use super::list::{Links, StoredList};
use super::records::Offsets;
use super::shaped;
use crate::error::{Error, Result, error};
use crate::sdna::{Class, Struct};
use crate::store::{Role, Shuffle, Slot, Store};
use crate::value::path::{Step, Steps};
use crate::value::source::{Content, Source};
use crate::value::{Kind, Observer, Selection, Value, ValueRef};

/// Plans the change of one value, after this many others.
type Assign<'f, 'v> = &'f mut dyn FnMut(&mut Planner<'_, 'v>, ValueRef<'_>, usize) -> Result<()>;

/// What has elements that can be added and removed.
#[derive(Clone, Copy)]
enum Collection {
    /// The blocks of one struct.
    Blocks(Content),
    /// The `ListBase` at this offset of this block.
    List(usize, usize),
    Array {
        position: usize,
        content: Content,
        width: usize,
        len: usize,
    },
    /// A null pointer, at this offset of this block, with the length of its rows.
    Null(usize, usize, Slot, usize),
}

impl<'a> Store<'a> {
    pub fn struct_called(&self, name: &str) -> Result<Struct<'_>> {
        let mut aliases = self.aliases.iter().filter(|alias| (alias.0, alias.1) == ("", name));
        let found = self
            .schema
            .find_struct(name)
            .or_else(|| aliases.find_map(|alias| self.schema.find_stored(alias.2)));
        found.map_or_else(|| self.schema.require_struct(name), Ok)
    }

    /// An empty answer would say that the file has none of a struct that is only ever embedded.
    fn require_blocks_of(&self, ty: Struct<'_>) -> Result<()> {
        if ty.stored_name() == "ID"
            || self.live().any(|position| self.entry(position).content == Content::Struct(ty.id()))
        {
            return Ok(());
        }
        let mut offsets = Offsets::new(ty);
        let mut outers =
            self.live().filter_map(|position| self.entry(position).content.struct_in(&self.schema));
        let Some(outer) = outers.find(|&outer| !offsets.within(outer).is_empty()) else { return Ok(()) };
        let holds = |member: &crate::sdna::Member<'_>| {
            member.embedded().is_some_and(|inner| !offsets.within(inner).is_empty())
        };
        let member = outer.members().find(holds).map_or("", |member| member.name());
        Err(error!(
            Path,
            "no block is a `{}`: it lies inside others, as in `{}[*].{member}`",
            ty.name(),
            outer.name()
        ))
    }

    /// A path starts at the block at `start`, or else with the name of a struct.
    pub fn select<'p>(
        &self,
        start: Option<usize>,
        path: &'p str,
        observer: &mut impl Observer,
    ) -> Result<Selection<'_, 'p>> {
        let mut steps = Steps::for_selection(path)?;
        if let Some(position) = start {
            return ValueRef::of_block(self, position, None)?.walk(steps, observer);
        }
        let Some(Step::Name(name)) = steps.next()? else {
            return Err(error!(Path, "a path starts with the name of a struct, as in `Object[0].loc`"));
        };
        let ty = self.struct_called(name)?;
        self.require_blocks_of(ty)?;
        ValueRef::records(self, ty.id()).walk(steps, observer)
    }

    /// Sets every value that a path selects, and returns how many those are.
    pub fn set(&mut self, start: Option<usize>, path: &str, value: &Value) -> Result<usize> {
        let (changes, count) =
            self.plan(start, path, &mut |planner, target, _| planner.assign(target, value))?;
        match changes.shaped.is_empty() {
            true if !changes.differs => Ok(()),
            true => self.apply(changes),
            false => self.set_shaped(&changes.shaped, value),
        }
        .map_err(at(path))?;
        Ok(count)
    }

    /// Deals `bytes` out to the values that a path selects.
    pub fn set_bytes(&mut self, start: Option<usize>, path: &str, bytes: &[u8]) -> Result<()> {
        let mut rest = bytes;
        let (changes, count) = self.plan(start, path, &mut |planner, target, before| {
            rest = if before == 0 { bytes } else { rest };
            planner.assign_bytes(target, &mut rest)
        })?;
        if !rest.is_empty() {
            return Err(at(path)(error!(
                Value,
                "{} bytes are left over after its {count} value(s)",
                rest.len()
            )));
        }
        if changes.differs { self.apply(changes).map_err(at(path)) } else { Ok(()) }
    }

    /// Has `assign` plan the change of each selected value, again after any array on the way was given a copy of its own.
    fn plan<'v>(
        &mut self,
        start: Option<usize>,
        path: &str,
        assign: Assign<'_, 'v>,
    ) -> Result<(Changes<'v>, usize)> {
        fn each<'v>(
            planner: &mut Planner<'_, 'v>,
            selection: Selection<'_, '_>,
            job: &mut (&str, Assign<'_, 'v>, usize),
        ) -> Result<()> {
            match selection {
                Selection::One(target) => {
                    job.1(planner, target, job.2).map(|()| job.2 += 1).map_err(at(job.0))
                }
                Selection::Each(all) => all.observe(planner, |planner, inner| each(planner, inner, job)),
            }
        }
        loop {
            let (mut planner, mut job) = (Planner::new(self), (path, &mut *assign as Assign<'_, 'v>, 0));
            let selection = self.select(start, path, &mut planner)?;
            each(&mut planner, selection, &mut job)?;
            let changes = planner.changes;
            if !changes.shaped.is_empty() || !changes.differs || !self.unshare(&changes.passed)? {
                return Ok((changes, job.2));
            }
        }
    }

    /// Gives each of these pointers a copy of its array, if that has another owner. True if any got one.
    fn unshare(&mut self, passed: &[Passed]) -> Result<bool> {
        let mut left = HashSet::new();
        for &Passed { owner, offset, slot, target } in passed {
            // A pointer in an array that was just copied is not on the path any more.
            if !left.contains(&owner) && self.unshare_one(owner, offset, slot, target)? != target {
                left.insert(target);
            }
        }
        Ok(!left.is_empty())
    }

    /// The position of the array that the pointer at this place alone owns.
    pub(super) fn unshare_one(
        &mut self,
        owner: usize,
        offset: usize,
        slot: Slot,
        target: usize,
    ) -> Result<usize> {
        if !self.is_shared(owner, offset, slot, target)? {
            return Ok(target);
        }
        let is_deep = self.is_foreign();
        let copy = self.duplicate(target, self.content_behind(slot, target), &|_| is_deep)?;
        self.point(owner, offset, Some(copy)).map(|()| copy)
    }

    /// What a path ends at, once no array on the way has another owner.
    fn collection(&mut self, start: Option<usize>, path: &str) -> Result<Collection> {
        loop {
            let mut planner = Planner::new(self);
            let end = self.select(start, path, &mut planner)?.one()?;
            planner.through(end);
            let value = end.follow()?;
            let collection = match (value.kind(), value.block_index(), end.block_index()) {
                (Kind::Null, _, Some(owner)) => Collection::Null(
                    owner,
                    end.offset,
                    Slot::of(end),
                    end.member.map_or(0, |member| member.extra().row as usize),
                ),
                (Kind::Null, ..) => return Err(error!(Pointer, "the path goes through a null pointer")),
                (_, None, _) => Collection::Blocks(content_of(value)),
                (Kind::List, Some(position), _) => Collection::List(position, value.offset),
                (Kind::Bytes, ..) => return Err(value.needs_type()),
                (Kind::Array | Kind::Struct, Some(position), _) if value.is_block => {
                    let (content, len) = (content_of(value), value.len.unwrap_or(1));
                    let width = (value.size() / content.size(&self.schema))
                        .checked_div(len)
                        .unwrap_or(self.entry(position).width);
                    Collection::Array { position, content, width, len }
                }
                _ => return Err(error!(Path, "{value} is not a list, or an array behind a pointer")),
            };
            let passed = planner.changes.passed;
            if !self.unshare(&passed)? {
                self.refresh_owners(&passed);
                return Ok(collection);
            }
        }
    }

    /// Adds an element at the end of a list or an array, or a block to those of a struct.
    pub fn append(&mut self, start: Option<usize>, path: &str, value: &Value) -> Result<()> {
        if self.schema.forms().is_some() {
            let target = self.select(start, path, &mut ())?.one()?;
            return shaped::collection(target)
                .and_then(|target| self.push_shaped(target, value))
                .map_err(at(path));
        }
        let (collection, len) = (self.collection(start, path)?, self.len());
        self.append_to(collection, value).inspect_err(|_| self.take_back(len)).map_err(at(path))
    }

    fn append_to(&mut self, collection: Collection, value: &Value) -> Result<()> {
        let items = || Value::List(std::vec![value.clone()]);
        match collection {
            Collection::Blocks(content) => self.build(Contents { content, width: 1, value }).map(drop),
            Collection::List(position, offset) => {
                let node = match value {
                    Value::Pointer(node) => self.position(node.handle())?,
                    _ => self.build(self.node_for(position, offset, value)?)?,
                };
                let node = self.handle(node);
                StoredList::new(self, position, offset)?.push_back(node)
            }
            Collection::Array { position, content, width, len } => {
                self.check_resize(position)?;
                let new = self.build(Contents { content, width, value: &items() })?;
                let element = self.copy_of(new, 1)?;
                let size = element.bytes().len();
                if content != Content::Primitive(crate::sdna::Primitive::Char) {
                    self.give_type(position, content)?;
                }
                self.shuffle(position, &Shuffle::Insert { at: len, count: 1 }, size)?;
                self.write(position, len * size, element.bytes())?;
                self.free(new)
            }
            Collection::Null(owner, offset, slot, row) => {
                let (items, typed) = (items(), self.contents_for(slot, row, value, &"the pointer").ok());
                let contents = match typed.filter(|_| matches!(value, Value::Struct(_))) {
                    Some(contents) => contents,
                    None => self.contents_for(slot, row, &items, &"the pointer")?,
                };
                let new = self.build(contents)?;
                self.point(owner, offset, Some(new))
            }
        }
    }

    /// A new node has the struct that it names, or else that of the list's nodes, if all have the same.
    fn node_for<'v>(&self, position: usize, offset: usize, value: &'v Value) -> Result<Contents<'v>> {
        let mut slot = Slot { target: Class::Opaque, stars: 1, kind: None, role: Role::First, is_arm: false };
        if let Ok(contents) = self.contents_for(slot, 0, value, &"the list") {
            return Ok(contents);
        }
        let mut types = HashSet::new();
        ValueRef::list_at(self, position, offset)?
            .elements()?
            .visit(|node| Ok::<_, Error>(_ = types.insert(content_of(node))))?;
        if let (1, Some(Content::Struct(id))) = (types.len(), types.into_iter().next()) {
            slot.target = Class::Struct(id);
        }
        self.contents_for(slot, 0, value, &"the list")
    }

    /// Takes an element out of its list or array, frees a block, or makes a pointer null.
    pub fn remove(&mut self, path: &str) -> Result<()> {
        let (parent, step) = Steps::split_last(path)?;
        let element = self.select(None, path, &mut ())?.one()?;
        let (block, target) = (element.block_index(), element.target().map(|target| target.1));
        let is_by_name = matches!(step, Some(Step::Key(_)));
        let index = match step {
            Some(Step::Index(index)) => index,
            Some(Step::Key(name)) => {
                self.select(None, parent, &mut ())?.one()?.follow()?.position_of(&name)?
            }
            _ if element.shaped().is_some() => return self.set(None, path, &Value::Null).map(drop),
            _ if element.is_pointer() => {
                self.set(None, path, &Value::Null)?;
                return target.map_or(Ok(()), |target| self.release(target));
            }
            _ => {
                return Err(error!(Path, "`{path}` is not an element or a pointer, so it cannot be removed"));
            }
        };
        if self.schema.forms().is_some() {
            let owner = self.select(None, parent, &mut ())?.one()?;
            let index = if is_by_name { index } else { owner.follow()?.position_at(index)? };
            return shaped::collection(owner)
                .and_then(|target| self.remove_shaped(target, index))
                .map_err(at(path));
        }
        let removed = match (self.collection(None, parent)?, block) {
            (Collection::Blocks(_), Some(position)) if self.entry(position).count == 1 => self.free(position),
            (Collection::List(position, offset), Some(_)) => {
                let node = ValueRef::list_at(self, position, offset)?
                    .index(index)?
                    .block_index()
                    .unwrap_or(position);
                let handle = self.handle(node);
                StoredList::new(self, position, offset)?.remove(handle).and_then(|()| self.release_node(node))
            }
            (Collection::Array { position, content, width, .. }, _) => {
                self.check_resize(position).and_then(|()| {
                    let size = width * content.size(&self.schema);
                    self.give_type(position, content)?;
                    let owned = self.owned_in_foreign(position, index * size..(index + 1) * size)?;
                    self.shuffle(position, &Shuffle::Remove(index..index + 1), size)?;
                    owned.into_iter().try_for_each(|position| self.free(position))
                })
            }
            (Collection::Blocks(_), _) => {
                Err(error!(Path, "it is one of an array: remove it through the pointer to that"))
            }
            _ => Err(error!(Pointer, "the path goes through a null pointer")),
        };
        removed.map_err(at(path))
    }

    /// Frees a block with all that it owns. A node leaves its list first.
    pub fn remove_block(&mut self, position: usize) -> Result<()> {
        let entry = *self.entry(position);
        if self.schema.forms().is_some() {
            return Err(error!(Unsupported, "in a file of derived types, remove a value by its path"));
        } else if self.is_foreign() && entry.is_top_level() {
            return self.free(position);
        } else if entry.count == 1 && entry.content.struct_in(&self.schema).is_some_and(Struct::is_list_node)
        {
            StoredList::take_out(self, position)?;
        }
        self.free_with_owned(position)
    }

    /// A program may keep a handle to any block of a save file, so there only `collect_garbage` follows pointers.
    fn owned_in_foreign(
        &mut self,
        position: usize,
        range: std::ops::Range<usize>,
    ) -> Result<std::vec::Vec<usize>> {
        let (content, is_foreign) = (self.entry(position).content, self.is_foreign());
        let owned = self.owned_behind(&Original { position, range, content, follows: &|_| is_foreign })?;
        Ok(owned.into_iter().map(|(position, _)| position).collect())
    }

    /// Frees a block that no pointer is to any more.
    fn release(&mut self, position: usize) -> Result<()> {
        let entry = self.entry(position);
        let stands_alone =
            if self.is_foreign() { entry.is_top_level() } else { Some(position) == self.root_position() };
        let is_node = entry.content.struct_in(&self.schema).is_some_and(Struct::is_list_node);
        if stands_alone || is_node || !self.owners_of(position)?.is_empty() {
            Ok(())
        } else {
            self.free_with_owned(position)
        }
    }

    /// Blender has no use for a node outside its list, even if something still points to it.
    fn release_node(&mut self, node: usize) -> Result<()> {
        if self.is_foreign() || self.owners_of(node)?.is_empty() {
            self.free_with_owned(node)
        } else {
            Ok(())
        }
    }

    fn free_with_owned(&mut self, position: usize) -> Result<()> {
        let owned = self.owned_in_foreign(position, 0..self.entry(position).len)?;
        owned.into_iter().chain([position]).try_for_each(|position| self.free(position))
    }
}

fn at(path: &str) -> impl Fn(Error) -> Error {
    move |error| error.within(format_args!("`{path}`"))
}
