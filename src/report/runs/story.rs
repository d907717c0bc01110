//! What happens in a run, in the file's own names. The text and the page are drawn from it,
//! and it is the JSON form of a run.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use super::datum::{
    Datum, Evidence, FaultName, Name, Record, bracketed, by_process, listed, state_record,
};
use super::summary;
use super::turn::TurnStory;
use crate::driver::FailedStep;
use crate::lang::{Algorithm, Property, Span};
use crate::semantics::{
    Execution, Fault, Moment, Process, Run, Start, Violation, execute_prefix, inputs_matter,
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
    /// `None` if the file has no `faults`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) faulty: Option<IndexMap<Name, FaultName>>,
    /// Those that have crashed in an assumed state.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) crashed: Vec<Name>,
    /// Those that exist in an assumed state.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) certificates: Vec<Evidence>,
    pub(super) start: IndexMap<Name, Record>,
    pub(super) phases: Vec<PhaseStory>,
    /// The rounds, counted over all phases, that it takes to make the story's point.
    #[serde(skip)]
    pub(super) telling_rounds: usize,
    #[serde(skip)]
    pub(super) inputs_matter: bool,
    /// Its point is a formula, which may read the variables of a Byzantine process too.
    #[serde(skip)]
    pub(super) is_about_state: bool,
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub certified: Vec<Signing>,
    #[serde(skip)]
    pub span: Span,
}

/// A certificate that comes to exist.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Signing {
    #[serde(flatten)]
    pub evidence: Evidence,
    /// Those that sent its content, and all Byzantine processes.
    pub signers: Vec<Name>,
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
            Violation::Error { error, .. } => story.is_about_state = error.round.is_none(),
            Violation::Formula { .. } => story.is_about_state = true,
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
        let faulty = run.faulty.iter();
        let faulty = faulty.map(|(&process, &fault)| (Name(process), FaultName(fault)));
        let first = execution.states.first();
        let processes = first.iter().flat_map(|state| &state.processes);
        let certificates = first.iter().flat_map(|state| &state.certificates);
        Self {
            faulty: algorithm.faults.exist().then(|| faulty.collect()),
            crashed: processes.positions(|own| own.crashed).map(Name).collect(),
            certificates: certificates.map(|it| Evidence::of(algorithm, it)).collect(),
            is_about_state: !execution.reachable,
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

    pub(super) fn with_fault(&self, fault: Fault) -> Vec<Name> {
        let faulty = self.faulty.iter().flatten();
        let those = faulty.filter_map(|(&name, own)| (own.0 == fault).then_some(name));
        those.collect()
    }

    /// Who is faulty, and what else the first state holds beside the variables, in phrases.
    pub(super) fn circumstances(&self) -> Vec<String> {
        let mut alive = self.with_fault(Fault::Crash);
        alive.retain(|name| !self.crashed.contains(name));
        let groups = [
            (
                self.with_fault(Fault::Byzantine),
                ["is Byzantine", "are Byzantine"],
            ),
            (alive, ["may crash"; 2]),
            (self.crashed.clone(), ["has crashed", "have crashed"]),
        ];
        let groups = groups.into_iter().filter(|(names, _)| !names.is_empty());
        let faults = groups.map(|(names, verb)| {
            format!("{} {}", listed(&names), verb[usize::from(names.len() > 1)])
        });
        let is_flawless = self.faulty.as_ref().is_some_and(IndexMap::is_empty);
        faults
            .chain(is_flawless.then(|| "nobody is faulty".into()))
            .chain(self.certificates.iter().map(|it| format!("{it} exists")))
            .collect()
    }

    /// `n = 5, alpha = 1`.
    pub(super) fn setting(&self) -> String {
        let params = self.params.iter();
        let params = params.map(|(name, value)| format!(", {name} = {value}"));
        let locked = self.locked.iter().map(|v| format!(", locked value {v}"));
        format!("n = {}{}", self.n, params.chain(locked).join(""))
    }
}

impl RoundStory {
    /// What a liar tells whom: each content once, with its receivers.
    pub fn lies_of(&self, liar: Name) -> Vec<(String, Vec<Name>)> {
        let mut told = IndexMap::<_, Vec<Name>>::new();
        for (&receiver, turn) in &self.processes {
            if let Some(fields) = turn.lies.get(&liar) {
                told.entry(bracketed(fields)).or_default().push(receiver);
            }
        }
        told.into_iter().collect()
    }

    /// The certificates that come to exist, in phrases.
    pub fn signings(&self) -> impl Iterator<Item = String> {
        let all = self.certified.iter();
        all.map(|it| format!("{} exists (signers {})", it.evidence, listed(&it.signers)))
    }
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
    let turns = (0..run.instance.n).map(|process| {
        let moment = Moment {
            phase,
            round: index,
            process,
        };
        TurnStory::of(algorithm, run, execution, moment)
    });
    let certified = record.certified.iter().map(|certified| {
        let signs = |&process: &Process| {
            let sent = record.sent[process].as_ref();
            record.after[process].is_byzantine()
                || sent.is_some_and(|it| it.fields[..] == certified.fields)
        };
        Signing {
            evidence: Evidence::of(algorithm, certified),
            signers: (0..run.instance.n).filter(signs).map(Name).collect(),
        }
    });
    RoundStory {
        round: round.name.clone(),
        processes: by_process(turns),
        certified: certified.collect(),
        span: round.span,
    }
}
