//! One obligation: proved, refuted by a real step, or left open.

use std::sync::Arc;

use itertools::Itertools;

use self::Move::{Cut, Prove, Refute, Restart};
use super::instantiate::Instantiator;
use super::probe::{Halt, Probe};
use super::refutation::Refutation;
use super::{Counterexample, Desk, Evidence, Method, Outcome, Setting, Worker, cuts};
use crate::driver::obligation::{Kind, Obligation};
use crate::driver::{Engine, MAX_EXACT_N};
use crate::logic::{Encoder, N, Sizes, Term, Universe};
use crate::smt::{Answer, Session};

/// Up to this n, sizes spelt out are no slower than lemmas.
const DIRECTLY_UP_TO: usize = 4;
/// Milliseconds for a counterexample with a given number of kinds of process.
const EFFORT: u32 = 1000;

/// What the counting engine does, in order.
#[derive(Clone, Copy, Debug)]
enum Move {
    /// Instantiates until so many models have been seen since the last restart.
    Prove(usize),
    /// Looks for a counterexample with so many kinds of process, for so many milliseconds.
    Refute(usize, u32),
    /// Tries each cut that so many kinds of process do not refute, with so many models, and then
    /// restarts. Does nothing if there is no such cut.
    Cut(usize, usize),
    /// With another seed: early models can lead a proof far astray.
    Restart,
}

const OPENING: &[Move] = &[
    Prove(20),
    Refute(2, EFFORT),
    Cut(2, 32),
    Prove(60),
    Refute(1, EFFORT),
    Refute(3, 300),
    Cut(3, 80),
    Prove(120),
    Refute(3, EFFORT),
    Refute(4, EFFORT),
];

/// Exact induction takes its place where it can.
const ENDGAME: &[Move] = &[
    Restart,
    Cut(3, 200),
    Prove(160),
    Refute(5, EFFORT),
    Restart,
    Prove(300),
    Refute(4, 5 * EFFORT),
    Refute(6, 5 * EFFORT),
    Restart,
    Prove(1000),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Opening,
    /// For what the opening leaves open. It can take minutes.
    Endgame,
}

pub(super) fn discharge(
    worker: &mut Worker,
    mut encoder: Encoder,
    obligation: &Obligation,
    stage: Stage,
) -> Result<Outcome, Halt> {
    let Worker {
        setting,
        is_hasty,
        instances,
        groundings,
    } = worker;
    let mut attempt = Attempt {
        setting: *setting,
        desk: groundings,
        query: obligation.query(&mut encoder),
        encoder,
        obligation,
    };
    let exact_n = setting.n.filter(|n| *n <= MAX_EXACT_N).map(|n| n as usize);
    let directly = exact_n.filter(|n| match setting.engine {
        Engine::Exact => true,
        // Vacuity has little time, and is seldom the kind of argument that counting is good at.
        Engine::Auto => *n <= DIRECTLY_UP_TO && obligation.kind == Kind::Impossible,
        _ => false,
    });
    let at_last = exact_n.filter(|_| setting.engine == Engine::Auto);
    match (stage, directly, at_last) {
        (Stage::Opening, Some(n), _) => attempt.exactly(instances, n),
        (Stage::Opening, None, _) => attempt.count(instances, OPENING),
        (Stage::Endgame, None, Some(n)) => attempt.look_for_step(Universe::exact(n), None),
        (Stage::Endgame, None, None) if !*is_hasty => attempt.count(instances, ENDGAME),
        (Stage::Endgame, ..) => Ok(Outcome::Open),
    }
}

struct Attempt<'w, 's, 'a> {
    setting: Setting<'s>,
    desk: &'w mut Desk<'s>,
    encoder: Encoder<'a>,
    obligation: &'w Obligation,
    query: Vec<Term>,
}

