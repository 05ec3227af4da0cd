//! Three versions of a game load, edit and save one file in every order, and nothing is lost.
//!
//! `cargo run --example game`. `plain.rs` has it in ordinary types, and `builds.rs` with the headers `v1.rs` to `v3.rs`.

mod builds;
mod plain;

use dna_runtime::{Document, LoadOptions};

fn main() -> dna_runtime::Result<()> {
    let bytes = dna_runtime::to_vec(&plain::new_game())?;
    let (_, report) = LoadOptions::new().from_slice::<plain::v1::Save>(&bytes)?;
    println!("In ordinary types, what the oldest build makes of the newest save:\n{report}");
    let orders = builds::every_order((&plain::BUILDS, plain::check), &bytes, &mut Vec::new())?;
    println!("After {orders} orders of play, the newest build found all its data each time.\n");

    let bytes = builds::new_game()?.to_bytes()?;
    println!("The same with headers:\n{}", Document::from_bytes(&bytes, builds::v1::schema())?.report()?);
    let orders = builds::every_order((&builds::BUILDS, builds::check), &bytes, &mut Vec::new())?;
    println!("After {orders} orders of play, the newest build found all its data each time.");
    Ok(())
}
