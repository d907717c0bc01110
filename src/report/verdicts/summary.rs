//! What a report is made from.

use crate::driver::{Request, Verification};
use crate::lang::{Algorithm, Int};
use crate::smt::SolverProgram;

/// What was asked, and what came of it.
#[derive(Clone, Copy)]
pub(crate) struct Summary<'a> {
    pub algorithm: &'a Algorithm,
    pub request: &'a Request,
    pub verification: &'a Verification,
    /// `None` if the engine used none.
    pub solver: Option<&'a SolverProgram>,
}

/// The parameters that the request sets, by name.
pub(crate) fn set_params<'a>(
    algorithm: &'a Algorithm,
    request: &'a Request,
) -> impl Iterator<Item = (&'a str, &'a Int)> {
    let params = algorithm.params.iter().zip(&request.params);
    params.filter_map(|(name, value)| Some((name.as_str(), value.as_ref()?)))
}
