//! Resolves the schema's names and places every member for one target.

mod constants;
mod defaults;
mod enums;
mod lookup;
mod place;
mod resolve;
mod scope;
mod tables;

use std::rc::Rc;

use dna_runtime::internal::Number;
use dna_runtime::sdna::{PointerKind, Primitive};

use crate::diagnostic::Fault;
use crate::expr::{Layer, Value};
use crate::input::Renames;
use crate::rules::Rules;
use crate::schema::{CName, Schema};
use crate::source::Sources;
use crate::target::Target;
use lookup::Values;
use scope::Scope;
pub(crate) use scope::defined_twice;
pub(crate) use tables::build_tables;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Padding {
    Add,
    Refuse,
}

#[derive(Clone, Copy)]
pub(crate) struct Settings<'a> {
    pub target: &'a Target,
    pub rules: Rules,
    pub padding: Padding,
    pub renames: &'a Renames,
}

/// Each list is parallel to the schema's. `None` is something that is not stored, or that has an error.
pub(crate) struct Layout {
    pub structs: Vec<Option<StructLayout>>,
    pub enums: Vec<Option<EnumLayout>>,
    pub aliases: Vec<Option<Resolved>>,
    pub constants: Vec<Option<ConstantValue>>,
}

#[derive(Clone)]
pub(crate) struct StructLayout {
    pub stored_name: String,
    pub fields: Vec<Field>,
    pub size: usize,
    /// What split members add to the stored size: each has one element counted twice.
    pub excess: usize,
    pub align: usize,
    /// Set if it was declared packed, or if the rules align a member less than Rust would.
    pub pack: Option<usize>,
    /// The bytes of a new value, unless they are all zero.
    pub default: Option<Vec<u8>>,
    depth: usize,
}

#[derive(Clone)]
pub(crate) struct Field {
    /// Its position among the struct's declared members. Added padding has none.
    pub member: Option<usize>,
    pub stored_name: String,
    pub ty: Resolved,
    pub offset: usize,
    pub size: usize,
}

#[derive(Clone)]
pub(crate) struct EnumLayout {
    pub storage: Primitive,
    pub values: Vec<i128>,
    /// For each item, whether its bare name means it outside the place where it is defined.
    pub exported: Vec<bool>,
}

/// A type without aliases or expressions.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Resolved {
    pub leaf: Leaf,
    pub layers: Vec<Layer<usize>>,
}

/// Structs and enums are positions in the schema.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Leaf {
    Primitive(Primitive),
    Bool,
    Enum(usize, Primitive),
    Struct(usize),
    Void,
    Opaque { name: String, stored_as: Option<String> },
}

#[derive(Clone)]
pub(crate) enum ConstantValue {
    Inferred(Number),
    Length(usize),
    Text(String),
    Stored(Resolved, Vec<u8>),
}

enum Memo<T> {
    Unknown,
    Busy,
    Known(T),
}

/// Works everything out on demand, because a length may depend on a size and a size on a length.
struct Resolver<'a> {
    schema: &'a Schema,
    sources: &'a Sources,
    settings: Settings<'a>,
    scope: Scope<'a>,
    values: Values<'a>,
    faults: &'a mut Vec<Fault>,
    structs: Vec<Memo<Result<Rc<StructLayout>, Fault>>>,
    /// The structs being placed, outermost first.
    open_structs: Vec<usize>,
    constants: Vec<Memo<Value>>,
    items: Vec<Vec<Memo<i128>>>,
    enums: Vec<Option<EnumLayout>>,
    /// How many constants and aliases are being followed.
    depth: usize,
    /// Set while an error would be thrown away, so that no time goes into suggestions.
    quiet: bool,
}

