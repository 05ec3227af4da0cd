//! Executes a plan.

use super::{Action, ChangeKind, Hooks, Op, Plan, Scale};
use crate::sdna::primitive::{Fit, Number};
use crate::sdna::{Endian, Primitive};

/// Each op runs over a batch of records before the next starts, so its dispatch is paid once a batch.
/// Both sides of a batch stay in the first-level cache.
const BATCH_BYTES: usize = 8 << 10;

impl Plan {
    /// Both slices hold the same number of whole records.
    pub(crate) fn run(&self, source: &[u8], destination: &mut [u8], hooks: &mut dyn Hooks) {
        if self.from.size == 0 || self.to.size == 0 {
            return;
        }
        let batch = (BATCH_BYTES / self.from.size.max(self.to.size)).max(1);
        for (source, destination) in
            source.chunks(batch * self.from.size).zip(destination.chunks_mut(batch * self.to.size))
        {
            if self.identical {
                destination.copy_from_slice(source);
            }
            // Bit-fields are written over the default of their integer.
            let ops = if self.identical { &[][..] } else { &self.ops };
            self.fills.iter().chain(ops).for_each(|op| self.apply(op, source, destination, hooks));
        }
    }

    /// Calls `step` with the op's bytes in each pair of records.
    #[inline(always)]
    fn each(
        &self,
        op: &Op,
        (from_len, to_len): (usize, usize),
        source: &[u8],
        destination: &mut [u8],
        mut step: impl FnMut(&[u8], &mut [u8]),
    ) {
        for (source, destination) in
            source.chunks_exact(self.from.size).zip(destination.chunks_exact_mut(self.to.size))
        {
            step(&source[op.from..][..from_len], &mut destination[op.to..][..to_len]);
        }
    }

    /// As `each`, for each of the op's values.
    #[inline(always)]
    fn each_value(
        &self,
        op: &Op,
        (from, to): (usize, usize),
        source: &[u8],
        destination: &mut [u8],
        mut step: impl FnMut(&[u8], &mut [u8]),
    ) {
        self.each(op, (from * op.count, to * op.count), source, destination, |source, destination| {
            source
                .chunks_exact(from)
                .zip(destination.chunks_exact_mut(to))
                .for_each(|(from, to)| step(from, to));
        });
    }

    pub(super) fn apply(&self, op: &Op, source: &[u8], destination: &mut [u8], hooks: &mut dyn Hooks) {
        let (from_endian, to_endian) = (self.from.endian, self.to.endian);
        match op.action {
            Action::Copy => self.each(op, (op.count, op.count), source, destination, copy),
            Action::Fill => {
                let default = &self.default[op.to..][..op.count];
                destination
                    .chunks_exact_mut(self.to.size)
                    .for_each(|record| copy(default, &mut record[op.to..][..op.count]));
            }
            Action::Swap { size: 2 } => self.each_value(op, (2, 2), source, destination, swap),
            Action::Swap { size: 4 } => self.each_value(op, (4, 4), source, destination, swap),
            Action::Swap { .. } => self.each_value(op, (8, 8), source, destination, swap),
            Action::FillBits(_) => {}
            Action::Bits { from, to } => {
                self.each(op, (from.size(), to.size()), source, destination, |source, destination| {
                    let fit = to.write(from.read(source, from_endian), destination, to_endian);
                    if fit != Fit::Exact {
                        hooks.lost(op.label, ChangeKind::Narrowed, fit);
                    }
                })
            }
            Action::Text { from_len } => {
                self.each(op, (from_len, op.count), source, destination, |from, to| {
                    if text(from, to) == Fit::Lost {
                        hooks.lost(op.label, ChangeKind::Cut, Fit::Lost);
                    }
                })
            }
            Action::Pointer { pointee } => {
                let (sizes, max) = (
                    (self.from.pointer_len, self.to.pointer_len),
                    u64::MAX >> (64 - 8 * self.to.pointer_len),
                );
                self.each_value(op, sizes, source, destination, |from, to| {
                    let address = from_endian.read(from);
                    let moved = if address == 0 { Some(0) } else { hooks.relocate(address, pointee) };
                    let moved = moved.filter(|&moved| moved <= max);
                    to_endian.write(to, moved.unwrap_or(0));
                    if moved.is_none() {
                        hooks.lost(op.label, ChangeKind::Narrowed, Fit::Lost);
                    }
                });
            }
            Action::Box(inline) => {
                self.each(op, (op.count, self.to.pointer_len), source, destination, |from, to| {
                    to_endian.write(to, hooks.rebox(to_endian.read(to), inline, from));
                })
            }
            Action::Unbox(inline) => {
                self.each(op, (self.from.pointer_len, op.count), source, destination, |from, to| {
                    if let Some(kind) = hooks.unbox(from_endian.read(from), inline, to) {
                        hooks.lost(op.label, kind, Fit::Lost);
                    }
                });
            }
            Action::Number { from, to, scale } => {
                if scale == Scale::None
                    && (from_endian, to_endian) == (Endian::NATIVE, Endian::NATIVE)
                    && self.widen(op, (from, to), source, destination)
                {
                    return;
                }
                self.each_value(op, (from.size(), to.size()), source, destination, |source, destination| {
                    let fit = to.write(scale.apply(from.read(source, from_endian)), destination, to_endian);
                    // A byte comes back from its fraction, however that is rounded.
                    if fit != Fit::Exact && scale != Scale::ByteToUnit {
                        hooks.lost(op.label, ChangeKind::Narrowed, fit);
                    }
                });
            }
        }
    }

