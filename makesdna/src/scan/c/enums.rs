//! Enums.

use super::attributes::Attributes;
use super::cursor::{Parse, Parser};
use crate::expr::{Adjustment, Base, PathKind, Type};
use crate::lexer::Kind;
use crate::schema::{Doc, Enum, EnumItem, EnumStorage, Name, Naming};

impl Parser<'_, '_, '_> {
    /// From `enum` to the end of the name or of the body.
    pub fn enum_specifier(&mut self) -> Parse<Base> {
        let (start, first) = (self.declaration_start(), self.position);
        let (keyword, mut attributes) = (self.bump(), Attributes::default());
        let scoped = self.eat("class") || self.eat("struct");
        self.attributes(&mut attributes);
        let is_defined_at = |at: usize| match self.ahead(at).text {
            ":" => self.ahead(at + 1).kind == Kind::Word || self.ahead(at + 1).text == "::",
            text => text == "{",
        };
        if !(is_defined_at(0) || is_defined_at(1) || (scoped && self.ahead(1).text == ";")) {
            return self.named_type(PathKind::Tag);
        }
        let name = self.word().map_or(Name { text: String::new(), span: keyword.span }, |tag| tag.name());
        self.declare_type(&name.text);
        let declared = if self.eat(":") { Some(self.specifier(&mut attributes)?) } else { None };
        let doc = Doc::Comment(start.to(self.peek().span));
        let mut items = Vec::new();
        if self.is("{") && !self.scan.reads_constants {
            self.pass_over(name.span, "the items of an enum");
            self.skip_tree();
        } else if self.eat("{") {
            items = self.enum_items()?;
        }
        self.attributes(&mut attributes);
        let mut effects = attributes.into_effects().unwrap_or_default();
        let storage = match (declared, &effects.adjustments[..]) {
            (Some(declared), _) => EnumStorage::Declared(declared),
            (_, &[Adjustment::Mode(bytes)]) => EnumStorage::AtLeast(bytes),
            _ if effects.placement.packed => EnumStorage::AtLeast(1),
            _ if scoped && !self.is_blender() => EnumStorage::Declared(Type::plain(
                Base::Primitive(dna_runtime::sdna::Primitive::I32),
                name.span,
            )),
            _ => EnumStorage::Usual,
        };
        let mut faults = Vec::from_iter(self.doubt(first..self.position + 1));
        faults.extend(effects.unsupported.take());
        faults.extend(effects.placement.align.first().map(|align| {
            crate::diagnostic::Fault::new(align.span, "compilers disagree on the alignment of an enum")
                .help("align the member instead")
        }));
        let naming = if name.text.is_empty() { Naming::Anonymous } else { Naming::Own };
        let (scope, syntax) = (self.scope, self.syntax);
        let enums = &mut self.scan.schema.enums;
        enums.push(Enum {
            name,
            naming,
            scope,
            syntax,
            doc,
            storage,
            items,
            scoped,
            faults,
            ..Enum::default()
        });
        Ok(Base::Enum(enums.len() - 1))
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
