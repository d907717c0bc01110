//! A verdict with the run that shows it, whichever command gave it.

use serde::Serialize;

use super::story::Story;
use crate::driver::{self, Finding, Size};
use crate::lang::{Algorithm, Property, Span};
use crate::report::verdicts::{Verdict, write_size};
use crate::semantics::Run;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Claim {
    #[serde(serialize_with = "write_size")]
    pub n: Size,
    pub property: String,
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<Story>,
    /// The place in the source that the reason speaks of.
    #[serde(skip)]
    pub span: Option<Span>,
}

impl Claim {
    pub fn new(
        algorithm: &Algorithm,
        n: Size,
        property: Property,
        verdict: Verdict,
        reason: String,
    ) -> Self {
        Self {
            n,
            property: algorithm.property_name(property).into(),
            verdict,
            reason,
            run: None,
            span: None,
        }
    }

    pub fn violated(algorithm: &Algorithm, n: Size, property: Property, run: &Run) -> Self {
        let story = Story::of_violation(algorithm, run, property);
        let claim = Self::new(
            algorithm,
            n,
            property,
            Verdict::Violated,
            story.summary.clone(),
        );
        Self {
            run: Some(story),
            ..claim
        }
    }

    pub fn of(algorithm: &Algorithm, finding: &Finding) -> Self {
        let (n, property, verdict) = (finding.size, finding.property, &finding.verdict);
        let reason = verdict.reason().unwrap_or_default().to_owned();
        let claim = Self::new(algorithm, n, property, Verdict::of(verdict), reason);
        match verdict {
            driver::Verdict::Proved(_) | driver::Verdict::Bounded(_) => claim,
            driver::Verdict::Violated(run) => Self::violated(algorithm, n, property, run),
            driver::Verdict::Unknown(_, remark) | driver::Verdict::Vacuous(remark) => Self {
                run: (remark.step.as_ref()).map(|step| Story::of_step(algorithm, step)),
                span: remark.span,
                ..claim
            },
        }
    }
}
