//! The top level of a header: finds the declarations that matter and passes over the rest.

use super::cursor::{Parse, Parser};
use super::lexer::Kind;
use super::specifier::{Attributes, Defined};
use super::structs::unknown_macro;
use crate::diagnostic::Fault;
use crate::schema::{Alias, Base, CName, Constant, ConstantType, Doc, Opaque, Type};

impl Parser<'_, '_, '_> {
    pub fn items(&mut self) {
        // For each open brace, the length of `namespace` before it.
        let mut scopes = Vec::new();
        while !self.at_end() {
            let token = *self.peek();
            match token.text {
                _ if token.kind == Kind::SkipMarker => self.skip_next_struct = true,
                "namespace" if self.ahead(1).text == "{" || matches!(self.ahead(2).text, "{" | "::") => {
                    scopes.push(self.namespace.len());
                    self.bump();
                    while !self.is("{") && !self.at_end() {
                        let part = self.bump().text;
                        self.namespace.extend([part, if self.is("{") { "::" } else { "" }]);
                    }
                }
                // Blender takes a struct at any depth; elsewhere only `extern "C" {` is looked into.
                "{" if self.is_blender() || self.previous().kind == Kind::Text => {
                    scopes.push(self.namespace.len())
                }
                "}" => self.namespace.truncate(scopes.pop().unwrap_or(0)),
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
        let is_constant = matches!(self.peek().text, "const" | "constexpr")
            && self.ahead(2).text != "{"
            && self.ahead(3).text != "{";
        if is_constant
            && let Ok(specifier) = self.specifier(attributes)
            && let Ok(declarator) = self.declarator(attributes)
            && let Some(name) = declarator.name
            && self.eat("=")
        {
            let value = self.value_until(&[";", ","]);
            let ty = match declarator.apply(&specifier.ty) {
                Type { base: Base::Named(name), .. } if name == "size_t" => ConstantType::Length,
                ty @ Type { base: Base::Primitive(_), .. } if ty.layers.is_empty() => {
                    ConstantType::Stored(ty)
                }
                _ => ConstantType::Inferred,
            };
            let doc = Doc::Comment(first.to(self.peek().span));
            self.scan.schema.constants.push(Constant { name: name.name(), doc, ty, value, weak: true });
            self.skip_declaration();
            return true;
        }
        self.position = start;
        false
    }
}
