//! The top level of a header: finds the declarations that matter and passes over the rest.

use super::cursor::{Parse, Parser};
use super::specifier::{Attributes, Defined};
use super::structs::unknown_macro;
use crate::diagnostic::Fault;
use crate::expr::{Base, Expr, ExprKind, Type};
use crate::lexer::Kind;
use crate::schema::{Alias, CName, Constant, ConstantType, Doc, Opaque, Region, RegionKind};
use crate::source::Span;

impl Parser<'_, '_, '_> {
    pub fn items(&mut self) {
        // For each open brace, the length of `namespace` before it, and where it is.
        let mut scopes = Vec::new();
        while !self.at_end() {
            let token = *self.peek();
            match token.text {
                _ if token.kind == Kind::SkipMarker => self.skip_next_struct = true,
                "namespace" if self.ahead(1).text == "{" || matches!(self.ahead(2).text, "{" | "::") => {
                    scopes.push((self.namespace.len(), token.span));
                    self.bump();
                    while !self.is("{") && !self.at_end() {
                        let part = self.bump().text;
                        self.namespace.extend([part, if self.is("{") { "::" } else { "" }]);
                    }
                }
                // Blender takes a struct at any depth; elsewhere only `extern "C" {` is looked into.
                "{" if self.is_blender() || self.previous().kind == Kind::Text => {
                    scopes.push((self.namespace.len(), token.span))
                }
                "}" => {
                    let (len, open) = scopes.pop().unwrap_or((0, token.span));
                    let closed = self.namespace.split_off(len.min(self.namespace.len()));
                    if let Some(name) = closed.strip_suffix("::") {
                        let (name, span) = (name.into(), open.to(token.span));
                        self.scan.schema.regions.push(Region { name, span, kind: RegionKind::Namespace });
                    }
                }
                _ => {
                    let start = self.position;
                    let outcome = if self.is_blender() { self.blender_item() } else { self.item() };
                    if let Err(fault) = outcome {
                        self.report(fault, token.span.file);
                    }
                    if self.position > start {
                        continue;
                    }
                }
            }
            self.bump();
        }
    }

    /// What a header outside the list holds matters only once a stored struct uses it.
    fn report(&mut self, fault: Fault, file: crate::source::FileId) {
        if self.scan.schema.headers.iter().any(|header| header.file == file) {
            self.scan.faults.push(fault);
        }
    }

    /// Blender knows `struct NAME {` and enums, and no typedefs.
    fn blender_item(&mut self) -> Parse<()> {
        match self.peek().text {
            "struct" if self.ahead(1).kind == Kind::Word && self.ahead(2).text == "{" => {
                self.struct_specifier(&mut None)?;
            }
            "struct" if self.ahead(1).text == "{" => self.pass_over(self.peek().span, "it has no tag"),
            "struct" if self.ahead(2).text == ";" => self.forward_declaration(),
            // An enum that cannot be read is no fault under these rules: Blender reads none of its items.
            "enum" => _ = self.enum_specifier(&mut None),
            "template" => self.template(),
            "(" if self.previous().kind == Kind::Word => {
                self.pass_over(self.previous().span, "a function or a macro")
            }
            _ => {}
        }
        Ok(())
    }

    pub fn item(&mut self) -> Parse<()> {
        let token = *self.peek();
        match token.text {
            "typedef" => self.typedef()?,
            "using" if self.ahead(2).text == "=" => {
                let (name, doc) = (self.ahead(1).name(), Doc::Comment(token.span));
                self.position += 3;
                let ty = self.type_name()?;
                self.scan.schema.aliases.push(Alias { name, doc, ty });
            }
            "using" => self.skip_declaration(),
            "template" if self.ahead(1).text == "<" => self.template(),
            "struct" | "union" | "class" if self.ahead(2).text == ";" => self.forward_declaration(),
            "struct" | "union" | "enum" | "class" => {
                let specifier = self.specifier(&mut Attributes::default())?;
                if let Some(Defined::Struct(index)) = specifier.anonymous {
                    self.scan.schema.structs.truncate(index);
                    self.pass_over(token.span, "it has neither a tag nor a typedef");
                }
                let trailing = *self.peek();
                if self.previous().text == "}"
                    && trailing.text.to_lowercase().contains("pack")
                    && self.ahead(1).text == ";"
                {
                    return Err(unknown_macro(&trailing));
                }
                if self.previous().text == "}" && matches!(trailing.text, "struct" | "typedef" | "enum" | "")
                {
                    return Err(self.unexpected("`;`"));
                }
            }
            "static" | "const" | "constexpr" if self.constant_declaration() => {}
            "(" | "{" => {
                let before = *self.previous();
                let group = self.skip_tree();
                if token.text == "(" && before.kind == Kind::Word {
                    if group
                        .windows(3)
                        .any(|run| run[0].text == "struct" && run[1..].iter().any(|t| t.text == "{"))
                    {
                        return Err(unknown_macro(&before));
                    }
                    self.pass_over(before.span, "a function or a macro");
                }
                if !matches!(self.previous().text, ")" | "}") || (self.at_end() && group.len() == 1) {
                    let fault = Fault::new(token.span, format!("this `{}` is never closed", token.text));
                    return Err(fault.help("close it, or what follows cannot be read"));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn forward_declaration(&mut self) {
        let doc = Doc::Comment(self.peek().span.to(self.ahead(2).span));
        if let Some(stored) = self.stored_as(&doc) {
            let name = self.ahead(1).name();
            self.scan.schema.opaque.push(Opaque { name, stored_as: Some(stored), reason: None });
        }
        self.position += 2;
    }

    fn template(&mut self) {
        let keyword = self.bump();
        self.pass_over(keyword.span, "a template");
        self.skip_template_arguments();
        self.skip_declaration();
    }

    fn typedef(&mut self) -> Parse<()> {
        let (keyword, mut attributes) = (self.bump(), Attributes::default());
        let opaque_before = self.scan.schema.opaque.len();
        let mut specifier = self.specifier(&mut attributes)?;
        let defines = self.previous().text == "}";
        if self.previous().text == "_Bool" && self.is(";") {
            let fault = Fault::new(self.previous().span, "`bool` is already defined by <stdbool.h>");
            return Err(fault.help("put this typedef inside `#ifndef bool`, or give it another name"));
        }
        let mut declarators = Vec::new();
        while !self.is(";") {
            declarators.push(self.declarator(&mut attributes)?);
            if !self.eat(",") {
                break;
            }
        }
        if !self.is(";") && !defines && specifier.anonymous.is_none() {
            // Whatever this is, it is an error only if a member uses it, and then its name is unknown.
            self.pass_over(keyword.span, "a typedef that cannot be read");
            self.skip_declaration();
            return Ok(());
        }

        let plain = declarators.iter().find(|d| d.layers.is_empty()).and_then(|d| d.name);
        if let Some(token) = plain.or(declarators.first().and_then(|d| d.name))
            && matches!(&specifier.ty.base, Base::Named(tag) if tag.is_empty())
        {
            let mut name = token.name();
            name.text += if plain.is_some() { "" } else { "_target" };
            specifier.ty.base = Base::Named(name.text.clone());
            match specifier.anonymous {
                Some(defined) => self.name_anonymous(defined, name),
                None => {
                    self.scan.schema.opaque[opaque_before..].iter_mut().for_each(|o| o.name = name.clone())
                }
            }
            if let (None, Some(Defined::Struct(index))) = (plain, specifier.anonymous) {
                self.scan.schema.structs[index].c_name = CName::Unnameable;
            }
        }
        let end = self.expect(";");
        let doc = Doc::Comment(keyword.span.to(self.previous().span));
        for declarator in declarators {
            let Some(name) = declarator.name else { continue };
            let mut ty = declarator.apply(&specifier.ty);
            let names_itself =
                ty.layers.is_empty() && matches!(&ty.base, Base::Named(tag) if tag == name.text);
            if let Some(fault) = &attributes.unsupported {
                if names_itself {
                    return Err(fault.clone());
                }
                ty = Type::plain(Base::Unstorable(fault.clone()), ty.span);
            }
            if !names_itself {
                self.scan.schema.aliases.push(Alias { name: name.name(), doc: doc.clone(), ty });
            }
        }
        end
    }

    /// Takes `static const int N = 4;` and its like. Moves nowhere if this is something else.
    pub fn constant_declaration(&mut self) -> bool {
        let (start, first, attributes) = (self.position, self.peek().span, &mut Attributes::default());
        while self.eat("static") || self.eat("inline") {}
        let defines_type = matches!(self.ahead(1).text, "struct" | "union" | "enum" | "class")
            && (self.ahead(2).text == "{" || self.ahead(3).text == "{");
        let count = self.scan.schema.constants.len();
        if matches!(self.peek().text, "const" | "constexpr") && !defines_type {
            while self.eat("constexpr") || self.eat("static") || self.eat("inline") {}
            if let Ok(specifier) = self.specifier(attributes) {
                while self.constant(&specifier.ty, first) && self.eat(",") {}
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

    /// Takes one name and its value.
    fn constant(&mut self, base: &Type, first: Span) -> bool {
        let Ok(declarator) = self.declarator(&mut Attributes::default()) else { return false };
        let Some(name) = declarator.name.filter(|name| !declarator.is_function() && name.text != "operator")
        else {
            return false;
        };
        if !self.eat("=") && !self.is("{") {
            return false;
        }
        let (mut value, declared) = (self.value_until(&[";", ","]), declarator.apply(base));
        if let ExprKind::List(items, _) = &mut value.kind
            && declared.layers.is_empty()
            && !matches!(&declared.base, Base::Named(name) if !name.ends_with("_t") && name != "auto")
            && items.len() < 2
        {
            value = items.pop().map_or(Expr::integer(0, value.span), |item| item.1);
        }
        let ty = match &declared.base {
            _ if !declared.layers.is_empty() => ConstantType::Inferred,
            Base::Named(name) if name == "size_t" => ConstantType::Length,
            Base::Primitive(_) => ConstantType::Stored(declared),
            Base::Named(name) if name == "auto" => ConstantType::Inferred,
            _ if matches!(value.kind, ExprKind::List(..) | ExprKind::Text(_)) => ConstantType::Inferred,
            _ => {
                let span = value.span;
                value = self.node(ExprKind::Cast(Box::new(declared), Box::new(value)), span);
                ConstantType::Inferred
            }
        };
        let doc = Doc::Comment(first.to(self.peek().span));
        self.scan.schema.constants.push(Constant { name: name.name(), doc, ty, value, weak: true });
        true
    }
}
