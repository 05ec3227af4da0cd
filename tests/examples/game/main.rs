//! Three versions of a game load, edit and save one file in every order, and nothing is lost.
//!
//! `cargo run --example game`. The headers are `v1.rs`, `v2.rs` and `v3.rs` beside this file.

mod builds;

fn main() -> dna_runtime::Result<()> {
    let bytes = builds::new_game()?.to_bytes()?;
    let oldest = dna_runtime::Document::from_bytes(&bytes, builds::v1::schema())?;
    println!("What the oldest build cannot hold of the newest save:\n{}", oldest.report()?);
    println!(
        "After {} orders of play, the newest build found all its data each time.",
        builds::play_every_order(&bytes, &mut Vec::new())?
    );
    Ok(())
}
