//! What a path selects, as one array of many dimensions.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::path::Step;
use super::select::{Each, Observer, Selection};
use super::{Kind, Type, ValueRef};
use crate::error::{Result, error};
use crate::sdna::{Member, Primitive, Struct};

/// Numbers or structs in the file's byte order, as numpy and its like describe them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Array<'a> {
    /// The type of an element, if that is a number. The last dimension of `Char` is a text.
    pub primitive: Option<Primitive>,
    /// Whether those numbers are bools.
    pub is_bool: bool,
    /// The type of an element, if that is a struct. An array that selects nothing has neither.
    pub record: Option<Struct<'a>>,
    /// The length of each dimension, and the bytes from one of its elements to the next.
    pub dimensions: Vec<(usize, usize)>,
    /// From the first element on. They are the file's own, wherever the elements lie at equal distances.
    pub bytes: Cow<'a, [u8]>,
}

/// An array, and the block and offset at which it lies, if no pointer led there.
type Placed<'a> = (Array<'a>, Option<(usize, usize)>);

/// Whether a path went through a pointer.
struct Followed(bool);

impl Observer for Followed {
    fn through(&mut self, _: ValueRef<'_>) {
        self.0 = true;
    }
}

impl<'a> Array<'a> {
    fn element_size(&self) -> usize {
        self.record.map_or(self.primitive.map_or(0, Primitive::size), Struct::size)
    }

    /// Adds its elements to `out`, one after the other.
    fn pack(&self, dimensions: &[(usize, usize)], offset: usize, out: &mut Vec<u8>) {
        match dimensions {
            [] => out.extend_from_slice(&self.bytes[offset..][..self.element_size()]),
            &[(len, stride)] if stride == self.element_size() => {
                out.extend_from_slice(&self.bytes[offset..][..len * stride])
            }
            [(len, stride), inner @ ..] => {
                (0..*len).for_each(|index| self.pack(inner, offset + index * stride, out))
            }
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        let lengths = |dimension: &(usize, usize)| dimension.0;
        (self.primitive, self.record.map(Struct::id)) == (other.primitive, other.record.map(Struct::id))
            && self.dimensions.iter().map(lengths).eq(other.dimensions.iter().map(lengths))
    }

    /// The strides of elements that follow each other.
    fn packed(mut self) -> Self {
        let mut stride = self.element_size();
        for (len, own) in self.dimensions.iter_mut().rev() {
            (*own, stride) = (stride, stride * *len);
        }
        self
    }
}

impl<'a> Selection<'a, '_> {
    /// The selected values, with a dimension for each `[*]`. All must have one type and one shape.
    ///
    /// A struct with one member, or with just `x`, `y`, `z` and `w` or the first of those, counts as its numbers.
    /// What a pointer without a declared kind leads to has a dimension even if it is one struct, unless that is a list's node.
    pub fn into_array(self) -> Result<Array<'a>> {
        self.placed().map(|placed| placed.0)
    }

    fn placed(self) -> Result<Placed<'a>> {
        match self {
            Self::One(value) if value.follow()?.is_scattered() => {
                gather(value.elements()?.map(|element| element.map(Selection::One)))
                    .map(|array| (array, None))
            }
            Self::One(value) => Ok((
                leaf(value)?,
                value.block_index().filter(|_| !value.is_pointer()).zip(Some(value.offset)),
            )),
            Self::Each(each) => each.strided()?.map_or_else(|| gather(each).map(|array| (array, None)), Ok),
        }
    }
}

impl<'a> Each<'a, '_> {
    /// If the rest of the path stays inside each element of an array.
    fn strided(&self) -> Result<Option<Placed<'a>>> {
        let Some(array) = self.elements.whole_array().filter(|array| array.len != Some(0) && array.size > 0)
        else {
            return Ok(None);
        };
        let (mut steps, mut followed) = (self.rest.clone(), Followed(false));
        while let Some(step) = steps.next()? {
            if matches!(step, Step::Key(_)) {
                return Ok(None);
            }
        }
        let (array, len) = (array.loaded()?, array.len.unwrap_or(1));
        let (mut first, place) = array.element(0).walk(self.rest.clone(), &mut followed)?.placed()?;
        let Some((block, offset)) = place.filter(|place| !followed.0 && Some(place.0) == array.block_index())
        else {
            return Ok(None);
        };
        first.dimensions.insert(0, (len, array.size / len));
        Ok(Some((
            Array { bytes: array.bytes[offset - array.offset..].into(), ..first },
            Some((block, offset)),
        )))
    }
}