    /// The widenings that schemas usually make, each as a loop of its own. False for any other pair.
    fn widen(&self, op: &Op, pair: (Primitive, Primitive), source: &[u8], destination: &mut [u8]) -> bool {
        macro_rules! loops {
            ($($from:ident $from_ty:ty => $to:ident $to_ty:ty),*) => {
                match pair {
                    $((Primitive::$from, Primitive::$to) => {
                        self.each_value(op, (size_of::<$from_ty>(), size_of::<$to_ty>()), source, destination, |from, to| {
                            to.copy_from_slice(&<$to_ty>::from(bytemuck::pod_read_unaligned::<$from_ty>(from)).to_ne_bytes());
                        });
                    })*
                    _ => return false,
                }
            };
        }
        loops!(
            U8 u8 => U16 u16, U8 u8 => U32 u32, U16 u16 => U32 u32, U32 u32 => U64 u64, I16 i16 => I32 i32,
            I32 i32 => I64 i64, F32 f32 => F64 f64
        );
        true
    }
}

impl Scale {
    fn apply(self, number: Number) -> Number {
        match self {
            Self::None => number,
            Self::ByteToUnit => Number::Float(number.to_f64() / 255.0),
            Self::UnitToByte => match number.to_f64() {
                // Adding a half and truncating rounds; `f64::round` needs `std`.
                unit @ 0.0..=1.0 => Number::Int((unit * 255.0 + 0.5) as i128),
                unit => Number::Int(if unit > 1.0 { 256 } else { -1 }),
            },
        }
    }
}

/// Short copies as two moves of a fixed size, which overlap if they must. A call to `memcpy` costs more.
#[inline(always)]
pub(crate) fn copy(from: &[u8], to: &mut [u8]) {
    #[inline(always)]
    fn ends<const N: usize>(from: &[u8], to: &mut [u8]) {
        let tail = from.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[tail..][..N].copy_from_slice(&from[tail..][..N]);
    }
    match from.len() {
        1 => to[0] = from[0],
        2..4 => ends::<2>(from, to),
        4..8 => ends::<4>(from, to),
        8..16 => ends::<8>(from, to),
        16..32 => ends::<16>(from, to),
        32..=64 => ends::<32>(from, to),
        _ => to.copy_from_slice(from),
    }
}

#[inline(always)]
fn swap(from: &[u8], to: &mut [u8]) {
    to.copy_from_slice(from);
    to.reverse();
}

/// Copies between arrays of `char` that differ in length. A cut text ends at a whole character, and has a NUL.
pub(crate) fn text(from: &[u8], to: &mut [u8]) -> Fit {
    let mut len = from.len().min(to.len());
    let mut fit = Fit::Exact;
    if from.len() > to.len() && !from[..len].contains(&0) {
        (len, fit) = (len - 1, Fit::Lost);
        let is_start = |at: &usize| from[*at] & 0xc0 != 0x80;
        len = (len.saturating_sub(3)..=len).rfind(is_start).unwrap_or(len);
    }
    to[..len].copy_from_slice(&from[..len]);
    to[len..].fill(0);
    fit
}
