//! Runs that break a guess, sought by a solver where random ones are too shallow.

use super::evidence::failed_steps;
use super::inference::Inference;
use super::runs::Region;
use super::search::{FACT, Search};
use super::steps::{Checked, Course};
use crate::budget::infer::{
    PHASES_FROM_FOUND, PHASES_PER_MISS, RUN_SEARCHES, UNVETTED_GUESSES, VETTED_PHASES,
    VETTING_EFFORT,
};
use crate::kernel::{Goal, Hint};
use crate::tactics::Halt;

impl<'s, 'a: 's> Inference<'s, 'a> {
    /// A guess that keeps failing may be false in a state that random runs seldom reach. So a solver
    /// looks for a short run that breaks it, and for a longer one after more failures.
    pub(super) fn is_broken_by_a_run(
        &mut self,
        search: &mut Search,
        goal: &Goal,
        failures: usize,
    ) -> Result<bool, Halt> {
        let Some(hint) = goal
            .hint()
            .filter(|hint| search.believed.get(*hint) >= Some(&FACT))
        else {
            return Ok(false);
        };
        let due = RUN_SEARCHES.iter().rfind(|(after, ..)| failures >= *after);
        let is_new = |(after, ..): &&(usize, usize, u32)| self.tried.get(hint) < Some(after);
        let Some(&(after, phases, effort)) = due.filter(is_new) else {
            return Ok(false);
        };
        self.tried.insert(hint.clone(), after);
        let course = Course::Run(Region::of(hint.role, &search.route), phases);
        self.seek_run(search, hint, course, effort)?;
        Ok(!search.believed.contains_key(hint))
    }

    /// A guess, or a fact that is in use, which has not been held against deep runs although it should be.
    pub(super) fn unvetted(&self, search: &Search) -> Option<Hint> {
        let in_use = self.in_use();
        let is_due = |(hint, cost): &(&Hint, &u32)| {
            let is_used = **cost > FACT || **cost == FACT && in_use.contains(hint);
            is_used && !self.vetted.contains(*hint)
        };
        // The runs of a larger instance take the solver too long to be searched on mere suspicion.
        let is_cheap = !self.algorithm().has_arbitrary_messages();
        let mut believed = search
            .believed
            .iter()
            .filter(|_| self.is_wary() || is_cheap && self.costs.len() > UNVETTED_GUESSES);
        believed.rfind(is_due).map(|(hint, _)| hint.clone())
    }

    pub(super) fn vet(&mut self, search: &mut Search, hint: &Hint) -> Result<(), Halt> {
        self.vetted.insert(hint.clone());
        let effort = ((1 + self.refuted.len() as u32) * VETTING_EFFORT[0]).min(VETTING_EFFORT[1]);
        let course = Course::Vetting(Region::of(hint.role, &search.route), VETTED_PHASES);
        self.seek_run(search, hint, course, effort)
    }

    /// Has a solver look for a run that breaks the hint, and learns from it.
    fn seek_run(
        &mut self,
        search: &mut Search,
        hint: &Hint,
        course: Course,
        effort: u32,
    ) -> Result<(), Halt> {
        let goal = Goal::Hint(hint.clone());
        if let Checked::Fails(example) = self.checker.check(course, [&[], &[]], &goal, effort)? {
            for step in failed_steps(&example) {
                self.runs.admit(&step.after);
                self.runs.branch_from(&step.after, PHASES_FROM_FOUND);
            }
            // The runs were too few, so other guesses are likely to be wrong too.
            self.runs.extend_by(PHASES_PER_MISS);
            self.observe(search);
        }
        Ok(())
    }
}
