//! Reads headers of both languages into one [`Schema`].

mod c;
mod halves;
pub(crate) mod rust;

use std::path::{Path, PathBuf};

use crate::diagnostic::Fault;
use crate::expr::ScopeId;
use crate::hash::{HashMap, HashSet};
use crate::input::Entry;
use crate::rules::Rules;
use crate::schema::{Doc, Header, Schema, Struct, Syntax};
use crate::source::{FileId, Sources, Span};
use crate::target::{Cfg, Platform, Target};
pub(crate) use c::{READ_IT, compiler_variables};
pub(crate) use rust::{crate_roots, has_default_features};

/// The name of the text that holds `ListBase`.
const BUILT_IN: &str = "<built-in>";

/// Readers take the pointer size from `ListBase`, so native tables always have one.
const LIST_BASE: &str = "/// The two ends of a doubly linked list.
#[repr(C)]
#[dna(default)]
pub struct ListBase { pub first: Ptr<c_void>, pub last: Ptr<c_void> }
";

#[derive(Clone, Copy)]
pub(crate) struct Settings<'a> {
    pub rules: Rules,
    pub target: &'a Target,
    /// The `#define` lines that the user gave.
    pub defines: &'a str,
    pub include_dirs: &'a [PathBuf],
    pub system_includes: bool,
    pub cfg: &'a Cfg,
    /// Whether the crates that Rust headers are part of are read too.
    pub reads_crates: bool,
}

/// Everything that a scanner adds to.
pub(crate) struct Scan<'a> {
    pub sources: &'a mut Sources,
    pub faults: &'a mut Vec<Fault>,
    pub schema: Schema,
    pub settings: Settings<'a>,
    pub rules: Rules,
    pub platform: Platform,
    /// C++ namespaces, by the scope around them and their name.
    namespaces: HashMap<(ScopeId, String), ScopeId>,
    /// The C words that start a type.
    type_names: HashSet<String>,
    /// Each C declaration: its place, its scope and a hash of its tokens.
    declarations: HashSet<(Span, ScopeId, u64)>,
    /// Macros and enum items are half of Blender's headers, and its generator reads none. Under its rules
    /// they are read only on a second pass, if the first met a name where it needed a number.
    pub reads_constants: bool,
    pub uses_constants: bool,
    /// A `#pragma pack` is still in force at the end of a header.
    pub has_packing: bool,
    /// Listed `.h` files that only a C++ compiler takes. They are read again as C++.
    pub found_cxx: Vec<FileId>,
    /// So that a header is one file however it is reached.
    files: HashMap<PathBuf, FileId>,
}

impl<'a> Scan<'a> {
    fn new(settings: Settings<'a>, sources: &'a mut Sources, faults: &'a mut Vec<Fault>) -> Self {
        let (schema, namespaces, type_names, declarations, files) = Default::default();
        Self {
            sources,
            faults,
            schema,
            settings,
            rules: settings.rules,
            platform: Platform::of(settings.target),
            namespaces,
            type_names,
            declarations,
            reads_constants: !settings.rules.is_blender(),
            uses_constants: false,
            has_packing: false,
            found_cxx: Vec::new(),
            files,
        }
    }

    pub fn load(&mut self, path: &Path) -> std::io::Result<FileId> {
        // Blender's rules follow no `#include`, so there a header has only one path.
        let real = if self.rules.is_blender() { None } else { path.canonicalize().ok() };
        let key = real.unwrap_or_else(|| path.into());
        if let Some(&file) = self.files.get(&key) {
            return Ok(file);
        }
        let file = self.sources.load(path)?;
        self.files.insert(key, file);
        Ok(file)
    }

    fn read_headers(&mut self) -> Result<(), Fault> {
        let (texts, mut modules) = (c::Texts::default(), rust::Modules::new(self));
        let mut scanner = c::Scanner::new(&texts);
        for position in 0..self.schema.headers.len() {
            let Header { file, syntax, .. } = self.schema.headers[position];
            self.uses_constants |= syntax == Syntax::Rust;
            match syntax {
                Syntax::Rust => modules.header(file, self),
                Syntax::C | Syntax::Cxx => scanner.scan(file, syntax, self)?,
            }
        }
        scanner.finish(self)?;
        if self.settings.reads_crates {
            modules.crates(self);
        }
        let is_list_base = |entry: &Struct| entry.name.text == "ListBase";
        if self.rules == Rules::Native && !self.schema.structs.iter().any(is_list_base) {
            modules.header(self.sources.add(Path::new(BUILT_IN), LIST_BASE), self);
        }
        Ok(())
    }

