//! The values in one row of a table.

use std::cell::{Cell, RefCell};

use dna_runtime::Result;

use super::csv_lines::{Cells, Line, trim};
use super::field::{Field, MOST_PARTS, NAMES};
use super::record::FRAME;
use super::row::{Row, missing};
use super::spreadsheet::{DecimalMarks, check_formula, unguard};
use super::value::Number;
use crate::vmd::error::{error, within};

pub(super) enum Column {
    /// A field, one of its parts, and the title of that.
    Value(Field, usize, String),
    Untitled,
    /// The type, or the user's notes.
    Other,
}

/// What a table's column names and numbers have shown.
pub(super) struct Layout {
    pub columns: Vec<Column>,
    /// The column of each part of each field. One that is absent is past every row's end.
    places: [[usize; MOST_PARTS]; NAMES.len()],
    /// Spaces around the column names show that those around a bone's name are layout too.
    padded: bool,
    pub marks: RefCell<DecimalMarks>,
    point_is_decimal: Cell<bool>,
}

/// The columns that one type of row must leave empty, in order.
pub(super) struct Unused(Vec<usize>);

impl Layout {
    pub fn new(columns: Vec<Column>, padded: bool) -> Self {
        let mut places = [[usize::MAX; MOST_PARTS]; NAMES.len()];
        for (index, column) in columns.iter().enumerate() {
            if let Column::Value(field, part, _) = column {
                places[field.id][*part] = index;
            }
        }
        Self { columns, places, padded, marks: RefCell::default(), point_is_decimal: Cell::new(false) }
    }

    pub fn unused_by(&self, fields: &[&[Field]]) -> Unused {
        let is_unused = |column: &Column| match column {
            Column::Value(own, part, _) => {
                !fields.concat().iter().any(|field| field.id == own.id && *part < field.width())
            }
            Column::Untitled => true,
            Column::Other => false,
        };
        Unused((0..self.columns.len()).filter(|&index| is_unused(&self.columns[index])).collect())
    }

    /// Fails if a value would be lost, because it is in a column that this type of row lacks.
    #[inline]
    pub fn row<'a>(
        &'a self,
        line: &'a Line<'a>,
        cells: Cells<'a>,
        Unused(unused): &Unused,
    ) -> Result<Values<'a>> {
        let filled = unused.iter().copied().take_while(|&index| index < cells.len());
        let filled =
            filled.chain(self.columns.len()..cells.len()).filter(|&index| !cells.bytes(index).is_empty());
        let mut filled = filled.filter_map(|index| Some((index, trim(cells.get(index)?))));
        if let Some((index, cell)) = filled.find(|(_, cell)| !cell.is_empty()) {
            check_formula(cell)?;
            return Err(match self.columns.get(index) {
                Some(Column::Value(_, _, title)) => {
                    error!(Value, "this type of row has no `{title}`, but that column holds `{cell}`")
                }
                _ => error!(Value, "column {} holds `{cell}`, but has no name", index + 1),
            });
        }
        Ok(Values { layout: self, line, cells })
    }
}

pub(super) struct Values<'a> {
    layout: &'a Layout,
    line: &'a Line<'a>,
    cells: Cells<'a>,
}

impl Values<'_> {
    #[inline]
    fn cell(&self, field: Field, part: usize) -> &str {
        self.cells.get(self.layout.places[field.id][part]).unwrap_or_default()
    }

    /// The value, if the cell holds it just as Rust would write it.
    #[inline]
    fn plain<T>(&self, cell: &str, parse: impl Fn(&str) -> Result<T>) -> Option<T> {
        (!cell.is_empty() && self.layout.point_is_decimal.get()).then(|| parse(cell).ok())?
    }

    #[cold]
    fn any<T>(&self, field: Field, part: usize, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        let (cell, mut marks) = (trim(self.cell(field, part)), self.layout.marks.borrow_mut());
        if cell.is_empty() {
            return Ok(None);
        }
        check_formula(cell)?;
        let text = marks.normalize(unguard(cell), field.id == FRAME.id, self.line);
        self.layout.point_is_decimal.set(marks.point_is_decimal());
        parse(text.trim()).map(Some).map_err(|cause| within(field.column(part), cause))
    }

    #[cold]
    fn any_array<T: Number, const N: usize>(&self, field: Field) -> Result<Option<[T; N]>> {
        if (0..N).all(|part| trim(self.cell(field, part)).is_empty()) {
            return Ok(None);
        }
        let mut values = [T::default(); N];
        for (part, value) in values.iter_mut().enumerate() {
            *value = self.any(field, part, T::parse)?.ok_or_else(|| missing(&field.column(part)))?;
        }
        Ok(Some(values))
    }
}

impl Row for Values<'_> {
    #[inline]
    fn text<T>(&self, field: Field, take: impl FnOnce(&str) -> T) -> Result<Option<T>> {
        let cell = self.cell(field, 0);
        if cell.as_bytes().contains(&b'#') {
            check_formula(trim(cell))?;
        }
        let cell = if self.layout.padded { trim(cell) } else { cell };
        Ok((!cell.is_empty()).then(|| take(unguard(cell))))
    }

    #[inline]
    fn optional<T>(&self, field: Field, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        match self.cell(field, 0) {
            "" => Ok(None),
            cell => {
                self.plain(cell, &parse).map_or_else(|| self.any(field, 0, &parse), |value| Ok(Some(value)))
            }
        }
    }

    #[inline(always)]
    fn array<T: Number, const N: usize>(&self, field: Field) -> Result<Option<[T; N]>> {
        let mut values = [T::default(); N];
        for (part, value) in values.iter_mut().enumerate() {
            let cell = self.cells.bytes(self.layout.places[field.id][part]);
            match T::plain(cell) {
                Some((number, [])) if self.layout.point_is_decimal.get() => *value = number,
                _ => return self.any_array(field),
            }
        }
        Ok(Some(values))
    }
}
