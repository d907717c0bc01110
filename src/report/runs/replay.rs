//! A saved trace against an algorithm that may have been edited: where the two part.

use itertools::Itertools;

use super::datum::{Datum, Name, Record, state_record};
use super::story::start_records;
use super::trace::{Outcome, SavedRound, SavedTurn, Trace};
use crate::lang::{Algorithm, Int, Round};
use crate::semantics::{
    Departure, Effects, Execution, Instance, Moment, PhaseChoices, ProcessState, Run, Start, Turn,
    coordinator_by_rotation, execute_prefix, retrace,
};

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

impl Trace {
    pub fn property(&self) -> Option<&str> {
        self.property.as_deref()
    }

    pub fn param(&self, name: &str) -> Option<Int> {
        match self.params.get(name)? {
            Datum::Int(value) => Some(value.clone()),
            _ => None,
        }
    }

    pub fn replay(&self, algorithm: &Algorithm, params: Vec<Int>) -> Replay {
        let mut run = Run {
            instance: Instance {
                n: self.inputs.len(),
                params,
            },
            start: Start::Inputs(self.inputs.clone()),
            phases: Vec::new(),
        };
        let pairing = Pairing::new(algorithm, self);
        let mut unfit = None;
        for phase in 0..self.phases.len() {
            match pairing.choices(phase) {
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
            difference: pairing.first_difference(&run, &execution),
            refusal: refusal.or(unfit),
            notes: pairing.notes(),
            run,
            execution,
        }
    }
}

struct Pairing<'a> {
    algorithm: &'a Algorithm,
    trace: &'a Trace,
    /// For each of the algorithm's rounds, its place in a phase of the trace.
    rounds: Vec<Option<usize>>,
}

impl<'a> Pairing<'a> {
    /// Rounds pair by name, and a renamed one by its place.
    fn new(algorithm: &'a Algorithm, trace: &'a Trace) -> Self {
        let saved = trace.phases.first().map_or(&[][..], Vec::as_slice);
        let is_gone = |saved: &SavedRound| algorithm.rounds.iter().all(|it| it.name != saved.name);
        let rounds = algorithm.rounds.iter().enumerate().map(|(place, round)| {
            let by_name = saved.iter().position(|it| it.name == round.name);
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
        if let Some(saved) = self.trace.phases.first() {
            for (round, place) in self.algorithm.rounds.iter().zip(&self.rounds) {
                let name = &round.name;
                notes.extend(match place.map(|place| &saved[place].name) {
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
            let unused = unused.map(|place| &saved[place].name);
            notes.extend(
                unused.map(|name| format!("the file has no round `{name}`, so it is left out")),
            );
            if self.algorithm.coordinator.is_some() && saved[0].coordinators.is_empty() {
                notes.push("the trace has no coordinators, so they rotate".into());
            }
        }
        let is_gone = |name: &&String| {
            let built_in = ["input", "decision", "blocked"].contains(&name.as_str());
            !built_in && self.algorithm.vars.iter().all(|var| var.name != **name)
        };
        let gone = self.trace.start[0]
            .state
            .keys()
            .filter(is_gone)
            .join("`, `");
        if !gone.is_empty() {
            notes.push(format!(
                "only the trace has `{gone}`, so that is not compared"
            ));
        }
        notes
    }

    fn choices(&self, phase: usize) -> Result<PhaseChoices, Departure> {
        let (saved, n) = (&self.trace.phases[phase], self.trace.inputs.len());
        let coordinators = match self.algorithm.coordinator {
            None => Vec::new(),
            Some(_) if saved[0].coordinators.is_empty() => {
                vec![coordinator_by_rotation(&Int::from(phase + 1), n); n]
            }
            Some(_) => saved[0].coordinators.clone(),
        };
        let rounds = self.rounds.iter().enumerate().map(|(round, place)| {
            let Some(place) = *place else {
                return Ok(vec![Turn::hearing_all(n); n]);
            };
            let turns = saved[place]
                .turns
                .iter()
                .enumerate()
                .map(|(process, saved)| {
                    let moment = Moment {
                        phase,
                        round,
                        process,
                    };
                    let turn = self.turn(&self.algorithm.rounds[round], saved);
                    turn.map_err(|reason| self.departure(moment, reason))
                });
            turns.collect()
        });
        Ok(PhaseChoices {
            coordinators,
            rounds: rounds.try_collect()?,
        })
    }

    fn turn(&self, round: &Round, saved: &SavedTurn) -> Result<Turn, String> {
        let mut turn = saved.turn.clone();
        for (&sender, record) in &saved.corrupted {
            let fields = round.send.iter().flat_map(|rule| &rule.fields);
            let values = fields.map(|field| {
                let datum = record.get(&field.name);
                let value = datum.and_then(|it| it.value(self.algorithm, field.value.ty));
                value.ok_or_else(|| {
                    let (sender, name) = (Name(sender), &field.name);
                    format!(
                        "the corrupted message from {sender} has no `{name}` of the file's type"
                    )
                })
            });
            turn.corrupted.insert(sender, values.try_collect()?);
        }
        Ok(turn)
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
        let Some(place) = self.rounds[moment.round] else {
            return Vec::new();
        };
        let now = Outcome {
            state: state_record(self.algorithm, own),
            decided: effects.decided.to_vec(),
            failed: effects.error.is_some(),
        };
        let saved = &self.trace.phases[moment.phase][place].turns[moment.process];
        differences(&now, &saved.outcome)
    }

    fn first_difference(&self, run: &Run, execution: &Execution) -> Option<Departure> {
        let error = execution.error.filter(|error| error.round.is_none());
        let starts = start_records(self.algorithm, run, execution).into_iter();
        for (process, (state, saved)) in starts.zip(&self.trace.start).enumerate() {
            let now = Outcome {
                state,
                decided: Vec::new(),
                failed: error.is_some_and(|error| error.process == process),
            };
            let found = differences(&now, saved);
            if !found.is_empty() && (error.is_some() || !execution.states.is_empty()) {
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

fn differences(now: &Outcome, saved: &Outcome) -> Vec<String> {
    let mut found = Vec::new();
    match (now.failed, saved.failed) {
        (true, false) => {
            found.push("it meets a `defined` error that the trace does not have".into())
        }
        (false, true) => found.push("it does not meet the trace's `defined` error".into()),
        _ => {}
    }
    let values = |decided: &[Int]| match decided {
        [] => "nothing".to_owned(),
        _ => decided.iter().join(" and "),
    };
    if now.decided != saved.decided {
        let (now, saved) = (values(&now.decided), values(&saved.decided));
        found.push(format!("it decides {now}, and in the trace {saved}"));
    }
    let is_blocked = |state: &Record| state.get("blocked") == Some(&Datum::Bool(true));
    match (is_blocked(&now.state), is_blocked(&saved.state)) {
        (true, false) => found.push("it blocks, and in the trace it goes on".into()),
        (false, true) => found.push("it goes on, and in the trace it blocks".into()),
        _ => {}
    }
    for (name, datum) in &now.state {
        if let Some(old) = saved.state.get(name).filter(|&old| old != datum)
            && !["decision", "blocked"].contains(&name.as_str())
        {
            found.push(format!("{name} is {datum}, and in the trace {old}"));
        }
    }
    found
}
