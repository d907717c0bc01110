//! From a claim back to the clauses that it needs, one failed step at a time.
//!
//! Each goal gets a support: the hints with which it holds among a few kinds of process. Those
//! hints are goals in turn. When all are supported, they are proposed for a proof.

use std::collections::{BTreeMap, VecDeque};

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tracing::debug;

use super::grammar::{Grammar, Supposed};
use super::plan::{Plan, obvious};
use super::runs::{Runs, Situation};
use super::search::{FACT, GIVEN, Search, Task, describe, is_needed};
use super::steps::{Checked, Course, Steps};
use super::vocabulary::Sources;
use crate::budget::infer::{
    ATOM_COST, BOUNDED_EFFORT, EFFORT_GROWTH, KINDS, MAX_KINDS, MAX_N, STEP_EFFORT, STEP_N, TIERS,
    VETTED_PHASES, WARY_AFTER,
};
use crate::budget::tactics::{USUAL_SMALL_N, WIDE_SMALL_N};
use crate::kernel::{Claim, Goal, Hint, Model, Obligation, Sequent};
use crate::lang::{Algorithm, Int, Property};
use crate::logic::TRUE;
use crate::smt::Solver;
use crate::tactics::{Counterexample, Halt, Numbers};

pub(crate) enum Advance {
    Working,
    /// It holds among a few kinds of process.
    Proposal(Plan),
    /// The grammar has nothing more to offer. With the last step that nothing excluded.
    Exhausted(Option<(Sequent, Box<Counterexample>)>),
}

pub(crate) struct Inference<'s, 'a> {
    model: &'s Model<'a>,
    pub(super) solver: Solver<'s>,
    n: Option<u64>,
    written: &'s [Hint],
    pub(super) sources: Sources<'s>,
    pub(super) runs: Runs<'s>,
    pub(super) grammars: Vec<Grammar<'s>>,
    kinds: usize,
    effort: u32,
    /// Failed steps are sought among small numbers, until the prover has found a few that this missed.
    is_bounded: bool,
    /// One solver for obligations, one for runs, and one for the deep runs of a small instance.
    steps: [Option<Steps<'a>>; 3],
    /// The guesses that agreed with the runs at first, and were false.
    pub(super) false_guesses: u32,
    /// The hints that have been held against deep runs.
    pub(super) vetted: FxHashSet<Hint>,
    /// After how many failures a solver has last tried to break each guess by a run.
    pub(super) tried: FxHashMap<Hint, usize>,
    own_goals: FxHashMap<Obligation, usize>,
    /// They do not depend on the claim, so claims share them.
    pub(super) supports: FxHashMap<Task, Vec<Hint>>,
    pub(super) costs: FxHashMap<Hint, u32>,
    searches: BTreeMap<Claim, Search>,
}

impl<'s, 'a: 's> Inference<'s, 'a> {
    /// It learns from instances with this n, or else from the smallest few.
    pub fn new(
        model: &'s Model<'a>,
        params: &[Option<Int>],
        n: Option<u64>,
        written: &'s [Hint],
        solver: Solver<'s>,
    ) -> Self {
        let algorithm = model.encoder.algorithm;
        let sources = Sources::of(algorithm);
        Self {
            runs: Runs::new(
                algorithm,
                &sources.flow.live,
                params,
                n,
                solver.seed,
                solver.stop,
            ),
            model,
            solver,
            n,
            written,
            sources,
            grammars: Vec::new(),
            kinds: KINDS + usize::from(algorithm.faults.byzantine.is_some()),
            effort: STEP_EFFORT[0],
            is_bounded: true,
            steps: Default::default(),
            false_guesses: 0,
            vetted: FxHashSet::default(),
            tried: FxHashMap::default(),
            own_goals: FxHashMap::default(),
            supports: FxHashMap::default(),
            costs: FxHashMap::default(),
            searches: BTreeMap::new(),
        }
    }

