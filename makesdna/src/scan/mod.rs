//! Reads headers of both languages into one [`Schema`].

mod c;
pub(crate) mod rust;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use dna_runtime::sdna::Primitive;

use crate::diagnostic::Fault;
use crate::input::{Entry, Syntax};
use crate::rules::Rules;
use crate::schema::{CName, Doc, Header, Schema, Struct};
use crate::source::{FileId, Sources};
use crate::target::{SystemInteger, Target};

/// Readers take the pointer size from `ListBase`, so native tables always have one.
const LIST_BASE: &str = "/// The two ends of a doubly linked list.
#[repr(C)]
#[dna(default)]
pub struct ListBase { pub first: Ptr<c_void>, pub last: Ptr<c_void> }
";

/// Everything that a scanner adds to.
pub(crate) struct Scan<'a> {
    pub sources: &'a mut Sources,
    pub faults: &'a mut Vec<Fault>,
    pub schema: Schema,
    pub rules: Rules,
    pub target: &'a Target,
    /// C's `long` on the target, which literals need too often to look up.
    pub long: Primitive,
    /// Macros and enum items are half of Blender's headers, and its generator reads none. Under its rules
    /// they are read only on a second pass, if the first met a name where it needed a number.
    pub reads_constants: bool,
    pub uses_constants: bool,
    /// So that a header is one file however it is reached.
    files: HashMap<PathBuf, FileId>,
}

impl Scan<'_> {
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

    fn read_headers(&mut self, syntaxes: &[Syntax], defines: &str) {
        let texts = c::Texts::default();
        let mut scanner = c::Scanner::new(&texts, defines, self);
        for (position, &syntax) in syntaxes.iter().enumerate() {
            let file = self.schema.headers[position].file;
            self.uses_constants |= syntax == Syntax::Rust;
            match syntax {
                Syntax::Rust => rust::scan(file, self),
                Syntax::C | Syntax::Cxx => scanner.scan(file, syntax, self),
            }
        }
        scanner.finish(self);
    }

    /// A header that C code also includes opens its namespace inside `#ifdef __cplusplus`, which Blender's rules
    /// drop. The C++ outputs must still name its structs with it.
    fn restore_cxx_namespaces(&mut self) {
        let is_scoped = |entry: &Struct| matches!(&entry.c_name, CName::Declared { namespace, .. } if !namespace.is_empty());
        if !self.schema.structs.iter().any(is_scoped) {
            return;
        }
        for entry in self.schema.structs.iter_mut().filter(|entry| !is_scoped(entry)) {
            let before = &self.sources.file(entry.name.span.file).text[..entry.name.span.start as usize];
            let opening = before.rsplit_once(" {\n#endif").and_then(|(head, _)| head.lines().next_back());
            if let (CName::Declared { namespace, .. }, Some(name)) =
                (&mut entry.c_name, opening.and_then(|line| line.strip_prefix("namespace ")))
            {
                *namespace = format!("{name}::");
            }
        }
    }

    fn add_header(&mut self, entry: &Entry) -> Result<Syntax, Fault> {
        let file = match &entry.text {
            Some(text) => self.sources.add(&entry.path, text),
            None => self.load(&entry.path).map_err(|cause| entry.unreadable(&cause))?,
        };
        let syntax = Syntax::of(&entry.path).ok_or_else(|| {
            Fault::new(entry.span, format!("cannot tell the language of `{}`", entry.name))
                .help("a header's name ends in .rs, .h, .hh or .hpp")
        })?;
        if self.schema.headers.iter().any(|header| header.file == file) {
            let fault = Fault::new(entry.span, format!("`{}` is listed twice", entry.name));
            return Err(fault.help("only its first place counts; remove this one").warning());
        }
        let includable = syntax != Syntax::Rust;
        self.schema.headers.push(Header { name: entry.name.clone(), file, includable });
        Ok(syntax)
    }
}

/// `defines` is the text of the `#define` lines that the user gave.
pub(crate) fn scan(
    entries: &[Entry],
    rules: Rules,
    target: &Target,
    defines: &str,
    sources: &mut Sources,
    faults: &mut Vec<Fault>,
) -> Schema {
    let mut scan = Scan {
        sources,
        faults,
        schema: Schema::default(),
        rules,
        target,
        long: target.integer(SystemInteger::Long),
        reads_constants: !rules.is_blender(),
        uses_constants: false,
        files: HashMap::new(),
    };
    let mut syntaxes = Vec::new();
    for entry in entries {
        match scan.add_header(entry) {
            Ok(syntax) => syntaxes.push(syntax),
            Err(fault) => scan.faults.push(fault),
        }
    }
    let (defines, earlier_faults) = (target.predefined_macros() + defines, scan.faults.len());
    scan.read_headers(&syntaxes, &defines);
    if scan.uses_constants && !scan.reads_constants {
        scan.schema = Schema { headers: std::mem::take(&mut scan.schema.headers), ..Schema::default() };
        scan.faults.truncate(earlier_faults);
        scan.reads_constants = true;
        scan.read_headers(&syntaxes, &defines);
    }
    if rules == Rules::Native && scan.schema.structs.iter().all(|entry| entry.name.text != "ListBase") {
        rust::scan(scan.sources.add(Path::new("<built-in>"), LIST_BASE), &mut scan);
    }

    if rules.is_blender() {
        scan.restore_cxx_namespaces();
    }

    // An `#include` can bring a later header's structs forward, but the list decides their order.
    let Scan { mut schema, .. } = scan;
    let positions: HashMap<_, _> = schema.headers.iter().zip(0..).map(|(h, at)| (h.file, at)).collect();
    let position = |file| positions.get(&file).copied().unwrap_or(usize::MAX);
    if !rules.is_blender() {
        schema.structs.sort_by_cached_key(|entry| position(entry.name.span.file));
    }
    schema
}

impl Doc {
    /// The text without comment markers. Lines are separated by `\n`.
    pub fn text(&self, sources: &Sources) -> String {
        match self {
            Self::None => String::new(),
            Self::Text(text) => text.clone(),
            Self::Comment(declaration) => c::comments::doc_text(*declaration, sources),
        }
    }
}
