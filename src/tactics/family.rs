//! Families of regions that are too large not to meet, but have no common member in a case.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::budget::tactics::{MAX_INTERSECTED, MAX_INTERSECTIONS};

pub(super) struct Extent {
    /// How many processes are not in it.
    pub deficit: i128,
    /// The elements of the case that are in it.
    pub members: FixedBitSet,
}

/// A family whose deficits sum to less than `n`, as positions in `extents`. Unless `is_frugal`,
/// it is then made as large as `may_meet` allows, so that one witness serves many lemmas.
pub(super) fn unwitnessed(
    extents: &[Extent],
    elements: usize,
    (n, is_frugal): (i128, bool),
    may_meet: impl Fn(&[usize]) -> bool,
) -> Option<Vec<usize>> {
    let deficit = |position: &usize| extents[*position].deficit;
    let by_deficit = (0..extents.len()).sorted_by_key(deficit).collect_vec();
    // One more than the case has, so that an empty case still asks for a member.
    let mut everyone = FixedBitSet::with_capacity(elements + 1);
    everyone.insert_range(..);
    let mut budget = MAX_INTERSECTIONS;
    let mut family = (1..=MAX_INTERSECTED)
        .find_map(|size| without_member(extents, &by_deficit, &everyone, n, size, &mut budget))?;
    if is_frugal {
        return Some(family);
    }
    let mut slack = n - family.iter().map(deficit).sum::<i128>();
    for position in &by_deficit {
        if deficit(position) < slack && !family.contains(position) {
            slack -= deficit(position);
            family.push(*position);
        }
    }
    for position in by_deficit.iter().filter(|position| deficit(position) < n) {
        if !family.contains(position) {
            family.push(*position);
            if !may_meet(&family) {
                family.pop();
            }
        }
    }
    Some(family)
}

/// At most `size` of `options` that leave none of `common`, with deficits below `slack` in all.
fn without_member(
    extents: &[Extent],
    options: &[usize],
    common: &FixedBitSet,
    slack: i128,
    size: usize,
    budget: &mut usize,
) -> Option<Vec<usize>> {
    for (tried, &position) in options.iter().enumerate() {
        let Extent { deficit, members } = &extents[position];
        *budget = budget.checked_sub(1).filter(|_| *deficit < slack)?;
        if common.is_disjoint(members) {
            return Some(vec![position]);
        }
        if size > 1
            && !common.is_subset(members)
            && let Some(mut family) = without_member(
                extents,
                &options[tried + 1..],
                &(common & members),
                slack - deficit,
                size - 1,
                budget,
            )
        {
            family.push(position);
            return Some(family);
        }
    }
    None
}
