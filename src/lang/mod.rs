//! The language: source, syntax, the checker, and the typed algorithm that every back end reads.

mod algorithm;
mod analysis;
mod build;
mod check;
mod expr;
pub(crate) mod print;
mod rewrite;
#[cfg(test)]
mod samples;
mod source;
mod sugar;
pub(crate) mod syntax;
mod typing;

pub(crate) use algorithm::*;
pub(crate) use check::constant::check_constant;
pub(crate) use check::{Analysis, analyse, check_hint, load, type_name};
pub(crate) use expr::*;
#[cfg(test)]
pub(crate) use samples::samples;
pub(crate) use source::*;
pub(crate) use sugar::synchronous;
