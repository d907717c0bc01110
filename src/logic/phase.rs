//! One phase, run symbolically for the process `Var(0)`.
//!
//! The walk goes on past a `defined` error with arbitrary contents. Up to the first error it is
//! exact, so a phase without faults is exact throughout.

use super::expr::Scope;
use super::{Encoder, Placed, Sharing, State, Value};
use crate::lang::{Coordinator, Domain, Expr, Int, Round, SendRule, Site, Span, Stmt, StmtKind};
use crate::logic::{FALSE, Meaning, Sort, TRUE, Term};

/// What the network chooses in one phase. Relations go from receiver `Var(0)` to sender `Var(1)`.
#[derive(Clone, Debug)]
pub(crate) struct Environment {
    pub coord: Term,
    /// By round.
    pub heard: Vec<Term>,
    /// By round: the message is not corrupted if it is heard.
    pub intact: Vec<Term>,
    /// The file's assumptions hold.
    pub assumed: Term,
}

#[derive(Clone, Debug)]
pub(crate) struct Phase {
    pub before: State,
    pub after: State,
    /// The states between its rounds.
    pub interludes: Vec<State>,
    pub environment: Environment,
    /// One for each `decide` in the text.
    pub decisions: Vec<Decision>,
    /// Where `Var(0)` meets a `defined` error.
    pub faults: Vec<Placed>,
    /// Some process meets one.
    pub fails: Term,
    pub(super) choices: Vec<RoundChoices>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Decision {
    /// `Var(0)` reaches the statement.
    pub happens: Term,
    pub value: Term,
    /// An error has ended the run before it gets there.
    pub forestalled: Term,
    pub round: usize,
    pub span: Span,
}

/// The choices within one round, for reading a run out of a model.
#[derive(Clone, Debug, Default)]
pub(super) struct RoundChoices {
    pub corrupted_fields: Vec<Value>,
    pub picks: Vec<(Site, Term)>,
    pub suspicions: Vec<(Site, Term)>,
}

/// The messages of a round, from receiver `Var(0)` to sender `Var(1)`.
pub(super) struct Inbox {
    pub contains: Term,
    pub fields: Vec<Value>,
}

impl Encoder<'_> {
    /// A rotating coordinator is encoded as a shared one; see [`Self::rotation`].
    pub fn environment(&mut self, state: &State, sharing: &Sharing) -> Environment {
        let algorithm = self.algorithm;
        let coord = match algorithm.coordinator {
            Some(Coordinator::Any) if !sharing.has_one_coordinator => {
                self.terms.fresh("coord", 1, Sort::Proc)
            }
            Some(_) => self.terms.fresh("coord", 0, Sort::Proc),
            None => self.nobody,
        };
        let (terms, mut heard, mut intact) = (&mut self.terms, Vec::new(), Vec::new());
        for (index, round) in algorithm.rounds.iter().enumerate() {
            let label = format!("heard_{}", round.name);
            heard.push(match heard.get(sharing.leaders[index]) {
                Some(&earlier) => earlier,
                None if sharing.is_uniform[index] => {
                    let (by_all, sender) = (terms.fresh(&label, 1, Sort::Bool), terms.var(1));
                    terms.substitute(by_all, &[sender])
                }
                None => terms.fresh(&label, 2, Sort::Bool),
            });
            intact.push(if algorithm.corruptible {
                terms.fresh(&format!("intact_{}", round.name), 2, Sort::Bool)
            } else {
                TRUE
            });
        }
        let mut environment = Environment {
            coord,
            heard,
            intact,
            assumed: TRUE,
        };
        let assumptions = algorithm.assumptions.iter();
        let assumed: Vec<Term> = assumptions
            .map(|formula| self.holds(formula, state.under(&environment)))
            .collect();
        environment.assumed = self.terms.and(assumed);
        environment
    }

    /// Among exactly `n` processes, the coordinator of `phase` is the one whose turn it is.
    pub fn rotation(&mut self, phase: &Phase, n: usize) -> Term {
        if self.algorithm.coordinator != Some(Coordinator::Rotating) {
            return TRUE;
        }
        let terms = &mut self.terms;
        let elapsed = terms.offset(phase.before.phase, -1);
        let turn = terms.modulo(elapsed, &Int::from(n));
        let cases: Vec<Term> = (0..n)
            .map(|index| {
                let (number, process) = (terms.int(index), terms.process(index));
                let due = terms.equal(turn, number);
                let leads = terms.equal(phase.environment.coord, process);
                terms.implies(due, leads)
            })
            .collect();
        terms.and(cases)
    }

    pub fn phase(&mut self, before: &State) -> Phase {
        self.phase_with(before, &Sharing::none(self.algorithm))
    }

