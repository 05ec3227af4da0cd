//! Walks an expression. In C the operands give an operation its type; in Rust its use can too.

use dna_runtime::internal::Number;
use dna_runtime::sdna::Primitive;

use super::{Base, Binary, Environment, Expr, ExprKind, Language, NumberType, Type, Unary, Value, is_true};
use crate::diagnostic::Fault;

/// What Rust takes an integer for when nothing says.
const FALLBACK: NumberType = NumberType::Of(Primitive::I32);

impl Expr {
    /// The value where no type is expected.
    pub fn evaluate(&self, environment: &mut impl Environment) -> Result<Number, Fault> {
        self.evaluate_as(NumberType::Unknown, environment).map(|value| value.number)
    }

    /// `expected` is the type of the place that takes the value, which checks that it fits.
    pub fn evaluate_as(
        &self,
        expected: NumberType,
        environment: &mut impl Environment,
    ) -> Result<Value, Fault> {
        let expected = if self.language == Language::Rust { expected } else { NumberType::Unknown };
        match &self.kind {
            ExprKind::Number(number) => Ok(Value { number: *number, ty: NumberType::Unknown }),
            ExprKind::Typed(ty, literal) => match literal.evaluate(environment)? {
                number @ Number::Int(_) if ty.integer().is_some() => Ok(Value { number, ty: *ty }),
                number => Ok(ty.convert(number)),
            },
            ExprKind::Name(name) => environment.typed_constant(name, self.span),
            ExprKind::Unary(operator, operand) => {
                let value = operand.evaluate_as(expected, environment)?;
                self.unary(*operator, value, expected).ok_or_else(|| self.undefined())
            }
            ExprKind::Binary(operator, sides) => self.binary(*operator, sides, expected, environment),
            ExprKind::Conditional(parts) => self.conditional(parts, expected, environment),
            ExprKind::Cast(ty, operand) => {
                let own = operand.own_type(environment).or_else(|| FALLBACK);
                // `!0 as u64` and `4_000_000_000 as u64` take their type from the cast; `(1 << 4) as u64` does not.
                let to = number_type(ty, environment);
                let number =
                    operand.evaluate_as(if operand.is_literal() { to } else { own }, environment)?.number;
                Ok(to.convert(if to == NumberType::Unknown { environment.cast(number, ty)? } else { number }))
            }
            ExprKind::SizeOf(ty) => {
                Ok(Value::integer(environment.size_of(ty)? as i128, environment.size_type()))
            }
            ExprKind::Measure(ty, what) => {
                Ok(Value::integer(environment.measure_of(ty, what)? as i128, environment.size_type()))
            }
            ExprKind::Default => Ok(Value { number: Number::Int(0), ty: NumberType::Unknown }),
            ExprKind::Invalid(fault) => Err(fault.clone()),
            ExprKind::Tuple(..) => Expr::invalid(self.span, "a function cannot be called here")
                .evaluate_as(expected, environment),
            ExprKind::Text(_) | ExprKind::List(..) | ExprKind::Repeat(_) => {
                Err(Fault::new(self.span, "expected a number").help("write one number or constant here"))
            }
        }
    }

    fn undefined(&self) -> Fault {
        Fault::new(self.span, "this arithmetic has no result")
            .help("check for a division by zero, an overflow, or a bit operation on a float")
            .mistake()
    }

    fn is_literal(&self) -> bool {
        match &self.kind {
            ExprKind::Unary(_, operand) => operand.is_literal(),
            kind => matches!(kind, ExprKind::Number(Number::Int(_))),
        }
    }

    /// The type that a Rust expression has whatever it is used for.
    fn own_type(&self, environment: &mut impl Environment) -> NumberType {
        match &self.kind {
            _ if self.language != Language::Rust => NumberType::Unknown,
            ExprKind::Typed(ty, _) => *ty,
            ExprKind::Name(name) => {
                environment.typed_constant(name, self.span).map_or(NumberType::Unknown, |value| value.ty)
            }
            ExprKind::Unary(_, operand) => operand.own_type(environment),
            ExprKind::Binary(operator, _) if operator.test().is_some() => NumberType::Bool,
            ExprKind::Binary(operator, sides) if operator.takes_count() => sides[0].own_type(environment),
            ExprKind::Binary(_, sides) => shared_type(&sides[..], environment),
            ExprKind::Conditional(parts) => shared_type(&parts[1..], environment),
            ExprKind::Cast(ty, _) => number_type(ty, environment),
            ExprKind::SizeOf(_) | ExprKind::Measure(..) => NumberType::Of(environment.size_type()),
            _ => NumberType::Unknown,
        }
    }

