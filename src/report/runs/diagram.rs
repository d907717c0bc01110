//! Where everything goes in a run's space-time diagram. Time runs to the right.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::datum::{Name, bracketed, listed};
use super::story::{PhaseStory, RoundStory, Story};
use super::turn::{Idle, TurnStory};
use crate::semantics::Fault;

/// The first lifeline's distance from the top.
const TOP: f64 = 26.0;
const CHARACTER: f64 = 6.7;
const LINE: f64 = 14.0;
/// An arrow stops this short of its receiver.
const CLEARANCE: f64 = 6.0;
/// The most characters in a label. The table beside the diagram has the rest.
const LONGEST_LABEL: usize = 28;
/// With more processes each gets one line of text, so that they fit on a screen.
const FEW: usize = 6;
/// With more rounds they are drawn narrow, for the same reason, and labels break at this width.
const FEW_ROUNDS: usize = 8;
const NARROW_LABEL: usize = 12;

pub(super) struct Diagram {
    pub width: f64,
    pub height: f64,
    pub is_crowded: bool,
    pub lifelines: Vec<Lifeline>,
    pub columns: Vec<Column>,
}

pub(super) struct Lifeline {
    pub name: Name,
    pub y: f64,
    /// Empty if inputs make no difference.
    pub input: String,
    /// Empty if it is correct.
    pub fault: &'static str,
}

/// One round.
pub(super) struct Column {
    pub x: f64,
    pub width: f64,
    pub phase: String,
    pub round: String,
    pub opens_phase: bool,
    /// Along the lifelines of coordinators, and of processes that do not run.
    pub bands: Vec<Band>,
    /// In the order of drawing.
    pub messages: Vec<Message>,
    pub nodes: Vec<Node>,
    pub labels: Vec<Label>,
}

pub(super) struct Band {
    pub class: &'static str,
    pub y: f64,
}

pub(super) struct Message {
    pub class: &'static str,
    pub sender: Name,
    pub receiver: Name,
    pub path: String,
    /// The mark at the end of a lost message.
    pub cross: Option<String>,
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
    fn new(class: &'static str, (x, y): (f64, f64), text: String) -> Self {
        let text = shortened(text);
        Self { class, x, y, text }
    }

    fn end(&self) -> f64 {
        self.x + self.text.width() as f64 * CHARACTER
    }
}

fn shortened(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(LONGEST_LABEL) {
        text.replace_range(end.., "…");
    }
    text
}

#[derive(Clone, Copy)]
struct Spacing {
    /// The distance between lifelines.
    lane: f64,
    /// The part of a round's width in which messages travel. Its labels come after.
    flight: f64,
    is_crowded: bool,
    is_narrow: bool,
}

impl Spacing {
    fn of(story: &Story) -> Self {
        let is_crowded = story.n > FEW;
        let is_narrow = !is_crowded && story.telling_rounds > FEW_ROUNDS;
        let mut spacing = Self {
            lane: 36.0,
            flight: (story.n as f64 * 11.0).clamp(if is_narrow { 44.0 } else { 76.0 }, 240.0),
            is_crowded,
            is_narrow,
        };
        if !is_crowded {
            let rounds = story.told().map(|(.., round)| round);
            let turns = rounds.flat_map(|round| round.processes.keys().map(move |&it| (round, it)));
            let lines = turns.map(|(round, name)| spacing.lines(round, name).len());
            spacing.lane = (lines.max().unwrap_or(0) as f64 * LINE + 30.0).max(58.0);
        }
        spacing
    }

    /// The lines under a process's lifeline, each with its class.
    fn lines(self, round: &RoundStory, name: Name) -> Vec<(&'static str, String)> {
        let captions = captions(round, name);
        if let (true, Some(&(class, _))) = (self.is_crowded, captions.first()) {
            return vec![(class, captions.iter().map(|it| &it.1).join(", "))];
        }
        if !self.is_narrow {
            return captions;
        }
        let narrow = textwrap::Options::new(NARROW_LABEL).break_words(false);
        let broken = captions.iter().flat_map(|(class, text)| {
            let lines = textwrap::wrap(text, &narrow).into_iter();
            lines.map(|line| (*class, line.into_owned()))
        });
        broken.collect()
    }

    fn y(self, name: Name) -> f64 {
        TOP + name.0 as f64 * self.lane
    }
}

impl Diagram {
    pub fn of(story: &Story) -> Self {
        let spacing = Spacing::of(story);
        let lifelines = story.start.iter().map(|(&name, state)| {
            let fault = (story.faulty.as_ref()).and_then(|faulty| Some(faulty.get(&name)?.0));
            Lifeline {
                name,
                y: spacing.y(name),
                input: match story.inputs_matter && fault != Some(Fault::Byzantine) {
                    true => shortened(format!("input {}", state["input"])),
                    false => String::new(),
                },
                fault: match fault {
                    Some(Fault::Byzantine) => "Byzantine",
                    Some(Fault::Crash) => "may crash",
                    None => "",
                },
            }
        });
        let (mut x, mut columns) = (0.0, Vec::new());
        for (phase, index, round) in story.told() {
            let column = Column::of(phase, index, round, x, spacing);
            x += column.width;
            columns.push(column);
        }
        Self {
            width: x + 16.0,
            height: spacing.y(Name(story.n)) - 10.0,
            is_crowded: spacing.is_crowded,
            lifelines: lifelines.collect(),
            columns,
        }
    }
}

