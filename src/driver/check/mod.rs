//! Discharges obligations on all cores, each only once.

mod broken;
mod case;
mod cuts;
mod discharge;
mod family;
mod instantiate;
mod ports;
mod probe;
mod refutation;
mod relevance;
mod suggest;
mod survey;

use std::num::NonZero;
use std::sync::{Arc, Mutex, mpsc};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use probe::{Halt, Probe};
pub(super) use refutation::Refutation;

use super::Engine;
use super::obligation::{Goal, Kind, Obligation};
use super::threads::{lock, spawn};
use crate::lang::Int;
use crate::logic::{Census, Encoder, Term};
use crate::smt::{Logic, Pool, Session, Stop};
use discharge::{Stage, discharge};

/// What all the work on one n has in common.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub pool: &'a Pool,
    pub stop: &'a Stop,
    pub engine: Engine,
    /// `None` is every n.
    pub n: Option<u64>,
    pub seed: u32,
}

#[derive(Clone, Debug)]
pub(super) enum Outcome {
    Holds(Evidence),
    Fails(Box<Counterexample>),
    /// Neither a proof nor a counterexample was found.
    Open,
    Halted(Halt),
}

#[derive(Clone, Debug)]
pub(super) struct Evidence {
    pub method: Method,
    /// The terms in the query.
    pub size: usize,
}

#[derive(Clone, Debug)]
pub(super) enum Method {
    Counting(Arc<Refutation>),
    /// With the statements that were spelt out beside the query, if any.
    Exact(Option<Arc<Refutation>>),
}

/// The start may be unreachable, and rotating coordinators out of turn. Otherwise the phases are real.
#[derive(Clone, Debug)]
pub(super) struct Counterexample {
    /// Never empty.
    pub failing: Vec<Goal>,
    pub before: Census,
    pub after: Census,
    pub value: Option<Int>,
}

/// A solver that serves one query after another.
struct Desk<'a> {
    setting: Setting<'a>,
    logic: Logic,
    /// With what was added to its seed.
    session: Option<(Session, u32)>,
}

/// Two solvers, so that a proof can rest while a counterexample is sought.
struct Worker<'a> {
    setting: Setting<'a>,
    is_hasty: bool,
    instances: Desk<'a>,
    groundings: Desk<'a>,
}

type Key = (Vec<Term>, Vec<Term>);

pub(super) struct Checker<'a> {
    workers: Vec<Worker<'a>>,
    outcomes: FxHashMap<Key, Outcome>,
    /// Left open by the opening, and so without an outcome yet.
    adjourned: FxHashSet<Key>,
}

impl Evidence {
    pub fn is_exact(&self) -> bool {
        matches!(self.method, Method::Exact(_))
    }
}

impl Desk<'_> {
    /// A session in which nothing is declared.
    fn blank(&mut self, variation: u32) -> Result<&mut Session, Halt> {
        let Setting {
            pool, stop, seed, ..
        } = self.setting;
        let mut session = match self.session.take().filter(|(_, own)| *own == variation) {
            Some((mut session, _)) => {
                session.send("(pop 1)");
                session
            }
            None => pool.session(self.logic, seed.wrapping_add(variation), stop)?,
        };
        session.send("(push 1)");
        Ok(&mut self.session.insert((session, variation)).0)
    }
}

impl<'a> Worker<'a> {
    fn new(setting: Setting<'a>) -> Self {
        let desk = |logic| Desk {
            setting,
            logic,
            session: None,
        };
        Self {
            setting,
            is_hasty: false,
            instances: desk(Logic::QfUflia),
            groundings: desk(Logic::QfLia),
        }
    }
}

fn key(obligation: &Obligation) -> Key {
    (
        obligation.facts.clone(),
        obligation.goals.iter().map(|goal| goal.term).collect(),
    )
}

