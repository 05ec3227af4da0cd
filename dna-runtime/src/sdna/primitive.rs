//! Numbers as they are stored: their types, their byte order, and whether a value fits.

/// A byte order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Endian {
    /// The least significant byte comes first.
    Little,
    /// The most significant byte comes first.
    Big,
}

impl Endian {
    /// The byte order of this build.
    pub const NATIVE: Self = if cfg!(target_endian = "big") { Self::Big } else { Self::Little };

    /// Reads an unsigned integer of 1, 2, 4 or 8 bytes.
    #[inline(always)]
    pub(crate) fn read(self, bytes: &[u8]) -> u64 {
        let little = match *bytes {
            [a] => return a.into(),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            _ => bytes.first_chunk().map_or(0, |chunk| u64::from_le_bytes(*chunk)),
        };
        match self {
            Self::Little => little,
            Self::Big => little.swap_bytes() >> (64 - 8 * bytes.len()),
        }
    }

    /// Writes the low bytes of `value` over all of `out`, which has 1, 2, 4 or 8 bytes.
    #[inline(always)]
    pub(crate) fn write(self, out: &mut [u8], value: u64) {
        let len = out.len();
        match self {
            Self::Little => out.copy_from_slice(&value.to_le_bytes()[..len]),
            Self::Big => out.copy_from_slice(&value.to_be_bytes()[8 - len..]),
        }
    }
}

impl core::fmt::Display for Endian {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.pad(if *self == Self::Little { "little" } else { "big" })
    }
}

/// The size of a stored pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PointerSize {
    /// 4 bytes.
    Four,
    /// 8 bytes.
    Eight,
}

impl PointerSize {
    /// The pointer size of this build.
    pub const NATIVE: Self = if size_of::<usize>() == 4 { Self::Four } else { Self::Eight };

    /// The size in bytes.
    pub const fn bytes(self) -> usize {
        match self {
            Self::Four => 4,
            Self::Eight => 8,
        }
    }

    /// The size with this many bytes, if that is 4 or 8.
    pub const fn from_bytes(bytes: usize) -> Option<Self> {
        match bytes {
            4 => Some(Self::Four),
            8 => Some(Self::Eight),
            _ => None,
        }
    }
}

/// A type that is not a struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Primitive {
    /// `char`: an unsigned byte. An array of them is text.
    Char,
    /// `uchar`.
    U8,
    /// `int8_t`.
    I8,
    /// `ushort`.
    U16,
    /// `short`.
    I16,
    /// `ulong`, which has 4 bytes everywhere.
    U32,
    /// `int`, and `long`.
    I32,
    /// `uint64_t`.
    U64,
    /// `int64_t`.
    I64,
    /// `float`.
    F32,
    /// `double`.
    F64,
}

/// Any stored number, without loss.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// An integer of any width and sign.
    Int(i128),
    /// A `float` or a `double`.
    Float(f64),
}

/// How well a number survived being stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// It reads back the same.
    Exact,
    /// A `double` became the nearest `float`.
    Rounded,
    /// It was out of range, or an integer gained or lost digits.
    Lost,
}

impl Primitive {
    /// From narrow to wide, so that the first type that holds two others is the smallest.
    pub(crate) const ALL: [Self; 11] = [
        Self::Char,
        Self::U8,
        Self::I8,
        Self::U16,
        Self::I16,
        Self::U32,
        Self::I32,
        Self::U64,
        Self::I64,
        Self::F32,
        Self::F64,
    ];

