//! Checked RNA definitions.

use dna_runtime::internal::Number;
pub(crate) use dna_runtime::internal::PropertyKind as Kind;
use dna_runtime::sdna::Primitive;

use crate::schema::Name;

pub(crate) struct Rna {
    pub modules: Vec<Module>,
    pub structs: Vec<Struct>,
}

/// A row of the process list.
pub(crate) struct Module {
    pub name: String,
    /// The hooks of its definition file and the items of its API file, which go into the output as they are.
    pub code: String,
    pub api_code: String,
}

#[derive(Clone)]
pub(crate) struct About {
    pub name: Name,
    pub label: String,
    pub tooltip: String,
}

pub(crate) struct Struct {
    pub about: About,
    pub module: usize,
    /// A position in the schema.
    pub dna: usize,
    /// The struct that it inherits from, and the field that embeds that.
    pub base: Option<(usize, usize)>,
    pub properties: Vec<Property>,
    pub functions: Vec<Function>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Behind {
    Text,
    Numbers(Primitive),
    Texts,
    TextPointers,
    Structs,
    ListNodes,
}

#[derive(Clone)]
pub(crate) struct Item {
    pub name: String,
    pub value: i128,
    pub tooltip: String,
}

/// A property, a parameter or a result.
#[derive(Clone)]
pub(crate) struct Property {
    pub about: About,
    pub kind: Kind,
    pub dimensions: Vec<usize>,
    /// The number that an element is stored as.
    pub storage: Option<Primitive>,
    /// The DNA enum that an element is stored as.
    pub enumeration: Option<usize>,
    pub behind: Option<Behind>,
    /// The dimensions of one element of an array of values behind a pointer.
    pub row: Vec<usize>,
    /// In an array of fixed texts, the bytes of each.
    pub text_len: Option<usize>,
    /// The RNA struct, and the DNA struct, that it leads to.
    pub target: Option<usize>,
    pub pointee: Option<usize>,
    /// As declared. Without it, the storage's own range holds.
    pub range: Option<(Number, Number)>,
    pub soft_range: Option<(Number, Number)>,
    pub step: Option<f64>,
    pub subtype: Option<&'static str>,
    pub unit: Option<String>,
    pub items: Vec<Item>,
    /// A position among the DNA struct's fields. A computed property has none.
    pub field: Option<usize>,
    /// For a bool in an integer: its bit. Without one, any nonzero value is true.
    pub mask: Option<i128>,
    pub inverted: bool,
    pub read_only: bool,
    pub getter: Option<String>,
    pub setter: Option<String>,
    pub update: Option<String>,
    /// Each element's default, as it is stored.
    pub default: Vec<Number>,
    pub default_text: Option<String>,
    /// For an inherited one: the offset of the struct that declares it.
    pub inherited_at: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Receiver {
    Shared,
    Exclusive,
    Document,
}

#[derive(Clone)]
pub(crate) struct Function {
    pub about: About,
    /// The struct that declares it, and where that lies in the one that has it.
    pub owner: usize,
    pub offset: usize,
    pub receiver: Receiver,
    /// Each with whether it is a `&str`.
    pub parameters: Vec<(Property, bool)>,
    pub result: Option<Property>,
    pub is_fallible: bool,
}

impl Rna {
    /// Of structs, properties and functions.
    pub fn counts(&self) -> [usize; 3] {
        let total = |count: fn(&Struct) -> usize| self.structs.iter().map(count).sum();
        [self.structs.len(), total(|entry| entry.properties.len()), total(|entry| entry.functions.len())]
    }
}

impl About {
    /// A doc's first paragraph is the label and the rest the tooltip, but a lone sentence is only a tooltip.
    pub fn new(name: Name, doc: &str, fallback_tooltip: &str) -> Self {
        let (first, rest) = doc.split_once("\n\n").unwrap_or((doc, ""));
        let is_label = !first.is_empty() && !first.ends_with('.') && !first.contains('\n');
        let spaced = name.text.replace('_', " ");
        let label = if is_label {
            first.into()
        } else {
            spaced.chars().take(1).flat_map(char::to_uppercase).chain(spaced.chars().skip(1)).collect()
        };
        let tooltip = [if is_label { rest } else { doc }, fallback_tooltip]
            .into_iter()
            .find(|text| !text.is_empty())
            .unwrap_or("");
        Self { name, label, tooltip: tooltip.split_whitespace().collect::<Vec<_>>().join(" ") }
    }
}

impl Property {
    pub fn new(about: About, kind: Kind) -> Self {
        Self {
            about,
            kind,
            dimensions: Vec::new(),
            storage: None,
            enumeration: None,
            behind: None,
            row: Vec::new(),
            text_len: None,
            target: None,
            pointee: None,
            range: None,
            soft_range: None,
            step: None,
            subtype: None,
            unit: None,
            items: Vec::new(),
            field: None,
            mask: None,
            inverted: false,
            read_only: false,
            getter: None,
            setter: None,
            update: None,
            default: Vec::new(),
            default_text: None,
            inherited_at: None,
        }
    }

    /// The lengths of its array, outermost first. One behind a pointer has none that is fixed.
    pub fn shape(&self) -> impl DoubleEndedIterator<Item = Option<usize>> {
        let is_open = matches!(self.behind, Some(Behind::Numbers(_) | Behind::Texts | Behind::TextPointers));
        is_open.then_some(None).into_iter().chain(self.row.iter().chain(&self.dimensions).copied().map(Some))
    }

    /// The range of its storage, if it is a number.
    pub fn storage_range(&self) -> Option<(Number, Number)> {
        let storage = self.storage.filter(|_| matches!(self.kind, Kind::Int | Kind::Float))?;
        let (min, max) = storage.integer_range();
        Some(match storage {
            Primitive::F32 => (Number::Float(f32::MIN.into()), Number::Float(f32::MAX.into())),
            Primitive::F64 => (Number::Float(f64::MIN), Number::Float(f64::MAX)),
            _ => (Number::Int(min), Number::Int(max)),
        })
    }

    pub fn hard_range(&self) -> Option<(Number, Number)> {
        self.range.or_else(|| self.storage_range())
    }

    /// All the bits of its flags.
    pub fn all_flags(&self) -> i128 {
        self.items.iter().fold(0, |all, item| all | item.value)
    }

    /// A number as its storage would print it.
    pub fn show(&self, number: Number) -> String {
        match number {
            Number::Int(n) => n.to_string(),
            Number::Float(x) if self.storage == Some(Primitive::F32) && (x as f32).is_finite() => {
                format!("{:?}", x as f32)
            }
            Number::Float(x) => format!("{x:?}"),
        }
    }
}
