//! Statements about the state between two rounds. With them a hard proof is made a round at a time,
//! and not again for each sender that a later round speaks of. Each is proved before it is used.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::waypoints;
use crate::kernel::{Cut, Goal, Hint, Obligation, Query, Role, Sequent};
use crate::lang::{Base, Expr, ExprKind, FoldOp, Slot};
use crate::logic::{FALSE, Func, Node, State, TRUE, Term, Terms};

/// In the order of the rounds. `hints` are those of the whole proof.
pub(super) fn candidates(query: &Query, sequent: &Sequent, hints: &[Hint]) -> Vec<Cut> {
    let states = query.schema.states();
    let mut found = Vec::new();
    for rounds in 1..states.len() - 1 {
        let (before, after) = (states[rounds - 1], states[rounds]);
        match sequent.obligation {
            Obligation::GoodPhases { .. } => found.extend(early_decision(query, rounds)),
            Obligation::FirstDecision(_) | Obligation::Stability | Obligation::ValidityStep(_) => {
                found.extend(held_values(query, before, after).map(|hint| vec![(rounds, hint)]));
            }
            _ => {}
        }
        let guesses = waypoints::guesses(query.model.encoder.algorithm, sequent.obligation, rounds);
        found.extend(guesses.into_iter().map(|hint| vec![(rounds, hint)]));
        found.extend(carried(sequent, hints, rounds).map(|hint| vec![(rounds, hint.clone())]));
    }
    // A cut that says what a fact, an earlier cut or the goal itself says is of no use.
    let mut model = query.model.clone();
    let mut known: FxHashSet<Term> = query.facts.iter().copied().chain([TRUE, FALSE]).collect();
    if let [Goal::Hint(goal)] = &sequent.goals[..] {
        known.insert(model.holds(goal, query.schema.end()));
    }
    found.retain(|cut| match &cut[..] {
        [(rounds, hint)] => known.insert(model.holds(hint, states[*rounds])),
        _ => true,
    });
    found
}

/// The hints that a round may keep just as the whole phase does.
fn carried<'h>(
    sequent: &'h Sequent,
    hints: &'h [Hint],
    rounds: usize,
) -> impl Iterator<Item = &'h Hint> {
    let is_locked =
        matches!(sequent.obligation, Obligation::FirstDecision(round) if round < rounds);
    let locks = hints
        .iter()
        .filter(move |hint| is_locked && hint.role == Role::Lock);
    let counts = |hint: &&Hint| {
        let mut parts = hint.formula.descendants().into_iter();
        parts.any(|part| matches!(&part.kind, ExprKind::Fold(fold) if fold.op == FoldOp::Count))
    };
    let is_worth_it = move |hint: &&Hint| hint.role == Role::Lock || counts(hint);
    sequent.given.iter().filter(is_worth_it).chain(locks)
}

/// A variable that the round sets holds no other value than v, and holds that.
fn held_values(query: &Query, before: &State, after: &State) -> impl Iterator<Item = Hint> {
    let (algorithm, mut found) = (query.model.encoder.algorithm, Vec::new());
    for (index, var) in algorithm.vars.iter().enumerate() {
        let (old, new) = (&before.vars[index], &after.vars[index]);
        if var.ty.base == Base::Value && old != new && new.present != FALSE {
            let held = algorithm.slot_of(1, Slot::Var(index));
            let is_value = held
                .clone()
                .equals(Expr::plain(ExprKind::Local(0), Base::Value));
            if var.ty.optional {
                found.push(Expr::any_of([held.is_none(), is_value.clone()]));
            }
            found.push(is_value);
        }
    }
    let of_all = |claim: Expr| Hint::new(Role::Lock, claim.over_procs(FoldOp::Forall, "p"));
    found.into_iter().map(of_all)
}

/// All have decided before the last round that can decide, unless somebody had when the phase
/// began: a process that has decided may fall silent, and leave it to a later round to spread the word.
fn early_decision(query: &Query, rounds: usize) -> Option<Cut> {
    let (algorithm, states) = (query.model.encoder.algorithm, query.schema.states());
    let start = (rounds - 1) / algorithm.rounds.len() * algorithm.rounds.len();
    let decided = |rounds: usize| states[rounds].decision.present;
    let is_early =
        decided(rounds) != decided(rounds - 1) && decided(rounds) != decided(states.len() - 1);
    let case = |op| {
        let has_decided = algorithm.slot_of(0, Slot::Decision).is_none().complement();
        Hint::new(Role::Invariant, has_decided.over_procs(op, "p"))
    };
    is_early.then(|| {
        vec![
            (start, case(FoldOp::Exists)),
            (rounds, case(FoldOp::Forall)),
        ]
    })
}

/// The query as if it began after so many rounds: how that state came about is forgotten, and so are
/// the facts about earlier ones. `None` if the goal speaks of an earlier state.
pub(super) fn from_round(query: &Query, rounds: usize) -> Option<(Terms, Vec<Term>)> {
    let (mut terms, states) = (query.model.encoder.terms.clone(), query.schema.states());
    let functions_of = |terms: &Terms, state: &State| {
        let parts = state.parts().filter_map(|part| match terms.node(part) {
            Node::Apply(func, args) if !args.is_empty() && part != query.model.encoder.input => {
                Some(*func)
            }
            _ => None,
        });
        parts.collect::<FxHashSet<Func>>()
    };
    let current = functions_of(&terms, states[rounds]);
    let earlier = states[..rounds]
        .iter()
        .flat_map(|state| functions_of(&terms, state));
    let earlier: FxHashSet<Func> = earlier.filter(|func| !current.contains(func)).collect();
    current.iter().for_each(|func| terms.forget(*func));
    let is_later = |fact: &Term| {
        !terms
            .functions_in(&[*fact])
            .iter()
            .any(|it| earlier.contains(it))
    };
    let kept = query
        .assertions()
        .into_iter()
        .filter(is_later)
        .collect_vec();
    (!earlier.is_empty() && kept.last() == Some(&query.denial)).then_some((terms, kept))
}
