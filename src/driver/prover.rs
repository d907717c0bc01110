//! Looks for a certificate of each claim: the written hints first, then inference, tier by tier.

use std::collections::BTreeMap;
use std::time::Instant;

use itertools::Itertools;

use super::board::Board;
use super::certificate::{Certificate, Claim, Hint, Origin};
use super::check::{Checker, Evidence, Halt, Outcome, Setting};
use super::infer::{self, Conjectures, Guesses, Observations, Tier};
use super::obligation::{Goal, Kind, Obligation, Obligations, Role};
use super::{Engine, Request};
use crate::lang::Algorithm;
use crate::smt::StopReason;

const MAX_WEAKENINGS: usize = 200;

#[derive(Clone)]
pub(super) struct Proof {
    pub certificate: Certificate,
    pub steps: Vec<(Obligation, Evidence)>,
    /// Some step holds for this n only.
    pub is_exact: bool,
    pub finished: Instant,
}

/// An obligation that did not go through.
#[derive(Clone)]
pub(super) struct Setback {
    pub certificate: Certificate,
    pub obligation: Obligation,
    pub outcome: Outcome,
}

pub(super) struct Prover<'s, 'a> {
    algorithm: &'a Algorithm,
    request: &'s Request,
    setting: Setting<'s>,
    board: &'s Board<'s>,
    pub obligations: Obligations<'a>,
    pub checker: Checker<'s>,
    pub proofs: BTreeMap<Claim, Proof>,
    /// The latest for each claim. A claim with neither a proof nor a setback has no candidate lock.
    pub setbacks: BTreeMap<Claim, Setback>,
    /// The written hints that failed even with inferred support: invariants under `None`.
    pub wrong_hints: Vec<(Option<Claim>, Setback)>,
    /// Why it ended before it had tried everything.
    pub stopped: Option<StopReason>,
}

impl Setback {
    /// The first goal that fails, those from the file before others.
    pub fn goal(&self) -> Option<Goal> {
        let Outcome::Fails(example) = &self.outcome else {
            return None;
        };
        example.failing.iter().copied().min_by_key(|goal| {
            !self
                .hint(goal.role)
                .is_some_and(|hint| hint.origin == Origin::ProofBlock)
        })
    }

    pub fn hint(&self, role: Role) -> Option<&Hint> {
        let certificate = &self.certificate;
        match role {
            Role::Invariant(position) => certificate.invariants.get(position),
            Role::Between(stage, position) => certificate.between[stage].get(position),
            Role::Absence(position) => certificate.absence.get(position),
            Role::Lock => certificate.lock.as_ref(),
            // A lock that lets another value be decided is wrong too.
            Role::Required => certificate
                .lock
                .as_ref()
                .filter(|_| self.obligation.kind == Kind::Stability),
        }
    }

    fn blames_written_hint(&self) -> bool {
        let hint = self.goal().and_then(|goal| self.hint(goal.role));
        // A lock need not hold at the start to be right.
        hint.is_some_and(|hint| hint.origin == Origin::ProofBlock)
            && self.obligation.kind != Kind::UnanimousStart
    }
}

impl<'s, 'a> Prover<'s, 'a> {
    pub fn new(
        algorithm: &'a Algorithm,
        request: &'s Request,
        setting: Setting<'s>,
        board: &'s Board<'s>,
    ) -> Self {
        Self {
            algorithm,
            request,
            setting,
            board,
            obligations: Obligations::new(algorithm, &request.params),
            checker: Checker::new(setting),
            proofs: BTreeMap::new(),
            setbacks: BTreeMap::new(),
            wrong_hints: Vec::new(),
            stopped: None,
        }
    }

    pub fn prove(&mut self, claims: &[Claim]) {
        self.checker.warm_up();
        self.try_everything(claims);
        self.stopped = self.setting.stop.reason();
        self.checker.release();
    }

