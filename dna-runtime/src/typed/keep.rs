//! Saves a value together with what its `Rest`s have.
//!
//! The value has been written in its own layout. It is copied from there into types that also hold the rest.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::vec::Vec;

use super::Writer;
use super::merge::Merge;
use super::own::Own;
use super::rest::{Snapshot, Source};
use super::restore::Versions;
use super::writer::Met;
use crate::error::{Result, error};
use crate::format::save::pooled::ROOT;
use crate::reconstruct::ways::{Fields, Hop, Step, Way, WayId, Ways};
use crate::sdna::forms::Owns;
use crate::sdna::shapes::{NodeId, Shape, Ty};
use crate::sdna::{Schema, StructId};
use crate::tree::draft::{Draft, Lowered, Type};
use crate::tree::{Copier, Keeper, Origin, Pools};

/// `Rest`s that are alike: loaded by one way from one schema, and now in one struct or enum.
struct Group {
    /// A position among the distinct `Ways` that the sources were loaded by.
    load: usize,
    way: WayId,
    target: StructId,
    /// For a struct, its narrowed fields and those that an unknown one replaces. For an enum, its variants.
    parts: BTreeMap<usize, bool>,
}

/// How a group gets into the merged types.
enum Route {
    /// By the file's variant: the merged one, and the way between their fields.
    Variants(HashMap<usize, (usize, WayId)>),
    /// For each field of the merged struct.
    Fields(Vec<FieldRoute>),
}

#[derive(Default)]
struct FieldRoute {
    /// From the file's field.
    stored: Option<Hop>,
    /// From the field that loading filled.
    loaded: Option<WayId>,
    /// The program's fields that it replaces.
    replaces: Vec<usize>,
}

struct Keeping<'a> {
    met: &'a [Met],
    sources: &'a [Arc<Source>],
    /// For each of `met`, a position among the groups.
    group_of: &'a [usize],
    groups: &'a [Group],
    routes: Vec<Route>,
    /// For each load, from its file's types and from its program's to the merged ones.
    ways: Vec<[Ways; 2]>,
    /// How many `Rest`s have been passed, and how many of those were not empty.
    passed: Cell<(usize, usize)>,
}

fn id_of(ty: Ty<'_>) -> Option<StructId> {
    ty.as_struct().map(|ty| ty.id())
}

fn definition_of(lowered: &Lowered, id: StructId) -> Option<usize> {
    if let Type::Defined(index) = lowered.types[id.index()] { Some(index) } else { None }
}

pub(super) fn with_rests(own: &Own, writer: Writer<'_>) -> Result<(Schema, Pools)> {
    let (met, sources) = (&writer.held, &writer.sources);
    sources.iter().try_for_each(|source| source.check())?;
    let (loads, groups, group_of) = group(own, met, sources)?;
    let mut draft = merged(own, &loads, &groups)?;
    let table = writer.pools.table(own.schema())?;
    loop {
        let lowered = draft.lower(&own.root)?;
        let to_merged = |from: &Schema| Ways::new(from.clone(), lowered.schema.clone());
        let mut ways: Vec<_> =
            loads.iter().map(|load| [to_merged(&load.from), to_merged(&load.to)]).collect();
        let routes =
            groups.iter().map(|group| route(own, &lowered, group, loads[group.load], &mut ways[group.load]));
        let routes = routes.collect::<Result<_>>()?;
        let keeping = Keeping {
            met,
            sources,
            group_of: &group_of,
            groups: &groups,
            routes,
            ways,
            passed: Cell::default(),
        };
        let (main, mut copier) =
            (Ways::between_roots(own.schema().clone(), lowered.schema.clone())?, Copier::new());
        copier.value(Origin { blocks: &table, keeper: Some(&keeping) }, main.root(), &ROOT, &mut [0; 4])?;
        if copier.lacking.is_empty() {
            return Ok((lowered.schema, copier.pools));
        }
        allow_absence(&mut draft, &lowered, &copier.lacking);
    }
}

