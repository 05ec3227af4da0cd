//! C's constant expressions and initializers.

use dna_runtime::sdna::Primitive;

use super::cursor::{Parse, Parser};
use super::lexer::Kind;
use super::{literal, specifier};
use crate::diagnostic::Fault;
use crate::expr::{Binary, Expr, ExprKind, Fill, Unary};
use crate::schema::{Base, Type};

impl Parser<'_, '_, '_> {
    /// All the tokens as one value, if they are one.
    pub fn whole_initializer(&mut self) -> Option<Expr> {
        self.initializer().ok().filter(|_| self.at_end())
    }

    /// The value before the next of `stops`. One that cannot be read is an error only if it is needed.
    pub fn value_until(&mut self, stops: &[&str]) -> Expr {
        let (start, span) = (self.position, self.peek().span);
        let fault = match self.initializer() {
            Ok(value) if stops.contains(&self.peek().text) => return value,
            Ok(_) => self.unexpected(&format!("`{}`", stops[0])),
            Err(fault) => fault,
        };
        self.position = start;
        self.skip_until(stops);
        Expr::new(ExprKind::Invalid(fault), span)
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
        Ok(Expr::new(ExprKind::List(items, Fill::RestDefault), open.to(self.previous().span)))
    }

    fn conditional(&mut self) -> Parse<Expr> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let (span, then) = (condition.span, self.initializer()?);
        self.expect(":")?;
        let parts = Box::new([condition, then, self.initializer()?]);
        Ok(Expr::new(ExprKind::Conditional(parts), span.to(self.previous().span)))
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
                left = Expr::new(ExprKind::Binary(operator, Box::new([left, right])), span);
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
            _ => return self.primary(),
        };
        self.bump();
        let unsigned =
            (self.peek().kind == Kind::Number).then(|| literal::number(self.peek().text)?.1).flatten();
        let operand = Box::new(self.nested(Self::unary)?);
        let span = token.span.to(operand.span);
        let value = Expr::new(ExprKind::Unary(operator, operand), span);
        // `~0u` is all ones in the literal's own width.
        Ok(match unsigned {
            Some(width) => cast(Type::plain(Base::Primitive(width), span), value),
            None => value,
        })
    }

    fn primary(&mut self) -> Parse<Expr> {
        let token = *self.peek();
        let malformed = || {
            Fault::new(token.span, format!("cannot read the literal {}", token.text))
                .help("check its digits and escapes, and save the file as UTF-8")
        };
        let kind = match (token.kind, token.text) {
            (Kind::Number, _) => ExprKind::Number(literal::number(self.bump().text).ok_or_else(malformed)?.0),
            (Kind::Character, _) => {
                let bytes = literal::unquote(self.bump().text).filter(|bytes| bytes.len() <= 4);
                let value = bytes.ok_or_else(malformed)?.iter().fold(0, |n, &byte| n << 8 | i128::from(byte));
                return Ok(Expr::integer(value, token.span));
            }
            (Kind::Text, _) => {
                let mut bytes = Vec::new();
                while self.peek().kind == Kind::Text {
                    bytes.extend(literal::unquote(self.bump().text).ok_or_else(malformed)?);
                }
                ExprKind::Text(bytes)
            }
            (_, "(") => return self.parenthesised(),
            (_, "sizeof") => {
                self.bump();
                self.expect("(")?;
                let ty = self.type_name()?;
                self.expect(")")?;
                ExprKind::SizeOf(Box::new(ty))
            }
            (_, "static_cast") => {
                self.bump();
                self.expect("<")?;
                let ty = self.type_name()?;
                self.expect(">")?;
                return Ok(cast(ty, self.nested(Self::primary)?));
            }
            (Kind::Word, _) => return self.named(),
            _ => return Err(self.unexpected("a value")),
        };
        Ok(Expr::new(kind, token.span.to(self.previous().span)))
    }

    /// A cast, or an expression in parentheses.
    fn parenthesised(&mut self) -> Parse<Expr> {
        self.bump();
        let operand_follows = self.ahead(1).text == ")"
            && (self.ahead(2).kind != Kind::Symbol && self.ahead(2).kind != Kind::End
                || matches!(self.ahead(2).text, "(" | "~" | "{"));
        if self.peek().kind == Kind::Word && (specifier::starts_type(self.peek().text) || operand_follows) {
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
        let first = self.bump();
        let (mut scope, mut last) = (None, first.text);
        while self.eat("::") {
            (scope, last) = (Some(last), self.bump().text);
        }
        let span = first.span.to(self.previous().span);
        if self.is("{") {
            return self.list();
        }
        if self.is("(") && (specifier::starts_type(last) || last.ends_with("_C")) {
            let value = self.parenthesised()?;
            return Ok(match last {
                "float" => cast(Type::plain(Base::Primitive(Primitive::F32), span), value),
                "int" => cast(Type::plain(Base::Primitive(Primitive::I32), span), value),
                _ if last.ends_with("_t") => cast(Type::plain(Base::Named(last.into()), span), value),
                _ => value,
            });
        }
        if self.is("(") {
            return Err(Fault::new(span, format!("cannot call `{last}` in a constant"))
                .help("write out its result, or define it as a macro"));
        }
        self.scan.uses_constants = true;
        let name = scope.map_or_else(|| last.into(), |scope| format!("{scope}::{last}"));
        Ok(Expr::new(ExprKind::Name(name), span))
    }
}

fn cast(ty: Type, value: Expr) -> Expr {
    let span = value.span;
    Expr::new(ExprKind::Cast(Box::new(ty), Box::new(value)), span)
}
