//! One n: the proof, the search for a run and the check of vacuity, side by side.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::board::Board;
use super::explain::{CUT_SHORT, NO_LOCK, explain, halted};
use super::proofs::{Proofs, written_hints};
use super::prover::Prover;
use super::setting::Setting;
use super::threads::{join, spawn};
use super::vacuity::Vacuity;
use super::{Doubt, Engine, Finding, Progress, Remark, Request, Size, Verdict};
use crate::kernel::{Claim, Hint, Kernel, Method, Sequent};
use crate::lang::{Algorithm, Property};
use crate::search::{Gap, Search, Watcher, gaps};
use crate::smt::{Pool, Stop, StopReason};
use crate::tactics::Halt;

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

/// What a proof for all n has settled.
#[derive(Clone, Default)]
pub(super) struct ForAll {
    pub proved: BTreeMap<Property, Finding>,
    pub warnings: Vec<Remark>,
}

pub(super) struct Race {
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

    pub fn kernel(&self, size: Size) -> Kernel<'a> {
        Kernel::new(
            self.algorithm,
            &self.request.params,
            self.setting(size, self.stop).n,
        )
    }

    fn written(&self) -> Vec<Hint> {
        match self.request.use_hints {
            true => written_hints(self.algorithm),
            false => Vec::new(),
        }
    }

    fn prove(&self, kernel: &Kernel, size: Size, properties: &[Property], board: &Board) -> Proofs {
        let prover = Prover {
            kernel,
            params: &self.request.params,
            written: &self.written(),
            setting: self.setting(size, &board.proof_stop),
            board: Some(board),
            infers: true,
        };
        prover.prove(
            &properties
                .iter()
                .copied()
                .map(Claim::Property)
                .collect_vec(),
        )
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
    pub fn prove_for_all(&self) -> ForAll {
        let (started, stop) = (Instant::now(), self.limited(self.request.timeout));
        let board = Board::new(&self.request.properties, &stop, self.progress);
        let kernel = self.kernel(Size::All);
        let proofs = std::thread::scope(|scope| {
            spawn(scope, || self.search(Size::All, &board));
            let proofs = self.prove(&kernel, Size::All, &self.request.properties, &board);
            board.search_stop.cancel();
            proofs
        });
        let proved = self.request.properties.iter().filter_map(|&property| {
            let finding = self.proved(Size::All, property, &proofs, started)?;
            Some((
                property,
                Finding {
                    from_all: true,
                    ..finding
                },
            ))
        });
        let (proved, warnings): (BTreeMap<_, _>, _) = (
            proved.collect(),
            self.hint_warnings(&kernel, &proofs, Size::All),
        );
        // A hint that is wrong for some n may be right for those that are asked for.
        if !warnings.is_empty() && proved.len() < self.request.properties.len() {
            return ForAll::default();
        }
        ForAll { proved, warnings }
    }

    /// `known` holds the properties that are proved for all n.
    pub fn race(&self, size: Size, known: &ForAll) -> Race {
        let (started, stop) = (Instant::now(), self.limited(self.request.timeout));
        let open = self
            .request
            .properties
            .iter()
            .copied()
            .filter(|property| !known.proved.contains_key(property))
            .collect_vec();
        let board = Board::new(&open, &stop, self.progress);
        let kernel = self.kernel(size);
        let (proofs, searched, vacuity, gaps) =
            self.side_by_side(&kernel, size, &open, &board, &stop);
        let mut warnings = self.hint_warnings(&kernel, &proofs, size);
        let is_search_unfinished = self.request.phases.is_some()
            && matches!(searched, Err(Halt::Stopped(StopReason::TimedOut)));
        let mut explained = Vec::new();
        let mut findings = Vec::new();
        for &property in &self.request.properties {
            let proof = self.proved(size, property, &proofs, started);
            let proof = proof.or_else(|| known.proved.get(&property).cloned());
            let engine = match self.setting(size, &stop).engine {
                Engine::Auto => Engine::Counting,
                engine => engine,
            };
            let blank = Finding {
                size,
                property,
                verdict: Verdict::Unknown(Doubt::Inconclusive, Remark::new(NO_LOCK)),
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
                        warnings.extend(narrowing.map(|gap| Remark {
                            span: Some(gap.span),
                            ..Remark::new(gap.message())
                        }));
                        Finding { size, ..proof }
                    }
                    _ => unknown(match &searched {
                        Err(halt @ Halt::Broken(_)) => halted(halt),
                        _ => match self.why_not(
                            &kernel,
                            &proofs,
                            size,
                            property,
                            &stop,
                            &mut explained,
                        ) {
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
            findings,
            warnings,
            vacuity,
        }
    }

    /// Runs the three tasks until each has ended or used up its share of the time.
    fn side_by_side(
        &self,
        kernel: &Kernel,
        size: Size,
        open: &[Property],
        board: &Board,
        stop: &Stop,
    ) -> (Proofs, Result<(), Halt>, Vacuity, Vec<Gap>) {
        let (vacuity_stop, ended) = (&stop.child(), &stop.child());
        let timeout = self.request.timeout;
        std::thread::scope(|scope| {
            let vacuity = spawn(scope, || {
                let setting = self.setting(size, vacuity_stop);
                let gaps = gaps(kernel.model(), |model, fact| {
                    setting.is_impossible(model, vec![fact])
                });
                let vacuity = Vacuity::of(kernel, self.request, setting);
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
            let proofs = self.prove(kernel, size, open, board);
            let is_broken = proofs.fault().is_some();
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
            (proofs, join(results.0), vacuity, gaps)
        })
    }

    fn search(&self, size: Size, board: &Board) -> Result<(), Halt> {
        if board.unproved().is_empty() || !board.await_search() {
            return Ok(());
        }
        board.announce("looking for a run that breaks it");
        Search::new(
            self.setting(size, &board.search_stop)
                .scope(self.algorithm, &self.request.params),
            self.request.phases,
            board,
        )
        .run()
    }

    fn why_not(
        &self,
        kernel: &Kernel,
        proofs: &Proofs,
        size: Size,
        property: Property,
        stop: &Stop,
        explained: &mut Vec<(Sequent, (Doubt, Remark))>,
    ) -> (Doubt, Remark) {
        if let Some(fault) = proofs.fault() {
            return halted(fault);
        }
        let (failures, written) = (
            proofs.failures.get(&Claim::Property(property)),
            self.written(),
        );
        let blamed = failures
            .into_iter()
            .flatten()
            .find(|failure| failure.blames(&written).is_some());
        let failure = match (
            blamed,
            proofs.stopped,
            failures.and_then(|failures| failures.last()),
        ) {
            (Some(failure), ..) | (_, None, Some(failure)) => failure,
            (_, Some(_), _) if stop.reason().is_none() => {
                return (Doubt::Inconclusive, Remark::new(CUT_SHORT));
            }
            (_, Some(reason), _) => return halted(&Halt::Stopped(reason)),
            _ => return (Doubt::Inconclusive, Remark::new(NO_LOCK)),
        };
        if let Some((_, known)) = explained
            .iter()
            .find(|(sequent, _)| *sequent == failure.sequent)
        {
            return known.clone();
        }
        let time = if stop.reason().is_some() {
            TIME_TO_EXPLAIN
        } else {
            10 * TIME_TO_EXPLAIN
        };
        let explanation = explain(kernel, self.setting(size, &self.limited(time)), failure);
        explained.push((failure.sequent.clone(), explanation.clone()));
        explanation
    }

    /// The wrong hints that some proof did without.
    fn hint_warnings(&self, kernel: &Kernel, proofs: &Proofs, size: Size) -> Vec<Remark> {
        let stop = self.limited(TIME_TO_EXPLAIN);
        let warning = |failure| {
            let (_, remark) = explain(kernel, self.setting(size, &stop), failure);
            Remark {
                message: format!(
                    "a hint is wrong, and was not used as it stands: {}",
                    remark.message
                ),
                ..remark
            }
        };
        proofs
            .wrong_hints(&self.written())
            .into_iter()
            .map(warning)
            .collect()
    }

    fn proved(
        &self,
        size: Size,
        property: Property,
        proofs: &Proofs,
        started: Instant,
    ) -> Option<Finding> {
        let (theorem, finished) = proofs.theorems.get(&Claim::Property(property))?;
        let refutations = theorem
            .lemmas()
            .iter()
            .flat_map(|lemma| lemma.derivation().refutations());
        let engine = match refutations.map(|refutation| refutation.method).max() {
            Some(Method::Direct) => Engine::Direct,
            Some(Method::Exact) => Engine::Exact,
            _ => Engine::Counting,
        };
        Some(Finding {
            size,
            property,
            verdict: Verdict::Proved(theorem.clone()),
            engine,
            elapsed: *finished - started,
            from_all: false,
            formula_size: theorem
                .lemmas()
                .iter()
                .map(|lemma| lemma.size())
                .max()
                .unwrap_or(0),
        })
    }
}
