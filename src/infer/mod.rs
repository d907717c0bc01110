//! Guesses hints from one grammar of clauses. Nothing here is trusted.
//!
//! A failed step starts in a state that a proof must exclude. The guess is the cheapest clause that
//! is false in that state and true in every state of some random runs.

mod clause;
mod flow;
mod grammar;
mod hitting;
mod inference;
mod operands;
mod plan;
mod runs;
mod separate;
mod steps;
mod table;
mod threshold;
mod vocabulary;

pub(crate) use inference::{Advance, Inference};
pub(crate) use operands::turning_points;
pub(crate) use plan::Plan;
