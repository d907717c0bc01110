//! Comparisons of counts, put in the form that needs the fewest lemmas. People write "nobody" as
//! `count(…) = 0`, and the size of a difference as a difference of sizes.

use itertools::Itertools;

use crate::lang::Int;
use crate::logic::{Args, Meaning, N, Node, Term, Terms};

/// `left <= right`, where the variables below `level` are in use.
pub(crate) fn at_most(terms: &mut Terms, level: usize, left: Term, right: Term) -> Term {
    simplified(terms, level, left, right).unwrap_or_else(|| terms.at_most(left, right))
}

/// `left = right`, if it has a simpler form.
pub(crate) fn equal(terms: &mut Terms, level: usize, left: Term, right: Term) -> Option<Term> {
    let forth = simplified(terms, level, left, right);
    let back = simplified(terms, level, right, left);
    forth.or(back)?;
    let forth = forth.unwrap_or_else(|| terms.at_most(left, right));
    let back = back.unwrap_or_else(|| terms.at_most(right, left));
    Some(terms.and([forth, back]))
}

fn simplified(terms: &mut Terms, level: usize, left: Term, right: Term) -> Option<Term> {
    let excess = terms.linear(Int::ZERO, [(left, Int::ONE), (right, Int::NEG_ONE)]);
    let merged = merge_nested(terms, level, excess);
    let zero = terms.int(0);
    quantified(terms, level, merged.unwrap_or(excess))
        .or_else(|| Some(terms.at_most(merged?, zero)))
}

/// If B is within A, `c·|A| - c·|B|` is `c·|A \ B|`.
fn merge_nested(terms: &mut Terms, level: usize, sum: Term) -> Option<Term> {
    let (_, parts) = terms.summands(sum);
    let pairs = parts.iter().cartesian_product(&parts);
    let mut opposed = pairs.filter(|(outer, inner)| outer.1 == -&inner.1);
    let (outer, inner, rest) = opposed.find_map(|(outer, inner)| {
        let narrow = conjuncts(terms, level, inner.0)?;
        let wide = conjuncts(terms, level, outer.0)?;
        let is_within = wide.iter().all(|conjunct| narrow.contains(conjunct));
        let extra = is_within.then(|| narrow.into_iter().filter(|part| !wide.contains(part)))?;
        let (extra, wide) = (terms.and(extra), terms.and(wide.iter().copied()));
        Some((outer, inner, terms.and_not(wide, extra)))
    })?;
    let difference = terms.size(level, rest);
    let changes = [
        (sum, Int::ONE),
        (outer.0, -&outer.1),
        (inner.0, -&inner.1),
        (difference, outer.1.clone()),
    ];
    Some(terms.linear(Int::ZERO, changes))
}

/// `sum <= 0`, if that says only whether a set, or its complement, is empty.
fn quantified(terms: &mut Terms, level: usize, sum: Term) -> Option<Term> {
    let (constant, parts) = terms.summands(sum);
    let (size, factor, is_complement) = match &parts[..] {
        [(size, factor)] => (*size, factor, false),
        [(N, factor), (size, opposite)] if *factor == -opposite => (*size, factor, true),
        _ => return None,
    };
    let member = member(terms, level, size)?;
    let member = if is_complement {
        terms.not(member)
    } else {
        member
    };
    // With k members the sum is `constant + k·factor`, which is monotone in k.
    let with_none = constant <= Int::ZERO;
    let with_one = &constant + factor <= Int::ZERO;
    if with_none != with_one {
        let somebody = terms.exists(level, member);
        return Some(if with_one {
            somebody
        } else {
            terms.not(somebody)
        });
    }
    (with_none == (*factor < Int::ZERO)).then(|| terms.bool(with_none))
}

/// Whether `Var(level)` is in the set, if the term is a size.
fn member(terms: &mut Terms, level: usize, size: Term) -> Option<Term> {
    let Node::Apply(func, mut args) = terms.node(size).clone() else {
        return None;
    };
    let Meaning::Size(member) = terms.function(func).meaning else {
        return None;
    };
    args.push(terms.var(level));
    Some(terms.substitute(member, &args))
}

fn conjuncts(terms: &mut Terms, level: usize, size: Term) -> Option<Args> {
    let member = member(terms, level, size)?;
    Some(terms.conjuncts(member))
}
