//! Values as JSON, in and out.
//!
//! ```no_run
//! let file = dna_runtime::File::open("scene.blend")?;
//! dna_runtime::json::Printer::new(&mut std::io::stdout()).selection(file.select("Object[*].loc")?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::io::{self, Write};
use std::string::ToString;
use std::vec::Vec;

use crate::depth::Depth;
use crate::file::Block;
use crate::sdna::Primitive;
use crate::value::{Kind, Selection, Value, ValueRef};

/// Text and numbers behind a pointer inside a struct are written in its place up to this size.
const INLINE_BYTES: usize = 4096;

pub use crate::value::source::Decoder;

/// Streams values. A fault in the file is an [`io::Error`] that holds this crate's [`Error`](crate::Error).
///
/// ```
/// # use dna_headers::dna;
/// # let mut doc = dna_runtime::Document::new(dna::schema());
/// # let light = doc.alloc(dna::Light::default());
/// # doc.set_root(light);
/// # let file = doc.to_file()?;
/// let mut json = Vec::new();
/// dna_runtime::json::Printer::new(&mut json).selection(file.select("Light[0].kind")?)?;
/// assert_eq!(json, br#""Point""#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Printer<'a> {
    out: &'a mut dyn Write,
    decode: Option<Decoder>,
    read_as: Option<Primitive>,
    /// Text gets its raw bytes where it would not reproduce them, and each block stands once.
    is_complete: bool,
    has_float_words: bool,
    depth: Depth,
}

