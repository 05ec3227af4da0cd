//! Reads the two halves of a Blender tree's headers at the same time.
//!
//! Blender's rules expand nothing, so one header depends on another only in rare ways. Where one of those turns
//! up, the result is thrown away and the headers are read in order.

use super::{Scan, Settings};
use crate::expr::{Base, ScopeId};
use crate::hash::HashSet;
use crate::input::Entry;
use crate::schema::{Schema, ScopeKind, Syntax};
use crate::source::Sources;
use crate::threads;

/// Below this a thread costs more than it saves.
const MIN_HEADERS: usize = 16;
/// Each half adds its predefined macros and those of the command line to its sources.
const MADE_UP_FILES: usize = 2;

fn read(entries: &[Entry], settings: Settings<'_>, mut sources: Sources) -> Option<(Schema, Sources)> {
    let mut faults = Vec::new();
    let mut scan = Scan::new(settings, &mut sources, &mut faults);
    entries.iter().try_for_each(|entry| scan.add_header(entry)).and_then(|()| scan.read_headers()).ok()?;
    let Scan { schema, uses_constants, has_packing, .. } = scan;
    (faults.is_empty() && !uses_constants && !has_packing).then_some((schema, sources))
}

pub(super) fn scan(entries: &[Entry], settings: Settings<'_>, sources: &mut Sources) -> Option<Schema> {
    let mut paths = HashSet::default();
    let is_plain = |entry: &Entry| Syntax::of(&entry.path) == Some(Syntax::C);
    if entries.len() < MIN_HEADERS
        || !entries.iter().all(|entry| is_plain(entry) && paths.insert(&entry.path))
    {
        return None;
    }
    let (first, second) = entries.split_at(entries.len() / 2);
    let (early, late) = (sources.following(0), sources.following(first.len() + MADE_UP_FILES));
    let (early, late) = threads::both(|| read(first, settings, early), || read(second, settings, late));
    let ((mut schema, early), (more, late)) = early.zip(late)?;
    append(&mut schema, more)?;
    sources.append([early, late])?;
    Some(schema)
}

/// `None` if `more` has something that refers to its own lists by position.
fn append(schema: &mut Schema, mut more: Schema) -> Option<()> {
    let mut types = more.structs.iter().flat_map(|entry| &entry.members).map(|member| &member.ty.base);
    let is_inline = types.any(|base| matches!(base, Base::Struct(_) | Base::Enum(_) | Base::Adjusted(_)));
    (!is_inline && more.aliases.is_empty() && more.constants.is_empty()).then_some(())?;

    let (structs, scopes, headers) =
        (schema.structs.len(), schema.scopes.len() as u32 - 1, schema.headers.len());
    let shift = |scope: &mut ScopeId| scope.0 += if *scope == ScopeId::GLOBAL { 0 } else { scopes };
    for scope in &mut more.scopes {
        scope.parent.iter_mut().for_each(shift);
        if let ScopeKind::Struct(index) = &mut scope.kind {
            *index += structs;
        }
    }
    more.structs
        .iter_mut()
        .flat_map(|entry| entry.inner.iter_mut().chain([&mut entry.scope]))
        .for_each(shift);
    more.enums
        .iter_mut()
        .map(|entry| &mut entry.scope)
        .chain(more.opaque.iter_mut().map(|entry| &mut entry.scope))
        .for_each(shift);
    schema.listed.extend(more.listed.into_iter().map(|(file, position)| (file, headers + position)));
    schema.scopes.extend(more.scopes.drain(1..));
    schema.headers.append(&mut more.headers);
    schema.structs.append(&mut more.structs);
    schema.enums.append(&mut more.enums);
    schema.opaque.append(&mut more.opaque);
    schema.faults.append(&mut more.faults);
    schema.passed_over.append(&mut more.passed_over);
    Some(())
}
