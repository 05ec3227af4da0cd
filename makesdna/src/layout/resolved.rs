//! A type without aliases or expressions.

use dna_runtime::internal::SealedKind;
use dna_runtime::sdna::{PointerKind, Primitive};

use crate::expr::Layer;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Resolved {
    pub leaf: Leaf,
    pub layers: Vec<Layer<usize>>,
    /// The alignment that a typedef gave it, or 0.
    pub(super) align: u32,
    /// It is never all zeros, so Rust's `Option` adds nothing to it.
    pub(super) non_zero: bool,
}

/// Structs are positions in the layout, and enums in the schema.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Leaf {
    Primitive(Primitive),
    Bool,
    Enum(usize, Primitive),
    Struct(usize),
    /// A number that is stored as bytes.
    Sealed {
        kind: SealedKind,
        size: u8,
        align: u8,
    },
    Void,
    Opaque(Box<Opaque>),
}

/// A type that is only pointed to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Opaque {
    pub name: String,
    pub stored_as: Option<String>,
}

impl From<Leaf> for Resolved {
    fn from(leaf: Leaf) -> Self {
        Self { leaf, layers: Vec::new(), align: 0, non_zero: false }
    }
}

impl From<Primitive> for Resolved {
    fn from(primitive: Primitive) -> Self {
        Leaf::Primitive(primitive).into()
    }
}

impl Resolved {
    /// The same type inside these layers, outermost first.
    pub fn within(mut self, mut layers: Vec<Layer<usize>>) -> Self {
        if layers.is_empty() {
            return self;
        } else if layers.iter().any(|layer| !matches!(layer, Layer::Array(_))) {
            self.align = 0;
        }
        layers.append(&mut self.layers);
        Self { non_zero: matches!(layers[..], [Layer::Pointer(_), Layer::Function, ..]), layers, ..self }
    }

    pub(super) fn non_zero(self) -> Self {
        Self { non_zero: true, ..self }
    }

    /// The size of the number or the bool that it ends in.
    pub(super) fn leaf_size(&self) -> usize {
        if let Leaf::Primitive(number) | Leaf::Enum(_, number) = self.leaf { number.size() } else { 1 }
    }

    /// Its primitive, if it is one number or one enum.
    pub fn number(&self) -> Option<Primitive> {
        match self.leaf {
            Leaf::Primitive(primitive) | Leaf::Enum(_, primitive) if self.layers.is_empty() => {
                Some(primitive)
            }
            _ => None,
        }
    }

    /// The struct that it holds by value, alone or as an array.
    pub fn embedded(&self) -> Option<usize> {
        if let (&Leaf::Struct(index), []) = (&self.leaf, self.split().1) { Some(index) } else { None }
    }

    /// The dimensions of the member itself, and the layers of one element.
    pub fn split(&self) -> (impl Iterator<Item = usize> + Clone, &[Layer<usize>]) {
        let length = |layer: &Layer<usize>| if let Layer::Array(len) = layer { Some(*len) } else { None };
        let rank = self.layers.iter().map_while(length).count();
        (self.layers.iter().map_while(length), &self.layers[rank..])
    }

    /// The type without its outermost layer.
    pub fn inner(&self) -> Self {
        Self { layers: self.layers[1..].into(), ..self.leaf.clone().into() }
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
            ([_], Leaf::Struct(_) | Leaf::Opaque(_)) => Some(PointerKind::One),
            _ => Some(PointerKind::Array),
        }
    }

    /// For a pointer to arrays or to fixed texts, how many values each has.
    pub fn row(&self) -> Option<usize> {
        let [Layer::Pointer(Some(PointerKind::Array)), rest @ ..] = self.split().1 else { return None };
        let lengths =
            rest.iter().map_while(|layer| if let Layer::Array(len) = layer { Some(*len) } else { None });
        lengths.reduce(usize::saturating_mul)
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
        let bytes = if let Leaf::Sealed { size, .. } = self.leaf { Some(size.into()) } else { None };
        for len in dimensions.chain(bytes.filter(|_| element.is_empty())) {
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
