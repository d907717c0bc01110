//! Where everything goes in a run's space-time diagram. Time runs to the right.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::datum::{Name, bracketed};
use super::story::{PhaseStory, RoundStory, Story, TurnStory};

const TOP: f64 = 92.0;
const LEFT: f64 = 76.0;
/// The part of a round's width in which messages travel. Its labels come after.
const FLIGHT: f64 = 76.0;
const CHARACTER: f64 = 6.7;
const LINE: f64 = 14.0;
/// An arrow stops this short of its receiver.
const CLEARANCE: f64 = 6.0;
/// Less than half the distance between lifelines, so that a cross is nearest to its receiver.
const LOSS_CLEARANCE: f64 = 26.0;
/// The most characters in a label. The table beside the diagram has the rest.
const LONGEST_LABEL: usize = 24;

pub(super) struct Diagram {
    pub width: f64,
    pub height: f64,
    /// The names of the processes and of the phases.
    pub labels: Vec<Label>,
    pub lifelines: Vec<Stroke>,
    pub columns: Vec<Column>,
}

/// One round.
pub(super) struct Column {
    pub x: f64,
    pub width: f64,
    pub strokes: Vec<Stroke>,
    pub nodes: Vec<Node>,
    pub labels: Vec<Label>,
}

pub(super) struct Stroke {
    pub class: &'static str,
    pub path: String,
    pub title: String,
}

pub(super) struct Node {
    pub class: &'static str,
    pub x: f64,
    pub y: f64,
}

pub(super) struct Label {
    pub class: &'static str,
    pub x: f64,
    pub y: f64,
    pub text: String,
}

impl Label {
    fn new(class: &'static str, (x, y): (f64, f64), text: impl ToString) -> Self {
        let mut text = text.to_string();
        if let Some((end, _)) = text.char_indices().nth(LONGEST_LABEL) {
            text.replace_range(end.., "…");
        }
        Self { class, x, y, text }
    }

    fn end(&self) -> f64 {
        self.x + self.text.width() as f64 * CHARACTER
    }
}

impl Stroke {
    fn plain(class: &'static str, path: String) -> Self {
        let title = String::new();
        Self { class, path, title }
    }
}

/// The distance between lifelines.
#[derive(Clone, Copy)]
struct Lanes(f64);

impl Lanes {
    fn y(self, name: Name) -> f64 {
        TOP + name.0 as f64 * self.0
    }
}

impl Diagram {
    pub fn of(story: &Story) -> Self {
        let turns = story
            .told()
            .flat_map(|(.., round)| round.processes.values());
        let lines = turns.map(|turn| captions(turn).len()).max().unwrap_or(0);
        let lanes = Lanes((lines as f64 * LINE + 40.0).max(if story.n > 6 { 54.0 } else { 76.0 }));
        let height = lanes.y(Name(story.n)) - 16.0;
        let (mut labels, mut lifelines, mut columns) = (Vec::new(), Vec::new(), Vec::new());
        for (&name, state) in &story.start {
            let y = lanes.y(name);
            labels.push(Label::new("process", (10.0, y + 5.0), name));
            if story.inputs_matter {
                let text = format!("input {}", state["input"]);
                labels.push(Label::new("faint", (10.0, y + 21.0), text));
            }
        }
        let mut x = labels.iter().map(Label::end).fold(LEFT, f64::max).ceil() + 8.0;
        for (phase, index, round) in story.told() {
            if index == 0 {
                let good = if phase.good { " (good)" } else { "" };
                labels.push(Label::new(
                    "phase",
                    (x + 8.0, 20.0),
                    format!("phase {}{good}", phase.phase),
                ));
                lifelines.push(Stroke::plain("border", format!("M{x} 4V{height}")));
            }
            let column = Column::of(phase, index, round, x, lanes);
            x += column.width;
            columns.push(column);
        }
        let width = labels.iter().map(Label::end).fold(x, f64::max).ceil() + 16.0;
        for &name in story.start.keys() {
            lifelines.push(Stroke::plain(
                "lifeline",
                format!("M46 {}H{width}", lanes.y(name)),
            ));
        }
        Self {
            width,
            height,
            labels,
            lifelines,
            columns,
        }
    }
}

