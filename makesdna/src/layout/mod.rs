//! Resolves the schema's names and places every member for one target.

mod aliases;
mod blender;
mod builtin;
mod constants;
mod defaults;
mod enums;
mod generic;
mod measure;
mod names;
mod offsets;
mod place;
mod resolve;
mod resolved;
mod roots;
mod store;
mod tables;

use std::borrow::Cow;
use std::rc::Rc;

use dna_runtime::internal::Bits;
use dna_runtime::sdna::Primitive;

use crate::diagnostic::Fault;
use crate::expr::Value;
use crate::hash::{HashMap, HashSet};
use crate::input::Renames;
use crate::rules::Rules;
use crate::schema::{MemberId, Schema, Struct, Syntax, Tail};
use crate::source::{Sources, Span};
use crate::target::{Platform, Target};
pub(crate) use blender::check_for_blender;
use generic::Bindings;
use names::Names;
pub(crate) use names::defined_twice;
pub(crate) use resolved::{Leaf, Resolved, push_decimal};
pub(crate) use tables::build_tables;

/// Where the structs must have the same layout.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Portability {
    ThisTarget,
    /// On every system with the same pointers: a gap is an error, and so is a `long`.
    Every,
}

#[derive(Clone, Copy)]
pub(crate) struct Settings<'a> {
    pub target: &'a Target,
    pub rules: Rules,
    pub portability: Portability,
    pub renames: &'a Renames,
    /// The structs to store. Without any, it is those of the listed headers.
    pub only: &'a [String],
}

