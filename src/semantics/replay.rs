//! A saved run against an algorithm that may have been edited: where the two part.

use itertools::Itertools;

use super::conform::{Departure, coordinator_by_rotation};
use super::execute::{Execution, execute_prefix};
use super::retrace::retrace;
use super::run::{Faulty, Instance, PhaseChoices, Process, ProcessState, Run, Start, Turn};
use super::step::Effects;
use super::ways::Moment;
use crate::lang::{Algorithm, Int, Round};

/// A saved run, in whatever format. Its moments count its own rounds, not the algorithm's.
pub(crate) trait Recording {
    fn inputs(&self) -> &[Int];

    fn faulty(&self) -> Faulty;

    fn phases(&self) -> usize;

    /// The names of the rounds of each phase.
    fn rounds(&self) -> Vec<&str>;

    fn variables(&self) -> Vec<&str>;

    /// Empty if it has none.
    fn coordinators(&self, phase: usize) -> &[Process];

    /// The saved choices as a turn in `round`, or why they do not fit it.
    fn turn(&self, algorithm: &Algorithm, round: &Round, moment: Moment) -> Result<Turn, String>;

    /// In words. There is no state if some initialiser is undefined.
    fn differences_at_start(
        &self,
        algorithm: &Algorithm,
        process: Process,
        own: Option<&ProcessState>,
        failed: bool,
    ) -> Vec<String>;

    /// In words: how the outcome of a turn differs from the saved one.
    fn differences(
        &self,
        algorithm: &Algorithm,
        moment: Moment,
        own: &ProcessState,
        effects: &Effects,
    ) -> Vec<String>;
}

pub(crate) struct Replay {
    /// The trace's inputs and deliveries, for as many phases as the algorithm allows them.
    pub run: Run,
    pub execution: Execution,
    /// The first place where a process fares otherwise than in the trace.
    pub difference: Option<Departure>,
    /// What in the trace the algorithm does not allow. The run ends before that phase.
    pub refusal: Option<Departure>,
    /// What was left out or filled in, because only one of the two has it.
    pub notes: Vec<String>,
}

pub(crate) fn replay(algorithm: &Algorithm, params: Vec<Int>, trace: &dyn Recording) -> Replay {
    let mut run = Run {
        instance: Instance {
            n: trace.inputs().len(),
            params,
        },
        start: Start::Inputs(trace.inputs().to_vec()),
        faulty: trace.faulty(),
        phases: Vec::new(),
    };
    let pairing = Pairing::new(algorithm, trace);
    let mut unfit = None;
    for phase in 0..trace.phases() {
        match pairing.choices(phase, &run) {
            Ok(choices) => run.phases.push(choices),
            Err(departure) => {
                unfit = Some(departure);
                break;
            }
        }
    }
    let mut run = retrace(algorithm, run, |moment, own, effects| {
        pairing.differences(moment, own, effects).len()
    });
    let (execution, refusal) = execute_prefix(algorithm, &run);
    run.phases.truncate(execution.phases.len());
    Replay {
        difference: pairing.first_difference(&execution),
        refusal: refusal.or(unfit),
        notes: pairing.notes(),
        run,
        execution,
    }
}

struct Pairing<'a> {
    algorithm: &'a Algorithm,
    trace: &'a dyn Recording,
    /// For each of the algorithm's rounds, its place in a phase of the trace.
    rounds: Vec<Option<usize>>,
}

