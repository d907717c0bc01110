//! Random well-typed expressions, as text.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Bool,
    Int,
    Value,
    Proc,
    Mode,
}

#[derive(Clone)]
pub struct Term {
    pub text: String,
    pub ty: Type,
    pub optional: bool,
}

impl Term {
    pub fn new(text: impl Into<String>, ty: Type) -> Self {
        Self {
            text: text.into(),
            ty,
            optional: false,
        }
    }

    pub fn optional(text: &str, ty: Type) -> Self {
        Self {
            optional: true,
            ..Self::new(text, ty)
        }
    }
}

/// What an expression may speak of.
#[derive(Clone, Default)]
pub struct Scope {
    /// The innermost come last.
    pub terms: Vec<Term>,
    /// The fields of a message, where there is an inbox.
    pub message: Option<Vec<Term>>,
    /// What may follow `p.`.
    pub process: Vec<Term>,
    /// The rounds whose heard-of sets may be named.
    pub rounds: Vec<String>,
    /// The sets of faulty processes that may be named.
    pub sets: Vec<&'static str>,
    pub has_mail: bool,
    pub may_suspect: bool,
    pub binders: usize,
}

pub const MODES: [&str; 3] = ["idle", "busy", "done"];
const ORDERS: [&str; 6] = ["=", "!=", "<", "<=", ">", ">="];

impl Scope {
    pub fn with(&self, term: Term) -> Self {
        let mut inner = self.clone();
        inner.terms.push(term);
        inner
    }

    /// Binds a name to a member of `domain`; now and then it shadows the one before.
    pub fn bind(&self, rng: &mut Rng, domain: &str) -> (String, Self) {
        let mut inner = self.clone();
        if self.binders == 0 || rng.u8(..12) != 0 {
            inner.binders += 1;
        }
        let name = format!("b{}", inner.binders);
        inner.terms.retain(|term| !term.text.starts_with(&name));
        let (itself, fields) = match &self.message {
            Some(fields) if domain == "inbox" => (format!("{name}.from"), fields),
            _ => (name.clone(), &self.process),
        };
        inner.has_mail |= domain == "inbox";
        inner.terms.push(Term::new(itself, Type::Proc));
        inner.terms.extend(fields.iter().map(|field| Term {
            text: format!("{name}.{}", field.text),
            ..field.clone()
        }));
        (name, inner)
    }

    /// A term that passes `keep`, more often an inner one.
    pub fn pick(&self, rng: &mut Rng, keep: impl Fn(&Term) -> bool) -> Option<Term> {
        let fitting: Vec<_> = self.terms.iter().filter(|term| keep(term)).collect();
        let last = fitting.len().checked_sub(1)?;
        Some(fitting[rng.usize(..=last).max(rng.usize(..=last))].clone())
    }

    /// Seldom an optional one, which `defined` must then judge.
    fn term(&self, rng: &mut Rng, ty: Type) -> Option<String> {
        let risky = rng.u8(..25) == 0;
        let term = self.pick(rng, |term| term.ty == ty && (risky || !term.optional));
        term.map(|term| term.text)
    }

    /// Values are never literals here, so that the result has its type wherever it stands.
    pub fn expression(&self, rng: &mut Rng, ty: Type, depth: u8) -> Option<String> {
        match ty {
            _ if depth > 0 && rng.u8(..16) == 0 => {
                let (then, otherwise) =
                    (self.expression(rng, ty, 0)?, self.expression(rng, ty, 0)?);
                Some(format!(
                    "(if {} then {then} else {otherwise})",
                    self.formula(rng, 0)
                ))
            }
            Type::Bool => Some(self.formula(rng, depth)),
            Type::Int => Some(self.integer(rng, depth)),
            Type::Value if depth > 0 && rng.u8(..3) == 0 => self.ordered(rng, ty, depth - 1),
            Type::Mode if rng.bool() => Some(one_of(rng, &MODES)),
            Type::Mode => self.term(rng, ty).or(Some(one_of(rng, &MODES))),
            Type::Value | Type::Proc => self.term(rng, ty),
        }
    }

