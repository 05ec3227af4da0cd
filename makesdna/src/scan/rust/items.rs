//! The structs, unions, enums, aliases, constants and imports of a Rust file.

use syn::ext::IdentExt;
use syn::{Fields, GenericParam, Item, UseTree};

use super::File;
use super::attributes::Attributes;
use crate::diagnostic::Fault;
use crate::expr::{Argument, Base, Path, PathKind};
use crate::schema::{
    Alias, Constant, ConstantType, Enum, EnumItem, EnumStorage, Import, Member, Name, Opaque, Parameter,
    Rare, Reason, Role, Schema, Struct, Syntax,
};
use crate::source::Span;
use crate::target::Cfg;

pub(crate) const CFG_IS_OFF: &str = "its `cfg` does not hold";

pub(super) struct Items<'a> {
    pub file: File,
    pub schema: &'a mut Schema,
    pub cfg: &'a Cfg,
}

impl Items<'_> {
    /// What a file outside the list holds matters only once a stored struct uses it.
    pub fn report(&mut self, fault: Fault) {
        if self.schema.listed.contains_key(&self.file.id) {
            self.schema.faults.push(fault);
        }
    }

    pub fn add(&mut self, item: &Item) {
        let (attributes, name) = match item {
            Item::Struct(item) => (&item.attrs, self.file.name(&item.ident)),
            Item::Union(item) => (&item.attrs, self.file.name(&item.ident)),
            Item::Enum(item) => (&item.attrs, self.file.name(&item.ident)),
            Item::Const(item) => (&item.attrs, self.file.name(&item.ident)),
            Item::Type(item) => (&item.attrs, self.file.name(&item.ident)),
            Item::Use(item) => {
                (&item.attrs, Name { text: String::new(), span: self.file.at(item.use_token.span) })
            }
            _ => return self.schema.passed_over.push((self.file.span(item), "it declares no type")),
        };
        let (mut attributes, scope) = (self.attributes(attributes), self.file.scope);
        match item {
            _ if !attributes.enabled => self.schema.passed_over.push((name.span, CFG_IS_OFF)),
            Item::Struct(_) | Item::Union(_) | Item::Enum(_) if attributes.skip => {
                self.opaque(name, attributes.stored_as, Reason::MarkedInRust);
            }
            Item::Struct(item) => {
                self.structure(name, attributes, &item.generics, &Vec::from_iter(&item.fields), false)
            }
            Item::Union(item) => {
                self.structure(name, attributes, &item.generics, &Vec::from_iter(&item.fields.named), true)
            }
            Item::Enum(item) => self.enumeration(name, attributes, item),
            Item::Use(item) => {
                let root = if item.leading_colon.is_some() { "::" } else { "" };
                self.imports(&item.tree, root, name.span);
            }
            Item::Const(_) if name.text == "_" => {
                self.schema.passed_over.push((name.span, "an unnamed constant"))
            }
            Item::Const(item) => {
                let ty = match &*item.ty {
                    syn::Type::Path(path) if path.path.is_ident("usize") => ConstantType::Length,
                    syn::Type::Path(path) if path.path.is_ident("isize") => ConstantType::Offset,
                    syn::Type::Reference(_) => ConstantType::Inferred,
                    ty => ConstantType::Stored(self.file.ty(ty)),
                };
                let (doubt, value) =
                    (self.check_plain(&mut attributes, "a constant"), self.file.expression(&item.expr));
                let (syntax, doc) = (Syntax::Rust, attributes.doc);
                self.schema.constants.push(Constant { name, scope, syntax, doc, ty, value, doubt });
            }
            Item::Type(item) => {
                let (doubt, parameters) =
                    (self.check_plain(&mut attributes, "an alias"), self.parameters(&item.generics));
                self.schema.aliases.push(Alias {
                    name,
                    scope,
                    doc: attributes.doc,
                    parameters,
                    ty: self.file.ty(&item.ty),
                    doubt,
                });
            }
            _ => {}
        }
    }

    /// Reports the options of something that takes none, and returns the guess in its `cfg`.
    fn check_plain(&mut self, attributes: &mut Attributes, place: &str) -> Option<Fault> {
        attributes.allow_only(&[], place);
        let (guesses, errors): (Vec<_>, Vec<_>) = attributes.faults.drain(..).partition(Fault::is_warning);
        errors.into_iter().for_each(|fault| self.report(fault));
        guesses.into_iter().next()
    }

    fn imports(&mut self, tree: &UseTree, prefix: &str, span: Span) {
        let joined = |last: &syn::Ident| match prefix.strip_suffix("::") {
            Some(module) if last == "self" => module.into(),
            _ => format!("{prefix}{}", last.unraw()),
        };
        let (text, name) = match tree {
            UseTree::Path(path) => {
                return self.imports(&path.tree, &format!("{prefix}{}::", path.ident.unraw()), span);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.imports(tree, prefix, span));
            }
            UseTree::Name(name) => {
                (joined(&name.ident), Some(crate::expr::last_part(&joined(&name.ident)).into()))
            }
            UseTree::Rename(rename) => (joined(&rename.ident), Some(rename.rename.unraw().to_string())),
            UseTree::Glob(_) => (prefix.trim_end_matches(':').into(), None),
        };
        let scope = self.file.scope;
        self.schema.imports.push(Import {
            scope,
            name,
            path: Path { text, scope, kind: PathKind::Rust },
            span,
        });
    }

    fn opaque(&mut self, name: Name, stored_as: Option<String>, reason: Reason) {
        self.schema.passed_over.push((name.span, reason.explain().0));
        self.schema.opaque.push(Opaque { name, scope: self.file.scope, stored_as, reason });
    }

    /// A type without a fixed layout. One that has `dna` options was surely meant to have one.
    fn unfixed(&mut self, name: Name, has_options: bool, reason: Reason) {
        let (cause, fix) = reason.explain();
        if has_options {
            self.report(
                Fault::new(name.span, format!("`{}` cannot be stored: {cause}", name.text))
                    .help(fix)
                    .shared(),
            );
        }
        self.opaque(name, None, reason);
    }

    fn parameters(&self, generics: &syn::Generics) -> Vec<Parameter> {
        let parameters = generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Type(ty) => {
                Some((&ty.ident, false, ty.default.as_ref().map(|(_, ty)| Argument::Type(self.file.ty(ty)))))
            }
            GenericParam::Const(value) => Some((
                &value.ident,
                true,
                value.default.as_ref().map(|(_, value)| Argument::Value(self.file.expression(value))),
            )),
            _ => None,
        });
        parameters
            .map(|(name, is_value, default)| Parameter { name: name.unraw().to_string(), is_value, default })
            .collect()
    }

    fn structure(
        &mut self,
        name: Name,
        mut attributes: Attributes,
        generics: &syn::Generics,
        fields: &[&syn::Field],
        is_union: bool,
    ) {
        let mut has_options = attributes.has_options();
        attributes.allow_only(&["default", "stored_as"], "a struct");
        attributes.check_unknown();
        let mut members = Vec::with_capacity(fields.len());
        for field in fields {
            let mut own = self.attributes(&field.attrs);
            has_options |= own.has_options();
            if own.skip {
                own.allow_only(&["skip"], "a skipped member, which is zero after loading");
            }
            attributes.faults.append(&mut own.faults);
            if own.enabled {
                members.push(self.member(field, members.len(), own, &attributes));
            }
        }
        let Attributes { doc, derives, helpers, pack, placement, stored_as, optional, faults, .. } =
            attributes;
        if members
            .last()
            .is_some_and(|last| last.ty.layers.is_empty() && matches!(last.ty.base, Base::Unsized(_)))
            && !has_options
        {
            return self.opaque(name, stored_as, Reason::Unsized);
        } else if !attributes.has_fixed_layout && faults.iter().all(Fault::is_warning) {
            return self.unfixed(name, has_options, Reason::NoRepr);
        } else if !attributes.has_fixed_layout {
            faults.into_iter().for_each(|fault| self.report(fault));
            return self.opaque(name, stored_as, Reason::NoRepr);
        }
        let parameters = self.parameters(generics);
        if !parameters.is_empty() {
            self.schema.passed_over.push((name.span, "it is generic, so only its instances are stored"));
        }
        self.schema.structs.push(Struct {
            name,
            scope: self.file.scope,
            is_union,
            stored_as,
            doc,
            parameters,
            members,
            pack,
            placement,
            derives,
            helpers,
            required: !optional,
            faults,
            ..Struct::default()
        });
    }

    fn member(
        &self,
        field: &syn::Field,
        position: usize,
        attributes: Attributes,
        owner: &Attributes,
    ) -> Member {
        let Attributes { doc, stored_as, replaces, default, optional, skip, unknown, .. } = attributes;
        let ty = self.file.ty(&field.ty);
        let name = match &field.ident {
            Some(name) => self.file.name(name),
            None => Name { text: format!("_{position}"), span: ty.span },
        };
        let default =
            default.or_else(|| field.default.as_ref().map(|(_, value)| self.file.expression(value)));
        let helpers: Vec<_> =
            unknown.into_iter().filter(|_| owner.has_own_derive).map(|helper| helper.text).collect();
        Member {
            doc,
            required: !(owner.optional || optional || skip || default.is_some()),
            default: default.map(Box::new),
            rare: (!helpers.is_empty() || stored_as.is_some() || !replaces.is_empty())
                .then(|| Box::new(Rare { stored_as, replaces, helpers, ..Rare::default() })),
            skipped: skip,
            ..Member::new(name, Role::Plain, ty)
        }
    }

    fn enumeration(&mut self, name: Name, mut attributes: Attributes, item: &syn::ItemEnum) {
        let storage = match attributes.repr_integer.take() {
            _ if item.variants.iter().any(|variant| !matches!(variant.fields, Fields::Unit)) => {
                return self.unfixed(name, attributes.has_options(), Reason::EnumWithData);
            }
            Some(integer) => EnumStorage::Declared(integer),
            None if attributes.has_fixed_layout => EnumStorage::Usual,
            None => return self.unfixed(name, attributes.has_options(), Reason::NoEnumRepr),
        };
        attributes.allow_only(&[], "an enum");
        attributes.check_unknown();
        let Attributes { doc, derives, placement, mut faults, .. } = attributes;
        faults.extend(placement.align.first().map(|align| {
            Fault::new(align.span, "an enum with `repr(align)` cannot be stored")
                .help("align a struct around it instead")
        }));
        let (mut items, mut default_item) = (Vec::new(), None);
        for variant in &item.variants {
            let mut own = self.attributes(&variant.attrs);
            own.allow_only(&[], "a variant");
            faults.append(&mut own.faults);
            if own.enabled {
                let value = variant.discriminant.as_ref().map(|(_, value)| self.file.expression(value));
                default_item = default_item.or(own.optional.then_some(items.len()));
                items.push(EnumItem { name: self.file.name(&variant.ident), doc: own.doc, value });
            }
        }
        let scope = self.file.scope;
        self.schema.enums.push(Enum {
            name,
            scope,
            doc,
            storage,
            items,
            scoped: true,
            default_item,
            derives,
            faults,
            ..Enum::default()
        });
    }
}
