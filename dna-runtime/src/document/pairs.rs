//! How the structs of a store pair with the program's, and the way of a value from one to the other.

use std::boxed::Box;
use std::format;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering};
use std::vec::Vec;

use triomphe::Arc;

use super::Type;
use super::route::link_schema;
use crate::error::{Error, Result, error};
use crate::reconstruct::{ChangeKind, Hooks, Inline, Plan, Pointee, Rules, Side};
use crate::sdna::primitive::Fit;
use crate::sdna::{Primitive, Schema, Sdna, StructId};
use crate::store::{Aligned, Boxing, ByContent, Store, Unboxing, ViewKey, plan_between};
use crate::value::source::{Content, Source};

pub(super) struct Pairs {
    program: Schema,
    /// The program's version of each struct of the store.
    ours: Box<[Option<StructId>]>,
    /// The same, where the store's bytes are what the program wants.
    direct: Box<[Option<StructId>]>,
    theirs: Box<[Option<StructId>]>,
    /// By content, and then by `Type::number`.
    ways: ByContent<[OnceLock<Box<Result<Way>>>; Type::COUNT]>,
    /// For each raw block of a foreign file: what the first pointer to it said that it holds.
    pointees: Box<[AtomicU8]>,
}

pub(super) struct Way {
    pub load: Plan,
    store: Plan,
    /// Straight from the file's layout, for a block that the store has not converted.
    shortcut: OnceLock<Result<Plan>>,
}

impl Type {
    const COUNT: usize = Primitive::ALL.len() + 3;

    /// A struct is only ever read as its namesake, or as a link.
    fn number(self) -> usize {
        match self {
            Self::Struct(_) => 0,
            Self::Link => 1,
            Self::Pointer => 2,
            Self::Primitive(primitive) => 3 + primitive as usize,
        }
    }

    fn side(self, program: &Sdna) -> Side<'_> {
        match self {
            Self::Struct(id) => Side::Struct(program.get(id)),
            Self::Primitive(primitive) => Side::Primitive(primitive, program),
            Self::Pointer => Side::Pointer(program),
            Self::Link => Side::Struct(link_schema().get(StructId(0))),
        }
    }
}

/// The rules from a store to the program, and back.
pub(super) fn rules(store: &Store<'_>) -> [Rules; 2] {
    if store.is_foreign() { [Rules::FromBlend, Rules::ToBlend] } else { [Rules::Native; 2] }
}

pub(super) fn convertible_plan(from: Side<'_>, to: Side<'_>, rules: Rules) -> Result<Plan> {
    plan_between(from, to, rules).and_then(|plan| plan.check_convertible().map(|()| plan))
}

/// Turns a foreign file's addresses into handles. A dangling one becomes null.
struct Loading<'s> {
    pairs: &'s Pairs,
    store: &'s Store<'s>,
    from: usize,
}

impl Hooks for Loading<'_> {
    fn relocate(&mut self, address: u64, pointee: Pointee) -> Option<u64> {
        if !self.store.is_foreign() {
            return Some(address);
        }
        let Some(position) = self.store.resolve_any(address, self.from) else { return Some(0) };
        if let Some((pointee, said)) = pointee.zip(self.pairs.pointees.get(position)) {
            // The first pointer decides, so that what has been read keeps its meaning.
            _ = said.compare_exchange(0, pointee as u8 + 1, Ordering::Relaxed, Ordering::Relaxed);
        }
        Some(self.store.handle(position) as u64)
    }

    fn unbox(&mut self, pointer: u64, inline: Inline, out: &mut [u8]) -> Option<ChangeKind> {
        Unboxing(self.store).unbox(pointer, inline, out)
    }
}

/// The way back. It remembers the first value that did not fit.
struct Storing<'s, 'a> {
    pairs: &'s Pairs,
    boxing: Boxing<'s, 'a>,
    from: usize,
    misfit: Option<usize>,
}

impl Hooks for Storing<'_, '_> {
    fn relocate(&mut self, handle: u64, pointee: Pointee) -> Option<u64> {
        let store = &mut *self.boxing.store;
        if !store.is_foreign() {
            return Some(handle);
        }
        store.is_relinked = true;
        let address = store.position_of_any(handle as usize).and_then(|target| {
            pointee.map_or(Ok(()), |pointee| self.pairs.retype(store, target, pointee))?;
            store.address_of(target, self.from)
        });
        address.map_err(|error| self.boxing.failure = Some(error)).ok()
    }

    fn lost(&mut self, label: usize, _: ChangeKind, fit: Fit) {
        self.misfit = self.misfit.or((fit == Fit::Lost).then_some(label));
    }

    fn rebox(&mut self, pointer: u64, inline: Inline, value: &[u8]) -> u64 {
        self.boxing.rebox(pointer, inline, value)
    }
}

/// Notices any value that does not fit.
struct Misfit(bool);

