//! The `pub` methods of an API file.

use syn::{FnArg, ImplItem, Type};

use super::Checker;
use super::model::{About, Function, Kind, Property, Receiver};
use super::options::Options;
use super::property::type_name;
use crate::diagnostic::Fault;
use crate::scan::rust::File;
use crate::schema::Name;

const OPTIONS: [&str; 6] = ["range", "soft_range", "step", "subtype", "unit", "items"];
const FORMS: &str = "start with `&self`, `&mut self`, or `doc: &mut Document, this: Ptr<Self>`";

impl Checker<'_> {
    /// Also removes the attributes on parameters, which rustc would not know.
    pub(super) fn functions(&mut self, file: File, block: &mut syn::ItemImpl) {
        for item in &mut block.items {
            let ImplItem::Fn(method) = item else { continue };
            if matches!(method.vis, syn::Visibility::Public(_)) {
                for attribute in block
                    .attrs
                    .iter()
                    .chain(&method.attrs)
                    .filter(|attribute| attribute.path().is_ident("cfg"))
                {
                    let fault = file.fault(attribute, "every build has the same functions");
                    self.faults.push(
                        fault.help("move the `cfg` into the body, or choose between lists in build.rs"),
                    );
                }
                let owner = self
                    .named_struct(file, &block.self_ty)
                    .and_then(|dna| self.require_rna(dna, file.span(&block.self_ty)));
                let function = owner.and_then(|owner| self.function(owner, file, method));
                if let Some(function) = self.report(function) {
                    self.structs[function.owner].functions.push(function);
                }
            }
            for input in &mut method.sig.inputs {
                if let FnArg::Typed(parameter) = input {
                    parameter.attrs.clear();
                }
            }
        }
    }

    fn function(&mut self, owner: usize, file: File, method: &syn::ImplItemFn) -> Result<Function, Fault> {
        let (signature, name) = (&method.sig, file.name(&method.sig.ident));
        self.impl_owner = Some(self.structs[owner].dna);
        if signature.asyncness.is_some() || self.sources.text(file.span(signature)).starts_with("unsafe") {
            return Err(Fault::new(name.span, "an `async` or `unsafe` function cannot be called by name")
                .help("remove `pub`"));
        }
        let spelled = |at: usize| {
            signature
                .inputs
                .get(at)
                .map_or(String::new(), |input| self.sources.text(file.span(input)).replace(' ', ""))
        };
        let (receiver, skipped) = match (&*spelled(0), &*spelled(1)) {
            _ if !signature.generics.params.is_empty() => {
                return Err(file
                    .fault(&signature.generics, "a generic function cannot be called by name")
                    .help("remove `pub`"));
            }
            ("&self", _) => (Receiver::Shared, 1),
            ("&mutself", _) => (Receiver::Exclusive, 1),
            (doc, this) if doc.ends_with("Document") && this.contains("Ptr<") => (Receiver::Document, 2),
            _ => {
                return Err(Fault::new(
                    name.span,
                    format!("`{}` does not take the struct that it is called on", name.text),
                )
                .help(FORMS));
            }
        };
        let mut parameters = Vec::new();
        for input in signature.inputs.iter().skip(skipped) {
            let FnArg::Typed(parameter) = input else { continue };
            let syn::Pat::Ident(pattern) = &*parameter.pat else {
                return Err(file
                    .fault(&parameter.pat, "a parameter needs a name")
                    .help("take the pattern apart in the body"));
            };
            let mut property =
                self.plain(file.name(&pattern.ident), &file.doc(&parameter.attrs), file, &parameter.ty)?;
            let options = Options::parse(file, &parameter.attrs, &OPTIONS, self.faults);
            self.apply_numbers(&mut property, &options)?;
            parameters.push((property, matches!(*parameter.ty, Type::Reference(_))));
        }
        let (returned, is_fallible) = match &signature.output {
            syn::ReturnType::Default => (None, false),
            syn::ReturnType::Type(_, ty) => match type_name(ty) {
                Some((name, _)) if name == "Result" && has_own_error(ty) => {
                    let fault = file.fault(ty, "a call by name fails with a `dna_runtime::Error`");
                    return Err(fault.help("return `dna_runtime::Result<T>`; `Error::new` makes an error"));
                }
                Some((name, inner)) if name == "Result" => (inner, true),
                _ => (Some(&**ty), false),
            },
        };
        let returned = returned.filter(|ty| !matches!(ty, Type::Tuple(unit) if unit.elems.is_empty()));
        let result = returned
            .map(|ty| self.plain(Name { text: "result".into(), ..name.clone() }, "", file, ty))
            .transpose()?;
        Ok(Function {
            about: About::new(name, &file.doc(&method.attrs), ""),
            owner,
            offset: 0,
            receiver,
            parameters,
            result,
            is_fallible,
        })
    }

    /// A parameter or a result.
    fn plain(&mut self, name: Name, doc: &str, file: File, ty: &Type) -> Result<Property, Fault> {
        let is_plain = |property: &Property| match property.kind {
            Kind::Struct | Kind::Collection | Kind::Flags => false,
            kind => kind != Kind::Enum || property.enumeration.is_some(),
        };
        self.declared(About::new(name, doc, ""), file, ty).ok().filter(is_plain).ok_or_else(|| {
            file.fault(ty, "this type cannot be passed by name")
                .help("use a bool, a number, `&str`, `String`, a DNA enum, a `Ptr` to a struct, or an array")
        })
    }
}

/// Whether a `Result` names an error type that is not an `Error`.
fn has_own_error(ty: &Type) -> bool {
    let Type::Path(path) = ty else { return false };
    let Some(syn::PathArguments::AngleBracketed(arguments)) =
        path.path.segments.last().map(|last| &last.arguments)
    else {
        return false;
    };
    matches!(arguments.args.get(1), Some(syn::GenericArgument::Type(error)) if type_name(error).is_none_or(|(name, _)| name != "Error"))
}
