//! Random runs on small instances. They go on from the states that showed something rare.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::Instant;

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::niches::{Lead, Niches};
use super::novelty::{Novelty, slot_value};
use super::operands::turning_points;
use crate::budget::infer::{
    DULL_PHASES, INSTANCES_DRAWN, INSTANCES_PER_N, LEAST_PHASES, MAX_INSTANCES, MAX_N,
    PHASES_OF_NEW_INSTANCE, RUN_LENGTH, TIME_PER_PHASE,
};
use crate::kernel::{Claim, Hint, Obligation, Role};
use crate::lang::{Algorithm, Base, Coordinator, Expr, Int, Property, Slot, Timing};
use crate::semantics::{
    Instance, ProcessState, State, admits, holds, initial_state, instances, literals, random_start,
    some_phase,
};
use crate::smt::Stop;

/// A state, with a v for the hints that speak of one.
#[derive(Clone, Debug)]
pub(super) struct Situation {
    pub instance: Arc<Instance>,
    pub state: Arc<State>,
    pub value: Int,
    /// The state a phase earlier, if a random run has come from there.
    pub previous: Option<Arc<State>>,
}

/// The states in which the hints of a role must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Region {
    Reachable,
    Decided,
    Unanimous,
    /// v is nobody's input.
    Foreign,
    /// This stretch of good phases is over.
    After(usize),
}

struct Reached {
    situation: Situation,
    /// The stretches of good phases that are over.
    stretches: usize,
}

pub(super) struct Runs<'a> {
    algorithm: &'a Algorithm,
    novelty: Novelty,
    pub instances: Vec<Arc<Instance>>,
    length: usize,
    /// The values that the file names.
    constants: Vec<Int>,
    reached: Vec<Reached>,
    niches: Niches,
    seen: FxHashSet<u64>,
    pub played: usize,
    /// How many phases had been played when a state last had a new feature.
    last_novelty: usize,
    /// A run has ended in an error.
    has_failed: bool,
    rng: Rng,
    stop: &'a Stop,
}

impl Situation {
    fn honest(&self) -> impl Iterator<Item = &ProcessState> {
        self.state
            .processes
            .iter()
            .filter(|own| !own.is_byzantine())
    }

    pub fn satisfies(&self, algorithm: &Algorithm, hint: &Hint) -> bool {
        let value = hint.role.speaks_of_value().then_some(&self.value);
        holds(algorithm, &self.instance, &self.state, &hint.formula, value)
    }
}

/// Whether its parameters count for something and leave no process to spare. The close calls happen there.
fn is_tight(algorithm: &Algorithm, instance: &Instance) -> bool {
    let smaller = Instance {
        n: instance.n - 1,
        ..instance.clone()
    };
    let counts = instance.n > 2 && instance.params.iter().all(|it| !it.is_zero());
    counts && (instance.n == 3 || admits(algorithm, &smaller).is_err())
}

impl Region {
    pub fn of(role: Role, route: &[Obligation]) -> Self {
        match role {
            Role::Invariant => Self::Reachable,
            Role::Lock if route.contains(&Obligation::UnanimousStart) => Self::Unanimous,
            Role::Lock => Self::Decided,
            Role::Absence => Self::Foreign,
            Role::Between(stretch) => Self::After(stretch),
        }
    }
}

impl<'a> Runs<'a> {
    /// Of `only` this n, or else of the smallest few that are admissible. `slots` are those that matter.
    pub fn new(
        algorithm: &'a Algorithm,
        slots: &[Slot],
        params: &[Option<Int>],
        only: Option<u64>,
        seed: u32,
        stop: &'a Stop,
    ) -> Self {
        let mut rng = Rng::with_seed(seed.into());
        let mut of = |sizes: &mut dyn Iterator<Item = usize>, most: usize| {
            let sizes = sizes.filter(|n| only.is_none_or(|only| only == *n as u64));
            // A parameter that is zero leaves a part of the algorithm idle.
            let by_n = sizes.map(|n| {
                let mut found = instances(algorithm, params, n, INSTANCES_DRAWN, &mut rng);
                let zeros = |it: &Instance| it.params.iter().filter(|it| it.is_zero()).count();
                let others = found.get_mut(1..).unwrap_or_default();
                others.sort_by_key(zeros);
                found.truncate(INSTANCES_PER_N);
                found
            });
            by_n.filter(|found| !found.is_empty())
                .take(most)
                .collect_vec()
        };
        // A parameter is mostly a number of faults, and shows nothing until n is large enough for one.
        let mut by_n = of(
            &mut (3..=MAX_N),
            if algorithm.params.is_empty() { 3 } else { 5 },
        );
        by_n.extend(
            of(&mut (1..=2), 2)
                .into_iter()
                .map(|found| found[..1].to_vec()),
        );
        let instances = by_n.into_iter().flatten().map(Arc::new);
        let instances = instances
            .sorted_by_key(|it| !is_tight(algorithm, it))
            .collect_vec();
        let parts = super::flow::expressions(algorithm)
            .into_iter()
            .map(|placed| placed.expr);
        let constants = literals(parts.filter(|part| part.ty.base == Base::Value));
        let last_named = turning_points(algorithm).into_iter().max();
        Self {
            algorithm,
            novelty: Novelty::new(algorithm, slots),
            niches: Niches::default(),
            instances,
            length: RUN_LENGTH + last_named.unwrap_or(0).min(MAX_N),
            constants,
            reached: Vec::new(),
            seen: FxHashSet::default(),
            played: 0,
            last_novelty: 0,
            has_failed: false,
            rng,
            stop,
        }
    }

