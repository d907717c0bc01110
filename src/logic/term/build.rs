//! Constructors that simplify.

use std::collections::BTreeMap;

use dashu_int::ops::DivEuclid;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Args, FALSE, Func, Node, Sort, TRUE, Term, Terms};
use crate::lang::Int;

/// Longer conjunctions and sums stay nested, so that a chain of them costs linear space.
const FLATTEN_UP_TO: usize = 8;

impl Terms {
    pub fn bool(&self, value: bool) -> Term {
        if value { TRUE } else { FALSE }
    }

    pub fn int(&mut self, value: impl Into<Int>) -> Term {
        self.intern(Node::Int(value.into()))
    }

    pub fn var(&mut self, position: usize) -> Term {
        self.var_of(position, Sort::Proc)
    }

    pub fn var_of(&mut self, position: usize, sort: Sort) -> Term {
        self.intern(Node::Var(position, sort))
    }

    pub fn apply(&mut self, func: Func, args: Args) -> Term {
        self.intern(Node::Apply(func, args))
    }

    pub fn not(&mut self, term: Term) -> Term {
        match *self.node(term) {
            Node::Bool(value) => self.bool(!value),
            Node::Not(inner) => inner,
            _ => self.intern(Node::Not(term)),
        }
    }

    pub fn and(&mut self, parts: impl IntoIterator<Item = Term>) -> Term {
        let mut flat = Args::new();
        for part in parts {
            match self.node(part) {
                Node::Bool(true) => {}
                Node::Bool(false) => return FALSE,
                Node::And(inner) if inner.len() <= FLATTEN_UP_TO => flat.extend_from_slice(inner),
                _ => flat.push(part),
            }
        }
        if flat.len() > 1 {
            let mut seen = FxHashSet::with_capacity_and_hasher(flat.len(), Default::default());
            flat.retain(|part| seen.insert(*part));
            let clashes =
                |part: &Term| matches!(self.node(*part), Node::Not(inner) if seen.contains(inner));
            if flat.iter().any(clashes) {
                return FALSE;
            }
        }
        match flat[..] {
            [] => TRUE,
            [only] => only,
            _ => self.intern(Node::And(flat)),
        }
    }

    pub fn or(&mut self, parts: impl IntoIterator<Item = Term>) -> Term {
        let negated: Args = parts.into_iter().map(|part| self.not(part)).collect();
        let none = self.and(negated);
        self.not(none)
    }

    pub fn and_not(&mut self, holds: Term, fails: Term) -> Term {
        let negated = self.not(fails);
        self.and([holds, negated])
    }

    pub fn implies(&mut self, premise: Term, conclusion: Term) -> Term {
        let broken = self.and_not(premise, conclusion);
        self.not(broken)
    }

    /// At least `count` of `parts` hold.
    pub fn at_least(&mut self, count: usize, parts: &[Term]) -> Term {
        let groups = parts.iter().copied().combinations(count);
        let groups: Vec<Term> = groups.map(|group| self.and(group)).collect();
        self.or(groups)
    }

    pub fn ite(&mut self, test: Term, then: Term, otherwise: Term) -> Term {
        if let Node::Not(inner) = *self.node(test) {
            return self.ite(inner, otherwise, then);
        }
        match (test, then, otherwise) {
            (TRUE, ..) => then,
            (FALSE, ..) => otherwise,
            _ if then == otherwise => then,
            (_, TRUE, _) => self.or([test, otherwise]),
            (_, FALSE, _) => self.and_not(otherwise, test),
            (_, _, TRUE) => self.implies(test, then),
            (_, _, FALSE) => self.and([test, then]),
            _ => self.intern(Node::Ite(test, then, otherwise)),
        }
    }

    pub fn equal(&mut self, left: Term, right: Term) -> Term {
        let (left, right) = (left.min(right), left.max(right));
        match (self.node(left), self.node(right)) {
            _ if left == right => TRUE,
            (Node::Bool(true), _) => right,
            (Node::Bool(false), _) => self.not(right),
            (Node::Int(_), Node::Int(_)) => FALSE,
            _ => self.intern(Node::Equal(left, right)),
        }
    }

    pub fn differ(&mut self, left: Term, right: Term) -> Term {
        let equal = self.equal(left, right);
        self.not(equal)
    }

    pub fn at_most(&mut self, left: Term, right: Term) -> Term {
        match (self.literal(left), self.literal(right)) {
            _ if left == right => TRUE,
            (Some(left), Some(right)) => self.bool(left <= right),
            _ => self.intern(Node::AtMost(left, right)),
        }
    }