/// Each list is parallel to the schema's, and the instances of generic structs follow its structs.
///
/// `None` is something that is not stored, or that has an error.
pub(crate) struct Layout {
    pub structs: Vec<Option<StructLayout>>,
    pub names: Vec<String>,
    /// For each struct, its position in the schema.
    declarations: Vec<usize>,
    /// The stored structs, in the order of the tables.
    order: Vec<usize>,
    /// Those that were asked for by name.
    pub chosen: Vec<usize>,
    pub enums: Vec<Option<EnumLayout>>,
    pub enum_names: Vec<String>,
    pub aliases: Vec<Option<Resolved>>,
    pub constants: Vec<Option<ConstantValue>>,
    /// For the trace: the Rust constants and enums that could not be worked out.
    pub passed_over: Vec<(Span, &'static str)>,
    /// A type was looked for in the part of a crate that was not read.
    pub misses_crate: bool,
}

#[derive(Clone, Default)]
pub(crate) struct StructLayout {
    pub stored_name: String,
    /// What SDNA has for members. They follow each other without a gap.
    pub fields: Vec<Field>,
    /// Bit-fields, the arms of unions, and members without a size.
    pub parts: Vec<Field>,
    pub size: usize,
    /// What split members add to the stored size: each has one element counted twice.
    pub excess: usize,
    pub align: usize,
    /// Set if it was declared packed, or if Blender's rules align a member less than Rust would.
    pub pack: Option<usize>,
    /// The bytes of a new value, unless they are all zero.
    pub default: Option<Vec<u8>>,
    /// Where its last member ends.
    data_size: usize,
    /// The part of its alignment that attributes asked for.
    required: usize,
    tail: Tail,
    /// It is an empty C++ struct, or one is at its start.
    starts_empty: bool,
    depth: usize,
}

#[derive(Clone)]
pub(crate) struct Field {
    /// What the layout added has none.
    pub member: Option<MemberId>,
    pub role: FieldRole,
    pub stored_name: String,
    pub ty: Resolved,
    pub offset: usize,
    pub size: usize,
    pub bits: Option<Bits>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FieldRole {
    /// A declared member that shares its bits with no other.
    Own,
    Arm,
    Padding,
    /// It holds bit-fields.
    Bits,
    /// It holds arms.
    Union,
}

#[derive(Clone)]
pub(crate) struct EnumLayout {
    pub storage: Primitive,
    pub values: Vec<i128>,
    /// For each item, whether its bare name means it outside the place where it is defined.
    pub exported: Vec<bool>,
}

#[derive(Clone)]
pub(crate) enum ConstantValue {
    Inferred(Value),
    Length(usize),
    Text(String),
    Stored(Resolved, Vec<u8>),
}

enum Memo<T> {
    Unknown,
    Busy,
    Known(T),
}

/// Works everything out on demand, because a length may depend on a size and a size on a length.
struct Resolver<'a> {
    schema: &'a Schema,
    sources: &'a Sources,
    settings: Settings<'a>,
    /// What `settings` has outside any cast.
    portability: Portability,
    platform: Platform,
    names: Names<'a>,
    faults: &'a mut Vec<Fault>,
    structs: Vec<Memo<Result<Rc<StructLayout>, Fault>>>,
    struct_names: Vec<Cow<'a, str>>,
    /// For each struct, its position in the schema and its generic arguments.
    origins: Vec<(usize, Option<Bindings<'a>>)>,
    instances: HashMap<(usize, Option<Bindings<'a>>), usize>,
    bindings: Option<Bindings<'a>>,
    /// The structs being placed, outermost first.
    open_structs: Vec<usize>,
    constants: Vec<Memo<Value>>,
    items: Vec<Vec<Memo<i128>>>,
    enums: Vec<Option<EnumLayout>>,
    /// How many constants and aliases are being followed.
    depth: usize,
    stack_start: usize,
    aliases: aliases::Known,
    /// Of all defaults so far.
    default_bytes: usize,
    /// Set while an error would be thrown away, so that no time goes into suggestions.
    quiet: bool,
    misses_crate: bool,
    /// Something that no stored struct needs rests on a guess.
    guessed_elsewhere: bool,
    passed_over: Vec<(Span, &'static str)>,
}

fn unknown<T>(len: usize) -> Vec<Memo<T>> {
    (0..len).map(|_| Memo::Unknown).collect()
}

impl Field {
    pub fn end(&self) -> usize {
        self.offset + self.size
    }
}

impl StructLayout {
    /// Its members as the header has them.
    pub fn declared(&self) -> impl Iterator<Item = &Field> + Clone {
        self.fields.iter().chain(&self.parts).filter(|field| field.member.is_some())
    }
}

impl Layout {
    pub fn compute(
        schema: &Schema,
        sources: &Sources,
        settings: Settings<'_>,
        faults: &mut Vec<Fault>,
    ) -> Self {
        let mut resolver = Resolver {
            schema,
            sources,
            settings,
            portability: settings.portability,
            platform: Platform::of(settings.target),
            names: Names::new(schema, settings.rules),
            faults,
            structs: unknown(schema.structs.len()),
            struct_names: schema.structs.iter().map(|entry| entry.name.text.as_str().into()).collect(),
            origins: (0..schema.structs.len()).map(|index| (index, None)).collect(),
            instances: HashMap::default(),
            bindings: None,
            open_structs: Vec::new(),
            constants: unknown(schema.constants.len()),
            items: schema.enums.iter().map(|entry| unknown(entry.items.len())).collect(),
            enums: vec![None; schema.enums.len()],
            depth: 0,
            stack_start: dna_runtime::internal::stack_address(),
            aliases: aliases::Known::default(),
            default_bytes: 0,
            quiet: false,
            misses_crate: false,
            guessed_elsewhere: false,
            passed_over: Vec::new(),
        };
        resolver.faults.extend(resolver.names.too_many_globs());
        // What is stored goes first: each value is worked out once, and only then reports its errors and guesses.
        let (roots, mut stored) = (resolver.roots(), HashSet::default());
        resolver.store_all(roots.clone(), &mut stored);
        let misses_crate = resolver.misses_crate;
        let (aliases, constants) = resolver.the_rest(&mut stored);
        let misses_crate = misses_crate || (resolver.guessed_elsewhere && resolver.misses_crate);
        if stored.is_empty() && resolver.faults.iter().all(Fault::is_warning) {
            resolver.faults.push(resolver.no_struct());
        }
        let list_base = schema.structs.iter().position(|entry| entry.name.text == "ListBase");
        resolver.store_all(Vec::from_iter(list_base), &mut stored);
        resolver.settle_struct_names(&stored);

        let enum_names = resolver.enum_names(&stored);
        let Resolver { structs, struct_names, origins, enums, passed_over, .. } = resolver;
        let structs = structs.into_iter().zip(&struct_names).zip(&origins).enumerate().map(
            |(index, ((memo, name), origin))| {
                let Memo::Known(Ok(layout)) = memo else { return None };
                let entry = &schema.structs[origin.0];
                // An instance has its arguments after the name of its struct.
                let stored_as =
                    entry.stored_as.as_ref().map(|stored| match name.split_once(&entry.name.text) {
                        Some((_, arguments)) if origin.1.is_some() => format!("{stored}{arguments}"),
                        _ => stored.clone(),
                    });
                let stored_name = stored_as.unwrap_or_else(|| settings.renames.stored_type(name).into());
                stored.contains(&index).then(|| StructLayout { stored_name, ..Rc::unwrap_or_clone(layout) })
            },
        );
        let structs: Vec<_> = structs.collect();
        let declarations: Vec<_> = origins.into_iter().map(|origin| origin.0).collect();
        // An `#include` can bring a later header's structs forward, but the list decides their order.
        let mut order: Vec<_> = (0..structs.len()).filter(|&index| structs[index].is_some()).collect();
        let position = |index: usize| schema.listed.get(&schema.structs[declarations[index]].name.span.file);
        order.sort_by_cached_key(|&index| {
            (position(index).copied().unwrap_or(usize::MAX), declarations[index])
        });
        let (names, chosen) = (
            struct_names.into_iter().map(Cow::into_owned).collect(),
            if settings.only.is_empty() { Vec::new() } else { roots },
        );
        Self {
            structs,
            names,
            declarations,
            order,
            chosen,
            enums,
            enum_names,
            aliases,
            constants,
            passed_over,
            misses_crate,
        }
    }

    /// The stored structs in the order of the tables, each with its position here.
    pub fn stored(&self) -> impl Iterator<Item = (usize, &StructLayout)> + Clone {
        self.order.iter().filter_map(|&index| Some((index, self.structs[index].as_ref()?)))
    }

    pub fn declaration<'s>(&self, index: usize, schema: &'s Schema) -> &'s Struct {
        &schema.structs[self.declarations[index]]
    }
}

impl Resolver<'_> {
    /// Reports the error of `work`.
    fn checked<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Option<T> {
        // Suggestions compare against every name, so a flood of errors goes without them.
        self.quiet |= self.faults.len() > 100;
        work(self).map_err(|fault| self.faults.push(fault)).ok()
    }

