//! One obligation: proved, refuted by a real step, or left open.

use std::sync::Arc;

use itertools::Itertools;

use super::instantiate::{Instantiation, Instantiator};
use super::probe::{Halt, Probe};
use super::select::{Selection, select};
use super::{Counterexample, Desk, Evidence, Method, Outcome, Setting, Worker};
use crate::encode::{Encoder, Lemma, Sizes, Universe};
use crate::prove::obligation::Obligation;
use crate::prove::{Engine, MAX_EXACT_N};
use crate::solver::Answer;
use crate::term::{N, Term};

/// Up to this n, sizes spelt out are no slower than lemmas.
const DIRECTLY_UP_TO: usize = 4;
/// Milliseconds for a counterexample with a given number of kinds of process.
const EFFORT: u32 = 1000;

/// What the counting engine does, in order.
#[derive(Clone, Copy, Debug)]
enum Move {
    /// Instantiates until so many models have been seen since the last restart.
    Prove(usize),
    /// Looks for a counterexample with so many kinds of process.
    Refute(usize),
    /// Starts the proof again with another seed: early models can lead it far astray.
    Restart,
}

const OPENING: &[Move] = &[
    Move::Prove(10),
    Move::Refute(2),
    Move::Prove(30),
    Move::Refute(3),
    Move::Prove(120),
    Move::Refute(1),
    Move::Refute(4),
    Move::Restart,
    Move::Prove(160),
];

const ENDGAME: &[Move] = &[
    Move::Refute(5),
    Move::Restart,
    Move::Prove(200),
    Move::Restart,
    Move::Prove(300),
    Move::Refute(6),
    Move::Restart,
    Move::Prove(1000),
];

/// `lemmas` have served other exact proofs.
pub(super) fn discharge(
    worker: &mut Worker,
    mut encoder: Encoder,
    obligation: &Obligation,
    lemmas: &[Lemma],
) -> Result<Outcome, Halt> {
    let Worker {
        setting,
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
    match (setting.engine, exact_n) {
        (Engine::Exact, Some(n)) => attempt.exactly(n, lemmas),
        (Engine::Auto, Some(n)) => match attempt.count(instances, OPENING)? {
            Outcome::Open => attempt.exactly(n, lemmas),
            settled => Ok(settled),
        },
        _ => attempt.count(instances, &[OPENING, ENDGAME].concat()),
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
        let mut query = self.query.clone();
        if let Some(n) = self.setting.n {
            let n = self.encoder.terms.int(n);
            query.push(self.encoder.terms.equal(N, n));
        }
        for (restarts, moves) in plan.split(|next| matches!(next, Move::Restart)).enumerate() {
            let mut instantiator = Instantiator::new(
                self.encoder.terms.clone(),
                desk.blank(restarts as u32)?,
                &query,
            );
            for &next in moves {
                let started = std::time::Instant::now();
                match next {
                    Move::Prove(models) => {
                        let r = instantiator.refute(models)?;
                        trace!(
                            "{:?} inst {restarts}: {r:?} rounds {} size {} {:?}",
                            self.obligation.kind,
                            instantiator.rounds,
                            instantiator.size(),
                            started.elapsed()
                        );
                        if let Instantiation::Refuted = r {
                            let size = instantiator.size();
                            let method = Method::Counting(Arc::new(instantiator.into_refutation()));
                            return Ok(Outcome::Holds(Evidence { method, size }));
                        }
                    }
                    Move::Refute(kinds) => {
                        if let Some(refuted) = self.refute(kinds)? {
                            return Ok(refuted);
                        }
                    }
                    Move::Restart => {}
                }
            }
        }
        Ok(Outcome::Open)
    }

    fn exactly(&mut self, n: usize, known: &[Lemma]) -> Result<Outcome, Halt> {
        if n > DIRECTLY_UP_TO {
            let mut lemmas = known.to_vec();
            for processes in [2, 3] {
                match self.select(processes, &lemmas)?.0 {
                    Selection::Enough(needed) => lemmas = needed,
                    _ => {
                        if let Some(refuted) = self.refute(processes)? {
                            return Ok(refuted);
                        }
                    }
                }
            }
            // Over all n processes, abstract sizes only forget things: a refutation is a proof.
            if let (Selection::Enough(lemmas), size) = self.select(n, &lemmas)? {
                return Ok(Outcome::Holds(Evidence {
                    method: Method::Exact(lemmas),
                    size,
                }));
            }
        }
        self.look_for_step(Universe::exact(n), None)
    }

    /// With the size of the grounding.
    fn select(&mut self, processes: usize, known: &[Lemma]) -> Result<(Selection, usize), Halt> {
        let started = std::time::Instant::now();
        let Setting { n, stop, .. } = self.setting;
        let mut probe = Probe::new(
            self.desk.blank(0)?,
            Universe::of(processes, Sizes::Abstract, n),
            stop,
        );
        let is_final = n == Some(processes as u64);
        let selection = select(
            &mut probe,
            &mut self.encoder.terms,
            &self.query,
            known,
            is_final,
        )?;
        trace!(
            "{:?} select {processes}: {:?} {:?}",
            self.obligation.kind,
            match &selection {
                Selection::Enough(l) => l.len() as i32,
                _ => -1,
            },
            started.elapsed()
        );
        Ok((selection, probe.grounding.terms.len()))
    }

    /// A real step among so many kinds of process. Finding none proves nothing.
    fn refute(&mut self, kinds: usize) -> Result<Option<Outcome>, Halt> {
        let n = self.setting.n;
        if n.is_some_and(|n| n < kinds as u64) {
            return Ok(None);
        }
        match self.look_for_step(Universe::of(kinds, Sizes::Weighted, n), Some(EFFORT)) {
            Ok(refuted @ Outcome::Fails(_)) => Ok(Some(refuted)),
            Ok(_) | Err(Halt::TooLarge) => Ok(None),
            Err(halt) => Err(halt),
        }
    }

    /// The outcome within the universe.
    fn look_for_step(&mut self, universe: Universe, effort: Option<u32>) -> Result<Outcome, Halt> {
        let started = std::time::Instant::now();
        let (obligation, encoder) = (self.obligation, &self.encoder);
        let mut probe = Probe::new(self.desk.blank(0)?, universe, self.setting.stop);
        probe.assume(&encoder.terms, &self.query)?;
        let goals = obligation.goals.iter().map(|goal| goal.term);
        let states = [&*obligation.start, obligation.end()]
            .into_iter()
            .flat_map(|state| state.observables(encoder));
        probe.observe(&encoder.terms, &goals.chain(states).collect_vec())?;
        let answer = probe.check(&[], effort)?;
        trace!(
            "{:?} step {universe:?}: {answer:?} {:?}",
            self.obligation.kind,
            started.elapsed()
        );
        match answer {
            Answer::Sat => {}
            Answer::Unknown => return Ok(Outcome::Open),
            Answer::Unsat => {
                let size = probe.grounding.terms.len();
                return Ok(Outcome::Holds(Evidence {
                    method: Method::Exact(Vec::new()),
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