    fn try_everything(&mut self, claims: &[Claim]) {
        let written = if self.request.use_hints {
            Certificate::written(self.algorithm)
        } else {
            Certificate::default()
        };
        if !written.is_empty() {
            self.board.announce("checking the hints");
            self.prove_from(claims, &written);
            if !self.wrong_hints.is_empty() {
                self.board.doubt();
            }
        }
        // Small instances teach the most, but an algorithm may be right at one n and wrong at them.
        for only in [None, self.setting.n].into_iter().dedup() {
            let mut observations = None;
            for tier in Tier::ALL {
                let in_doubt = |observations: &Observations| {
                    let invariants = self.wrong_hints.iter().filter(|(claim, wrong)| {
                        claim.is_none() && wrong.obligation.kind == Kind::Step
                    });
                    invariants
                        .filter_map(|(_, wrong)| wrong.hint(wrong.goal()?.role))
                        .any(|hint| observations.always_holds(&hint.formula))
                };
                if self.is_halted()
                    || self.pending(claims).is_empty()
                        && !observations.as_ref().is_some_and(in_doubt)
                {
                    return;
                }
                if tier > Tier::Facts {
                    self.board.doubt();
                }
                self.board.announce("inferring hints");
                let observations = observations.get_or_insert_with(|| {
                    Observations::new(
                        self.algorithm,
                        &self.request.params,
                        only,
                        self.setting.seed,
                        self.setting.stop,
                    )
                });
                let candidates =
                    infer::invariants(self.algorithm, &written.invariants, observations, tier);
                if let Some(invariants) = self.largest_inductive(claims, candidates) {
                    self.refine(
                        claims,
                        Guesses::new(
                            self.algorithm,
                            invariants,
                            &written,
                            Some((observations, tier)),
                        ),
                    );
                } else if written.is_empty() {
                    // Candidates that the solver cannot settle must not hold up what needs none.
                    let setbacks = self.setbacks.clone();
                    self.prove_from(claims, &written);
                    if !self.is_broken() {
                        self.setbacks = setbacks;
                    }
                }
            }
        }
    }

    /// With exactly these hints.
    pub fn prove_from(&mut self, claims: &[Claim], hints: &Certificate) {
        self.refine(
            claims,
            Guesses::new(self.algorithm, hints.invariants.clone(), hints, None),
        );
    }

    pub fn settle(&mut self, obligation: &Obligation) -> Outcome {
        self.checker.settle(
            &self.obligations.encoder,
            &[std::slice::from_ref(obligation)],
            |_| {},
        );
        self.checker.outcome(obligation).unwrap_or(Outcome::Open)
    }

    fn pending(&self, claims: &[Claim]) -> Vec<Claim> {
        let is_violated = |claim: &Claim| matches!(claim, Claim::Property(property) if self.board.is_violated(*property));
        claims
            .iter()
            .copied()
            .filter(|claim| !self.proofs.contains_key(claim) && !is_violated(claim))
            .collect()
    }

    /// A solver has failed.
    pub fn is_broken(&self) -> bool {
        let mut outcomes = self.setbacks.values().map(|setback| &setback.outcome);
        outcomes.any(|outcome| matches!(outcome, Outcome::Halted(Halt::Broken(_))))
    }

    fn is_halted(&self) -> bool {
        self.setting.stop.reason().is_some() || self.is_broken()
    }

    fn largest_inductive(
        &mut self,
        claims: &[Claim],
        mut candidates: Conjectures,
    ) -> Option<Vec<Hint>> {
        let mut wrong = Vec::new();
        for _ in 0..MAX_WEAKENINGS {
            let certificate = Certificate {
                invariants: candidates.current(),
                ..Certificate::default()
            };
            let mut induction = self.obligations.induction(&certificate);
            induction.retain(|obligation| !obligation.goals.is_empty());
            self.checker
                .settle(&self.obligations.encoder, &[&induction], |_| {});
            let Some(setback) = self
                .setbacks_among(&certificate, induction)
                .into_iter()
                .next()
            else {
                self.wrong_hints.retain(|(claim, _)| claim.is_some());
                self.wrong_hints.splice(0..0, wrong);
                return Some(certificate.invariants);
            };
            match &setback.outcome {
                Outcome::Fails(example) => {
                    // One written hint at a time, so that each is reported.
                    let blamed = setback.goal().and_then(|goal| setback.hint(goal.role));
                    candidates.weaken(blamed.into_iter(), &example.after, None);
                    wrong.extend(setback.blames_written_hint().then_some((None, setback)));
                }
                Outcome::Open if candidates.simplify() => {}
                _ => {
                    self.setbacks.extend(
                        self.pending(claims)
                            .into_iter()
                            .map(|claim| (claim, setback.clone())),
                    );
                    break;
                }
            }
        }
        None
    }

