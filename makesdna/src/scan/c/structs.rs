//! The heads and ends of structs and unions.

use super::attributes::Attributes;
use super::cursor::{Parse, Parser};
use crate::diagnostic::Fault;
use crate::expr::{Base, Path, PathKind, Type};
use crate::lexer::{Kind, Token};
use crate::schema::{Doc, Import, Member, Name, Naming, Opaque, Reason, Role, ScopeKind, Struct, Tail};
use crate::source::Span;

pub(super) const SKIP_HELP: &str = "to leave it out of the DNA, put two lines holding only `#` before it";

impl<'s> Parser<'_, 's, '_> {
    /// Where the declaration starts that the next keyword is in.
    pub fn declaration_start(&self) -> Span {
        if self.previous().text == "typedef" { self.previous().span } else { self.peek().span }
    }

    /// From `struct`, `union` or `class` to the end of the name or of the body. `outer` stands before that word.
    pub fn struct_specifier(&mut self, outer: &mut Attributes) -> Parse<Base> {
        let (start, first) = (self.declaration_start(), self.position);
        let (keyword, mut attributes) = (self.bump(), Attributes::default());
        self.attributes(&mut attributes);
        let mut faults = Vec::from_iter(self.macros_before_tag().map(|name| unknown_macro(&name)));
        let is_defined_at = |at: usize| match self.ahead(at).text {
            ":" => self.ahead(at + 1).kind != Kind::Number,
            text => text == "{",
        };
        let is_final = self.ahead(1).text == "final" && is_defined_at(2);
        if !is_defined_at(0) && !is_defined_at(1) && !is_final {
            let base = self.named_type(PathKind::Tag)?;
            if self.is("{") && self.previous().text != ">" && !self.is_in_struct() {
                return Err(Fault::new(
                    self.previous().span,
                    "a struct that is defined outside its scope is not supported",
                )
                .help("define it inside the struct or namespace that declares it"));
            }
            return Ok(base);
        }
        let name = self.word().map_or(Name { text: String::new(), span: keyword.span }, |tag| tag.name());
        self.eat("final");
        let base =
            self.eat(":").then(|| self.base_class().map_err(|fault| faults.push(fault)).ok()).flatten();
        if !self.is("{") {
            self.skip_until(&["{", ";"]);
            self.is("{").then_some(()).ok_or_else(|| self.unexpected("a name or `{`"))?;
        }
        let doc = Doc::Comment(start.to(self.peek().span));
        let stored_as = self.stored_as(&doc);
        self.declare_type(&name.text);
        let reason = match keyword.text {
            _ if std::mem::take(&mut self.skip_next_struct) => Some(Reason::MarkedInC),
            "class" => Some(Reason::Class),
            _ => None,
        };
        if let Some(reason) = reason {
            self.skip_tree();
            self.pass_over(name.span, reason.explain().0);
            let base = Base::Named(self.path(name.text.clone(), PathKind::Tag));
            self.scan.schema.opaque.push(Opaque { name, scope: self.scope, stored_as, reason });
            return Ok(base);
        }

        faults.extend(self.macro_before.take());
        attributes.take_declared_align().into_iter().chain(outer.take_declared_align()).for_each(|align| {
            attributes.edit().placement.align.push(align);
        });
        let entry = Struct {
            naming: if name.text.is_empty() { Naming::Anonymous } else { Naming::Own },
            name,
            scope: self.scope,
            syntax: self.syntax,
            is_union: keyword.text == "union",
            stored_as,
            doc,
            namespace: self.namespace.clone(),
            faults,
            ..Struct::default()
        };
        Ok(Base::Struct(self.struct_definition(entry, base, attributes, first)))
    }

