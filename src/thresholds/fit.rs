//! The short condition that excludes every bad point and as few good ones as it can.
//!
//! A condition's price is its length plus the worth of the good points that it loses. A greedy
//! cover gives a start, and exchanges of inequalities lower the price from there.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::condition::{Condition, Inequality, Point};
use crate::budget::thresholds::{
    INEQUALITY_PRICE, MAX_ALTERNATIVES, MAX_DIRECTIONS, MAX_FACTOR_SUM, SHARE_OF_ALTERNATIVE,
    UNIT_PRICE, USUAL_CONSTANT,
};

/// The greedy cover tells sums apart only up to this size.
const RANGE: i64 = 200;

/// A point with what it is worth to keep it.
pub(super) type Good<'p> = (&'p Point, i64);

pub(super) struct Fit<'p> {
    good: Vec<Good<'p>>,
    bad: Vec<&'p Point>,
    /// The factors that an inequality may have, smallest first.
    directions: Vec<Vec<i64>>,
}

impl<'p> Fit<'p> {
    /// Only the axes that `is_free` marks get a factor. The first is n.
    pub fn new(good: Vec<Good<'p>>, bad: Vec<&'p Point>, is_free: &[bool]) -> Self {
        let is_good: FxHashSet<&Point> = good.iter().map(|(point, _)| *point).collect();
        // A factor is of use only if a step in its direction leads from some bad point to a good one.
        let signs = is_free.iter().enumerate().map(|(axis, &is_free)| {
            let helps = |sign: &i64| {
                bad.iter()
                    .any(|it| is_good.contains(&it.moved(axis, *sign)))
            };
            let helpful = [1, -1].into_iter().filter(helps).collect_vec();
            match is_free {
                false => Vec::new(),
                true if axis == 0 || helpful.is_empty() => vec![1, -1],
                true => helpful,
            }
        });
        let directions = directions(&signs.collect_vec());
        Self {
            good,
            bad,
            directions,
        }
    }

    pub fn conjunction(&self) -> Condition {
        if self.bad.is_empty() {
            return Condition::default();
        }
        let single = Vec::from_iter(self.cheapest(&self.bad, &self.good, i64::MAX));
        let best = [single, self.cover()].map(|start| self.improved(start));
        let best = best.into_iter().min_by_key(|it| self.price(it));
        let in_order = |it: &Inequality| (size(&it.factors), it.factors.clone());
        Condition::all_of(best.into_iter().flatten().sorted_by_key(in_order))
    }

    /// The condition with an `or` wherever one wins back a good share of the points.
    pub fn widened(&self, mut condition: Condition) -> Condition {
        for position in 0..condition.clauses.len() {
            let others = condition.without(position);
            let (bad, good) = self.within(|point| others.holds(point));
            let lost = |clause: &[Inequality]| {
                let is_lost = |(point, _): &&Good| !clause.iter().any(|it| it.holds(point));
                good.iter().filter(is_lost).copied().collect_vec()
            };
            let mut wider = condition.clauses[position].clone();
            for _ in 0..MAX_ALTERNATIVES {
                let stake = lost(&wider);
                wider.extend(self.cheapest(&bad, &stake, worth(&stake)));
            }
            // The first may go too: it may only have come close to what the others do together.
            for inequality in wider.clone() {
                let fewer = wider.iter().filter(|it| **it != inequality);
                let fewer = fewer.cloned().collect_vec();
                let loss = worth(&lost(&fewer)) - worth(&lost(&wider));
                if loss * SHARE_OF_ALTERNATIVE <= worth(&self.good) {
                    wider = fewer;
                }
            }
            if wider.len() > 1 {
                // The parameters come in the order of their declaration.
                wider.sort_by_key(|it| it.factors.iter().rposition(|factor| *factor != 0));
                condition.clauses[position] = wider;
            }
        }
        condition
    }

    fn within(&self, holds: impl Fn(&Point) -> bool) -> (Vec<&'p Point>, Vec<Good<'p>>) {
        let bad = self.bad.iter().filter(|point| holds(point));
        let good = self.good.iter().filter(|(point, _)| holds(point));
        (bad.copied().collect(), good.copied().collect())
    }

