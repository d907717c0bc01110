//! What a report is made from.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::Value;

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
    /// Warnings from before the work began, which a terminal has shown already.
    pub early_warnings: &'a [String],
}

/// The parameters that the request sets, by name.
pub(crate) fn set_params<'a>(
    algorithm: &'a Algorithm,
    request: &'a Request,
) -> impl Iterator<Item = (&'a str, &'a Int)> {
    let params = algorithm.params.iter().zip(&request.params);
    params.filter_map(|(name, value)| Some((name.as_str(), value.as_ref()?)))
}

/// Such as ` with alpha = 0, any q`, where `unset` is `any`. Empty if there is no parameter.
pub(crate) fn with_params(algorithm: &Algorithm, values: &[Option<Int>], unset: &str) -> String {
    let mut params = algorithm
        .params
        .iter()
        .zip(values)
        .map(|(name, value)| match value {
            Some(value) => format!("{name} = {value}"),
            None => format!("{unset} {name}"),
        });
    let with = if values.is_empty() { "" } else { " with " };
    with.to_owned() + &params.join(", ")
}

/// Those that are set. Each is a number if it fits in 64 bits, and otherwise a string of digits.
pub(crate) fn params_json<'a>(
    algorithm: &'a Algorithm,
    values: &[Option<Int>],
) -> BTreeMap<&'a str, Value> {
    let integer =
        |value: &Int| i64::try_from(value).map_or_else(|_| value.to_string().into(), Value::from);
    let params = algorithm.params.iter().zip(values);
    params
        .filter_map(|(name, value)| Some((name.as_str(), integer(value.as_ref()?))))
        .collect()
}
