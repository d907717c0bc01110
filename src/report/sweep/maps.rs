//! Parameter grids as maps of safe and broken cells.

use itertools::Itertools;

use super::cell::{Cell, Outcome, Place, grouped, varying};
use crate::driver::Size;
use crate::report::verdicts::Verdict;

pub(super) struct Map {
    pub algorithm: String,
    /// What is fixed throughout it, the algorithm aside.
    pub subject: String,
    pub down: Axis,
    pub across: Axis,
    /// By row, then by column; `None` where the grid has no cell.
    pub outcomes: Vec<Vec<Option<Outcome>>>,
}

pub(super) struct Axis {
    pub name: String,
    pub ticks: Vec<String>,
}

/// The parameters that take several values among `cells`, those with the most values first.
pub(super) fn axes<'a>(cells: &[&'a Cell]) -> Vec<&'a str> {
    let free = cells.iter().flat_map(|cell| {
        let Place {
            params, formulas, ..
        } = &cell.place;
        params
            .iter()
            .filter(|(name, _)| !formulas.contains_key(*name))
    });
    let counts = free.unique().map(|(name, _)| name.as_str()).counts();
    let several = counts.into_iter().filter(|&(_, count)| count > 1);
    let ranked = several.sorted_by_key(|&(name, count)| (std::cmp::Reverse(count), name));
    ranked.map(|(name, _)| name).collect()
}

/// The cells that differ in nothing but n and the values of their parameters.
pub(super) fn families(cells: &[Cell]) -> Vec<Vec<&Cell>> {
    let families = grouped(cells, |place| {
        let names = place.params.keys().collect_vec();
        (place.series()[..5].to_vec(), names, &place.formulas)
    });
    families.into_values().collect()
}

/// Two free parameters give a map for each n. One gives a single map, with a row for each n.
pub(super) fn maps(cells: &[Cell]) -> Vec<Map> {
    let varying = varying(&cells.iter().collect_vec());
    let subject = |place: &Place, axes: &[&str], n: Option<Size>| {
        let series = place.series();
        let shown = (1..5).filter(|index| *index == 1 || varying.contains(index));
        let parts = shown.map(|index| series[index].clone());
        let parts = parts.chain([place.settings_but(axes)]);
        let parts = parts.chain(n.map(|n| format!("n = {n}")));
        parts.filter(|part| !part.is_empty()).join(", ")
    };
    let mut maps = Vec::new();
    for family in families(cells) {
        match axes(&family)[..] {
            [] => {}
            [only] => {
                let subject = subject(&family[0].place, &[only], None);
                maps.push(Map::new(&family, subject, ("n", |place| place.n), only));
            }
            [first, second, ..] => {
                let both = [first.min(second), first.max(second)];
                let slices = grouped(family, |place| (place.settings_but(&both), place.n));
                for ((_, n), slice) in slices.sorted_by(|a, _, b, _| a.cmp(b)) {
                    let subject = subject(&slice[0].place, &both, Some(n));
                    let down = (both[0], |place: &Place| place.params[both[0]]);
                    maps.push(Map::new(&slice, subject, down, both[1]));
                }
            }
        }
    }
    maps
}

impl Map {
    fn new<Row: Ord + ToString>(
        cells: &[&Cell],
        subject: String,
        (down, row_of): (&str, impl Fn(&Place) -> Row),
        across: &str,
    ) -> Self {
        let places = || cells.iter().map(|cell| &cell.place);
        let rows = places().map(&row_of).sorted().dedup().collect_vec();
        let columns = places().map(|place| place.params[across]);
        let columns = columns.sorted().dedup().collect_vec();
        let mut outcomes = vec![vec![None; columns.len()]; rows.len()];
        for cell in cells {
            let row = rows.binary_search(&row_of(&cell.place));
            let column = columns.binary_search(&cell.place.params[across]);
            if let (Ok(row), Ok(column)) = (row, column) {
                outcomes[row][column] = Some(cell.result.verdict);
            }
        }
        Self {
            algorithm: cells[0].place.algorithm.clone(),
            subject,
            down: Axis::new(down, &rows),
            across: Axis::new(across, &columns),
            outcomes,
        }
    }
}

impl Axis {
    fn new(name: &str, ticks: &[impl ToString]) -> Self {
        Self {
            name: name.to_owned(),
            ticks: ticks.iter().map(ToString::to_string).collect(),
        }
    }
}

/// How a map shows an outcome.
pub(super) fn mark(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Judged(Verdict::Proved) => "✓",
        Outcome::Judged(Verdict::Violated) => "✗",
        Outcome::Judged(Verdict::Bounded) => "b",
        Outcome::Judged(Verdict::Vacuous) => "v",
        Outcome::Judged(Verdict::Unknown | Verdict::NotViolated) => "?",
        Outcome::Timeout => "t",
        Outcome::Error => "!",
        Outcome::Refused => "·",
        Outcome::Skipped => "–",
        Outcome::Missing => "…",
    }
}

/// The outcomes that appear in `maps`.
pub(super) fn outcomes_in(maps: &[Map]) -> Vec<Outcome> {
    let all = maps.iter().flat_map(|map| map.outcomes.concat()).flatten();
    all.sorted_by_key(|it| it.rank()).dedup().collect()
}
