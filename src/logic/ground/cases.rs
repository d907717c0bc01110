//! A comparison of counts as a decision diagram over who is counted. Its leaves compare weights
//! alone, and all comparisons share them, so a solver does little arithmetic.

use rustc_hash::FxHashMap;

use crate::lang::Int;
use crate::logic::{Node, Term, Terms};

/// `factor` times `weight` is added if `member` holds.
struct Share {
    member: Term,
    weight: Term,
    factor: Int,
}

/// An equivalent of `left <= right`, if that has at least one and at most `limit` shares of a count.
pub(super) fn at_most(
    terms: &mut Terms,
    [left, right]: [Term; 2],
    weights: &[Term],
    limit: usize,
) -> Option<Term> {
    let excess = terms.linear(Int::ZERO, [(left, Int::ONE), (right, Int::NEG_ONE)]);
    let ((constant, parts), zero) = (terms.summands(excess), terms.int(0));
    let (mut shares, mut rest) = (Vec::new(), Vec::new());
    for (part, factor) in parts {
        let (member, weight) = match *terms.node(part) {
            Node::Ite(test, weight, none) if none == zero && weights.contains(&weight) => {
                (test, weight)
            }
            Node::Ite(test, none, weight) if none == zero && weights.contains(&weight) => {
                (terms.not(test), weight)
            }
            _ => {
                rest.push((part, factor));
                continue;
            }
        };
        shares.push(Share {
            member,
            weight,
            factor,
        });
    }
    shares.sort_by_key(|share| share.weight);
    let rest = terms.linear(constant, rest);
    (1..=limit)
        .contains(&shares.len())
        .then(|| diagram(terms, &shares, rest, &mut FxHashMap::default()))
}

/// Whether `sum` and the shares come to at most zero.
fn diagram(
    terms: &mut Terms,
    shares: &[Share],
    sum: Term,
    known: &mut FxHashMap<(usize, Term), Term>,
) -> Term {
    let Some((first, others)) = shares.split_first() else {
        let zero = terms.int(0);
        return terms.at_most(sum, zero);
    };
    if let Some(node) = known.get(&(shares.len(), sum)) {
        return *node;
    }
    let parts = [(sum, Int::ONE), (first.weight, first.factor.clone())];
    let more = terms.linear(Int::ZERO, parts);
    let [with, without] = [more, sum].map(|sum| diagram(terms, others, sum, known));
    // Weights are positive, so one case implies the other and needs no test.
    let (stronger, weaker, suffices) = match first.factor > Int::ZERO {
        true => (with, without, terms.not(first.member)),
        false => (without, with, first.member),
    };
    let tested = terms.and([suffices, weaker]);
    let node = match stronger == weaker {
        true => weaker,
        false => terms.or([stronger, tested]),
    };
    known.insert((shares.len(), sum), node);
    node
}