type Grouped<'a> = (Vec<&'a Ways>, Vec<Group>, Vec<usize>);

fn group<'a>(own: &Own, met: &[Met], sources: &'a [Arc<Source>]) -> Result<Grouped<'a>> {
    let (mut loads, mut numbers) = (Vec::<&Ways>::new(), HashMap::new());
    let mut load_for = |source: &'a Arc<Source>| {
        *numbers.entry(Arc::as_ptr(&source.ways)).or_insert_with(|| {
            loads.push(&source.ways);
            loads.len() - 1
        })
    };
    let load_of: Vec<_> = sources.iter().map(&mut load_for).collect();
    let (mut groups, mut known, mut group_of) = (Vec::new(), BTreeMap::new(), Vec::with_capacity(met.len()));
    let mut last = None;
    for &Met { node, source, held, .. } in met {
        // Neighbours are mostly alike.
        let key = (node, source, held.way);
        if let Some((_, number)) = last.filter(|last: &(_, usize)| last.0 == key) {
            group_of.push(number);
            continue;
        }
        let (load, source, ty) = (load_of[source], &sources[source], own.schema().ty(node));
        let target = id_of(ty).filter(|_| source.is_variant(held) == matches!(ty.shape(), Shape::Enum(_)));
        let target =
            target.ok_or_else(|| error!(Value, "the `Rest` of a `{}` is that of a variant", ty.spelled()))?;
        let number = *known.entry((load, held.way.0, target)).or_insert_with(|| {
            groups.push(Group { load, way: held.way, target, parts: BTreeMap::new() });
            groups.len() - 1
        });
        let parts = &mut groups[number].parts;
        if source.is_variant(held) {
            parts.insert(source.way(held).from().tag(source.row(held)), true);
        }
        source
            .snapshots(held)
            .iter()
            .for_each(|snapshot| *parts.entry(snapshot.field).or_default() |= snapshot.is_narrowed);
        last = Some((key, number)).filter(|_| !source.is_variant(held) && source.loaded.get().is_none());
        group_of.push(number);
    }
    Ok((loads, groups, group_of))
}

/// The file's field that the field at `index` was loaded from.
fn origin_of(way: Way<'_>, index: usize) -> Option<(crate::sdna::Member<'_>, Ty<'_>)> {
    way.from().field(way.to().fields().nth(index)?.0.stored_name())
}

/// Whether a `Rest` is still in the type that it was loaded into. In another, only its unknown fields count.
fn is_at_home(own: &Own, group: &Group, way: Way<'_>) -> bool {
    let names = |ty: Ty<'_>| {
        ty.fields()
            .map(|(member, ty)| (std::string::String::from(member.stored_name()), ty.size()))
            .collect::<Vec<_>>()
    };
    names(way.to()) == names(own.schema().get(group.target).ty())
}

fn merged(own: &Own, loads: &[&Ways], groups: &[Group]) -> Result<Draft> {
    let mut draft = own.draft.clone();
    for (number, load) in loads.iter().enumerate() {
        let pair = |way: Way<'_>| Some((id_of(way.from())?, definition_of(&own.lowered, id_of(way.to())?)?));
        let same =
            load.all().filter(|way| way.is_same() && load.to == *own.schema()).filter_map(pair).collect();
        let mut merge = Merge::new(&mut draft, &load.from, same);
        for group in groups.iter().filter(|group| group.load == number) {
            let (way, Some(index)) = (load.get(group.way), definition_of(&own.lowered, group.target)) else {
                continue;
            };
            let (from, target) = (way.from(), own.schema().get(group.target));
            let Step::Fields(fields) = way.step() else {
                group.parts.keys().try_for_each(|&tag| merge.variant(index, from, tag))?;
                continue;
            };
            let old: Vec<_> = from.fields().collect();
            let is_new = |name: &str| {
                target.find_stored(name).is_none() && !target.form().removed.iter().any(|gone| gone == name)
            };
            let unknown =
                fields.unknown.iter().map(|&at| old[at]).filter(|field| is_new(field.0.stored_name()));
            let narrowed = group.parts.iter().filter(|part| *part.1 && is_at_home(own, group, way));
            unknown
                .chain(narrowed.filter_map(|part| origin_of(way, *part.0)))
                .try_for_each(|field| merge.field(index, from, field))?;
        }
        merge.finish()?;
    }
    Ok(draft)
}

