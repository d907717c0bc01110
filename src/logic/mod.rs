//! The model as terms: one symbolic walk of a phase, and the two ways to give its terms to a
//! solver, grounded over a few processes or with instances of axioms that hold for all.

pub(crate) mod counts;
mod decode;
mod expr;
mod ground;
mod phase;
mod sharing;
mod term;

pub(crate) use decode::{Census, Decoder};
pub(crate) use ground::{Abandoned, Grounding, Sizes, Universe};
pub(crate) use phase::{Environment, Phase};
pub(crate) use sharing::Sharing;
pub(crate) use term::*;

use itertools::Itertools;

use crate::lang::{Algorithm, Base, Domain, Expr, ExprKind, FoldOp, Int, Span, StmtKind, Type};
use expr::Scope;

/// A value of the language. `content` means nothing unless it is `present`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Value {
    pub present: Term,
    pub content: Term,
}

/// The state of the process `Var(0)` at the start of a phase or a round.
#[derive(Clone, Debug)]
pub(crate) struct State {
    pub phase: Term,
    pub vars: Vec<Value>,
    pub decision: Value,
    pub blocked: Term,
}

/// A condition, with the place in the source that it is about.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub term: Term,
    pub span: Span,
}

/// What a formula may mention besides `n` and the parameters.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub state: &'a State,
    /// For an assumption or a good phase.
    pub environment: Option<&'a Environment>,
    /// For a lock.
    pub locked: Option<Term>,
}

#[derive(Clone)]
pub(crate) struct Encoder<'a> {
    pub algorithm: &'a Algorithm,
    pub terms: Terms,
    pub params: Vec<Term>,
    /// The input of `Var(0)`.
    pub input: Term,
    /// The content of a `proc?` that is `none`.
    nobody: Term,
}

impl Value {
    pub fn plain(content: Term) -> Self {
        Self {
            present: TRUE,
            content,
        }
    }

    fn map(self, mut change: impl FnMut(Term) -> Term) -> Self {
        Self {
            present: change(self.present),
            content: change(self.content),
        }
    }

    fn select(terms: &mut Terms, test: Term, then: Self, otherwise: Self) -> Self {
        let content = match (then.present, otherwise.present) {
            (FALSE, _) => otherwise.content,
            (_, FALSE) => then.content,
            _ => terms.ite(test, then.content, otherwise.content),
        };
        // A proof names processes, so each must be an application.
        let content = match terms.node(content) {
            Node::Ite(..) if terms.sort(content) == Sort::Proc => terms.define("process", content),
            _ => content,
        };
        Self {
            present: terms.ite(test, then.present, otherwise.present),
            content,
        }
    }

    pub fn equals(self, terms: &mut Terms, other: Self) -> Term {
        let same_presence = terms.equal(self.present, other.present);
        let same_content = terms.equal(self.content, other.content);
        let both = terms.and([self.present, other.present]);
        if self.present == TRUE || other.present == TRUE {
            return terms.and([both, same_content]);
        }
        let agree = terms.implies(both, same_content);
        terms.and([same_presence, agree])
    }
}

impl State {
    /// The terms of `Var(0)`'s variables.
    pub fn parts(&self) -> impl Iterator<Item = Term> {
        let values = self.vars.iter().chain([&self.decision]);
        let parts = values.flat_map(|value| [value.present, value.content]);
        parts.chain([self.blocked])
    }

    pub fn moment(&self) -> Moment<'_> {
        Moment {
            state: self,
            environment: None,
            locked: None,
        }
    }

    pub fn locking(&self, value: Term) -> Moment<'_> {
        Moment {
            locked: Some(value),
            ..self.moment()
        }
    }

    pub fn under<'a>(&'a self, environment: &'a Environment) -> Moment<'a> {
        Moment {
            environment: Some(environment),
            ..self.moment()
        }
    }
}

