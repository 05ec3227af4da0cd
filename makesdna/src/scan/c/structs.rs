//! The bodies of structs and enums.

use super::cursor::{Parse, Parser};
use super::lexer::{Kind, Token};
use super::specifier::{Attributes, Defined};
use crate::diagnostic::Fault;
use crate::expr::{Expr, ExprKind, Unary};
use crate::rules::Rules;
use crate::schema::{Base, CName, Doc, Enum, EnumItem, EnumStorage, Member, Name, Opaque, Struct};
use crate::source::Span;

const SKIP_HELP: &str = "to leave it out of the DNA, put two lines holding only `#` before it";

impl<'s> Parser<'_, 's, '_> {
    /// From `struct`, `union` or `class` to the end of the name or of the body.
    pub fn struct_specifier(&mut self, anonymous: &mut Option<Defined>) -> Parse<Base> {
        let start = if self.previous().text == "typedef" { self.previous().span } else { self.peek().span };
        let (keyword, mut attributes) = (self.bump(), Attributes::default());
        self.attributes(&mut attributes);
        if self.peek().kind == Kind::Word && self.ahead(1).kind == Kind::Word && self.ahead(2).text == "{" {
            let unknown = self.bump();
            if self.eat("final") {
                return self.struct_definition(keyword, start, unknown.name(), attributes);
            }
            attributes.unsupported = Some(unknown_macro(&unknown));
        }
        if self.peek().kind == Kind::Word && !matches!(self.ahead(1).text, "{" | ":") {
            return self.named_type();
        }
        let name = self.word().map_or(Name { text: String::new(), span: keyword.span }, |tag| tag.name());
        if self.is(":") {
            let fault = Fault::new(self.peek().span, "inheritance cannot be stored");
            attributes.unsupported = Some(fault.help("make the base the struct's first member"));
            self.skip_until(&["{", ";"]);
        }
        if !self.is("{") {
            return Err(self.unexpected("a name or `{`"));
        }
        let (index, unnamed) = (self.scan.schema.structs.len(), name.text.is_empty());
        let base = self.struct_definition(keyword, start, name, attributes)?;
        if unnamed && self.scan.schema.structs.len() > index {
            *anonymous = Some(Defined::Struct(index));
        }
        Ok(base)
    }

    fn struct_definition(
        &mut self,
        keyword: Token<'s>,
        start: Span,
        name: Name,
        mut attributes: Attributes,
    ) -> Parse<Base> {
        let base = Base::Named(name.text.clone());
        let doc = Doc::Comment(start.to(self.peek().span));
        let stored_as = self.stored_as(&doc);
        let reason = match keyword.text {
            _ if std::mem::take(&mut self.skip_next_struct) => Some("it is marked to be skipped"),
            "class" => Some("it is a class"),
            _ => None,
        };
        if let Some(reason) = reason {
            self.skip_tree();
            self.pass_over(name.span, reason);
            self.scan.schema.opaque.push(Opaque { name, stored_as, reason: Some(reason) });
            return Ok(base);
        }

        let index = self.scan.schema.structs.len();
        let tagged = !name.text.is_empty();
        let c_name = CName::Declared { tagged, namespace: self.namespace.clone() };
        let mut entry = Struct { name, stored_as, doc, c_name, ..Struct::default() };
        // Its place is taken first, so that it comes before the structs that are defined inside it.
        self.scan.schema.structs.push(Struct::default());
        let open = *self.peek();
        if keyword.text == "union" {
            self.skip_tree();
            let fault = Fault::new(
                keyword.span,
                "a union cannot be stored: a file would not say which member is in use",
            );
            entry
                .faults
                .push(fault.help(format!(
                    "use a struct with a member for each case, or a byte array;\n{SKIP_HELP}"
                )));
        } else {
            self.members(&mut entry);
        }
        if self.previous().pack != open.pack {
            let fault = Fault::new(entry.name.span, "`#pragma pack` changes inside this struct");
            entry.faults.push(fault.help("compilers disagree on that; move it before the struct"));
        }
        self.attributes(&mut attributes);
        entry.pack = attributes.packed.map(|_| 1).or(Some(open.pack.into()).filter(|&pack| pack != 0));
        entry.faults.extend(attributes.unsupported);
        self.scan.schema.structs[index] = entry;
        Ok(base)
    }

