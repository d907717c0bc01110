//! Expressions as terms.

use super::phase::Inbox;
use super::{Encoder, Moment, Placed, Value, counts};
use crate::lang::{Domain, Expr, ExprKind, Fold, FoldOp, Int, Relation, Site, Slot, Span};
use crate::logic::{FALSE, N, Sort, TRUE, Term, Terms};

/// The evaluation of one expression.
pub(super) struct Scope<'s, 'a> {
    encoder: &'s mut Encoder<'a>,
    moment: Moment<'s>,
    inbox: Option<&'s Inbox>,
    /// The variables in use: the running process, if there is one, and then one for each fold.
    level: usize,
    pub locals: Vec<Value>,
    /// The conditions under which what was evaluated is undefined.
    pub faults: Vec<Placed>,
    /// The answer of each `suspected`, as a function of the variables in use there.
    pub suspicions: Vec<(Site, Term)>,
}

impl<'s, 'a> Scope<'s, 'a> {
    pub fn in_formula(encoder: &'s mut Encoder<'a>, moment: Moment<'s>) -> Self {
        Self {
            encoder,
            moment,
            inbox: None,
            level: 0,
            locals: moment.locked.map(Value::plain).into_iter().collect(),
            faults: Vec::new(),
            suspicions: Vec::new(),
        }
    }

    /// The running process is `Var(0)`.
    pub fn in_process(
        encoder: &'s mut Encoder<'a>,
        moment: Moment<'s>,
        inbox: Option<&'s Inbox>,
    ) -> Self {
        Self {
            inbox,
            level: 1,
            ..Self::in_formula(encoder, moment)
        }
    }

    pub fn holds(&mut self, formula: &Expr) -> Term {
        let mark = self.faults.len();
        let truth = self.term(formula);
        let faults: Vec<Term> = self.faults.drain(mark..).map(|fault| fault.term).collect();
        let undefined = self.terms().or(faults);
        self.terms().and_not(truth, undefined)
    }

    /// Whether the next variable is in `domain` and passes `filter`.
    pub fn members(&mut self, domain: &Domain, filter: Option<&Expr>) -> Term {
        let bound = self.next_var();
        let inside = self.contains(domain, bound);
        let passes = filter.map_or(TRUE, |filter| self.for_each(inside, filter));
        self.terms().and([inside, passes])
    }

    pub fn value(&mut self, expr: &Expr) -> Value {
        match &expr.kind {
            ExprKind::None => self.encoder.none(expr.ty.base),
            ExprKind::Own(slot) => self.slot(*slot),
            ExprKind::Of(process, slot) => {
                let process = self.term(process);
                self.slot(*slot)
                    .map(|term| self.terms().substitute(term, &[process]))
            }
            ExprKind::Local(index) => self.locals[*index],
            ExprKind::Field { message, field } => {
                let ends = [self.terms().var(0), self.locals[*message].content];
                self.inbox().fields[*field].map(|term| self.terms().substitute(term, &ends))
            }
            ExprKind::Unwrap(inner) => {
                let value = self.value(inner);
                self.require(value.present, expr.span);
                Value::plain(value.content)
            }
            _ => Value::plain(self.computed(expr)),
        }
    }

    fn term(&mut self, expr: &Expr) -> Term {
        self.value(expr).content
    }

