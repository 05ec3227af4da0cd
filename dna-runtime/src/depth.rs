//! The limit on how deep a recursive value may be.

use crate::error::{Error, Result, error};
use crate::os::threads::stack_address;

const MAX_DEPTH: u32 = 2048;
/// Three quarters of the smallest usual stack. That is 2 MiB for a Rust thread, and 1 MiB in WebAssembly and for
/// the main thread on Windows.
const MAX_STACK: usize = if cfg!(unix) { 1536 << 10 } else { 768 << 10 };

/// Counts the pointers that a recursion has gone through, and the stack that it has used.
#[derive(Clone, Copy)]
pub(crate) struct Depth {
    levels: u32,
    stack_start: usize,
}

impl Depth {
    #[inline]
    pub fn new() -> Self {
        Self { levels: 0, stack_start: stack_address() }
    }

    #[inline(always)]
    pub fn enter(&mut self) -> Result<()> {
        if self.levels >= MAX_DEPTH || self.stack_start.abs_diff(stack_address()) > MAX_STACK {
            return Err(self.too_deep());
        }
        self.levels += 1;
        Ok(())
    }

    /// For a recursion that goes through no pointer.
    #[cfg(feature = "json")]
    #[inline(always)]
    pub fn check_stack(&self) -> Result<()> {
        if self.stack_start.abs_diff(stack_address()) > MAX_STACK {
            return Err(error!(
                Limit,
                "the value has too many structs and arrays in each other: ask for a part of it"
            ));
        }
        Ok(())
    }

    #[inline(always)]
    pub fn leave(&mut self) {
        self.levels -= 1;
    }

    #[cold]
    fn too_deep(&self) -> Error {
        let limit = if self.levels >= MAX_DEPTH {
            "which is the limit"
        } else {
            "which fills the stack that it may use"
        };
        error!(Limit, "the value is nested {} deep, {limit}; keep a long chain in a `Vec`", self.levels)
    }
}
