//! What an expression may read.

use std::cell::Cell;

use itertools::Either;

use super::cancel::checkpoint;
use super::{Certificates, Instance, PhaseChoices, Process, ProcessState, State, Turn};
use crate::lang::{Algorithm, Int};

static NO_CERTIFICATES: Certificates = Certificates::new();

/// All but the running process. What an expression's place does not allow it to read may be empty.
#[derive(Clone, Copy)]
pub(super) struct World<'a> {
    pub algorithm: &'a Algorithm,
    pub instance: &'a Instance,
    pub phase: &'a Int,
    pub processes: &'a [ProcessState],
    pub certificates: &'a Certificates,
    pub coordinators: &'a [Process],
    pub rounds: &'a [Vec<Turn>],
    /// Whether each round is consistent. Until that is known, equal heard-of sets stand in for it.
    pub consistent: Option<&'a [bool]>,
    /// Counts the members that folds visit, so that searches can bound their work.
    pub work: &'a Cell<u64>,
}

impl<'a> World<'a> {
    pub fn new(
        algorithm: &'a Algorithm,
        instance: &'a Instance,
        phase: &'a Int,
        work: &'a Cell<u64>,
    ) -> Self {
        Self {
            algorithm,
            instance,
            phase,
            processes: &[],
            certificates: &NO_CERTIFICATES,
            coordinators: &[],
            rounds: &[],
            consistent: None,
            work,
        }
    }

    pub fn of_state(
        algorithm: &'a Algorithm,
        instance: &'a Instance,
        state: &'a State,
        work: &'a Cell<u64>,
    ) -> Self {
        Self::new(algorithm, instance, &state.phase, work).holding(state)
    }

    /// With the processes and the certificates of `state`.
    pub fn holding(self, state: &'a State) -> Self {
        Self {
            processes: &state.processes,
            certificates: &state.certificates,
            ..self
        }
    }

    pub fn under(self, choices: &'a PhaseChoices) -> Self {
        Self {
            coordinators: &choices.coordinators,
            rounds: &choices.rounds,
            ..self
        }
    }

    pub fn is_consistent(&self, round: usize) -> bool {
        match self.consistent {
            Some(known) => known[round],
            None => have_equal_links(&self.rounds[round]),
        }
    }

    pub fn spend(&self, steps: usize) {
        checkpoint();
        self.work.set(self.work.get() + steps as u64);
    }
}

pub(super) fn have_equal_links(turns: &[Turn]) -> bool {
    turns.is_sorted_by(|a, b| a.heard == b.heard && a.corrupted.keys().eq(b.corrupted.keys()))
}

/// A `Domain` of processes with its receiver evaluated.
#[derive(Clone, Copy)]
pub(super) enum Set<'a> {
    All(usize),
    Listed(&'a [Process]),
    Heard(&'a Turn),
    Intact(&'a Turn),
}

impl<'a> Set<'a> {
    pub fn members(self) -> impl Iterator<Item = Process> + 'a {
        match self {
            Self::All(n) => Either::Left(Either::Left(0..n)),
            Self::Listed(listed) => Either::Left(Either::Right(listed.iter().copied())),
            Self::Heard(turn) | Self::Intact(turn) => {
                let intact_only = matches!(self, Self::Intact(_));
                let heard = turn.heard.iter().copied();
                Either::Right(
                    heard.filter(move |q| !intact_only || !turn.corrupted.contains_key(q)),
                )
            }
        }
    }

    pub fn contains(self, process: Process) -> bool {
        match self {
            Self::All(_) => true,
            Self::Listed(listed) => listed.contains(&process),
            Self::Heard(turn) => turn.heard.contains(&process),
            Self::Intact(turn) => {
                turn.heard.contains(&process) && !turn.corrupted.contains_key(&process)
            }
        }
    }

    pub fn size(self) -> usize {
        match self {
            Self::All(n) => n,
            Self::Listed(listed) => listed.len(),
            Self::Heard(turn) => turn.heard.len(),
            Self::Intact(turn) => turn.heard.len() - turn.corrupted.len(),
        }
    }
}
