//! What a build keeps of a value that it does not wholly know.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::fmt;
use std::format;
use std::hash::{Hash, Hasher};
use std::string::String;
use std::sync::{Arc, OnceLock};
use std::vec::Vec;

use crate::Result;
use crate::format::save::pooled::ROOT;
use crate::reconstruct::ways::{Step, Way, WayId, Ways};
use crate::sdna::forms::Owns;
use crate::sdna::shapes::Shape;
use crate::tree::{Place, Table, check, handle_in};

/// What a newer build stored in a struct or as a variant, and this one does not know. Saving writes it back.
///
/// ```
/// use dna_runtime::{Dna, Rest};
///
/// #[derive(Dna)]
/// struct Ship {
///     hold: Vec<Cargo>,
///     #[dna(rest)]
///     rest: Rest,
/// }
///
/// #[derive(Dna)]
/// enum Cargo {
///     Ore(u32),
///     #[dna(other)]
///     Unknown(Rest),
/// }
/// ```
///
/// It moves with its value. It holds the unknown fields with all that they own, and the originals of values that
/// loading had to narrow. Two are equal if their unknown fields are, where one that has its default counts as absent.
///
/// One that is not empty shares a copy of the file that it came from, so cloning is cheap.
#[derive(Clone, Default)]
pub struct Rest(pub(super) Option<(Arc<Source>, Held)>);

/// A struct or an enum of a source.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Held {
    pub pool: u32,
    pub offset: u32,
    /// The way by which it was loaded.
    pub way: WayId,
}

/// A file that was loaded.
pub(super) struct Source {
    pub ways: Arc<Ways>,
    pub table: Table<Vec<u8>>,
    pub loaded: OnceLock<Loaded>,
    pub checked: OnceLock<Result<()>>,
}

/// What loading gave for some fields, to tell later whether the program has changed them.
pub(super) struct Loaded {
    /// For each record, the positions of those fields among the program's, and their rows.
    pub fields: HashMap<Held, Vec<Snapshot>>,
    pub table: Table<Vec<u8>>,
}

pub(super) struct Snapshot {
    pub field: usize,
    pub row: Vec<u8>,
    /// The file has more than this.
    pub is_narrowed: bool,
}

impl Source {
    /// Loading looked only at what the program knows. This comes before anything else is followed.
    pub fn check(&self) -> Result<()> {
        let root = Place::root(&self.table, &self.ways.from, &ROOT);
        self.checked.get_or_init(|| check(root, self.table.slots.len(), false)).clone()
    }

    #[inline]
    pub fn way(&self, held: Held) -> Way<'_> {
        self.ways.get(held.way)
    }

    #[inline]
    pub fn row(&self, held: Held) -> &[u8] {
        &self.table.pools[held.pool as usize].1[held.offset as usize..]
    }

    pub fn is_variant(&self, held: Held) -> bool {
        matches!(self.way(held).step(), Step::Variants(_))
    }

    #[inline]
    pub fn snapshots(&self, held: Held) -> &[Snapshot] {
        let loaded = self.loaded.get().filter(|loaded| !loaded.fields.is_empty());
        loaded.and_then(|loaded| loaded.fields.get(&held)).map_or(&[], Vec::as_slice)
    }

    /// The unknown fields or the unknown variant. Equal ones have equal texts.
    pub fn text(&self, held: Held) -> String {
        let (way, row) = (self.way(held), self.row(held));
        let place = Place { blocks: &self.table, ty: way.from(), row };
        let text = |place: Place<'_>| {
            self.check().and_then(|()| place.to_text()).unwrap_or_else(|error| format!("<{error}>"))
        };
        let Step::Fields(fields) = way.step() else { return text(place) };
        let (all, default) =
            (way.from().fields().collect::<Vec<_>>(), way.from().as_struct().map(|ty| ty.default_bytes()));
        let unknown = fields.unknown.iter().map(|&at| all[at]).filter(|(member, ty)| {
            let is_default =
                default.as_ref().is_some_and(|default| default[member.range()] == row[member.range()]);
            let is_absent = ty.shape() == Shape::Pointer(Owns::Maybe) && handle_in(&row[member.range()]) == 0;
            !is_absent && (member.note().required || !is_default)
        });
        let mut unknown: Vec<_> = unknown
            .map(|(member, ty)| {
                format!(
                    "{}: {}",
                    member.stored_name(),
                    text(Place { ty, row: &row[member.range()], ..place })
                )
            })
            .collect();
        unknown.sort_unstable();
        unknown.join(", ")
    }
}

impl Rest {
    /// Whether loading left nothing here.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// For the `other` variant of an enum, the stored name of the variant that it stands for.
    pub fn variant(&self) -> Option<&str> {
        let (source, held) = self.0.as_ref()?;
        let ty = source.way(*held).from();
        source.is_variant(*held).then(|| &*ty.variants()[ty.tag(source.row(*held))].stored)
    }

    fn text(&self) -> String {
        self.0.as_ref().map(|(source, held)| source.text(*held)).unwrap_or_default()
    }
}

impl fmt::Debug for Rest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rest({})", self.text())
    }
}

impl Ord for Rest {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Some(a), Some(b)) if Arc::ptr_eq(&a.0, &b.0) && a.1 == b.1 => Ordering::Equal,
            _ => self.text().cmp(&other.text()),
        }
    }
}

impl PartialOrd for Rest {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Rest {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Rest {}

impl Hash for Rest {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text().hash(state);
    }
}
