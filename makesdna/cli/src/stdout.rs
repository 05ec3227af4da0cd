//! Standard output. Whatever a command prints, no name from a file can steer the terminal.

use std::io::{self, IsTerminal, Write};

use dna_runtime::internal::printable;

use crate::progress;

/// Each write must be whole characters. It is not locked, since the generator prints its trace from the library.
pub struct Stdout {
    /// Whether the command ends when its reader has gone. Otherwise the rest is dropped, and the work and its verdict stand.
    pub is_all_it_does: bool,
}

impl Stdout {
    fn unless_closed(&self, result: io::Result<()>) -> io::Result<()> {
        result.or_else(|cause| {
            if cause.kind() == io::ErrorKind::BrokenPipe && !self.is_all_it_does {
                Ok(())
            } else {
                Err(cause)
            }
        })
    }
}

/// Whether a character that is not printable could start here. Without an early exit this is vectorised.
fn needs_a_look(bytes: &[u8]) -> bool {
    let is_odd = |byte: u8| {
        ((byte < b' ') & (byte != b'\n')) | (byte == 0x7f) | (byte == 0xc2) | (byte == 0xd8) | (byte == 0xe2)
    };
    bytes.iter().fold(false, |found, &byte| found | is_odd(byte))
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut out = io::stdout();
        let is_terminal = out.is_terminal();
        let mut print = || {
            if !needs_a_look(bytes) {
                return out.write_all(bytes);
            }
            bytes.utf8_chunks().try_for_each(|chunk| {
                out.write_all(printable(chunk.valid()).as_bytes())
                    .and_then(|()| out.write_all(chunk.invalid()))
            })
        };
        if is_terminal && !bytes.ends_with(b"\n") {
            // The progress line would be drawn over this one, and the output shows that work goes on.
            progress::end();
        }
        self.unless_closed(if is_terminal { progress::around(print) } else { print() }).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.unless_closed(io::stdout().flush())
    }
}
