//! The language: source, syntax, the checker, and the typed algorithm that every back end reads.

mod algorithm;
mod check;
mod expr;
mod source;
pub(crate) mod syntax;

pub(crate) use algorithm::*;
pub(crate) use check::{check_hint, load};
pub(crate) use expr::*;
pub(crate) use source::*;

/// An unbounded integer.
pub(crate) type Int = dashu_int::IBig;
