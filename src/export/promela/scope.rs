//! What an expression can see while it is written.

use std::collections::BTreeMap;

use crate::lang::Site;

#[derive(Default)]
pub(super) struct Scope {
    pub locals: Vec<String>,
    pub round: usize,
    /// The flag to raise, in place of the running process's `undefined`.
    pub fault: Option<String>,
    /// The heard-of sets that have been chosen.
    pub knowledge: Option<Knowledge>,
    /// What to answer for a part that reads a heard-of set that has not.
    pub guess: Option<bool>,
    /// How many locals are bound outside the `wait` under way.
    pub outside_wait: usize,
    pub suspicions: Vec<Suspicion>,
}

/// The answers to one use of `suspected`: a bit for each binding of the folds around it.
pub(super) struct Suspicion {
    pub site: Site,
    pub folds: usize,
    pub answers: usize,
    pub variable: String,
}

/// The heard-of sets that a formula can see during the turn of `self` in a round.
pub(super) struct Knowledge {
    pub round: usize,
    /// The arrays that hold `HO` and `SHO` of each round so far; without them, only this turn's.
    pub memory: Option<BTreeMap<usize, [String; 2]>>,
}

impl Knowledge {
    /// The condition under which a set is known, or the answer if that is plain already.
    pub fn covers(&self, round: usize, receiver: &str) -> Result<String, bool> {
        match self.memory {
            _ if round != self.round => Err(round < self.round),
            Some(_) => Ok(format!("{receiver} <= self")),
            None => Ok(format!("{receiver} == self")),
        }
    }

    pub fn set(&self, round: usize, receiver: &str, intact: bool) -> String {
        match &self.memory {
            Some(arrays) => format!("{}[{receiver}]", arrays[&round][usize::from(intact)]),
            None if intact => "(heard ^ corrupt)".into(),
            None => "heard".into(),
        }
    }
}
