//! What the interpreter shows of an algorithm on small instances.

use fastrand::Rng;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::atom::{Names, Sample};
use super::lock::{Demand, LockLearner};
use super::promise::Promise;
use super::vocabulary::decided_literals;
use crate::driver::certificate::Hint;
use crate::driver::obligation::stretches;
use crate::driver::simulate::{instances, some_phase};
use crate::lang::{Algorithm, Base, Expr, Int};
use crate::logic::Census;
use crate::semantics::{
    Instance, PhaseOutcome, ProcessState, State, Value, holds, initial_state, random_inputs,
};
use crate::smt::Stop;

const RUN_LENGTH: usize = 4;
const MAX_SAMPLED_N: usize = 32;
const INSTANCES_PER_N: usize = 3;

/// A phase from a reachable state.
struct Step {
    instance: usize,
    before: State,
    outcome: PhaseOutcome,
}

/// A step, for atoms to be evaluated on.
pub(super) struct Seen {
    pub before: Sample,
    pub after: Sample,
    pub decided: Vec<Int>,
}

pub(in crate::driver) struct Observations<'a> {
    algorithm: &'a Algorithm,
    decided_literals: Vec<Int>,
    instances: Vec<Instance>,
    steps: Vec<Step>,
    reached: IndexSet<(usize, State)>,
    rng: Rng,
    stop: Stop,
}

impl<'a> Observations<'a> {
    /// Of `only` this n, or else of the smallest that are admissible and not degenerate.
    pub fn new(
        algorithm: &'a Algorithm,
        params: &[Option<Int>],
        only: Option<u64>,
        seed: u32,
        stop: &Stop,
    ) -> Self {
        let mut rng = Rng::with_seed(seed.into());
        let sizes = (3..=MAX_SAMPLED_N)
            .chain([2, 1])
            .filter(|n| only.is_none_or(|only| only == *n as u64));
        let by_n = sizes.map(|n| instances(algorithm, params, n, INSTANCES_PER_N, &mut rng));
        let instances = by_n
            .filter(|found| !found.is_empty())
            .take(3)
            .flatten()
            .collect();
        Self {
            algorithm,
            decided_literals: decided_literals(algorithm),
            instances,
            steps: Vec::new(),
            reached: IndexSet::new(),
            rng,
            stop: stop.clone(),
        }
    }

    /// Simulates until about this many phases have been seen.
    pub fn extend_to(&mut self, phases: usize) {
        for run in self.steps.len() / RUN_LENGTH..phases / RUN_LENGTH {
            let Some(instance) = run
                .checked_rem(self.instances.len())
                .filter(|_| self.stop.reason().is_none())
            else {
                return;
            };
            let inputs = random_inputs(self.algorithm, self.instances[instance].n, &mut self.rng);
            let Ok(mut before) = initial_state(self.algorithm, &self.instances[instance], &inputs)
            else {
                continue;
            };
            self.reached.insert((instance, before.clone()));
            for _ in 0..RUN_LENGTH {
                let Some(outcome) = self.phase(instance, &before, None) else {
                    break;
                };
                self.reached.insert((instance, outcome.state.clone()));
                let before = std::mem::replace(&mut before, outcome.state.clone());
                self.steps.push(Step {
                    instance,
                    before,
                    outcome,
                });
            }
        }
    }

    pub(super) fn samples(&self) -> Vec<Sample> {
        self.reached
            .iter()
            .map(|(instance, state)| self.sample(*instance, state, None))
            .collect()
    }

    pub(super) fn phases(&self) -> Vec<Seen> {
        self.steps.iter().map(|step| self.seen(step)).collect()
    }

    pub fn always_holds(&self, formula: &Expr) -> bool {
        self.reached.iter().all(|(instance, state)| {
            holds(
                self.algorithm,
                &self.instances[*instance],
                state,
                formula,
                None,
            )
        })
    }

    /// For each `later`, states in which the good phases before it have happened.
    pub(super) fn samples_between(&mut self, runs: usize) -> Vec<Vec<Sample>> {
        let stretches = stretches(self.algorithm);
        let mut found = vec![Vec::new(); stretches.len().saturating_sub(1)];
        for _ in 0..runs.min(self.reached.len()) {
            let (instance, start) = self.reached[self.rng.usize(..self.reached.len())].clone();
            let mut state = Some(start);
            for (stretch, found) in stretches.iter().zip(&mut found) {
                let wishes = stretch
                    .iter()
                    .map(|good| Some(&good.formula))
                    .chain([None, None]);
                for (number, also) in wishes.enumerate() {
                    state = state
                        .and_then(|state| self.phase(instance, &state, also))
                        .map(|outcome| outcome.state);
                    found.extend(
                        state
                            .iter()
                            .filter(|_| number + 1 >= stretch.len())
                            .map(|state| self.sample(instance, state, None)),
                    );
                }
            }
        }
        found
    }

