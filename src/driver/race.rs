//! One n: the proof, the search for a run and the check of vacuity, side by side.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::board::Board;
use super::certificate::Claim;
use super::check::{Halt, Outcome, Setting};
use super::explain::{CUT_SHORT, NO_LOCK, explain, halted};
use super::gaps::{Gap, gaps};
use super::prover::{Proof, Prover};
use super::search::Search;
use super::threads::{join, spawn};
use super::vacuity::Vacuity;
use super::{Doubt, Engine, Finding, Progress, Remark, Request, Size, Verdict};
use crate::lang::{Algorithm, Property};
use crate::logic::Encoder;
use crate::smt::{Pool, Stop, StopReason};

/// Once the proof has ended, the search and the check of vacuity get this part of the time-out.
const SHARE_AFTER_PROOF: u32 = 5;
/// Once a property is violated, the others get this part of the time-out, or at least so long.
const SHARE_AFTER_VIOLATION: (u32, Duration) = (10, Duration::from_secs(5));
/// Drawing a failed step may overrun the time-out by this much.
const TIME_TO_EXPLAIN: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub algorithm: &'a Algorithm,
    pub request: &'a Request,
    pub pool: &'a Pool,
    pub stop: &'a Stop,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

/// What the prover found for one n, or for all.
#[derive(Clone, Default)]
pub(super) struct Proofs {
    pub proved: BTreeMap<Property, Finding>,
    pub warnings: Vec<Remark>,
}

/// Proofs, with the terms that their obligations are made of.
pub(super) struct Finished<'a> {
    pub encoder: Encoder<'a>,
    pub proofs: BTreeMap<Claim, Proof>,
}

pub(super) struct Race<'a> {
    pub finished: Finished<'a>,
    pub findings: Vec<Finding>,
    pub warnings: Vec<Remark>,
    pub vacuity: Vacuity,
}

