//! Small instances and random runs of them.

use std::cell::Cell;

use fastrand::Rng;
use itertools::Itertools;

use super::evaluate::Evaluator;
use super::literals::literals;
use super::world::World;
use super::{
    Instance, PhaseChoices, PhaseOutcome, State, Value, admits, affordable_n, full_phase,
    random_phase,
};
use crate::lang::{Algorithm, Expr, Int};

const GUESSES: usize = 300;
/// Evaluation steps for one phase of a random run, and of a run that a solver found.
const RANDOM_STEPS: u64 = 100_000;
const REPLAY_STEPS: u64 = 10_000_000;
const MAX_REPLAYED_N: u64 = 200;

/// A run is replayed with every process spelt out.
pub(crate) fn largest_replayed_n(algorithm: &Algorithm) -> u64 {
    affordable_n(algorithm, REPLAY_STEPS).min(MAX_REPLAYED_N)
}

/// Up to `wanted` admissible values of the parameters that are not set, found by guessing. None
/// if random runs would cost too much at this n.
pub(crate) fn instances(
    algorithm: &Algorithm,
    params: &[Option<Int>],
    n: usize,
    wanted: usize,
    rng: &mut Rng,
) -> Vec<Instance> {
    if n as u64 > affordable_n(algorithm, RANDOM_STEPS) {
        return Vec::new();
    }
    let conditions = algorithm
        .param_conditions
        .iter()
        .flat_map(Expr::descendants);
    let literals = literals(conditions);
    let guess = |_| {
        let mut value = || match rng.u8(..8) {
            0 if !literals.is_empty() => {
                &literals[rng.usize(..literals.len())] + Int::from(rng.i8(-1..=1))
            }
            _ => rng.usize(..=n).into(),
        };
        Instance {
            n,
            params: params
                .iter()
                .map(|set| set.clone().unwrap_or_else(&mut value))
                .collect(),
        }
    };
    let guesses = if params.iter().all(Option::is_some) {
        1
    } else {
        GUESSES
    };
    (0..guesses)
        .map(guess)
        .unique()
        .filter(|instance| admits(algorithm, instance).is_ok())
        .take(wanted)
        .collect()
}

/// A phase that also satisfies `also`: without loss if `calm` and that is allowed, else at random.
pub(crate) fn some_phase(
    algorithm: &Algorithm,
    instance: &Instance,
    state: &State,
    also: Option<&Expr>,
    calm: bool,
    rng: &mut Rng,
) -> Option<(PhaseChoices, PhaseOutcome)> {
    let lossless = calm
        .then(|| full_phase(algorithm, instance, state, also, rng))
        .flatten();
    lossless.or_else(|| random_phase(algorithm, instance, state, also, rng))
}

/// The value of an expression about `state` in which local 0 is `subject`; `none` if it is undefined.
pub(crate) fn value_for(
    algorithm: &Algorithm,
    instance: &Instance,
    state: &State,
    expr: &Expr,
    subject: Value,
) -> Value {
    let (work, mut locals) = (Cell::default(), [subject].into_iter().collect());
    let value = Evaluator::new(
        World::of_state(algorithm, instance, state, &work),
        &mut locals,
    )
    .value(expr);
    value.unwrap_or(Value::None)
}
