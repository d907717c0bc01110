//! Seeded random phases.

use std::cell::Cell;

use fastrand::Rng;
use smallvec::SmallVec;

use super::evaluate::World;
use super::network::Network;
use super::step::{Chooser, Message, receive, send};
use super::{Instance, PhaseChoices, Process, ProcessState, RunError, State, Turn, Value};
use crate::lang::{Algorithm, Base, Expr, Int, Round, Site, Type};

#[derive(Clone, Debug)]
pub(crate) struct PhaseOutcome {
    /// The start of the next phase; after an error, the state in which the run ended.
    pub state: State,
    /// Every `decide` that ran, in order.
    pub decided: Vec<(Process, Int)>,
    pub error: Option<RunError>,
}

/// A phase from `state` that satisfies the assumptions and `also`. `None` does not show that there is none.
pub(crate) fn random_phase(
    algorithm: &Algorithm,
    instance: &Instance,
    state: &State,
    also: Option<&Expr>,
    rng: &mut Rng,
) -> Option<(PhaseChoices, PhaseOutcome)> {
    let choices = Network::new(algorithm, instance, &state.phase, also).random(rng)?;
    let suspicion = [0.0, 0.5, 1.0, 1.0][rng.usize(..4)];
    Some(play(
        algorithm,
        instance,
        state,
        choices,
        Dice { rng, suspicion },
    ))
}

/// A phase with one coordinator and no loss, corruption or suspicion, if the assumptions and `also` allow it.
pub(crate) fn full_phase(
    algorithm: &Algorithm,
    instance: &Instance,
    state: &State,
    also: Option<&Expr>,
    rng: &mut Rng,
) -> Option<(PhaseChoices, PhaseOutcome)> {
    let choices = Network::new(algorithm, instance, &state.phase, also).full(rng)?;
    Some(play(
        algorithm,
        instance,
        state,
        choices,
        Dice {
            rng,
            suspicion: 0.0,
        },
    ))
}

/// Inputs within the file's range, mostly from two or three small values.
pub(crate) fn random_inputs(algorithm: &Algorithm, n: usize, rng: &mut Rng) -> Vec<Int> {
    let kinds = [1, 2, 2, 2, 2, 3, 3, n][rng.usize(..8)];
    let shift = usize::from(rng.u8(..4) == 0);
    (0..n)
        .map(|_| small_input(algorithm, shift + rng.usize(..kinds)))
        .collect()
}

/// The inputs in rising order from 0, or from as near to it as the range allows, and round again.
pub(super) fn small_input(algorithm: &Algorithm, rank: usize) -> Int {
    let Some((least, greatest)) = &algorithm.inputs else {
        return rank.into();
    };
    let first = if *greatest > Int::ZERO {
        least.clone().max(Int::ZERO)
    } else {
        least.clone()
    };
    let size = (greatest - least + Int::ONE).max(Int::ONE);
    least + (first - least + Int::from(rank)) % size
}

struct Dice<'a> {
    rng: &'a mut Rng,
    /// How often `suspected` answers true.
    suspicion: f32,
}

impl Chooser for Dice<'_> {
    fn pick(&mut self, _: Site, options: &[usize]) -> usize {
        options[self.rng.usize(..options.len())]
    }

    fn suspects(&mut self, _: Site, _: &[Process]) -> bool {
        self.rng.f32() < self.suspicion
    }
}

/// Runs a phase whose heard-of sets are settled, and fills in the other choices.
fn play(
    algorithm: &Algorithm,
    instance: &Instance,
    start: &State,
    mut choices: PhaseChoices,
    mut dice: Dice,
) -> (PhaseChoices, PhaseOutcome) {
    let work = Cell::default();
    let world = World {
        coordinators: &choices.coordinators,
        ..World::new(instance, &start.phase, &work)
    };
    let mut outcome = PhaseOutcome {
        state: start.clone(),
        decided: Vec::new(),
        error: None,
    };
    let mut sent: SmallVec<[Option<Message>; 8]> = SmallVec::new();
    for (index, (round, turns)) in algorithm.rounds.iter().zip(&mut choices.rounds).enumerate() {
        if algorithm.corruptible {
            let forger = Forger {
                algorithm,
                state: &outcome.state,
            };
            turns
                .iter_mut()
                .for_each(|turn| forger.fill(round, turn, dice.rng));
        }
        if outcome.error.is_some() {
            continue;
        }
        let error_at = |process, undefined| RunError {
            undefined,
            process,
            round: Some(index),
        };
        sent.clear();
        for (me, own) in outcome.state.processes.iter().enumerate() {
            match send(world, round, me, own) {
                Ok(message) => sent.push(message),
                Err(undefined) => outcome.error = outcome.error.or(Some(error_at(me, undefined))),
            }
        }
        if outcome.error.is_some() {
            continue;
        }
        for (me, (own, turn)) in outcome.state.processes.iter_mut().zip(turns).enumerate() {
            let Ok(effects) = receive(world, round, (me, own), &sent, turn, &mut dice) else {
                unreachable!("the dice pick among the options");
            };
            effects.record_choices(turn);
            outcome.error = outcome
                .error
                .or(effects.error.map(|undefined| error_at(me, undefined)));
            outcome
                .decided
                .extend(effects.decided.into_iter().map(|value| (me, value)));
        }
    }
    if outcome.error.is_none() {
        outcome.state.phase += Int::ONE;
    }
    (choices, outcome)
}

/// Makes up the fields of corrupted messages, mostly from the values in play.
struct Forger<'a> {
    algorithm: &'a Algorithm,
    state: &'a State,
}

impl Forger<'_> {
    fn fill(&self, round: &Round, turn: &mut Turn, rng: &mut Rng) {
        let Some(rule) = &round.send else { return };
        // Lies that agree are the ones that reach a threshold.
        let collude = rng.u8(..4) > 0;
        let mut previous: Option<&Vec<Value>> = None;
        for fields in turn.corrupted.values_mut() {
            *fields = match previous {
                Some(previous) if collude => previous.clone(),
                _ => rule
                    .fields
                    .iter()
                    .map(|field| self.value(field.value.ty, rng))
                    .collect(),
            };
            previous = Some(fields);
        }
    }

    fn value(&self, ty: Type, rng: &mut Rng) -> Value {
        let n = self.state.processes.len();
        if ty.optional && rng.u8(..4) == 0 {
            return Value::None;
        }
        match ty.base {
            Base::Bool => Value::Bool(rng.bool()),
            Base::Proc => Value::Proc(rng.usize(..n)),
            Base::Enum(index) => {
                Value::Constant(rng.usize(..self.algorithm.enums[index].constants.len()))
            }
            Base::Int | Base::Value => {
                let held = self.held(&self.state.processes[rng.usize(..n)], ty.base, rng);
                Value::Int(match rng.u8(..8) {
                    0 => held + Int::ONE,
                    1 => held - Int::ONE,
                    2 | 3 => rng.u8(..2).into(),
                    _ => held,
                })
            }
            Base::Certificate(_) => unreachable!("refused as unsupported"),
        }
    }

    fn held(&self, own: &ProcessState, base: Base, rng: &mut Rng) -> Int {
        let index = rng.usize(..=own.vars.len());
        match own.vars.get(index) {
            Some(Value::Int(held)) if self.algorithm.vars[index].ty.base == base => held.clone(),
            _ if base == Base::Value => own.input.clone(),
            _ => self.state.phase.clone(),
        }
    }
}
