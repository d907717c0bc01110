//! One attempt at one query: proved, refuted by a real step, or left open.

use std::sync::Arc;

use tracing::trace;

use super::cuts;
use super::instantiate::Instantiator;
use super::outcome::{Counterexample, Halt, Outcome};
use super::probe::{Numbers, Probe};
use super::stages::Stages;
use super::trim::trimmed;
use crate::budget::tactics::{
    ATTEMPTS, FIRST_LOOK, KINDS_WITH_LIARS, MAX_EXACT_N, MAX_SMALL_N, Move, SPELT_OUT_UP_TO,
};
use crate::kernel::{
    Cut, Derivation, Hint, Kernel, Lemma, Method, Query, Refutation, Rejection, Sequent,
};
use crate::logic::{Grounding, Sizes, Universe};
use crate::smt::{Answer, Solver};

#[derive(Clone, Copy)]
pub(crate) struct Tactics<'a> {
    pub solver: Solver<'a>,
    /// `None` counts first, and at a given n spells out what that leaves open.
    pub method: Option<Method>,
    pub prospect: Prospect,
}

/// What is expected of a sequent, which decides how the first attempt opens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prospect {
    /// Its hints were written for it, or no failed step was found when they were guessed.
    Likely,
    Doubtful,
}

struct Attempt<'q, 'a> {
    solver: Solver<'q>,
    query: Query<'a>,
    candidates: Vec<Cut>,
}

type Check<'c, T> = &'c dyn Fn(&Derivation) -> Result<T, Rejection>;

impl Tactics<'_> {
    /// How many ever longer attempts there are.
    pub fn attempts(self, n: Option<u64>) -> usize {
        match self.method {
            Some(Method::Exact | Method::Direct) => 1,
            None if n.is_some_and(|n| n <= MAX_EXACT_N) => 2,
            _ => ATTEMPTS.len(),
        }
    }

    /// `hints` are those of the whole proof, and `attempt` counts from 0.
    pub fn discharge(
        self,
        kernel: &Kernel,
        sequent: &Sequent,
        hints: &[Hint],
        attempt: usize,
    ) -> Outcome<Arc<Lemma>> {
        let check = |derivation: &Derivation| {
            Ok(Arc::new(kernel.check(sequent, derivation, self.solver)?))
        };
        match kernel.query(sequent) {
            Ok(query) => {
                let candidates = cuts::candidates(&query, sequent, hints);
                self.attempt(&query, candidates, attempt, &check)
            }
            Err(rejection) => Outcome::Halted(rejection.into()),
        }
    }

    /// A short attempt at a query that is no obligation, and so gives no lemma.
    pub fn settle(mut self, query: &Query) -> Outcome<usize> {
        // Such a query is seldom the kind of argument that counting is good at.
        if self.method.is_none() && query.n.is_some_and(|n| n <= SPELT_OUT_UP_TO) {
            self.method = Some(Method::Exact);
        }
        let check = |derivation: &Derivation| query.check(derivation, self.solver);
        self.attempt(query, Vec::new(), 0, &check)
    }

    fn moves(self, attempt: usize) -> Vec<Move> {
        match (attempt, self.prospect) {
            (0, Prospect::Doubtful) => [&FIRST_LOOK, ATTEMPTS[0]].concat(),
            _ => ATTEMPTS[attempt].to_vec(),
        }
    }

    fn attempt<T>(
        self,
        query: &Query,
        candidates: Vec<Cut>,
        number: usize,
        check: Check<T>,
    ) -> Outcome<T> {
        let seed = self.solver.seed.wrapping_add(number as u32);
        let mut attempt = Attempt {
            solver: Solver {
                seed,
                ..self.solver
            },
            query: query.clone(),
            candidates,
        };
        let outcome = match (self.method, query.n.filter(|n| *n <= MAX_EXACT_N)) {
            (Some(Method::Exact), Some(n)) if n > SPELT_OUT_UP_TO => {
                attempt.guided(query, &self.moves(0), check)
            }
            (Some(method @ (Method::Exact | Method::Direct)), _) => {
                attempt.spelt_out(method, check)
            }
            (None, Some(_)) if number > 0 => attempt.spelt_out(Method::Exact, check),
            _ => attempt.count(&self.moves(number), check),
        };
        outcome.unwrap_or_else(|halt| match (halt, self.solver.stop.reason()) {
            (Halt::TooLarge, Some(reason)) => Outcome::Halted(Halt::Stopped(reason)),
            (halt, _) => Outcome::Halted(halt),
        })
    }
}

