//! The proof of a sequent, as data. A step names its arguments and never its conclusion.

use serde::{Deserialize, Serialize};

use super::obligation::Hint;
use crate::logic::{Abandoned, Extreme};
use crate::smt::SolverError;

/// Each cut is granted, or proved from the facts and the cuts before it; the goals from them all.
#[derive(Clone, Debug)]
pub(crate) struct Derivation {
    pub cuts: Vec<(Cut, Refutation)>,
    pub last: Refutation,
}

/// One of these formulas holds, each after so many rounds.
pub(crate) type Cut = Vec<(usize, Hint)>;

/// Statements true of every run, with which the facts contradict the negated goal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Refutation {
    pub method: Method,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Method {
    /// Over uninterpreted processes.
    Counting,
    /// Over n processes, up to symmetry. If there are steps, only they relate sizes to members.
    Exact,
    /// Over n processes, with nothing left out.
    Direct,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Step {
    Unfold(Name),
    /// `part` is a position among [`super::rules::instances`].
    Instance {
        of: Name,
        at: Name,
        part: usize,
    },
    /// Some process has the rank that this existential or choice asks for.
    Rank(Name),
    /// The cut that is to be proved is a given invariant, said of the end of a phase.
    Invariant,
    /// The counting lemma. Later steps may name its witness as `member`.
    Count {
        sides: Vec<Side>,
        overlap: usize,
        member: u32,
    },
    /// The pigeonhole lemma, for the witnesses of the existential function of this name.
    Pigeonhole([Side; 2], String, [u32; 2]),
}

/// The set that a size counts or that holds just one process, or else its complement.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Side {
    pub set: Name,
    pub complemented: bool,
}

/// A closed application.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Name {
    /// A function of the query, and its arguments.
    Apply(String, Vec<Name>),
    /// One of [`super::rules::SKOLEMS`], for this application.
    Skolem(usize, Box<Name>),
    /// The greatest or the least process for this application.
    Extreme { the: Extreme, of: Box<Name> },
    /// The witness of a lemma.
    Member(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Rejection {
    #[error("{0}")]
    Malformed(&'static str),
    #[error("the solver finds it satisfiable")]
    Satisfiable,
    #[error("the solver cannot settle it")]
    Unsettled,
    #[error("it is too large to spell out")]
    TooLarge,
    #[error(transparent)]
    Solver(#[from] SolverError),
}

impl From<Abandoned> for Rejection {
    fn from(_: Abandoned) -> Self {
        Self::TooLarge
    }
}
