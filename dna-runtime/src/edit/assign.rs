//! The one setter. It first works out every change without making any, so that an error leaves all as it was.

use std::vec::Vec;

use super::runs::Runs;
use crate::error::{Result, error};
use crate::nearest::did_you_mean;
use crate::sdna::primitive::{Fit, Number};
use crate::sdna::shapes::NodeId;
use crate::sdna::{Class, PointerKind, Primitive};
use crate::store::{Aligned, Role, Slot, Store};
use crate::text::until_nul;
use crate::value::source::{Content, Source};
use crate::value::{Kind, Observer, Type, Value, ValueRef};

/// A pointer to an array, which an edit went through.
#[derive(Clone, Copy)]
pub(super) struct Passed {
    pub owner: usize,
    pub offset: usize,
    pub slot: Slot,
    pub target: usize,
}

/// What a block is to hold.
#[derive(Clone, Copy)]
pub(super) struct Contents<'v> {
    pub content: Content,
    pub width: usize,
    pub value: &'v Value,
}

#[derive(Clone, Copy)]
enum Destination {
    /// A block that keeps its handle.
    Block(usize),
    /// The pointer at this offset of this block.
    Pointer(usize, usize),
}

#[derive(Default)]
pub(super) struct Changes<'v> {
    runs: Runs,
    fills: Vec<(Destination, Contents<'v>)>,
    /// Raw blocks that turn out to hold pointers.
    pointer_arrays: Vec<usize>,
    is_relinked: bool,
    pub passed: Vec<Passed>,
    pub differs: bool,
    /// The values of `#[derive(Dna)]` types that are to be set.
    pub shaped: Vec<Target>,
}

pub(super) struct Planner<'s, 'v> {
    pub store: &'s Store<'s>,
    pub changes: Changes<'v>,
    scratch: Vec<u8>,
}

impl Observer for Planner<'_, '_> {
    fn through(&mut self, pointer: ValueRef<'_>) {
        let (Some(owner), Some((_, target))) = (pointer.block_index(), pointer.target()) else { return };
        let (offset, slot) = (pointer.offset, Slot::of(pointer));
        let is_new =
            self.changes.passed.last().is_none_or(|last| (last.owner, last.offset) != (owner, offset));
        if is_new
            && pointer.shaped().is_none()
            && (self.store.is_array(slot, target) || self.store.is_bridged())
        {
            self.changes.passed.push(Passed { owner, offset, slot, target });
        }
    }
}

fn special<'v>(value: &'v Value, name: &str) -> Option<&'v Value> {
    let Value::Struct(members) = value else { return None };
    members.iter().find(|member| member.0 == name).map(|member| &member.1)
}

impl<'s, 'v> Planner<'s, 'v> {
    pub fn new(store: &'s Store<'s>) -> Self {
        Self { store, changes: Changes::default(), scratch: Vec::new() }
    }

    pub fn assign(&mut self, target: ValueRef<'_>, value: &'v Value) -> Result<()> {
        if let Some(target) = Target::of(target) {
            self.changes.shaped.push(target);
            return Ok(());
        }
        let Some(position) = target.block_index() else {
            return Err(match target.kind() {
                Kind::Null if self.store.schema.forms().is_some() => {
                    error!(Pointer, "the path goes through an absent value, or another variant")
                }
                Kind::Null => error!(Pointer, "the path goes through a null pointer"),
                _ => error!(Value, "{target} cannot be set as a whole: pick with [0], [\"name\"] or [*]"),
            });
        };
        if let Some(contents) = self.other_length(target, position, value) {
            self.store.check_resize(position)?;
            self.fill(Destination::Block(position), contents);
            return Ok(());
        }
        let (old, mut new) = (target.try_bytes()?, std::mem::take(&mut self.scratch));
        new.clear();
        new.extend_from_slice(old);
        self.encode(target, value, &mut new)?;
        self.store.check_write(position, target.offset, &new)?;
        self.changes.differs |= new != old;
        self.changes.runs.push(position, target.offset, &new);
        self.scratch = new;
        Ok(())
    }

