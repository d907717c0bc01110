//! What the analysis finds out about a file's integers.

use std::collections::BTreeSet;

use super::range::Range;
use crate::lang::Algorithm;

/// How timestamps are renumbered after each phase: those up to `floor` stay, because other
/// numbers meet them, and the rest get `floor + 1`, `floor + 2`, … in order, `phase` last.
#[derive(Clone, Debug)]
pub(crate) struct Ranking {
    /// Indexes into [`Algorithm::vars`].
    pub timestamps: Vec<usize>,
    pub floor: i64,
}

/// The integers of one finite model. All fit in 32 bits, as do all intermediate results.
#[derive(Clone, Debug)]
pub(crate) struct Integers {
    /// `None` if the file computes with timestamps, or counts without end; `phases` is then set.
    pub ranking: Option<Ranking>,
    pub phases: Option<usize>,
    /// What `phase` can hold; empty if nothing reads it.
    pub phase: Range,
    pub inputs: Range,
    /// The literals of type `value`, in order.
    pub literals: Vec<i64>,
    /// What a lie or a corrupted field of type `value` is given.
    pub forged_values: Range,
    /// What one of type `int` is given.
    pub forged_ints: Range,
    /// What each `int` variable can hold; empty for the other variables.
    pub vars: Vec<Range>,
    /// Covers every `int` and `value` that is ever computed.
    pub all: Range,
    pub divides_negatives: bool,
}

impl Integers {
    /// What `any value` is given: the inputs, and the literals that the file's range allows.
    pub fn any_values(&self, algorithm: &Algorithm) -> BTreeSet<i64> {
        let all = self.inputs.members().chain(self.literals.iter().copied());
        all.filter(|&value| algorithm.is_in_range(&value.into()))
            .collect()
    }

    /// Covers everything of type `value`.
    pub fn values(&self) -> Range {
        let literals = self.literals.iter().map(|&literal| Range::point(literal));
        literals.fold(self.inputs.hull(self.forged_values), Range::hull)
    }
}
