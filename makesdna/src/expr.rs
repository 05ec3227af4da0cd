//! Constant expressions: array lengths, enum values, defaults and `#if` conditions.

use dna_runtime::internal::Number;
use dna_runtime::sdna::Primitive;

use crate::diagnostic::Fault;
use crate::schema::Type;
use crate::source::Span;

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    Number(Number),
    Text(Vec<u8>),
    /// `NAME`, or `Scope::NAME` with only the last two segments kept.
    Name(String),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    /// The condition, then its two outcomes.
    Conditional(Box<[Expr; 3]>),
    Cast(Box<Type>, Box<Expr>),
    SizeOf(Box<Type>),
    /// The elements of an array or the members of a struct, by position or by name.
    List(Vec<(Option<String>, Expr)>, Fill),
    /// The value, then the count.
    Repeat(Box<[Expr; 2]>),
    /// Whatever the type's own default is.
    Default,
    /// An error only once it is evaluated.
    Invalid(Fault),
}

/// Whether a list may leave out its last elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fill {
    Exact,
    RestDefault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Negate,
    Not,
    Complement,
    /// Changes nothing, but lets a negative value wrap into an unsigned member, as C does.
    Wrapping,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
}

impl Binary {
    /// The operator with this spelling, and how tightly C binds it.
    pub fn parse(text: &str) -> Option<(Self, u8)> {
        Some(match text {
            "*" => (Self::Multiply, 10),
            "/" => (Self::Divide, 10),
            "%" => (Self::Remainder, 10),
            "+" => (Self::Add, 9),
            "-" => (Self::Subtract, 9),
            "<<" => (Self::ShiftLeft, 8),
            ">>" => (Self::ShiftRight, 8),
            "<" => (Self::Less, 7),
            "<=" => (Self::LessOrEqual, 7),
            ">" => (Self::Greater, 7),
            ">=" => (Self::GreaterOrEqual, 7),
            "==" => (Self::Equal, 6),
            "!=" => (Self::NotEqual, 6),
            "&" => (Self::BitAnd, 5),
            "^" => (Self::BitXor, 4),
            "|" => (Self::BitOr, 3),
            "&&" => (Self::And, 2),
            "||" => (Self::Or, 1),
            _ => return None,
        })
    }

    fn apply(self, left: Number, right: Number) -> Option<Number> {
        use Number::{Float, Int};
        let order = match (left, right) {
            (Int(a), Int(b)) => Some(a.cmp(&b)),
            _ => left.to_f64().partial_cmp(&right.to_f64()),
        };
        let holds = |test: fn(std::cmp::Ordering) -> bool| Int(order.is_some_and(test).into());
        Some(match (self, left, right) {
            (Self::Less, ..) => holds(|order| order.is_lt()),
            (Self::LessOrEqual, ..) => holds(|order| order.is_le()),
            (Self::Greater, ..) => holds(|order| order.is_gt()),
            (Self::GreaterOrEqual, ..) => holds(|order| order.is_ge()),
            (Self::Equal, ..) => holds(|order| order.is_eq()),
            (Self::NotEqual, ..) => holds(|order| order.is_ne()),
            (Self::And | Self::Or, ..) => Int(is_true(right).into()),
            (Self::Multiply, Int(a), Int(b)) => Int(a.checked_mul(b)?),
            (Self::Divide, Int(a), Int(b)) => Int(a.checked_div(b)?),
            (Self::Remainder, Int(a), Int(b)) => Int(a.checked_rem(b)?),
            (Self::Add, Int(a), Int(b)) => Int(a.checked_add(b)?),
            (Self::Subtract, Int(a), Int(b)) => Int(a.checked_sub(b)?),
            (Self::ShiftLeft, Int(a), Int(b @ 0..=64)) => Int(a.checked_mul(1 << b)?),
            (Self::ShiftRight, Int(a), Int(b @ 0..=64)) => Int(a >> b),
            (Self::BitAnd, Int(a), Int(b)) => Int(a & b),
            (Self::BitXor, Int(a), Int(b)) => Int(a ^ b),
            (Self::BitOr, Int(a), Int(b)) => Int(a | b),
            (Self::Multiply, ..) => Float(left.to_f64() * right.to_f64()),
            (Self::Divide, ..) => Float(left.to_f64() / right.to_f64()),
            (Self::Add, ..) => Float(left.to_f64() + right.to_f64()),
            (Self::Subtract, ..) => Float(left.to_f64() - right.to_f64()),
            _ => return None,
        })
    }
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

/// Gives names and types their meaning.
pub(crate) trait Environment {
    fn constant(&mut self, name: &str, span: Span) -> Result<Number, Fault>;
    fn size_of(&mut self, ty: &Type) -> Result<usize, Fault>;
    fn cast(&mut self, value: Number, ty: &Type) -> Result<Number, Fault>;
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        Self { kind, span }
    }

