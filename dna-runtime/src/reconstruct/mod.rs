//! Converts structs from one layout to another.
//!
//! A [`Plan`] is compiled once for a pair of structs, and then run over whole arrays. Loading, saving,
//! patching a .blend and comparing schemas all go through it.

mod bits;
mod boxed;
pub(crate) mod compare;
mod compile;
#[cfg(feature = "std")]
pub(crate) mod merge;
#[cfg(feature = "std")]
mod patch;
mod report;
mod run;
pub(crate) mod ways;

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use crate::error::{Result, error};
use crate::sdna::primitive::Fit;
use crate::sdna::{Endian, Primitive, Struct};
use bits::Slot;
pub(crate) use boxed::Inline;
pub(crate) use compile::Pointers;
pub(crate) use compile::Side;
pub(crate) use report::Tally;
pub use report::{Change, ChangeKind, Report};
#[cfg(feature = "std")]
pub(crate) use run::{copy as copy_short, text as copy_text};

/// How stored numbers are understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rules {
    /// Both sides record the sign of their integers, and a byte is its plain value.
    Native,
    /// The source is a .blend. Its `short` and `int` take their sign from the destination, integers of equal width
    /// keep their bits, and a byte that becomes a float is divided by 255.
    FromBlend,
    /// The way back from [`Rules::FromBlend`].
    ToBlend,
}

/// The steps that turn one struct into another. Members are matched by their stored names.
///
/// ```
/// use dna_runtime::reconstruct::{Plan, Rules};
///
/// # fn upgrade(old: &dna_runtime::Sdna, new: &dna_runtime::Sdna, stored: &[u8]) -> dna_runtime::Result<()> {
/// let plan = Plan::new(old.require_struct("Light")?, new.require_struct("Light")?, Rules::Native);
/// let (lights, report) = plan.convert(stored)?;
/// print!("{report}");
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) from: End,
    pub(crate) to: End,
    /// In order of destination, with neighbouring copies merged.
    ops: Vec<Op>,
    /// The parts of the destination that no op writes.
    fills: Vec<Op>,
    default: Box<[u8]>,
    /// `Struct.member`, for each member that something can be said about.
    labels: Vec<String>,
    /// What is known without looking at any data.
    findings: Vec<(usize, ChangeKind)>,
    identical: bool,
    /// Why no data may go through it.
    refusal: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct End {
    pub size: usize,
    endian: Endian,
    pointer_len: usize,
}

#[derive(Clone, Copy, Debug)]
struct Op {
    from: usize,
    to: usize,
    /// Bytes for a copy, a fill or a text; else values.
    count: usize,
    action: Action,
    label: usize,
}

