//! A property's kind: inferred from its member, and checked against what its definition says.

use dna_runtime::sdna::{PointerKind, Primitive};

use super::Checker;
use super::model::{About, Behind, Kind, Property};
use super::options::Options;
use crate::diagnostic::Fault;
use crate::expr::Layer;
use crate::layout::{Leaf, Resolved};
use crate::scan::rust::File;
use crate::source::Span;

const OPTIONS: [&str; 14] = [
    "member",
    "bit",
    "mask",
    "invert",
    "items",
    "range",
    "soft_range",
    "step",
    "subtype",
    "unit",
    "read_only",
    "update",
    "get",
    "set",
];

const RESERVED: [&str; 7] = ["clone", "clone_from", "default", "eq", "fmt", "into", "ne"];

/// The last segment of a path type, and its one type argument.
pub(super) fn type_name(ty: &syn::Type) -> Option<(String, Option<&syn::Type>)> {
    let syn::Type::Path(path) = ty else { return None };
    let last = path.path.segments.last()?;
    let argument = match &last.arguments {
        syn::PathArguments::AngleBracketed(arguments) => {
            arguments.args.iter().find_map(|argument| match argument {
                syn::GenericArgument::Type(ty) => Some(ty),
                _ => None,
            })
        }
        _ => None,
    };
    Some((last.ident.to_string(), argument))
}

fn number_kind(primitive: Primitive) -> Kind {
    if primitive.is_float() { Kind::Float } else { Kind::Int }
}

