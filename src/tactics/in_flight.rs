//! What a hint says of a variable that is copied from a message, it must say of the message too.

use itertools::Itertools;

use crate::kernel::Hint;
use crate::lang::{
    Algorithm, Base, Domain, Expr, ExprKind, FoldOp, Relation, Round, Slot, StmtKind,
};

/// The variables that a round sets from a message, or along with those.
pub(crate) struct Copies<'a> {
    algorithm: &'a Algorithm,
    round: &'a Round,
    assignments: Vec<(usize, &'a Expr)>,
}

/// An equation takes an optional side as it is.
fn as_sent(side: &Expr) -> &Expr {
    match &side.kind {
        ExprKind::Wrap(inner) | ExprKind::Unwrap(inner) => as_sent(inner),
        _ => side,
    }
}

/// What the state of the process in this local must meet for it to send in the round.
fn sends(round: &Round, local: usize) -> impl Iterator<Item = Expr> {
    let when = round.send.iter().flat_map(|send| &send.when);
    when.flat_map(Expr::conjuncts)
        .filter_map(move |it| it.for_process(local))
}

/// The formula with more premises, where a person would write them: first among its own.
fn provided(premises: Vec<Expr>, formula: Expr) -> Expr {
    match formula.kind {
        ExprKind::Fold(ref fold)
            if let (FoldOp::Forall, Domain::Procs, Some(body)) =
                (fold.op, &fold.domain, &fold.body) =>
        {
            provided(premises, body.clone()).over_procs(FoldOp::Forall, &fold.name)
        }
        ExprKind::Implies(own, conclusion) => {
            let all = premises.iter().chain(own.conjuncts()).unique();
            Expr::all_of(all.cloned()).implies(*conclusion)
        }
        _ if premises.is_empty() => formula,
        _ => Expr::all_of(premises).implies(formula),
    }
}

impl<'a> Copies<'a> {
    pub fn of(algorithm: &'a Algorithm, round: &'a Round) -> Self {
        let is_copy = |part: &&Expr| match part.kind {
            ExprKind::Field { field, .. } => round.fields()[field].value.for_process(0).is_some(),
            ExprKind::Wrap(_) | ExprKind::Unwrap(_) | ExprKind::Phase => true,
            _ => false,
        };
        let statements = round.statements().into_iter();
        let assignments = statements.filter_map(|statement| match &statement.kind {
            StmtKind::Assign { var, value } if value.descendants().iter().all(is_copy) => {
                Some((*var, value))
            }
            _ => None,
        });
        Self {
            algorithm,
            round,
            assignments: assignments.unique_by(|it| it.0).collect(),
        }
    }

    /// The hint with a sender in the place of some of the processes that it is about.
    pub fn analogues(&self, hint: &Hint) -> impl Iterator<Item = Hint> + use<> {
        let role = hint.role;
        let formulas = self.said_of_senders(&hint.formula, role.speaks_of_value().into());
        formulas.into_iter().map(move |it| Hint::new(role, it))
    }

    /// `local` is the first that is free.
    fn said_of_senders(&self, formula: &Expr, local: usize) -> Vec<Expr> {
        match &formula.kind {
            ExprKind::Implies(premise, rest) => {
                let variants = self.said_of_senders(rest, local).into_iter();
                variants.map(|it| (**premise).clone().implies(it)).collect()
            }
            ExprKind::Fold(fold) if fold.op == FoldOp::Forall && fold.domain == Domain::Procs => {
                let Some(body) = &fold.body else {
                    return Vec::new();
                };
                let inner = self.said_of_senders(body, local + 1);
                let bodies = [body].into_iter().chain(&inner);
                let own = bodies.filter_map(|it| self.of_sender(it, local));
                let all = own.chain(inner.iter().cloned());
                all.map(|it| it.over_procs(FoldOp::Forall, &fold.name))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// That each number which is sent exceeds, or is at least, what any process has of its kind. Local
    /// 0 is v.
    pub(super) fn freshness(&self) -> Vec<Expr> {
        let is_number = |it: &&(usize, &Expr)| it.1.ty.base == Base::Int && !it.1.ty.optional;
        let mut found = Vec::new();
        for (var, _) in self.assignments.iter().filter(is_number) {
            let [sent, held] = [1, 2].map(|local| self.algorithm.slot_of(local, Slot::Var(*var)));
            for relation in [Relation::Less, Relation::LessOrEqual] {
                let is_fresh = held.clone().compared(relation, sent.clone());
                let of_sender = self.of_sender(&is_fresh.over_procs(FoldOp::Forall, "q"), 1);
                found.extend(of_sender.map(|it| it.over_procs(FoldOp::Forall, "p")));
            }
        }
        found
    }

    /// `None` if it reads no field.
    fn of_sender(&self, body: &Expr, local: usize) -> Option<Expr> {
        let (mut said, mut reads_field) = (body.clone(), false);
        let mut pending = vec![&mut said];
        while let Some(part) = pending.pop() {
            match &part.kind {
                ExprKind::Field { field, .. } => {
                    *part = self.round.fields()[*field].value.for_process(local)?;
                    reads_field = true;
                }
                ExprKind::Of(who, Slot::Var(var)) if who.kind == ExprKind::Local(local) => {
                    if let Some((_, value)) = self.assignments.iter().find(|it| it.0 == *var) {
                        *part = (*value).clone();
                        pending.push(part);
                    }
                }
                _ => pending.extend(part.children_mut()),
            }
        }
        said.rewrite(&mut |part| {
            if let ExprKind::Compare(Relation::Equal, left, right) = &part.kind {
                *part = as_sent(left).clone().equals(as_sent(right).clone());
            }
        });
        let stops = [
            self.algorithm.waits().then_some(Slot::Blocked),
            self.algorithm.faults.crash.as_ref().map(|_| Slot::Crashed),
        ];
        let stops = stops.into_iter().flatten();
        let is_up = stops.map(|slot| self.algorithm.slot_of(local, slot).complement());
        reads_field.then(|| provided(is_up.chain(sends(self.round, local)).collect(), said))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Role;
    use crate::lang::{Source, load, print};

    #[test]
    fn a_hint_is_said_of_each_choice_of_senders_and_reads_as_if_written() {
        let text = "algorithm A
            var ballot: int := 0  var offer: value? := none
            var stamp: int := 0  var x: value := input
            round accept {
              send (ballot, offer) to all when offer != none
              if some m in inbox { stamp := m.ballot; x := m.offer }
            }
            property one: forall p, q in procs: p.stamp = q.stamp => p.x = q.x";
        let algorithm = load(Source::new("a", text)).unwrap_or_else(|errors| panic!("{errors}"));
        let hint = Hint::new(Role::Invariant, algorithm.properties[0].formula.clone());
        let analogues = Copies::of(&algorithm, &algorithm.rounds[0]).analogues(&hint);
        let texts = analogues.map(|it| print::expression(&algorithm, &it.formula, &[]));
        assert_eq!(
            texts.collect_vec(),
            [
                "p.offer != none and p.ballot = q.stamp => p.offer = q.x",
                "p.offer != none and q.offer != none and p.ballot = q.ballot => p.offer = q.offer",
                "q.offer != none and p.stamp = q.ballot => p.x = q.offer",
            ]
            .map(|it| format!("forall p, q in procs: {it}"))
        );
    }
}
