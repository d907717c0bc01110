//! The meaning of expressions.

use std::sync::Arc;

use dashu_int::ops::{DivEuclid, RemEuclid};
use smallvec::SmallVec;

use super::cancel::checkpoint;
use super::world::{Set, World};
use super::{Certified, Process, ProcessState, Value};
use crate::lang::{
    Base, Domain, Expr, ExprKind, Fold, FoldOp, Int, Part, Relation, Site, Slot, Span, Type,
};

/// An expression that has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Undefined {
    pub span: Span,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    NoneUsed,
    EmptyAggregate,
}

pub(super) type Evaluated<T> = Result<T, Undefined>;

/// The messages that one process has received.
#[derive(Clone, Copy)]
pub(super) struct Inbox<'a> {
    /// In rising order.
    pub senders: &'a [Process],
    /// By sender; empty where there is no message.
    pub fields: &'a [&'a [Value]],
}

/// Answers a use of `suspected`, given what the folds around it have bound, and its operand.
pub(super) type Detector<'a> = &'a mut dyn FnMut(Site, &[Value], Process) -> bool;

pub(super) type Locals = SmallVec<[Value; 6]>;

pub(super) struct Evaluator<'a> {
    pub world: World<'a>,
    pub locals: &'a mut Locals,
    running: Option<(Process, &'a ProcessState)>,
    inbox: Option<Inbox<'a>>,
    /// With the number of locals that were bound outside the `wait`.
    detector: Option<(Detector<'a>, usize)>,
    /// The formula cannot be undefined, so a quantifier may stop once its answer is known.
    total: bool,
}

impl<'a> Evaluator<'a> {
    pub fn new(world: World<'a>, locals: &'a mut Locals) -> Self {
        Self {
            world,
            locals,
            running: None,
            inbox: None,
            detector: None,
            total: false,
        }
    }

    pub fn run_by(mut self, me: Process, state: &'a ProcessState) -> Self {
        self.running = Some((me, state));
        self
    }

    pub fn reading(mut self, inbox: Inbox<'a>) -> Self {
        self.inbox = Some(inbox);
        self
    }

    pub fn asking(mut self, detector: Detector<'a>) -> Self {
        self.detector = Some((detector, self.locals.len()));
        self
    }

    pub fn knowing_total(mut self, total: bool) -> Self {
        self.total = total;
        self
    }

    /// Runs `body` with `process` as the next local.
    pub fn binding<T>(&mut self, process: Process, body: impl FnOnce(&mut Self) -> T) -> T {
        checkpoint();
        self.locals.push(Value::Proc(process));
        let result = body(self);
        self.locals.pop();
        result
    }

    pub fn truth(&mut self, expr: &Expr) -> Evaluated<bool> {
        use ExprKind as K;
        Ok(match &expr.kind {
            K::Bool(truth) => *truth,
            K::Not(operand) => !self.truth(operand)?,
            K::And(operands) => !self.any_is(false, operands)?,
            K::Or(operands) => self.any_is(true, operands)?,
            K::Implies(premise, conclusion) => !self.truth(premise)? || self.truth(conclusion)?,
            K::Compare(relation, left, right) => match relation {
                Relation::Equal if left.ty == Type::plain(Base::Proc) => {
                    self.process(left)? == self.process(right)?
                }
                Relation::Equal => self.value(left)? == self.value(right)?,
                Relation::Less => self.int(left)? < self.int(right)?,
                Relation::LessOrEqual => self.int(left)? <= self.int(right)?,
                Relation::Greater => self.int(left)? > self.int(right)?,
                Relation::GreaterOrEqual => self.int(left)? >= self.int(right)?,
            },
            K::Member(process, domain) => {
                let process = self.process(process)?;
                self.set(domain)?.contains(process)
            }
            K::SameSet(left, right) => {
                let (left, right) = (self.set(left)?, self.set(right)?);
                self.world.spend(left.size());
                left.size() == right.size() && left.members().eq(right.members())
            }
            K::Consistent(round) => self.world.is_consistent(*round),
            K::Fold(fold) => self.quantify(fold)?,
            K::Suspected(site, process) => {
                let process = self.process(process)?;
                let (detector, outer) = self.detector.as_mut().expect("only a `wait` suspects");
                detector(*site, &self.locals[*outer..], process)
            }
            _ => self.value(expr)? == Value::Bool(true),
        })
    }

    pub fn int(&mut self, expr: &Expr) -> Evaluated<Int> {
        use ExprKind as K;
        Ok(match &expr.kind {
            K::Literal(literal) => literal.clone(),
            K::N => self.world.instance.n.into(),
            K::Param(index) => self.world.instance.params[*index].clone(),
            K::Phase => self.world.phase.clone(),
            K::Rank(process) => (self.process(process)? + 1).into(),
            K::Sum(terms) => terms
                .iter()
                .try_fold(Int::ZERO, |sum, term| Ok(sum + self.int(term)?))?,
            K::Scale(factor, operand) => factor * self.int(operand)?,
            K::Div(operand, divisor) => self.int(operand)?.div_euclid(divisor),
            K::Mod(operand, divisor) => self.int(operand)?.rem_euclid(divisor).into(),
            K::Min(left, right) => self.int(left)?.min(self.int(right)?),
            K::Max(left, right) => self.int(left)?.max(self.int(right)?),
            K::Fold(fold) if fold.op == FoldOp::Count => self.count(fold)?.into(),
            K::Fold(fold) => self.aggregate(fold)?.ok_or(Undefined {
                span: expr.span,
                cause: Cause::EmptyAggregate,
            })?,
            _ => match self.value(expr)? {
                Value::Int(int) => int,
                other => unreachable!("the checker took {other:?} for a number"),
            },
        })
    }

    pub fn process(&mut self, expr: &Expr) -> Evaluated<Process> {
        match &expr.kind {
            ExprKind::Local(index) => Ok(as_process(&self.locals[*index])),
            _ => Ok(as_process(&self.value(expr)?)),
        }
    }

    pub fn value(&mut self, expr: &Expr) -> Evaluated<Value> {
        use ExprKind as K;
        Ok(match &expr.kind {
            K::None => Value::None,
            K::Constant(index) => Value::Constant(*index),
            K::Me => Value::Proc(self.running().0),
            K::Own(Slot::Coord) => Value::Proc(self.world.coordinators[self.running().0]),
            K::Own(slot) => read(self.running().1, *slot),
            K::Of(owner, Slot::Coord) => Value::Proc(self.world.coordinators[self.process(owner)?]),
            K::Of(owner, slot) => read(&self.world.processes[self.process(owner)?], *slot),
            K::Local(index) => self.locals[*index].clone(),
            K::Field { message, field } => {
                self.inbox().fields[as_process(&self.locals[*message])][*field].clone()
            }
            K::If(condition, then, otherwise) => match self.truth(condition)? {
                true => self.value(then)?,
                false => self.value(otherwise)?,
            },
            K::Certify(message) => {
                let Base::Certificate(kind) = expr.ty.base else {
                    unreachable!("the checker gives a certificate its type");
                };
                let fields = self.inbox().fields[as_process(&self.locals[*message])].to_vec();
                let phase = self.world.phase.clone();
                Value::Certificate(Arc::new(Certified {
                    kind,
                    phase,
                    fields,
                }))
            }
            K::Content(certificate, part) => match (self.value(certificate)?, part) {
                (Value::Certificate(it), Part::Phase) => Value::Int(it.phase.clone()),
                (Value::Certificate(it), Part::Field(field)) => it.fields[*field].clone(),
                (other, _) => unreachable!("the checker took {other:?} for a certificate"),
            },
            K::Wrap(operand) => self.value(operand)?,
            K::Unwrap(operand) => match self.value(operand)? {
                Value::None => {
                    return Err(Undefined {
                        span: operand.span,
                        cause: Cause::NoneUsed,
                    });
                }
                present => present,
            },
            K::Fold(fold) if matches!(fold.op, FoldOp::Forall | FoldOp::Exists) => {
                Value::Bool(self.quantify(fold)?)
            }
            K::Literal(_)
            | K::N
            | K::Param(_)
            | K::Phase
            | K::Rank(_)
            | K::Sum(_)
            | K::Scale(..)
            | K::Div(..)
            | K::Mod(..)
            | K::Min(..)
            | K::Max(..)
            | K::Fold(_) => Value::Int(self.int(expr)?),
            K::Bool(_)
            | K::Not(_)
            | K::And(_)
            | K::Or(_)
            | K::Implies(..)
            | K::Compare(..)
            | K::Member(..)
            | K::SameSet(..)
            | K::Consistent(_)
            | K::Suspected(..) => Value::Bool(self.truth(expr)?),
        })
    }

    pub fn set(&mut self, domain: &Domain) -> Evaluated<Set<'a>> {
        let rounds = self.world.rounds;
        Ok(match domain {
            Domain::Procs => Set::All(self.world.instance.n),
            Domain::Inbox => Set::Listed(self.inbox().senders),
            Domain::Heard(round, receiver) => Set::Heard(&rounds[*round][self.process(receiver)?]),
            Domain::Intact(round, receiver) => {
                Set::Intact(&rounds[*round][self.process(receiver)?])
            }
            Domain::Certificates(_) => unreachable!("certificates are only quantified over"),
        })
    }

    fn running(&self) -> (Process, &'a ProcessState) {
        self.running.expect("only a process has state of its own")
    }

    fn inbox(&self) -> Inbox<'a> {
        self.inbox.expect("only statements read the inbox")
    }

    fn any_is(&mut self, wanted: bool, operands: &[Expr]) -> Evaluated<bool> {
        for operand in operands {
            if self.truth(operand)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn quantify(&mut self, fold: &Fold) -> Evaluated<bool> {
        let decisive = fold.op == FoldOp::Exists;
        let body = fold.body.as_ref().expect("a quantifier has a body");
        if let Domain::Certificates(kind) = fold.domain {
            return Ok(self.some_certificate(kind, body, decisive)? == decisive);
        }
        let mut found = false;
        for member in self.set(&fold.domain)?.members() {
            self.world.spend(1);
            found |= self.binding(member, |inner| inner.truth(body))? == decisive;
            if found && self.total {
                break;
            }
        }
        Ok(found == decisive)
    }

    fn count(&mut self, fold: &Fold) -> Evaluated<usize> {
        let set = self.set(&fold.domain)?;
        let Some(filter) = &fold.filter else {
            return Ok(set.size());
        };
        self.world.spend(set.size());
        set.members().try_fold(0, |count, member| {
            Ok(count + usize::from(self.binding(member, |inner| inner.truth(filter))?))
        })
    }

    fn aggregate(&mut self, fold: &Fold) -> Evaluated<Option<Int>> {
        let body = fold.body.as_ref().expect("an aggregate has a body");
        let set = self.set(&fold.domain)?;
        self.world.spend(set.size());
        let mut values = SmallVec::<[Int; 8]>::new();
        for member in set.members() {
            values.extend(self.binding(member, |inner| match &fold.filter {
                Some(filter) if !inner.truth(filter)? => Ok(None),
                _ => inner.int(body).map(Some),
            })?);
        }
        Ok(match fold.op {
            FoldOp::Min => values.iter().min().cloned(),
            FoldOp::Max => values.iter().max().cloned(),
            _ => {
                values.sort_unstable();
                // Of equally long groups `max_by_key` keeps the last, which here is the smallest.
                let groups = values.chunk_by(Int::eq).rev();
                groups
                    .max_by_key(|group| group.len())
                    .map(|group| group[0].clone())
            }
        })
    }
}

fn read(state: &ProcessState, slot: Slot) -> Value {
    match slot {
        Slot::Var(index) => state.vars[index].clone(),
        Slot::Input => Value::Int(state.input.clone()),
        Slot::Decision => state.decision.clone().map_or(Value::None, Value::Int),
        Slot::Blocked => Value::Bool(state.blocked),
        Slot::Coord => unreachable!("a coordinator belongs to the phase"),
        Slot::Faulty => Value::Bool(state.fault.is_some()),
        Slot::Byzantine => Value::Bool(state.is_byzantine()),
        Slot::Crashed => Value::Bool(state.crashed),
    }
}

pub(super) fn as_process(value: &Value) -> Process {
    match value {
        Value::Proc(process) => *process,
        other => unreachable!("the checker took {other:?} for a process"),
    }
}
