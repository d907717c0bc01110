//! What a recheck found, as text and as JSON.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::manifest::{FORMAT, Manifest};
use super::proof::one_line;
use crate::job::Status;
use crate::kernel::Rejection;
use crate::smt::{SolverError, SolverProgram, StopReason};

const VERSION: &str = env!("CARGO_PKG_VERSION");

const CHECKS_LESS: &str = "this folder has format 1 and no proof data, so this checks less: only \
    that its files are unsat, and not that they are the obligations of the algorithm. \
    Export it again for a full check";

/// The most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Cause {
    Satisfiable,
    Malformed,
    Open,
    Missing,
    Differs,
    Fault,
    Inconclusive,
    Timeout,
    Interrupted,
}

/// One reason not to confirm a property.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Flaw {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obligation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    cause: Cause,
    pub reason: String,
}

/// The JSON report. Keys may be added under one `format`, but never changed or removed.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Rechecked {
    format: u32,
    version: &'static str,
    algorithm: String,
    covers: String,
    params: BTreeMap<String, String>,
    solver: BTreeMap<&'static str, String>,
    /// Whether the kernel derived the obligations, which it cannot for format 1.
    pub replayed: bool,
    files: usize,
    pub results: Vec<Outcome>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Outcome {
    pub property: String,
    verdict: &'static str,
    /// The first of `flaws`.
    #[serde(flatten)]
    pub flaw: Option<Flaw>,
    flaws: Vec<Flaw>,
}

impl Flaw {
    pub(super) fn new(cause: Cause, reason: impl Into<String>) -> Self {
        Self {
            obligation: None,
            file: None,
            cause,
            reason: reason.into(),
        }
    }

    pub(super) fn of(mut self, obligation: &str) -> Self {
        self.obligation = Some(obligation.to_owned());
        self
    }

    /// A file that is named already stays.
    pub(super) fn in_file(mut self, file: &str) -> Self {
        self.file.get_or_insert_with(|| file.to_owned());
        self
    }

    fn status(&self) -> Status {
        match self.cause {
            Cause::Fault => Status::Fault,
            Cause::Inconclusive | Cause::Timeout | Cause::Interrupted => Status::Unsettled,
            _ => Status::Violated,
        }
    }

    fn text(&self) -> String {
        let place = match (&self.obligation, &self.file) {
            (Some(obligation), Some(file)) => format!("obligation {obligation} ({file}): "),
            (Some(obligation), None) => format!("obligation {obligation}: "),
            (None, Some(file)) => format!("{file}: "),
            (None, None) => String::new(),
        };
        place + &self.reason
    }
}

impl From<Rejection> for Flaw {
    fn from(rejection: Rejection) -> Self {
        let cause = match &rejection {
            Rejection::Malformed(_) => Cause::Malformed,
            Rejection::Satisfiable => Cause::Satisfiable,
            Rejection::Unsettled | Rejection::TooLarge => Cause::Inconclusive,
            Rejection::Solver(SolverError::Broken(_)) => Cause::Fault,
            Rejection::Solver(SolverError::Stopped(StopReason::TimedOut)) => Cause::Timeout,
            Rejection::Solver(SolverError::Stopped(_)) => Cause::Interrupted,
        };
        Self::new(cause, rejection.to_string())
    }
}

impl Rechecked {
    /// `flaws` has a list for each property of the manifest.
    pub(super) fn new(manifest: Manifest, flaws: Vec<Vec<Flaw>>, solver: &SolverProgram) -> Self {
        let (replayed, mut warnings) = (manifest.format == FORMAT, manifest.warnings);
        if !replayed {
            warnings.push(CHECKS_LESS.to_owned());
        } else if manifest.version != VERSION && flaws.iter().any(|it| !it.is_empty()) {
            let version = manifest.version;
            warnings.push(format!(
                "heardof {version} wrote this folder, and this is {VERSION}"
            ));
        }
        let outcome = |(property, mut flaws): (String, Vec<Flaw>)| {
            flaws.sort_by_key(|flaw| flaw.cause);
            let verdict = match flaws.first().map(Flaw::status) {
                None => "confirmed",
                Some(Status::Violated) => "rejected",
                Some(_) => "unknown",
            };
            Outcome {
                property,
                verdict,
                flaw: flaws.first().cloned(),
                flaws,
            }
        };
        let solver = [
            ("name", solver.kind().name().to_owned()),
            ("version", solver.version().to_owned()),
            ("path", solver.path().display().to_string()),
        ];
        Self {
            format: 1,
            version: VERSION,
            algorithm: manifest.algorithm,
            covers: manifest.covers,
            params: manifest.params,
            solver: solver.into(),
            replayed,
            files: manifest.obligations.len(),
            results: manifest
                .properties
                .into_iter()
                .zip_eq(flaws)
                .map(outcome)
                .collect(),
            warnings,
        }
    }

    pub fn status(&self) -> Status {
        let flaws = self.results.iter().flat_map(|it| &it.flaws);
        flaws.map(Flaw::status).max().unwrap_or(Status::Success)
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }

    pub fn text(&self) -> String {
        let params = self.params.iter();
        let params = params.map(|(name, value)| format!(", {name} = {value}"));
        let mut lines = vec![format!(
            "{}, {}{} ({} {}, {} files)",
            self.algorithm,
            self.covers,
            params.format(""),
            self.solver["name"],
            self.solver["version"],
            self.files
        )];
        let widths = self.results.iter().map(|it| it.property.chars().count());
        let width = widths.max().unwrap_or(0);
        for Outcome {
            property,
            verdict,
            flaw,
            ..
        } in &self.results
        {
            let why = flaw.as_ref().map_or(String::new(), Flaw::text);
            lines.push(format!("  {property:width$}  {verdict:9}  {why}"));
        }
        lines.extend(self.warnings.iter().map(|it| format!("warning: {it}")));
        lines
            .iter()
            .map(|line| one_line(line.trim_end()) + "\n")
            .collect()
    }
}
