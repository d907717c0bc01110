//! One phase, run symbolically for the process `Var(0)`.
//!
//! The walk goes on past a `defined` error with arbitrary contents. Up to the first error it is
//! exact, so a phase without faults is exact throughout.

use super::expr::Scope;
use super::state::{Environment, Inbox};
use super::value::Value;
use super::{Encoder, FALSE, Meaning, Placed, Sharing, Sort, State, TRUE, Term};
use crate::lang::{Base, Domain, Expr, Field, Int, Round, SendRule, Site, Span, Stmt, StmtKind};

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
#[derive(Clone, Debug)]
pub(super) struct RoundChoices {
    /// `Var(0)` crashes in it.
    pub crashes: Term,
    /// `Var(0)` runs its statements.
    pub runs: Term,
    /// `Var(1)` crashes in it, and `Var(0)` misses the message.
    pub missed: Term,
    /// What `Var(0)` gets from `Var(1)` if that is corrupted or a lie.
    pub forged_fields: Vec<Value>,
    pub picks: Vec<(Site, Term)>,
    pub values: Vec<(Site, Term)>,
    pub suspicions: Vec<(Site, Term)>,
}

impl Encoder<'_> {
    pub fn phase(&mut self, before: &State) -> Phase {
        self.phase_with(before, &Sharing::assumed(self.algorithm))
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
            let walk = Walk {
                encoder: self,
                phase: &mut phase,
                index,
                is_consistent: sharing.is_consistent[index],
                inbox: None,
                locals: Vec::new(),
                path: TRUE,
                running,
                failed: FALSE,
                stops: Vec::new(),
            };
            walk.round(round);
        }
        let of_inboxes = self.assumptions(true, before.under(&phase.environment));
        phase.environment.assumed = self.terms.and([phase.environment.assumed, of_inboxes]);
        phase.after.phase = self.terms.offset(before.phase, 1);
        phase
    }
}

