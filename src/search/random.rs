//! Random runs of small instances, in the hope that one breaks a property.

use fastrand::Rng;
use itertools::Itertools;

use super::scope::Scope;
use crate::budget::search::*;
use crate::infer::turning_points;
use crate::lang::Algorithm;
use crate::semantics::{Instance, Run, Start, initial_state, instances, random_start, some_phase};

pub(super) struct RandomRuns<'a> {
    algorithm: &'a Algorithm,
    /// For each n: its instances, and the runs that it gets in a sweep.
    sizes: Vec<(Vec<Instance>, usize)>,
    /// The phases at which the algorithm changes its ways.
    late: Vec<usize>,
    longest: usize,
    drawn: usize,
    rng: Rng,
}

impl<'a> RandomRuns<'a> {
    pub fn new(scope: Scope<'a>, phases: Option<usize>) -> Self {
        let (algorithm, mut rng) = (scope.algorithm, Rng::with_seed(scope.solver.seed.into()));
        let sizes = match scope.n.map(|n| n as usize) {
            None => (1..).zip(RUNS_PER_SWEEP).collect_vec(),
            Some(n) => Vec::from_iter((n <= MAX_RANDOM_N).then_some((n, RUNS_AT_ONE_N))),
        };
        let sizes = sizes.into_iter().map(|(n, runs)| {
            let instances = instances(algorithm, scope.params, n, INSTANCES, &mut rng);
            (instances, runs)
        });
        let late = turning_points(algorithm).into_iter();
        Self {
            algorithm,
            sizes: sizes.filter(|(found, _)| !found.is_empty()).collect(),
            late: late.filter(|it| (3..LONG_RUN).contains(it)).collect(),
            longest: phases.unwrap_or(usize::MAX),
            drawn: 0,
            rng,
        }
    }

    /// The instance of each run in one sweep, by rising n.
    pub fn sweep(&mut self) -> Vec<Instance> {
        let turns = self.sizes.iter();
        let turns = turns.flat_map(|(instances, runs)| std::iter::repeat_n(instances, *runs));
        let drawn = turns.map(|instances| {
            // Close calls need the most faults that the conditions allow.
            let boldest = instances.iter().max_by_key(|instance| &instance.params);
            let any = &instances[self.rng.usize(..instances.len())];
            boldest.filter(|_| self.rng.bool()).unwrap_or(any).clone()
        });
        drawn.collect()
    }

    /// `None` if it finds no start that the file allows.
    pub fn draw(&mut self, instance: Instance) -> Option<Run> {
        self.drawn += 1;
        let is_small = instance.n <= LONG_RUNS_UP_TO || self.sizes.len() == 1;
        // Some slips wait for a late phase, by which most runs have long converged.
        let (idle, length) = match self.rng.choice(&self.late) {
            _ if is_small && self.drawn.is_multiple_of(LONG_RUN_EVERY) => (0, LONG_RUN),
            Some(&idle) if is_small && self.drawn.is_multiple_of(IDLE_RUN_EVERY) => {
                (idle, idle + RUN_LENGTH)
            }
            _ => (0, RUN_LENGTH),
        };
        self.run(instance, idle, length.min(self.longest))
    }

    /// Its first `idle` phases change nothing, as far as that can be had.
    fn run(&mut self, instance: Instance, idle: usize, length: usize) -> Option<Run> {
        let (algorithm, rng) = (self.algorithm, &mut self.rng);
        let (inputs, faulty) = random_start(algorithm, &instance, rng)?;
        let mut state = initial_state(algorithm, &instance, &inputs, &faulty).ok();
        let mut phases = Vec::new();
        while let Some(before) = state.take().filter(|_| phases.len() < length) {
            let good = &algorithm.good_phases;
            let good = good.get(rng.usize(..=2 * good.len()));
            let mut wishes = good.map(|it| Some(&it.formula)).into_iter().chain([None]);
            let calm = rng.u8(..8) == 0;
            let tries = if phases.len() < idle { IDLE_TRIES } else { 0 };
            let quiet = (0..tries)
                .filter_map(|_| some_phase(algorithm, &instance, &before, None, false, rng))
                .find(|(_, outcome)| outcome.state.processes == before.processes);
            let wished = || {
                wishes.find_map(|also| some_phase(algorithm, &instance, &before, also, calm, rng))
            };
            if let Some((choices, outcome)) = quiet.or_else(wished) {
                phases.push(choices);
                state = outcome.error.is_none().then_some(outcome.state);
            }
        }
        Some(Run {
            instance,
            start: Start::Inputs(inputs),
            faulty,
            phases,
        })
    }
}
