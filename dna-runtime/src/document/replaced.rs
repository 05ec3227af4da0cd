//! Members that replace others, and get their values from those exactly once.
//!
//! Beside each such member a file has a marker, `_seen_` and the old member's name. An old build keeps it as it
//! keeps any member that it does not know, and gives a new record the default, which is `NEVER`.

use std::boxed::Box;
use std::collections::{BTreeMap, HashMap};
use std::format;
use std::ops::Range;
use std::string::String;
use std::vec::Vec;

use super::Document;
use super::records::Visit;
use crate::edit::Offsets;
use crate::error::{Result, error};
use crate::reconstruct::{Plan, copy_text};
use crate::sdna::build::SdnaBuilder;
use crate::sdna::names::{HASH_START, hash};
use crate::sdna::primitive::Number;
use crate::sdna::schema::Conversion;
use crate::sdna::{Endian, Member, NATIVE_TYPES, Primitive, Schema, Sdna, StructId};
use crate::value::source::Content;

/// No build that has the new member has seen the record.
const NEVER: u64 = 0;
/// Such a build made the record, so its old member has only ever had its default.
const OWN: u64 = 1;
// Any other marker is a hash of the old value that was converted.

pub(super) fn marker_name(old: &str) -> String {
    format!("_seen_{old}")
}

/// Structs with nothing but the program's markers.
pub(super) fn markers(program: &Schema) -> Result<Option<Sdna>> {
    let mut names = BTreeMap::<_, Vec<_>>::new();
    program
        .conversions
        .iter()
        .for_each(|conversion| names.entry(conversion.owner).or_default().push(marker_name(conversion.old)));
    let mut builder = SdnaBuilder::new(program.endian(), &NATIVE_TYPES);
    for (owner, names) in
        names.iter_mut().filter_map(|(&owner, names)| Some((program.struct_at(owner)?, names)))
    {
        builder.begin_struct(owner.stored_name(), 8 * names.len() as u16, Default::default());
        names.iter().for_each(|name| builder.member(Primitive::U64.name(), name, Default::default()));
    }
    (!names.is_empty()).then(|| builder.finish(program.pointer_size())).transpose()
}

/// The old member of a record, as the conversion takes it, and a hash that no change of its type alters.
fn argument(
    conversion: &Conversion,
    old: Member<'_>,
    from: Primitive,
    record: &[u8],
    out: &mut Vec<u8>,
) -> u64 {
    let ((ty, count), bytes) = (conversion.takes, &record[old.range()]);
    out.clear();
    out.resize(count * ty.size(), 0);
    if ty == Primitive::Char && old.is_text() {
        copy_text(bytes, out);
        return hash(HASH_START, crate::text::until_nul(bytes)).max(OWN + 1);
    }
    let read = |bytes| match old.note().bits {
        Some(bits) => Number::Int(bits.read(from, bytes, Endian::NATIVE)),
        None => from.read(bytes, Endian::NATIVE),
    };
    let (mut state, mut outs) = (HASH_START, out.chunks_exact_mut(ty.size()));
    for (index, number) in (0..old.count()).map(|index| (index, read(&bytes[index * from.size()..]))) {
        outs.next().into_iter().for_each(|out| _ = ty.write(number, out, Endian::NATIVE));
        let (near, rest) =
            (number.to_f64(), if let Number::Int(n) = number { n - n as f64 as i128 } else { 0 });
        if near != 0.0 {
            state =
                hash(state, [index as u64, near.to_bits(), rest as u64].map(u64::to_le_bytes).as_flattened());
        }
    }
    state.max(OWN + 1)
}

impl Document {
    fn marker_of(&self, conversion: &Conversion) -> Option<(StructId, Member<'_>)> {
        let id = self.pairs.theirs(self.program.struct_at(conversion.owner)?.id())?;
        let marker = self.store.schema.get(id).find_stored(&marker_name(conversion.old));
        Some((id, marker.filter(|marker| marker.primitive() == Some(Primitive::U64) && marker.count() == 1)?))
    }

