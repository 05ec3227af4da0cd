//! The elements of arrays and lists.

use alloc::string::String;
use alloc::vec::Vec;

use super::source::Content;
use super::{Kind, Type, ValueRef};
use crate::error::{Error, Result, error};
use crate::nearest::did_you_mean;
use crate::sdna::StructId;

/// Notices a loop in constant memory, by Brent's method: within two laps it meets its own marker.
#[derive(Clone, Default)]
pub(crate) struct LoopCheck {
    marker: Option<usize>,
    steps: usize,
}

impl LoopCheck {
    #[inline]
    pub fn has_looped(&mut self, node: usize) -> bool {
        let looped = self.marker == Some(node);
        self.steps += 1;
        if self.steps.is_power_of_two() {
            self.marker = Some(node);
        }
        looped
    }
}

/// The elements of an array, or the nodes of a list. A list that loops ends with an error.
#[derive(Clone)]
pub struct Elements<'a>(State<'a>);

#[derive(Clone)]
enum State<'a> {
    Array(ValueRef<'a>, core::ops::Range<usize>),
    /// The pointer to the next node.
    List(ValueRef<'a>, LoopCheck),
    /// The rest of the current block, and where to look for the next.
    Records {
        all: ValueRef<'a>,
        ty: StructId,
        current: Option<(ValueRef<'a>, usize)>,
        next_block: usize,
    },
    Done,
}

impl<'a> Iterator for Elements<'a> {
    type Item = Result<ValueRef<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        let item = self.advance().transpose();
        if !matches!(item, Some(Ok(_))) {
            self.0 = State::Done;
        }
        item
    }

    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        if let State::Array(array, range) = &mut self.0 {
            return range.nth(n).map(|index| Ok(array.element(index)));
        }
        // An error on the way must not be skipped with the element that it stands for.
        self.enumerate().find(|(index, item)| *index == n || item.is_err()).map(|(_, item)| item)
    }
}

impl<'a> Elements<'a> {
    fn advance(&mut self) -> Result<Option<ValueRef<'a>>> {
        match &mut self.0 {
            State::Done => Ok(None),
            State::Array(array, range) => Ok(range.next().map(|index| array.element(index))),
            State::List(pointer, check) => {
                let Some((source, index)) = pointer.target() else { return Ok(None) };
                let (node, offset) = (pointer.follow()?, source.blocks()[index].offset);
                if check.has_looped(index) {
                    return Err(Error::damaged(offset, "the list loops back to this node"));
                }
                *pointer = node
                    .next_pointer()
                    .ok_or_else(|| Error::damaged(offset, "this list node has no `next` pointer"))?;
                Ok(Some(node))
            }
            State::Records { all, ty, current, next_block } => loop {
                if let Some((block, index)) =
                    current.as_mut().filter(|(block, index)| *index < block.len.unwrap_or(1))
                {
                    *index += 1;
                    return Ok(Some(block.element(*index - 1)));
                }
                let Some((source, _)) = all.home else { return Ok(None) };
                let mut rest = source.blocks()[*next_block..].iter();
                let Some(skipped) =
                    rest.position(|block| block.content == Content::Struct(*ty) && block.is_top_level())
                else {
                    return Ok(None);
                };
                *current = Some((ValueRef::of_block(source, *next_block + skipped, None)?, 0));
                *next_block += skipped + 1;
            },
        }
    }
}

impl<'a> ValueRef<'a> {
    fn next_pointer(self) -> Option<Self> {
        let mut value = if self.len.is_some_and(|len| len > 0) { self.element(0) } else { self };
        if let Type::Bytes = value.ty {
            // Struct 0 of an old .blend is `Link`, and a block of it cannot be told from a raw one.
            let ty = Type::Pointer { stars: 1, target: crate::sdna::Class::Opaque };
            return Some(Self { bytes: value.bytes.get(..self.sdna.pointer_len())?, ty, ..value });
        }
        loop {
            let ty = value.single_struct()?;
            let first = ty.members().next()?;
            let next = ty.find_stored("next").filter(|next| next.is_pointer() && ty.base().is_none());
            value = value.field(next.unwrap_or(first));
            if value.kind() == Kind::Pointer {
                return Some(value);
            }
        }
    }

    /// The elements of an array, or the nodes of a `ListBase`. Null has none.
    pub fn elements(self) -> Result<Elements<'a>> {
        let value = self.follow()?;
        Ok(Elements(match (value.ty, value.len, value.kind()) {
            (Type::Records(ty), ..) => State::Records { all: value, ty, current: None, next_block: 0 },
            (_, Some(len), _) => State::Array(value, 0..len),
            (.., Kind::Null) => State::Done,
            (.., Kind::List) => State::List(value.member("first")?, LoopCheck::default()),
            (.., Kind::Bytes) => return Err(value.needs_type()),

            _ if value.is_block => State::Array(value, 0..1),
            _ => return Err(error!(Path, "{value} is not an array or a list")),
        }))
    }

    /// The element at this position.
    pub fn index(self, index: usize) -> Result<Self> {
        let value = self.follow()?;
        if value.kind() == Kind::Null {
            return Ok(value);
        }
        value.elements()?.nth(index).unwrap_or_else(|| {
            Err(error!(
                Path,
                "index {index} is out of range: {value} has {} elements",
                value.elements()?.count()
            ))
        })
    }

    fn text_member(self, name: &str) -> Option<&'a [u8]> {
        self.field(self.single_struct()?.find_member(name)?).text_bytes().ok()
    }

    /// The whole `id.name`, with its two-letter code.
    pub(crate) fn id_name(self) -> Option<&'a [u8]> {
        let ty = self.single_struct()?;
        if ty.stored_name() == "ID" { self } else { self.field(ty.find_member("id")?) }.text_member("name")
    }

    /// The name that `["x"]` picks it by: `id.name` less its two-letter code, or else `name`.
    pub fn name(self) -> Option<alloc::borrow::Cow<'a, str>> {
        let value = self.follow().ok()?;
        value
            .id_name()
            .and_then(|name| name.get(2..))
            .or_else(|| value.text_member("name"))
            .map(String::from_utf8_lossy)
    }

    /// The one element that has this name, as its `name` or as its `id.name` less the two-letter code.
    pub fn find(self, name: &str) -> Result<Self> {
        let value = self.follow()?;
        if value.kind() == Kind::Null {
            return Ok(value);
        }
        let (wanted, mut found, mut with_code) = (Some(name.as_bytes()), None, None);
        for (position, element) in value.elements()?.enumerate() {
            let element = element?.follow()?;
            let id_name = element.id_name();
            if id_name.and_then(|name| name.get(2..)) == wanted || element.text_member("name") == wanted {
                if let Some((first, _)) = found.replace((position, element)) {
                    return Err(error!(
                        Path,
                        "{name:?} matches twice in {value}: pick [{first}] or [{position}]"
                    ));
                }
            } else if id_name == wanted {
                with_code = if with_code.is_none() { Some(Some(element)) } else { Some(None) };
            }
        }
        found.map(|(_, element)| element).or(with_code.flatten()).ok_or_else(|| {
            let names: Vec<_> =
                value.elements().into_iter().flatten().flatten().filter_map(Self::name).collect();
            error!(
                Path,
                "nothing in {value} is named {name:?}{}",
                did_you_mean(name, names.iter().map(|name| &**name))
            )
        })
    }
}
