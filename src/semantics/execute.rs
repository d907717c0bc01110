//! Follows a run, refusing whatever the file does not allow, and records what happens.

use std::cell::Cell;

use super::conform::{Departure, check_assumed, check_assumptions, check_phase, check_start};
use super::evaluate::{Evaluator, Locals, Undefined};
use super::faults::{check_faults, check_faulty};
use super::formula::truth;
use super::literals::small_input;
use super::step::{Chooser, Effects, Message, RefusedPick, Taken, is_consistent, receive, send};
use super::world::World;
use super::{Certificates, Faulty, Instance, Process, ProcessState, Run, Start, State, Turn};
use crate::lang::{Algorithm, Expr, Int, Site};

/// All that follows from a [`Run`].
#[derive(Clone, Debug)]
pub(crate) struct Execution {
    pub instance: Instance,
    /// It starts from an initial state, not from an assumed one.
    pub reachable: bool,
    /// The state at the start and after each complete phase. Empty if an initialiser is undefined.
    pub states: Vec<State>,
    /// The last is incomplete if the run ends in an error; the run's later phases are ignored.
    pub phases: Vec<PhaseRecord>,
    /// The first error of the last round.
    pub error: Option<RunError>,
    pub(super) work: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct PhaseRecord {
    pub rounds: Vec<RoundRecord>,
    /// Whether the phase satisfies each of the file's good phases.
    pub good: Vec<bool>,
}

/// Each field is indexed by process.
#[derive(Clone, Debug)]
pub(crate) struct RoundRecord {
    pub sent: Vec<Option<Message>>,
    pub effects: Vec<Effects>,
    pub after: Vec<ProcessState>,
    /// False if an error in a `send` ended the run first.
    pub delivered: bool,
    /// The certificates that come to exist through `sent`.
    pub certified: Certificates,
}

/// A `defined` error, which ends a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RunError {
    pub undefined: Undefined,
    pub process: Process,
    /// `None` in an initialiser.
    pub round: Option<usize>,
}

pub(crate) fn initial_state(
    algorithm: &Algorithm,
    instance: &Instance,
    inputs: &[Int],
    faulty: &Faulty,
) -> Result<State, RunError> {
    let (first_phase, work) = (Int::ONE, Cell::default());
    let world = World::new(algorithm, instance, &first_phase, &work);
    let mut processes = Vec::with_capacity(inputs.len());
    for (process, input) in inputs.iter().enumerate() {
        let mut own = ProcessState {
            vars: Vec::with_capacity(algorithm.vars.len()),
            input: input.clone(),
            decision: None,
            blocked: false,
            fault: faulty.get(&process).copied(),
            crashed: false,
        };
        for var in &algorithm.vars {
            let value = Evaluator::new(world, &mut Locals::new())
                .run_by(process, &own)
                .value(&var.init);
            own.vars.push(value.map_err(|undefined| RunError {
                undefined,
                process,
                round: None,
            })?);
        }
        processes.push(own);
    }
    Ok(State {
        phase: Int::ONE,
        processes,
        certificates: Certificates::new(),
    })
}

pub(crate) fn execute(algorithm: &Algorithm, run: &Run) -> Result<Execution, Departure> {
    match execute_prefix(algorithm, run) {
        (execution, None) => Ok(execution),
        (_, Some(departure)) => Err(departure),
    }
}

/// Executes the phases before the first that departs from the algorithm, if one does.
pub(crate) fn execute_prefix(algorithm: &Algorithm, run: &Run) -> (Execution, Option<Departure>) {
    let mut execution = Execution {
        instance: run.instance.clone(),
        reachable: matches!(run.start, Start::Inputs(_)),
        states: Vec::new(),
        phases: Vec::new(),
        error: None,
        work: 0,
    };
    let work = Cell::default();
    let departure = execution.follow(algorithm, run, &work).err();
    execution.work = work.get();
    (execution, departure)
}

impl Execution {
    fn follow(
        &mut self,
        algorithm: &Algorithm,
        run: &Run,
        work: &Cell<u64>,
    ) -> Result<(), Departure> {
        check_start(algorithm, run)?;
        check_faulty(algorithm, &run.instance, &run.faulty)?;
        match &run.start {
            Start::Assumed(state) => self.states.push(state.clone()),
            Start::Inputs(inputs) => {
                check_initially(algorithm, &run.instance, inputs, &run.faulty)?;
                match initial_state(algorithm, &run.instance, inputs, &run.faulty) {
                    Ok(state) => self.states.push(state),
                    Err(error) => self.error = Some(error),
                }
            }
        }
        for choices in &run.phases {
            let Some(state) = self.states.last().filter(|_| self.error.is_none()).cloned() else {
                break;
            };
            let world = World::of_state(algorithm, &run.instance, &state, work);
            check_phase(world, run, choices)
                .and_then(|()| self.follow_phase(world.under(choices), state.clone()))
                .map_err(|departure| Departure {
                    phase: Some(state.phase.clone()),
                    ..departure
                })?;
        }
        Ok(())
    }

