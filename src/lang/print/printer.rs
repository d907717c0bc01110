//! The walk over an expression, which puts back the sugar that the checker removed.

use itertools::Itertools;

use super::layout::Layout;
use super::names;
use super::number::written;
use crate::lang::{
    Algorithm, Base, Domain, Expr, ExprKind as K, Fold, FoldOp, Int, Relation, Round, Slot,
};

/// How tightly a form binds, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Implication,
    Disjunction,
    Conjunction,
    Negation,
    Comparison,
    Sum,
    Product,
    Signed,
    Atom,
}

pub(super) struct Local {
    pub name: String,
    pub is_message: bool,
}

pub(super) struct Printer<'a> {
    algorithm: &'a Algorithm,
    /// The round whose message the expression reads.
    pub round: Option<&'a Round>,
    pub locals: Vec<Local>,
    out: Layout,
    depth: usize,
}

impl<'a> Printer<'a> {
    pub fn new(algorithm: &'a Algorithm, locals: &[String]) -> Self {
        let local = |name: &String| Local {
            name: name.clone(),
            is_message: false,
        };
        Self {
            algorithm,
            round: None,
            locals: locals.iter().map(local).collect(),
            out: Layout::default(),
            depth: 0,
        }
    }

    pub fn print(mut self, head: &str, expr: &Expr) -> Layout {
        let holds = |round: &&Round| (round.span.start..round.span.end).contains(&expr.span.start);
        self.round = self.round.or(self.algorithm.rounds.iter().find(holds));
        self.out.push(head);
        self.whole(expr);
        self.out
    }

    fn whole(&mut self, expr: &Expr) {
        self.at(expr, Level::Implication, true);
    }

    fn operand(&mut self, expr: &Expr, loosest: Level) {
        self.at(expr, loosest, false);
    }

    /// A quantifier takes in all that follows, so only a `last` one goes without brackets.
    fn at(&mut self, expr: &Expr, loosest: Level, last: bool) {
        let expr = visible(expr);
        let bracketed = level(expr) < loosest || (is_quantifier(expr) && !last);
        self.depth += 1;
        self.out.push(if bracketed { "(" } else { "" });
        self.form(expr, last || bracketed);
        self.out.push(if bracketed { ")" } else { "" });
        self.depth -= 1;
    }

    fn operator(&mut self, word: &str) {
        self.out.space(self.depth);
        self.out.push(word);
        self.out.push(" ");
    }

    fn form(&mut self, expr: &Expr, last: bool) {
        let algorithm = self.algorithm;
        match &expr.kind {
            K::Bool(truth) => self.out.push(&truth.to_string()),
            K::Literal(number) => self.out.push(&written(number)),
            K::Constant(index) => {
                if let Base::Enum(enumeration) = expr.ty.base {
                    (self.out).push(&algorithm.enums[enumeration].constants[*index]);
                }
            }
            K::None => self.out.push("none"),
            K::N => self.out.push("n"),
            K::Param(index) => self.out.push(&algorithm.params[*index]),
            K::Phase => self.out.push("phase"),
            K::Me => self.out.push("self"),
            K::Own(slot) => self.slot(*slot),
            K::Of(process, slot) => {
                self.operand(process, Level::Atom);
                self.out.push(".");
                self.slot(*slot);
            }
            K::Local(position) => {
                let local = &self.locals[*position];
                self.out.push(&local.name);
                self.out.push(if local.is_message { ".from" } else { "" });
            }
            K::Field { message, field } => {
                let send = self.round.and_then(|round| round.send.as_ref());
                let field = send.and_then(|send| send.fields.get(*field));
                let field = field.map_or("?", |field| &field.name);
                (self.out).push(&format!("{}.{field}", self.locals[*message].name));
            }
            K::Wrap(inner) | K::Unwrap(inner) => self.form(inner, last),
            K::Not(inner) => self.negation(visible(inner), last),
            K::And(all) if is_chain(all) => self.chain(all),
            K::And(all) => self.junction(all, ("and", "true"), Level::Negation, last),
            K::Or(all) => self.junction(all, ("or", "false"), Level::Conjunction, last),
            K::Implies(premise, conclusion) => {
                self.operand(premise, Level::Disjunction);
                self.operator("=>");
                self.at(conclusion, Level::Implication, last);
            }
            K::Compare(..) | K::Member(..) | K::SameSet(..) => self.comparison(expr, false),
            K::Sum(terms) => self.sum(terms),
            K::Scale(factor, scaled) => self.multiple(factor, scaled),
            K::Div(dividend, divisor) => self.division(dividend, "div", divisor),
            K::Mod(dividend, divisor) => self.division(dividend, "mod", divisor),
            K::Min(left, right) => self.call("min", &[left, right]),
            K::Max(left, right) => self.call("max", &[left, right]),
            K::Suspected(_, process) => self.call("suspected", &[process]),
            K::Fold(fold) => {
                let outer = self.locals.len();
                self.fold(fold);
                self.locals.truncate(outer);
            }
        }
    }

