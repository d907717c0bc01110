//! The states from which an obligation or a run starts.

use itertools::Itertools;

use super::expr::Scope;
use super::value::Value;
use super::{Encoder, FALSE, Placed, Sort, State, Term};
use crate::lang::{Base, StmtKind, Type};

impl Encoder<'_> {
    /// The initial state, and where the initialisers of `Var(0)` are undefined.
    pub fn initial(&mut self) -> (State, Vec<Placed>) {
        let first = self.terms.int(1);
        let mut state = self.stateless(first);
        let mut faults = Vec::new();
        for var in &self.algorithm.vars {
            let mut scope = Scope::in_process(self, state.moment(), None);
            let value = scope.value(&var.init);
            faults.extend(scope.faults);
            state.vars.push(value);
        }
        for kind in 0..self.contents.len() {
            state.certificates.push(vec![self.handled(kind, FALSE)]);
        }
        (state, faults)
    }

    /// What `assume initially` says of the state and the faults that [`Self::initial`] gives.
    pub fn assumed_initially(&mut self, initial: &State, faults: &[Placed]) -> Vec<Term> {
        let mut facts = Vec::new();
        for condition in &self.algorithm.initially {
            let mut ways = vec![self.holds(condition, initial.moment())];
            // An undefined initial value has arbitrary contents, which must not rule the error out.
            if condition.reads_variables() {
                let fails = self.terms.or(faults.iter().map(|fault| fault.term));
                ways.push(self.terms.exists(0, fails));
            }
            facts.push(self.terms.or(ways));
        }
        facts
    }

    /// Any state with what holds of every algorithm: a variable that is never assigned, or is a
    /// Byzantine process's, has its initial value; only those that may have crashed; and
    /// certificates are of earlier phases. The caller must add that its phase is at least 1.
    pub fn arbitrary(&mut self) -> State {
        let phase = self.terms.fresh("phase", 0, Sort::Int);
        let mut state = self.stateless(phase);
        state.vars = self.initial().0.vars;
        for kind in 0..self.contents.len() {
            let earlier = self.made_before(kind, phase);
            state.certificates.push(vec![earlier]);
        }
        let statements = self.algorithm.statements().into_iter();
        let assigned = statements.filter_map(|statement| match statement.kind {
            StmtKind::Assign { var, .. } => Some(var),
            _ => None,
        });
        for index in assigned.sorted().dedup() {
            let var = &self.algorithm.vars[index];
            let any = match var.ty.base {
                // Only corruption lets a process hold a certificate that does not exist.
                Base::Certificate(kind) if var.ty.optional && !self.algorithm.corruptible => {
                    let sources = &state.certificates[kind];
                    self.existing(&var.name, 1, true, sources).0
                }
                _ => self.fresh_value(&var.name, &[Sort::Proc], var.ty),
            };
            state.vars[index] = self.unless_byzantine(&state.vars[index], any);
        }
        if self.algorithm.decides() {
            let any = self.fresh_value("decision", &[Sort::Proc], Type::optional(Base::Value));
            state.decision = self.unless_byzantine(&state.decision, any);
        }
        if self.algorithm.waits() {
            let any = self.terms.fresh("blocked", 1, Sort::Bool);
            state.blocked = self.terms.and_not(any, self.byzantine);
        }
        if self.may_crash != FALSE {
            let any = self.terms.fresh("crashed", 1, Sort::Bool);
            state.crashed = self.terms.and([self.may_crash, any]);
        }
        state
    }

    fn unless_byzantine(&mut self, initial: &Value, any: Value) -> Value {
        Value::select(&mut self.terms, self.byzantine, initial, &any)
    }
}
