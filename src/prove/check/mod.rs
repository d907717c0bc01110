//! Discharges obligations on all cores, each only once.

mod broken;
mod case;
mod discharge;
mod family;
mod instantiate;
mod ports;
mod probe;
mod relevance;
mod select;
mod suggest;

use std::num::NonZero;
use std::sync::{Mutex, mpsc};

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

pub(super) use probe::{Halt, Probe};
pub(super) use select::instances;

use super::Engine;
use super::obligation::{Goal, Obligation};
use super::threads::{lock, spawn};
use crate::encode::{Census, Encoder, Lemma, Style};
use crate::model::Int;
use crate::solver::{Logic, Pool, Session, Stop};
use crate::term::Term;
use discharge::Attempt;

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
    pub lemmas: Vec<Lemma>,
    /// The terms in the query.
    pub size: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    Quantified(Style),
    Exact,
}

/// The start may be unreachable, but the phases from it are real.
#[derive(Clone, Debug)]
pub(super) struct Counterexample {
    /// Never empty.
    pub failing: Vec<Goal>,
    pub before: Census,
    pub after: Census,
    pub value: Option<Int>,
}

/// A solver that serves one query after another.
struct Worker<'a> {
    setting: Setting<'a>,
    session: Option<Session>,
    last_size: usize,
}

type Key = (Vec<Term>, Vec<Term>);

pub(super) struct Checker<'a> {
    workers: Vec<Worker<'a>>,
    lemmas: Mutex<IndexSet<Lemma>>,
    outcomes: FxHashMap<Key, Outcome>,
}

impl Worker<'_> {
    /// A session in which nothing is declared.
    fn blank(&mut self) -> Result<&mut Session, Halt> {
        let Setting {
            pool,
            stop,
            engine,
            seed,
            ..
        } = self.setting;
        let logic = if engine == Engine::Exact {
            Logic::QfLia
        } else {
            Logic::Uflia
        };
        let session = match self.session.take() {
            Some(mut session) => {
                session.send("(pop 1)");
                session
            }
            None => {
                let mut s = pool.session(logic, seed, stop)?;
                if let Ok(o) = std::env::var("OPTS") {
                    s.send(&o);
                }
                s
            }
        };
        let session = self.session.insert(session);
        session.send("(push 1)");
        Ok(session)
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
        let workers = (0..cores)
            .map(|_| Worker {
                setting,
                session: None,
                last_size: 0,
            })
            .collect();
        Self {
            workers,
            lemmas: Mutex::default(),
            outcomes: FxHashMap::default(),
        }
    }

    /// Lets solvers start up while the caller is busy with other things.
    pub fn warm_up(&mut self) {
        for worker in self.workers.iter_mut().take(2) {
            // A solver that cannot start will fail again when it is needed.
            let _ = worker.blank();
        }
    }

    /// Hands the solvers back to the pool.
    pub fn release(&mut self) {
        self.workers
            .iter_mut()
            .for_each(|worker| worker.session = None);
    }

    /// After [`Self::settle`], never `None`.
    pub fn outcome(&self, obligation: &Obligation) -> Option<Outcome> {
        outcome_in(&self.outcomes, obligation)
    }

    /// Calls `on_progress` at first and after each obligation, with a way to look outcomes up.
    pub fn settle(
        &mut self,
        encoder: &Encoder,
        obligations: &[&Obligation],
        mut on_progress: impl FnMut(&dyn Fn(&Obligation) -> Option<Outcome>),
    ) {
        let Self {
            workers,
            lemmas,
            outcomes,
        } = self;
        let fresh = obligations
            .iter()
            .filter(|obligation| !outcomes.contains_key(&key(obligation)));
        let fresh = fresh
            .unique_by(|obligation| key(obligation))
            .sorted_by_key(|obligation| obligation.kind)
            .collect_vec();
        let queue = Mutex::new(fresh.iter());
        on_progress(&|obligation| outcome_in(outcomes, obligation));
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            for worker in workers.iter_mut().take(fresh.len()) {
                let (sender, queue, lemmas) = (sender.clone(), &queue, &*lemmas);
                spawn(scope, move || {
                    while let Some(obligation) = { lock(queue).next() } {
                        let _ = sender.send((
                            key(obligation),
                            attempt(worker, encoder, obligation, lemmas),
                        ));
                    }
                });
            }
            drop(sender);
            for (key, outcome) in receiver {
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
    shared: &Mutex<IndexSet<Lemma>>,
) -> Outcome {
    let (known, stop) = (lock(shared).iter().cloned().collect(), worker.setting.stop);
    match Attempt::new(worker, &mut encoder.clone(), obligation, known).discharge() {
        Ok(Outcome::Holds(evidence)) => {
            lock(shared).extend(evidence.lemmas.iter().cloned());
            Outcome::Holds(evidence)
        }
        Ok(outcome) => outcome,
        Err(Halt::TooLarge) => Outcome::Halted(stop.reason().map_or(Halt::TooLarge, Halt::Stopped)),
        Err(halt) => Outcome::Halted(halt),
    }
}
