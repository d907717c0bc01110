//! The sizes that a count is compared with: those in the file, their complements, and their shifts.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashSet;
use tracing::debug;

use super::operands::{number, sum};
use crate::budget::infer::MAX_THRESHOLDS;
use crate::lang::{Algorithm, Base, Domain, Expr, ExprKind, FoldOp, Int, Relation};
use crate::logic::{Encoder, Meaning, N, Node, Sort, Term};
use crate::semantics::Instance;

/// Fractions are held as multiples of its inverse.
const UNIT: i128 = 720_720;
const MAX_FACTOR: i128 = 1 << 50;

/// `scale * count` is at least the sum of `factors` times `n`, each parameter, `phase` and 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Threshold {
    scale: i128,
    factors: Vec<i128>,
    /// Whether all Byzantine processes are counted, or none.
    pub counts_liars: bool,
}

/// With what each adds to the cost of a count.
/// `counts_phases` says that the number of phases may be set against a number of processes.
pub(super) fn thresholds(algorithm: &Algorithm, counts_phases: bool) -> Vec<(Threshold, u32)> {
    let params = algorithm.params.len();
    let linear = |scale, n, constant| Threshold {
        scale,
        factors: [vec![n], vec![0; params + 1], vec![constant]].concat(),
        counts_liars: false,
    };
    let (all, some, written) = (linear(1, 1, 0), linear(1, 0, 1), written(algorithm));
    let written = written.into_iter().filter(|it| {
        it.factors[..=params + 1].iter().any(|factor| *factor != 0) || it.factors[params + 2] > 1
    });
    let usual = written
        .flat_map(|it| [it.complement(), it])
        .chain([some.clone()])
        .collect_vec();
    // A parameter may as well be a duration or a distance.
    let faults = &algorithm.faults;
    let bounds = faults.crash.iter().chain(&faults.byzantine);
    let conditions = algorithm
        .param_conditions
        .iter()
        .flat_map(Expr::descendants);
    let with_n = conditions.filter(|it| {
        let mut parts = it.descendants().into_iter();
        matches!(it.kind, ExprKind::Compare(..)) && parts.any(|part| part.kind == ExprKind::N)
    });
    let named = bounds
        .chain(with_n)
        .flat_map(Expr::descendants)
        .collect_vec();
    let is_size = |at: &usize| {
        usual.iter().any(|it| it.factors[*at] != 0)
            || named.iter().any(|it| it.kind == ExprKind::Param(at - 1))
    };
    let sizes = (1..=params).filter(is_size).collect_vec();
    let shifted = |times: [i128; 2]| {
        iproduct!(times, &usual, sizes.iter().copied())
            .map(|(times, it, param)| it.shifted(param, times))
    };
    let by_phase = [0, -1].map(|lag| linear(1, 0, lag).shifted(params + 1, 1));
    // A round counts messages and a hint counts their senders, who are fewer by the corrupt ones.
    let corrupt = corruption_bounds(algorithm);
    let senders = iproduct!(&usual, &corrupt).map(|(it, param)| it.shifted(param + 1, -1));
    let mut found = senders.map(|it| (it, 0)).collect_vec();
    let cost = |it: &Threshold| u32::from(!corrupt.is_empty() && *it != some);
    found.extend(usual.iter().map(|it| (it.clone(), cost(it))));
    found.extend(
        [all, linear(2, 1, 1)]
            .into_iter()
            .chain(by_phase.into_iter().filter(|_| counts_phases))
            .chain(shifted([-1, 1]))
            .map(|it| (it, 1)),
    );
    let complements = found
        .iter()
        .map(|(it, cost)| (it.complement(), (*cost).max(1)))
        .collect_vec();
    found.extend(
        complements
            .into_iter()
            .chain(shifted([-2, 2]).map(|it| (it, 2))),
    );
    if algorithm.faults.byzantine.is_some() {
        let with_liars = |it: &Threshold| Threshold {
            counts_liars: true,
            ..it.clone()
        };
        let both = |(it, cost): (Threshold, u32)| match it == some {
            true => vec![(it, cost)],
            false => vec![(with_liars(&it), cost), (it, cost + 1)],
        };
        found = found
            .into_iter()
            .flat_map(both)
            .sorted_by_key(|(_, cost)| *cost)
            .collect();
    }
    found.retain(|(it, _)| !it.is_negative());
    found = found.into_iter().unique_by(|(it, _)| it.clone()).collect();
    if found.len() > MAX_THRESHOLDS {
        debug!(
            "leaving out the {} dearest thresholds",
            found.len() - MAX_THRESHOLDS
        );
        found.truncate(MAX_THRESHOLDS);
    }
    found
}

