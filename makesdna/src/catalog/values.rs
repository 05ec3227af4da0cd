//! A member's default as a tree, and its way back into bytes.

use dna_runtime::internal::{Fit, Number, SealedKind};
use dna_runtime::sdna::{Member, Primitive, Struct};
use dna_runtime::{Endian, Sdna};
use jzon::JsonValue;

/// The bytes of one member, or of a row of it, taken apart.
pub(super) enum Tree<'a> {
    Number(Number, Primitive),
    Text(&'a str),
    List(Vec<Tree<'a>>),
    /// The struct's name, and each member that is not a pointer or padding.
    Struct(&'a str, Vec<(&'a str, Tree<'a>)>),
}

/// Which members a struct is taken to have.
#[derive(Clone, Copy)]
pub(super) enum View {
    Stored,
    Declared,
}

/// The members that a header can give a value: of each union, only the arms that are needed to cover it.
pub(super) fn declared(entry: Struct<'_>) -> Vec<Member<'_>> {
    let mut members: Vec<_> =
        entry.declared_members().filter(|member| !member.is_padding() && member.size() > 0).collect();
    let bits =
        |member: &Member<'_>| member.bit_range().unwrap_or(8 * member.offset()..8 * member.range().end);
    members.sort_by_key(|member| (bits(member).start, std::cmp::Reverse(bits(member).end)));
    let mut end = 0;
    members.retain(|member| {
        let is_needed = !member.is_pointer() && bits(member).end > end;
        end = if is_needed { bits(member).end } else { end };
        is_needed
    });
    members
}

impl<'a> Tree<'a> {
    pub fn of(member: Member<'a>, bytes: &'a [u8], endian: Endian, view: View) -> Self {
        match member.note().bits.zip(member.primitive()) {
            Some((bits, ty)) => Self::Number(Number::Int(bits.read(ty, bytes, endian)), ty),
            None => Self::row(member, member.dimensions(), bytes, endian, view),
        }
    }

    fn row(member: Member<'a>, dimensions: &[usize], bytes: &'a [u8], endian: Endian, view: View) -> Self {
        if let (View::Declared, Some(SealedKind::I128 | SealedKind::U128), [_]) =
            (view, member.sealed().map(|sealed| sealed.kind), dimensions)
        {
            let join = |all: i128, byte: &u8| all << 8 | i128::from(*byte);
            let number =
                if endian == Endian::Big { bytes.iter().fold(0, join) } else { bytes.iter().rfold(0, join) };
            return Self::Number(Number::Int(number), Primitive::I64);
        }
        let text = str::from_utf8(bytes).ok().filter(|_| member.is_text() && dimensions.len() == 1);
        if let Some(text) = text
            .map(|text| text.trim_end_matches('\0'))
            .filter(|t| t.len() < bytes.len() && !t.contains('\0'))
        {
            return Self::Text(text);
        }
        match (dimensions, member.embedded()) {
            ([len, inner @ ..], _) => Self::List(
                bytes
                    .chunks(bytes.len() / len)
                    .map(|row| Self::row(member, inner, row, endian, view))
                    .collect(),
            ),
            ([], Some(inner)) => {
                let members = match view {
                    View::Stored => inner.data_members().collect(),
                    View::Declared => declared(inner),
                };
                let members = members.into_iter().filter(|member| !member.is_pointer());
                Self::Struct(
                    inner.name(),
                    members.map(|m| (m.name(), Self::of(m, &bytes[m.range()], endian, view))).collect(),
                )
            }
            ([], None) => {
                let primitive = member.primitive().unwrap_or(Primitive::U8);
                Self::Number(primitive.read(bytes, endian), primitive)
            }
        }
    }

    pub fn to_json(&self) -> JsonValue {
        match self {
            Self::Number(Number::Int(n), _) => integer_to_json(*n),
            Self::Number(Number::Float(x), ty) => {
                // An f32 is written with the fewest digits that tell it from its neighbours.
                let text = if *ty == Primitive::F32 { format!("{:e}", *x as f32) } else { format!("{x:e}") };
                let is_plain = x.is_finite() && (*x != 0.0 || x.is_sign_positive());
                jzon::parse(&text).ok().filter(|_| is_plain).unwrap_or_else(|| x.to_string().into())
            }
            Self::Text(text) => (*text).into(),
            Self::List(items) => JsonValue::Array(items.iter().map(Self::to_json).collect()),
            Self::Struct(_, members) => {
                JsonValue::Object(members.iter().map(|(name, value)| (*name, value.to_json())).collect())
            }
        }
    }
}

pub(super) fn integer_to_json(value: i128) -> JsonValue {
    jzon::number::Number::from_parts(value >= 0, value.unsigned_abs() as u64, 0).into()
}

pub(super) fn number_from_json(value: &JsonValue) -> Option<Number> {
    if let Some(text) = value.as_str() {
        return text.parse().ok().map(Number::Float);
    }
    let (positive, mantissa, exponent) = value.as_number()?.as_parts();
    let signed = i128::from(mantissa) * if positive { 1 } else { -1 };
    match exponent {
        0 => Some(Number::Int(signed)),
        _ => format!("{signed}e{exponent}").parse().ok().map(Number::Float),
    }
}

/// Writes what [`Tree::to_json`] gave. `None` means that it does not fit the member.
pub(super) fn write_json(
    sdna: &Sdna,
    member: Member<'_>,
    dimensions: &[usize],
    value: &JsonValue,
    out: &mut [u8],
) -> Option<()> {
    match (dimensions, member.embedded()) {
        ([_], _) if member.is_text() && value.is_string() => {
            let text = value.as_str()?.as_bytes();
            out.get_mut(..text.len())?.copy_from_slice(text);
            Some(())
        }
        ([len, inner @ ..], _) if value.is_array() && value.len() == *len => out
            .chunks_mut(out.len() / len)
            .zip(value.members())
            .try_for_each(|(row, value)| write_json(sdna, member, inner, value, row)),
        ([], Some(inner)) if value.is_object() => value.entries().try_for_each(|(name, value)| {
            let member = inner.find_member(name)?;
            write_json(sdna, member, member.dimensions(), value, &mut out[member.range()])
        }),
        ([], None) => {
            let (primitive, number) = (member.primitive()?, number_from_json(value)?);
            let number = if primitive.is_float() { Number::Float(number.to_f64()) } else { number };
            (primitive.write(number, out, sdna.endian()) != Fit::Lost).then_some(())
        }
        _ => None,
    }
}
