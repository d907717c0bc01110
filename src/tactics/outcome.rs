//! What becomes of an attempt.

use crate::kernel::{Conjunct, Rejection};
use crate::lang::Int;
use crate::logic::{Abandoned, Census};
use crate::smt::{SolverError, StopReason};

#[derive(Clone, Debug)]
pub(crate) enum Outcome<T> {
    Holds(T),
    Fails(Box<Counterexample>),
    /// Neither a proof nor a counterexample was found.
    Open,
    Halted(Halt),
}

/// The start may be unreachable, and rotating coordinators out of turn. Otherwise the phases are real.
#[derive(Clone, Debug)]
pub(crate) struct Counterexample {
    /// Never empty.
    pub failing: Vec<Conjunct>,
    pub before: Census,
    pub after: Census,
    pub value: Int,
    /// Other steps in which the first of these conjuncts fails, for much the same reason.
    pub variants: Vec<Variant>,
    /// The variables of the first state on which neither that conjunct nor the premises depend.
    pub unread: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Variant {
    pub before: Census,
    pub after: Census,
    pub value: Int,
}

/// Why some work ended without an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    Stopped(StopReason),
    Broken(String),
    TooLarge,
}

impl From<SolverError> for Halt {
    fn from(error: SolverError) -> Self {
        match error {
            SolverError::Stopped(reason) => Self::Stopped(reason),
            SolverError::Broken(message) => Self::Broken(message),
        }
    }
}

impl From<Abandoned> for Halt {
    fn from(_: Abandoned) -> Self {
        Self::TooLarge
    }
}

impl From<Rejection> for Halt {
    fn from(rejection: Rejection) -> Self {
        match rejection {
            Rejection::Solver(error) => error.into(),
            Rejection::TooLarge => Self::TooLarge,
            other => Self::Broken(format!(
                "internal error: the kernel rejects a proof: {other}"
            )),
        }
    }
}
