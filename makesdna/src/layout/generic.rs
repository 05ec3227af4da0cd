//! Generic parameters, and the struct that each use of a generic one makes.

use std::rc::Rc;

use dna_runtime::internal::{Number, SealedKind};
use dna_runtime::sdna::{PointerKind, Primitive};

use super::names::Meaning;
use super::resolve::{Mention, Use, opaque};
use super::{Leaf, Memo, Resolved, Resolver};
use crate::diagnostic::Fault;
use crate::expr::{Argument, Expr, ExprKind, Layer, NumberType, Path, Value};
use crate::schema::Parameter;

/// A struct that points to a larger instance of itself would make them without end.
const MAX_NAME_BYTES: usize = 250;
const MAX_INSTANCES: usize = 20_000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Bound {
    Type(Resolved),
    Value(i128),
}

pub(super) type Bindings<'a> = Rc<Vec<(&'a str, Bound)>>;

impl<'a> Resolver<'a> {
    pub(super) fn may_be_generic(&self, meaning: Meaning) -> bool {
        match meaning {
            Meaning::Struct(index) => !self.schema.structs[index].parameters.is_empty(),
            Meaning::Alias(index) => !self.schema.aliases[index].parameters.is_empty(),
            other => matches!(other, Meaning::Opaque(_)),
        }
    }

    fn bound(&self, name: &str) -> Option<&Bound> {
        self.bindings.as_ref()?.iter().find(|binding| binding.0 == name).map(|binding| &binding.1)
    }

    /// What a parameter or `Self` stands for.
    pub(super) fn bound_type(
        &self,
        Mention { path, span, usage, .. }: Mention<'_>,
    ) -> Option<Result<Resolved, Fault>> {
        match self.bound(path.text.split("::").next()?) {
            Some(Bound::Type(_)) if path.text.contains("::") => {
                let fault = Fault::new(span, "an associated type cannot be worked out")
                    .help("make it a parameter of its own");
                Some(self.unstorable(fault, usage))
            }
            Some(Bound::Type(ty)) => Some(Ok(ty.clone())),
            _ => self
                .open_structs
                .last()
                .filter(|_| path.text == "Self")
                .map(|&index| Ok(Leaf::Struct(index).into())),
        }
    }

    pub(super) fn bound_value(&self, path: &Path) -> Option<Value> {
        let &Bound::Value(value) = self.bound(&path.text)? else { return None };
        Some(Value { number: Number::Int(value), ty: NumberType::Unknown })
    }

    pub(super) fn argument_value(&self, argument: &Argument) -> Result<Expr, Fault> {
        match argument {
            Argument::Value(value) => Ok(value.clone()),
            Argument::Type(ty) => match ty.path() {
                Some(path) => Ok(Expr::new(ExprKind::Name(path.clone()), ty.span)),
                None => {
                    Err(Fault::new(ty.span, "expected a number").help("write one number or constant here"))
                }
            },
        }
    }