crate::debug_by_name!(Printer<'a>);

impl From<crate::Error> for io::Error {
    fn from(error: crate::Error) -> Self {
        Self::other(error)
    }
}

impl<'a> Printer<'a> {
    /// Prints to `out`, and reads text as its file does.
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self {
            out,
            decode: None,
            read_as: None,
            is_complete: false,
            has_float_words: false,
            depth: Depth::new(),
        }
    }

    /// Takes text to be in another encoding.
    #[must_use]
    pub fn decoder(self, decode: Decoder) -> Self {
        Self { decode: Some(decode), ..self }
    }

    /// Prints the bytes of each selected value as a flat array of this type.
    #[must_use]
    pub fn read_as(self, primitive: Primitive) -> Self {
        // A `char` array would print as text, and stop at its first zero.
        Self { read_as: Some(if primitive == Primitive::Char { Primitive::U8 } else { primitive }), ..self }
    }

    /// Prints `NaN` and `Infinity` without quotes. That is not JSON, but Python reads it.
    #[must_use]
    pub fn float_words(self) -> Self {
        Self { has_float_words: true, ..self }
    }

    /// What a path selects, with an array for each `[*]`. A pointer at its end is followed, and a list gives its nodes.
    pub fn selection(&mut self, selection: Selection<'_, '_>) -> io::Result<()> {
        (self.is_complete, self.depth) = (false, Depth::new());
        match selection {
            Selection::One(value) => {
                let value =
                    self.read_as.map_or_else(|| value.follow(), |primitive| value.read_as(primitive))?;
                if value.kind() == Kind::List { self.array(value) } else { self.value(value) }
            }
            Selection::Each(each) => {
                let mut separator = "[";
                each.visit(|inner| {
                    self.raw(std::mem::replace(&mut separator, ", ")).and_then(|()| self.selection(inner))
                })?;
                self.raw(if separator == "[" { "[]" } else { "]" })
            }
        }
    }

    /// A block as an object, with `block`, `code`, `type`, `count`, and a `value` that hides no byte.
    pub fn block(&mut self, block: Block<'_>) -> io::Result<()> {
        (self.is_complete, self.depth) = (true, Depth::new());
        write!(self.out, "{{\"block\": {}, ", block.index())?;
        if !block.code().is_empty() {
            write!(self.out, "\"code\": {}, ", serde_json::Value::from(block.code()))?;
        }
        write!(
            self.out,
            "\"type\": {}, \"count\": {}, \"value\": ",
            serde_json::Value::from(block.type_name()),
            block.count()
        )?;
        block.visit(|value| self.value(value))?;
        self.raw("}")
    }

    fn raw(&mut self, text: &str) -> io::Result<()> {
        self.out.write_all(text.as_bytes())
    }

    fn string(&mut self, text: &str) -> io::Result<()> {
        Ok(serde_json::to_writer(&mut self.out, text)?)
    }

    /// A pointer to a struct is followed only where it owns that, so this ends on any input.
    fn value(&mut self, value: ValueRef<'_>) -> io::Result<()> {
        self.depth.check_stack()?;
        match value.kind() {
            Kind::Bool => self.raw(if value.as_int()? == 0 { "false" } else { "true" }),
            Kind::Int => match value.enum_item() {
                Some(item) => self.string(item),
                None => match value.atom_text() {
                    Some(digits) => self.raw(&digits),
                    None => Ok(serde_json::to_writer(&mut self.out, &value.as_int()?)?),
                },
            },
            Kind::Float => self.float(value.as_f64()?, value.primitive() == Some(Primitive::F32)),
            Kind::Text if value.shaped().is_some() => self.string(&value.as_text()?),
            Kind::Text => self.text(value),
            Kind::Struct if value.is_tuple() => self.array(value),
            Kind::Variant => self.variant(value),
            Kind::Map => self.map(value),
            Kind::Pointer if value.shaped().is_some() => self.owned(value),
            Kind::Struct | Kind::List => self.object(value),
            Kind::Array => self.array(value),
            Kind::Pointer => self.pointer(value),
            Kind::Bytes => self.raw("{").and_then(|()| self.bytes(value)),
            Kind::Null => self.raw("null"),
        }
    }

    fn owned(&mut self, pointer: ValueRef<'_>) -> io::Result<()> {
        match pointer.follow()? {
            // These are not among the levels that a file is held to.
            leaf if leaf.size() == 0 || leaf.primitive().is_some() => self.value(leaf),
            value => {
                self.depth.enter()?;
                self.value(value).map(|()| self.depth.leave())
            }
        }
    }

    fn variant(&mut self, value: ValueRef<'_>) -> io::Result<()> {
        let Some((name, fields)) = value.variant() else { return self.raw("null") };
        if fields.kind() == Kind::Null {
            return self.string(name);
        }
        self.raw("{")?;
        self.string(name)?;
        self.raw(": ")?;
        self.value(fields)?;
        self.raw("}")
    }

    /// An object, or else a list of pairs.
    fn map(&mut self, value: ValueRef<'_>) -> io::Result<()> {
        let is_object = value.has_plain_keys();
        self.raw(if is_object { "{" } else { "[" })?;
        for (index, (key, value)) in value.entries().enumerate() {
            self.raw(if index == 0 { "" } else { ", " })?;
            if is_object {
                self.string(&key.key_text().unwrap_or_default())?;
                self.raw(": ")?;
                self.value(value)?;
            } else {
                self.raw("[").and_then(|()| self.value(key))?;
                self.raw(", ").and_then(|()| self.value(value))?;
                self.raw("]")?;
            }
        }
        self.raw(if is_object { "}" } else { "]" })
    }

    fn float(&mut self, number: f64, is_single: bool) -> io::Result<()> {
        let word = match number {
            _ if number.is_nan() => "NaN",
            f64::INFINITY => "Infinity",
            f64::NEG_INFINITY => "-Infinity",
            _ if is_single => return Ok(serde_json::to_writer(&mut self.out, &(number as f32))?),
            _ => return Ok(serde_json::to_writer(&mut self.out, &number)?),
        };
        if self.has_float_words { self.raw(word) } else { self.string(word) }
    }

    fn array(&mut self, value: ValueRef<'_>) -> io::Result<()> {
        let mut separator = "[";
        let mut next = |printer: &mut Self| printer.raw(std::mem::replace(&mut separator, ", "));
        match value.flat_floats() {
            Some((primitive, endian)) => value.visit_bytes(|bytes| {
                bytes.chunks_exact(primitive.size()).try_for_each(|bytes| {
                    next(self).and_then(|()| {
                        self.float(primitive.read(bytes, endian).to_f64(), primitive == Primitive::F32)
                    })
                })
            })?,
            None => value.elements()?.visit(|element| next(self).and_then(|()| self.value(element)))?,
        }
        self.raw(if separator == "[" { "[]" } else { "]" })
    }

    fn object(&mut self, value: ValueRef<'_>) -> io::Result<()> {
        self.raw("{")?;
        for (index, (member, field)) in value.members().enumerate() {
            // Some 2.4x files list a name twice in one struct, and a key must be unique.
            let first = value
                .struct_type()
                .filter(|_| member.name().starts_with("pad"))
                .and_then(|ty| ty.find_member(member.name()));
            let is_repeated = first.is_some_and(|first| first.offset() < member.offset());
            self.raw(if index == 0 { "" } else { ", " })?;
            self.string(&if is_repeated { member.declarator() } else { member.name().into() })?;
            self.raw(": ")?;
            self.value(field)?;
        }
        self.raw("}")
    }

    /// The last member of an object, and its closing brace.
    fn bytes(&mut self, value: ValueRef<'_>) -> io::Result<()> {
        self.raw("\"bytes\": \"")?;
        value.visit_bytes(|bytes| {
            bytes.chunks(4096).try_for_each(|chunk| {
                let digits = chunk
                    .iter()
                    .flat_map(|byte| [byte >> 4, byte & 15])
                    .map(|digit| b"0123456789abcdef"[usize::from(digit)]);
                self.out.write_all(&digits.collect::<Vec<_>>())
            })
        })?;
        self.raw("\"}")
    }

    fn text(&mut self, value: ValueRef<'_>) -> io::Result<()> {
        let bytes = value.text_bytes()?;
        let (text, is_exact) = self.decode.unwrap_or(value.decoder())(bytes);
        if !self.is_complete || (is_exact && value.try_bytes()?[bytes.len()..].iter().all(|&byte| byte == 0))
        {
            return self.string(&text);
        }
        self.raw("{\"text\": ")?;
        self.string(&text)?;
        self.raw(", ")?;
        self.bytes(value)
    }

    fn pointer(&mut self, pointer: ValueRef<'_>) -> io::Result<()> {
        let target = pointer.follow()?;
        let Some(index) = target.block_index() else { return self.raw("null") };
        let is_short = target.size() <= INLINE_BYTES;
        match target.kind() {
            Kind::Text if is_short => {
                return self.string(&self.decode.unwrap_or(target.decoder())(target.text_bytes()?).0);
            }
            _ if is_short && !self.is_complete && target.primitive().is_some() => return self.value(target),
            _ => write!(self.out, "{{\"block\": {index}")?,
        }
        let labels = [("type", target.struct_type().map(|ty| ty.name().into())), ("name", target.name())];
        for (key, text) in labels.into_iter().filter_map(|(key, text)| Some((key, text?))) {
            write!(self.out, ", \"{key}\": ")?;
            self.string(&text)?;
        }
        self.raw("}")
    }
}

