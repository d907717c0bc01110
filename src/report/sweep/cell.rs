//! The stored form of a sweep. Later releases must go on reading it.

use std::collections::BTreeMap;
use std::fmt;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub(crate) const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sweep {
    pub format: u32,
    pub title: String,
    pub cells: Vec<Cell>,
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
    pub n: Processes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Processes {
    Fixed(u64),
    Every(Every),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Every {
    All,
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

/// Of the results of one run, the greatest stands for the cell.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    Proved,
    Bounded,
    Vacuous,
    Unknown,
    Timeout,
    Error,
    Violated,
    /// `verify` does not take this combination.
    Refused,
    /// Not run, after two time-outs in a row at smaller n.
    Skipped,
    /// Not run yet.
    #[default]
    Missing,
}

impl Processes {
    pub const ALL: Self = Self::Every(Every::All);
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
    pub fn name(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Bounded => "bounded",
            Self::Vacuous => "vacuous",
            Self::Unknown => "unknown",
            Self::Timeout => "timeout",
            Self::Error => "error",
            Self::Violated => "violated",
            Self::Refused => "refused",
            Self::Skipped => "skipped",
            Self::Missing => "missing",
        }
    }
}

impl fmt::Display for Processes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(n) => n.fmt(formatter),
            Self::Every(_) => formatter.write_str("all"),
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
        let kept = (self.params.iter()).filter(|(name, _)| !left_out.contains(&name.as_str()));
        kept.map(|(name, value)| match self.formulas.get(name) {
            Some(formula) => format!("{name} = {formula}"),
            None => format!("{name} = {value}"),
        })
        .join(", ")
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let series = self.series();
        let parts = series.iter().filter(|part| !part.is_empty()).join(", ");
        write!(formatter, "{}, n = {}", super::one_line(&parts), self.n)
    }
}

impl Sweep {
    /// One cell a line, so that two results of a sweep can be compared with `diff`.
    pub(super) fn to_json(&self) -> serde_json::Result<String> {
        let cells: Vec<String> = self.cells.iter().map(serde_json::to_string).try_collect()?;
        Ok(format!(
            "{{\"format\": {}, \"title\": {}, \"cells\": [\n{}\n]}}\n",
            self.format,
            serde_json::to_string(&self.title)?,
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
