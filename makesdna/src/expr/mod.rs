//! Constant expressions: array lengths, enum values, defaults and `#if` conditions.

mod arithmetic;
mod evaluate;
mod standard;
mod types;

use dna_runtime::internal::Number;
use dna_runtime::sdna::Primitive;

use crate::diagnostic::Fault;
use crate::source::Span;
pub(crate) use arithmetic::{NumberType, Value, cast, is_true};
pub(crate) use standard::{standard_constant, standard_value};
pub(crate) use types::{Adjustment, Argument, Base, Layer, Path, PathKind, ScopeId, Type, last_part};

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    pub language: Language,
}

/// Whose rules give an operation its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Rust,
    C,
    /// `#if`, where every integer has 64 bits.
    Preprocessor,
}

/// What can be asked of a type, apart from its size.
#[derive(Clone, Debug)]
pub(crate) enum Measured {
    Alignment,
    /// GNU's `__alignof__`, which is that of a variable, and not of a member.
    PreferredAlignment,
    /// The size of the member at the end of this path.
    Member(Vec<String>),
    /// Its offset.
    Offset(Vec<String>),
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    Number(Number),
    /// A literal that says its own type, such as `1u`.
    Typed(NumberType, Box<Expr>),
    Text(Vec<u8>),
    Name(Path),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    /// The condition, then its two outcomes.
    Conditional(Box<[Expr; 3]>),
    Cast(Box<Type>, Box<Expr>),
    SizeOf(Box<Type>),
    Measure(Box<Type>, Box<Measured>),
    /// The elements of an array or the members of a struct, by position or by name.
    List(Vec<(Option<String>, Expr)>, Fill),
    /// A tuple struct, or a call that looks like one.
    Tuple(Path, Vec<Expr>),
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
    Min,
    Max,
    Power,
    DivideUp,
    NextMultiple,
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
}

/// Gives names and types their meaning. The provided methods know only what needs no header.
pub(crate) trait Environment {
    fn constant(&mut self, name: &Path, span: Span) -> Result<Number, Fault>;
    fn size_of(&mut self, ty: &Type) -> Result<usize, Fault>;
    fn cast(&mut self, value: Number, ty: &Type) -> Result<Number, Fault>;

    /// A constant together with its type.
    fn typed_constant(&mut self, name: &Path, span: Span) -> Result<Value, Fault> {
        let number = self.constant(name, span)?;
        let standard = standard_value(&name.text).filter(|value| value.number == number);
        Ok(standard.unwrap_or(Value { number, ty: NumberType::Unknown }))
    }

    fn number_type(&mut self, _: &Type) -> NumberType {
        NumberType::Unknown
    }

    /// What `usize` and `size_t` are.
    fn size_type(&self) -> Primitive {
        Primitive::U64
    }

    fn measure_of(&mut self, ty: &Type, _: &Measured) -> Result<usize, Fault> {
        Err(Fault::new(ty.span, "this cannot be measured here").help("write the number out"))
    }
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        Self { kind, span, language: Language::Rust }
    }

    pub fn integer(value: i128, span: Span) -> Self {
        Self::new(ExprKind::Number(Number::Int(value)), span)
    }

    pub fn invalid(span: Span, message: impl Into<String>) -> Self {
        let fault = Fault::new(span, message).help("use literals, constants, enum items and arithmetic");
        Self::new(ExprKind::Invalid(fault), span)
    }
}
