//! Runs that reach goals, among as many processes as can be had.

use fastrand::Rng;
use itertools::Itertools;

use super::goals::{Goal, Need, marked};
use super::scope::Scope;
use super::unroll::Unrolling;
use crate::budget::content::*;
use crate::budget::search::limit;
use crate::infer::turning_points;
use crate::lang::{Algorithm, Property, Timing};
use crate::logic::{Sizes, TRUE, Term, Universe};
use crate::semantics::{
    Instance, State, cancellable, holds, initial_state, instances, may_start, random_start,
    some_phase,
};
use crate::smt::Answer;
use crate::tactics::{Halt, Probe};

pub(crate) struct Witnesses<'a> {
    goals: &'a [Goal],
    /// For each goal, the largest n at which a run has reached it, or 0.
    reached: Vec<u64>,
    /// A goal that is reached at this n needs no more.
    enough: u64,
    rng: Rng,
}

/// Some of the goals, and the algorithm that is marked for them.
struct Chase<'c> {
    algorithm: &'c Algorithm,
    open: &'c [usize],
}

impl<'a> Witnesses<'a> {
    pub fn new(goals: &'a [Goal], enough: u64, seed: u32) -> Self {
        Self {
            goals,
            reached: vec![0; goals.len()],
            enough,
            rng: Rng::with_seed(seed.into()),
        }
    }

    pub fn reached(&self, goal: usize) -> u64 {
        self.reached[goal]
    }

    pub fn is_met(&self, goal: usize) -> bool {
        self.reached[goal] >= self.enough
    }

    fn wants(&self, goal: usize, n: u64) -> bool {
        self.reached[goal] < n.min(self.enough)
    }

    fn note(&mut self, goal: usize, n: u64) {
        self.reached[goal] = self.reached[goal].max(n);
    }

    fn marked(&self, scope: Scope, open: &[usize]) -> Algorithm {
        let goals = open.iter().map(|goal| &self.goals[*goal]).collect_vec();
        marked(scope.algorithm, &goals)
    }

    /// Follows so many `runs` of some instances, in pursuit of the `open` goals. The first has
    /// at least so many `phases`.
    pub fn interpret(&mut self, scope: Scope, open: &[usize], runs: usize, phases: usize) {
        let algorithm = &self.marked(scope, open);
        let chase = Chase { algorithm, open };
        let named = turning_points(scope.algorithm).into_iter().max();
        let sizes = match scope.n {
            Some(n) => vec![n],
            None => {
                let small = [3, 4, 2, 5, 1].into_iter().chain(6..LARGE_N);
                let large = self.enough..self.enough.saturating_add(LARGE_SIZES);
                let large = large.filter(|_| self.enough > 1);
                large.chain(small).collect()
            }
        };
        cancellable(scope.solver.stop.poll(), || {
            let mut known = Vec::<Option<Vec<Instance>>>::from_iter(sizes.iter().map(|_| None));
            for run in 0..runs {
                let mut has_large = false;
                for (&n, known) in sizes.iter().zip(&mut known) {
                    // One large n is as good as another, but parity may matter.
                    let is_spare = n > self.enough.saturating_add(1) && n >= LARGE_N && has_large;
                    if is_spare || n > MAX_INTERPRETED_N || !self.is_wanted(&chase, n) {
                        continue;
                    }
                    let found = known.get_or_insert_with(|| {
                        instances(
                            algorithm,
                            scope.params,
                            n as usize,
                            INSTANCES,
                            &mut self.rng,
                        )
                    });
                    has_large |= !found.is_empty();
                    let phases = match run {
                        0 => (phases + n as usize + named.unwrap_or(0)).min(MAX_RUN_LENGTH),
                        _ => RUN_LENGTH,
                    };
                    // Where no phase can be drawn, the attempt is dear and would only fail again.
                    found.retain(|instance| self.follow(&chase, instance, run, phases) || run == 0);
                }
            }
        });
    }

    fn is_wanted(&self, chase: &Chase, n: u64) -> bool {
        chase.open.iter().any(|goal| self.wants(*goal, n))
    }

