//! One tier of the grammar, with the states that its clauses must hold in.

use std::cell::Cell;
use std::time::Instant;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tracing::{debug, info, trace};

use super::clause::Clause;
use super::cover::Variants;
use super::generalise::split;
use super::hitting::{Atoms, Bound};
use super::runs::{Region, Runs, Situation};
use super::separate::Separation;
use super::stability::Stability;
use super::table::Table;
use super::targets::Targets;
use super::vocabulary::{Sources, Vocabulary, Who};
use crate::budget::infer::{
    ATOM_COST, COUNT_COST, FEW_ATOMS, IMPROVEMENT_SHARE, TIERS, TIME_PER_PHASE, Tier,
    WARY_CLAUSE_COST, WARY_WORK,
};
use crate::kernel::{Hint, Role};
use crate::smt::Stop;

pub(super) struct Grammar<'a> {
    pub tier: Tier,
    /// Without v, and with it.
    vocabularies: [Vocabulary<'a>; 2],
    regions: FxHashMap<Region, Sampled>,
    is_wide: bool,
    stabilities: FxHashMap<Region, Stability>,
}

/// The states of one region.
#[derive(Default)]
struct Sampled {
    situations: Vec<Situation>,
    /// How many states of the runs have been looked at for them.
    seen: usize,
    /// Most regions never need a clause, so it takes them in only when one does.
    table: Table,
    /// The position of each of its samples, and how many have been offered to it.
    positions: Vec<usize>,
    offered: usize,
}

/// States that no run has shown, but that no clause excludes; so every clause must hold after them.
pub(super) type Supposed = FxHashMap<Role, (Vec<Situation>, Table)>;

/// States that should be excluded.
pub(super) struct Unwanted {
    /// Without v, and with it.
    targets: [Targets; 2],
    /// The one that is most like a reachable state, and so the hardest to exclude.
    pub anchor: usize,
    pub all: Variants,
    /// The variables that have no part in their failure.
    pub unread: Vec<usize>,
}

#[derive(Clone)]
pub(super) struct Guess {
    pub hint: Hint,
    /// The same clause as an invariant, if it is none and could be.
    pub invariant: Option<Hint>,
    pub cost: u32,
    pub score: u32,
}

impl<'a> Grammar<'a> {
    pub fn new(number: usize, sources: &Sources<'a>, runs: &mut Runs) -> Self {
        let tier = TIERS[number];
        let ([least, most], deadline) = (
            tier.phases,
            Instant::now() + TIME_PER_PHASE * tier.phases[1] as u32,
        );
        let play = match number {
            0 => Runs::explore_until,
            _ => Runs::extend_until,
        };
        play(runs, least, deadline);
        let vocabularies = [false, true]
            .map(|has_value| Vocabulary::new(sources, tier, has_value, |slot| runs.is_fixed(slot)));
        let Vocabulary {
            atoms,
            counted,
            thresholds,
            ..
        } = &vocabularies[0];
        let size = atoms.len() + thresholds.len() / 4;
        let phases = (least * size.pow(2) / FEW_ATOMS.pow(2)).clamp(least, most);
        play(runs, phases, deadline);
        info!(
            "inference: tier {}, clauses up to cost {} over {} atoms, {} counted atoms and {} thresholds, after {} random phases",
            number + 1,
            tier.clause_cost,
            atoms.len(),
            counted.len(),
            thresholds.len(),
            runs.played
        );
        Self {
            tier,
            vocabularies,
            regions: FxHashMap::default(),
            stabilities: FxHashMap::default(),
            is_wide: number > 0,
        }
    }

    /// Brings longer clauses within reach, for an algorithm whose short ones tend to be false.
    pub fn widen(&mut self) {
        self.is_wide = true;
        self.tier.clause_cost = self.tier.clause_cost.max(WARY_CLAUSE_COST);
        self.tier.work = self.tier.work.max(WARY_WORK);
    }

