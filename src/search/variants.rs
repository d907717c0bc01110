//! An algorithm changed so that a question about large n or late phases becomes a plain one.

use dashu_int::ops::UnsignedAbs;
use itertools::Itertools;

use crate::budget::content::{EARLY_PHASES, LARGE_N, MAX_NAMED_PHASES};
use crate::lang::{Algorithm, Base, Coordinator, Expr, ExprKind, FoldOp, Int, Relation};

/// The same for the n above `bound` alone.
pub(crate) fn above(mut algorithm: Algorithm, bound: u64) -> Algorithm {
    let n = Expr::plain(ExprKind::N, Base::Int);
    let condition = n.compared(Relation::Greater, number(bound.into()));
    (algorithm.param_conditions).extend((bound > 0).then_some(condition));
    algorithm
}

/// An n past those at which the file's constants can make a difference to a count.
pub(crate) fn large_n(algorithm: &Algorithm) -> u64 {
    let is_size = |part: &&Expr| match &part.kind {
        ExprKind::N | ExprKind::Param(_) => true,
        ExprKind::Fold(fold) => fold.op == FoldOp::Count,
        _ => false,
    };
    let parts = algorithm.expressions().flat_map(Expr::descendants);
    let comparisons = parts.filter(|it| matches!(it.kind, ExprKind::Compare(..)));
    let about_sizes = comparisons
        .map(arithmetic)
        .filter(|it| it.iter().any(is_size));
    let large = u64::try_from(reach(&about_sizes.flatten().collect_vec()));
    large.unwrap_or(u64::MAX).max(LARGE_N)
}

/// If the assumptions depend on the phase: algorithms whose first phase is as possible as a later
/// one is here. Each comes with the number of that phase, but for the last, which stands for one
/// past any bound in n and the parameters.
pub(crate) fn later_phases(algorithm: &Algorithm) -> Vec<(Option<Int>, Algorithm)> {
    let parts = algorithm.assumptions.iter().flat_map(Expr::descendants);
    let parts = parts.collect_vec();
    if parts.iter().all(|part| part.kind != ExprKind::Phase) {
        return Vec::new();
    }
    let named = parts.iter().flat_map(|part| match &part.kind {
        ExprKind::Literal(it) | ExprKind::Mod(_, it) => vec![it.clone(), it + Int::ONE],
        _ => Vec::new(),
    });
    let phases = named.chain((2..=EARLY_PHASES).map(Int::from));
    let phases = phases.filter(|phase| *phase > Int::ONE).sorted().dedup();
    let magnitudes = (0..algorithm.params.len()).map(|index| {
        let param = Box::new(Expr::plain(ExprKind::Param(index), Base::Int));
        let opposite = Expr::plain(ExprKind::Scale(-Int::ONE, param.clone()), Base::Int);
        ExprKind::Max(param, Box::new(opposite))
    });
    let sizes = magnitudes.chain([ExprKind::N, ExprKind::Literal(Int::ONE)]);
    let total = ExprKind::Sum(sizes.map(|it| Expr::plain(it, Base::Int)).collect());
    let late = ExprKind::Scale(reach(&parts), Box::new(Expr::plain(total, Base::Int)));
    let numbered = phases.map(|phase| (Some(phase.clone()), number(phase)));
    (numbered.take(MAX_NAMED_PHASES))
        .chain([(None, Expr::plain(late, Base::Int))])
        .map(|(number, phase)| (number, in_phase(algorithm, &phase)))
        .collect()
}

fn in_phase(algorithm: &Algorithm, phase: &Expr) -> Algorithm {
    let mut changed = algorithm.clone();
    if changed.coordinator == Some(Coordinator::Rotating) {
        changed.coordinator = Some(Coordinator::Shared);
    }
    for assumption in &mut changed.assumptions {
        assumption.rewrite(&mut |part| {
            if part.kind == ExprKind::Phase {
                part.clone_from(phase);
            }
        });
    }
    changed
}

/// The parts of a comparison, but not those within a fold.
fn arithmetic(expr: &Expr) -> Vec<&Expr> {
    let mut parts = vec![expr];
    if !matches!(expr.kind, ExprKind::Fold(_)) {
        parts.extend(expr.children().into_iter().flat_map(arithmetic));
    }
    parts
}

/// A number beyond the greatest constant among the parts, times the greatest factor.
fn reach(parts: &[&Expr]) -> Int {
    let (mut constant, mut factor) = (Int::ZERO, Int::ONE);
    for part in parts {
        let (greatest, number) = match &part.kind {
            ExprKind::Literal(it) => (&mut constant, it),
            ExprKind::Scale(it, _) | ExprKind::Div(_, it) => (&mut factor, it),
            _ => continue,
        };
        *greatest = greatest.clone().max(number.unsigned_abs().into());
    }
    (constant + Int::ONE) * factor + Int::ONE
}

fn number(value: Int) -> Expr {
    Expr::plain(ExprKind::Literal(value), Base::Int)
}
