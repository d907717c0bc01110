//! The only code that can prove anything. It derives the obligations of a claim from the model,
//! replays a proof of each, and asks the solver. docs/soundness.md says why that suffices.
//!
//! A [`Theorem`] and a [`Lemma`] have private fields, so whatever goes wrong elsewhere can cost
//! a proof and cannot give one.

mod derivation;
mod obligation;
mod query;
#[cfg(test)]
mod rule_tests;
pub(crate) mod rules;
mod schema;
mod script;
#[cfg(test)]
mod tests;
mod theorem;

pub(crate) use derivation::{Cut, Derivation, Method, Name, Refutation, Rejection, Side, Step};
pub(crate) use obligation::{Claim, Foreign, Goal, Hint, Obligation, Role, Sequent};
pub(crate) use query::{Conjunct, Query};
pub(crate) use schema::{Model, Schema};
pub(crate) use script::{Script, Statements};
pub(crate) use theorem::{Kernel, Lemma, Theorem};
