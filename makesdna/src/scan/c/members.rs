//! The declarations inside a struct: which of them take up room, and which are passed over.

use super::attributes::Attributes;
use super::cursor::{Parse, Parser};
use super::declarator::Declarator;
use super::structs::{SKIP_HELP, unknown_macro};
use crate::diagnostic::Fault;
use crate::expr::{Base, Expr, ExprKind, Layer, Type, Unary};
use crate::lexer::{Kind, Token};
use crate::rules::Rules;
use crate::schema::{Doc, Member, Name, Naming, Rare, Role, Struct, Syntax, Tail};
use crate::source::{Span, room_for};

impl Parser<'_, '_, '_> {
    pub fn members(&mut self, entry: &mut Struct) {
        let (open, mut is_public) = (self.bump(), true);
        entry.members.reserve_exact(room_for::<Member>(self.count_members()));
        while !self.eat("}") {
            if self.at_end() {
                entry.faults.push(Fault::new(open.span, "this struct is never closed").help("add `};`"));
                return;
            } else if self.ahead(1).text == ":"
                && matches!(self.peek().text, "public" | "private" | "protected")
            {
                is_public = self.is("public");
                self.position += 2;
                continue;
            }
            let (start, count) = (self.position, entry.members.len());
            if let Err(fault) = self.member_declaration(entry) {
                entry.faults.push(fault);
                self.position = self.position.max(start + 1);
                while !self.at_end() && !self.is("}") && self.skip_tree()[0].text != ";" {}
            }
            if !is_public && entry.members.len() > count {
                (entry.tail, entry.has_private) = (Tail::Reused, true);
            }
        }
        let lacks_length = |member: &&Member| {
            matches!(member.ty.layers.first(), Some(Layer::Array(Expr { kind: ExprKind::Default, .. })))
        };
        let early = entry.members.iter().rev().skip(1).find(lacks_length).filter(|_| !entry.is_union);
        entry.faults.extend(early.map(|member| {
            Fault::new(member.name.span, "only the last member can be an array without a length")
                .help("give it a length, or use a pointer")
        }));
    }

    /// About how many members follow, so that their list need not grow.
    fn count_members(&self) -> usize {
        let texts = (0..).map(|at| self.ahead(at).text).take_while(|text| !matches!(*text, "{" | "}" | ""));
        texts.filter(|text| matches!(*text, ";" | ",")).count()
    }

    fn member_declaration(&mut self, entry: &mut Struct) -> Parse<()> {
        let first = *self.peek();
        if first.text == "~" || self.constructor(entry) {
            self.skip_function(first.span);
            let is_own = !matches!(self.token_at(self.position.wrapping_sub(2)).text, "default" | "delete");
            entry.tail = entry.tail.max(if is_own { Tail::Reused } else { Tail::Disputed });
            return Ok(());
        }
        match first.text {
            ";" | "#" => self.position += 1,
            "DNA_DEFINE_CXX_METHODS" => _ = (self.bump(), self.skip_tree()),
            "static" | "inline" | "constexpr" if self.constant_declaration() => {}
            "constexpr" | "consteval" => self.skip_function(first.span),
            "virtual" if self.ahead(1).text != ";" => {
                let fault = Fault::new(first.span, "a struct with virtual functions has a hidden pointer");
                return Err(fault.help(format!("remove `virtual`, or, {SKIP_HELP}")));
            }
            "__extension__" => self.position += 1,
            "typedef" | "using" => self.item()?,
            "static" | "static_assert" | "_Static_assert" => self.skip_function(first.span),
            // C has none of these keywords, so there they may name a type.
            "friend" | "template" | "inline" | "explicit" | "operator"
                if !matches!(self.ahead(2).text, ";" | "[") =>
            {
                self.skip_function(first.span);
            }
            _ => return self.data_members(entry),
        }
        Ok(())
    }

    fn skip_function(&mut self, span: Span) {
        self.pass_over(span, "it takes no room in the struct");
        self.skip_declaration();
    }

    /// Refuses what only looks like a method, because passing over it would lose a member.
    fn check_method(&self, first: &Token<'_>, declarator: &Declarator<'_>) -> Parse<()> {
        let ends_like_one = matches!(
            self.peek().text,
            ";" | ","
                | "{"
                | "="
                | "-"
                | "&"
                | "&&"
                | "noexcept"
                | "throw"
                | "override"
                | "final"
                | "requires"
                | "try"
        ) || matches!(self.previous().text, "const" | "volatile");
        let called_twice =
            matches!(declarator.layers.get(1), Some(Layer::Function)) && !declarator.is_named("operator");
        match declarator.name {
            Some(_) if ends_like_one && !called_twice => Ok(()),
            Some(name) if !called_twice => Err(unknown_macro(&name)),
            None if called_twice => Err(member_pointer(first.span.to(self.previous().span))),
            _ => Err(unknown_macro(first)),
        }
    }

    fn data_members(&mut self, entry: &mut Struct) -> Parse<()> {
        let (first, count) = (*self.peek(), entry.members.len());
        if first.kind == Kind::Word
            && self.ahead(1).text == "("
            && !first.text.contains(char::is_lowercase)
            && self.ahead(2).text != "*"
        {
            return Err(unknown_macro(&first));
        }
        let mut shared = Attributes::default();
        let base = self.specifier(&mut shared)?;
        if self.is(";") {
            return self.lone_type(entry, base, shared, &first);
        }
        let (mut start, mut own_spans) = (first.span, Vec::new());
        loop {
            let mut attributes = shared.clone();
            let declarator = self.declarator(&mut attributes)?;
            if self.previous().text == "operator" && !matches!(self.peek().text, ";" | ",") {
                entry.tail = entry.tail.max(if self.is("=") { Tail::Disputed } else { Tail::Kept });
                self.skip_function(first.span);
                return Ok(());
            }
            if declarator.is_function() {
                self.check_method(&first, &declarator)?;
                if self.eat(",") {
                    continue;
                }
                self.skip_function(declarator.name.map_or(first.span, |name| name.span));
                return Ok(());
            }
            if self.is("::") && self.ahead(1).text == "*" {
                return Err(member_pointer(first.span.to(self.ahead(1).span)));
            }
            self.data_member(entry, &base, declarator, attributes, entry.members.len() > count)?;
            if self.is(",") || !own_spans.is_empty() {
                own_spans.push(start.to(self.peek().span));
            }
            if !self.eat(",") {
                break;
            }
            start = self.peek().span;
        }
        self.expect(";")?;
        let (all, mut own_spans) = (first.span.to(self.previous().span), own_spans.into_iter());
        for member in &mut entry.members[count..] {
            member.doc = own_spans.next().map_or(Doc::Comment(all), |own| Doc::Shared { own, all });
            if let stored_as @ Some(_) = self.stored_as(&member.doc) {
                member.rare.get_or_insert_default().stored_as = stored_as;
            }
        }
        Ok(())
    }

    /// A declaration without a name: an anonymous member, or only a type.
    fn lone_type(
        &mut self,
        entry: &mut Struct,
        ty: Type,
        attributes: Attributes,
        first: &Token<'_>,
    ) -> Parse<()> {
        // Microsoft's C takes a struct with a name for an anonymous member too.
        let takes_any = self.scan.platform.is_windows() && self.syntax == Syntax::C && !self.is_blender();
        let is_member = match &ty.base {
            &Base::Struct(index) => self.scan.schema.structs[index].naming == Naming::Anonymous || takes_any,
            Base::Named(path) if path.kind == crate::expr::PathKind::Tag => {
                takes_any && first.text != "enum" && first.text != "class"
            }
            Base::Enum(_) => false,
            Base::Named(_) if takes_any => true,
            Base::Named(_) if !first.text.contains(char::is_lowercase) => return Err(unknown_macro(first)),
            _ => return Err(self.unexpected("a member name")),
        };
        self.bump();
        if is_member {
            let mut member = Member::new(Name { text: String::new(), span: first.span }, Role::Anonymous, ty);
            member.rare = attributes
                .into_effects()
                .map(|effects| Box::new(Rare { placement: effects.placement, ..Rare::default() }));
            entry.members.push(member);
        }
        Ok(())
    }

    /// From the end of a declarator to the end of its width and its default.
    fn data_member(
        &mut self,
        entry: &mut Struct,
        base: &Type,
        declarator: Declarator<'_>,
        mut attributes: Attributes,
        continues: bool,
    ) -> Parse<()> {
        let name = match declarator.name {
            Some(name) => name.name(),
            None if self.is(":") => Name { text: String::new(), span: self.peek().span },
            None => return Err(self.unexpected("a member name")),
        };
        let width = self.eat(":").then(|| self.value_until(&[";", ",", "=", "__attribute__", "__attribute"]));
        self.attributes(&mut attributes);
        if matches!(base.base, Base::Struct(_) | Base::Enum(_)) && !name.text.is_empty() {
            self.name_anonymous(&base.base, name.clone(), Naming::MadeUp);
        }
        let split = matches!(self.scan.rules, Rules::Blender(release) if release.splits_at_space)
            && self.scan.sources.file(name.span.file).text[name.span.end as usize..].starts_with(" [");
        let (ty, rare) = match (attributes.into_effects(), width) {
            (None, None) => (declarator.apply(base), None),
            (effects, width) => {
                let mut effects = effects.unwrap_or_default();
                let ty = declarator.apply(&effects.adjust(base));
                (ty, Some(Box::new(Rare { width, placement: effects.placement, ..Rare::default() })))
            }
        };
        let default = self.member_default(&base.base).map(Box::new);
        if default.is_some() {
            entry.tail = Tail::Reused;
        }
        entry.members.push(Member { default, rare, split, continues, ..Member::new(name, Role::Plain, ty) });
        Ok(())
    }

    fn member_default(&mut self, base: &Base) -> Option<Expr> {
        let span = self.peek().span;
        if !self.eat("=") && !self.is("{") {
            return None;
        }
        if self.is_blender() {
            self.pass_over(span, "Blender's rules skip initializers");
            self.skip_until(&[";", ","]);
            return None;
        }
        let value = self.constructor_call(base).unwrap_or_else(|| self.value_until(&[";", ","]));
        let span = value.span;
        Some(self.node(ExprKind::Unary(Unary::Wrapping, Box::new(value)), span))
    }
}

fn member_pointer(span: Span) -> Fault {
    Fault::new(span, "a pointer to a member cannot be stored: compilers give it different sizes")
        .help("use an enum or an index that says which member is meant")
}
