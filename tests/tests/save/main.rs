//! Documents and save files.

#[path = "../../examples/game/builds.rs"]
mod builds;
mod diff;
mod documents;
mod durability;
mod editing;
mod other_programs;
mod parts;
#[path = "../../examples/game/plain.rs"]
mod plain;
mod random_edits;
mod random_versions;
mod shop;
mod traps;
mod versions;
