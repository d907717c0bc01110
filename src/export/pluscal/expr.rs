//! The model's expressions in TLA+, and the conditions under which they are defined.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::names::Names;
use super::text::{Grip, Text};
use crate::lang::{
    Algorithm, Base, Coordinator, Domain, Expr, ExprKind, Fold, FoldOp, Int, Relation, Site, Slot,
};

/// What the names in an expression stand for.
#[derive(Clone)]
pub(super) struct Scope<'a> {
    algorithm: &'a Algorithm,
    names: &'a Names,
    locals: Vec<Local>,
    /// The round whose messages the inbox holds.
    pub round: usize,
    pub inbox: &'static str,
    /// Every heard-of set in the expression is the running process's, of this round.
    pub own_sets: bool,
    /// For each `suspected`: the name of its answers, and the first local that indexes them.
    pub suspicions: BTreeMap<Site, (String, usize)>,
}

#[derive(Clone)]
struct Local {
    name: String,
    is_message: bool,
}

impl<'a> Scope<'a> {
    pub fn new(algorithm: &'a Algorithm, names: &'a Names) -> Self {
        Self {
            algorithm,
            names,
            locals: Vec::new(),
            round: 0,
            inbox: "inbox",
            own_sets: false,
            suspicions: BTreeMap::new(),
        }
    }

    /// A name like `wanted` that hides no other, since TLA+ forbids that.
    pub fn fresh(&self, wanted: &str) -> String {
        self.names.unused(wanted, |name| {
            let mut bound = self.locals.iter().map(|local| local.name.as_str());
            bound.any(|bound| bound.strip_prefix("Held_").unwrap_or(bound) == name)
        })
    }

    pub fn depth(&self) -> usize {
        self.locals.len()
    }

    pub fn with(&self, name: &str, is_message: bool) -> Self {
        let mut inner = self.clone();
        let name = name.to_owned();
        inner.locals.push(Local { name, is_message });
        inner
    }

    pub fn value(&self, expr: &Expr) -> Text {
        use ExprKind as K;
        match &expr.kind {
            K::Bool(true) => Text::atom("TRUE"),
            K::Bool(false) => Text::atom("FALSE"),
            K::Literal(number) => literal(number),
            K::Constant(index) => match expr.ty.base {
                Base::Enum(owner) => Text::atom(&self.names.constants[owner][*index]),
                _ => Text::atom("none"),
            },
            K::None => Text::atom("none"),
            K::N => Text::atom("n"),
            K::Param(index) => Text::atom(&self.names.params[*index]),
            K::Phase => Text::atom("phase"),
            K::Me => Text::atom("self"),
            K::Own(slot) => self.slot(*slot, &Text::atom("self")),
            K::Of(process, slot) => self.slot(*slot, &self.value(process)),
            K::Local(index) => self.local(*index),
            K::Field { message, field } => {
                let field = &self.names.fields[self.round][*field];
                Text::atom(format!("{}.{field}", self.locals[*message].name))
            }
            K::Wrap(inner) | K::Unwrap(inner) => self.value(inner),
            K::Not(inner) => self.negated(inner),
            K::And(parts) => Text::all(self.values(parts)).unwrap_or(Text::atom("TRUE")),
            K::Or(parts) => Text::any(self.values(parts)).unwrap_or(Text::atom("FALSE")),
            K::Implies(premise, conclusion) => self.value(premise).implies(&self.value(conclusion)),
            K::Compare(relation, left, right) => self
                .value(left)
                .compare(sign(*relation), &self.value(right)),
            K::Sum(terms) => self.sum(terms),
            K::Scale(factor, inner) => self.scaled(factor, inner),
            K::Div(inner, divisor) => self.divided(inner, "\\div", divisor),
            K::Mod(inner, divisor) => self.divided(inner, "%", divisor),
            K::Min(a, b) => Text::atom(format!("Min({{{}, {}}})", self.value(a), self.value(b))),
            K::Max(a, b) => Text::atom(format!("Max({{{}, {}}})", self.value(a), self.value(b))),
            K::Member(process, set) => self.value(process).compare("\\in", &self.processes(set)),
            K::SameSet(left, right) => self.processes(left).compare("=", &self.processes(right)),
            K::Fold(fold) => self.fold(fold),
            K::Suspected(site, _) => self.suspicion(*site),
            K::If(condition, then, otherwise) => {
                (self.value(condition)).selects(&self.value(then), &self.value(otherwise))
            }
            K::Rank(process) => self.value(process),
            K::Consistent(round) => {
                let name = Text::atom(format!("\"{}\"", self.names.rounds[*round]));
                name.compare("\\in", &Text::atom("consistent"))
            }
            K::Certify(_) | K::Content(..) => unreachable!("certificates are refused"),
        }
    }

