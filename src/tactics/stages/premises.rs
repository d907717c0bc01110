//! Which facts and cuts a part of a proof needs, as models among a few kinds of process suggest.

use itertools::Itertools;
use tracing::trace;

use super::{Candidate, Premise, Stages, Standing, Target, View};
use crate::budget::tactics::{CUT_EFFORT, SPARING_EFFORT, USUAL_SMALL_N};
use crate::logic::{Meaning, Sizes, Term, Terms, Universe};
use crate::smt::Answer;
use crate::tactics::outcome::Halt;
use crate::tactics::probe::{Numbers, Probe};
use crate::tactics::slice::Slice;

/// Whether it can bring a process or a set into a proof.
fn is_quantified(terms: &Terms, fact: Term) -> bool {
    let mut applied = terms.constants_in(fact).into_iter();
    applied.any(|it| {
        let function = terms.function(terms.application(it).0);
        !matches!(function.meaning, Meaning::Free(_))
    })
}

impl Stages<'_, '_> {
    /// The premises with which the target seems to hold from this round on, if any will do.
    pub(super) fn needed(
        &mut self,
        target: Target,
        rounds: usize,
        is_lean: bool,
    ) -> Result<Option<Vec<Premise>>, Halt> {
        let facts = self.view(rounds)?.facts.iter().copied().map(Premise::Fact);
        let mut premises = facts.collect_vec();
        if rounds == 0 {
            // Nothing is forgotten, so cuts only save work that has been done before.
            premises.extend(self.usable(target, rounds, |it| matches!(it, Standing::Proved(_))));
        }
        let mut answer = self.check(target, rounds, &premises, CUT_EFFORT)?;
        if let (Target::Goal(goal), 0, Answer::Sat) = (target, rounds, answer) {
            self.refuted = Some(goal);
        }
        if answer == Answer::Sat && rounds > 0 {
            self.sift()?;
            let may_hold = |it| matches!(it, Standing::Open | Standing::Proved(_));
            let cuts = self.usable(target, rounds, may_hold);
            premises.extend(cuts);
            answer = self.check(target, rounds, &premises, CUT_EFFORT)?;
        }
        if answer == Answer::Sat {
            return Ok(None);
        }
        let mut spare = premises.clone();
        spare.retain(|premise| match *premise {
            Premise::Cut(at) => is_lean || self.candidates[at].standing == Standing::Open,
            Premise::Fact(fact) => is_lean && is_quantified(&self.terms, fact),
        });
        if answer == Answer::Unknown {
            premises.retain(|it| !spare.contains(it));
            return self.gathered(target, rounds, premises, spare);
        }
        loop {
            if answer == Answer::Unsat {
                let core = self.core(rounds, &spare)?;
                premises.retain(|it| core.contains(it) || !spare.contains(it));
                spare = core;
            }
            let Some(doubtful) = spare.pop() else {
                return Ok(Some(premises));
            };
            let others = premises.iter().copied().filter(|it| *it != doubtful);
            let others = others.collect_vec();
            answer = self.check(target, rounds, &others, SPARING_EFFORT)?;
            if answer == Answer::Unsat {
                premises = others;
            }
        }
    }

    /// Without a refutation to show which of the spare premises matter, models must.
    fn gathered(
        &mut self,
        target: Target,
        rounds: usize,
        mut premises: Vec<Premise>,
        mut spare: Vec<Premise>,
    ) -> Result<Option<Vec<Premise>>, Halt> {
        // A proved cut saves the more work the later it is, and an open one costs the more.
        spare.sort_by_key(|premise| match *premise {
            Premise::Cut(at) if self.candidates[at].is_granted => 0,
            Premise::Cut(at) if self.candidates[at].standing == Standing::Open => {
                self.candidates[at].rounds as isize
            }
            Premise::Cut(at) => -(self.candidates[at].rounds as isize),
            Premise::Fact(_) => 0,
        });
        let base = self.failing(target, rounds, &premises)?;
        let literals = self.literals(rounds, &spare)?;
        let probe = &mut self.view(rounds)?.probe;
        let Some(needed) = probe.necessary(&base, &literals, CUT_EFFORT)? else {
            return Ok(None);
        };
        let spare = spare.into_iter().zip(literals);
        premises.extend(spare.filter(|it| needed.contains(&it.1)).map(|it| it.0));
        Ok(Some(premises))
    }