impl Attempt<'_, '_> {
    fn count<T>(&mut self, plan: &[Move], check: Check<T>) -> Result<Outcome<T>, Halt> {
        let (mut instantiator, mut stages) = (None, None);
        // Byzantine processes are a kind of their own.
        let faults = &self.query.model.encoder.algorithm.faults;
        let least = faults.byzantine.as_ref().map_or(0, |_| KINDS_WITH_LIARS);
        for &step in plan {
            trace!("{step:?}");
            let found = match step {
                Move::Prove(models) => {
                    let mut own = instantiator
                        .take()
                        .map_or_else(|| Instantiator::of(&self.query, self.solver), Ok)?;
                    let found = own.refute(&self.query, models)?;
                    // The kernel can have its solver.
                    instantiator = found.is_none().then_some(own);
                    let cuts = Vec::new();
                    found.map(|last| Derivation { cuts, last })
                }
                Move::Refute(kinds, effort) => match self.refute(Numbers::All, kinds, effort)? {
                    Some(example) => return Ok(Outcome::Fails(example)),
                    None => None,
                },
                Move::Glance(kinds, effort, largest) => {
                    match self.refute(Numbers::Small(largest), kinds.max(least), effort)? {
                        Some(example) => return Ok(Outcome::Fails(example)),
                        None => None,
                    }
                }
                Move::Divide(kinds, models) => {
                    let own = stages.get_or_insert_with(|| {
                        Stages::new(&self.query, self.candidates.clone(), self.solver)
                    });
                    match own.prove(kinds.max(least), models) {
                        Err(Halt::TooLarge) => None,
                        Ok(None) => match own.failed_step(&self.query)? {
                            Some(example) => return Ok(Outcome::Fails(example)),
                            None => None,
                        },
                        found => found?,
                    }
                }
            };
            if let Some(derivation) = found {
                drop((instantiator, stages));
                return match check(&derivation) {
                    Err(Rejection::Unsettled) => Ok(Outcome::Open),
                    checked => Ok(Outcome::Holds(checked?)),
                };
            }
        }
        Ok(Outcome::Open)
    }

    /// Spelt out, a query has so many symmetric cases that a solver needs to be shown the way.
    fn guided<T>(
        &mut self,
        whole: &Query,
        plan: &[Move],
        check: Check<T>,
    ) -> Result<Outcome<T>, Halt> {
        match self.count(plan, &|found| Ok(found.clone()))? {
            Outcome::Holds(guide) => {
                let mut guide = trimmed(whole, &guide, self.solver)?;
                let of_cuts = guide.cuts.iter_mut().map(|(_, refutation)| refutation);
                of_cuts
                    .chain([&mut guide.last])
                    .for_each(|it| it.method = Method::Exact);
                match check(&guide) {
                    Err(Rejection::Satisfiable | Rejection::Unsettled) => {}
                    checked => return Ok(Outcome::Holds(checked?)),
                }
            }
            Outcome::Fails(example) => return Ok(Outcome::Fails(example)),
            _ => {}
        }
        self.spelt_out(Method::Exact, check)
    }

    fn spelt_out<T>(&mut self, method: Method, check: Check<T>) -> Result<Outcome<T>, Halt> {
        let (cuts, steps) = (Vec::new(), Vec::new());
        let last = Refutation { method, steps };
        Ok(match (check(&Derivation { cuts, last }), self.query.n) {
            (Err(Rejection::Satisfiable), Some(n)) => {
                let example = self.failed_step(Numbers::All, Universe::exact(n as usize), None)?;
                example.map_or(Outcome::Open, Outcome::Fails)
            }
            (Err(Rejection::Unsettled), _) => Outcome::Open,
            (checked, _) => Outcome::Holds(checked?),
        })
    }

    /// A real step among so many kinds of process. Finding none proves nothing.
    fn refute(
        &mut self,
        numbers: Numbers,
        kinds: usize,
        effort: u32,
    ) -> Result<Option<Box<Counterexample>>, Halt> {
        let n = self.query.n;
        if n.is_some_and(|n| n < kinds as u64) {
            return Ok(None);
        }
        match self.failed_step(
            numbers,
            Universe::of(kinds, Sizes::Weighted, n),
            Some(effort),
        ) {
            Err(Halt::TooLarge) => Ok(None),
            found => found,
        }
    }

    fn failed_step(
        &self,
        numbers: Numbers,
        universe: Universe,
        effort: Option<u32>,
    ) -> Result<Option<Box<Counterexample>>, Halt> {
        let model = &self.query.model;
        let mut probe = Probe::among(numbers, self.solver, universe, &model.encoder)?;
        probe.assume(&model.encoder.terms, &self.query.assertions())?;
        probe.observe_query(&self.query)?;
        if probe.check(&[], effort)? != Answer::Sat {
            return Ok(None);
        }
        // Inference can learn nothing from a step among very many processes.
        if numbers == Numbers::All && universe.n.is_none() {
            let Grounding { terms, n, .. } = &mut probe.grounding;
            let largest = terms.int(MAX_SMALL_N);
            let is_small = terms.at_most(*n, largest);
            if probe.check(&[is_small], effort)? != Answer::Sat
                && probe.check(&[], None)? != Answer::Sat
            {
                return Ok(None);
            }
        }
        probe.failed_step(&self.query).map(Some)
    }
}
