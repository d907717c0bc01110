//! A proof that is made a round at a time. Each goal looks back no further than it must, and what
//! it needs of the earlier rounds is a cut, which is a goal in turn. Models among a few kinds of
//! process show how far back that is, and which cuts it takes.

mod premises;

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashSet;
use tracing::trace;

use super::cuts::describe;
use super::instantiate::Instantiator;
use super::knowledge::Style;
use super::names::joined;
use super::outcome::{Counterexample, Halt};
use super::probe::Probe;
use super::slice::{Slice, conjuncts};
use crate::budget::tactics::{CUT_EFFORT, LEAN_MODELS, MAX_CUTS, MAX_OVERRUNS};
use crate::kernel::{Cut, Derivation, Method, Query, Refutation, Step};
use crate::logic::{FALSE, TRUE, Term, Terms};
use crate::smt::{Answer, Solver};

pub(super) struct Stages<'q, 'a> {
    solver: Solver<'q>,
    /// With the cuts that are proved among its facts.
    query: Query<'a>,
    proved: Vec<(Cut, Refutation)>,
    /// The original facts, and the parts of the goal with their proofs.
    facts: Vec<Term>,
    goals: Vec<(Term, Option<Refutation>)>,
    /// The query's terms before any cut, and those of all candidates.
    terms: Terms,
    candidates: Vec<Candidate>,
    /// By the rounds that they skip.
    views: Vec<Option<View>>,
    is_sifted: bool,
    /// A short try leaves out the facts that seem to play no part.
    is_lean: bool,
    /// The instantiations of this try that have used up their models. A few end a short try.
    overruns: u32,
    style: Style,
    /// A goal that fails in a model of the whole query.
    refuted: Option<usize>,
    kinds: usize,
    /// The most that one instantiation looks at.
    models: usize,
}

struct Candidate {
    cut: Cut,
    rounds: usize,
    term: Term,
    /// It is an invariant, at the end of a phase.
    is_granted: bool,
    standing: Standing,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Open,
    False,
    /// It may be proved with more models.
    Resisted,
    /// As the query has it.
    Proved(Term),
}

struct View {
    slice: Slice,
    terms: Terms,
    facts: Vec<Term>,
    probe: Probe,
}

#[derive(Clone, Copy)]
enum Target {
    Goal(usize),
    Cut(usize),
}

/// Why an instantiation ended without a refutation.
enum Failure {
    /// The premises do not seem to be enough.
    Stuck,
    Long,
}

#[derive(Clone, Copy, PartialEq)]
enum Premise {
    Fact(Term),
    Cut(usize),
}

impl<'q, 'a> Stages<'q, 'a> {
    pub fn new(query: &Query<'a>, cuts: Vec<Cut>, solver: Solver<'q>) -> Self {
        let (mut query, mut candidates) = (query.clone(), Vec::new());
        let terms = &mut query.model.encoder.terms;
        let goal = terms.not(query.denial);
        let (facts, goals) = (conjuncts(terms, &query.facts), conjuncts(terms, &[goal]));
        // A cut that says what a fact, an earlier cut or the goal itself says is of no use.
        let mut known: FxHashSet<Term> = facts.iter().chain(&goals).copied().collect();
        known.extend([TRUE, FALSE]);
        let (mut model, states) = (query.model.clone(), query.schema.states());
        let rounds = query.model.encoder.algorithm.rounds.len();
        let ends = (1..=query.schema.phases.len()).map(|phases| phases * rounds);
        let granted =
            iproduct!(ends, &query.invariants).map(|(end, hint)| vec![(end, hint.clone())]);
        let granted = granted.collect_vec();
        for (position, cut) in granted.iter().cloned().chain(cuts).enumerate() {
            let cases = cut.iter().map(|(at, hint)| model.holds(hint, states[*at]));
            let cases = cases.collect_vec();
            let term = model.encoder.terms.or(cases);
            let parts = conjuncts(&model.encoder.terms, &[term]);
            if !parts.iter().all(|it| known.contains(it)) && candidates.len() < MAX_CUTS {
                known.extend(parts);
                candidates.push(Candidate {
                    rounds: cut[cut.len() - 1].0,
                    cut,
                    term,
                    is_granted: position < granted.len(),
                    standing: Standing::Open,
                });
            }
        }
        Self {
            views: (1..states.len().max(2)).map(|_| None).collect(),
            goals: goals.into_iter().map(|goal| (goal, None)).collect(),
            terms: model.encoder.terms,
            proved: Vec::new(),
            is_sifted: false,
            is_lean: true,
            overruns: 0,
            style: Style::Frugal,
            refuted: None,
            kinds: 0,
            models: 0,
            solver,
            query,
            facts,
            candidates,
        }
    }

