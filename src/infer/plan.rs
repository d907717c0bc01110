//! Hints for one claim, and the sequents that would make a theorem of them.

use itertools::Itertools;

use super::distinct::without_counted_values;
use crate::kernel::{Claim, Goal, Hint, Kernel, Obligation, Role, Sequent};
use crate::lang::{Algorithm, Base, Domain, Expr, ExprKind, FoldOp, Property, Slot, StmtKind};
use crate::tactics::Prospect;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Plan {
    pub hints: Vec<Hint>,
    pub sequents: Vec<Sequent>,
    pub prospect: Prospect,
}

impl Plan {
    /// With the hints as they are, and the obvious ones that nobody writes down. `None` if it takes
    /// a lock and there is none.
    pub fn plain(kernel: &Kernel, claim: Claim, written: &[Hint]) -> Option<Self> {
        let algorithm = kernel.algorithm();
        let has_lock = written.iter().any(|hint| hint.role == Role::Lock);
        let is_viable =
            |route: &Vec<Obligation>| has_lock || !route.contains(&Obligation::Stability);
        let route = claim.routes(algorithm).into_iter().rfind(is_viable)?;
        let obvious = suggested_by(algorithm, claim);
        let prospect = match written {
            [] => Prospect::Doubtful,
            _ => Prospect::Likely,
        };
        let written = &lasting(algorithm)
            .into_iter()
            .chain(written.iter().cloned())
            .unique()
            .collect_vec();
        let mut plan = Self {
            hints: Vec::new(),
            sequents: Vec::new(),
            prospect,
        };
        let mut model = kernel.model().clone();
        for obligation in Claim::COMMON.into_iter().chain(route) {
            let own = (0..model.schema(obligation)?.goals.len()).map(Goal::Own);
            let given = |hints: &[Hint]| {
                hints
                    .iter()
                    .filter(|hint| obligation.assumes(hint.role))
                    .cloned()
                    .collect_vec()
            };
            let goals = |hints: &[Hint]| {
                let established = hints
                    .iter()
                    .filter(|hint| Some(hint.role) == obligation.establishes());
                established.cloned().map(Goal::Hint).collect_vec()
            };
            // What does not depend on the claim is the same sequent for all claims.
            let is_common = Claim::COMMON.contains(&obligation);
            let (few, all) = (given(written), [given(written), given(&obvious)].concat());
            let parts = match is_common {
                true => [
                    (few, own.chain(goals(written)).collect()),
                    (all, goals(&obvious)),
                ],
                false => [
                    (all.clone(), own.collect()),
                    (all, [goals(written), goals(&obvious)].concat()),
                ],
            };
            for (position, (given, goals)) in parts.into_iter().enumerate() {
                if position == 0 || !Vec::is_empty(&goals) {
                    plan.hints.extend(given.iter().cloned());
                    plan.sequents.push(Sequent {
                        obligation,
                        given,
                        goals,
                    });
                }
            }
        }
        plan.hints = plan.hints.into_iter().unique().collect();
        Some(plan)
    }

    /// Leaves to these sequents the goals that they show from the plan's own hints.
    pub fn reuse(&mut self, known: Vec<&Sequent>) {
        let mut reused = Vec::new();
        for other in known {
            let is_own = |goal: &Goal| goal.hint().is_none_or(|it| self.hints.contains(it));
            if !other.given.iter().all(|it| self.hints.contains(it))
                || !other.goals.iter().all(is_own)
            {
                continue;
            }
            let mut is_of_use = false;
            self.sequents.retain_mut(|own| {
                let is_shown = |goal: &mut Goal| {
                    own.obligation == other.obligation && other.goals.contains(goal)
                };
                let shown = own.goals.extract_if(.., is_shown).count();
                is_of_use |= shown > 0;
                shown == 0 || !own.goals.is_empty()
            });
            reused.extend(is_of_use.then(|| other.clone()));
        }
        self.sequents.extend(reused);
    }

    /// The same with one sequent for each goal of this one.
    pub fn split(&mut self, whole: &Sequent) {
        if let Some(position) = self.sequents.iter().position(|sequent| sequent == whole) {
            let parts = whole.goals.iter().map(|goal| Sequent {
                goals: vec![goal.clone()],
                ..whole.clone()
            });
            self.sequents.splice(position..=position, parts);
        }
    }
}

/// The hints that nobody writes down, those of the claim itself first.
pub(super) fn obvious(algorithm: &Algorithm, claim: Claim) -> Vec<Hint> {
    let all = [suggested_by(algorithm, claim), lasting(algorithm)].concat();
    all.into_iter().unique().collect()
}

/// The conjuncts of `assume initially` that read only what never changes.
fn lasting(algorithm: &Algorithm) -> Vec<Hint> {
    let statements = algorithm.statements();
    let is_assigned = |index| {
        (statements.iter())
            .any(|it| matches!(it.kind, StmtKind::Assign { var, .. } if var == index))
    };
    let is_fixed = |part: &Expr| match &part.kind {
        ExprKind::Phase => false,
        ExprKind::Of(_, Slot::Var(index)) => !is_assigned(*index),
        ExprKind::Of(_, slot) => matches!(slot, Slot::Input | Slot::Faulty | Slot::Byzantine),
        ExprKind::Fold(fold) => fold.domain == Domain::Procs,
        _ => true,
    };
    let conjuncts = algorithm.initially.iter().flat_map(Expr::clauses);
    conjuncts
        .filter(|it| it.descendants().into_iter().all(is_fixed))
        .map(|it| Hint::new(Role::Invariant, it))
        .collect()
}

/// A property is its own invariant, and a variable that starts with no constant holds only inputs.
fn suggested_by(algorithm: &Algorithm, claim: Claim) -> Vec<Hint> {
    match claim {
        Claim::Property(Property::User(index)) => {
            vec![Hint::new(
                Role::Invariant,
                without_counted_values(&algorithm.properties[index].formula, 0),
            )]
        }
        Claim::Property(Property::Validity) => {
            let holders = algorithm.vars.iter().positions(|var| {
                var.ty.base == Base::Value && !super::flow::is_constant(&var.init)
            });
            let holders = holders.map(Slot::Var).chain([Slot::Decision]);
            let live = super::flow::Flow::of(algorithm).live;
            let absent = holders.filter(|slot| live.contains(slot)).map(|slot| {
                let holds = algorithm
                    .slot_of(1, slot)
                    .equals(Expr::plain(ExprKind::Local(0), Base::Value));
                Hint::new(
                    Role::Absence,
                    holds.complement().over_procs(FoldOp::Forall, "p"),
                )
            });
            absent.collect()
        }
        _ => Vec::new(),
    }
}