    pub fn phase_with(&mut self, before: &State, sharing: &Sharing) -> Phase {
        let mut phase = Phase {
            before: before.clone(),
            after: before.clone(),
            interludes: Vec::new(),
            environment: self.environment(before, sharing),
            decisions: Vec::new(),
            faults: Vec::new(),
            fails: FALSE,
            choices: Vec::new(),
        };
        for (index, round) in self.algorithm.rounds.iter().enumerate() {
            phase
                .interludes
                .extend((index > 0).then(|| phase.after.clone()));
            let running = self.terms.not(phase.after.blocked);
            phase.choices.push(RoundChoices::default());
            let walk = Walk {
                encoder: self,
                phase: &mut phase,
                index,
                inbox: None,
                locals: Vec::new(),
                path: TRUE,
                running,
                failed: FALSE,
                stops: Vec::new(),
            };
            walk.round(round);
        }
        phase.after.phase = self.terms.offset(before.phase, 1);
        phase
    }
}

/// The walk through one round. `phase.after` is the state of a process that has not blocked.
struct Walk<'w, 'a> {
    encoder: &'w mut Encoder<'a>,
    phase: &'w mut Phase,
    index: usize,
    inbox: Option<Inbox>,
    locals: Vec<Value>,
    /// The branches around the current statement are taken.
    path: Term,
    running: Term,
    /// The process has met an error that `phase.fails` does not cover yet.
    failed: Term,
    /// Each way to block, with the state that it leaves.
    stops: Vec<(Term, State)>,
}

impl Walk<'_, '_> {
    fn round(mut self, round: &Round) {
        let start = self.phase.after.clone();
        self.stops.push((start.blocked, start));
        self.inbox = Some(self.exchange(round.send.as_ref()));
        self.settle_faults();
        self.block(&round.body);
        self.settle_faults();
        for (stops, state) in std::mem::take(&mut self.stops).into_iter().rev() {
            self.merge(stops, &state);
        }
        let (algorithm, terms) = (self.encoder.algorithm, &mut self.encoder.terms);
        let after = &mut self.phase.after;
        let label = |name: &str| format!("{name}_after_{}", round.name);
        for (value, var) in after.vars.iter_mut().zip(&algorithm.vars) {
            *value = value.map(|term| terms.define(&label(&var.name), term));
        }
        after.decision = after
            .decision
            .map(|term| terms.define(&label("decision"), term));
        let blocked = terms.not(self.running);
        after.blocked = terms.define(&label("blocked"), blocked);
    }

    fn exchange(&mut self, send: Option<&SendRule>) -> Inbox {
        let environment = &self.phase.environment;
        let (heard, intact) = (
            environment.heard[self.index],
            environment.intact[self.index],
        );
        let (receiver, sender) = (self.encoder.terms.var(0), self.encoder.terms.var(1));
        let mut arrives = FALSE;
        let mut fields = Vec::new();
        if let Some(send) = send {
            self.path = send
                .when
                .as_ref()
                .map_or(TRUE, |when| self.evaluate(when).content);
            let sends = self.reached();
            arrives = self.encoder.terms.substitute(sends, &[sender]);
            if let Some(target) = &send.target {
                let target = self.evaluate(target).content;
                let terms = &mut self.encoder.terms;
                let target = terms.substitute(target, &[sender]);
                let addressed = terms.equal(target, receiver);
                arrives = terms.and([arrives, addressed]);
            }
            for field in &send.fields {
                let sent = self.evaluate(&field.value);
                let mut received = sent.map(|term| self.encoder.terms.substitute(term, &[sender]));
                if self.encoder.algorithm.corruptible {
                    let label = format!("corrupted_{}", field.name);
                    let corrupted = self.encoder.fresh_value(&label, 2, field.value.ty);
                    self.phase.choices[self.index]
                        .corrupted_fields
                        .push(corrupted);
                    let terms = &mut self.encoder.terms;
                    received = Value::select(terms, intact, received, corrupted)
                        .map(|term| terms.define(&format!("received_{}", field.name), term));
                }
                fields.push(received);
            }
            self.path = TRUE;
        }
        let something_arrives = self.encoder.terms.implies(intact, arrives);
        Inbox {
            contains: self.encoder.terms.and([heard, something_arrives]),
            fields,
        }
    }

    fn block(&mut self, statements: &[Stmt]) {
        let visible = self.locals.len();
        for statement in statements {
            self.statement(statement);
        }
        self.locals.truncate(visible);
    }