    pub fn integer(value: i128, span: Span) -> Self {
        Self::new(ExprKind::Number(Number::Int(value)), span)
    }

    pub fn invalid(span: Span, message: impl Into<String>) -> Self {
        let fault = Fault::new(span, message).help("use literals, constants, enum items and arithmetic");
        Self::new(ExprKind::Invalid(fault), span)
    }

    /// Whether a negative result stands for a bit pattern.
    pub fn wraps(&self) -> bool {
        match &self.kind {
            ExprKind::Unary(Unary::Complement | Unary::Wrapping, _) => true,
            ExprKind::Binary(_, sides) => sides.iter().any(Self::wraps),
            _ => false,
        }
    }

    pub fn evaluate(&self, environment: &mut impl Environment) -> Result<Number, Fault> {
        let undefined = || {
            Fault::new(self.span, "this arithmetic has no result")
                .help("check for a division by zero, an overflow, or a bit operation on a float")
        };
        match &self.kind {
            ExprKind::Number(number) => Ok(*number),
            ExprKind::Name(name) => environment.constant(name, self.span),
            ExprKind::Unary(operator, operand) => match (operator, operand.evaluate(environment)?) {
                (Unary::Wrapping, number) => Ok(number),
                (Unary::Not, number) => Ok(Number::Int((!is_true(number)).into())),
                (Unary::Negate, Number::Float(x)) => Ok(Number::Float(-x)),
                (Unary::Negate, Number::Int(n)) => n.checked_neg().map(Number::Int).ok_or_else(undefined),
                (Unary::Complement, Number::Int(n)) => Ok(Number::Int(!n)),
                (Unary::Complement, Number::Float(_)) => Err(undefined()),
            },
            ExprKind::Binary(operator, sides) => match (operator, sides[0].evaluate(environment)?) {
                (Binary::And, left) if !is_true(left) => Ok(Number::Int(0)),
                (Binary::Or, left) if is_true(left) => Ok(Number::Int(1)),
                (_, left) => operator.apply(left, sides[1].evaluate(environment)?).ok_or_else(undefined),
            },
            ExprKind::Conditional(parts) => {
                let chosen = if is_true(parts[0].evaluate(environment)?) { 1 } else { 2 };
                parts[chosen].evaluate(environment)
            }
            ExprKind::Cast(ty, operand) => {
                let value = operand.evaluate(environment)?;
                environment.cast(value, ty)
            }
            ExprKind::SizeOf(ty) => Ok(Number::Int(environment.size_of(ty)? as i128)),
            ExprKind::Default => Ok(Number::Int(0)),
            ExprKind::Invalid(fault) => Err(fault.clone()),
            ExprKind::Text(_) | ExprKind::List(..) | ExprKind::Repeat(_) => {
                Err(Fault::new(self.span, "expected a number").help("write one number or constant here"))
            }
        }
    }
}

/// The constants that the standard libraries of both languages define.
pub(crate) fn standard_constant(name: &str) -> Option<Number> {
    use std::f64::consts;
    let float = |x: f64| Some(Number::Float(x));
    match name {
        "true" | "TRUE" | "Bool::TRUE" => return Some(Number::Int(1)),
        "false" | "FALSE" | "Bool::FALSE" | "NULL" | "nullptr" | "None" | "Ptr::NULL" => {
            return Some(Number::Int(0));
        }
        "CHAR_BIT" => return Some(Number::Int(8)),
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
        "MIN" => Some(Number::Int(primitive.integer_range().0)),
        "MAX" => Some(Number::Int(primitive.integer_range().1)),
        "BITS" => Some(Number::Int(8 * primitive.size() as i128)),
        _ => None,
    }
}
