//! Writes each block in the saved schema, joining what the program edited with what it never saw.

use std::collections::HashMap;
use std::io::Write;
use std::rc::Rc;
use std::vec;
use std::vec::Vec;

use crate::document::access::source_of;
use crate::document::route::descend;
use crate::document::stored::{Stored, plan_between};
use crate::document::working::Working;
use crate::document::{Block, Document, Type};
use crate::error::{Result, error};
use crate::file::native::{Entry, Header, Writer};
use crate::reconstruct::{Plan, Rules};
use crate::sdna::{Schema, StructId};
use crate::value::source::{self, Content};

/// Holds at least one record, since a struct has at most 65,535 bytes.
const SCRATCH_BYTES: usize = 64 << 10;

/// Where the values come from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    File(Content),
    Program(Type),
}

pub(super) struct Encoder<'a> {
    doc: &'a Document,
    pub header: Header,
    schema: &'a Schema,
    tables: (Vec<u8>, Vec<u8>),
    plans: HashMap<(Origin, Content), Rc<Plan>>,
    /// Neighbouring blocks mostly have one type, and this spares them the hash.
    last_plan: Option<((Origin, Content), Rc<Plan>)>,
    /// The saved struct for each of the program's and each of the file's.
    saved: [Vec<Option<StructId>>; 2],
}

impl<'a> Encoder<'a> {
    pub fn new(doc: &'a Document, header: Header, schema: &'a Schema) -> Result<Self> {
        let saved = [Some(&doc.program), doc.file().map(|file| &file.schema)].map(|side| {
            side.iter()
                .flat_map(|side| side.structs())
                // No block can be saved as an empty struct, which is what `raw_data` always becomes.
                .map(|entry| {
                    Some(schema.find_stored(entry.stored_name()).filter(|saved| saved.size() > 0)?.id())
                })
                .collect()
        });
        // The first release opens only version 1, so a file that needs nothing new is written as that.
        let (format, notes) = if schema.needs_sections() {
            (2, schema.encode_notes())
        } else {
            (1, schema.encode_notes_alone())
        };
        let (header, tables) = (Header { format, ..header }, (schema.to_bytes(), notes));
        let mut encoder = Self { doc, header, schema, tables, plans: HashMap::new(), last_plan: None, saved };
        let lengths = live(doc).map(|block| {
            encoder.entry(block).map(|entry| entry.count.saturating_mul(entry.content.size(schema)))
        });
        let lengths = lengths.collect::<Result<Vec<_>>>()?;
        encoder.header.measure(&encoder.tables.0, &encoder.tables.1, lengths.into_iter());
        Ok(encoder)
    }

    pub fn write(mut self, out: &mut dyn Write) -> Result<()> {
        let mut writer = Writer::new(out, &self.header, &self.tables.0, &self.tables.1)?;
        let mut scratch = vec![0; SCRATCH_BYTES];
        for block in live(self.doc) {
            let entry = self.entry(block)?;
            self.write_block(block, entry, &mut scratch, &mut writer)?;
            writer.end_block(entry)?;
        }
        writer.finish()
    }

    fn content(&self, origin: Origin) -> Result<Content> {
        let saved = match origin {
            Origin::Program(Type::Struct(id)) => self.saved[0][id.index()].map(Content::Struct),
            Origin::File(Content::Struct(id)) => self.saved[1][id.index()].map(Content::Struct),
            Origin::Program(Type::Primitive(primitive)) => Some(Content::Primitive(primitive)),
            Origin::Program(_) => Some(Content::Pointers),
            Origin::File(content) => Some(content),
        };
        saved.ok_or_else(|| error!(Schema, "a block's struct is missing from the saved schema"))
    }

    fn entry(&self, block: &Block) -> Result<Entry> {
        let (stored, handle) = (self.doc.stored_block(block).map(|(_, entry)| entry), block.handle as u64);
        let Some(working) = whole_edit(block, stored) else {
            let stored = stored.ok_or_else(|| error!(Pointer, "block #{handle} has no contents"))?;
            return Ok(Entry {
                handle,
                content: self.content(Origin::File(stored.content))?,
                count: stored.count,
                width: stored.width,
            });
        };
        let mut content = self.content(Origin::Program(working.ty))?;
        if let (Content::Primitive(ours), Some(Content::Primitive(theirs))) = (content, working.from) {
            content = Content::Primitive(ours.join(theirs).ok_or_else(|| {
                let (ours, theirs) = (ours.rust_name(), theirs.rust_name());
                error!(Schema, "cannot save array #{handle}: no type holds both `{theirs}` and `{ours}`; replace it with a new array")
            })?);
        }
        let count = working.bytes().len() / working.ty.size(&self.doc.program);
        Ok(Entry {
            handle,
            content,
            count,
            width: if count % working.width == 0 { working.width } else { 1 },
        })
    }

