//! What the processes that are still running often have in common after a round, where some may be
//! faulty. Each guess is a cut, and so is proved before it is used.

use itertools::Itertools;

use crate::kernel::{Hint, Obligation, Role};
use crate::lang::{Algorithm, Base, Expr, ExprKind, FoldOp, Slot, StmtKind};

/// About the state after so many rounds.
pub(super) fn guesses(algorithm: &Algorithm, obligation: Obligation, rounds: usize) -> Vec<Hint> {
    use Obligation as O;
    let faults = &algorithm.faults;
    if faults.crash.is_none() && faults.byzantine.is_none() || super::knob("WAY", 1) == 0 {
        return Vec::new();
    }
    let statements = algorithm.rounds[(rounds - 1) % algorithm.rounds.len()].statements();
    let assigned = statements
        .iter()
        .filter_map(|statement| match &statement.kind {
            StmtKind::Assign { var, value } if value.kind != ExprKind::None => Some(*var),
            _ => None,
        });
    let assigned = assigned.unique().collect_vec();
    let of_type = |base| {
        assigned
            .iter()
            .copied()
            .filter(move |var| algorithm.vars[*var].ty.base == base)
    };
    let is_good = matches!(obligation, O::GoodPhases { .. });
    // Local 0 is v, which a guess need not mention.
    let (v, held) = (
        Expr::plain(ExprKind::Local(0), Base::Value),
        |local, var| algorithm.slot_of(local, Slot::Var(var)),
    );
    let of_all = |local: usize, cases: Vec<Expr>| {
        let excuses = match is_good {
            true => vec![Slot::Faulty],
            false => vec![Slot::Byzantine, Slot::Crashed],
        };
        let excuses = excuses
            .into_iter()
            .map(|slot| algorithm.slot_of(local, slot));
        Expr::any_of(excuses.chain(cases)).over_procs(FoldOp::Forall, ["p", "q"][local - 1])
    };
    let mut found = Vec::new();
    for var in of_type(Base::Value) {
        let (own, other) = (held(1, var), held(2, var));
        let is_unset = |it: &Expr| Vec::from_iter(it.ty.optional.then(|| it.is_none()));
        let (is_value, agree) = (
            own.clone().equals(v.clone()),
            own.clone().equals(other.clone()),
        );
        let agree_if_set = of_all(2, [is_unset(&other), vec![agree.clone()]].concat());
        let agree_if_set = of_all(1, [is_unset(&own), vec![agree_if_set]].concat());
        if matches!(obligation, O::FirstDecision(_) | O::Stability) {
            found.push(of_all(1, [is_unset(&own), vec![is_value.clone()]].concat()));
            found.push(of_all(1, vec![is_value]));
        }
        if obligation != O::Stability {
            found.push(agree_if_set);
        }
        if is_good && own.ty.optional {
            found.push(of_all(1, vec![own.is_none().complement()]));
        }
        for flag in of_type(Base::Bool).filter(|flag| !algorithm.vars[*flag].ty.optional) {
            found.push(of_all(
                1,
                vec![held(1, flag).complement(), of_all(2, vec![agree.clone()])],
            ));
        }
    }
    found
        .into_iter()
        .map(|it| Hint::new(Role::Lock, it))
        .collect()
}
