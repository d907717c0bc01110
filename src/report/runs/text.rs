//! A run as a table for the terminal: a column for each process, or, where that would be too
//! narrow, a line for each group of processes that fare alike.

use indexmap::IndexMap;
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::datum::{Datum, Name, Record, bracketed, listed};
use super::story::{PhaseStory, RoundStory, Story};
use super::turn::Idle;
use crate::driver::FailedStep;
use crate::lang::{Algorithm, Property};
use crate::semantics::{Fault, Run};

/// Leaves room to indent the table within 100 columns.
const WIDTH: usize = 96;

const GAP: usize = 2;

/// Columns narrower than this give way to lines.
const NARROWEST_COLUMN: usize = 18;

pub(super) const UNREACHABLE: &str =
    "This is not a run of the algorithm: it starts from a state that may be unreachable.";

pub(crate) fn run_text(algorithm: &Algorithm, run: &Run, property: Property) -> String {
    Story::of_violation(algorithm, run, property).text()
}

pub(crate) fn failed_step_text(algorithm: &Algorithm, step: &FailedStep) -> String {
    Story::of_step(algorithm, step).text()
}

/// Groups of phrases. In a column each group starts a line.
type Cell = Vec<Vec<String>>;

#[derive(Default)]
struct Row {
    label: String,
    /// What holds for every process.
    common: Vec<String>,
    /// One for each process that is shown, or none.
    cells: Vec<Cell>,
}

impl Story {
    /// The sentence and the table, without a final newline.
    pub fn text(&self) -> String {
        let mut lines = Vec::new();
        if !self.reachable {
            lines.push(UNREACHABLE.to_owned());
        }
        let sentence = format!("With {}: {}.", self.setting(), self.summary);
        lines.extend(textwrap::wrap(&sentence, WIDTH).into_iter().map(Into::into));
        let (mut shown, liars) = (
            self.start.keys().copied().collect_vec(),
            self.with_fault(Fault::Byzantine),
        );
        // What a liar does takes a line, which leaves the others wider columns.
        shown.retain(|name| self.is_about_state || !liars.contains(name));
        let rows = self.rows(&shown, &liars);
        let labels = rows.iter().map(|row| row.label.width()).max();
        let margin = labels.unwrap_or(0) + GAP;
        match column_widths(&rows, &shown, margin) {
            Some(widths) => lines.extend(in_columns(&rows, &shown, margin, &widths)),
            None => lines.extend(in_groups(&rows, &shown, margin)),
        }
        lines.iter().map(|line| line.trim_end()).join("\n")
    }

    fn rows(&self, shown: &[Name], liars: &[Name]) -> Vec<Row> {
        let label = if self.reachable { "start" } else { "assumed" };
        let states = shown.iter().map(|name| &self.start[name]).collect_vec();
        let mut rows = vec![state_row(label, &states, self.inputs_matter)];
        let common = self.circumstances();
        if !common.is_empty() {
            rows.push(Row {
                common,
                ..Row::default()
            });
        }
        for (phase, index, round) in self.told() {
            if index == 0 {
                rows.push(phase_row(phase, shown));
            }
            rows.extend(round_rows(round, shown, liars));
        }
        if let Some((_, _, last)) = self.told().last().filter(|_| !self.reachable) {
            let states = shown.iter().map(|name| &last.processes[name].state);
            rows.push(state_row("end", &states.collect_vec(), false));
        }
        rows
    }
}

fn state_row(label: &str, states: &[&Record], with_inputs: bool) -> Row {
    let names = states.iter().take(1).flat_map(|state| state.keys());
    let names = names.filter(|&name| with_inputs || name != "input");
    let (shared, own): (Vec<_>, Vec<_>) =
        names.partition(|&name| states.iter().map(|state| &state[name]).all_equal());
    let phrases = |names: &[&String], state: &Record| {
        let entries = names.iter().map(|&name| (name.as_str(), &state[name]));
        let phrases = entries.filter_map(|entry| match entry {
            ("decision", Datum::None) | ("blocked", Datum::Bool(false)) => None,
            (name, datum) => Some(format!("{name} = {datum}")),
        });
        phrases.collect_vec()
    };
    let mut common = (states.first()).map_or(Vec::new(), |state| phrases(&shared, state));
    if let Some(first) = common.first_mut() {
        first.insert_str(0, "all: ");
    }
    let cells = states.iter().filter(|_| !own.is_empty());
    Row {
        label: label.into(),
        common,
        cells: cells.map(|state| vec![phrases(&own, state)]).collect(),
    }
}