impl Hooks for Misfit {
    fn lost(&mut self, _: usize, _: ChangeKind, fit: Fit) {
        self.0 |= fit == Fit::Lost;
    }
}

impl Pairs {
    pub fn none(program: &Schema) -> Self {
        let (ours, direct, theirs, pointees) = Default::default();
        Self { program: program.clone(), ours, direct, theirs, ways: ByContent::new(link_schema()), pointees }
    }

    pub fn new(program: &Schema, store: &Store<'_>) -> Self {
        let namesakes = |from: &Sdna, to: &Sdna| -> Box<[_]> {
            let namesake = |id| {
                if let Content::Struct(id) = Content::Struct(id).namesake(from, to)? {
                    Some(id)
                } else {
                    None
                }
            };
            from.structs().map(|ty| namesake(ty.id()).filter(|_| ty.size() > 0)).collect()
        };
        let (ours, is_same) = (namesakes(&store.schema, program), store.schema == *program);
        let is_direct = |theirs, ours: &StructId| {
            !store.is_foreign() && (is_same || Plan::of_document(theirs, program.get(*ours)).is_identity())
        };
        Self {
            direct: store
                .schema
                .structs()
                .zip(&ours)
                .map(|(ty, ours)| ours.filter(|ours| is_direct(ty, ours)))
                .collect(),
            ours,
            theirs: namesakes(program, &store.schema),
            ways: ByContent::new(&store.schema),
            pointees: (0..store.stored_count()).map(|_| AtomicU8::new(0)).collect(),
            program: program.clone(),
        }
    }

    #[inline]
    pub fn ours(&self, id: StructId) -> Option<StructId> {
        self.ours[id.index()]
    }

    pub fn theirs(&self, id: StructId) -> Option<StructId> {
        self.theirs[id.index()]
    }

    #[inline]
    pub fn direct(&self, id: StructId) -> Option<StructId> {
        self.direct[id.index()]
    }

    /// The program's type for a block with this content.
    #[inline]
    pub fn own_type(&self, content: Content) -> Option<Type> {
        match content {
            Content::Struct(id) => self.ours(id).map(Type::Struct),
            Content::Primitive(primitive) => Some(Type::Primitive(primitive)),
            Content::Pointers | Content::PointersTo(_) => Some(Type::Pointer),
            Content::Raw | Content::Freed => None,
        }
    }

    pub fn pointee(&self, position: usize) -> Option<Primitive> {
        Primitive::ALL
            .get(usize::from(self.pointees.get(position)?.load(Ordering::Relaxed)).checked_sub(1)?)
            .copied()
    }

    pub fn way(&self, store: &Store<'_>, key: ViewKey) -> Result<&Way> {
        let ty = key.ty.unwrap_or(Type::Link);
        let way = self.ways.get_or_try(key.from, || Ok(Default::default()))?[ty.number()].get_or_init(|| {
            let (theirs, ours, [load, back]) =
                (key.from.side(&store.schema), ty.side(&self.program), rules(store));
            let plans = convertible_plan(theirs, ours, load)
                .and_then(|load| Ok((load, convertible_plan(ours, theirs, back)?)));
            plans.map(|(load, store)| Way { load, store, shortcut: OnceLock::new() }).into()
        });
        (**way).as_ref().map_err(Error::clone)
    }

    /// How many values a block has, read as `from`.
    pub fn count(store: &Store<'_>, position: usize, from: Content) -> Result<usize> {
        let (entry, size) = (store.entry(position), from.size(&store.schema));
        let count = match (entry.content, from) {
            _ if entry.content == from => entry.count,
            (Content::Struct(_), Content::Struct(_)) => entry.count.min(1),
            _ => entry.len / size,
        };
        entry.len_of(count, size).map(|_| count)
    }

    /// Converts the values of a block from `first` on, as many as fill `out`.
    pub fn load_into(
        &self,
        store: &Store<'_>,
        position: usize,
        key: ViewKey,
        first: usize,
        out: &mut [u8],
    ) -> Result<()> {
        let (way, mut hooks) = (self.way(store, key)?, Loading { pairs: self, store, from: position });
        let (from, to) = (way.load.from.size, way.load.to.size);
        if let (Some((old, bytes)), Some(ty @ Type::Struct(_))) = (store.outdated_bytes(position), key.ty)
            && key.from == store.entry(position).content
            && let Ok(plan) = way
                .shortcut
                .get_or_init(|| convertible_plan(Side::Struct(old), ty.side(&self.program), Rules::Native))
        {
            plan.run(&bytes[first * old.size()..][..out.len() / to * old.size()], out, &mut hooks);
            return Ok(());
        }
        store.visit(position, first * from..(first + out.len() / to) * from, from, &mut |start, piece| {
            way.load.run(
                piece,
                &mut out[(start / from - first) * to..][..piece.len() / from * to],
                &mut hooks,
            );
            Ok(())
        })
    }

