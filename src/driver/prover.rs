//! Looks for a theorem of each claim: by the plain plan first, and then by inferred ones.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use itertools::Itertools;
use tracing::{debug, info};

use super::attempts::{Attempt, Attempts};
use super::board::Board;
use super::guesser::{Guesser, Order};
use super::proofs::{Cost, Failure, Proofs, heaviest, nesting};
use super::setting::Setting;
use super::threads::{CORES, spawn};
use crate::budget::prover::{GUESS_STALLED, HEAD_START, MAX_SEED_NESTING, PLANS, STALLED, TICK};
use crate::infer::{Advance, Plan};
use crate::kernel::{Claim, Goal, Hint, Kernel, Lemma, Role, Sequent};
use crate::lang::Int;
use crate::semantics::cancellable;
use crate::tactics::{Halt, Outcome, Tactics};

#[derive(Clone, Copy)]
pub(super) struct Prover<'s, 'a> {
    pub kernel: &'s Kernel<'a>,
    pub params: &'s [Option<Int>],
    pub written: &'s [Hint],
    pub setting: Setting<'s>,
    /// Where it posts proofs and sees violations.
    pub board: Option<&'s Board<'s>>,
    /// Otherwise each sequent of the plain plan gets one short attempt, and that is all.
    pub infers: bool,
}

enum Event {
    Attempted(Sequent, Outcome<Arc<Lemma>>),
    Inferred(Claim, Result<Advance, Halt>),
}

/// A claim that is neither proved nor given up.
#[derive(Default)]
struct Open {
    /// Oldest first.
    plans: Vec<Trial>,
    is_awaited: bool,
    is_exhausted: bool,
    /// How long it has waited for inference.
    inferring: Duration,
}

struct Trial {
    plan: Plan,
    origin: Origin,
    /// The prover is stuck on it, and another plan has been sought.
    is_stalled: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// The file's hints as they are.
    Plain,
    /// The same without some invariants that failed or were slow, which a claim may not need.
    Pruned,
    Inferred,
}

impl Trial {
    fn new(plan: Plan, origin: Origin) -> Self {
        Self {
            plan,
            origin,
            is_stalled: false,
        }
    }

    /// Inference often has an easier proof to offer, while a user's hints are likely the best.
    fn patience(&self) -> Duration {
        match self.origin {
            Origin::Inferred => GUESS_STALLED,
            Origin::Plain | Origin::Pruned => STALLED,
        }
    }
}

struct Schedule<'s, 'a> {
    prover: Prover<'s, 'a>,
    open: BTreeMap<Claim, Open>,
    attempts: Attempts,
    proofs: Proofs,
    orders: Sender<(Claim, Order)>,
    started: Instant,
    reviewed: Instant,
}

impl Prover<'_, '_> {
    pub fn prove(self, claims: &[Claim]) -> Proofs {
        let ((orders, inbox), (events, news)) = (mpsc::channel(), mpsc::channel());
        let most = if self.infers {
            self.setting.tactics().attempts(self.setting.n)
        } else {
            1
        };
        let open = |&claim: &Claim| {
            let plan = Plan::plain(self.kernel, claim, self.written);
            let open = Open {
                plans: Vec::from_iter(plan.map(|plan| Trial::new(plan, Origin::Plain))),
                is_exhausted: !self.infers,
                ..Open::default()
            };
            (claim, open)
        };
        let mut schedule = Schedule {
            prover: self,
            open: claims.iter().map(open).collect(),
            attempts: Attempts::new(most),
            proofs: Proofs::default(),
            orders,
            started: Instant::now(),
            reviewed: Instant::now(),
        };
        let (stop, room) = (&self.setting.stop.child(), (self.kernel.algorithm(), None));
        // Inference evaluates its hints in thousands of states.
        let seeds = self
            .written
            .iter()
            .filter(|it| nesting(&it.formula) <= MAX_SEED_NESTING);
        let seeds = &seeds.cloned().collect_vec();
        std::thread::scope(|scope| {
            let (setting, reports) = (
                Setting {
                    stop,
                    ..self.setting
                },
                events.clone(),
            );
            let guesser = Guesser {
                kernel: self.kernel,
                params: self.params,
                written: seeds,
                setting,
            };
            let report = move |claim, advance| drop(reports.send(Event::Inferred(claim, advance)));
            let guess = move || {
                cancellable(stop.poll(), || guesser.run(&inbox, report));
            };
            let mut threads = Vec::new();
            match spawn(scope, room, guess) {
                Ok(thread) => threads.push(thread),
                Err(halt) => claims
                    .iter()
                    .for_each(|it| schedule.halt(*it, halt.clone())),
            }
            while schedule.review() && stop.reason().is_none() {
                let plans = schedule
                    .open
                    .values()
                    .flat_map(|open| &open.plans)
                    .map(|trial| &trial.plan);
                for attempt in schedule.attempts.start(&plans.collect_vec(), stop) {
                    let (events, sequent) = (events.clone(), attempt.sequent.clone());
                    match spawn(scope, room, move || drop(events.send(self.make(attempt)))) {
                        Ok(thread) => threads.push(thread),
                        Err(halt) => schedule.attempts.finish(sequent, Outcome::Halted(halt)),
                    }
                }
                self.board
                    .inspect(|board| board.set_crowded(schedule.load() >= *CORES));
                news.recv_timeout(TICK)
                    .into_iter()
                    .chain(news.try_iter())
                    .for_each(|event| schedule.take(event));
                // A panic must not leave the others waiting.
                for thread in threads.extract_if(.., |thread| thread.is_finished()) {
                    thread.join().unwrap_or_else(|panic| {
                        stop.cancel();
                        std::panic::resume_unwind(panic)
                    });
                }
            }
            let stopped = stop.reason();
            stop.cancel();
            schedule.close(stopped)
        })
    }

