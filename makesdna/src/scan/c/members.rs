//! The declarations inside a struct: which of them take up room, and which are passed over.

use super::cursor::{Parse, Parser};
use super::declarator::Declarator;
use super::specifier::{Attributes, Defined};
use super::structs::{SKIP_HELP, unknown_macro};
use crate::diagnostic::Fault;
use crate::expr::{Base, Expr, ExprKind, Layer, Unary};
use crate::lexer::{Kind, Token};
use crate::rules::Rules;
use crate::schema::{CName, Doc, Member, Name, Struct};
use crate::source::{Span, room_for};

impl Parser<'_, '_, '_> {
    pub fn members(&mut self, entry: &mut Struct) {
        let open = self.bump();
        let mut packed_members = Vec::new();
        entry.members.reserve_exact(room_for::<Member>(self.count_members()));
        while !self.eat("}") {
            if self.at_end() {
                entry.faults.push(Fault::new(open.span, "this struct is never closed").help("add `};`"));
                return;
            }
            let start = self.position;
            if let Err(fault) = self.member_declaration(entry, &mut packed_members) {
                entry.faults.push(fault);
                self.position = self.position.max(start + 1);
                while !self.at_end() && !self.is("}") && self.skip_tree()[0].text != ";" {}
            }
        }
        entry.faults.extend(packed_members.into_iter().map(|span| {
            Fault::new(span, "one member cannot be packed alone")
                .help("pack the whole struct, and keep the other members in place with `char _pad[N];`")
        }));
    }

    /// About how many members follow, so that their list need not grow.
    fn count_members(&self) -> usize {
        let texts = (0..).map(|at| self.ahead(at).text).take_while(|text| !matches!(*text, "{" | "}" | ""));
        texts.filter(|text| matches!(*text, ";" | ",")).count()
    }

    fn member_declaration(&mut self, entry: &mut Struct, packed: &mut Vec<Span>) -> Parse<()> {
        let first = *self.peek();
        if self.constructor(entry) {
            self.skip_function(first.span);
            return Ok(());
        }
        match first.text {
            ";" | "#" => self.position += 1,
            "public" | "private" | "protected" if self.ahead(1).text == ":" => self.position += 2,
            "DNA_DEFINE_CXX_METHODS" => _ = (self.bump(), self.skip_tree()),
            "static" | "inline" | "constexpr" if self.constant_declaration() => {}
            "constexpr" | "consteval" => self.skip_function(first.span),
            "virtual" => {
                let fault = Fault::new(first.span, "a struct with virtual functions has a hidden pointer");
                return Err(fault.help(format!("remove `virtual`, or, {SKIP_HELP}")));
            }
            "typedef" | "using" => self.item()?,
            "static" | "static_assert" | "_Static_assert" | "~" => self.skip_function(first.span),
            // C has none of these keywords, so there they may name a type.
            "friend" | "template" | "inline" | "explicit" | "operator"
                if !matches!(self.ahead(2).text, ";" | "[") =>
            {
                self.skip_function(first.span);
            }
            _ => return self.data_members(entry, packed),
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

    fn data_members(&mut self, entry: &mut Struct, packed: &mut Vec<Span>) -> Parse<()> {
        let (first, count) = (*self.peek(), entry.members.len());
        if first.kind == Kind::Word
            && self.ahead(1).text == "("
            && !first.text.contains(char::is_lowercase)
            && self.ahead(2).text != "*"
        {
            return Err(unknown_macro(&first));
        }
        let mut attributes = Attributes::default();
        let mut specifier = self.specifier(&mut attributes)?;
        if self.is(";") && matches!(first.text, "struct" | "union" | "enum" | "class") {
            self.bump();
            return match specifier.anonymous {
                Some(Defined::Struct(_)) if first.text == "struct" => {
                    Err(Fault::new(first.span, "this member has no name")
                        .help("name it, as in `struct { ... } name;`, or move its members out"))
                    .inspect_err(|_| self.position -= 1)
                }
                _ => Ok(()),
            };
        }
        loop {
            let declarator = self.declarator(&mut attributes)?;
            if self.previous().text == "operator" && !matches!(self.peek().text, ";" | ",") {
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
            if self.is(":") {
                let span = declarator.name.map_or(first.span, |name| name.span).to(self.ahead(1).span);
                return Err(Fault::new(
                    span,
                    "a bit-field cannot be stored: compilers place bits differently",
                )
                .help("use a whole integer, with constants for its bits"));
            }
            let name = declarator.name.ok_or_else(|| self.unexpected("a member name"))?.name();
            if let Some(defined) = specifier.anonymous.take() {
                let made_up = format!("{}_{}", self.owner_name(entry), name.text);
                self.name_anonymous(defined, Name { text: made_up.clone(), span: name.span });
                if let Defined::Struct(index) = defined {
                    self.scan.schema.structs[index].c_name = CName::Unnameable;
                }
                specifier.ty.base = Base::Named(made_up);
            }
            let (ty, default) =
                (declarator.apply(&specifier.ty), self.member_default(&specifier.ty.base).map(Box::new));
            let continues = entry.members.len() > count;
            let split = matches!(self.scan.rules, Rules::Blender(release) if release.splits_at_space)
                && self.scan.sources.file(name.span.file).text[name.span.end as usize..].starts_with(" [");
            let (stored_as, doc) = (None, Doc::None);
            entry.members.push(Member {
                name,
                stored_as,
                doc,
                ty,
                default,
                required: false,
                skipped: false,
                continues,
                split,
            });
            if !self.eat(",") {
                break;
            }
        }
        self.expect(";")?;
        let doc = Doc::Comment(first.span.to(self.previous().span));
        entry.members[count].stored_as = self.stored_as(&doc);
        entry.members[count..].iter_mut().for_each(|member| member.doc = doc.clone());
        entry.faults.extend(attributes.unsupported);
        packed.extend(attributes.packed);
        Ok(())
    }

    /// The name of the struct being read. One without a tag has it after its closing brace.
    fn owner_name(&mut self, entry: &Struct) -> String {
        if !entry.name.text.is_empty() {
            return entry.name.text.clone();
        }
        let (resume, mut parts) = (self.position, Vec::new());
        // A struct that is itself an unnamed member takes the names of all that enclose it.
        for _ in 0..self.depth {
            self.skip_until(&[]);
            self.bump();
            self.attributes(&mut Attributes::default());
            parts.extend(self.word().map(|name| name.text));
        }
        self.position = resume;
        parts.reverse();
        parts.join("_")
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