impl<'a> Encoder<'a> {
    /// A parameter that is `None` stays symbolic.
    pub fn new(algorithm: &'a Algorithm, params: &[Option<Int>]) -> Self {
        let mut terms = Terms::new();
        let params = algorithm.params.iter().zip(params);
        let params = params
            .map(|(name, value)| match value {
                Some(value) => terms.int(value.clone()),
                None => terms.fresh(name, 0, Sort::Int),
            })
            .collect();
        let input = terms.declare(
            "input",
            1,
            Sort::Int,
            Meaning::Free(algorithm.inputs.clone()),
        );
        let input = terms.apply_to_vars(input);
        let nobody = terms.fresh("nobody", 0, Sort::Proc);
        Self {
            algorithm,
            terms,
            params,
            input,
            nobody,
        }
    }

    /// The conjuncts of the parameter conditions.
    pub fn conditions(&mut self) -> Vec<Placed> {
        let one = self.terms.int(1);
        let (state, nobody) = (self.stateless(one), self.nobody);
        let conditions = self.algorithm.param_conditions.iter();
        conditions
            .flat_map(|condition| self.conjuncts(condition, state.moment(), nobody))
            .collect()
    }

    /// `n` and the parameters are admissible.
    pub fn admissible(&mut self) -> Term {
        let one = self.terms.int(1);
        let mut facts = vec![self.terms.at_most(one, N)];
        let state = self.stateless(one);
        for condition in &self.algorithm.param_conditions {
            facts.push(self.holds(condition, state.moment()));
        }
        self.terms.and(facts)
    }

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
        (state, faults)
    }

    /// Any state in which the variables that no statement assigns have their initial values.
    /// The caller must add that its phase is at least 1.
    pub fn arbitrary(&mut self) -> State {
        let phase = self.terms.fresh("phase", 0, Sort::Int);
        let mut state = self.stateless(phase);
        state.vars = self.initial().0.vars;
        let statements = self.algorithm.statements().into_iter();
        let assigned = statements.filter_map(|statement| match statement.kind {
            StmtKind::Assign { var, .. } => Some(var),
            _ => None,
        });
        for index in assigned.sorted().dedup() {
            let var = &self.algorithm.vars[index];
            state.vars[index] = self.fresh_value(&var.name, 1, var.ty);
        }
        if self.algorithm.decides() {
            state.decision = self.fresh_value("decision", 1, Type::optional(Base::Value));
        }
        if self.algorithm.waits() {
            state.blocked = self.terms.fresh("blocked", 1, Sort::Bool);
        }
        state
    }

    /// A state for formulas that mention no variable.
    pub fn stateless(&mut self, phase: Term) -> State {
        State {
            phase,
            vars: Vec::new(),
            decision: self.none(Base::Value),
            blocked: FALSE,
        }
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

    fn none(&mut self, base: Base) -> Value {
        let content = match sort_of(base) {
            Sort::Bool => FALSE,
            Sort::Int => self.terms.int(0),
            Sort::Proc => self.nobody,
        };
        Value {
            present: FALSE,
            content,
        }
    }

    /// Any value of the type, anew for each of `arity` processes.
    fn fresh_value(&mut self, label: &str, arity: usize, ty: Type) -> Value {
        let range = match ty.base {
            Base::Enum(index) => Some((
                Int::ZERO,
                Int::from(self.algorithm.enums[index].constants.len() - 1),
            )),
            _ => None,
        };
        let content = self
            .terms
            .declare(label, arity, sort_of(ty.base), Meaning::Free(range));
        let present = if ty.optional {
            self.terms.fresh(&format!("has_{label}"), arity, Sort::Bool)
        } else {
            TRUE
        };
        Value {
            present,
            content: self.terms.apply_to_vars(content),
        }
    }
}

fn sort_of(base: Base) -> Sort {
    match base {
        Base::Bool => Sort::Bool,
        Base::Int | Base::Value | Base::Enum(_) => Sort::Int,
        Base::Proc => Sort::Proc,
        Base::Certificate(_) => unreachable!("refused as unsupported"),
    }
}
