//! Fits a saved run's choices to an algorithm that may have been edited since.

use std::cell::Cell;

use itertools::Itertools;

use super::conform::check_phase;
use super::execute::Recorded;
use super::literals::{named_values, small_input};
use super::step::{Effects, receive, send};
use super::ways::{MAX_WAYS, Moment, ways};
use super::world::World;
use super::{ProcessState, Run, State, Value, execute_prefix};
use crate::lang::{Algorithm, Int};

/// Keeps the inputs, coordinators and deliveries of `run`. Of the picks, values and suspicions open to each
/// process it takes those with the least `distance`, and the run's own if they do as well as any.
pub(crate) fn retrace(
    algorithm: &Algorithm,
    mut run: Run,
    distance: impl Fn(Moment, &ProcessState, &Effects) -> usize,
) -> Run {
    let mut phases = std::mem::take(&mut run.phases);
    let start = execute_prefix(algorithm, &run).0.states.pop();
    if let Some(mut state) = start {
        let work = Cell::default();
        'run: for (phase, choices) in phases.iter_mut().enumerate() {
            if check_phase(
                World::of_state(algorithm, &run.instance, &state, &work),
                &run,
                choices,
            )
            .is_err()
            {
                break;
            }
            let world = World {
                coordinators: &choices.coordinators,
                ..World::new(algorithm, &run.instance, &state.phase, &work)
            };
            for (round, turns) in choices.rounds.iter_mut().enumerate() {
                let rule = &algorithm.rounds[round];
                let senders = state.processes.iter().enumerate();
                let sent = senders.map(|(me, own)| send(world, rule, me, own));
                let Ok(sent) = sent.collect::<Result<Vec<_>, _>>() else {
                    break 'run;
                };
                let values = &likely_values(algorithm, &state);
                for (process, (own, turn)) in state.processes.iter_mut().zip(turns).enumerate() {
                    let moment = Moment {
                        phase,
                        round,
                        process,
                    };
                    let (mut after, mut saved) = (own.clone(), Recorded(turn));
                    let as_saved =
                        receive(world, rule, (process, &mut after), &sent, turn, &mut saved);
                    let as_saved = as_saved.ok().map(|effects| (after, effects));
                    let others =
                        ways(world, rule, (process, own), &sent, (turn, values)).take(MAX_WAYS);
                    let (after, effects) = nearest(as_saved.into_iter().chain(others), |way| {
                        distance(moment, &way.0, &way.1)
                    });
                    effects.record_choices(turn);
                    *own = after;
                }
            }
            state.phase += Int::ONE;
        }
    }
    Run { phases, ..run }
}

/// What to try for an `any value` whose saved value does not do. Never empty if the file has one.
fn likely_values(algorithm: &Algorithm, state: &State) -> Vec<Int> {
    if !algorithm.has_any_value() {
        return Vec::new();
    }
    let vars = state.processes.iter().flat_map(|own| &own.vars);
    let held = vars.filter_map(|value| match value {
        Value::Int(held) => Some(held.clone()),
        _ => None,
    });
    let inputs = state.processes.iter().map(|own| own.input.clone());
    let small = (0..2).map(|rank| small_input(algorithm, rank));
    let all = small
        .chain(inputs)
        .chain(held)
        .chain(named_values(algorithm));
    all.filter(|it| algorithm.is_in_range(it))
        .unique()
        .collect()
}

/// The first of those with the least distance. It looks no further than one at no distance.
fn nearest<T>(candidates: impl Iterator<Item = T>, distance: impl Fn(&T) -> usize) -> T {
    let measured = candidates.map(|candidate| (distance(&candidate), candidate));
    let measured = measured.take_while_inclusive(|&(far, _)| far > 0);
    let best = measured.min_by_key(|&(far, _)| far);
    best.expect("a process has at least one way").1
}
