//! "At most k values", said without a count: of any k + 1 processes, two hold the same.

use itertools::Itertools;

use crate::budget::infer::MAX_DISTINCT_VALUES;
use crate::lang::{Domain, Expr, ExprKind, Fold, FoldOp, Relation};

/// The formula with each small bound on a number of `values` put that way. `depth` names are bound
/// around it.
pub(super) fn without_counted_values(formula: &Expr, depth: usize) -> Expr {
    if let Some(simpler) = among_few(formula, depth) {
        return simpler;
    }
    let mut whole = formula.clone();
    let depth = depth + usize::from(matches!(whole.kind, ExprKind::Fold(_)));
    for part in whole.children_mut() {
        *part = without_counted_values(part, depth);
    }
    whole
}

fn among_few(comparison: &Expr, depth: usize) -> Option<Expr> {
    let ExprKind::Compare(relation @ (Relation::Less | Relation::LessOrEqual), count, bound) =
        &comparison.kind
    else {
        return None;
    };
    let (ExprKind::Fold(fold), ExprKind::Literal(bound)) = (&count.kind, &bound.kind) else {
        return None;
    };
    let too_many = usize::try_from(bound).ok()? + usize::from(*relation == Relation::LessOrEqual);
    let (conditions, alike) = first_of_its_value(fold)?;
    if !(2..=MAX_DISTINCT_VALUES + 1).contains(&too_many) {
        return None;
    }
    // The locals from `depth` on become those in `bound`, and the ones within them follow all.
    let said_of = |expr: &Expr, bound: &[usize]| {
        let mut said = expr.clone();
        said.rewrite(&mut |part| match &mut part.kind {
            ExprKind::Local(local) if *local >= depth => {
                *local = bound
                    .get(*local - depth)
                    .map_or(*local + too_many - bound.len(), |it| depth + it)
            }
            _ => {}
        });
        said
    };
    let premises =
        (0..too_many).flat_map(|one| conditions.iter().map(move |it| said_of(it, &[one])));
    let pairs = (0..too_many)
        .array_combinations()
        .map(|[one, other]| said_of(alike, &[other, one]));
    let body = Expr::all_of(premises).implies(Expr::any_of(pairs));
    let names = ["p", "q", "r", "s"][..too_many].iter().rev();
    let span = comparison.span;
    Some(Expr {
        span,
        ..names.fold(body, |body, name| body.over_procs(FoldOp::Forall, name))
    })
}

/// For a count of `values`, as the checker writes it out: what a process must meet, and that the next
/// local has the same value.
fn first_of_its_value(count: &Fold) -> Option<(Vec<&Expr>, &Expr)> {
    let mut conditions = count.filter.as_ref()?.conjuncts();
    let ExprKind::Fold(first) = &conditions.pop()?.kind else {
        return None;
    };
    let mut body = first.body.as_ref()?;
    while let ExprKind::Implies(premise, rest) = &body.kind {
        if let ExprKind::Compare(Relation::LessOrEqual, rank, _) = &rest.kind {
            let is_it = matches!(rank.kind, ExprKind::Rank(_)) && count.domain == Domain::Procs;
            return (is_it && count.op == FoldOp::Count).then_some((conditions, &**premise));
        }
        body = rest;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::{Source, load, print};

    fn restated(claim: &str) -> String {
        let text = format!(
            "algorithm A  param k  var x: value?  round r {{ x := input }}  property few: {claim}"
        );
        let algorithm = load(Source::new("a", text)).unwrap_or_else(|errors| panic!("{errors}"));
        print::expression(
            &algorithm,
            &without_counted_values(&algorithm.properties[0].formula, 0),
            &[],
        )
    }

    #[test]
    fn only_a_small_literal_bound_is_said_of_one_more_process() {
        let values = "count(values(p.x for p in procs where p.x != none))";
        assert_eq!(
            restated(&format!("k > 0 => {values} <= 2")),
            "k > 0 => forall p, q, r in procs: p.x != none and q.x != none and r.x != none \
             => p.x = q.x or p.x = r.x or q.x = r.x"
        );
        assert_eq!(
            restated(&format!("{values} < 3")),
            restated(&format!("{values} <= 2"))
        );
        for bound in ["<= k", "<= 9", ">= 3"] {
            assert!(restated(&format!("{values} {bound}")).contains("count("));
        }
    }
}