    /// The first two runs are without loss, and the very first is unanimous if it may be. False if it finds no
    /// first phase.
    fn follow(&mut self, chase: &Chase, instance: &Instance, run: usize, phases: usize) -> bool {
        let (algorithm, n) = (chase.algorithm, instance.n as u64);
        self.see(chase, instance, &[Need::Parameters], None);
        let Some((mut inputs, faulty)) = random_start(algorithm, instance, &mut self.rng) else {
            return false;
        };
        let unanimous = vec![inputs[0].clone(); instance.n];
        if run == 0 && may_start(algorithm, instance, &unanimous, &faulty) {
            inputs = unanimous;
        }
        let Ok(mut state) = initial_state(algorithm, instance, &inputs, &faulty) else {
            return true;
        };
        self.see(chase, instance, &[], Some(&state));
        let (good_phases, mut stage) = (&algorithm.good_phases, 0);
        for phase in 0..phases {
            if !self.is_wanted(chase, n) {
                break;
            }
            let is_aim = |&it: &usize| self.goals[it].need == Need::GoodPhases && self.wants(it, n);
            let aims = chase.open.iter().any(is_aim);
            // Some branches are for a phase that goes well after others that did not.
            let calm = run < 2 || self.rng.u8(..6) == 0;
            let mut draw =
                |also| some_phase(algorithm, instance, &state, also, calm, &mut self.rng);
            let wanted = good_phases.get(stage).filter(|_| aims);
            let good = wanted.and_then(|good| draw(Some(&good.formula)));
            stage = match good {
                Some(_) => stage + 1,
                None => (good_phases.iter().take(stage + 1))
                    .rposition(|good| good.timing != Timing::Next)
                    .unwrap_or(0),
            };
            let Some((_, outcome)) = good.or_else(|| draw(None)) else {
                return phase > 0;
            };
            let seen = [
                Some(Need::Run),
                (stage == good_phases.len()).then_some(Need::GoodPhases),
                (!outcome.decided.is_empty()).then_some(Need::Decision),
            ];
            state = outcome.state;
            let seen = seen.into_iter().flatten().collect_vec();
            self.see(chase, instance, &seen, Some(&state));
            if outcome.error.is_some() {
                break;
            }
        }
        true
    }

    fn see(&mut self, chase: &Chase, instance: &Instance, needs: &[Need], state: Option<&State>) {
        let (algorithm, n) = (chase.algorithm, instance.n as u64);
        for (&goal, never) in chase.open.iter().zip(&algorithm.properties) {
            let shows = |state| !holds(algorithm, instance, state, &never.formula, None);
            if self.wants(goal, n)
                && (needs.contains(&self.goals[goal].need) || state.is_some_and(shows))
            {
                self.note(goal, n);
            }
        }
    }

    /// Asks for runs of up to so many `kinds` of process; a weighted model is a real run.
    pub fn solve(
        &mut self,
        scope: Scope,
        open: &[usize],
        (kinds, phases): (usize, usize),
        effort: u32,
    ) -> Result<(), Halt> {
        let open = &open[..open.len().min(MAX_SOLVED_GOALS)];
        let algorithm = self.marked(scope, open);
        let mut unrolling = Unrolling::new(&algorithm, scope.params);
        for (kinds, phases) in shapes(kinds, phases) {
            let universe = unrolling.adapt(Universe::of(kinds, Sizes::Weighted, scope.n));
            for (position, &goal) in open.iter().enumerate() {
                let need = self.goals[goal].need;
                let facts = reaching(&mut unrolling, universe, (need, position), phases);
                let is_due = !self.is_met(goal) && scope.n.is_none_or(|n| kinds as u64 <= n);
                let Some(facts) = facts.filter(|_| is_due) else {
                    continue;
                };
                scope.probing(universe, limit(effort), |probe| {
                    probe.assume(&unrolling.encoder.terms, &facts)?;
                    self.raise(goal, probe, effort)
                })?;
            }
        }
        Ok(())
    }

    /// Finds the largest n that has a model: a large one at once, or else by bisection.
    fn raise(&mut self, goal: usize, probe: &mut Probe, effort: u32) -> Result<(), Halt> {
        let (mut least, mut beyond) = (self.enough, self.enough);
        loop {
            let (n, bound) = (probe.grounding.n, probe.grounding.terms.int(least));
            let is_large = probe.grounding.terms.at_most(bound, n);
            let assumed = Vec::from_iter((is_large != TRUE).then_some(is_large));
            match probe.check(&assumed, Some(effort))? {
                Answer::Sat => self.note(goal, least),
                Answer::Unsat => beyond = least,
                _ => return Ok(()),
            }
            let next = self.reached[goal].saturating_add(1);
            if next >= beyond {
                return Ok(());
            }
            // Most often there is nothing better than what is known, and one query shows that.
            least = if least == self.enough {
                next
            } else {
                next.midpoint(beyond)
            };
        }
    }
}

/// Each number of kinds with each number of phases, the smallest first.
pub(super) fn shapes(kinds: usize, phases: usize) -> impl Iterator<Item = (usize, usize)> {
    let all = (1..=kinds).cartesian_product(1..=phases);
    all.sorted_by_key(|(kinds, phases)| kinds * phases)
}

/// The facts of a run of so many phases that reaches the goal at this position of a marked
/// algorithm. `None` if a shorter run has said all there is to say.
pub(super) fn reaching(
    unrolling: &mut Unrolling,
    universe: Universe,
    (need, position): (Need, usize),
    phases: usize,
) -> Option<Vec<Term>> {
    let length = match need {
        Need::Parameters | Need::Run if phases > 1 => return None,
        Need::Parameters => return Some(vec![unrolling.encoder.admissible()]),
        Need::GoodPhases => unrolling.encoder.algorithm.good_phases.len() + phases - 1,
        _ => phases,
    };
    let mut facts = unrolling.run_of(length, universe);
    facts.push(match need {
        Need::Run => TRUE,
        Need::GoodPhases => unrolling.ends_good(length),
        Need::Decision => unrolling.decides(length, 0, None),
        _ => {
            let ways =
                [length - 1, length].map(|it| unrolling.breaks(Property::User(position), it));
            unrolling.encoder.terms.or(ways)
        }
    });
    Some(facts)
}