fn phase_row(phase: &PhaseStory, shown: &[Name]) -> Row {
    let mut row = Row {
        label: format!("phase {}", phase.phase),
        ..Row::default()
    };
    let coordinators = || shown.iter().filter_map(|it| phase.coordinators.get(it));
    match coordinators().all_equal_value() {
        Ok(leader) => row.common.push(format!("coordinator {leader}")),
        Err(_) => (row.cells).extend(coordinators().map(|it| vec![vec![format!("coord = {it}")]])),
    }
    if phase.good {
        row.common.push("a good phase".into());
    }
    row
}

/// The lies and the new certificates above, if there are any, and then each process's turn.
fn round_rows(round: &RoundStory, shown: &[Name], liars: &[Name]) -> Vec<Row> {
    let lies = liars.iter().flat_map(|&liar| {
        let told = round.lies_of(liar).into_iter();
        told.map(move |(content, receivers)| {
            format!("{liar} tells {} {content}", listed(&receivers))
        })
    });
    let above = Row {
        common: lies.chain(round.signings()).collect(),
        ..Row::default()
    };
    let turns = Row {
        cells: shown.iter().map(|&it| turn_cell(round, it)).collect(),
        ..Row::default()
    };
    let mut rows = vec![above, turns];
    rows.retain(|row| !row.common.is_empty() || !row.cells.is_empty());
    if let Some(first) = rows.first_mut() {
        first.label = format!("  {}", round.round);
    }
    rows
}

fn turn_cell(round: &RoundStory, name: Name) -> Cell {
    let (turn, n) = (&round.processes[&name], round.processes.len());
    if let Some(idle) = turn.idle {
        let mut phrases = vec![idle.word().to_owned()];
        if idle == Idle::Crashes && turn.sent.is_some() {
            let others = round.processes.iter();
            let reached =
                others.filter_map(|(&other, it)| it.received.contains(&name).then_some(other));
            phrases.push(match reached.collect_vec()[..] {
                [] => "reaches nobody".into(),
                ref reached => format!("reaches {}", listed(reached)),
            });
        }
        return vec![phrases];
    }
    let (received, lost) = (listed(&turn.received), listed(&turn.lost));
    let mut news = match (turn.received.len(), turn.lost.len()) {
        (0, 0) => vec![],
        (0, missed) if missed == n && n > 1 => vec!["misses all".into()],
        (0, _) => vec![format!("misses {lost}")],
        (count, _) if count == n && n > 1 => vec!["hears all".into()],
        (_, 0) => vec![format!("hears {received}")],
        _ => vec![format!("hears {received}"), format!("misses {lost}")],
    };
    for (sender, fields) in &turn.corrupted {
        news.push(format!("{sender} corrupted to {}", bracketed(fields)));
    }
    news.extend(turn.options_taken());
    news.extend(turn.used.iter().map(|it| format!("uses {}", it.evidence)));
    let decisions = turn.decided.iter().map(|value| format!("DECIDES {value}"));
    let error = turn.error.iter().map(|_| "UNDEFINED".to_owned());
    let mut cell = vec![news, decisions.chain(turn.changes()).chain(error).collect()];
    cell.retain(|group| !group.is_empty());
    cell
}

