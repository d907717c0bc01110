//! Proofs, from the command line. The broken twins of each obligation and rule are in tests/twins.

mod gate;
mod hints;
mod recheck;
mod sizes;
mod vacuity;
