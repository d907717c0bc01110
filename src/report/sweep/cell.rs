//! The stored form of a sweep. Later releases must go on reading it.

use std::collections::BTreeMap;
use std::fmt;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use crate::driver::Size;
use crate::report::verdicts::{Verdict, write_size};

pub(crate) const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sweep {
    pub format: u32,
    pub title: String,
    pub cells: Vec<Cell>,
    /// A digest of each report that was written beside this one, by the end of its name.
    #[serde(default)]
    pub reports: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Cell {
    #[serde(flatten)]
    pub place: Place,
    #[serde(flatten)]
    pub result: Measured,
    #[serde(flatten)]
    pub origin: Origin,
    /// A digest of the algorithm's text, the place and every setting.
    pub digest: String,
}

/// Where a cell lies in its sweep.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Place {
    pub algorithm: String,
    pub property: String,
    pub engine: String,
    pub solver: String,
    pub hints: bool,
    pub params: BTreeMap<String, i64>,
    /// The parameters that follow n, each with its formula.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub formulas: BTreeMap<String, String>,
    #[serde(serialize_with = "write_size", deserialize_with = "read_size")]
    pub n: Size,
}

fn read_size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Size, D::Error> {
    let value = serde_json::Value::deserialize(deserializer)?;
    let size = value
        .as_u64()
        .map(Size::Fixed)
        .or((value == "all").then_some(Size::All));
    size.ok_or_else(|| D::Error::custom("expected a number of processes or \"all\""))
}

/// Times are those of the median repeat, and memory is the greatest of any.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Measured {
    pub verdict: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub seconds: Option<f64>,
    /// The seconds of each repeat.
    pub repeats: Vec<f64>,
    pub timeout: f64,
    pub seed: u32,
    pub peak_memory_mb: Option<f64>,
    pub own_memory_mb: Option<f64>,
    pub solver_memory_mb: Option<f64>,
    pub own_cpu_seconds: Option<f64>,
    pub solver_cpu_seconds: Option<f64>,
    pub formula_size: Option<u64>,
}

/// What a cell ran on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Origin {
    pub solver_version: String,
    /// The size of its executable, which tells builds of one version apart.
    pub solver_build: u64,
    pub heardof_version: String,
    /// Likewise.
    pub build: u64,
    pub hardware: String,
}

/// A verdict, or why a cell has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    Timeout,
    Error,
    /// `verify` does not take this combination.
    Refused,
    /// Not run, after two time-outs in a row at smaller n.
    Skipped,
    /// Not run yet.
    #[default]
    Missing,
    #[serde(untagged)]
    Judged(Verdict),
}

impl Measured {
    /// A result with no figures.
    pub fn because(verdict: Outcome, reason: &str) -> Self {
        Self {
            verdict,
            reason: Some(reason.to_owned()),
            ..Self::default()
        }
    }
}

impl Outcome {
    /// Of the results of one run, the greatest stands for the cell. Legends use this order too.
    pub fn rank(self) -> (bool, usize) {
        match self {
            Self::Judged(verdict) => (verdict == Verdict::Violated, verdict.severity()),
            Self::Timeout => (false, Verdict::ALL.len()),
            Self::Error => (false, Verdict::ALL.len() + 1),
            Self::Refused => (true, Verdict::ALL.len()),
            Self::Skipped => (true, Verdict::ALL.len() + 1),
            Self::Missing => (true, Verdict::ALL.len() + 2),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Judged(verdict) => verdict.name(),
            Self::Timeout => "timeout",
            Self::Error => "error",
            Self::Refused => "refused",
            Self::Skipped => "skipped",
            Self::Missing => "missing",
        }
    }
}

/// The headings of [`Place::series`].
pub(super) const DIMENSIONS: [&str; 6] = [
    "Algorithm",
    "Property",
    "Engine",
    "Solver",
    "Hints",
    "Parameters",
];

impl Place {
    /// All but n: cells that agree on this form one series.
    pub fn series(&self) -> [String; 6] {
        [
            self.algorithm.clone(),
            self.property.clone(),
            self.engine.clone(),
            // SPIN is its own solver.
            if self.solver == self.engine {
                ""
            } else {
                &self.solver
            }
            .to_owned(),
            if self.hints { "hints" } else { "no hints" }.to_owned(),
            self.settings_but(&[]),
        ]
    }

    /// Such as `alpha = 1, q = n div 2`.
    pub(super) fn settings_but(&self, left_out: &[&str]) -> String {
        let kept = self.settings().filter(|(name, _)| !left_out.contains(name));
        kept.map(|(_, text)| text).join(", ")
    }

    /// Each parameter's name, with a text such as `alpha = 1`.
    pub(super) fn settings(&self) -> impl Iterator<Item = (&str, String)> {
        self.params
            .iter()
            .map(|(name, value)| match self.formulas.get(name) {
                Some(formula) => (name.as_str(), format!("{name} = {formula}")),
                None => (name.as_str(), format!("{name} = {value}")),
            })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let series = self.series();
        let parts = series.iter().filter(|part| !part.is_empty()).join(", ");
        write!(formatter, "{}, n = {}", one_line(&parts), self.n)
    }
}

impl Sweep {
    /// One cell a line, so that two results of a sweep can be compared with `diff`.
    pub fn to_json(&self) -> serde_json::Result<String> {
        let cells: Vec<String> = self.cells.iter().map(serde_json::to_string).try_collect()?;
        Ok(format!(
            "{{\"format\": {}, \"title\": {}, \"reports\": {}, \"cells\": [\n{}\n]}}\n",
            self.format,
            serde_json::to_string(&self.title)?,
            serde_json::to_string(&self.reports)?,
            cells.join(",\n")
        ))
    }
}

/// The cells by key, in the order in which the keys first appear.
pub(super) fn grouped<'a, Key: std::hash::Hash + Eq>(
    cells: impl IntoIterator<Item = &'a Cell>,
    key: impl Fn(&'a Place) -> Key,
) -> IndexMap<Key, Vec<&'a Cell>> {
    let mut groups = IndexMap::<Key, Vec<&Cell>>::new();
    for cell in cells {
        groups.entry(key(&cell.place)).or_default().push(cell);
    }
    groups
}

/// The dimensions on which some two of `cells` differ.
pub(super) fn varying(cells: &[&Cell]) -> Vec<usize> {
    let series = cells.iter().map(|cell| cell.place.series()).collect_vec();
    let differs = |&index: &usize| {
        let labels = series.iter().map(|labels| &labels[index]);
        let mut labels = labels.filter(|label| DIMENSIONS[index] != "Solver" || !label.is_empty());
        !labels.all_equal()
    };
    (0..DIMENSIONS.len()).filter(differs).collect()
}

/// Users' text on one line, with nothing that a terminal or an XML parser would act on.
pub(super) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
