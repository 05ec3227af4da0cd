//! What the user should hear about.

use std::fmt;

/// The broad cause of a [`Warning`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// A name is cut, padded with spaces, or not text in the chosen encoding.
    Name,
    /// A key shares its track and frame with a later one, which wins.
    Duplicate,
    /// There are bytes after the last section that could be read.
    Tail,
    /// A number or a curve will not play as it was written.
    Value,
    /// A name to be replaced is not in the motion.
    Unmatched,
    /// Tracks or motions that were apart are now one.
    Joined,
    /// The names seem to be in another encoding.
    Encoding,
    /// [`Motion::recover`](super::Motion::recover) mended or dropped something.
    Recovered,
    /// The form that is read or written cannot hold something.
    Lost,
}

/// Something that the user should hear about. `Display` gives the sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    kind: WarningKind,
    message: String,
    name: Option<String>,
}

impl Warning {
    pub(super) fn new(kind: WarningKind, message: String) -> Self {
        Self { kind, message: dna_runtime::internal::printable(&message).into(), name: None }
    }

    pub(super) fn about(self, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..self }
    }

    /// The name that a [`WarningKind::Name`] or [`WarningKind::Unmatched`] is about.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The broad cause.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