impl Checker<'_> {
    pub(super) fn property(&mut self, dna: usize, file: File, field: &syn::Field) -> Result<Property, Fault> {
        let name = field.ident.as_ref().map(|ident| file.name(ident));
        let name =
            name.ok_or_else(|| file.fault(field, "a property needs a name").help("write `name: _`"))?;
        let (options, doc, span) =
            (Options::parse(file, &field.attrs, &OPTIONS, self.faults), file.doc(&field.attrs), name.span);
        if RESERVED.contains(&name.text.as_str()) {
            let fault = Fault::new(
                span,
                format!("an accessor named `{}` would hide the struct's own method", name.text),
            );
            return Err(fault.help(format!("give it another name, with `member = {}`", name.text)));
        }
        let is_inferred = matches!(field.ty, syn::Type::Infer(_));
        let mut property = if options.span("get").is_some() && !is_inferred {
            if let Some(span) = options.span("member") {
                return Err(Fault::new(span, "a property with a getter and a type of its own has no member")
                    .help("remove `member`, or make the type `_`"));
            }
            self.declared(About::new(name, &doc, ""), file, &field.ty)?
        } else {
            let (member, member_span) = options.word("member").unwrap_or_else(|| (name.text.clone(), span));
            let position = self.dna_field(dna, &member, member_span)?;
            let stored = &self.fields(dna)[position];
            let member_doc =
                stored.member.map(|at| self.schema.member(at).doc.text(self.sources)).unwrap_or_default();
            let mut property = self.inferred(About::new(name, &doc, &member_doc), &stored.ty)?;
            property.field = Some(position);
            if options.span("bit").or(options.span("mask")).is_some()
                && property.kind == Kind::Int
                && is_inferred
            {
                property.kind = Kind::Bool;
            } else if !is_inferred {
                let declared = self.declared(property.about.clone(), file, &field.ty)?;
                self.refine(&mut property, declared, file.span(&field.ty), &member)?;
            }
            self.read_default(&mut property, dna, position);
            property
        };
        if property.kind == Kind::Collection && property.target.is_none() {
            return Err(Fault::new(span, "a `ListBase` does not say what it lists")
                .help("give the property the type `Collection<Struct>`"));
        }
        self.apply_numbers(&mut property, &options)?;
        apply_access(&mut property, &options)?;
        check_default(&property)?;
        Ok(property)
    }

    fn inferred(&self, about: About, ty: &Resolved) -> Result<Property, Fault> {
        let span = about.name.span;
        let (dimensions, element) = ty.split();
        let mut property =
            Property { dimensions: dimensions.collect(), ..Property::new(about, Kind::Pointer) };
        let is_single = property.dimensions.is_empty();
        match (element, &ty.leaf, ty.pointer_kind()) {
            _ if ty.is_text() => (property.kind, property.dimensions) = (Kind::String, Vec::new()),
            ([], Leaf::Primitive(Primitive::Char), _) if !is_single => {
                (property.kind, property.text_len) = (Kind::String, property.dimensions.pop());
            }
            ([], Leaf::Bool, _) => property.kind = Kind::Bool,
            ([], &Leaf::Primitive(primitive), _) => {
                (property.kind, property.storage) = (number_kind(primitive), Some(primitive))
            }
            ([], &Leaf::Enum(index, _), _) => self.make_enum(&mut property, index),
            ([], &Leaf::Struct(inner), _)
                if is_single && self.schema.structs[inner].name.text == "ListBase" =>
            {
                (property.kind, property.behind) = (Kind::Collection, Some(Behind::ListNodes));
            }
            ([], &Leaf::Struct(inner), _) => {
                (property.kind, property.target) = (
                    if is_single { Kind::Struct } else { Kind::Collection },
                    Some(self.require_rna(inner, span)?),
                );
            }
            ([_], _, Some(PointerKind::Text)) => {
                (property.kind, property.behind) = (Kind::String, Some(Behind::Text))
            }
            (
                [_, Layer::Pointer(None | Some(PointerKind::Text))],
                Leaf::Primitive(Primitive::Char),
                Some(PointerKind::Array),
            ) if is_single => {
                (property.kind, property.behind) = (Kind::String, Some(Behind::TextPointers));
            }
            ([_], &Leaf::Struct(inner), Some(PointerKind::Array)) if is_single => {
                (property.kind, property.behind, property.target) =
                    (Kind::Collection, Some(Behind::Structs), Some(self.require_rna(inner, span)?));
            }
            ([_, rows @ ..], &Leaf::Primitive(primitive), Some(PointerKind::Array))
                if is_single && rows.iter().all(|row| matches!(row, Layer::Array(_))) =>
            {
                property.row = ty.inner().split().0.collect();
                if primitive == Primitive::Char && !rows.is_empty() {
                    (property.kind, property.text_len, property.behind) =
                        (Kind::String, property.row.pop(), Some(Behind::Texts));
                } else {
                    (property.kind, property.storage, property.behind) =
                        (number_kind(primitive), Some(primitive), Some(Behind::Numbers(primitive)));
                }
            }
            ([_], &Leaf::Struct(inner), Some(PointerKind::One)) if self.layout.structs[inner].is_some() => {
                (property.target, property.pointee) = (self.rna_of(inner), Some(inner));
            }
            ([_], Leaf::Void, _) => {}
            _ => {
                return Err(Fault::new(span, "no kind of property fits this member")
                    .help("compute one with `get = ...`, or leave it out"));
            }
        }
        Ok(property)
    }

    fn make_enum(&self, property: &mut Property, index: usize) {
        (property.kind, property.enumeration) = (Kind::Enum, Some(index));
        (property.storage, property.items) =
            (self.layout.enums[index].as_ref().map(|layout| layout.storage), self.enum_items(index));
    }

    pub(super) fn dna_enum(&self, name: &str) -> Option<usize> {
        self.schema
            .enums
            .iter()
            .zip(&self.layout.enums)
            .position(|(entry, layout)| entry.name.text == name && layout.is_some())
    }

    /// The DNA struct that an RNA struct's name, or a DNA struct's own, stands for.
    pub(super) fn named_struct(&self, file: File, ty: &syn::Type) -> Result<usize, Fault> {
        let name = type_name(ty).map(|(name, _)| name).unwrap_or_default();
        if let Some(owner) = self.impl_owner.filter(|_| name == "Self") {
            return Ok(owner);
        }
        let by_rna = self.structs.iter().find(|entry| entry.about.name.text == name).map(|entry| entry.dna);
        by_rna.map_or_else(|| self.dna_struct(&name, file.span(ty)).map(|found| found.0), Ok)
    }

    /// What a type in a definition or a signature says.
    pub(super) fn declared(&mut self, about: About, file: File, ty: &syn::Type) -> Result<Property, Fault> {
        let mut property = Property::new(about, Kind::String);
        let (name, argument) = match ty {
            syn::Type::Array(array) => {
                let len = usize::try_from(self.integer(file, &array.len)?).unwrap_or(0);
                let mut property = self.declared(property.about, file, &array.elem)?;
                if len == 0 || property.kind == Kind::String {
                    return Err(file
                        .fault(ty, "this array cannot be a property")
                        .help("use a nonempty array of numbers, bools, enums or pointers"));
                }
                property.dimensions.insert(0, len);
                return Ok(property);
            }
            syn::Type::Reference(text)
                if text.mutability.is_none()
                    && type_name(&text.elem).is_some_and(|(name, _)| name == "str") =>
            {
                return Ok(property);
            }
            _ => type_name(ty).unwrap_or_default(),
        };
        match (name.as_str(), argument, Primitive::from_rust_name(&name), self.dna_enum(&name)) {
            ("String", ..) => {}
            ("bool", ..) => property.kind = Kind::Bool,
            (_, _, Some(primitive), _) => {
                (property.kind, property.storage) = (number_kind(primitive), Some(primitive))
            }
            (_, _, _, Some(index)) => self.make_enum(&mut property, index),
            ("Enum", None, ..) => (property.kind, property.storage) = (Kind::Enum, Some(Primitive::I32)),
            ("Flags", None, ..) => (property.kind, property.storage) = (Kind::Flags, Some(Primitive::U32)),
            ("Ptr", Some(target), ..) => {
                let dna = self.named_struct(file, target)?;
                (property.kind, property.target, property.pointee) =
                    (Kind::Pointer, self.rna_of(dna), Some(dna));
            }
            ("Collection", Some(target), ..) => {
                (property.kind, property.target) = (
                    Kind::Collection,
                    Some(self.require_rna(self.named_struct(file, target)?, file.span(target))?),
                );
            }
            _ => {
                let help = "use `_`, `bool`, a number, `String`, an enum, `Enum`, `Flags`, an array, `Ptr<T>` or `Collection<T>`";
                let dna = self
                    .named_struct(file, ty)
                    .map_err(|_| file.fault(ty, "RNA has no such type").help(help))?;
                (property.kind, property.target) =
                    (Kind::Struct, Some(self.require_rna(dna, file.span(ty))?));
            }
        }
        Ok(property)
    }

    /// Applies a declared type to what the member gave, if it fits.
    fn refine(
        &self,
        property: &mut Property,
        declared: Property,
        span: Span,
        member: &str,
    ) -> Result<(), Fault> {
        let is_integer = matches!(property.kind, Kind::Int | Kind::Enum) && property.behind.is_none();
        let same_shape = declared.dimensions == property.dimensions;
        let same_target = property.target.is_none() || property.target == declared.target;
        let fits = match (declared.kind, property.kind) {
            (Kind::Bool | Kind::Flags | Kind::Enum, _) if is_integer => same_shape,
            (Kind::Int | Kind::Float, _) => {
                same_shape
                    && declared.storage.map(Primitive::rust_name)
                        == property.storage.map(Primitive::rust_name)
                    && property.behind.is_none()
            }
            // C does not tell a pointer to one struct from a pointer to an array of them.
            (Kind::Collection, Kind::Pointer) => same_shape && property.target == declared.target,
            (Kind::Collection, Kind::Collection) => same_target,
            (Kind::Pointer, Kind::Pointer) => {
                same_shape && (property.pointee.is_none() || property.pointee == declared.pointee)
            }
            (wanted, found) => wanted == found && same_shape && same_target,
        };
        if !fits {
            let shape: String = property.dimensions.iter().map(|len| format!("[{len}]")).collect();
            let storage = property
                .storage
                .map_or(String::new(), |storage| format!(" ({}{shape})", storage.rust_name()));
            return Err(Fault::new(span, format!("this type does not fit the member `{member}`"))
                .label(format!("the member gives a property of kind {:?}{storage}", property.kind))
                .help("write `_` to take the member's type, or convert with `get = ...` and `set = ...`"));
        }
        if (declared.kind, property.kind) == (Kind::Collection, Kind::Pointer) {
            property.behind = Some(Behind::Structs);
        }
        if !declared.items.is_empty() || matches!(declared.kind, Kind::Bool | Kind::Int) {
            property.items = declared.items;
        }
        (property.kind, property.target, property.pointee) =
            (declared.kind, declared.target, declared.pointee);
        Ok(())
    }

    fn read_default(&self, property: &mut Property, dna: usize, position: usize) {
        let (field, default) = (
            &self.fields(dna)[position],
            self.layout.structs[dna].as_ref().and_then(|layout| layout.default.as_deref()),
        );
        let bytes =
            default.map_or_else(|| vec![0; field.size], |bytes| bytes[field.offset..][..field.size].into());
        match (property.kind, property.storage.or((property.kind == Kind::Bool).then_some(Primitive::U8))) {
            _ if property.behind.is_some() || property.text_len.is_some() => {}
            (Kind::String, _) => {
                property.default_text = Some(String::from_utf8_lossy(&bytes).trim_end_matches('\0').into())
            }
            (_, Some(storage)) => {
                property.default =
                    bytes.chunks(storage.size()).map(|bytes| storage.read(bytes, self.endian)).collect()
            }
            _ => {}
        }
    }
}

