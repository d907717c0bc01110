//! Guesses hints from one grammar of clauses. Nothing here is trusted.
//!
//! A failed step starts in a state that a proof must exclude, and so do its variants. The guess is a
//! cheap clause that is false in all of them, and true in every state of some random runs.

mod atoms;
mod attributes;
mod checker;
mod clause;
mod cover;
mod distinct;
mod evidence;
mod flow;
mod generalise;
mod grammar;
mod hitting;
mod inference;
mod mend;
mod niches;
mod novelty;
mod operands;
mod plan;
mod runs;
mod search;
mod separate;
mod stability;
mod steps;
mod table;
mod tags;
mod targets;
mod threshold;
mod vetting;
mod vocabulary;
mod voters;

pub(crate) use inference::{Advance, Inference};
pub(crate) use operands::turning_points;
pub(crate) use plan::Plan;