impl<'a> Pairing<'a> {
    /// Rounds pair by name, and a renamed one by its place.
    fn new(algorithm: &'a Algorithm, trace: &'a dyn Recording) -> Self {
        let saved = trace.rounds();
        let is_gone = |saved: &&str| algorithm.rounds.iter().all(|it| it.name != *saved);
        let rounds = algorithm.rounds.iter().enumerate().map(|(place, round)| {
            let by_name = saved.iter().position(|&name| name == round.name);
            by_name.or(saved.get(place).is_some_and(is_gone).then_some(place))
        });
        Self {
            algorithm,
            trace,
            rounds: rounds.collect(),
        }
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.trace.phases() > 0 {
            let saved = self.trace.rounds();
            for (round, place) in self.algorithm.rounds.iter().zip(&self.rounds) {
                let name = &round.name;
                notes.extend(match place.map(|place| saved[place]) {
                    None => Some(format!(
                        "the trace has no round `{name}`, so it loses nothing"
                    )),
                    Some(old) if old != name => {
                        Some(format!("the trace's round `{old}` stands for `{name}`"))
                    }
                    Some(_) => None,
                });
            }
            let unused = (0..saved.len()).filter(|&place| !self.rounds.contains(&Some(place)));
            let unused = unused.map(|place| saved[place]);
            notes.extend(
                unused.map(|name| format!("the file has no round `{name}`, so it is left out")),
            );
            if self.algorithm.coordinator.is_some() && self.trace.coordinators(0).is_empty() {
                notes.push("the trace has no coordinators, so they rotate".into());
            }
        }
        let is_gone = |name: &&str| self.algorithm.vars.iter().all(|var| var.name != *name);
        let gone = self
            .trace
            .variables()
            .into_iter()
            .filter(is_gone)
            .join("`, `");
        if !gone.is_empty() {
            notes.push(format!(
                "only the trace has `{gone}`, so that is not compared"
            ));
        }
        notes
    }

    fn choices(&self, phase: usize, run: &Run) -> Result<PhaseChoices, Departure> {
        let (algorithm, n) = (self.algorithm, self.trace.inputs().len());
        let coordinators = match (algorithm.coordinator, self.trace.coordinators(phase)) {
            (None, _) => Vec::new(),
            (Some(_), []) => vec![coordinator_by_rotation(&Int::from(phase + 1), n); n],
            (Some(_), saved) => saved.to_vec(),
        };
        let turn = |round: usize, process| {
            let moment = Moment {
                phase,
                round,
                process,
            };
            let Some(saved) = self.paired(moment) else {
                return Ok(Turn {
                    heard: run.honest(),
                    ..Turn::default()
                });
            };
            let turn = self.trace.turn(algorithm, &algorithm.rounds[round], saved);
            turn.map_err(|reason| self.departure(moment, reason))
        };
        let turns = |round| {
            (0..n)
                .map(|process| turn(round, process))
                .collect::<Result<_, _>>()
        };
        Ok(PhaseChoices {
            coordinators,
            rounds: (0..self.rounds.len()).map(turns).try_collect()?,
        })
    }

    /// The trace's moment for one of the algorithm's.
    fn paired(&self, moment: Moment) -> Option<Moment> {
        self.rounds[moment.round].map(|round| Moment { round, ..moment })
    }

    fn departure(&self, moment: Moment, reason: String) -> Departure {
        let round = &self.algorithm.rounds[moment.round];
        Departure {
            phase: Some((moment.phase + 1).into()),
            round: Some(round.name.clone()),
            process: Some(moment.process),
            reason,
            span: Some(round.span),
        }
    }

    fn differences(&self, moment: Moment, own: &ProcessState, effects: &Effects) -> Vec<String> {
        let compare = |saved| self.trace.differences(self.algorithm, saved, own, effects);
        self.paired(moment).map(compare).unwrap_or_default()
    }

    fn first_difference(&self, execution: &Execution) -> Option<Departure> {
        let error = execution.error.filter(|error| error.round.is_none());
        let start = execution.states.first();
        for process in 0..self.trace.inputs().len() {
            let own = start.map(|state| &state.processes[process]);
            let failed = error.is_some_and(|error| error.process == process);
            let found = (self.trace).differences_at_start(self.algorithm, process, own, failed);
            if !found.is_empty() && (error.is_some() || start.is_some()) {
                return Some(Departure {
                    process: Some(process),
                    ..Departure::new(format!("at the start, {}", found.join("; ")))
                });
            }
        }
        for (phase, record) in execution.phases.iter().enumerate() {
            for (round, record) in record.rounds.iter().enumerate() {
                for (process, (own, effects)) in
                    record.after.iter().zip(&record.effects).enumerate()
                {
                    let moment = Moment {
                        phase,
                        round,
                        process,
                    };
                    let found = self.differences(moment, own, effects);
                    if !found.is_empty() {
                        return Some(self.departure(moment, found.join("; ")));
                    }
                }
            }
        }
        None
    }
}
