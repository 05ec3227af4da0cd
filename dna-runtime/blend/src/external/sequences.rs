//! The frames that lie in a folder. One job lists each folder once, however many sequences it holds.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use dna_runtime::Result;

use crate::locations::around_number;
use crate::members::within;

/// For each folder, its files by [`key`].
#[derive(Default)]
pub(crate) struct Sequences(HashMap<PathBuf, HashMap<Vec<u8>, Vec<OsString>>>);

/// What all frames of a sequence share.
fn key(name: &[u8]) -> Option<Vec<u8>> {
    around_number(name).map(|(head, tail)| [head, b"/", tail].concat())
}

impl Sequences {
    /// The files of the sequence that `name` is a frame of.
    pub fn frames(&mut self, folder: &Path, name: &[u8]) -> Result<Vec<PathBuf>> {
        if !self.0.contains_key(folder) {
            let mut names = HashMap::<_, Vec<_>>::new();
            for entry in folder.read_dir().map_err(within(folder.display()))? {
                let other = entry.map_err(within(folder.display()))?.file_name();
                key(other.as_encoded_bytes())
                    .into_iter()
                    .for_each(|key| names.entry(key).or_default().push(other.clone()));
            }
            self.0.insert(folder.into(), names);
        }
        let frames = key(name).and_then(|key| self.0[folder].get(&key)).into_iter().flatten();
        Ok(frames.map(|frame| folder.join(frame)).collect())
    }
}
