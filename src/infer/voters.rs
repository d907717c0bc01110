//! The variables that a process votes by: those on which its messages in counted rounds depend.
//! The other variables are seldom what a quorum has in common.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::flow::expressions;
use crate::lang::{
    Algorithm, Domain, Expr, ExprKind, FoldOp, Relation, Round, Slot, Stmt, StmtKind,
};

/// All variables, if no round counts.
pub(super) fn voting_variables(algorithm: &Algorithm) -> FxHashSet<usize> {
    let counted = algorithm.rounds.iter().filter(|round| counts(round));
    let sends = counted.flat_map(|round| &round.send).collect_vec();
    if sends.is_empty() {
        return (0..algorithm.vars.len()).collect();
    }
    let claimed = algorithm
        .properties
        .iter()
        .flat_map(|it| it.formula.descendants());
    let roots = sends.into_iter().flat_map(|send| send.expressions());
    let roots = roots.chain(claimed.filter(|part| is_count(part)));
    let mut found: FxHashSet<usize> = roots.flat_map(variables).collect();
    loop {
        let known = found.len();
        for round in &algorithm.rounds {
            add_sources(&round.body, &mut found);
        }
        if found.len() == known {
            return found;
        }
    }
}

fn is_count(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Fold(fold) if fold.op == FoldOp::Count)
}

/// To ask whether anything has arrived is not to count.
fn counts(round: &Round) -> bool {
    let mut pending = round
        .statements()
        .into_iter()
        .filter_map(Stmt::expr)
        .collect_vec();
    while let Some(part) = pending.pop() {
        let children = part.children();
        let is_zero = |it: &&Expr| matches!(&it.kind, ExprKind::Literal(it) if it.is_zero());
        match &part.kind {
            ExprKind::Compare(..) if children.iter().any(is_zero) => {}
            ExprKind::Fold(fold) if is_count(part) && fold.domain == Domain::Inbox => return true,
            _ => pending.extend(children),
        }
    }
    false
}

pub(super) fn variables(expr: &Expr) -> impl Iterator<Item = usize> {
    expr.descendants()
        .into_iter()
        .filter_map(|part| match part.kind {
            ExprKind::Own(Slot::Var(var)) | ExprKind::Of(_, Slot::Var(var)) => Some(var),
            _ => None,
        })
}

/// Adds the process's own variables that the block reads on its way to assigning one that is found.
/// False if it assigns none.
fn add_sources(block: &[Stmt], found: &mut FxHashSet<usize>) -> bool {
    let mut assigns = false;
    for statement in block.iter().rev() {
        let matters = match statement.kind {
            StmtKind::Assign { var, .. } => found.contains(&var),
            StmtKind::Let { .. } | StmtKind::Wait(_) => assigns,
            _ => {
                let blocks = statement.blocks().into_iter();
                blocks.fold(false, |any, block| add_sources(block, found) | any)
            }
        };
        found.extend(
            statement
                .expr()
                .filter(|_| matters)
                .into_iter()
                .flat_map(variables),
        );
        assigns |= matters;
    }
    assigns
}

/// The variables that some count wants to be equal to something, such as the ballot of a vote.
pub(super) fn tallied_variables(algorithm: &Algorithm) -> FxHashSet<usize> {
    let counts = expressions(algorithm)
        .into_iter()
        .filter(|it| is_count(it.expr));
    let mut pending = counts.flat_map(|count| count.children()).collect_vec();
    let mut found = FxHashSet::default();
    while let Some(part) = pending.pop() {
        match part.expr.kind {
            ExprKind::And(_) | ExprKind::Compare(Relation::Equal, ..) => {
                pending.extend(part.children())
            }
            ExprKind::Wrap(_) | ExprKind::Unwrap(_) => pending.extend(part.children()),
            ExprKind::Field { .. } => {
                found.extend(part.definition().iter().flat_map(|it| variables(it.expr)))
            }
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::{Source, load};

    #[test]
    fn an_acceptor_votes_by_its_promise_and_not_by_what_it_proposes() {
        let text = "algorithm A
            var ballot: int := 0  var promised: int := 0  var accepted: int := 0
            round accept {
              send ballot to all
              if some m in inbox where m.ballot >= promised { accepted := m.ballot }
              if count(inbox) > 0 { ballot := phase }
            }
            round learn {
              send accepted to all
              if some m in inbox where count(k in inbox where k.accepted = m.accepted) > n/2 { decide input }
            }";
        let algorithm = load(Source::new("a", text)).unwrap_or_else(|errors| panic!("{errors}"));
        assert_eq!(voting_variables(&algorithm), [1, 2].into_iter().collect());
        assert_eq!(tallied_variables(&algorithm), [2].into_iter().collect());
    }
}
