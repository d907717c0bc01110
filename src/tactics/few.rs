//! Sets whose size is compared with a small number, as in "at most one leader". They are counted
//! member by member.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::case::Reader;
use super::knowledge::Knowledge;
use crate::budget::tactics::FEW_MEMBERS;
use crate::kernel::rules::Region;
use crate::lang::Int;
use crate::logic::{Func, Node, Term, Terms};

pub(super) fn sizes(terms: &Terms, query: &[Term]) -> FxHashSet<Func> {
    let functions = terms.functions_in(query).into_iter();
    let bodies = functions.flat_map(|func| terms.function(func).meaning.terms());
    let parts = terms.parts(&bodies.chain(query.iter().copied()).collect_vec());
    let sides = parts.into_iter().flat_map(|part| match *terms.node(part) {
        Node::AtMost(left, right) | Node::Equal(left, right) => vec![(left, right), (right, left)],
        _ => Vec::new(),
    });
    let small = Int::ONE..=FEW_MEMBERS.into();
    let compared = sides.filter_map(|(size, bound)| match terms.node(size) {
        Node::Apply(func, _) if small.contains(terms.literal(bound)?) => Some(*func),
        _ => None,
    });
    compared.collect()
}

/// A set that must be larger than its known members has another, and one that must be smaller
/// cannot hold them all. Each lemma comes as its depth, its regions and its overlap.
pub(super) fn lemmas(
    reader: Reader,
    knowledge: &Knowledge,
    few: &FxHashSet<Func>,
) -> Vec<(u32, Vec<Region>, usize)> {
    let (case, mut found) = (reader.case, Vec::new());
    for ((cell, is_small), region) in case.regions.iter().filter(|it| few.contains(&it.0.0.0)) {
        let (set, size) = ((cell.clone(), false), &case.values[cell]);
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