    fn make(
        self,
        Attempt {
            sequent,
            hints,
            prospect,
            number,
            stop,
        }: Attempt,
    ) -> Event {
        let (started, setting) = (
            Instant::now(),
            Setting {
                stop: &stop,
                ..self.setting
            },
        );
        let _span = tracing::trace_span!("", of = ?sequent.obligation).entered();
        let tactics = Tactics {
            prospect,
            ..setting.tactics()
        };
        let outcome = tactics.discharge(self.kernel, &sequent, &hints, number);
        let result = match &outcome {
            Outcome::Holds(_) => "holds",
            Outcome::Fails(_) => "fails",
            Outcome::Open => "is open",
            Outcome::Halted(_) => "was halted",
        };
        let Sequent {
            obligation,
            given,
            goals,
        } = &sequent;
        debug!(
            "{obligation:?}, {} goals from {} hints, {result} after attempt {} ({:.0?})",
            goals.len(),
            given.len(),
            number + 1,
            started.elapsed()
        );
        Event::Attempted(sequent, outcome)
    }
}

impl Schedule<'_, '_> {
    /// Acts on what is known of each open claim. False if there is nothing left to do.
    fn review(&mut self) -> bool {
        let passed = std::mem::replace(&mut self.reviewed, Instant::now()).elapsed();
        for (claim, mut open) in std::mem::take(&mut self.open) {
            open.inferring += passed * u32::from(open.is_awaited);
            self.note_cost(claim, &open);
            let mut pruned = None;
            open.plans
                .retain_mut(|trial| self.may_succeed(claim, trial, &mut pruned));
            if let Some(plan) = pruned {
                open.plans.retain(|trial| trial.origin != Origin::Pruned);
                open.plans.insert(0, Trial::new(plan, Origin::Pruned));
            }
            let is_closed =
                |board: &Board| matches!(claim, Claim::Property(it) if !board.is_open(it));
            let is_settled = self.proofs.theorems.contains_key(&claim)
                || self.prover.board.is_some_and(is_closed);
            if is_settled || open.plans.is_empty() && open.is_exhausted {
                self.order(claim, Order::Drop);
                continue;
            }
            let head_start = HEAD_START[usize::from(!self.prover.written.is_empty())];
            let is_in_doubt = |trial: &Trial| {
                trial.is_stalled
                    || trial.origin == Origin::Pruned
                    || trial.origin == Origin::Plain && self.started.elapsed() > head_start
            };
            let inferred = open
                .plans
                .iter()
                .filter(|it| it.origin == Origin::Inferred)
                .count();
            if !open.is_awaited
                && !open.is_exhausted
                && inferred < PLANS
                && open.plans.iter().all(is_in_doubt)
            {
                open.is_awaited = true;
                self.prover
                    .board
                    .inspect(|board| board.announce("inferring hints"));
                self.order(claim, Order::Propose);
            }
            self.open.insert(claim, open);
        }
        !self.open.is_empty() && self.proofs.fault().is_none()
    }

