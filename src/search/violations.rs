//! The search for a run that breaks a property: at random and by solver, in turns.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use itertools::Itertools;
use tracing::debug;

use super::cells::{Cell, Cells};
use super::random::RandomRuns;
use super::scope::Scope;
use super::unroll::Unrolling;
use crate::budget::search::*;
use crate::lang::Property;
use crate::logic::{FALSE, N, Sizes};
use crate::semantics::{Run, cancellable, execute, largest_replayed_n, shrink_with_params};
use crate::smt::Answer;
use crate::tactics::{Halt, Probe};

/// Whom the search works for.
pub(crate) trait Watcher {
    /// The properties that may yet be false, or are known to be.
    fn unproved(&self) -> Vec<Property>;
    /// The run has been replayed. It takes the place of an earlier one.
    fn violated(&self, property: Property, run: Run);
    /// No run of `n` processes first breaks the property after exactly so many phases.
    fn ruled_out(&self, property: Property, n: u64, phases: usize);
    /// May hold the search up, after so much work.
    fn make_way(&self, worked: Duration);
}

/// The best run so far.
struct Found {
    n: usize,
    phases: usize,
    /// Until then, a smaller one is worth looking for.
    deadline: Instant,
}

pub(crate) struct Search<'a> {
    scope: Scope<'a>,
    watcher: &'a dyn Watcher,
    cells: Cells,
    random: RandomRuns<'a>,
    unrolling: Unrolling<'a>,
    /// The cells that hold no violation of a property, or no smaller one.
    exhausted: BTreeSet<(Sizes, usize, usize, Property)>,
    found: BTreeMap<Property, Found>,
    largest_n: u64,
    started: Instant,
}

impl<'a> Search<'a> {
    /// Looks among the runs of up to so many `phases`, until it is stopped or has tried them all.
    pub fn run(
        scope: Scope<'a>,
        phases: Option<usize>,
        watcher: &'a dyn Watcher,
    ) -> Result<(), Halt> {
        let largest_n = largest_replayed_n(scope.algorithm);
        if scope.n.is_some_and(|n| n > largest_n) {
            return Ok(());
        }
        let search = || Self {
            scope,
            watcher,
            cells: Cells::new(scope.n, largest_n, phases),
            random: RandomRuns::new(scope, phases),
            unrolling: Unrolling::new(scope.algorithm, scope.params),
            exhausted: BTreeSet::new(),
            found: BTreeMap::new(),
            largest_n,
            started: Instant::now(),
        };
        cancellable(scope.solver.stop.poll(), || search().take_turns())
            .unwrap_or_else(|| scope.go_on())
    }

    fn take_turns(mut self) -> Result<(), Halt> {
        let (mut by_chance, mut by_solver) = (Duration::ZERO, Duration::ZERO);
        let (mut sweeps, mut has_cells) = (0, true);
        loop {
            self.scope.go_on()?;
            let is_open = |property| !self.found.contains_key(property);
            let is_due = match has_cells {
                true => sweeps < FIRST_SWEEPS || by_chance * SOLVER_SHARE < by_solver,
                false => sweeps < LEAST_SWEEPS,
            };
            let started = Instant::now();
            if is_due && sweeps < MAX_SWEEPS && self.watcher.unproved().iter().any(is_open) {
                self.at_random()?;
                (sweeps, by_chance) = (sweeps + 1, by_chance + started.elapsed());
            } else if let Some(cell) = self.cells.pop() {
                self.attempt(cell)?;
                by_solver += started.elapsed();
            } else if !std::mem::take(&mut has_cells) {
                return Ok(());
            }
            self.watcher.make_way(started.elapsed());
        }
    }

    fn at_random(&mut self) -> Result<(), Halt> {
        for instance in self.random.sweep() {
            let mut targets = self.watcher.unproved();
            targets.retain(|it| self.found.get(it).is_none_or(|best| instance.n < best.n));
            if !targets.is_empty()
                && let Some(run) = self.random.draw(instance)
            {
                self.record(run, &targets)?;
            }
        }
        Ok(())
    }

    fn attempt(&mut self, cell: Cell) -> Result<(), Halt> {
        let targets = self.targets(cell);
        if targets.is_empty() {
            return Ok(());
        }
        // One hard formula must not keep the others from being searched.
        let together = if cell.tries == 0 { targets.len() } else { 1 };
        let mut is_settled = true;
        for group in targets.chunks(together) {
            is_settled &= self.look_through(cell, group)?;
        }
        self.cells.follow(cell, is_settled);
        Ok(())
    }

    /// The properties for which a run in this cell would be news.
    fn targets(&self, cell: Cell) -> Vec<Property> {
        let n = cell.least_n();
        let is_worth_it = |best: &Found| {
            // Groups are for the n that exact runs do not reach.
            let is_needed = cell.universe.sizes == Sizes::Exact
                || self.scope.n.is_some()
                || best.n > MAX_UNASKED_N;
            let is_tiny = n < best.n && n <= ALWAYS_TRIED_UP_TO;
            is_needed
                && (n, cell.length) < (best.n, best.phases)
                && cell.length <= best.phases.clamp(SMALLER_RUN.0, SMALLER_RUN.1)
                && (is_tiny && cell.tries == 0 || Instant::now() < best.deadline)
        };
        let mut targets = self.watcher.unproved();
        targets.retain(|it| {
            !self.exhausted.contains(&key(cell, *it)) && self.found.get(it).is_none_or(is_worth_it)
        });
        targets
    }

