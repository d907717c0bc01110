//! The model as terms: one symbolic walk of a phase, and the two ways to give its terms to a
//! solver, grounded over a few processes or with instances of axioms that hold for all.

mod certificates;
pub(crate) mod counts;
mod decode;
mod encoder;
mod expr;
mod formulas;
mod ground;
mod network;
mod phase;
mod sharing;
mod start;
mod state;
mod term;
mod value;

pub(crate) use decode::{Census, Decoder};
pub(crate) use encoder::Encoder;
pub(crate) use ground::{Abandoned, Grounding, Sizes, Universe};
pub(crate) use phase::Phase;
pub(crate) use sharing::Sharing;
pub(crate) use state::{Moment, Placed, State};
pub(crate) use term::*;
