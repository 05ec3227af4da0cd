//! The stars, name, brackets and parentheses of one declared thing.

use super::cursor::{Parse, Parser};
use super::specifier::Attributes;
use crate::diagnostic::Fault;
use crate::expr::{Expr, ExprKind, Layer, Type};
use crate::lexer::{Kind, Token};

pub(super) struct Declarator<'s> {
    pub name: Option<Token<'s>>,
    pub layers: Vec<Layer<Expr>>,
}

impl Declarator<'_> {
    pub fn apply(self, base: &Type) -> Type {
        Type { base: base.base.clone(), layers: self.layers, span: base.span }
    }

    pub fn is_named(&self, text: &str) -> bool {
        self.name.is_some_and(|name| name.text == text)
    }

    pub fn is_function(&self) -> bool {
        matches!(self.layers.first(), Some(Layer::Function))
    }
}

impl<'s> Parser<'_, 's, '_> {
    /// A type without a name, as in a cast.
    pub fn type_name(&mut self) -> Parse<Type> {
        let attributes = &mut Attributes::default();
        let base = self.specifier(attributes)?.ty;
        if self.is("(") && self.ahead(1).text != "*" {
            return Ok(base);
        }
        Ok(self.declarator(attributes)?.apply(&base))
    }

    pub fn declarator(&mut self, attributes: &mut Attributes) -> Parse<Declarator<'s>> {
        let mut stars = 0;
        self.attributes(attributes);
        while matches!(self.peek().text, "*" | "&" | "&&") {
            let token = self.bump();
            if token.text != "*" {
                let fault = Fault::new(token.span, "a reference cannot be stored");
                attributes.unsupported = Some(fault.help("use a pointer"));
            }
            stars += 1;
            self.attributes(attributes);
        }
        let mut declarator = Declarator { name: None, layers: Vec::new() };
        // The word before a star in parentheses is a calling convention.
        let convention = self.ahead(1).kind == Kind::Word && self.ahead(2).text == "*";
        if self.is("(") && (self.ahead(1).text == "*" || convention) {
            self.position += 1 + usize::from(convention);
            declarator = self.nested(|parser| parser.declarator(attributes))?;
            self.expect(")")?;
        } else if self.is("(") && self.ahead(2).text == ")" && matches!(self.ahead(3).text, "(" | "[" | ";") {
            declarator.name = Some(*self.ahead(1)).filter(|name| name.kind == Kind::Word);
            self.position += 3;
        } else {
            declarator.name = self.word();
            if self.is("[") && self.previous().text == "operator" && self.ahead(1).text == "]" {
                self.position += 2;
            }
        }
        loop {
            self.attributes(attributes);
            if self.is("(") {
                self.skip_tree();
                declarator.layers.push(Layer::Function);
            } else if self.is("[") {
                declarator.layers.reserve_exact(usize::from(declarator.layers.is_empty()));
                declarator.layers.push(Layer::Array(self.length()?));
            } else {
                break;
            }
        }
        // Most types have one layer, and room for four would be most of the schema's memory.
        declarator.layers.reserve_exact(stars);
        declarator.layers.extend((0..stars).map(|_| Layer::Pointer(None)));
        Ok(declarator)
    }

    fn length(&mut self) -> Parse<Expr> {
        let open = self.bump().span;
        let length = if self.is("]") {
            let fault = Fault::new(open.to(self.peek().span), "an array without a length cannot be stored");
            Expr::new(ExprKind::Invalid(fault.help("give it a length, or use a pointer")), open)
        } else {
            self.value_until(&["]"])
        };
        self.expect("]")?;
        Ok(length)
    }
}
