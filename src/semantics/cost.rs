//! How many processes the interpreter can afford: the cost of a phase is a polynomial in n.

use crate::lang::{Algorithm, Expr, ExprKind, StmtKind};

/// About this many nodes of an expression are evaluated in one step.
const NODES_PER_STEP: f64 = 8.0;

/// The largest n at which one phase, with the file's formulas, takes about `steps` or fewer.
pub(crate) fn affordable_n(algorithm: &Algorithm, steps: u64) -> u64 {
    // The nodes that are evaluated 1, n, n² and so on times. Heard-of sets alone are quadratic.
    let mut nodes = vec![0, 0, algorithm.rounds.len()];
    let sends = algorithm.rounds.iter().flat_map(|round| &round.send);
    let initialisers = algorithm.vars.iter().map(|var| &var.init);
    for expr in sends
        .flat_map(|send| send.expressions())
        .chain(initialisers)
    {
        tally(expr, 1, &mut nodes);
    }
    for statement in algorithm.statements() {
        let binds = matches!(statement.kind, StmtKind::IfSome { .. });
        if let Some(expr) = statement.expr() {
            tally(expr, 1 + usize::from(binds), &mut nodes);
        }
    }
    let hints = &algorithm.hints;
    let formulas = (algorithm.assumptions.iter())
        .chain(&algorithm.initially)
        .chain(algorithm.properties.iter().map(|user| &user.formula))
        .chain(algorithm.good_phases.iter().map(|good| &good.formula))
        .chain(hints.invariants.iter().chain(&hints.locked))
        .chain(&hints.between);
    formulas.for_each(|formula| tally(formula, 0, &mut nodes));
    let cost = |n: u64| (nodes.iter().rev()).fold(0.0, |sum, &it| sum * n as f64 + it as f64);
    let too_many = (2..).find(|&n| cost(n) > steps as f64 * NODES_PER_STEP);
    too_many.map_or(1, |n| n - 1)
}

fn tally(expr: &Expr, power: usize, nodes: &mut Vec<usize>) {
    nodes.resize(nodes.len().max(power + 1), 0);
    nodes[power] += 1;
    let within = power + usize::from(matches!(expr.kind, ExprKind::Fold(_)));
    (expr.children().into_iter()).for_each(|child| tally(child, within, nodes));
}
