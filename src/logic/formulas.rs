//! Whole formulas as terms.

use super::expr::Scope;
use super::value::Value;
use super::{Encoder, Moment, N, Placed, Term};
use crate::lang::{Domain, Expr, ExprKind, FoldOp};

impl Encoder<'_> {
    /// The conjuncts of the parameter conditions.
    pub fn conditions(&mut self) -> Vec<Placed> {
        let one = self.terms.int(1);
        let (state, nobody) = (self.stateless(one), self.nobody);
        let conditions = self.algorithm.param_conditions.iter();
        conditions
            .flat_map(|condition| self.conjuncts(condition, state.moment(), nobody))
            .collect()
    }

    /// `n`, the parameters and the sets of faulty processes are admissible.
    pub fn admissible(&mut self) -> Term {
        let one = self.terms.int(1);
        let mut facts = vec![self.terms.at_most(one, N)];
        let state = self.stateless(one);
        for condition in &self.algorithm.param_conditions {
            facts.push(self.holds(condition, state.moment()));
        }
        let faults = &self.algorithm.faults;
        for (bound, set) in [
            (&faults.byzantine, self.byzantine),
            (&faults.crash, self.may_crash),
        ] {
            if let Some(bound) = bound {
                let (size, most) = (self.terms.size(0, set), self.most(bound, state.moment()));
                facts.push(self.terms.at_most(size, most));
            }
        }
        self.terms.and(facts)
    }

    /// The formula is defined and true.
    pub fn holds(&mut self, formula: &Expr, moment: Moment<'_>) -> Term {
        Scope::in_formula(self, moment).holds(formula)
    }

    /// The conditions under which the formula is undefined.
    pub fn faults(&mut self, formula: &Expr, moment: Moment<'_>) -> Vec<Placed> {
        let mut scope = Scope::in_formula(self, moment);
        scope.value(formula);
        scope.faults
    }

    /// The formula holds if and only if all of these hold whoever `culprit` is.
    pub fn conjuncts(&mut self, formula: &Expr, moment: Moment<'_>, culprit: Term) -> Vec<Placed> {
        let mut found = Vec::new();
        let mut pending = vec![(formula, false)];
        while let Some((part, is_bound)) = pending.pop() {
            match &part.kind {
                ExprKind::And(parts) => {
                    pending.extend(parts.iter().rev().map(|part| (part, is_bound)))
                }
                ExprKind::Fold(fold)
                    if !is_bound
                        && fold.op == FoldOp::Forall
                        && matches!(fold.domain, Domain::Procs) =>
                {
                    pending.extend(fold.body.iter().map(|body| (body, true)));
                }
                _ => {
                    let mut scope = Scope::in_formula(self, moment);
                    scope
                        .locals
                        .extend(is_bound.then_some(Value::plain(culprit)));
                    found.push(Placed {
                        term: scope.holds(part),
                        span: part.span,
                    });
                }
            }
        }
        found
    }

    /// The value of a bound on the faulty processes, which is never below zero.
    fn most(&mut self, bound: &Expr, moment: Moment<'_>) -> Term {
        let mut scope = Scope::in_formula(self, moment);
        let value = scope.value(bound).content;
        let faults = scope.faults;
        let undefined = self.terms.or(faults.iter().map(|fault| fault.term));
        let zero = self.terms.int(0);
        let most = self.terms.max(value, zero);
        self.terms.ite(undefined, zero, most)
    }
}
