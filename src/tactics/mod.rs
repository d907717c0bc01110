//! Which rules to try on one query. A poor choice costs only time: the kernel replays the result.

mod bounded;
mod case;
mod circuit;
mod cuts;
mod discharge;
mod extremes;
mod family;
mod few;
mod gates;
mod in_flight;
mod instantiate;
mod knowledge;
mod names;
mod outcome;
mod overlap;
mod pigeons;
mod ports;
mod probe;
mod relevance;
mod slice;
mod stages;
mod suggest;
mod survey;
mod trim;
mod walk;

pub(crate) use discharge::{Prospect, Tactics};
pub(crate) use in_flight::Copies;
pub(crate) use outcome::{Counterexample, Halt, Outcome};
pub(crate) use probe::{Numbers, Probe};
pub(crate) use trim::trimmed;
