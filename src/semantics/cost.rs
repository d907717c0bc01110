//! How many processes the interpreter can afford. It cannot be stopped within a phase, whose cost
//! is a power of n.

use crate::lang::{Algorithm, Expr, ExprKind, StmtKind};

/// The largest n at which one phase takes about `steps` evaluation steps or fewer.
pub(crate) fn affordable_n(algorithm: &Algorithm, steps: u64) -> u64 {
    let sends = algorithm.rounds.iter().flat_map(|round| &round.send);
    let sent = sends.flat_map(|send| {
        let fields = send.fields.iter().map(|field| &field.value);
        fields.chain(&send.target).chain(&send.when)
    });
    let statements = algorithm.statements().into_iter().filter_map(|statement| {
        let binds = matches!(statement.kind, StmtKind::IfSome { .. });
        Some(nesting(statement.expr()?) + u32::from(binds))
    });
    let initialisers = algorithm.vars.iter().map(|var| &var.init);
    let by_each_process = sent.chain(initialisers).map(nesting).chain(statements);
    let hints = &algorithm.hints;
    let formulas = (algorithm.assumptions.iter())
        .chain(algorithm.properties.iter().map(|user| &user.formula))
        .chain(algorithm.good_phases.iter().map(|good| &good.formula))
        .chain(&hints.invariants)
        .chain(&hints.between);
    let powers = by_each_process
        .map(|depth| depth + 1)
        .chain(formulas.map(nesting));
    // Heard-of sets alone are quadratic.
    let power = powers.fold(2, u32::max);
    (steps as f64).powf(1.0 / f64::from(power)) as u64
}

fn nesting(expr: &Expr) -> u32 {
    let within = expr.children().into_iter().map(nesting).max().unwrap_or(0);
    within + u32::from(matches!(expr.kind, ExprKind::Fold(_)))
}
