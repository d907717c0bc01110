//! Which written form an expression takes, and how tightly that form binds.

use itertools::Itertools;

use crate::lang::{Expr, ExprKind as K, FoldOp, Int, Relation, Slot};

/// How tightly a form binds, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Level {
    Implication,
    Disjunction,
    Conjunction,
    Negation,
    Comparison,
    Sum,
    Product,
    Signed,
    Atom,
}

/// The expression without the forms around it that leave no mark in the text.
pub(super) fn visible(expr: &Expr) -> &Expr {
    match &expr.kind {
        K::Wrap(inner) | K::Unwrap(inner) => visible(inner),
        K::Scale(factor, inner) if factor.is_one() => visible(inner),
        K::And(all) | K::Or(all) | K::Sum(all) if all.len() == 1 => visible(&all[0]),
        _ => expr,
    }
}

pub(super) fn level(expr: &Expr) -> Level {
    match &expr.kind {
        K::And(all) | K::Or(all) | K::Sum(all) if all.is_empty() => Level::Atom,
        K::Implies(..) => Level::Implication,
        K::Or(_) => Level::Disjunction,
        K::And(all) if is_chain(all) => Level::Comparison,
        K::And(_) => Level::Conjunction,
        K::Not(inner) if has_negated_form(visible(inner)) => Level::Comparison,
        K::Not(_) => Level::Negation,
        K::Compare(..)
        | K::Member(..)
        | K::SameSet(..)
        | K::Of(_, Slot::Faulty | Slot::Byzantine) => Level::Comparison,
        K::Sum(_) => Level::Sum,
        K::Scale(factor, _) if *factor == Int::NEG_ONE => Level::Signed,
        K::Scale(..) | K::Div(..) | K::Mod(..) => Level::Product,
        K::Literal(number) if *number < Int::ZERO => Level::Signed,
        _ => Level::Atom,
    }
}

/// Whether it takes in all the text that follows it.
pub(super) fn is_open(expr: &Expr) -> bool {
    match &expr.kind {
        K::Fold(fold) => matches!(fold.op, FoldOp::Forall | FoldOp::Exists),
        kind => matches!(kind, K::If(..)),
    }
}

pub(super) fn has_negated_form(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        K::Compare(Relation::Equal, ..)
            | K::Member(..)
            | K::SameSet(..)
            | K::Of(_, Slot::Faulty | Slot::Byzantine)
    )
}

pub(super) fn ascent(expr: &Expr) -> Option<(Relation, &Expr, &Expr)> {
    match &expr.kind {
        K::Compare(relation @ (Relation::Less | Relation::LessOrEqual), left, right) => {
            Some((*relation, left, right))
        }
        _ => None,
    }
}

/// Whether the conjuncts read as `a < b <= c`.
pub(super) fn is_chain(all: &[Expr]) -> bool {
    let mut links = all.iter().map(ascent).tuple_windows();
    all.len() > 1
        && links
            .all(|link| matches!(link, (Some((.., right)), Some((_, left, _))) if left == right))
}

/// The count and the 3 of `3 * count(D) > 2n`, which papers write as `count(D) > 2n/3`.
pub(super) fn scaled_count<'e>(left: &'e Expr, right: &Expr) -> Option<(&'e Expr, &'e Int)> {
    let K::Scale(factor, count) = &left.kind else {
        return None;
    };
    let counts = matches!(&count.kind, K::Fold(fold) if fold.op == FoldOp::Count);
    let constant = matches!(visible(right).kind, K::Literal(_));
    (counts && *factor > Int::ONE && !constant).then_some((count, factor))
}

pub(super) fn symbol(relation: Relation, negated: bool) -> &'static str {
    match relation {
        Relation::Equal if negated => "!=",
        Relation::Equal => "=",
        Relation::Less => "<",
        Relation::LessOrEqual => "<=",
        Relation::Greater => ">",
        Relation::GreaterOrEqual => ">=",
    }
}