/// What a pointer member says is behind it, which is all that is known about a raw block.
pub(crate) type Pointee = Option<Primitive>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Action {
    Copy,
    /// Takes the bytes from the destination's default.
    Fill,
    Swap {
        size: usize,
    },
    Number {
        from: Primitive,
        to: Primitive,
        scale: Scale,
    },
    Bits {
        from: Slot,
        to: Slot,
    },
    /// A bit-field that the source lacks. Filling its integer has given it its default.
    FillBits(Slot),
    Text {
        from_len: usize,
    },
    Pointer {
        pointee: Pointee,
    },
    /// From the member's own bytes to a block behind a pointer.
    Box(Inline),
    /// The way back.
    Unbox(Inline),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scale {
    None,
    ByteToUnit,
    UnitToByte,
}

/// What a run asks and tells its caller.
pub(crate) trait Hooks {
    /// The new value of a pointer that is not null. `None` means that it has none.
    fn relocate(&mut self, address: u64, _pointee: Pointee) -> Option<u64> {
        Some(address)
    }

    fn lost(&mut self, _label: usize, _kind: ChangeKind, _fit: Fit) {}

    /// Fills `out` from the block that `pointer` names.
    fn unbox(&mut self, _pointer: u64, _inline: Inline, out: &mut [u8]) -> Option<ChangeKind> {
        out.fill(0);
        None
    }

    /// A pointer to a block that starts with `value`, and goes on as the block of `pointer` does.
    fn rebox(&mut self, _pointer: u64, _inline: Inline, _value: &[u8]) -> u64 {
        0
    }
}

impl Hooks for () {}

impl Plan {
    /// Compiles the conversion of `from` into `to`.
    pub fn new(from: Struct<'_>, to: Struct<'_>, rules: Rules) -> Self {
        compile::structs(from, to, rules, Pointers::Keep)
    }

    /// What a document does with `from`: as [`Plan::new`], but text and numbers also move behind a pointer and back.
    #[doc(hidden)]
    pub fn of_document(from: Struct<'_>, to: Struct<'_>) -> Self {
        compile::structs(from, to, Rules::Native, Pointers::Bridge)
    }

    /// Whether the bytes can be used as they are.
    pub fn is_identity(&self) -> bool {
        self.identical
    }

    /// Converts an array of structs. Equal layouts are borrowed.
    ///
    /// A pointer keeps its value. One that the destination is too narrow for becomes null, and is reported.
    /// A union that would need another byte order or pointer size is an error.
    pub fn convert<'a>(&self, source: &'a [u8]) -> Result<(Cow<'a, [u8]>, Report)> {
        let count = self.count(source)?;
        if self.identical {
            return Ok((source.into(), Report::default()));
        }
        let len = count
            .checked_mul(self.to.size)
            .ok_or_else(|| error!(Limit, "the result does not fit in memory"))?;
        let mut converted = vec![0; len];
        let report = self.convert_into(source, &mut converted)?;
        Ok((converted.into(), report))
    }

    /// As [`Plan::convert`], into room for exactly as many structs.
    pub fn convert_into(&self, source: &[u8], destination: &mut [u8]) -> Result<Report> {
        let count = self.count(source)?;
        if count.checked_mul(self.to.size) != Some(destination.len()) {
            return Err(error!(
                Value,
                "{count} structs of {} bytes do not fill {} bytes",
                self.to.size,
                destination.len()
            ));
        }
        let (mut tally, mut report) = (Tally::default(), Report::default());
        self.run(source, destination, &mut tally);
        report.add(self, count, &tally);
        Ok(report)
    }

    pub(crate) fn check_convertible(&self) -> Result<()> {
        self.refusal.as_ref().map_or(Ok(()), |cause| Err(error!(Unsupported, "{cause}")))
    }

    fn count(&self, source: &[u8]) -> Result<usize> {
        self.check_convertible()?;
        let count = source.len().checked_div(self.from.size).unwrap_or(0);
        if count * self.from.size != source.len() {
            return Err(error!(
                Value,
                "{} bytes are not a whole number of structs of {}",
                source.len(),
                self.from.size
            ));
        }
        Ok(count)
    }

    /// What this plan does to one struct at worst: all that it would report for the least fitting values.
    pub fn risks(&self) -> Report {
        let mut tally = Tally::default();
        self.ops
            .iter()
            .filter_map(|op| Some((op.label, op.risk()?)))
            .for_each(|(label, kind)| tally.note(label, kind));
        let mut report = Report::default();
        report.add(self, 1, &tally);
        report
    }
}

impl Op {
    /// What it does to a value that does not fit.
    fn risk(&self) -> Option<ChangeKind> {
        match self.action {
            Action::Number { from, to, .. } if !to.holds(from) => Some(ChangeKind::Narrowed),
            Action::Bits { from, to } if !to.holds(from) => Some(ChangeKind::Narrowed),
            Action::Text { from_len } if from_len > self.count => Some(ChangeKind::Cut),
            Action::Unbox(_) => Some(ChangeKind::Cut),
            Action::Box(inline) if !inline.pointee.holds(inline.ty) => Some(ChangeKind::Narrowed),
            _ => None,
        }
    }
}
