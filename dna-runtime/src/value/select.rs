//! Follows a path from a value.

use alloc::format;
use alloc::vec::Vec;

use super::path::{Step, Steps};
use super::{Elements, Kind, ValueRef};
use crate::error::{Error, Result, error};

/// How many `[*]` one path may have. Callers recurse once for each.
const MAX_WILDCARDS: usize = 16;

/// What a path selects: one value, or with `[*]` a selection for each element.
pub enum Selection<'a, 'p> {
    /// The end of the path.
    One(ValueRef<'a>),
    /// The path goes on in each element.
    Each(Each<'a, 'p>),
}

/// The rest of a path, applied to each element in turn.
pub struct Each<'a, 'p> {
    elements: Elements<'a>,
    rest: Steps<'p>,
}

impl<'a, 'p> Iterator for Each<'a, 'p> {
    type Item = Result<Selection<'a, 'p>>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.elements.next()?.and_then(|element| element.walk(self.rest.clone())))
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
        self.flatten_into(&mut values).map(|()| values)
    }

    fn flatten_into(self, values: &mut Vec<ValueRef<'a>>) -> Result<()> {
        match self {
            Self::One(value) => values.push(value),
            Self::Each(mut each) => each.try_for_each(|selection| selection?.flatten_into(values))?,
        }
        Ok(())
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

impl<'a> ValueRef<'a> {
    /// The value at a path that starts here, such as `id.name` or `[0].co[2]`.
    pub fn get(self, path: &str) -> Result<Self> {
        self.select(path)?.one()
    }

    /// As [`ValueRef::get`], for a path that may have `[*]`.
    pub fn select<'p>(self, path: &'p str) -> Result<Selection<'a, 'p>> {
        self.walk(Steps::for_selection(path)?)
    }

    pub(crate) fn walk<'p>(mut self, mut steps: Steps<'p>) -> Result<Selection<'a, 'p>> {
        while let Some(step) = steps.next()? {
            let place = |error: Error| error.within(format!("`{}`", steps.so_far()));
            self = match step {
                Step::Name(name) => self.member(name),
                Step::Index(index) => self.index(index),
                Step::Key(name) => self.find(&name),
                Step::All if self.follow().is_ok_and(|value| value.kind() == Kind::Null) => self.follow(),
                Step::All => {
                    let elements = self.elements().map_err(place)?;
                    return Ok(Selection::Each(Each { elements, rest: steps }));
                }
            }
            .map_err(place)?;
        }
        Ok(Selection::One(self))
    }
}
