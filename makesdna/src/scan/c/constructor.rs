//! C++ constructors, as far as a member's default can call one.

use super::cursor::Parser;
use crate::expr::{Base, Expr, ExprKind, Fill};
use crate::lexer::{Kind, Token};
use crate::schema::Struct;

impl Parser<'_, '_, '_> {
    /// Whether a constructor starts here. Notes what it does with its parameters, and moves nowhere.
    pub fn constructor(&mut self, entry: &mut Struct) -> bool {
        let is_prefix = |at: &usize| matches!(self.ahead(*at).text, "constexpr" | "explicit" | "inline");
        let name = (0..3).take_while(is_prefix).count();
        if self.ahead(name + 1).text != "("
            || self.ahead(name).text != entry.name.text
            || self.ahead(name + 2).text == "*"
        {
            return false;
        }
        let start = self.position;
        self.position += name + 1;
        let list = self.skip_tree();
        let list = list.get(1..list.len() - 1).unwrap_or_default();
        let copies_a_value = list.iter().any(|token| token.text == entry.name.text);
        if !list.is_empty() && !copies_a_value {
            let copies = self.copied_parameters().unwrap_or_default();
            let member_for = |parameter: &[Token<'_>]| {
                let name = parameter.iter().take_while(|token| token.text != "=").last()?;
                copies.iter().find(|copy| copy.1 == name.text).map(|copy| copy.0.clone())
            };
            let members: Vec<_> = list.split(|token| token.text == ",").map(member_for).collect();
            let sets_others = copies.len() != members.len();
            entry.constructors.push(if sets_others { vec![None; members.len()] } else { members });
        }
        self.position = start;
        true
    }

    /// The member and the parameter of each entry of `: x(a), y{b} {}`, if the constructor does nothing else.
    fn copied_parameters(&mut self) -> Option<Vec<(String, String)>> {
        self.eat("noexcept");
        let mut copies = Vec::new();
        while self.eat(":") || self.eat(",") {
            let member = self.word()?;
            let [_, parameter, _] = self.skip_tree() else { return None };
            copies.push((member.text.into(), parameter.text.into()));
        }
        (self.is("{") && self.ahead(1).text == "}").then_some(copies)
    }

    /// Takes `V(1, 2)` as the default of a member of type `V`. Moves nowhere if this is something else.
    pub fn constructor_call(&mut self, base: &Base) -> Option<Expr> {
        let (start, name) = (self.position, *self.peek());
        if name.kind != Kind::Word
            || self.ahead(1).text != "("
            || !matches!(base, Base::Named(ty) if ty.text == name.text)
        {
            return None;
        }
        self.position += 2;
        let mut arguments = Vec::new();
        while !self.is(")") && (arguments.is_empty() || self.eat(",")) {
            arguments.push((None, self.value_until(&[")", ","])));
        }
        if self.eat(")") && matches!(self.peek().text, ";" | ",") {
            return Some(
                self.node(ExprKind::List(arguments, Fill::RestDefault), name.span.to(self.previous().span)),
            );
        }
        self.position = start;
        None
    }
}