/// The parameters that the assumptions set as the most corrupt messages.
fn corruption_bounds(algorithm: &Algorithm) -> Vec<usize> {
    let is_about_corruption = |size: &Expr| {
        let mut parts = size.descendants().into_iter();
        parts.any(|it| matches!(it.kind, ExprKind::Member(_, Domain::Intact(..))))
    };
    let parts = algorithm.assumptions.iter().flat_map(Expr::descendants);
    let bounds = parts.filter_map(|part| match &part.kind {
        ExprKind::Compare(Relation::LessOrEqual, size, bound) if is_about_corruption(size) => {
            match bound.kind {
                ExprKind::Param(index) => Some(index),
                _ => None,
            }
        }
        _ => None,
    });
    bounds.unique().collect()
}

/// Of equally cheap thresholds the first that fits is guessed, and the greatest spares later guesses.
pub(super) fn put_greatest_first(thresholds: &mut [(Threshold, u32)], instances: &[Arc<Instance>]) {
    thresholds.sort_by_cached_key(|(threshold, cost)| {
        let sizes = instances.iter().map(|it| threshold.least(it, &Int::ONE, 0));
        (*cost, Reverse(sizes.fold(0, i128::saturating_add)))
    });
}

impl Threshold {
    /// The fewest processes that reach it, leaving aside so many Byzantine ones.
    pub fn least(&self, instance: &Instance, phase: &Int, liars: usize) -> i128 {
        let variables = instance.params.iter().chain([phase]);
        let variables = variables.map(|value| i128::try_from(value).unwrap_or(0));
        let values = [instance.n as i128].into_iter().chain(variables).chain([1]);
        let bound = values
            .zip(&self.factors)
            .fold(0_i128, |sum, (value, factor)| {
                sum.saturating_add(value.saturating_mul(*factor))
            });
        -bound.saturating_neg().div_euclid(self.scale)
            - (usize::from(self.counts_liars) * liars) as i128
    }

    /// The formula that the processes with `member` reach it. `is_honest` is there if some may be Byzantine.
    pub fn reached_by(&self, member: Expr, is_honest: Option<Expr>) -> Expr {
        let is_for_all =
            self.scale == 1 && self.factors[0] == 1 && self.factors[1..].iter().all(|it| *it == 0);
        let member = match is_honest {
            Some(is_honest) if self.counts_liars && is_for_all => is_honest.implies(member),
            Some(is_honest) if self.counts_liars => Expr::any_of([is_honest.complement(), member]),
            Some(is_honest) => Expr::plain(ExprKind::And(vec![is_honest, member]), Base::Bool),
            None => member,
        };
        let (&constant, factors) = self.factors.split_last().expect("the constant is last");
        let is_only_n = factors[1..].iter().all(|factor| *factor == 0);
        match (self.scale, factors[0], constant) {
            (1, 0, 1) if is_only_n => return member.over_procs(FoldOp::Exists, "r"),
            _ if is_for_all => return member.over_procs(FoldOp::Forall, "r"),
            _ => {}
        }
        let (relation, constant) = match constant > 0 {
            true => (Relation::Greater, constant - 1),
            false => (Relation::GreaterOrEqual, constant),
        };
        let params = (0..factors.len() - 2).map(ExprKind::Param);
        let variables = [ExprKind::N]
            .into_iter()
            .chain(params)
            .chain([ExprKind::Phase]);
        let terms = variables
            .map(|kind| Expr::plain(kind, Base::Int))
            .chain([number(1, Base::Int)]);
        let bound = sum(terms.zip(
            factors
                .iter()
                .chain([&constant])
                .map(|factor| Int::from(*factor)),
        ));
        sum([(member.over_procs(FoldOp::Count, "r"), self.scale.into())]).compared(relation, bound)
    }

