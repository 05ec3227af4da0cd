//! Reads a motion from a table, as spreadsheets save it.

use std::collections::HashMap;
use std::ops::ControlFlow;

use dna_runtime::Result;
use dna_runtime::internal::did_you_mean;

use super::csv_lines::{Cells, Line, check_width, lines, trim};
use super::csv_row::{Column, Layout, Values};
use super::csv_write::{HEADER_ONLY, LAST_SECTION, MOTION, TYPE};
use super::decode::decode;
use super::field::Field;
use super::record::{FRAME, IK, Record, TAIL, frame, section_named};
use super::row::{Encoder, Row, missing};
use super::spreadsheet::{DELIMITERS, check_formula};
use super::value;
use crate::dna::VmdIkState;
use crate::vmd::error::{error, within};
use crate::vmd::key::{Key, each_section};
use crate::vmd::{Encoding, Motion, Property, Section, Warning, WarningKind};

/// How many rows of titles and notes may come before the column names.
const MOST_TITLE_ROWS: usize = 50;
/// Columns with these names are the user's own. Any other unknown name may be a typo that would lose values.
const NOTES: [&str; 8] = ["note", "comment", "remark", "description", "memo", "メモ", "備考", "コメント"];

impl Motion {
    /// Reads what [`Motion::write_csv`] writes, also after a spreadsheet has saved it.
    ///
    /// The text may be UTF-8, UTF-16 or in `encoding`, which also stores the names unless the table has its own.
    ///
    /// ```
    /// use dna_headers::vmd::{Encoding, Motion};
    ///
    /// let motion = Motion::from_csv("type;name;frame;weight\nmorph;あ;3;0,5\n".as_bytes(), Encoding::CP932)?;
    /// assert_eq!(motion.morphs[0].weight(), 0.5);
    /// # Ok::<(), dna_runtime::Error>(())
    /// ```
    pub fn from_csv(bytes: &[u8], encoding: Encoding) -> Result<Self> {
        let text = decode(bytes, encoding)?;
        check_width(&text, &DELIMITERS)?;
        let table = Table::find(&text)?;
        // The header says how names are stored, and sorting may have moved its row anywhere.
        let mut motion = Self { encoding, ..Self::default() };
        table.each_row(|kind, row| {
            if kind != Kind::Motion {
                return Ok(ControlFlow::Continue(()));
            }
            motion = header(row, encoding)?;
            Ok(ControlFlow::Break(()))
        })?;

        let (names, mut has_header) = (&mut Encoder::new(motion.encoding), false);
        let (mut latest_property, mut early_states) = (HashMap::<_, usize>::new(), Vec::new());
        table.each_row(|kind, row| {
            match kind {
                Kind::Motion if has_header => return Err(error!(Value, "there is already a `{MOTION}` row")),
                Kind::Motion => has_header = true,
                Kind::Ik => {
                    let (frame, state) = (frame(row)?, VmdIkState::read(row, names)?);
                    match latest_property.get(&frame) {
                        Some(&index) => motion.properties[index].ik.push(state),
                        None => early_states.push((frame, state)),
                    }
                }
                Kind::Tail => motion.tail.extend(row.required(TAIL, value::bytes)?),
                Kind::Key(Section::Bone) => motion.bones.push(Record::read(row, names)?),
                Kind::Key(Section::Morph) => motion.morphs.push(Record::read(row, names)?),
                Kind::Key(Section::Camera) => motion.cameras.push(Record::read(row, names)?),
                Kind::Key(Section::Light) => motion.lights.push(Record::read(row, names)?),
                Kind::Key(Section::Shadow) => motion.shadows.push(Record::read(row, names)?),
                Kind::Key(Section::Property) => {
                    let key = Property::read(row, names)?;
                    latest_property.insert(key.frame, motion.properties.len());
                    motion.properties.push(key);
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        for (frame, state) in early_states {
            let index = latest_property.get(&frame);
            let index = index.ok_or_else(|| {
                error!(Value, "the `{IK}` rows at frame {frame} need a `property` row at that frame")
            })?;
            motion.properties[*index].ik.push(state);
        }
        table.layout.marks.borrow().check(table.delimiter)?;
        let names = motion.bones.iter().map(|key| key.name).chain(motion.morphs.iter().map(|key| key.name));
        if let Some(lost) = memchr::memmem::find(text.as_bytes(), b"??")
            .and_then(|_| names.into_iter().find(|name| name.as_bytes().windows(2).any(|pair| pair == b"??")))
        {
            let name = motion.encoding.decode(&lost);
            let message = format!(
                "names such as `{name}` seem to have lost letters, which can join tracks; save the sheet as CSV UTF-8"
            );
            motion.notes.push(Warning::new(WarningKind::Lost, message));
        }
        Ok(motion)
    }
}

struct Table<'a> {
    text: &'a str,
    delimiter: u8,
    /// How many lines there are up to and including the column names.
    skipped: usize,
    type_column: usize,
    layout: Layout,
}

/// What a row is.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Key(Section),
    Ik,
    Motion,
    Tail,
}

/// Each type of row, with its name and its fields.
fn kinds() -> Vec<(Kind, &'static str, [&'static [Field]; 2])> {
    fn of<K: Key + Record>(_: &[K]) -> (Kind, &'static str, [&'static [Field]; 2]) {
        (Kind::Key(K::SECTION), K::SECTION.name(), [K::FIELDS, &[]])
    }
    let mut kinds = each_section!([Motion::default()], |keys| of(keys)).to_vec();
    kinds.push((Kind::Ik, IK, [VmdIkState::FIELDS, &[FRAME]]));
    kinds.push((Kind::Motion, MOTION, [Motion::FIELDS, &[LAST_SECTION]]));
    kinds.push((Kind::Tail, TAIL.name, [&[TAIL], &[]]));
    kinds
}