    fn follow_phase(&mut self, world: World, mut state: State) -> Result<(), Departure> {
        let algorithm = world.algorithm;
        let (mut rounds, mut error) = (Vec::with_capacity(algorithm.rounds.len()), None);
        // A round that nobody runs is consistent.
        let mut consistent = vec![true; algorithm.rounds.len()];
        for (index, turns) in world.rounds.iter().enumerate() {
            let world = world.holding(&state);
            let record = follow_round(world, index, turns)?;
            let mut errors = record.effects.iter().enumerate();
            error = errors.find_map(|(process, effects)| {
                Some(RunError {
                    undefined: effects.error?,
                    process,
                    round: Some(index),
                })
            });
            consistent[index] =
                !record.delivered || is_consistent(&state.processes, &record.sent, turns);
            state.certificates.extend(record.certified.iter().cloned());
            state.processes.clone_from(&record.after);
            rounds.push(record);
            if error.is_some() {
                break;
            }
        }
        let world = World {
            consistent: Some(&consistent),
            ..world
        };
        let mut assumed = algorithm
            .assumptions
            .iter()
            .flat_map(Expr::consistent_rounds);
        if assumed.any(|round| !consistent[round]) {
            check_assumptions(world)?;
        }
        let good = algorithm.good_phases.iter();
        let good = good
            .map(|good| truth(world, &good.formula, None) == Ok(true))
            .collect();
        self.phases.push(PhaseRecord { rounds, good });
        self.error = error;
        if error.is_none() {
            state.phase += Int::ONE;
            self.states.push(state);
        }
        Ok(())
    }

    /// The processes as they enter a round of the `phase`th phase of the run, counted from 0.
    pub fn before(&self, phase: usize, round: usize) -> &[ProcessState] {
        match round.checked_sub(1) {
            Some(previous) => &self.phases[phase].rounds[previous].after,
            None => &self.states[phase].processes,
        }
    }
}

/// A state for the conditions to be judged in, and those that say something there. Without an
/// initial state, these are the ones that read no variable.
pub(super) fn initial_conditions<'a>(
    algorithm: &'a Algorithm,
    instance: &Instance,
    inputs: &[Int],
    faulty: &Faulty,
) -> (State, Vec<&'a Expr>) {
    let all = algorithm.initially.iter();
    if let Ok(state) = initial_state(algorithm, instance, inputs, faulty) {
        return (state, all.collect());
    }
    let processes = inputs
        .iter()
        .enumerate()
        .map(|(process, input)| ProcessState {
            vars: Vec::new(),
            input: input.clone(),
            decision: None,
            blocked: false,
            fault: faulty.get(&process).copied(),
            crashed: false,
        });
    let state = State {
        phase: Int::ONE,
        processes: processes.collect(),
        certificates: Certificates::new(),
    };
    (state, all.filter(|it| !it.reads_variables()).collect())
}

pub(super) fn check_initially(
    algorithm: &Algorithm,
    instance: &Instance,
    inputs: &[Int],
    faulty: &Faulty,
) -> Result<(), Departure> {
    if algorithm.initially.is_empty() {
        return Ok(());
    }
    let ((state, conditions), work) = (
        initial_conditions(algorithm, instance, inputs, faulty),
        Cell::default(),
    );
    let world = World::of_state(algorithm, instance, &state, &work);
    check_assumed(world, "initial condition", conditions)
}

/// `world` holds the state in which the round starts.
fn follow_round(world: World, index: usize, turns: &[Turn]) -> Result<RoundRecord, Departure> {
    let round = &world.algorithm.rounds[index];
    let mut processes = world.processes.to_vec();
    let mut effects = vec![Effects::default(); processes.len()];
    let mut sent = Vec::with_capacity(processes.len());
    for (me, own) in processes.iter().enumerate() {
        let message = send(world, round, me, own);
        effects[me].error = message.as_ref().err().copied();
        sent.push(message.unwrap_or(None));
    }
    let delivered = effects.iter().all(|effects| effects.error.is_none());
    for me in 0..turns.len() {
        check_faults(world, turns, me, delivered)
            .map_err(|reason| Departure::new(reason).in_round(round).at(me))?;
    }
    if delivered {
        for (me, (own, turn)) in processes.iter_mut().zip(turns).enumerate() {
            effects[me] = receive(world, round, (me, own), &sent, turn, &mut Recorded(turn))
                .map_err(|pick| refusal(world.algorithm, &pick).in_round(round).at(me))?;
        }
    }
    Ok(RoundRecord {
        certified: world.certified_by(index, &sent),
        sent,
        effects,
        after: processes,
        delivered,
    })
}

fn refusal(algorithm: &Algorithm, pick: &RefusedPick) -> Departure {
    let line = algorithm.source.line(pick.span);
    let reason = match &pick.taken {
        Taken::Branch(branch) => {
            let branch = branch.saturating_add(1);
            format!("the `either` on line {line} has no branch {branch}")
        }
        Taken::Sender(sender) => {
            let sender = sender.saturating_add(1);
            format!("the `if some` on line {line} cannot take a message from p{sender}")
        }
        Taken::Value(value) => {
            format!("the `any value` on line {line} cannot be {value}, which is outside `inputs`")
        }
    };
    Departure::new(reason).against(pick.span)
}

pub(super) struct Recorded<'a>(pub &'a Turn);

impl Chooser for Recorded<'_> {
    fn pick(&mut self, site: Site, options: &[usize]) -> usize {
        self.0.picks.get(&site).copied().unwrap_or(options[0])
    }

    fn value(&mut self, site: Site, world: World) -> Int {
        let recorded = self.0.values.get(&site).cloned();
        recorded.unwrap_or_else(|| small_input(world.algorithm, 0))
    }

    fn suspects(&mut self, site: Site, bound: &[Process]) -> bool {
        self.0.suspicions.contains(&(site, bound.to_vec()))
    }
}