    /// The threads that have work.
    fn load(&self) -> usize {
        self.attempts.under_way() + usize::from(self.open.values().any(|open| open.is_awaited))
    }

    fn note_cost(&mut self, claim: Claim, open: &Open) {
        let sequents = open.plans.iter().flat_map(|trial| &trial.plan.sequents);
        let unproved =
            sequents.filter(|it| !matches!(self.attempts.outcome(it), Some(Outcome::Holds(_))));
        let slowest = unproved
            .map(|it| (it, self.attempts.spent(it)))
            .max_by_key(|it| it.1);
        let (cost, time) = match slowest {
            Some((sequent, time)) if time >= open.inferring => (Some(sequent), time),
            _ => (None, open.inferring),
        };
        if (self.proofs.costs.get(&claim)).is_none_or(|(_, known)| *known < time) {
            let cost = cost.cloned().map_or(Cost::Inference, Cost::Sequent);
            self.proofs.costs.insert(claim, (cost, time));
        }
    }

    /// The plan without the written invariant that is most to blame for the trouble with a sequent.
    fn prune(
        &self,
        claim: Claim,
        trial: &Trial,
        sequent: &Sequent,
        failing: Option<&Hint>,
    ) -> Option<Plan> {
        let Prover {
            kernel,
            written,
            infers,
            ..
        } = self.prover;
        let is_spare = |hint: &&Hint| hint.role == Role::Invariant && written.contains(hint);
        let goals = sequent.goals.iter().filter_map(Goal::hint);
        let suspect = match self.attempts.outcome(sequent) {
            Some(Outcome::Fails(_)) => failing.filter(is_spare),
            _ => heaviest(goals.chain(&sequent.given).filter(is_spare)),
        };
        let suspect = suspect.filter(|_| infers && trial.origin != Origin::Inferred)?;
        let is_kept = |it: &&Hint| *it != suspect && trial.plan.hints.contains(it);
        Plan::plain(
            kernel,
            claim,
            &written.iter().filter(is_kept).cloned().collect_vec(),
        )
    }

    /// `pruned` gets a plan that is worth trying beside this one, or in its place.
    fn may_succeed(&mut self, claim: Claim, trial: &mut Trial, pruned: &mut Option<Plan>) -> bool {
        let resisting = trial
            .plan
            .sequents
            .iter()
            .filter(|it| it.goals.len() > 1 && self.attempts.has_resisted(it));
        resisting
            .cloned()
            .collect_vec()
            .iter()
            .for_each(|whole| trial.plan.split(whole));
        let (mut lemmas, mut failures) = (Vec::new(), Vec::new());
        for sequent in &trial.plan.sequents {
            let outcome = match self.attempts.outcome(sequent).cloned() {
                Some(Outcome::Holds(lemma)) => {
                    lemmas.push(lemma);
                    continue;
                }
                Some(Outcome::Fails(example)) => Outcome::Fails(example),
                Some(Outcome::Halted(halt)) => Outcome::Halted(halt),
                Some(Outcome::Open) => Outcome::Open,
                None => continue,
            };
            failures.push(Failure {
                sequent: sequent.clone(),
                outcome,
                is_plain: trial.origin == Origin::Plain,
            });
        }
        if lemmas.len() == trial.plan.sequents.len() {
            self.conclude(claim, &trial.plan, &lemmas);
            return false;
        }
        let is_news = trial.origin == Origin::Inferred && !trial.is_stalled;
        if failures.is_empty() {
            let stalled = trial
                .plan
                .sequents
                .iter()
                .find(|sequent| self.attempts.is_stalled(sequent, trial.patience()));
            stalled
                .filter(|_| is_news)
                .inspect(|sequent| self.order(claim, Order::Mend((*sequent).clone(), None)));
            if let Some(sequent) = stalled.filter(|_| !trial.is_stalled) {
                *pruned = pruned
                    .take()
                    .or_else(|| self.prune(claim, trial, sequent, None));
            }
            trial.is_stalled |= stalled.is_some();
            return true;
        }
        for failure in failures.iter().filter(|_| trial.origin == Origin::Inferred) {
            let example = match &failure.outcome {
                Outcome::Fails(example) => Some(example.clone()),
                _ if is_news => None,
                _ => continue,
            };
            self.order(claim, Order::Mend(failure.sequent.clone(), example));
        }
        let without = |failure: &Failure| {
            let failing = failure.culprit().and_then(|(_, hint)| hint);
            self.prune(claim, trial, &failure.sequent, failing)
        };
        *pruned = pruned.take().or_else(|| failures.iter().find_map(without));
        // That a plan fails for want of what was pruned says nothing of the hints that are left.
        if trial.origin != Origin::Pruned {
            self.note(claim, failures);
        }
        false
    }

