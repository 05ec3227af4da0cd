//! Builds tables from structs that are already laid out.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use super::notes::{Extra, MemberNote, Notes, StructNote};
use super::parts::Part;
use super::{Endian, Enum, PointerSize, Primitive, Sdna, Tables, validate};
use crate::error::{Result, error};

/// Numbers names and types in order of first mention, as Blender does.
pub struct SdnaBuilder {
    tables: Tables,
    notes: Notes,
    parts: Vec<Part>,
    /// Where the open struct's member count is in `Tables::words`.
    count_word: usize,
    last_type: usize,
    /// The positions of the enums that have each name.
    enums: BTreeMap<String, Vec<usize>>,
}

crate::debug_by_name!(SdnaBuilder);

impl SdnaBuilder {
    /// Starts the type table with `builtin`. If `raw_data` is among them, it becomes struct 0.
    pub fn new(endian: Endian, builtin: &[&str]) -> Self {
        let mut builder = Self {
            tables: Tables::new(endian),
            notes: Notes::default(),
            parts: Vec::new(),
            count_word: 0,
            last_type: 0,
            enums: BTreeMap::new(),
        };
        for name in builtin {
            let size = Primitive::from_name(name).map_or(0, Primitive::size);
            builder.sized_type(name, size as u16);
        }
        if builtin.contains(&"raw_data") {
            builder.begin_struct("raw_data", 0, StructNote::NONE);
        }
        builder
    }

    /// Makes room for this many members in all.
    pub fn reserve(&mut self, members: usize) {
        self.notes.members.reserve_exact(members);
        self.tables.words.reserve(3 * members);
        self.tables.names.reserve(members.min(u16::MAX.into()));
    }

    /// Gives a type its size, and returns its index.
    pub fn sized_type(&mut self, name: &str, size: u16) -> usize {
        let index = self.type_index(name);
        self.tables.lengths[index] = size;
        index
    }

    fn type_index(&mut self, name: &str) -> usize {
        // Neighbouring members mostly have one type.
        if self.last_type < self.tables.types.len() && self.tables.types.get(self.last_type) == name {
            return self.last_type;
        }
        let index = self.tables.types.intern(name);
        self.tables.lengths.resize(self.tables.types.len(), 0);
        self.last_type = index;
        index
    }

    /// Opens a struct. Its members follow.
    pub fn begin_struct(&mut self, stored_name: &str, size: u16, note: StructNote) {
        let index = self.sized_type(stored_name, size);
        self.tables.words.extend([index as u16, 0]);
        self.count_word = self.tables.words.len() - 1;
        self.tables.struct_count += 1;
        self.notes.push_struct(note);
    }

    /// Adds a member to the open struct.
    pub fn member(&mut self, stored_type: &str, declarator: &str, note: MemberNote) {
        let pair = [self.type_index(stored_type), self.tables.names.intern(declarator)];
        self.tables.words.extend(pair.map(|index| index as u16));
        // A struct with more members than this cannot add up to its size, which `finish` reports.
        let count = &mut self.tables.words[self.count_word];
        match count.checked_add(1) {
            Some(more) => *count = more,
            None => self.tables.words.truncate(self.tables.words.len() - 2),
        }
        // The decoder joins such a name to the member before it.
        if !declarator.starts_with('[') {
            self.notes.members.push(note);
        }
    }

    /// Adds rare notes to the last member.
    pub fn extra(&mut self, extra: Extra) {
        if let Some(index) = self.notes.members.len().checked_sub(1).filter(|_| extra != Extra::default()) {
            self.notes.extras.insert(index, extra);
        }
    }

    /// Adds a bit-field, a union's arm or a member without a size to the open struct.
    pub fn part(&mut self, stored_type: &str, declarator: &str, offset: usize, note: MemberNote) {
        let (type_index, name) = (self.type_index(stored_type), self.tables.names.intern(declarator));
        self.parts.push(Part { owner: self.tables.struct_count - 1, type_index, name, offset, note });
    }

    /// Takes over the sections of `file` that a later release wrote.
    #[cfg(feature = "std")]
    pub(crate) fn keep_sections(&mut self, file: &Sdna) {
        self.notes.unknown.clone_from(&file.notes.unknown);
    }

    /// Adds an enum unless an equal one is there, and returns its index for `Meaning::Enum`.
    pub fn enumeration(&mut self, enumeration: &Enum) -> u16 {
        let (enums, named) = (&mut self.notes.enums, self.enums.entry(enumeration.name.clone()).or_default());
        let index = named.iter().copied().find(|&index| enums[index] == *enumeration).unwrap_or_else(|| {
            named.push(enums.len());
            enums.push(enumeration.clone());
            enums.len() - 1
        });
        index as u16
    }

    /// Fails once a table has outgrown its 16-bit indices.
    pub fn check_limits(&self) -> Result<()> {
        let counts = [
            ("member names", self.tables.names.len()),
            ("types", self.tables.types.len()),
            ("structs", self.tables.struct_count),
            ("enums", self.notes.enums.len()),
        ];
        match counts.into_iter().find(|&(_, count)| count > u16::MAX.into()) {
            Some((table, _)) => Err(error!(Limit, "too many {table}: SDNA holds at most 65535")),
            None => Ok(()),
        }
    }

    /// Validates the tables as the decoder would.
    pub fn finish(self, pointer_size: PointerSize) -> Result<Sdna> {
        self.check_limits()?;
        let mut sdna = validate::link(self.tables, 0, pointer_size)?;
        if sdna.members.len() != self.notes.members.len() {
            return Err(error!(Schema, "a member has no name"));
        }
        sdna.notes = self.notes;
        sdna.with_parts(self.parts, 0)
    }
}

/// Fails if a schema's defaults take this many bytes together. A short header could otherwise ask for gigabytes.
pub fn check_default_bytes(total: usize) -> Result<()> {
    const MOST: usize = 8 << 20;
    if total > MOST {
        Err(crate::error::error!(Limit, "the defaults of all structs take more than the limit of 8 MiB"))
    } else {
        Ok(())
    }
}
