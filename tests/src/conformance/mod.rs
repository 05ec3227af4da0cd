//! Checks against real files, whose right values stand in an `expected.json` beside them.

pub mod blend;
pub mod headers;
#[path = "../../examples/blend/vertices.rs"]
mod vertices;
pub mod vmd;

mod dna {
    include!(concat!(env!("OUT_DIR"), "/blend/dna.rs"));
}

type Check<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn ensure(holds: bool, otherwise: impl FnOnce() -> String) -> Check {
    if holds { Ok(()) } else { Err(otherwise().into()) }
}