    /// Whether it takes a share of n or a parameter, and not just a few, nearly all or the phase.
    pub fn is_quorum(&self) -> bool {
        self.scale > 1
            || self.factors[1..self.factors.len() - 2]
                .iter()
                .any(|it| *it != 0)
    }

    /// Whether it only falls as n, the parameters and the phase grow.
    fn is_negative(&self) -> bool {
        let factors = &self.factors[..self.factors.len() - 1];
        factors.iter().all(|it| *it <= 0) && factors.iter().any(|it| *it < 0)
    }

    pub fn is_one(&self) -> bool {
        let (constant, factors) = self.factors.split_last().expect("the constant is last");
        self.scale == *constant && factors.iter().all(|it| *it == 0)
    }

    /// Enough to meet every set that reaches this one.
    fn complement(&self) -> Self {
        let mut factors = self.factors.iter().map(|factor| -factor).collect_vec();
        factors[0] += self.scale;
        factors[self.factors.len() - 1] += 1;
        Self { factors, ..*self }
    }

    fn shifted(&self, position: usize, times: i128) -> Self {
        let mut shifted = self.clone();
        shifted.factors[position] += times * self.scale;
        shifted
    }

    fn reduced(mut self) -> Self {
        let last = self.factors.len() - 1;
        let common = self.factors[..last]
            .iter()
            .fold(self.scale, |common, factor| {
                dashu_int::ops::Gcd::gcd(common as u128, factor.unsigned_abs()) as i128
            });
        self.scale /= common;
        self.factors
            .iter_mut()
            .for_each(|factor| *factor = -(-*factor).div_euclid(common));
        self
    }
}

/// Read from the encoding, where `let`, `/` and the ways to write a comparison are gone.
fn written(algorithm: &Algorithm) -> Vec<Threshold> {
    let mut encoder = Encoder::new(algorithm, &vec![None; algorithm.params.len()]);
    let state = encoder.arbitrary();
    let phase = encoder.phase(&state);
    let mut roots = phase.after.observables(&encoder);
    roots.push(phase.environment.assumed);
    for property in &algorithm.properties {
        roots.push(encoder.holds(&property.formula, state.moment()));
    }
    let (mut visited, mut comparisons) = (FxHashSet::default(), Vec::new());
    while let Some(term) = roots.pop() {
        if !visited.insert(term) {
            continue;
        }
        let node = encoder.terms.node(term);
        roots.extend(node.children());
        match *node {
            Node::Apply(func, _) => roots.extend(encoder.terms.function(func).meaning.terms()),
            Node::AtMost(left, right) => {
                comparisons.extend([(term, left, right, 0), (term, right, left, 1)])
            }
            Node::Equal(left, right) if encoder.terms.sort(left) == Sort::Int => {
                comparisons.extend([(term, left, right, 0), (term, right, left, 0)])
            }
            _ => {}
        }
    }
    // Later comparisons are nearer to the decision.
    let comparisons = comparisons.into_iter().sorted().rev();
    let found = comparisons.flat_map(|(_, low, high, gap)| {
        let start = Threshold {
            scale: 0,
            counts_liars: false,
            factors: vec![0; algorithm.params.len() + 2]
                .into_iter()
                .chain([gap * UNIT])
                .collect(),
        };
        [(low, UNIT), (high, -UNIT)]
            .into_iter()
            .fold(vec![start], |sums, (term, factor)| {
                add(&encoder, sums, term, factor, 0)
            })
    });
    found
        .filter(|threshold| threshold.scale > 0)
        .map(Threshold::reduced)
        .unique()
        .collect()
}

