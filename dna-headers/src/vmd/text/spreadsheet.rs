//! The habits of spreadsheets: delimiters, formulas and decimal commas.

use std::borrow::Cow;

use dna_runtime::Result;

use super::csv_lines::Line;
use crate::vmd::error::error;

pub(super) const DELIMITERS: [u8; 4] = *b",;\t|";

/// What a cell shows when its formula fails.
const FORMULA_ERRORS: [&str; 10] =
    ["#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"];

/// Fails on a cell whose formula failed, which would otherwise pass for a name or a comment.
pub(super) fn check_formula(cell: &str) -> Result<()> {
    if FORMULA_ERRORS.contains(&cell) {
        return Err(error!(Value, "`{cell}` is a spreadsheet's error, not a value; mend that cell"));
    }
    Ok(())
}

/// Whether a spreadsheet would run the text as a formula, or turn it into a number, a date or a boolean.
///
/// Empty text is guarded too, since an empty cell is a missing value, and so is `#`, which starts a comment.
fn needs_guard(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    let active = |letter: char| letter.is_numeric() || "=+-@.#＝＋－＠".contains(letter);
    bare.is_empty()
        || bare.starts_with(['\t', '\r', '\n'])
        || bare.trim_start().starts_with(active)
        || ["true", "false"].iter().any(|word| bare.eq_ignore_ascii_case(word))
}

pub(super) fn guard(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

pub(super) fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

/// Reads numbers with either decimal mark, and notices one that may be a thousands separator instead.
#[derive(Default)]
pub(super) struct DecimalMarks {
    point: Mark,
    comma: Mark,
}

#[derive(Default)]
struct Mark {
    /// Some number can only be read with this as its decimal mark.
    proven: bool,
    /// The first number like `1,250`, and its line.
    doubtful: Option<(String, usize)>,
    /// The first frame like `1,000`. A frame has no fraction, so this is suspect without other evidence.
    doubtful_frame: Option<(String, usize)>,
}

impl DecimalMarks {
    /// Whether a number that Rust can parse needs no closer look.
    pub fn point_is_decimal(&self) -> bool {
        self.point.proven
    }

    /// The cell as Rust parses it, if it is a number, and otherwise unchanged.
    pub fn normalize<'a>(&mut self, cell: &'a str, is_frame: bool, line: &Line<'_>) -> Cow<'a, str> {
        let cell: Cow<'_, str> =
            if cell.starts_with('−') { cell.replace('−', "-").into() } else { cell.into() };
        let Some((whole, fraction)) = cell.split_once(['.', ',']) else { return cell };
        let is_comma = cell.contains(',');
        let number = if is_comma { cell.replacen(',', ".", 1) } else { cell.to_string() };
        if !number.parse::<f64>().is_ok_and(|number| !is_frame || number.fract() == 0.0) {
            return cell;
        }
        let mark = if is_comma { &mut self.comma } else { &mut self.point };
        let digits = whole.trim_start_matches(['-', '+']);
        let grouped = (1..=3).contains(&digits.len()) && !digits.starts_with('0') && fraction.len() == 3;
        if grouped && fraction.bytes().all(|byte| byte.is_ascii_digit()) {
            mark.doubtful.get_or_insert_with(|| (cell.to_string(), line.number()));
            if is_frame {
                mark.doubtful_frame.get_or_insert_with(|| (cell.to_string(), line.number()));
            }
        } else {
            mark.proven = true;
        }
        number.into()
    }

    /// Fails if a number's mark is not the one that the rest of the file uses for decimals.
    pub fn check(&self, delimiter: u8) -> Result<()> {
        let suspects =
            [(&self.point, self.comma.proven), (&self.comma, self.point.proven || delimiter == b',')];
        let suspect = suspects.iter().filter(|(mark, other_is_decimal)| *other_is_decimal && !mark.proven);
        // Between commas, a point is the decimal mark.
        let unproven = [(&self.point, delimiter == b','), (&self.comma, false)];
        let unproven = unproven.iter().filter(|(mark, is_decimal)| !is_decimal && !mark.proven);
        let frames = unproven.filter_map(|(mark, _)| mark.doubtful_frame.as_ref());
        match suspect.filter_map(|(mark, _)| mark.doubtful.as_ref()).chain(frames).next() {
            Some((cell, line)) => Err(error!(
                Value,
                "line {line}: `{cell}` may be a fraction or have a thousands separator; save numbers without separators"
            )),
            None => Ok(()),
        }
    }
}
