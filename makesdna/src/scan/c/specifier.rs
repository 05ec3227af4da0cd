//! The part of a declaration that names its base type, and the attributes around it.

use dna_runtime::sdna::Primitive;

use super::cursor::{Parse, Parser};
use crate::diagnostic::Fault;
use crate::expr::{Base, Type};
use crate::lexer::{Kind, Token};
use crate::source::Span;
use crate::target::SystemInteger;

/// The base type of a declaration.
pub(super) struct Specifier {
    pub ty: Type,
    /// A struct or enum without a tag, which the first declarator gives its name.
    pub anonymous: Option<Defined>,
}

/// A position in the schema.
#[derive(Clone, Copy)]
pub(super) enum Defined {
    Struct(usize),
    Enum(usize),
}

/// The attributes that change a layout.
#[derive(Default)]
pub(super) struct Attributes {
    pub packed: Option<Span>,
    pub unsupported: Option<Fault>,
}

pub(super) fn is_qualifier(word: &str) -> bool {
    matches!(
        word,
        "const"
            | "volatile"
            | "restrict"
            | "__restrict"
            | "__restrict__"
            | "mutable"
            | "register"
            | "__extension__"
            | "_Nullable"
            | "_Nonnull"
            | "__cdecl"
            | "__stdcall"
            | "constexpr"
    )
}

fn is_arithmetic(word: &str) -> bool {
    matches!(
        word,
        "unsigned" | "signed" | "char" | "short" | "int" | "long" | "float" | "double" | "void" | "_Bool"
    )
}

fn special_type(keyword: &Token<'_>) -> Fault {
    Fault::new(keyword.span, format!("a type with `{}` cannot be stored", keyword.text)).help(
        match keyword.text {
            "_Atomic" => "its size and alignment are the compiler's choice: use the plain type",
            "_Complex" | "__complex__" => "use an array of two numbers",
            "_BitInt" => "use a fixed width such as `uint32_t`",
            _ => "write the type out",
        },
    )
}

pub(super) fn starts_type(word: &str) -> bool {
    is_arithmetic(word) || matches!(word, "const" | "struct" | "enum") || word.ends_with("_t")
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
            let token = *self.peek();
            let group = match token.text {
                "__attribute__" | "__attribute" | "__declspec" | "alignas" | "_Alignas" => {
                    self.bump();
                    self.skip_tree()
                }
                "[" if self.ahead(1).text == "[" => self.skip_tree(),
                "_Atomic" | "_Complex" | "__complex__" if self.ahead(1).text != "(" => {
                    found.unsupported = Some(special_type(&self.bump()));
                    continue;
                }
                "__packed" => {
                    found.packed = Some(self.bump().span);
                    continue;
                }
                word if token.kind == Kind::Word && is_qualifier(word) => {
                    self.bump();
                    continue;
                }
                _ => return,
            };
            for word in group.iter().chain([&token]) {
                match word.text.trim_matches('_') {
                    "packed" => found.packed = Some(word.span),
                    "aligned"
                    | "align"
                    | "alignas"
                    | "Alignas"
                    | "vector_size"
                    | "mode"
                    | "scalar_storage_order"
                    | "no_unique_address" => {
                        let fault =
                            Fault::new(word.span, format!("`{}` cannot be stored in SDNA", word.text));
                        found.unsupported =
                            Some(fault.help("remove it, and place members with `char _pad[N];`"));
                    }
                    _ => {}
                }
            }
        }
    }

    pub fn specifier(&mut self, attributes: &mut Attributes) -> Parse<Specifier> {
        self.attributes(attributes);
        let first = *self.peek();
        let mut anonymous = None;
        let base = match first.text {
            "struct" | "union" | "class" => self.nested(|parser| parser.struct_specifier(&mut anonymous))?,
            "enum" => self.nested(|parser| parser.enum_specifier(&mut anonymous))?,
            // Blender drops `unsigned` wherever it stands, even before another type's name.
            "unsigned" if self.is_blender() && matches!(self.ahead(1).text, "int64_t" | "int8_t") => {
                self.bump();
                self.named_type()?
            }
            "_Atomic" | "_BitInt" | "typeof" | "__typeof" | "__typeof__" | "typeof_unqual" | "decltype"
                if self.ahead(1).text == "(" =>
            {
                self.bump();
                self.skip_tree();
                Base::Unstorable(special_type(&first))
            }
            word if is_arithmetic(word) => self.arithmetic_type(attributes),
            _ => self.named_type()?,
        };
        let span = first.span.to(self.previous().span);
        self.attributes(attributes);
        Ok(Specifier { ty: Type::plain(base, span), anonymous })
    }

    fn arithmetic_type(&mut self, attributes: &mut Attributes) -> Base {
        let (mut span, mut core, mut longs, mut sign) = (self.peek().span, "int", 0, "");
        while is_arithmetic(self.peek().text) {
            let token = self.bump();
            span = span.to(token.span);
            match token.text {
                "long" => longs += 1,
                "signed" | "unsigned" => sign = token.text,
                "int" => {}
                word => core = word,
            }
            self.attributes(attributes);
        }
        let unsigned = sign == "unsigned" && !self.is_blender();
        let pick = |unsigned_type, signed_type| if unsigned { unsigned_type } else { signed_type };
        Base::Primitive(match (core, longs) {
            ("void", _) => return Base::Void,
            ("_Bool", _) => return Base::Bool,
            ("float", _) => Primitive::F32,
            ("double", 0) => Primitive::F64,
            ("double", _) => {
                let fault = Fault::new(span, "`long double` differs from one system to the next");
                return Base::Unstorable(fault.help("use `double`"));
            }
            ("char", _) if sign == "signed" && self.scan.rules.has_type("int8_t") => Primitive::I8,
            ("char", _) => pick(Primitive::U8, Primitive::Char),
            ("short", _) => pick(Primitive::U16, Primitive::I16),
            (_, 0) => pick(Primitive::U32, Primitive::I32),
            (_, 1) => {
                let prefix = if sign == "unsigned" { "u" } else { "" };
                let fault = Fault::new(span, "`long` has 4 bytes on some systems and 8 on others");
                let integer =
                    if sign == "unsigned" { SystemInteger::UnsignedLong } else { SystemInteger::Long };
                return Base::Unportable(
                    integer,
                    fault.help(format!("use `{prefix}int32_t` or `{prefix}int64_t`")),
                );
            }
            _ => pick(Primitive::U64, Primitive::I64),
        })
    }

    /// A name, perhaps qualified, perhaps of a template.
    pub fn named_type(&mut self) -> Parse<Base> {
        self.eat("::");
        let first = self.word().ok_or_else(|| self.unexpected("a type"))?;
        let mut name = String::from(first.text);
        while self.eat("::") {
            if !self.is_blender() {
                name.clear();
            } else {
                name += "::";
            }
            name += self.bump().text;
        }
        let span = first.span.to(self.previous().span);
        let is_template = self.is("<");
        self.skip_template_arguments();
        let (message, help) = match name.as_str() {
            "ListBaseT" if is_template => return Ok(Base::Named("ListBase".into())),
            "byte" if first.text == "std" => return Ok(Base::Primitive(Primitive::U8)),
            "string" | "vector" if first.text == "std" => (
                format!("`std::{name}` owns memory that a file cannot hold"),
                "use a pointer, or a fixed array",
            ),
            _ if is_template => {
                (format!("the template `{name}` cannot be stored"), "declare a plain struct for it")
            }
            _ => return Ok(Base::Named(name)),
        };
        Ok(Base::Unstorable(Fault::new(span, message).help(help)))
    }
}