    fn slot(&mut self, slot: Slot) {
        self.out.push(match slot {
            Slot::Var(index) => &self.algorithm.vars[index].name,
            Slot::Input => "input",
            Slot::Decision => "decision",
            Slot::Blocked => "blocked",
            Slot::Coord => "coord",
        });
    }

    fn call(&mut self, function: &str, arguments: &[&Expr]) {
        self.out.push(function);
        for (index, argument) in arguments.iter().enumerate() {
            self.out.push(if index == 0 { "(" } else { ", " });
            self.whole(argument);
        }
        self.out.push(")");
    }

    fn negation(&mut self, inner: &Expr, last: bool) {
        if has_negated_form(inner) {
            return self.comparison(inner, true);
        }
        self.out.push("not ");
        // `not a < b` would parse, but few readers would be sure of it.
        let plain = matches!(level(inner), Level::Negation);
        let loosest = if plain { Level::Negation } else { Level::Sum };
        self.at(inner, loosest, last);
    }

    fn junction(&mut self, all: &[Expr], (word, unit): (&str, &str), level: Level, last: bool) {
        self.out.push(if all.is_empty() { unit } else { "" });
        for (index, part) in all.iter().enumerate() {
            if index > 0 {
                self.operator(word);
            }
            self.at(part, level, last && index + 1 == all.len());
        }
    }

    fn chain(&mut self, links: &[Expr]) {
        for (index, (relation, left, right)) in links.iter().filter_map(ascent).enumerate() {
            if index == 0 {
                self.operand(left, Level::Sum);
            }
            self.operator(symbol(relation, false));
            self.operand(right, Level::Sum);
        }
    }

    fn comparison(&mut self, expr: &Expr, negated: bool) {
        match &expr.kind {
            K::Member(process, domain) => {
                self.operand(process, Level::Sum);
                self.out.push(if negated { " not in " } else { " in " });
                self.domain(domain);
            }
            K::SameSet(left, right) => {
                self.domain(left);
                self.operator(symbol(Relation::Equal, negated));
                self.domain(right);
            }
            K::Compare(relation, left, right) => {
                let symbol = symbol(*relation, negated);
                if let Some((count, denominator)) = scaled_count(left, right) {
                    self.operand(count, Level::Sum);
                    self.operator(symbol);
                    self.operand(right, Level::Product);
                    return self.out.push(&format!("/{}", written(denominator)));
                }
                self.side(left, *relation);
                self.operator(symbol);
                self.side(right, *relation);
            }
            _ => {}
        }
    }

    /// `=` takes a `T?` as it is, so a side that must not be `none` has to say so in another way.
    /// A process or a constant cannot: its comparison is printed as one that is always defined.
    fn side(&mut self, expr: &Expr, relation: Relation) {
        let inner = visible(expr);
        let unwrapped = match &expr.kind {
            K::Wrap(plain) => plain,
            _ => expr,
        };
        let must_be_present =
            relation == Relation::Equal && inner.ty.optional && !unwrapped.ty.optional;
        match expr.ty.base {
            Base::Int if must_be_present => {
                self.out.push("1 * ");
                self.operand(inner, Level::Atom);
            }
            Base::Value if must_be_present => self.call("min", &[inner, inner]),
            Base::Bool if must_be_present => {
                self.out.push("(not not ");
                self.operand(inner, Level::Atom);
                self.out.push(")");
            }
            _ => self.operand(expr, Level::Sum),
        }
    }