    /// Works out something that no stored struct needs. Of a Rust header, what rustc would refuse is still an error.
    fn optional<T>(
        &mut self,
        span: Span,
        syntax: Syntax,
        work: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Option<T> {
        if self.schema.distant.contains(&span.file) {
            return None;
        }
        let earlier = self.faults.len();
        let result = work(self);
        // A constant that was matched by the last part of its path would have a guessed value.
        let raised = self
            .faults
            .split_off(earlier)
            .into_iter()
            .find(|fault| fault.is_warning() && syntax == Syntax::Rust);
        if let Some(guess) = raised {
            self.guessed_elsewhere = true;
            self.faults.extend(result.is_ok().then_some(guess));
            return result.ok();
        }
        match result {
            Err(fault) if syntax == Syntax::Rust && fault.is_mistake() && self.settings.only.is_empty() => {
                self.faults.push(fault)
            }
            Err(_) if syntax == Syntax::Rust => {
                self.passed_over.push((span, "its type or its value cannot be worked out"))
            }
            _ => return result.ok(),
        }
        None
    }

    /// The enums, aliases and constants that generated code can have. An alias of an instance stores that.
    fn the_rest(
        &mut self,
        stored: &mut HashSet<usize>,
    ) -> (Vec<Option<Resolved>>, Vec<Option<ConstantValue>>) {
        let schema = self.schema;
        self.quiet = true;
        if self.settings.only.is_empty() {
            let listed = schema.enums.iter().filter(|entry| schema.is_listed(entry.name.span));
            let errors = listed.flat_map(|entry| &entry.faults).filter(|fault| !fault.is_warning());
            self.faults.extend(schema.faults.iter().chain(errors).cloned());
        }
        let mut aliases = Vec::with_capacity(schema.aliases.len());
        for alias in &schema.aliases {
            let is_wanted = self.settings.only.is_empty() && schema.is_listed(alias.name.span);
            let resolved = alias
                .parameters
                .is_empty()
                .then(|| self.optional(alias.name.span, Syntax::C, |r| r.resolve(&alias.ty)));
            let instance = resolved
                .iter()
                .flatten()
                .filter_map(Resolved::embedded)
                .find(|&index| index >= schema.structs.len());
            if let Some(index) = instance.filter(|_| is_wanted) {
                let earlier = self.faults.len();
                match self.place(index, alias.name.span) {
                    Ok(_) => self.store_all(vec![index], stored),
                    Err(_) => self.faults.truncate(earlier),
                }
            }
            aliases.push(resolved.flatten());
        }
        let constants = schema.constants.iter().enumerate().map(|(index, constant)| {
            let value = self.optional(constant.name.span, constant.syntax, |resolver| resolver.constant_value(index));
            value.filter(|value| !matches!(value, ConstantValue::Stored(ty, _) if ty.embedded().is_some_and(|inner| !stored.contains(&inner))))
        });
        let constants = constants.collect();
        for (index, entry) in schema.enums.iter().enumerate() {
            self.optional(entry.name.span, entry.syntax, |resolver| resolver.enum_storage(index));
        }
        (aliases, constants)
    }
}