    fn price(&self, all: &[Inequality]) -> i64 {
        let is_lost = |(point, _): &&Good| !all.iter().all(|it| it.holds(point));
        let lost = self.good.iter().filter(is_lost).map(|(_, worth)| *worth);
        let lengths = all.iter().map(|it| length(&it.factors, it.least));
        lost.chain(lengths).sum()
    }

    /// The cheapest one inequality that excludes all of `bad`, if its price is below `limit`.
    fn cheapest(&self, bad: &[&Point], good: &[Good], mut limit: i64) -> Option<Inequality> {
        let mut best = None;
        for factors in &self.directions {
            if length(factors, 0) >= limit {
                break;
            }
            let least = bad.iter().map(|point| point.weighed(factors)).max()? + 1;
            let mut price = length(factors, least);
            let is_cheaper = price < limit
                && good.iter().all(|(point, worth)| {
                    price += if point.weighed(factors) < least {
                        *worth
                    } else {
                        0
                    };
                    price < limit
                });
            if is_cheaper {
                let factors = factors.clone();
                (best, limit) = (Some(Inequality { factors, least }), price);
            }
        }
        best
    }

    /// Takes the inequality that excludes the most bad points for its price, until none is left.
    fn cover(&self) -> Vec<Inequality> {
        let mut chosen = Vec::<Inequality>::new();
        loop {
            let (bad, good) = self.within(|point| chosen.iter().all(|it| it.holds(point)));
            let offers = (self.directions.iter()).filter_map(|it| best_offer(it, &bad, &good));
            // The first of the best is the shortest.
            match offers.reduce(|best, next| if next.0 > best.0 { next } else { best }) {
                Some((_, inequality)) => chosen.push(inequality),
                None => return chosen,
            }
        }
    }

    /// Replaces one or two inequalities by one or none, for as long as that lowers the price.
    fn improved(&self, mut all: Vec<Inequality>) -> Vec<Inequality> {
        loop {
            let price = self.price(&all);
            let mut groups = (1..=2).flat_map(|size| (0..all.len()).combinations(size));
            let better = groups.find_map(|group| {
                let kept = (0..all.len()).filter(|it| !group.contains(it));
                let mut kept = kept.map(|it| all[it].clone()).collect_vec();
                let (bad, good) = self.within(|point| kept.iter().all(|it| it.holds(point)));
                if !bad.is_empty() {
                    kept.push(self.cheapest(&bad, &good, price - self.price(&kept))?);
                }
                Some(kept)
            });
            match better {
                Some(better) => all = better,
                None => return all,
            }
        }
    }
}

/// The inequality in this direction that excludes the most bad points for its price, with that ratio.
fn best_offer(factors: &[i64], bad: &[&Point], good: &[Good]) -> Option<(f64, Inequality)> {
    let bin = |sum: i64| (sum.clamp(-RANGE, RANGE) + RANGE) as usize;
    let mut bins = [(0, i64::MIN, 0); 2 * RANGE as usize + 1];
    for sum in bad.iter().map(|point| point.weighed(factors)) {
        let (count, greatest, _) = &mut bins[bin(sum)];
        (*count, *greatest) = (*count + 1, sum.max(*greatest));
    }
    for (point, worth) in good {
        bins[bin(point.weighed(factors))].2 += worth;
    }
    let (mut excluded, mut lost, mut best) = (0, 0, None);
    for (count, greatest, worth) in bins {
        (excluded, lost) = (excluded + count, lost + worth);
        if count > 0 {
            let ratio = f64::from(excluded) / (lost + length(factors, greatest + 1)) as f64;
            if best.is_none_or(|(best, _)| ratio > best) {
                best = Some((ratio, greatest + 1));
            }
        }
    }
    let factors = factors.to_vec();
    best.map(|(ratio, least)| (ratio, Inequality { factors, least }))
}

fn worth(points: &[Good]) -> i64 {
    points.iter().map(|(_, worth)| worth).sum()
}

fn size(factors: &[i64]) -> i64 {
    factors.iter().map(|factor| factor.abs()).sum()
}

