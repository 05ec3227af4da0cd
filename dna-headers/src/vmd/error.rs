//! Builds the runtime's errors, so that users handle one type.

use std::fmt::Display;

use dna_runtime::Error;

macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        dna_runtime::Error::new(dna_runtime::ErrorKind::$kind, format!($($message)+))
    };
}
pub(super) use error;

/// The same error, with the place where it happened in front.
pub(super) fn within(place: impl Display, cause: Error) -> Error {
    cause.within(place)
}
