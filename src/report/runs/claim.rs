//! A verdict with the run that shows it, whichever command gave it.

use serde::{Serialize, Serializer};

use super::story::Story;
use crate::driver::{Finding, Size, Verdict};
use crate::lang::{Algorithm, Property, Span};
use crate::semantics::Run;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Claim {
    #[serde(serialize_with = "number_or_all")]
    pub n: Size,
    pub property: String,
    pub verdict: &'static str,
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
        verdict: &'static str,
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
        let claim = Self::new(algorithm, n, property, "violated", story.summary.clone());
        Self {
            run: Some(story),
            ..claim
        }
    }

    pub fn of(algorithm: &Algorithm, finding: &Finding) -> Self {
        let (n, property, verdict) = (finding.size, finding.property, &finding.verdict);
        let reason = verdict.reason().unwrap_or_default().to_owned();
        let claim = Self::new(algorithm, n, property, verdict.name(), reason);
        match verdict {
            Verdict::Proved | Verdict::Bounded(_) => claim,
            Verdict::Violated(run) => Self::violated(algorithm, n, property, run),
            Verdict::Unknown(_, remark) | Verdict::Vacuous(remark) => Self {
                run: (remark.step.as_ref()).map(|step| Story::of_step(algorithm, step)),
                span: remark.span,
                ..claim
            },
        }
    }
}

fn number_or_all<S: Serializer>(size: &Size, serializer: S) -> Result<S::Ok, S::Error> {
    match size {
        Size::Fixed(n) => serializer.serialize_u64(*n),
        Size::All => serializer.serialize_str("all"),
    }
}