/// A large constant is dear, as it mostly tells where the known points end.
fn length(factors: &[i64], least: i64) -> i64 {
    let constant = if least > 0 { least - 1 } else { -least };
    let unusual = (constant - USUAL_CONSTANT).max(0);
    INEQUALITY_PRICE + UNIT_PRICE * (size(factors) + constant + 2 * unusual)
}

/// The vectors with these signs and no common divisor, by rising size.
fn directions(signs: &[Vec<i64>]) -> Vec<Vec<i64>> {
    let mut found = Vec::new();
    for size in 1..=MAX_FACTOR_SUM {
        if found.len() > MAX_DIRECTIONS {
            break;
        }
        let is_multiple = |it: &Vec<i64>| (2..=size).any(|by| it.iter().all(|it| it % by == 0));
        found.extend(
            of_size(signs, size)
                .into_iter()
                .filter(|it| !is_multiple(it)),
        );
    }
    found
}

fn of_size(signs: &[Vec<i64>], size: i64) -> Vec<Vec<i64>> {
    let Some((last, earlier)) = signs.split_last() else {
        return Vec::from_iter((size == 0).then(Vec::new));
    };
    let multiples = (1..=size).flat_map(|times| last.iter().map(move |sign| sign * times));
    let vectors = [0].into_iter().chain(multiples).flat_map(|factor| {
        let starts = of_size(earlier, size - factor.abs()).into_iter();
        starts.map(move |start| [start, vec![factor]].concat())
    });
    vectors.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::thresholds::WORTH;
    use crate::lang::{Source, load};

    /// The fit of the points that have each parameter from `least` to n.
    fn fitted(params: &str, least: i64, largest_n: i64, is_safe: fn(&[i64]) -> bool) -> String {
        let text = format!("algorithm A param {params} round r {{ }}");
        let algorithm = load(Source::new("test", text)).unwrap();
        let level = |n| {
            let ranges = algorithm.params.iter().map(|_| least..=n);
            [n..=n].into_iter().chain(ranges).multi_cartesian_product()
        };
        let points = (1..=largest_n).flat_map(level).map(Point).collect_vec();
        let (good, bad): (Vec<_>, _) = points.iter().partition(|point| is_safe(&point.0));
        let good = good.into_iter().map(|point| (point, WORTH)).collect();
        let fit = Fit::new(good, bad.clone(), &vec![true; algorithm.params.len() + 1]);
        let condition = fit.widened(fit.conjunction());
        assert!(!bad.iter().any(|point| condition.holds(point)));
        condition.text(&algorithm)
    }

    #[test]
    fn the_faces_of_a_convex_region_are_found() {
        assert_eq!(fitted("t", 0, 13, |_| true), "n >= 1");
        assert_eq!(fitted("t", 0, 13, |it| it[0] > 5 * it[1]), "n > 5t");
        let fast = |it: &[i64]| it[1] + it[2] > it[0] && it[1] + 2 * it[3] > 2 * it[0];
        assert_eq!(
            fitted("q1, qc, qf", 1, 6, fast),
            "q1 + qc > n and q1 + 2qf > 2n"
        );
        let corrupt = |it: &[i64]| it[1] + 2 * it[2] > 2 * it[0] + 4 * it[3] + 1;
        assert_eq!(fitted("T, E, a", 0, 7, corrupt), "T + 2E > 2n + 4a + 1");
    }

    #[test]
    fn a_few_good_points_outside_do_not_bend_it() {
        let lone = |it: &[i64]| it[0] > 2 * it[1] || it[0] == 1;
        assert_eq!(fitted("t", 0, 13, lone), "n > 2t");
        let jagged = |it: &[i64]| 2 * (2 * it[0] / 3 + 1) - it[0] > it[1];
        assert_eq!(fitted("t", 0, 13, jagged), "n >= 3t - 1");
    }

    #[test]
    fn a_region_of_two_parts_gets_an_or() {
        let either = |it: &[i64]| 2 * it[1] > it[0] || 2 * it[2] > it[0];
        let fit = fitted("a, b", 1, 10, either);
        let alternatives = fit.split(" or ").sorted().collect_vec();
        assert_eq!(alternatives, ["2a > n", "2b > n"]);
    }
}