/// Adds `factor * term` to the bound of each of `sums`. A `max` gives one for each side, and
/// whatever is no size, `n` or parameter gives none.
fn add(
    encoder: &Encoder,
    mut sums: Vec<Threshold>,
    term: Term,
    factor: i128,
    depth: usize,
) -> Vec<Threshold> {
    let times = |value| {
        i128::try_from(value)
            .ok()
            .and_then(|value| value.checked_mul(factor))
            .filter(|product| product.abs() < MAX_FACTOR)
    };
    let bump = |mut sums: Vec<Threshold>, position: usize, amount: Option<i128>| {
        sums.retain_mut(|sum| {
            amount
                .inspect(|amount| sum.factors[position] += amount)
                .is_some()
        });
        sums
    };
    let constant = encoder.params.len() + 2;
    if sums.is_empty() || sums.len() > 8 || depth > 8 {
        return Vec::new();
    }
    if let Some(position) = [N]
        .iter()
        .chain(&encoder.params)
        .position(|known| *known == term)
    {
        return bump(sums, position, Some(factor));
    }
    match encoder.terms.node(term) {
        Node::Int(value) => bump(sums, constant, times(value)),
        Node::Sum(offset, parts) => parts.iter().fold(
            bump(sums, constant, times(offset)),
            |sums, (part, multiple)| {
                times(multiple).map_or(Vec::new(), |factor| {
                    add(encoder, sums, *part, factor, depth + 1)
                })
            },
        ),
        Node::Div(inner, divisor) => match i128::try_from(divisor) {
            Ok(divisor) if factor % divisor == 0 => {
                let rounding = if factor > 0 {
                    factor / divisor - factor
                } else {
                    0
                };
                add(
                    encoder,
                    bump(sums, constant, Some(rounding)),
                    *inner,
                    factor / divisor,
                    depth + 1,
                )
            }
            _ => Vec::new(),
        },
        Node::Ite(_, then, otherwise) => [then, otherwise]
            .into_iter()
            .flat_map(|side| add(encoder, sums.clone(), *side, factor, depth + 1))
            .collect(),
        Node::Apply(func, _) => match encoder.terms.function(*func).meaning {
            Meaning::Defined(body) => add(encoder, sums, body, factor, depth + 1),
            // A size within the bound is at most n.
            Meaning::Size(_) if factor > 0 => bump(sums, 0, Some(factor)),
            Meaning::Size(_) => {
                sums.iter_mut().for_each(|sum| sum.scale -= factor);
                sums
            }
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::{Source, load};

    /// The least count that reaches the first threshold, where n = 12, q = 10 and b = 3.
    fn first_guess(header: &str) -> i128 {
        let text = format!(
            "algorithm A  param q, b  {header}  var x: value := input
            round r {{ send x to all  if count(m in inbox where m.x = x) >= q {{ decide x }} }}"
        );
        let algorithm = load(Source::new("a", text)).unwrap_or_else(|errors| panic!("{errors}"));
        let params = vec![10.into(), 3.into()];
        let instances = [Arc::new(Instance { n: 12, params })];
        let mut found = thresholds(&algorithm, false);
        put_greatest_first(&mut found, &instances);
        found[0].0.least(&instances[0], &Int::ONE, 0)
    }

    #[test]
    fn the_greatest_of_the_cheapest_thresholds_comes_first() {
        assert_eq!(first_guess(""), 10);
    }

    #[test]
    fn corrupt_messages_are_taken_off_a_threshold() {
        let header = "messages corruptible
            assume forall p in procs: count(s in HO(r, p) where s not in SHO(r, p)) <= b";
        assert_eq!(first_guess(header), 7);
    }
}
