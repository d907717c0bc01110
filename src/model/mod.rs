//! The typed algorithm that every back end reads, and the checker that builds it.

mod algorithm;
mod check;
mod expr;

pub(crate) use algorithm::*;
pub(crate) use check::{check_hint, load};
pub(crate) use expr::*;

/// An unbounded integer.
pub(crate) type Int = dashu_int::IBig;
