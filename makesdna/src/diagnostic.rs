//! Errors and warnings: collected during a run, and shown together in rustc's style.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use dna_runtime::internal::printable;

use crate::hash::HashSet;
use crate::source::{Sources, Span};

/// How much of a long line is shown on each side of the fault.
const EXCERPT_BYTES: usize = 200;
/// Each takes far more memory than the text that causes it.
const MAX_DIAGNOSTICS: usize = 1000;

/// Something wrong with the input, before its position is looked up.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fault(Box<Parts>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Parts {
    span: Option<Span>,
    message: String,
    label: String,
    help: String,
    severity: Severity,
    /// It has one cause with every other of its message, so only the first of those is shown.
    is_shared: bool,
    cause: Cause,
}

/// A failed read or write. It has no part in how faults compare.
#[derive(Clone, Debug, Default)]
struct Cause(Option<dna_runtime::Error>);

impl PartialEq for Cause {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Cause {}

impl PartialOrd for Cause {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Cause {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Severity {
    Error,
    /// An error that the header's own compiler would report too.
    Mistake,
    /// A warning that a layout rests on something that was not read or is not known.
    Guess,
    Warning,
}

impl Fault {
    pub fn new(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        let (label, help) = Default::default();
        Self(Box::new(Parts {
            span: span.into(),
            message: message.into(),
            label,
            help,
            severity: Severity::Error,
            is_shared: false,
            cause: Cause::default(),
        }))
    }

    /// Gives it this place if its own is empty, as that of an error at the end of the input is.
    pub fn or_at(mut self, span: Span) -> Self {
        self.0.span = self.0.span.filter(|own| own.start < own.end).or(Some(span));
        self
    }

    pub fn caused_by(mut self, cause: impl Into<dna_runtime::Error>) -> Self {
        self.0.cause = Cause(Some(cause.into()));
        self
    }

    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.0.label = label.into();
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = help.into();
        self
    }

    /// Offers the nearest of `known` to `wanted` if one is close, and else the fix `otherwise`.
    pub fn suggest<'a>(
        self,
        wanted: &str,
        known: impl IntoIterator<Item = &'a str>,
        otherwise: impl Into<String>,
    ) -> Self {
        match dna_runtime::internal::nearest(wanted, known).as_slice() {
            [] => self.help(otherwise),
            near => self.help(format!("did you mean `{}`?", near.join("`, `"))),
        }
    }

    fn with(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    pub fn warning(self) -> Self {
        self.with(Severity::Warning)
    }

    pub fn guess(self) -> Self {
        self.with(Severity::Guess).shared()
    }

    pub fn mistake(self) -> Self {
        self.with(Severity::Mistake)
    }

    pub fn shared(mut self) -> Self {
        self.0.is_shared = true;
        self
    }

    /// What it is under `--strict`.
    pub fn without_guessing(self) -> Self {
        if self.0.severity == Severity::Guess { self.with(Severity::Error) } else { self }
    }

    pub fn is_warning(&self) -> bool {
        self.0.severity >= Severity::Guess
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn is_mistake(&self) -> bool {
        self.0.severity == Severity::Mistake
    }

    pub fn locate(self, sources: &Sources) -> Diagnostic {
        let excerpt = self.0.span.map(|span| Excerpt::of(span, sources));
        self.shown(excerpt)
    }

    fn shown(mut self, excerpt: Option<Excerpt>) -> Diagnostic {
        for text in [&mut self.0.message, &mut self.0.label, &mut self.0.help] {
            *text = printable(text).into();
        }
        Diagnostic { parts: *self.0, excerpt }
    }
}

#[derive(Clone, Debug)]
struct Excerpt {
    path: PathBuf,
    line: usize,
    text: String,
    marked: Range<usize>,
}

impl Excerpt {
    fn of(span: Span, sources: &Sources) -> Self {
        let file = sources.file(span.file);
        let floor = |at: usize| (0..=at).rfind(|&at| file.text.is_char_boundary(at)).unwrap_or(0);
        let start = floor((span.start as usize).min(file.text.trim_end().len()));
        let (line, line_start) = file.line_of(start);
        let first = floor(line_start.max(start.saturating_sub(EXCERPT_BYTES)));
        let limit = floor((start + EXCERPT_BYTES).min(file.text.len()));
        let last = file.text[start..limit].find('\n').map_or(limit, |at| start + at);
        let end = floor((span.end as usize).clamp(start, last));
        // The renderer has symbols for the other control characters. These take as many bytes as `¿`.
        let text = file.text[first..last].replace(|letter| matches!(letter, '\u{80}'..='\u{9f}'), "¿");
        Self { path: file.path.clone(), line, text, marked: start - first..end - first }
    }
}

/// One error or warning, with its place and its fix.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    parts: Parts,
    excerpt: Option<Excerpt>,
}

impl Diagnostic {
    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.parts.message
    }

