//! Whole formulas: whether they hold, which part of one fails, and how far it is from holding.

use std::cell::Cell;

use dashu_int::ops::Abs;

use super::evaluate::{Evaluated, Evaluator, Locals};
use super::world::World;
use super::{Instance, Process, State, Value};
use crate::lang::{Algorithm, Base, Domain, Expr, ExprKind, FoldOp, Int, Span, Type};

/// Whether the parameter conditions hold; if not, the part that fails.
pub(crate) fn admits(algorithm: &Algorithm, instance: &Instance) -> Result<(), Span> {
    let (first_phase, work) = (Int::ONE, Cell::default());
    let world = World::new(algorithm, instance, &first_phase, &work);
    let mut conditions = algorithm.param_conditions.iter();
    match conditions.find(|condition| truth(world, condition, None) != Ok(true)) {
        Some(broken) => Err(broken.span),
        None => Ok(()),
    }
}

/// Whether a formula about `state` is defined and true. Local 0 is `locked`, if that is given.
pub(crate) fn holds(
    algorithm: &Algorithm,
    instance: &Instance,
    state: &State,
    formula: &Expr,
    locked: Option<&Int>,
) -> bool {
    truth(
        World::of_state(algorithm, instance, state, &Cell::default()),
        formula,
        locked,
    ) == Ok(true)
}

/// The smallest part of a formula that shows it not to hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Culprit {
    pub span: Span,
    /// The names that the `forall`s around it bind, outermost first.
    pub bindings: Vec<(String, Process)>,
    /// The rounds whose heard-of sets it reads.
    pub rounds: Vec<usize>,
}

/// Why a formula about `state` does not hold, if it does not.
pub(crate) fn culprit(
    algorithm: &Algorithm,
    instance: &Instance,
    state: &State,
    formula: &Expr,
    locked: Option<&Int>,
) -> Option<Culprit> {
    culprit_in(
        World::of_state(algorithm, instance, state, &Cell::default()),
        formula,
        locked,
    )
}

fn locals_for(locked: Option<&Int>) -> Locals {
    locked.cloned().map(Value::Int).into_iter().collect()
}

pub(super) fn truth(world: World, formula: &Expr, locked: Option<&Int>) -> Evaluated<bool> {
    Evaluator::new(world, &mut locals_for(locked)).truth(formula)
}

pub(super) fn culprit_in(world: World, formula: &Expr, locked: Option<&Int>) -> Option<Culprit> {
    let mut locals = locals_for(locked);
    let mut evaluator = Evaluator::new(world, &mut locals);
    if evaluator.truth(formula) == Ok(true) {
        return None;
    }
    let mut bindings = Vec::new();
    let mut failing = formula;
    while let Some(part) = failing_part(&mut evaluator, failing, &mut bindings) {
        failing = part;
    }
    Some(Culprit {
        span: failing.span,
        bindings,
        rounds: failing.rounds_read(),
    })
}

fn failing_part<'e>(
    evaluator: &mut Evaluator,
    formula: &'e Expr,
    bindings: &mut Vec<(String, Process)>,
) -> Option<&'e Expr> {
    match &formula.kind {
        ExprKind::And(parts) => parts.iter().find(|part| evaluator.truth(part) != Ok(true)),
        ExprKind::Fold(fold)
            if fold.op == FoldOp::Forall && !matches!(fold.domain, Domain::Certificates(_)) =>
        {
            let body = fold.body.as_ref()?;
            let mut members = evaluator.set(&fold.domain).ok()?.members();
            let offender =
                members.find(|&p| evaluator.binding(p, |inner| inner.truth(body)) != Ok(true))?;
            evaluator.locals.push(Value::Proc(offender));
            bindings.push((fold.name.clone(), offender));
            Some(body)
        }
        _ => None,
    }
}

/// Roughly how many changes it takes to make `formula` equal `wanted`. It only guides a search.
pub(super) fn distance(evaluator: &mut Evaluator, formula: &Expr, wanted: bool) -> Evaluated<u32> {
    let combine = |all: bool, distances: Vec<u32>| {
        let distances = distances.into_iter();
        if all {
            distances.fold(0, u32::saturating_add)
        } else {
            distances.min().unwrap_or(1)
        }
    };
    Ok(match &formula.kind {
        ExprKind::Not(operand) => distance(evaluator, operand, !wanted)?,
        ExprKind::And(parts) | ExprKind::Or(parts) => {
            let distances = parts
                .iter()
                .map(|part| distance(evaluator, part, wanted).unwrap_or(1));
            combine(
                matches!(formula.kind, ExprKind::And(_)) == wanted,
                distances.collect(),
            )
        }
        ExprKind::Implies(premise, conclusion) => {
            let premise = distance(evaluator, premise, !wanted)?;
            let conclusion = distance(evaluator, conclusion, wanted).unwrap_or(1);
            combine(!wanted, vec![premise, conclusion])
        }
        ExprKind::Fold(fold) if !matches!(fold.domain, Domain::Certificates(_)) => {
            let body = fold.body.as_ref().expect("a quantifier has a body");
            let members = evaluator.set(&fold.domain)?.members();
            let distances =
                members.map(|p| evaluator.binding(p, |inner| distance(inner, body, wanted)));
            combine(
                (fold.op == FoldOp::Forall) == wanted,
                distances.collect::<Evaluated<_>>()?,
            )
        }
        _ if evaluator.truth(formula)? == wanted => 0,
        ExprKind::Compare(_, left, right) if left.ty == Type::plain(Base::Int) => {
            let gap = (evaluator.int(left)? - evaluator.int(right)?).abs();
            u32::try_from(gap).unwrap_or(u32::MAX).saturating_add(1)
        }
        ExprKind::SameSet(left, right) if wanted => {
            let (left, right) = (evaluator.set(left)?, evaluator.set(right)?);
            let only_left = left.members().filter(|&p| !right.contains(p));
            only_left
                .chain(right.members().filter(|&p| !left.contains(p)))
                .count() as u32
        }
        _ => 1,
    })
}
