//! How hard failed steps and runs are looked for. It tries harder each time the prover finds a step
//! that it has missed.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use tracing::debug;

use super::steps::{Checked, Course, Steps};
use crate::budget::infer::{
    BOUNDED_EFFORT, EFFORT_GROWTH, KINDS, MAX_KINDS, MAX_N, STEP_EFFORT, STEP_N,
};
use crate::budget::tactics::{USUAL_SMALL_N, WIDE_SMALL_N};
use crate::kernel::{Goal, Hint, Model, Obligation};
use crate::smt::Solver;
use crate::tactics::{Counterexample, Halt, Numbers};

pub(super) struct Checker<'s, 'a> {
    model: &'s Model<'a>,
    solver: Solver<'s>,
    /// The only n, if there is one, and the least that shows anything.
    n: Option<u64>,
    least: usize,
    kinds: usize,
    /// For the obligations of which a step has been missed.
    efforts: FxHashMap<Obligation, u32>,
    /// Failed steps are sought among small numbers, until the prover has found a few that this missed.
    is_bounded: bool,
    solvers: FxHashMap<Subject, Steps<'a>>,
}

/// A solver is slowed by all that it has been told, so courses share one only if they share phases.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    AnyPhase,
    GoodPhases(Obligation),
    Runs,
    Vetting,
}

impl<'s, 'a> Checker<'s, 'a> {
    pub fn new(model: &'s Model<'a>, solver: Solver<'s>, n: Option<u64>, least: usize) -> Self {
        Self {
            kinds: KINDS + usize::from(model.encoder.algorithm.faults.byzantine.is_some()),
            efforts: FxHashMap::default(),
            is_bounded: true,
            solvers: FxHashMap::default(),
            model,
            solver,
            n,
            least,
        }
    }

    pub fn has_missed(&mut self, obligation: Obligation, example: &Counterexample) {
        if example.before.weights.len() <= self.kinds {
            let effort = self.efforts.entry(obligation).or_insert(STEP_EFFORT[0]);
            *effort = (EFFORT_GROWTH * *effort).min(STEP_EFFORT[1]);
            self.is_bounded &= *effort <= BOUNDED_EFFORT;
            self.solvers.remove(&Subject::of(Course::Of(obligation)));
        } else if self.kinds < MAX_KINDS {
            self.kinds += 1;
            self.solvers.clear();
        }
    }

    /// `hints` are those that it takes for granted, and those that it uses only if it must.
    pub fn step(
        &mut self,
        obligation: Obligation,
        hints: [&[Hint]; 2],
        goal: &Goal,
    ) -> Result<Checked, Halt> {
        let effort = self
            .efforts
            .get(&obligation)
            .copied()
            .unwrap_or(STEP_EFFORT[0]);
        self.check(Course::Of(obligation), hints, goal, effort)
    }

    pub fn check(
        &mut self,
        course: Course,
        hints: [&[Hint]; 2],
        goal: &Goal,
        effort: u32,
    ) -> Result<Checked, Halt> {
        let (subject, least) = (Subject::of(course), self.least);
        let steps = match self.solvers.entry(subject) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(entry) => {
                let numbers = match self.is_bounded {
                    true if self.efforts.is_empty() => Numbers::Small(USUAL_SMALL_N.max(least + 1)),
                    true => Numbers::Small(WIDE_SMALL_N.max(least + 2)),
                    false => Numbers::All,
                };
                let n = self
                    .n
                    .or((subject == Subject::Vetting).then_some(least as u64));
                let largest = (2 * least).clamp(STEP_N, MAX_N);
                entry.insert(Steps::new(
                    self.model,
                    self.solver,
                    self.kinds,
                    n,
                    (numbers, largest),
                )?)
            }
        };
        let checked = match steps.check(course, hints, goal, effort) {
            Err(Halt::TooLarge) if std::mem::take(&mut self.is_bounded) => {
                self.solvers.clear();
                return self.check(course, hints, goal, effort);
            }
            checked => checked?,
        };
        let answer = match checked {
            Checked::Holds(_) => "seems to hold",
            Checked::Fails(_) => "fails",
        };
        debug!("{course:?} {answer} among {} kinds of process", self.kinds);
        Ok(checked)
    }
}

impl Subject {
    fn of(course: Course) -> Self {
        match course {
            Course::Of(good @ Obligation::GoodPhases { .. }) => Self::GoodPhases(good),
            Course::Of(_) => Self::AnyPhase,
            Course::Run(..) => Self::Runs,
            Course::Vetting(..) => Self::Vetting,
        }
    }
}
