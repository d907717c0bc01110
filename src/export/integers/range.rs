//! Intervals of the integers that a model checker can hold.

use crate::lang::Int;

/// The largest magnitude in 32 bits that leaves a number free for `none`.
pub(super) const LIMIT: i64 = i32::MAX as i64 - 1;

/// The integers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub const EMPTY: Self = Self::new(i64::MAX, i64::MIN);

    pub const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub const fn point(only: i64) -> Self {
        Self::new(only, only)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn members(self) -> std::ops::RangeInclusive<i64> {
        self.low..=self.high
    }

    /// The image under a function that is monotonic, in either direction.
    pub(super) fn map(self, function: impl Fn(i64) -> i64) -> Self {
        if self.is_empty() {
            return self;
        }
        Self::point(function(self.low)).hull(Self::point(function(self.high)))
    }
}

/// The integer, if a model can hold it.
pub(crate) fn small(integer: &Int) -> Option<i64> {
    let fitting = i64::try_from(integer).ok();
    fitting.filter(|number| (-LIMIT..=LIMIT).contains(number))
}
