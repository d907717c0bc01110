//! What a failed step leads to: more runs, another hint, or one hint fewer.

use itertools::{Itertools, iproduct};
use tracing::debug;

use super::cover::penalty;
use super::evidence::FailedStep;
use super::grammar::{Guess, Unwanted};
use super::inference::Inference;
use super::runs::Situation;
use super::search::{FACT, Search, Task, describe, is_needed};
use crate::budget::infer::{
    ANALOGY_COST, ATOM_COST, FOLLOWING_PHASES, PHASES_FROM_NEAREST, PHASES_PER_CLAUSE,
    SCORE_PER_COST,
};
use crate::kernel::{Hint, Obligation, Sequent};
use crate::tactics::{Copies, Counterexample};

impl<'s, 'a: 's> Inference<'s, 'a> {
    /// Keeps the example as evidence. If its goal is a guess, it may be a wrong one, and then a run
    /// from a state like its start is the likeliest to show that.
    pub(super) fn take_in(
        &mut self,
        search: &mut Search,
        task: &Task,
        example: Box<Counterexample>,
    ) {
        let evidence = search.evidence.entry(task.clone()).or_default();
        let is_too_large = !evidence.add_steps(self.algorithm(), example);
        let starts = evidence
            .open()
            .into_iter()
            .map(|step| step.before)
            .collect_vec();
        self.count_guess(search);
        if is_too_large {
            return self.give_up(search, task, None);
        }
        if starts.is_empty() {
            return;
        }
        let unwanted = self.grammars[search.tier].unwanted(&starts, false);
        self.runs.include(&starts[unwanted.anchor].instance);
        if task
            .1
            .hint()
            .is_some_and(|hint| search.believed.get(hint) >= Some(&FACT))
        {
            for near in self.grammars[search.tier].nearest(&unwanted, unwanted.anchor) {
                self.runs
                    .branch_from(&near, PHASES_FROM_NEAREST << search.tier);
            }
        }
        self.observe(search);
    }

    fn count_guess(&self, search: &mut Search) {
        search.guesses += 1;
        search.is_lost |= search.guesses > self.grammars[search.tier].tier.clauses;
    }

    /// Adds a hint that excludes some of the steps, or else gives up the goal.
    pub(super) fn exclude(&mut self, search: &mut Search, task: &Task, steps: &[FailedStep]) {
        let (algorithm, (obligation, goal)) = (self.algorithm(), task);
        let roles = search
            .roles()
            .into_iter()
            .rev()
            .filter(|(role, _)| obligation.assumes(*role))
            .collect_vec();
        let (grammar, starts) = (
            &self.grammars[search.tier],
            steps.iter().map(|step| step.before.clone()).collect_vec(),
        );
        let mut unwanted = grammar.unwanted(
            &starts,
            roles.iter().any(|(role, _)| role.speaks_of_value()),
        );
        if let Some(example) = search.evidence.get(task).and_then(|it| it.latest.as_ref()) {
            unwanted.unread.clone_from(&example.unread);
        }
        let known = self.familiar(search, *obligation, &starts, &unwanted);
        let found = self.grammars[search.tier].excluding(
            &unwanted,
            &roles,
            (&search.supposed, &search.avoided),
            known,
            self.solver.stop,
        );
        // What always holds would have to be shown as an invariant anyway.
        let found = found.map(|mut guess| {
            let invariant = guess
                .invariant
                .take()
                .filter(|it| self.is_credible(search, it));
            guess.hint = invariant.unwrap_or(guess.hint);
            guess
        });
        let evidence = search.evidence.entry(task.clone()).or_default();
        let is_news = |guess: &Guess| evidence.add_hint(algorithm, guess.hint.clone());
        let Some(Guess {
            hint, cost, score, ..
        }) = found.filter(is_news)
        else {
            debug!(
                "nothing excludes a step that breaks {obligation:?} of {}",
                describe(algorithm, goal.hint())
            );
            return self.give_up(search, task, Some(&steps[unwanted.anchor]));
        };
        debug!(
            "{obligation:?} of {} needs, at cost {cost} and score {score} on {} steps, {}",
            describe(algorithm, goal.hint()),
            steps.len(),
            describe(algorithm, Some(&hint))
        );
        if !search.believed.contains_key(&hint) {
            search.believed.insert(hint.clone(), cost);
            // It must be proved anyway, so other goals had better rest on it than on one more hint.
            for (other, evidence) in &mut search.evidence {
                let cost = |it: &Hint| search.believed.get(it).copied().unwrap_or(0);
                if other != task
                    && !self.settled.contains(other)
                    && other.0.assumes(hint.role)
                    && evidence.displace(algorithm, &hint, cost)
                {
                    self.supports.remove(other);
                }
            }
            self.costs.insert(hint, cost);
            self.count_guess(search);
            self.runs.include(&starts[unwanted.anchor].instance);
            self.runs.extend_by(PHASES_PER_CLAUSE << search.tier);
            self.observe(search);
        }
    }

    /// The best hint against the anchor that is believed, or says of a message what a believed one
    /// says of the variables that it is copied to. Such a hint costs little, however long it is.
    fn familiar(
        &self,
        search: &mut Search,
        obligation: Obligation,
        starts: &[Situation],
        unwanted: &Unwanted,
    ) -> Option<Guess> {
        let algorithm = self.algorithm();
        let believed = search.believed.iter();
        let mut hints = believed
            .filter(|(hint, _)| obligation.assumes(hint.role))
            .map(|(hint, cost)| (hint.clone(), *cost, 0))
            .collect_vec();
        let copies = algorithm.rounds.iter().map(|it| Copies::of(algorithm, it));
        for (copies, (hint, cost, _)) in iproduct!(copies.collect_vec().iter(), hints.clone()) {
            let analogues = copies
                .analogues(&hint)
                .filter(|it| cost != FACT && self.sources.flow.is_live(&it.formula));
            hints.extend(analogues.map(|it| (it, cost.max(2 * ATOM_COST), ANALOGY_COST)));
        }
        let excludes = |hint: &Hint, at: usize| !starts[at].satisfies(algorithm, hint);
        hints.retain(|(hint, ..)| excludes(hint, unwanted.anchor));
        let guesses = hints.into_iter().filter_map(|(hint, cost, extra)| {
            let excluded =
                (0..starts.len()).fold(0, |all, at| all | u64::from(excludes(&hint, at)) << at);
            let price = cost.min(ATOM_COST + cost / 4) + extra;
            let score = price * SCORE_PER_COST + penalty(excluded, unwanted.all);
            // An analogy that explains only some of the steps is a coincidence.
            (extra == 0 || excluded == unwanted.all).then_some(Guess {
                hint,
                invariant: None,
                cost,
                score,
            })
        });
        let mut guesses = guesses.sorted_by_key(|guess| guess.score);
        guesses.find(|guess| self.is_credible(search, &guess.hint))
    }

    /// No hint can hold that is false after the step, as nothing excludes its start.
    fn give_up(&mut self, search: &mut Search, task: &Task, step: Option<&FailedStep>) {
        let (algorithm, (obligation, goal)) = (self.algorithm(), task);
        if goal
            .hint()
            .is_none_or(|hint| is_needed(algorithm, search.claim, hint))
        {
            let given = search
                .believed
                .keys()
                .filter(|hint| obligation.assumes(hint.role))
                .cloned()
                .collect();
            let sequent = Sequent {
                obligation: *obligation,
                given,
                goals: vec![goal.clone()],
            };
            let latest = search.evidence.get(task).and_then(|it| it.latest.clone());
            search.last_failure = latest.map(|example| (sequent, example));
            search.is_lost = true;
        }
        let Some(hint) = goal.hint() else {
            return;
        };
        let mut reached = Vec::from_iter(step.map(|step| step.after.clone()));
        for played in 0..reached.len() * FOLLOWING_PHASES {
            reached.extend(self.runs.successor(&reached[played / 4 % reached.len()]));
        }
        for situation in reached {
            search.believed.retain(|other, _| {
                other.role != hint.role || situation.satisfies(algorithm, other)
            });
            self.grammars[search.tier].suppose(&mut search.supposed, hint.role, situation);
        }
        if search.believed.shift_remove(hint).is_some() {
            search.avoided.insert(hint.clone());
        }
    }
}
