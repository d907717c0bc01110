//! What verification found.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use super::{Engine, Size};
use crate::kernel::Theorem;
use crate::lang::{Expr, Int, Property, Span};
use crate::semantics::Run;

#[derive(Clone, Debug, Default)]
pub(crate) struct Verification {
    /// One for each n and property, in the order of the request.
    pub findings: Vec<Finding>,
    /// The requested n at which the parameters that were set break their conditions.
    pub skipped: Vec<u64>,
    pub warnings: Vec<Remark>,
}

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub size: Size,
    pub property: Property,
    pub verdict: Verdict,
    /// The engine that gave the verdict; never `Auto`.
    pub engine: Engine,
    /// From the start of the work on this n until the verdict.
    pub elapsed: Duration,
    /// A proof for all n gave this verdict, and `elapsed` is that proof's time.
    pub from_all: bool,
    /// The terms in the largest query behind the verdict.
    pub formula_size: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Verdict {
    Proved(Theorem),
    /// The interpreter has replayed the run.
    Violated(Box<Run>),
    /// No violation within these bounds.
    Bounded(String),
    Unknown(Doubt, Remark),
    Vacuous(Remark),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// The method ran to its end without an answer.
    Inconclusive,
    TimedOut,
    Interrupted,
    /// A broken solver or an internal error.
    Fault,
}

/// A sentence for the user, with what illustrates it.
#[derive(Clone, Debug)]
pub(crate) struct Remark {
    pub message: String,
    /// The place in the algorithm's source, such as a hint's failing conjunct.
    pub span: Option<Span>,
    pub step: Option<Box<FailedStep>>,
    /// The n that a warning is about, unless its message says so or it is about the text.
    pub sizes: Vec<Size>,
    pub account: Option<Arc<Account>>,
}

impl Remark {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            span: None,
            step: None,
            sizes: Vec::new(),
            account: None,
        }
    }
}

/// How far the work on an `unknown` came.
#[derive(Debug)]
pub(crate) struct Account {
    /// By rising n and falling phases.
    pub searched: Vec<Covered>,
    /// They are proved, whatever else is not.
    pub invariants: Vec<Expr>,
    pub obligation: OpenObligation,
    pub slowest: Option<Slowest>,
}

/// No run at these n breaks the property within so many phases.
#[derive(Debug)]
pub(crate) struct Covered {
    pub sizes: RangeInclusive<u64>,
    pub phases: usize,
}

#[derive(Debug)]
pub(crate) struct OpenObligation {
    pub name: &'static str,
    /// What it would show.
    pub claim: String,
    /// How it fails, unless it was merely not settled.
    pub failure: Option<String>,
    pub span: Option<Span>,
}

/// The part of a proof that took longest.
#[derive(Debug)]
pub(crate) struct Slowest {
    pub work: String,
    pub time: Duration,
    /// The heaviest hint or property in it, and its place unless it was inferred.
    pub formula: Option<String>,
    pub span: Option<Span>,
}

/// An obligation's counterexample on a small n.
#[derive(Clone, Debug)]
pub(crate) struct FailedStep {
    pub run: Run,
    /// The `v` of `locked v`, if the obligation speaks of it.
    pub locked_value: Option<Int>,
}

/// A request that cannot be run: the user's to mend.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub message: String,
    pub span: Option<Span>,
}

/// What happens during verification, for a progress display.
#[derive(Clone, Debug)]
pub(crate) enum Progress<'a> {
    Started(Size),
    /// The work now under way, in a few words.
    Working(&'a str),
    Found(&'a Finding),
}

/// What was made of a finished proof.
pub(crate) struct Product<T> {
    pub result: T,
    pub warnings: Vec<Remark>,
}
