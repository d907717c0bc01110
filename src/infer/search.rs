//! What is believed while one claim is sought by one route, within one tier.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::evidence::Evidence;
use super::grammar::Supposed;
use super::plan::obvious;
use super::runs::Region;
use crate::budget::infer::GOALS_PER_SEQUENT;
use crate::kernel::{Claim, Goal, Hint, Obligation, Role, Sequent};
use crate::lang::{Algorithm, Property, print};
use crate::tactics::Counterexample;

/// The cost of a hint that is written or obvious, which every step takes for granted, and of a literal
/// that holds in all runs.
pub(super) const GIVEN: u32 = 0;
pub(super) const FACT: u32 = 1;

pub(super) type Task = (Obligation, Goal);

pub(super) struct Search {
    pub claim: Claim,
    /// Counts through the routes of each tier in turn.
    pub stage: usize,
    pub tier: usize,
    pub route: Vec<Obligation>,
    /// With their costs. They hold in every sampled and every supposed state.
    pub believed: IndexMap<Hint, u32>,
    pub supposed: Supposed,
    /// How many of each role's states the believed hints have been held against.
    pub observed: FxHashMap<Role, usize>,
    /// Hints that the prover could do nothing with, or that no small state refutes although they fail.
    pub avoided: FxHashSet<Hint>,
    pub evidence: FxHashMap<Task, Evidence>,
    pub guesses: usize,
    /// How many of the guesses for all claims it has considered.
    pub adopted: usize,
    pub is_lost: bool,
    /// The first runs have broken the claim, or the first tier has no proof.
    pub is_in_doubt: bool,
    pub last_failure: Option<(Sequent, Box<Counterexample>)>,
}

impl Search {
    pub fn roles(&self) -> Vec<(Role, Region)> {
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

    /// The goals of an obligation share a sequent, and so their cuts; it has one even if it has no
    /// goals. The step of a fact stands alone, as other claims are likely to need the same.
    pub fn sequents(&self, supported: Vec<(Task, Vec<Hint>)>) -> Vec<Sequent> {
        let empty = |obligation| Sequent {
            obligation,
            given: Vec::new(),
            goals: Vec::new(),
        };
        let route = self.route.iter().rev();
        let mut sequents: IndexMap<_, _> =
            route.map(|it| ((*it, None, 0_usize), empty(*it))).collect();
        for ((obligation, goal), given) in supported {
            let is_apart =
                |it: &&Hint| obligation == Obligation::Step && self.believed[*it] <= FACT;
            let apart = goal.hint().filter(is_apart).cloned();
            // What is proved of a long list of goals is lost if one of them fails.
            let is_open = |it: &Sequent| it.goals.len() < GOALS_PER_SEQUENT;
            let mut keys = (0..).map(|part| (obligation, apart.clone(), part));
            let key = keys
                .find(|key| sequents.get(key).is_none_or(is_open))
                .expect("they never end");
            let shared = sequents.entry(key).or_insert_with(|| empty(obligation));
            shared.given = shared.given.drain(..).chain(given).unique().collect();
            shared.goals.push(goal);
        }
        sequents.into_values().collect()
    }
}

/// Whether the hint is the claim itself.
pub(super) fn is_needed(algorithm: &Algorithm, claim: Claim, hint: &Hint) -> bool {
    matches!(claim, Claim::Property(Property::User(_))) && obvious(algorithm, claim).contains(hint)
}

pub(super) fn describe(algorithm: &Algorithm, hint: Option<&Hint>) -> String {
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