    /// Anything that can be stored in `target`, or compared with it for equality.
    /// It is the target itself only where there is little else.
    pub fn fitting(&self, rng: &mut Rng, target: &Term, depth: u8) -> String {
        let mut tries = (0..8).map(|_| self.any_fitting(rng, target, depth));
        (tries.find(|text| *text != target.text)).unwrap_or_else(|| target.text.clone())
    }

    fn any_fitting(&self, rng: &mut Rng, target: &Term, depth: u8) -> String {
        let other = self.pick(rng, |term| term.ty == target.ty && term.text != target.text);
        match (rng.u8(..8), other) {
            (0, _) if target.optional => "none".into(),
            (1, _) if target.ty == Type::Value => one_of(rng, &["0", "0", "1", "1", "-1"]),
            (2..=4, Some(other)) if target.optional || !other.optional => other.text,
            _ => (self.expression(rng, target.ty, depth)).unwrap_or_else(|| target.text.clone()),
        }
    }

    /// `min` or `max` of two, or an aggregate.
    fn ordered(&self, rng: &mut Rng, ty: Type, depth: u8) -> Option<String> {
        let domain = self.domain(rng);
        let may_be_empty = domain != "procs" && !(domain == "inbox" && self.has_mail);
        if rng.u8(..4) == 0 || self.binders > 1 || may_be_empty && rng.u8(..10) != 0 {
            let left = self.expression(rng, ty, depth)?;
            let right = self.fitting(rng, &Term::new(&left, ty), 0);
            return Some(format!("{}({left}, {right})", one_of(rng, &["min", "max"])));
        }
        let (name, inner) = self.bind(rng, &domain);
        let body = inner.expression(rng, ty, 0)?;
        let filter = match rng.u8(..8) {
            0 => format!(" where {}", inner.formula(rng, 0)),
            _ => String::new(),
        };
        let function = one_of(rng, &["min", "max", "most_frequent"]);
        Some(format!("{function}({body} for {name} in {domain}{filter})"))
    }

    pub fn domain(&self, rng: &mut Rng) -> String {
        match self.heard_of(rng) {
            _ if !self.sets.is_empty() && rng.u8(..3) == 0 => one_of(rng, &self.sets),
            Some(set) if rng.u8(..4) != 0 => set,
            _ if self.message.is_some() && rng.u8(..8) != 0 => "inbox".into(),
            _ => "procs".into(),
        }
    }

    pub fn heard_of(&self, rng: &mut Rng) -> Option<String> {
        let round = rng.choice(&self.rounds)?;
        let set = one_of(rng, &["HO", "HO", "HO", "SHO"]);
        Some(format!("{set}({round}, {})", self.term(rng, Type::Proc)?))
    }

    fn count(&self, rng: &mut Rng, depth: u8) -> String {
        let domain = self.domain(rng);
        if self.binders > 1 || domain != "procs" && rng.u8(..3) == 0 {
            return format!("count({domain})");
        }
        let (name, inner) = self.bind(rng, &domain);
        let filter = inner.formula(rng, depth);
        format!("count({name} in {domain} where {filter})")
    }

    /// The right half of a comparison with a count.
    pub fn threshold(&self, rng: &mut Rng) -> String {
        if self.terms.iter().any(|term| term.text == "k") && rng.bool() {
            return one_of(rng, &["> k", ">= n - k", "> (n + k)/2", "> 2(n - k) - 2"]);
        }
        let usual = ["> n/2", "> n/2", "> 2n/3", ">= n/2", ">= 2n/3", "> n div 2"];
        let rare = ["= n", "> 0", ">= 2", "<= 1", "< n/2", ">= n - 1", "> n/3"];
        if rng.u8(..3) == 0 {
            one_of(rng, &rare)
        } else {
            one_of(rng, &usual)
        }
    }

    pub fn quorum(&self, rng: &mut Rng, depth: u8) -> String {
        format!("{} {}", self.count(rng, depth), self.threshold(rng))
    }

