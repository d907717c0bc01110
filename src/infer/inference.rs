//! From a claim back to the clauses that it needs, one failed step at a time.
//!
//! Each goal gets a support: the hints with which it holds among a few kinds of process. Those
//! hints are goals in turn. When all are supported, they are proposed for a proof.

use std::collections::{BTreeMap, VecDeque};

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tracing::debug;

use super::checker::Checker;
use super::grammar::{Grammar, Supposed};
use super::plan::{Plan, obvious};
use super::runs::{Runs, Situation};
use super::search::{FACT, GIVEN, Search, Task, describe, is_needed};
use super::steps::Checked;
use super::threshold::put_greatest_first;
use super::vocabulary::Sources;
use crate::budget::infer::{ATOM_COST, MANY_HINTS, MAX_N, TIERS, WARY_AFTER};
use crate::kernel::{Claim, Goal, Hint, Model, Obligation, Role, Sequent};
use crate::lang::{Algorithm, Int, Property};
use crate::logic::TRUE;
use crate::smt::Solver;
use crate::tactics::{Counterexample, Halt, Prospect};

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
    written: &'s [Hint],
    pub(super) sources: Sources<'s>,
    pub(super) runs: Runs<'s>,
    pub(super) grammars: Vec<Grammar<'s>>,
    pub(super) checker: Checker<'s, 'a>,
    /// The guesses that agreed with the runs at first, and were false.
    pub(super) refuted: FxHashSet<Hint>,
    /// The hints that have been held against deep runs.
    pub(super) vetted: FxHashSet<Hint>,
    /// After how many failures a solver has last tried to break each guess by a run.
    pub(super) tried: FxHashMap<Hint, usize>,
    own_goals: FxHashMap<Obligation, usize>,
    /// They do not depend on the claim, so claims share them.
    pub(super) supports: FxHashMap<Task, Vec<Hint>>,
    /// Of every guess that has been made, oldest first.
    pub(super) costs: IndexMap<Hint, u32>,
    searches: BTreeMap<Claim, Search>,
    /// The tasks that the prover has done, and how many of its sequents have been read for them.
    pub(super) settled: FxHashSet<Task>,
    built_on: usize,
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
        let mut sources = Sources::of(algorithm);
        let runs = Runs::new(
            algorithm,
            &sources.flow.live,
            params,
            n,
            solver.seed,
            solver.stop,
        );
        put_greatest_first(&mut sources.thresholds, &runs.instances);
        let least = runs.instances.first().map_or(MAX_N, |instance| instance.n);
        Self {
            runs,
            checker: Checker::new(model, solver, n, least),
            model,
            solver,
            written,
            sources,
            grammars: Vec::new(),
            refuted: FxHashSet::default(),
            vetted: FxHashSet::default(),
            tried: FxHashMap::default(),
            own_goals: FxHashMap::default(),
            supports: FxHashMap::default(),
            costs: IndexMap::new(),
            searches: BTreeMap::new(),
            settled: FxHashSet::default(),
            built_on: 0,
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
        self.refuted.len() >= WARY_AFTER
    }

    /// The hints that some goal rests on.
    pub(super) fn in_use(&self) -> FxHashSet<&Hint> {
        self.supports.values().flatten().collect()
    }

    fn tier_of(&self, claim: Claim, stage: usize) -> usize {
        stage / claim.routes(self.algorithm()).len()
    }

    /// Takes the invariants of these proved sequents for granted. The list only grows.
    pub fn build_on(&mut self, established: &[Sequent]) {
        let news = &established[std::mem::replace(&mut self.built_on, established.len())..];
        for sequent in news
            .iter()
            .filter(|it| Claim::COMMON.contains(&it.obligation))
        {
            for goal in &sequent.goals {
                let task = (sequent.obligation, goal.clone());
                if self.settled.insert(task.clone()) {
                    self.supports.insert(task, sequent.given.clone());
                    self.vetted.extend(goal.hint().cloned());
                }
            }
        }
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
        // An invariant that one claim needs is likely to serve another.
        for (hint, cost) in self.costs.iter().skip(search.adopted) {
            if hint.role == Role::Invariant {
                self.believe(&mut search, hint, *cost);
            }
        }
        search.adopted = self.costs.len();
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
        self.checker.has_missed(sequent.obligation, example);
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
            adopted: 0,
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
            grammar.observe(region, &self.runs, self.solver.stop);
            let situations = grammar.situations(region);
            let news = &situations[search.observed.insert(role, situations.len()).unwrap_or(0)..];
            search.believed.retain(|hint, _| {
                let holds =
                    hint.role != role || news.iter().all(|it| it.satisfies(algorithm, hint));
                if !holds {
                    self.refuted
                        .extend(self.costs.contains_key(hint).then(|| hint.clone()));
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
        let mut sequents = search.sequents(supported);
        // At the end of a phase the invariants are free, and may spare a hard proof the earlier rounds.
        let is_hard = |it: &&mut Sequent| {
            it.given.len() > MANY_HINTS && !Claim::COMMON.contains(&it.obligation)
        };
        for Sequent { given, .. } in sequents.iter_mut().filter(is_hard) {
            let invariants = hints
                .iter()
                .filter(|it| it.role == Role::Invariant)
                .cloned();
            *given = given.drain(..).chain(invariants).unique().collect();
        }
        Ok(Plan {
            prospect: Prospect::Likely,
            hints: hints.into_iter().collect(),
            sequents,
        })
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
        let (mut given, mut spare, in_use) = (Vec::new(), Vec::new(), self.in_use());
        // The spare hints that cost least to prove are tried first.
        let price =
            |(hint, cost): &(&Hint, &u32)| (**cost > FACT && !in_use.contains(hint), **cost);
        for (hint, &cost) in search.believed.iter().sorted_by_key(price) {
            // A fact that some other goal rests on is proved anyway.
            let is_free =
                cost == GIVEN || goal.hint() == Some(hint) || cost == FACT && in_use.contains(hint);
            match obligation.assumes(hint.role) {
                true if is_free || needed.contains(hint) => given.push(hint.clone()),
                true => spare.push(hint.clone()),
                false => {}
            }
        }
        let given = match self.checker.step(*obligation, [&given, &spare], goal)? {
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
            // A property that rests on another often follows from the others together.
            let is_claimed = |hint: &&Hint| {
                let mut claims = (0..self.algorithm().properties.len()).filter(|it| *it != index);
                claims.any(|it| {
                    is_needed(self.algorithm(), Claim::Property(Property::User(it)), hint)
                })
            };
            let mut claimed = search
                .believed
                .keys()
                .filter(is_claimed)
                .cloned()
                .collect_vec();
            claimed.retain(|_| others.iter().any(|it| is_claimed(&it)));
            if !search.evidence.contains_key(&direct)
                && let Checked::Holds(core) =
                    self.checker
                        .step(direct.0, [&others, &claimed], &direct.1)?
            {
                self.supports.insert(direct, core);
            }
        }
        self.supports.insert(task, given);
        Ok(())
    }
}
