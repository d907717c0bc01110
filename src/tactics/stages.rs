//! A proof that is made a round at a time. Each goal looks back no further than it must, and what
//! it needs of the earlier rounds is a cut, which is a goal in turn. Models among a few kinds of
//! process show how far back that is, and which cuts it takes.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tracing::trace;

use super::instantiate::Instantiator;
use super::names::joined;
use super::outcome::Halt;
use super::probe::{Numbers, Probe};
use super::slice::{Slice, conjuncts};
use crate::budget::tactics::{CUT_EFFORT, MAX_CUTS, SPARING_EFFORT, USUAL_SMALL_N};
use crate::kernel::{Cut, Derivation, Query, Refutation};
use crate::logic::{FALSE, Sizes, TRUE, Term, Terms, Universe};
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
    kinds: usize,
    /// The most that one instantiation looks at.
    models: usize,
}

struct Candidate {
    cut: Cut,
    rounds: usize,
    term: Term,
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
        for cut in cuts {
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
            kinds: 0,
            models: 0,
            solver,
            query,
            facts,
            candidates,
        }
    }

    /// Whether it can do anything but what one instantiation of the whole query does.
    pub fn divides(&self) -> bool {
        self.views.len() > 1 || self.goals.len() > 1
    }

    /// What an earlier call has proved is kept.
    pub fn prove(&mut self, kinds: usize, models: usize) -> Result<Option<Derivation>, Halt> {
        let kinds = self.query.n.map_or(kinds, |n| kinds.min(n as usize));
        if kinds != self.kinds {
            self.views.fill_with(|| None);
            self.is_sifted = false;
        }
        (self.kinds, self.models) = (kinds, models);
        self.solver.seed = self.solver.seed.wrapping_add(1);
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

    fn establish(&mut self, target: Target) -> Result<Option<Refutation>, Halt> {
        let end = match target {
            Target::Goal(_) => self.views.len(),
            Target::Cut(at) => self.candidates[at].rounds,
        };
        for rounds in (1..end).rev() {
            let [own, before] = [rounds, rounds - 1].map(|it| Slice::after(&self.query, it));
            if own.is_like(&before) {
                continue;
            }
            while let Some(needed) = self.needed(target, rounds)? {
                if self.are_proved(&needed)? {
                    match self.instantiate(target, rounds, &needed)? {
                        None => break,
                        found => return Ok(found),
                    }
                }
            }
        }
        // Sifting may have missed a rare case, and that is cheaper to find than to fail on.
        let is_doubtful = end > 1 && matches!(target, Target::Cut(_));
        if is_doubtful
            && self.check(target, 0, &[], super::knob("CUTE", CUT_EFFORT))? == Answer::Sat
        {
            return Ok(None);
        }
        self.instantiate(target, 0, &(0..self.candidates.len()).collect_vec())
    }

    fn are_proved(&mut self, cuts: &[usize]) -> Result<bool, Halt> {
        for &at in cuts {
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

    /// The cuts with which the target seems to hold from this round on, if any will do.
    fn needed(&mut self, target: Target, rounds: usize) -> Result<Option<Vec<usize>>, Halt> {
        if self.check(target, rounds, &[], super::knob("CUTE", CUT_EFFORT))? == Answer::Unsat {
            return Ok(Some(Vec::new()));
        }
        self.sift()?;
        let end = match target {
            Target::Goal(_) => self.candidates.len(),
            Target::Cut(at) => at,
        };
        let View { slice, terms, .. } = self.views[rounds].as_ref().expect("it was checked");
        let is_usable = |it: &Candidate| {
            matches!(it.standing, Standing::Open | Standing::Proved(_))
                && (it.rounds >= rounds || slice.keeps(terms, it.term))
        };
        let mut cuts = self.candidates[..end]
            .iter()
            .positions(is_usable)
            .collect_vec();
        match self.check(target, rounds, &cuts, super::knob("CUTE", CUT_EFFORT))? {
            Answer::Sat => return Ok(None),
            Answer::Unknown => return Ok(Some(cuts)),
            Answer::Unsat => {}
        }
        let mut unproved = self.core(rounds, &cuts)?;
        cuts.retain(|it| unproved.contains(it) || self.candidates[*it].standing != Standing::Open);
        unproved.retain(|it| self.candidates[*it].standing == Standing::Open);
        for spare in unproved.into_iter().rev() {
            let others = cuts.iter().copied().filter(|it| *it != spare).collect_vec();
            if self.check(target, rounds, &others, super::knob("SPAE", SPARING_EFFORT))?
                == Answer::Unsat
            {
                cuts = others;
            }
        }
        Ok(Some(cuts))
    }

    /// Drops the candidates that some model of the facts refutes.
    fn sift(&mut self) -> Result<(), Halt> {
        while !self.is_sifted {
            let open = self
                .candidates
                .iter()
                .positions(|it| it.standing == Standing::Open);
            let open = open.map(|at| (at, self.candidates[at].term)).collect_vec();
            let View { terms, probe, .. } = self.view(0)?;
            let all = terms.and(open.iter().map(|(_, term)| *term));
            let denial = terms.not(all);
            probe.observe(terms, &open.iter().map(|(_, term)| *term).collect_vec())?;
            let (mut refuted, mut literals) = (Vec::new(), Vec::new());
            for &(at, term) in &open {
                literals.push((at, probe.grounding.scalar(terms, term, &[])?));
            }
            let denial = probe.literal(terms, denial)?;
            if probe.check(&[denial], Some(super::knob("CUTE", CUT_EFFORT)))? == Answer::Sat {
                let mut model = probe.model()?;
                literals.retain(|(_, it)| !model.holds(&probe.grounding.terms, *it));
                refuted = literals;
            }
            trace!("a model refutes {} of {} cuts", refuted.len(), open.len());
            self.is_sifted = refuted.is_empty();
            for (at, _) in refuted {
                self.candidates[at].standing = Standing::False;
            }
        }
        Ok(())
    }

    fn view(&mut self, rounds: usize) -> Result<&mut View, Halt> {
        Ok(match &mut self.views[rounds] {
            Some(view) => view,
            none => {
                let slice = Slice::after(&self.query, rounds);
                let terms = slice.applied_to(&self.terms);
                let mut facts = self.facts.clone();
                facts.retain(|fact| slice.keeps(&terms, *fact));
                let universe = Universe::of(self.kinds, Sizes::Weighted, self.query.n);
                let mut probe = Probe::among(
                    Numbers::Small(super::knob("SSN", USUAL_SMALL_N as u32) as usize),
                    self.solver,
                    universe,
                    &self.query.model.encoder,
                )?;
                probe.assume(&terms, &facts)?;
                none.insert(View {
                    slice,
                    terms,
                    facts,
                    probe,
                })
            }
        })
    }

    /// Whether the target can fail in spite of the cuts.
    fn check(
        &mut self,
        target: Target,
        rounds: usize,
        cuts: &[usize],
        effort: u32,
    ) -> Result<Answer, Halt> {
        let claim = match target {
            Target::Goal(at) => self.goals[at].0,
            Target::Cut(at) => self.candidates[at].term,
        };
        let mut literals = self.literals(rounds, cuts)?;
        let View { terms, probe, .. } = self.view(rounds)?;
        let denial = terms.not(claim);
        literals.push(probe.literal(terms, denial)?);
        let answer = probe.check(&literals, Some(effort))?;
        trace!(
            "after {rounds} rounds, with {} cuts: {answer:?}",
            cuts.len()
        );
        Ok(answer)
    }

    fn literals(&mut self, rounds: usize, cuts: &[usize]) -> Result<Vec<Term>, Halt> {
        let claims = cuts
            .iter()
            .map(|at| self.candidates[*at].term)
            .collect_vec();
        let View { terms, probe, .. } = self.view(rounds)?;
        claims.iter().map(|it| probe.literal(terms, *it)).collect()
    }

    /// Those of the cuts that the last check used.
    fn core(&mut self, rounds: usize, cuts: &[usize]) -> Result<Vec<usize>, Halt> {
        let core = self.view(rounds)?.probe.core()?;
        let literals = self.literals(rounds, cuts)?.into_iter().zip(cuts);
        Ok(literals
            .filter(|(it, _)| core.contains(it))
            .map(|(_, at)| *at)
            .collect())
    }

    /// From this round on, with those of the cuts that are proved.
    fn instantiate(
        &mut self,
        target: Target,
        rounds: usize,
        cuts: &[usize],
    ) -> Result<Option<Refutation>, Halt> {
        let (mut query, claim) = match target {
            Target::Goal(at) => (self.query.clone(), self.goals[at].0),
            Target::Cut(at) => {
                let cut = &self.candidates[at].cut;
                let algorithm = self.query.model.encoder.algorithm;
                trace!(
                    "the cut {}",
                    crate::lang::print::expression(
                        algorithm,
                        &cut[0].1.formula,
                        &Vec::from_iter(cut[0].1.role.speaks_of_value().then(|| "v".into()))
                    )
                );
                let mut premise = self.query.cut(cut)?.0;
                let claim = premise.model.encoder.terms.not(premise.denial);
                (premise, claim)
            }
        };
        let terms = &mut query.model.encoder.terms;
        let denials = conjuncts(terms, &[claim]).into_iter();
        let denials = denials.map(|part| terms.not(part)).collect_vec();
        let (terms, mut facts) = match &self.views[rounds] {
            Some(view) => (view.slice.applied_to(terms), view.facts.clone()),
            None => (terms.clone(), self.facts.clone()),
        };
        facts.extend(
            cuts.iter()
                .filter_map(|at| match self.candidates[*at].standing {
                    Standing::Proved(fact) => Some(fact),
                    _ => None,
                }),
        );
        let mut found = Vec::new();
        for denial in denials {
            let assertions = [&facts[..], &[denial]].concat();
            let mut instantiator =
                Instantiator::new(terms.clone(), assertions, query.model.culprit, self.solver)?;
            match instantiator.refute(&query, self.models)? {
                Some(refutation) => found.push(refutation),
                None => return Ok(None),
            }
        }
        Ok(Some(joined(found)))
    }
}
