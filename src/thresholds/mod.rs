//! Derives the condition on n and the parameters under which an algorithm is right.
//!
//! Violating runs mark small points, inequalities are fitted to exclude those, and the driver
//! proves the result for all n. Only that proof makes a condition an answer.

mod arithmetic;
mod assumptions;
mod condition;
mod derive;
mod finder;
mod fit;
mod ladder;
mod optima;
mod outcome;
mod space;
mod survey;
mod task;
mod tightness;
mod twins;

pub(crate) use condition::{Condition, Point};
pub(crate) use derive::derive;
pub(crate) use outcome::*;