impl Column {
    fn of(phase: &PhaseStory, index: usize, round: &RoundStory, x: f64, lanes: Lanes) -> Self {
        let is_divided = !phase.coordinators.values().all_equal();
        let names_coordinators = index == 0 && is_divided;
        let departure = x + if names_coordinators { 66.0 } else { 10.0 };
        let arrival = departure + FLIGHT;
        let mut labels = vec![Label::new("round", (x + 8.0, 44.0), &round.round)];
        let (mut strokes, mut nodes) = (Vec::new(), Vec::new());
        for (&name, turn) in &round.processes {
            let y = lanes.y(name);
            if names_coordinators {
                let text = format!("coord {}", phase.coordinators[&name]);
                labels.push(Label::new("faint", (x + 6.0, y - 9.0), text));
            }
            for (line, (class, text)) in captions(turn).into_iter().enumerate() {
                labels.push(Label::new(
                    class,
                    (arrival + 4.0, y + 21.0 + line as f64 * LINE),
                    text,
                ));
            }
            for &sender in turn.lost.iter().chain(&turn.received) {
                let ends = [(departure, lanes.y(sender)), (arrival, y)];
                strokes.extend(message(round, (sender, name), ends));
            }
            nodes.extend(node_class(turn).map(|class| Node {
                class,
                x: arrival,
                y,
            }));
        }
        let width = (labels.iter().map(Label::end).fold(arrival + 8.0, f64::max) + 6.0 - x).ceil();
        let bands = round.processes.iter().filter_map(|(name, turn)| {
            let leads = phase.coordinators.get(name) == Some(name);
            let class = if turn.was_blocked {
                Some("halted")
            } else {
                leads.then_some("leading")
            };
            Some(Stroke::plain(
                class?,
                format!("M{x} {}h{width}", lanes.y(*name)),
            ))
        });
        strokes.splice(..0, bands);
        Self {
            x,
            width,
            strokes,
            nodes,
            labels,
        }
    }
}

fn node_class(turn: &TurnStory) -> Option<&'static str> {
    if turn.error.is_some() {
        Some("error")
    } else if !turn.decided.is_empty() {
        Some("decision")
    } else {
        (!turn.received.is_empty() || !turn.changed.is_empty()).then_some("event")
    }
}

/// The lines under a process's lifeline, each with its class.
fn captions(turn: &TurnStory) -> Vec<(&'static str, String)> {
    let decisions = turn
        .decided
        .iter()
        .map(|it| ("decision", format!("decides {it}")));
    let error = turn.error.iter().map(|_| ("error", "undefined".to_owned()));
    let changes = turn.changes().into_iter().map(|it| ("change", it));
    decisions.chain(changes).chain(error).collect()
}

/// An arrow; or, for a lost message, the start of one and a cross.
fn message(
    round: &RoundStory,
    (sender, receiver): (Name, Name),
    ends: [(f64, f64); 2],
) -> Vec<Stroke> {
    let [(x, y), (far_x, far_y)] = ends;
    let (dx, dy) = (far_x - x, far_y - y);
    let turn = &round.processes[&receiver];
    let sent = round.processes[&sender].sent.as_ref();
    let sent = sent.filter(|it| it.to.is_none_or(|to| to == receiver));
    let sent = sent.map_or("nothing".into(), |it| bracketed(&it.fields));
    let (class, fate) = match turn.corrupted.get(&sender) {
        Some(fields) => ("corrupted", format!("corrupted to {}", bracketed(fields))),
        None if turn.lost.contains(&sender) => ("lost", "lost".into()),
        None => ("delivered", "delivered".into()),
    };
    // A message to oneself arches over the lifeline.
    let (path, (end_x, end_y)) = match (sender == receiver, class) {
        (true, "lost") => (format!("q{:.1} -15", dx / 4.0), (dx / 2.0, -15.0)),
        (true, _) => (format!("q{:.1} -28", dx / 2.0), (dx - CLEARANCE, -4.0)),
        (false, _) => {
            let short = if class == "lost" {
                LOSS_CLEARANCE
            } else {
                CLEARANCE
            };
            let share = 1.0 - short / dx.hypot(dy);
            ("l".into(), (dx * share, dy * share))
        }
    };
    let arrow = Stroke {
        class,
        path: format!("M{x} {y}{path} {end_x:.1} {end_y:.1}"),
        title: format!("{sender} to {receiver}: {sent}, {fate}"),
    };
    let cross = format!(
        "M{:.1} {:.1}l8 8m0 -8l-8 8",
        x + end_x - 4.0,
        y + end_y - 4.0
    );
    let cross = (class == "lost").then(|| Stroke::plain("cross", cross));
    std::iter::once(arrow).chain(cross).collect()
}