    /// What an earlier call has proved is kept.
    pub fn prove(&mut self, kinds: usize, models: usize) -> Result<Option<Derivation>, Halt> {
        let kinds = self.query.n.map_or(kinds, |n| kinds.min(n as usize));
        if kinds != self.kinds {
            self.views.fill_with(|| None);
            self.is_sifted = false;
        }
        // A new seed costs a solver's reset, which only a second try is worth.
        self.solver.seed = self.solver.seed.wrapping_add(u32::from(self.models > 0));
        self.is_lean = models <= LEAN_MODELS;
        (self.kinds, self.models, self.overruns) = (kinds, models, 0);
        self.style = match self.style {
            Style::Lavish => Style::Frugal,
            Style::Frugal => Style::Lavish,
        };
        let resisting = self.candidates.iter_mut();
        for candidate in resisting.filter(|it| it.standing == Standing::Resisted) {
            candidate.standing = Standing::Open;
        }
        for goal in 0..self.goals.len() {
            if self.goals[goal].1.is_none() {
                let Some(refutation) = self.establish(Target::Goal(goal))? else {
                    return Ok(None);
                };
                self.goals[goal].1 = Some(refutation);
            }
        }
        Ok(Some(Derivation {
            cuts: self.proved.clone(),
            last: joined(self.goals.iter().flat_map(|(_, it)| it.clone())),
        }))
    }

    /// The step with which a model has shown a goal to be false, if one has. `query` has no cuts.
    pub fn failed_step(&mut self, query: &Query) -> Result<Option<Box<Counterexample>>, Halt> {
        let Some(goal) = self.refuted.take() else {
            return Ok(None);
        };
        self.view(0)?.probe.observe_query(query)?;
        let facts = self.facts.iter().copied().map(Premise::Fact).collect_vec();
        match self.check(Target::Goal(goal), 0, &facts, CUT_EFFORT)? {
            Answer::Sat => self.view(0)?.probe.failed_step(query).map(Some),
            _ => Ok(None),
        }
    }

    fn establish(&mut self, target: Target) -> Result<Option<Refutation>, Halt> {
        let end = match target {
            Target::Goal(_) => self.views.len(),
            Target::Cut(at) if self.candidates[at].is_granted => {
                let (method, steps) = (Method::Counting, vec![Step::Invariant]);
                return Ok(Some(Refutation { method, steps }));
            }
            Target::Cut(at) => self.candidates[at].rounds,
        };
        for rounds in (0..end).rev() {
            let slice = |rounds| Slice::after(&self.query, rounds);
            if rounds > 0 && slice(rounds).is_like(&slice(rounds - 1)) {
                continue;
            }
            let mut is_lean = self.is_lean;
            while let Some(needed) = self.needed(target, rounds, is_lean)? {
                let are_proved = self.are_proved(&needed)?;
                if self.is_lean && self.overruns >= MAX_OVERRUNS {
                    return Ok(None);
                }
                if are_proved {
                    match self.instantiate(target, rounds, &needed)? {
                        Ok(refutation) => return Ok(Some(refutation)),
                        Err(Failure::Stuck) if is_lean => is_lean = false,
                        // To look further back only makes it harder.
                        Err(Failure::Long) if self.is_lean => {
                            self.overruns += 1;
                            return Ok(None);
                        }
                        Err(_) => break,
                    }
                }
            }
        }
        Ok(None)
    }

    fn are_proved(&mut self, premises: &[Premise]) -> Result<bool, Halt> {
        for &premise in premises {
            let Premise::Cut(at) = premise else {
                continue;
            };
            if self.candidates[at].standing == Standing::Open {
                let (found, candidate) =
                    (self.establish(Target::Cut(at))?, &mut self.candidates[at]);
                candidate.standing = Standing::Resisted;
                if let Some(refutation) = found {
                    self.query = self.query.cut(&candidate.cut)?.1;
                    let fact = self.query.facts[self.query.facts.len() - 1];
                    candidate.standing = Standing::Proved(fact);
                    self.proved.push((candidate.cut.clone(), refutation));
                }
            }
            if !matches!(self.candidates[at].standing, Standing::Proved(_)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// From this round on. The cuts among the premises are proved.
    fn instantiate(
        &mut self,
        target: Target,
        rounds: usize,
        premises: &[Premise],
    ) -> Result<Result<Refutation, Failure>, Halt> {
        let (mut query, claim) = match target {
            Target::Goal(at) => (self.query.clone(), self.goals[at].0),
            Target::Cut(at) => {
                let cut = &self.candidates[at].cut;
                trace!(
                    "the cut {}",
                    describe(self.query.model.encoder.algorithm, cut)
                );
                let mut premise = self.query.cut(cut)?.0;
                let claim = premise.model.encoder.terms.not(premise.denial);
                (premise, claim)
            }
        };
        let terms = &mut query.model.encoder.terms;
        let denials = conjuncts(terms, &[claim]).into_iter();
        let denials = denials.map(|part| terms.not(part)).collect_vec();
        let terms = Slice::after(&self.query, rounds).applied_to(terms);
        let facts = premises.iter().filter_map(|premise| match *premise {
            Premise::Fact(fact) => Some(fact),
            Premise::Cut(at) => match self.candidates[at].standing {
                Standing::Proved(fact) => Some(fact),
                _ => None,
            },
        });
        let facts = facts.collect_vec();
        trace!("from {} premises, after {rounds} rounds", facts.len());
        let mut found = Vec::new();
        for denial in denials {
            let assertions = [&facts[..], &[denial]].concat();
            let mut instantiator = Instantiator::new(
                terms.clone(),
                assertions,
                (query.model.culprit, self.style),
                self.solver,
            )?;
            match instantiator.refute(&query, self.models)? {
                Some(refutation) => found.push(refutation),
                None if instantiator.is_stuck() => return Ok(Err(Failure::Stuck)),
                None => return Ok(Err(Failure::Long)),
            }
        }
        Ok(Ok(joined(found)))
    }
}
