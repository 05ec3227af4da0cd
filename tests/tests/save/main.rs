//! Documents and save files.

#[path = "../../examples/game/builds.rs"]
mod builds;
mod diff;
mod documents;
mod durability;
mod other_programs;
mod parts;
mod random_versions;
mod versions;
