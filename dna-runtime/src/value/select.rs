//! Follows a path from a value.

use alloc::vec::Vec;

use super::path::{Node, Steps};
use super::{Elements, Kind, ValueRef};
use crate::error::{Error, Result, error};

/// How many `[*]` one path may have. Callers recurse once for each.
const MAX_WILDCARDS: usize = 16;

/// What a path selects: one value, or with `[*]` a selection for each element.
#[allow(clippy::large_enum_variant, reason = "a box would cost an allocation for each `[*]`")]
#[derive(Debug)]
pub enum Selection<'a, 'p> {
    /// The end of the path.
    One(ValueRef<'a>),
    /// The path goes on in each element.
    Each(Each<'a, 'p>),
}

/// The rest of a path, applied to each element in turn.
pub struct Each<'a, 'p> {
    pub(super) elements: Elements<'a>,
    pub(super) rest: Steps<'p>,
}

crate::debug_by_name!(Each<'a, 'p>);

impl<'a, 'p> Iterator for Each<'a, 'p> {
    type Item = Result<Selection<'a, 'p>>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.elements.next()?.and_then(|element| element.walk(self.rest.clone(), &mut ())))
    }
}

/// Is told of each pointer that a path follows.
pub(crate) trait Observer {
    fn through(&mut self, _pointer: ValueRef<'_>) {}
}

impl Observer for () {}

impl<'p> Each<'_, 'p> {
    /// Calls `visit` with each selection, as [`Elements::visit`] does.
    pub fn visit<E: From<Error>>(
        self,
        mut visit: impl FnMut(Selection<'_, 'p>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.observe(&mut (), |(), selection| visit(selection))
    }

    pub(crate) fn observe<O: Observer, E: From<Error>>(
        self,
        observer: &mut O,
        mut visit: impl FnMut(&mut O, Selection<'_, 'p>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.elements.visit(|element| {
            let selection = element.walk(self.rest.clone(), observer)?;
            visit(observer, selection)
        })
    }
}

impl<'a> Selection<'a, '_> {
    /// The value, or an error if the path has a `[*]`.
    pub fn one(self) -> Result<ValueRef<'a>> {
        match self {
            Self::One(value) => Ok(value),
            Self::Each(each) => {
                Err(error!(Path, "`{}` selects many values, where one is wanted", each.rest.so_far()))
            }
        }
    }

    /// Every selected value in order, however many `[*]` the path has.
    pub fn into_vec(self) -> Result<Vec<ValueRef<'a>>> {
        let mut values = Vec::new();
        self.for_each(&mut |value| values.push(value)).map(|()| values)
    }

    /// As [`Selection::into_vec`], without holding them all.
    pub fn for_each(self, visit: &mut impl FnMut(ValueRef<'a>)) -> Result<()> {
        match self {
            Self::One(value) => visit(value),
            Self::Each(mut each) => each.try_for_each(|selection| selection?.for_each(visit))?,
        }
        Ok(())
    }

    /// The first selected value, if there is any.
    pub fn first(self) -> Result<Option<ValueRef<'a>>> {
        match self {
            Self::One(value) => Ok(Some(value)),
            Self::Each(mut each) => {
                each.find_map(|inner| inner.and_then(Self::first).transpose()).transpose()
            }
        }
    }
}

impl<'p> Steps<'p> {
    /// As `checked`, for a path that may have wildcards.
    pub(crate) fn for_selection(path: &'p str) -> Result<Self> {
        if path.matches("[*]").count() > MAX_WILDCARDS {
            return Err(error!(Limit, "a path may have at most {MAX_WILDCARDS} `[*]`"));
        }
        Self::checked(path)
    }
}

struct Cursor<'a, 'o, O> {
    value: ValueRef<'a>,
    observer: &'o mut O,
}

impl<O: Observer> Cursor<'_, '_, O> {
    #[inline]
    fn enter(&mut self) -> Result<()> {
        if self.value.is_pointer() {
            self.observer.through(self.value);
            self.value = self.value.follow()?;
        }
        Ok(())
    }
}

impl<O: Observer> Node for Cursor<'_, '_, O> {
    #[inline]
    fn member(&mut self, name: &str) -> Result<()> {
        self.enter()?;
        self.value.member(name).map(|value| self.value = value)
    }

    fn index(&mut self, index: usize) -> Result<()> {
        self.enter()?;
        self.value.index(index).map(|value| self.value = value)
    }

    fn key(&mut self, name: &str) -> Result<()> {
        self.enter()?;
        self.value.find(name).map(|value| self.value = value)
    }

    fn stops_at_all(&mut self) -> Result<bool> {
        self.enter()?;
        if self.value.kind() != Kind::Null {
            return self.value.elements().map(|_| true);
        }
        self.value = self.value.absent_element();
        Ok(false)
    }
}

impl<'a> ValueRef<'a> {
    /// The value at a path that starts here, such as `id.name` or `[0].co[2]`.
    pub fn get(self, path: &str) -> Result<Self> {
        self.select(path)?.one()
    }

    /// As [`ValueRef::get`], for a path that may have `[*]`.
    pub fn select<'p>(self, path: &'p str) -> Result<Selection<'a, 'p>> {
        self.walk(Steps::for_selection(path)?, &mut ())
    }

    pub(crate) fn walk<'p>(
        self,
        mut steps: Steps<'p>,
        observer: &mut impl Observer,
    ) -> Result<Selection<'a, 'p>> {
        let mut cursor = Cursor { value: self, observer };
        if !steps.lead(&mut cursor)? {
            return Ok(Selection::One(cursor.value));
        }
        let elements = cursor.value.elements()?;
        if elements.is_empty() {
            cursor.value = cursor.value.absent_element();
            steps.clone().lead(&mut cursor)?;
        }
        Ok(Selection::Each(Each { elements, rest: steps }))
    }
}