fn route(
    own: &Own,
    lowered: &Lowered,
    group: &Group,
    load: &Ways,
    [stored, loaded]: &mut [Ways; 2],
) -> Result<Route> {
    let (way, target) = (load.get(group.way), own.schema().get(group.target));
    let merged = lowered.types.iter().position(|ty| *ty == own.lowered.types[group.target.index()]);
    let (from, to) = (way.from(), lowered.schema.get(StructId(merged.unwrap_or(0) as u16)).ty());
    if matches!(way.step(), Step::Variants(_)) {
        let pair = |&tag: &usize| {
            let new =
                to.variants().iter().position(|new| new.stored == from.variants()[tag].stored).unwrap_or(0);
            Ok((tag, (new, stored.bind(from.variant_fields(tag).id, to.variant_fields(new).id)?)))
        };
        return group.parts.keys().map(pair).collect::<Result<_>>().map(Route::Variants);
    }
    let (known, is_at_home) = (target.ty().fields().count(), is_at_home(own, group, way));
    let field = |(index, (member, ty)): (usize, (crate::sdna::Member<'_>, Ty<'_>))| {
        let mut route = FieldRoute::default();
        let is_watched = is_at_home && index < known && group.parts.contains_key(&index);
        if is_watched {
            route.loaded = Some(loaded.bind(way.to().node.child.plus(index), ty.id)?);
        }
        let is_wanted = if index < known {
            is_watched && group.parts[&index]
        } else {
            way.to().field(member.stored_name()).is_none()
        };
        if let Some((old, _)) = from.field(member.stored_name()).filter(|_| is_wanted) {
            route.stored = Some(stored.hop(old, member)?);
        }
        let position =
            |name: &std::string::String| target.ty().fields().position(|field| field.0.stored_name() == name);
        route.replaces =
            member.extra().replaces.iter().filter(|_| index >= known).filter_map(position).collect();
        Ok(route)
    };
    to.fields().enumerate().map(field).collect::<Result<_>>().map(Route::Fields)
}

/// Lets these fields say that a record lacks them.
fn allow_absence(draft: &mut Draft, lowered: &Lowered, lacking: &BTreeSet<NodeId>) {
    for ty in lowered.schema.structs() {
        let Some(index) = definition_of(lowered, ty.id()) else { continue };
        let definition = &mut draft.definitions[index];
        for (field, _) in definition
            .fields
            .iter_mut()
            .zip(ty.ty().fields())
            .filter(|(_, field)| lacking.contains(&field.1.id))
        {
            (field.ty, field.default) = (Type::Pointer(Owns::Maybe, field.ty.clone().into()), None);
            definition.has_grown = true;
        }
    }
}

