//! Every run of a few phases at a small n, breadth first.
//!
//! Inputs and `any value` take two values, or more if `assume initially` needs them.
//! A field of a lie or of a corrupted message takes those if it is a
//! `value`, 0 up to the phase's number if it is an `int`, and everything that any other type holds.

mod budget;
mod diagram;
mod moves;
mod search;
mod trail;

pub(crate) use search::{Limits, MAX_EXPLORED_N, explore};
