//! The attempts at sequents: which are due, which are under way, and what came of them.

use std::num::NonZero;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::budget::prover::{ATTEMPTS_PER_CORE, SLOW, STALLED};
use crate::infer::Plan;
use crate::kernel::{Hint, Lemma, Sequent};
use crate::smt::{Stop, StopReason};
use crate::tactics::{Halt, Outcome};

#[derive(Default)]
struct Record {
    /// The attempts that have left it open.
    made: usize,
    running: Option<(Instant, Stop)>,
    outcome: Option<Outcome<Arc<Lemma>>>,
}

pub(super) struct Attempts {
    records: FxHashMap<Sequent, Record>,
    /// For one sequent.
    most: usize,
    cores: usize,
}

pub(super) struct Attempt {
    pub sequent: Sequent,
    pub hints: Vec<Hint>,
    pub number: usize,
    pub stop: Stop,
}

impl Attempts {
    pub fn new(most: usize) -> Self {
        Self {
            records: FxHashMap::default(),
            most,
            cores: std::thread::available_parallelism().map_or(1, NonZero::get),
        }
    }

    /// `None` while there is more to try.
    pub fn outcome(&self, sequent: &Sequent) -> Option<&Outcome<Arc<Lemma>>> {
        self.records.get(sequent)?.outcome.as_ref()
    }

    /// Whether its first attempt has left it open.
    pub fn has_resisted(&self, sequent: &Sequent) -> bool {
        self.records
            .get(sequent)
            .is_some_and(|record| record.made > 0 && record.outcome.is_none())
    }

    pub fn is_stalled(&self, sequent: &Sequent) -> bool {
        self.has_resisted(sequent)
            || self.records.get(sequent).and_then(Record::age) > Some(STALLED)
    }

    /// Cancels what no plan needs, and takes the attempts that there is room for, shortest first.
    pub fn start(&mut self, plans: &[&Plan], stop: &Stop) -> Vec<Attempt> {
        let mut ages = Vec::new();
        for (sequent, record) in &self.records {
            // To cancel is to kill a solver, and a new one costs more than a short attempt.
            if let Some((_, own)) = record
                .running
                .as_ref()
                .filter(|_| record.age() > Some(SLOW))
                && !plans.iter().any(|plan| plan.sequents.contains(sequent))
            {
                own.cancel();
            }
            ages.extend(record.age());
        }
        let needed = plans
            .iter()
            .flat_map(|plan| plan.sequents.iter().map(move |sequent| (sequent, *plan)));
        let due = needed.filter_map(|(sequent, plan)| match self.records.get(sequent) {
            None => Some((0, sequent, plan)),
            Some(record) => (record.running.is_none() && record.outcome.is_none()).then_some((
                record.made,
                sequent,
                plan,
            )),
        });
        let mut started = Vec::new();
        for (number, sequent, plan) in due
            .unique_by(|due| due.1)
            .sorted_by_key(|due| due.0)
            .collect_vec()
        {
            let busy = ages.iter().filter(|age| number > 0 || **age < SLOW).count();
            if busy < self.cores && ages.len() < ATTEMPTS_PER_CORE * self.cores {
                let (sequent, hints, stop) = (sequent.clone(), plan.hints.clone(), stop.child());
                self.records.entry(sequent.clone()).or_default().running =
                    Some((Instant::now(), stop.clone()));
                ages.push(Duration::ZERO);
                started.push(Attempt {
                    sequent,
                    hints,
                    number,
                    stop,
                });
            }
        }
        started
    }

    pub fn finish(&mut self, sequent: Sequent, outcome: Outcome<Arc<Lemma>>) {
        let record = self.records.entry(sequent).or_default();
        record.running = None;
        match outcome {
            Outcome::Halted(Halt::Stopped(StopReason::Cancelled)) => {}
            Outcome::Open if record.made + 1 < self.most => record.made += 1,
            outcome => record.outcome = Some(outcome),
        }
    }
}

impl Record {
    fn age(&self) -> Option<Duration> {
        self.running.as_ref().map(|(since, _)| since.elapsed())
    }
}