fn header(row: &Values<'_>, encoding: Encoding) -> Result<Motion> {
    let mut motion = Motion::read(row, &mut Encoder::new(encoding))?;
    let last =
        |text: &str| (!text.eq_ignore_ascii_case(HEADER_ONLY)).then(|| section_named(text)).transpose();
    motion.last_section = row.optional(LAST_SECTION, last)?.unwrap_or(motion.last_section);
    Ok(motion)
}

/// The name of a column, however it was typed.
fn title(cell: &str) -> String {
    trim(cell).to_lowercase().replace([' ', '-'], "_")
}

fn is_row_type(title: &str) -> bool {
    [MOTION, IK, TAIL.name].contains(&title) || section_named(title).is_ok()
}

impl<'a> Table<'a> {
    fn find(text: &'a str) -> Result<Self> {
        for delimiter in DELIMITERS {
            let (mut stray_key, mut title_rows) = (None, 0);
            for (index, line) in lines(text, delimiter).enumerate() {
                let line = line?;
                let titles: Vec<_> = line.cells().iter().map(title).collect();
                // The first column may be one of notes, named `#` or `# why`.
                let names_columns =
                    || titles.iter().any(|title| title == TYPE.name) && columns(&titles).is_ok();
                if line.comment().is_some() && !names_columns() {
                    continue;
                }
                title_rows += 1;
                if title_rows > MOST_TITLE_ROWS {
                    break;
                }
                let Some(type_column) = titles.iter().position(|title| title == TYPE.name) else {
                    let filled = titles.iter().filter(|title| !title.is_empty()).count();
                    let has_type = titles.iter().any(|title| is_row_type(title));
                    stray_key = stray_key.or((has_type && filled > 2).then(|| line.number()));
                    continue;
                };
                if let Some(line) = stray_key {
                    return Err(error!(
                        Value,
                        "line {line}: a key comes before the column names; move those to the top"
                    ));
                }
                let columns = columns(&titles)
                    .map_err(|cause| within(format_args!("line {}", line.number()), cause))?;
                let padded = line.cells().iter().any(|cell| cell != trim(cell));
                return Ok(Self {
                    text,
                    delimiter,
                    skipped: index + 1,
                    type_column,
                    layout: Layout::new(columns, padded),
                });
            }
        }
        Err(error!(
            UnknownFormat,
            "no row near the top names the columns; one is needed, such as `type,name,frame,weight`"
        ))
    }

