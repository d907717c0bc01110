//! What the assumptions or a good phase make the same for everybody. Encoding it once spares the
//! solver from rediscovering that equal inboxes give equal results.

use crate::lang::{Algorithm, Domain, Expr, ExprKind, FoldOp, Relation, Slot, synchronous};

/// Every phase that satisfies the formula that this was read from has these.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sharing {
    /// For each round, the first round in which each process has the same heard-of set.
    pub(super) leaders: Vec<usize>,
    /// By round: all processes have the same heard-of set.
    pub(super) is_uniform: Vec<bool>,
    /// By round.
    pub(super) is_synchronous: Vec<bool>,
    pub(super) is_consistent: Vec<bool>,
    pub(super) has_one_coordinator: bool,
}

impl Sharing {
    pub fn none(algorithm: &Algorithm) -> Self {
        let rounds = algorithm.rounds.len();
        Self {
            leaders: (0..rounds).collect(),
            is_uniform: vec![false; rounds],
            is_synchronous: vec![false; rounds],
            is_consistent: vec![false; rounds],
            has_one_coordinator: false,
        }
    }

    /// What every phase that satisfies the assumptions has.
    pub fn assumed(algorithm: &Algorithm) -> Self {
        let mut sharing = Self::none(algorithm);
        for formula in &algorithm.assumptions {
            sharing.note(algorithm, formula);
        }
        sharing
    }

    /// `formula` is closed, and the assumptions hold too.
    pub fn implied_by(algorithm: &Algorithm, formula: &Expr) -> Self {
        let mut sharing = Self::assumed(algorithm);
        sharing.note(algorithm, formula);
        sharing
    }

    fn note(&mut self, algorithm: &Algorithm, formula: &Expr) {
        self.note_rounds(algorithm, formula);
        let mut pending = vec![formula];
        // On this walk every local ranges over all processes.
        while let Some(part) = pending.pop() {
            match &part.kind {
                ExprKind::And(parts) => pending.extend(parts),
                ExprKind::Fold(fold)
                    if fold.op == FoldOp::Forall
                        && fold.filter.is_none()
                        && matches!(fold.domain, Domain::Procs) =>
                {
                    pending.extend(&fold.body)
                }
                ExprKind::SameSet(Domain::Heard(first, p), Domain::Heard(second, q)) => {
                    if let Some(is_of_two) = are_distinct_locals(p, q) {
                        self.equate(*first, *second, is_of_two);
                    }
                }
                ExprKind::SameSet(Domain::Heard(round, p), Domain::Procs)
                | ExprKind::SameSet(Domain::Procs, Domain::Heard(round, p)) => {
                    self.is_synchronous[*round] |= matches!(p.kind, ExprKind::Local(_));
                }
                ExprKind::Member(q, Domain::Heard(round, p)) => {
                    self.is_synchronous[*round] |= are_distinct_locals(p, q) == Some(true);
                }
                ExprKind::Compare(Relation::Equal, left, right) => {
                    if let (ExprKind::Of(p, Slot::Coord), ExprKind::Of(q, Slot::Coord)) =
                        (&left.kind, &right.kind)
                    {
                        self.has_one_coordinator |= are_distinct_locals(p, q) == Some(true);
                    }
                }
                _ => {}
            }
        }
    }

    /// The rounds that the conjuncts of a closed formula call synchronous or consistent.
    fn note_rounds(&mut self, algorithm: &Algorithm, formula: &Expr) {
        match (&formula.kind, &formula.rounds_read()[..]) {
            (ExprKind::And(parts), _) => {
                parts.iter().for_each(|it| self.note_rounds(algorithm, it))
            }
            (ExprKind::Consistent(round), _) => self.is_consistent[*round] = true,
            (_, &[round]) => {
                let has_liars = algorithm.faults.byzantine.is_some();
                self.is_synchronous[round] |= *formula == synchronous(round, has_liars, 0);
            }
            _ => {}
        }
    }

    fn equate(&mut self, first: usize, second: usize, across_processes: bool) {
        let merged = [self.leaders[first], self.leaders[second]];
        let is_uniform = across_processes || self.is_uniform[first] || self.is_uniform[second];
        for (leader, uniform) in self
            .leaders
            .iter_mut()
            .zip(&mut self.is_uniform)
            .filter(|(leader, _)| merged.contains(leader))
        {
            (*leader, *uniform) = (merged[0].min(merged[1]), is_uniform);
        }
    }
}

fn are_distinct_locals(left: &Expr, right: &Expr) -> Option<bool> {
    match (&left.kind, &right.kind) {
        (ExprKind::Local(left), ExprKind::Local(right)) => Some(left != right),
        _ => None,
    }
}
