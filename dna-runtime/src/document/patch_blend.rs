//! Writes a program's edits back into a copy of a .blend.

use std::vec::Vec;
use std::{format, vec};

use super::access::Load;
use super::route::Route;
use super::stored::{Stored, plan_between};
use super::working::Working;
use super::{Block, Document};
use crate::error::{Result, error};
use crate::file::File;
use crate::reconstruct::{ChangeKind, Hooks, Pointee, Rules};
use crate::sdna::primitive::Fit;
use crate::value::source::Source;

/// Turns handles back into addresses, and remembers the first value that did not fit.
struct ToAddresses<'a> {
    file: &'a File,
    from: usize,
    misfit: Option<(usize, &'static str)>,
    unreachable: bool,
}

impl Hooks for ToAddresses<'_> {
    fn relocate(&mut self, handle: u64, _: Pointee) -> Option<u64> {
        let index = usize::try_from(handle - 1).ok()?;
        let address = self.file.blocks.get(index).map(|block| block.address);
        let address = address.filter(|&address| self.file.resolve(address, self.from) == Some(index));
        self.unreachable = address.is_none();
        address
    }

    fn lost(&mut self, label: usize, _: ChangeKind, fit: Fit) {
        if fit == Fit::Lost {
            let cause = if self.unreachable {
                "a .blend can only point to an ID, or to data of the same ID"
            } else {
                "the value does not fit the file's type"
            };
            self.misfit.get_or_insert((label, cause));
        }
    }
}

impl Document {
    pub(super) fn patched_blend(&self, stored: &Stored) -> Result<Vec<u8>> {
        if self.blocks.len() != stored.file.blocks.len() || self.failed_allocation.is_some() {
            self.refuse_in_blend("adding")?;
        }
        if (self.version, self.root)
            != (stored.file.version(), stored.file.root().map_or(0, |root| root.index() + 1))
        {
            return Err(error!(Unsupported, "a .blend keeps its own version number and root"));
        }
        let mut bytes = crate::raw::bytes_with_capacity(stored.file.bytes.len())?;
        bytes.extend_from_slice(&stored.file.bytes);
        for (index, (block, entry)) in self.blocks.iter().zip(&stored.file.blocks).enumerate() {
            for working in block.edits() {
                let out = &mut bytes[entry.offset..][..entry.len];
                self.patch(stored, block, working, out)
                    .and_then(|()| stored.file.require_id_code(index, entry.offset, out))
                    .map_err(|error| {
                        error.within(format!("cannot patch block {index} (`{}`)", self.type_name(block)))
                    })?;
            }
        }
        Ok(bytes)
    }

    fn patch(&self, stored: &Stored, block: &Block, working: &Working, out: &mut [u8]) -> Result<()> {
        let route = Route { ty: working.ty, offset: 0, from: working.from };
        let (Some(Load { plan: load, source, mut hooks }), Some(from)) =
            (self.load(block, route)?, working.from)
        else {
            return Ok(());
        };
        let store =
            plan_between(working.ty.side(&self.program), from.side(&stored.file.schema), Rules::ToBlend)?;
        let resized = || error!(Unsupported, "adding or removing elements in a .blend is not supported");
        if working.bytes().len() / load.to.size != source.len() / load.from.size {
            return Err(resized());
        }
        let mut back =
            ToAddresses { file: &stored.file, from: block.stored as usize, misfit: None, unreachable: false };
        let mut loaded = vec![0; load.to.size];
        for (index, (value, record)) in
            working.bytes().chunks_exact(load.to.size).zip(out.chunks_exact_mut(load.from.size)).enumerate()
        {
            let original =
                &source[working.origin(index).ok_or_else(resized)? * load.from.size..][..load.from.size];
            if working.origins.is_some() {
                record.copy_from_slice(original);
            }
            load.run(original, &mut loaded, &mut hooks);
            if value == loaded {
                continue;
            }
            if let Some(member) = load.changed_without_source(value, &loaded) {
                return Err(error!(Value, "`{member}` was changed, but the file has no place for it"));
            }
            store.patch(value, &loaded, record, &mut back);
        }
        back.misfit.map_or(Ok(()), |(label, cause)| Err(error!(Value, "`{}`: {cause}", store.label(label))))
    }
}