impl Layout {
    pub fn compute(
        schema: &Schema,
        sources: &Sources,
        settings: Settings<'_>,
        faults: &mut Vec<Fault>,
    ) -> Self {
        fn unknown<T>(len: usize) -> Vec<Memo<T>> {
            (0..len).map(|_| Memo::Unknown).collect()
        }
        let mut resolver = Resolver {
            schema,
            sources,
            settings,
            scope: Scope::new(schema, sources, settings.rules, faults),
            values: Values::new(schema, sources, faults),
            faults,
            structs: unknown(schema.structs.len()),
            open_structs: Vec::new(),
            constants: unknown(schema.constants.len()),
            items: schema.enums.iter().map(|entry| unknown(entry.items.len())).collect(),
            enums: vec![None; schema.enums.len()],
            depth: 0,
            quiet: false,
        };
        let constants = (0..schema.constants.len())
            .map(|index| resolver.checked(schema.constants[index].weak, |r| r.constant_value(index)))
            .collect();
        for (index, entry) in schema.enums.iter().enumerate() {
            resolver.checked(entry.weak, |resolver| resolver.enum_storage(index));
        }
        for (index, entry) in schema.structs.iter().enumerate() {
            let listed = schema.headers.iter().any(|header| header.file == entry.name.span.file);
            if listed || entry.c_name == CName::Undeclared || entry.name.text == "ListBase" {
                resolver.checked(false, |resolver| resolver.place(index, entry.name.span));
            }
        }
        let aliases: Vec<_> =
            schema.aliases.iter().map(|alias| resolver.checked(true, |r| r.resolve(&alias.ty))).collect();
        for &(first, again) in &resolver.scope.repeated_aliases {
            if aliases[first] != aliases[again] {
                let [first, again] = [first, again].map(|index| &schema.aliases[index].name);
                resolver.faults.push(defined_twice("the type", again, first, sources));
            }
        }

        let structs = resolver.structs.into_iter().map(|memo| match memo {
            Memo::Known(Ok(layout)) => Some(Rc::unwrap_or_clone(layout)),
            _ => None,
        });
        Self { structs: structs.collect(), enums: resolver.enums, aliases, constants }
    }

    /// The stored structs, each with its position in the schema.
    pub fn stored(&self) -> impl Iterator<Item = (usize, &StructLayout)> + Clone {
        self.structs.iter().enumerate().filter_map(|(index, layout)| Some((index, layout.as_ref()?)))
    }
}

impl Resolver<'_> {
    /// Reports the error of `work`, unless what it works on is weak.
    fn checked<T>(&mut self, weak: bool, work: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Option<T> {
        // Suggestions compare against every name, so a flood of errors goes without them.
        self.quiet = weak || self.faults.len() > 100;
        work(self).map_err(|fault| self.faults.extend((!weak).then_some(fault))).ok()
    }
}

impl Resolved {
    /// The dimensions of the member itself, and the layers of one element.
    pub fn split(&self) -> (impl Iterator<Item = usize> + Clone, &[Layer<usize>]) {
        let length = |layer: &Layer<usize>| if let Layer::Array(len) = layer { Some(*len) } else { None };
        let rank = self.layers.iter().map_while(length).count();
        (self.layers.iter().map_while(length), &self.layers[rank..])
    }

    /// The type without its outermost layer.
    pub fn inner(&self) -> Self {
        Self { leaf: self.leaf.clone(), layers: self.layers[1..].into() }
    }

    /// Whether this is one array of `char`.
    pub fn is_text(&self) -> bool {
        self.leaf == Leaf::Primitive(Primitive::Char) && matches!(self.layers[..], [Layer::Array(_)])
    }

    /// What its outermost pointer points to. A raw pointer to numbers is taken for an array.
    pub fn pointer_kind(&self) -> Option<PointerKind> {
        match (self.split().1, &self.leaf) {
            ([] | [_, Layer::Function, ..], _) | ([_], Leaf::Void) => None,
            ([Layer::Pointer(Some(kind)), ..], _) => Some(*kind),
            ([_], Leaf::Primitive(Primitive::Char)) => Some(PointerKind::Text),
            ([_], Leaf::Struct(_) | Leaf::Opaque { .. }) => Some(PointerKind::One),
            _ => Some(PointerKind::Array),
        }
    }

    /// Appends the entry of the name table for a member of this type.
    pub fn write_declarator(&self, name: &str, out: &mut String) {
        let is_pointer = |layer: &&Layer<usize>| matches!(layer, Layer::Pointer(_));
        let (dimensions, element) = self.split();
        let (stars, rest) = element.split_at(element.iter().take_while(is_pointer).count());
        let parenthesised = matches!(
            (stars.last(), rest.first()),
            (_, Some(Layer::Function)) | (Some(Layer::Pointer(None)), Some(Layer::Array(_)))
        );
        out.extend(rest.iter().filter(is_pointer).map(|_| '*'));
        out.extend(parenthesised.then_some('('));
        out.extend(stars.iter().map(|_| '*'));
        out.push_str(name);
        for len in dimensions {
            out.push('[');
            push_decimal(len, out);
            out.push(']');
        }
        if parenthesised {
            out.push_str(")()");
        }
    }
}

/// What `write!` does for a number, at a fraction of the cost: there are several for each member.
pub(crate) fn push_decimal(number: usize, out: &mut String) {
    if number >= 10 {
        push_decimal(number / 10, out);
    }
    out.push(char::from(b'0' + (number % 10) as u8));
}
