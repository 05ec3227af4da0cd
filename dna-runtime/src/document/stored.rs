//! The file behind a document, and how its structs pair with the program's.

use std::boxed::Box;
use std::format;
use std::string::String;
use std::sync::OnceLock;
use std::vec::Vec;

use super::Type;
use super::route::link_schema;
use crate::error::{Result, error};
use crate::file::{File, Format};
use crate::nearest::did_you_mean;
use crate::reconstruct::{Plan, Pointers, Rules, Side};
use crate::sdna::{Member, Sdna, Struct, StructId};
use crate::value::source::Content;

pub(super) struct Stored {
    pub file: File,
    pub is_blend: bool,
    /// One for each of the file's structs.
    pairs: Vec<Pair>,
}

#[derive(Default)]
struct Pair {
    program: Option<StructId>,
    plan: OnceLock<Option<Box<Plan>>>,
    link_plan: OnceLock<Option<Box<Plan>>>,
}

/// A plan that is kept for a struct, or made on the spot for numbers.
pub(super) enum PlanRef<'a> {
    Kept(&'a Plan),
    Made(Box<Plan>),
}

impl std::ops::Deref for PlanRef<'_> {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        match self {
            Self::Kept(plan) => plan,
            Self::Made(plan) => plan,
        }
    }
}

impl Content {
    pub(super) fn side(self, sdna: &Sdna) -> Side<'_> {
        match self {
            Self::Struct(id) => Side::Struct(sdna.get(id)),
            Self::Primitive(primitive) => Side::Primitive(primitive, sdna),
            Self::Raw => Side::Primitive(crate::sdna::Primitive::U8, sdna),
            Self::Pointers => Side::Pointer(sdna),
        }
    }
}

impl Type {
    pub(super) fn side(self, program: &Sdna) -> Side<'_> {
        match self {
            Self::Struct(id) => Side::Struct(program.get(id)),
            Self::Primitive(primitive) => Side::Primitive(primitive, program),
            Self::Pointer => Side::Pointer(program),
            Self::Link => Side::Struct(link_schema().get(StructId(0))),
        }
    }
}

pub(super) fn plan_between(from: Side<'_>, to: Side<'_>, rules: Rules) -> Result<Plan> {
    let pointers = if rules == Rules::Native { Pointers::Keep } else { Pointers::Relocate };
    let plan = Plan::between(from, to, rules, pointers);
    let plan = plan.ok_or_else(|| error!(Pointer, "the block holds another kind of value"))?;
    plan.check_convertible().map(|()| plan)
}

impl Stored {
    pub fn new(file: File, program: &Sdna) -> Result<Self> {
        let mut pairs: Vec<Pair> = file.schema.structs().map(|_| Pair::default()).collect();
        let (is_blend, mut typos) = (file.format() == Format::Blend, Vec::new());
        for ours in program.structs().filter(|ours| ours.size() > 0) {
            let Some(theirs) = file.schema.find_stored(ours.stored_name()).filter(|theirs| theirs.size() > 0)
            else {
                continue;
            };
            pairs[theirs.id().index()].program = Some(ours.id());
            let required = ours.data_members().filter(|member| is_blend && member.note().required);
            typos.extend(required.filter_map(|member| mismatch(ours, member, theirs)));
        }
        if !typos.is_empty() {
            let fix = "if some files lack it, mark the member or its struct `#[dna(default)]`";
            return Err(error!(Schema, "{}\n{fix}", typos.join("\n")));
        }
        Ok(Self { file, is_blend, pairs })
    }

    /// Fails if the program cannot do without a struct that a .blend lacks.
    pub fn require(&self, ours: Struct<'_>) -> Result<()> {
        let (name, sdna) = (ours.stored_name(), &self.file.schema);
        if self.is_blend && ours.note().required && sdna.find_stored(name).is_none() {
            let hint = did_you_mean(name, sdna.structs().map(Struct::name));
            return Err(error!(
                Schema,
                "the file has no struct `{name}`{hint}\nif some files lack it, mark it `#[dna(default)]`"
            ));
        }
        Ok(())
    }

    pub fn program_struct(&self, id: StructId) -> Option<StructId> {
        self.pairs[id.index()].program
    }

    /// The program's type for a block with this content.
    pub fn own_type(&self, content: Content) -> Option<Type> {
        match content {
            Content::Struct(id) => self.program_struct(id).map(Type::Struct),
            Content::Primitive(primitive) => Some(Type::Primitive(primitive)),
            Content::Pointers => Some(Type::Pointer),
            Content::Raw => None,
        }
    }

    /// The plan that loads `from` as `to`. A struct is only ever loaded as its namesake, or as a link.
    pub fn plan(&self, from: Content, to: Type, program: &Sdna) -> Result<PlanRef<'_>> {
        let rules = if self.is_blend { Rules::FromBlend } else { Rules::Native };
        let compile = || plan_between(from.side(&self.file.schema), to.side(program), rules).map(Box::new);
        if let Content::Struct(id) = from {
            let pair = &self.pairs[id.index()];
            let kept = if to == Type::Link { &pair.link_plan } else { &pair.plan };
            if let Some(plan) = kept.get_or_init(|| compile().ok()) {
                return Ok(PlanRef::Kept(plan));
            }
        }
        compile().map(PlanRef::Made)
    }

    /// Whether the stored bytes are already what the program wants.
    #[inline]
    pub fn is_identity(&self, from: Content, to: Type, program: &Sdna) -> bool {
        match (from, to) {
            // Texts and small arrays are many, and need no plan to be compiled.
            (Content::Primitive(from), Type::Primitive(to)) if from == to => {
                to.size() == 1 || self.file.schema.endian() == program.endian()
            }
            _ => self.plan(from, to, program).is_ok_and(|plan| plan.is_identity()),
        }
    }
}

fn mismatch(ours: Struct<'_>, member: Member<'_>, theirs: Struct<'_>) -> Option<String> {
    let (owner, name) = (ours.name(), member.stored_name());
    match theirs.find_stored(name) {
        Some(stored) if stored.converts_to(member) => None,
        Some(stored) => Some(format!(
            "the file's `{owner}.{name}` is `{}`, which cannot become `{}`",
            stored.header_type(),
            member.header_type()
        )),
        None => Some(format!(
            "the file's `{owner}` has no member `{name}`{}",
            did_you_mean(name, theirs.data_members().map(Member::name))
        )),
    }
}
