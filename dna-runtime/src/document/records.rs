//! Changes every record of a struct, wherever it lies.

use std::ops::Range;
use std::vec::Vec;

use super::{Document, Type};
use crate::Result;
use crate::edit::Offsets;
use crate::member::DnaStruct;
use crate::sdna::StructId;
use crate::store::ViewKey;
use crate::value::source::{Content, Source};

/// One record, and where it lies.
pub(super) struct Visit<'r> {
    /// The struct of its block, and its offset in one of those.
    pub outer: (StructId, usize),
    /// In the store's layout, and in the program's. What changes in either is kept.
    pub stored: &'r mut [u8],
    pub value: &'r mut [u8],
}

impl Document {
    /// Calls `change` with every `T`: whole blocks, the elements of arrays, and those inside other structs, even
    /// inside ones that the program does not know. After an error nothing has changed.
    ///
    /// ```
    /// # use dna_runtime::{DnaStruct, Document};
    /// # fn reset<Gear: DnaStruct>(doc: &mut Document) -> dna_runtime::Result<()> {
    /// doc.for_each_mut(|gear: &mut Gear| *gear = Gear::default())?;
    /// # Ok(()) }
    /// ```
    pub fn for_each_mut<T: DnaStruct>(&mut self, mut change: impl FnMut(&mut T)) -> Result<()> {
        let Some(id) = self.stored_struct::<T>()?.map(|ty| ty.id()) else { return Ok(()) };
        // Only a foreign file can refuse a value.
        let before = self.store_mut()?.is_foreign().then(|| self.store.clone());
        let changed = self.edit_records(id, 0..self.store.len(), &mut |Visit { value, .. }| {
            let mut copy = bytemuck::pod_read_unaligned(value);
            change(&mut copy);
            value.copy_from_slice(bytemuck::bytes_of(&copy));
        });
        changed.or_else(|error| before.map_or(Ok(()), |before| self.store.restore(&before)).and(Err(error)))
    }

    /// `id` is a struct of the store, which is settled.
    pub(super) fn edit_records(
        &mut self,
        id: StructId,
        positions: Range<usize>,
        change: &mut dyn FnMut(Visit<'_>),
    ) -> Result<()> {
        let (pairs, schema) = (self.pairs.clone(), self.store.schema.clone());
        let way = pairs
            .way(&self.store, ViewKey { ty: pairs.ours(id).map(Type::Struct), from: Content::Struct(id) })?;
        let (mut offsets, mut replaced) = (Offsets::new(schema.get(id)), Vec::new());
        let [mut value, mut loaded] = [(); 2].map(|()| std::vec![0; way.load.to.size]);
        for position in positions {
            let entry = *self.store.entry(position);
            let Some(outer) = entry.content.struct_in(&schema) else { continue };
            let offsets = offsets.within(outer);
            let len = if offsets.is_empty() { 0 } else { entry.len_of(entry.count, outer.size())? };
            self.store.rewrite(position, 0..len, outer.size().max(1), &mut |store, _, piece| {
                for (start, &offset) in (0..piece.len())
                    .step_by(outer.size())
                    .flat_map(|start| offsets.iter().map(move |at| (start, at)))
                {
                    let stored = &mut piece[start + offset..][..way.load.from.size];
                    if way.load.is_identity() {
                        loaded.copy_from_slice(stored)
                    } else {
                        pairs.load_records(store, position, way, stored, &mut loaded)
                    }
                    value.copy_from_slice(&loaded);
                    change(Visit { outer: (outer.id(), offset), stored, value: &mut value });
                    if value != loaded && way.load.is_identity() {
                        stored.copy_from_slice(&value);
                    } else if value != loaded {
                        replaced.extend(pairs.patch(store, position, way, [&value, &loaded], stored)?);
                    }
                }
                Ok(())
            })?;
        }
        self.store.free_unowned(replaced)
    }
}
