//! Ground terms over small numbers, as a SAT problem. Each model is a real one, and is found far
//! sooner than over all integers. That there is none proves nothing.

use std::sync::Arc;

use batsat::Lit;
use dashu_int::ops::DivEuclid;
use itertools::{Itertools, iproduct};
use rustc_hash::{FxHashMap, FxHashSet};

use super::gates::Gates;
use crate::budget::tactics::{
    CONFLICTS_PER_EFFORT, GATES_PER_CONFLICT, MAX_CASE_PAIRS, MAX_VALUES, MOST_GATES, USUAL_GATES,
};
use crate::lang::Int;
use crate::logic::{Abandoned, Assignment, Node, Sort, Term, Terms};
use crate::smt::Answer;

/// Its possible values, rising, each with the literal that says that it is at least that.
type Number = Arc<[(Int, Lit)]>;

pub(super) struct Bounded {
    gates: Gates,
    /// The values of a constant that was given none of its own.
    usual: Vec<Int>,
    truths: FxHashMap<Term, Lit>,
    numbers: FxHashMap<Term, Number>,
    sums: FxHashMap<Vec<(Term, Int)>, Number>,
    comparisons: FxHashMap<(Relation, [Term; 2]), Lit>,
    /// By two numbers that have been compared: that the first is at most the second.
    orders: FxHashMap<Term, FxHashMap<Term, Lit>>,
    constants: Vec<Term>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Relation {
    Equal,
    AtMost,
}

/// The choices within a number, and the numbers that they end in. It stops counting at too many.
fn cases(terms: &Terms, number: Term) -> usize {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![number]);
    while let Some(term) = pending.pop().filter(|_| seen.len() <= MAX_CASE_PAIRS) {
        if let (true, Node::Ite(_, then, otherwise)) = (seen.insert(term), terms.node(term)) {
            pending.extend([then, otherwise]);
        }
    }
    seen.len()
}

impl Bounded {
    pub fn new(usual: Vec<Int>, is_stopped: impl Fn() -> bool + Send + 'static) -> Self {
        Self {
            gates: Gates::new(is_stopped),
            usual,
            truths: FxHashMap::default(),
            numbers: FxHashMap::default(),
            sums: FxHashMap::default(),
            comparisons: FxHashMap::default(),
            orders: FxHashMap::default(),
            constants: Vec::new(),
        }
    }

    /// Gives a constant these rising values, unless it has some.
    pub fn declare(&mut self, constant: Term, values: impl IntoIterator<Item = Int>) {
        if self.numbers.contains_key(&constant) {
            return;
        }
        let mut steps: Vec<(Int, Lit)> = Vec::new();
        for value in values {
            let reaches = steps.last().map_or(self.gates.truth, |(_, below)| {
                let reaches = self.gates.fresh();
                self.gates.clause([!reaches, *below]);
                reaches
            });
            steps.push((value, reaches));
        }
        self.constants.push(constant);
        self.numbers.insert(constant, steps.into());
    }

    pub fn assert(&mut self, terms: &Terms, fact: Term) -> Result<(), Abandoned> {
        let holds = self.truth(terms, fact)?;
        self.gates.clause([holds]);
        Ok(())
    }

    pub fn check(
        &mut self,
        terms: &Terms,
        assumed: &[Term],
        effort: Option<u32>,
    ) -> Result<Answer, Abandoned> {
        let assumed: Vec<Lit> = assumed
            .iter()
            .map(|it| self.truth(terms, *it))
            .try_collect()?;
        let gates = self.gates.len();
        let conflicts = effort.map_or(u64::MAX, |it| {
            let due = u64::from(it) * CONFLICTS_PER_EFFORT * USUAL_GATES / gates.max(USUAL_GATES);
            due.max(gates.min(MOST_GATES) / GATES_PER_CONFLICT)
        });
        Ok(self.gates.solve(&assumed, conflicts))
    }

    pub fn was_used(&self, assumed: Term) -> bool {
        self.gates.was_used(self.truths[&assumed])
    }

    pub fn model(&self) -> Assignment {
        let value = |constant: &Term| match self.numbers.get(constant) {
            Some(steps) => steps[steps.partition_point(|it| self.gates.holds(it.1)) - 1]
                .0
                .clone(),
            None => self.gates.holds(self.truths[constant]).into(),
        };
        self.constants.iter().map(|it| (*it, value(it))).collect()
    }

