//! Which variables can still be read. The others are reset, so that they tell no states apart.

use std::collections::BTreeSet;

use crate::lang::{Algorithm, Expr, ExprKind, SendRule, Slot, Stmt, StmtKind};

type Vars = BTreeSet<usize>;

pub(super) fn slots_read(expr: &Expr) -> impl Iterator<Item = Slot> {
    let parts = expr.descendants().into_iter();
    parts.filter_map(|part| match part.kind {
        ExprKind::Own(slot) | ExprKind::Of(_, slot) => Some(slot),
        _ => None,
    })
}

pub(super) fn vars_read<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> Vars {
    let slots = exprs.into_iter().flat_map(slots_read);
    let vars = slots.filter_map(|slot| match slot {
        Slot::Var(var) => Some(var),
        _ => None,
    });
    vars.collect()
}

/// The variables that are live at the start of each round; `observed` ones always are.
pub(super) fn live_vars(algorithm: &Algorithm, observed: &Vars) -> Vec<Vars> {
    let mut at_start = vec![Vars::new(); algorithm.rounds.len()];
    let mut live = observed.clone();
    // The second pass carries the first round's reads around the end of the phase.
    for _ in 0..2 {
        for (index, round) in algorithm.rounds.iter().enumerate().rev() {
            live = live_before(&round.body, live);
            let sent = round.send.iter().flat_map(SendRule::expressions);
            live.extend(vars_read(sent).union(observed));
            at_start[index] = live.clone();
        }
    }
    at_start
}

fn live_before(block: &[Stmt], mut live: Vars) -> Vars {
    for stmt in block.iter().rev() {
        let blocks = stmt.blocks();
        if let StmtKind::Assign { var, .. } = &stmt.kind {
            live.remove(var);
        } else if !blocks.is_empty() {
            let branches = blocks.into_iter();
            live = (branches.flat_map(|inner| live_before(inner, live.clone()))).collect();
        }
        live.extend(vars_read(stmt.expr()));
    }
    live
}