    /// `None` if there are no parameters.
    pub(super) fn bind(
        &mut self,
        parameters: &'a [Parameter],
        mention: Mention<'_>,
    ) -> Result<Option<Bindings<'a>>, Fault> {
        let miscounted = || {
            Fault::new(
                mention.span,
                format!("`{}` takes {} generic argument(s)", mention.path.last(), parameters.len()),
            )
            .help("give one for each parameter")
        };
        let mut bindings = Vec::new();
        for (position, parameter) in parameters.iter().enumerate() {
            let bound = match (mention.arguments.get(position), &parameter.default) {
                (Some(argument), _) => self.argument(argument, parameter)?,
                (None, Some(default)) => self.follow(mention.span, |resolver| {
                    resolver.bindings = Some(Rc::new(bindings.clone()));
                    resolver.argument(default, parameter)
                })?,
                (None, None) => return Err(miscounted()),
            };
            bindings.push((parameter.name.as_str(), bound));
        }
        if mention.arguments.len() > parameters.len() {
            return Err(miscounted());
        }
        Ok((!bindings.is_empty()).then(|| Rc::new(bindings)))
    }

    fn argument(&mut self, argument: &Argument, parameter: &Parameter) -> Result<Bound, Fault> {
        match argument {
            // One that cannot be stored may still be only pointed to, or only mark a type.
            Argument::Type(ty) if !parameter.is_value => match self.resolve(ty) {
                Ok(resolved) => Ok(Bound::Type(resolved)),
                Err(_) => {
                    self.resolve_as(ty, Use::Raw)?;
                    Ok(Bound::Type(opaque(&identifier(self.sources.text(ty.span)))))
                }
            },
            _ => match self.argument_value(argument)?.evaluate(self)? {
                Number::Int(value) => Ok(Bound::Value(value)),
                Number::Float(value) => Ok(Bound::Value(value as i128)),
            },
        }
    }

    /// The struct that a generic one is with these arguments.
    pub(super) fn instance(&mut self, declaration: usize, mention: Mention<'_>) -> Result<Resolved, Fault> {
        let entry = &self.schema.structs[declaration];
        let key = (declaration, self.bind(&entry.parameters, mention)?);
        if let Some(&index) = self.instances.get(&key) {
            return Ok(Leaf::Struct(index).into());
        }
        let arguments = key.1.iter().flat_map(|bindings| bindings.iter()).map(|binding| match &binding.1 {
            Bound::Type(ty) => format!("_{}", identifier(&self.rust_spelling(ty))),
            Bound::Value(value) => format!("_{value}").replace('-', "minus"),
        });
        let name = entry.name.text.clone() + &arguments.collect::<String>();
        if name.len() > MAX_NAME_BYTES || self.instances.len() >= MAX_INSTANCES {
            let fault = Fault::new(
                mention.span,
                format!("`{}` has too many instances, or too long a name", entry.name.text),
            );
            return self
                .unstorable(fault.help("declare a plain struct for this one").shared(), mention.usage);
        }
        let index = self.structs.len();
        self.structs.push(Memo::Unknown);
        self.origins.push((declaration, key.1.clone()));
        self.struct_names.push(name.into());
        self.instances.insert(key, index);
        Ok(Leaf::Struct(index).into())
    }

    /// As a Rust header would write it.
    pub(super) fn rust_spelling(&self, ty: &Resolved) -> String {
        let leaf = match &ty.leaf {
            Leaf::Primitive(Primitive::Char) => "c_char",
            Leaf::Primitive(primitive) => primitive.rust_name(),
            Leaf::Bool => "bool",
            Leaf::Enum(index, _) => &self.schema.enums[*index].name.text,
            Leaf::Struct(index) => &self.struct_names[*index],
            Leaf::Sealed { kind: SealedKind::I128, .. } => "i128",
            Leaf::Sealed { kind: SealedKind::U128, .. } => "u128",
            Leaf::Sealed { kind, .. } => kind.name(),
            Leaf::Void => "c_void",
            Leaf::Opaque(opaque) => &opaque.name,
        };
        ty.layers.iter().rfold(leaf.into(), |inner: String, layer| match layer {
            Layer::Array(len) if inner == "c_char" => format!("Text<{len}>"),
            Layer::Array(len) => format!("[{inner}; {len}]"),
            Layer::Pointer(Some(PointerKind::Text)) => "Ptr<str>".into(),
            Layer::Pointer(Some(PointerKind::Array)) => format!("Ptr<[{inner}]>"),
            Layer::Pointer(Some(_)) => format!("Ptr<{inner}>"),
            Layer::Pointer(None) => format!("*mut {inner}"),
            Layer::Function => format!("fn() -> {inner}"),
        })
    }
}

/// The words of a type, joined by `_`.
fn identifier(written: &str) -> String {
    let words = written.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}
