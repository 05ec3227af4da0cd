//! The structs, enums, aliases and constants of a Rust header.

use syn::{Fields, Item};

use super::File;
use super::attributes::Attributes;
use crate::diagnostic::Fault;
use crate::expr::{Base, Type};
use crate::schema::{
    Alias, Constant, ConstantType, Enum, EnumItem, EnumStorage, Member, Name, Opaque, Schema, Struct,
};

pub(super) struct Items<'a> {
    pub file: File,
    pub schema: &'a mut Schema,
    pub faults: &'a mut Vec<Fault>,
}

impl Items<'_> {
    pub fn add(&mut self, item: &Item) {
        let file = self.file;
        match item {
            Item::Struct(item) => self.structure(item),
            Item::Enum(item) => self.enumeration(item),
            Item::Const(item) if item.ident == "_" => {
                self.schema.passed_over.push((file.span(&item.ident), "an unnamed constant"))
            }
            Item::Const(item) => self.constant(item),
            Item::Type(item) => {
                let (name, doc) =
                    (file.name(&item.ident), self.plain_attributes(&item.attrs, "an alias").doc);
                self.faults.extend(generics(file, &item.generics, &name));
                self.schema.aliases.push(Alias { name, doc, ty: file.ty(&item.ty) });
            }
            Item::Use(item) => {
                self.schema.passed_over.push((file.span(item), "all headers share one namespace"))
            }
            Item::Union(item) => {
                let (name, attributes) = (file.name(&item.ident), file.attributes(&item.attrs));
                if !self.skipped(&name, &attributes) {
                    let fault = file.fault(
                        &item.union_token,
                        "a union cannot be stored: a file would not say which member is in use",
                    );
                    let faults = vec![
                        fault.help("use a struct with a member for each case, or mark it `#[dna(skip)]`"),
                    ];
                    self.schema.structs.push(Struct { name, faults, ..Struct::default() });
                }
            }
            Item::Impl(item) => self.faults.push(
                file.fault(&item.impl_token, "a header cannot hold an `impl`: it is scanned, not compiled")
                    .help("move it into your crate, after the `include!` of dna.rs"),
            ),
            Item::Mod(item) => self.faults.push(
                file.fault(&item.ident, "a header cannot hold a module")
                    .help("put its items in a header of their own, and add that to the include list"),
            ),
            _ => self.faults.push(
                file.fault(item, "a header holds only structs, enums, aliases and constants")
                    .help("move this into your crate, after the `include!` of dna.rs"),
            ),
        }
    }

    fn plain_attributes(&mut self, attributes: &[syn::Attribute], place: &str) -> Attributes {
        let mut attributes = self.file.attributes(attributes);
        attributes.allow_only(&[], place);
        self.faults.append(&mut attributes.faults);
        attributes
    }

    /// Records a `#[dna(skip)]` type. Nothing else about it is checked: it can only be pointed to.
    fn skipped(&mut self, name: &Name, attributes: &Attributes) -> bool {
        const REASON: &str = "it is marked `#[dna(skip)]`";
        if attributes.skip {
            self.schema.passed_over.push((name.span, REASON));
            let stored_as = attributes.stored_as.clone();
            self.schema.opaque.push(Opaque { name: name.clone(), stored_as, reason: Some(REASON) });
        }
        attributes.skip
    }

    fn structure(&mut self, item: &syn::ItemStruct) {
        let (name, mut attributes) = (self.file.name(&item.ident), self.file.attributes(&item.attrs));
        if self.skipped(&name, &attributes) {
            return;
        }
        attributes.allow_only(&["default", "stored_as"], "a struct");
        let Attributes { doc, derives, pack, stored_as, optional, mut faults, .. } = attributes;
        if !attributes.repr_c {
            let fault = Fault::new(
                name.span,
                format!("`{}` lacks `#[repr(C)]`, so its layout is not fixed", name.text),
            );
            faults.push(fault.help("add `#[repr(C)]`, or `#[dna(skip)]` if it is not stored"));
        }
        let generic = generics(self.file, &item.generics, &name);
        let mut members = Vec::new();
        match &item.fields {
            Fields::Unnamed(fields) => faults.push(
                self.file
                    .fault(fields, "a tuple struct cannot be stored: members are matched by name")
                    .help("name its members, or use a `type` alias"),
            ),
            _ if generic.is_some() => {}
            fields => members.extend(fields.iter().filter_map(|field| self.member(field, optional))),
        }
        faults.extend(generic);
        let required = !optional;
        self.schema.structs.push(Struct {
            name,
            stored_as,
            doc,
            members,
            pack,
            derives,
            required,
            faults,
            ..Struct::default()
        });
    }

    fn member(&mut self, field: &syn::Field, owner_is_optional: bool) -> Option<Member> {
        let (name, mut attributes) =
            (self.file.name(field.ident.as_ref()?), self.file.attributes(&field.attrs));
        if attributes.skip {
            attributes.allow_only(&["skip"], "a skipped member, which is zero after loading");
        }
        let Attributes { doc, stored_as, default, optional, skip, faults, .. } = attributes;
        self.faults.extend(faults);
        let default =
            default.or_else(|| field.default.as_ref().map(|(_, value)| self.file.expression(value)));
        let required = !(owner_is_optional || optional || skip || default.is_some());
        Some(Member {
            name,
            stored_as,
            doc,
            ty: self.file.ty(&field.ty),
            default: default.map(Box::new),
            required,
            skipped: skip,
            continues: false,
            split: false,
        })
    }

    fn enumeration(&mut self, item: &syn::ItemEnum) {
        let (name, mut attributes) = (self.file.name(&item.ident), self.file.attributes(&item.attrs));
        if self.skipped(&name, &attributes) {
            return;
        }
        attributes.allow_only(&[], "an enum");
        self.faults.extend(attributes.faults.into_iter().chain(generics(self.file, &item.generics, &name)));
        let storage = attributes.repr_integer.map_or_else(
            || {
                let fault =
                    Fault::new(name.span, format!("`{}` does not say how many bytes it has", name.text));
                self.faults.push(fault.help("add `#[repr(u8)]`, or another integer type"));
                EnumStorage::AtLeast(4)
            },
            |integer| EnumStorage::Declared(Type::plain(Base::Primitive(integer), name.span)),
        );
        let (mut items, mut default_item) = (Vec::new(), None);
        for (position, variant) in item.variants.iter().enumerate() {
            let (name, attributes) =
                (self.file.name(&variant.ident), self.plain_attributes(&variant.attrs, "a variant"));
            let value = variant.discriminant.as_ref().map(|(_, value)| self.file.expression(value));
            if !variant.fields.is_empty() {
                let fault = self.file.fault(&variant.fields, "a variant with data cannot be stored");
                self.faults.push(fault.help("keep the data in struct members beside the enum"));
            } else if value.is_none() {
                let fault = Fault::new(name.span, format!("`{}` needs an explicit value", name.text))
                    .label("inserting a variant above would change what old files mean");
                self.faults.push(fault.help(format!("write `{} = {position}`", name.text)));
            }
            default_item = default_item.or(attributes.optional.then_some(position));
            items.push(EnumItem { name, doc: attributes.doc, value });
        }
        let Attributes { doc, derives, .. } = attributes;
        self.schema.enums.push(Enum {
            name,
            doc,
            storage,
            items,
            scoped: true,
            default_item,
            derives,
            weak: false,
        });
    }

    fn constant(&mut self, item: &syn::ItemConst) {
        let ty = match &*item.ty {
            syn::Type::Path(path) if path.path.is_ident("usize") => ConstantType::Length,
            syn::Type::Path(path) if path.path.is_ident("isize") => ConstantType::Offset,
            syn::Type::Reference(_) => ConstantType::Inferred,
            ty => ConstantType::Stored(self.file.ty(ty)),
        };
        let (name, doc) = (self.file.name(&item.ident), self.plain_attributes(&item.attrs, "a constant").doc);
        self.schema.constants.push(Constant {
            name,
            doc,
            ty,
            value: self.file.expression(&item.expr),
            weak: false,
        });
    }
}

fn generics(file: File, generics: &syn::Generics, name: &Name) -> Option<Fault> {
    (!generics.params.is_empty()).then(|| {
        file.fault(generics, format!("`{}` is generic, but a stored type has one layout", name.text))
            .help("declare a separate type for each use")
    })
}