    fn truth(&mut self, terms: &Terms, term: Term) -> Result<Lit, Abandoned> {
        if let Some(known) = self.truths.get(&term) {
            return Ok(*known);
        }
        let holds = match *terms.node(term) {
            Node::Bool(true) => self.gates.truth,
            Node::Bool(false) => !self.gates.truth,
            Node::Not(inner) => !self.truth(terms, inner)?,
            Node::And(ref parts) => {
                let parts: Vec<Lit> = parts
                    .iter()
                    .map(|it| self.truth(terms, *it))
                    .try_collect()?;
                self.gates.and(parts)
            }
            Node::Ite(test, then, otherwise) => {
                let (test, then) = (self.truth(terms, test)?, self.truth(terms, then)?);
                let otherwise = self.truth(terms, otherwise)?;
                self.gates.select(test, then, otherwise)
            }
            Node::Equal(left, right) if terms.sort(left) == Sort::Bool => {
                let (left, right) = (self.truth(terms, left)?, self.truth(terms, right)?);
                self.gates.select(left, right, !right)
            }
            Node::Equal(left, right) => self.compare(terms, Relation::Equal, [left, right])?,
            Node::AtMost(left, right) => self.compare(terms, Relation::AtMost, [left, right])?,
            _ => {
                self.constants.push(term);
                // The solver tries false first, and most steps need their messages to arrive.
                !self.gates.fresh()
            }
        };
        self.truths.insert(term, holds);
        Ok(holds)
    }

    /// By cases down to the numbers that the sides choose among, unless those are many. The solver
    /// then learns how numbers are related, and need not try each way to give them values.
    fn compare(
        &mut self,
        terms: &Terms,
        relation: Relation,
        mut sides: [Term; 2],
    ) -> Result<Lit, Abandoned> {
        if relation == Relation::Equal {
            sides.sort();
        }
        let [left, right] = sides;
        if left == right {
            return Ok(self.gates.truth);
        }
        if let Some(known) = self.comparisons.get(&(relation, sides)) {
            return Ok(*known);
        }
        let choices = (0..2).filter(|at| matches!(terms.node(sides[*at]), Node::Ite(..)));
        let newest = choices.max_by_key(|at| sides[*at]);
        let newest = newest.filter(|_| cases(terms, left) * cases(terms, right) <= MAX_CASE_PAIRS);
        let holds = match newest.map(|at| (at, terms.node(sides[at]))) {
            Some((at, &Node::Ite(test, then, otherwise))) => {
                let test = self.truth(terms, test)?;
                let [then, otherwise] = [then, otherwise].map(|case| {
                    let mut sides = sides;
                    sides[at] = case;
                    self.compare(terms, relation, sides)
                });
                self.gates.select(test, then?, otherwise?)
            }
            _ if relation == Relation::Equal => {
                let [forth, back] =
                    [sides, [right, left]].map(|it| self.compare(terms, Relation::AtMost, it));
                self.gates.and([forth?, back?])
            }
            _ => self.order(terms, sides)?,
        };
        self.comparisons.insert((relation, sides), holds);
        Ok(holds)
    }

    /// That the first is at most the second. It also says that the order is total and transitive,
    /// which follows from the values but only after much search.
    fn order(&mut self, terms: &Terms, [left, right]: [Term; 2]) -> Result<Lit, Abandoned> {
        let forth = self.at_most(terms, left, right)?;
        let is_single = |it: Term| terms.literal(it).is_none() && terms.summands(it).1.len() == 1;
        if !is_single(left) || !is_single(right) {
            return Ok(forth);
        }
        let back = self.at_most(terms, right, left)?;
        self.gates.clause([forth, back]);
        for (low, high, holds) in [(left, right, forth), (right, left, back)] {
            self.orders.entry(low).or_default().insert(high, holds);
            self.comparisons
                .insert((Relation::AtMost, [low, high]), holds);
        }
        let orders = &self.orders;
        let thirds = orders[&left].keys();
        for &third in thirds.filter(|it| orders[&right].contains_key(it)) {
            for chain in [left, right, third].into_iter().permutations(3) {
                let link = |low: usize, high: usize| orders[&chain[low]][&chain[high]];
                self.gates.clause([!link(0, 1), !link(1, 2), link(0, 2)]);
            }
        }
        Ok(forth)
    }

    /// What is subtracted changes sides, so that fewer and shorter sums are made.
    fn at_most(&mut self, terms: &Terms, left: Term, right: Term) -> Result<Lit, Abandoned> {
        let (mut sides, mut slack) = ([Vec::new(), Vec::new()], Int::ZERO);
        for (side, sign) in [(left, Int::ONE), (right, Int::NEG_ONE)] {
            let (constant, parts) = terms.summands(side);
            slack -= constant * &sign;
            for (part, factor) in parts {
                match factor * &sign {
                    factor if factor > Int::ZERO => sides[0].push((part, factor)),
                    factor => sides[1].push((part, -factor)),
                }
            }
        }
        let (low, high) = (self.sum(terms, &sides[0])?, self.sum(terms, &sides[1])?);
        let steps = low.iter().map(|(value, reaches)| {
            let follows = self.at_least(&high, &(value - &slack));
            self.gates.or([!*reaches, follows])
        });
        let steps = steps.collect_vec();
        Ok(self.gates.and(steps))
    }

    fn at_least(&self, number: &Number, bound: &Int) -> Lit {
        let step = number.get(number.partition_point(|(value, _)| value < bound));
        step.map_or(!self.gates.truth, |(_, reaches)| *reaches)
    }

