//! The quorum sizes that a lock may use: those in the file, their complements, and their shifts.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::atom::linear_text;
use crate::lang::Algorithm;
use crate::logic::{Census, Encoder, Meaning, N, Node, Sort, Term};

const MAX_THRESHOLDS: usize = 60;
/// Fractions are held as multiples of its inverse.
const UNIT: i128 = 720_720;
const MAX_FACTOR: i128 = 1 << 50;

/// `scale * count` is at least the sum of `factors` times `n`, each parameter, and 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Threshold {
    scale: i128,
    factors: Vec<i128>,
}

/// The likelier first. The very first is "all", and the second "some".
pub(super) fn thresholds(algorithm: &Algorithm) -> Vec<Threshold> {
    let params = algorithm.params.len();
    let of_n = |scale, n, constant| Threshold {
        scale,
        factors: [n]
            .into_iter()
            .chain(vec![0; params])
            .chain([constant])
            .collect(),
    };
    let written = written(algorithm);
    let plain = written
        .iter()
        .cloned()
        .chain([of_n(2, 1, 1)])
        .chain(written.iter().map(Threshold::complement))
        .collect_vec();
    let shifts = [-1, 1, -2, 2]
        .into_iter()
        .cartesian_product(&plain)
        .cartesian_product(1..=params);
    let shifted = shifts.map(|((times, threshold), param)| threshold.shifted(param, times));
    let all = [of_n(1, 1, 0), of_n(1, 0, 1)]
        .into_iter()
        .chain(plain.iter().cloned())
        .chain(shifted);
    all.unique().take(MAX_THRESHOLDS).collect()
}

impl Threshold {
    /// The fewest processes that reach it.
    pub fn least(&self, census: &Census) -> i128 {
        let params = census
            .params
            .iter()
            .map(|param| i128::try_from(param).unwrap_or(0));
        let values = [census.n().into()].into_iter().chain(params).chain([1]);
        let bound = values
            .zip(&self.factors)
            .fold(0_i128, |sum, (value, factor)| {
                sum.saturating_add(value.saturating_mul(*factor))
            });
        -bound.saturating_neg().div_euclid(self.scale)
    }

    /// What follows `count(…)`.
    pub fn text(&self, algorithm: &Algorithm) -> String {
        let mut factors = self.factors.clone();
        let constant = factors.last_mut().expect("the constant is last");
        let relation = if *constant > 0 { ">" } else { ">=" };
        *constant -= i128::from(*constant > 0);
        let names = ["n"]
            .into_iter()
            .chain(algorithm.params.iter().map(String::as_str))
            .chain([""]);
        let bound = linear_text(
            factors
                .into_iter()
                .zip(names)
                .sorted_by_key(|(factor, _)| *factor < 0),
        );
        match self.scale {
            1 => format!("{relation} {bound}"),
            scale if bound.contains(' ') => format!("{relation} ({bound})/{scale}"),
            scale => format!("{relation} {bound}/{scale}"),
        }
    }

    /// Enough to meet every set that reaches this one.
    fn complement(&self) -> Self {
        let mut factors = self.factors.iter().map(|factor| -factor).collect_vec();
        factors[0] += self.scale;
        factors[self.factors.len() - 1] += 1;
        Self {
            scale: self.scale,
            factors,
        }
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
            factors: vec![0; algorithm.params.len() + 1]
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
    let constant = encoder.params.len() + 1;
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
