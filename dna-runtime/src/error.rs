//! The crate's one error type.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use core::fmt;

/// The result of a fallible call into this crate.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// The broad cause of an [`Error`], for programs that react to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The operating system refused a read or a write.
    Io,
    /// The file does not exist.
    NotFound,
    /// The bytes are not in any format that this crate reads.
    UnknownFormat,
    /// The bytes are cut short, or contradict themselves.
    Damaged,
    /// A future format, a disabled feature, or an operation that the format does not allow.
    Unsupported,
    /// A stated limit was passed.
    Limit,
    /// A pointer is null, stale, or points to another type.
    Pointer,
    /// A path is malformed or names nothing.
    Path,
    /// A value has the wrong type, or does not fit its member.
    Value,
    /// The program's structs and the file's cannot be reconciled.
    Schema,
}

/// A failure, with a message that names the place and the cause.
///
/// `Debug` prints the same text as `Display`, so returning it from `main` reads well. If the operating system
/// refused something, `source` is its `std::io::Error`.
///
/// ```
/// use std::error::Error;
///
/// let error = dna_runtime::File::open("missing.blend").unwrap_err();
/// assert_eq!(error.kind(), dna_runtime::ErrorKind::NotFound);
/// assert!(error.to_string().contains("missing.blend") && error.source().is_some());
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    offset: Option<u64>,
    message: String,
    /// Nothing changes it, so a panic cannot leave it broken.
    #[cfg(feature = "os")]
    source: Option<alloc::sync::Arc<core::panic::AssertUnwindSafe<std::io::Error>>>,
}

impl Details {
    fn compared(&self) -> (ErrorKind, Option<u64>, &str) {
        (self.kind, self.offset, &self.message)
    }
}

impl PartialEq for Details {
    fn eq(&self, other: &Self) -> bool {
        self.compared() == other.compared()
    }
}

impl Eq for Details {}

/// A name from a file must not be able to steer the terminal on which the message is shown.
fn shown(message: String) -> String {
    match crate::text::printable(&message) {
        Cow::Borrowed(_) => message,
        Cow::Owned(escaped) => escaped,
    }
}

impl Error {
    /// An error of this kind with this message.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            offset: None,
            message: shown(message.into()),
            #[cfg(feature = "os")]
            source: None,
        }))
    }

    #[cold]
    pub(crate) fn at(kind: ErrorKind, offset: usize, cause: impl fmt::Display) -> Self {
        let mut error = Self::new(kind, format!("at byte {offset}: {cause}"));
        error.0.offset = Some(offset as u64);
        error
    }

    #[cold]
    pub(crate) fn damaged(offset: usize, cause: impl fmt::Display) -> Self {
        Self::at(ErrorKind::Damaged, offset, cause)
    }

    /// Puts the name of a file or member in front of the message.
    #[cold]
    #[doc(hidden)]
    pub fn within(mut self, place: impl fmt::Display) -> Self {
        self.0.message = shown(format!("{place}: {}", self.0.message));
        self
    }

    /// The message without its offset.
    #[doc(hidden)]
    pub fn cause(&self) -> &str {
        self.0
            .message
            .split_once(": ")
            .filter(|_| self.0.offset.is_some())
            .map_or(&self.0.message, |parts| parts.1)
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Where the fault lies, if it lies in the input. In a compressed file this counts decompressed
    /// bytes, unless decompression itself failed.
    pub fn offset(&self) -> Option<u64> {
        self.0.offset
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for Error {
    #[cfg(feature = "os")]
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        Some(&self.0.source.as_ref()?.0)
    }
}

#[cfg(feature = "os")]
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let kind = match error.kind() {
            std::io::ErrorKind::NotFound => ErrorKind::NotFound,
            _ => ErrorKind::Io,
        };
        let mut own = Self::new(kind, format!("{error}"));
        own.0.source = Some(core::panic::AssertUnwindSafe(error).into());
        own
    }
}

/// Builds an [`Error`] from a kind and a format string.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, ::alloc::format!($($message)+))
    };
}
pub(crate) use error;
