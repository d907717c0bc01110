//! Deriving the condition on n and the parameters under which an algorithm is right.

use std::fmt;
use std::sync::Arc;

use super::algorithm::Algorithm;
use super::error::Error;
use super::options::Options;
use super::stack::on_large_stack;
use crate::job::{Failure, Job, Status};
use crate::report::runs::itf;
use crate::report::thresholds::{self as forms, Account};
use crate::report::verdicts::Verdict;
use crate::smt::SolverProgram;
use crate::thresholds::{self, Standing, derive};

/// The result of [`Algorithm::thresholds`]. It displays as the text report.
///
/// A condition is in the language's syntax, such as `q1 + 2*qf > 2*n`, and adds to the file's own.
#[derive(Clone, Debug)]
pub struct Thresholds(Arc<(Job, thresholds::Thresholds, SolverProgram)>);

impl Algorithm {
    /// Finds a condition on n and the parameters under which the properties are proved for every n.
    ///
    /// The time-out bounds the whole of the work. A file without parameters is an error, and
    /// finding no condition is not.
    pub fn thresholds(&self, options: &Options) -> Result<Thresholds, Error> {
        self.thresholds_showing(options, &|_| {})
    }

    pub(crate) fn thresholds_showing(
        &self,
        options: &Options,
        show: &(dyn Fn(&str) + Sync),
    ) -> Result<Thresholds, Error> {
        self.with_job(options, |job| {
            let pool = job.pool()?;
            let derived = derive(&job.algorithm, &job.request, &pool, options.stop(), show);
            let derived = derived.map_err(|refusal| job.refused(refusal))?;
            Ok(Thresholds(Arc::new((job, derived, pool.program().clone()))))
        })
    }
}

impl Thresholds {
    /// The condition for all the properties at once, if one was found.
    pub fn condition(&self) -> Option<String> {
        self.spelt_out(&self.0.1.joint)
    }

    /// The condition for one property, if it was asked for and one was found.
    pub fn condition_for(&self, property: &str) -> Option<String> {
        let (job, thresholds, _) = &*self.0;
        let mut all = thresholds.properties.iter();
        let derived = all.find(|it| job.algorithm.property_name(it.property) == property)?;
        self.spelt_out(&derived.standing)
    }

    /// What is known under [`Self::condition`]: [`Verdict::Proved`], [`Verdict::Vacuous`] if that
    /// lets nothing happen, or [`Verdict::Unknown`] if there is none.
    pub fn verdict(&self) -> Verdict {
        self.0.1.joint.verdict()
    }

    /// What the command prints with `--format json`.
    pub fn json(&self) -> String {
        self.render(forms::json)
    }

    /// What `--html` saves: a page with each region, its boundary and the runs just outside.
    pub fn html(&self) -> String {
        self.render(forms::page)
    }

    /// What `--trace-out` saves: the first of those runs.
    pub fn trace(&self) -> Option<String> {
        self.render(|account| {
            let properties = account.thresholds.properties.iter();
            let witness = properties.flat_map(|it| &it.witnesses).next()?;
            Some(itf(account.algorithm, &witness.run, Some(witness.broken)))
        })
    }

    /// The text report, with ANSI styles.
    pub(crate) fn styled(&self) -> String {
        self.render(forms::text)
    }

    pub(crate) fn status(&self) -> Status {
        match (&self.0.1.fault, self.verdict()) {
            (Some(_), _) => Status::Fault,
            (_, Verdict::Proved) => Status::Success,
            _ => Status::Unsettled,
        }
    }

    fn spelt_out(&self, standing: &Standing) -> Option<String> {
        Some(forms::spelt_out(&self.0.0.algorithm, standing.condition()?))
    }

    fn render<T: Send>(&self, form: impl FnOnce(Account) -> T + Send) -> T {
        let (job, thresholds, solver) = &*self.0;
        let account = Account {
            algorithm: &job.algorithm,
            request: &job.request,
            thresholds,
            solver,
            early_warnings: &job.warnings,
        };
        let rendered = on_large_stack(|| Ok::<_, Failure>(form(account)));
        rendered.unwrap_or_else(|failure| panic!("{failure}"))
    }
}

impl fmt::Display for Thresholds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        anstream::adapter::strip_str(&self.styled()).fmt(f)
    }
}
