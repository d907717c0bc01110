//! Which integers are timestamps, and how large the others get.
//!
//! A timestamp is an integer into which `phase` flows. If timestamps are only copied and
//! compared, their order is all that matters, so renumbering them by rank after each phase
//! changes no behaviour and leaves finitely many states.

mod analysis;
mod flow;
mod range;
mod summary;

pub(crate) use range::{Range, small};
pub(crate) use summary::Integers;
