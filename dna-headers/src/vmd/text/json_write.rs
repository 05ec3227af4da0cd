//! Writes a motion as JSON, one key a line, so that it reads and compares well.

use std::fmt::Write as _;
use std::io::{BufWriter, Write};

use dna_runtime::Result;

use super::field::Field;
use super::record::{IK, Record, TAIL};
use super::row::Sink;
use super::value::Value;
use crate::vmd::key::Key;
use crate::vmd::{Encoding, Motion, Property};

impl Motion {
    /// Writes JSON from which [`Motion::from_json`] restores every byte.
    ///
    /// ```
    /// use dna_headers::vmd::{Encoding, Motion};
    ///
    /// let text = r#"{"morph": [{"name": "あ", "frame": 3, "weight": 0.5}]}"#;
    /// let motion = Motion::from_json(text.as_bytes(), Encoding::CP932)?;
    /// let mut json = Vec::new();
    /// motion.write_json(&mut json)?;
    /// assert_eq!(Motion::from_json(&json, Encoding::CP932)?.to_bytes()?, motion.to_bytes()?);
    /// # Ok::<(), dna_runtime::Error>(())
    /// ```
    pub fn write_json(&self, out: impl Write) -> Result<()> {
        let mut out = BufWriter::new(out);
        let mut header = Members { text: String::new(), separator: ",\n  " };
        self.write(&mut header, self.encoding);
        if !self.tail.is_empty() {
            header.put(TAIL, &[Value::Bytes(&self.tail)]);
        }
        write!(out, "{{\n  {}", header.text)?;
        self.json_section(&mut out, &self.bones, members)?;
        self.json_section(&mut out, &self.morphs, members)?;
        self.json_section(&mut out, &self.cameras, members)?;
        self.json_section(&mut out, &self.lights, members)?;
        self.json_section(&mut out, &self.shadows, members)?;
        self.json_section(&mut out, &self.properties, property_members)?;
        writeln!(out, "\n}}")?;
        Ok(out.flush()?)
    }

    fn json_section<K: Key>(
        &self,
        out: &mut impl Write,
        keys: &[K],
        members: fn(&K, Encoding) -> String,
    ) -> Result<()> {
        write!(out, ",\n  \"{}\": ", K::SECTION)?;
        for (index, key) in keys.iter().enumerate() {
            write!(out, "{}\n    {{{}}}", if index == 0 { '[' } else { ',' }, members(key, self.encoding))?;
        }
        Ok(out.write_all(match self.count(K::SECTION) {
            None => b"null",
            Some(0) => b"[]",
            Some(_) => b"\n  ]",
        })?)
    }
}

fn members(record: &impl Record, encoding: Encoding) -> String {
    let mut members = Members { text: String::new(), separator: ", " };
    record.write(&mut members, encoding);
    members.text
}

fn property_members(key: &Property, encoding: Encoding) -> String {
    let states: Vec<_> =
        key.ik.iter().map(|state| format!("\n      {{{}}}", members(state, encoding))).collect();
    let end = if states.is_empty() { "" } else { "\n    " };
    format!("{}, \"{IK}\": [{}{end}]", members(key, encoding), states.join(","))
}

struct Members {
    text: String,
    separator: &'static str,
}

impl Sink for Members {
    fn put(&mut self, field: Field, values: &[Value<'_>]) {
        let (open, close) = if field.parts.is_empty() { ("", "") } else { ("[", "]") };
        let separator = if self.text.is_empty() { "" } else { self.separator };
        self.text.extend([separator, "\"", field.name, "\": ", open]);
        for (index, value) in values.iter().enumerate() {
            self.text += if index == 0 { "" } else { ", " };
            // Writing to a string cannot fail.
            _ = match value {
                Value::Text(text) => write!(self.text, "{}", serde_json::Value::from(*text)),
                Value::Bytes(_) => write!(self.text, "\"{value}\""),
                Value::Float(number) if !number.is_finite() => write!(self.text, "\"{value}\""),
                _ => write!(self.text, "{value}"),
            };
        }
        self.text += close;
    }
}