    pub fn less(&mut self, left: Term, right: Term) -> Term {
        let opposite = self.at_most(right, left);
        self.not(opposite)
    }

    /// Both ends are included.
    pub fn within(&mut self, term: Term, low: Term, high: Term) -> Term {
        let bounds = [self.at_most(low, term), self.at_most(term, high)];
        self.and(bounds)
    }

    pub fn max(&mut self, left: Term, right: Term) -> Term {
        let ordered = self.at_most(left, right);
        self.ite(ordered, right, left)
    }

    pub fn min(&mut self, left: Term, right: Term) -> Term {
        let ordered = self.at_most(left, right);
        self.ite(ordered, left, right)
    }

    pub fn conjuncts(&self, formula: Term) -> Args {
        match self.node(formula) {
            Node::And(parts) => parts.clone(),
            _ => Args::from_slice(&[formula]),
        }
    }

    /// The constant and the multiples that a number is the sum of.
    pub fn summands(&self, sum: Term) -> (Int, Vec<(Term, Int)>) {
        match self.node(sum) {
            Node::Sum(constant, parts) => (constant.clone(), parts.to_vec()),
            _ => (Int::ZERO, vec![(sum, Int::ONE)]),
        }
    }

    pub fn linear(
        &mut self,
        mut constant: Int,
        parts: impl IntoIterator<Item = (Term, Int)>,
    ) -> Term {
        let mut factors: BTreeMap<Term, Int> = BTreeMap::new();
        for (part, factor) in parts {
            match self.node(part) {
                Node::Int(value) => constant += value * factor,
                Node::Sum(offset, inner) if inner.len() <= FLATTEN_UP_TO => {
                    constant += offset * &factor;
                    for (term, multiple) in inner {
                        *factors.entry(*term).or_default() += multiple * &factor;
                    }
                }
                _ => *factors.entry(part).or_default() += factor,
            }
        }
        let parts: Box<[(Term, Int)]> = factors
            .into_iter()
            .filter(|(_, factor)| !factor.is_zero())
            .collect();
        match &parts[..] {
            [] => self.int(constant),
            [(only, factor)] if constant.is_zero() && factor.is_one() => *only,
            _ => self.intern(Node::Sum(constant, parts)),
        }
    }

    pub fn sum(&mut self, parts: impl IntoIterator<Item = Term>) -> Term {
        self.linear(Int::ZERO, parts.into_iter().map(|part| (part, Int::ONE)))
    }

    pub fn offset(&mut self, term: Term, by: impl Into<Int>) -> Term {
        self.linear(by.into(), [(term, Int::ONE)])
    }

    pub fn div(&mut self, term: Term, divisor: &Int) -> Term {
        match self.literal(term) {
            _ if divisor.is_one() => term,
            Some(value) => self.int(value.div_euclid(divisor)),
            None => self.intern(Node::Div(term, divisor.clone())),
        }
    }

    pub fn modulo(&mut self, term: Term, divisor: &Int) -> Term {
        let quotient = self.div(term, divisor);
        self.linear(Int::ZERO, [(term, Int::ONE), (quotient, -divisor)])
    }

    /// `amount` if `test` holds, else zero.
    pub fn count_if(&mut self, test: Term, amount: Term) -> Term {
        debug_assert_eq!(self.sort(test), Sort::Bool);
        let zero = self.int(0);
        self.ite(test, amount, zero)
    }

    /// The operator of `node`, which may come from another arena, over new children.
    pub fn rebuild(&mut self, node: &Node, children: Args) -> Term {
        match node {
            Node::Bool(_) | Node::Int(_) | Node::N | Node::Var(..) => self.intern(node.clone()),
            Node::Apply(func, _) => self.apply(*func, children),
            Node::Not(_) => self.not(children[0]),
            Node::And(_) => self.and(children),
            Node::Ite(..) => self.ite(children[0], children[1], children[2]),
            Node::Equal(..) => self.equal(children[0], children[1]),
            Node::AtMost(..) => self.at_most(children[0], children[1]),
            Node::Sum(constant, parts) => {
                let factors = parts.iter().map(|(_, factor)| factor.clone());
                self.linear(constant.clone(), children.into_iter().zip(factors))
            }
            Node::Div(_, divisor) => self.div(children[0], divisor),
        }
    }
}
