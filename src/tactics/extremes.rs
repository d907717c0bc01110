//! Whether a statement about all processes says most of the greatest or of the least. Where it counts
//! those below some number, as a median or a trimmed minimum does, no witness names that process.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::lang::Int;
use crate::logic::{Extreme, Func, Node, Ordering, Term, Terms};

/// The one of the two that is likeliest to meet the conditions of this existential or choice.
pub(super) fn likeliest(terms: &mut Terms, func: Func) -> Option<Extreme> {
    let Ordering { size, key, .. } = terms.ordering(func)?;
    let (counter, args) = terms.application(size);
    let (counted, args) = (terms.function(counter).meaning.terms()[0], args.clone());
    let mut keys = terms.context_of(counted, args.len()).into_iter();
    let key = keys.find(|it| terms.substitute(*it, &args) == key)?;
    let member = terms.function(func).meaning.terms()[0];
    let rises = grows(terms, member, size)? == grows(terms, counted, key)?;
    Some(if rises {
        Extreme::Greatest
    } else {
        Extreme::Least
    })
}

/// Whether the whole grows with the part, or shrinks. `None` if it does neither, or both.
fn grows(terms: &Terms, whole: Term, part: Term) -> Option<bool> {
    let (mut pending, mut found) = (vec![(whole, true)], Vec::new());
    let mut seen = FxHashSet::default();
    while let Some((term, sign)) = pending.pop() {
        match terms.node(term) {
            _ if !seen.insert((term, sign)) => {}
            _ if term == part => found.push(sign),
            Node::Not(inner) => pending.push((*inner, !sign)),
            Node::And(parts) => pending.extend(parts.iter().map(|it| (*it, sign))),
            Node::AtMost(low, high) => pending.extend([(*low, !sign), (*high, sign)]),
            Node::Sum(_, parts) => pending.extend(
                parts
                    .iter()
                    .map(|(it, factor)| (*it, sign == (*factor > Int::ZERO))),
            ),
            _ => {}
        }
    }
    found.into_iter().all_equal_value().ok()
}