    /// Its name in the type table.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Char => "char",
            Self::U8 => "uchar",
            Self::I8 => "int8_t",
            Self::U16 => "ushort",
            Self::I16 => "short",
            Self::U32 => "ulong",
            Self::I32 => "int",
            Self::U64 => "uint64_t",
            Self::I64 => "int64_t",
            Self::F32 => "float",
            Self::F64 => "double",
        }
    }

    /// The Rust type with the same values.
    pub const fn rust_name(self) -> &'static str {
        match self {
            Self::Char | Self::U8 => "u8",
            Self::I8 => "i8",
            Self::U16 => "u16",
            Self::I16 => "i16",
            Self::U32 => "u32",
            Self::I32 => "i32",
            Self::U64 => "u64",
            Self::I64 => "i64",
            Self::F32 => "f32",
            Self::F64 => "f64",
        }
    }

    /// The primitive with this name in a type table.
    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "long" => Some(Self::I32),
            _ => Self::ALL.into_iter().find(|primitive| primitive.name() == name),
        }
    }

    /// The primitive with this name in Rust, such as `u16`.
    pub fn from_rust_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().rfind(|primitive| primitive.rust_name() == name)
    }

    pub(crate) fn from_any_name(name: &str) -> Option<Self> {
        Self::from_name(name).or_else(|| Self::from_rust_name(name))
    }

    /// Its size in bytes.
    #[inline]
    pub const fn size(self) -> usize {
        match self {
            Self::Char | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// Whether it is `float` or `double`.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether it has negative values.
    #[inline]
    pub const fn is_signed(self) -> bool {
        !matches!(self, Self::Char | Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    /// The ends of the run of integers that it holds without a gap.
    #[inline]
    pub const fn integer_range(self) -> (i128, i128) {
        let bits = 8 * self.size();
        match self {
            Self::F32 => (-(1 << 24), 1 << 24),
            Self::F64 => (-(1 << 53), 1 << 53),
            _ if self.is_signed() => (-(1 << (bits - 1)), (1 << (bits - 1)) - 1),
            _ => (0, (1 << bits) - 1),
        }
    }

    /// Whether every value of `other` is also a value of this type.
    pub const fn holds(self, other: Self) -> bool {
        let ((min, max), (other_min, other_max)) = (self.integer_range(), other.integer_range());
        min <= other_min && other_max <= max && (self.is_float() || !other.is_float())
    }

    /// Reads the number at the start of `bytes`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn read(self, bytes: &[u8], endian: Endian) -> Number {
        let bits = endian.read(&bytes[..self.size()]);
        let unused = 64 - 8 * self.size();
        match self {
            Self::F32 => Number::Float(f32::from_bits(bits as u32).into()),
            Self::F64 => Number::Float(f64::from_bits(bits)),
            _ if self.is_signed() => Number::Int((((bits << unused) as i64) >> unused).into()),
            _ => Number::Int(bits.into()),
        }
    }

    /// Writes the nearest value of this type at the start of `out`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn write(self, number: Number, out: &mut [u8], endian: Endian) -> Fit {
        let fit = |exact| if exact { Fit::Exact } else { Fit::Lost };
        let (min, max) = self.integer_range();
        let (bits, fit) = match (self, number) {
            (Self::F64, Number::Float(x)) => (x.to_bits(), Fit::Exact),
            (Self::F32, Number::Float(x)) => {
                let near = x as f32;
                let fit = if f64::from(near) == x || x.is_nan() {
                    Fit::Exact
                } else if near.is_finite() {
                    Fit::Rounded
                } else {
                    Fit::Lost
                };
                let saturated = if fit == Fit::Lost { f32::MAX.copysign(near) } else { near };
                (saturated.to_bits().into(), fit)
            }
            // Conversions between floats and 128-bit integers are slow, so small values avoid them.
            (Self::F32, Number::Int(n)) if (min..=max).contains(&n) => {
                ((n as i32 as f32).to_bits().into(), Fit::Exact)
            }
            (Self::F64, Number::Int(n)) if (min..=max).contains(&n) => {
                ((n as i64 as f64).to_bits(), Fit::Exact)
            }
            (Self::F32, Number::Int(n)) => ((n as f32).to_bits().into(), fit(n as f32 as i128 == n)),
            (Self::F64, Number::Int(n)) => ((n as f64).to_bits(), fit(n as f64 as i128 == n)),
            (_, Number::Int(n)) => (n.clamp(min, max) as u64, fit((min..=max).contains(&n))),
            (_, Number::Float(x)) => {
                let n = x as i128;
                (n.clamp(min, max) as u64, fit((min..=max).contains(&n) && n as f64 == x))
            }
        };
        endian.write(&mut out[..self.size()], bits);
        fit
    }
}

impl Number {
    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Int(n) => n as f64,
            Self::Float(x) => x,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_that_does_not_fit_saturates() {
        let mut out = [0; 2];
        assert_eq!(Primitive::I16.write(Number::Int(-40_000), &mut out, Endian::Big), Fit::Lost);
        assert_eq!(out, i16::MIN.to_be_bytes());
        assert_eq!(Primitive::I16.read(&out, Endian::Big), Number::Int(-32_768));
    }

    #[test]
    fn a_float_holds_only_integers_within_its_precision() {
        assert!(Primitive::F32.holds(Primitive::U16));
        assert!(!Primitive::F32.holds(Primitive::I32));
        assert!(!Primitive::F64.holds(Primitive::I64));
        assert!(!Primitive::I64.holds(Primitive::F32));
    }
}