    /// Gives what `target` is, or points to, the next of `bytes`.
    pub fn assign_bytes(&mut self, target: ValueRef<'_>, bytes: &mut &[u8]) -> Result<()> {
        self.through(target);
        let target = target.follow()?;
        if target.is_scattered() {
            return target.elements()?.visit(|element| self.assign_bytes(element, bytes));
        }
        let is_plain =
            target.shaped().map_or(target.struct_type().is_none_or(|ty| !ty.has_pointers()), |_| {
                target.primitive().is_some() || target.struct_type().is_some_and(|ty| ty.ty().node.is_plain)
            });
        let position = target
            .block_index()
            .filter(|_| is_plain && target.bits().is_none() && !matches!(target.ty, Type::Pointer { .. }));
        let position = position
            .ok_or_else(|| error!(Value, "{target} is not just numbers, so it cannot be set as an array"))?;
        let new = bytes
            .split_off(..target.size())
            .ok_or_else(|| error!(Value, "there are too few bytes for {target}"))?;
        self.store.check_write(position, target.offset, new)?;
        if new != target.try_bytes()? {
            self.changes.differs = true;
            self.changes.runs.push(position, target.offset, new);
        }
        Ok(())
    }

    fn fill(&mut self, destination: Destination, contents: Contents<'v>) {
        self.changes.fills.push((destination, contents));
        self.changes.differs = true;
    }

    /// For a whole block that is given a text or an array of another length.
    fn other_length(&self, target: ValueRef<'_>, position: usize, value: &'v Value) -> Option<Contents<'v>> {
        let is_other = match value {
            _ if !target.is_block => false,
            Value::Text(text) if target.kind() == Kind::Text => {
                if self.store.is_foreign() {
                    text.len() >= target.size()
                } else {
                    text.as_bytes() != target.bytes()
                }
            }
            Value::List(items) => target.kind() != Kind::Bytes && items.len() != target.len.unwrap_or(1),
            _ => false,
        };
        let width = if target.len == Some(target.size() / content_of(target).size(self.store.sdna())) {
            1
        } else {
            self.store.entry(position).width
        };
        is_other.then(|| Contents { content: content_of(target), width, value })
    }

    /// `out` starts as a copy of the target's bytes.
    pub fn encode(&mut self, target: ValueRef<'_>, value: &'v Value, out: &mut [u8]) -> Result<()> {
        let mut part = |planner: &mut Self, part: ValueRef<'_>, value| {
            planner.encode(part, value, &mut out[part.offset - target.offset..][..part.size()])
        };
        match (target.kind(), target.ty, value) {
            (Kind::Pointer, ..) => self.encode_pointer(target, value, out),
            (Kind::Text, _, Value::Text(text)) if target.is_block && !self.store.is_foreign() => {
                out.copy_from_slice(text.as_bytes());
                Ok(())
            }
            (Kind::Text, _, Value::Text(text)) => {
                if text.len() >= out.len() || text.contains('\0') {
                    let room = out.len().saturating_sub(1);
                    return Err(error!(
                        Value,
                        "{value} does not fit in {target}, which holds {room} bytes and no NUL"
                    ));
                }
                if until_nul(out) != text.as_bytes() {
                    out.fill(0);
                    out[..text.len()].copy_from_slice(text.as_bytes());
                }
                Ok(())
            }
            (_, _, Value::List(items))
                if target.len.or(target.is_block.then_some(1)) == Some(items.len()) =>
            {
                target
                    .loaded()?
                    .elements()?
                    .zip(items)
                    .try_for_each(|(element, item)| part(self, element?, item))
            }
            (Kind::Array, ..) => {
                Err(error!(Value, "{target} takes a list of {} values, not {value}", target.len.unwrap_or(0)))
            }
            (Kind::Struct, _, Value::Struct(members)) => {
                members.iter().try_for_each(|(name, value)| match &**name {
                    "$type" if Some(self.store.content_named(value)?) == Some(content_of(target)) => Ok(()),
                    _ => part(self, target.member(name)?, value)
                        .map_err(|error| error.within(format_args!("`{name}`"))),
                })
            }
            (Kind::Bool | Kind::Int | Kind::Float, Type::Primitive(primitive), _) => {
                let (number, endian) = (number_for(target, value)?, self.store.schema.endian());
                let fit = match target.bits() {
                    Some(bits) => bits.write(primitive, number, out, endian),
                    None => primitive.write(number, out, endian),
                };
                if fit == Fit::Lost { Err(error!(Value, "{value} does not fit in {target}")) } else { Ok(()) }
            }
            (Kind::Text, ..) => Err(error!(Value, "{target} takes text, not {value}")),
            (Kind::List, ..) => {
                Err(error!(Value, "{target} cannot be set as a whole: add and remove its nodes"))
            }
            (Kind::Bytes, ..) => Err(target.needs_type()),
            _ => Err(error!(Value, "{target} cannot be set to {value}: set its members")),
        }
    }

    fn encode_pointer(&mut self, pointer: ValueRef<'_>, value: &'v Value, out: &mut [u8]) -> Result<()> {
        let (store, slot, owner) = (self.store, Slot::of(pointer), pointer.block_index().unwrap_or(0));
        if pointer.member.is_none() && store.entry(owner).content == Content::Raw {
            self.changes.pointer_arrays.push(owner);
        }
        let address = match value {
            Value::Null => 0,
            Value::Pointer(target) => {
                let target = store.position(target.handle())?;
                store.check_pointee(slot, store.entry(target).content, &pointer)?;
                self.changes.is_relinked = true;
                store.address_of(target, owner)?
            }
            _ if pointer.target().is_some() && special(value, "$type").is_none() => {
                self.through(pointer);
                return self.assign(pointer.follow()?, value);
            }
            _ => {
                let row = pointer.member.map_or(0, |member| member.extra().row as usize);
                let contents = store.contents_for(slot, row, value, &pointer)?;
                self.fill(Destination::Pointer(owner, pointer.offset), contents);
                return Ok(());
            }
        };
        store.schema.endian().write(out, address);
        Ok(())
    }
}

