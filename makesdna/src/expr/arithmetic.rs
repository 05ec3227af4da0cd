//! One operation on numbers of a known type.

use std::cmp::Ordering;

use dna_runtime::internal::Number;
use dna_runtime::sdna::Primitive;

use super::{Binary, Language};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NumberType {
    /// Nothing says, so the number is taken exactly as it is.
    Unknown,
    Bool,
    Of(Primitive),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Value {
    pub number: Number,
    pub ty: NumberType,
}

pub(crate) fn is_true(number: Number) -> bool {
    number.to_f64() != 0.0
}

/// What a cast does: integers wrap, and floats lose their fraction.
pub(crate) fn cast(number: Number, to: Primitive) -> Number {
    let (min, max) = to.integer_range();
    match (to, number) {
        (Primitive::F32, _) => Number::Float((number.to_f64() as f32).into()),
        (Primitive::F64, _) => Number::Float(number.to_f64()),
        (_, Number::Float(x)) => Number::Int((x as i128).clamp(min, max)),
        (_, Number::Int(n)) => Number::Int(n.wrapping_sub(min).rem_euclid(max - min + 1) + min),
    }
}

impl NumberType {
    pub fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if self == Self::Unknown { other() } else { self }
    }

    /// `number` as a cast to this type gives it.
    pub fn convert(self, number: Number) -> Value {
        let number = match self {
            Self::Unknown => number,
            Self::Bool => Number::Int(is_true(number).into()),
            Self::Of(primitive) => cast(number, primitive),
        };
        Value { number, ty: self }
    }

    /// The type, if it is an integer's.
    pub fn integer(self) -> Option<Primitive> {
        match self {
            Self::Of(primitive) if !primitive.is_float() => Some(primitive),
            _ => None,
        }
    }

    /// C's usual arithmetic conversions, for two promoted types.
    pub(super) fn common(a: Primitive, b: Primitive) -> Self {
        let rank = |ty: Primitive| (ty.is_float(), ty.size(), !ty.is_signed());
        Self::Of(if rank(a) < rank(b) { b } else { a })
    }
}

impl Value {
    pub fn integer(value: i128, ty: Primitive) -> Self {
        Self { number: Number::Int(value), ty: NumberType::Of(ty) }
    }

    pub(super) fn truth(holds: bool) -> Self {
        NumberType::Bool.convert(Number::Int(holds.into()))
    }

    /// The type that C gives this value as an operand.
    pub(super) fn promoted(self, language: Language) -> Primitive {
        use Primitive::{F32, F64, I32, I64, U32, U64};
        let ty = match (self.number, self.ty.integer()) {
            (Number::Float(_), _) if self.ty == NumberType::Of(F32) => return F32,
            (Number::Float(_), _) => return F64,
            (_, Some(ty)) if ty.size() < 4 => I32,
            (_, Some(ty)) => ty,
            (Number::Int(n), None) => [I32, U32, I64].into_iter().find(|&ty| fits(n, ty)).unwrap_or(U64),
        };
        match (language, ty) {
            (Language::Preprocessor, I32) => I64,
            (Language::Preprocessor, U32) => U64,
            _ => ty,
        }
    }
}

fn fits(value: i128, ty: Primitive) -> bool {
    let (min, max) = ty.integer_range();
    (min..=max).contains(&value)
}

impl Binary {
    /// For a comparison, the orders in which it holds.
    pub(super) fn test(self) -> Option<fn(Ordering) -> bool> {
        Some(match self {
            Self::Less => Ordering::is_lt,
            Self::LessOrEqual => Ordering::is_le,
            Self::Greater => Ordering::is_gt,
            Self::GreaterOrEqual => Ordering::is_ge,
            Self::Equal => Ordering::is_eq,
            Self::NotEqual => Ordering::is_ne,
            _ => return None,
        })
    }

    /// Whether the right operand is a count, whose type does not matter to the result.
    pub(super) fn takes_count(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight | Self::Power)
    }

    /// Works in `ty`. `None` is an overflow, or an operation that has no result.
    pub(super) fn apply(
        self,
        left: Number,
        right: Number,
        ty: NumberType,
        language: Language,
    ) -> Option<Value> {
        match (self.test(), left, right) {
            (Some(test), Number::Int(a), Number::Int(b)) => Some(Value::truth(test(a.cmp(&b)))),
            (None, Number::Int(a), Number::Int(b)) => self.on_integers(a, b, ty, language),
            _ => self.on_floats(left, right, ty),
        }
    }

    fn on_floats(self, left: Number, right: Number, ty: NumberType) -> Option<Value> {
        let ty = if ty.integer().is_some() || ty == NumberType::Bool { NumberType::Unknown } else { ty };
        let [a, b] = [left, right].map(|side| ty.convert(side).number.to_f64());
        Some(ty.convert(Number::Float(match self {
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            _ => return Some(Value::truth(a.partial_cmp(&b).map_or(self == Self::NotEqual, self.test()?))),
        })))
    }

    fn on_integers(self, a: i128, b: i128, ty: NumberType, language: Language) -> Option<Value> {
        let bits = ty.integer().map_or(65, |ty| 8 * ty.size() as i128);
        let modular = language != Language::Rust && ty.integer().is_some_and(|ty| !ty.is_signed());
        let divided_up = || (a >= 0 && b > 0).then(|| a / b + i128::from(a % b != 0));
        let exact = match self {
            Self::Multiply if modular => a.wrapping_mul(b),
            Self::Multiply => a.checked_mul(b)?,
            Self::Divide => a.checked_div(b)?,
            Self::Remainder => a.checked_rem(b)?,
            Self::Add => a.checked_add(b)?,
            Self::Subtract => a.checked_sub(b)?,
            Self::ShiftLeft if (0..bits).contains(&b) => a.checked_mul(1 << b)?,
            Self::ShiftRight if (0..bits).contains(&b) => a >> b,
            Self::BitAnd => a & b,
            Self::BitXor => a ^ b,
            Self::BitOr => a | b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Power => a.checked_pow(b.try_into().ok()?)?,
            Self::DivideUp => divided_up()?,
            Self::NextMultiple => divided_up()?.checked_mul(b)?,
            _ => return None,
        };
        let number = Number::Int(exact);
        match ty.integer() {
            Some(_) if modular || self == Self::ShiftLeft => Some(ty.convert(number)),
            Some(integer) => fits(exact, integer).then_some(Value { number, ty }),
            None => Some(Value { number, ty: if ty == NumberType::Bool { ty } else { NumberType::Unknown } }),
        }
    }
}