    /// A whole block in the program's layout.
    pub fn load(&self, store: &Store<'_>, position: usize, key: ViewKey) -> Result<Aligned> {
        let len = Self::count(store, position, key.from)?.saturating_mul(self.way(store, key)?.load.to.size);
        let mut data = Aligned::zeroed(len, key.ty.map_or(1, |ty| ty.align(&self.program)))?;
        self.load_into(store, position, key, 0, data.bytes_mut()).map(|()| data)
    }

    /// Converts records that lie in the block at `position`.
    pub fn load_records(
        &self,
        store: &Store<'_>,
        position: usize,
        way: &Way,
        records: &[u8],
        out: &mut [u8],
    ) {
        way.load.run(records, out, &mut Loading { pairs: self, store, from: position });
    }

    /// Writes to `record` each member in which `value` differs from `loaded`. Returns the blocks that it lost.
    pub fn patch(
        &self,
        store: &mut Store<'_>,
        position: usize,
        way: &Way,
        [value, loaded]: [&[u8]; 2],
        record: &mut [u8],
    ) -> Result<Vec<usize>> {
        if let Some(member) = way.load.changed_without_source(value, loaded).filter(|_| store.is_foreign()) {
            return Err(error!(Value, "`{member}` was changed, but the file has no place for it"));
        }
        let mut hooks = Storing { pairs: self, boxing: Boxing::new(store), from: position, misfit: None };
        way.store.patch(value, loaded, record, &mut hooks);
        match (hooks.boxing.failure, hooks.misfit.map(|label| way.store.label(label))) {
            (Some(error), member) => Err(error.within(format!("`{}`", member.unwrap_or("a member")))),
            (None, Some(member)) => Err(error!(Value, "`{member}`: the value does not fit the file's type")),
            (None, None) => Ok(hooks.boxing.replaced),
        }
    }

    /// Writes the edits of a block's view to the block. The view stays, unless a checkpoint shares it.
    pub fn settle(&self, store: &mut Store<'_>, position: usize) -> Result<()> {
        let is_dirty = store.first_view(position).is_some_and(|view| !view.dirty.is_empty());
        let Some(mut view) = is_dirty.then(|| store.take_view(position)).flatten() else { return Ok(()) };
        let (way, mut loaded, mut replaced) = (self.way(store, view.key)?, Vec::new(), Vec::new());
        let (from, to) = (way.load.from.size, way.load.to.size);
        let written = store.rewrite(
            position,
            view.dirty.start * from..view.dirty.end * from,
            from,
            &mut |store, start, records| {
                loaded.resize(records.len() / from * to, 0);
                self.load_records(store, position, way, records, &mut loaded);
                let values =
                    view.data.bytes()[start / from * to..].chunks_exact(to).zip(loaded.chunks_exact(to));
                for ((value, loaded), record) in
                    values.zip(records.chunks_exact_mut(from)).filter(|((a, b), _)| a != b)
                {
                    replaced.extend(self.patch(store, position, way, [value, loaded], record)?);
                }
                Ok(())
            },
        );
        match (&written, Arc::get_mut(&mut view)) {
            (Ok(()), None) => {}
            (Ok(()), Some(unique)) => {
                unique.dirty = 0..0;
                store.put_view(position, view);
            }
            (Err(_), _) => store.put_view(position, view),
        }
        written.map_err(|error| {
            error.within(format!("cannot store block {position} (`{}`)", store.type_name(position)))
        })?;
        store.free_unowned(replaced)
    }

    /// Converts an array of numbers to another type. False, and no change, if a value does not fit.
    pub fn convert_numbers(
        store: &mut Store<'_>,
        position: usize,
        from: Primitive,
        to: Primitive,
    ) -> Result<bool> {
        let plan = convertible_plan(
            Side::Primitive(from, &store.schema),
            Side::Primitive(to, &store.schema),
            rules(store)[1],
        )?;
        let (entry, mut misfit) = (*store.entry(position), Misfit(false));
        let mut converted = Aligned::zeroed(entry.count.saturating_mul(to.size()), 1)?;
        plan.run(store.bytes(position)?, converted.bytes_mut(), &mut misfit);
        if misfit.0 {
            Ok(false)
        } else {
            store.replace(position, Content::Primitive(to), entry.width, converted).map(|()| true)
        }
    }

    /// A foreign file does not record the type of an array of numbers, so it must have that of its pointer.
    fn retype(&self, store: &mut Store<'_>, target: usize, pointee: Primitive) -> Result<()> {
        let Content::Primitive(own) = store.entry(target).content else { return Ok(()) };
        // Blender keeps any bytes behind a `char *`.
        if own == pointee || (pointee == Primitive::Char && !own.is_float()) {
            return Ok(());
        }
        self.settle(store, target)?;
        let fits = Self::convert_numbers(store, target, own, pointee)?;
        fits.then_some(())
            .ok_or_else(|| error!(Value, "a value of its array does not fit the file's `{}`", pointee.name()))
    }
}
