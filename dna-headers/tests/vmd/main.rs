//! The VMD library, on files of our own making.

mod binary;
mod editing;
mod fixture;
mod mutation;
mod recovering;
mod sampling;
mod text;
mod thinning;