    fn number(&mut self, terms: &Terms, term: Term) -> Result<Number, Abandoned> {
        if let Some(known) = self.numbers.get(&term) {
            return Ok(Arc::clone(known));
        }
        let number: Number = match terms.node(term) {
            Node::Int(value) => [(value.clone(), self.gates.truth)].into(),
            Node::Sum(constant, parts) => {
                let sum = self.sum(terms, parts)?;
                sum.iter()
                    .map(|(value, it)| (value + constant, *it))
                    .collect()
            }
            Node::Div(inner, divisor) => {
                let inner = self.number(terms, *inner)?;
                let steps = inner
                    .iter()
                    .map(|(value, it)| (value.div_euclid(divisor), *it));
                steps
                    .dedup_by(|first, second| first.0 == second.0)
                    .collect()
            }
            Node::Ite(test, then, otherwise) => {
                let test = self.truth(terms, *test)?;
                let cases = [self.number(terms, *then)?, self.number(terms, *otherwise)?];
                let values = cases
                    .iter()
                    .flat_map(|it| it.iter().map(|(value, _)| value));
                let step = |value: &Int| {
                    let [then, otherwise] = [0, 1].map(|at| self.at_least(&cases[at], value));
                    (value.clone(), self.gates.select(test, then, otherwise))
                };
                values.sorted().dedup().map(step).collect()
            }
            _ => {
                self.declare(term, self.usual.clone());
                return self.number(terms, term);
            }
        };
        self.numbers.insert(term, Arc::clone(&number));
        Ok(number)
    }

    fn sum(&mut self, terms: &Terms, parts: &[(Term, Int)]) -> Result<Number, Abandoned> {
        let Some(((last, factor), others)) = parts.split_last() else {
            return Ok([(Int::ZERO, self.gates.truth)].into());
        };
        if let Some(known) = self.sums.get(parts) {
            return Ok(Arc::clone(known));
        }
        let (rest, last) = (self.sum(terms, others)?, self.number(terms, *last)?);
        let multiple = |(value, reaches): &(Int, Lit)| match *factor > Int::ZERO {
            true => (value * factor, *reaches),
            false => (value * factor, !self.at_least(&last, &(value + Int::ONE))),
        };
        let last = last.iter().map(multiple).collect_vec();
        let totals = iproduct!(&*rest, &last).map(|(one, other)| &one.0 + &other.0);
        let totals = totals.sorted().dedup().collect_vec();
        if totals.len() > MAX_VALUES {
            return Err(Abandoned);
        }
        let step = |total: Int| {
            let ways = last.iter().map(|(value, reaches)| {
                let makes_up = self.at_least(&rest, &(&total - value));
                (*reaches, makes_up)
            });
            // Of the ways that ask the same of the rest, the one that asks least of the last will do.
            let mut ways = ways.collect_vec();
            if *factor < Int::ZERO {
                ways.reverse();
            }
            ways.dedup_by_key(|way| way.1);
            let ways = ways.into_iter().map(|way| self.gates.and([way.0, way.1]));
            let ways = ways.collect_vec();
            (total, self.gates.or(ways))
        };
        let sum: Number = totals.into_iter().map(step).collect();
        self.sums.insert(parts.to_vec(), Arc::clone(&sum));
        Ok(sum)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_agrees_with_the_evaluator_for_all_small_values() {
        let (mut terms, mut rng) = (Terms::new(), fastrand::Rng::with_seed(0));
        let constants = ["a", "b"].map(|name| terms.fresh(name, 0, Sort::Int));
        let values = [-2, 0, 1, 5].map(Int::from);
        let (mut numbers, mut comparisons) = (constants.to_vec(), Vec::new());
        for _ in 0..60 {
            let [one, other] = [(); 2].map(|()| numbers[rng.usize(..numbers.len().min(12))]);
            let factors = [one, other].map(|it| (it, Int::from(rng.i8(-2..=2))));
            numbers.push(match rng.u8(..3) {
                0 => terms.linear(rng.i8(-2..=2).into(), factors),
                1 => terms.div(one, &rng.u8(1..4).into()),
                _ => terms.max(one, other),
            });
            let newest = numbers[numbers.len() - 1];
            comparisons.extend([terms.at_most(newest, other), terms.equal(one, newest)]);
        }
        let mut bounded = Bounded::new(values.to_vec(), || false);
        for (a, b) in iproduct!(&values, &values) {
            let given = constants.into_iter().zip([a.clone(), b.clone()]);
            let mut model: Assignment = given.clone().collect();
            let fixed = given.map(|(constant, value)| {
                let value = terms.int(value);
                terms.equal(constant, value)
            });
            let fixed = fixed.collect_vec();
            for &comparison in &comparisons {
                let answer = bounded.check(&terms, &[fixed[0], fixed[1], comparison], None);
                let holds = model.holds(&terms, comparison);
                assert_eq!(answer.unwrap() == Answer::Sat, holds);
                assert!(!holds || bounded.model().value(&terms, constants[1]) == *b);
            }
        }
    }
}
