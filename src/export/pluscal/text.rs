//! TLA+ expressions as text that knows where it needs brackets.

use std::fmt;

use itertools::Itertools;

/// How tightly an expression holds together, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grip {
    /// Quantifiers and `IF`, which run as far right as they can.
    Open,
    Implication,
    Disjunction,
    Conjunction,
    Negation,
    Comparison,
    /// `%`, `\div` and a leading minus, which TLA+ ranks unlike other languages.
    Odd,
    Sum,
    Product,
    Atom,
}

#[derive(Clone, Debug)]
pub(super) struct Text {
    text: String,
    grip: Grip,
}

impl Text {
    pub fn new(grip: Grip, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { text, grip }
    }

    pub fn atom(text: impl Into<String>) -> Self {
        Self::new(Grip::Atom, text)
    }

    /// The text, in brackets unless it holds at least this tightly.
    pub fn at(&self, least: Grip) -> String {
        if self.grip >= least {
            self.text.clone()
        } else {
            format!("({self})")
        }
    }

    pub fn compare(&self, operator: &str, right: &Self) -> Self {
        let (left, right) = (self.at(Grip::Odd), right.at(Grip::Odd));
        Self::new(Grip::Comparison, format!("{left} {operator} {right}"))
    }

    pub fn not(&self) -> Self {
        Self::new(Grip::Negation, format!("~{}", self.at(Grip::Atom)))
    }

    pub fn implies(&self, conclusion: &Self) -> Self {
        let [left, right] = [self, conclusion].map(|side| side.at(Grip::Disjunction));
        Self::new(Grip::Implication, format!("{left} => {right}"))
    }

    pub fn selects(&self, then: &Self, otherwise: &Self) -> Self {
        let [test, then] = [self, then].map(|part| part.at(Grip::Implication));
        Self::atom(format!("(IF {test} THEN {then} ELSE {otherwise})"))
    }

    /// The conjunction, or `None` if there are no parts.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        Self::junction(parts, Grip::Conjunction, " /\\ ")
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        Self::junction(parts, Grip::Disjunction, " \\/ ")
    }

    fn junction(parts: impl IntoIterator<Item = Self>, grip: Grip, sign: &str) -> Option<Self> {
        let mut parts = parts.into_iter().collect_vec();
        if parts.len() <= 1 {
            return parts.pop();
        }
        let mut parts = parts.iter().map(|part| {
            part.at(if part.grip == grip {
                grip
            } else {
                Grip::Negation
            })
        });
        Some(Self::new(grip, parts.join(sign)))
    }

    /// This formula, evaluated only where `guard` holds and false elsewhere.
    pub fn guarded_by(self, guard: Option<Self>) -> Self {
        Self::all(guard.into_iter().chain([self.clone()])).unwrap_or(self)
    }

    pub fn forall(names: &str, set: &str, body: &Self) -> Self {
        Self::new(Grip::Open, format!("\\A {names} \\in {set} : {body}"))
    }

    pub fn exists(names: &str, set: &str, body: &Self) -> Self {
        Self::new(Grip::Open, format!("\\E {names} \\in {set} : {body}"))
    }

    /// As the condition of an `await`, where TLC would try every side of a bare disjunction.
    pub fn awaited(&self) -> String {
        if self.text.contains("\\/") || self.text.contains("\\E") {
            format!("({self}) = TRUE")
        } else {
            self.text.clone()
        }
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
