//! The attempts at sequents: which are due, which are under way, and what came of them.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::threads::CORES;
use crate::budget::prover::{ATTEMPTS_PER_CORE, SLOW, STALLED};
use crate::infer::Plan;
use crate::kernel::{Goal, Hint, Lemma, Obligation, Role, Sequent};
use crate::smt::{Stop, StopReason};
use crate::tactics::{Halt, Outcome, Prospect};

#[derive(Default)]
struct Record {
    /// The attempts that have left it open.
    made: usize,
    running: Option<(Instant, Stop)>,
    outcome: Option<Outcome<Arc<Lemma>>>,
    /// By the attempts that have ended.
    spent: Duration,
    /// A slow attempt was cancelled to make room for another sequent.
    has_yielded: bool,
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
    pub prospect: Prospect,
    pub number: usize,
    pub stop: Stop,
}

impl Attempts {
    pub fn new(most: usize) -> Self {
        Self {
            records: FxHashMap::default(),
            most,
            cores: *CORES,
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

    pub fn is_stalled(&self, sequent: &Sequent, patience: Duration) -> bool {
        self.has_resisted(sequent)
            || self.outcome(sequent).is_none() && self.spent(sequent) > patience
    }

    pub fn spent(&self, sequent: &Sequent) -> Duration {
        let record = self.records.get(sequent);
        record.map_or(Duration::ZERO, |it| it.spent + it.age().unwrap_or_default())
    }

    /// The sequents that hold, and then those whose first attempt is under way and not yet slow.
    pub fn promising(&self) -> Vec<&Sequent> {
        let rank = |record: &Record| match &record.outcome {
            Some(Outcome::Holds(_)) => Some(0),
            None if record.made == 0 && record.age()? < SLOW => Some(1),
            _ => None,
        };
        let ranked = self
            .records
            .iter()
            .filter_map(|(sequent, it)| Some((rank(it)?, sequent)));
        let sorted =
            ranked.sorted_by_key(|(rank, it)| (*rank, Reverse(it.goals.len()), it.given.len()));
        sorted.map(|(_, sequent)| sequent).collect()
    }

    pub fn under_way(&self) -> usize {
        self.records.values().filter_map(Record::age).count()
    }

    /// The most hints that hold initially, and that every phase keeps given no others.
    pub fn invariants(&self) -> Vec<Hint> {
        let lemmas = self.records.values().filter_map(|it| match &it.outcome {
            Some(Outcome::Holds(lemma)) => Some(lemma.sequent()),
            _ => None,
        });
        let of = |obligation| lemmas.clone().filter(move |it| it.obligation == obligation);
        let initial = of(Obligation::Base)
            .flat_map(|it| &it.goals)
            .filter_map(Goal::hint);
        let initial = initial.filter(|hint| hint.role == Role::Invariant);
        let mut kept = initial.unique().cloned().collect_vec();
        loop {
            let steps =
                of(Obligation::Step).filter(|it| it.given.iter().all(|it| kept.contains(it)));
            let inductive = steps
                .flat_map(|it| &it.goals)
                .filter_map(Goal::hint)
                .collect_vec();
            if kept
                .extract_if(.., |hint| !inductive.contains(&&*hint))
                .count()
                == 0
            {
                kept.sort_by_cached_key(|it| {
                    (it.formula.span.start, it.formula.descendants().len())
                });
                return kept;
            }
        }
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
            None => Some(((0, false), sequent, plan)),
            Some(record) => (record.running.is_none() && record.outcome.is_none()).then_some((
                (record.made, record.has_yielded),
                sequent,
                plan,
            )),
        });
        let mut started = Vec::new();
        for ((number, has_yielded), sequent, plan) in due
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
                    prospect: plan.prospect,
                    number,
                    stop,
                });
            } else if number == 0 && !has_yielded {
                self.make_room();
                break;
            }
        }
        started
    }

    /// If every attempt under way has stalled, the youngest gives way: otherwise a few hopeless
    /// sequents would keep all others from being tried.
    fn make_room(&mut self) {
        let running = self.records.values_mut().filter(|it| it.running.is_some());
        if let Some(youngest) = running.min_by_key(|record| record.age())
            && youngest.age() > Some(STALLED)
        {
            youngest.has_yielded = true;
            youngest.running.iter().for_each(|(_, stop)| stop.cancel());
        }
    }

    pub fn finish(&mut self, sequent: Sequent, outcome: Outcome<Arc<Lemma>>) {
        let record = self.records.entry(sequent).or_default();
        record.spent += record.age().unwrap_or_default();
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
