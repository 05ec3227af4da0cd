//! The notes on structs that stand for ordinary Rust types. `docs/file-format.md` specifies their section.

use alloc::string::String;
use alloc::vec::Vec;

use super::reader::{Reader, newer};
use super::{Member, Sdna, Struct, StructId};
use crate::Result;

/// What a struct stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// A struct of a header.
    #[default]
    Header,
    /// Named fields.
    Record,
    /// The fields `_0`, `_1` and so on.
    Tuple,
    /// One field, which is shown in its place.
    Newtype,
    /// It only gives a name to the type of its one member, so that a pointer can be to that.
    Wrapper,
    /// The number of a variant, and a pointer to its fields if any variant has some.
    Enum,
    /// A value that SDNA has no primitive for.
    Atom(Atom),
}

/// A value of a fixed size that has no parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    Char,
    U128,
    I128,
    Uuid,
}

/// What a pointer owns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owns {
    /// UTF-8. Null is empty.
    Text,
    /// Always one value.
    Box,
    /// One value or none.
    Option,
    /// The value of a field. Null says that the record lacks the field.
    Maybe,
    /// Any number of values.
    List,
    /// As a list, with no value twice.
    Set,
    /// Tuples of a key and a value, with no key twice.
    Map,
    /// An array that is too large, or too small, to lie in its struct.
    Array(u32),
}

/// One variant of an enum.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    /// Its current name.
    pub name: String,
    /// The name by which it is matched.
    pub stored: String,
    /// The position of the struct that has its fields.
    pub fields: Option<u16>,
}

/// The notes on one struct.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StructForm {
    /// What it stands for.
    pub form: Form,
    /// Its type has a `Rest`.
    pub has_rest: bool,
    /// Its type has no `Default`.
    pub lacks_default: bool,
    /// The stored names that its type has given up.
    pub removed: Vec<String>,
    /// The stored names of the fields that have no default at all.
    pub essential: Vec<String>,
    /// By their numbers.
    pub variants: Vec<Variant>,
    /// For each of its pointers, in order.
    pub pointers: Vec<Owns>,
}

/// The notes on all structs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Forms {
    /// The position of the root's struct.
    pub root: u16,
    /// One for each struct.
    pub structs: Vec<StructForm>,
}

impl Form {
    /// A form's code in a file is its position here.
    pub const NAMES: [(Self, &'static str); 10] = [
        (Self::Header, "header"),
        (Self::Record, "record"),
        (Self::Tuple, "tuple"),
        (Self::Newtype, "newtype"),
        (Self::Wrapper, "wrapper"),
        (Self::Enum, "enum"),
        (Self::Atom(Atom::Char), "char"),
        (Self::Atom(Atom::U128), "u128"),
        (Self::Atom(Atom::I128), "i128"),
        (Self::Atom(Atom::Uuid), "uuid"),
    ];

    fn code(self) -> usize {
        Self::NAMES.iter().position(|named| named.0 == self).unwrap_or(0)
    }

    /// Its word in `dna.json`.
    pub fn name(self) -> &'static str {
        Self::NAMES[self.code()].1
    }
}

impl Atom {
    pub(crate) const fn size(self) -> usize {
        if matches!(self, Self::Char) { 4 } else { 16 }
    }
}

