//! One self-contained HTML page: the verdicts, each run as a diagram to step through, the source.

use askama::Template;
use itertools::Itertools;

use super::datum::{Name, Record, bracketed, listed};
use super::diagram::Diagram;
use super::story::{PhaseStory, RoundStory, TurnStory};
use super::text::UNREACHABLE;
use super::{Claim, Story};
use crate::lang::{Algorithm, Source, Span};

/// `sample` is a run that belongs to no claim.
pub(crate) fn html(
    algorithm: &Algorithm,
    claims: &[Claim],
    sample: Option<&Story>,
    notes: &[String],
) -> String {
    let source = &algorithm.source;
    let (mut runs, mut rows) = (Vec::<RunView>::new(), Vec::new());
    for claim in claims {
        // A run at one n often answers for a whole range, and one step for several properties.
        let run = claim.run.as_ref().map(|story| {
            let known = runs.iter().position(|run| run.story == story);
            1 + known.unwrap_or_else(|| {
                let title = match claim.verdict {
                    "violated" => format!("A run that violates {}", claim.property),
                    _ => format!("A failed step in the proof of {}", claim.property),
                };
                runs.push(RunView::new(source, title, story));
                runs.len() - 1
            })
        });
        let line = claim.span.map(|span| source.line(span));
        rows.push(Row { claim, run, line });
    }
    runs.extend(sample.map(|story| RunView::new(source, "A run".into(), story)));
    let marked = claims.iter().filter_map(|claim| claim.span);
    let marked = marked.map(|span| lines_of(source, span)).collect_vec();
    let lines = (1..).zip(source.text().lines()).map(|(number, text)| {
        let (code, comment) = text.split_at(text.find('#').unwrap_or(text.len()));
        let marked = marked.iter().any(|&(a, b)| (a..=b).contains(&number));
        Line {
            code,
            comment,
            marked,
        }
    });
    let page = Page {
        name: &algorithm.name,
        file: source.name(),
        version: env!("CARGO_PKG_VERSION"),
        unreachable: UNREACHABLE,
        rows,
        notes,
        runs,
        lines: lines.collect(),
    };
    page.render().expect("writing to a string does not fail")
}

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    name: &'a str,
    file: &'a str,
    version: &'a str,
    unreachable: &'a str,
    rows: Vec<Row<'a>>,
    notes: &'a [String],
    runs: Vec<RunView<'a>>,
    lines: Vec<Line<'a>>,
}

struct Row<'a> {
    claim: &'a Claim,
    /// Counted from 1.
    run: Option<usize>,
    line: Option<usize>,
}

struct Line<'a> {
    code: &'a str,
    comment: &'a str,
    marked: bool,
}

struct RunView<'a> {
    title: String,
    story: &'a Story,
    diagram: Diagram,
    /// The start, then each round.
    steps: Vec<StepView>,
}

struct StepView {
    caption: String,
    /// The first and the last line of the source that runs.
    lines: (usize, usize),
    /// One for each process.
    rows: Vec<Vec<Entry>>,
    headings: Vec<String>,
}

struct Entry {
    class: &'static str,
    text: String,
}

impl<'a> RunView<'a> {
    fn new(source: &Source, title: String, story: &'a Story) -> Self {
        let start = StepView::new(
            "the start".into(),
            lines_of(source, story.declarations),
            (story.start.iter()).map(|(&name, state)| entries(name, Vec::new(), state, &[])),
        );
        let rounds = story.told();
        let rounds = rounds.map(|(phase, _, round)| StepView::of_round(source, phase, round));
        Self {
            title,
            story,
            diagram: Diagram::of(story),
            steps: std::iter::once(start).chain(rounds).collect(),
        }
    }
}

impl StepView {
    fn new(
        caption: String,
        lines: (usize, usize),
        rows: impl Iterator<Item = Vec<(String, Entry)>>,
    ) -> Self {
        let rows = rows.collect_vec();
        // A column that is empty for every process is left out.
        let width = rows.first().map_or(0, Vec::len);
        let is_used = (0..width).map(|at| rows.iter().any(|row| !row[at].1.text.is_empty()));
        let is_used = is_used.collect_vec();
        let (headings, rows): (Vec<Vec<String>>, _) = (rows.into_iter())
            .map(|row| {
                (row.into_iter()
                    .zip(&is_used)
                    .filter(|it| *it.1)
                    .map(|it| it.0))
                .unzip()
            })
            .unzip();
        Self {
            caption,
            lines,
            rows,
            headings: headings.into_iter().next().unwrap_or_default(),
        }
    }

    fn of_round(source: &Source, phase: &PhaseStory, round: &RoundStory) -> Self {
        let rows = round.processes.iter().map(|(&name, turn)| {
            let coordinator = phase.coordinators.get(&name).iter().join("");
            let events = [("coord", coordinator)].into_iter().chain(events(turn));
            entries(name, events.collect(), &turn.state, &turn.changed)
        });
        let caption = format!("phase {}, round {}", phase.phase, round.round);
        Self::new(caption, lines_of(source, round.span), rows)
    }
}

fn events(turn: &TurnStory) -> [(&'static str, String); 6] {
    let sent = turn.sent.iter().map(|sent| {
        let to = sent.to.map_or("all".into(), |to| to.to_string());
        format!("{} to {to}", bracketed(&sent.fields))
    });
    let corrupted = turn.corrupted.iter();
    let corrupted = corrupted.map(|(sender, fields)| format!("{sender}: {}", bracketed(fields)));
    let suspected = turn.suspected.iter().map(|it| format!("suspects {it}"));
    [
        ("sends", sent.collect()),
        ("hears", listed(&turn.received)),
        ("misses", listed(&turn.lost)),
        ("corrupted", corrupted.collect_vec().join(", ")),
        ("choice", suspected.chain(turn.choices.clone()).join(", ")),
        ("error", turn.error.clone().unwrap_or_default()),
    ]
}

/// A row of a step's table, each entry under its heading.
fn entries(
    name: Name,
    events: Vec<(&str, String)>,
    state: &Record,
    changed: &[String],
) -> Vec<(String, Entry)> {
    let entry = |heading: &str, class, text| (heading.to_owned(), Entry { class, text });
    let events = events
        .into_iter()
        .map(|(heading, text)| entry(heading, "event", text));
    let state = state.iter().map(|(var, datum)| {
        let class = if changed.contains(var) {
            "state changed"
        } else {
            "state"
        };
        entry(var, class, datum.to_string())
    });
    let name = entry("", "process", name.to_string());
    std::iter::once(name).chain(events).chain(state).collect()
}

fn lines_of(source: &Source, span: Span) -> (usize, usize) {
    let first = source.line(span);
    (
        first,
        first + source.slice(span).trim_end().matches('\n').count(),
    )
}