/// What a block of such values holds.
pub(super) fn content_of(value: ValueRef<'_>) -> Content {
    match value.ty {
        Type::Primitive(primitive) => Content::Primitive(primitive),
        Type::Struct(id) | Type::Records(id) => Content::Struct(id),
        Type::Pointer { .. } => Content::Pointers,
        Type::Null(_) | Type::Bytes => Content::Raw,
    }
}

fn number_for(target: ValueRef<'_>, value: &Value) -> Result<Number> {
    match (target.kind(), value, target.member.and_then(|member| member.enumeration())) {
        (Kind::Bool | Kind::Int, &Value::Bool(flag), _) => Ok(Number::Int(flag.into())),
        (Kind::Bool, &Value::Int(n @ (0 | 1)), _) | (Kind::Int, &Value::Int(n), _) => Ok(Number::Int(n)),
        (Kind::Float, &Value::Int(n), _) => Ok(Number::Float(n as f64)),
        (Kind::Int | Kind::Float, &Value::Float(x), _) => Ok(Number::Float(x)),
        // As JSON has them.
        (Kind::Float, Value::Text(word), _) if matches!(&**word, "NaN" | "Infinity" | "-Infinity") => {
            Ok(Number::Float(word.parse().unwrap_or(f64::NAN)))
        }
        (_, Value::Text(name), Some(enumeration)) => {
            enumeration.value_of(name).map(Number::Int).ok_or_else(|| {
                let hint = did_you_mean(name, enumeration.items.iter().map(|item| item.0.as_str()));
                error!(Value, "`{}` has no item `{name}`{hint}", enumeration.name)
            })
        }
        (Kind::Bool, ..) => Err(error!(Value, "{target} takes true or false, not {value}")),
        _ => Err(error!(Value, "{target} takes a number, not {value}")),
    }
}

