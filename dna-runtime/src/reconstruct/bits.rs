//! Conversions that have a bit-field on at least one side.

use crate::sdna::primitive::{Fit, Number};
use crate::sdna::{Bits, Endian, Member, Primitive, Struct};

/// A number, in whole bytes or in some of their bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Slot {
    ty: Primitive,
    bits: Option<Bits>,
}

impl Slot {
    pub fn of(member: Member<'_>) -> Option<Self> {
        Some(Self { ty: member.primitive()?, bits: member.note().bits })
    }

    pub fn size(self) -> usize {
        self.bits.map_or(self.ty.size(), Bits::size)
    }

    fn range(self) -> (i128, i128) {
        self.bits.map_or(self.ty.integer_range(), |bits| bits.range(self.ty))
    }

    pub fn holds(self, other: Self) -> bool {
        let ((min, max), (other_min, other_max)) = (self.range(), other.range());
        min <= other_min && other_max <= max && (self.ty.is_float() || !other.ty.is_float())
    }

    pub fn read(self, bytes: &[u8], endian: Endian) -> Number {
        match self.bits {
            Some(bits) => Number::Int(bits.read(self.ty, bytes, endian)),
            None => self.ty.read(bytes, endian),
        }
    }

    pub fn write(self, number: Number, out: &mut [u8], endian: Endian) -> Fit {
        match self.bits {
            Some(bits) => bits.write(self.ty, number, out, endian),
            None => self.ty.write(number, out, endian),
        }
    }
}

/// Whether the integers that hold their bit-fields can be copied whole.
pub(super) fn have_same_bits(from: Struct<'_>, to: Struct<'_>) -> bool {
    fn fields(entry: Struct<'_>) -> impl Iterator<Item = impl PartialEq> {
        let all = entry.members().filter(|member| member.holds_bits()).chain(entry.bit_fields());
        all.map(|member| (member.stored_name(), member.range(), Slot::of(member), member.enumeration()))
    }
    from.sdna().endian() == to.sdna().endian() && fields(from).eq(fields(to))
}
