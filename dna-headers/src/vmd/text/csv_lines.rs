//! The lines of a table, and their cells.

use std::ops::ControlFlow;
use std::sync::mpsc;

use csv::{ByteRecord, ReaderBuilder};
use dna_runtime::Result;
use dna_runtime::internal::threads::{USUAL_STACK, beside};

use super::decode::line_at;
use crate::vmd::error::error;

/// How many lines one thread hands to the other at a time.
const BATCH: usize = 512;
/// Four times as many as a spreadsheet has.
const MOST_COLUMNS: usize = 1 << 16;

/// A row that is not blank or Excel's `sep=` line.
pub(super) struct Line<'a> {
    record: ByteRecord,
    text: &'a str,
    is_comment: bool,
}

/// A line's cells as text.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    record: &'a ByteRecord,
    joined: &'a str,
}

impl<'a> Cells<'a> {
    pub fn len(self) -> usize {
        self.record.len()
    }

    #[inline]
    pub fn get(self, column: usize) -> Option<&'a str> {
        self.joined.get(self.record.range(column)?)
    }

    /// Empty past the last cell.
    #[inline(always)]
    pub fn bytes(self, column: usize) -> &'a [u8] {
        self.record.get(column).unwrap_or_default()
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = &'a str> {
        (0..self.len()).map(move |column| self.get(column).unwrap_or_default())
    }

    fn first_filled(self) -> Option<&'a str> {
        self.iter().map(trim).find(|cell| !cell.is_empty())
    }
}

impl Line<'_> {
    /// The reader takes only ASCII out of the text, so what is left is text too.
    pub fn cells(&self) -> Cells<'_> {
        Cells { record: &self.record, joined: str::from_utf8(self.record.as_slice()).unwrap_or_default() }
    }

    /// Counted on demand: the CSV reader's own count is off after CR and after empty lines.
    pub fn number(&self) -> usize {
        let start = self.record.position().map_or(0, |position| position.byte() as usize);
        let rest = self.text.get(start..).unwrap_or_default();
        line_at(self.text, self.text.len() - rest.trim_start_matches(['\r', '\n']).len())
    }

    /// The first cell that is not blank, if it starts with `#`.
    pub fn comment(&self) -> Option<&str> {
        self.is_comment.then(|| self.cells().first_filled())?
    }

    /// The CSV reader takes the rest of the file as the last cell then, which would hide rows.
    fn has_open_quote(&self) -> bool {
        let last = self.cells().iter().next_back().filter(|cell| cell.contains(['\r', '\n']));
        last.is_some_and(|cell| self.text.ends_with(&format!("\"{}", cell.replace('"', "\"\""))))
    }
}

pub(super) struct Lines<'a> {
    reader: csv::Reader<&'a [u8]>,
    text: &'a str,
}

/// The reader sets memory aside for each cell before a line can be refused, so the plain case is refused first.
pub(super) fn check_width(text: &str, delimiters: &[u8]) -> Result<()> {
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
        let line = &text.as_bytes()[std::mem::replace(&mut start, end)..end];
        let is_wide =
            |line: &[u8]| line.iter().filter(|byte| delimiters.contains(byte)).count() > MOST_COLUMNS;
        if line.len() > MOST_COLUMNS && line.split(|&byte| byte == b'\r').any(is_wide) {
            return Err(too_wide(line_at(text, end)));
        }
    }
    Ok(())
}

fn too_wide(line: usize) -> dna_runtime::Error {
    error!(Limit, "line {line}: there are more than {MOST_COLUMNS} columns")
}

pub(super) fn lines(text: &str, delimiter: u8) -> Lines<'_> {
    let reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    Lines { reader, text }
}

impl<'a> Lines<'a> {
    fn blank(&self) -> Line<'a> {
        Line { record: ByteRecord::new(), text: self.text, is_comment: false }
    }

    /// Whether there was another line to put there.
    fn read_into(&mut self, line: &mut Line<'a>) -> Result<bool> {
        while self.reader.read_byte_record(&mut line.record).map_err(|cause| error!(Damaged, "{cause}"))? {
            if line.record.len() > MOST_COLUMNS {
                return Err(too_wide(line.number()));
            }
            if self.reader.position().byte() == line.text.len() as u64 && line.has_open_quote() {
                return Err(error!(Damaged, "line {}: a quotation mark is never closed", line.number()));
            }
            // Nearly every line starts with a letter that settles it.
            line.is_comment = match line.record.as_slice().first() {
                Some(letter) if letter.is_ascii_alphanumeric() && *letter != b's' => false,
                _ => match line.cells().first_filled().filter(|first| !first.starts_with("sep=")) {
                    Some(first) => first.starts_with('#'),
                    None => continue,
                },
            };
            return Ok(true);
        }
        Ok(false)
    }

    /// The next lines, in the memory of some that are done with. There are none at the end.
    fn batch(&mut self, mut lines: Vec<Line<'a>>) -> Result<Vec<Line<'a>>> {
        lines.resize_with(BATCH, || self.blank());
        let mut len = 0;
        while len < BATCH && self.read_into(&mut lines[len])? {
            len += 1;
        }
        lines.truncate(len);
        Ok(lines)
    }

    /// Splitting lines takes about as long as reading their values, so in a long table another thread does it.
    pub fn each(mut self, mut read: impl FnMut(&Line<'a>) -> Result<ControlFlow<()>>) -> Result<()> {
        let mut is_last = |lines: &[Line<'a>]| -> Result<bool> {
            let stop =
                lines.iter().map(&mut read).find(|flow| !matches!(flow, Ok(ControlFlow::Continue(()))));
            Ok(stop.transpose()?.is_some() || lines.len() < BATCH)
        };
        let mut lines = Vec::new();
        loop {
            lines = self.batch(lines)?;
            if is_last(&lines)? || self.ahead(&mut is_last)? {
                return Ok(());
            }
        }
    }

    /// Reads to the end, unless no thread can start.
    fn ahead(&mut self, is_last: &mut dyn FnMut(&[Line<'a>]) -> Result<bool>) -> Result<bool> {
        let ((send, batches), (give_back, used)) = (mpsc::sync_channel(4), mpsc::channel());
        let split = move || while send.send(self.batch(used.try_recv().unwrap_or_default())).is_ok() {};
        let read = move || {
            for lines in batches {
                let lines = lines?;
                if is_last(&lines)? {
                    return Ok(true);
                }
                _ = give_back.send(lines);
            }
            Ok(false)
        };
        beside(USUAL_STACK, split, read).0
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Result<Line<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut line = self.blank();
        self.read_into(&mut line).map(|is_read| is_read.then_some(line)).transpose()
    }
}

/// Also removes the invisible characters that pasting and joining files leave behind.
pub(super) fn trim(cell: &str) -> &str {
    cell.trim_matches(|letter: char| {
        letter.is_whitespace() || matches!(letter, '\u{FEFF}' | '\u{200B}' | '\u{1A}')
    })
}
