//! From the end of a race to its verdicts and warnings.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::account::{left_open, slowest, staircase};
use super::explain::{CUT_SHORT, NO_LOCK, bare_step, explain, halted};
use super::outcome::{Account, Doubt, Finding, Remark, Verdict};
use super::proofs::Failure;
use super::prover::Prover;
use super::race::{Job, Race};
use super::request::Engine;
use super::setting::Setting;
use crate::budget::race::{OVERRUN, TIME_TO_EXPLAIN};
use crate::kernel::{Claim, Derivation, Hint, Kernel, Method, Role, Sequent};
use crate::lang::Property;
use crate::smt::{Stop, StopReason};
use crate::tactics::{Halt, Outcome};

pub(super) struct Judge<'r, 'a> {
    job: Job<'a>,
    race: &'r Race<'a>,
    written: Vec<Hint>,
    /// It ends the drawing of failed steps.
    stop: Stop,
    explained: Vec<(Sequent, (Doubt, Remark))>,
}

impl<'r, 'a> Judge<'r, 'a> {
    pub fn new(job: Job<'a>, race: &'r Race<'a>) -> Self {
        let left = job.request.timeout.saturating_sub(race.started.elapsed());
        Self {
            job,
            race,
            written: job.written(),
            stop: job.limited(left.min(TIME_TO_EXPLAIN) + OVERRUN),
            explained: Vec::new(),
        }
    }

    /// `known` holds the properties that are proved for all n.
    pub fn findings(mut self, known: &BTreeMap<Property, Finding>) -> (Vec<Finding>, Vec<Remark>) {
        let (Job { algorithm, .. }, race) = (self.job, self.race);
        let (mut findings, mut warnings) = (Vec::new(), Vec::new());
        for &property in &self.job.request.properties {
            let proof = self.proved(property);
            let finding = self.finding(property, proof.or_else(|| known.get(&property).cloned()));
            if let Verdict::Proved(_) | Verdict::Unknown(..) = finding.verdict {
                let is_proved = matches!(finding.verdict, Verdict::Proved(_));
                let claim = (race.size, property);
                warnings.extend(race.content.warnings(algorithm, claim, is_proved));
            }
            findings.push(finding);
        }
        let is_a_reason = |warning: &Remark| {
            findings.iter().any(|finding| match &finding.verdict {
                Verdict::Unknown(_, remark) => remark.span.is_some() && remark.span == warning.span,
                _ => false,
            })
        };
        let of_hints = self.hint_warnings().into_iter();
        warnings.splice(..0, of_hints.filter(|warning| !is_a_reason(warning)));
        (findings, warnings)
    }

    fn finding(&mut self, property: Property, proof: Option<Finding>) -> Finding {
        let (
            Job {
                algorithm, request, ..
            },
            race,
        ) = (self.job, self.race);
        let (proving, searching) = match request.engine {
            Engine::Auto => (Engine::Counting, Engine::Exact),
            engine => (engine, engine),
        };
        let elapsed = race.started.elapsed();
        let plain = |verdict| Finding {
            size: race.size,
            property,
            verdict,
            engine: proving,
            elapsed,
            from_all: false,
            formula_size: 0,
        };
        let unknown = |(doubt, remark)| plain(Verdict::Unknown(doubt, remark));
        let emptiness = race.content.emptiness(algorithm, property);
        match (race.board.take_violation(property), emptiness, proof) {
            (Some(_), _, Some(_)) => unknown(halted(&Halt::Broken(
                "internal error: a property was both proved and violated".into(),
            ))),
            (Some((run, found)), ..) => Finding {
                engine: searching,
                elapsed: found - race.started,
                ..plain(Verdict::Violated(Box::new(run)))
            },
            (_, Some(reason), _) => plain(Verdict::Vacuous(reason)),
            (_, _, Some(proof)) => {
                let doubt = race.proofs.abandoned.as_ref().map(halted);
                let doubt = doubt.or_else(|| race.content.doubt(algorithm, property));
                let size = race.size;
                doubt.map_or(Finding { size, ..proof }, unknown)
            }
            _ => unknown(self.why_not(property)),
        }
    }

    pub fn proved(&self, property: Property) -> Option<Finding> {
        let (theorem, finished) = self.race.proofs.theorems.get(&Claim::Property(property))?;
        let lemmas = theorem.lemmas().iter();
        let refutations = lemmas.clone().flat_map(|lemma| {
            let Derivation { cuts, last } = lemma.derivation();
            cuts.iter().map(|(_, refutation)| refutation).chain([last])
        });
        let engine = match refutations.map(|refutation| refutation.method).max() {
            Some(Method::Direct) => Engine::Direct,
            Some(Method::Exact) => Engine::Exact,
            _ => Engine::Counting,
        };
        Some(Finding {
            size: self.race.size,
            property,
            verdict: Verdict::Proved(theorem.clone()),
            engine,
            elapsed: *finished - self.race.started,
            from_all: false,
            formula_size: lemmas.map(|lemma| lemma.size()).max().unwrap_or(0),
        })
    }

