//! Input that is made to do harm.

mod findings;
mod limits;
mod mutation;
