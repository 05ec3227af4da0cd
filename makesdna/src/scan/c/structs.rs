//! The bodies of structs and enums.

use super::cursor::{Parse, Parser};
use super::specifier::{Attributes, Defined};
use crate::diagnostic::Fault;
use crate::expr::Base;
use crate::lexer::{Kind, Token};
use crate::schema::{CName, Doc, Enum, EnumItem, EnumStorage, Name, Opaque, Region, RegionKind, Struct};
use crate::source::Span;

pub(super) const SKIP_HELP: &str = "to leave it out of the DNA, put two lines holding only `#` before it";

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
            let declared =
                |parser: &Self| parser.scan.schema.constants.len() + parser.scan.schema.enums.len();
            let before = declared(self);
            self.members(&mut entry);
            if declared(self) > before {
                // No other struct can have this for a name.
                let name = if tagged { entry.name.text.clone() } else { index.to_string() };
                let span = open.span.to(self.previous().span);
                self.scan.schema.regions.push(Region { name, span, kind: RegionKind::Struct });
            }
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
