//! The inputs and faulty processes that `assume initially` allows, and how to find some.

use std::cell::Cell;

use fastrand::Rng;
use itertools::Itertools;

use super::adversary::random_faulty;
use super::evaluate::{Evaluator, Locals};
use super::execute::{check_initially, initial_conditions};
use super::formula::{distance, truth};
use super::literals::{named_values, small_input};
use super::random::random_inputs;
use super::world::World;
use super::{Faulty, Instance};
use crate::lang::{Algorithm, Int};

/// How many starts are drawn whole, and how many small changes are then tried for each process.
const DRAWS: usize = 24;
const CHANGES: usize = 60;

/// Evaluation steps after which no further change is tried.
const WORK: u64 = 500_000;

pub(crate) fn may_start(
    algorithm: &Algorithm,
    instance: &Instance,
    inputs: &[Int],
    faulty: &Faulty,
) -> bool {
    check_initially(algorithm, instance, inputs, faulty).is_ok()
}

/// Inputs and faulty processes that the file allows. `None` does not show that there are none.
pub(crate) fn random_start(
    algorithm: &Algorithm,
    instance: &Instance,
    rng: &mut Rng,
) -> Option<(Vec<Int>, Faulty)> {
    let inputs = random_inputs(algorithm, instance.n, rng);
    let mut best = (inputs, random_faulty(algorithm, instance, rng));
    if algorithm.initially.is_empty() {
        return Some(best);
    }
    let sampler = Sampler {
        algorithm,
        instance,
        named: named_values(algorithm),
        work: Cell::default(),
    };
    let mut least = sampler.distance(&best);
    for attempt in 0..DRAWS + CHANGES * instance.n {
        let start = match attempt {
            _ if least == 0 => break,
            ..DRAWS => (
                sampler.pattern(attempt, rng),
                random_faulty(algorithm, instance, rng),
            ),
            _ if sampler.work.get() > WORK => break,
            _ => sampler.changed(best.clone(), rng),
        };
        let far = sampler.distance(&start);
        if far <= least {
            (best, least) = (start, far);
        }
    }
    (least == 0).then_some(best)
}

struct Sampler<'a> {
    algorithm: &'a Algorithm,
    instance: &'a Instance,
    named: Vec<Int>,
    work: Cell<u64>,
}

impl Sampler<'_> {
    /// 0 exactly if the start is allowed.
    fn distance(&self, (inputs, faulty): &(Vec<Int>, Faulty)) -> u64 {
        let (state, conditions) = initial_conditions(self.algorithm, self.instance, inputs, faulty);
        let world = World::of_state(self.algorithm, self.instance, &state, &self.work);
        world.spend(inputs.len());
        let broken = (conditions.into_iter()).filter(|it| truth(world, it, None) != Ok(true));
        let distances = broken.map(|condition| {
            let far = distance(
                &mut Evaluator::new(world, &mut Locals::new()),
                condition,
                true,
            );
            u64::from(far.unwrap_or(u32::MAX).max(1))
        });
        distances.sum()
    }

    /// The shapes that conditions often ask for and chance seldom gives, in turn with usual inputs.
    fn pattern(&self, attempt: usize, rng: &mut Rng) -> Vec<Int> {
        let (algorithm, n) = (self.algorithm, self.instance.n);
        let kinds = match attempt % 6 {
            0 | 1 => return random_inputs(algorithm, n, rng),
            2 => rng.usize(1..=n),
            3 => rng.usize(1..=n.min(4)),
            4 => n,
            _ => 1,
        };
        let first = rng.choice(&self.named).filter(|_| rng.bool());
        let shift = usize::from(rng.bool());
        let values = (0..kinds).map(|rank| {
            let named = first.map(|first| first + Int::from(rank));
            let named = named.filter(|it| algorithm.is_in_range(it));
            named.unwrap_or_else(|| small_input(algorithm, shift + rank))
        });
        let mut inputs = values.cycle().take(n).collect_vec();
        // One pass is left in order, for a condition on ranks.
        if attempt < DRAWS - 6 {
            rng.shuffle(&mut inputs);
        }
        inputs
    }

    fn changed(
        &self,
        (mut inputs, mut faulty): (Vec<Int>, Faulty),
        rng: &mut Rng,
    ) -> (Vec<Int>, Faulty) {
        let (algorithm, n) = (self.algorithm, self.instance.n);
        let (one, other) = (rng.usize(..n), rng.usize(..n));
        let input = match rng.u8(..8) {
            0 if algorithm.faults.exist() => {
                faulty = random_faulty(algorithm, self.instance, rng);
                None
            }
            1 if algorithm.faults.exist() => {
                let moved = faulty.remove(&one).filter(|_| rng.bool());
                faulty.extend(moved.map(|fault| (other, fault)));
                None
            }
            2 => {
                inputs.swap(one, other);
                None
            }
            3 => Some(&inputs[other] + Int::from(rng.i8(-1..=1))),
            4 => Some(small_input(algorithm, rng.usize(..=n))),
            5 | 6 if !self.named.is_empty() => rng.choice(&self.named).cloned(),
            _ => Some(inputs[other].clone()),
        };
        if let Some(input) = input.filter(|it| algorithm.is_in_range(it)) {
            inputs[one] = input;
        }
        (inputs, faulty)
    }
}
