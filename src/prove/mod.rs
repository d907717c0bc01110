//! Obligations, lemma selection, inference, the search for runs, and verdicts.

mod outcome;
mod request;

pub(crate) use outcome::*;
pub(crate) use request::*;
