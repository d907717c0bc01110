//! The search for a run that breaks a property: at random first, then by solver.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use fastrand::Rng;
use itertools::Itertools;

use super::scope::Scope;
use super::unroll::Unrolling;
use crate::budget::search::*;
use crate::budget::tactics::MAX_EXACT_N;
use crate::infer::turning_points;
use crate::lang::{Algorithm, Property};
use crate::logic::{N, Sizes, Universe};
use crate::semantics::{
    Instance, Run, Start, execute, initial_state, random_faulty, random_inputs, shrink_with_params,
};
use crate::semantics::{instances, largest_replayed_n, some_phase};
use crate::smt::{Answer, Solver};
use crate::tactics::{Halt, Probe};

/// All runs of one length in one universe.
type Cell = (Sizes, usize, usize);

/// Whom the search works for.
pub(crate) trait Watcher {
    fn unproved(&self) -> Vec<Property>;
    /// The run has been replayed. It takes the place of an earlier one.
    fn violated(&self, property: Property, run: Run);
    /// May hold the search up, after so much work.
    fn make_way(&self, worked: Duration);
}

pub(crate) struct Search<'a> {
    algorithm: &'a Algorithm,
    scope: Scope<'a>,
    phases: Option<usize>,
    board: &'a dyn Watcher,
    unrolling: Unrolling<'a>,
    /// The cells that hold no violation of a property, or no smaller one.
    exhausted: BTreeSet<(Cell, Property)>,
    /// The n and the phases of the best run so far, and the wave that found the first.
    found: BTreeMap<Property, ((usize, usize), usize)>,
    wave: usize,
    largest_n: u64,
    rng: Rng,
}

impl<'a> Search<'a> {
    pub fn new(scope: Scope<'a>, phases: Option<usize>, board: &'a dyn Watcher) -> Self {
        let algorithm = scope.algorithm;
        Self {
            algorithm,
            scope,
            phases,
            board,
            unrolling: Unrolling::new(algorithm, scope.params),
            exhausted: BTreeSet::new(),
            found: BTreeMap::new(),
            wave: 0,
            largest_n: largest_replayed_n(algorithm),
            rng: Rng::with_seed(scope.solver.seed.into()),
        }
    }

    pub fn run(mut self) -> Result<(), Halt> {
        if self.scope.n.is_some_and(|n| n > self.largest_n) {
            return Ok(());
        }
        for (number, wave) in WAVES.iter().enumerate() {
            self.wave = number;
            let deepest = match self.phases {
                Some(phases) if number + 1 == WAVES.len() => phases,
                bound => wave.phases.min(bound.unwrap_or(usize::MAX)),
            };
            self.at_random(100 << (2 * number))?;
            let mut universes = self.universes(wave);
            for length in 0..=deepest {
                // Most faults take two phases, and are found sooner than one is ruled out.
                let is_short = length < 2 && length < deepest;
                let effort = if is_short {
                    wave.effort / 8
                } else {
                    wave.effort
                };
                for universe in std::mem::take(&mut universes) {
                    if self.look_through(universe, length, effort)? || is_short {
                        universes.push(universe);
                    }
                }
            }
        }
        Ok(())
    }

    fn universes(&self, wave: &Wave) -> Vec<Universe> {
        let weighted = |kinds| Universe::of(kinds, Sizes::Weighted, self.scope.n);
        let universes: Vec<Universe> = match self.scope.n.map(|n| n as usize) {
            None => (1..=wave.processes)
                .map(Universe::exact)
                .chain((1..=wave.kinds).map(weighted))
                .collect(),
            Some(n) if n <= wave.processes => vec![Universe::exact(n)],
            Some(n) => {
                let exact = (n as u64 <= MAX_EXACT_N && self.wave > 0).then(|| Universe::exact(n));
                (1..=wave.kinds).map(weighted).chain(exact).collect()
            }
        };
        universes
            .into_iter()
            .map(|universe| self.unrolling.adapt(universe))
            .collect()
    }

    /// The properties for which a run of this n and length would be news.
    fn targets(&self, size: (usize, usize)) -> Vec<Property> {
        let mut targets = self.board.unproved();
        // A smaller run than one in hand is worth the rest of its wave, and the next n in the next.
        let is_worth_it = |&(best, wave): &((usize, usize), usize)| match self.wave - wave {
            0 => size < best,
            1 => (WAVES[wave].processes + 1..best.0).contains(&size.0) && size.1 <= best.1,
            _ => false,
        };
        targets.retain(|property| self.found.get(property).is_none_or(is_worth_it));
        targets
    }

