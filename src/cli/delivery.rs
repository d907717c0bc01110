//! Where a report goes: standard output, and the files that hold its runs.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use itertools::Itertools;

use super::output;
use crate::api::{Report, Thresholds};
use crate::job::{Failure, Status, files};
use crate::report::verdicts::failure_json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
}

#[derive(Args, Debug)]
pub(super) struct Delivery {
    /// The form of the report on standard output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Save the first violating run in the Informal Trace Format, for `heardof replay`
    #[arg(long, value_name = "FILE")]
    trace_out: Option<PathBuf>,
    /// Save a page with the verdicts, the source and a diagram of each run
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

/// A result in each of its forms.
pub(super) trait Deliverable {
    fn styled(&self) -> String;
    fn json(&self) -> String;
    fn trace(&self) -> Option<String>;
    fn html(&self) -> String;
    fn status(&self) -> Status;
}

macro_rules! deliverable {
    ($($ty:ty),*) => {$(
        impl Deliverable for $ty {
            fn styled(&self) -> String { <$ty>::styled(self) }
            fn json(&self) -> String { <$ty>::json(self).to_owned() }
            fn trace(&self) -> Option<String> { <$ty>::trace(self) }
            fn html(&self) -> String { <$ty>::html(self) }
            fn status(&self) -> Status { <$ty>::status(self) }
        }
    )*};
}

deliverable!(Report, Thresholds);

impl Delivery {
    /// Refuses, before any work is done, a file that could not be written after it.
    pub fn check(&self, inputs: &[PathBuf]) -> Result<(), Failure> {
        let paths = self.trace_out.iter().chain(&self.html);
        (paths.clone()).try_for_each(|path| files::check_writable(path, inputs))?;
        match paths.map(|path| located(path)).all_unique() {
            true => Ok(()),
            false => Err(Failure::usage(
                "`--trace-out` and `--html` name the same file",
            )),
        }
    }

    /// No failure to print or to save costs another output, or hides a violation.
    pub fn deliver(&self, report: &impl Deliverable) -> Status {
        let printed = match self.format {
            Format::Text => output::print_styled(&report.styled()),
            Format::Json => output::print(&report.json()),
        };
        let trace = self.trace_out.iter().map(|path| match report.trace() {
            Some(trace) => files::write_file(path, trace),
            None => {
                let path = path.display();
                output::note(&format!(
                    "note: no violating run, so {path} was not written"
                ));
                Ok(())
            }
        });
        let page = (self.html.iter()).map(|path| files::write_file(path, report.html()));
        let failures = [printed]
            .into_iter()
            .chain(trace)
            .chain(page)
            .filter_map(Result::err);
        failures
            .map(output::complain)
            .fold(report.status(), Status::max)
    }

    /// In JSON a failure is a report too.
    pub fn fail(&self, failure: Failure) -> Status {
        if self.format == Format::Json {
            let _ = output::print(&failure_json(&failure.to_string()));
        }
        output::complain(failure)
    }
}

/// One spelling for a file that may not exist yet, in a folder that does.
fn located(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    })
}