    pub fn negated(&self, expr: &Expr) -> Text {
        match &expr.kind {
            ExprKind::Not(inner) => self.value(inner),
            ExprKind::Compare(Relation::Equal, left, right) => {
                self.value(left).compare("#", &self.value(right))
            }
            ExprKind::Member(process, set) => {
                self.value(process).compare("\\notin", &self.processes(set))
            }
            _ => self.value(expr).not(),
        }
    }

    /// The formula is defined and true.
    pub fn holds(&self, formula: &Expr) -> Text {
        self.value(formula).guarded_by(self.defined(formula))
    }

    /// The condition under which `expr` is defined; `None` if it always is.
    pub fn defined(&self, expr: &Expr) -> Option<Text> {
        match &expr.kind {
            ExprKind::Unwrap(inner) => {
                let present = self.value(inner).compare("#", &Text::atom("none"));
                Some(present.guarded_by(self.defined(inner)))
            }
            ExprKind::And(_) | ExprKind::Implies(..) => self.defined_in_turn(expr, Self::value),
            ExprKind::Or(_) => self.defined_in_turn(expr, Self::negated),
            ExprKind::If(condition, then, otherwise) => {
                let sides = [then, otherwise].map(|side| self.defined(side));
                if sides.iter().all(Option::is_none) {
                    return self.defined(condition);
                }
                let [then, otherwise] = sides.map(|side| side.unwrap_or(Text::atom("TRUE")));
                let chosen = self.value(condition).selects(&then, &otherwise);
                Some(chosen.guarded_by(self.defined(condition)))
            }
            ExprKind::Fold(fold) => self.fold_defined(fold),
            _ => Text::all(expr.children().iter().filter_map(|part| self.defined(part))),
        }
    }

    /// Each operand must be defined if all before it let evaluation go on.
    fn defined_in_turn(&self, expr: &Expr, goes_on: fn(&Self, &Expr) -> Text) -> Option<Text> {
        expr.children().into_iter().rev().fold(None, |rest, part| {
            let rest = rest.map(|rest: Text| goes_on(self, part).implies(&rest));
            Text::all(self.defined(part).into_iter().chain(rest))
        })
    }

    fn fold_defined(&self, fold: &Fold) -> Option<Text> {
        let (name, inner) = self.bind(fold);
        let set = self.members(&fold.domain);
        let filter = fold.filter.as_ref();
        let body = fold.body.as_ref().and_then(|body| inner.defined(body));
        let body = body.map(|body| match filter {
            Some(filter) => inner.value(filter).implies(&body),
            None => body,
        });
        let each = Text::all(
            filter
                .and_then(|f| inner.defined(f))
                .into_iter()
                .chain(body),
        );
        let parts = [
            fold.domain.receiver().and_then(|owner| self.defined(owner)),
            each.map(|each| Text::forall(&name, &set, &each)),
            fold.op
                .is_aggregate()
                .then(|| Text::atom(self.filtered(fold)).compare("#", &Text::atom("{}"))),
        ];
        Text::all(parts.into_iter().flatten())
    }

    fn values(&self, parts: &[Expr]) -> Vec<Text> {
        parts.iter().map(|part| self.value(part)).collect()
    }

    fn local(&self, index: usize) -> Text {
        let Local { name, is_message } = &self.locals[index];
        Text::atom(format!("{name}{}", if *is_message { ".from" } else { "" }))
    }

    fn slot(&self, slot: Slot, process: &Text) -> Text {
        let faults = &self.algorithm.faults;
        let fault =
            |sign, kind| Text::atom(format!("fault[{process}]")).compare(sign, &Text::atom(kind));
        let name = match slot {
            Slot::Var(index) => &self.names.vars[index],
            Slot::Input => "input",
            Slot::Decision if !self.algorithm.decides() => return Text::atom("none"),
            Slot::Decision => "decision",
            Slot::Blocked if !self.algorithm.waits() => return Text::atom("FALSE"),
            Slot::Blocked => "blocked",
            Slot::Coord if self.algorithm.coordinator == Some(Coordinator::Any) => "coord",
            Slot::Coord => return Text::atom("coord"),
            Slot::Faulty if faults.exist() => return fault("#", "\"correct\""),
            Slot::Byzantine if faults.exist() => return fault("=", "\"byzantine\""),
            Slot::Crashed if faults.crash.is_some() => "crashed",
            Slot::Faulty | Slot::Byzantine | Slot::Crashed => return Text::atom("FALSE"),
        };
        Text::atom(format!("{name}[{process}]"))
    }