    fn unary(&self, operator: Unary, value: Value, expected: NumberType) -> Option<Value> {
        let in_rust = self.language == Language::Rust;
        let ty = if in_rust {
            value.ty.or_else(|| expected)
        } else {
            NumberType::Of(value.promoted(self.language))
        };
        let number = match (operator, value.number) {
            (Unary::Wrapping, _) => return Some(value),
            (Unary::Not, number) => return Some(Value::truth(!is_true(number))),
            (Unary::Complement, number) if ty == NumberType::Bool => {
                return Some(Value::truth(!is_true(number)));
            }
            (Unary::Complement, Number::Int(n)) => return Some(ty.convert(Number::Int(!n))),
            (Unary::Complement, Number::Float(_)) => return None,
            (Unary::Negate, Number::Float(x)) => Number::Float(-x),
            (Unary::Negate, Number::Int(n)) => Number::Int(n.checked_neg()?),
        };
        Some(if in_rust { Value { number, ..value } } else { ty.convert(number) })
    }

    fn binary(
        &self,
        operator: Binary,
        sides: &[Expr; 2],
        expected: NumberType,
        environment: &mut impl Environment,
    ) -> Result<Value, Fault> {
        let mut ty = match operator {
            Binary::And | Binary::Or => {
                let mut holds =
                    |side: &Expr| side.evaluate_as(NumberType::Bool, environment).map(|v| is_true(v.number));
                let left = holds(&sides[0])?;
                return Ok(Value::truth(if left == (operator == Binary::Or) {
                    left
                } else {
                    holds(&sides[1])?
                }));
            }
            _ if operator.test().is_some() => shared_type(sides, environment).or_else(|| FALLBACK),
            _ => expected.or_else(|| self.own_type(environment)),
        };
        let mut left = sides[0].evaluate_as(ty, environment)?;
        let count = operator.takes_count();
        let mut right = sides[1].evaluate_as(if count { NumberType::Unknown } else { ty }, environment)?;
        if self.language != Language::Rust {
            let other = if count { left } else { right };
            ty = NumberType::common(left.promoted(self.language), other.promoted(self.language));
            left = ty.convert(left.number);
            right = if count { right } else { ty.convert(right.number) };
        }
        operator.apply(left.number, right.number, ty, self.language).ok_or_else(|| self.undefined())
    }

    fn conditional(
        &self,
        [condition, then, otherwise]: &[Expr; 3],
        expected: NumberType,
        environment: &mut impl Environment,
    ) -> Result<Value, Fault> {
        let holds = is_true(condition.evaluate_as(NumberType::Bool, environment)?.number);
        let (chosen, other) = if holds { (then, otherwise) } else { (otherwise, then) };
        let value = chosen.evaluate_as(expected.or_else(|| self.own_type(environment)), environment)?;
        // In C the branch that is not taken still has a say in the type. It need not have a value.
        Ok(match (self.language != Language::Rust).then(|| other.evaluate_as(expected, environment)) {
            Some(Ok(other)) => {
                NumberType::common(value.promoted(self.language), other.promoted(self.language))
                    .convert(value.number)
            }
            _ => value,
        })
    }
}

fn shared_type(operands: &[Expr], environment: &mut impl Environment) -> NumberType {
    operands.iter().fold(NumberType::Unknown, |ty, operand| ty.or_else(|| operand.own_type(environment)))
}

fn number_type(ty: &Type, environment: &mut impl Environment) -> NumberType {
    match ty.base {
        Base::Primitive(primitive) if ty.layers.is_empty() => NumberType::Of(primitive),
        Base::Bool if ty.layers.is_empty() => NumberType::Bool,
        _ => environment.number_type(ty),
    }
}