    pub(super) fn algorithm(&self) -> &'a Algorithm {
        self.model.encoder.algorithm
    }

    /// The tier that the claim has reached, from 0.
    pub fn tier(&self, claim: Claim) -> usize {
        self.searches.get(&claim).map_or(0, |search| search.tier)
    }

    /// Whether a run that breaks the claim now seems likelier than a proof.
    pub fn doubts(&self, claim: Claim) -> bool {
        self.searches.get(&claim).is_some_and(|it| it.is_in_doubt)
    }

    /// Whether the random runs have shown themselves too shallow to judge a guess.
    pub(super) fn is_wary(&self) -> bool {
        self.false_guesses >= WARY_AFTER
    }

    fn tier_of(&self, claim: Claim, stage: usize) -> usize {
        stage / claim.routes(self.algorithm()).len()
    }

    /// One query's worth of work.
    pub fn advance(&mut self, claim: Claim) -> Result<Advance, Halt> {
        let mut search = match self.searches.remove(&claim) {
            Some(search) if !search.is_lost => search,
            Some(lost)
                if self.tier_of(claim, lost.stage + 1) == TIERS.len()
                    || self.runs.contradict(claim) =>
            {
                let failure = lost.last_failure.clone();
                self.searches.insert(claim, lost);
                return Ok(Advance::Exhausted(failure));
            }
            lost => self.begin(claim, lost)?,
        };
        let advance = match (self.open_task(&mut search), self.unvetted(&search)) {
            _ if search.is_lost => Ok(Advance::Working),
            (_, Some(hint)) => self.vet(&mut search, &hint).map(|()| Advance::Working),
            (Ok(plan), _) => Ok(Advance::Proposal(plan)),
            (Err(task), _) => self.work_on(&mut search, task).map(|()| Advance::Working),
        };
        self.searches.insert(claim, search);
        advance
    }

    /// The prover has found a failed step of a sequent that was proposed.
    pub fn learn(&mut self, claim: Claim, sequent: &Sequent, example: &Counterexample) {
        let Some(mut search) = self.searches.remove(&claim) else {
            return;
        };
        if example.before.weights.len() <= self.kinds {
            self.effort = (EFFORT_GROWTH * self.effort).min(STEP_EFFORT[1]);
            self.is_bounded &= self.effort <= BOUNDED_EFFORT;
            self.steps[0] = None;
        } else if self.kinds < MAX_KINDS {
            (self.kinds, self.steps) = (self.kinds + 1, Default::default());
        }
        // If the prover was stuck on it, no hint was to blame.
        let hints = sequent.goals.iter().filter_map(Goal::hint);
        for hint in hints.chain(&sequent.given) {
            search.avoided.remove(hint);
            let cost = self.costs.get(hint).copied().unwrap_or(ATOM_COST);
            self.believe(&mut search, hint, cost);
        }
        // The variants are those of the first goal that fails.
        if let Some(first) = example.failing.first() {
            let mut example = Box::new(example.clone());
            example.failing.retain(|it| it.goal == first.goal);
            example.failing.iter_mut().for_each(|it| it.goal = 0);
            let task = (sequent.obligation, sequent.goals[first.goal].clone());
            self.supports.remove(&task);
            self.take_in(&mut search, &task, example);
        }
        self.searches.insert(claim, search);
    }

    /// The prover has not settled a sequent that was proposed, so the next proposal is to do without it.
    pub fn avoid(&mut self, claim: Claim, sequent: &Sequent) {
        let Some(search) = self.searches.get_mut(&claim) else {
            return;
        };
        let hints = sequent
            .goals
            .iter()
            .filter_map(Goal::hint)
            .chain(&sequent.given);
        let cost = |hint: &&Hint| {
            search
                .believed
                .get(*hint)
                .map(|cost| (!is_needed(self.model.encoder.algorithm, claim, hint), *cost))
        };
        match hints.max_by_key(cost) {
            Some(dearest) if search.believed.shift_remove(dearest).is_some() => {
                search.avoided.insert(dearest.clone());
            }
            _ => search.is_lost = true,
        }
    }

    /// The next route, or after the last one the next tier.
    fn begin(&mut self, claim: Claim, lost: Option<Search>) -> Result<Search, Halt> {
        let (algorithm, stage) = (
            self.algorithm(),
            lost.as_ref().map_or(0, |lost| lost.stage + 1),
        );
        let (tier, mut routes) = (self.tier_of(claim, stage), claim.routes(algorithm));
        let route = routes.remove(routes.len() - 1 - stage % routes.len());
        if self.grammars.len() == tier {
            self.grammars
                .push(Grammar::new(tier, &self.sources, &mut self.runs));
        }
        let mut search = Search {
            claim,
            stage,
            tier,
            route: [&Claim::COMMON[..], &route].concat(),
            believed: IndexMap::new(),
            supposed: Supposed::default(),
            observed: FxHashMap::default(),
            avoided: FxHashSet::default(),
            evidence: FxHashMap::default(),
            guesses: 0,
            is_lost: false,
            is_in_doubt: tier > 0 || self.runs.contradict(claim),
            last_failure: lost.and_then(|lost| lost.last_failure),
        };
        self.observe(&mut search);
        let literals = self.grammars[tier].facts();
        let properties = (0..algorithm.properties.len())
            .flat_map(|index| obvious(algorithm, Claim::Property(Property::User(index))));
        for hint in self
            .written
            .iter()
            .cloned()
            .chain(obvious(algorithm, claim))
        {
            self.believe(&mut search, &hint, GIVEN);
        }
        let mut model = self.model.clone();
        let end = model.schema(Obligation::Step).map(|it| it.end().clone());
        for literal in literals {
            // What every phase restores outright needs no check, and is then free for all to use.
            if end
                .as_ref()
                .is_some_and(|end| model.holds(&literal, end) == TRUE)
            {
                let task = (Obligation::Step, Goal::Hint(literal.clone()));
                self.supports.insert(task, vec![literal.clone()]);
            }
            search.believed.entry(literal).or_insert(FACT);
        }
        for hint in properties {
            self.believe(&mut search, &hint, 2 * ATOM_COST);
        }
        Ok(search)
    }

    /// Gives up what the newest states of the runs refute.
    pub(super) fn observe(&mut self, search: &mut Search) {
        let (algorithm, grammar) = (self.algorithm(), &mut self.grammars[search.tier]);
        for (role, region) in search.roles() {
            grammar.observe(role, region, &self.runs, self.solver.stop);
            let situations = grammar.situations(region);
            let news = &situations[search.observed.insert(role, situations.len()).unwrap_or(0)..];
            search.believed.retain(|hint, _| {
                let holds =
                    hint.role != role || news.iter().all(|it| it.satisfies(algorithm, hint));
                if !holds {
                    self.false_guesses += u32::from(self.costs.contains_key(hint));
                    debug!("a run refutes {}", describe(algorithm, Some(hint)));
                }
                holds
            });
        }
        if self.is_wary() {
            self.grammars[search.tier].widen();
        }
    }

    /// False if a sampled or a supposed state refutes it.
    fn believe(&self, search: &mut Search, hint: &Hint, cost: u32) -> bool {
        let holds = self.is_credible(search, hint);
        if holds {
            search.believed.entry(hint.clone()).or_insert(cost);
        }
        holds
    }

    /// Whether it holds in every sampled and supposed state. If not, it is avoided from now on.
    pub(super) fn is_credible(&self, search: &mut Search, hint: &Hint) -> bool {
        if search.believed.contains_key(hint) {
            return true;
        }
        let Some((_, region)) = search
            .roles()
            .into_iter()
            .find(|(role, _)| *role == hint.role)
        else {
            return false;
        };
        let sampled = self.grammars[search.tier].situations(region);
        let supposed = search
            .supposed
            .get(&hint.role)
            .into_iter()
            .flat_map(|(situations, _)| situations);
        let agrees = |situation: &Situation| {
            self.solver.stop.reason().is_none() && situation.satisfies(self.algorithm(), hint)
        };
        let holds = !search.avoided.contains(hint) && supposed.chain(sampled).all(agrees);
        if !holds {
            search.avoided.insert(hint.clone());
        }
        holds
    }

    /// The first task that has no support; if there is none, the plan.
    fn open_task(&mut self, search: &mut Search) -> Result<Plan, Task> {
        let own = obvious(self.algorithm(), search.claim);
        let mut pending = VecDeque::new();
        for &obligation in &search.route {
            let count = *self.own_goals.entry(obligation).or_insert_with(|| {
                self.model
                    .clone()
                    .schema(obligation)
                    .map_or(0, |schema| schema.goals.len())
            });
            pending.extend((0..count).map(|goal| (obligation, Goal::Own(goal))));
            if let Obligation::Property(_) = obligation {
                search.is_lost |= !search.believed.contains_key(&own[0]);
                self.supports
                    .entry((obligation, Goal::Own(0)))
                    .or_insert_with(|| own.clone());
            }
        }
        let (mut hints, mut supported) = (IndexSet::new(), Vec::new());
        let mut need = |hint: &Hint, search: &Search, pending: &mut VecDeque<Task>| {
            let establishing = search
                .route
                .iter()
                .filter(|it| it.establishes() == Some(hint.role));
            if hints.insert(hint.clone()) {
                pending
                    .extend(establishing.map(|obligation| (*obligation, Goal::Hint(hint.clone()))));
            }
        };
        // What the user wrote is to be proved even if nothing needs it.
        let wanted = self
            .written
            .iter()
            .filter(|hint| search.believed.contains_key(*hint));
        wanted.for_each(|hint| need(hint, search, &mut pending));
        while let Some(task) = pending.pop_front() {
            let cost = |hint| self.costs.get(hint).copied().unwrap_or(ATOM_COST);
            match self.supports.get(&task) {
                Some(support)
                    if support
                        .iter()
                        .all(|hint| self.believe(search, hint, cost(hint))) =>
                {
                    support
                        .iter()
                        .for_each(|hint| need(hint, search, &mut pending));
                    supported.push((task, support.clone()));
                }
                _ => return Err(task),
            }
        }
        let sequents = search.sequents(supported);
        Ok(Plan {
            hints: hints.into_iter().collect(),
            sequents,
        })
    }

    pub(super) fn check(
        &mut self,
        course: Course,
        hints: [&[Hint]; 2],
        goal: &Goal,
        effort: u32,
    ) -> Result<Checked, Halt> {
        let is_deep = matches!(course, Course::Run(_, phases) if phases == VETTED_PHASES);
        let solver = usize::from(matches!(course, Course::Run(..))) + usize::from(is_deep);
        let steps = match &mut self.steps[solver] {
            Some(steps) => steps,
            none => {
                let least = self
                    .runs
                    .instances
                    .first()
                    .map_or(MAX_N, |instance| instance.n);
                let largest = (2 * least).clamp(STEP_N, MAX_N);
                let numbers = match self.is_bounded {
                    true if self.effort > STEP_EFFORT[0] => {
                        Numbers::Small(WIDE_SMALL_N.max(least + 2))
                    }
                    true => Numbers::Small(USUAL_SMALL_N.max(least + 1)),
                    false => Numbers::All,
                };
                none.insert(Steps::new(
                    self.model,
                    self.solver,
                    self.kinds,
                    self.n.or(Some(least as u64).filter(|_| is_deep)),
                    (numbers, largest),
                )?)
            }
        };
        let checked = match steps.check(course, hints, goal, effort) {
            Err(Halt::TooLarge) if std::mem::take(&mut self.is_bounded) => {
                self.steps = Default::default();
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

    fn work_on(&mut self, search: &mut Search, task: Task) -> Result<(), Halt> {
        let (obligation, goal) = &task;
        let evidence = search.evidence.entry(task.clone()).or_default();
        evidence.retain(|hint| search.believed.contains_key(hint));
        let open = evidence.open();
        if !open.is_empty() && !evidence.are_leftovers(&open) {
            let (failures, algorithm) = (evidence.failures, self.algorithm());
            let excludes_all = |hint: &Hint| {
                obligation.assumes(hint.role)
                    && open.iter().all(|it| !it.before.satisfies(algorithm, hint))
            };
            let cheapest = search.believed.iter().sorted_by_key(|(_, cost)| **cost);
            // A step that a known hint excludes is no cause to doubt the goal.
            let known = cheapest
                .map(|(hint, _)| hint)
                .find(|hint| excludes_all(hint));
            match known.cloned() {
                Some(hint) if evidence.add_hint(algorithm, hint.clone()) => {
                    evidence.failures = failures.saturating_sub(1)
                }
                _ if self.is_broken_by_a_run(search, goal, failures)? => {}
                _ => self.exclude(search, &task, &open),
            }
            return Ok(());
        }
        let needed = search.evidence[&task].needed(|hint| search.believed[hint]);
        let (mut given, mut facts) = (Vec::new(), Vec::new());
        for (hint, &cost) in &search.believed {
            // A fact that some other goal rests on is proved anyway.
            let is_free = cost == GIVEN
                || goal.hint() == Some(hint)
                || cost == FACT && self.supports.values().flatten().contains(hint);
            match obligation.assumes(hint.role) {
                true if is_free || needed.contains(hint) => given.push(hint.clone()),
                true if cost == FACT => facts.push(hint.clone()),
                _ => {}
            }
        }
        let course = Course::Of(*obligation);
        let given = match self.check(course, [&given, &facts], goal, self.effort)? {
            Checked::Fails(example) => {
                self.take_in(search, &task, example);
                return Ok(());
            }
            Checked::Holds(used) => {
                given.retain(|hint| needed.contains(hint) || goal.hint() == Some(hint));
                given.into_iter().chain(used).unique().collect_vec()
            }
        };
        // A property that follows from the other hints in each state needs no step of its own.
        if let (Obligation::Step, Claim::Property(Property::User(index))) =
            (obligation, search.claim)
            && goal
                .hint()
                .is_some_and(|hint| is_needed(self.algorithm(), search.claim, hint))
            && given.len() > 1
        {
            let others = given
                .iter()
                .filter(|hint| goal.hint() != Some(hint))
                .cloned()
                .collect_vec();
            let direct = (Obligation::Property(index), Goal::Own(0));
            if !search.evidence.contains_key(&direct)
                && let Checked::Holds(core) =
                    self.check(Course::Of(direct.0), [&others, &[]], &direct.1, self.effort)?
            {
                self.supports.insert(direct, core);
            }
        }
        self.supports.insert(task, given);
        Ok(())
    }
}