impl Attempt<'_, '_, '_> {
    fn count(&mut self, desk: &mut Desk, plan: &[Move]) -> Result<Outcome, Halt> {
        let mut facts = self.obligation.facts.clone();
        if let Some(n) = self.setting.n {
            let n = self.encoder.terms.int(n);
            facts.push(self.encoder.terms.equal(N, n));
        }
        let mut cuts = cuts::candidates(&mut self.encoder, self.obligation);
        let denial = self.obligation.denial(&mut self.encoder);
        let mut proof = Refutation::of(&self.encoder.terms, &[&facts[..], &[denial]].concat());
        let (mut plan, mut variation) = (plan.iter(), 0);
        'restart: loop {
            let query = [&facts[..], &[denial]].concat();
            let mut instantiator =
                Instantiator::new(proof.terms.clone(), desk.blank(variation)?, &query);
            for step in &mut plan {
                match *step {
                    Prove(models) => {
                        if instantiator.refute(models)? {
                            let size = instantiator.size();
                            instantiator.extend(&mut proof);
                            let method = Method::Counting(Arc::new(proof));
                            return Ok(Outcome::Holds(Evidence { method, size }));
                        }
                    }
                    Refute(kinds, effort) => {
                        if let Some(refuted) = self.refute(kinds, effort)? {
                            return Ok(refuted);
                        }
                    }
                    Cut(kinds, models) => {
                        cuts = self.plausible(&facts, cuts, kinds)?;
                        if cuts.is_empty() {
                            continue;
                        }
                        for cut in std::mem::take(&mut cuts) {
                            match establish(
                                cut,
                                &facts,
                                &mut proof,
                                desk.blank(variation)?,
                                models,
                            )? {
                                true => facts.push(cut),
                                false => cuts.push(cut),
                            }
                        }
                        continue 'restart;
                    }
                    Restart => {
                        variation += 1;
                        continue 'restart;
                    }
                }
            }
            return Ok(Outcome::Open);
        }
    }

    /// The cuts that seem to follow from the facts among so many kinds of process.
    fn plausible(
        &mut self,
        facts: &[Term],
        cuts: Vec<Term>,
        kinds: usize,
    ) -> Result<Vec<Term>, Halt> {
        if cuts.is_empty() {
            return Ok(cuts);
        }
        let universe = Universe::of(kinds, Sizes::Weighted, self.setting.n);
        let mut probe = Probe::new(self.desk.blank(0)?, universe, self.setting.stop);
        probe.assume(&self.encoder.terms, facts)?;
        let mut kept = Vec::new();
        for cut in cuts {
            let grounded = probe.grounding.scalar(&self.encoder.terms, cut, &[])?;
            probe.assert(&[]);
            let fails = format!("(not {})", probe.symbol(grounded));
            if probe.check(&[fails], Some(EFFORT / 5))? != Answer::Sat {
                kept.push(cut);
            }
        }
        Ok(kept)
    }

    /// Spelt out, a query has so many symmetric cases that a solver needs to be shown the way.
    fn exactly(&mut self, desk: &mut Desk, n: usize) -> Result<Outcome, Halt> {
        let universe = Universe::exact(n);
        if n <= DIRECTLY_UP_TO {
            return self.look_for_step(universe, None);
        }
        let guide = match self.count(desk, OPENING)? {
            Outcome::Holds(Evidence {
                method: Method::Counting(refutation),
                ..
            }) => refutation.trimmed(desk.blank(0)?)?,
            refuted @ Outcome::Fails(_) => return Ok(refuted),
            _ => return self.look_for_step(universe, None),
        };
        // Abstract sizes only forget things, so a refutation is still a proof.
        let forgetful = Universe {
            sizes: Sizes::Abstract,
            ..universe
        };
        let mut probe = Probe::new(self.desk.blank(0)?, forgetful, self.setting.stop);
        for statements in guide.lemmas_axioms_query() {
            probe.assume(&guide.terms, statements)?;
        }
        if probe.check(&[], None)? != Answer::Unsat {
            return self.look_for_step(universe, None);
        }
        let size = probe.grounding.terms.len();
        Ok(Outcome::Holds(Evidence {
            method: Method::Exact(Some(Arc::new(guide))),
            size,
        }))
    }

    /// A real step among so many kinds of process. Finding none proves nothing.
    fn refute(&mut self, kinds: usize, effort: u32) -> Result<Option<Outcome>, Halt> {
        let n = self.setting.n;
        if n.is_some_and(|n| n < kinds as u64) {
            return Ok(None);
        }
        match self.look_for_step(Universe::of(kinds, Sizes::Weighted, n), Some(effort)) {
            Ok(refuted @ Outcome::Fails(_)) => Ok(Some(refuted)),
            Ok(_) | Err(Halt::TooLarge) => Ok(None),
            Err(halt) => Err(halt),
        }
    }

    /// The outcome within the universe.
    fn look_for_step(&mut self, universe: Universe, effort: Option<u32>) -> Result<Outcome, Halt> {
        let (obligation, encoder) = (self.obligation, &self.encoder);
        let mut probe = Probe::new(self.desk.blank(0)?, universe, self.setting.stop);
        probe.assume(&encoder.terms, &self.query)?;
        let goals = obligation.goals.iter().map(|goal| goal.term);
        let states = [&*obligation.start, obligation.end()]
            .into_iter()
            .flat_map(|state| state.observables(encoder));
        probe.observe(&encoder.terms, &goals.chain(states).collect_vec())?;
        match probe.check(&[], effort)? {
            Answer::Sat => {}
            Answer::Unknown => return Ok(Outcome::Open),
            Answer::Unsat => {
                let size = probe.grounding.terms.len();
                return Ok(Outcome::Holds(Evidence {
                    method: Method::Exact(None),
                    size,
                }));
            }
        }
        let mut decoder = probe.decoder(encoder)?;
        let mut failing = Vec::new();
        for goal in &obligation.goals {
            if !decoder.holds(goal.term, &[])? {
                failing.push(*goal);
            }
        }
        if failing.is_empty() {
            return Err(Halt::Broken(
                "the solver gave a model that does not satisfy the query".into(),
            ));
        }
        Ok(Outcome::Fails(Box::new(Counterexample {
            failing,
            before: decoder.census(&obligation.start)?,
            after: decoder.census(obligation.end())?,
            value: obligation
                .value
                .map(|value| decoder.int(value, &[]))
                .transpose()?,
        })))
    }
}

/// Whether the facts were shown to imply the cut. What shows it is then part of `proof`.
fn establish(
    cut: Term,
    facts: &[Term],
    proof: &mut Refutation,
    session: &mut Session,
    models: usize,
) -> Result<bool, Halt> {
    let query = [facts, &[proof.terms.not(cut)]].concat();
    let mut instantiator = Instantiator::new(proof.terms.clone(), session, &query);
    let follows = instantiator.refute(models)?;
    if follows {
        instantiator.extend(proof);
    }
    Ok(follows)
}
