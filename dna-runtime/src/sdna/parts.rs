//! What a header declares and SDNA has no member for: bit-fields, union arms, and arrays without elements.
//!
//! Such a *part* is a [`Member`] that lies inside a stored one, its *holder*, or that takes no room.

use alloc::format;
use alloc::vec::Vec;

use super::notes::{Meaning, MemberNote};
use super::primitive::{Fit, Number};
use super::{Endian, Member, MemberLayout, Primitive, Sdna, Struct, StructId, TypeId, validate};
use crate::{Error, Result};

/// Where a bit-field lies. Bits are counted as the compilers do: in each byte from the least significant one
/// if little-endian, and from the most significant if big-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    /// The bits before it in its first byte.
    pub skip: u8,
    /// From 1 to 64.
    pub len: u8,
}

/// Bytes that mean something only to a build that declares them in the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sealed {
    /// What they are.
    pub kind: SealedKind,
    /// For a union, a hash of the names, types and places of its arms.
    pub shape: u64,
    /// Whether they depend on the byte order.
    pub ordered: bool,
    /// Whether they may hold a pointer.
    pub pointers: bool,
}

/// What [`Sealed`] bytes are. A kind's code in a file is its position in [`SealedKind::NAMES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "`NAMES` says what each is")]
pub enum SealedKind {
    Union,
    I128,
    U128,
    X87,
    F128,
    DoubleDouble,
    F16,
    Brain16,
}

impl SealedKind {
    /// Each kind with its name in C.
    pub const NAMES: [(Self, &str); 8] = [
        (Self::Union, "union"),
        (Self::I128, "__int128"),
        (Self::U128, "unsigned __int128"),
        (Self::X87, "long double"),
        (Self::F128, "_Float128"),
        (Self::DoubleDouble, "__ibm128"),
        (Self::F16, "_Float16"),
        (Self::Brain16, "__bf16"),
    ];

    /// Its name in C.
    pub const fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }
}

impl Sealed {
    /// A number that SDNA has no type for.
    pub const fn number(kind: SealedKind) -> Self {
        Self { kind, shape: 0, ordered: true, pointers: false }
    }
}

impl Bits {
    /// How many bytes it touches.
    pub const fn size(self) -> usize {
        (self.skip as usize + self.len as usize).div_ceil(8)
    }

    /// Its lowest and highest value.
    pub const fn range(self, ty: Primitive) -> (i128, i128) {
        if ty.is_signed() {
            (-(1 << (self.len - 1)), (1 << (self.len - 1)) - 1)
        } else {
            (0, (1 << self.len) - 1)
        }
    }

    /// The bytes that it touches as one number, and how far up in that it starts.
    fn window(self, bytes: &[u8], endian: Endian) -> (u128, usize) {
        let (bytes, join) =
            (bytes[..self.size()].iter(), |all: u128, byte: &u8| all << 8 | u128::from(*byte));
        match endian {
            Endian::Little => (bytes.rfold(0, join), self.skip.into()),
            Endian::Big => (bytes.fold(0, join), 8 * self.size() - usize::from(self.skip + self.len)),
        }
    }

    /// Reads it from the start of `bytes`.
    pub fn read(self, ty: Primitive, bytes: &[u8], endian: Endian) -> i128 {
        let (window, shift) = self.window(bytes, endian);
        let (top, unused) = (window >> shift << (128 - self.len), 128 - self.len);
        if ty.is_signed() { top as i128 >> unused } else { (top >> unused) as i128 }
    }

    /// Writes the nearest value that it holds at the start of `out`, and leaves the other bits alone.
    pub fn write(self, ty: Primitive, number: Number, out: &mut [u8], endian: Endian) -> Fit {
        let ((min, max), (window, shift)) = (self.range(ty), self.window(out, endian));
        let (whole, exact) = match number {
            Number::Int(n) => (n, true),
            Number::Float(x) => (x as i128, x as i128 as f64 == x),
        };
        let mask = ((1_u128 << self.len) - 1) << shift;
        let window = window & !mask | ((whole.clamp(min, max) as u128) << shift & mask);
        let out = &mut out[..self.size()];
        match endian {
            Endian::Little => out.copy_from_slice(&window.to_le_bytes()[..self.size()]),
            Endian::Big => out.copy_from_slice(&window.to_be_bytes()[16 - self.size()..]),
        }
        if exact && (min..=max).contains(&whole) { Fit::Exact } else { Fit::Lost }
    }
}

/// One part before it is checked. Its type and name are positions in the tables.
pub(super) struct Part {
    pub owner: usize,
    pub type_index: usize,
    pub name: usize,
    pub offset: usize,
    pub note: MemberNote,
}

impl Sdna {
    /// Adds parts that are in the order of their structs. `at` is where they are in their file.
    pub(super) fn with_parts(mut self, parts: Vec<Part>, at: usize) -> Result<Self> {
        if parts.is_empty() {
            return Ok(self);
        } else if !parts.is_sorted_by_key(|part| part.owner) {
            return Err(Error::damaged(at, "the bit-fields and union arms are out of order"));
        }
        for part in parts {
            let name = (part.name < self.declarators.len()).then(|| self.tables.names.get(part.name));
            let cause =
                format!("the bit-field or union arm `{}` does not fit its struct", name.unwrap_or("?"));
            self.add_part(part).ok_or_else(|| Error::damaged(at, cause))?;
        }
        validate::check_parts(self, at)
    }

