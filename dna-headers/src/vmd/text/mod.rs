//! Motions as JSON and CSV, poses as VPD, and name maps.
//!
//! JSON and CSV turn a key into a [`row::Row`] of named fields, so `record` lists each key's fields for both.

mod csv_lines;
mod csv_read;
mod csv_row;
mod csv_write;
mod decode;
mod field;
mod forms;
mod json_read;
mod json_row;
mod json_walk;
mod json_write;
mod name_map;
mod record;
mod row;
mod spreadsheet;
mod value;
mod vpd;

pub use name_map::parse_name_map;
