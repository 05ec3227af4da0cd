//! The top level of a header: finds the declarations that matter and passes over the rest.

use std::hash::{Hash, Hasher};

use super::attributes::{Attributes, is_qualifier};
use super::cursor::{Parse, Parser};
use super::structs::unknown_macro;
use crate::diagnostic::Fault;
use crate::expr::{Base, PathKind};
use crate::hash::NameHasher;
use crate::lexer::{Kind, Token};
use crate::schema::{Doc, Import, Naming, Opaque, Reason, Schema, ScopeKind};

/// How many of each kind of declaration the schema has.
fn counts(schema: &Schema) -> [usize; 7] {
    let Schema { structs, enums, aliases, constants, opaque, scopes, imports, .. } = schema;
    [structs.len(), enums.len(), aliases.len(), constants.len(), opaque.len(), scopes.len(), imports.len()]
}

fn is_like_a_macro(word: &Token<'_>) -> bool {
    word.kind == Kind::Word
        && (word.text.starts_with("__") || (word.text.len() > 1 && !word.text.contains(char::is_lowercase)))
}

/// Whether a name has `PACK` or `PACKED` among its words.
fn speaks_of_packing(name: &str) -> bool {
    name.split('_')
        .any(|word| matches!(word.trim_end_matches(char::is_numeric), "PACK" | "PACKED" | "packed"))
}

impl<'s> Parser<'_, 's, '_> {
    pub fn items(&mut self) {
        // For each open brace, the scope and the length of `namespace` before it.
        let mut open = Vec::new();
        while !self.at_end() {
            let token = *self.peek();
            match token.text {
                _ if token.kind == Kind::SkipMarker => self.skip_next_struct = true,
                "namespace" if self.ahead(2).text != ";" => {
                    let outer = (self.scope, self.namespace.len());
                    self.open_namespace();
                    if self.is("{") {
                        open.push(outer);
                    } else {
                        self.scope = outer.0;
                        self.namespace.truncate(outer.1);
                    }
                }
                // Blender takes a struct at any depth; elsewhere only `extern "C" {` is looked into.
                "{" if self.is_blender() || self.previous().kind == Kind::Text => {
                    open.push((self.scope, self.namespace.len()))
                }
                "}" => {
                    let (scope, len) = open.pop().unwrap_or_default();
                    self.scope = scope;
                    self.namespace.truncate(len);
                }
                _ => {
                    let start = self.position;
                    let outcome = if self.is_blender() { self.blender_item() } else { self.distinct_item() };
                    // What a header outside the list holds matters only once a stored struct uses it.
                    let is_listed = |_: &Fault| self.scan.schema.is_listed(token.span);
                    if let Some(fault) = outcome.err().filter(is_listed) {
                        self.scan.schema.faults.push(fault);
                    }
                    if self.position > start {
                        continue;
                    }
                }
            }
            self.bump();
        }
    }

    /// From `namespace` to its `{`, or to the `;` of another name for one.
    fn open_namespace(&mut self) {
        let (mut is_inline, keyword) = (self.previous().text == "inline", self.bump());
        self.attributes(&mut Attributes::default());
        if self.ahead(1).text == "=" {
            let name = Some(self.bump().text.into());
            self.bump();
            let (path, scope) = (self.qualified_name().map(|text| self.path(text, PathKind::C)), self.scope);
            return self.scan.schema.imports.extend(path.map(|path| Import {
                scope,
                name,
                path,
                span: keyword.span,
            }));
        }
        while let Some(word) = self.word() {
            if word.text == "inline" {
                is_inline = true;
                continue;
            }
            let (parent, key) = (self.scope, (self.scope, word.text.to_owned()));
            if !self.scan.namespaces.contains_key(&key) {
                let scope = self.scan.schema.add_scope(word.text.into(), Some(parent), ScopeKind::Namespace);
                self.scan.namespaces.insert(key.clone(), scope);
                let path = self.path(word.text.into(), PathKind::C);
                self.scan.schema.imports.extend(is_inline.then_some(Import {
                    scope: parent,
                    name: None,
                    path,
                    span: word.span,
                }));
            }
            self.scope = self.scan.namespaces[&key];
            self.namespace.extend([word.text, "::"]);
            if !self.eat("::") {
                break;
            }
        }
        self.skip_until(&["{", ";"]);
    }

    /// Blender knows `struct NAME {` and enums, and no typedefs.
    fn blender_item(&mut self) -> Parse<()> {
        match self.peek().text {
            "struct" if self.ahead(1).kind == Kind::Word && self.ahead(2).text == "{" => {
                self.struct_specifier(&mut Attributes::default())?;
            }
            "struct" if self.ahead(1).text == "{" => self.pass_over(self.peek().span, "it has no tag"),
            "struct" if self.ahead(2).text == ";" => self.forward_declaration(),
            // An enum that cannot be read is no fault under these rules: Blender reads none of its items.
            "enum" => _ = self.enum_specifier(),
            "template" => self.template(),
            "(" if self.previous().kind == Kind::Word => {
                self.pass_over(self.previous().span, "a function or a macro")
            }
            _ => {}
        }
        Ok(())
    }

    /// A header without a guard can be read twice. What it declares the second time counts only if it differs.
    fn distinct_item(&mut self) -> Parse<()> {
        let (start, before) = (self.position, counts(&self.scan.schema));
        self.note_macro_before();
        let outcome = self.item();
        if counts(&self.scan.schema) != before {
            let mut hasher = NameHasher::default();
            (start..self.position)
                .map(|at| self.token_at(at))
                .for_each(|token| (token.text, token.pack).hash(&mut hasher));
            if !self.scan.declarations.insert((self.token_at(start).span, self.scope, hasher.finish())) {
                let (schema, [structs, enums, aliases, constants, opaque, scopes, imports]) =
                    (&mut self.scan.schema, before);
                schema.structs.truncate(structs);
                schema.enums.truncate(enums);
                schema.aliases.truncate(aliases);
                schema.constants.truncate(constants);
                schema.opaque.truncate(opaque);
                schema.scopes.truncate(scopes);
                schema.imports.truncate(imports);
            }
        }
        outcome
    }

