//! Which variants of a failed step a clause excludes.

use std::ops::BitAnd;

use crate::budget::infer::{PAIRS_PER_VARIANT, SCORE_IF_PARTIAL, SCORE_IF_USELESS};

/// One bit for each variant.
pub(super) type Variants = u64;

/// By position among a variant's pairs: the variants in which that pair makes a clause false.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cover([Variants; PAIRS_PER_VARIANT]);

impl Default for Cover {
    fn default() -> Self {
        Self([0; PAIRS_PER_VARIANT])
    }
}

impl Cover {
    pub const ALL: Self = Self([Variants::MAX; PAIRS_PER_VARIANT]);

    pub fn insert(&mut self, variant: usize, position: usize) {
        self.0[position] |= 1 << variant;
    }

    pub fn contains(&self, variant: usize, position: usize) -> bool {
        self.0[position] >> variant & 1 == 1
    }

    pub fn without(mut self, other: &Self) -> Self {
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(own, other)| *own &= !other);
        self
    }

    pub fn variants(&self) -> Variants {
        self.0.iter().fold(0, |all, some| all | some)
    }
}

impl BitAnd<&Cover> for &Cover {
    type Output = Cover;
    fn bitand(self, other: &Cover) -> Cover {
        Cover(std::array::from_fn(|at| self.0[at] & other.0[at]))
    }
}

/// What a clause scores for the wanted variants that it leaves. The reason why a step fails leaves
/// none, while a clause about anything else excludes some by chance.
pub(super) fn penalty(excluded: Variants, wanted: Variants) -> u32 {
    match (wanted & !excluded).count_ones() {
        0 => 0,
        left => SCORE_IF_PARTIAL + SCORE_IF_USELESS * left / wanted.count_ones(),
    }
}