    /// The file and the line, counted from 1.
    pub fn place(&self) -> Option<(&Path, usize)> {
        self.excerpt.as_ref().map(|excerpt| (excerpt.path.as_path(), excerpt.line))
    }

    /// Whether the run could go on regardless.
    pub fn is_warning(&self) -> bool {
        self.parts.severity >= Severity::Guess
    }

    /// The text that `Display` gives, with ANSI colours.
    pub fn to_ansi(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let level = if self.is_warning() { Level::WARNING } else { Level::ERROR };
        let mut group = Group::with_title(level.primary_title(self.message()));
        if let Some(excerpt) = &self.excerpt {
            let label = Some(self.parts.label.as_str()).filter(|label| !label.is_empty());
            let snippet = Snippet::source(&excerpt.text)
                .line_start(excerpt.line)
                .path(printable(&excerpt.path.to_string_lossy()).into_owned())
                .annotation(AnnotationKind::Primary.span(excerpt.marked.clone()).label(label));
            group = group.element(snippet);
        }
        if !self.parts.help.is_empty() {
            group = group.element(Level::HELP.message(&self.parts.help));
        }
        renderer.render(&[group])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

/// Every error of a run.
///
/// `Debug` prints the diagnostics as `Display` does, so returning this from `main` reads well. If a file could not be
/// read or written, `source` is the `std::io::Error`.
///
/// ```
/// let error = makesdna::Builder::new().header_text("a.h", "struct A {\n  Flaot a;\n};").load().unwrap_err();
/// let first = &error.diagnostics()[0];
/// assert_eq!((first.message(), first.place()), ("unknown type `Flaot`", Some(("a.h".as_ref(), 2))));
/// ```
#[derive(Clone)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Fault::new(None, message).into()
    }

    /// Splits the faults of a run into its warnings, or its failure.
    pub(crate) fn sort(mut faults: Vec<Fault>, sources: &Sources) -> Result<Vec<Diagnostic>, Self> {
        faults.sort();
        faults.dedup();
        let mut causes = HashSet::default();
        faults.retain(|fault| !fault.0.is_shared || causes.insert(fault.0.message.clone()));
        if faults.len() > MAX_DIAGNOSTICS {
            // Errors go first, so that no number of warnings hides a failure.
            faults.sort_by_key(Fault::is_warning);
            let more = faults.drain(MAX_DIAGNOSTICS..).count();
            faults.sort();
            faults.push(Fault::new(None, format!("{more} more errors and warnings are not shown")).warning());
        }
        let diagnostics: Vec<_> = faults.into_iter().map(|fault| fault.locate(sources)).collect();
        if diagnostics.iter().all(Diagnostic::is_warning) {
            Ok(diagnostics)
        } else {
            Err(Self { diagnostics })
        }
    }

    /// The errors and the warnings, in the order of their places.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self { diagnostics: vec![fault.shown(None)] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<_> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        f.write_str(&rendered.join("\n\n"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "makesdna failed\n\n{self}")
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.diagnostics.iter().find_map(|diagnostic| diagnostic.parts.cause.0.as_ref()?.source())
    }
}