    /// Keeps track of an undefined macro that stands right before a struct, or that seems to start packing.
    fn note_macro_before(&mut self) {
        let (token, starts_declaration) =
            (*self.peek(), self.position == 0 || matches!(self.previous().text, ";" | "}" | "{"));
        let is_keyword = is_qualifier(token.text)
            || token.text.trim_matches('_').starts_with("attribute")
            || matches!(
                token.text.trim_matches('_'),
                "typedef"
                    | "struct"
                    | "union"
                    | "extern"
                    | "static"
                    | "inline"
                    | "declspec"
                    | "thread"
                    | "alignas"
                    | "Alignas"
            );
        match token.kind {
            Kind::Word if is_keyword => {}
            Kind::Word if is_like_a_macro(&token) && starts_declaration && speaks_of_packing(token.text) => {
                let ends =
                    token.text.split('_').any(|word| matches!(word, "POP" | "END" | "RESTORE" | "RESET"));
                self.packing_macro = (!ends).then(|| unknown_macro(&token).guess());
                self.macro_before = None;
            }
            // These open `extern "C"` or a namespace, in a thousand libraries.
            Kind::Word
                if ["_DECLS", "EXTERN_C", "NAMESPACE"].iter().any(|part| token.text.contains(part)) => {}
            Kind::Word if starts_declaration || is_like_a_macro(&token) => {
                self.macro_before = Some(unknown_macro(&token).guess())
            }
            _ if token.text == "(" => {}
            _ => self.macro_before = None,
        }
        if self.macro_before.is_none() && matches!(token.text, "typedef" | "struct" | "union") {
            self.macro_before.clone_from(&self.packing_macro);
        }
    }

    pub fn item(&mut self) -> Parse<()> {
        let token = *self.peek();
        match token.text {
            "typedef" => self.typedef()?,
            "using" => self.using()?,
            "template" if self.ahead(1).text == "<" => self.template(),
            "struct" | "union" | "class" if self.ahead(2).text == ";" && self.ahead(1).kind == Kind::Word => {
                self.forward_declaration();
            }
            "struct" | "union" | "enum" | "class" => self.type_declaration(&mut Attributes::default())?,
            "__declspec" => {
                let mut attributes = Attributes::default();
                self.attributes(&mut attributes);
                if matches!(self.peek().text, "struct" | "union") {
                    self.type_declaration(&mut attributes)?;
                }
            }
            "static" | "const" | "constexpr" if self.constant_declaration() => {}
            "(" | "{" => return self.bracketed(),
            _ => return Ok(()),
        }
        self.macro_before = None;
        Ok(())
    }

    fn type_declaration(&mut self, attributes: &mut Attributes) -> Parse<()> {
        let keyword = *self.peek();
        let base = self.specifier(attributes)?.base;
        let (trailing, is_last) =
            (*self.peek(), matches!(self.ahead(1).text, ";" | "(") || self.ahead(1).kind == Kind::Word);
        let fault = match trailing.text {
            _ if !matches!(base, Base::Struct(_) | Base::Enum(_)) => return Ok(()),
            "struct" | "typedef" | "enum" | "" => Some(self.unexpected("`;`")),
            name if is_last && speaks_of_packing(name) => Some(unknown_macro(&trailing)),
            name if is_last && (is_like_a_macro(&trailing) || name.contains("align")) => {
                Some(unknown_macro(&trailing).guess())
            }
            _ => None,
        };
        match base {
            Base::Struct(index) if self.scan.schema.structs[index].naming == Naming::Anonymous => {
                self.pass_over(keyword.span, "it has neither a tag nor a typedef");
            }
            Base::Struct(index) => self.scan.schema.structs[index].faults.extend(fault),
            Base::Enum(index) => self.scan.schema.enums[index].faults.extend(fault),
            _ => {}
        }
        Ok(())
    }

    /// The parameters or the body of a function.
    fn bracketed(&mut self) -> Parse<()> {
        let (before, open) = (*self.previous(), *self.peek());
        let group = self.skip_tree();
        if open.text == "(" && before.kind == Kind::Word {
            if group.windows(3).any(|run| run[0].text == "struct" && run[1..].iter().any(|t| t.text == "{")) {
                return Err(unknown_macro(&before));
            }
            self.pass_over(before.span, "a function or a macro");
        }
        if !matches!(self.previous().text, ")" | "}") || (self.at_end() && group.len() == 1) {
            let fault = Fault::new(open.span, format!("this `{}` is never closed", open.text));
            return Err(fault.help("close it, or what follows cannot be read"));
        }
        Ok(())
    }

    fn forward_declaration(&mut self) {
        let doc = Doc::Comment(self.peek().span.to(self.ahead(2).span));
        if let Some(stored) = self.stored_as(&doc) {
            let (name, scope) = (self.ahead(1).name(), self.scope);
            self.scan.schema.opaque.push(Opaque {
                name,
                scope,
                stored_as: Some(stored),
                reason: Reason::OnlyDeclared,
            });
        }
        self.position += 2;
    }

    fn template(&mut self) {
        let keyword = self.bump();
        self.pass_over(keyword.span, "a template");
        self.skip_template_arguments();
        self.skip_declaration();
    }
}
