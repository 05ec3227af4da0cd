//! What the tests share: generated schemas, and ways to build inputs.

pub mod outside;
pub mod seeded;

/// Includes the module that `build.rs` generated under this name.
#[macro_export]
macro_rules! generated {
    ($name:ident) => {
        mod $name {
            include!(concat!(env!("OUT_DIR"), "/", stringify!($name), "/dna.rs"));
        }
    };
}
