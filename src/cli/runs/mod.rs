//! The commands that need no solver, `replay` and `simulate`, and the files that hold runs.

pub(super) mod replay;
pub(super) mod simulate;

use std::path::{Path, PathBuf};

use clap::Args;
use itertools::Itertools;
use serde::Serialize;

use super::exit::{Exit, Failure};
use super::output;
use super::verify::Format;
use crate::driver::{Verdict, Verification};
use crate::lang::{Algorithm, Property};
use crate::report::runs::{Claim, Story, html, itf};
use crate::report::verdicts::failure_json;
use crate::semantics::Run;

/// The version of the JSON reports of both commands.
const FORMAT: u32 = 1;

/// The verdict on a property that the runs which were tried do not break.
const NOT_VIOLATED: &str = "not violated";

#[derive(Args, Debug)]
pub(super) struct RunFiles {
    /// Save the first violating run in the Informal Trace Format, for `heardof replay`
    #[arg(long, value_name = "FILE")]
    trace_out: Option<PathBuf>,
    /// Save a page with the verdicts, the source and a diagram of each run
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

/// What goes into the files.
struct Shown<'a> {
    claims: &'a [Claim],
    /// With the property that it breaks. If it breaks none, it belongs to no claim.
    run: Option<(&'a Run, Option<Property>)>,
    notes: &'a [String],
}

impl RunFiles {
    /// Refuses, before any work is done, a file that could not be written after it.
    pub fn check(&self, inputs: &[PathBuf]) -> Result<(), Failure> {
        let paths = self.trace_out.iter().chain(&self.html);
        (paths.clone()).try_for_each(|path| output::check_writable(path, inputs))?;
        match paths.map(|path| located(path)).all_unique() {
            true => Ok(()),
            false => Err(Failure::usage(
                "`--trace-out` and `--html` name the same file",
            )),
        }
    }

    /// One result for each file, so that a failure of one does not cost the other.
    pub fn write(
        &self,
        algorithm: &Algorithm,
        verification: &Verification,
    ) -> Vec<Result<(), Failure>> {
        let findings = verification.findings.iter();
        let on_page = findings.clone().filter(|_| self.html.is_some());
        let mut runs = findings.filter_map(|finding| match &finding.verdict {
            Verdict::Violated(run) => Some((&**run, Some(finding.property))),
            _ => None,
        });
        let warnings = verification.warnings.iter().map(|it| it.message.clone());
        let shown = Shown {
            claims: &on_page.map(|it| Claim::of(algorithm, it)).collect_vec(),
            run: runs.next(),
            notes: &warnings.collect_vec(),
        };
        self.save(algorithm, &shown)
    }

    fn save(&self, algorithm: &Algorithm, shown: &Shown) -> Vec<Result<(), Failure>> {
        let trace = self.trace_out.iter().map(|path| match shown.run {
            Some((run, property)) => output::write_file(path, itf(algorithm, run, property)),
            None => {
                output::note(&format!(
                    "note: no violating run, so {} was not written",
                    path.display()
                ));
                Ok(())
            }
        });
        let page = self.html.iter().map(|path| {
            let sample = shown.run.filter(|(_, property)| property.is_none());
            let sample = sample.map(|(run, _)| Story::of_run(algorithm, run, None));
            output::write_file(
                path,
                html(algorithm, shown.claims, sample.as_ref(), shown.notes),
            )
        });
        trace.chain(page).collect()
    }

    /// Prints the report and saves the files. No failure among these hides a violation.
    fn finish(&self, algorithm: &Algorithm, shown: &Shown, report: &str, exit: Exit) -> Exit {
        let results = [output::print(report)]
            .into_iter()
            .chain(self.save(algorithm, shown));
        let failures = results.filter_map(Result::err);
        failures.map(|it| it.report()).fold(exit, Exit::max)
    }
}

/// One spelling for a file that may not exist yet, in a folder that does.
fn located(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    })
}

/// In JSON a failure is a report too.
fn reporting_failure(format: Format, result: Result<Exit, Failure>) -> Result<Exit, Failure> {
    result.inspect_err(|failure| {
        if format == Format::Json {
            let _ = output::print(&failure_json(&failure.to_string()));
        }
    })
}

fn json(report: &impl Serialize) -> String {
    serde_json::to_string_pretty(report).expect("every key is a string") + "\n"
}

/// A line for each property, then each run once.
fn claims_text(claims: &[Claim], sample: Option<&Story>) -> String {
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
