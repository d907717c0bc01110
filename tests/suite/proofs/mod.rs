//! Proofs, from the command line. The broken twins of each obligation and rule are in tests/twins.

mod cases;
mod gate;
mod hints;
mod limits;
mod recheck;
mod sizes;
mod unknown;
mod vacuity;
