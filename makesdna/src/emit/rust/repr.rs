//! The `repr` with which Rust gives a struct its offsets, and as much of its alignment as Rust can say.

use dna_runtime::internal::SealedKind;

use crate::dna::Generated;
use crate::layout::{Field, Leaf, StructLayout};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Repr {
    #[default]
    Plain,
    Packed(usize),
    Aligned(usize),
}

struct Chooser<'a> {
    dna: &'a Generated,
    reprs: Vec<Repr>,
    /// Rust lets no packed struct embed one with `align`.
    is_in_packed: Vec<bool>,
    /// What each struct has in Rust, or 0 until that is known.
    aligns: Vec<usize>,
}

/// One for each of the layout's structs.
pub(super) fn choose(dna: &Generated) -> Vec<Repr> {
    let count = dna.layout.structs.len();
    let mut chooser = Chooser {
        dna,
        reprs: vec![Repr::Plain; count],
        is_in_packed: vec![false; count],
        aligns: vec![0; count],
    };
    for (index, layout) in dna.layout.stored() {
        if let Some(pack) = chooser.packing(layout) {
            chooser.reprs[index] = Repr::Packed(pack);
            chooser.mark_embedded(layout);
        }
    }
    dna.layout.stored().for_each(|(index, _)| _ = chooser.align(index));
    chooser.reprs
}

impl Chooser<'_> {
    /// `None` for an embedded struct.
    fn plain_align(&self, field: &Field) -> Option<usize> {
        let platform = self.dna.platform;
        Some(match (field.ty.split().1, &field.ty.leaf) {
            ([_, ..], _) => platform.pointer_size.bytes().min(platform.widest),
            (_, Leaf::Struct(_)) => return None,
            (_, Leaf::Primitive(number) | Leaf::Enum(_, number)) => number.size().min(platform.widest),
            (_, &Leaf::Sealed { kind: SealedKind::I128 | SealedKind::U128, align, .. }) => align.into(),
            _ => 1,
        })
    }

    fn packing(&self, layout: &StructLayout) -> Option<usize> {
        let most = |field: &Field| {
            let inner = || field.ty.embedded().and_then(|inner| self.dna.layout.structs[inner].as_ref());
            self.plain_align(field).or_else(|| Some(inner()?.align)).unwrap_or(1)
        };
        let natural = layout.fields.iter().map(most).max().unwrap_or(1);
        let fits = |&pack: &usize| {
            natural.min(pack) <= layout.align
                && layout.fields.iter().all(|field| field.offset % most(field).min(pack) == 0)
        };
        if fits(&natural) && layout.pack.is_none_or(|pack| layout.align > natural.min(pack)) {
            return None;
        }
        let widest = layout.pack.unwrap_or(0).max(layout.align);
        std::iter::successors(Some(widest), |pack| Some(pack / 2)).find(fits)
    }

    fn mark_embedded(&mut self, layout: &StructLayout) {
        for inner in layout.fields.iter().filter_map(|field| field.ty.embedded()) {
            if !std::mem::replace(&mut self.is_in_packed[inner], true) {
                self.dna.layout.structs[inner].iter().for_each(|layout| self.mark_embedded(layout));
            }
        }
    }

    fn align(&mut self, index: usize) -> usize {
        let (0, Some(layout)) = (self.aligns[index], &self.dna.layout.structs[index]) else {
            return self.aligns[index];
        };
        let own = |field: &Field| {
            self.plain_align(field).or_else(|| Some(self.align(field.ty.embedded()?))).unwrap_or(1)
        };
        let natural = layout.fields.iter().map(own).max().unwrap_or(1);
        self.aligns[index] = match self.reprs[index] {
            Repr::Packed(pack) => natural.min(pack),
            _ if layout.align > natural && !self.is_in_packed[index] => {
                self.reprs[index] = Repr::Aligned(layout.align);
                layout.align
            }
            _ => natural,
        };
        self.aligns[index]
    }
}