    fn conclude(&mut self, claim: Claim, plan: &Plan, lemmas: &[Arc<Lemma>]) {
        match self.prover.kernel.conclude(claim, &plan.hints, lemmas) {
            Ok(theorem) => {
                info!(
                    "{claim:?} is proved from {} hints and {} lemmas ({:.0?})",
                    plan.hints.len(),
                    lemmas.len(),
                    self.started.elapsed()
                );
                self.order(claim, Order::Establish(plan.sequents.clone()));
                self.proofs
                    .theorems
                    .entry(claim)
                    .or_insert((theorem, Instant::now()));
                if let (Claim::Property(property), Some(board)) = (claim, self.prover.board) {
                    board.proved(property);
                }
            }
            Err(open) => self.halt(
                claim,
                Halt::Broken(format!(
                    "internal error: the kernel finds {open:?} open in a proof"
                )),
            ),
        }
    }

    fn take(&mut self, event: Event) {
        let (claim, advance) = match event {
            Event::Attempted(sequent, outcome) => return self.attempts.finish(sequent, outcome),
            Event::Inferred(claim, advance) => (claim, advance),
        };
        let Some(open) = self.open.get_mut(&claim) else {
            return;
        };
        open.is_awaited = matches!(advance, Ok(Advance::Working));
        open.is_exhausted = matches!(advance, Ok(Advance::Exhausted(_)) | Err(_));
        match advance {
            Ok(Advance::Working) => drop(self.prover.board.inspect(|board| board.doubt())),
            Ok(Advance::Proposal(mut plan)) => {
                plan.reuse(self.attempts.promising());
                open.plans.push(Trial::new(plan, Origin::Inferred));
            }
            Ok(Advance::Exhausted(failed)) => {
                self.prover.board.inspect(|board| board.doubt());
                info!("inference has nothing more to offer for {claim:?}");
                let failure = |(sequent, example)| Failure {
                    sequent,
                    outcome: Outcome::Fails(example),
                    is_plain: false,
                };
                self.note(claim, Vec::from_iter(failed.map(failure)));
            }
            Err(halt) => self.halt(claim, halt),
        }
    }

    fn halt(&mut self, claim: Claim, halt: Halt) {
        let sequent = Sequent {
            obligation: Claim::COMMON[0],
            given: Vec::new(),
            goals: Vec::new(),
        };
        self.note(
            claim,
            vec![Failure {
                sequent,
                outcome: Outcome::Halted(halt),
                is_plain: false,
            }],
        );
    }

    fn note(&mut self, claim: Claim, failures: Vec<Failure>) {
        let known = self.proofs.failures.entry(claim).or_default();
        known.retain(|failure| failure.is_plain || failures.iter().all(|it| it.is_plain));
        known.extend(failures);
    }

    fn order(&self, claim: Claim, order: Order) {
        // Inference ends only with the stop, and then no order matters.
        let _ = self.orders.send((claim, order));
    }

    /// What was under way when it was stopped counts as open.
    fn close(mut self, stopped: Option<crate::smt::StopReason>) -> Proofs {
        self.proofs.stopped = stopped.filter(|_| !self.open.is_empty());
        for (claim, open) in std::mem::take(&mut self.open) {
            let unsettled = open.plans.last().and_then(|trial| {
                let sequent = trial
                    .plan
                    .sequents
                    .iter()
                    .filter(|it| self.attempts.outcome(it).is_none());
                let sequent = sequent
                    .min_by_key(|it| !self.attempts.is_stalled(it, trial.patience()))?
                    .clone();
                Some(Failure {
                    sequent,
                    outcome: Outcome::Open,
                    is_plain: trial.origin == Origin::Plain,
                })
            });
            self.proofs
                .failures
                .entry(claim)
                .or_default()
                .extend(unsettled);
        }
        self.proofs.invariants = self.attempts.invariants();
        self.proofs
    }
}
