//! The simplest disjunction of conjunctions of features that fits some examples.
//!
//! An example is a step: if the formula holds before it, it must hold after. One with no state
//! before says that the formula holds, and one with no state after that it does not.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::smt::Stop;

/// Bounds the conjunctions that one search tries.
const BUDGET: usize = 1_000_000;

/// The examples before which something holds, and those after which it does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Truth {
    pub before: FixedBitSet,
    pub after: FixedBitSet,
}

/// Positions among the features.
pub(super) type Cover = Vec<Vec<usize>>;

struct Search<'a> {
    features: &'a [Truth],
    /// The truth of `true`.
    top: &'a Truth,
    budget: usize,
    stop: &'a Stop,
}

/// `bottom` and `top` are the truth of `false` and of `true`. Earlier features are preferred.
pub(super) fn simplest_cover(
    features: &[Truth],
    bottom: &Truth,
    top: &Truth,
    stop: &Stop,
) -> Option<Cover> {
    if !is_coverable(features, bottom, top) {
        return None;
    }

    let mut search = Search {
        features,
        top,
        budget: 0,
        stop,
    };
    let shapes: [&[usize]; 7] = [
        &[1],
        &[2],
        &[1, 1],
        &[1, 2],
        &[usize::MAX],
        &[2, usize::MAX],
        &[1, 2, usize::MAX],
    ];
    shapes.into_iter().find_map(|widths| {
        search.budget = BUDGET;
        search.complete(bottom, widths)
    })
}

/// Whether a formula of any size fits: wherever one must hold, it holds where more features do.
fn is_coverable(features: &[Truth], bottom: &Truth, top: &Truth) -> bool {
    let mut least = bottom.clone();
    while let Some(example) = least.unfitted().minimum() {
        if !top.after[example] {
            return false;
        }
        let shared = features.iter().filter(|feature| feature.after[example]);
        least = least.or(&shared.fold(top.clone(), |all, feature| all.and(feature)));
    }
    true
}

impl Truth {
    fn and(&self, other: &Self) -> Self {
        Self {
            before: meet(&self.before, &other.before),
            after: meet(&self.after, &other.after),
        }
    }

    fn or(&self, other: &Self) -> Self {
        let mut either = self.clone();
        either.before.union_with(&other.before);
        either.after.union_with(&other.after);
        either
    }

    fn unfitted(&self) -> FixedBitSet {
        let mut unfitted = self.before.clone();
        unfitted.difference_with(&self.after);
        unfitted
    }
}

fn meet(left: &FixedBitSet, right: &FixedBitSet) -> FixedBitSet {
    let mut both = left.clone();
    both.intersect_with(right);
    both
}

impl Search<'_> {
    /// Conjunctions of at most these widths that make `so_far` fit.
    fn complete(&mut self, so_far: &Truth, widths: &[usize]) -> Option<Cover> {
        let needed = so_far.unfitted();
        let Some(first_needed) = needed.minimum() else {
            return Some(Vec::new());
        };
        let (&width, later) = widths.split_first()?;
        let features = self.features;
        self.spend(features.len() / 8)?;
        if later.is_empty() {
            let wide_enough = features
                .iter()
                .positions(|feature| needed.is_subset(&feature.after))
                .collect_vec();
            return self
                .last(so_far, &needed, wide_enough, width)
                .map(|conjunction| vec![conjunction]);
        }
        // The order of conjunctions is free only among those of one width.
        let is_of_use = |feature: &Truth| {
            if later.iter().all(|other| *other == width) {
                feature.after[first_needed]
            } else {
                !feature.after.is_disjoint(&needed)
            }
        };
        let useful = features.iter().positions(is_of_use).collect_vec();
        for conjunction in (1..=width).flat_map(|size| useful.iter().copied().combinations(size)) {
            self.spend(1)?;
            let truth = self.truth(&conjunction);
            if truth.before.is_subset(&self.top.after)
                && let Some(rest) = self.complete(&so_far.or(&truth), later)
            {
                return Some([vec![conjunction], rest].concat());
            }
        }
        None
    }

    /// Each of `candidates` holds wherever `needed`.
    fn last(
        &mut self,
        so_far: &Truth,
        needed: &FixedBitSet,
        mut candidates: Vec<usize>,
        width: usize,
    ) -> Option<Vec<usize>> {
        if !needed.is_subset(&self.top.after) {
            return None;
        }
        // Whatever conjunction fits is part of the strongest one that does.
        loop {
            self.spend(candidates.len())?;
            let unfitted = so_far.or(&self.truth(&candidates)).unfitted();
            if unfitted.is_clear() {
                break;
            } else if !unfitted.is_subset(&self.top.after) {
                return None;
            }
            candidates.retain(|feature| unfitted.is_subset(&self.features[*feature].after));
        }
        let fits =
            |conjunction: &Vec<usize>| so_far.or(&self.truth(conjunction)).unfitted().is_clear();
        if width <= 2 {
            let found = (0..=width)
                .flat_map(|size| candidates.iter().copied().combinations(size))
                .take(self.budget)
                .find_position(fits);
            self.spend(
                found
                    .as_ref()
                    .map_or(candidates.len().pow(width as u32) / 2, |(tried, _)| *tried),
            )?;
            return found.map(|(_, conjunction)| conjunction);
        }
        for position in (0..candidates.len()).rev() {
            let dropped = candidates.remove(position);
            if !fits(&candidates) {
                candidates.insert(position, dropped);
            }
        }
        Some(candidates)
    }

    fn spend(&mut self, amount: usize) -> Option<()> {
        let left = self.budget.checked_sub(amount);
        let is_checkpoint = left.is_some_and(|left| left / 1024 < self.budget / 1024);
        let left = left.filter(|_| !is_checkpoint || self.stop.reason().is_none());
        self.budget = left.unwrap_or(0);
        left.map(drop)
    }

    fn truth(&self, conjunction: &[usize]) -> Truth {
        conjunction.iter().fold(self.top.clone(), |all, feature| {
            all.and(&self.features[*feature])
        })
    }
}
