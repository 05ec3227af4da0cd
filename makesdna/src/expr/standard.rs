//! The constants that the standard libraries of both languages define.

use dna_runtime::internal::Number;
use dna_runtime::sdna::Primitive;

use super::{NumberType, Value};

pub(crate) fn standard_constant(name: &str) -> Option<Number> {
    standard_value(name).map(|value| value.number)
}

pub(crate) fn standard_value(name: &str) -> Option<Value> {
    use std::f64::consts;
    // `std::f32::consts::PI` is known by its last two parts.
    let name = name.rmatch_indices("::").nth(1).map_or(name, |(at, _)| &name[at + 2..]);
    let float = |x: f64| Some(Value { number: Number::Float(x), ty: NumberType::Unknown });
    let plain = |n: i128| Some(Value { number: Number::Int(n), ty: NumberType::Unknown });
    match name {
        "true" | "TRUE" | "Bool::TRUE" => return plain(1),
        "false" | "FALSE" | "Bool::FALSE" | "NULL" | "nullptr" | "None" | "Ptr::NULL" => {
            return plain(0);
        }
        "CHAR_BIT" => return plain(8),
        "M_PI" | "PI" | "consts::PI" => return float(consts::PI),
        "M_PI_2" | "FRAC_PI_2" | "consts::FRAC_PI_2" => return float(consts::FRAC_PI_2),
        "M_PI_4" | "FRAC_PI_4" | "consts::FRAC_PI_4" => return float(consts::FRAC_PI_4),
        "M_SQRT2" | "SQRT_2" | "consts::SQRT_2" => return float(consts::SQRT_2),
        "M_E" | "consts::E" => return float(consts::E),
        "TAU" | "consts::TAU" => return float(consts::TAU),
        "INFINITY" | "f32::INFINITY" | "f64::INFINITY" => return float(f64::INFINITY),
        "f32::NEG_INFINITY" | "f64::NEG_INFINITY" => return float(f64::NEG_INFINITY),
        "NAN" | "f32::NAN" | "f64::NAN" => return float(f64::NAN),
        "FLT_MAX" | "f32::MAX" => return float(f32::MAX.into()),
        "DBL_MAX" | "f64::MAX" => return float(f64::MAX),
        "f32::MIN" => return float(f32::MIN.into()),
        "f64::MIN" => return float(f64::MIN),
        "FLT_MIN" | "f32::MIN_POSITIVE" => return float(f32::MIN_POSITIVE.into()),
        "FLT_EPSILON" | "f32::EPSILON" => return float(f32::EPSILON.into()),
        "DBL_EPSILON" | "f64::EPSILON" => return float(f64::EPSILON),
        _ => {}
    }
    let (owner, end) = name.rsplit_once("::").or_else(|| name.rsplit_once('_'))?;
    let primitive = Primitive::from_rust_name(owner).or(match owner {
        "INT8" | "SCHAR" => Some(Primitive::I8),
        "UINT8" | "UCHAR" => Some(Primitive::U8),
        "INT16" | "SHRT" => Some(Primitive::I16),
        "UINT16" | "USHRT" => Some(Primitive::U16),
        "INT32" | "INT" => Some(Primitive::I32),
        "UINT32" | "UINT" => Some(Primitive::U32),
        "INT64" | "LLONG" => Some(Primitive::I64),
        "UINT64" | "ULLONG" => Some(Primitive::U64),
        _ => None,
    })?;
    match end {
        "MIN" => Some(Value::integer(primitive.integer_range().0, primitive)),
        "MAX" => Some(Value::integer(primitive.integer_range().1, primitive)),
        "BITS" => Some(Value::integer(8 * primitive.size() as i128, Primitive::U32)),
        _ => None,
    }
}
