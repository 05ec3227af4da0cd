//! The static tables, as programs read them.

use std::fmt;

use super::glue::{FunctionDef, PropertyDef, RegistryDef, StructDef};
use crate::error::{Result, error};
use crate::nearest::did_you_mean;
pub use crate::property_kind::Kind;
use crate::sdna::names::is_same;
use crate::value::Value;

/// Every RNA struct of one generated module.
///
/// ```
/// # use dna_headers::dna;
/// # let mut doc = dna_runtime::Document::new(dna::schema());
/// # let light = doc.alloc(dna::Light::default());
/// # doc.set_root(light);
/// dna::RNA.set(&mut doc, "power", -5)?; // its range starts at 0
/// assert_eq!(dna::RNA.get(&doc, "power")?.as_f64(), Some(0.0));
/// # Ok::<(), dna_runtime::Error>(())
/// ```
pub struct Registry(#[doc(hidden)] pub RegistryDef);

/// The properties and functions of one DNA struct.
pub struct Struct(#[doc(hidden)] pub StructDef);

/// A property of a struct, or a parameter or the result of a function.
pub struct Property(#[doc(hidden)] pub PropertyDef);

/// A function from an API file.
pub struct Function(#[doc(hidden)] pub FunctionDef);

/// How an editor should present a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subtype {
    /// Red, green, blue and perhaps alpha.
    Color,
    /// A share of a whole.
    Factor,
    /// A length.
    Distance,
    /// An angle.
    Angle,
    /// The path of a file or a folder.
    Path,
}

/// One choice of an enum, or one flag of a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Item {
    /// What paths and scripts call it.
    pub name: &'static str,
    /// What is stored.
    pub value: i128,
    /// Its doc comment.
    pub tooltip: &'static str,
}

impl Item {
    #[doc(hidden)]
    pub const fn new(name: &'static str, value: i128, tooltip: &'static str) -> Self {
        Self { name, value, tooltip }
    }
}

macro_rules! described {
    ($($ty:ident),*) => {$(
        impl $ty {
            /// What paths and scripts call it.
            pub fn name(&self) -> &'static str {
                self.0.about.name
            }

            /// What people call it.
            pub fn label(&self) -> &'static str {
                self.0.about.label
            }

            /// What it is for. It may be empty.
            pub fn tooltip(&self) -> &'static str {
                self.0.about.tooltip
            }
        }

        impl fmt::Debug for $ty {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($ty)).field(&self.name()).finish()
            }
        }
    )*};
}

described!(Struct, Property, Function);

impl Registry {
    /// The structs, in the order of the process list.
    pub fn structs(&self) -> &'static [&'static Struct] {
        self.0.structs
    }

    /// The struct with this name.
    pub fn find_struct(&self, name: &str) -> Option<&'static Struct> {
        self.structs().iter().copied().find(|entry| entry.name() == name)
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.structs()).finish()
    }
}

impl Struct {
    /// The struct that it inherits from.
    pub fn base(&self) -> Option<&'static Struct> {
        self.0.base
    }

    /// Its properties, the inherited ones first.
    pub fn properties(&self) -> &'static [Property] {
        self.0.properties
    }

    /// Its functions, the inherited ones first.
    pub fn functions(&self) -> &'static [Function] {
        self.0.functions
    }

    /// The property with this name, or an error that offers the nearest names.
    #[inline]
    pub fn property(&self, name: &str) -> Result<&'static Property> {
        let found = self.properties().iter().find(|property| is_same(property.name(), name));
        found.ok_or_else(|| self.lacks("property", name, &mut self.properties().iter().map(Property::name)))
    }

    /// The function with this name, or an error that offers the nearest names.
    pub fn function(&self, name: &str) -> Result<&'static Function> {
        let found = self.functions().iter().find(|function| function.name() == name);
        found.ok_or_else(|| self.lacks("function", name, &mut self.functions().iter().map(Function::name)))
    }

    #[cold]
    fn lacks(&self, what: &str, name: &str, known: &mut dyn Iterator<Item = &'static str>) -> crate::Error {
        error!(Path, "`{}` has no {what} `{name}`{}", self.name(), did_you_mean(name, known))
    }

    /// The value that a property has in a new struct. `None` for what lies in another block, and for a struct.
    pub fn default_of(&self, name: &str) -> Result<Option<Value>> {
        let (property, bytes) = (self.property(name)?, (self.0.default)());
        let is_plain = !matches!(property.kind(), Kind::Struct | Kind::Collection)
            && property.0.behind_pointer.is_none();
        Ok(is_plain.then(|| property.gather(property.dimensions(), 0, &|at| (property.0.get)(&bytes, at))))
    }
}

impl Property {
    /// What it holds, or what each element holds.
    pub fn kind(&self) -> Kind {
        self.0.kind
    }

    /// The lengths of a fixed array, outermost first. Anything else has none.
    pub fn dimensions(&self) -> &'static [usize] {
        self.0.dimensions
    }

    /// The least and the greatest value of a number. Setting clamps to these.
    pub fn range(&self) -> Option<(f64, f64)> {
        self.0.range.map(|(min, max)| (min.to_f64(), max.to_f64()))
    }

    /// The range that a slider should offer. It is the hard range unless one was declared.
    pub fn soft_range(&self) -> Option<(f64, f64)> {
        self.0.soft_range.or_else(|| self.range())
    }

    /// How far one click should move it.
    pub fn step(&self) -> Option<f64> {
        self.0.step
    }

    /// How an editor should present it.
    pub fn subtype(&self) -> Option<Subtype> {
        self.0.subtype
    }

    /// The unit that it is stored in, such as `m` or `rad`.
    pub fn unit(&self) -> Option<&'static str> {
        self.0.unit
    }

    /// Whether setting it is an error.
    pub fn is_read_only(&self) -> bool {
        self.0.set.is_none()
    }

    /// The choices of an enum, or the flags of a set.
    pub fn items(&self) -> &'static [Item] {
        self.0.items
    }

    /// The struct that it points to, embeds or collects, if that has RNA.
    pub fn struct_type(&self) -> Option<&'static Struct> {
        self.0.target
    }
}

impl Function {
    /// Its parameters, without the struct that it is called on.
    pub fn parameters(&self) -> &'static [Property] {
        self.0.parameters
    }

    /// What it returns, if anything.
    pub fn result(&self) -> Option<&Property> {
        self.0.result.as_ref()
    }
}
