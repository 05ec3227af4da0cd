//! The names that `["x"]` picks elements by.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::path::{Matches, no_such_name};
use super::source::{Decoder, Unique, utf8};
use super::{Kind, Type, ValueRef};
use crate::error::{Error, ErrorKind, Result};
use crate::sdna::Member;

impl<'a> ValueRef<'a> {
    pub(crate) fn decoder(self) -> Decoder {
        self.home.and_then(|home| home.0.decoder()).unwrap_or(utf8)
    }

    fn text_member(self, name: &str) -> Option<&'a [u8]> {
        let text = self.field(self.single_struct()?.find_member(name)?).follow().ok()?;
        text.text_bytes().ok().filter(|_| text.kind() != Kind::Null)
    }

    /// The whole `id.name`, with its two-letter code.
    fn id_name(self) -> Option<&'a [u8]> {
        let ty = self.single_struct().filter(|_| self.node.is_none())?;
        if ty.stored_name() == "ID" { self } else { self.field(ty.find_member("id")?) }.text_member("name")
    }

    /// Its `name`, or that of a struct that it starts with.
    fn own_name(self) -> Option<&'a [u8]> {
        let base = |value: &Self| {
            let ty = value
                .single_struct()
                .filter(|_| value.node.is_none())
                .filter(|ty| ty.base().is_some_and(|base| base.stored_name() != "ID"))?;
            Some(value.field(ty.members().next()?))
        };
        core::iter::successors(Some(self), base)
            .find_map(|value| value.text_member("name").or_else(|| value.text_member("m_name")))
    }

    /// The name that `["x"]` picks it by: `id.name` less its two-letter code, or else the `name` or `m_name` of
    /// it or of a struct that it starts with.
    pub fn name(self) -> Option<Cow<'a, str>> {
        let value = self.follow().ok()?;
        value
            .id_name()
            .and_then(|name| name.get(2..))
            .or_else(|| value.own_name())
            .map(|name| self.decoder()(name).0)
    }

    /// The one element that has this [`ValueRef::name`].
    pub fn find(self, name: &str) -> Result<Self> {
        let value = self.follow()?;
        if value.kind() == Kind::Null {
            return Ok(value.absent_element());
        }
        let element = match value.known_id(name) {
            Some(id) => id?,
            None => value.nth(value.position_of(name)?)?,
        };
        if element.node.is_some() { Ok(element) } else { element.follow() }
    }

    /// The one ID of these with this name, if the source knows it without a search.
    fn known_id(self, name: &str) -> Option<Result<Self>> {
        let (Type::Records(ty), Some((source, _))) = (self.ty, self.home) else { return None };
        let ty = self.sdna.get(ty);
        let id = ty.find_member("id").filter(|id| id.offset() == 0).and_then(Member::embedded)?;
        let is_inline = id.stored_name() == "ID"
            && id.find_member("name").is_some_and(|name| !name.is_pointer() && name.stored_name() == "name");
        if !is_inline || source.decoder().is_some() {
            return None;
        }
        let list = || {
            let mut names = Unique::new();
            let mut note = |id: ValueRef<'_>| {
                let position = id.home.map(|home| home.1).filter(|&at| source.entry(at).count == 1)?;
                names
                    .entry(id.id_name()?.get(2..)?.into())
                    .and_modify(|twice| *twice = None)
                    .or_insert(Some(position));
                Some(())
            };
            // Anything odd is left to the search, which can say what is wrong.
            let odd = || Error::new(ErrorKind::Damaged, "");
            let listed = self.elements().and_then(|all| all.visit(|id| note(id).ok_or_else(odd)));
            listed.map(|()| names).unwrap_or_default()
        };
        let position = (*source.ids_by_name(ty, &list)?.get(name.as_bytes())?)?;
        Some(ValueRef::unread_block(source, position, None).and_then(|block| {
            if block.len.is_some() { block.element(0) } else { Self { is_block: false, ..block } }.loaded()
        }))
    }

    pub(crate) fn position_of(self, name: &str) -> Result<usize> {
        if self.kind() == Kind::Map {
            return self.position_of_key(name);
        }
        // An ID is also found by its other name, such as a library's path, and by its name with the code.
        type Way = fn(ValueRef<'_>) -> Option<&[u8]>;
        let ways: [Way; 3] = [
            |value| value.id_name().map_or_else(|| value.own_name(), |name| name.get(2..)),
            |value| value.own_name(),
            |value| value.id_name(),
        ];
        let decoder = self.home.and_then(|home| home.0.decoder());
        let is_it = |own: &[u8]| decoder.map_or(own == name.as_bytes(), |decode| decode(own).0 == name);
        for name_of in ways {
            let mut matches = Matches::default();
            self.elements()?
                .visit(|element| matches.next(name_of(element.follow()?).is_some_and(is_it), name, &self))?;
            if let Some(position) = matches.found {
                return Ok(position);
            }
        }
        let names: Vec<_> = self.elements()?.flatten().filter_map(Self::name).collect();
        Err(no_such_name(&self, name, &mut names.iter().map(|name| &**name)))
    }
}