    /// False if the solver gave up.
    fn look_through(
        &mut self,
        universe: Universe,
        length: usize,
        effort: u32,
    ) -> Result<bool, Halt> {
        let cell = (universe.sizes, universe.processes, length);
        let least_n = self.scope.n.map_or(universe.processes, |n| n as usize);
        loop {
            let mut targets = self.targets((least_n, length));
            targets.retain(|property| !self.exhausted.contains(&(cell, *property)));
            // Groups are for the n that exact runs do not reach.
            if universe.sizes == Sizes::Weighted && self.scope.n.is_none() {
                targets.retain(|property| {
                    self.found
                        .get(property)
                        .is_none_or(|((n, _), _)| *n > MAX_UNASKED_N)
                });
            }
            if targets.is_empty() {
                return Ok(true);
            }
            let started = Instant::now();
            let answer = self.solve(universe, length, &targets, effort);
            self.board.make_way(started.elapsed());
            match answer {
                Ok(Ok(run)) => {
                    if !self.record(run, &targets)? {
                        return Err(mismatch("it breaks no property"));
                    }
                }
                Ok(Err(Answer::Unsat)) => self
                    .exhausted
                    .extend(targets.iter().map(|property| (cell, *property))),
                Ok(Err(_)) | Err(Halt::TooLarge | Halt::Stopped(_)) => {
                    return self.go_on().map(|()| false);
                }
                Err(halt) => return Err(halt),
            }
        }
    }

    fn solve(
        &mut self,
        universe: Universe,
        length: usize,
        targets: &[Property],
        effort: u32,
    ) -> Result<Result<Run, Answer>, Halt> {
        // For solvers that have no limit of their own.
        let stop = self
            .scope
            .solver
            .stop
            .child_until(Instant::now() + Duration::from_millis(4 * u64::from(effort)));
        // A query that an earlier wave gave up on may be easy with another seed.
        let seed = self.scope.solver.seed.wrapping_add(self.wave as u32);
        let solver = Solver {
            pool: self.scope.solver.pool,
            stop: &stop,
            seed,
        };
        let mut facts = self.unrolling.run_of(length, universe);
        let mut ways = Vec::new();
        for &property in targets {
            let broken = self.unrolling.breaks(property, length);
            let largest = match self.found.get(&property) {
                Some(&((n, phases), _)) => (n - usize::from(length >= phases)) as u64,
                None => self.largest_n,
            };
            let terms = &mut self.unrolling.encoder.terms;
            let largest = terms.int(largest);
            let is_news = terms.at_most(N, largest);
            ways.push(terms.and([is_news, broken]));
        }
        facts.push(self.unrolling.encoder.terms.or(ways));
        let mut probe = Probe::new(solver, universe)?;
        probe.assume(&self.unrolling.encoder.terms, &facts)?;
        self.unrolling.observe(&mut probe, length)?;
        let mut answer = probe.check(&[], Some(effort))?;
        if answer == Answer::Sat && universe.n.is_none() {
            answer = lower_n(&mut probe, effort / 8)?;
        }
        match answer {
            Answer::Sat => self.unrolling.decode(&mut probe, length).map(Ok),
            other => Ok(Err(other)),
        }
    }

    fn at_random(&mut self, runs: usize) -> Result<(), Halt> {
        let sizes = self.scope.n.map_or(1..=MAX_UNASKED_N, |n| {
            n as usize..=(n as usize).min(MAX_RANDOM_N)
        });
        let bound = self.phases.unwrap_or(usize::MAX);
        let late = turning_points(self.algorithm).into_iter();
        let late = late
            .filter(|phase| (3..LONG_RUN).contains(phase))
            .collect_vec();
        for n in sizes {
            let started = Instant::now();
            let instances = instances(self.algorithm, self.scope.params, n, 6, &mut self.rng);
            for (number, instance) in instances.iter().cycle().take(runs).enumerate() {
                self.go_on()?;
                let targets = self.targets((n, usize::MAX));
                if targets.is_empty() {
                    break;
                }
                // Some faults wait for a late phase, by which most runs have long converged.
                let (idle, length) = match late.get(number / 5 % late.len().max(1)) {
                    _ if n > 4 && self.scope.n.is_none() => (0, 4),
                    _ if number % 50 == 49 => (0, LONG_RUN),
                    Some(&idle) if number % 5 == 0 => (idle, idle + 4),
                    _ => (0, 4),
                };
                let run = self.random_run(instance, idle, length.min(bound));
                self.record(run, &targets)?;
            }
            self.board.make_way(started.elapsed());
        }
        Ok(())
    }