    fn sum(&mut self, terms: &[Expr]) {
        self.out.push(if terms.is_empty() { "0" } else { "" });
        for (index, term) in terms.iter().enumerate() {
            match &visible(term).kind {
                _ if index == 0 => self.operand(term, Level::Product),
                K::Literal(number) if *number < Int::ZERO => {
                    self.operator("-");
                    self.out.push(&written(&-number));
                }
                K::Scale(factor, scaled) if *factor < Int::ZERO => {
                    self.operator("-");
                    if *factor == Int::NEG_ONE {
                        self.operand(scaled, Level::Product);
                    } else {
                        self.multiple(&-factor, scaled);
                    }
                }
                _ => {
                    self.operator("+");
                    self.operand(term, Level::Product);
                }
            }
        }
    }

    fn multiple(&mut self, factor: &Int, scaled: &Expr) {
        let touches = match &visible(scaled).kind {
            K::N | K::Phase => true,
            K::Param(index) => !matches!(self.algorithm.params[*index].as_str(), "div" | "mod"),
            _ => level(visible(scaled)) < Level::Atom,
        };
        self.out.push(&match written(factor) {
            _ if *factor == Int::NEG_ONE => "-".to_owned(),
            digits if touches && !digits.ends_with(')') => digits,
            factor => factor + " * ",
        });
        self.operand(scaled, Level::Atom);
    }

    fn division(&mut self, dividend: &Expr, word: &str, divisor: &Int) {
        self.operand(dividend, Level::Product);
        self.out.push(&format!(" {word} {}", written(divisor)));
    }

    fn domain(&mut self, domain: &Domain) {
        let (function, round, receiver) = match domain {
            Domain::Inbox => return self.out.push("inbox"),
            Domain::Procs => return self.out.push("procs"),
            Domain::Heard(round, receiver) => ("HO", round, receiver),
            Domain::Intact(round, receiver) => ("SHO", round, receiver),
        };
        let round = &self.algorithm.rounds[*round].name;
        self.out.push(&format!("{function}({round}, "));
        self.whole(receiver);
        self.out.push(")");
    }

    /// Binds the fold's name, or another if that one would hide a name or is none.
    fn bind(&mut self, fold: &Fold) -> String {
        let is_message = fold.domain == Domain::Inbox;
        let wishes: &[&str] = match is_message {
            true => &[&fold.name, "k", "j", "m"],
            false => &[&fold.name, "p", "q", "r", "s", "p"],
        };
        let bound = |name: &str| self.locals.iter().any(|local| local.name == name);
        let name = names::fresh(self.algorithm, wishes, bound);
        self.locals.push(Local {
            name: name.clone(),
            is_message,
        });
        name
    }

    fn fold(&mut self, fold: &Fold) {
        let function = match fold.op {
            FoldOp::Forall => return self.quantifier("forall", fold),
            FoldOp::Exists => return self.quantifier("exists", fold),
            FoldOp::Count => "count(",
            FoldOp::Min => "min(",
            FoldOp::Max => "max(",
            FoldOp::MostFrequent => "most_frequent(",
        };
        self.out.push(function);
        let name = self.bind(fold);
        if let Some(body) = &fold.body {
            self.whole(body);
            self.operator("for");
        }
        if fold.body.is_some() || fold.filter.is_some() {
            self.out.push(&format!("{name} in "));
        }
        self.outside(1, |printer| printer.domain(&fold.domain));
        if let Some(filter) = &fold.filter {
            self.operator("where");
            self.whole(filter);
        }
        self.out.push(")");
    }

