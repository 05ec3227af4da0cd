//! What the program's structs make of the file's.

use std::collections::BTreeMap;
use std::format;
use std::vec;

use super::pairs::{Pairs, convertible_plan, rules};
use super::replaced::marker_name;
use super::{Document, Type};
use crate::Result;
use crate::edit::Offsets;
use crate::reconstruct::{ChangeKind, Hooks, Inline, Plan, Pointee, Report, Side, Tally};
use crate::sdna::primitive::Fit;
use crate::sdna::{Member, Struct, StructId};
use crate::store::{ByContent, Store, Unboxing};
use crate::value::source::{Content, PAGE_BYTES, Source};

/// Pointers are handles to the program, so their width loses nothing.
struct Counting<'a>(&'a mut Tally, Unboxing<'a, 'static>);

impl Hooks for Counting<'_> {
    fn relocate(&mut self, _: u64, _: Pointee) -> Option<u64> {
        Some(0)
    }

    fn lost(&mut self, label: usize, kind: ChangeKind, _: Fit) {
        self.0.note(label, kind);
    }

    fn unbox(&mut self, pointer: u64, inline: Inline, out: &mut [u8]) -> Option<ChangeKind> {
        self.1.unbox(pointer, inline, out)
    }
}

/// Runs `plan` over a block for its losses alone, and returns how many values that were.
fn count_losses(
    store: &Store<'static>,
    position: usize,
    from: Content,
    plan: &Plan,
    tally: &mut Tally,
) -> Result<usize> {
    let (count, step) = (Pairs::count(store, position, from)?, (PAGE_BYTES / plan.to.size).max(1));
    let mut scratch = vec![0; count.min(step) * plan.to.size];
    store.visit(position, 0..count * plan.from.size, plan.from.size, &mut |_, piece| {
        piece.chunks(step * plan.from.size).for_each(|source| {
            let out = &mut scratch[..source.len() / plan.from.size * plan.to.size];
            plan.run(source, out, &mut Counting(tally, Unboxing(store)));
        });
        Ok(())
    })?;
    Ok(count)
}

/// Whether the blocks behind the file's pointer cannot be read as the program's says.
fn is_retyped(theirs: Member<'_>, ours: Member<'_>) -> bool {
    let is_base =
        |ty: Struct<'_>, of: Member<'_>| ty.bases().any(|base| base.stored_name() == of.stored_type_name());
    match (theirs.struct_type(), ours.struct_type()) {
        _ if [theirs, ours]
            .iter()
            .any(|member| !member.is_pointer() || member.stored_type_name() == "void") =>
        {
            false
        }
        _ if theirs.pointer_depth() != ours.pointer_depth() => true,
        (Some(old), Some(new)) => !is_base(old, ours) && !is_base(new, theirs),
        _ => match theirs.primitive_type().zip(ours.primitive_type()) {
            Some((old, new)) => {
                [old, new].contains(&crate::sdna::Primitive::Char) && old.size() != new.size()
            }
            None => theirs.stored_type_name() != ours.stored_type_name(),
        },
    }
}