impl<'a> Job<'a> {
    pub fn setting<'s>(&self, size: Size, stop: &'s Stop) -> Setting<'s>
    where
        'a: 's,
    {
        let n = match size {
            Size::Fixed(n) => Some(n),
            Size::All => None,
        };
        Setting {
            pool: self.pool,
            stop,
            engine: self.request.engine,
            n,
            seed: self.request.seed,
        }
    }

    pub fn limited(&self, duration: Duration) -> Stop {
        Instant::now().checked_add(duration).map_or_else(
            || self.stop.child(),
            |deadline| self.stop.child_until(deadline),
        )
    }

    pub fn claims(&self) -> Vec<Claim> {
        self.request
            .properties
            .iter()
            .copied()
            .map(Claim::Property)
            .collect()
    }

    /// A proof for all n, to answer a range. It gives up at the first sign of a violation.
    pub fn prove_for_all(&self) -> Proofs {
        let (started, stop) = (Instant::now(), self.limited(self.request.timeout));
        let board = Board::new(&self.request.properties, &stop, self.progress);
        let mut prover = Prover::new(
            self.algorithm,
            self.request,
            self.setting(Size::All, &board.proof_stop),
            &board,
        );
        std::thread::scope(|scope| {
            spawn(scope, || self.search(Size::All, &board));
            prover.prove(&self.claims());
            board.search_stop.cancel();
        });
        let proved = self.request.properties.iter().filter_map(|&property| {
            let proof = prover.proofs.get(&Claim::Property(property))?;
            Some((
                property,
                Finding {
                    from_all: true,
                    ..proved(Size::All, property, proof, started)
                },
            ))
        });
        let proved: BTreeMap<_, _> = proved.collect();
        // A hint that is wrong for some n may be right for those that are asked for.
        if !prover.wrong_hints.is_empty() && proved.len() < self.request.properties.len() {
            return Proofs::default();
        }
        Proofs {
            proved,
            warnings: self.hint_warnings(&prover, Size::All),
        }
    }

    /// `known` holds the properties that are proved for all n.
    pub fn race(&self, size: Size, known: &Proofs) -> Race<'a> {
        let (started, stop) = (Instant::now(), self.limited(self.request.timeout));
        let open = self
            .request
            .properties
            .iter()
            .copied()
            .filter(|property| !known.proved.contains_key(property))
            .collect_vec();
        let board = Board::new(&open, &stop, self.progress);
        let mut prover = Prover::new(
            self.algorithm,
            self.request,
            self.setting(size, &board.proof_stop),
            &board,
        );
        let (searched, vacuity, gaps) = self.side_by_side(size, &open, &mut prover, &board, &stop);
        let mut warnings = self.hint_warnings(&prover, size);
        let is_search_unfinished = self.request.phases.is_some()
            && matches!(searched, Err(Halt::Stopped(StopReason::TimedOut)));
        let mut explained = BTreeMap::new();
        let mut findings = Vec::new();
        for &property in &self.request.properties {
            let proof = prover
                .proofs
                .get(&Claim::Property(property))
                .map(|proof| proved(size, property, proof, started));
            let proof = proof.or_else(|| known.proved.get(&property).cloned());
            let engine = match self.setting(size, &stop).engine {
                Engine::Auto => Engine::Counting,
                engine => engine,
            };
            let blank = Finding {
                size,
                property,
                verdict: Verdict::Proved,
                engine,
                elapsed: started.elapsed(),
                from_all: false,
                formula_size: 0,
            };
            let unknown = |(doubt, remark)| Finding {
                verdict: Verdict::Unknown(doubt, remark),
                ..blank.clone()
            };
            findings.push(
                match (
                    board.take_violation(property),
                    proof,
                    vacuity.reason(property),
                ) {
                    (Some(_), Some(_), _) => unknown(halted(&Halt::Broken(
                        "internal error: a property was both proved and violated".into(),
                    ))),
                    (Some((run, found)), ..) => Finding {
                        verdict: Verdict::Violated(Box::new(run)),
                        engine: if self.request.engine == Engine::Auto {
                            Engine::Exact
                        } else {
                            engine
                        },
                        elapsed: found - started,
                        ..blank
                    },
                    (_, _, Some(reason)) => Finding {
                        verdict: Verdict::Vacuous(reason.clone()),
                        ..blank
                    },
                    (_, Some(proof), _) => {
                        warnings.extend(vacuity.warning(property));
                        let narrowing = gaps.iter().filter(|gap| gap.narrows(property));
                        warnings.extend(narrowing.map(|gap| gap.warning.clone()));
                        Finding { size, ..proof }
                    }
                    _ => unknown(match &searched {
                        Err(halt @ Halt::Broken(_)) => halted(halt),
                        _ => match self.why_not(&prover, size, property, &stop, &mut explained) {
                            // More time would help, whatever became of the proof.
                            (Doubt::Inconclusive, remark) if is_search_unfinished => {
                                (Doubt::TimedOut, remark)
                            }
                            reason => reason,
                        },
                    }),
                },
            );
        }
        let is_a_reason = |warning: &Remark| {
            findings.iter().any(|finding| matches!(&finding.verdict, Verdict::Unknown(_, remark) if remark.span.is_some() && remark.span == warning.span))
        };
        warnings.retain(|warning| !is_a_reason(warning));
        Race {
            finished: Finished {
                encoder: prover.obligations.encoder,
                proofs: prover.proofs,
            },
            findings,
            warnings,
            vacuity,
        }
    }

    /// Runs the three tasks until each has ended or used up its share of the time.
    fn side_by_side(
        &self,
        size: Size,
        open: &[Property],
        prover: &mut Prover<'_, '_>,
        board: &Board,
        stop: &Stop,
    ) -> (Result<(), Halt>, Vacuity, Vec<Gap>) {
        let (vacuity_stop, ended) = (&stop.child(), &stop.child());
        let timeout = self.request.timeout;
        std::thread::scope(|scope| {
            let vacuity = spawn(scope, || {
                let setting = self.setting(size, vacuity_stop);
                let gaps = gaps(self.algorithm, self.request, setting);
                let vacuity = Vacuity::of(self.algorithm, self.request, setting);
                if open
                    .iter()
                    .all(|property| vacuity.reason(*property).is_some())
                {
                    board.proof_stop.cancel();
                }
                (vacuity, gaps)
            });
            let search = spawn(scope, || self.search(size, board));
            spawn(scope, || {
                let (share, least) = SHARE_AFTER_VIOLATION;
                board.alarm.wait(timeout);
                ended.wait(least.max(timeout / share));
                for task in [&board.proof_stop, &board.search_stop, vacuity_stop] {
                    task.cancel();
                }
            });
            if !open.is_empty() {
                prover.prove(&open.iter().copied().map(Claim::Property).collect_vec());
            }
            let is_broken = prover.is_broken();
            board.doubt();
            spawn(scope, move || {
                if !is_broken {
                    ended.wait(timeout / SHARE_AFTER_PROOF);
                }
                vacuity_stop.cancel();
                if self.request.phases.is_none() || is_broken {
                    board.search_stop.cancel();
                }
            });
            let results = (search.join(), vacuity.join());
            ended.cancel();
            board.alarm.cancel();
            let (vacuity, gaps) = join(results.1);
            (join(results.0), vacuity, gaps)
        })
    }

    fn search(&self, size: Size, board: &Board) -> Result<(), Halt> {
        if board.unproved().is_empty() || !board.await_search() {
            return Ok(());
        }
        board.announce("looking for a run that breaks it");
        Search::new(
            self.algorithm,
            self.request,
            self.setting(size, &board.search_stop),
            board,
        )
        .run()
    }

    fn why_not(
        &self,
        prover: &Prover<'_, '_>,
        size: Size,
        property: Property,
        stop: &Stop,
        explained: &mut BTreeMap<usize, (Doubt, Remark)>,
    ) -> (Doubt, Remark) {
        let claim = Claim::Property(property);
        let setback = prover.setbacks.get(&claim);
        if let Some(Outcome::Halted(halt @ Halt::Broken(_))) =
            setback.map(|setback| &setback.outcome)
        {
            return halted(halt);
        }
        let blamed = prover
            .wrong_hints
            .iter()
            .position(|(other, _)| other.is_none_or(|other| other == claim));
        let time = if stop.reason().is_some() {
            TIME_TO_EXPLAIN
        } else {
            10 * TIME_TO_EXPLAIN
        };
        let explain = |setback| {
            explain(
                &prover.obligations.encoder,
                self.setting(size, &self.limited(time)),
                setback,
            )
        };
        match (blamed, prover.stopped.map(Halt::Stopped), setback) {
            (Some(position), ..) => explained
                .entry(position)
                .or_insert_with(|| explain(&prover.wrong_hints[position].1))
                .clone(),
            (_, Some(_), _) if stop.reason().is_none() => {
                (Doubt::Inconclusive, Remark::new(CUT_SHORT))
            }
            (_, Some(halt), _) => halted(&halt),
            (_, _, Some(setback)) => explain(setback),
            _ => (Doubt::Inconclusive, Remark::new(NO_LOCK)),
        }
    }

    /// The wrong hints that some proof did without.
    fn hint_warnings(&self, prover: &Prover<'_, '_>, size: Size) -> Vec<Remark> {
        let was_spared = |claim: &Option<Claim>| {
            claim.map_or(!prover.proofs.is_empty(), |claim| {
                prover.proofs.contains_key(&claim)
            })
        };
        let wrong = prover
            .wrong_hints
            .iter()
            .filter(|(claim, _)| was_spared(claim))
            .map(|(_, setback)| setback);
        let stop = self.limited(TIME_TO_EXPLAIN);
        let warning = |setback| {
            let (_, remark) = explain(
                &prover.obligations.encoder,
                self.setting(size, &stop),
                setback,
            );
            Remark {
                message: format!("a hint is wrong, and was not used: {}", remark.message),
                ..remark
            }
        };
        wrong
            .unique_by(|setback| setback.goal().and_then(|goal| goal.span))
            .map(warning)
            .collect()
    }
}

fn proved(size: Size, property: Property, proof: &Proof, started: Instant) -> Finding {
    let evidence = || proof.steps.iter().map(|(_, evidence)| evidence);
    Finding {
        size,
        property,
        verdict: Verdict::Proved,
        engine: if proof.is_exact {
            Engine::Exact
        } else {
            Engine::Counting
        },
        elapsed: proof.finished - started,
        from_all: false,
        formula_size: evidence().map(|evidence| evidence.size).max().unwrap_or(0),
    }
}