impl Column {
    fn of(phase: &PhaseStory, index: usize, round: &RoundStory, x: f64, spacing: Spacing) -> Self {
        let names_coordinators = index == 0 && !phase.coordinators.values().all_equal();
        let departure = x + if names_coordinators { 72.0 } else { 10.0 };
        let mut turns = round.processes.values();
        let is_silent = turns.all(|turn| turn.received.is_empty() && turn.lost.is_empty());
        let arrival = departure + if is_silent { 0.0 } else { spacing.flight };
        let (mut bands, mut messages) = (Vec::new(), Vec::new());
        let (mut nodes, mut labels) = (Vec::new(), Vec::new());
        for (&name, turn) in &round.processes {
            let y = spacing.y(name);
            if names_coordinators {
                let text = format!("coord {}", phase.coordinators[&name]);
                labels.push(Label::new("faint", (x + 6.0, y - 9.0), text));
            }
            let captions = spacing.lines(round, name);
            for (line, (class, text)) in captions.into_iter().enumerate() {
                let place = (arrival + 6.0, y + 18.0 + line as f64 * LINE);
                labels.push(Label::new(class, place, text));
            }
            let leads = phase.coordinators.get(&name) == Some(&name);
            let classes = match turn.idle {
                Some(Idle::Blocked | Idle::Crashed) => [None, Some("halted")],
                Some(Idle::Byzantine) => [leads.then_some("leading"), Some("lying")],
                Some(Idle::Crashes) | None => [leads.then_some("leading"), None],
            };
            bands.extend(classes.into_iter().flatten().map(|class| Band { class, y }));
            let senders = turn.lost.iter().chain(&turn.received).sorted();
            messages.extend(senders.map(|&it| Message::of(round, (it, name), departure, spacing)));
            let x = arrival;
            nodes.extend(node_class(turn).map(|class| Node { class, x, y }));
        }
        // What went wrong lies on top of what went well.
        messages.sort_by_key(|message| message.class != "delivered");
        let good = if phase.good { " (good)" } else { "" };
        let headings = [format!("phase {}{good}", phase.phase), round.round.clone()];
        let headings = headings.map(|text| Label::new("", (x + 12.0, 0.0), text));
        let ends = labels.iter().chain(&headings).map(Label::end);
        let width = (ends.fold(arrival + 8.0, f64::max) + 6.0 - x).ceil();
        let [phase, round] = headings.map(|heading| heading.text);
        Self {
            x,
            width,
            phase,
            round,
            opens_phase: index == 0,
            bands,
            messages,
            nodes,
            labels,
        }
    }
}

fn node_class(turn: &TurnStory) -> Option<&'static str> {
    if turn.idle == Some(Idle::Crashes) {
        Some("crash")
    } else if turn.error.is_some() {
        Some("error")
    } else if !turn.decided.is_empty() {
        Some("decision")
    } else {
        (!turn.received.is_empty() || !turn.changed.is_empty()).then_some("event")
    }
}

fn captions(round: &RoundStory, name: Name) -> Vec<(&'static str, String)> {
    let turn = &round.processes[&name];
    if turn.idle == Some(Idle::Crashes) {
        return vec![("error", "crashes".into())];
    }
    let lies = round.lies_of(name).into_iter();
    let lies =
        lies.map(|(content, receivers)| ("lie", format!("{}: {content}", listed(&receivers))));
    let used = (turn.used.iter()).map(|it| ("faint", format!("uses {}", it.evidence)));
    let decisions = turn
        .decided
        .iter()
        .map(|it| ("decision", format!("decides {it}")));
    let error = turn.error.iter().map(|_| ("error", "undefined".to_owned()));
    let changes = turn.changes().into_iter().map(|it| ("change", it));
    let events = decisions.chain(lies).chain(used);
    events.chain(changes).chain(error).collect()
}

impl Message {
    /// An arrow; or, for a lost message, the start of one and a cross.
    fn of(round: &RoundStory, (sender, receiver): (Name, Name), x: f64, spacing: Spacing) -> Self {
        let y = spacing.y(sender);
        let (dx, dy) = (spacing.flight, spacing.y(receiver) - y);
        let turn = &round.processes[&receiver];
        let sent = round.processes[&sender].sent.as_ref();
        let sent = sent.filter(|it| it.to.is_none_or(|to| to == receiver));
        let lie = turn.lies.get(&sender);
        let sent = lie.or(sent.map(|it| &it.fields));
        let sent = sent.map_or("nothing".into(), bracketed);
        let (class, fate) = match turn.corrupted.get(&sender) {
            Some(fields) => ("corrupted", format!("corrupted to {}", bracketed(fields))),
            None if lie.is_some() => ("lie", "a lie".into()),
            None if turn.lost.contains(&sender) => ("lost", "lost".into()),
            None => ("delivered", "delivered".into()),
        };
        let is_lost = class == "lost";
        // A message to oneself arches over the lifeline.
        let (path, (end_x, end_y)) = match (sender == receiver, is_lost) {
            (true, true) => (format!("q{:.1} -15", dx / 4.0), (dx / 2.0, -15.0)),
            (true, false) => (format!("q{:.1} -28", dx / 2.0), (dx - CLEARANCE, -4.0)),
            (false, _) => {
                // Less than half a lane, so that a cross is nearest to its receiver.
                let short = if is_lost {
                    spacing.lane * 0.45
                } else {
                    CLEARANCE
                };
                let share = 1.0 - short / dx.hypot(dy);
                ("l".into(), (dx * share, dy * share))
            }
        };
        let (left, top) = (x + end_x - 4.0, y + end_y - 4.0);
        Self {
            class,
            sender,
            receiver,
            path: format!("M{x} {y}{path} {end_x:.1} {end_y:.1}"),
            cross: is_lost.then(|| format!("M{left:.1} {top:.1}l8 8m0 -8l-8 8")),
            title: format!("{sender} to {receiver}: {sent}, {fate}"),
        }
    }
}