    fn sum(&self, terms: &[Expr]) -> Text {
        let Some((first, rest)) = terms.split_first() else {
            return Text::atom("0");
        };
        let mut text = self.value(first).at(Grip::Product);
        for term in rest {
            let (sign, term) = match &term.kind {
                ExprKind::Scale(factor, inner) if *factor < Int::ZERO => {
                    ('-', self.scaled(&-factor, inner))
                }
                ExprKind::Literal(number) if *number < Int::ZERO => ('-', literal(&-number)),
                _ => ('+', self.value(term)),
            };
            text += &format!(" {sign} {}", term.at(Grip::Product));
        }
        Text::new(Grip::Sum, text)
    }

    fn scaled(&self, factor: &Int, expr: &Expr) -> Text {
        let value = self.value(expr);
        if *factor == Int::ONE {
            return value;
        }
        let [factor, value] = [literal(factor), value].map(|side| side.at(Grip::Atom));
        Text::new(Grip::Product, format!("{factor} * {value}"))
    }

    fn divided(&self, expr: &Expr, operator: &str, divisor: &Int) -> Text {
        let dividend = self.value(expr).at(Grip::Atom);
        Text::new(Grip::Odd, format!("{dividend} {operator} {divisor}"))
    }

    /// What a fold ranges over: messages or processes.
    fn members(&self, domain: &Domain) -> String {
        let (own, stored, round, receiver) = match domain {
            Domain::Inbox => return self.inbox.to_owned(),
            Domain::Procs => return "procs".to_owned(),
            Domain::Intact(round, receiver) => ("intact", "SHO", round, receiver),
            Domain::Heard(round, receiver) => ("heard", "HO", round, receiver),
            Domain::Certificates(_) => unreachable!("certificates are refused"),
        };
        if self.own_sets {
            return own.to_owned();
        }
        let round = &self.names.rounds[*round];
        format!("{stored}_{round}[{}]", self.value(receiver))
    }

    fn processes(&self, domain: &Domain) -> Text {
        Text::atom(match domain {
            Domain::Inbox => format!("Senders({})", self.inbox),
            _ => self.members(domain),
        })
    }

    fn bind(&self, fold: &Fold) -> (String, Self) {
        let name = self.fresh(&fold.name);
        let inner = self.with(&name, matches!(fold.domain, Domain::Inbox));
        (name, inner)
    }

    fn filtered(&self, fold: &Fold) -> String {
        let (name, inner) = self.bind(fold);
        let set = self.members(&fold.domain);
        match &fold.filter {
            Some(filter) => format!("{{{name} \\in {set} : {}}}", inner.value(filter)),
            None => set,
        }
    }

    fn fold(&self, fold: &Fold) -> Text {
        let (name, inner) = self.bind(fold);
        let set = self.filtered(fold);
        let Some(body) = fold.body.as_ref().map(|body| inner.value(body)) else {
            return Text::atom(format!("Cardinality({set})"));
        };
        let range = format!("{name} \\in {set}");
        match fold.op {
            FoldOp::Forall => Text::forall(&name, &set, &body),
            FoldOp::Exists => Text::exists(&name, &set, &body),
            FoldOp::Count => Text::atom(format!("Cardinality({set})")),
            FoldOp::Min => Text::atom(format!("Min({{{body} : {range}}})")),
            FoldOp::Max => Text::atom(format!("Max({{{body} : {range}}})")),
            FoldOp::MostFrequent => Text::atom(format!("MostFrequent([{range} |-> {body}])")),
        }
    }

    fn suspicion(&self, site: Site) -> Text {
        let (name, first) = &self.suspicions[&site];
        let subscripts = (*first..self.depth()).map(|index| format!("[{}]", self.local(index)));
        Text::atom(format!("{name}{}", subscripts.format("")))
    }
}

fn literal(number: &Int) -> Text {
    let grip = if *number < Int::ZERO {
        Grip::Odd
    } else {
        Grip::Atom
    };
    Text::new(grip, number.to_string())
}

fn sign(relation: Relation) -> &'static str {
    match relation {
        Relation::Equal => "=",
        Relation::Less => "<",
        Relation::LessOrEqual => "<=",
        Relation::Greater => ">",
        Relation::GreaterOrEqual => ">=",
    }
}
