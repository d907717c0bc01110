//! Pairs of variables that are ordered as one, such as a counter and the name that breaks its ties.

use itertools::{Itertools, iproduct};

use super::attributes::{rank, rank_of};
use super::flow::{Flow, Placed, expressions};
use super::operands::Owner;
use crate::lang::{Algorithm, Expr, ExprKind, Relation, Slot, Stmt, StmtKind};

/// The major part and the minor one, of local 0.
pub(super) type Tag = [Expr; 2];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Variable(Slot),
    /// Of the process, or of the one that this variable names.
    Rank(Option<Slot>),
}

impl Key {
    fn is_like(self, slot: Slot, flow: &Flow) -> bool {
        match self {
            Self::Variable(own) => flow.are_related(own, slot),
            Self::Rank(_) => flow.class_of(slot).has_rank,
        }
    }

    fn expr(self, algorithm: &Algorithm) -> Expr {
        match self {
            Self::Variable(slot) => algorithm.slot_of(0, slot),
            Self::Rank(None) => rank(),
            Self::Rank(Some(slot)) => rank_of(algorithm.slot_of(0, slot)),
        }
    }
}

/// Those that the file compares, and others of their kind that one block assigns together.
pub(super) fn tags(algorithm: &Algorithm, flow: &Flow) -> Vec<Tag> {
    let disjunctions = expressions(algorithm).into_iter();
    let disjunctions = disjunctions.filter(|it| matches!(it.expr.kind, ExprKind::Or(_)));
    let compared = disjunctions
        .flat_map(|it| compared_in(&it))
        .unique()
        .collect_vec();
    let inner = algorithm.statements().into_iter().flat_map(Stmt::blocks);
    let blocks = algorithm.rounds.iter().map(|it| &it.body[..]).chain(inner);
    let together = blocks.flat_map(|block| {
        let assigned = block.iter().filter_map(|statement| match statement.kind {
            StmtKind::Assign { var, .. } => Some(Slot::Var(var)),
            _ => None,
        });
        // A block may assign thousands of variables, so only those of a tag's kind are paired.
        let is_of_a_kind = |slot: &Slot| {
            compared
                .iter()
                .flatten()
                .any(|part| part.is_like(*slot, flow))
        };
        let candidates = assigned.unique().filter(is_of_a_kind);
        let pairs = candidates.permutations(2).map(|it| [it[0], it[1]]);
        let is_like =
            |pair: &[Slot; 2], tag: &[Key; 2]| (0..2).all(|at| tag[at].is_like(pair[at], flow));
        // Each variable of a kind goes with the other kind's in the same place.
        let alike = pairs
            .filter(|pair| compared.iter().any(|tag| is_like(pair, tag)))
            .collect_vec();
        let [majors, minors] =
            [0, 1].map(|at| alike.iter().map(|it| it[at]).unique().collect_vec());
        majors
            .into_iter()
            .zip(minors)
            .map(|(major, minor)| [major, minor].map(Key::Variable))
            .filter(|it| it[0] != it[1])
            .collect_vec()
    });
    let all = compared.iter().copied().chain(together).unique();
    all.map(|tag| tag.map(|key| key.expr(algorithm))).collect()
}

/// Reads `a < b or (a = b and c <= d)`, with any order and more conditions, as (a, c) and (b, d).
fn compared_in(disjunction: &Placed) -> Vec<[Key; 2]> {
    let compared = |comparison: &Placed, is_order: bool| match comparison.expr.kind {
        ExprKind::Compare(relation, ..) if (relation != Relation::Equal) == is_order => {
            comparison.children().iter().map(key).collect_vec()
        }
        _ => Vec::new(),
    };
    let (ways, mut found) = (disjunction.children(), Vec::new());
    let ordered = ways.iter().flat_map(|it| compared(it, true)).collect_vec();
    for tie in ways
        .iter()
        .filter(|it| matches!(it.expr.kind, ExprKind::And(_)))
    {
        let [majors, minors] = [false, true].map(|is_order| {
            let conditions = tie.children().into_iter();
            conditions
                .flat_map(|it| compared(&it, is_order))
                .flatten()
                .collect_vec()
        });
        let pairs = iproduct!(majors, minors);
        let pairs = pairs.filter(|(major, minor)| {
            major.0 == minor.0 && major.1 != minor.1 && ordered.contains(&Some(*major))
        });
        found.extend(pairs.map(|(major, minor)| [major.1, minor.1]));
    }
    found
}

/// What this reads, or what a field was sent from.
fn key(placed: &Placed) -> Option<(Owner, Key)> {
    let owner = |process: &Expr| match process.kind {
        ExprKind::Me => Some(None),
        ExprKind::Local(local) => Some(Some(local)),
        _ => None,
    };
    match &placed.expr.kind {
        ExprKind::Wrap(_) | ExprKind::Unwrap(_) => key(&placed.children()[0]),
        ExprKind::Own(slot) => Some((None, Key::Variable(*slot))),
        ExprKind::Of(process, slot) => Some((owner(process)?, Key::Variable(*slot))),
        ExprKind::Field { message, .. } => Some((Some(*message), key(&placed.definition()?)?.1)),
        ExprKind::Rank(process) => match (owner(process), key(&placed.children()[0])) {
            (Some(owner), _) => Some((owner, Key::Rank(None))),
            (_, Some((owner, Key::Variable(slot)))) => Some((owner, Key::Rank(Some(slot)))),
            _ => None,
        },
        _ => None,
    }
}