    /// Passes over the `API` of `struct API Name {` or `struct ALIGNED(8) Name {`, and returns the first such word.
    fn macros_before_tag(&mut self) -> Option<Token<'s>> {
        let (start, first) = (self.position, *self.peek());
        while self.word().is_some() {
            let has_arguments = self.is("(") && self.ahead(1).text != "*";
            if has_arguments {
                self.skip_tree();
            }
            let is_tag = self.peek().kind == Kind::Word && !self.is("final") && self.ahead(1).text == "{";
            // In a struct, `struct Point origin {...}` is a member with a default.
            let is_member = self.is_in_struct()
                && first.text.contains(char::is_lowercase)
                && !first.text.starts_with('_');
            if (is_tag && !is_member)
                || (has_arguments && self.is("{") && self.token_at(start + 1).text == "(")
            {
                return Some(first);
            }
        }
        self.position = start;
        None
    }

    fn base_class(&mut self) -> Parse<Member> {
        while matches!(self.peek().text, "public" | "protected" | "private") {
            self.bump();
        }
        let first = *self.peek();
        if first.text == "virtual" {
            return Err(
                Fault::new(first.span, "a virtual base has a hidden pointer").help("remove `virtual`")
            );
        }
        let ty = Type::plain(self.named_type(PathKind::C)?, first.span.to(self.previous().span));
        if self.is(",") {
            return Err(
                Fault::new(self.peek().span, "only one base can be stored").help("make the others members")
            );
        }
        Ok(Member::new(Name { text: "base".into(), span: ty.span }, Role::Base, ty))
    }

    /// From `{` to the attributes after `}`. `first` is the position of the keyword. Returns that in the schema.
    fn struct_definition(
        &mut self,
        mut entry: Struct,
        base: Option<Member>,
        mut attributes: Attributes,
        first: usize,
    ) -> usize {
        // Its place is taken first, so that it comes before the structs that are defined inside it.
        let (index, open) = (self.scan.schema.structs.len(), *self.peek());
        self.scan.schema.structs.push(Struct::default());
        let inner = self.scan.schema.add_scope(String::new(), Some(entry.scope), ScopeKind::Struct(index));
        (entry.inner, self.scope) = (Some(inner), inner);
        if let Some(base) = base {
            let import =
                |path: &Path| Import { scope: inner, name: None, path: path.clone(), span: base.ty.span };
            self.scan.schema.imports.extend(base.ty.path().map(import));
            entry.tail = Tail::Reused;
            entry.members.push(base);
        }
        self.members(&mut entry);
        self.scope = entry.scope;
        if let [base, others @ ..] = &mut entry.members[..] {
            while base.role == Role::Base && others.iter().any(|member| member.name.text == base.name.text) {
                base.name.text.push('_');
            }
        }
        if self.previous().pack != open.pack {
            let fault = Fault::new(entry.name.span, "`#pragma pack` changes inside this struct");
            entry.faults.push(fault.help("compilers disagree on that; move it before the struct"));
        }
        entry.pack = Some(open.pack.into()).filter(|&pack| pack != 0);
        self.attributes(&mut attributes);
        entry.faults.extend(self.doubt(first..self.position + 1));
        if let Some(effects) = attributes.into_effects() {
            (entry.placement, entry.microsoft_bits) = (effects.placement, effects.microsoft_bits);
            entry.faults.extend(effects.unsupported);
        }
        self.scan.schema.structs[index] = entry;
        index
    }

    /// Gives a struct or an enum that has no name yet this one. False if `base` is something else.
    pub fn name_anonymous(&mut self, base: &Base, name: Name, naming: Naming) -> bool {
        let schema = &mut self.scan.schema;
        let (slot, how) = match *base {
            Base::Struct(index) => {
                let entry = &mut schema.structs[index];
                (&mut entry.name, &mut entry.naming)
            }
            Base::Enum(index) => {
                let entry = &mut schema.enums[index];
                (&mut entry.name, &mut entry.naming)
            }
            _ => return false,
        };
        let is_anonymous = *how == Naming::Anonymous;
        if is_anonymous {
            (*slot, *how) = (name, naming);
        }
        is_anonymous
    }
}

/// A word where only a macro can stand.
pub(super) fn unknown_macro(name: &Token<'_>) -> Fault {
    if name.text == "_Atomic" {
        return Fault::new(name.span, "the layout of an `_Atomic` struct is the compiler's choice")
            .help("use the plain struct, or an atomic integer")
            .shared();
    }
    Fault::new(name.span, format!("`{}` looks like a macro, but is not defined", name.text))
        .help("it may change the layout: let the header that defines it be read, with `-I DIR` or\n`--system-includes`, or define it with `-D`")
        .shared()
}
