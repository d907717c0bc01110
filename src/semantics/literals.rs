//! The numbers that a file suggests for inputs and other values.

use itertools::Itertools;

use crate::lang::{Algorithm, Base, Expr, ExprKind, Int};

/// The inputs in rising order from 0, or from as near to it as the range allows, and round again.
pub(super) fn small_input(algorithm: &Algorithm, rank: usize) -> Int {
    let Some((least, greatest)) = &algorithm.inputs else {
        return rank.into();
    };
    let first = if *greatest > Int::ZERO {
        least.clone().max(Int::ZERO)
    } else {
        least.clone()
    };
    let size = (greatest - least + Int::ONE).max(Int::ONE);
    least + (first - least + Int::from(rank)) % size
}

pub(crate) fn literals<'a>(exprs: impl Iterator<Item = &'a Expr>) -> Vec<Int> {
    let literal = |expr: &Expr| match &expr.kind {
        ExprKind::Literal(value) => Some(value.clone()),
        _ => None,
    };
    exprs.filter_map(literal).unique().collect()
}

/// The file's literals of type `value` and their neighbours, within the range of the inputs.
pub(super) fn named_values(algorithm: &Algorithm) -> Vec<Int> {
    let parts = algorithm.expressions().flat_map(Expr::descendants);
    let named = literals(parts.filter(|part| part.ty.base == Base::Value));
    let near = named
        .iter()
        .flat_map(|it| [0, 1, -1].map(|by| it + Int::from(by)));
    near.filter(|it| algorithm.is_in_range(it))
        .unique()
        .collect()
}