    fn refine(&mut self, claims: &[Claim], mut guesses: Guesses) {
        let mut hopeful = self.pending(claims);
        self.wrong_hints
            .retain(|(claim, _)| claim.is_none_or(|claim| !hopeful.contains(&claim)));
        for number in 0..guesses.allowance() {
            let pending = self.pending(&hopeful).into_iter();
            let attempts = pending
                .filter_map(|claim| Some((claim, guesses.certificate(claim)?)))
                .collect_vec();
            if attempts.is_empty() || self.is_halted() {
                return;
            }
            if number == 4 {
                self.board.doubt();
            }
            hopeful.clear();
            for (claim, setbacks) in self.attempt(attempts) {
                let mut learnt = Vec::new();
                for setback in &setbacks {
                    if let Outcome::Fails(example) = &setback.outcome {
                        learnt.push(guesses.learn(
                            claim,
                            &setback.certificate,
                            setback.obligation.kind,
                            example,
                        ));
                    }
                }
                hopeful.extend(
                    learnt
                        .iter()
                        .all_equal_value()
                        .is_ok_and(|learnt| *learnt)
                        .then_some(claim),
                );
                let of_this_claim = |setback: &&Setback| {
                    setback.blames_written_hint() && setback.obligation.kind > Kind::Step
                };
                self.wrong_hints.extend(
                    setbacks
                        .iter()
                        .find(of_this_claim)
                        .map(|setback| (Some(claim), setback.clone())),
                );
                let weight = |setback: &Setback| match setback.outcome {
                    Outcome::Halted(Halt::Broken(_)) => 0,
                    Outcome::Fails(_) => 1,
                    _ => 2,
                };
                self.setbacks.extend(
                    setbacks
                        .into_iter()
                        .min_by_key(weight)
                        .map(|setback| (claim, setback)),
                );
            }
        }
    }

    /// The only place where a claim becomes proved.
    fn attempt(&mut self, attempts: Vec<(Claim, Certificate)>) -> Vec<(Claim, Vec<Setback>)> {
        let attempts = attempts
            .into_iter()
            .map(|(claim, certificate)| {
                (
                    claim,
                    self.obligations.for_claim(claim, &certificate),
                    certificate,
                )
            })
            .collect_vec();
        let groups = attempts
            .iter()
            .map(|(_, obligations, _)| obligations.as_slice())
            .collect_vec();
        self.checker
            .settle(&self.obligations.encoder, &groups, |outcome_of| {
                for (claim, obligations, certificate) in &attempts {
                    let step = |obligation: &Obligation| match outcome_of(obligation)? {
                        Outcome::Holds(evidence) => Some((obligation.clone(), evidence)),
                        _ => None,
                    };
                    if !self.proofs.contains_key(claim)
                        && let Some(steps) =
                            obligations.iter().map(step).collect::<Option<Vec<_>>>()
                    {
                        let is_exact = self.setting.engine == Engine::Exact
                            || steps.iter().any(|(_, evidence)| evidence.is_exact());
                        self.proofs.insert(
                            *claim,
                            Proof {
                                certificate: certificate.clone(),
                                steps,
                                is_exact,
                                finished: Instant::now(),
                            },
                        );
                        if let Claim::Property(property) = claim {
                            self.board.proved(*property);
                        }
                    }
                }
            });
        attempts
            .into_iter()
            .map(|(claim, obligations, certificate)| {
                (claim, self.setbacks_among(&certificate, obligations))
            })
            .collect()
    }

    fn setbacks_among(
        &self,
        certificate: &Certificate,
        obligations: Vec<Obligation>,
    ) -> Vec<Setback> {
        let setback = |obligation| match self.checker.outcome(&obligation)? {
            Outcome::Holds(_) => None,
            outcome => Some(Setback {
                certificate: certificate.clone(),
                obligation,
                outcome,
            }),
        };
        obligations.into_iter().filter_map(setback).collect()
    }
}
