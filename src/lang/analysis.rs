//! What several back ends need to know about an expression.

use itertools::Itertools;

use super::{Domain, Expr, ExprKind, FoldOp, Slot};

impl Expr {
    /// Whether it has a value in every state.
    pub fn is_total(&self) -> bool {
        self.descendants().iter().all(|part| match &part.kind {
            ExprKind::Unwrap(_) => false,
            ExprKind::Fold(fold) => !fold.op.is_aggregate(),
            _ => true,
        })
    }

    /// Whether it reads a `var` of some process.
    pub fn reads_variables(&self) -> bool {
        self.descendants().iter().any(|part| {
            matches!(
                part.kind,
                ExprKind::Own(Slot::Var(_)) | ExprKind::Of(_, Slot::Var(_))
            )
        })
    }

    /// The round and the receiver of each heard-of set that it reads.
    pub fn heard_of_sets(&self) -> Vec<(usize, &Expr)> {
        let parts = self.descendants().into_iter();
        let domains = parts.flat_map(|part| match &part.kind {
            ExprKind::Member(_, domain) => vec![domain],
            ExprKind::SameSet(left, right) => vec![left, right],
            ExprKind::Fold(fold) => vec![&fold.domain],
            _ => Vec::new(),
        });
        let sets = domains.filter_map(|domain| match domain {
            Domain::Heard(round, receiver) | Domain::Intact(round, receiver) => {
                Some((*round, &**receiver))
            }
            _ => None,
        });
        sets.collect()
    }

    /// The rounds of which it says `consistent`.
    pub fn consistent_rounds(&self) -> impl Iterator<Item = usize> {
        self.descendants()
            .into_iter()
            .filter_map(|part| match part.kind {
                ExprKind::Consistent(round) => Some(round),
                _ => None,
            })
    }

    /// The rounds whose heard-of sets or inboxes it reads, in order.
    pub fn rounds_read(&self) -> Vec<usize> {
        let rounds = self.heard_of_sets().into_iter().map(|(round, _)| round);
        rounds
            .chain(self.consistent_rounds())
            .sorted()
            .dedup()
            .collect()
    }
}

impl FoldOp {
    /// Whether it is undefined when nothing passes the filter.
    pub fn is_aggregate(self) -> bool {
        matches!(self, Self::Min | Self::Max | Self::MostFrequent)
    }
}
