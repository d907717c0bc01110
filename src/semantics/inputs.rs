//! Where a file reads its inputs.

use crate::lang::{Algorithm, Expr, ExprKind, Slot};

/// Whether the inputs can make a difference to a run or a property.
pub(crate) fn inputs_matter(algorithm: &Algorithm) -> bool {
    let initialisers = algorithm.vars.iter().map(|var| &var.init);
    let mut at_start = initialisers.chain(&algorithm.initially);
    algorithm.decides() || at_start.any(reads_input) || reads_inputs_later(algorithm)
}

/// Whether a round or a property reads an input.
pub(crate) fn reads_inputs_later(algorithm: &Algorithm) -> bool {
    let judged = algorithm.properties.iter().map(|it| &it.formula);
    algorithm.round_expressions().chain(judged).any(reads_input)
}

fn reads_input(expr: &Expr) -> bool {
    let mut parts = expr.descendants().into_iter();
    parts.any(|it| {
        matches!(
            it.kind,
            ExprKind::Own(Slot::Input) | ExprKind::Of(_, Slot::Input)
        )
    })
}
