//! The part of a declaration that names its base type.

use dna_runtime::internal::SealedKind;
use dna_runtime::sdna::Primitive;

use super::attributes::{Attributes, is_qualifier};
use super::cursor::{Parse, Parser};
use crate::diagnostic::Fault;
use crate::expr::{Adjustment, Base, Language, Layer, Path, PathKind, Type};
use crate::lexer::Kind;
use crate::target::SystemNumber;

#[inline]
fn is_arithmetic(word: &str) -> bool {
    match word.strip_prefix("__") {
        Some(rest) => matches!(rest, "signed" | "signed__" | "int8" | "int16" | "int32" | "int64" | "int128"),
        None => matches!(
            word,
            "unsigned" | "signed" | "char" | "short" | "int" | "long" | "float" | "double" | "void" | "_Bool"
        ),
    }
}

fn is_typeof(word: &str) -> bool {
    matches!(word, "typeof" | "__typeof" | "__typeof__" | "typeof_unqual" | "decltype")
}

pub(super) fn starts_type(word: &str) -> bool {
    is_arithmetic(word) || matches!(word, "const" | "struct" | "union" | "enum") || word.ends_with("_t")
}

impl Parser<'_, '_, '_> {
    /// Whether a type starts here, and not a value.
    pub fn is_at_type(&self) -> bool {
        let word = self.ahead(if self.is("std") && self.ahead(1).text == "::" { 2 } else { 0 }).text;
        let is_declared = self.language != Language::Preprocessor && self.scan.type_names.contains(word);
        self.peek().kind == Kind::Word
            && (starts_type(word) || is_qualifier(word) || is_typeof(word) || is_declared)
    }

    pub fn path(&self, text: String, kind: PathKind) -> Path {
        Path { text, scope: if self.is_blender() { crate::expr::ScopeId::GLOBAL } else { self.scope }, kind }
    }

    pub fn specifier(&mut self, attributes: &mut Attributes) -> Parse<Type> {
        self.attributes(attributes);
        let first = *self.peek();
        let base = match first.text {
            "struct" | "union" | "class" => self.nested(|parser| parser.struct_specifier(attributes))?,
            "enum" => self.nested(Self::enum_specifier)?,
            // Blender drops `unsigned` wherever it stands, even before another type's name.
            "unsigned" if self.is_blender() && matches!(self.ahead(1).text, "int64_t" | "int8_t") => {
                self.bump();
                self.named_type(PathKind::C)?
            }
            word if is_arithmetic(word) => self.arithmetic_type(attributes),
            word if self.ahead(1).text == "("
                && (is_typeof(word) || matches!(word, "_Atomic" | "_BitInt")) =>
            {
                let mut ty = self.type_in_parentheses();
                ty.span = first.span.to(self.previous().span);
                self.attributes(attributes);
                return Ok(ty);
            }
            _ => self.named_type(PathKind::C)?,
        };
        let span = first.span.to(self.previous().span);
        self.attributes(attributes);
        Ok(Type::plain(base, span))
    }

    /// `typeof(...)` and its like.
    fn type_in_parentheses(&mut self) -> Type {
        let (keyword, start) = (self.bump(), self.position);
        self.bump();
        let is_type = keyword.text == "_Atomic" || (keyword.text != "_BitInt" && self.is_at_type());
        let inner = is_type.then(|| self.nested(Self::type_name).ok()).flatten().filter(|_| self.is(")"));
        self.position = start;
        self.skip_tree();
        match (inner, keyword.text) {
            (Some(inner), "_Atomic") => inner.adjusted(Adjustment::Atomic),
            (Some(inner), _) => inner,
            (None, word) => Type::unstorable(
                keyword.span,
                format!("a type with `{word}` cannot be stored"),
                if word == "_BitInt" { "use a fixed width such as `uint32_t`" } else { "write the type out" },
            ),
        }
    }

    fn arithmetic_type(&mut self, attributes: &mut Attributes) -> Base {
        let (mut core, mut longs, mut sign) = ("int", 0, "");
        while is_arithmetic(self.peek().text) {
            match self.bump().text {
                "long" => longs += 1,
                "__int64" => longs = 2,
                "unsigned" => sign = "unsigned",
                "signed" | "__signed" | "__signed__" => sign = "signed",
                "int" | "__int32" => {}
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
            ("double", _) => return Base::System(SystemNumber::LongDouble),
            ("__int128", _) => {
                return Base::System(SystemNumber::Sealed(if unsigned {
                    SealedKind::U128
                } else {
                    SealedKind::I128
                }));
            }
            ("char", _) if sign == "signed" && self.scan.rules.has_type("int8_t") => Primitive::I8,
            ("char" | "__int8", _) => pick(
                Primitive::U8,
                if sign == "signed" && core != "char" { Primitive::I8 } else { Primitive::Char },
            ),
            ("short" | "__int16", _) => pick(Primitive::U16, Primitive::I16),
            (_, 0) => pick(Primitive::U32, Primitive::I32),
            (_, 1) if sign == "unsigned" => return Base::System(SystemNumber::UnsignedLong),
            (_, 1) => return Base::System(SystemNumber::Long),
            _ => pick(Primitive::U64, Primitive::I64),
        })
    }

    /// `a::b::c`.
    pub fn qualified_name(&mut self) -> Parse<String> {
        let mut name = String::from(if self.eat("::") && !self.is_blender() { "::" } else { "" });
        name += self.word().ok_or_else(|| self.unexpected("a type"))?.text;
        while self.is("::") && self.ahead(1).kind == Kind::Word {
            name.extend([self.bump().text, self.bump().text]);
        }
        Ok(name)
    }

    /// A name, perhaps qualified, perhaps of a template.
    pub fn named_type(&mut self, kind: PathKind) -> Parse<Base> {
        let (start, name) = (self.peek().span, self.qualified_name()?);
        let (span, is_template) = (start.to(self.previous().span), self.is("<"));
        let arguments = self.position;
        if is_template
            && name.trim_start_matches(':') == "std::array"
            && let Ok(array) = self.nested(Self::standard_array)
        {
            return Ok(Base::Adjusted(Box::new((array, Adjustment::Wrapped))));
        }
        self.position = arguments;
        self.skip_template_arguments();
        while is_template && self.eat("::") {
            self.bump();
            self.skip_template_arguments();
        }
        let (message, help) = match name.trim_start_matches(':') {
            "ListBaseT" | "blender::ListBaseT" if is_template => {
                return Ok(Base::Named(self.path("ListBase".into(), kind)));
            }
            "std::byte" => return Ok(Base::Primitive(Primitive::U8)),
            "std::string" | "std::vector" => {
                (format!("`{name}` owns memory that a file cannot hold"), "use a pointer, or a fixed array")
            }
            _ if is_template => {
                (format!("the template `{name}` cannot be stored"), "declare a plain struct for it")
            }
            _ => return Ok(Base::Named(self.path(name, kind))),
        };
        Ok(Base::Unstorable(Fault::new(span, message).help(help)))
    }

    /// The arguments of `std::array`, as the array that it wraps.
    fn standard_array(&mut self) -> Parse<Type> {
        self.bump();
        let element = self.type_name()?;
        self.expect(",")?;
        let length = self.template_value()?;
        self.close_template()?;
        Ok(element.within(Layer::Array(length)))
    }
}