    /// Its first `idle` phases change nothing, as far as that can be had.
    fn random_run(&mut self, instance: &Instance, idle: usize, length: usize) -> Run {
        let (algorithm, stop, rng) = (self.algorithm, self.scope.solver.stop, &mut self.rng);
        let inputs = random_inputs(algorithm, instance.n, rng);
        let faulty = random_faulty(algorithm, instance, rng);
        let mut state = initial_state(algorithm, instance, &inputs, &faulty).ok();
        let mut phases = Vec::new();
        while let Some(before) = state
            .take()
            .filter(|_| phases.len() < length && stop.reason().is_none())
        {
            let good = algorithm
                .good_phases
                .get(rng.usize(..=2 * algorithm.good_phases.len()));
            let wishes = [good.map(|good| &good.formula), None];
            let calm = rng.u8(..8) == 0;
            let tries = if phases.len() < idle { IDLE_TRIES } else { 0 };
            let quiet = (0..tries)
                .filter_map(|_| some_phase(algorithm, instance, &before, None, false, rng))
                .find(|(_, outcome)| outcome.state.processes == before.processes);
            let wished = || {
                wishes
                    .into_iter()
                    .find_map(|also| some_phase(algorithm, instance, &before, also, calm, rng))
            };
            if let Some((choices, outcome)) = quiet.or_else(wished) {
                phases.push(choices);
                state = outcome.error.is_none().then_some(outcome.state);
            }
        }
        Run {
            instance: instance.clone(),
            start: Start::Inputs(inputs),
            faulty,
            phases,
        }
    }

    /// Replays the run, and posts it for each of the targets that it breaks, if any.
    fn record(&mut self, run: Run, targets: &[Property]) -> Result<bool, Halt> {
        let replay = |run: &Run| {
            execute(self.algorithm, run).map_err(|departure| mismatch(&departure.to_string()))
        };
        let execution = replay(&run)?;
        let broken = targets
            .iter()
            .filter(|property| execution.violation(self.algorithm, **property).is_some())
            .collect_vec();
        for &&property in &broken {
            let (set, is_stopped) = (self.scope.params, || self.go_on().is_err());
            let small = shrink_with_params(self.algorithm, run.clone(), property, set, &is_stopped);
            if replay(&small)?
                .violation(self.algorithm, property)
                .is_none()
            {
                return Err(mismatch("once shrunk, it breaks no property"));
            }
            let size = (small.instance.n, small.phases.len());
            if self
                .found
                .get(&property)
                .is_none_or(|(best, _)| size < *best)
            {
                self.found.insert(property, (size, self.wave));
                self.board.violated(property, small);
            }
        }
        Ok(!broken.is_empty())
    }

    fn go_on(&self) -> Result<(), Halt> {
        self.scope
            .solver
            .stop
            .reason()
            .map_or(Ok(()), |reason| Err(Halt::Stopped(reason)))
    }
}

/// From one model to another with as few processes as bisection finds: a run is replayed, and read,
/// process by process.
fn lower_n(probe: &mut Probe, effort: u32) -> Result<Answer, Halt> {
    let n_in = |probe: &mut Probe| {
        let n = probe
            .model()?
            .value(&probe.grounding.terms, probe.grounding.n);
        Ok::<_, Halt>(u64::from(u8::try_from(n).unwrap_or(u8::MAX)))
    };
    let at_most = |probe: &mut Probe, bound: u64, effort| {
        let (n, bound) = (probe.grounding.n, probe.grounding.terms.int(bound));
        let is_small = probe.grounding.terms.at_most(n, bound);
        let is_small = probe.symbol(is_small);
        probe.check(&[is_small], effort)
    };
    let (mut low, mut high) = (probe.grounding.universe.processes as u64, n_in(probe)?);
    let mut answer = Answer::Sat;
    while low < high {
        let middle = (low * high).isqrt();
        answer = at_most(probe, middle, Some(effort))?;
        match answer {
            Answer::Sat => high = n_in(probe)?.min(middle),
            _ => low = middle + 1,
        }
    }
    match answer {
        Answer::Sat => Ok(answer),
        _ => at_most(probe, high, None),
    }
}

fn mismatch(detail: &str) -> Halt {
    Halt::Broken(format!(
        "internal error: the interpreter does not confirm a run that the search found: {detail}"
    ))
}
