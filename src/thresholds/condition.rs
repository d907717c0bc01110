//! Points, and linear conditions on them.

use std::cmp::Ordering;

use itertools::Itertools;

use crate::lang::{Algorithm, Base, Expr, ExprKind, Int, Relation, print};
use crate::semantics::Instance;

/// Sums of small multiples of such coordinates cannot overflow.
pub(super) const MAX_COORDINATE: i64 = 1 << 40;

/// n, and then each parameter.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Point(pub Vec<i64>);

/// The sum of a point's coordinates, each times its factor, is at least `least`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Inequality {
    pub factors: Vec<i64>,
    pub least: i64,
}

/// One inequality of each clause holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Condition {
    pub clauses: Vec<Vec<Inequality>>,
}

impl Point {
    /// `None` if a value is too large.
    pub(super) fn of(values: impl IntoIterator<Item = Int>) -> Option<Self> {
        let small = |value| {
            let value = i64::try_from(value).ok();
            value.filter(|it| (-MAX_COORDINATE..=MAX_COORDINATE).contains(it))
        };
        let coordinates: Option<_> = values.into_iter().map(small).collect();
        coordinates.map(Self)
    }

    pub(super) fn at(instance: &Instance) -> Option<Self> {
        let params = instance.params.iter().cloned();
        Self::of([instance.n.into()].into_iter().chain(params))
    }

    pub fn n(&self) -> i64 {
        self.0[0]
    }

    pub(super) fn instance(&self) -> Instance {
        Instance {
            n: self.n() as usize,
            params: self.0[1..].iter().map(|&value| value.into()).collect(),
        }
    }

    pub(super) fn moved(&self, axis: usize, by: i64) -> Self {
        let mut moved = self.clone();
        moved.0[axis] += by;
        moved
    }

    pub(super) fn weighed(&self, factors: &[i64]) -> i64 {
        self.0.iter().zip(factors).map(|(a, b)| a * b).sum()
    }

    /// The formula that holds here and nowhere else.
    pub(super) fn formula(&self) -> Expr {
        let values = self.0.iter().enumerate();
        Expr::all_of(values.map(|(axis, &value)| coordinate(axis).equals(number(value))))
    }
}

/// The formula that holds at these points and nowhere else.
pub(super) fn one_of<'p>(points: impl IntoIterator<Item = &'p Point>) -> Expr {
    Expr::any_of(points.into_iter().map(Point::formula))
}

pub(super) fn coordinate(axis: usize) -> Expr {
    let kind = axis.checked_sub(1).map_or(ExprKind::N, ExprKind::Param);
    Expr::plain(kind, Base::Int)
}

pub(super) fn number(value: i64) -> Expr {
    Expr::plain(ExprKind::Literal(value.into()), Base::Int)
}

pub(super) fn linear(factors: &[i64], constant: i64) -> Expr {
    let multiples = factors.iter().enumerate().filter(|(_, it)| **it != 0);
    let multiples = multiples.map(|(axis, &factor)| match factor {
        1 => coordinate(axis),
        _ => {
            let scaled = Box::new(coordinate(axis));
            Expr::plain(ExprKind::Scale(factor.into(), scaled), Base::Int)
        }
    });
    let mut terms = multiples.collect_vec();
    terms.extend((constant != 0 || terms.is_empty()).then(|| number(constant)));
    match <[Expr; 1]>::try_from(terms) {
        Ok([only]) => only,
        Err(several) => Expr::plain(ExprKind::Sum(several), Base::Int),
    }
}

impl Inequality {
    /// `sign` times one of so many coordinates is at least `least`.
    pub(super) fn along(axis: usize, axes: usize, sign: i64, least: i64) -> Self {
        let factors = (0..axes).map(|it| if it == axis { sign } else { 0 });
        let factors = factors.collect();
        Self { factors, least }
    }

    /// Negative where it fails, and -1 just outside.
    pub fn slack(&self, point: &Point) -> i64 {
        point.weighed(&self.factors) - self.least
    }

    pub fn holds(&self, point: &Point) -> bool {
        self.slack(point) >= 0
    }

    /// As a paper writes it: no factor is negative, and `>` saves a constant where it can.
    pub fn formula(&self) -> Expr {
        let side = |sign: i64| -> Vec<i64> {
            let factors = self.factors.iter();
            factors.map(|factor| (sign * factor).max(0)).collect()
        };
        let (greater, lesser) = (side(1), side(-1));
        let is_empty = |side: &[i64]| side.iter().all(|factor| *factor == 0);
        if is_empty(&greater) {
            return linear(&lesser, 0).compared(Relation::LessOrEqual, number(-self.least));
        }
        let (relation, constant) = match self.least.cmp(&0) {
            Ordering::Greater if !is_empty(&lesser) => (Relation::Greater, self.least - 1),
            _ => (Relation::GreaterOrEqual, self.least),
        };
        linear(&greater, 0).compared(relation, linear(&lesser, constant))
    }
}

impl Condition {
    pub(super) fn all_of(inequalities: impl IntoIterator<Item = Inequality>) -> Self {
        let clauses = inequalities.into_iter().map(|it| vec![it]).collect();
        Self { clauses }
    }

    pub(super) fn and(mut self, other: &Self) -> Self {
        for clause in &other.clauses {
            if !self.clauses.contains(clause) {
                self.clauses.push(clause.clone());
            }
        }
        self
    }

    /// It adds nothing to the file's own conditions.
    pub fn is_empty(&self) -> bool {
        self.clauses.is_empty()
    }

    pub fn holds(&self, point: &Point) -> bool {
        (self.clauses.iter()).all(|clause| clause.iter().any(|it| it.holds(point)))
    }

    pub(super) fn without(&self, clause: usize) -> Self {
        let mut rest = self.clone();
        rest.clauses.remove(clause);
        rest
    }

    /// An empty condition is `n >= 1`, so that every condition is made of comparisons.
    pub fn formula(&self) -> Expr {
        if self.is_empty() {
            return Inequality::along(0, 1, 1, 1).formula();
        }
        let any = |clause: &Vec<Inequality>| Expr::any_of(clause.iter().map(Inequality::formula));
        Expr::all_of(self.clauses.iter().map(any))
    }

    pub fn text(&self, algorithm: &Algorithm) -> String {
        print::expression(algorithm, &self.formula(), &[])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::{Source, load};
    use crate::semantics::admits;

    #[test]
    fn an_inequality_reads_as_in_a_paper_and_means_what_it_did() {
        let text = "algorithm A param q, t round r { }";
        let mut algorithm = load(Source::new("test", text)).unwrap();
        let cases = [
            ([1, 0, -3], 1, "n > 3t"),
            ([1, 0, -3], -1, "n >= 3t - 1"),
            ([-1, 2, -1], 3, "2q > n + t + 2"),
            ([1, -1, -1], 0, "n >= q + t"),
            ([0, 1, 0], 1, "q >= 1"),
            ([0, 0, -1], -2, "t <= 2"),
        ];
        for (factors, least, expected) in cases {
            let factors = factors.to_vec();
            let condition = Condition::all_of([Inequality { factors, least }]);
            assert_eq!(condition.text(&algorithm), expected);
            algorithm.param_conditions = vec![condition.formula()];
            for point in (0..3).map(|_| 0..6).multi_cartesian_product().map(Point) {
                let is_admitted = admits(&algorithm, &point.instance()).is_ok();
                assert_eq!(is_admitted, condition.holds(&point), "{expected} {point:?}");
            }
        }
    }
}