    fn each_row(&self, mut read: impl FnMut(Kind, &Values<'_>) -> Result<ControlFlow<()>>) -> Result<()> {
        let kinds =
            kinds().into_iter().map(|(kind, name, fields)| (kind, name, self.layout.unused_by(&fields)));
        let kinds: Vec<_> = kinds.collect();
        let named = |name: &str| kinds.iter().find(|kind| kind.1 == name);
        let mut read_line = |line: &Line<'_>| {
            let cells = line.cells();
            let name = cells.get(self.type_column).unwrap_or_default();
            if let Some(comment) = line.comment() {
                return check_comment(comment, &title(name)).map(ControlFlow::Continue);
            }
            match named(name).or_else(|| named(&title(name))) {
                Some((kind, _, unused)) => read(*kind, &self.layout.row(line, cells, unused)?),
                None if title(name).is_empty() => Err(missing(TYPE.name)),
                // Joining two tables repeats the column names.
                None if title(name) == TYPE.name => {
                    self.check_repeated_titles(cells).map(ControlFlow::Continue)
                }
                None => section_named(&title(name)).map(|_| ControlFlow::Continue(())),
            }
        };
        let mut lines = lines(self.text, self.delimiter);
        lines.by_ref().take(self.skipped).try_for_each(|line| line.map(drop))?;
        lines.each(|line| {
            read_line(line).map_err(|cause| within(format_args!("line {}", line.number()), cause))
        })
    }

    fn check_repeated_titles(&self, cells: Cells<'_>) -> Result<()> {
        let same = cells.iter().zip(&self.layout.columns).all(|(cell, column)| match column {
            Column::Value(_, _, known) => title(cell) == *known,
            _ => true,
        });
        same.then_some(()).ok_or_else(|| error!(Value, "these column names differ from the first ones"))
    }
}

/// Fails if a row that starts with `#` may be a key, which must not be skipped in silence.
fn check_comment(start: &str, kind: &str) -> Result<()> {
    check_formula(start)?;
    if is_row_type(kind) {
        return Err(error!(
            Value,
            "`{start}` may start a comment or a `{kind}` row; write `'{start}` to keep the row, or `#{kind}` to skip it"
        ));
    }
    Ok(())
}

fn columns(titles: &[String]) -> Result<Vec<Column>> {
    let fields: Vec<Field> = kinds().iter().flat_map(|kind| kind.2.concat()).collect();
    let known: Vec<_> = fields
        .iter()
        .flat_map(|field| (0..field.width()).map(|part| (*field, part, field.column(part))))
        .collect();
    let columns =
        titles.iter().enumerate().map(|(index, title)| match known.iter().find(|known| known.2 == *title) {
            None if title.is_empty() => Ok(Column::Untitled),
            None if title.starts_with('#') || NOTES.contains(&title.trim_end_matches('s')) => {
                Ok(Column::Other)
            }
            _ if titles[..index].contains(title) => Err(error!(Value, "the column `{title}` is there twice")),
            None if title == TYPE.name => Ok(Column::Other),
            Some((field, part, _)) => Ok(Column::Value(*field, *part, title.clone())),
            None => {
                let hint = did_you_mean(title, known.iter().map(|known| known.2.as_str()));
                Err(error!(
                    Value,
                    "there is no column `{title}` (start its name with # if it holds notes){hint}"
                ))
            }
        });
    columns.collect()
}