    /// A learner that knows the steps seen, and `more` from states that the invariants allow.
    pub(super) fn learner(&mut self, invariants: &[Hint], more: usize) -> LockLearner<'a> {
        let mut learner = LockLearner::new(Names::new(self.algorithm), &self.samples(), &self.stop);
        for step in &self.steps {
            self.teach(&mut learner, self.seen(step), None);
        }
        for (instance, n) in self.instances.iter().map(|instance| instance.n).enumerate() {
            let input = self
                .algorithm
                .inputs
                .as_ref()
                .map_or(Int::ONE, |(_, high)| high.clone());
            if let Ok(state) = initial_state(
                self.algorithm,
                &self.instances[instance],
                &vec![input.clone(); n],
            ) {
                learner.add(
                    Demand::UnanimousStart,
                    None,
                    Some(&self.sample(instance, &state, Some(input))),
                );
            }
        }
        for phase in self.mixed_phases(invariants, more) {
            self.teach(&mut learner, phase, None);
        }
        learner
    }

    /// A learner to which making the promise counts as deciding.
    pub(super) fn learner_of_promise(&mut self, promise: &Promise) -> LockLearner<'a> {
        let mut learner = LockLearner::new(Names::new(self.algorithm), &self.samples(), &self.stop);
        let mut mixed = self.mixed_phases(&[], self.steps.len());
        // A promise from another run has nothing behind it.
        mixed.retain(|phase| promise.values(&phase.before).next().is_none());
        for phase in self.phases().into_iter().chain(mixed) {
            self.teach(&mut learner, phase, Some(promise));
        }
        learner
    }

    /// Processes from different runs make the close calls that one run seldom reaches.
    fn mixed_phases(&mut self, invariants: &[Hint], tries: usize) -> Vec<Seen> {
        let mut pools: IndexMap<(usize, Int), IndexSet<_>> = IndexMap::new();
        for (instance, state) in &self.reached {
            let pool = pools.entry((*instance, state.phase.clone())).or_default();
            pool.extend(state.processes.iter().map(|own| ProcessState {
                decision: None,
                ..own.clone()
            }));
        }
        let mut found = Vec::new();
        for ((instance, phase), pool) in pools.iter().cycle().take(tries) {
            let kinds = (0..self.rng.usize(2..=3))
                .map(|_| &pool[self.rng.usize(..pool.len())])
                .collect_vec();
            let processes = (0..self.instances[*instance].n)
                .map(|_| kinds[self.rng.usize(..kinds.len())].clone())
                .collect();
            let before = State {
                phase: phase.clone(),
                processes,
            };
            if invariants.iter().all(|hint| {
                holds(
                    self.algorithm,
                    &self.instances[*instance],
                    &before,
                    &hint.formula,
                    None,
                )
            }) && let Some(outcome) = self.phase(*instance, &before, None)
            {
                found.push(self.seen(&Step {
                    instance: *instance,
                    before,
                    outcome,
                }));
            }
        }
        found
    }

    fn teach(&self, learner: &mut LockLearner, phase: Seen, promise: Option<&Promise>) {
        let Seen {
            mut before,
            mut after,
            mut decided,
        } = phase;
        let processes = &before.census.state.processes;
        let mut earlier = processes
            .iter()
            .filter_map(|own| own.decision.clone())
            .collect_vec();
        if let Some(promise) = promise {
            earlier.extend(promise.values(&before));
            decided.extend(promise.values(&after));
        }
        let held =
            processes.iter().flat_map(|own| {
                let values = own.vars.iter().zip(&self.algorithm.vars).filter_map(
                    |(value, var)| match value {
                        Value::Int(value) if var.ty.base == Base::Value => Some(value),
                        _ => None,
                    },
                );
                values.chain(&own.decision)
            });
        let values = held
            .chain(&decided)
            .chain(&self.decided_literals)
            .unique()
            .filter(|value| earlier.iter().all(|other| other == *value))
            .cloned()
            .collect_vec();
        for value in values {
            (before.value, after.value) = (value.clone(), value.clone());
            let after = decided
                .iter()
                .all(|other| *other == value)
                .then_some(&after);
            learner.add(Demand::Stability, Some(&before), after);
            if earlier.is_empty() && decided.contains(&value) {
                learner.add(Demand::FirstDecision, None, after);
            }
        }
    }

    fn seen(&self, step: &Step) -> Seen {
        let decided = step.outcome.decided.iter().map(|(_, value)| value.clone());
        Seen {
            before: self.sample(step.instance, &step.before, None),
            after: self.sample(step.instance, &step.outcome.state, None),
            decided: decided.unique().collect(),
        }
    }

    fn phase(
        &mut self,
        instance: usize,
        state: &State,
        also: Option<&Expr>,
    ) -> Option<PhaseOutcome> {
        let calm = self.rng.u8(..10) == 0;
        let played = self.stop.reason().is_none().then(|| {
            some_phase(
                self.algorithm,
                &self.instances[instance],
                state,
                also,
                calm,
                &mut self.rng,
            )
        });
        played
            .flatten()
            .map(|(_, outcome)| outcome)
            .filter(|outcome| outcome.error.is_none())
    }

    fn sample(&self, instance: usize, state: &State, value: Option<Int>) -> Sample {
        Sample::new(
            self.algorithm,
            Census::of(&self.instances[instance], state.clone()),
            value,
        )
    }
}