fn apply_access(property: &mut Property, options: &Options) -> Result<(), Fault> {
    let function = |name: &str| match options.word(name) {
        Some((path, span)) if syn::parse_str::<syn::Path>(&path).is_err() => {
            Err(Fault::new(span, format!("`{name}` takes a function")).help("write its name or its path"))
        }
        found => Ok(found.map(|(path, _)| path)),
    };
    (property.getter, property.setter, property.update) =
        (function("get")?, function("set")?, function("update")?);
    let is_container = matches!(property.kind, Kind::Struct | Kind::Collection);
    if let Some(span) =
        options.span("get").or(options.span("set")).filter(|_| is_container || property.behind.is_some())
    {
        return Err(Fault::new(span, "this property cannot have its own getter or setter")
            .help("those see only their own struct; write an API function instead"));
    }
    if let Some(span) = options.span("read_only").filter(|_| is_container) {
        return Err(Fault::new(span, "`read_only` would not reach the properties inside this one")
            .help("mark those instead"));
    }
    property.read_only = is_container
        || options.span("read_only").is_some()
        || (property.field.is_none() && property.setter.is_none());
    match options.span("set").or(options.span("update")).filter(|_| property.read_only) {
        Some(span) => Err(Fault::new(span, "this would never be called: the property cannot be set")
            .help("remove it, or make the property settable")),
        None => Ok(()),
    }
}

fn check_default(property: &Property) -> Result<(), Fault> {
    use dna_runtime::internal::Number::Int;
    let name = &property.about.name;
    let fault = |value, what: &str| {
        Fault::new(name.span, format!("the default of `{}`, {}, is {what}", name.text, property.show(value)))
    };
    let help = "give the member a default in its header, with `#[dna(default = ...)]` or a C initializer";
    // A getter may turn the member into anything.
    for &value in property.default.iter().filter(|_| property.getter.is_none()) {
        if property.range.is_some_and(|(min, max)| {
            super::numbers::is_less(value, min) || super::numbers::is_less(max, value)
        }) {
            return Err(fault(value, "out of its range").help(format!("{help}, or widen the range")));
        } else if property.kind == Kind::Enum && property.items.iter().all(|item| Int(item.value) != value) {
            return Err(fault(value, "not among its items").help(format!("{help}, or add an item")));
        }
    }
    Ok(())
}
