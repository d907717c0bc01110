//! The value of a quantifier-free term in a solver's model.

use dashu_int::ops::DivEuclid;
use rustc_hash::FxHashMap;

use super::{Node, Term, Terms};
use crate::lang::Int;

/// Values of constants, and of the terms evaluated so far. Truth values are 0 and 1, and a
/// constant that was given no value is 0.
#[derive(Clone, Debug, Default)]
pub(crate) struct Assignment {
    values: FxHashMap<Term, Int>,
}

impl FromIterator<(Term, Int)> for Assignment {
    fn from_iter<I: IntoIterator<Item = (Term, Int)>>(values: I) -> Self {
        Self {
            values: values.into_iter().collect(),
        }
    }
}

/// Terms that were evaluated before keep their values.
impl Extend<(Term, Int)> for Assignment {
    fn extend<I: IntoIterator<Item = (Term, Int)>>(&mut self, values: I) {
        self.values.extend(values);
    }
}

impl Assignment {
    pub fn holds(&mut self, terms: &Terms, term: Term) -> bool {
        !self.value(terms, term).is_zero()
    }

    pub fn value(&mut self, terms: &Terms, term: Term) -> Int {
        if let Some(known) = self.values.get(&term) {
            return known.clone();
        }
        let value = match terms.node(term) {
            Node::Bool(value) => Int::from(*value),
            Node::Int(value) => value.clone(),
            Node::N | Node::Var(..) | Node::Apply(..) => Int::ZERO,
            Node::Not(inner) => Int::from(!self.holds(terms, *inner)),
            Node::And(parts) => Int::from(parts.iter().all(|part| self.holds(terms, *part))),
            Node::Ite(test, then, otherwise) => {
                let taken = if self.holds(terms, *test) {
                    then
                } else {
                    otherwise
                };
                self.value(terms, *taken)
            }
            Node::Equal(left, right) => {
                Int::from(self.value(terms, *left) == self.value(terms, *right))
            }
            Node::AtMost(left, right) => {
                Int::from(self.value(terms, *left) <= self.value(terms, *right))
            }
            Node::Sum(constant, parts) => parts
                .iter()
                .fold(constant.clone(), |total, (part, factor)| {
                    total + self.value(terms, *part) * factor
                }),
            Node::Div(inner, divisor) => self.value(terms, *inner).div_euclid(divisor),
        };
        self.values.insert(term, value.clone());
        value
    }
}
