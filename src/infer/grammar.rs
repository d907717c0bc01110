//! One tier of the grammar, with the states that its clauses must hold in.

use std::cell::Cell;
use std::time::Instant;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tracing::{debug, info};

use super::clause::Clause;
use super::cover::Variants;
use super::hitting::{Atoms, Bound};
use super::runs::{Region, Runs, Situation};
use super::separate::{Separation, Targets};
use super::table::Table;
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
    /// With how many states of the runs have been looked at.
    regions: FxHashMap<Region, (Vec<Situation>, Table, usize)>,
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
}

#[derive(Clone)]
pub(super) struct Guess {
    pub hint: Hint,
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
        runs.extend_until(least, deadline);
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
        runs.extend_until(phases, deadline);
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
        }
    }

    /// Brings longer clauses within reach, for an algorithm whose short ones tend to be false.
    pub fn widen(&mut self) {
        self.tier.clause_cost = self.tier.clause_cost.max(WARY_CLAUSE_COST);
        self.tier.work = self.tier.work.max(WARY_WORK);
    }

    fn vocabulary(&self, role: Role) -> &Vocabulary<'a> {
        &self.vocabularies[usize::from(role.speaks_of_value())]
    }

    /// Takes in the region's new states.
    pub fn observe(&mut self, role: Role, region: Region, runs: &Runs, stop: &Stop) {
        let (situations, table, seen) = self.regions.entry(region).or_default();
        let (vocabulary, is_first) = (
            &self.vocabularies[usize::from(role.speaks_of_value())],
            *seen == 0,
        );
        for situation in runs.situations(region, std::mem::replace(seen, runs.len())) {
            if stop.reason().is_none() && table.admit(vocabulary, &situation) {
                situations.push(situation);
            }
        }
        if is_first {
            debug!(
                "{region:?}: {} states with {} kinds of pair",
                table.samples.len(),
                table.rows.len()
            );
        }
    }

    pub fn situations(&self, region: Region) -> &[Situation] {
        &self.regions[&region].0
    }

    pub fn suppose(&self, supposed: &mut Supposed, role: Role, situation: Situation) {
        let (situations, table) = supposed.entry(role).or_default();
        table.admit(self.vocabulary(role), &situation);
        situations.push(situation);
    }

    /// The single literals about one process, or one certificate, that always hold.
    pub fn facts(&self) -> Vec<Hint> {
        let (vocabulary, mut found) = (self.vocabulary(Role::Invariant), Vec::new());
        let rows = self.regions[&Region::Reachable].1.rows.keys();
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
        let table = &self.regions[&Region::Reachable].1;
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
        }
    }

    /// The reachable states that are most like one of those.
    pub fn nearest(&self, unwanted: &Unwanted, variant: usize) -> Vec<Situation> {
        let (situations, table, _) = &self.regions[&Region::Reachable];
        let nearest = table
            .nearest(&unwanted.targets[0].rows(variant))
            .into_iter();
        nearest
            .map(|(_, sample)| situations[sample].clone())
            .collect()
    }

    /// The best clause of one of the roles that is false in the anchor, or else the one in hand.
    pub fn excluding(
        &self,
        unwanted: &Unwanted,
        roles: &[(Role, Region)],
        (supposed, avoided): (&Supposed, &FxHashSet<Hint>),
        mut best: Option<Guess>,
        stop: &Stop,
    ) -> Option<Guess> {
        let (nothing, work, mut separations) = (Table::default(), Cell::new(0), Vec::new());
        for &(role, region) in roles {
            let tables = [
                &self.regions[&region].1,
                supposed.get(&role).map_or(&nothing, |(_, table)| table),
            ];
            let targets = &unwanted.targets[usize::from(role.speaks_of_value())];
            let all = Separation::all(
                self.vocabulary(role),
                tables,
                targets,
                (unwanted.anchor, unwanted.all),
                &work,
            );
            separations.extend(all.into_iter().map(|it| (role, it)));
        }
        // The search grows fast with the cost, so it is deepened step by step, and a count of two
        // literals waits for a later step than its cost alone would give it.
        for cost in COUNT_COST..=self.tier.clause_cost + 1 {
            for literals in [0, 1, 2] {
                for (role, separation) in &mut separations {
                    let limit = self.tier.work / best.as_ref().map_or(1, |_| IMPROVEMENT_SHARE);
                    let is_over = || work.get() > limit || stop.reason().is_some();
                    let bound = Bound {
                        cost: (cost - literals / 2).min(self.tier.clause_cost),
                        score: best.as_ref().map_or(u32::MAX, |best| best.score),
                    };
                    let found = match literals {
                        _ if is_over() || !bound.admits(bound.cost, 0) => None,
                        0 => separation.plain(bound),
                        1 => separation.counting(bound),
                        _ => separation.counting_two(bound, &is_over),
                    };
                    let guess = |clause: Clause| Guess {
                        hint: clause.hint(self.vocabulary(*role), *role),
                        cost: clause.cost,
                        score: clause.score,
                    };
                    best = found
                        .map(guess)
                        .filter(|it| !avoided.contains(&it.hint))
                        .or(best);
                }
            }
        }
        tracing::trace!("the search for a clause took {} steps", work.get());
        best
    }
}
