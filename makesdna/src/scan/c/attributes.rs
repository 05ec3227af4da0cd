//! Qualifiers and attributes, in the spellings of GNU, Microsoft and the standards.

use super::cursor::Parser;
use crate::diagnostic::Fault;
use crate::expr::{Adjustment, Base, Expr, ExprKind, Measured, Type};
use crate::lexer::{Kind, Token};
use crate::schema::Placement;

/// Those that change a layout. Nearly every declaration has none.
#[derive(Clone, Default)]
pub(super) struct Attributes(Option<Box<Effects>>);

#[derive(Clone, Default)]
pub(super) struct Effects {
    pub placement: Placement,
    /// From `__declspec(align)`, which belongs to a struct even when it stands before `struct`.
    pub declared_align: Vec<Expr>,
    pub adjustments: Vec<Adjustment>,
    pub microsoft_bits: Option<bool>,
    pub unsupported: Option<Fault>,
}

impl Attributes {
    pub fn edit(&mut self) -> &mut Effects {
        self.0.get_or_insert_default()
    }

    pub fn take_declared_align(&mut self) -> Vec<Expr> {
        self.0.as_mut().map(|effects| std::mem::take(&mut effects.declared_align)).unwrap_or_default()
    }

    pub fn into_effects(self) -> Option<Effects> {
        let mut effects = *self.0?;
        effects.placement.align.append(&mut effects.declared_align);
        Some(effects)
    }
}

impl Effects {
    /// What they make of the type that a declaration starts with.
    pub fn adjust(&mut self, base: &Type) -> Type {
        match self.unsupported.take() {
            Some(fault) => Type::plain(Base::Unstorable(fault), base.span),
            None => self.adjustments.drain(..).fold(base.clone(), Type::adjusted),
        }
    }
}

pub(super) fn is_qualifier(word: &str) -> bool {
    match word.strip_prefix("__") {
        Some(rest) => matches!(
            rest.trim_end_matches("__"),
            "const"
                | "volatile"
                | "restrict"
                | "extension"
                | "cdecl"
                | "stdcall"
                | "fastcall"
                | "unaligned"
                | "w64"
        ),
        None => matches!(
            word,
            "const"
                | "volatile"
                | "restrict"
                | "mutable"
                | "register"
                | "constexpr"
                | "_Nullable"
                | "_Nonnull"
                | "_Null_unspecified"
        ),
    }
}

fn unsupported(word: &Token<'_>) -> Fault {
    Fault::new(word.span, format!("`{}` changes a layout in a way that is not supported", word.text))
        .help("remove it")
}

impl Parser<'_, '_, '_> {
    /// Passes over qualifiers and attributes, noting those that matter.
    #[inline(always)]
    pub fn attributes(&mut self, found: &mut Attributes) {
        // This is asked several times for each member, and the first letters nearly always say no.
        if let [b'_' | b'[', ..]
        | [b'a', b'l', ..]
        | [b'c' | b'v', b'o', ..]
        | [b'r', b'e', ..]
        | [b'm', b'u', ..] = self.peek().text.as_bytes()
        {
            self.read_attributes(found);
        }
    }

    #[inline(never)]
    fn read_attributes(&mut self, found: &mut Attributes) {
        loop {
            let (token, has_arguments) = (*self.peek(), self.ahead(1).text == "(");
            match token.text {
                "__attribute__" | "__attribute" | "__declspec" if has_arguments => {
                    self.bump();
                    self.attribute_list(token.text == "__declspec", found);
                    continue;
                }
                "[" if self.ahead(1).text == "[" => {
                    self.attribute_list(false, found);
                    continue;
                }
                "alignas" | "_Alignas" if has_arguments => {
                    self.bump();
                    let align = self.alignment();
                    found.edit().placement.align.push(align);
                    continue;
                }
                "_Atomic" if !has_arguments => found.edit().adjustments.push(Adjustment::Atomic),
                "_Complex" | "__complex__" => found.edit().adjustments.push(Adjustment::Complex),
                "__packed" => found.edit().placement.packed = true,
                "__ptr32" | "__ptr64" => found.edit().unsupported = Some(unsupported(&token)),
                word if token.kind == Kind::Word && is_qualifier(word) => {}
                _ => return,
            }
            self.bump();
        }
    }

    /// From the first bracket of a list to its last.
    fn attribute_list(&mut self, is_microsoft: bool, found: &mut Attributes) {
        let start = self.position;
        let end = start + self.skip_tree().len();
        self.position = start;
        while self.position < end {
            let name = self.bump();
            if name.kind != Kind::Word {
                continue;
            }
            let (arguments, has_arguments) = (self.position, self.is("("));
            match name.text.trim_matches('_') {
                "packed" => found.edit().placement.packed = true,
                "aligned" if !has_arguments || self.ahead(1).text == ")" => {
                    let most = self.scan.platform.biggest_alignment();
                    found.edit().placement.align.push(Expr::integer(most as i128, name.span));
                }
                "aligned" => found.edit().placement.align.push(self.alignment()),
                "align" if is_microsoft && has_arguments => {
                    found.edit().declared_align.push(self.alignment())
                }
                "vector_size" if has_arguments => {
                    found.edit().adjustments.push(Adjustment::Vector(self.alignment()))
                }
                "mode" if has_arguments => match self.mode(self.ahead(1).text) {
                    Some(bytes) => found.edit().adjustments.push(Adjustment::Mode(bytes)),
                    None => found.edit().unsupported = Some(unsupported(self.ahead(1))),
                },
                word @ ("ms_struct" | "gcc_struct") => {
                    found.edit().microsoft_bits = Some(word == "ms_struct")
                }
                "scalar_storage_order"
                | "no_unique_address"
                | "ext_vector_type"
                | "neon_vector_type"
                | "matrix_type"
                | "copy"
                | "address_space"
                | "empty_bases" => found.edit().unsupported = Some(unsupported(&name)),
                _ => {}
            }
            self.position = arguments;
            if has_arguments {
                self.skip_tree();
            }
        }
        self.position = end;
    }

    /// The bytes of an integer mode.
    fn mode(&self, name: &str) -> Option<usize> {
        Some(match name.trim_matches('_') {
            "QI" | "byte" => 1,
            "HI" => 2,
            "SI" => 4,
            "DI" => 8,
            "TI" => 16,
            "word" if self.scan.platform.is_64_bit => 8,
            "word" | "pointer" => self.scan.platform.pointer_size.bytes(),
            _ => return None,
        })
    }

    /// A number or a type, with its parentheses.
    fn alignment(&mut self) -> Expr {
        let (start, span) = (self.position, self.bump().span);
        let value = if self.is_at_type() {
            match self.nested(Self::type_name) {
                Ok(ty) => self.node(ExprKind::Measure(Box::new(ty), Box::new(Measured::Alignment)), span),
                Err(fault) => self.node(ExprKind::Invalid(fault), span),
            }
        } else {
            self.value_until(&[")"])
        };
        self.position = start;
        self.skip_tree();
        value
    }
}