impl ValueRef<'_> {
    /// Whether its elements lie in blocks of their own.
    pub(crate) fn is_scattered(self) -> bool {
        matches!(self.kind(), Kind::List | Kind::Map)
            || matches!((self.ty, self.len), (Type::Records(_), _) | (Type::Pointer { .. }, Some(_)))
    }
}

/// Whether a pointer leads to one struct, where another file could have many.
fn is_array_of_one(pointer: ValueRef<'_>, target: ValueRef<'_>) -> bool {
    pointer.is_pointer()
        && pointer.node.is_none()
        && pointer.member.and_then(Member::pointer_kind).is_none()
        && target.len.is_none()
        && target.struct_type().is_some_and(|ty| !ty.is_list_node())
}

fn leaf(end: ValueRef<'_>) -> Result<Array<'_>> {
    let value = end.follow()?;
    let len = value.len.or(is_array_of_one(end, value).then_some(1));
    let mut is_text = len.is_some();
    let mut array = Array {
        primitive: value.primitive(),
        is_bool: value.member.is_some_and(|member| member.is_bool()),
        record: value.struct_type(),
        dimensions: len.iter().chain(value.inner).map(|&len| (len, 0)).collect(),
        bytes: value.try_bytes()?.into(),
    };
    match value.kind() {
        Kind::Null => {
            return Err(error!(Pointer, "the path goes through a null pointer, where an array has no gaps"));
        }
        Kind::Bytes => return Err(value.needs_type()),
        _ if value.bits().is_some() => {
            return Err(error!(Value, "{value} is a bit-field, which an array cannot hold"));
        }
        _ => {}
    }
    while let Some(ty) = array.record {
        let Some(first) = ty
            .members()
            .next()
            .filter(|first| !first.is_pointer() && !first.holds_bits() && first.sealed().is_none())
        else {
            break;
        };
        let count = ty.members().len();
        let is_axis = |(member, name): (Member<'_>, &str)| {
            member.name() == name && member.stored_type_name() == first.stored_type_name()
        };
        if count > 1 && ty.members().zip(["x", "y", "z", "w"]).filter(|&pair| is_axis(pair)).count() != count
            || first.size() * count != ty.size()
        {
            break;
        }
        array.dimensions.extend(
            (count > 1)
                .then_some(count)
                .into_iter()
                .chain(first.dimensions().iter().copied())
                .map(|len| (len, 0)),
        );
        (array.primitive, array.is_bool, array.record) =
            (first.primitive(), first.is_bool(), first.embedded());
        is_text = !first.dimensions().is_empty();
    }
    if array.primitive == Some(Primitive::Char) && !is_text {
        array.primitive = Some(Primitive::U8);
    }
    Ok(array.packed())
}

fn gather<'a, 'p>(selections: impl Iterator<Item = Result<Selection<'a, 'p>>>) -> Result<Array<'a>> {
    let (mut first, mut bytes, mut count) = (None::<Array<'a>>, Vec::new(), 0);
    for selection in selections {
        let array = selection?.into_array()?;
        if first.as_ref().is_some_and(|first| !first.is_like(&array)) {
            return Err(error!(
                Value,
                "element {count} has another type or length than the first, so they make no array"
            ));
        }
        let len = array.dimensions.iter().fold(array.element_size(), |len, dimension| len * dimension.0);
        crate::raw::reserve(&mut bytes, len)?;
        array.pack(&array.dimensions, 0, &mut bytes);
        count += 1;
        first.get_or_insert(array);
    }
    let mut all = first.unwrap_or(Array {
        primitive: None,
        is_bool: false,
        record: None,
        dimensions: Vec::new(),
        bytes: Cow::Borrowed(&[]),
    });
    all.dimensions.insert(0, (count, 0));
    Ok(Array { bytes: bytes.into(), ..all.packed() })
}
