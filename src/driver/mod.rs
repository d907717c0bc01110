//! Obligations, lemma selection, inference, the search for runs, and verdicts.

mod block;
mod board;
mod certificate;
mod check;
mod explain;
mod files;
mod gaps;
mod infer;
mod obligation;
mod outcome;
mod prover;
mod race;
mod request;
mod search;
mod simulate;
mod sizes;
#[cfg(feature = "internals")]
pub(crate) mod stages;
mod threads;
mod unroll;
mod vacuity;
mod verify;

use itertools::Itertools;

pub(crate) use block::infer;
pub(crate) use files::proof_files;
pub(crate) use outcome::*;
pub(crate) use request::*;
pub(crate) use sizes::admitted_sizes;
pub(crate) use verify::verify;

use crate::lang::{Algorithm, Span};

/// A piece of the source, on one line.
fn quote(algorithm: &Algorithm, span: Span) -> String {
    on_one_line(algorithm.source.slice(span))
}

fn on_one_line(text: &str) -> String {
    let without_comments = text.lines().filter_map(|line| line.split('#').next());
    without_comments.flat_map(str::split_whitespace).join(" ")
}