impl<'a> Checker<'a> {
    pub fn new(setting: Setting<'a>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self {
            workers: (0..cores).map(|_| Worker::new(setting)).collect(),
            outcomes: FxHashMap::default(),
            adjourned: FxHashSet::default(),
        }
    }

    /// Lets solvers start up while the caller is busy with other things.
    pub fn warm_up(&mut self) {
        for worker in self.workers.iter_mut().take(2) {
            // A solver that cannot start will fail again when it is needed.
            let _ = match worker.setting.engine {
                Engine::Exact => worker.groundings.blank(0),
                _ => worker.instances.blank(0),
            };
        }
    }

    /// From now on only success matters: it tries less hard, and stops at the first failure.
    pub fn hurry(&mut self) {
        self.workers
            .iter_mut()
            .for_each(|worker| worker.is_hasty = true);
    }

    /// Hands the solvers back to the pool.
    pub fn release(&mut self) {
        self.workers
            .iter_mut()
            .for_each(|worker| *worker = Worker::new(worker.setting));
    }

    /// After [`Self::settle`], `None` only where something else in its group did not hold.
    pub fn outcome(&self, obligation: &Obligation) -> Option<Outcome> {
        outcome_in(&self.outcomes, obligation)
    }

    /// A group is of use only if all of it holds, so one that has failed gets no endgame.
    /// Calls `on_progress` at first and after each obligation, with a way to look outcomes up.
    pub fn settle(
        &mut self,
        encoder: &Encoder,
        groups: &[&[Obligation]],
        mut on_progress: impl FnMut(&dyn Fn(&Obligation) -> Option<Outcome>),
    ) {
        on_progress(&|obligation| self.outcome(obligation));
        for stage in [Stage::Opening, Stage::Endgame] {
            let may_hold = |obligation: &Obligation| {
                let outcome = self.outcomes.get(&key(obligation));
                matches!(outcome, None | Some(Outcome::Holds(_)))
            };
            let due = groups
                .iter()
                .filter(|group| stage == Stage::Opening || group.iter().all(may_hold))
                .flat_map(|group| *group)
                .filter(|obligation| {
                    let key = key(obligation);
                    !self.outcomes.contains_key(&key)
                        && self.adjourned.contains(&key) == (stage == Stage::Endgame)
                })
                .unique_by(|obligation| key(obligation))
                .sorted_by_key(|obligation| obligation.kind)
                .collect_vec();
            self.play(stage, encoder, &due, &mut on_progress);
        }
    }

    fn play(
        &mut self,
        stage: Stage,
        encoder: &Encoder,
        obligations: &[&Obligation],
        on_progress: &mut impl FnMut(&dyn Fn(&Obligation) -> Option<Outcome>),
    ) {
        let Self {
            workers,
            outcomes,
            adjourned,
        } = self;
        // A hurry ends at the first failure, so each outcome must be final at once.
        let goes_on = stage == Stage::Opening && workers.iter().any(|worker| worker.is_hasty);
        let queue = Mutex::new(obligations.iter());
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            for worker in workers.iter_mut().take(obligations.len()) {
                let (sender, queue) = (sender.clone(), &queue);
                spawn(scope, move || {
                    while let Some(obligation) = { lock(queue).next() } {
                        let mut outcome = attempt(worker, encoder, obligation, stage);
                        if goes_on && matches!(outcome, Outcome::Open) {
                            outcome = attempt(worker, encoder, obligation, Stage::Endgame);
                        }
                        // Validity has other ways to go on.
                        let is_final = !matches!(
                            obligation.kind,
                            Kind::ValidityBase | Kind::ValidityStep | Kind::UnanimousStart
                        );
                        if worker.is_hasty && is_final && !matches!(outcome, Outcome::Holds(_)) {
                            *lock(queue) = [].iter();
                        }
                        let _ = sender.send((key(obligation), outcome));
                    }
                });
            }
            drop(sender);
            for (key, outcome) in receiver {
                if stage == Stage::Opening && !goes_on && matches!(outcome, Outcome::Open) {
                    adjourned.insert(key);
                    continue;
                }
                outcomes.insert(key, outcome);
                on_progress(&|obligation| outcome_in(outcomes, obligation));
            }
        });
    }
}

/// Equal queries may come from different hints, so failing goals are named as `obligation` names them.
fn outcome_in(outcomes: &FxHashMap<Key, Outcome>, obligation: &Obligation) -> Option<Outcome> {
    let mut outcome = outcomes.get(&key(obligation))?.clone();
    if let Outcome::Fails(counterexample) = &mut outcome {
        let fails = |goal: &&Goal| {
            counterexample
                .failing
                .iter()
                .any(|failing| failing.term == goal.term)
        };
        counterexample.failing = obligation.goals.iter().filter(fails).copied().collect();
    }
    Some(outcome)
}

fn attempt(
    worker: &mut Worker,
    encoder: &Encoder,
    obligation: &Obligation,
    stage: Stage,
) -> Outcome {
    let stop = worker.setting.stop;
    match discharge(worker, encoder.clone(), obligation, stage) {
        Ok(outcome) => outcome,
        Err(Halt::TooLarge) => Outcome::Halted(stop.reason().map_or(Halt::TooLarge, Halt::Stopped)),
        Err(halt) => Outcome::Halted(halt),
    }
}
