//! A member's type as text.

use alloc::format;
use alloc::string::String;
use core::fmt::Write;

use super::{Member, PointerKind, Primitive, SealedKind};

impl Primitive {
    /// Its name in C, with `stdint.h`.
    pub const fn c_name(self) -> &'static str {
        match self {
            Self::U8 => "uint8_t",
            Self::U16 => "uint16_t",
            Self::U32 => "uint32_t",
            other => other.name(),
        }
    }
}

impl<'a> Member<'a> {
    /// Its whole type as C spells it without a name, such as `float[3]` or `Object *`.
    pub fn full_type(self) -> String {
        self.in_c(self.type_name(), self.dimensions())
    }

    /// Its whole type in the language of its header, such as `[u32; 3]` or `uint32_t[3]`.
    ///
    /// Where no header is known, as in a .blend, this is [`Member::full_type`].
    pub fn header_type(self) -> String {
        if let Some(ty) = self.ty() {
            return ty.spelled();
        }
        let element = self.element_name();
        let dimensions = self.dimensions();
        let dimensions = &dimensions[..dimensions.len() - usize::from(self.sealed().is_some())];
        if !self.is_from_rust() {
            let bits = self.note().bits.map(|bits| format!(" : {}", bits.len));
            return self.in_c(element, dimensions) + &bits.unwrap_or_default();
        }
        let (inner, dimensions) = match (self.pointer_depth(), self.pointer_kind(), dimensions) {
            _ if self.is_function_pointer() => ("fn()".into(), dimensions),
            (0, ..) if self.note().generated => ("u8".into(), dimensions),
            (0, _, [outer @ .., len]) if self.is_text() => (format!("Text<{len}>"), outer),
            (1, Some(PointerKind::Text), _) => ("Ptr<str>".into(), dimensions),
            (stars, kind, _) => {
                let wrap = |inner, level| match kind {
                    Some(PointerKind::Array) if level == stars => match self.extra().row {
                        0 | 1 => format!("Ptr<[{inner}]>"),
                        row if inner == "c_char" => format!("Ptr<[Text<{row}>]>"),
                        row => format!("Ptr<[[{inner}; {row}]]>"),
                    },
                    _ => format!("Ptr<{inner}>"),
                };
                ((1..=stars).fold(element.into(), wrap), dimensions)
            }
        };
        dimensions.iter().rfold(inner, |inner, len| format!("[{inner}; {len}]"))
    }

    fn is_from_rust(self) -> bool {
        !self.sdna.notes.members.is_empty() && !self.note().from_c
    }

    /// What its header calls a primitive.
    pub(crate) fn primitive_name(self, primitive: Primitive) -> &'static str {
        match primitive {
            _ if self.note().from_c => primitive.c_name(),
            Primitive::Char if self.is_from_rust() => "c_char",
            _ if self.is_from_rust() => primitive.rust_name(),
            _ => primitive.name(),
        }
    }

    fn element_name(self) -> &'a str {
        match (self.sealed().map(|sealed| sealed.kind), self.primitive_type(), self.is_from_rust()) {
            (Some(SealedKind::I128), _, true) => "i128",
            (Some(SealedKind::U128), _, true) => "u128",
            (Some(kind), ..) => kind.name(),
            _ if self.is_bool() => "bool",
            (_, Some(primitive), _) => self.primitive_name(primitive),
            (.., true) if self.type_name() == "void" => "c_void",
            _ => self.type_name(),
        }
    }

    fn in_c(self, element: &str, dimensions: &[usize]) -> String {
        let mut text = String::from(element);
        if self.is_function_pointer() {
            text += " (*)()";
        } else if self.is_pointer() {
            text += " ";
            text += &"*".repeat(self.pointer_depth());
        }
        dimensions.iter().for_each(|len| _ = write!(text, "[{len}]"));
        text
    }
}
