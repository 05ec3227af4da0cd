//! Typedefs, `using`, and named constants.

use super::attributes::Attributes;
use super::cursor::{Parse, Parser};
use super::declarator::Declarator;
use super::structs::unknown_macro;
use crate::diagnostic::Fault;
use crate::expr::{Adjustment, Base, Expr, ExprKind, PathKind, Type};
use crate::lexer::Kind;
use crate::schema::{Alias, Constant, ConstantType, Doc, Import, Name, Naming};

impl<'s> Parser<'_, 's, '_> {
    pub fn using(&mut self) -> Parse<()> {
        let (first, keyword) = (self.position, self.bump());
        if self.ahead(1).text == "=" {
            let name = self.bump().name();
            self.bump();
            let ty = self.type_name()?;
            if !self.name_anonymous(&ty.base, name.clone(), Naming::Typedef) {
                self.add_alias(name, ty, Doc::Comment(keyword.span), first);
            }
            return Ok(());
        }
        let is_glob = self.eat("namespace") || self.eat("enum");
        if let Ok(text) = self.qualified_name()
            && self.is(";")
        {
            let path = self.path(text, PathKind::C);
            let name = (!is_glob).then(|| path.last().into());
            self.scan.schema.imports.push(Import { scope: self.scope, name, path, span: keyword.span });
        }
        self.skip_declaration();
        Ok(())
    }

    /// `first` is the position of its first token.
    fn add_alias(&mut self, name: Name, ty: Type, doc: Doc, first: usize) {
        self.declare_type(&name.text);
        let doubt = self.doubt(first..self.position);
        self.scan.schema.aliases.push(Alias {
            name,
            scope: self.scope,
            doc,
            parameters: Vec::new(),
            ty,
            doubt,
        });
    }

    pub fn typedef(&mut self) -> Parse<()> {
        let (first, keyword, mut shared) = (self.position, self.bump(), Attributes::default());
        let opaque_before = self.scan.schema.opaque.len();
        // `typedef PACKED struct {`.
        if self.peek().kind == Kind::Word
            && matches!(self.ahead(1).text, "struct" | "union")
            && !self.is_at_type()
        {
            self.macro_before = Some(unknown_macro(&self.bump()));
        }
        let mut base = self.specifier(&mut shared)?;
        if self.previous().text == "_Bool" && self.is(";") {
            let fault = Fault::new(self.previous().span, "`bool` is already defined by <stdbool.h>");
            return Err(fault.help("put this typedef inside `#ifndef bool`, or give it another name"));
        }
        let mut declarators = Vec::new();
        while !self.is(";") {
            let mut attributes = shared.clone();
            declarators.push((self.declarator(&mut attributes)?, attributes));
            if !self.eat(",") {
                break;
            }
        }
        if !self.is(";") && !matches!(base.base, Base::Struct(_) | Base::Enum(_)) {
            // Whatever this is, it is an error only if a member uses it, and then its name is unknown.
            self.pass_over(keyword.span, "a typedef that cannot be read");
            self.skip_declaration();
            return Ok(());
        }

        let plain = declarators.iter().find(|d| d.0.layers.is_empty()).and_then(|d| d.0.name);
        if let Some(token) = plain.or(declarators.first().and_then(|d| d.0.name)) {
            let mut name = token.name();
            name.text += if plain.is_some() { "" } else { "_target" };
            if let Base::Named(path) = &mut base.base
                && path.text.is_empty()
            {
                path.text.clone_from(&name.text);
                self.scan.schema.opaque[opaque_before..]
                    .iter_mut()
                    .for_each(|opaque| opaque.name = name.clone());
            }
            self.name_anonymous(
                &base.base,
                name,
                if plain.is_some() { Naming::Typedef } else { Naming::MadeUp },
            );
        }
        let end = self.expect(";");
        let doc = Doc::Comment(keyword.span.to(self.previous().span));
        for (declarator, attributes) in declarators {
            self.typedef_name(&base, declarator, attributes, &doc, first);
        }
        match (end, base.base) {
            (Err(fault), Base::Struct(index)) => self.scan.schema.structs[index].faults.push(fault),
            (Err(fault), Base::Enum(index)) => self.scan.schema.enums[index].faults.push(fault),
            _ => {}
        }
        Ok(())
    }

