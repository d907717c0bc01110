//! Sets whose size is compared with a small number, as in "at most one leader", or falls short of n
//! by one, as in "all the others". They, or their complements, are counted member by member.

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashSet;

use super::case::{Case, Reader};
use super::knowledge::Knowledge;
use crate::budget::tactics::FEW_MEMBERS;
use crate::kernel::rules::Region;
use crate::lang::Int;
use crate::logic::{Func, N, Node, Term, Terms};

/// A size function, and whether it is its complement that is small.
pub(super) type Few = (Func, bool);

pub(super) fn sizes(terms: &Terms, query: &[Term]) -> FxHashSet<Few> {
    let functions = terms.functions_in(query).into_iter();
    let bodies = functions.flat_map(|func| terms.function(func).meaning.terms());
    let parts = terms.parts(&bodies.chain(query.iter().copied()).collect_vec());
    let small = Int::ONE..=FEW_MEMBERS.into();
    let is_small = |term: Term| terms.literal(term).is_some_and(|it| small.contains(it));
    // Such as the k of "if k <= 2".
    let capped = parts.iter().filter_map(|part| match *terms.node(*part) {
        Node::AtMost(number, cap) if is_small(cap) && terms.scope(number) == 0 => Some(number),
        _ => None,
    });
    let capped = capped.collect_vec();
    let sides = parts.into_iter().flat_map(|part| match *terms.node(part) {
        Node::AtMost(left, right) | Node::Equal(left, right) => vec![(left, right), (right, left)],
        _ => Vec::new(),
    });
    let compared = sides.filter_map(|(size, bound)| {
        let Node::Apply(func, _) = terms.node(size) else {
            return None;
        };
        let (offset, mut rest) = terms.summands(bound);
        let has_cap = rest.extract_if(.., |it| capped.contains(&it.0)).count() > 0;
        match rest[..] {
            _ if is_small(bound) => Some((*func, false)),
            [] => Some((*func, false)),
            [(N, ref factor)] if factor.is_one() && (has_cap || small.contains(&-offset)) => {
                Some((*func, true))
            }
            _ => None,
        }
    });
    compared.collect()
}

/// A set that must be larger than its known members has another, and one that must be smaller
/// cannot hold them all. Each lemma comes as its depth, its regions and its overlap.
pub(super) fn lemmas(
    reader: Reader,
    knowledge: &Knowledge,
    few: &FxHashSet<Few>,
) -> Vec<(u32, Vec<Region>, usize)> {
    let (case, mut found) = (reader.case, Vec::new());
    let sides = iproduct!(&case.regions, [false, true]);
    for (((cell, complemented), region), is_outside) in sides {
        if !few.contains(&(cell.0, is_outside)) {
            continue;
        }
        let (set, is_small) = ((cell.clone(), is_outside), *complemented != is_outside);
        let size = match is_outside {
            true => &case.n - &case.values[cell],
            false => case.values[cell].clone(),
        };
        let members = case
            .elements
            .iter()
            .filter(|it| reader.is_member(&set, *it.0));
        let members = members.map(|(_, element)| element.name);
        let mut members = members
            .sorted_by_key(|it| knowledge.depths[it])
            .collect_vec();
        let size = usize::try_from(size).unwrap_or(usize::MAX);
        let overlap = match is_small {
            true if size < members.len().min(FEW_MEMBERS + 1) => {
                members.truncate(size + 1);
                1
            }
            false if (1..size.min(FEW_MEMBERS + 1)).contains(&members.len()) => members.len(),
            _ => continue,
        };
        let named = members.iter().chain([&region.counted]);
        let depth = named.map(|it| knowledge.depths[it]).max().unwrap_or(0);
        let singles = members.into_iter().map(|counted| Region {
            counted,
            complemented: !is_small,
        });
        let regions = [*region].into_iter().chain(singles).collect_vec();
        if knowledge
            .lemmas
            .iter()
            .all(|lemma| lemma.regions != regions)
        {
            found.push((depth + u32::from(!is_small), regions, overlap));
        }
    }
    found
}

/// Where n is small, the processes of a case can be neither fewer nor more.
pub(super) fn about_everybody(
    case: &Case,
    knowledge: &Knowledge,
) -> Option<(u32, Vec<Region>, usize)> {
    let n = usize::try_from(&case.n)
        .ok()
        .filter(|n| *n <= FEW_MEMBERS)?;
    let named = case.elements.values().map(|element| element.name);
    let named = named.sorted_by_key(|it| knowledge.depths[it]).take(n + 1);
    let complemented = named.len() < n;
    let single = |counted| Region {
        counted,
        complemented,
    };
    let regions = named.map(single).collect_vec();
    let depth = knowledge.depths[&regions.last()?.counted] + 1;
    let overlap = if complemented { regions.len() - 1 } else { 1 };
    let mut known = knowledge.lemmas.iter();
    let is_new = regions.len() != n && known.all(|lemma| lemma.regions != regions);
    is_new.then_some((depth, regions, overlap))
}
