//! Which integers are timestamps, and how large the others get.
//!
//! A timestamp is an integer into which `phase` flows. If timestamps are only copied and
//! compared, their order is all that matters, so renumbering them by rank after each phase
//! changes no behaviour and leaves finitely many states.

mod flow;

use self::flow::{Abstract, Flow};
use super::Bounds;
use crate::driver::Refusal;
use crate::lang::{Algorithm, Expr, Int};
use crate::semantics::Instance;

/// The bound on phases where the integers need one and the user gave none.
pub(crate) const DEFAULT_PHASES: usize = 4;

const MAX_PHASES: usize = 10_000;

/// A set of inputs is kept as the bits of one integer.
const MAX_VALUES: usize = 30;

/// The largest magnitude in 32 bits that leaves a number free for `none`.
const LIMIT: i64 = i32::MAX as i64 - 1;

/// Ranges that still grow after so many phases are taken to grow for ever.
const PATIENCE: usize = 64;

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
    fn map(self, function: impl Fn(i64) -> i64) -> Self {
        if self.is_empty() {
            return self;
        }
        Self::point(function(self.low)).hull(Self::point(function(self.high)))
    }
}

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
    /// What a corrupted field of type `value` is given.
    pub corrupt_values: Range,
    /// What a corrupted field of type `int` is given.
    pub corrupt_ints: Range,
    /// What each `int` variable can hold; empty for the other variables.
    pub vars: Vec<Range>,
    /// Covers every `int` and `value` that is ever computed.
    pub all: Range,
    pub divides_negatives: bool,
}

impl Integers {
    /// `formulas` are all that the model evaluates besides the initialisers and the rounds.
    pub fn analyse(
        algorithm: &Algorithm,
        instance: &Instance,
        bounds: &Bounds,
        formulas: &[&Expr],
    ) -> Result<Self, Refusal> {
        if !(1..=MAX_VALUES).contains(&bounds.values) {
            return Err(refusal(format!("--values must lie in 1..{MAX_VALUES}")));
        }
        if bounds
            .phases
            .is_some_and(|k| !(1..=MAX_PHASES).contains(&k))
        {
            return Err(refusal(format!("--phases must lie in 1..{MAX_PHASES}")));
        }
        let (inputs, corrupt_values) = value_ranges(algorithm, bounds.values)?;
        let flow = |phase, corrupt| Flow::new(algorithm, instance, formulas, phase, corrupt);

        let mut flow_of_ranks = flow(Abstract::STAMP, Range::new(-1, bounds.values as i64));
        if flow_of_ranks.settle(PATIENCE) && flow_of_ranks.ranks_are_exact() {
            return Ok(flow_of_ranks.ranked(inputs, corrupt_values, bounds.phases));
        }

        let enough = DEFAULT_PHASES.max(algorithm.good_phases.len() + 1);
        let phases = bounds.phases.unwrap_or(enough);
        let phase = Range::new(1, phases as i64 + 1);
        let corrupt_ints = Range::new(-1, phase.high.max(bounds.values as i64));
        let mut flow = flow(Abstract::plain(phase), corrupt_ints);
        flow.settle(phases);
        if let Some(span) = flow.overflow() {
            return Err(Refusal {
                message: format!(
                    "this integer may not fit in the 32 bits of a model checker's integers \
                     (phases: up to {phases}); the SMT engines take integers of any size"
                ),
                span: Some(span),
            });
        }
        Ok(flow.integers(inputs, corrupt_values, phase, Some(phases)))
    }

    /// Covers everything of type `value`.
    pub fn values(&self) -> Range {
        let literals = self.literals.iter().map(|&literal| Range::point(literal));
        literals.fold(self.inputs.hull(self.corrupt_values), Range::hull)
    }
}

fn refusal(message: String) -> Refusal {
    Refusal {
        message,
        span: None,
    }
}

/// The integer, if a model can hold it.
pub(crate) fn small(integer: &Int) -> Option<i64> {
    let fitting = i64::try_from(integer).ok();
    fitting.filter(|number| (-LIMIT..=LIMIT).contains(number))
}

/// The inputs, and the values of corrupted fields, which `inputs` does not limit.
fn value_ranges(algorithm: &Algorithm, values: usize) -> Result<(Range, Range), Refusal> {
    let Some((least, greatest)) = &algorithm.inputs else {
        let range = Range::new(0, values as i64 - 1);
        return Ok((range, range));
    };
    let last = least + Int::from(values - 1);
    match (small(least), small(greatest.min(&last)), small(&last)) {
        (Some(low), Some(high), Some(last)) => Ok((Range::new(low, high), Range::new(low, last))),
        _ => Err(refusal(format!(
            "`inputs {least}..{greatest}` does not fit in the 32 bits of a model checker's integers"
        ))),
    }
}
