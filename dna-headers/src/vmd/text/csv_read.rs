//! Reads a motion from a table, as spreadsheets save it.

use std::collections::HashMap;

use dna_runtime::Result;
use dna_runtime::internal::did_you_mean;

use super::csv_write::{HEADER_ONLY, LAST_SECTION, MOTION, TYPE};
use super::decode::decode;
use super::record::{FRAME, IK, MODEL, NAME, Record, TAIL, frame, section_named};
use super::row::{Field, Row};
use super::spreadsheet::{DELIMITERS, DecimalMarks, Line, check_formula, lines, trim, unguard};
use super::value;
use crate::dna::VmdIkState;
use crate::vmd::error::{error, within};
use crate::vmd::key::each_section;
use crate::vmd::{Encoding, Motion, Section};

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
        let mut table = Table::find(&text)?;
        // The header says how names are stored, and sorting may have moved its row anywhere.
        let mut header = None;
        table.each_row(|table, kind, line| {
            if kind == MOTION && header.replace(table.header(line, encoding)?).is_some() {
                return Err(error!(Value, "there is already a `{MOTION}` row"));
            }
            Ok(())
        })?;
        let mut motion = header.unwrap_or(Self { encoding, ..Self::default() });
        let encoding = motion.encoding;

        let (mut latest_property, mut early_states) = (HashMap::new(), Vec::new());
        table.each_row(|table, kind, line| {
            match kind {
                MOTION => {}
                IK => {
                    let row = table.row(line, &[VmdIkState::FIELDS, &[FRAME]].concat())?;
                    let (frame, state) = (frame(&row)?, VmdIkState::read(&row, encoding)?);
                    match latest_property
                        .get(&frame)
                        .and_then(|&index: &usize| motion.properties.get_mut(index))
                    {
                        Some(key) => key.ik.push(state),
                        None => early_states.push((frame, state)),
                    }
                }
                _ if kind == TAIL.name => {
                    motion.tail.extend(table.row(line, &[TAIL])?.required(TAIL, value::bytes)?)
                }
                _ => match section_named(kind)? {
                    Section::Bone => motion.bones.push(table.record(line, encoding)?),
                    Section::Morph => motion.morphs.push(table.record(line, encoding)?),
                    Section::Camera => motion.cameras.push(table.record(line, encoding)?),
                    Section::Light => motion.lights.push(table.record(line, encoding)?),
                    Section::Shadow => motion.shadows.push(table.record(line, encoding)?),
                    Section::Property => {
                        let key: crate::vmd::Property = table.record(line, encoding)?;
                        latest_property.insert(key.frame, motion.properties.len());
                        motion.properties.push(key);
                    }
                },
            }
            Ok(())
        })?;
        for (frame, state) in early_states {
            let index = latest_property.get(&frame);
            let index = index.ok_or_else(|| {
                error!(Value, "the `{IK}` rows at frame {frame} need a `property` row at that frame")
            })?;
            motion.properties[*index].ik.push(state);
        }
        table.marks.check(table.delimiter)?;
        Ok(motion)
    }
}

struct Table<'a> {
    text: &'a str,
    delimiter: u8,
    /// How many lines there are up to and including the column names.
    skipped: usize,
    type_column: usize,
    columns: Vec<Column>,
    /// Spaces around the column names show that those around a bone's name are layout too.
    padded: bool,
    marks: DecimalMarks,
}

