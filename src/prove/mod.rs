//! Obligations, lemma selection, inference, the search for runs, and verdicts.

mod outcome;
mod request;
mod sizes;

use itertools::Itertools;

pub(crate) use outcome::*;
pub(crate) use request::*;
pub(crate) use sizes::admitted_sizes;

use crate::model::Algorithm;
use crate::solver::{Pool, Stop};
use crate::source::Span;
use crate::term::Dialect;

fn unbuilt() -> Refusal {
    Refusal {
        message: "the prover is not built yet".into(),
        span: None,
    }
}

pub(crate) fn verify(
    _: &Algorithm,
    _: &Request,
    _: &Pool,
    _: &Stop,
    _: &(dyn Fn(Progress) + Sync),
) -> Result<Verification, Refusal> {
    Err(unbuilt())
}

pub(crate) fn infer(
    _: &Algorithm,
    _: &Request,
    _: &Pool,
    _: &Stop,
) -> Result<Result<String, Verification>, Refusal> {
    Err(unbuilt())
}

pub(crate) fn proof_files(
    _: &Algorithm,
    _: &Request,
    _: Dialect,
    _: &Pool,
    _: &Stop,
) -> Result<Result<Vec<ProofFile>, Verification>, Refusal> {
    Err(unbuilt())
}

#[cfg(feature = "internals")]
pub(crate) mod stages {
    use super::*;
    pub(crate) fn encode(_: &Algorithm) -> usize {
        unimplemented!()
    }
    pub(crate) fn select_lemmas(_: &Algorithm, _: &Pool) -> usize {
        unimplemented!()
    }
    pub(crate) fn infer(_: &Algorithm, _: &Pool) -> usize {
        unimplemented!()
    }
}

/// A piece of the source on one line.
fn quote(algorithm: &Algorithm, span: Span) -> String {
    algorithm.source.slice(span).split_whitespace().join(" ")
}
