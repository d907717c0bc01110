//! The walk over an expression, which puts back the sugar that the checker removed.

use super::layout::Layout;
use super::number::written;
use super::shape::{
    Level, ascent, has_negated_form, is_chain, is_open, level, scaled_count, symbol, visible,
};
use crate::lang::sugar::Collection;
use crate::lang::{
    Algorithm, Base, Expr, ExprKind as K, Int, Part, Relation, Round, Slot, synchronous,
};

pub(super) struct Local {
    pub name: String,
    pub is_message: bool,
}

pub(super) struct Printer<'a> {
    pub algorithm: &'a Algorithm,
    /// The round whose message the expression reads.
    pub round: Option<usize>,
    pub locals: Vec<Local>,
    pub out: Layout,
    pub depth: usize,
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
        let holds = |round: &Round| (round.span.start..round.span.end).contains(&expr.span.start);
        self.round = self.round.or(self.algorithm.rounds.iter().position(holds));
        self.out.push(head);
        self.whole(expr);
        self.out
    }

    pub fn whole(&mut self, expr: &Expr) {
        self.at(expr, Level::Implication, true);
    }

    fn operand(&mut self, expr: &Expr, loosest: Level) {
        self.at(expr, loosest, false);
    }

    /// A form that takes in all that follows goes without brackets only if it comes `last`.
    fn at(&mut self, expr: &Expr, loosest: Level, last: bool) {
        let expr = visible(expr);
        if let Some(short) = self.abbreviation(expr) {
            return self.out.push(&short);
        }
        let bracketed = level(expr) < loosest || (is_open(expr) && !last);
        self.depth += 1;
        self.out.push(if bracketed { "(" } else { "" });
        self.form(expr, last || bracketed);
        self.out.push(if bracketed { ")" } else { "" });
        self.depth -= 1;
    }

    pub fn operator(&mut self, word: &str) {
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
            K::Of(_, Slot::Faulty | Slot::Byzantine) => self.comparison(expr, false),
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
                let field = self
                    .round
                    .and_then(|round| algorithm.rounds[round].fields().get(*field));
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
            K::If(condition, then, otherwise) => {
                self.out.push("if ");
                self.whole(condition);
                for (word, branch) in [("then", then), ("else", otherwise)] {
                    self.operator(word);
                    if !self.demand_presence(branch) {
                        self.whole(branch);
                    }
                }
            }
            K::Rank(process) => self.call("rank", &[process]),
            K::Consistent(round) => self
                .out
                .push(&format!("consistent({})", algorithm.rounds[*round].name)),
            K::Certify(message) => self.out.push(&self.locals[*message].name),
            K::Content(certificate, part) => {
                self.operand(certificate, Level::Atom);
                self.out.push(".");
                self.out.push(match (part, certificate.ty.base) {
                    (Part::Field(field), Base::Certificate(kind)) => {
                        &algorithm.certified_fields(kind)[*field].name
                    }
                    _ => "phase",
                });
            }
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
            Slot::Faulty => "faulty",
            Slot::Byzantine => "byzantine",
            Slot::Crashed => "crashed",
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
                self.collection(&Collection::Whole(domain.clone()));
            }
            K::Of(process, slot) => {
                self.operand(process, Level::Sum);
                let hidden = |word| self.algorithm.declares(word);
                self.out.push(match (slot, negated) {
                    (Slot::Byzantine, false) => " in byzantine",
                    (Slot::Byzantine, true) => " not in byzantine",
                    (_, false) if hidden("faulty") => " not in correct",
                    (_, false) => " in faulty",
                    (_, true) if hidden("correct") => " not in faulty",
                    (_, true) => " in correct",
                });
            }
            K::SameSet(left, right) => {
                self.collection(&Collection::Whole(left.clone()));
                self.operator(symbol(Relation::Equal, negated));
                self.collection(&Collection::Whole(right.clone()));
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

    fn side(&mut self, expr: &Expr, relation: Relation) {
        if relation != Relation::Equal || !self.demand_presence(expr) {
            self.operand(expr, Level::Sum);
        }
    }

    /// `=` and `if` take a `T?` as it is, so an operand that must not be `none` has to say so in
    /// another way. This prints it so, and says whether it did. Only a number or a truth can.
    fn demand_presence(&mut self, expr: &Expr) -> bool {
        let inner = visible(expr);
        let unwrapped = match &expr.kind {
            K::Wrap(plain) => plain,
            _ => expr,
        };
        let must_be_present = inner.ty.optional && !unwrapped.ty.optional;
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
            _ => return false,
        }
        true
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

    /// `synchronous` or `synchronous(r)`, if the expression is what that stands for here.
    fn abbreviation(&self, expr: &Expr) -> Option<String> {
        let algorithm = self.algorithm;
        let round_of = |expr: &Expr| {
            let &(round, _) = is_open(expr).then(|| expr.heard_of_sets())?.first()?;
            let has_byzantine = algorithm.faults.byzantine.is_some();
            (*expr == synchronous(round, has_byzantine, self.locals.len())).then_some(round)
        };
        let parts = match &expr.kind {
            K::And(parts) => parts,
            _ => std::slice::from_ref(expr),
        };
        let all = (0..algorithm.rounds.len()).map(Some);
        if parts.iter().map(round_of).eq(all) && !algorithm.declares("synchronous") {
            return Some("synchronous".to_owned());
        }
        Some(format!(
            "synchronous({})",
            algorithm.rounds[round_of(expr)?].name
        ))
    }
}
