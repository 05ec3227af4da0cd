//! C's constant expressions and initializers.

use dna_runtime::sdna::Primitive;

use super::attributes::Attributes;
use super::cursor::{Parse, Parser};
use super::{literal, specifier};
use crate::diagnostic::Fault;
use crate::expr::{
    Base, Binary, Expr, ExprKind, Fill, Language, Layer, Measured, NumberType, PathKind, Type, Unary,
};
use crate::lexer::Kind;
use crate::source::Span;

impl Parser<'_, '_, '_> {
    pub fn node(&self, kind: ExprKind, span: Span) -> Expr {
        Expr { kind, span, language: self.language }
    }

    /// All the tokens as one value, if they are one.
    pub fn whole_initializer(&mut self) -> Option<Expr> {
        self.initializer().ok().filter(|_| self.at_end())
    }

    /// The value before the next of `stops`. One that cannot be read is an error only if it is needed.
    pub fn value_until(&mut self, stops: &[&str]) -> Expr {
        let (start, span) = (self.position, self.peek().span);
        // Nearly every length is one literal.
        if self.peek().kind == Kind::Number && self.ahead(1).text == stops[0] {
            match self.number() {
                Some(kind) => return self.node(kind, span),
                None => self.position = start,
            }
        }
        let fault = match self.initializer() {
            Ok(value) if stops.contains(&self.peek().text) => return value,
            Ok(_) => self.unexpected(&format!("`{}`", stops[0])),
            Err(fault) => fault,
        };
        self.position = start;
        self.skip_until(stops);
        self.node(ExprKind::Invalid(fault), span)
    }

    /// A value that `>` ends.
    pub fn template_value(&mut self) -> Parse<Expr> {
        self.binary(Binary::parse(">>").map_or(0, |shift| shift.1))
    }

    pub fn initializer(&mut self) -> Parse<Expr> {
        self.nested(|parser| if parser.is("{") { parser.list() } else { parser.conditional() })
    }

    fn list(&mut self) -> Parse<Expr> {
        let (open, mut items) = (self.bump().span, Vec::new());
        while !self.eat("}") {
            let mut name = None;
            if self.eat(".") {
                name = Some(self.bump().text.into());
                self.expect("=")?;
            }
            items.push((name, self.initializer()?));
            if !self.is("}") {
                self.expect(",")?;
            }
        }
        Ok(self.node(ExprKind::List(items, Fill::RestDefault), open.to(self.previous().span)))
    }

    fn conditional(&mut self) -> Parse<Expr> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let (span, then) = (condition.span, self.initializer()?);
        self.expect(":")?;
        let parts = Box::new([condition, then, self.initializer()?]);
        Ok(self.node(ExprKind::Conditional(parts), span.to(self.previous().span)))
    }

    fn binary(&mut self, weakest: u8) -> Parse<Expr> {
        self.nested(|parser| {
            let mut left = parser.unary()?;
            while let Some((operator, strength)) =
                Binary::parse(parser.peek().text).filter(|op| op.1 > weakest)
            {
                parser.bump();
                parser.descend()?;
                let right = parser.binary(strength)?;
                let span = left.span.to(right.span);
                left = parser.node(ExprKind::Binary(operator, Box::new([left, right])), span);
            }
            Ok(left)
        })
    }

    fn unary(&mut self) -> Parse<Expr> {
        let token = *self.peek();
        let operator = match token.text {
            "-" => Unary::Negate,
            "+" => Unary::Wrapping,
            "!" => Unary::Not,
            "~" => Unary::Complement,
            "__extension__" => {
                self.bump();
                return self.nested(Self::unary);
            }
            _ => return self.primary(),
        };
        self.bump();
        let operand = Box::new(self.nested(Self::unary)?);
        let span = token.span.to(operand.span);
        Ok(self.node(ExprKind::Unary(operator, operand), span))
    }

    fn primary(&mut self) -> Parse<Expr> {
        let token = *self.peek();
        let malformed = || {
            Fault::new(token.span, format!("cannot read the literal {}", token.text))
                .help("check its digits and escapes, and save the file as UTF-8")
        };
        let kind = match (token.kind, token.text) {
            (Kind::Number, _) => self.number().ok_or_else(malformed)?,
            (Kind::Character, _) => {
                let bytes = literal::unquote(self.bump().text).filter(|bytes| bytes.len() <= 4);
                let value = match bytes.ok_or_else(malformed)?[..] {
                    [byte] if self.scan.platform.has_signed_char() => (byte as i8).into(),
                    ref bytes => bytes.iter().fold(0, |n, &byte| n << 8 | i128::from(byte)),
                };
                return Ok(Expr::integer(value, token.span));
            }
            (Kind::Word, "L" | "u" | "U") if self.ahead(1).kind == Kind::Character => {
                self.bump();
                self.wide_character(token.text).ok_or_else(malformed)?
            }
            (Kind::Text, _) => {
                let mut bytes = Vec::new();
                while self.peek().kind == Kind::Text {
                    bytes.extend(literal::unquote(self.bump().text).ok_or_else(malformed)?);
                }
                ExprKind::Text(bytes)
            }
            (_, "(") => return self.parenthesised(),
            (_, "sizeof") => self.size_of()?,
            (_, "alignof" | "_Alignof" | "__alignof__" | "__alignof" | "offsetof" | "__builtin_offsetof") => {
                self.bump();
                self.expect("(")?;
                let ty = self.nested(Self::type_name)?;
                let what = match token.text {
                    "alignof" | "_Alignof" => Measured::Alignment,
                    "__alignof__" | "__alignof" => Measured::PreferredAlignment,
                    _ => self.expect(",").map(|()| Measured::Offset(self.member_path()))?,
                };
                self.expect(")")?;
                ExprKind::Measure(Box::new(ty), Box::new(what))
            }
            (_, "static_cast") => {
                self.bump();
                self.expect("<")?;
                let ty = self.type_name()?;
                self.expect(">")?;
                return Ok(cast(ty, self.nested(Self::primary)?));
            }
            (Kind::Word, _) | (_, "::") => return self.named(),
            _ => return Err(self.unexpected("a value")),
        };
        Ok(self.node(kind, token.span.to(self.previous().span)))
    }

    fn wide_character(&mut self, prefix: &str) -> Option<ExprKind> {
        let token = self.bump();
        let code = match &literal::unquote(token.text)?[..] {
            &[byte] => u32::from(byte),
            bytes => str::from_utf8(bytes).ok()?.parse::<char>().ok()?.into(),
        };
        let is_signed = prefix == "L" && self.scan.platform.wide_char().is_signed();
        let ty = match (self.language, is_signed) {
            (Language::Preprocessor, true) => Primitive::I64,
            (Language::Preprocessor, false) => Primitive::U64,
            _ if is_signed || prefix == "u" || (prefix == "L" && self.scan.platform.is_windows()) => {
                Primitive::I32
            }
            _ => Primitive::U32,
        };
        Some(ExprKind::Typed(NumberType::Of(ty), Box::new(Expr::integer(code.into(), token.span))))
    }

    fn number(&mut self) -> Option<ExprKind> {
        let (int, long) = match self.language {
            Language::Preprocessor => (Primitive::I64, Primitive::I64),
            _ => (Primitive::I32, self.scan.platform.long()),
        };
        let token = self.bump();
        Some(match literal::number(token.text, int, long)? {
            (number, None) => ExprKind::Number(number),
            (number, Some(ty)) => {
                ExprKind::Typed(NumberType::Of(ty), Box::new(self.node(ExprKind::Number(number), token.span)))
            }
        })
    }

    /// `sizeof` of a type, of a string, or of `((T *)0)->member`.
    fn size_of(&mut self) -> Parse<ExprKind> {
        let (keyword, mut open) = (self.bump(), 0);
        while self.eat("(") {
            open += 1;
        }
        let kind = if self.peek().kind == Kind::Text {
            let ExprKind::Text(text) = self.primary()?.kind else { return Err(self.unexpected("a string")) };
            let length = Layer::Array(Expr::integer(text.len() as i128 + 1, keyword.span));
            ExprKind::SizeOf(Box::new(
                Type::plain(Base::Primitive(Primitive::Char), keyword.span).within(length),
            ))
        } else if open == 0 {
            return Err(self.unexpected("`(`"));
        } else {
            let mut ty = self.type_name()?;
            let is_null = matches!(self.ahead(1).text, "0" | "NULL" | "nullptr");
            let arrow = [0, 2, 3, 4].map(|at| self.ahead(at).text) == [")", ")", "-", ">"];
            if open > 2 && is_null && arrow && matches!(ty.layers[..], [Layer::Pointer(_)]) {
                (self.position, open, ty.layers) = (self.position + 5, open - 2, Vec::new());
                ExprKind::Measure(Box::new(ty), Box::new(Measured::Member(self.member_path())))
            } else {
                ExprKind::SizeOf(Box::new(ty))
            }
        };
        (0..open).try_for_each(|_| self.expect(")"))?;
        Ok(kind)
    }

    fn member_path(&mut self) -> Vec<String> {
        let mut path = vec![self.bump().text.into()];
        while self.eat(".") {
            path.push(self.bump().text.into());
        }
        path
    }

    /// A cast, or an expression in parentheses.
    fn parenthesised(&mut self) -> Parse<Expr> {
        self.bump();
        let operand_follows = self.ahead(1).text == ")"
            && (self.ahead(2).kind != Kind::Symbol && self.ahead(2).kind != Kind::End
                || matches!(self.ahead(2).text, "(" | "~" | "{"));
        if self.is_at_type() || (self.peek().kind == Kind::Word && operand_follows) {
            let start = self.position;
            let ty = self.type_name()?;
            if self.eat(")") {
                return if self.is("{") { self.list() } else { Ok(cast(ty, self.nested(Self::unary)?)) };
            }
            self.position = start;
        }
        let inner = self.initializer()?;
        self.expect(")")?;
        Ok(inner)
    }

    fn named(&mut self) -> Parse<Expr> {
        let (first, name) = (*self.peek(), self.qualified_name()?);
        let (span, last) = (first.span.to(self.previous().span), self.previous().text);
        if self.is("{") {
            return self.list();
        }
        if self.is("(") && (specifier::starts_type(last) || last.ends_with("_C")) {
            // `UINT64_C(1)` is a `uint64_t`.
            let base = match last.strip_suffix("_C") {
                Some(width) => Base::Named(self.path(format!("{}_t", width.to_lowercase()), PathKind::C)),
                None if last.ends_with("_t") => Base::Named(self.path(name, PathKind::C)),
                None => {
                    self.position -= 1;
                    self.specifier(&mut Attributes::default())?.base
                }
            };
            return Ok(cast(Type::plain(base, span), self.nested(Self::parenthesised)?));
        }
        if self.is("(") {
            return Err(Fault::new(span, format!("cannot call `{last}` in a constant"))
                .help("write out its result, or define it as a macro"));
        }
        self.scan.uses_constants = true;
        Ok(self.node(ExprKind::Name(self.path(name, PathKind::C)), span))
    }
}

fn cast(ty: Type, value: Expr) -> Expr {
    let span = value.span;
    Expr { kind: ExprKind::Cast(Box::new(ty), Box::new(value)), span, language: Language::C }
}
