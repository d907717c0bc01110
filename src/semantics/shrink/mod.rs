//! Makes a violating run as plain as it can be.

mod numbers;
mod shrinker;
mod values;

pub(crate) use shrinker::{shrink, shrink_with_params};
