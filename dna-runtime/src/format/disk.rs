//! An open file that is read in pieces. It is not mapped, so a change to it is an error and never a signal.

use std::fs::{File, Metadata};
use std::io::{ErrorKind, Read, Seek, SeekFrom};
use std::sync::{Mutex, PoisonError};

use crate::error::{Error, Result, error};
use crate::store::Medium;

pub(crate) struct Disk {
    file: Mutex<File>,
    len: usize,
    opened: Metadata,
}

fn changed() -> Error {
    error!(Io, "the file was changed while it was open: open it again")
}

impl Disk {
    pub fn new(file: File) -> Result<Self> {
        let opened = file.metadata()?;
        let len = usize::try_from(opened.len())
            .map_err(|_| error!(Limit, "the file is too large for this build"))?;
        Ok(Self { file: Mutex::new(file), len, opened })
    }
}

impl Medium for Disk {
    fn len(&self) -> usize {
        self.len
    }

    fn read_at(&self, offset: usize, out: &mut [u8], _: usize) -> Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        match file.seek(SeekFrom::Start(offset as u64)).and_then(|_| file.read_exact(out)) {
            Ok(()) => Ok(out.len()),
            Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => Err(changed()),
            Err(cause) => Err(cause.into()),
        }
    }

    fn check_unchanged(&self) -> Result<()> {
        let now = self.file.lock().unwrap_or_else(PoisonError::into_inner).metadata()?;
        let stamp = |metadata: &Metadata| (metadata.len(), metadata.modified().ok());
        if stamp(&now) == stamp(&self.opened) { Ok(()) } else { Err(changed()) }
    }
}
