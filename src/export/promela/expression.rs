//! Expressions. Each becomes statements that hold no choice, and a PROMELA expression to be read
//! after them. One that is undefined raises a flag and goes on with some harmless value.

use super::code::bare;
use super::scope::{Scope, Suspicion};
use super::symbols::Storage;
use super::writer::{Writer, literal};
use crate::driver::Refusal;
use crate::export::integers::small;
use crate::lang::{Base, Domain, Expr, ExprKind, Fold, FoldOp, Int, Relation, Site};

/// A use of `suspected` keeps its answers as the bits of one integer.
const MAX_ANSWERS: usize = 30;

fn number(integer: &Int) -> String {
    literal(small(integer).expect("the analysis of integers has seen every literal"))
}

impl Writer<'_> {
    /// Whether a formula is defined and true.
    pub fn formula(&mut self, formula: &Expr, mut scope: Scope) -> String {
        if formula.is_total() {
            return self.expr(formula, &mut scope);
        }
        let fault = self.temporary("undefined", "false");
        scope.fault = Some(fault.clone());
        format!("(!{fault} && {})", self.expr(formula, &mut scope))
    }

    pub fn expr(&mut self, expr: &Expr, scope: &mut Scope) -> String {
        use ExprKind as K;
        let is_connective = match &expr.kind {
            K::Not(_) | K::And(_) | K::Or(_) | K::Implies(..) => true,
            K::Fold(fold) => matches!(fold.domain, Domain::Procs),
            _ => false,
        };
        if !is_connective && let Some(guess) = scope.guess.take() {
            let value = self.atom_or_guess(expr, guess, scope);
            scope.guess = Some(guess);
            return value;
        }
        match &expr.kind {
            K::Bool(truth) => truth.to_string(),
            K::Literal(integer) => number(integer),
            K::Constant(index) => match expr.ty.base {
                Base::Enum(declared) => self.names.constants[declared][*index].clone(),
                _ => unreachable!("a constant belongs to an enumeration"),
            },
            K::None => "NONE".into(),
            K::N => "N".into(),
            K::Param(index) => self.names.params[*index].clone(),
            K::Phase => self.kept("phase", self.number),
            K::Me => self.me.clone(),
            K::Own(slot) => self.own(*slot),
            K::Of(process, slot) => {
                let process = self.expr(process, scope);
                self.slot(*slot, &process)
            }
            K::Local(index) => scope.locals[*index].clone(),
            K::Field { message, field } => self.field(scope.round, *field, &scope.locals[*message]),
            K::Rank(process) => format!("({} + 1)", self.expr(process, scope)),
            K::Consistent(round) => self.is_consistent(*round),
            K::If(condition, then, otherwise) => {
                let condition = self.expr(condition, scope);
                let result = self.temporary("chosen", "0");
                let [then, otherwise] = [then, otherwise].map(|side| {
                    self.block(|w| {
                        let value = w.expr(side, scope);
                        w.assign(&result, &value);
                    })
                });
                self.branch(&condition, then, otherwise);
                result
            }
            K::Wrap(inner) => self.expr(inner, scope),
            K::Unwrap(inner) => {
                let value = self.reusable(inner, scope);
                self.undefined_if(&format!("{value} == NONE"), scope);
                match expr.ty.base {
                    Base::Value | Base::Enum(_) => value,
                    _ => format!("({value} == NONE -> 0 : {value})"),
                }
            }
            K::Not(inner) => self.negation(inner, scope),
            K::And(parts) | K::Or(parts) => {
                let is_and = matches!(expr.kind, K::And(_));
                match parts.split_first() {
                    Some((first, rest)) => {
                        let first = self.expr(first, scope);
                        self.junction(is_and, first, rest, scope)
                    }
                    None => is_and.to_string(),
                }
            }
            K::Implies(premise, conclusion) => {
                let unmet = self.negation(premise, scope);
                self.junction(false, unmet, std::slice::from_ref(conclusion), scope)
            }
            K::Compare(relation, left, right) => {
                let operator = match relation {
                    Relation::Equal => "==",
                    Relation::Less => "<",
                    Relation::LessOrEqual => "<=",
                    Relation::Greater => ">",
                    Relation::GreaterOrEqual => ">=",
                };
                let (left, right) = (self.expr(left, scope), self.expr(right, scope));
                format!("({left} {operator} {right})")
            }
            K::Sum(terms) if terms.is_empty() => "0".into(),
            K::Sum(terms) => {
                let terms: Vec<String> = terms.iter().map(|term| self.expr(term, scope)).collect();
                format!("({})", terms.join(" + "))
            }
            K::Scale(factor, inner) => {
                format!("({} * {})", number(factor), self.expr(inner, scope))
            }
            K::Div(inner, divisor) | K::Mod(inner, divisor) => {
                let (value, divisor) = (self.reusable(inner, scope), number(divisor));
                let (quotient, rest) = (
                    format!("{value} / {divisor}"),
                    format!("{value} % {divisor}"),
                );
                // PROMELA rounds toward zero.
                match (&expr.kind, self.integers.divides_negatives) {
                    (K::Div(..), false) => format!("({quotient})"),
                    (K::Div(..), true) => format!("({quotient} - ({rest} < 0))"),
                    (_, false) => format!("({rest})"),
                    (_, true) => format!("({rest} + {divisor} * ({rest} < 0))"),
                }
            }
            K::Min(left, right) | K::Max(left, right) => {
                let (left, right) = (self.reusable(left, scope), self.reusable(right, scope));
                let beats = if let K::Min(..) = expr.kind { "<" } else { ">" };
                format!("({left} {beats} {right} -> {left} : {right})")
            }
            K::Member(process, domain) => {
                let process = self.expr(process, scope);
                format!("HAS({}, {process})", self.members(domain, scope))
            }
            K::SameSet(left, right) => {
                let (left, right) = (self.members(left, scope), self.members(right, scope));
                format!("({left} == {right})")
            }
            K::Fold(fold) => self.fold(fold, scope),
            K::Suspected(site, process) => {
                self.expr(process, scope);
                self.suspected(*site, expr, scope)
            }
            K::Certify(_) | K::Content(..) => unreachable!("certificates are refused"),
        }
    }

    /// A value that is short enough to be written twice.
    pub fn reusable(&mut self, expr: &Expr, scope: &mut Scope) -> String {
        let value = self.expr(expr, scope);
        match value.contains(' ') {
            true => self.temporary("value", &value),
            false => value,
        }
    }

    fn undefined_if(&mut self, condition: &str, scope: &Scope) {
        let flag = scope.fault.clone();
        let flag = flag.unwrap_or_else(|| self.scratch("undefined", "bool"));
        self.raise(&flag, condition);
    }

    fn negation(&mut self, expr: &Expr, scope: &mut Scope) -> String {
        scope.guess = scope.guess.map(|guess| !guess);
        let value = self.expr(expr, scope);
        scope.guess = scope.guess.map(|guess| !guess);
        format!("(!{value})")
    }

    fn junction(
        &mut self,
        is_and: bool,
        first: String,
        rest: &[Expr],
        scope: &mut Scope,
    ) -> String {
        let (operator, name) = match is_and {
            true => (" && ", "all"),
            false => (" || ", "any"),
        };
        let mut parts = vec![first];
        for part in rest {
            let (steps, value) = self.capture(|w| w.expr(part, scope));
            if steps.is_empty() {
                parts.push(value);
                continue;
            }
            let so_far = self.temporary(name, &parts.join(operator));
            let undecided = format!("{}{so_far}", if is_and { "" } else { "!" });
            self.when(&undecided, |w| {
                w.extend(steps);
                w.assign(&so_far, &value);
            });
            parts = vec![so_far];
        }
        match &parts[..] {
            [only] => only.clone(),
            _ => format!("({})", parts.join(operator)),
        }
    }

    fn atom_or_guess(&mut self, atom: &Expr, guess: bool, scope: &mut Scope) -> String {
        let mut known = Vec::new();
        for (round, receiver) in atom.heard_of_sets() {
            let bound_inside = |part: &&Expr| match part.kind {
                ExprKind::Local(index) => index >= scope.locals.len(),
                _ => false,
            };
            let receiver = match receiver.descendants().iter().any(bound_inside) {
                true => "N - 1".into(),
                false => self.expr(receiver, scope),
            };
            let knowledge = scope.knowledge.as_ref().expect("a guess needs knowledge");
            match knowledge.covers(round, &receiver) {
                Ok(condition) if !known.contains(&condition) => known.push(condition),
                Err(false) => return guess.to_string(),
                _ => {}
            }
        }
        if known.is_empty() {
            return self.expr(atom, scope);
        }
        let result = self.temporary("so_far", &guess.to_string());
        self.when(&known.join(" && "), |w| {
            let value = w.expr(atom, scope);
            w.assign(&result, &value);
        });
        result
    }

    /// A domain as bits.
    fn members(&mut self, domain: &Domain, scope: &mut Scope) -> String {
        match domain {
            Domain::Procs => "ALL".into(),
            Domain::Inbox => self.scratch("inbox", self.set),
            Domain::Heard(round, receiver) | Domain::Intact(round, receiver) => {
                let intact = matches!(domain, Domain::Intact(..));
                let receiver = self.expr(receiver, scope);
                let knowledge = scope.knowledge.as_ref();
                (knowledge.expect("only assumptions read the network"))
                    .set(*round, &receiver, intact)
            }
            Domain::Certificates(_) => unreachable!("certificates are refused"),
        }
    }

    /// Runs `body` for each member that passes the filter, on the member and the fold's term.
    fn each_term(
        &mut self,
        fold: &Fold,
        scope: &mut Scope,
        body: impl FnOnce(&mut Self, &str, &str),
    ) {
        let members = self.members(&fold.domain, scope);
        let name = if fold.name == "_" { "q" } else { &fold.name };
        self.each(name, |w, member| {
            let is_member = match fold.domain {
                Domain::Procs => "true".into(),
                _ => format!("HAS({members}, {member})"),
            };
            scope.locals.push(member.into());
            w.when(&is_member, |w| {
                let passes = fold.filter.as_ref().map(|filter| w.expr(filter, scope));
                w.when(passes.as_deref().unwrap_or("true"), |w| {
                    let term = fold.body.as_ref().map(|term| w.expr(term, scope));
                    body(w, member, &term.unwrap_or_default());
                });
            });
            scope.locals.pop();
        });
    }

    fn fold(&mut self, fold: &Fold, scope: &mut Scope) -> String {
        let (name, start) = match fold.op {
            FoldOp::Forall => ("forall", "true"),
            FoldOp::Exists => ("exists", "false"),
            FoldOp::Count => ("count", "0"),
            FoldOp::Min => ("min", "NONE"),
            FoldOp::Max => ("max", "NONE"),
            FoldOp::MostFrequent => ("most_frequent", "NONE"),
        };
        let result = self.temporary(name, start);
        if fold.op == FoldOp::MostFrequent {
            self.most_frequent(fold, &result, scope);
        } else {
            self.each_term(fold, scope, |w, _, term| match fold.op {
                FoldOp::Forall => w.run(format!("{result} = {result} && {term}")),
                FoldOp::Exists => w.raise(&result, term),
                FoldOp::Count => w.run(format!("{result}++")),
                _ => {
                    let beats = if fold.op == FoldOp::Min { "<" } else { ">" };
                    let better = format!("{result} == NONE || {term} {beats} {result}");
                    w.when(&better, |w| w.assign(&result, term));
                }
            });
        }
        if start == "NONE" {
            self.undefined_if(&format!("{result} == NONE"), scope);
        }
        result
    }

    fn most_frequent(&mut self, fold: &Fold, result: &str, scope: &mut Scope) {
        let terms = self.symbols.numbered("terms");
        self.symbols.declare(&terms, Storage::Hidden, "int", true);
        let (counted, most) = (self.temporary("counted", "0"), self.temporary("most", "0"));
        self.each_term(fold, scope, |w, member, term| {
            let own = format!("{terms}[{member}]");
            w.assign(&own, bare(term));
            w.run(format!("{counted} = {counted} | (1 << {member})"));
            let equal = w.temporary("equal", "0");
            w.each("q", |w, other| {
                let same = format!("HAS({counted}, {other}) && {terms}[{other}] == {own}");
                w.run(format!("{equal} = {equal} + ({same})"));
            });
            let better = format!("{equal} > {most} || ({equal} == {most} && {own} < {result})");
            w.when(&better, |w| {
                w.run(format!("{most} = {equal}; {result} = {own}"));
            });
        });
    }

    fn suspected(&mut self, site: Site, expr: &Expr, scope: &mut Scope) -> String {
        let bound = &scope.locals[scope.outside_wait..];
        let answers = self.n.saturating_pow(bound.len() as u32);
        if answers > MAX_ANSWERS {
            self.refusal.get_or_insert(Refusal {
                message: format!(
                    "the quantifiers around this `suspected` make it answer {answers} times, \
                     and a PROMELA model holds at most {MAX_ANSWERS} answers"
                ),
                span: Some(expr.span),
            });
            return "false".into();
        }
        // A chain of comparisons repeats its middle operand, which must answer the same both times.
        let variable = match scope.suspicions.iter().find(|known| known.site == site) {
            Some(known) => known.variable.clone(),
            None => {
                let variable = self.symbols.numbered("suspected");
                self.scratch(&variable, if answers <= 8 { "byte" } else { "int" });
                scope.suspicions.push(Suspicion {
                    site,
                    folds: bound.len(),
                    answers,
                    variable: variable.clone(),
                });
                variable
            }
        };
        let bits = bound.iter().cloned();
        match bits.reduce(|outer, inner| format!("({outer}) * N + {inner}")) {
            Some(bit) => format!("HAS({variable}, {bit})"),
            None => variable,
        }
    }
}