    fn members(&mut self, entry: &mut Struct) {
        let open = self.bump();
        let mut packed_members = Vec::new();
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

    fn member_declaration(&mut self, entry: &mut Struct, packed: &mut Vec<Span>) -> Parse<()> {
        let first = *self.peek();
        let is_constructor =
            first.text == entry.name.text && self.ahead(1).text == "(" && self.ahead(2).text != "*";
        match first.text {
            ";" | "#" => self.position += 1,
            "public" | "private" | "protected" if self.ahead(1).text == ":" => self.position += 2,
            "DNA_DEFINE_CXX_METHODS" => _ = (self.bump(), self.skip_tree()),
            "static" if self.constant_declaration() => {}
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
            _ if is_constructor => self.skip_function(first.span),
            _ => return self.data_members(entry, packed),
        }
        Ok(())
    }

    fn skip_function(&mut self, span: Span) {
        self.pass_over(span, "it takes no room in the struct");
        self.skip_declaration();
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
        if self.is(";") && matches!(first.text, "struct" | "union" | "enum") {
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
            if declarator.is_function()
                || (self.previous().text == "operator" && !matches!(self.peek().text, ";" | ","))
            {
                self.skip_function(declarator.name.map_or(first.span, |name| name.span));
                return Ok(());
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
            let (ty, default) = (declarator.apply(&specifier.ty), self.member_default());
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

    fn member_default(&mut self) -> Option<Expr> {
        let span = self.peek().span;
        if !self.eat("=") && !self.is("{") {
            return None;
        }
        if self.is_blender() {
            self.pass_over(span, "Blender's rules skip initializers");
            self.skip_until(&[";", ","]);
            return None;
        }
        let value = self.value_until(&[";", ","]);
        let span = value.span;
        Some(Expr::new(ExprKind::Unary(Unary::Wrapping, Box::new(value)), span))
    }

    pub fn name_anonymous(&mut self, defined: Defined, name: Name) {
        match defined {
            Defined::Struct(index) => self.scan.schema.structs[index].name = name,
            Defined::Enum(index) => self.scan.schema.enums[index].name = name,
        }
    }

    /// From `enum` to the end of the name or of the body.
    pub fn enum_specifier(&mut self, anonymous: &mut Option<Defined>) -> Parse<Base> {
        let start = if self.previous().text == "typedef" { self.previous().span } else { self.peek().span };
        let (keyword, mut attributes) = (self.bump(), Attributes::default());
        let scoped = self.eat("class") || self.eat("struct");
        self.attributes(&mut attributes);
        let name = self.word().map_or(Name { text: String::new(), span: keyword.span }, |tag| tag.name());
        let base = Base::Named(name.text.clone());
        let mut declared = None;
        if self.is(":") && self.ahead(1).kind == Kind::Word {
            self.bump();
            declared = Some(self.specifier(&mut attributes)?.ty);
        } else if !self.is("{") {
            return Ok(base);
        }
        let doc = Doc::Comment(start.to(self.peek().span));
        let mut items = Vec::new();
        if self.is("{") && !self.scan.reads_constants {
            self.pass_over(name.span, "the items of an enum");
            self.skip_tree();
        } else if self.eat("{") {
            items = self.enum_items()?;
        }
        self.attributes(&mut attributes);
        let least = if attributes.packed.is_some() { 1 } else { 4 };
        let storage = declared.map_or(EnumStorage::AtLeast(least), EnumStorage::Declared);
        let enums = &mut self.scan.schema.enums;
        *anonymous = name.text.is_empty().then_some(Defined::Enum(enums.len()));
        enums.push(Enum {
            name,
            doc,
            storage,
            items,
            scoped,
            default_item: None,
            derives: Vec::new(),
            weak: true,
        });
        Ok(base)
    }

    fn enum_items(&mut self) -> Parse<Vec<EnumItem>> {
        let mut items = Vec::new();
        while !self.eat("}") {
            let name = self.word().ok_or_else(|| self.unexpected("an enum item"))?;
            self.attributes(&mut Attributes::default());
            let value = self.eat("=").then(|| self.value_until(&[",", "}"]));
            if !self.is("}") {
                self.expect(",")?;
            }
            let doc = Doc::Comment(name.span.to(self.previous().span));
            items.push(EnumItem { name: name.name(), doc, value });
        }
        Ok(items)
    }
}

pub(super) fn unknown_macro(name: &Token<'_>) -> Fault {
    Fault::new(name.span, format!("`{}` looks like a macro, but is not defined", name.text))
        .help("it may change the layout: list or include the header that defines it, or pass it with `-D`")
}