impl Store<'_> {
    fn content_named(&self, name: &Value) -> Result<Content> {
        let name =
            name.as_str().ok_or_else(|| error!(Value, "`$type` takes the name of a type, not {name}"))?;
        match (Primitive::from_any_name(name), name) {
            (Some(primitive), _) => Ok(Content::Primitive(primitive)),
            (_, "pointer") => Ok(Content::Pointers),
            _ => Some(self.struct_called(name)?)
                .filter(|ty| ty.size() > 0)
                .map(|ty| Content::Struct(ty.id()))
                .ok_or_else(|| error!(Value, "`{name}` has no size, so it holds nothing")),
        }
    }

    /// Fails unless a pointer of this type can point to a block with this content.
    pub(super) fn check_pointee(
        &self,
        slot: Slot,
        content: Content,
        pointer: &dyn std::fmt::Display,
    ) -> Result<()> {
        let (sdna, wanted) = (self.sdna(), slot.content(self.sdna()));
        let fits = match (wanted, content) {
            (_, Content::Struct(id)) if slot.role != Role::Plain && sdna.get(id).is_list_node() => true,
            (Content::Struct(wanted), Content::Struct(id)) => {
                let is_linked = sdna.get(id).stored_name() == "ID" && sdna.get(wanted).starts_with_id();
                sdna.get(id).bases().any(|base| base.id() == wanted) || (is_linked && self.is_foreign())
            }
            (Content::Struct(_), _) => false,
            (Content::Primitive(wanted), Content::Primitive(found)) => {
                wanted == found
                    || (!self.is_foreign() && wanted != Primitive::Char && found != Primitive::Char)
            }
            (Content::Pointers, Content::Pointers | Content::PointersTo(_))
            | (Content::Raw, _)
            | (_, Content::Raw) => true,
            _ => false,
        };
        let name = |content| match content {
            Content::Struct(id) => sdna.get(id).name(),
            Content::Primitive(primitive) => primitive.name(),
            _ => "pointer",
        };
        if fits {
            Ok(())
        } else {
            Err(error!(Pointer, "{pointer} is to `{}`, not to `{}`", name(wanted), name(content)))
        }
    }

    /// The new block that `value` describes, for a pointer of this type.
    pub(super) fn contents_for<'v>(
        &self,
        slot: Slot,
        row: usize,
        value: &'v Value,
        pointer: &dyn std::fmt::Display,
    ) -> Result<Contents<'v>> {
        let content = match special(value, "$type") {
            Some(name) => self.content_named(name)?,
            None if slot.target == Class::Opaque && slot.stars < 2 => Content::Raw,
            None => slot.content(&self.schema),
        };
        if content == Content::Raw {
            let how = r#"as in {"$type": "Struct", "member": 1} or {"$type": "float", "$items": [1, 2]}"#;
            return Err(error!(Value, "{pointer} does not say what it points to: name the type, {how}"));
        }
        self.check_pointee(slot, content, pointer)?;
        let value = special(value, "$items").unwrap_or(value);
        let width = match (value, content) {
            (Value::Text(_), Content::Primitive(Primitive::Char)) => 1,
            (Value::List(_), _) if row > 1 => row,
            (Value::List(items), _) => {
                if let Some(Value::List(first)) = items.first() {
                    first.len().max(1)
                } else {
                    1
                }
            }
            (Value::Struct(_), Content::Struct(_)) => 1,
            (_, Content::Primitive(_)) if slot.kind == Some(PointerKind::One) => 1,
            _ => return Err(error!(Value, "{pointer} cannot point to {value}")),
        };
        Ok(Contents { content, width, value })
    }

    fn text_block(&self, text: &str) -> Result<Aligned> {
        if self.is_foreign() && text.contains('\0') {
            return Err(error!(Value, "{text:?} contains a NUL, which would end the text"));
        }
        let mut bytes = Aligned::zeroed(text.len() + usize::from(self.is_foreign()), 1)?;
        bytes.bytes_mut()[..text.len()].copy_from_slice(text.as_bytes());
        Ok(bytes)
    }

    pub fn push_text(&mut self, text: &str) -> Result<usize> {
        self.push(Content::Primitive(Primitive::Char), 1, self.text_block(text)?)
    }

    /// Adds a block that nothing points to yet, and all that `contents` nests in it.
    pub(super) fn build(&mut self, Contents { content, width, value }: Contents<'_>) -> Result<usize> {
        let count = match value {
            Value::Text(text) if content == Content::Primitive(Primitive::Char) && width == 1 => {
                return self.push_text(text);
            }
            Value::List(items) => items.len(),
            _ => 1,
        };
        let position = self.push(content, width, self.blanks(content, count.saturating_mul(width))?)?;
        let (block, mut planner) = (ValueRef::of_block(self, position, None)?, Planner::new(self));
        planner.assign(if matches!(value, Value::List(_)) { block } else { block.index(0)? }, value)?;
        self.apply(planner.changes).map(|()| position)
    }

    pub(super) fn apply(&mut self, changes: Changes<'_>) -> Result<()> {
        let len = self.len();
        let built =
            changes.fills.iter().map(|&(destination, contents)| match (destination, contents.value) {
                (Destination::Block(_), Value::Text(text)) => {
                    self.text_block(text).map(|bytes| (None, Some(bytes)))
                }
                _ => self.build(contents).map(|position| (Some(position), None)),
            });
        let built = built.collect::<Result<Vec<_>>>().inspect_err(|_| self.take_back(len))?;

        changes.runs.apply(self)?;
        self.is_relinked |= changes.is_relinked;
        changes
            .pointer_arrays
            .iter()
            .try_for_each(|&position| self.give_type(position, Content::Pointers))?;
        for ((destination, Contents { content, width, .. }), built) in changes.fills.into_iter().zip(built) {
            match (destination, built) {
                (Destination::Pointer(owner, offset), (new, _)) => self.point(owner, offset, new)?,
                (Destination::Block(old), (_, Some(bytes))) => self.replace(old, content, width, bytes)?,
                (Destination::Block(old), (Some(new), _)) => {
                    self.replace(old, content, width, self.copy_of(new, 1)?)?;
                    self.free(new)?;
                }
                (Destination::Block(_), _) => {}
            }
        }
        self.refresh_owners(&changes.passed);
        Ok(())
    }

    /// A view of a block may show in place what its pointers lead to, and is then out of date.
    pub(super) fn refresh_owners(&mut self, passed: &[Passed]) {
        if self.is_bridged() {
            passed.iter().for_each(|passed| _ = self.take_view(passed.owner));
        }
    }

    /// Replaces the text of a block. In a foreign store, the block keeps its length if the text fits.
    pub fn set_text(&mut self, position: usize, text: &str) -> Result<()> {
        let (mut bytes, len) = (self.text_block(text)?, self.entry(position).len);
        if self.is_foreign() && text.len() < len {
            bytes = Aligned::zeroed(len, 1)?;
            bytes.bytes_mut()[..text.len()].copy_from_slice(text.as_bytes());
            return self.write(position, 0, bytes.bytes());
        }
        self.check_resize(position)?;
        self.replace(position, Content::Primitive(Primitive::Char), 1, bytes)
    }
}

/// A value that a path has led to.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub position: usize,
    pub offset: usize,
    pub node: NodeId,
}

impl Target {
    /// `None` for a part of a header's struct.
    pub fn of(value: ValueRef<'_>) -> Option<Self> {
        Some(Self { position: value.block_index()?, offset: value.offset(), node: value.shaped()?.id })
    }
}
