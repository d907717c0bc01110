//! Every run of a few phases at a small n, breadth first.
//!
//! Inputs take two values. A field of a lie or of a corrupted message takes those two if it is a
//! `value`, 0 up to the phase's number if it is an `int`, and everything that any other type holds.

mod budget;
mod diagram;
mod moves;
mod search;
mod trail;

pub(crate) use search::{Limits, MAX_EXPLORED_N, explore};
