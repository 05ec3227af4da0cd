//! Containers: .blend files and save files.

mod atomic;

pub use atomic::write_atomic;