    pub fn integer(&self, rng: &mut Rng, depth: u8) -> String {
        let literal = one_of(rng, &["0", "0", "1", "1", "2", "3", "-1"]);
        if depth == 0 {
            let term = self.term(rng, Type::Int).filter(|_| rng.u8(..4) != 0);
            return term.unwrap_or(literal);
        }
        let part = self.integer(rng, depth - 1);
        match rng.u8(..40) {
            0..=4 => format!("({part} + {})", self.integer(rng, 0)),
            5..=8 => format!("({part} - {})", self.integer(rng, 0)),
            9 => format!("2({part})"),
            10 => format!("({part} * 3)"),
            11 => format!("(-({part}))"),
            12..=13 => format!("(({part} - 2) div {})", rng.u8(2..4)),
            14..=15 => format!("(({part} - 2) mod {})", rng.u8(2..4)),
            16 => format!("(({part} - 18446744073709551617) mod 3)"),
            17..=23 => self.count(rng, depth - 1),
            30..=31 => self
                .term(rng, Type::Proc)
                .map_or(part, |it| format!("rank({it})")),
            24..=29 => self.ordered(rng, Type::Int, depth - 1).unwrap_or(part),
            _ => part,
        }
    }

    pub fn formula(&self, rng: &mut Rng, depth: u8) -> String {
        let Some(below) = depth.checked_sub(1) else {
            return self.atom(rng);
        };
        match rng.u8(..20) {
            0..=3 => {
                let (left, right) = (self.formula(rng, below), self.formula(rng, below));
                format!("({left} {} {right})", one_of(rng, &["and", "or", "=>"]))
            }
            4 => format!("(not {})", self.formula(rng, below)),
            5..=7 if self.binders < 2 => {
                let domain = self.domain(rng);
                let (name, inner) = self.bind(rng, &domain);
                let quantifier = one_of(rng, &["forall", "exists"]);
                let body = inner.formula(rng, below);
                format!("({quantifier} {name} in {domain}: {body})")
            }
            8..=12 => format!("({})", self.quorum(rng, below)),
            13..=14 => {
                let (left, right) = (self.integer(rng, depth), self.integer(rng, below));
                format!("({left} {} {right})", one_of(rng, &ORDERS))
            }
            15 => format!("(0 < {} <= 2n/3)", self.integer(rng, depth)),
            16..=17 => match self.pick(rng, |term| term.optional) {
                Some(term) => {
                    let known = self.with(Term::new(&term.text, term.ty));
                    let guard = one_of(rng, &["!= none and", "!= none =>", "= none or"]);
                    format!("({} {guard} {})", term.text, known.formula(rng, below))
                }
                None => self.atom(rng),
            },
            _ => self.atom(rng),
        }
    }

    fn atom(&self, rng: &mut Rng) -> String {
        let alone = self.terms.iter().filter(|t| t.ty == Type::Proc).count() == 1;
        let dull = |term: &Term| term.text == "n" || term.ty == Type::Proc && alone;
        let anything = self.may_suspect || rng.u8(..8) == 0 || !self.rounds.is_empty();
        let Some(term) = self.pick(rng, |term| anything || !dull(term)) else {
            return "true".into();
        };
        let text = &term.text;
        let usable = !term.optional || rng.u8(..25) == 0;
        match (term.ty, rng.u8(..4)) {
            (Type::Bool, 0 | 1) if usable => text.clone(),
            (Type::Bool, _) if usable => format!("(not {text})"),
            (Type::Proc, 0 | 1) if usable && self.may_suspect => format!("suspected({text})"),
            (Type::Proc, 2) if usable && self.domain(rng) != "procs" => {
                let relation = one_of(rng, &["in", "not in"]);
                format!("({text} {relation} {})", self.domain(rng))
            }
            (Type::Int | Type::Value, 0 | 1) if usable => {
                let other = self.fitting(rng, &Term::new(text, term.ty), 0);
                format!("({text} {} {other})", one_of(rng, &ORDERS))
            }
            (_, 3) if term.optional => format!("({text} {} none)", one_of(rng, &["=", "!="])),
            (Type::Bool, _) => format!("({text} = {})", rng.bool()),
            _ => {
                let other = self.fitting(rng, &term, 0);
                format!("({text} {} {other})", one_of(rng, &["=", "=", "!="]))
            }
        }
    }
}

pub fn one_of(rng: &mut Rng, choices: &[&str]) -> String {
    choices[rng.usize(..choices.len())].to_owned()
}