    pub fn len(&self) -> usize {
        self.reached.len()
    }

    /// Plays on until so many phases have been played in all, or the time is up.
    pub fn extend_until(&mut self, phases: usize, deadline: Instant) {
        let is_due =
            |played| played < phases && (played < LEAST_PHASES || Instant::now() < deadline);
        while is_due(self.played) && !self.instances.is_empty() && self.stop.reason().is_none() {
            let rng = &mut self.rng;
            if let Some(position) = (rng.u8(..5) > 0).then(|| self.niches.draw(rng)).flatten() {
                let Reached {
                    situation,
                    stretches,
                } = &self.reached[position];
                let mut situation = situation.clone();
                // What has led to a rare state often leads to others.
                if *stretches == 0 && rng.u8(..4) == 0 {
                    situation.state = situation.previous.take().unwrap_or(situation.state);
                }
                self.go_on(situation, *stretches);
                continue;
            }
            // Small instances are cheap, and the close calls are likelier in them.
            let tightest = if self.algorithm.params.is_empty() {
                1
            } else {
                2
            };
            let among = match rng.bool() {
                true => self.instances.len().min(tightest),
                false => self.instances.len(),
            };
            let index = [(); 2].map(|()| rng.usize(..among));
            self.begin(Arc::clone(&self.instances[index[0].min(index[1])]));
        }
    }

    /// The same, but it ends once the runs have long shown nothing new.
    pub fn explore_until(&mut self, phases: usize, deadline: Instant) {
        loop {
            let played = self.played;
            self.extend_until(phases.min(self.last_novelty + DULL_PHASES), deadline);
            if self.played == played {
                break;
            }
        }
    }

    pub fn extend_by(&mut self, phases: usize) {
        self.extend_until(
            self.played + phases,
            Instant::now() + TIME_PER_PHASE * phases as u32,
        );
    }

    /// Takes in a reachable state that a solver has found.
    pub fn admit(&mut self, situation: &Situation) {
        self.note(situation, 0);
    }

    /// Plays so many phases from a reachable state.
    pub fn branch_from(&mut self, situation: &Situation, phases: usize) {
        for _ in (0..phases).take_while(|_| self.stop.reason().is_none()) {
            if let Some(next) = self.play(situation, None) {
                self.note(&next, 0);
            }
        }
    }

    /// Plays some runs of an instance that it does not know yet.
    pub fn include(&mut self, instance: &Arc<Instance>) {
        if !self.instances.contains(instance) && self.instances.len() < MAX_INSTANCES {
            self.instances.push(Arc::clone(instance));
            let enough = self.played + PHASES_OF_NEW_INSTANCE;
            while self.played < enough && self.stop.reason().is_none() {
                self.begin(Arc::clone(instance));
            }
        }
    }

    fn begin(&mut self, instance: Arc<Instance>) {
        let Some((inputs, faulty)) = random_start(self.algorithm, &instance, &mut self.rng) else {
            self.played += self.length;
            return;
        };
        match initial_state(self.algorithm, &instance, &inputs, &faulty).map(Arc::new) {
            Ok(state) => {
                let situation = Situation {
                    instance,
                    state,
                    value: Int::ZERO,
                    previous: None,
                };
                self.note(&situation, 0);
                self.go_on(situation, 0);
            }
            Err(_) => (self.has_failed, self.played) = (true, self.played + 1),
        }
    }

    /// A few phases, or the next stretch of good ones.
    fn go_on(&mut self, mut situation: Situation, mut stretches: usize) -> Option<()> {
        self.played += 1;
        let good_phases = &self.algorithm.good_phases;
        let stretch = good_phases
            .chunk_by(|_, next| next.timing == Timing::Next)
            .nth(stretches);
        let has_later = good_phases.iter().any(|good| good.timing == Timing::Later);
        if let Some(stretch) = stretch.filter(|_| has_later && self.rng.u8(..4) == 0) {
            for good in stretch {
                self.note(&situation, stretches);
                situation = self.play(&situation, Some(&good.formula))?;
            }
            stretches += 1;
            self.note(&situation, stretches);
        }
        while situation.state.phase < self.length.into() {
            situation = self.play(&situation, None)?;
            let is_new = self.note(&situation, stretches);
            // Where the file counts phases, it takes long runs to show anything.
            let odds = if self.length > RUN_LENGTH || self.algorithm.faults.crash.is_some() {
                [4, 0]
            } else {
                [6, 4]
            };
            if self.rng.u8(..8) < odds[usize::from(is_new)] {
                break;
            }
            self.played += 1;
        }
        Some(())
    }