    /// An expression that is never `none` and is not simply looked up.
    fn computed(&mut self, expr: &Expr) -> Term {
        match &expr.kind {
            ExprKind::Bool(value) => self.terms().bool(*value),
            ExprKind::Literal(value) => self.terms().int(value.clone()),
            ExprKind::Constant(index) => self.terms().int(*index),
            ExprKind::N => N,
            ExprKind::Param(index) => self.encoder.params[*index],
            ExprKind::Phase => self.moment.state.phase,
            ExprKind::Me => self.terms().var(0),
            ExprKind::Wrap(inner) => self.term(inner),
            ExprKind::Not(inner) => {
                let inner = self.term(inner);
                self.terms().not(inner)
            }
            ExprKind::And(parts) => self.all(parts.iter().map(|part| (part, true))),
            ExprKind::Or(parts) => {
                let none = self.all(parts.iter().map(|part| (part, false)));
                self.terms().not(none)
            }
            ExprKind::Implies(premise, conclusion) => {
                let broken = self.all([(&**premise, true), (&**conclusion, false)].into_iter());
                self.terms().not(broken)
            }
            ExprKind::Compare(relation, left, right) => self.compare(*relation, left, right),
            ExprKind::Sum(parts) => {
                let parts: Vec<Term> = parts.iter().map(|part| self.term(part)).collect();
                self.terms().sum(parts)
            }
            ExprKind::Scale(factor, inner) => {
                let inner = self.term(inner);
                self.terms().linear(Int::ZERO, [(inner, factor.clone())])
            }
            ExprKind::Div(inner, divisor) => {
                let inner = self.term(inner);
                self.terms().div(inner, divisor)
            }
            ExprKind::Mod(inner, divisor) => {
                let inner = self.term(inner);
                self.terms().modulo(inner, divisor)
            }
            ExprKind::Min(left, right) | ExprKind::Max(left, right) => {
                let (left, right) = (self.term(left), self.term(right));
                let ordered = self.terms().at_most(left, right);
                match expr.kind {
                    ExprKind::Min(..) => self.terms().ite(ordered, left, right),
                    _ => self.terms().ite(ordered, right, left),
                }
            }
            ExprKind::Member(process, domain) => {
                let process = self.term(process);
                self.contains(domain, process)
            }
            ExprKind::SameSet(left, right) => {
                let (level, bound) = (self.level, self.next_var());
                let (left, right) = (self.contains(left, bound), self.contains(right, bound));
                let agree = self.terms().equal(left, right);
                self.terms().forall(level, agree)
            }
            ExprKind::Fold(fold) => self.fold(fold, expr.span),
            ExprKind::Suspected(site, process) => {
                self.term(process);
                // The checker may copy a site, as in a chain of comparisons.
                if let Some(&(_, answer)) = self.suspicions.iter().find(|(known, _)| known == site)
                {
                    return answer;
                }
                let level = self.level;
                let answer = self.terms().fresh("suspected", level, Sort::Bool);
                self.suspicions.push((*site, answer));
                answer
            }
            ExprKind::None
            | ExprKind::Own(_)
            | ExprKind::Of(..)
            | ExprKind::Local(_)
            | ExprKind::Field { .. }
            | ExprKind::Unwrap(_) => self.term(expr),
            _ => unreachable!("refused as unsupported"),
        }
    }

