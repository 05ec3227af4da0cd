//! What Blender's generator refuses, though a compiler takes it.

use dna_runtime::PointerSize;

use super::builtin::vector;
use super::{Field, Layout, StructLayout};
use crate::diagnostic::Fault;
use crate::rules::Release;
use crate::schema::{Member, Schema};

/// A size and an alignment for 4-byte pointers, and for 8-byte ones.
type Measures = [(usize, usize); 2];

struct Checker<'a> {
    release: Release,
    /// Which of two measures is the build's own.
    native: usize,
    schema: &'a Schema,
    layout: &'a Layout,
    measures: Vec<Option<Measures>>,
    faults: Vec<Fault>,
}

pub(crate) fn check_for_blender(
    release: Release,
    pointer_size: PointerSize,
    schema: &Schema,
    layout: &Layout,
) -> Vec<Fault> {
    let (native, measures) =
        (usize::from(pointer_size == PointerSize::Eight), vec![None; layout.structs.len()]);
    let mut checker = Checker { release, native, schema, layout, measures, faults: Vec::new() };
    for (index, _) in layout.stored().filter(|_| release.checks_alignment) {
        checker.structure(index);
    }
    checker.faults
}

impl Checker<'_> {
    fn structure(&mut self, index: usize) -> Measures {
        let (None, Some(placed)) = (self.measures[index], &self.layout.structs[index]) else {
            return self.measures[index].unwrap_or([(0, 1); 2]);
        };
        let (mut measures, mut fault, mut has_pointers) = ([(0, 1); 2], None, false);
        for (field, member) in
            placed.fields.iter().filter_map(|field| Some((field, self.schema.member(field.member?))))
        {
            let (count, is_pointer) = (field.ty.split().0.product::<usize>(), !field.ty.split().1.is_empty());
            let element = match field.ty.embedded() {
                Some(inner) => self.structure(inner),
                None if is_pointer => [(4, 4), (8, 8)],
                None => [field.ty.leaf_size(); 2].map(|size| (size, size)),
            };
            has_pointers |= is_pointer;
            if field.stored_name.starts_with(['_', 'p']) {
                self.faults.extend(self.check_name(member, is_pointer));
            }
            for side in [self.native, 1 - self.native] {
                let (offset, align) =
                    (measures[side].0, self.wanted(field, member, element[self.native].0, side));
                if offset & (align - 1) != 0 && fault.is_none() {
                    let (name, gap) = (&member.name, offset.wrapping_neg() % align);
                    let message = format!(
                        "Blender needs {gap} byte(s) of padding before `{}.{}`",
                        self.layout.names[index], name.text
                    );
                    let label = format!(
                        "at offset {offset} with {}-byte pointers, but it must be aligned to {align}",
                        4 << side
                    );
                    fault = Some(Fault::new(name.span, message).label(label).help(self.fix(
                        gap,
                        &measures,
                        align,
                        "before it",
                    )));
                }
            }
            for (own, inner) in measures.iter_mut().zip(element) {
                *own = (own.0 + count * inner.0, own.1.max(inner.1));
            }
        }
        self.faults.extend(fault.or_else(|| self.check_end(index, placed, measures, has_pointers)));
        self.measures[index] = Some(measures);
        measures
    }

    /// The alignment that Blender asks of a member, on the side of 4-byte or of 8-byte pointers.
    fn wanted(&self, field: &Field, member: &Member, native_size: usize, side: usize) -> usize {
        let is_checked = side == self.native || self.release.checks_both_sizes;
        let by_size = match native_size {
            _ if !field.ty.split().1.is_empty() => {
                return if side == 1 {
                    8
                } else if side == self.native {
                    4
                } else {
                    1
                };
            }
            _ if !is_checked => return 1,
            _ if field.ty.embedded().is_some() && (side, self.native) == (1, 1) => 8,
            8.. if field.ty.embedded().is_none() => 8,
            4.. => 4,
            2 => 2,
            _ => 1,
        };
        // C++ aligns a matrix of 4 by 4 for SIMD.
        let is_matrix =
            || member.ty.path().and_then(|path| vector(&path.text)).is_some_and(|shape| shape.1 == [4, 4]);
        if self.release.maps_cxx_types && field.size >= 64 && is_matrix() { 16 } else { by_size }
    }

    /// The padding that brings both sides into line. Each pointer adds 4 bytes more to one than to the other.
    fn fix(&self, gap: usize, measures: &Measures, align: usize, place: &str) -> String {
        let pointers = if self.release.checks_both_sizes {
            measures[0].0.wrapping_sub(measures[1].0) % align / 4
        } else {
            0
        };
        let before = if pointers == 0 { gap } else { measures[1].0.wrapping_neg() % 8 };
        let after =
            if pointers == 0 { 0 } else { (measures[1].0 + before + 8 * pointers).wrapping_neg() % align };
        let pieces = [("char ", before), ("void *", pointers), ("char ", after)]
            .into_iter()
            .filter(|piece| piece.1 > 0);
        let declarations: Vec<_> =
            pieces.zip(0..).map(|((ty, len), number)| format!("{ty}_pad{number}[{len}];")).collect();
        format!("add `{}` {place}, with another number if that name is taken", declarations.join(" "))
    }

    fn check_end(
        &self,
        index: usize,
        placed: &StructLayout,
        measures: Measures,
        has_pointers: bool,
    ) -> Option<Fault> {
        let own = if self.release.checks_names && placed.size < 3 { 1 } else { 4 };
        let wanted = match self.release.checks_struct_ends {
            true => [(self.native, own), (1, measures[1].1), (0, measures[0].1)],
            false if has_pointers || measures[0].0 != measures[1].0 => [(self.native, own), (1, 8), (0, 1)],
            false => [(self.native, own); 3],
        };
        let (side, align) =
            wanted.into_iter().find(|&(side, align)| !measures[side].0.is_multiple_of(align))?;
        let (size, name) = (measures[side].0, &self.layout.declaration(index, self.schema).name);
        let gap = size.wrapping_neg() % align;
        let fault = Fault::new(
            name.span,
            format!("Blender needs {gap} byte(s) of padding at the end of `{}`", name.text),
        );
        let label =
            format!("its size is {size} with {}-byte pointers, and no multiple of {align}", 4 << side);
        Some(fault.label(label).help(self.fix(gap, &measures, align, "after its last member")))
    }

    fn check_name(&self, member: &Member, is_pointer: bool) -> Option<Fault> {
        let name = Some(&member.name.text).filter(|_| self.release.checks_names)?;
        let fault = |message: &str| {
            Fault::new(member.name.span, format!("Blender refuses the name `{name}`: {message}"))
        };
        // Until 5.3 a star hid the underscore from its check.
        if name.starts_with('_') && !name.starts_with("_pad") && (!is_pointer || self.release.maps_cxx_types)
        {
            return Some(
                fault("only padding starts with `_`")
                    .help("remove the underscore, or call it `_pad` and a number"),
            );
        }
        let is_padding = name.strip_prefix("pad")?.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
        is_padding.then(|| fault("padding starts with `_pad`").help(format!("call it `_{name}`")))
    }
}