    fn add_header(&mut self, entry: &Entry) -> Result<(), Fault> {
        let file = match &entry.text {
            Some(text) => self.sources.add(&entry.path, text),
            None => self.load(&entry.path).map_err(|cause| entry.unreadable(cause))?,
        };
        let syntax = Syntax::of(&entry.path).ok_or_else(|| {
            Fault::new(entry.span, format!("cannot tell the language of `{}`", entry.name))
                .help("a header's name ends in .rs, .h, .hh or .hpp")
        })?;
        if self.schema.listed.contains_key(&file) {
            let fault = Fault::new(entry.span, format!("`{}` is listed twice", entry.name));
            return Err(fault.help("only its first place counts; remove this one").warning());
        }
        self.schema.listed.insert(file, self.schema.headers.len());
        self.schema.headers.push(Header { name: entry.name.clone(), file, syntax });
        Ok(())
    }
}

/// A header that C code also includes opens its namespace inside `#ifdef __cplusplus`, which Blender's rules
/// drop. The C++ outputs must still name its structs with it.
fn restore_cxx_namespaces(schema: &mut Schema, sources: &Sources) {
    let is_scoped = |entry: &Struct| !entry.namespace.is_empty();
    if !schema.structs.iter().any(is_scoped) {
        return;
    }
    for entry in schema.structs.iter_mut().filter(|entry| !is_scoped(entry)) {
        let before = &sources.file(entry.name.span.file).text[..entry.name.span.start as usize];
        let opening = before.rsplit_once(" {\n#endif").and_then(|(head, _)| head.lines().next_back());
        if let Some(name) = opening.and_then(|line| line.strip_prefix("namespace ")) {
            entry.namespace = format!("{name}::");
        }
    }
}

pub(crate) fn scan(
    entries: &[Entry],
    settings: Settings<'_>,
    sources: &mut Sources,
    faults: &mut Vec<Fault>,
) -> Schema {
    if settings.rules.is_blender()
        && let Some(mut schema) = halves::scan(entries, settings, sources)
    {
        restore_cxx_namespaces(&mut schema, sources);
        return schema;
    }
    let mut scan = Scan::new(settings, sources, faults);
    for entry in entries {
        let outcome = scan.add_header(entry);
        scan.faults.extend(outcome.err());
    }
    let (listed, earlier_faults) = (scan.schema.listed.clone(), scan.faults.len());
    let mut outcome = scan.read_headers();
    if (scan.uses_constants && !scan.reads_constants) || !scan.found_cxx.is_empty() {
        for header in scan.schema.headers.iter_mut().filter(|header| scan.found_cxx.contains(&header.file)) {
            header.syntax = Syntax::Cxx;
        }
        (scan.type_names, scan.declarations) = Default::default();
        scan.schema =
            Schema { headers: std::mem::take(&mut scan.schema.headers), listed, ..Schema::default() };
        scan.faults.truncate(earlier_faults);
        (scan.reads_constants, scan.namespaces) = (true, HashMap::default());
        outcome = scan.read_headers();
    }
    if scan.rules.is_blender() {
        restore_cxx_namespaces(&mut scan.schema, scan.sources);
    }
    match outcome {
        Ok(()) => scan.schema,
        Err(fault) => {
            scan.faults.push(fault);
            Schema::default()
        }
    }
}

impl Doc {
    /// The text without comment markers. Lines are separated by `\n`.
    pub fn text(&self, sources: &Sources) -> String {
        match self {
            Self::None => String::new(),
            Self::Text(text) => text.clone(),
            Self::Comment(_) | Self::Shared { .. } => c::comments::doc_text(self, sources),
        }
    }
}