    fn statement(&mut self, statement: &Stmt) {
        match &statement.kind {
            StmtKind::Assign { var, value } => {
                let label = &self.encoder.algorithm.vars[*var].name;
                self.phase.after.vars[*var] = self.evaluate_as(label, value);
            }
            StmtKind::Let { name, value } => {
                let value = self.evaluate_as(name, value);
                self.locals.push(value);
            }
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                let test = self.evaluate_as("test", condition).content;
                self.branch(test, |walk| walk.block(then), |walk| walk.block(otherwise));
            }
            StmtKind::IfSome {
                site,
                name,
                condition,
                then,
                otherwise,
            } => {
                let member =
                    self.in_scope(|scope| scope.members(&Domain::Inbox, condition.as_ref()));
                let terms = &mut self.encoder.terms;
                let message = terms.pick(name, 1, member);
                let qualifies = terms.define("qualifies", member);
                let found = terms.instantiate(qualifies, 1, message);
                // Where the condition names the sender, nothing is chosen.
                if terms.sole_candidate(1, member).is_none() {
                    self.phase.choices[self.index].picks.push((*site, message));
                }
                let with_message = |walk: &mut Self| {
                    walk.locals.push(Value::plain(message));
                    walk.block(then);
                    walk.locals.pop();
                };
                self.branch(found, with_message, |walk| walk.block(otherwise));
            }
            StmtKind::Either { site, branches } => {
                let range = Meaning::Free(Some((Int::ZERO, Int::from(branches.len() - 1))));
                let choice = self.encoder.terms.declare("either", 1, Sort::Int, range);
                let choice = self.encoder.terms.apply_to_vars(choice);
                self.phase.choices[self.index].picks.push((*site, choice));
                self.either(choice, 0, branches);
            }
            StmtKind::Decide(value) => {
                let value = self.evaluate_as("decided", value).content;
                let happens = self.reached();
                let forestalled = self.encoder.terms.or([self.phase.fails, self.failed]);
                self.phase.decisions.push(Decision {
                    happens,
                    value,
                    forestalled,
                    round: self.index,
                    span: statement.span,
                });
                self.phase.after.decision = Value::plain(value);
            }
            StmtKind::Wait(condition) => {
                let passes = self.evaluate(condition).content;
                let reached = self.reached();
                let terms = &mut self.encoder.terms;
                let stops = terms.and_not(reached, passes);
                let stops = terms.abbreviate("blocks", stops);
                let goes_on = terms.implies(self.path, passes);
                let running = terms.and([self.running, goes_on]);
                self.running = terms.abbreviate("running", running);
                self.stops.push((stops, self.phase.after.clone()));
            }
        }
    }

    /// `choice` is among the numbers of `branches`, which start at `first`.
    fn either(&mut self, choice: Term, first: usize, branches: &[Vec<Stmt>]) {
        if let [only] = branches {
            return self.block(only);
        }
        let (low, high) = branches.split_at(branches.len() / 2);
        let middle = first + low.len();
        let bound = self.encoder.terms.int(middle);
        let is_low = self.encoder.terms.less(choice, bound);
        self.branch(
            is_low,
            |walk| walk.either(choice, first, low),
            |walk| walk.either(choice, middle, high),
        );
    }

    fn branch(
        &mut self,
        test: Term,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let (path, start) = (self.path, self.phase.after.clone());
        self.path = self.encoder.terms.and([path, test]);
        then(self);
        let taken = std::mem::replace(&mut self.phase.after, start);
        self.path = self.encoder.terms.and_not(path, test);
        otherwise(self);
        self.path = path;
        self.merge(test, &taken);
    }

    /// Makes the variables those of `other` where `test` holds.
    fn merge(&mut self, test: Term, other: &State) {
        let (algorithm, terms) = (self.encoder.algorithm, &mut self.encoder.terms);
        let mut merge = |label: &str, own: &mut Value, other: Value| {
            if *own != other {
                *own = Value::select(terms, test, other, *own)
                    .map(|term| terms.abbreviate(label, term));
            }
        };
        let state = &mut self.phase.after;
        for ((own, other), var) in state.vars.iter_mut().zip(&other.vars).zip(&algorithm.vars) {
            merge(&var.name, own, *other);
        }
        merge("decision", &mut state.decision, other.decision);
    }

    fn reached(&mut self) -> Term {
        self.encoder.terms.and([self.running, self.path])
    }

    fn evaluate(&mut self, expr: &Expr) -> Value {
        self.in_scope(|scope| scope.value(expr))
    }

    /// Large values get a name, so that a chain of statements stays linear.
    fn evaluate_as(&mut self, label: &str, expr: &Expr) -> Value {
        self.evaluate(expr)
            .map(|term| self.encoder.terms.abbreviate(label, term))
    }

    fn in_scope<T>(&mut self, evaluate: impl FnOnce(&mut Scope<'_, '_>) -> T) -> T {
        let moment = self.phase.after.under(&self.phase.environment);
        let mut scope = Scope::in_process(self.encoder, moment, self.inbox.as_ref());
        scope.locals = std::mem::take(&mut self.locals);
        let result = evaluate(&mut scope);
        let Scope {
            locals,
            faults,
            suspicions,
            ..
        } = scope;
        self.locals = locals;
        self.phase.choices[self.index].suspicions.extend(suspicions);
        for Placed { term, span } in faults {
            let reached = self.reached();
            let terms = &mut self.encoder.terms;
            let term = terms.and([reached, term]);
            let failed = terms.or([self.failed, term]);
            self.failed = terms.abbreviate("failed", failed);
            self.phase.faults.push(Placed { term, span });
        }
        result
    }

    /// From here on, an error that any process has met ends the run for all.
    fn settle_faults(&mut self) {
        let terms = &mut self.encoder.terms;
        let someone_failed = terms.exists(0, std::mem::replace(&mut self.failed, FALSE));
        self.phase.fails = terms.or([self.phase.fails, someone_failed]);
    }
}
