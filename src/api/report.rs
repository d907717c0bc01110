//! What verification, a simulation or a replay found.

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::runs::Shown;
use super::stack::on_large_stack;
use crate::driver::{self, Size, Verification};
use crate::job::{Failure, Job, Status};
use crate::lang::Algorithm;
use crate::report::runs::{Claim, Story, itf};
use crate::report::verdicts::{self, Verdict};
use crate::smt::SolverProgram;

/// The result of verifying, simulating or replaying. It displays as the text report.
#[derive(Clone, Debug)]
pub struct Report(Arc<Parts>);

/// Each form is made when it is asked for, since drawing many long runs takes time.
#[derive(Debug)]
struct Parts {
    job: Job,
    content: Content,
    findings: OnceLock<Vec<Finding>>,
    json: OnceLock<String>,
}

#[derive(Debug)]
enum Content {
    Verified(Verification, Option<SolverProgram>),
    Runs(Shown),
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
    /// A sentence that explains any verdict but [`Verdict::Proved`] and [`Verdict::NotViolated`].
    pub reason: Option<String>,
    /// How long it took.
    pub elapsed: Duration,
    /// Whether the verdict, and the time, are those of the work for all n.
    pub from_all: bool,
}

impl Report {
    pub(super) fn of_verification(
        job: Job,
        verification: Verification,
        solver: Option<SolverProgram>,
    ) -> Self {
        Self::new(job, Content::Verified(verification, solver))
    }

    pub(super) fn of_runs(job: Job, shown: Shown) -> Self {
        Self::new(job, Content::Runs(shown))
    }

    fn new(job: Job, content: Content) -> Self {
        Self(Arc::new(Parts {
            job,
            content,
            findings: OnceLock::new(),
            json: OnceLock::new(),
        }))
    }

    fn render<T: Send>(&self, form: impl FnOnce(&Job, &Content) -> T + Send) -> T {
        let rendered = on_large_stack(|| Ok::<_, Failure>(form(&self.0.job, &self.0.content)));
        rendered.unwrap_or_else(|failure| panic!("{failure}"))
    }

    /// One for each n and property.
    pub fn findings(&self) -> &[Finding] {
        self.0.findings.get_or_init(|| {
            self.render(|job, content| match content {
                Content::Verified(verification, _) => (verification.findings.iter())
                    .map(|it| Finding::of(&job.algorithm, it))
                    .collect(),
                Content::Runs(shown) => (shown.claims.iter())
                    .map(|it| Finding::of_claim(it, shown.elapsed))
                    .collect(),
            })
        })
    }

    /// The worst verdict on a property over the n that were checked, or `None` if it was not.
    pub fn verdict(&self, property: &str) -> Option<Verdict> {
        let findings = self.findings().iter().filter(|it| it.property == property);
        findings.map(|it| it.verdict).max_by_key(|it| it.severity())
    }

    /// What the command prints with `--format json`, violating runs included.
    pub fn json(&self) -> &str {
        self.0.json.get_or_init(|| {
            self.render(|job, content| match content {
                Content::Verified(verification, solver) => {
                    verdicts::json(job.summary(verification, solver.as_ref()))
                }
                Content::Runs(shown) => shown.json.clone(),
            })
        })
    }

    /// What `--trace-out` saves: the first violating run, or else the one that was simulated or replayed.
    pub fn trace(&self) -> Option<String> {
        self.render(|job, content| {
            let (run, property) = match content {
                Content::Verified(verification, _) => {
                    verification
                        .findings
                        .iter()
                        .find_map(|it| match &it.verdict {
                            driver::Verdict::Violated(run) => Some((&**run, Some(it.property))),
                            _ => None,
                        })
                }
                Content::Runs(shown) => shown.run.as_ref().map(|(run, broken)| (run, *broken)),
            }?;
            Some(itf(&job.algorithm, run, property))
        })
    }

    /// What `--html` saves: a page with the verdicts, the source and a diagram of each run.
    pub fn html(&self) -> String {
        self.render(|job, content| match content {
            Content::Verified(verification, solver) => {
                verdicts::page(job.summary(verification, solver.as_ref()))
            }
            Content::Runs(shown) => {
                let (algorithm, params) = (&job.algorithm, &shown.params);
                let sample = shown.run.as_ref().filter(|(_, broken)| broken.is_none());
                let sample = sample.map(|(run, _)| Story::of_run(algorithm, run, None));
                verdicts::interpreted_page(
                    algorithm,
                    params,
                    &shown.claims,
                    sample.as_ref(),
                    &shown.notes,
                )
            }
        })
    }

    /// What the engines found, with its places in the source.
    pub(crate) fn verification(&self) -> Option<&Verification> {
        match &self.0.content {
            Content::Verified(verification, _) => Some(verification),
            Content::Runs(_) => None,
        }
    }

    /// The text report, with ANSI styles.
    pub(crate) fn styled(&self) -> String {
        self.render(|job, content| match content {
            Content::Verified(verification, solver) => {
                verdicts::text(job.summary(verification, solver.as_ref()))
            }
            Content::Runs(shown) => shown.text.clone(),
        })
    }

    pub(crate) fn status(&self) -> Status {
        match &self.0.content {
            Content::Verified(verification, _) => Status::of(verification),
            Content::Runs(shown) => shown.status,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        anstream::adapter::strip_str(&self.styled()).fmt(f)
    }
}

impl Finding {
    fn of(algorithm: &Algorithm, found: &driver::Finding) -> Self {
        Self {
            n: number(found.size),
            property: algorithm.property_name(found.property).to_owned(),
            verdict: Verdict::of(&found.verdict),
            reason: match &found.verdict {
                driver::Verdict::Violated(run) => {
                    Some(Story::of_violation(algorithm, run, found.property).summary)
                }
                other => other.reason().map(str::to_owned),
            },
            elapsed: found.elapsed,
            from_all: found.from_all,
        }
    }

    fn of_claim(claim: &Claim, elapsed: Duration) -> Self {
        Self {
            n: number(claim.n),
            property: claim.property.clone(),
            verdict: claim.verdict,
            reason: Some(claim.reason.clone()).filter(|reason| !reason.is_empty()),
            elapsed,
            from_all: false,
        }
    }
}

fn number(size: Size) -> Option<u64> {
    match size {
        Size::Fixed(n) => Some(n),
        Size::All => None,
    }
}