    /// The bytes of a new value, for each struct that has a marker somewhere in it.
    pub(super) fn blanks(&self) -> HashMap<StructId, Box<[u8]>> {
        let (mut blanks, schema) = (HashMap::<_, Box<[u8]>>::new(), &self.store.schema);
        for (id, marker) in
            self.program.conversions.iter().filter_map(|conversion| self.marker_of(conversion))
        {
            let mut offsets = Offsets::new(schema.get(id));
            for (outer, offset) in schema
                .structs()
                .flat_map(|outer| offsets.within(outer).to_vec().into_iter().map(move |at| (outer, at)))
            {
                let blank = blanks.entry(outer.id()).or_insert_with(|| outer.default_bytes().into());
                blank[offset..][marker.range()].copy_from_slice(&OWN.to_ne_bytes());
            }
        }
        blanks
    }

    /// Converts the records of these blocks whose old members are news. The blocks came in the schema `before`.
    pub(super) fn convert_replaced(&mut self, positions: Range<usize>, before: &Sdna) -> Result<()> {
        // The oldest comes first, so that a newer one that has a value overrules it.
        self.program
            .conversions
            .iter()
            .rev()
            .try_for_each(|conversion| self.convert_one(conversion, positions.clone(), before))
    }

    fn convert_one(&mut self, conversion: &Conversion, positions: Range<usize>, before: &Sdna) -> Result<()> {
        let Some((id, marker)) = self.marker_of(conversion).map(|(id, marker)| (id, marker.range())) else {
            return Ok(());
        };
        let schema = self.store.schema.clone();
        let (ty, name) = (schema.get(id), conversion.old);
        let had = |member: &str| {
            before.find_stored(ty.stored_name()).is_some_and(|ty| ty.find_matched(member).is_some())
        };
        let (had_new, had_marker) = (had(conversion.member), had(&marker_name(name)));
        let (Some(old), Some(new)) =
            (ty.find_matched(name).filter(|_| had(name)), ty.find_matched(conversion.member))
        else {
            return self.edit_records(id, positions, &mut |visit| {
                visit.stored[marker.clone()].copy_from_slice(&OWN.to_ne_bytes())
            });
        };
        let from = old.primitive().filter(|_| old.sealed().is_none()).ok_or_else(|| {
            error!(
                Schema,
                "the file's `{}.{name}` is `{}`, and only numbers and text are converted",
                ty.name(),
                old.header_type()
            )
        })?;
        let (mut defaults, mut value) = (HashMap::new(), Vec::new());
        self.edit_records(id, positions, &mut |Visit { outer: (outer, offset), stored, value: record }| {
            let seen = bytemuck::pod_read_unaligned::<u64>(&stored[marker.clone()]);
            let now = argument(conversion, old, from, stored, &mut value);
            if seen == now {
                return;
            }
            // What a build gives a record for a member that it does not know.
            let defaults: &[Vec<u8>; 2] = defaults.entry(outer).or_insert_with(|| {
                let (outer, own) = (schema.get(outer), Content::Struct(outer).namesake(&schema, before));
                let stored = own.and_then(|own| own.struct_in(before)).and_then(|own| {
                    Some(
                        Plan::new(own, outer, crate::reconstruct::Rules::Native)
                            .convert(&own.default_bytes())
                            .ok()?
                            .0
                            .into_owned(),
                    )
                });
                [stored.unwrap_or_else(|| outer.default_bytes().into()), outer.default_bytes().into()]
            });
            let is_default = |member: Member<'_>| {
                defaults.iter().any(|default| default[offset..][member.range()] == stored[member.range()])
            };
            let is_news = match seen {
                NEVER => !had_new || is_default(new) || (had_marker && !is_default(old)),
                OWN => !is_default(old),
                _ => true,
            };
            if is_news {
                (conversion.run)(&value, record);
            }
            stored[marker.clone()].copy_from_slice(&now.to_ne_bytes());
        })
    }
}