    fn why_not(&mut self, property: Property) -> (Doubt, Remark) {
        let (race, claim) = (self.race, Claim::Property(property));
        let broken = race.searched.as_ref().err();
        let broken = broken.filter(|halt| matches!(halt, Halt::Broken(_)));
        let halt = (race.proofs.abandoned.as_ref())
            .or(broken)
            .or(race.proofs.fault());
        let (None, Some(kernel)) = (halt, &race.kernel) else {
            return halted(halt.unwrap_or(&Halt::Stopped(StopReason::Cancelled)));
        };
        let failures = race
            .proofs
            .failures
            .get(&claim)
            .map_or(&[][..], Vec::as_slice);
        let blamed = (failures.iter()).find(|failure| failure.blames(&self.written).is_some());
        let stopped = race.proofs.stopped.filter(|_| blamed.is_none());
        // Cut short, the prover was in the middle of something; what it saw fail says more.
        let telling = failures.iter().filter(|_| stopped.is_some());
        let telling = telling
            .filter(|it| it.is_plain)
            .find(|it| it.culprit().is_some());
        let failure = blamed.or(telling).or(failures.last());
        let (doubt, mut remark) = match failure {
            Some(failure) => self.explained(kernel, failure),
            None => (Doubt::Inconclusive, Remark::new(NO_LOCK)),
        };
        let sequent = match failure {
            Some(failure) => failure.sequent.clone(),
            None => {
                let (sequent, step) =
                    bare_step(kernel, self.setting(), claim, &race.proofs.invariants);
                remark.step = step.map(Box::new);
                sequent
            }
        };
        let is_failed = failure.is_none_or(|it| matches!(it.outcome, Outcome::Fails(_)));
        let detail = is_failed.then_some(&remark);
        let (algorithm, cost) = (self.job.algorithm, race.proofs.costs.get(&claim));
        let account = Account {
            searched: staircase(&race.board.ruled_out_for(property)),
            invariants: (race.proofs.invariants.iter())
                .map(|hint| (*hint.formula).clone())
                .collect(),
            obligation: left_open(algorithm, property, &sequent, detail),
            slowest: cost.and_then(|cost| slowest(algorithm, cost)),
        };
        let is_search_unfinished = self.job.request.phases.is_some()
            && matches!(race.searched, Err(Halt::Stopped(StopReason::TimedOut)));
        let (doubt, message) = match stopped {
            Some(_) if race.stop.reason().is_none() => (Doubt::Inconclusive, CUT_SHORT.into()),
            Some(reason) => {
                let (doubt, remark) = halted(&Halt::Stopped(reason));
                (doubt, remark.message)
            }
            // More time would help, whatever became of the proof.
            None if is_search_unfinished && doubt == Doubt::Inconclusive => {
                (Doubt::TimedOut, remark.message.clone())
            }
            None => (doubt, remark.message.clone()),
        };
        let remark = Remark {
            message,
            span: remark.span.or(account.obligation.span),
            account: Some(Arc::new(account)),
            ..remark
        };
        (doubt, remark)
    }

    fn setting(&self) -> Setting<'_> {
        self.job.setting(self.race.size, &self.stop)
    }

    fn explained(&mut self, kernel: &Kernel, failure: &Failure) -> (Doubt, Remark) {
        let mut known = self.explained.iter();
        if let Some((_, known)) = known.find(|(sequent, _)| *sequent == failure.sequent) {
            return known.clone();
        }
        let explanation = explain(kernel, self.setting(), failure);
        (self.explained).push((failure.sequent.clone(), explanation.clone()));
        explanation
    }

    /// The wrong hints that some proof did without.
    pub fn hint_warnings(&mut self) -> Vec<Remark> {
        let race = self.race;
        let Some(kernel) = &race.kernel else {
            return Vec::new();
        };
        let mut wrong = race.proofs.wrong_hints(&self.written);
        let is_of_lock = |it: &&Failure| it.blames(&self.written).is_some_and(is_lock);
        let of_lock = match wrong.iter().any(is_of_lock) {
            true => None,
            false => self.failure_of_dropped_lock(kernel),
        };
        wrong.extend(&of_lock);
        let warning = |failure| {
            let (_, remark) = self.explained(kernel, failure);
            let message = "a hint is wrong, and was not used as it stands";
            Remark {
                message: format!("{message}: {}", remark.message),
                ..remark
            }
        };
        wrong.into_iter().map(warning).collect()
    }

    /// A plan ends at its first failure, so a proof may replace the file's lock before that is
    /// tried. This tries it with the invariants of that proof.
    fn failure_of_dropped_lock(&self, kernel: &Kernel) -> Option<Failure> {
        let lock = self.written.iter().find(|it| is_lock(it))?;
        let (claim, (theorem, _)) =
            self.race.proofs.theorems.iter().find(|(_, (theorem, _))| {
                theorem.hints().iter().any(is_lock) && !theorem.hints().contains(lock)
            })?;
        let invariants = (theorem.hints().iter()).filter(|it| it.role == Role::Invariant);
        let prover = Prover {
            kernel,
            params: &self.job.request.params,
            written: &Vec::from_iter(invariants.chain([lock]).cloned()),
            setting: self.setting(),
            board: None,
            infers: false,
        };
        let failures = prover.prove(&[*claim]).failures.remove(claim)?;
        (failures.into_iter()).find(|it| it.blames(&self.written) == Some(lock))
    }
}

fn is_lock(hint: &Hint) -> bool {
    hint.role == Role::Lock
}
