//! A sweep as plain tables, which Markdown and LaTeX then dress.

use itertools::Itertools;

use super::cell::{Cell, DIMENSIONS, Measured, Outcome, Sweep, grouped, varying};
use super::maps::{self, Map};
use crate::report::verdicts::Verdict;

/// As much as fits on a page.
const MAX_COLUMNS: usize = 14;
const MAX_ROWS: usize = 36;

pub(super) struct Document {
    pub title: String,
    /// Verdicts and times.
    pub results: Vec<Section>,
    /// Memory and formula size.
    pub costs: Vec<Section>,
    pub notes: Vec<String>,
}

pub(super) struct Section {
    pub heading: &'static str,
    pub legend: String,
    pub tables: Vec<Table>,
}

pub(super) struct Table {
    pub caption: Option<String>,
    /// How many columns, from the left, hold labels.
    pub labels: usize,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Document {
    pub fn of(sweep: &Sweep) -> Self {
        let maps = maps::maps(&sweep.cells);
        // A row for each point of a two-dimensional grid would bury the rest.
        let families = maps::families(&sweep.cells).into_iter();
        let listed = families
            .filter(|family| maps::axes(family).len() < 2)
            .concat();

        let varying = varying(&sweep.cells.iter().collect_vec());
        let by_n = |heading, legend: String, entry| Section {
            heading,
            legend,
            tables: tables_by_n(&listed, &varying, entry),
        };
        let mut results = vec![
            map_section(&maps),
            by_n("Time in seconds", time_legend(&listed), time),
        ];
        let mut costs = vec![
            by_n("Peak memory in MB", "Solvers included.".into(), memory),
            by_n("Formula size", "Terms in the largest query.".into(), size),
        ];
        results.retain(|section| !section.tables.is_empty());
        costs.retain(|section| !section.tables.is_empty());
        Self {
            title: sweep.title.clone(),
            results,
            costs,
            notes: [setting(&sweep.cells), troubles(&sweep.cells)].concat(),
        }
    }
}

fn map_section(maps: &[Map]) -> Section {
    let table = |map: &Map| {
        let corner = format!("{} \\ {}", map.down.name, map.across.name);
        let rows = map.down.ticks.iter().zip(&map.outcomes).map(|(tick, row)| {
            let marks = row
                .iter()
                .map(|cell| cell.map_or("", maps::mark).to_owned());
            [tick.clone()].into_iter().chain(marks).collect()
        });
        Table {
            caption: Some(format!("{}: {}", map.algorithm, map.subject)),
            labels: 1,
            header: [vec![corner], map.across.ticks.clone()].concat(),
            rows: rows.collect(),
        }
    };
    let key = maps::outcomes_in(maps).into_iter();
    let mut key = key.map(|outcome| format!("{} {}", maps::mark(outcome), outcome.name()));
    Section {
        heading: "Parameter maps",
        legend: key.join(", "),
        tables: maps.iter().map(table).collect(),
    }
}

fn tables_by_n(cells: &[&Cell], varying: &[usize], entry: fn(&Measured) -> String) -> Vec<Table> {
    let is_filled = |&index: &usize| cells.iter().any(|it| !it.place.series()[index].is_empty());
    let shown = [0]
        .iter()
        .chain(varying)
        .copied()
        .unique()
        .filter(is_filled)
        .collect_vec();
    let sizes = cells.iter().map(|cell| cell.place.n);
    let sizes = sizes.sorted().dedup().collect_vec();
    let series = grouped(cells.iter().copied(), |place| place.series());
    let series = series.iter().collect_vec();
    let pages = (sizes.chunks(MAX_COLUMNS)).cartesian_product(series.chunks(MAX_ROWS));
    let tables = pages.map(|(sizes, series)| {
        let rows = series.iter().map(|(labels, cells)| {
            let entries = sizes.iter().map(|&n| {
                let found = cells.iter().find(|cell| cell.place.n == n);
                found.map_or_else(String::new, |cell| entry(&cell.result))
            });
            let labels = shown.iter().map(|&index| labels[index].clone());
            labels.chain(entries).collect()
        });
        let headings = shown.iter().map(|&index| DIMENSIONS[index].to_owned());
        let columns = sizes.iter().enumerate().map(|(index, n)| match index {
            0 => format!("n = {n}"),
            _ => n.to_string(),
        });
        Table {
            caption: None,
            labels: shown.len(),
            header: headings.chain(columns).collect(),
            rows: rows.collect(),
        }
    });
    tables.collect()
}

fn time(result: &Measured) -> String {
    let seconds = result.seconds.map(three_digits).unwrap_or_default();
    match result.verdict {
        Outcome::Judged(Verdict::Proved) => seconds,
        Outcome::Judged(Verdict::Bounded) => format!("({seconds})"),
        Outcome::Timeout => "timeout".into(),
        Outcome::Skipped => "–".into(),
        Outcome::Refused => "n/a".into(),
        Outcome::Error | Outcome::Missing => result.verdict.name().into(),
        Outcome::Judged(_) => {
            format!("{} {seconds}", result.verdict.name())
        }
    }
}

fn time_legend(cells: &[&Cell]) -> String {
    let outcomes = cells
        .iter()
        .map(|cell| cell.result.verdict)
        .sorted_by_key(|it| it.rank())
        .dedup();
    let mut sentences = outcomes.filter_map(|outcome| match outcome {
        Outcome::Judged(Verdict::Proved) => Some("A bare number is a proof."),
        Outcome::Judged(Verdict::Bounded) => Some("Brackets: no violation within SPIN's bounds."),
        Outcome::Refused => Some("n/a: verify does not take this combination."),
        Outcome::Skipped => Some("A dash: not run, after two time-outs in a row."),
        Outcome::Missing => Some("missing: not run yet."),
        _ => None,
    });
    sentences.join(" ")
}

fn memory(result: &Measured) -> String {
    let megabytes = result.peak_memory_mb;
    megabytes.map_or("–".into(), |megabytes| format!("{megabytes:.0}"))
}

fn size(result: &Measured) -> String {
    (result.formula_size).map_or("–".into(), |terms| terms.to_string())
}

fn three_digits(seconds: f64) -> String {
    let decimals = [9.995, 99.95].iter().filter(|&&end| seconds < end).count();
    format!("{seconds:.decimals$}")
}

/// What the tables and plots do not show of how their cells came about.
pub(super) fn setting(cells: &[Cell]) -> Vec<String> {
    let ran = cells.iter().filter(|cell| cell.result.seconds.is_some());
    let ran = ran.collect_vec();
    let list = |label: &str, item: &dyn Fn(&Cell) -> String| {
        let items = ran.iter().map(|cell| item(cell)).unique().join("; ");
        (!items.is_empty()).then(|| format!("{label}: {items}"))
    };
    let varying = varying(&cells.iter().collect_vec());
    let fixed = [1, 2, 5]
        .into_iter()
        .filter(|index| !varying.contains(index));
    let fixed = fixed.map(|index| list(DIMENSIONS[index], &|c| c.place.series()[index].clone()));
    let timed = ran.iter().filter(|c| c.result.verdict != Outcome::Timeout);
    let repeats = timed.map(|cell| cell.result.repeats.len()).sorted().dedup();
    let repeats = repeats.map(|count| count.to_string()).join(" or ");
    let setting = [
        list("Hints", &|cell| {
            if cell.place.hints { "used" } else { "ignored" }.to_owned()
        }),
        (!repeats.is_empty()).then(|| format!("Runs behind each median: {repeats}")),
        list("Time-out", &|cell| format!("{} s", cell.result.timeout)),
        list("Solver", &|cell| cell.origin.solver_version.clone()),
        list("Seed", &|cell| cell.result.seed.to_string()),
        list("heardof", &|cell| cell.origin.heardof_version.clone()),
        list("Hardware", &|cell| cell.origin.hardware.clone()),
    ];
    fixed.chain(setting).flatten().collect()
}

fn troubles(cells: &[Cell]) -> Vec<String> {
    let troubles = cells.iter().filter(|cell| {
        let verdict = cell.result.verdict;
        matches!(
            verdict,
            Outcome::Refused | Outcome::Error | Outcome::Judged(Verdict::Unknown)
        )
    });
    let troubles = troubles.unique_by(|cell| (&cell.place.algorithm, &cell.result.reason));
    let troubles = troubles.map(|cell| {
        let (verdict, reason) = (cell.result.verdict.name(), cell.result.reason.as_ref()?);
        Some(format!("First {verdict} at {}: {reason}", cell.place))
    });
    troubles.flatten().collect()
}
