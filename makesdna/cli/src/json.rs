//! Streams dynamic values as JSON.

use std::io::Write;

use dna_runtime::sdna::Primitive;
use dna_runtime::value::Kind;
use dna_runtime::{File, ValueRef};

use crate::failure::Outcome;
use crate::input::decode;

/// Text and numbers behind a pointer inside a struct are written in its place up to this size.
const INLINE_BYTES: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Text ends at its NUL, and short arrays behind pointers are shown.
    Readable,
    /// Text gets its raw bytes where it would not reproduce them, and each block stands once.
    Complete,
}

pub struct Json<'a> {
    pub out: &'a mut dyn Write,
    pub file: &'a File,
    pub style: Style,
}

impl Json<'_> {
    pub fn raw(&mut self, text: &str) -> Outcome {
        Ok(self.out.write_all(text.as_bytes())?)
    }

    pub fn string(&mut self, text: &str) -> Outcome {
        Ok(serde_json::to_writer(&mut self.out, text)?)
    }

    /// Calls `each` for every item, with commas between.
    pub fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T) -> Outcome,
    ) -> Outcome {
        items.into_iter().enumerate().try_for_each(|(index, item)| {
            self.raw(if index == 0 { "" } else { ", " })?;
            each(self, item)
        })
    }

    /// The value that a path ends at: a pointer is followed, and a list gives its nodes.
    pub fn result(&mut self, value: ValueRef<'_>) -> Outcome {
        let value = value.follow()?;
        if value.kind() == Kind::List { self.array(value) } else { self.value(value) }
    }

    /// No pointer to a struct is followed, so this ends on any input.
    pub fn value(&mut self, value: ValueRef<'_>) -> Outcome {
        match value.kind() {
            Kind::Bool => self.raw(if value.as_int()? == 0 { "false" } else { "true" }),
            Kind::Int => match value.enum_item() {
                Some(item) => self.string(item),
                None => Ok(write!(self.out, "{}", value.as_int()?)?),
            },
            Kind::Float => match value.as_f64()? {
                number if number.is_nan() => self.string("NaN"),
                number if number.is_infinite() => {
                    self.string(if number > 0.0 { "Infinity" } else { "-Infinity" })
                }
                number if value.primitive() == Some(Primitive::F32) => {
                    Ok(serde_json::to_writer(&mut self.out, &(number as f32))?)
                }
                number => Ok(serde_json::to_writer(&mut self.out, &number)?),
            },
            Kind::Text => self.text(value),
            Kind::Struct | Kind::List => self.object(value),
            Kind::Array => self.array(value),
            Kind::Pointer => self.pointer(value),
            Kind::Bytes => self.raw("{").and_then(|()| self.bytes(value.bytes())),
            _ => self.raw("null"),
        }
    }

    fn array(&mut self, value: ValueRef<'_>) -> Outcome {
        self.raw("[")?;
        self.separated(value.elements()?, |json, element| json.value(element?))?;
        self.raw("]")
    }

    fn object(&mut self, value: ValueRef<'_>) -> Outcome {
        self.raw("{")?;
        self.separated(value.members(), |json, (member, field)| {
            // Some 2.4x files list a name twice in one struct, and a key must be unique.
            let first = value
                .struct_type()
                .filter(|_| json.file.version() < 250)
                .and_then(|ty| ty.find_member(member.name()));
            let repeated = first.is_some_and(|first| first.offset() < member.offset());
            json.string(&if repeated { member.declarator() } else { member.name().into() })?;
            json.raw(": ")?;
            json.value(field)
        })?;
        self.raw("}")
    }

    /// The last member of an object, and its closing brace.
    fn bytes(&mut self, bytes: &[u8]) -> Outcome {
        self.raw("\"bytes\": \"")?;
        for chunk in bytes.chunks(4096) {
            let digits = chunk
                .iter()
                .flat_map(|byte| [byte >> 4, byte & 15])
                .map(|digit| b"0123456789abcdef"[usize::from(digit)]);
            self.out.write_all(&digits.collect::<Vec<_>>())?;
        }
        self.raw("\"}")
    }

    fn text(&mut self, value: ValueRef<'_>) -> Outcome {
        let bytes = value.text_bytes()?;
        let (text, exact) = decode(self.file, bytes);
        if self.style == Style::Readable
            || (exact && value.bytes()[bytes.len()..].iter().all(|&byte| byte == 0))
        {
            return self.string(&text);
        }
        self.raw("{\"text\": ")?;
        self.string(&text)?;
        self.raw(", ")?;
        self.bytes(value.bytes())
    }

    fn pointer(&mut self, pointer: ValueRef<'_>) -> Outcome {
        let target = pointer.follow()?;
        let Some(index) = target.block_index() else { return self.raw("null") };
        let is_short = target.bytes().len() <= INLINE_BYTES;
        match (target.kind(), self.style) {
            (Kind::Text, _) if is_short => return self.string(&decode(self.file, target.text_bytes()?).0),
            (_, Style::Readable) if is_short && target.primitive().is_some() => return self.value(target),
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

/// What `ls` and `dump` say about a file as a whole.
pub fn summary(file: &File) -> serde_json::Map<String, serde_json::Value> {
    let format = match file.format() {
        dna_runtime::file::Format::Blend => "blend",
        dna_runtime::file::Format::Save => "save",
        _ => "vmd",
    };
    let sdna = file.schema();
    let fields: [(_, serde_json::Value); 6] = [
        ("format", format.into()),
        ("version", file.version().into()),
        ("pointer_size", sdna.pointer_len().into()),
        ("endian", sdna.endian().to_string().into()),
        ("compression", file.compression().to_string().into()),
        ("structs", sdna.structs().len().into()),
    ];
    fields.into_iter().map(|(key, value)| (key.into(), value)).collect()
}