enum Column {
    /// A field's name and one of its parts.
    Value(&'static str, usize, String),
    Untitled,
    /// The type, or the user's notes.
    Other,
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
                let titles: Vec<_> = line.cells.iter().map(title).collect();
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
                let padded = line.cells.iter().any(|cell| cell != trim(cell));
                let marks = DecimalMarks::default();
                return Ok(Self { text, delimiter, skipped: index + 1, type_column, columns, padded, marks });
            }
        }
        Err(error!(
            UnknownFormat,
            "no row near the top names the columns; one is needed, such as `type,name,frame,weight`"
        ))
    }

    fn each_row(&mut self, mut read: impl FnMut(&mut Self, &str, &Line<'_>) -> Result<()>) -> Result<()> {
        for line in lines(self.text, self.delimiter).skip(self.skipped) {
            let line = line?;
            let outcome = match title(line.cells.get(self.type_column).unwrap_or_default()).as_str() {
                kind if line.comment().is_some() => check_comment(line.comment().unwrap_or_default(), kind),
                "" => Err(error!(Value, "`{}` is missing", TYPE.name)),
                // Joining two tables repeats the column names.
                kind if kind == TYPE.name => self.check_repeated_titles(&line),
                kind => read(self, kind, &line),
            };
            outcome.map_err(|cause| within(format_args!("line {}", line.number()), cause))?;
        }
        Ok(())
    }

    fn check_repeated_titles(&self, line: &Line<'_>) -> Result<()> {
        let same = line.cells.iter().zip(&self.columns).all(|(cell, column)| match column {
            Column::Value(_, _, known) => title(cell) == *known,
            _ => true,
        });
        same.then_some(()).ok_or_else(|| error!(Value, "these column names differ from the first ones"))
    }

    fn header(&mut self, line: &Line<'_>, encoding: Encoding) -> Result<Motion> {
        let row = self.row(line, &[Motion::FIELDS, &[LAST_SECTION]].concat())?;
        let mut motion = Motion::read(&row, encoding)?;
        let last =
            |text: &str| (!text.eq_ignore_ascii_case(HEADER_ONLY)).then(|| section_named(text)).transpose();
        motion.last_section = row.optional(LAST_SECTION, last)?.unwrap_or(motion.last_section);
        Ok(motion)
    }

    fn record<R: Record>(&mut self, line: &Line<'_>, encoding: Encoding) -> Result<R> {
        R::read(&self.row(line, R::FIELDS)?, encoding)
    }

    fn row<'l>(&mut self, line: &'l Line<'_>, fields: &[Field]) -> Result<Row<'l>> {
        let mut row = Row::default();
        for (index, cell) in line.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            let (trimmed, column) = (trim(cell), self.columns.get(index).unwrap_or(&Column::Untitled));
            if !matches!(column, Column::Other) {
                check_formula(trimmed)?;
            }
            let field = match column {
                Column::Value(name, part, _) => fields
                    .iter()
                    .find(|field| field.name == *name && *part < field.width())
                    .map(|&field| (field, *part)),
                _ => None,
            };
            match (field, column) {
                (Some((field @ (NAME | MODEL), part)), _) if !self.padded => {
                    row.0.push((field, part, unguard(cell).into()))
                }
                (_, Column::Other) => {}
                _ if trimmed.is_empty() => {}
                (Some((field @ (NAME | MODEL), part)), _) => {
                    row.0.push((field, part, unguard(trimmed).into()))
                }
                (Some((field, part)), _) => row.0.push((
                    field,
                    part,
                    self.marks.normalize(unguard(trimmed), field.name == FRAME.name, line),
                )),
                (None, Column::Value(_, _, title)) => {
                    return Err(error!(
                        Value,
                        "this type of row has no `{title}`, but that column holds `{trimmed}`"
                    ));
                }
                (None, Column::Untitled) => {
                    return Err(error!(Value, "column {} holds `{trimmed}`, but has no name", index + 1));
                }
            }
        }
        Ok(row)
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
    fn fields_of<R: Record>(_: &[R]) -> &'static [Field] {
        R::FIELDS
    }
    let keys = each_section!([Motion::default()], |keys| fields_of(keys)).concat();
    let fields = [&keys[..], VmdIkState::FIELDS, Motion::FIELDS, &[LAST_SECTION, TAIL]].concat();
    let known: Vec<_> = fields
        .iter()
        .flat_map(|field| (0..field.width()).map(|part| (field.name, part, field.column(part))))
        .collect();
    let columns =
        titles.iter().enumerate().map(|(index, title)| match known.iter().find(|known| known.2 == *title) {
            None if title.is_empty() => Ok(Column::Untitled),
            None if title.starts_with('#') || NOTES.contains(&title.trim_end_matches('s')) => {
                Ok(Column::Other)
            }
            _ if titles[..index].contains(title) => Err(error!(Value, "the column `{title}` is there twice")),
            None if title == TYPE.name => Ok(Column::Other),
            Some((name, part, _)) => Ok(Column::Value(name, *part, title.clone())),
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
