//! From a claim back to the clauses that it needs, one failed step at a time.
//!
//! Each goal gets a support: the hints with which it holds among a few kinds of process. Those
//! hints are goals in turn. When all are supported, they are proposed for a proof.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tracing::debug;

use super::flow::Flow;
use super::grammar::{Grammar, Supposed};
use super::operands::Harvest;
use super::plan::{Plan, obvious};
use super::runs::{Region, Runs, Situation};
use super::steps::{Checked, Steps};
use super::threshold::thresholds;
use super::vocabulary::Sources;
use crate::budget::infer::{
    ATOM_COST, FOLLOWING_PHASES, KINDS, MAX_KINDS, MAX_N, PHASES_PER_CLAUSE, STEP_N, TIERS,
};
use crate::kernel::{Claim, Conjunct, Goal, Hint, Model, Obligation, Role, Sequent};
use crate::lang::{Algorithm, Int, Property, print};
use crate::logic::Census;
use crate::smt::Solver;
use crate::tactics::{Counterexample, Halt};

pub(crate) enum Advance {
    Working,
    /// It holds among a few kinds of process.
    Proposal(Plan),
    /// The grammar has nothing more to offer. With the last step that nothing excluded.
    Exhausted(Option<(Sequent, Box<Counterexample>)>),
}

type Task = (Obligation, Goal);

/// One claim, by one route, within one tier.
struct Search {
    stage: usize,
    route: Vec<Obligation>,
    /// With their costs. They hold in every sampled and every supposed state.
    believed: IndexMap<Hint, u32>,
    /// The hints that are to be proved even if nothing needs them.
    wanted: Vec<Hint>,
    supposed: Supposed,
    /// How many of each role's states the believed hints have been held against.
    observed: FxHashMap<Role, usize>,
    /// Hints that the prover could do nothing with, or that no small state refutes although they fail.
    avoided: FxHashSet<Hint>,
    /// For a task, the hints that have excluded one of its failed steps; and whether only the prover saw it.
    excluding: FxHashMap<Task, IndexMap<Hint, bool>>,
    guesses: usize,
    is_lost: bool,
    last_failure: Option<(Sequent, Box<Counterexample>)>,
}