    fn vocabulary(&self, role: Role) -> &Vocabulary<'a> {
        &self.vocabularies[usize::from(role.speaks_of_value())]
    }

    /// Takes in the region's new states.
    pub fn observe(&mut self, region: Region, runs: &Runs, stop: &Stop) {
        let Sampled {
            situations, seen, ..
        } = self.regions.entry(region).or_default();
        situations.extend(runs.situations(region, std::mem::replace(seen, runs.len())));
        if region == Region::Reachable {
            self.tabulate(Role::Invariant, region, stop);
        }
    }

    fn tabulate(&mut self, role: Role, region: Region, stop: &Stop) {
        let vocabulary = &self.vocabularies[usize::from(role.speaks_of_value())];
        let sampled = self.regions.entry(region).or_default();
        let (table, first) = (
            &mut sampled.table,
            std::mem::replace(&mut sampled.offered, sampled.situations.len()),
        );
        let news = (first..sampled.offered).take_while(|_| stop.reason().is_none());
        sampled
            .positions
            .extend(news.filter(|at| table.admit(vocabulary, &sampled.situations[*at])));
        if first == 0 {
            let (states, pairs) = (table.samples.len(), table.rows.len());
            debug!("{region:?}: {states} states with {pairs} kinds of pair");
        }
    }

    pub fn situations(&self, region: Region) -> &[Situation] {
        &self.regions[&region].situations
    }

    pub fn suppose(&self, supposed: &mut Supposed, role: Role, situation: Situation) {
        let (situations, table) = supposed.entry(role).or_default();
        table.admit(self.vocabulary(role), &situation);
        situations.push(situation);
    }

    /// The single literals about one process, or one certificate, that always hold.
    pub fn facts(&self) -> Vec<Hint> {
        let (vocabulary, mut found) = (self.vocabulary(Role::Invariant), Vec::new());
        let rows = self.regions[&Region::Reachable].table.rows.keys();
        let alike = rows
            .filter(|row| row.sorts[0] == row.sorts[1])
            .into_group_map_by(|row| row.sorts);
        for (sorts, rows) in alike.into_iter().sorted_by_key(|(sorts, _)| *sorts) {
            let first = rows[0].atoms;
            let varying = rows
                .iter()
                .fold(Atoms::default(), |varying, row| varying | row.atoms ^ first);
            for (at, &(atom, cost)) in vocabulary.atoms.iter().enumerate() {
                let is_own = sorts[0].is_none() || atom.mentions(Who::P);
                if !varying.contains(at)
                    && cost == ATOM_COST
                    && is_own
                    && !atom.mentions(Who::Q)
                    && vocabulary.fits(atom, sorts)
                {
                    let clause = Clause {
                        sorts,
                        literals: vec![(at, first.contains(at))],
                        count: None,
                        cost,
                        score: 0,
                    };
                    found.push(clause.hint(vocabulary, Role::Invariant));
                }
            }
        }
        found
    }

    pub fn unwanted(&self, states: &[Situation], has_value: bool) -> Unwanted {
        let with_value = if has_value { states } else { &[] };
        let targets = [
            Targets::new(&self.vocabularies[0], states),
            Targets::new(&self.vocabularies[1], with_value),
        ];
        let table = &self.regions[&Region::Reachable].table;
        let strangeness = |at: &usize| {
            (
                table.strangeness(&self.vocabularies[0], &targets[0].rows(*at)),
                states[*at].instance.n,
            )
        };
        Unwanted {
            anchor: (0..states.len()).min_by_key(strangeness).unwrap_or(0),
            all: Variants::MAX >> (Variants::BITS as usize - states.len()),
            targets,
            unread: Vec::new(),
        }
    }

    /// The reachable states that are most like one of those.
    pub fn nearest(&self, unwanted: &Unwanted, variant: usize) -> Vec<Situation> {
        let Sampled {
            situations,
            table,
            positions,
            ..
        } = &self.regions[&Region::Reachable];
        let nearest = table
            .nearest(&unwanted.targets[0].rows(variant))
            .into_iter();
        nearest
            .map(|(_, sample)| situations[positions[sample]].clone())
            .collect()
    }

    /// The best clause of one of the roles that is false in the anchor, or else the one in hand.
    pub fn excluding(
        &mut self,
        unwanted: &Unwanted,
        roles: &[(Role, Region)],
        (supposed, avoided): (&Supposed, &FxHashSet<Hint>),
        known: Option<Guess>,
        stop: &Stop,
    ) -> Option<Guess> {
        for &(role, region) in roles {
            self.tabulate(role, region, stop);
            if (self.stabilities.get(&region)).is_none_or(|it| it.is_thorough != self.is_wide) {
                let mut found =
                    Stability::of(self.vocabulary(role), self.situations(region), self.is_wide);
                // Votes that may yet decide matter only as long as nothing is decided.
                found.conditions.retain(|_| region == Region::Reachable);
                self.stabilities.insert(region, found);
            }
        }
        let (nothing, work, mut separations) = (Table::default(), Cell::new(0), Vec::new());
        for &(role, region) in roles {
            let tables = [
                &self.regions[&region].table,
                supposed.get(&role).map_or(&nothing, |(_, table)| table),
            ];
            let targets = &unwanted.targets[usize::from(role.speaks_of_value())];
            let all = Separation::all(
                self.vocabulary(role),
                (tables, &self.stabilities[&region]),
                (targets, &unwanted.unread),
                (unwanted.anchor, unwanted.all),
                &work,
            );
            separations.extend(all.into_iter().map(|it| (role, tables, it)));
        }
        // The search grows fast with the cost, so it is deepened step by step, and a count of two
        // literals waits for a later step than its cost alone would give it.
        let (mut spent, mut score, mut best) = ([0; 3], known.as_ref().map(|it| it.score), None);
        for cost in COUNT_COST..=self.tier.clause_cost + 1 {
            for literals in [0, 1, 2] {
                work.set(spent[literals as usize]);
                for (position, (role, _, separation)) in separations.iter_mut().enumerate() {
                    let limit = self.tier.work / score.map_or(1, |_| IMPROVEMENT_SHARE);
                    let is_over = || work.get() > limit || stop.reason().is_some();
                    let bound = Bound {
                        cost: (cost - literals / 2).min(self.tier.clause_cost),
                        score: score.unwrap_or(u32::MAX),
                    };
                    let found = match literals {
                        _ if is_over() || !bound.admits(bound.cost, 0) => None,
                        0 => separation.plain(bound),
                        1 => separation.counting(bound),
                        _ => separation.counting_two(bound, &is_over),
                    };
                    let is_allowed =
                        |it: &Clause| !avoided.contains(&it.hint(self.vocabulary(*role), *role));
                    if let Some(clause) = found.filter(is_allowed) {
                        score = Some(clause.score);
                        best = Some((position, clause));
                    }
                }
                spent[literals as usize] = work.get();
            }
        }
        trace!("the search for a clause took {spent:?} steps");
        let Some((position, clause)) = best else {
            return known;
        };
        let (role, tables, ref separation) = separations[position];
        let (vocabulary, bolder) = (
            self.vocabulary(role),
            separation.with_weaker_premises(clause.clone()),
        );
        let general = split(&bolder, vocabulary, tables).or(Some(bolder));
        let clause = general
            .filter(|it| !avoided.contains(&it.hint(vocabulary, role)))
            .unwrap_or(clause);
        let could_be_invariant = role != Role::Invariant && !clause.speaks_of_value(vocabulary);
        Some(Guess {
            hint: clause.hint(vocabulary, role),
            invariant: could_be_invariant.then(|| clause.hint(vocabulary, Role::Invariant)),
            cost: clause.cost,
            score: clause.score,
        })
    }
}
