//! The stars, name, brackets and parentheses of one declared thing.

use super::attributes::Attributes;
use super::cursor::{Parse, Parser};
use crate::diagnostic::Fault;
use crate::expr::{Adjustment, Expr, ExprKind, Layer, Type};
use crate::lexer::{Kind, Token};

pub(super) struct Declarator<'s> {
    pub name: Option<Token<'s>>,
    pub layers: Vec<Layer<Expr>>,
}

impl Declarator<'_> {
    pub fn apply(mut self, base: &Type) -> Type {
        if !base.layers.is_empty() {
            self.layers.extend_from_slice(&base.layers);
        }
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
        let mut attributes = Attributes::default();
        let base = self.specifier(&mut attributes)?;
        let is_call = self.is("(") && self.ahead(1).text != "*";
        let declarator = if is_call {
            Declarator { name: None, layers: Vec::new() }
        } else {
            self.declarator(&mut attributes)?
        };
        let Some(mut effects) = attributes.into_effects() else { return Ok(declarator.apply(&base)) };
        let ty = declarator.apply(&effects.adjust(&base));
        Ok(effects.placement.align.into_iter().map(Adjustment::Aligned).fold(ty, Type::adjusted))
    }

    pub fn declarator(&mut self, attributes: &mut Attributes) -> Parse<Declarator<'s>> {
        let mut stars = 0;
        self.attributes(attributes);
        while matches!(self.peek().text, "*" | "&" | "&&") {
            let token = self.bump();
            if token.text != "*" {
                let fault = Fault::new(token.span, "a reference cannot be stored");
                attributes.edit().unsupported = Some(fault.help("use a pointer"));
            }
            stars += 1;
            self.attributes(attributes);
        }
        let mut declarator = Declarator { name: None, layers: Vec::new() };
        // The word before a star in parentheses is a calling convention.
        let convention = self.ahead(1).kind == Kind::Word && self.ahead(2).text == "*";
        let has_attribute = self.ahead(1).text.starts_with("__attribute");
        if self.is("(") && (self.ahead(1).text == "*" || convention || has_attribute) {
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
            if matches!(self.peek().text, "__asm__" | "__asm" | "asm") && self.ahead(1).text == "(" {
                _ = (self.bump(), self.skip_tree());
            } else if self.is("(") {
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
        // One without a length has no elements, as far as its struct goes.
        let length = if self.is("]") {
            Expr::new(ExprKind::Default, open.to(self.peek().span))
        } else {
            self.value_until(&["]"])
        };
        self.expect("]")?;
        Ok(length)
    }
}
