//! Matches members, and turns each pair into ops.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use super::bits::{Slot, have_same_bits};
use super::{Action, ChangeKind, End, Inline, Op, Plan, Rules, Scale};
use crate::sdna::{Member, Primitive, Sdna, Struct, StructId};

/// The label of padding, and of copies, about which nothing is ever reported.
pub(super) const NO_LABEL: usize = usize::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pointers {
    /// Their values stay, so they may be copied with their neighbours.
    Keep,
    /// As `Keep`, and the hooks move text and numbers behind a pointer and back.
    Bridge,
    /// Each goes through `Hooks::relocate`.
    Relocate,
    /// There are none, as in the plain structs of `#[derive(Dna)]` types. Structs pair up whatever their names.
    None,
}

/// One end of the conversion of a block.
#[derive(Clone, Copy)]
pub(crate) enum Side<'a> {
    Struct(Struct<'a>),
    Primitive(Primitive, &'a Sdna),
    #[cfg_attr(not(feature = "std"), expect(dead_code))]
    Pointer(&'a Sdna),
}

struct Compiler {
    from: End,
    to: End,
    rules: Rules,
    pointers: Pointers,
    labels: Vec<String>,
    findings: Vec<(usize, ChangeKind)>,
    refusal: Option<String>,
    /// The ops of each pair of structs that has been met, at offset 0.
    compiled: BTreeMap<(StructId, StructId), Rc<Vec<Op>>>,
}

fn end(sdna: &Sdna, size: usize) -> End {
    End { size, endian: sdna.endian(), pointer_len: sdna.pointer_len() }
}

pub(super) fn structs(from: Struct<'_>, to: Struct<'_>, rules: Rules, pointers: Pointers) -> Plan {
    let mut compiler =
        Compiler::new(end(from.sdna(), from.size()), end(to.sdna(), to.size()), rules, pointers);
    let ops = compiler.structs(from, to);
    compiler.finish(&ops, &to.default_bytes())
}

impl Plan {
    /// `None` if one side is a number, a struct or a pointer and the other is not the same.
    pub(crate) fn between(from: Side<'_>, to: Side<'_>, rules: Rules, pointers: Pointers) -> Option<Self> {
        let (compiler, op);
        match (from, to) {
            (Side::Struct(from), Side::Struct(to)) => return Some(structs(from, to, rules, pointers)),
            (Side::Primitive(from, source), Side::Primitive(to, destination)) => {
                compiler =
                    Compiler::new(end(source, from.size()), end(destination, to.size()), rules, pointers);
                op = compiler.numbers(from, to, 1);
            }
            (Side::Pointer(source), Side::Pointer(destination)) => {
                let (from, to) =
                    (end(source, source.pointer_len()), end(destination, destination.pointer_len()));
                compiler = Compiler::new(from, to, rules, pointers);
                op = compiler.pointers(None, 1);
            }
            _ => return None,
        }
        let compiler = Compiler { labels: alloc::vec!["an array of numbers".into()], ..compiler };
        Some(compiler.finish(&[Op { from: 0, to: 0, action: op.0, count: op.1, label: 0 }], &[]))
    }
}

/// Appends `op`, or grows the last op if `op` only continues it.
fn push(ops: &mut Vec<Op>, op: Op) {
    if let Some(last) = ops.last_mut().filter(|last| last.action == op.action) {
        let (size, reads) = match op.action {
            Action::Copy => (1, true),
            Action::Swap { size } => (size, true),
            Action::Fill if last.label == op.label => (1, false),
            _ => return ops.push(op),
        };
        if last.to + last.count * size == op.to && (!reads || last.from + last.count * size == op.from) {
            last.count += op.count;
            return;
        }
    }
    ops.push(op);
}

fn compared(entry: Struct<'_>, copies_bits: bool) -> Vec<Member<'_>> {
    if copies_bits { entry.data_members().collect() } else { entry.matched_members().collect() }
}

fn fill(ops: &mut Vec<Op>, to: usize, count: usize, label: usize) {
    if count > 0 {
        push(ops, Op { from: 0, to, count, action: Action::Fill, label });
    }
}

/// What one element of a pair of members needs.
enum Leaf {
    Numbers(Primitive, Primitive),
    Pointers(Option<Primitive>),
    Structs(Rc<Vec<Op>>),
    /// A type that is neither a primitive nor a struct, with the same name and size on both sides.
    Bytes(usize),
}

/// The shape of one member, or of a row of it.
#[derive(Clone, Copy)]
struct Row<'a> {
    offset: usize,
    size: usize,
    dimensions: &'a [usize],
}

impl Row<'_> {
    fn at(self, index: usize) -> Self {
        let size = self.size / self.dimensions[0];
        Self { offset: self.offset + index * size, size, dimensions: &self.dimensions[1..] }
    }
}

impl Compiler {
    fn new(from: End, to: End, rules: Rules, pointers: Pointers) -> Self {
        Self {
            from,
            to,
            rules,
            pointers,
            labels: Vec::new(),
            findings: Vec::new(),
            refusal: None,
            compiled: BTreeMap::new(),
        }
    }

    fn finish(mut self, ops: &[Op], default: &[u8]) -> Plan {
        let (fills, ops): (Vec<_>, Vec<_>) =
            ops.iter().partition(|op| matches!(op.action, Action::Fill | Action::FillBits(_)));
        self.findings.sort_unstable();
        self.findings.dedup();
        let in_place = |op: &Op| op.action == Action::Copy && op.from == op.to;
        let identical = self.from.size == self.to.size
            && self.findings.is_empty()
            && self.refusal.is_none()
            && ops.iter().all(in_place);
        let Self { from, to, labels, findings, refusal, .. } = self;
        Plan { from, to, ops, fills, default: default.into(), labels, findings, identical, refusal }
    }

    fn label(&mut self, owner: Struct<'_>, member: Member<'_>) -> usize {
        self.labels.push(format!("{}.{}", owner.name(), member.name()));
        self.labels.len() - 1
    }

    fn structs(&mut self, from: Struct<'_>, to: Struct<'_>) -> Rc<Vec<Op>> {
        if let Some(ops) = self.compiled.get(&(from.id(), to.id())) {
            return ops.clone();
        }
        // Old files repeat bare names, as in `pad` and `pad[8]`; there the dimensions tell them apart.
        let mut unmatched: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let copies_bits = have_same_bits(from, to);
        for member in compared(from, copies_bits) {
            unmatched.entry(member.stored_name()).or_default().push(member);
        }
        let mut ops = Vec::new();
        let mut end = 0;
        for member in compared(to, copies_bits) {
            // The bytes of a bit-field are filled like padding, before it is written.
            let is_whole = member.note().bits.is_none();
            let filled = if is_whole { member.offset() } else { member.range().end };
            fill(&mut ops, end, filled.saturating_sub(end), NO_LABEL);
            end = end.max(member.range().end);
            let label = self.label(to, member);
            let source =
                unmatched.get_mut(member.stored_name()).filter(|same| !same.is_empty()).map(|same| {
                    same.remove(
                        same.iter().position(|other| other.dimensions() == member.dimensions()).unwrap_or(0),
                    )
                });
            if let Some(source) = source {
                self.check_sealed(source, member, label);
                if let Some((action, count)) = self.bridge(source, member) {
                    ops.push(Op { from: source.offset(), to: member.offset(), count, action, label });
                    continue;
                }
            }
            match source.map(|source| (source, self.leaf(source, member))) {
                Some((source, Some(leaf))) => self.member(source, member, &leaf, label, &mut ops),
                other => {
                    self.findings
                        .push((label, other.map_or(ChangeKind::Defaulted, |_| ChangeKind::Incompatible)));
                    match Slot::of(member).filter(|_| !is_whole).map(Action::FillBits) {
                        Some(action) => {
                            ops.push(Op { from: 0, to: member.offset(), count: 1, action, label })
                        }
                        None => fill(&mut ops, member.offset(), member.size(), label),
                    }
                }
            }
        }
        fill(&mut ops, end, to.size() - end, NO_LABEL);
        for member in unmatched.into_values().flatten() {
            let label = self.label(from, member);
            self.findings.push((label, ChangeKind::Dropped));
        }
        self.compiled.entry((from.id(), to.id())).or_insert(Rc::new(ops)).clone()
    }

    fn bridge(&self, from: Member<'_>, to: Member<'_>) -> Option<(Action, usize)> {
        let boxing =
            Inline::between(from, to, self.from.endian).map(|inline| (Action::Box(inline), from.size()));
        boxing
            .or_else(|| {
                Inline::between(to, from, self.to.endian).map(|inline| (Action::Unbox(inline), to.size()))
            })
            .filter(|_| self.pointers == Pointers::Bridge)
    }

    /// Nothing says which arm of a union is in use, so nothing says which of its bytes to swap or to move.
    fn check_sealed(&mut self, from: Member<'_>, to: Member<'_>, label: usize) {
        let Some((sealed, _)) = from.sealed().zip(to.sealed()) else { return };
        let needs = if sealed.ordered && self.from.endian != self.to.endian {
            "another byte order"
        } else if sealed.pointers && self.from.pointer_len != self.to.pointer_len {
            "another pointer size"
        } else if sealed.pointers && self.pointers == Pointers::Relocate {
            "other addresses"
        } else {
            return;
        };
        let (member, kind) = (self.labels[label].trim_end_matches("._union"), sealed.kind.name());
        self.refusal =
            Some(format!("cannot convert `{member}` to {needs}: a `{kind}` is stored as plain bytes"));
    }

    fn leaf(&mut self, from: Member<'_>, to: Member<'_>) -> Option<Leaf> {
        if let (Pointers::None, Some(from), Some(to)) = (self.pointers, from.embedded(), to.embedded()) {
            return Some(Leaf::Structs(self.structs(from, to)));
        }
        if !from.converts_to(to) {
            return None;
        }
        Some(match (from.primitive().zip(to.primitive()), from.embedded().zip(to.embedded())) {
            (Some((from, to)), _) => Leaf::Numbers(from, to),
            (_, Some((from, to))) => Leaf::Structs(self.structs(from, to)),
            _ if from.is_pointer() => {
                let stored = if self.rules == Rules::ToBlend { to } else { from };
                Leaf::Pointers(
                    stored
                        .primitive_type()
                        .filter(|_| stored.pointer_depth() == 1 && !stored.is_function_pointer()),
                )
            }
            _ => Leaf::Bytes(from.element_size()),
        })
    }

    fn member(&mut self, from: Member<'_>, to: Member<'_>, leaf: &Leaf, label: usize, ops: &mut Vec<Op>) {
        if let Some((old, new)) = from.enumeration().zip(to.enumeration()).filter(|(old, new)| old != new) {
            let values: BTreeMap<_, _> = new.items.iter().map(|(name, value)| (name, value)).collect();
            if old.items.iter().any(|(name, value)| values.get(name).is_some_and(|now| *now != value)) {
                self.findings.push((label, ChangeKind::Renumbered));
            }
        }
        if let (Some(source), Some(destination)) = (Slot::of(from), Slot::of(to))
            && from.note().bits.or(to.note().bits).is_some()
        {
            let action = Action::Bits { from: source, to: destination };
            return ops.push(Op { from: from.offset(), to: to.offset(), count: 1, action, label });
        }
        let flat = [from.count(), to.count()];
        let same_rank = from.dimensions().len() == to.dimensions().len();
        let (source, destination) = if same_rank && !to.dimensions().is_empty() {
            (from.dimensions(), to.dimensions())
        } else {
            (&flat[..1], &flat[1..])
        };
        let is_text = same_rank && from.is_text() && to.is_text();
        // Whether a text is cut depends on the text.
        for (had, has) in source.iter().zip(destination).take(source.len() - usize::from(is_text)) {
            if had != has {
                self.findings.push((label, if had > has { ChangeKind::Cut } else { ChangeKind::Defaulted }));
            }
        }
        let source = Row { offset: from.offset(), size: from.size(), dimensions: source };
        let destination = Row { offset: to.offset(), size: to.size(), dimensions: destination };
        self.rows(source, destination, (!is_text).then_some(leaf), label, ops);
    }

    /// `leaf` is `None` for text.
    fn rows(&self, from: Row<'_>, to: Row<'_>, leaf: Option<&Leaf>, label: usize, ops: &mut Vec<Op>) {
        let count = from.dimensions[0].min(to.dimensions[0]);
        let mut emit =
            |(action, count)| push(ops, Op { from: from.offset, to: to.offset, count, action, label });
        match leaf {
            _ if to.dimensions.len() > 1 => {
                (0..count).for_each(|row| self.rows(from.at(row), to.at(row), leaf, label, ops))
            }
            None if from.size == to.size => emit((Action::Copy, to.size)),
            None => return emit((Action::Text { from_len: from.size }, to.size)),
            Some(&Leaf::Numbers(from, to)) => emit(self.numbers(from, to, count)),
            Some(&Leaf::Pointers(pointee)) => emit(self.pointers(pointee, count)),
            Some(Leaf::Bytes(size)) => emit((Action::Copy, size * count)),
            Some(Leaf::Structs(inner)) => {
                for (from, to) in (0..count).map(|index| (from.at(index).offset, to.at(index).offset)) {
                    inner.iter().for_each(|op| push(ops, Op { from: from + op.from, to: to + op.to, ..*op }));
                }
            }
        }
        let written = to.at(count).offset;
        fill(ops, written, to.offset + to.size - written, label);
    }

    fn same_bits(&self, size: usize, count: usize) -> (Action, usize) {
        if size == 1 || self.from.endian == self.to.endian {
            (Action::Copy, size * count)
        } else {
            (Action::Swap { size }, count)
        }
    }

    fn numbers(&self, mut from: Primitive, mut to: Primitive, count: usize) -> (Action, usize) {
        let integers = !from.is_float() && !to.is_float();
        if (from.holds(to) && to.holds(from))
            || (self.rules != Rules::Native && integers && from.size() == to.size())
        {
            return self.same_bits(to.size(), count);
        }
        let mut scale = Scale::None;
        let stored_and_program = match self.rules {
            Rules::Native => None,
            Rules::FromBlend => Some((&mut from, to, Scale::ByteToUnit)),
            Rules::ToBlend => Some((&mut to, from, Scale::UnitToByte)),
        };
        if let Some((stored, program, direction)) = stored_and_program {
            match *stored {
                Primitive::Char | Primitive::U8 if program.is_float() => scale = direction,
                Primitive::I16 if !program.is_signed() => *stored = Primitive::U16,
                Primitive::I32 if !program.is_signed() => *stored = Primitive::U32,
                _ => {}
            }
        }
        (Action::Number { from, to, scale }, count)
    }

    fn pointers(&self, pointee: Option<Primitive>, count: usize) -> (Action, usize) {
        if self.pointers != Pointers::Relocate && self.from.pointer_len == self.to.pointer_len {
            return self.same_bits(self.to.pointer_len, count);
        }
        (Action::Pointer { pointee }, count)
    }
}

impl Member<'_> {
    /// Whether a [`Plan`] carries this member's value into `other`: both are numbers, or pointers, or the same struct or union.
    pub fn converts_to(self, other: Member<'_>) -> bool {
        let has_bits = self.note().bits.or(other.note().bits).is_some();
        match (self.is_pointer(), other.is_pointer()) {
            _ if self.sealed().or(other.sealed()).is_some() => {
                self.sealed() == other.sealed() && self.dimensions().last() == other.dimensions().last()
            }
            _ if has_bits && self.count().max(other.count()) > 1 => false,
            (true, true) => true,
            (false, false) if self.primitive().is_some() && other.primitive().is_some() => true,
            (false, false) if self.stored_type_name() == other.stored_type_name() => {
                match (self.embedded(), other.embedded()) {
                    (None, None) => self.element_size() == other.element_size(),
                    (a, b) => a.is_some() && b.is_some(),
                }
            }
            _ => false,
        }
    }
}
