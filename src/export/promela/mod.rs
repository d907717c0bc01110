//! PROMELA models for SPIN.

use super::Bounds;
use crate::interpret::Instance;
use crate::model::{Algorithm, Property};
use crate::prove::Refusal;

/// The model in which all processes take each round together.
pub(crate) fn lockstep(
    _algorithm: &Algorithm,
    _instance: &Instance,
    _bounds: &Bounds,
    _properties: &[Property],
) -> Result<String, Refusal> {
    Err(unavailable())
}

/// The model of interleaved processes, for a file that `wait`s.
pub(crate) fn asynchronous(
    _algorithm: &Algorithm,
    _instance: &Instance,
    _bounds: &Bounds,
    _properties: &[Property],
) -> Result<String, Refusal> {
    Err(unavailable())
}

pub(crate) fn unavailable() -> Refusal {
    Refusal {
        message: "this version has no PROMELA back end".into(),
        span: None,
    }
}
