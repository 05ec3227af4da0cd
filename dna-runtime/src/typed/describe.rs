//! Asks types what they are made of.

use std::any::TypeId;
use std::boxed::Box;
use std::collections::HashMap;
use std::format;
use std::marker::PhantomData;
use std::string::String;
use std::vec::Vec;

use super::own::{Argument, Own};
use super::{Dna, Writer};
use crate::sdna::forms::{Form, Owns};
use crate::sdna::shapes::NodeId;
use crate::sdna::{Schema, StructId};
use crate::tree::draft::{Definition, Draft, Field, Type};

/// Adds the fields or variants of a definition.
type Fill = fn(&mut Describer);

/// The current name of something, and the name by which it is stored.
#[derive(Clone, Copy)]
pub struct Names(pub &'static str, pub &'static str);

crate::debug_by_name!(Names);

/// Collects the definitions that a type leads to.
#[derive(Default)]
pub struct Describer {
    pub(super) draft: Draft,
    pub(super) arguments: Vec<Argument>,
    known: HashMap<TypeId, usize>,
    /// The definitions that are being filled, the innermost last.
    open: Vec<usize>,
}

crate::debug_by_name!(Describer);

impl Describer {
    /// A struct or an enum. `fill` adds its fields or variants. A generic one has its `arguments` in its name.
    pub fn define<T: 'static>(
        &mut self,
        Names(name, stored): Names,
        arguments: &[Type],
        form: Form,
        fill: fn(&mut Self),
    ) -> Type {
        if let Some(&index) = self.known.get(&TypeId::of::<T>()) {
            return Type::Defined(index);
        }
        self.known.insert(TypeId::of::<T>(), self.draft.definitions.len());
        let suffix: String = arguments.iter().map(|ty| format!("_{}", self.draft.word(ty))).collect();
        self.fill(
            Definition {
                name: format!("{name}{suffix}"),
                stored: format!("{stored}{suffix}"),
                suffix_len: suffix.len(),
                form,
                ..Definition::default()
            },
            fill,
        )
    }

    fn fill(&mut self, definition: Definition, fill: fn(&mut Self)) -> Type {
        let index = self.draft.definitions.len();
        self.draft.definitions.push(definition);
        self.open.push(index);
        fill(self);
        self.open.pop();
        Type::Defined(index)
    }

    fn current(&mut self) -> &mut Definition {
        &mut self.draft.definitions[self.open.last().copied().unwrap_or(0)]
    }

    /// Says that the current definition has a `Rest`, or not, and which names it has given up.
    pub fn notes(&mut self, has_rest: bool, removed: &[&str]) {
        let current = self.current();
        (current.has_rest, current.removed) = (has_rest, removed.iter().map(|&name| name.into()).collect());
    }

    /// Says whether the current definition's type has a `Default`.
    pub fn has_default(&mut self, has_default: bool) {
        self.current().lacks_default = !has_default;
    }

    /// Says which function converts the field `old` of the current definition.
    pub fn converter<A: Dna, T>(&mut self, old: &'static str, _function: impl FnOnce(A) -> T) {
        self.arguments.push((self.open.last().copied().unwrap_or(0), old, Own::of::<A>));
    }

    /// Adds a field to the current definition.
    pub fn field<T: Dna>(
        &mut self,
        Names(name, stored): Names,
        default: fn() -> Option<T>,
        replaces: &[&str],
    ) {
        let ty = T::describe(self);
        // These always have a block, and may be too large to make for nothing.
        let is_large = matches!(ty, Type::Pointer(Owns::Box | Owns::Array(1..), _));
        let row = || {
            default().map(|value| {
                Writer::row_alone(|row, writer| value.write(row, NodeId::default(), writer), T::SIZE)
            })
        };
        let (default, is_essential) = match (!is_large).then(row) {
            // One that is another each time, such as a new identifier, is for the program that knows it to make.
            Some(Some(first)) => (first.filter(|first| row().flatten().as_ref() == Some(first)), false),
            Some(None) => (None, true),
            None => (None, false),
        };
        let replaces = replaces.iter().map(|&name| name.into()).collect();
        self.current().fields.push(Field {
            name: name.into(),
            stored: stored.into(),
            ty,
            default: default.map(Box::from),
            is_essential,
            replaces,
        });
    }

    /// Adds a variant to the current definition, with the form of its fields if it has any.
    pub fn variant(&mut self, Names(name, stored): Names, fields: Option<(Form, Fill)>) {
        let ty = fields.map_or(Type::Nothing, |(form, fill)| {
            let owner = self.current();
            let (name, stored) = (format!("{}_{name}", owner.name), format!("{}_{stored}", owner.stored));
            self.fill(Definition { name, stored, form, ..Definition::default() }, fill)
        });
        let field = Field {
            name: name.into(),
            stored: stored.into(),
            ty,
            default: None,
            is_essential: false,
            replaces: Vec::new(),
        };
        self.current().fields.push(field);
    }

    /// A struct that the generator emitted.
    pub fn header(&mut self, schema: &Schema, index: usize) -> Type {
        self.draft.header(schema, StructId(index as u16))
    }
}

/// `(&Probe::<T>::NEW).default_value()` is `T`'s `Default`, if it is known to have one where that is written.
#[derive(Debug)]
pub struct Probe<T>(PhantomData<T>);

impl<T> Probe<T> {
    /// The only value.
    pub const NEW: Self = Self(PhantomData);
}

/// Method lookup finds this first, where it applies.
pub trait HasDefault<T> {
    /// The default.
    fn default_value(&self) -> Option<T>;

    /// Whether there is one, without making it.
    fn has_default(&self) -> bool {
        true
    }
}

/// And this otherwise.
pub trait LacksDefault<T> {
    /// Nothing.
    fn default_value(&self) -> Option<T> {
        None
    }

    /// No.
    fn has_default(&self) -> bool {
        false
    }
}

impl<T: Default> HasDefault<T> for Probe<T> {
    fn default_value(&self) -> Option<T> {
        Some(T::default())
    }
}

impl<T> LacksDefault<T> for &Probe<T> {}

/// `Default`, with an error that fits a field.
#[diagnostic::on_unimplemented(
    message = "a skipped field needs a value to load as, and `{Self}` has no `Default`",
    note = "give it one with `#[dna(skip, default = VALUE)]`"
)]
pub trait Skipped {
    /// The default.
    fn skipped() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> Skipped for T {
    fn skipped() -> Self {
        T::default()
    }
}
