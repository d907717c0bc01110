//! What the reports of a simulation and of a replay share.

use std::time::Duration;

use itertools::Itertools;
use serde::Serialize;

use crate::job::Status;
use crate::lang::{Int, Property};
use crate::report::runs::{Claim, Story};
use crate::semantics::Run;

/// The version of both JSON reports.
pub(super) const FORMAT: u32 = 1;

#[derive(Debug)]
pub(super) struct Shown {
    pub status: Status,
    pub text: String,
    pub json: String,
    pub claims: Vec<Claim>,
    /// The parameters that all its runs share.
    pub params: Vec<Option<Int>>,
    /// With the property that it breaks. If it breaks none, it belongs to no claim.
    pub run: Option<(Run, Option<Property>)>,
    pub notes: Vec<String>,
    pub elapsed: Duration,
}

pub(super) fn json(report: &impl Serialize) -> String {
    serde_json::to_string_pretty(report).expect("every key is a string") + "\n"
}

/// A line for each property, then each run once.
pub(super) fn claims_text(claims: &[Claim], sample: Option<&Story>) -> String {
    let width = claims.iter().map(|it| it.property.chars().count()).max();
    let width = width.unwrap_or(0);
    let mut lines = (claims.iter()).map(|it| format!("  {:width$}  {}", it.property, it.verdict));
    let runs = claims.iter().filter_map(|claim| {
        let (property, text) = (&claim.property, claim.run.as_ref()?.text());
        Some(format!("\nA run that violates {property}:\n{text}\n"))
    });
    let sample = sample.map(|story| format!("\n{}\n", story.text()));
    lines.join("\n") + "\n" + &runs.chain(sample).join("")
}
