//! Sweeps over algorithms, sizes and parameters.

use std::fmt;
use std::path::PathBuf;

use super::error::Error;
use super::options::Cancel;
use super::stack::on_large_stack;
use crate::job::Failure;
use crate::report::sweep::{self as tables, Cell, FORMAT, Outcome};
use crate::sweep::{Event, Plan, Reports, Runner, Shard};

/// What `heardof table` does: see `docs/sweeps.md` for the config and the reports.
#[derive(Clone, Debug)]
#[must_use]
pub struct Sweep {
    config: PathBuf,
    out: PathBuf,
    solver: String,
    executable: Option<PathBuf>,
    shard: Option<Shard>,
    fresh: bool,
    cancel: Cancel,
}

/// How far a sweep got. It displays as the tables of verdicts and times.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepReport {
    /// How many cells the sweep, or its shard, has.
    pub cells: usize,
    /// How many of them have not been run.
    pub missing: usize,
    /// How many ended in an error.
    pub errors: usize,
    /// The reports that were written: none by a shard, or by a sweep that was cancelled.
    pub files: Vec<PathBuf>,
    /// Sentences, such as on a saved cell that is damaged.
    pub warnings: Vec<String>,
    summary: String,
}

impl Sweep {
    /// The sweep in the file `config`, with its saved cells and its reports in the folder `out`.
    pub fn new(config: impl Into<PathBuf>, out: impl Into<PathBuf>) -> Self {
        Self {
            config: config.into(),
            out: out.into(),
            solver: "z3".into(),
            executable: None,
            shard: None,
            fresh: false,
            cancel: Cancel::new(),
        }
    }

    /// The solver, where the config names none.
    pub fn solver(mut self, solver: &str) -> Self {
        self.solver = solver.to_owned();
        self
    }

    /// The `heardof` binary that makes each run, if not the one on `PATH`.
    pub fn executable(mut self, path: impl Into<PathBuf>) -> Self {
        self.executable = Some(path.into());
        self
    }

    /// Runs only one of several parts, counted from 1, and leaves the reports to [`Self::merge`].
    pub fn shard(mut self, part: usize, parts: usize) -> Self {
        self.shard = Some(Shard { part, parts });
        self
    }

    /// Whether to run every cell again, saved or not.
    pub fn fresh(mut self, fresh: bool) -> Self {
        self.fresh = fresh;
        self
    }

    /// Lets another thread end the sweep. The cells so far stay saved.
    pub fn cancel_with(mut self, cancel: &Cancel) -> Self {
        self.cancel = cancel.clone();
        self
    }

    /// Runs the cells that are not saved yet, and writes the reports.
    pub fn run(&self) -> Result<SweepReport, Error> {
        self.run_showing(|_| {})
    }

    pub(crate) fn run_showing(
        &self,
        mut show: impl FnMut(Event) + Send,
    ) -> Result<SweepReport, Error> {
        self.report(false, |runner| {
            if self
                .shard
                .is_some_and(|it| !(1..=it.parts).contains(&it.part))
            {
                return Err(Failure::usage(
                    "a shard's number must be from 1 to the number of parts",
                ));
            }
            let executable = which::which(self.executable.as_deref().unwrap_or("heardof".as_ref()));
            let executable = executable.map_err(|_| {
                Failure::fault("cannot find the `heardof` binary, which makes each run of a sweep")
            })?;
            runner.run(
                self.shard,
                self.fresh,
                &executable,
                &self.cancel.0,
                &mut show,
            )
        })
    }

    /// Runs nothing, and reports on the cells saved in `out` and in these other folders.
    pub fn merge(&self, others: &[PathBuf]) -> Result<SweepReport, Error> {
        self.report(true, |runner| runner.merge(others))
    }

    fn report(
        &self,
        merging: bool,
        cells: impl FnOnce(Runner) -> Result<Vec<Cell>, Failure> + Send,
    ) -> Result<SweepReport, Error> {
        on_large_stack(|| {
            let plan = &Plan::read(&self.config, &self.solver)?;
            let reports = Reports {
                name: &plan.name,
                folder: &self.out,
            };
            let is_whole = merging || self.shard.is_none();
            if is_whole {
                reports.check()?;
            }
            let mut warnings = plan.warnings.clone();
            let cells = cells(Runner {
                plan,
                out: &self.out,
                warn: &mut |warning| warnings.push(warning),
            })?;
            let count = |outcome| {
                cells
                    .iter()
                    .filter(|it| it.result.verdict == outcome)
                    .count()
            };
            let mut report = SweepReport {
                cells: cells.len(),
                missing: count(Outcome::Missing),
                errors: count(Outcome::Error),
                files: Vec::new(),
                warnings,
                summary: String::new(),
            };
            if is_whole && (merging || report.missing == 0) {
                let mut sweep = tables::Sweep {
                    format: FORMAT,
                    title: plan.title.clone(),
                    reports: Default::default(),
                    cells,
                };
                report.files = reports.write(&mut sweep)?;
                report.summary = tables::summary(&sweep);
            }
            Ok(report)
        })
    }
}

impl fmt::Display for SweepReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.summary)
    }
}
