//! What is believed while one claim is sought by one route, within one tier.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::evidence::Evidence;
use super::grammar::Supposed;
use super::plan::obvious;
use super::runs::Region;
use crate::kernel::{Claim, Goal, Hint, Obligation, Role, Sequent};
use crate::lang::{Algorithm, Property, print};
use crate::tactics::Counterexample;

/// The cost of a hint that is written or obvious, and of a literal that is inductive among its like.
/// Both are taken for granted in every step.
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
    pub is_lost: bool,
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

    /// The easy goals of an obligation share a sequent, which it has even if it has no goals.
    pub fn sequents(&self, supported: Vec<(Task, Vec<Hint>)>) -> Vec<Sequent> {
        let empty = |obligation| Sequent {
            obligation,
            given: Vec::new(),
            goals: Vec::new(),
        };
        let mut easy: IndexMap<Obligation, Sequent> =
            self.route.iter().map(|it| (*it, empty(*it))).collect();
        let mut hard = Vec::new();
        for ((obligation, goal), given) in supported {
            let is_cheap = |hint: &Hint| self.believed[hint] == FACT;
            if obligation.is_initial()
                || goal.hint().is_some_and(is_cheap) && given.iter().all(is_cheap)
            {
                let shared = &mut easy[&obligation];
                shared.given = shared.given.drain(..).chain(given).unique().collect();
                shared.goals.push(goal);
            } else if let Some(shared) = hard.iter_mut().find(|it: &&mut Sequent| {
                it.obligation == obligation && crate::tactics::knob("JOIN", 1) == 1
            }) {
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
