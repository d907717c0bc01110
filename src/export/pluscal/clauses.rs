//! Assumptions and good phases, cut into clauses that are checked as the heard-of sets are chosen.
//!
//! Keeping a phase's heard-of sets in the state would multiply the states by 2^(n²) a round.
//! Most clauses speak of one receiver, who checks them on the spot and keeps nothing.

use itertools::Itertools;

use super::expr::Scope;
use super::text::Text;
use crate::lang::{Algorithm, Domain, Expr, ExprKind, FoldOp, Slot};

pub(super) struct Clause<'a> {
    /// The good phase that it belongs to, from 1; `None` for an assumption.
    pub good_phase: Option<usize>,
    /// The names of the `forall … in procs` around `body`.
    binders: Vec<&'a str>,
    pub body: &'a Expr,
    /// The round and the receiver of each heard-of set that it mentions.
    sets: Vec<(usize, &'a Expr)>,
}

pub(super) fn cut(algorithm: &Algorithm, with_good_phases: bool) -> Vec<Clause<'_>> {
    let mut clauses = Vec::new();
    for formula in &algorithm.assumptions {
        split(formula, None, &[], &mut clauses);
    }
    for (index, good) in algorithm.good_phases.iter().enumerate() {
        if with_good_phases {
            split(&good.formula, Some(index + 1), &[], &mut clauses);
        }
    }
    clauses
}

fn split<'a>(
    body: &'a Expr,
    good_phase: Option<usize>,
    binders: &[&'a str],
    clauses: &mut Vec<Clause<'a>>,
) {
    if let ExprKind::And(parts) = &body.kind {
        for part in parts {
            split(part, good_phase, binders, clauses);
        }
    } else if let ExprKind::Fold(fold) = &body.kind
        && let (FoldOp::Forall, Domain::Procs, Some(inner)) = (fold.op, &fold.domain, &fold.body)
    {
        let binders = [binders, &[fold.name.as_str()]].concat();
        split(inner, good_phase, &binders, clauses);
    } else {
        clauses.push(Clause {
            good_phase,
            binders: binders.to_vec(),
            body,
            sets: body.heard_of_sets(),
        });
    }
}

impl Clause<'_> {
    /// The round in which it is checked; `None` for the start of the phase.
    pub fn last_round(&self) -> Option<usize> {
        self.sets.iter().map(|&(round, _)| round).max()
    }

    pub fn mentions(&self, round: usize) -> bool {
        self.sets.iter().any(|&(other, _)| other == round)
    }

    /// Whether it needs the heard-of sets of `round` after their receivers' turns.
    pub fn keeps(&self, round: usize) -> bool {
        self.mentions(round) && self.only_receiver().is_none()
    }

    /// A receiver that the binders fix: which binder, and how many `.coord` follow it.
    fn anchor(&self, receiver: &Expr) -> Option<(usize, usize)> {
        match &receiver.kind {
            ExprKind::Local(index) if *index < self.binders.len() => Some((*index, 0)),
            ExprKind::Of(inner, Slot::Coord) => {
                let (index, hops) = self.anchor(inner)?;
                Some((index, hops + 1))
            }
            _ => None,
        }
    }

    fn only_receiver(&self) -> Option<(usize, usize)> {
        let sets = self.sets.iter();
        let mut sets = sets.map(|&(round, receiver)| (round, self.anchor(receiver)));
        sets.all_equal_value().ok()?.1
    }

    /// The claim of those instances whose heard-of sets are known at the running process's turn.
    pub fn known_instances(&self, mut scope: Scope) -> Text {
        let only_receiver = self.only_receiver();
        scope.own_sets = only_receiver.is_some();
        let mut bound = Vec::new();
        for (index, binder) in self.binders.iter().enumerate() {
            if only_receiver == Some((index, 0)) {
                scope = scope.with("self", false);
            } else {
                let name = scope.fresh(binder);
                scope = scope.with(&name, false);
                bound.push(name);
            }
        }

        let me = Text::atom("self");
        let known = self
            .sets
            .iter()
            .filter(|&&(round, _)| Some(round) == self.last_round())
            .unique_by(|(_, receiver)| self.anchor(receiver))
            .filter_map(
                |(_, receiver)| match (self.anchor(receiver), only_receiver) {
                    (_, Some((_, 0))) => None,
                    (_, Some(_)) => Some(scope.value(receiver).compare("=", &me)),
                    (Some(_), None) => Some(scope.value(receiver).compare("<=", &me)),
                    (None, None) => Some(me.compare("=", &Text::atom("n"))),
                },
            );
        let mut claim = scope.holds(self.body);
        if let Some(known) = Text::all(known) {
            claim = known.implies(&claim);
        }
        if !bound.is_empty() {
            claim = Text::forall(&bound.join(", "), "procs", &claim);
        }
        if let Some(active) = self.active() {
            claim = active.implies(&claim);
        }
        claim
    }

    /// When it applies; `None` for always.
    fn active(&self) -> Option<Text> {
        let number = Text::atom(self.good_phase?.to_string());
        Some(Text::atom("good").compare("=", &number))
    }
}

/// `value` in the phases to which one of `clauses` applies, and `otherwise` in the rest.
pub(super) fn where_active(clauses: &[&Clause], value: &str, otherwise: &str) -> String {
    let distinct = clauses.iter().unique_by(|clause| clause.good_phase);
    let conditions: Option<Vec<Text>> = distinct.map(|clause| clause.active()).collect();
    match conditions.map(Text::any) {
        None => value.to_owned(),
        Some(None) => otherwise.to_owned(),
        Some(Some(active)) => format!("(IF {active} THEN {value} ELSE {otherwise})"),
    }
}
