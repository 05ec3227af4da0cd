//! What generated code calls for bit-fields, union arms and conversions. The generator has checked each place.

use bytemuck::{Pod, bytes_of, bytes_of_mut};

use super::{Element, ElementKind};
use crate::sdna::primitive::Number;
use crate::sdna::{Bits, Endian, Primitive};

/// The value at `offset`, which need not be aligned.
#[inline]
pub fn read_arm<T: Pod>(owner: &impl Pod, offset: usize) -> T {
    bytemuck::pod_read_unaligned(&bytes_of(owner)[offset..][..size_of::<T>()])
}

/// Leaves the union's other bytes as they are, as C does.
#[inline]
pub fn write_arm<T: Pod>(owner: &mut impl Pod, offset: usize, value: T) {
    bytes_of_mut(owner)[offset..][..size_of::<T>()].copy_from_slice(bytes_of(&value));
}

/// The `len` bits after the first `skip` of the byte at `offset`.
#[inline]
pub fn read_bits(owner: &impl Pod, offset: usize, skip: u8, len: u8, is_signed: bool) -> i128 {
    let ty = if is_signed { Primitive::I64 } else { Primitive::U64 };
    Bits { skip, len }.read(ty, &bytes_of(owner)[offset..], Endian::NATIVE)
}

/// Stores the lowest `len` bits of `value`.
#[inline]
pub fn write_bits(owner: &mut impl Pod, offset: usize, skip: u8, len: u8, value: i128) {
    let lowest = Number::Int(value & ((1 << len) - 1));
    Bits { skip, len }.write(Primitive::U64, lowest, &mut bytes_of_mut(owner)[offset..], Endian::NATIVE);
}

/// The type that a conversion takes. Any but numbers and text fails to compile.
pub const fn argument_of<A: Element, B>(_: fn(A) -> B) -> (Primitive, usize) {
    match A::KIND {
        ElementKind::Primitive(primitive) => (primitive, A::WIDTH),
        _ => panic!("the function of `replaces` must take a number, an enum, a `Text`, or an array of those"),
    }
}

/// Calls a conversion, and stores its result at `offset`.
pub fn convert<A: Pod, B: Pod>(function: fn(A) -> B, old: &[u8], owner: &mut [u8], offset: usize) {
    owner[offset..][..size_of::<B>()].copy_from_slice(bytes_of(&function(bytemuck::pod_read_unaligned(old))));
}