/// The width of each process's column, if there is room for columns. The widest give way first.
fn column_widths(rows: &[Row], shown: &[Name], margin: usize) -> Option<Vec<usize>> {
    let n = shown.len();
    let wanted = shown.iter().enumerate().map(|(column, name)| {
        let groups = rows.iter().flat_map(|row| row.cells.get(column)).flatten();
        let widths = groups.map(|group| group.join(", ").width());
        widths.fold(name.to_string().len(), usize::max)
    });
    let wanted = wanted.collect_vec();
    let capped = |cap: usize| wanted.iter().map(|&it| it.min(cap)).collect_vec();
    let fits = |widths: &Vec<usize>| margin + widths.iter().sum::<usize>() + GAP * n <= WIDTH + GAP;
    let even = vec![wanted.iter().copied().max().unwrap_or(0); n];
    let uneven = (NARROWEST_COLUMN..=WIDTH).rev().map(capped);
    std::iter::once(even).chain(uneven).find(fits)
}

fn in_columns(rows: &[Row], shown: &[Name], margin: usize, widths: &[usize]) -> Vec<String> {
    let names = shown.iter().zip(widths);
    let names = names.map(|(name, width)| padded(&name.to_string(), width + GAP));
    let mut lines = labelled("", margin, vec![names.collect()]);
    for row in rows {
        let column = |(cell, &width): (&Cell, &usize)| match cell.as_slice() {
            [] => vec![".".to_owned()],
            _ => cell.iter().flat_map(|it| packed(it, width)).collect(),
        };
        let columns = row.cells.iter().zip(widths).map(column).collect_vec();
        let height = columns.iter().map(Vec::len).max().unwrap_or(0);
        let body = (0..height).map(|line| {
            let parts = columns.iter().map(|it| it.get(line).map_or("", |it| it));
            parts
                .zip(widths)
                .map(|(part, width)| padded(part, width + GAP))
                .collect()
        });
        let body = body.chain(packed(&row.common, WIDTH - margin));
        lines.extend(labelled(&row.label, margin, body.collect()));
    }
    lines
}

fn in_groups(rows: &[Row], shown: &[Name], margin: usize) -> Vec<String> {
    let grouped = |row: &Row| {
        let mut groups = IndexMap::<Vec<String>, Vec<Name>>::new();
        for (&name, cell) in shown.iter().zip(&row.cells) {
            groups.entry(cell.concat()).or_default().push(name);
        }
        groups.shift_remove(&Vec::new());
        let groups = groups.into_iter();
        groups
            .map(|(phrases, names)| (listed(&names), phrases))
            .collect_vec()
    };
    let groups = rows.iter().map(grouped).collect_vec();
    let room = WIDTH.saturating_sub(margin).max(2 * NARROWEST_COLUMN);
    let names = groups.iter().flatten().map(|(names, _)| names.width());
    let indent = names.max().unwrap_or(0).min(room / 3);
    let mut lines = Vec::new();
    for (row, groups) in rows.iter().zip(groups) {
        let mut body = Vec::new();
        for (names, phrases) in groups {
            let (names, phrases) = (
                packed(&[names], indent),
                packed(&phrases, room - indent - GAP),
            );
            body.extend(names.into_iter().zip_longest(phrases).map(|pair| {
                let (names, phrases) = pair.or_default();
                padded(&names, indent + GAP) + &phrases
            }));
        }
        body.extend(packed(&row.common, room));
        lines.extend(labelled(&row.label, margin, body));
    }
    lines
}

/// `body` behind a margin, with the label on its first line.
fn labelled(label: &str, margin: usize, mut body: Vec<String>) -> Vec<String> {
    body.resize(body.len().max(1), String::new());
    let labels = std::iter::once(label).chain(std::iter::repeat(""));
    let lines = labels.zip(body);
    lines
        .map(|(label, line)| padded(label, margin) + &line)
        .collect()
}

/// Phrases on as few lines as hold them, each broken only if it is wider than a line.
fn packed(phrases: &[String], width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for phrase in phrases {
        match lines.last_mut() {
            Some(line) if line.width() + 2 + phrase.width() <= width => {
                *line += &format!(", {phrase}");
            }
            _ => lines.extend(textwrap::wrap(phrase, width).into_iter().map(Into::into)),
        }
    }
    lines
}

fn padded(text: &str, width: usize) -> String {
    text.to_owned() + &" ".repeat(width.saturating_sub(text.width()))
}
