//! One self-contained HTML page: the verdicts, each run as a diagram to step through, the source.

use askama::Template;
use itertools::Itertools;

use super::claim::Claim;
use super::datum::{Name, Record, bracketed, listed};
use super::diagram::Diagram;
use super::story::{PhaseStory, RoundStory, Story};
use super::text::UNREACHABLE;
use crate::lang::{Algorithm, Source, Span};
use crate::report::verdicts::Verdict;

/// What a page says before its diagrams.
#[derive(Default)]
pub(crate) struct Overview<'a> {
    /// What every verdict rests on: the parameters, the solver and the like.
    pub setting: Vec<String>,
    pub rows: Vec<Row>,
    pub notes: Vec<String>,
    pub warnings: Vec<(&'a str, Option<Span>)>,
    /// A run that belongs to no claim.
    pub sample: Option<&'a Story>,
    /// What is known of the properties that are `unknown`, under headings.
    pub accounts: Vec<(String, Vec<String>)>,
    /// A sentence, and a `proof` block.
    pub invariants: Option<(String, String)>,
    /// The steps that show hints to be wrong.
    pub hint_steps: Vec<Story>,
}

/// One property, at all the n that came out alike.
pub(crate) struct Row {
    pub sizes: String,
    pub how: String,
    /// One for each reason, with the n that it covers unless it is the only one. Never empty.
    pub claims: Vec<(String, Claim)>,
}

pub(crate) fn html(algorithm: &Algorithm, overview: &Overview) -> String {
    illustrated_html(algorithm, overview, "")
}

/// `figures` is markup from another template, to stand before the runs.
pub(crate) fn illustrated_html(
    algorithm: &Algorithm,
    overview: &Overview,
    figures: &str,
) -> String {
    let source = &algorithm.source;
    let claims = overview.rows.iter().flat_map(|row| &row.claims);
    let claims = claims.map(|(_, claim)| claim);
    let mut runs = Vec::<RunView>::new();
    for claim in claims.clone() {
        // A run at one n often answers for a whole range, and one step for several properties.
        let is_new = |story: &&Story| runs.iter().all(|run| run.story != *story);
        if let Some(story) = claim.run.as_ref().filter(is_new) {
            let title = match claim.verdict {
                Verdict::Violated => format!("A run that violates {}", claim.property),
                _ => format!("A failed step in the proof of {}", claim.property),
            };
            runs.push(RunView::new(source, title, story));
        }
    }
    let steps = overview.hint_steps.iter();
    runs.extend(steps.map(|it| RunView::new(source, "A step that breaks a hint".into(), it)));
    runs.extend((overview.sample).map(|story| RunView::new(source, "A run".into(), story)));
    let warned = overview.warnings.iter().filter_map(|&(_, span)| span);
    let marked = claims.filter_map(|claim| claim.span).chain(warned);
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
        source,
        version: env!("CARGO_PKG_VERSION"),
        unreachable: UNREACHABLE,
        overview,
        figures,
        runs,
        lines: lines.collect(),
    };
    page.render().expect("writing to a string does not fail")
}

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    name: &'a str,
    source: &'a Source,
    version: &'a str,
    unreachable: &'a str,
    overview: &'a Overview<'a>,
    figures: &'a str,
    runs: Vec<RunView<'a>>,
    lines: Vec<Line<'a>>,
}

impl Page<'_> {
    /// The place of a claim's run on the page, counted from 1.
    fn run_of(&self, claim: &Claim) -> Option<usize> {
        let story = claim.run.as_ref()?;
        Some(1 + self.runs.iter().position(|run| run.story == story)?)
    }

    fn line_of(&self, span: &Option<Span>) -> Option<usize> {
        span.map(|span| self.source.line(span))
    }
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
    /// What belongs to no one process.
    notes: Vec<String>,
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
            notes: Vec::new(),
            rows,
            headings: headings.into_iter().next().unwrap_or_default(),
        }
    }

    fn of_round(source: &Source, phase: &PhaseStory, round: &RoundStory) -> Self {
        let rows = round.processes.iter().map(|(&name, turn)| {
            let coordinator = phase.coordinators.get(&name).iter().join("");
            let events = [("coord", coordinator)]
                .into_iter()
                .chain(events(round, name));
            entries(name, events.collect(), &turn.state, &turn.changed)
        });
        let caption = format!("phase {}, round {}", phase.phase, round.round);
        Self {
            notes: round.signings().collect(),
            ..Self::new(caption, lines_of(source, round.span), rows)
        }
    }
}

fn events(round: &RoundStory, name: Name) -> [(&'static str, String); 7] {
    let turn = &round.processes[&name];
    let sent = turn.sent.iter().map(|sent| {
        let to = sent.to.map_or("all".into(), |to| to.to_string());
        format!("{} to {to}", bracketed(&sent.fields))
    });
    let lies = round.lies_of(name).into_iter();
    let lies = lies.map(|(content, receivers)| format!("{content} to {}", listed(&receivers)));
    let corrupted = turn.corrupted.iter();
    let mut corrupted =
        corrupted.map(|(sender, fields)| format!("{sender}: {}", bracketed(fields)));
    let mut used = (turn.used.iter()).map(|it| format!("{} from {}", it.evidence, it.from));
    let hears = (turn.idle).map_or_else(|| listed(&turn.received), |idle| idle.word().into());
    [
        ("sends", sent.chain(lies).join("\n")),
        ("hears", hears),
        ("misses", listed(&turn.lost)),
        ("corrupted", corrupted.join(", ")),
        ("uses", used.join(", ")),
        ("choice", turn.options_taken().join(", ")),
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
    let events = events.into_iter().map(|(heading, text)| match heading {
        "sends" => entry(heading, "event sent", text),
        _ => entry(heading, "event", text),
    });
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
