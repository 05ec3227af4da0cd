//! The DNAStr's bytes: the one decoder and the one encoder.

use alloc::format;
use alloc::vec::Vec;

use super::Endian;
use super::names::NameTable;
use super::reader::Reader;
use crate::{Error, ErrorKind, Result};

/// Blender's tables take about 130 KB, and decoding needs many times their size.
pub(crate) const MAX_BYTES: usize = 16 << 20;
/// A name is stored once, but reports repeat it for every member that has it.
#[doc(hidden)]
pub const MAX_NAME_BYTES: usize = 1024;

fn check_len(len: usize, base: usize) -> Result<()> {
    if len > MAX_BYTES {
        return Err(Error::at(ErrorKind::Limit, base, "the DNAStr is larger than the limit of 16 MiB"));
    }
    Ok(())
}

/// The four tables as they are stored. Their indices are not checked yet.
#[derive(Clone)]
pub(crate) struct Tables {
    pub endian: Endian,
    pub names: NameTable,
    pub types: NameTable,
    pub lengths: Vec<u16>,
    pub struct_count: usize,
    /// For each struct: its type, its member count, then a type and a name for each member.
    pub words: Vec<u16>,
    /// What follows each table. Old releases left stray bytes there, and they must come back.
    pub slack: [Vec<u8>; 4],
}

impl Tables {
    pub fn new(endian: Endian) -> Self {
        Self {
            endian,
            names: NameTable::default(),
            types: NameTable::default(),
            lengths: Vec::new(),
            struct_count: 0,
            words: Vec::new(),
            slack: Default::default(),
        }
    }

    pub fn decode(data: &[u8], base: usize) -> Result<Self> {
        if !b"SDNA".starts_with(&data[..data.len().min(4)]) {
            let cause = "not a DNAStr: it does not start with `SDNA`";
            return Err(Error::at(ErrorKind::UnknownFormat, base, cause));
        }
        check_len(data.len(), base)?;
        let mut tables = Self::new(guess_endian(data));
        let mut reader = Reader::new(data, base, tables.endian);
        tag(&mut reader, "SDNA")?;

        tables.names = strings(&mut reader, "NAME", "a member name")?;
        tables.slack[0] = reader.padding()?.into();
        tables.types = strings(&mut reader, "TYPE", "a type name")?;
        tables.types.reindex();
        tables.slack[1] = reader.padding()?.into();

        tag(&mut reader, "TLEN")?;
        words(&mut reader, tables.types.len(), "the table of type sizes", &mut tables.lengths)?;
        tables.slack[2] = reader.padding()?.into();

        tables.struct_count = counted_tag(&mut reader, "STRC")?;
        for _ in 0..tables.struct_count {
            words(&mut reader, 2, "a struct's header", &mut tables.words)?;
            let members = usize::from(tables.words[tables.words.len() - 1]);
            words(&mut reader, 2 * members, "a struct's member list", &mut tables.words)?;
        }
        tables.slack[3] = reader.rest().into();
        Ok(tables)
    }

    /// Built tables must pass this too, so that none are written that cannot be read.
    pub fn check_limits(&self, base: usize) -> Result<()> {
        if let Some(name) =
            self.names.iter().chain(self.types.iter()).find(|name| name.len() > MAX_NAME_BYTES)
        {
            let cause =
                format!("the name `{name:.32}...` is longer than the limit of {MAX_NAME_BYTES} bytes");
            return Err(Error::at(ErrorKind::Limit, base, cause));
        }
        check_len(self.word_offset(self.words.len()), base)
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(self.word_offset(self.words.len()));
        let put = |out: &mut Vec<u8>, len: usize, value: usize| {
            let start = out.len();
            out.resize(start + len, 0);
            self.endian.write(&mut out[start..], value as u64);
        };
        let pad = |out: &mut Vec<u8>, slack: &[u8]| {
            out.extend_from_slice(slack);
            out.resize(out.len().next_multiple_of(4), 0);
        };
        out.extend_from_slice(b"SDNA");
        for (tag, table, slack) in [(b"NAME", &self.names, 0), (b"TYPE", &self.types, 1)] {
            out.extend_from_slice(tag);
            put(&mut out, 4, table.len());
            out.extend_from_slice(table.as_bytes());
            pad(&mut out, &self.slack[slack]);
        }
        out.extend_from_slice(b"TLEN");
        self.lengths.iter().for_each(|&length| put(&mut out, 2, length.into()));
        pad(&mut out, &self.slack[2]);
        out.extend_from_slice(b"STRC");
        put(&mut out, 4, self.struct_count);
        self.words.iter().for_each(|&word| put(&mut out, 2, word.into()));
        out.extend_from_slice(&self.slack[3]);
        out
    }

    /// Where the size of type `index` is encoded.
    pub fn length_offset(&self, index: usize) -> usize {
        let table = |names: &NameTable| 8 + names.as_bytes().len().next_multiple_of(4);
        4 + table(&self.names) + table(&self.types) + 4 + 2 * index
    }

    /// Where `words[index]` is encoded.
    pub fn word_offset(&self, index: usize) -> usize {
        self.length_offset(self.lengths.len()).next_multiple_of(4) + 8 + 2 * index
    }
}

/// A count is below 65,536, so the end of the first nonzero one that holds its value tells the order.
fn guess_endian(data: &[u8]) -> Endian {
    match data.get(8..) {
        Some([0, 0, 0, 0, _, _, _, _, 0, 0, ..]) => Endian::Big,
        Some([0, 0, 0, 0, ..]) => Endian::Little,
        Some([0, 0, ..]) => Endian::Big,
        _ => Endian::Little,
    }
}

fn tag(reader: &mut Reader<'_>, tag: &str) -> Result<()> {
    let offset = reader.offset();
    let found = reader.take(4, "a DNAStr tag")?;
    if found != tag.as_bytes() {
        let found = found.escape_ascii();
        return Err(Error::damaged(offset, format!("expected the tag `{tag}`, found `{found}`")));
    }
    Ok(())
}

fn counted_tag(reader: &mut Reader<'_>, name: &str) -> Result<usize> {
    tag(reader, name)?;
    let offset = reader.offset();
    let count = reader.uint(4, "a table's count")?;
    u16::try_from(count).map(usize::from).map_err(|_| {
        Error::damaged(offset, format!("the `{name}` table claims {count} entries; 65535 is the most"))
    })
}

fn strings(reader: &mut Reader<'_>, tag: &str, what: &str) -> Result<NameTable> {
    let mut table = NameTable::default();
    for _ in 0..counted_tag(reader, tag)? {
        table.push(reader.text(what)?);
    }
    Ok(table)
}

fn words(reader: &mut Reader<'_>, count: usize, what: &str, out: &mut Vec<u16>) -> Result<()> {
    let endian = reader.endian;
    out.extend(reader.take(2 * count, what)?.chunks_exact(2).map(|word| endian.read(word) as u16));
    Ok(())
}