impl Owns {
    /// The same for pointers. An array has the code after these.
    pub const NAMES: [(Self, &'static str); 7] = [
        (Self::Text, "text"),
        (Self::Box, "box"),
        (Self::Option, "option"),
        (Self::Maybe, "maybe"),
        (Self::List, "list"),
        (Self::Set, "set"),
        (Self::Map, "map"),
    ];

    /// Whether its block may have this many values.
    #[cfg(feature = "std")]
    #[inline]
    pub(crate) fn allows(self, count: usize) -> bool {
        match self {
            Self::Box => count == 1,
            Self::Option | Self::Maybe => count <= 1,
            Self::Array(len) => count == len as usize,
            Self::Text | Self::List | Self::Set | Self::Map => true,
        }
    }

    pub(crate) fn is_single(self) -> bool {
        matches!(self, Self::Box | Self::Option | Self::Maybe)
    }
}

const NO_FIELDS: u16 = u16::MAX;

impl Forms {
    pub(super) fn encode(&self) -> Vec<u8> {
        let mut out = self.root.to_le_bytes().to_vec();
        let text = |out: &mut Vec<u8>, text: &str| out.extend(text.bytes().chain([0]));
        for entry in &self.structs {
            out.extend([
                entry.form.code() as u8,
                u8::from(entry.has_rest) | u8::from(entry.lacks_default) << 1,
            ]);
            out.extend(
                [entry.removed.len(), entry.essential.len(), entry.variants.len()]
                    .map(|len| (len as u16).to_le_bytes())
                    .as_flattened(),
            );
            entry.removed.iter().chain(&entry.essential).for_each(|name| text(&mut out, name));
            for variant in &entry.variants {
                text(&mut out, &variant.stored);
                text(&mut out, if variant.name == variant.stored { "" } else { &variant.name });
                out.extend(variant.fields.unwrap_or(NO_FIELDS).to_le_bytes());
            }
            for &owns in &entry.pointers {
                out.push(
                    Owns::NAMES.iter().position(|named| named.0 == owns).unwrap_or(Owns::NAMES.len()) as u8
                );
                if let Owns::Array(len) = owns {
                    out.extend(len.to_le_bytes());
                }
            }
        }
        out
    }

    pub(super) fn decode(reader: &mut Reader<'_>, sdna: &Sdna) -> Result<Self> {
        let root = reader.u16("the root's struct")?;
        Ok(Self { root, structs: sdna.structs().map(|ty| decode_struct(reader, ty)).collect::<Result<_>>()? })
    }
}

fn decode_struct(reader: &mut Reader<'_>, ty: Struct<'_>) -> Result<StructForm> {
    let (at, code) = (reader.offset(), reader.u8("a struct's form")?);
    let form = Form::NAMES.get(usize::from(code)).ok_or_else(|| newer(at, "an unknown form of struct"))?.0;
    let flags = reader.u8("a form's flags")?;
    let (has_rest, lacks_default) = (flags & 1 != 0, flags & 2 != 0);
    let mut count = || reader.u16("a number of names");
    let (removed, essential, variants) = (count()?, count()?, count()?);
    let mut names =
        |count| (0..count).map(|_| reader.text("a field's name").map(Into::into)).collect::<Result<_>>();
    let (removed, essential) = (names(removed)?, names(essential)?);
    let variant = |_| {
        let (stored, name) = (reader.text("a variant's name")?, reader.text("a variant's current name")?);
        let fields = Some(reader.u16("a variant's struct")?).filter(|&id| id != NO_FIELDS);
        Ok(Variant {
            name: if name.is_empty() { stored } else { name }.into(),
            stored: stored.into(),
            fields,
        })
    };
    let variants = (0..variants).map(variant).collect::<Result<_>>()?;
    let owns = |_: Member<'_>| match usize::from(reader.u8("what a pointer owns")?) {
        code if code == Owns::NAMES.len() => Ok(Owns::Array(reader.uint(4, "an array's length")? as u32)),
        code => {
            Owns::NAMES.get(code).map(|named| named.0).ok_or_else(|| newer(at, "an unknown kind of pointer"))
        }
    };
    let pointers = ty.members().filter(|member| member.is_pointer()).map(owns).collect::<Result<_>>()?;
    Ok(StructForm { form, has_rest, lacks_default, removed, essential, variants, pointers })
}

impl Sdna {
    /// What its structs stand for, if they are those of `#[derive(Dna)]` types.
    #[doc(hidden)]
    pub fn forms(&self) -> Option<&Forms> {
        self.notes.tree.as_deref().map(|tree| &tree.forms)
    }

    pub(crate) fn root_struct(&self) -> Option<StructId> {
        self.forms().map(|forms| StructId(forms.root))
    }
}

impl<'a> Struct<'a> {
    /// What it stands for.
    #[doc(hidden)]
    pub fn form(self) -> &'a StructForm {
        static HEADER: StructForm = StructForm {
            form: Form::Header,
            has_rest: false,
            lacks_default: false,
            removed: Vec::new(),
            essential: Vec::new(),
            variants: Vec::new(),
            pointers: Vec::new(),
        };
        self.sdna.forms().map_or(&HEADER, |forms| &forms.structs[self.id.index()])
    }
}