impl Document {
    /// What converting the file's structs to the program's defaults, drops, narrows or cuts.
    ///
    /// It reads every block whose struct the program knows, and the arrays of numbers that have been used, since only
    /// that tells their type. None of this is lost by saving, but for what is [`ChangeKind::Unsaveable`].
    pub fn report(&self) -> Result<Report> {
        let (Some(file), mut report) = (self.file().map(|file| &file.store), Report::default()) else {
            return Ok(Report::default());
        };
        let (plans, mut totals) = (ByContent::new(&file.schema), BTreeMap::<StructId, (usize, Tally)>::new());
        let plan_of = |id: StructId| {
            plans.get_or_try(Content::Struct(id), || {
                let ours = Content::Struct(id)
                    .namesake(&file.schema, &self.program)
                    .filter(|_| file.schema.get(id).size() > 0);
                ours.map(|ours| {
                    convertible_plan(
                        Side::Struct(file.schema.get(id)),
                        ours.side(&self.program),
                        rules(file)[0],
                    )
                })
                .transpose()
            })
        };
        for (position, content) in file.live().map(|position| (position, file.entry(position).content)) {
            let Content::Struct(id) = content else { continue };
            let (count, tally) = totals.entry(id).or_default();
            *count += match plan_of(id)? {
                Some(plan) => count_losses(file, position, content, plan, tally)?,
                None => file.entry(position).count,
            };
        }
        for (&id, (count, tally)) in &totals {
            plan_of(id)?.iter().for_each(|plan| report.add(plan, *count, tally));
        }
        self.report_numbers(file, &mut report)?;
        if !file.is_foreign() {
            let records = |ty: Struct<'_>| {
                let mut offsets = Offsets::new(ty);
                totals
                    .iter()
                    .map(|(&id, (count, _))| (count * offsets.within(file.schema.get(id)).len()) as u64)
                    .sum()
            };
            self.report_members(file, &records, &mut report)?;
        }
        Ok(report)
    }

    fn report_numbers(&self, file: &Store<'static>, report: &mut Report) -> Result<()> {
        for (position, view) in
            self.store.live().filter_map(|position| Some((position, self.store.first_view(position)?)))
        {
            let (Some(Type::Primitive(ours)), Ok(position)) =
                (view.key.ty, file.position(self.store.handle(position)))
            else {
                continue;
            };
            let from = if file.is_foreign() { view.key.from } else { file.entry(position).content };
            let plan = convertible_plan(
                from.side(&file.schema),
                Side::Primitive(ours, &self.program),
                rules(file)[0],
            )?;
            let mut tally = Tally::default();
            count_losses(file, position, from, &plan, &mut tally)?;
            report.add(&plan, 1, &tally);
        }
        Ok(())
    }

    /// What no plan sees. `records` says how many of a struct the file has.
    fn report_members(
        &self,
        file: &Store<'_>,
        records: &dyn Fn(Struct<'_>) -> u64,
        report: &mut Report,
    ) -> Result<()> {
        let rows = file.rows()?;
        let label = |owner: Struct<'_>, member: &str| format!("{}.{member}", owner.name());
        for (ours, theirs) in self
            .program
            .structs()
            .filter_map(|ours| Some((ours, file.schema.find_stored(ours.stored_name())?)))
        {
            for (position, stored) in theirs.members().enumerate() {
                let Some(own) = ours.find_stored(stored.stored_name()) else { continue };
                let mut widths =
                    rows.range((theirs.id(), position, 0)..(theirs.id(), position + 1, 0)).map(|row| row.2);
                let has_other_rows =
                    own.extra().row > 1 && widths.any(|width| width != own.extra().row as usize);
                if let Some(count) = (has_other_rows || is_retyped(stored, own))
                    .then(|| records(theirs))
                    .filter(|&count| count > 0)
                {
                    report.note(label(ours, own.name()), ChangeKind::Incompatible, count);
                }
            }
            for conversion in
                self.program.conversions.iter().filter(|conversion| conversion.owner == ours.id().index())
            {
                report.take(&label(theirs, &marker_name(conversion.old)), ChangeKind::Dropped);
                let (old, new) = (theirs.find_matched(conversion.old), ours.find_matched(conversion.member));
                let count = old.and_then(|old| report.take(&label(theirs, old.name()), ChangeKind::Dropped));
                if let Some((count, new)) = count.zip(new.map(|new| label(ours, new.name()))) {
                    report.take(&new, ChangeKind::Defaulted);
                    report.note(new, ChangeKind::Converted, count);
                }
            }
        }
        for conflict in self.conflicts() {
            let count = file.schema.find_stored(&conflict.stored.0).map_or(1, records);
            report.note(conflict.label.clone(), ChangeKind::Unsaveable, count);
        }
        if self.losses.blocked.is_some() {
            report.note("the file's other members".into(), ChangeKind::Unsaveable, 1);
        }
        Ok(())
    }
}