    fn usable(
        &self,
        target: Target,
        rounds: usize,
        allows: impl Fn(Standing) -> bool,
    ) -> Vec<Premise> {
        let end = match target {
            Target::Goal(_) => self.candidates.len(),
            Target::Cut(at) => at,
        };
        let View { slice, terms, .. } = self.views[rounds].as_ref().expect("it has been made");
        let is_usable = |it: &Candidate| {
            allows(it.standing) && (it.rounds >= rounds || slice.keeps(terms, it.term))
        };
        let cuts = self.candidates[..end].iter().positions(is_usable);
        cuts.map(Premise::Cut).collect()
    }

    /// Drops the candidates that some model of the facts refutes.
    fn sift(&mut self) -> Result<(), Halt> {
        let mut is_first = true;
        while !self.is_sifted {
            let open = self
                .candidates
                .iter()
                .positions(|it| it.standing == Standing::Open && !it.is_granted);
            let open = open.collect_vec();
            let facts = self.facts.iter().copied().map(Premise::Fact).collect_vec();
            let cuts = open.iter().copied().map(Premise::Cut).collect_vec();
            let (facts, claims) = (self.literals(0, &facts)?, self.literals(0, &cuts)?);
            let probe = &mut self.views[0].as_mut().expect("it has been made").probe;
            let all = probe.grounding.terms.and(claims.iter().copied());
            // Any model is easy to find, and a walk from it refutes most.
            let denial = (!is_first).then(|| probe.grounding.terms.not(all));
            let assumed = facts.iter().copied().chain(denial).collect_vec();
            let refuted = match probe.check(&assumed, Some(SPARING_EFFORT))? {
                Answer::Sat => probe.refuted(&self.query.model.encoder, &facts, &claims)?,
                _ => Vec::new(),
            };
            trace!("models refute {} of {} cuts", refuted.len(), open.len());
            self.is_sifted = refuted.is_empty() && !is_first;
            is_first = false;
            for (at, _) in open
                .into_iter()
                .zip(claims)
                .filter(|it| refuted.contains(&it.1))
            {
                self.candidates[at].standing = Standing::False;
            }
        }
        Ok(())
    }

    pub(super) fn view(&mut self, rounds: usize) -> Result<&mut View, Halt> {
        Ok(match &mut self.views[rounds] {
            Some(view) => view,
            none => {
                let slice = Slice::after(&self.query, rounds);
                let terms = slice.applied_to(&self.terms);
                let mut facts = self.facts.clone();
                facts.retain(|fact| slice.keeps(&terms, *fact));
                let universe = Universe::of(self.kinds, Sizes::Weighted, self.query.n);
                let (numbers, encoder) = (Numbers::Small(USUAL_SMALL_N), &self.query.model.encoder);
                let probe = Probe::among(numbers, self.solver, universe, encoder)?;
                none.insert(View {
                    slice,
                    terms,
                    facts,
                    probe,
                })
            }
        })
    }

    /// Whether the target can fail in spite of the premises.
    pub(super) fn check(
        &mut self,
        target: Target,
        rounds: usize,
        premises: &[Premise],
        effort: u32,
    ) -> Result<Answer, Halt> {
        let literals = self.failing(target, rounds, premises)?;
        let answer = self.view(rounds)?.probe.check(&literals, Some(effort))?;
        trace!(
            "after {rounds} rounds, from {} premises: {answer:?}",
            premises.len()
        );
        Ok(answer)
    }

    /// The literals that say that the target fails and the premises hold.
    fn failing(
        &mut self,
        target: Target,
        rounds: usize,
        premises: &[Premise],
    ) -> Result<Vec<Term>, Halt> {
        let claim = match target {
            Target::Goal(at) => self.goals[at].0,
            Target::Cut(at) => self.candidates[at].term,
        };
        let mut literals = self.literals(rounds, premises)?;
        let View { terms, probe, .. } = self.view(rounds)?;
        let denial = terms.not(claim);
        literals.insert(0, probe.literal(terms, denial)?);
        Ok(literals)
    }

    fn literals(&mut self, rounds: usize, premises: &[Premise]) -> Result<Vec<Term>, Halt> {
        let claims = premises.iter().map(|premise| match *premise {
            Premise::Fact(fact) => fact,
            Premise::Cut(at) => self.candidates[at].term,
        });
        let claims = claims.collect_vec();
        let View { terms, probe, .. } = self.view(rounds)?;
        claims.iter().map(|it| probe.literal(terms, *it)).collect()
    }

    /// Those of the premises that the last check used.
    fn core(&mut self, rounds: usize, premises: &[Premise]) -> Result<Vec<Premise>, Halt> {
        let core = self.view(rounds)?.probe.core()?;
        let literals = self.literals(rounds, premises)?.into_iter().zip(premises);
        Ok(literals
            .filter(|(it, _)| core.contains(it))
            .map(|(_, it)| *it)
            .collect())
    }
}