    fn plan(&mut self, origin: Origin, to: Content) -> Result<Rc<Plan>> {
        let key = (origin, to);
        if let Some((_, plan)) = self.last_plan.as_ref().filter(|last| last.0 == key) {
            return Ok(plan.clone());
        }
        if !self.plans.contains_key(&key) {
            let from = match origin {
                Origin::File(content) => {
                    content.side(self.doc.file().map_or(&self.doc.program, |file| &file.schema))
                }
                Origin::Program(ty) => ty.side(&self.doc.program),
            };
            self.plans.insert(key, Rc::new(plan_between(from, to.side(self.schema), Rules::Native)?));
        }
        Ok(self.last_plan.insert((key, self.plans[&key].clone())).1.clone())
    }

    fn write_block(
        &mut self,
        block: &Block,
        entry: Entry,
        scratch: &mut [u8],
        writer: &mut Writer<'_>,
    ) -> Result<()> {
        let stored = self.doc.stored_block(block);
        let whole = whole_edit(block, stored.map(|(_, entry)| entry));
        let Some((stored, original)) = stored else {
            let Some(working) = whole else { return Ok(()) };
            return convert(
                &*self.plan(Origin::Program(working.ty), entry.content)?,
                working.bytes(),
                scratch,
                writer,
            );
        };
        let (source, carry) = (
            source_of(stored, original, original.content)?,
            self.plan(Origin::File(original.content), entry.content)?,
        );
        let parts = || block.edits().filter(|working| !working.is_whole(Some(original.content)));
        let Some(working) = whole else {
            let (first, rest) =
                source.split_at(if parts().next().is_some() { carry.from.size.min(source.len()) } else { 0 });
            if !first.is_empty() {
                let record = &mut scratch[..carry.to.size];
                carry.run(first, record, &mut ());
                parts().try_for_each(|part| self.patch_part(stored, original, part, entry, record))?;
                writer.write(record)?;
            }
            return convert(&carry, rest, scratch, writer);
        };

        let (load, store) = (
            stored.plan(original.content, working.ty, &self.doc.program)?,
            self.plan(Origin::Program(working.ty), entry.content)?,
        );
        // If loading lost nothing, the working copy is all there is to know.
        if load.is_lossless() && parts().next().is_none() {
            return convert(&store, working.bytes(), scratch, writer);
        }
        let (record, mut loaded) = (&mut scratch[..store.to.size], vec![0; load.to.size]);
        for (index, value) in working.bytes().chunks_exact(store.from.size).enumerate() {
            if let Some(origin) = working.origin(index) {
                let source = &source[origin * load.from.size..][..load.from.size];
                carry.run(source, record, &mut ());
                load.run(source, &mut loaded, &mut ());
                store.patch(value, &loaded, record, &mut ());
                if origin == 0 {
                    parts().try_for_each(|part| self.patch_part(stored, original, part, entry, record))?;
                }
            } else {
                store.run(value, record, &mut ());
            }
            writer.write(record)?;
        }
        Ok(())
    }

    /// Applies an edit that was made to a struct which the block only starts with.
    fn patch_part(
        &mut self,
        stored: &Stored,
        original: &source::Block,
        part: &Working,
        entry: Entry,
        record: &mut [u8],
    ) -> Result<()> {
        let (Content::Struct(whole), Some(from @ Content::Struct(base)), Content::Struct(saved)) =
            (original.content, part.from, entry.content)
        else {
            return Ok(());
        };
        // If the member was discarded, its edits go with it.
        let Some((saved, offset)) = descend(stored.file.schema.get(whole), base, self.schema.get(saved))
        else {
            return Ok(());
        };
        let (load, mut loaded) =
            (stored.plan(from, part.ty, &self.doc.program)?, vec![0; part.bytes().len()]);
        load.run(source_of(stored, original, from)?, &mut loaded, &mut ());
        let store = self.plan(Origin::Program(part.ty), Content::Struct(saved.id()))?;
        store.patch(part.bytes(), &loaded, &mut record[offset..][..saved.size()], &mut ());
        Ok(())
    }
}

fn live(doc: &Document) -> impl Iterator<Item = &Block> {
    doc.blocks.iter().filter(|block| block.stored != Block::FREED)
}

fn whole_edit<'a>(block: &'a Block, stored: Option<&source::Block>) -> Option<&'a Working> {
    block.edits().find(|working| working.is_whole(stored.map(|entry| entry.content)))
}

fn convert(plan: &Plan, source: &[u8], scratch: &mut [u8], writer: &mut Writer<'_>) -> Result<()> {
    if plan.is_plain_copy() {
        return writer.write(source);
    }
    source.chunks(scratch.len() / plan.to.size * plan.from.size).try_for_each(|source| {
        let converted = &mut scratch[..source.len() / plan.from.size * plan.to.size];
        plan.run(source, converted, &mut ());
        writer.write(converted)
    })
}
