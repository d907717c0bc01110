//! The SPIN engine.

use crate::export::{Bounds, promela};
use crate::model::Algorithm;
use crate::prove::{Progress, Refusal, Request, Verification};
use crate::solver::Stop;

/// Whether the asynchronous model's induction lacks hints that the caller could infer.
pub(crate) fn wants_hints(algorithm: &Algorithm) -> bool {
    algorithm.waits() && algorithm.decides() && algorithm.hints.locked.is_none()
}

pub(crate) fn verify(
    _algorithm: &Algorithm,
    _request: &Request,
    _bounds: Bounds,
    _stop: &Stop,
    _progress: &(dyn Fn(Progress) + Sync),
) -> Result<Verification, Refusal> {
    Err(promela::unavailable())
}