    /// Each part has its wanted truth value; a part is evaluated only if those before it have.
    fn all<'e>(&mut self, parts: impl Iterator<Item = (&'e Expr, bool)>) -> Term {
        let mut so_far = TRUE;
        for (part, wanted) in parts {
            let mark = self.faults.len();
            let truth = self.term(part);
            for fault in &mut self.faults[mark..] {
                fault.term = self.encoder.terms.and([so_far, fault.term]);
            }
            so_far = if wanted {
                self.terms().and([so_far, truth])
            } else {
                self.terms().and_not(so_far, truth)
            };
        }
        so_far
    }

    fn compare(&mut self, relation: Relation, left: &Expr, right: &Expr) -> Term {
        let (left, right) = (self.value(left), self.value(right));
        let (level, terms) = (self.level, self.terms());
        let (low, high) = match relation {
            Relation::Equal => {
                let are_numbers = [left, right]
                    .iter()
                    .all(|side| side.present == TRUE && terms.sort(side.content) == Sort::Int);
                let simpler =
                    are_numbers.then(|| counts::equal(terms, level, left.content, right.content));
                return simpler
                    .flatten()
                    .unwrap_or_else(|| left.equals(terms, right));
            }
            Relation::LessOrEqual | Relation::Greater => (left, right),
            Relation::GreaterOrEqual | Relation::Less => (right, left),
        };
        let ordered = counts::at_most(terms, level, low.content, high.content);
        match relation {
            Relation::Less | Relation::Greater => terms.not(ordered),
            _ => ordered,
        }
    }

    fn fold(&mut self, fold: &Fold, span: Span) -> Term {
        let level = self.level;
        let member = self.members(&fold.domain, fold.filter.as_ref());
        let body = fold
            .body
            .as_ref()
            .map_or(TRUE, |body| self.for_each(member, body));
        let terms = self.terms();
        match fold.op {
            FoldOp::Forall => {
                let body = terms.implies(member, body);
                terms.forall(level, body)
            }
            FoldOp::Exists => {
                let body = terms.and([member, body]);
                terms.exists(level, body)
            }
            FoldOp::Count => terms.size(level, member),
            FoldOp::Min | FoldOp::Max | FoldOp::MostFrequent => {
                let beats = ranking(terms, fold.op, level, member, body);
                let winner = terms.best(level, member, beats);
                let result = terms.instantiate(body, level, winner);
                let inhabited = terms.exists(level, member);
                self.require(inhabited, span);
                result
            }
        }
    }

    /// `expr` with the next variable bound; it must be defined wherever `member` holds.
    fn for_each(&mut self, member: Term, expr: &Expr) -> Term {
        let (mark, bound) = (self.faults.len(), self.next_var());
        self.locals.push(Value::plain(bound));
        self.level += 1;
        let result = self.term(expr);
        self.level -= 1;
        self.locals.pop();
        for fault in &mut self.faults[mark..] {
            let reached = self.encoder.terms.and([member, fault.term]);
            fault.term = self.encoder.terms.exists(self.level, reached);
        }
        result
    }

    fn contains(&mut self, domain: &Domain, sender: Term) -> Term {
        let (relation, receiver) = match domain {
            Domain::Procs => return TRUE,
            Domain::Inbox => (self.inbox().contains, self.terms().var(0)),
            Domain::Heard(round, receiver) => {
                (self.environment().heard[*round], self.term(receiver))
            }
            Domain::Intact(round, receiver) => {
                let environment = self.environment();
                let both = [environment.heard[*round], environment.intact[*round]];
                (self.terms().and(both), self.term(receiver))
            }
            Domain::Certificates(_) => unreachable!("refused as unsupported"),
        };
        self.terms().substitute(relation, &[receiver, sender])
    }

    /// A part of the state of `Var(0)`.
    fn slot(&self, slot: Slot) -> Value {
        let state = self.moment.state;
        match slot {
            Slot::Var(index) => state.vars[index],
            Slot::Input => Value::plain(self.encoder.input),
            Slot::Decision => state.decision,
            Slot::Blocked => Value::plain(state.blocked),
            Slot::Coord => Value::plain(self.environment().coord),
            Slot::Faulty | Slot::Byzantine | Slot::Crashed => {
                unreachable!("refused as unsupported")
            }
        }
    }

    fn require(&mut self, condition: Term, span: Span) {
        let term = self.terms().not(condition);
        if term != FALSE {
            self.faults.push(Placed { term, span });
        }
    }

    fn next_var(&mut self) -> Term {
        self.encoder.terms.var(self.level)
    }

    fn terms(&mut self) -> &mut Terms {
        &mut self.encoder.terms
    }

    fn inbox(&self) -> &'s Inbox {
        self.inbox
            .expect("the checker allows `inbox` only in a round's statements")
    }

    fn environment(&self) -> &'s super::Environment {
        let environment = self.moment.environment;
        environment.expect("the checker allows `coord` and heard-of sets only within a phase")
    }
}

/// When the aggregate prefers the `key` of `Var(level + 1)` to that of `Var(level)`, or ties.
fn ranking(terms: &mut Terms, op: FoldOp, level: usize, member: Term, key: Term) -> Term {
    let winner = terms.var(level + 1);
    let winning_key = terms.instantiate(key, level, winner);
    match op {
        FoldOp::Max => terms.at_most(key, winning_key),
        FoldOp::MostFrequent => {
            let other = terms.var(level + 2);
            let other_is_member = terms.instantiate(member, level, other);
            let other_key = terms.instantiate(key, level, other);
            let [frequency, winning_frequency] = [key, winning_key].map(|counted| {
                let same = terms.equal(other_key, counted);
                let counts = terms.and([other_is_member, same]);
                terms.size(level + 2, counts)
            });
            let no_rarer = terms.at_most(frequency, winning_frequency);
            let commoner = terms.less(frequency, winning_frequency);
            let no_greater = terms.at_most(winning_key, key);
            let wins_ties = terms.or([commoner, no_greater]);
            terms.and([no_rarer, wins_ties])
        }
        _ => terms.at_most(winning_key, key),
    }
}
