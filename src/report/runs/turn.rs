//! What happens to one process in one round, in the file's own names.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use super::datum::{Datum, Evidence, Name, Record, bracketed, message_record, names, state_record};
use super::summary;
use crate::lang::{Algorithm, Expr, ExprKind, Source, Span, Stmt, StmtKind};
use crate::semantics::{Execution, Moment, Process, ProcessState, Run, Turn, Value};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct TurnStory {
    pub sent: Option<Sent>,
    /// The heard-of set.
    pub heard: Vec<Name>,
    /// The senders of the messages in the inbox. A process that runs no statement has none.
    pub received: Vec<Name>,
    /// The senders of messages to this process that it would have read, had they arrived.
    pub lost: Vec<Name>,
    pub corrupted: IndexMap<Name, Record>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub lies: IndexMap<Name, Record>,
    /// The certificates in the messages that it took with an `if some`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub used: Vec<Use>,
    pub suspected: Vec<Name>,
    pub decided: Vec<Datum>,
    pub error: Option<String>,
    /// At the end of the round.
    pub state: Record,
    /// The entries of `state` that differ from the start of the round.
    pub changed: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idle: Option<Idle>,
    /// What it chose, in words, if that made a difference.
    #[serde(skip)]
    pub choices: Vec<String>,
}

/// Why a process runs no statement in a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Idle {
    Byzantine,
    /// In this round, after it has sent.
    Crashes,
    Crashed,
    Blocked,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Sent {
    /// `None` is to all.
    pub to: Option<Name>,
    pub fields: Record,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Use {
    #[serde(flatten)]
    pub evidence: Evidence,
    pub from: Name,
}

impl Idle {
    fn of(before: &ProcessState, turn: &Turn) -> Option<Self> {
        let reasons = [
            (before.is_byzantine(), Self::Byzantine),
            (turn.crashes, Self::Crashes),
            (before.crashed, Self::Crashed),
            (before.blocked, Self::Blocked),
        ];
        (reasons.into_iter()).find_map(|(applies, reason)| applies.then_some(reason))
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Byzantine => "(Byzantine)",
            Self::Crashes => "CRASHES",
            Self::Crashed => "(crashed)",
            Self::Blocked => "(blocked)",
        }
    }
}

impl TurnStory {
    pub fn of(algorithm: &Algorithm, run: &Run, execution: &Execution, moment: Moment) -> Self {
        let (me, round) = (moment.process, &algorithm.rounds[moment.round]);
        let record = &execution.phases[moment.phase].rounds[moment.round];
        let turn = &run.phases[moment.phase].rounds[moment.round][me];
        let before = &execution.before(moment.phase, moment.round)[me];
        let (effects, reads) = (&record.effects[me], record.delivered && before.runs(turn));
        let [old, state] = [before, &record.after[me]].map(|own| state_record(algorithm, own));
        let changed = state.keys().filter(|&name| old[name] != state[name]);

        let inbox = turn.inbox(me, &record.sent).filter(|_| reads);
        let inbox: BTreeMap<Process, &[Value]> = inbox.collect();
        let addressed =
            (record.sent.iter()).positions(|it| it.as_ref().is_some_and(|m| m.is_for(me)));
        let lost = addressed.filter(|sender| reads && !inbox.contains_key(sender));
        let arrived = |sender: &Process| {
            let fields = message_record(algorithm, round.fields(), inbox.get(sender)?);
            Some((Name(*sender), fields))
        };
        let lies = (turn.lies.keys()).filter(|liar| !turn.corrupted.contains_key(liar));

        let picks_matter = execution.picks_matter(algorithm, run, moment);
        let (mut choices, mut used) = (Vec::new(), Vec::new());
        for (pick, statement) in effects.picks.iter().cartesian_product(round.statements()) {
            let words = match &statement.kind {
                StmtKind::IfSome { site, name, .. } if *site == pick.site => {
                    let (from, fields) = (Name(pick.taken), inbox[&pick.taken]);
                    let held = fields.iter().filter_map(Value::certificate);
                    let held = held.map(|it| Evidence::of(algorithm, it));
                    used.extend(held.map(|evidence| Use { evidence, from }));
                    match certifies(statement) {
                        true => format!(
                            "takes {name} for {}",
                            bracketed(&message_record(algorithm, round.fields(), fields))
                        ),
                        false => format!("takes {name} from {from}"),
                    }
                }
                StmtKind::Either { site, .. } if *site == pick.site => {
                    let line = branch_line(&algorithm.source, statement.span, pick.taken);
                    format!("takes branch {} (line {line})", pick.taken + 1)
                }
                _ => continue,
            };
            choices.extend((picks_matter && pick.options > 1).then_some(words));
        }
        for ((taken, value), statement) in
            effects.values.iter().cartesian_product(round.statements())
        {
            if matches!(statement.kind, StmtKind::Any { site, .. } if site == *taken) {
                let line = algorithm.source.line(statement.span);
                choices.push(format!("takes value {value} (line {line})"));
            }
        }
        used.dedup();
        Self {
            sent: record.sent[me].as_ref().map(|message| Sent {
                to: message.to.map(Name),
                fields: message_record(algorithm, round.fields(), &message.fields),
            }),
            heard: names(&turn.heard),
            received: names(inbox.keys()),
            lost: lost.map(Name).collect(),
            corrupted: turn.corrupted.keys().filter_map(arrived).collect(),
            lies: lies.filter_map(arrived).collect(),
            used,
            suspected: names(effects.suspected.iter().sorted().dedup()),
            decided: effects.decided.iter().cloned().map(Datum::Int).collect(),
            error: (effects.error).map(|error| summary::of_undefined(algorithm, error)),
            changed: changed.cloned().collect(),
            state,
            idle: Idle::of(before, turn),
            choices,
        }
    }

    /// What changed, apart from the decision, in short phrases.
    pub fn changes(&self) -> Vec<String> {
        let phrases = self.changed.iter().filter_map(|name| match name.as_str() {
            "decision" => None,
            "blocked" => Some("blocks".into()),
            _ => Some(format!("{name} := {}", self.state[name])),
        });
        phrases.collect()
    }

    /// Its suspicions and choices, in short phrases.
    pub fn options_taken(&self) -> impl Iterator<Item = String> {
        let suspicions = self.suspected.iter().map(|it| format!("suspects {it}"));
        suspicions.chain(self.choices.iter().cloned())
    }
}

/// Whether an `if some` takes a certificate that the inbox makes, and not a message.
fn certifies(statement: &Stmt) -> bool {
    let own = statement.expr().into_iter().flat_map(Expr::descendants);
    let first = statement.blocks().into_iter().take(1).flatten();
    let within = first.filter_map(Stmt::expr).flat_map(Expr::descendants);
    (own.chain(within)).any(|part| matches!(part.kind, ExprKind::Certify(_)))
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
