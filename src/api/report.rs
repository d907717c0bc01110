//! What verification found.

use std::fmt;
use std::time::Duration;

use crate::driver::{self, Size};
use crate::lang::Algorithm;
use crate::report::runs::Story;
use crate::report::verdicts::{self, Summary};

/// The result of [`Algorithm::verify`](super::Algorithm::verify). It displays as the text report.
#[derive(Clone, Debug)]
pub struct Report {
    findings: Vec<Finding>,
    text: String,
    json: String,
}

/// The verdict on one property at one n.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The number of processes; `None` stands for all at once.
    pub n: Option<u64>,
    /// Such as `agreement`, or the name of one of the file's own properties.
    pub property: String,
    /// What is known of it.
    pub verdict: Verdict,
    /// For any verdict but [`Verdict::Proved`], a sentence that explains it.
    pub reason: Option<String>,
    /// How long it took.
    pub elapsed: Duration,
    /// Whether the verdict, and the time, are those of the work for all n.
    pub from_all: bool,
}

/// What is known of a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// It holds for all runs, phases, values and unset parameters.
    Proved,
    /// A run from an initial state breaks it, and the interpreter has replayed that run.
    Violated,
    /// SPIN found no violation within its bounds.
    Bounded,
    /// Neither a proof nor a violation was found.
    Unknown,
    /// The assumptions admit no run or no good phase, or no `decide` can ever run.
    Vacuous,
}

impl Report {
    pub(super) fn of(summary: Summary) -> Self {
        let findings = summary.verification.findings.iter();
        Self {
            findings: findings
                .map(|found| Finding::of(summary.algorithm, found))
                .collect(),
            text: anstream::adapter::strip_str(&verdicts::text(summary)).to_string(),
            json: verdicts::json(summary),
        }
    }

    /// One for each n and property.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The worst verdict on a property over the n that were checked, or `None` if it was not.
    pub fn verdict(&self, property: &str) -> Option<Verdict> {
        let findings = self
            .findings
            .iter()
            .filter(|finding| finding.property == property);
        findings
            .map(|finding| finding.verdict)
            .max_by_key(|verdict| match verdict {
                Verdict::Proved => 0,
                Verdict::Bounded => 1,
                Verdict::Vacuous => 2,
                Verdict::Unknown => 3,
                Verdict::Violated => 4,
            })
    }

    /// What `heardof verify --format json` prints, violating runs included.
    pub fn json(&self) -> &str {
        &self.json
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Finding {
    fn of(algorithm: &Algorithm, found: &driver::Finding) -> Self {
        let mut reason = found.verdict.reason().map(str::to_owned);
        let verdict = match &found.verdict {
            driver::Verdict::Proved => Verdict::Proved,
            driver::Verdict::Violated(run) => {
                reason = Some(Story::of_violation(algorithm, run, found.property).summary);
                Verdict::Violated
            }
            driver::Verdict::Bounded(_) => Verdict::Bounded,
            driver::Verdict::Unknown(..) => Verdict::Unknown,
            driver::Verdict::Vacuous(_) => Verdict::Vacuous,
        };
        Self {
            n: match found.size {
                Size::Fixed(n) => Some(n),
                Size::All => None,
            },
            property: algorithm.property_name(found.property).to_owned(),
            verdict,
            reason,
            elapsed: found.elapsed,
            from_all: found.from_all,
        }
    }
}