    fn quantifier(&mut self, word: &str, outermost: &Fold) {
        let mut fold = outermost;
        let mut names = vec![self.bind(fold)];
        while let Some(K::Fold(inner)) = fold.body.as_ref().map(|body| &visible(body).kind)
            && inner.op == fold.op
            && inner.domain == fold.domain
        {
            fold = inner;
            names.push(self.bind(fold));
        }
        self.out.push(&format!("{word} {} in ", names.join(", ")));
        self.outside(names.len(), |printer| printer.domain(&outermost.domain));
        self.out.push(":");
        self.out.space(self.depth);
        fold.body.iter().for_each(|body| self.whole(body));
    }

    /// Prints what lies outside the scope of the last few names.
    fn outside(&mut self, names: usize, print: impl FnOnce(&mut Self)) {
        let inner = self.locals.split_off(self.locals.len() - names);
        print(self);
        self.locals.extend(inner);
    }
}

/// The expression without the forms around it that leave no mark in the text.
fn visible(expr: &Expr) -> &Expr {
    match &expr.kind {
        K::Wrap(inner) | K::Unwrap(inner) => visible(inner),
        K::Scale(factor, inner) if factor.is_one() => visible(inner),
        K::And(all) | K::Or(all) | K::Sum(all) if all.len() == 1 => visible(&all[0]),
        _ => expr,
    }
}

fn level(expr: &Expr) -> Level {
    match &expr.kind {
        K::And(all) | K::Or(all) | K::Sum(all) if all.is_empty() => Level::Atom,
        K::Implies(..) => Level::Implication,
        K::Or(_) => Level::Disjunction,
        K::And(all) if is_chain(all) => Level::Comparison,
        K::And(_) => Level::Conjunction,
        K::Not(inner) if has_negated_form(visible(inner)) => Level::Comparison,
        K::Not(_) => Level::Negation,
        K::Compare(..) | K::Member(..) | K::SameSet(..) => Level::Comparison,
        K::Sum(_) => Level::Sum,
        K::Scale(factor, _) if *factor == Int::NEG_ONE => Level::Signed,
        K::Scale(..) | K::Div(..) | K::Mod(..) => Level::Product,
        K::Literal(number) if *number < Int::ZERO => Level::Signed,
        _ => Level::Atom,
    }
}

fn is_quantifier(expr: &Expr) -> bool {
    matches!(&expr.kind, K::Fold(fold) if matches!(fold.op, FoldOp::Forall | FoldOp::Exists))
}

fn has_negated_form(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        K::Compare(Relation::Equal, ..) | K::Member(..) | K::SameSet(..)
    )
}

fn ascent(expr: &Expr) -> Option<(Relation, &Expr, &Expr)> {
    match &expr.kind {
        K::Compare(relation @ (Relation::Less | Relation::LessOrEqual), left, right) => {
            Some((*relation, left, right))
        }
        _ => None,
    }
}

/// Whether the conjuncts read as `a < b <= c`.
fn is_chain(all: &[Expr]) -> bool {
    let mut links = all.iter().map(ascent).tuple_windows();
    all.len() > 1
        && links
            .all(|link| matches!(link, (Some((.., right)), Some((_, left, _))) if left == right))
}

/// The count and the 3 of `3 * count(D) > 2n`, which papers write as `count(D) > 2n/3`.
fn scaled_count<'e>(left: &'e Expr, right: &Expr) -> Option<(&'e Expr, &'e Int)> {
    let K::Scale(factor, count) = &left.kind else {
        return None;
    };
    let counts = matches!(&count.kind, K::Fold(fold) if fold.op == FoldOp::Count);
    let constant = matches!(visible(right).kind, K::Literal(_));
    (counts && *factor > Int::ONE && !constant).then_some((count, factor))
}

fn symbol(relation: Relation, negated: bool) -> &'static str {
    match relation {
        Relation::Equal if negated => "!=",
        Relation::Equal => "=",
        Relation::Less => "<",
        Relation::LessOrEqual => "<=",
        Relation::Greater => ">",
        Relation::GreaterOrEqual => ">=",
    }
}