/// The walk through one round. `phase.after` is the state of a process that has not blocked.
struct Walk<'w, 'a> {
    encoder: &'w mut Encoder<'a>,
    phase: &'w mut Phase,
    index: usize,
    /// The caller will assume that the round is consistent.
    is_consistent: bool,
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
        let (start, byzantine) = (self.phase.after.clone(), self.encoder.byzantine);
        let crashes = self.crashes(round);
        let terms = &mut self.encoder.terms;
        let crashed = terms.or([start.crashed, crashes]);
        let crashed = terms.define(&format!("crashed_after_{}", round.name), crashed);
        let (is_silent, is_idle) = (
            terms.or([start.crashed, byzantine]),
            terms.or([crashed, byzantine]),
        );
        let runs = terms.and_not(self.running, is_idle);
        self.phase.choices.push(RoundChoices {
            crashes,
            runs,
            missed: FALSE,
            forged_fields: Vec::new(),
            picks: Vec::new(),
            values: Vec::new(),
            suspicions: Vec::new(),
        });
        self.stops.push((terms.or([start.blocked, is_idle]), start));
        self.path = terms.not(is_silent);
        let inbox = self.exchange(round.send.as_ref());
        self.settle_faults();
        self.inbox = Some(self.compare_inboxes(inbox));
        self.path = self.encoder.terms.not(is_idle);
        self.block(&round.body);
        self.settle_faults();
        for (stops, state) in std::mem::take(&mut self.stops).into_iter().rev() {
            self.merge(stops, &state);
        }
        let (algorithm, terms) = (self.encoder.algorithm, &mut self.encoder.terms);
        let after = &mut self.phase.after;
        let label = |name: &str| format!("{name}_after_{}", round.name);
        for (value, var) in after.vars.iter_mut().zip(&algorithm.vars) {
            *value = value.map(&mut |term| terms.define(&label(&var.name), term));
        }
        after.decision = after
            .decision
            .map(&mut |term| terms.define(&label("decision"), term));
        after.crashed = crashed;
        let blocked = terms.not(self.running);
        after.blocked = terms.define(&label("blocked"), blocked);
    }

    /// `Var(0)` crashes in this round.
    fn crashes(&mut self, round: &Round) -> Term {
        let Encoder {
            terms, may_crash, ..
        } = &mut *self.encoder;
        if *may_crash == FALSE {
            return FALSE;
        }
        let now = terms.fresh(&format!("crashes_in_{}", round.name), 1, Sort::Bool);
        let is_up = terms.not(self.phase.after.crashed);
        terms.and([*may_crash, now, is_up])
    }

    fn exchange(&mut self, send: Option<&SendRule>) -> Inbox {
        let environment = &self.phase.environment;
        let (mut heard, intact) = (
            environment.heard[self.index],
            environment.intact[self.index],
        );
        let terms = &mut self.encoder.terms;
        let (receiver, sender) = (terms.var(0), terms.var(1));
        let lies = terms.substitute(self.encoder.byzantine, &[sender]);
        let is_genuine = terms.and_not(intact, lies);
        let choices = &mut self.phase.choices[self.index];
        if choices.crashes != FALSE {
            let parts = [
                terms.substitute(choices.crashes, &[sender]),
                terms.fresh("missed", 2, Sort::Bool),
            ];
            choices.missed = terms.and(parts);
            heard = terms.and_not(heard, choices.missed);
        }
        let mut arrives = FALSE;
        let mut fields = Vec::new();
        if let Some(send) = send {
            let when = send.when.as_ref();
            let when = when.map_or(TRUE, |when| self.evaluate(when).content);
            self.path = self.encoder.terms.and([self.path, when]);
            let sends = self.reached();
            arrives = self.encoder.terms.substitute(sends, &[sender]);
            if let Some(target) = &send.target {
                let target = self.evaluate(target).content;
                let terms = &mut self.encoder.terms;
                let target = terms.substitute(target, &[sender]);
                let addressed = terms.equal(target, receiver);
                arrives = terms.and([arrives, addressed]);
            }
            let mut message = Value::plain(self.phase.after.phase);
            for field in &send.fields {
                let sent = self.evaluate(&field.value);
                let mut received = sent.substitute(&mut self.encoder.terms, &[sender]);
                if is_genuine != TRUE {
                    let forged = self.forged(field);
                    let terms = &mut self.encoder.terms;
                    received = Value::select(terms, is_genuine, &received, &forged)
                        .map(&mut |term| terms.define(&format!("received_{}", field.name), term));
                }
                message.fields.push(sent);
                fields.push(received);
            }
            for (kind, declared) in self.encoder.algorithm.certificates.iter().enumerate() {
                if declared.round == self.index {
                    let source = self.encoder.signed(kind, sends, message.clone());
                    self.phase.after.certificates[kind].push(source);
                }
            }
        }
        let something_arrives = self.encoder.terms.implies(is_genuine, arrives);
        Inbox {
            contains: self.encoder.terms.and([heard, something_arrives]),
            fields,
        }
    }

    /// Anything that this field can hold if it is corrupted or a lie.
    fn forged(&mut self, field: &Field) -> Value {
        let (encoder, ty, phase) = (&mut *self.encoder, field.value.ty, &mut *self.phase);
        let label = match encoder.algorithm.corruptible {
            true => format!("corrupted_{}", field.name),
            false => format!("lie_{}", field.name),
        };
        let (forged, exists) = match ty.base {
            Base::Certificate(kind) => {
                encoder.existing(&label, 2, ty.optional, &phase.after.certificates[kind])
            }
            _ => (encoder.fresh_value(&label, &[Sort::Proc; 2], ty), TRUE),
        };
        let (choices, environment) = (&mut phase.choices[self.index], &mut phase.environment);
        if exists != TRUE {
            // Without a certificate to put there, no such message arrives.
            let terms = &mut encoder.terms;
            let sender = terms.var(1);
            let lies = terms.substitute(encoder.byzantine, &[sender]);
            let ways = [
                terms.and([lies, choices.runs]),
                terms.not(environment.intact[self.index]),
            ];
            let parts = [
                environment.heard[self.index],
                terms.or(ways),
                terms.not(exists),
            ];
            let forges = terms.and(parts);
            let somebody = terms.exists(1, forges);
            let ever = terms.exists(0, somebody);
            let is_moot = terms.implies(ever, phase.fails);
            environment.assumed = terms.and([environment.assumed, is_moot]);
        }
        choices.forged_fields.push(forged.clone());
        forged
    }

    /// Says what it is for the round to be consistent: all that run it have the inbox of one of
    /// them. If it will be, that inbox is returned, and equal results need no proof.
    fn compare_inboxes(&mut self, inbox: Inbox) -> Inbox {
        let algorithm = self.encoder.algorithm;
        let asks = |formula: &Expr| formula.consistent_rounds().any(|it| it == self.index);
        let is_assumed = algorithm.assumptions.iter().any(asks);
        if !is_assumed && !algorithm.good_phases.iter().any(|it| asks(&it.formula)) {
            return inbox;
        }
        let (terms, runs) = (&mut self.encoder.terms, self.phase.choices[self.index].runs);
        let ends = [terms.fresh("listener", 0, Sort::Proc), terms.var(1)];
        let common = Inbox {
            contains: terms.substitute(inbox.contains, &ends),
            fields: (inbox.fields.iter().map(|it| it.substitute(terms, &ends))).collect(),
        };
        let alike = Value::all_equal(terms, &inbox.fields, &common.fields);
        let parts = [
            terms.equal(inbox.contains, common.contains),
            terms.implies(common.contains, alike),
        ];
        let same = terms.and(parts);
        let parts = [terms.substitute(runs, &ends), terms.forall(1, same)];
        let agrees = terms.and(parts);
        let conforms = terms.implies(runs, agrees);
        // No round runs after an error, which an assumption must not rule out.
        let is_moot = if is_assumed { self.phase.fails } else { FALSE };
        let ways = [terms.forall(0, conforms), is_moot];
        self.phase.environment.consistent[self.index] = terms.or(ways);
        if self.is_consistent { common } else { inbox }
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
            StmtKind::Any { site, name } => {
                let range = Meaning::Free(self.encoder.algorithm.inputs.clone());
                let terms = &mut self.encoder.terms;
                let value = terms.declare(&format!("any_{name}"), 1, Sort::Int, range);
                let value = terms.apply_to_vars(value);
                self.phase.choices[self.index].values.push((*site, value));
                self.locals.push(Value::plain(value));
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
        let mut merge = |label: &str, own: &mut Value, other: &Value| {
            if own != other {
                *own = Value::select(terms, test, other, own)
                    .map(&mut |term| terms.abbreviate(label, term));
            }
        };
        let state = &mut self.phase.after;
        for ((own, other), var) in state.vars.iter_mut().zip(&other.vars).zip(&algorithm.vars) {
            merge(&var.name, own, other);
        }
        merge("decision", &mut state.decision, &other.decision);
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
            .map(&mut |term| self.encoder.terms.abbreviate(label, term))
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
