//! What the generator and the runtime both need of the operating system. It depends on no other crate.

pub mod atomic;
pub mod inputs;
pub mod threads;
