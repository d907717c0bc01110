//! What expressions read, as terms.

use super::value::Value;
use super::{Sort, Term};
use crate::lang::Span;

/// The state of the process `Var(0)` at the start of a phase or a round.
#[derive(Clone, Debug)]
pub(crate) struct State {
    pub phase: Term,
    pub vars: Vec<Value>,
    pub decision: Value,
    pub blocked: Term,
    pub crashed: Term,
    /// By kind, the certificates that exist. The first source holds those of the run's first state.
    pub(super) certificates: Vec<Vec<Source>>,
}

/// Some certificates: one for each `Var(0)` that it `includes`.
#[derive(Clone, Debug)]
pub(super) struct Source {
    /// Of `Var(0)`: a handle, or a process that has signed.
    pub sort: Sort,
    pub includes: Term,
    pub certificate: Value,
}

/// What the network chooses in one phase. Relations go from receiver `Var(0)` to sender `Var(1)`.
#[derive(Clone, Debug)]
pub(crate) struct Environment {
    pub coord: Term,
    /// By round.
    pub heard: Vec<Term>,
    /// By round: the message is not corrupted if it is heard.
    pub intact: Vec<Term>,
    /// By round. It can be true exactly if the round is consistent, so it must not be denied.
    pub(super) consistent: Vec<Term>,
    /// The file's assumptions hold.
    pub assumed: Term,
}

/// The messages of a round, from receiver `Var(0)` to sender `Var(1)`.
pub(super) struct Inbox {
    pub contains: Term,
    pub fields: Vec<Value>,
}

/// A condition, with the place in the source that it is about.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub term: Term,
    pub span: Span,
}

/// What a formula may mention besides `n` and the parameters.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub state: &'a State,
    /// For an assumption or a good phase.
    pub environment: Option<&'a Environment>,
    /// For a lock.
    pub locked: Option<Term>,
}

impl State {
    /// The terms of `Var(0)`'s variables.
    pub fn parts(&self) -> impl Iterator<Item = Term> {
        let values = self.vars.iter().chain([&self.decision]);
        values
            .flat_map(Value::parts)
            .chain([self.blocked, self.crashed])
    }

    pub fn moment(&self) -> Moment<'_> {
        Moment {
            state: self,
            environment: None,
            locked: None,
        }
    }

    pub fn locking(&self, value: Term) -> Moment<'_> {
        Moment {
            locked: Some(value),
            ..self.moment()
        }
    }

    pub fn under<'a>(&'a self, environment: &'a Environment) -> Moment<'a> {
        Moment {
            environment: Some(environment),
            ..self.moment()
        }
    }
}