pub(crate) struct Inference<'s, 'a> {
    model: &'s Model<'a>,
    solver: Solver<'s>,
    n: Option<u64>,
    written: &'s [Hint],
    sources: Sources<'s>,
    runs: Runs<'s>,
    grammars: Vec<Grammar>,
    kinds: usize,
    steps: Option<Steps<'a>>,
    own_goals: FxHashMap<Obligation, usize>,
    /// They do not depend on the claim, so claims share them.
    supports: FxHashMap<Task, Vec<Hint>>,
    costs: FxHashMap<Hint, u32>,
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
        let sources = Sources {
            algorithm,
            flow: Flow::of(algorithm),
            harvest: Harvest::of(algorithm),
            thresholds: thresholds(algorithm),
        };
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
            kinds: KINDS,
            steps: None,
            own_goals: FxHashMap::default(),
            supports: FxHashMap::default(),
            costs: FxHashMap::default(),
            searches: BTreeMap::new(),
        }
    }

    fn algorithm(&self) -> &'a Algorithm {
        self.model.encoder.algorithm
    }

    /// The tier that the claim has reached, from 0.
    pub fn tier(&self, claim: Claim) -> usize {
        self.searches
            .get(&claim)
            .map_or(0, |search| self.tier_of(claim, search.stage))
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
            lost => self.begin(claim, lost),
        };
        let advance = match self.open_task(claim, &mut search) {
            _ if search.is_lost => Ok(Advance::Working),
            Ok(plan) => Ok(Advance::Proposal(plan)),
            Err(task) => self
                .work_on(claim, &mut search, task)
                .map(|()| Advance::Working),
        };
        self.searches.insert(claim, search);
        advance
    }

    /// The prover has found a failed step of a sequent that was proposed.
    pub fn learn(&mut self, claim: Claim, sequent: &Sequent, example: &Counterexample) {
        let Some(mut search) = self.searches.remove(&claim) else {
            return;
        };
        if example.before.weights.len() > self.kinds && self.kinds < MAX_KINDS {
            (self.kinds, self.steps) = (self.kinds + 1, None);
        }
        for conjunct in example
            .failing
            .iter()
            .dedup_by(|one, other| one.goal == other.goal)
        {
            let (task, failing) = (
                (sequent.obligation, sequent.goals[conjunct.goal].clone()),
                vec![Conjunct {
                    goal: 0,
                    ..*conjunct
                }],
            );
            self.mend(
                claim,
                &mut search,
                task,
                &Counterexample {
                    failing,
                    ..example.clone()
                },
                true,
            );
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
    fn begin(&mut self, claim: Claim, lost: Option<Search>) -> Search {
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
        let last_failure = lost.and_then(|lost| lost.last_failure);
        let mut search = Search {
            stage,
            route: [&Claim::COMMON[..], &route].concat(),
            believed: IndexMap::new(),
            wanted: Vec::new(),
            supposed: Supposed::default(),
            observed: FxHashMap::default(),
            avoided: FxHashSet::default(),
            excluding: FxHashMap::default(),
            guesses: 0,
            is_lost: false,
            last_failure,
        };
        self.observe(claim, &mut search);
        let properties = (0..algorithm.properties.len())
            .flat_map(|index| obvious(algorithm, Claim::Property(Property::User(index))));
        let head_start = self
            .written
            .iter()
            .cloned()
            .chain(obvious(algorithm, claim))
            .map(|hint| (hint, 0));
        for (hint, cost) in head_start.chain(properties.map(|hint| (hint, 2 * ATOM_COST))) {
            self.believe(claim, &mut search, &hint, cost);
        }
        let facts = self.grammars[tier].facts().into_iter();
        search.believed.extend(facts.map(|fact| (fact, ATOM_COST)));
        search.wanted = self.written.to_vec();
        search
    }

    /// Gives up what the newest states of the runs refute.
    fn observe(&mut self, claim: Claim, search: &mut Search) {
        let (algorithm, tier) = (self.algorithm(), self.tier_of(claim, search.stage));
        for (role, region) in search.roles() {
            self.grammars[tier].observe(role, region, &self.runs, self.solver.stop);
            let situations = self.grammars[tier].situations(region);
            let news = &situations[search.observed.insert(role, situations.len()).unwrap_or(0)..];
            search.believed.retain(|hint, _| {
                hint.role != role || news.iter().all(|it| it.satisfies(algorithm, hint))
            });
        }
    }

    /// False if a sampled or a supposed state refutes it.
    fn believe(&self, claim: Claim, search: &mut Search, hint: &Hint, cost: u32) -> bool {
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
        let sampled = self.grammars[self.tier_of(claim, search.stage)].situations(region);
        let supposed = search
            .supposed
            .get(&hint.role)
            .into_iter()
            .flat_map(|(situations, _)| situations);
        let agrees = |situation: &Situation| {
            self.solver.stop.reason().is_none() && situation.satisfies(self.algorithm(), hint)
        };
        let holds = !search.avoided.contains(hint) && supposed.chain(sampled).all(agrees);
        if holds {
            search.believed.insert(hint.clone(), cost);
        }
        holds
    }

    /// The first task that has no support; if there is none, the plan.
    fn open_task(&mut self, claim: Claim, search: &mut Search) -> Result<Plan, Task> {
        let own = obvious(self.algorithm(), claim);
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
                    .insert((obligation, Goal::Own(0)), own.clone());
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
        let wanted = search
            .wanted
            .iter()
            .filter(|hint| search.believed.contains_key(*hint));
        wanted.for_each(|hint| need(hint, search, &mut pending));
        while let Some(task) = pending.pop_front() {
            let cost = |hint| self.costs.get(hint).copied().unwrap_or(ATOM_COST);
            match self.supports.get(&task) {
                Some(support)
                    if support
                        .iter()
                        .all(|hint| self.believe(claim, search, hint, cost(hint))) =>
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

    fn work_on(&mut self, claim: Claim, search: &mut Search, task: Task) -> Result<(), Halt> {
        let (obligation, goal) = &task;
        let excluding = search.excluding.get(&task).cloned().unwrap_or_default();
        let is_free = |hint: &Hint| goal.hint() == Some(hint) || search.believed[hint] <= ATOM_COST;
        let is_pinned = |hint: &Hint| excluding.get(hint) == Some(&true);
        let believed = search
            .believed
            .keys()
            .filter(|hint| obligation.assumes(hint.role));
        let given = believed
            .filter(|hint| is_free(hint) || excluding.contains_key(*hint))
            .cloned()
            .collect_vec();
        let steps = match &mut self.steps {
            Some(steps) => steps,
            none => {
                let least = self
                    .runs
                    .instances
                    .first()
                    .map_or(MAX_N, |instance| instance.n);
                none.insert(Steps::new(
                    self.model,
                    self.solver,
                    self.kinds,
                    self.n,
                    (2 * least).clamp(STEP_N, MAX_N),
                )?)
            }
        };
        let mut support = match steps.check(*obligation, &given, goal)? {
            Checked::Fails(example) => {
                self.mend(claim, search, task, &example, false);
                return Ok(());
            }
            Checked::Unsettled => {
                debug!(
                    "{obligation:?} is too hard among {} kinds of process",
                    self.kinds
                );
                self.supports.insert(task, given);
                return Ok(());
            }
            Checked::Holds(core) => core,
        };
        // Each hint in a support must be proved too, and burdens the prover.
        let newest = excluding.last().map(|(hint, _)| hint);
        let doubtful = support
            .iter()
            .filter(|hint| !is_free(hint) && !is_pinned(hint) && Some(*hint) != newest);
        for hint in doubtful
            .cloned()
            .sorted_by_key(|hint| search.believed[hint])
            .rev()
        {
            let others = given
                .iter()
                .filter(|other| **other != hint && (is_free(other) || support.contains(other)));
            if support.contains(&hint)
                && let Checked::Holds(core) =
                    steps.check(*obligation, &others.cloned().collect_vec(), goal)?
            {
                support = core;
            }
        }
        let kept =
            |hint: &Hint| support.contains(hint) || is_pinned(hint) || goal.hint() == Some(hint);
        let support = given.into_iter().filter(kept).collect();
        self.supports.insert(task, support);
        Ok(())
    }

    /// Excludes the start of a failed step, or else gives up what is false at its end.
    fn mend(
        &mut self,
        claim: Claim,
        search: &mut Search,
        task: Task,
        example: &Counterexample,
        is_from_prover: bool,
    ) {
        let (algorithm, (obligation, goal)) = (self.algorithm(), &task);
        self.supports.remove(&task);
        let situation = |census: &Census| {
            let (instance, state) = census.spelt_out();
            Situation {
                instance: Arc::new(instance),
                state: Arc::new(state),
                value: example.value.clone(),
            }
        };
        let before = (example.before.n() <= MAX_N as u64).then(|| situation(&example.before));
        if let Some(before) = &before {
            self.runs.include(&before.instance);
            self.observe(claim, search);
        }
        if goal
            .hint()
            .is_some_and(|hint| !search.believed.contains_key(hint))
        {
            return;
        }
        let grammar = &self.grammars[self.tier_of(claim, search.stage)];
        let excluding = search.excluding.entry(task.clone()).or_default().clone();
        let roles = search
            .roles()
            .into_iter()
            .rev()
            .filter(|(role, _)| obligation.assumes(*role))
            .collect_vec();
        let found = before.as_ref().and_then(|before| {
            let believed = search.believed.iter().filter(|(hint, _)| {
                obligation.assumes(hint.role) && !before.satisfies(algorithm, hint)
            });
            let known = believed
                .min_by_key(|(_, cost)| **cost)
                .map(|(hint, cost)| (hint.clone(), *cost));
            known.or_else(|| {
                grammar.excluding(
                    before,
                    &roles,
                    &search.supposed,
                    Some(&example.relevant),
                    self.solver.stop,
                )
            })
        });
        let is_news = |(hint, _): &(Hint, u32)| {
            let is_used = search.believed.contains_key(hint)
                && excluding
                    .get(hint)
                    .is_some_and(|is_pinned| *is_pinned || !is_from_prover);
            !is_used && !search.avoided.contains(hint)
        };
        if let Some((hint, cost)) = found.filter(is_news) {
            if search.believed.insert(hint.clone(), cost).is_none() {
                debug!(
                    "{obligation:?} of {} needs, at cost {cost}, {}",
                    describe(algorithm, goal.hint()),
                    describe(algorithm, Some(&hint))
                );
                self.runs.extend_by(PHASES_PER_CLAUSE);
                search.guesses += 1;
                search.is_lost |= search.guesses > grammar.tier.clauses;
            }
            self.costs.insert(hint.clone(), cost);
            let excluding = search.excluding.entry(task).or_default();
            excluding.shift_remove(&hint);
            excluding.insert(hint, is_from_prover);
            return;
        }
        debug!(
            "nothing excludes a step that breaks {obligation:?} of {}",
            describe(algorithm, goal.hint())
        );
        if goal
            .hint()
            .is_none_or(|hint| is_needed(algorithm, claim, hint))
        {
            let given = search
                .believed
                .keys()
                .filter(|hint| obligation.assumes(hint.role))
                .cloned()
                .collect();
            search.last_failure = Some((
                Sequent {
                    obligation: *obligation,
                    given,
                    goals: vec![goal.clone()],
                },
                Box::new(example.clone()),
            ));
            search.is_lost = true;
        }
        let Some(hint) = goal.hint() else {
            return;
        };
        let mut reached = Vec::from_iter(before.map(|_| situation(&example.after)));
        for step in 0..if reached.is_empty() {
            0
        } else {
            FOLLOWING_PHASES
        } {
            reached.extend(self.runs.successor(&reached[step / 4 % reached.len()]));
        }
        for situation in reached {
            search.believed.retain(|other, _| {
                other.role != hint.role || situation.satisfies(algorithm, other)
            });
            grammar.suppose(&mut search.supposed, hint.role, situation);
        }
        if search.believed.shift_remove(hint).is_some() {
            search.avoided.insert(hint.clone());
        }
    }
}

impl Search {
    fn roles(&self) -> Vec<(Role, Region)> {
        let established = self
            .route
            .iter()
            .filter_map(|obligation| obligation.establishes());
        let assumed = established
            .unique()
            .filter(|role| self.route.iter().any(|it| it.assumes(*role)));
        assumed
            .map(|role| (role, Region::of(role, &self.route)))
            .collect()
    }

    /// The easy goals of an obligation share a sequent, which it has even if it has no goals.
    fn sequents(&self, supported: Vec<(Task, Vec<Hint>)>) -> Vec<Sequent> {
        let empty = |obligation| Sequent {
            obligation,
            given: Vec::new(),
            goals: Vec::new(),
        };
        let mut easy: IndexMap<Obligation, Sequent> =
            self.route.iter().map(|it| (*it, empty(*it))).collect();
        let mut hard = Vec::new();
        for ((obligation, goal), given) in supported {
            let is_cheap = |hint: &Hint| (1..=ATOM_COST).contains(&self.believed[hint]);
            if obligation.is_initial()
                || goal.hint().is_some_and(is_cheap) && given.iter().all(is_cheap)
            {
                let shared = &mut easy[&obligation];
                shared.given = shared.given.drain(..).chain(given).unique().collect();
                shared.goals.push(goal);
            } else {
                hard.push(Sequent {
                    obligation,
                    given,
                    goals: vec![goal],
                });
            }
        }
        easy.retain(|obligation, sequent| {
            !sequent.goals.is_empty() || hard.iter().all(|it| it.obligation != *obligation)
        });
        hard.into_iter().chain(easy.into_values()).collect()
    }
}

/// Whether the hint is the claim itself.
fn is_needed(algorithm: &Algorithm, claim: Claim, hint: &Hint) -> bool {
    matches!(claim, Claim::Property(Property::User(_))) && obvious(algorithm, claim).contains(hint)
}

fn describe(algorithm: &Algorithm, hint: Option<&Hint>) -> String {
    hint.map_or("its own goal".into(), |hint| {
        let locals = Vec::from_iter(
            hint.role
                .speaks_of_value()
                .then(|| print::locked_name(algorithm)),
        );
        format!(
            "{:?} `{}`",
            hint.role,
            print::expression(algorithm, &hint.formula, &locals)
        )
    })
}
