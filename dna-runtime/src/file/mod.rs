//! Containers: .blend files and save files.

pub(crate) mod atomic;

pub use atomic::write_atomic;
