//! Terms spelt out over a few processes, with no quantifier and no function left.

mod cases;
mod grounding;
mod handles;
mod ranks;
mod saturate;
mod universe;

pub(crate) use grounding::Grounding;
pub(crate) use universe::{Abandoned, Sizes, Universe};
