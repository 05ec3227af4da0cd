//! How a command fails: what is printed, and the exit status.

use std::fmt::Display;
use std::io::{self, Write};

use dna_runtime::internal::printable;

use crate::progress;

pub type Outcome<T = ()> = Result<T, Failure>;

pub enum Failure {
    /// A check that the user asked for did not pass.
    Check(String),
    /// Bad input or usage.
    Input(String),
    Diagnostics(makesdna::Error),
    /// The reader of standard output has gone.
    ClosedPipe,
}

impl Failure {
    pub fn input(message: impl Display) -> Self {
        Self::Input(message.to_string())
    }

    pub fn report(&self) -> u8 {
        match self {
            Self::ClosedPipe => return 0,
            Self::Check(message) | Self::Input(message) => print_error(message),
            Self::Diagnostics(error) => print_diagnostics(error.diagnostics()),
        }
        if matches!(self, Self::Check(_)) { 1 } else { 2 }
    }
}

/// A name from a file must not be able to steer the terminal, or to pass for another line.
pub fn plain(text: &str) -> String {
    printable(text).replace('\n', "\\n").replace('\t', "\\t")
}

fn print_message(label: &str, message: impl Display) {
    let message = printable(&message.to_string()).replace('\n', "\n  ");
    _ = progress::around(|| writeln!(anstream::stderr(), "{label}\x1b[0m: {message}"));
}

// `anstream` drops the colours unless standard error is a terminal and `NO_COLOR` is unset. There is nowhere to
// report a failure to write there.
pub fn print_error(message: impl Display) {
    print_message("\x1b[1;91merror", message);
}

pub fn print_warning(message: impl Display) {
    print_message("\x1b[1;33mwarning", message);
}

pub fn print_note(message: impl Display) {
    print_message("\x1b[1;36mnote", message);
}

pub fn print_diagnostics(diagnostics: &[makesdna::Diagnostic]) {
    let text: String = diagnostics.iter().map(|diagnostic| diagnostic.to_ansi() + "\n\n").collect();
    _ = progress::around(|| anstream::stderr().write_all(text.as_bytes()));
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe { Self::ClosedPipe } else { Self::input(error) }
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        io::Error::from(error).into()
    }
}

impl From<dna_runtime::Error> for Failure {
    fn from(error: dna_runtime::Error) -> Self {
        Self::input(error)
    }
}

impl From<makesdna::Error> for Failure {
    fn from(error: makesdna::Error) -> Self {
        Self::Diagnostics(error)
    }
}
