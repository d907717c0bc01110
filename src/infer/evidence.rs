//! The failed steps of one goal, and the hints that exclude them.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;

use super::cover::Variants;
use super::runs::Situation;
use crate::budget::infer::{ATOM_COST, FEW_STEPS, MAX_N};
use crate::kernel::Hint;
use crate::lang::{Algorithm, Int};
use crate::logic::Census;
use crate::tactics::Counterexample;

#[derive(Clone)]
pub(super) struct FailedStep {
    pub before: Situation,
    pub after: Situation,
}

#[derive(Default)]
pub(super) struct Evidence {
    steps: Vec<FailedStep>,
    /// Oldest first, with whether it excludes each step.
    hints: IndexMap<Hint, Vec<bool>>,
    /// How many examples there have been.
    pub failures: usize,
    /// A hint has been added since the last example.
    is_answered: bool,
    /// What the steps were last taken from.
    pub latest: Option<Box<Counterexample>>,
}

/// The example and its variants, but for those that are too large.
pub(super) fn failed_steps(example: &Counterexample) -> Vec<FailedStep> {
    let situation = |census: &Census, value: &Int| {
        let (instance, state) = census.spelt_out();
        Situation {
            instance: Arc::new(instance),
            state: Arc::new(state),
            value: value.clone(),
            previous: None,
        }
    };
    let variants = example
        .variants
        .iter()
        .map(|it| (&it.before, &it.after, &it.value));
    let all = [(&example.before, &example.after, &example.value)]
        .into_iter()
        .chain(variants);
    let kept = all
        .filter(|(before, ..)| before.n() <= MAX_N as u64)
        .unique_by(|(before, _, value)| (*before, *value));
    kept.map(|(before, after, value)| FailedStep {
        before: situation(before, value),
        after: situation(after, value),
    })
    .collect()
}

impl Evidence {
    /// False if they are all too large.
    pub fn add_steps(&mut self, algorithm: &Algorithm, example: Box<Counterexample>) -> bool {
        let steps = failed_steps(&example);
        for (hint, excluded) in &mut self.hints {
            excluded.extend(
                steps
                    .iter()
                    .map(|step| !step.before.satisfies(algorithm, hint)),
            );
        }
        (self.latest, self.failures) = (Some(example), self.failures + 1);
        self.is_answered = false;
        self.steps.extend_from_slice(&steps);
        !steps.is_empty()
    }

    /// False if it had the hint already.
    pub fn add_hint(&mut self, algorithm: &Algorithm, hint: Hint) -> bool {
        let excluded = self
            .steps
            .iter()
            .map(|step| !step.before.satisfies(algorithm, &hint))
            .collect();
        self.is_answered = true;
        self.hints.insert(hint, excluded).is_none()
    }

    /// Takes the hint only in place of others that are no facts. False if it takes the place of none.
    pub fn displace(
        &mut self,
        algorithm: &Algorithm,
        hint: &Hint,
        cost: impl Fn(&Hint) -> u32,
    ) -> bool {
        if self.hints.contains_key(hint) {
            return false;
        }
        let mut displaced = self.needed(&cost);
        self.add_hint(algorithm, hint.clone());
        let kept = self.needed(|it| if it == hint { 0 } else { cost(it) });
        displaced.retain(|it| !kept.contains(it) && cost(it) >= ATOM_COST);
        self.retain(|it| match displaced.is_empty() {
            true => it != hint,
            false => !displaced.contains(it),
        });
        !displaced.is_empty()
    }

    pub fn retain(&mut self, is_believed: impl Fn(&Hint) -> bool) {
        self.hints.retain(|hint, _| is_believed(hint));
    }

    /// Whether these are only the few steps that the hints have left of some example. A new example
    /// teaches more than they do.
    pub fn are_leftovers(&self, open: &[FailedStep]) -> bool {
        self.is_answered && open.len() < FEW_STEPS
    }

    /// The newest steps that no hint excludes.
    pub fn open(&self) -> Vec<FailedStep> {
        let open = (0..self.steps.len())
            .rev()
            .filter(|at| self.hints.values().all(|excluded| !excluded[*at]));
        open.take(Variants::BITS as usize)
            .map(|at| self.steps[at].clone())
            .collect()
    }

    /// Hints that exclude as many steps as all do, and none of which can be spared. Each must be
    /// proved, so the dearest go first.
    pub fn needed(&self, cost: impl Fn(&Hint) -> u32) -> Vec<Hint> {
        let mut kept = self.hints.iter().collect_vec();
        for (hint, excluded) in self
            .hints
            .iter()
            .sorted_by_key(|(hint, _)| std::cmp::Reverse(cost(hint)))
        {
            let by_other = |at: usize| {
                kept.iter()
                    .any(|(other, theirs)| *other != hint && theirs[at])
            };
            if excluded.iter().positions(|it| *it).all(by_other) {
                kept.retain(|(other, _)| *other != hint);
            }
        }
        kept.into_iter().map(|(hint, _)| hint.clone()).collect()
    }
}
