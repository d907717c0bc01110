//! The runs that a search is about.

use crate::lang::{Algorithm, Int};
use crate::smt::Solver;

#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub algorithm: &'a Algorithm,
    /// `None` leaves a parameter symbolic.
    pub params: &'a [Option<Int>],
    /// `None` is every n.
    pub n: Option<u64>,
    pub solver: Solver<'a>,
}
