//! One tier of the grammar, with the states that its clauses must hold in.

use rustc_hash::FxHashMap;
use tracing::{debug, info};

use super::clause::Clause;
use super::hitting::Atoms;
use super::runs::{Region, Runs, Situation};
use super::separate::Separation;
use super::table::Table;
use super::vocabulary::{Sources, Vocabulary, Who};
use crate::budget::infer::{ATOM_COST, COUNT_COST, TIERS, Tier};
use crate::kernel::{Hint, Role};
use crate::lang::Slot;
use crate::smt::Stop;

pub(super) struct Grammar {
    pub tier: Tier,
    /// Without v, and with it.
    vocabularies: [Vocabulary; 2],
    /// With how many states of the runs have been looked at.
    regions: FxHashMap<Region, (Vec<Situation>, Table, usize)>,
}

/// States that no run has shown, but that no clause excludes; so every clause must hold after them.
pub(super) type Supposed = FxHashMap<Role, (Vec<Situation>, Table)>;

impl Grammar {
    pub fn new(number: usize, sources: &Sources, runs: &mut Runs) -> Self {
        let tier = TIERS[number];
        runs.extend_to(tier.phases);
        let vocabularies = [false, true].map(|has_value| {
            Vocabulary::new(sources, tier, has_value, |slot| runs.fixed_value(slot))
        });
        let Vocabulary {
            atoms,
            counted,
            thresholds,
            ..
        } = &vocabularies[0];
        info!(
            "inference: tier {}, clauses up to cost {} over {} atoms, {} counted atoms and {} thresholds, after {} random phases",
            number + 1,
            tier.clause_cost,
            atoms.len(),
            counted.len(),
            thresholds.len(),
            tier.phases
        );
        Self {
            tier,
            vocabularies,
            regions: FxHashMap::default(),
        }
    }

    fn vocabulary(&self, role: Role) -> &Vocabulary {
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

    /// The single literals about one process that always hold.
    pub fn facts(&self) -> Vec<Hint> {
        let (vocabulary, rows) = (
            self.vocabulary(Role::Invariant),
            &self.regions[&Region::Reachable].1.rows,
        );
        let Some((&first, _)) = rows.first() else {
            return Vec::new();
        };
        let varying = rows
            .keys()
            .fold(Atoms::default(), |varying, row| varying | *row ^ first);
        let atoms = vocabulary.atoms.iter().enumerate();
        let fixed = atoms.filter(|(at, (atom, cost))| {
            !varying.contains(*at) && *cost == ATOM_COST && !atom.mentions(Who::Q)
        });
        let fact = |(atom, _)| Clause {
            literals: vec![(atom, first.contains(atom))],
            count: None,
            cost: ATOM_COST,
        };
        fixed
            .map(|atom| fact(atom).hint(vocabulary, Role::Invariant))
            .collect()
    }

    /// The cheapest clause of one of the roles that is false in the state.
    pub fn excluding(
        &self,
        excluded: &Situation,
        roles: &[(Role, Region)],
        supposed: &Supposed,
        relevant: Option<&[Slot]>,
        stop: &Stop,
    ) -> Option<(Hint, u32)> {
        let (nothing, mut separations) = (Table::default(), Vec::new());
        for &(role, region) in roles {
            let tables = [
                &self.regions[&region].1,
                supposed.get(&role).map_or(&nothing, |(_, table)| table),
            ];
            separations.extend(
                Separation::all(self.vocabulary(role), tables, excluded, relevant)
                    .into_iter()
                    .map(|it| (role, it)),
            );
        }
        // The search grows fast with the cost, so it is deepened by about one atom at a time.
        let bound = self.tier.clause_cost + 1;
        let bounds = (COUNT_COST + 1..bound)
            .step_by(ATOM_COST as usize)
            .chain([bound]);
        for mut bound in bounds {
            let mut best = None;
            for is_counting in [false, true] {
                for (role, separation) in separations
                    .iter_mut()
                    .take_while(|_| stop.reason().is_none())
                {
                    let found = match is_counting {
                        false => separation.plain(bound),
                        true => separation.counting(bound, &stop.poll()),
                    };
                    if let Some(clause) = found {
                        bound = clause.cost;
                        best = Some((clause.hint(self.vocabulary(*role), *role), clause.cost));
                    }
                }
            }
            if best.is_some() {
                return best;
            }
        }
        None
    }
}
