//! A request in, verdicts out: the race between proofs and runs.

mod account;
mod attempts;
mod block;
mod board;
mod content;
mod explain;
mod files;
mod findings;
mod guesser;
mod inquiry;
mod outcome;
mod proofs;
mod prover;
mod race;
mod request;
mod setting;
mod sizes;
#[cfg(feature = "internals")]
pub(crate) mod stages;
mod threads;
mod verify;

pub(crate) use block::{as_block, infer};
pub(crate) use explain::{claim_of, halted, name_of, text_of};
pub(crate) use files::{Portable, portable_proof};
pub(crate) use outcome::*;
#[cfg(test)]
pub(crate) use proofs::written_hints;
pub(crate) use request::*;
pub(crate) use sizes::admitted_sizes;
pub(crate) use threads::{join, lock, spawn};
pub(crate) use verify::verify;