    fn typedef_name(
        &mut self,
        base: &Type,
        declarator: Declarator<'s>,
        attributes: Attributes,
        doc: &Doc,
        first: usize,
    ) {
        let Some(name) = declarator.name else { return };
        self.declare_type(name.text);
        let (schema, doubt) = (&self.scan.schema, self.doubt(first..self.position));
        let names_itself = declarator.layers.is_empty()
            && match &base.base {
                Base::Struct(index) => schema.structs[*index].name.text == name.text,
                Base::Enum(index) => schema.enums[*index].name.text == name.text,
                _ => base.path().is_some_and(|path| path.text == name.text),
            };
        let own = if let Base::Struct(index) = base.base
            && names_itself
        {
            Some(index)
        } else {
            None
        };
        own.inspect(|&index| self.scan.schema.structs[index].faults.extend(doubt));
        let effects = attributes.into_effects();
        let Some(mut effects) = effects.filter(|e| {
            e.unsupported.is_some() || !e.adjustments.is_empty() || !e.placement.align.is_empty()
        }) else {
            if !names_itself {
                self.add_alias(name.name(), declarator.apply(base), doc.clone(), first);
            }
            return;
        };
        if let Some(entry) = own
            .map(|index| &mut self.scan.schema.structs[index])
            .filter(|entry| entry.naming == Naming::Typedef)
        {
            entry.typedef_align.clone_from(&effects.placement.align);
            entry.faults.extend(effects.unsupported.clone());
        }
        let ty = declarator.apply(&effects.adjust(base));
        let ty = effects.placement.align.into_iter().map(Adjustment::Aligned).fold(ty, Type::adjusted);
        self.add_alias(name.name(), ty, doc.clone(), first);
    }

    /// Takes `static const int N = 4;` and its like. Moves nowhere if this is something else.
    pub fn constant_declaration(&mut self) -> bool {
        let start = self.position;
        while self.eat("static") || self.eat("inline") {}
        let defines_type = matches!(self.ahead(1).text, "struct" | "union" | "enum" | "class")
            && (self.ahead(2).text == "{" || self.ahead(3).text == "{");
        let count = self.scan.schema.constants.len();
        if matches!(self.peek().text, "const" | "constexpr") && !defines_type {
            while self.eat("constexpr") || self.eat("static") || self.eat("inline") {}
            if let Ok(base) = self.specifier(&mut Attributes::default()) {
                while self.constant(&base, start) && self.eat(",") {}
            }
        }
        let found = self.scan.schema.constants.len() > count;
        if found {
            self.skip_declaration()
        } else {
            self.position = start
        }
        found
    }

    /// Takes one name and its value. `first` is the position of the declaration.
    fn constant(&mut self, base: &Type, first: usize) -> bool {
        let Ok(declarator) = self.declarator(&mut Attributes::default()) else { return false };
        let Some(name) = declarator.name.filter(|name| !declarator.is_function() && name.text != "operator")
        else {
            return false;
        };
        if !self.eat("=") && !self.is("{") {
            return false;
        }
        let (mut value, declared) = (self.value_until(&[";", ","]), declarator.apply(base));
        let type_name = declared.path().map(|path| path.last());
        if let ExprKind::List(items, _) = &mut value.kind
            && declared.layers.is_empty()
            && !matches!(declared.base, Base::Struct(_))
            && type_name.is_none_or(|name| name.ends_with("_t") || name == "auto")
            && items.len() < 2
        {
            value = items.pop().map_or(Expr::integer(0, value.span), |item| item.1);
        }
        let ty = match (type_name, &declared.base) {
            _ if !declared.layers.is_empty() => ConstantType::Inferred,
            (Some("size_t"), _) => ConstantType::Length,
            (Some("auto"), _) => ConstantType::Inferred,
            (_, Base::Primitive(_)) => ConstantType::Stored(declared),
            _ if matches!(value.kind, ExprKind::List(..) | ExprKind::Text(_)) => ConstantType::Inferred,
            _ => {
                let span = value.span;
                value = self.node(ExprKind::Cast(Box::new(declared), Box::new(value)), span);
                ConstantType::Inferred
            }
        };
        let (doc, doubt) = (
            Doc::Comment(self.token_at(first).span.to(self.peek().span)),
            self.doubt(first..self.position + 1),
        );
        let (scope, syntax) = (self.scope, self.syntax);
        self.scan.schema.constants.push(Constant { name: name.name(), scope, syntax, doc, ty, value, doubt });
        true
    }
}
