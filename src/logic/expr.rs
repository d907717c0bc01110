//! Expressions as terms.

use super::state::{Environment, Inbox};
use super::value::Value;
use super::{Encoder, Moment, Placed, counts};
use crate::lang::{Domain, Expr, ExprKind, Fold, FoldOp, Int, Part, Relation, Site, Slot, Span};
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
        let passes = filter.map_or(TRUE, |filter| {
            self.for_each(inside, Value::plain(bound), filter)
        });
        self.terms().and([inside, passes])
    }

    pub fn value(&mut self, expr: &Expr) -> Value {
        match &expr.kind {
            ExprKind::None => self.encoder.none(expr.ty.base),
            ExprKind::Own(slot) => self.slot(*slot),
            ExprKind::Of(process, slot) => {
                let process = self.term(process);
                self.slot(*slot).substitute(self.terms(), &[process])
            }
            ExprKind::Local(index) => self.locals[*index].clone(),
            ExprKind::Field { message, field } => self.field(*message, *field),
            ExprKind::Certify(message) => {
                let fields = (0..self.inbox().fields.len()).map(|at| self.field(*message, at));
                let fields = fields.collect();
                Value::certificate(self.moment.state.phase, fields)
            }
            ExprKind::Content(certificate, Part::Phase) => Value::plain(self.term(certificate)),
            ExprKind::Content(certificate, Part::Field(field)) => {
                self.value(certificate).fields.swap_remove(*field)
            }
            ExprKind::If(test, then, otherwise) => {
                let test = self.term(test);
                let opposite = self.terms().not(test);
                let (then, otherwise) =
                    (self.only_if(test, then), self.only_if(opposite, otherwise));
                Value::select(self.terms(), test, &then, &otherwise)
            }
            ExprKind::Wrap(inner) => self.value(inner),
            ExprKind::Unwrap(inner) => {
                let value = self.value(inner);
                self.require(value.present, expr.span);
                value.present_if(TRUE)
            }
            _ => Value::plain(self.computed(expr)),
        }
    }

    fn term(&mut self, expr: &Expr) -> Term {
        self.value(expr).content
    }

    fn field(&mut self, message: usize, field: usize) -> Value {
        let ends = [self.terms().var(0), self.locals[message].content];
        self.inbox().fields[field].substitute(self.terms(), &ends)
    }

    /// An expression that is evaluated only where `reached` holds.
    fn only_if(&mut self, reached: Term, expr: &Expr) -> Value {
        let mark = self.faults.len();
        let value = self.value(expr);
        for fault in &mut self.faults[mark..] {
            fault.term = self.encoder.terms.and([reached, fault.term]);
        }
        value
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
            ExprKind::Rank(process) => {
                let process = self.term(process);
                self.terms().rank(process)
            }
            ExprKind::Consistent(round) => self.environment().consistent[*round],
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
                match expr.kind {
                    ExprKind::Min(..) => self.terms().min(left, right),
                    _ => self.terms().max(left, right),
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
            ExprKind::Fold(fold) => match fold.domain {
                Domain::Certificates(kind) => self.over_certificates(kind, fold),
                _ => self.fold(fold, expr.span),
            },
            ExprKind::Suspected(site, process) => {
                self.term(process);
                // The checker may copy a site, as in a chain of comparisons.
                let (level, terms) = (self.level, &self.encoder.terms);
                let is_copy = |it: &&(Site, Term)| it.0 == *site && terms.scope(it.1) == level;
                if let Some(&(_, answer)) = self.suspicions.iter().find(is_copy) {
                    return answer;
                }
                let answer = self.terms().fresh("suspected", level, Sort::Bool);
                self.suspicions.push((*site, answer));
                answer
            }
            ExprKind::None
            | ExprKind::Own(_)
            | ExprKind::Of(..)
            | ExprKind::Local(_)
            | ExprKind::Field { .. }
            | ExprKind::Certify(_)
            | ExprKind::Content(..)
            | ExprKind::If(..)
            | ExprKind::Wrap(_)
            | ExprKind::Unwrap(_) => self.term(expr),
        }
    }

    /// Each part has its wanted truth value; a part is evaluated only if those before it have.
    fn all<'e>(&mut self, parts: impl Iterator<Item = (&'e Expr, bool)>) -> Term {
        let mut so_far = TRUE;
        for (part, wanted) in parts {
            let truth = self.only_if(so_far, part).content;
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
                let are_numbers = [&left, &right].iter().all(|side| {
                    **side == Value::plain(side.content) && terms.sort(side.content) == Sort::Int
                });
                let simpler =
                    are_numbers.then(|| counts::equal(terms, level, left.content, right.content));
                return simpler
                    .flatten()
                    .unwrap_or_else(|| left.equals(terms, &right));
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
        let (level, bound) = (self.level, Value::plain(self.next_var()));
        let member = self.members(&fold.domain, fold.filter.as_ref());
        let body = fold
            .body
            .as_ref()
            .map_or(TRUE, |body| self.for_each(member, bound, body));
        let (is_formula, terms) = (self.inbox.is_none(), self.terms());
        match fold.op {
            FoldOp::Forall => {
                let offends = terms.and_not(member, body);
                let offender = terms.exists(level, offends);
                if is_formula {
                    terms.name_greatest(offender);
                }
                terms.not(offender)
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

    /// `forall` or `exists`, as one quantifier for each source.
    fn over_certificates(&mut self, kind: usize, fold: &Fold) -> Term {
        let (level, wanted) = (self.level, self.terms().bool(fold.op == FoldOp::Exists));
        let mut found = Vec::new();
        for source in &self.moment.state.certificates[kind] {
            let terms = self.terms();
            let bound = [terms.var_of(level, source.sort)];
            let member = terms.substitute(source.includes, &bound);
            let certificate = source.certificate.substitute(terms, &bound);
            let body = fold.body.as_ref();
            let body = body.map_or(TRUE, |body| self.for_each(member, certificate, body));
            let (now, terms) = (self.moment.state.phase, self.terms());
            let decides = terms.equal(body, wanted);
            let settles = terms.and([member, decides]);
            let some = terms.exists(level, settles);
            if source.sort == Sort::Cert {
                terms.name_latest(some, source.certificate.content, now);
            }
            found.push(some);
        }
        let is_found = self.terms().or(found);
        self.terms().equal(is_found, wanted)
    }

    /// `expr` with the next local `bound`, which is a term of the next variable. It must be
    /// defined wherever `member` holds.
    fn for_each(&mut self, member: Term, bound: Value, expr: &Expr) -> Term {
        let mark = self.faults.len();
        self.locals.push(bound);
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
            Domain::Certificates(_) => unreachable!("only quantifiers range over certificates"),
        };
        self.terms().substitute(relation, &[receiver, sender])
    }

    /// A part of the state of `Var(0)`.
    fn slot(&mut self, slot: Slot) -> Value {
        let state = self.moment.state;
        match slot {
            Slot::Var(index) => state.vars[index].clone(),
            Slot::Input => Value::plain(self.encoder.input),
            Slot::Decision => state.decision.clone(),
            Slot::Blocked => Value::plain(state.blocked),
            Slot::Coord => Value::plain(self.environment().coord),
            Slot::Faulty => Value::plain(self.encoder.faulty()),
            Slot::Byzantine => Value::plain(self.encoder.byzantine),
            Slot::Crashed => Value::plain(state.crashed),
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

    fn environment(&self) -> &'s Environment {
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
