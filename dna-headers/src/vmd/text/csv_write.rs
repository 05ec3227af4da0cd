//! Writes a motion as one table, with a row for each key.

use std::fmt::Write as _;
use std::io::{self, Write};

use dna_runtime::Result;

use super::field::Field;
use super::record::{FRAME, IK, NAME, Record, TAIL};
use super::row::Sink;
use super::spreadsheet::guard;
use super::value::Value;
use crate::dna::VmdIkState;
use crate::vmd::key::{Key, each_section};
use crate::vmd::{Motion, Section};

/// The column that says what a row is.
pub(super) const TYPE: Field = Field::single("type");
/// The type of the row that holds the header.
pub(super) const MOTION: &str = "motion";
pub(super) const LAST_SECTION: Field = Field::single("last_section");
/// The last section of a file that has none.
pub(super) const HEADER_ONLY: &str = "header";
/// A spreadsheet cuts a cell at 32,767 characters, so a tail takes a row for each of these.
const TAIL_CHUNK: usize = 4096;

impl Motion {
    /// Writes CSV from which [`Motion::from_csv`] restores every byte.
    ///
    /// It is UTF-8 with a byte order mark, which is how Excel recognises it. A name that a spreadsheet would
    /// take for a formula or a number gets an apostrophe in front.
    pub fn write_csv(&self, mut out: impl Write) -> Result<()> {
        out.write_all("\u{FEFF}".as_bytes())?;
        let fields = self.csv_fields();
        let mut columns: Vec<String> = Vec::new();
        let mut places = Vec::new();
        for field in fields {
            for part in 0..field.width() {
                let title = field.column(part);
                let place = columns.iter().position(|known| *known == title).unwrap_or(columns.len());
                columns.extend((place == columns.len()).then_some(title));
                places.push((field.id, part, place));
            }
        }
        let out = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(out);
        let mut table = Table { out, cells: columns, places };
        table.flush_row()?;

        self.write(&mut table, self.encoding);
        table.put(LAST_SECTION, &[Value::Text(self.written_last().map_or(HEADER_ONLY, Section::name))]);
        table.end_row(MOTION)?;
        table.keys(&self.bones, self)?;
        table.keys(&self.morphs, self)?;
        table.keys(&self.cameras, self)?;
        table.keys(&self.lights, self)?;
        table.keys(&self.shadows, self)?;
        for key in &self.properties {
            table.keys(std::slice::from_ref(key), self)?;
            for state in &key.ik {
                table.put(FRAME, &[Value::Whole(key.frame)]);
                state.write(&mut table, self.encoding);
                table.end_row(IK)?;
            }
        }
        for chunk in self.tail.chunks(TAIL_CHUNK) {
            table.put(TAIL, &[Value::Bytes(chunk)]);
            table.end_row(TAIL.name)?;
        }
        Ok(table.out.flush()?)
    }

    /// The fields of the sections that have keys: values first, then curves, the header and raw bytes.
    fn csv_fields(&self) -> Vec<Field> {
        fn used<R: Record>(keys: &[R]) -> &'static [Field] {
            if keys.is_empty() { &[] } else { R::FIELDS }
        }
        let keys = each_section!([self], |keys| used(keys)).concat();
        let ik = if self.properties.is_empty() { &[] } else { VmdIkState::FIELDS };
        let tail: &[_] = if self.tail.is_empty() { &[] } else { &[TAIL] };
        let mut fields = [&[TYPE, NAME, FRAME], &keys[..], ik].concat();
        fields.sort_by_key(|field| field.name.starts_with("curve"));
        fields.extend([&[LAST_SECTION], Self::FIELDS, tail].concat());
        fields.sort_by_key(|field| field.name.ends_with("bytes"));
        fields
    }
}

struct Table<W: Write> {
    out: csv::Writer<W>,
    cells: Vec<String>,
    /// A field, one of its parts, and the column of that.
    places: Vec<(usize, usize, usize)>,
}

impl<W: Write> Table<W> {
    fn keys<K: Key + Record>(&mut self, keys: &[K], motion: &Motion) -> io::Result<()> {
        keys.iter().try_for_each(|key| {
            key.write(self, motion.encoding);
            self.end_row(K::SECTION.name())
        })
    }

    fn end_row(&mut self, kind: &str) -> io::Result<()> {
        self.put(TYPE, &[Value::Text(kind)]);
        self.flush_row()
    }

    fn flush_row(&mut self) -> io::Result<()> {
        self.out.write_record(&self.cells)?;
        self.cells.iter_mut().for_each(String::clear);
        Ok(())
    }
}

impl<W: Write> Sink for Table<W> {
    fn put(&mut self, field: Field, values: &[Value<'_>]) {
        for (part, value) in values.iter().enumerate() {
            let place = self.places.iter().find(|place| place.1 == part && place.0 == field.id);
            let cell = &mut self.cells[place.expect("a record writes only the fields that it lists").2];
            // Writing to a string cannot fail.
            _ = match *value {
                Value::Text(text) => cell.write_str(&guard(text)),
                Value::Float(f32::NEG_INFINITY) => cell.write_str(&guard(&value.to_string())),
                // A spreadsheet would translate the words.
                Value::Flag(byte) => write!(cell, "{byte}"),
                _ => write!(cell, "{value}"),
            };
        }
    }
}