/// A bare word: a number in a form that JSON lacks, or else text.
fn word(text: &str) -> Value {
    let hex = text.strip_prefix("0x").and_then(|digits| i128::from_str_radix(digits, 16).ok());
    // A literal too large for any float must not pass for an infinity.
    let float =
        text.parse::<f64>().ok().filter(|number| number.is_finite() || !text.contains(char::is_numeric));
    hex.or(text.parse().ok()).map(Value::Int).or(float.map(Value::Float)).unwrap_or_else(|| text.into())
}

/// With `has_numbers`, a string that spells a number is that number.
fn convert(json: &serde_json::Value, has_numbers: bool) -> Value {
    match json {
        serde_json::Value::Null => Value::Null,
        serde_json::Value::Bool(flag) => Value::Bool(*flag),
        serde_json::Value::Number(number) => word(&number.to_string()),
        serde_json::Value::String(text) => {
            if has_numbers {
                word(text)
            } else {
                text.as_str().into()
            }
        }
        serde_json::Value::Array(items) => {
            Value::List(items.iter().map(|item| convert(item, has_numbers)).collect())
        }
        serde_json::Value::Object(members) => {
            Value::members(members.iter().map(|(name, value)| (&**name, convert(value, false))))
        }
    }
}

/// The value that a person means by `text` for this target: JSON, or else a bare word.
///
/// For a text, `12` and `true` are text too. For a pointer to one, only `null` is not.
pub fn parse(text: &str, target: ValueRef<'_>) -> Value {
    let (is_text, is_pointer) = (target.holds_text(), target.takes_null());
    // JSON would round a long one.
    if !is_text && text.trim().trim_start_matches('-').parse::<u128>().is_ok() {
        return text.trim().parse().map_or_else(|_| text.trim().into(), Value::Int);
    }
    match serde_json::from_str::<serde_json::Value>(text) {
        Ok(json) if !is_text || json.is_string() || json.is_array() || (is_pointer && json.is_null()) => {
            convert(&json, !is_text && target.primitive().is_some())
        }
        _ if is_text => text.into(),
        _ => word(text.trim()),
    }
}

/// As [`parse`], for a new element of `collection`.
pub fn parse_element(text: &str, collection: ValueRef<'_>) -> Value {
    if collection.shaped().is_some() {
        return match collection.takes_texts() {
            true => serde_json::from_str(text).ok().map_or_else(|| text.into(), Value::Text),
            false => serde_json::from_str(text).map_or_else(|_| word(text), |json| convert(&json, false)),
        };
    }
    let first = collection.index(0).ok().filter(|first| first.kind() != Kind::Null);
    match first {
        Some(first) => parse(text, first),
        None => serde_json::from_str(text).map_or_else(|_| word(text), |json| convert(&json, false)),
    }
}