    /// The end of a random phase from a state that may be unreachable.
    pub fn successor(&mut self, from: &Situation) -> Option<Situation> {
        let had_failed = self.has_failed;
        let next = self.play(from, None);
        self.has_failed = had_failed;
        next
    }

    fn play(&mut self, from: &Situation, also: Option<&Expr>) -> Option<Situation> {
        let is_calm = self.rng.u8(..24) == 0;
        let (_, outcome) = some_phase(
            self.algorithm,
            &from.instance,
            &from.state,
            also,
            is_calm,
            &mut self.rng,
        )?;
        self.has_failed |= outcome.error.is_some();
        let state = Arc::new(outcome.state);
        outcome.error.is_none().then(|| Situation {
            state,
            previous: Some(Arc::clone(&from.state)),
            ..from.clone()
        })
    }

    /// Keeps the state unless it is known. True if it has a new feature.
    fn note(&mut self, situation: &Situation, stretches: usize) -> bool {
        let state = &*situation.state;
        let rows = self.novelty.rows(state);
        // Who leads next matters only where some processes are faulty.
        let faults = state
            .processes
            .iter()
            .map(|own| own.fault)
            .filter(|_| self.algorithm.coordinator == Some(Coordinator::Rotating));
        let whole = FxBuildHasher.hash_one((
            &situation.instance,
            stretches,
            &state.phase,
            &state.certificates,
            faults.collect_vec(),
            rows.iter().sorted().collect_vec(),
        ));
        if !self.seen.insert(whole) {
            return false;
        }
        let mut is_new = false;
        for feature in self.novelty.features(&rows, state) {
            is_new |= self
                .seen
                .insert(FxBuildHasher.hash_one((feature, stretches)));
        }
        if is_new {
            self.last_novelty = self.played;
        }
        let age = usize::try_from(&state.phase).unwrap_or(usize::MAX);
        if is_new && age < self.length {
            let lead = Lead {
                position: self.reached.len(),
                size: age + situation.instance.n.max(3),
            };
            let pairs = self.novelty.traits(&rows);
            self.niches.admit(lead, stretches, pairs, &mut self.rng);
        }
        let situation = situation.clone();
        self.reached.push(Reached {
            situation,
            stretches,
        });
        is_new
    }

    /// Whether some state shows that no proof of the claim is to be found.
    pub fn contradict(&self, claim: Claim) -> bool {
        self.has_failed
            || self.reached.iter().any(|Reached { situation, .. }| {
                let processes = || situation.honest();
                let mut decisions = processes().filter_map(|own| own.decision.as_ref());
                let is_foreign = |decision: &Int| processes().all(|own| own.input != *decision);
                match claim {
                    Claim::Property(Property::Agreement) => !decisions.all_equal(),
                    Claim::Property(Property::Validity) => decisions.any(is_foreign),
                    Claim::Property(Property::Unanimity) => {
                        processes().map(|own| &own.input).all_equal() && decisions.any(is_foreign)
                    }
                    Claim::Property(Property::User(index)) => {
                        let formula = &self.algorithm.properties[index].formula;
                        !holds(
                            self.algorithm,
                            &situation.instance,
                            &situation.state,
                            formula,
                            None,
                        )
                    }
                    Claim::NeverDecides => decisions.next().is_some(),
                    Claim::Property(Property::Defined | Property::Termination) => false,
                }
            })
    }

    /// Whether a variable has had the same value everywhere.
    pub fn is_fixed(&self, slot: Slot) -> bool {
        let processes = self
            .reached
            .iter()
            .flat_map(|reached| reached.situation.honest());
        processes.map(|own| slot_value(own, slot)).all_equal()
    }

    /// Those of the region among the states from this position on.
    pub fn situations(&self, region: Region, from: usize) -> Vec<Situation> {
        let mut found = Vec::new();
        for Reached {
            situation,
            stretches,
        } in &self.reached[from..]
        {
            let processes = || situation.honest();
            let inputs = || processes().map(|own| &own.input);
            let values = match region {
                Region::Reachable => vec![Int::ZERO],
                Region::After(stretch) => {
                    Vec::from_iter((stretch < *stretches).then_some(Int::ZERO))
                }
                Region::Decided => processes()
                    .filter_map(|own| own.decision.clone())
                    .take(1)
                    .collect(),
                Region::Unanimous => inputs().all_equal_value().into_iter().cloned().collect(),
                Region::Foreign => {
                    let Some((low, high)) = inputs().minmax().into_option() else {
                        continue;
                    };
                    let near = [low - 1, low + 1, high + 1]
                        .into_iter()
                        .chain(self.constants.iter().cloned());
                    near.filter(|value| !inputs().contains(value))
                        .unique()
                        .collect()
                }
            };
            found.extend(values.into_iter().map(|value| Situation {
                value,
                ..situation.clone()
            }));
        }
        found
    }
}