    /// False if the solver gave up.
    fn look_through(&mut self, cell: Cell, group: &[Property]) -> Result<bool, Halt> {
        loop {
            let mut targets = self.targets(cell);
            targets.retain(|property| group.contains(property));
            if targets.is_empty() {
                return Ok(true);
            }
            let started = Instant::now();
            let answer = self.solve(cell, &targets)?;
            debug!(
                "runs of {} phases among {} processes ({:?}): {:?} ({:.0?})",
                cell.length,
                cell.universe.processes,
                cell.universe.sizes,
                answer.as_ref().err().unwrap_or(&Answer::Sat),
                started.elapsed()
            );
            match answer {
                Ok(run) => {
                    if !self.record(run, &targets)? {
                        return Err(mismatch("it breaks no property"));
                    }
                }
                Err(Answer::Unsat) => targets.iter().for_each(|it| self.exhaust(cell, *it)),
                Err(_) => return Ok(false),
            }
        }
    }

    fn exhaust(&mut self, cell: Cell, property: Property) {
        self.exhausted.insert(key(cell, property));
        if cell.universe.sizes == Sizes::Exact && !self.found.contains_key(&property) {
            (self.watcher).ruled_out(property, cell.least_n() as u64, cell.length);
        }
    }

    fn solve(&mut self, cell: Cell, targets: &[Property]) -> Result<Result<Run, Answer>, Halt> {
        let (universe, length) = (self.unrolling.adapt(cell.universe), cell.length);
        let mut facts = self.unrolling.run_of(length, universe);
        let mut ways = Vec::new();
        for &property in targets {
            let broken = self.unrolling.breaks(property, length);
            let largest = match self.found.get(&property) {
                Some(best) => (best.n - usize::from(length >= best.phases)) as u64,
                None => self.largest_n,
            };
            let terms = &mut self.unrolling.encoder.terms;
            let largest = terms.int(largest);
            let is_news = terms.at_most(N, largest);
            ways.push(terms.and([is_news, broken]));
        }
        let is_broken = self.unrolling.encoder.terms.or(ways);
        if is_broken == FALSE {
            return Ok(Err(Answer::Unsat));
        }
        facts.push(is_broken);
        let effort = match targets.iter().all(|it| self.found.contains_key(it)) {
            true => cell.effort().min(SMALLER_RUN_EFFORT),
            false => cell.effort(),
        };
        // A query that was given up on may be easy with another seed.
        let mut scope = self.scope;
        scope.solver.seed = scope.solver.seed.wrapping_add(cell.tries);
        let solved = scope.probing(universe, limit(effort), |probe| {
            probe.assume(&self.unrolling.encoder.terms, &facts)?;
            self.unrolling.observe(probe, length)?;
            let mut answer = probe.check(&[], Some(effort))?;
            if answer == Answer::Sat && universe.n.is_none() {
                answer = lower_n(probe, effort / 8)?;
            }
            match answer {
                Answer::Sat => self.unrolling.decode(probe, length).map(Ok),
                other => Ok(Err(other)),
            }
        });
        Ok(solved?.unwrap_or(Err(Answer::Unknown)))
    }

    /// Replays the run, and posts it for each of the targets that it breaks, if any.
    fn record(&mut self, run: Run, targets: &[Property]) -> Result<bool, Halt> {
        let Scope {
            algorithm, params, ..
        } = self.scope;
        let replay = |run: &Run| execute(algorithm, run).map_err(|it| mismatch(&it.to_string()));
        let execution = replay(&run)?;
        let broken = targets.iter().copied();
        let broken = broken
            .filter(|property| execution.violation(algorithm, *property).is_some())
            .collect_vec();
        for &property in &broken {
            // The verdict stands even if the time runs out while the run is made plain.
            if !self.found.contains_key(&property) {
                self.watcher.violated(property, run.clone());
            }
            let is_stopped = || self.scope.go_on().is_err();
            let small = shrink_with_params(algorithm, run.clone(), property, params, &is_stopped);
            if replay(&small)?.violation(algorithm, property).is_none() {
                return Err(mismatch("once shrunk, it breaks no property"));
            }
            let (n, phases) = (small.instance.n, small.phases.len());
            let best = self.found.get(&property);
            if best.is_none_or(|best| (n, phases) < (best.n, best.phases)) {
                let patience = TIME_FOR_SMALLER_RUN.max(self.started.elapsed() / 4);
                let deadline = best.map_or(Instant::now() + patience, |best| best.deadline);
                let found = Found {
                    n,
                    phases,
                    deadline,
                };
                debug!("a run of {phases} phases at n = {n} breaks {property:?}");
                self.found.insert(property, found);
                self.watcher.violated(property, small);
            }
        }
        Ok(!broken.is_empty())
    }
}

fn key(cell: Cell, property: Property) -> (Sizes, usize, usize, Property) {
    let universe = cell.universe;
    (universe.sizes, universe.processes, cell.length, property)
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