impl Keeper for Keeping<'_> {
    fn copy(
        &self,
        copier: &mut Copier,
        origin: Origin<'_>,
        way: Way<'_>,
        row: &[u8],
        out: &mut [u8],
    ) -> Result<()> {
        let from = way.from();
        let fields = match way.step() {
            Step::Fields(fields) => Some(fields),
            Step::Variants(_) if from.tag(row) == from.variants().len() => None,
            // Such as a wrap, which comes back here with the same value.
            _ => return copier.parts(origin, way, row, out),
        };
        let (passed, next) = self.passed.get();
        let met = self.met.get(next).filter(|met| met.number == passed);
        self.passed.set((passed + 1, next + usize::from(met.is_some())));
        let Some(met) = met else {
            return fields.map_or(Ok(()), |fields| new_record(copier, origin, (way, fields), row, out));
        };
        let (source, group) = (&*self.sources[met.source], self.group_of[next]);
        let ([stored, loaded], stored_row) = (&self.ways[self.groups[group].load], source.row(met.held));
        let from_file = Origin { blocks: &source.table, keeper: None };
        let (routes, fields) = match (&self.routes[group], fields) {
            (Route::Fields(routes), Some(fields)) => (routes, fields),
            (Route::Variants(routes), _) => {
                let old = source.way(met.held).from();
                let (new, inner) = routes[&old.tag(stored_row)];
                return copier.variant(
                    from_file,
                    (old, old.tag(stored_row), stored_row),
                    (way.to(), new),
                    stored.get(inner),
                    out,
                );
            }
            _ => return Ok(()),
        };
        let (snapshots, mut changed) = (source.snapshots(met.held), Vec::new());
        for (index, (hop, route)) in fields.hops.iter().zip(routes).enumerate() {
            let original = route.stored.as_ref().filter(|hop| hop.is_there(stored_row));
            let snapshot = || {
                let (snapshot, id) =
                    (snapshots.iter().find(|snapshot| snapshot.field == index)?, route.loaded?);
                Some((snapshot, id, source.loaded.get()?))
            };
            match (hop, original) {
                (Some(hop), _) => match snapshot() {
                    None => copier.field(origin, way, hop, row, out)?,
                    Some((Snapshot { row: base, is_narrowed, .. }, id, all)) => {
                        let original = original.filter(|_| *is_narrowed);
                        let versions = Versions {
                            current: (origin, way.other(hop.way), &row[hop.offset..]),
                            loaded: (
                                Origin { blocks: &all.table, keeper: Some(&Forgetful) },
                                loaded.get(id),
                                base,
                            ),
                            stored: original
                                .map(|hop| (from_file, stored.get(hop.way), &stored_row[hop.offset..])),
                        };
                        let ty = way.ways.to.ty(way.to().node.child.plus(index));
                        changed.extend(
                            versions.restore(copier, ty, &mut out[hop.to.0..][..hop.to.1])?.then_some(index),
                        );
                    }
                },
                (None, Some(hop)) if !route.replaces.iter().any(|old| changed.contains(old)) => {
                    copier.field(from_file, stored.get(hop.way), hop, stored_row, out)?;
                }
                (None, _) => {
                    copier.missing(way.to(), index, route.stored.is_some() || !route.replaces.is_empty(), out)
                }
            }
        }
        Ok(())
    }
}

/// A field that replaces a known one is left out, so that the build which knows it converts the record.
fn new_record(
    copier: &mut Copier,
    origin: Origin<'_>,
    (way, fields): (Way<'_>, &Fields),
    row: &[u8],
    out: &mut [u8],
) -> Result<()> {
    for (index, ((member, _), hop)) in way.to().fields().zip(&fields.hops).enumerate() {
        match hop {
            Some(hop) => copier.field(origin, way, hop, row, out)?,
            None => {
                let replaces_known =
                    member.extra().replaces.iter().any(|old| way.from().field(old).is_some());
                copier.missing(way.to(), index, replaces_known, out);
            }
        }
    }
    Ok(())
}

/// For what loading gave, whose `Rest`s were not kept: an unknown variant there equals nothing.
struct Forgetful;

impl Keeper for Forgetful {
    fn copy(
        &self,
        copier: &mut Copier,
        origin: Origin<'_>,
        way: Way<'_>,
        row: &[u8],
        out: &mut [u8],
    ) -> Result<()> {
        match way.step() {
            Step::Variants(pairs) if way.from().tag(row) == pairs.len() => {
                way.to().write_tag(usize::MAX, out);
                Ok(())
            }
            _ => copier.parts(origin, way, row, out),
        }
    }
}