    fn add_part(&mut self, Part { owner, type_index, name, offset, mut note }: Part) -> Option<()> {
        let (declarator, stored) = (self.declarators.get(name)?, self.structs.get(owner)?.members.clone());
        let length = usize::from(*self.tables.lengths.get(type_index)?);
        let element = if declarator.stars > 0 { self.pointer_len() } else { length };
        let size = note.bits.map_or(declarator.count.saturating_mul(element), Bits::size);
        let end = offset.checked_add(size).filter(|&end| end <= self.get(StructId(owner as u16)).size())?;
        let is_named = !declarator.name.is_empty() && declarator.dimensions.len() <= validate::MAX_RANK;
        if size > 0 {
            let before = self.members[stored.clone()].partition_point(|m| usize::from(m.offset) <= offset);
            let holder = Member { sdna: self, index: stored.start + before.checked_sub(1)? };
            note.in_union = holder.sealed().is_some_and(|sealed| sealed.kind == SealedKind::Union);
            let is_held = note.in_union || (holder.holds_bits() && note.bits.is_some());
            (is_held && end <= holder.range().end).then_some(())?;
        }
        let (index, name) = (self.members.len(), name as u16);
        let (type_id, offset, size) = (TypeId(type_index as u16), offset as u16, size as u16);
        self.members.push(MemberLayout { type_id, name, shape: name, offset, size });
        self.notes.members.push(note);
        let parts = &mut self.structs[owner].parts;
        *parts = if parts.start == parts.end { index } else { parts.start }..index + 1;

        let part = Member { sdna: self, index };
        let bits_fit = part.note().bits.is_none_or(|Bits { skip, len }| {
            let width = part.primitive().filter(|ty| !ty.is_float()).map_or(0, |ty| 8 * ty.size());
            skip < 8 && (1..=width).contains(&len.into()) && part.dimensions().is_empty()
        });
        (is_named && bits_fit && part.fits(part.note().meaning) && !part.holds_bits()).then_some(())
    }
}

impl<'a> Struct<'a> {
    #[doc(hidden)]
    pub fn parts(self) -> impl ExactSizeIterator<Item = Member<'a>> + Clone {
        let sdna = self.sdna;
        sdna.structs[self.id.index()].parts.clone().map(move |index| Member { sdna, index })
    }

    /// Whether the header declared it as a union.
    pub fn is_union(self) -> bool {
        self.members().next().is_some_and(|first| first.holds_arms() && first.stored_name() == "_union")
    }

    /// Its members as the header has them, padding included.
    ///
    /// Bit-fields and the arms of a union stand in place of the bytes that hold them, so these may overlap.
    /// An array without elements has size 0.
    pub fn declared_members(self) -> impl Iterator<Item = Member<'a>> + Clone {
        let (mut parts, mut stored) = (self.parts().peekable(), self.members().peekable());
        core::iter::from_fn(move || {
            while stored.next_if(|member| member.holds_bits() || member.holds_arms()).is_some() {}
            let next = stored.peek().map_or(usize::MAX, |member| member.offset());
            parts.next_if(|part| part.offset() <= next).or_else(|| stored.next())
        })
    }

    /// What two versions of it are matched by: its data members, with bit-fields in place of their integers.
    #[doc(hidden)]
    pub fn matched_members(self) -> impl Iterator<Item = Member<'a>> + Clone {
        let mut stored = self.data_members().filter(|member| !member.holds_bits()).peekable();
        let mut fields = self.bit_fields().filter(|field| !field.is_padding()).peekable();
        core::iter::from_fn(move || {
            let next = stored.peek().map_or(usize::MAX, |member| member.offset());
            fields.next_if(|field| field.offset() < next).or_else(|| stored.next())
        })
    }

    /// Those that are in no union.
    pub(crate) fn bit_fields(self) -> impl Iterator<Item = Member<'a>> + Clone {
        self.parts().filter(|part| part.note().bits.is_some() && !part.note().in_union)
    }

    /// The one of [`Struct::matched_members`] that is stored under this name.
    #[doc(hidden)]
    pub fn find_matched(self, name: &str) -> Option<Member<'a>> {
        let is_bit_field = |part: &Member<'_>| part.note().bits.is_some() && !part.note().in_union;
        let parts = self.sdna.structs[self.id.index()].parts.clone();
        self.find_stored(name).or_else(|| self.sdna.find_among(parts, name, is_bit_field))
    }
}

impl Member<'_> {
    /// For a bit-field, its bits, counted from the start of its struct.
    ///
    /// Its offset and size are those of the bytes that it touches, and its type is the declared one.
    pub fn bit_range(self) -> Option<core::ops::Range<usize>> {
        let bits = self.note().bits?;
        let start = 8 * self.offset() + usize::from(bits.skip);
        Some(start..start + usize::from(bits.len))
    }

    #[doc(hidden)]
    pub fn sealed(self) -> Option<Sealed> {
        if let Meaning::Sealed(sealed) = self.note().meaning { Some(sealed) } else { None }
    }

    #[doc(hidden)]
    pub fn holds_bits(self) -> bool {
        self.note().meaning == Meaning::Bits
    }

    #[doc(hidden)]
    pub fn holds_arms(self) -> bool {
        self.sealed().is_some_and(|sealed| sealed.kind == SealedKind::Union)
    }

    /// Whether a member of its type can have this meaning.
    #[doc(hidden)]
    pub fn fits(self, meaning: Meaning) -> bool {
        match meaning {
            Meaning::Plain => true,
            Meaning::Bool => self.primitive() == Some(Primitive::U8),
            Meaning::Sealed(_) => self.primitive() == Some(Primitive::U8) && !self.dimensions().is_empty(),
            Meaning::Enum(_) | Meaning::Bits => self.primitive().is_some(),
            Meaning::Pointer(_) => self.is_pointer(),
        }
    }
}
