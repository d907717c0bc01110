//! What a derivation found.

use std::time::Duration;

use super::condition::{Condition, Point};
use crate::driver::Remark;
use crate::lang::{Expr, Property, Span};
use crate::semantics::Run;
use crate::smt::StopReason;

#[derive(Clone, Debug)]
pub(crate) struct Thresholds {
    /// In the order of the request.
    pub properties: Vec<Derived>,
    /// For all the properties at once.
    pub joint: Standing,
    pub optima: Vec<Optimum>,
    pub premises: Vec<Premise>,
    pub warnings: Vec<Remark>,
    /// Why it ended before it had tried everything.
    pub stopped: Option<StopReason>,
    /// A solver broke, or there was an internal error.
    pub fault: Option<String>,
    pub elapsed: Duration,
}

#[derive(Clone, Debug)]
pub(crate) struct Derived {
    pub property: Property,
    pub standing: Standing,
    /// For each inequality of the condition, the nearest violation that only it keeps out.
    pub witnesses: Vec<Witness>,
    /// All the small points, by rising n.
    pub map: Vec<(Point, Label)>,
    /// Up to this n, none of them is open.
    pub settled_n: i64,
    /// The file's conditions admit points of such an n, outside the condition, that are not on the map.
    pub has_unmapped: bool,
    pub elapsed: Duration,
}

#[derive(Clone, Debug)]
pub(crate) enum Standing {
    /// The kernel has proved it wherever this holds, for every n.
    Proved(Condition),
    /// It holds under this, but only for the reason given.
    Vacuous(Condition, String),
    /// With the condition that no run was found against, and the reason.
    Unknown(Option<Condition>, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Label {
    /// Within the condition.
    Inside,
    /// The interpreter has replayed a violating run at this very point.
    Violated,
    /// Outside the condition, and proved all the same.
    Safe,
    /// Outside the condition, and safe because there is no run, no decision or no good phase.
    Degenerate,
    Open,
}

#[derive(Clone, Debug)]
pub(crate) struct Witness {
    /// `None` if there is no condition.
    pub inequality: Option<Expr>,
    /// Whether the inequality fails by the least that it can.
    pub is_adjacent: bool,
    pub point: Point,
    /// The property itself, or `defined`.
    pub broken: Property,
    pub run: Run,
}

/// How far the condition lets some parameters go, if they are kept equal.
#[derive(Clone, Debug)]
pub(crate) struct Optimum {
    pub params: Vec<usize>,
    pub is_largest: bool,
    pub extent: Extent,
}

#[derive(Clone, Debug)]
pub(crate) enum Extent {
    /// An `int` over n that they never pass, and reach at some n.
    Bound(Expr),
    /// A best point at one n.
    At(Point),
}

/// One conjunct of an `assume` or of a good phase.
#[derive(Clone, Debug)]
pub(crate) struct Premise {
    pub formula: Expr,
    pub span: Span,
    pub is_assumption: bool,
    pub need: Need,
}

#[derive(Clone, Debug)]
pub(crate) enum Need {
    /// Every property is proved without it.
    Needless,
    /// Without it, a run that has been replayed breaks this property here.
    Needed(Property, Option<Point>),
    Unsettled,
}

impl Standing {
    /// The condition, if the property holds under it.
    pub fn condition(&self) -> Option<&Condition> {
        match self {
            Self::Proved(condition) | Self::Vacuous(condition, _) => Some(condition),
            Self::Unknown(..) => None,
        }
    }
}
