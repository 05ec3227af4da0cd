//! Test support.

/// Checks against real files.
pub mod conformance {
    pub mod vmd;
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/vmd.md")]
struct VmdManual;
