//! What happens in a run, in the file's own names. The text and the page are drawn from it,
//! and it is the JSON form of a run.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use super::datum::{Datum, Name, Record, message_record, state_record};
use super::summary;
use crate::driver::FailedStep;
use crate::lang::{Algorithm, Property, Source, Span, StmtKind};
use crate::semantics::{
    Execution, Moment, Process, Run, Start, Turn, Violation, execute_prefix, inputs_matter,
};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Story {
    /// One sentence, without a full stop.
    pub summary: String,
    /// It starts from an initial state.
    pub(super) reachable: bool,
    pub(super) n: usize,
    pub(super) params: Record,
    /// The value that `locked` speaks of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) locked: Option<Datum>,
    pub(super) start: IndexMap<Name, Record>,
    pub(super) phases: Vec<PhaseStory>,
    /// The rounds, counted over all phases, that it takes to make the story's point.
    #[serde(skip)]
    pub(super) telling_rounds: usize,
    #[serde(skip)]
    pub(super) inputs_matter: bool,
    /// From the file's first variable to its last.
    #[serde(skip)]
    pub(super) declarations: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct PhaseStory {
    pub phase: Datum,
    /// It is one of the good phases after which a process is still undecided.
    pub good: bool,
    pub coordinators: IndexMap<Name, Name>,
    pub rounds: Vec<RoundStory>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct RoundStory {
    pub round: String,
    pub processes: IndexMap<Name, TurnStory>,
    #[serde(skip)]
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct TurnStory {
    pub sent: Option<Sent>,
    /// The heard-of set.
    pub heard: Vec<Name>,
    /// The senders of the messages in the inbox.
    pub received: Vec<Name>,
    /// The senders of messages to this process that are not in its heard-of set.
    pub lost: Vec<Name>,
    pub corrupted: IndexMap<Name, Record>,
    pub suspected: Vec<Name>,
    pub decided: Vec<Datum>,
    pub error: Option<String>,
    /// At the end of the round.
    pub state: Record,
    /// The entries of `state` that differ from the start of the round.
    pub changed: Vec<String>,
    #[serde(skip)]
    pub was_blocked: bool,
    /// What it chose, in words, if that made a difference.
    #[serde(skip)]
    pub choices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Sent {
    /// `None` is to all.
    pub to: Option<Name>,
    pub fields: Record,
}

impl Story {
    /// A run that breaks `property`.
    pub fn of_violation(algorithm: &Algorithm, run: &Run, property: Property) -> Self {
        Self::of_run(algorithm, run, Some(property))
    }

    /// Any run, as far as the algorithm allows it, told as a violation if it breaks `property`.
    pub fn of_run(algorithm: &Algorithm, run: &Run, property: Option<Property>) -> Self {
        let (execution, _) = execute_prefix(algorithm, run);
        let Some(violation) = property.and_then(|it| execution.violation(algorithm, it)) else {
            let summary = summary::of_decisions(algorithm, &execution);
            return Self::new(algorithm, run, &execution, summary);
        };
        let summary = summary::of_violation(algorithm, &execution, &violation);
        let mut story = Self::new(algorithm, run, &execution, summary);
        let per_phase = algorithm.rounds.len();
        story.telling_rounds = story.telling_rounds.min(violation.phases() * per_phase);
        match violation {
            Violation::Disagreement(_, last)
            | Violation::NotAnInput(last)
            | Violation::NotTheCommonInput(last) => {
                story.telling_rounds = last.phase * per_phase + last.round + 1;
            }
            Violation::Undecided { good_phases, .. } => {
                for phase in good_phases {
                    story.phases[phase].good = true;
                }
            }
            Violation::Error { .. } | Violation::Formula { .. } => {}
        }
        story
    }

    pub fn of_step(algorithm: &Algorithm, step: &FailedStep) -> Self {
        let (execution, _) = execute_prefix(algorithm, &step.run);
        let summary = summary::of_step(algorithm, &execution, step.locked_value.as_ref());
        Self {
            locked: step.locked_value.clone().map(Datum::Int),
            ..Self::new(algorithm, &step.run, &execution, summary)
        }
    }

    fn new(algorithm: &Algorithm, run: &Run, execution: &Execution, summary: String) -> Self {
        let params = run.instance.params.iter().cloned().map(Datum::Int);
        let phases = (0..execution.phases.len()).map(|phase| {
            let coordinators = run.phases[phase].coordinators.iter().copied().map(Name);
            let rounds = 0..execution.phases[phase].rounds.len();
            let rounds = rounds.map(|round| round_story(algorithm, run, execution, phase, round));
            PhaseStory {
                phase: Datum::Int(execution.states[phase].phase.clone()),
                good: false,
                coordinators: by_process(coordinators),
                rounds: rounds.collect(),
            }
        });
        let phases = phases.collect_vec();
        Self {
            summary,
            reachable: execution.reachable,
            n: run.instance.n,
            params: algorithm.params.iter().cloned().zip(params).collect(),
            locked: None,
            inputs_matter: inputs_matter(algorithm),
            declarations: (algorithm.vars.iter().map(|var| var.span).reduce(Span::to))
                .unwrap_or_default(),
            start: by_process(start_records(algorithm, run, execution)),
            telling_rounds: phases.iter().map(|phase| phase.rounds.len()).sum(),
            phases,
        }
    }

    /// The rounds that make the story's point, each with its phase and its place in that phase.
    pub(super) fn told(&self) -> impl Iterator<Item = (&PhaseStory, usize, &RoundStory)> {
        let rounds = self.phases.iter().flat_map(|phase| {
            let rounds = phase.rounds.iter().enumerate();
            rounds.map(move |(index, round)| (phase, index, round))
        });
        rounds.take(self.telling_rounds)
    }

    /// `n = 5, alpha = 1`.
    pub(super) fn setting(&self) -> String {
        let params = self.params.iter();
        let params = params.map(|(name, value)| format!(", {name} = {value}"));
        let locked = self.locked.iter().map(|v| format!(", locked value {v}"));
        format!("n = {}{}", self.n, params.chain(locked).join(""))
    }
}

impl TurnStory {
    /// What changed, apart from the decision, in short phrases.
    pub fn changes(&self) -> Vec<String> {
        let phrases = self.changed.iter().filter_map(|name| match name.as_str() {
            "decision" => None,
            "blocked" => Some("blocks".into()),
            _ => Some(format!("{name} := {}", self.state[name])),
        });
        phrases.collect()
    }
}

fn by_process<T>(items: impl IntoIterator<Item = T>) -> IndexMap<Name, T> {
    (0..).map(Name).zip(items).collect()
}

/// Only the inputs, if an initialiser is undefined.
pub(super) fn start_records(
    algorithm: &Algorithm,
    run: &Run,
    execution: &Execution,
) -> Vec<Record> {
    match (execution.states.first(), &run.start) {
        (Some(state), _) => (state.processes.iter())
            .map(|own| state_record(algorithm, own))
            .collect(),
        (None, Start::Inputs(inputs)) => (inputs.iter())
            .map(|input| Record::from([("input".into(), Datum::Int(input.clone()))]))
            .collect(),
        (None, Start::Assumed(_)) => Vec::new(),
    }
}

fn round_story(
    algorithm: &Algorithm,
    run: &Run,
    execution: &Execution,
    phase: usize,
    index: usize,
) -> RoundStory {
    let round = &algorithm.rounds[index];
    let record = &execution.phases[phase].rounds[index];
    let statements = round.statements();
    let turn_story = |(me, turn): (Process, &Turn)| {
        let (before, effects) = (&execution.before(phase, index)[me], &record.effects[me]);
        let (old, state) = (
            state_record(algorithm, before),
            state_record(algorithm, &record.after[me]),
        );
        let changed = state.keys().filter(|&name| old[name] != state[name]);
        let addressed = (0..run.instance.n).filter(|&sender| {
            let is_for_me = record.sent[sender].as_ref().is_some_and(|m| m.is_for(me));
            record.delivered && (is_for_me || turn.corrupted.contains_key(&sender))
        });
        let (received, lost) = (addressed.map(Name)).partition(|q| turn.heard.contains(&q.0));
        let corrupted = turn.corrupted.iter().filter(|_| record.delivered);
        let moment = Moment {
            phase,
            round: index,
            process: me,
        };
        let picks_matter = execution.picks_matter(algorithm, run, moment);
        let open_picks = (effects.picks.iter()).filter(|pick| picks_matter && pick.options > 1);
        let choices = open_picks.cartesian_product(&statements);
        let choices = choices.filter_map(|(pick, statement)| match &statement.kind {
            StmtKind::IfSome { site, name, .. } if *site == pick.site => {
                Some(format!("takes {name} from {}", Name(pick.taken)))
            }
            StmtKind::Either { site, .. } if *site == pick.site => {
                let line = branch_line(&algorithm.source, statement.span, pick.taken);
                Some(format!("takes branch {} (line {line})", pick.taken + 1))
            }
            _ => None,
        });
        let suspected = effects.suspected.iter().copied().map(Name);
        TurnStory {
            sent: record.sent[me].as_ref().map(|message| Sent {
                to: message.to.map(Name),
                fields: message_record(algorithm, round, &message.fields),
            }),
            heard: turn.heard.iter().copied().map(Name).collect(),
            received,
            lost,
            corrupted: corrupted
                .map(|(&sender, fields)| (Name(sender), message_record(algorithm, round, fields)))
                .collect(),
            suspected: suspected.sorted().dedup().collect(),
            decided: effects.decided.iter().cloned().map(Datum::Int).collect(),
            error: (effects.error).map(|error| summary::of_undefined(algorithm, error)),
            changed: changed.cloned().collect(),
            state,
            was_blocked: before.blocked,
            choices: choices.collect(),
        }
    };
    let turns = run.phases[phase].rounds[index].iter().enumerate();
    RoundStory {
        round: round.name.clone(),
        processes: by_process(turns.map(turn_story)),
        span: round.span,
    }
}

/// The line of the brace that opens a branch of an `either`. An empty branch has nothing else.
fn branch_line(source: &Source, either: Span, branch: usize) -> usize {
    let first = source.line(either);
    let (mut depth, mut openings) = (0, Vec::new());
    for (line, text) in (first..).zip(source.slice(either).lines()) {
        for character in text.chars().take_while(|&it| it != '#') {
            if character == '{' && depth == 0 {
                openings.push(line);
            }
            depth += i32::from(character == '{') - i32::from(character == '}');
        }
    }
    openings.get(branch).copied().unwrap_or(first)
}
