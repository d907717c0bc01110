//! What the search for proofs has to show: theorems, and why other claims have none.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use itertools::Itertools;

use crate::kernel::{Claim, Conjunct, Hint, Obligation, Role, Sequent, Theorem};
use crate::lang::{Algorithm, Expr, ExprKind};
use crate::smt::StopReason;
use crate::tactics::{Halt, Outcome};

#[derive(Default)]
pub(super) struct Proofs {
    /// With when each was finished.
    pub theorems: BTreeMap<Claim, (Theorem, Instant)>,
    /// For each claim, the failures of the plain plan and then the latest other one.
    pub failures: BTreeMap<Claim, Vec<Failure>>,
    /// Why it ended before it had tried everything.
    pub stopped: Option<StopReason>,
    /// Why it never began.
    pub abandoned: Option<Halt>,
    /// For each claim, what took longest.
    pub costs: BTreeMap<Claim, (Cost, Duration)>,
    /// Where a claim is left open: the invariants that lemmas show to hold.
    pub invariants: Vec<Hint>,
}

pub(super) enum Cost {
    Inference,
    Sequent(Sequent),
}

/// A sequent that did not go through.
#[derive(Clone)]
pub(super) struct Failure {
    pub sequent: Sequent,
    /// Never `Holds`.
    pub outcome: Outcome<()>,
    /// Its hints are the file's own, and the obvious ones.
    pub is_plain: bool,
}

/// The file's `proof` block.
pub(crate) fn written_hints(algorithm: &Algorithm) -> Vec<Hint> {
    let hints = &algorithm.hints;
    let invariants = hints
        .invariants
        .iter()
        .map(|formula| (Role::Invariant, formula));
    let lock = hints.locked.iter().map(|formula| (Role::Lock, formula));
    let between = hints
        .between
        .iter()
        .enumerate()
        .map(|(stretch, formula)| (Role::Between(stretch), formula));
    invariants
        .chain(lock)
        .chain(between)
        .map(|(role, formula)| Hint::new(role, formula.clone()))
        .collect()
}

/// The hint whose quantifiers nest deepest, and of those the longest.
pub(super) fn heaviest<'h>(hints: impl Iterator<Item = &'h Hint>) -> Option<&'h Hint> {
    hints.max_by_key(|hint| (nesting(&hint.formula), hint.formula.descendants().len()))
}

pub(super) fn nesting(formula: &Expr) -> usize {
    let within = formula.children().into_iter().map(nesting).max();
    within.unwrap_or(0) + usize::from(matches!(formula.kind, ExprKind::Fold(_)))
}

impl Failure {
    /// The first part of a goal that fails, with its hint. A lock that lets another value be
    /// decided is at fault too.
    pub fn culprit(&self) -> Option<(Conjunct, Option<&Hint>)> {
        let Outcome::Fails(example) = &self.outcome else {
            return None;
        };
        let (
            conjunct,
            Sequent {
                obligation,
                given,
                goals,
            },
        ) = (*example.failing.first()?, &self.sequent);
        let lock = given
            .iter()
            .find(|hint| hint.role == Role::Lock && *obligation == Obligation::Stability);
        Some((conjunct, goals[conjunct.goal].hint().or(lock)))
    }

    /// The hint of the `proof` block that it shows to be wrong. A lock need not hold at the start.
    pub fn blames(&self, written: &[Hint]) -> Option<&Hint> {
        let is_telling = self.is_plain && self.sequent.obligation != Obligation::UnanimousStart;
        self.culprit()?
            .1
            .filter(|hint| is_telling && written.contains(hint))
    }
}

impl Proofs {
    /// How a solver failed, if one did.
    pub fn fault(&self) -> Option<&Halt> {
        self.failures
            .values()
            .flatten()
            .find_map(|failure| match &failure.outcome {
                Outcome::Halted(halt @ Halt::Broken(_)) => Some(halt),
                _ => None,
            })
    }

    /// The failures of written hints that a proof did without, or with a stronger lock.
    pub fn wrong_hints(&self, written: &[Hint]) -> Vec<&Failure> {
        let wrong = self.theorems.iter().flat_map(|(claim, (theorem, _))| {
            let locks = theorem
                .hints()
                .iter()
                .filter(|hint| hint.role == Role::Lock)
                .count();
            let is_wrong = move |hint: &Hint| {
                !theorem.hints().contains(hint) || hint.role == Role::Lock && locks > 1
            };
            let failures = self.failures.get(claim).into_iter().flatten();
            failures.filter(move |failure| failure.blames(written).is_some_and(is_wrong))
        });
        wrong.unique_by(|failure| failure.blames(written)).collect()
    }
}
