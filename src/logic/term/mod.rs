//! Shared SMT terms in an arena.
//!
//! Terms hold no binders. Whatever ranges over processes or certificates is a function of them with
//! a [`Meaning`], which each encoding spells out in its own way.

mod arena;
mod bind;
mod build;
mod evaluate;
mod extremes;
mod legend;
mod print;
mod ranks;

pub(crate) use arena::{Args, FALSE, Func, Meaning, N, Node, Sort, TRUE, Term, Terms};
pub(crate) use evaluate::Assignment;
pub(crate) use extremes::{Extreme, Ordering};
pub(crate) use legend::legend;
pub(crate) use print::{Dialect, PROCESSES, Printer};
