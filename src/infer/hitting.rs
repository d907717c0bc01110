//! The cheapest atoms that tell one row from many others.

use std::cell::Cell;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::attributes::Sort;
use super::cover::{Cover, Variants, penalty};
use crate::budget::infer::{ATOM_COST, MAX_ATOMS, SCORE_PER_COST};

/// A set of the vocabulary's atoms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Atoms([u64; MAX_ATOMS.div_ceil(64)]);

/// What two processes or certificates look like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Row {
    pub sorts: [Sort; 2],
    /// Those that are true.
    pub atoms: Atoms,
}

/// What a clause must stay within.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bound {
    pub cost: u32,
    /// It must score less.
    pub score: u32,
}

/// The atoms that a solution may use.
pub(super) struct Offer<'a> {
    pub allowed: Atoms,
    /// By atom.
    pub costs: Vec<u32>,
    pub covers: Vec<Cover>,
    pub wanted: Variants,
    /// Counts the differences that are looked at.
    pub work: &'a Cell<u64>,
}

/// The differences from one row to the others, of which a solution must hit each that matters.
pub(super) struct Search<'a, M> {
    pub differences: &'a [Atoms],
    /// It is asked only about differences that are not hit yet.
    pub matters: M,
    pub offer: &'a Offer<'a>,
    /// Each solution lowers it.
    pub bound: Bound,
    /// With its cost.
    pub best: Option<(Atoms, u32)>,
}

impl Bound {
    pub fn admits(self, cost: u32, penalty: u32) -> bool {
        cost <= self.cost && cost * SCORE_PER_COST + penalty < self.score
    }
}

impl<M: FnMut(usize) -> bool> Search<'_, M> {
    /// The rest of the clause has this cost and cover.
    pub fn run(&mut self, cost: u32, cover: &Cover) {
        self.extend(Atoms::default(), self.offer.allowed, 0, cost, cover);
    }

    fn next_missed(&mut self, chosen: Atoms, from: usize) -> Option<usize> {
        let end = self.differences.len();
        let found = (from..end)
            .find(|at| (self.differences[*at] & chosen).is_empty() && (self.matters)(*at));
        self.offer
            .work
            .update(|work| work + 1 + (found.unwrap_or(end) - from) as u64);
        found
    }

    fn extend(&mut self, chosen: Atoms, mut allowed: Atoms, from: usize, cost: u32, cover: &Cover) {
        let penalty = penalty(cover.variants(), self.offer.wanted);
        if !self.bound.admits(cost, penalty) {
            return;
        }
        let Some(mut missed) = self.next_missed(chosen, from) else {
            (self.bound.score, self.best) = (cost * SCORE_PER_COST + penalty, Some((chosen, cost)));
            return;
        };
        if !self.bound.admits(cost + ATOM_COST, penalty) {
            return;
        }
        let mut options = self.differences[missed] & allowed;
        // The last atom must hit all that is left.
        while !self.bound.admits(cost + 2 * ATOM_COST, penalty) && !options.is_empty() {
            match self.next_missed(chosen, missed + 1) {
                Some(next) => (missed, options) = (next, options & self.differences[next]),
                None => break,
            }
        }
        for atom in options.iter() {
            let (cost, only) = (cost + self.offer.costs[atom], Atoms::from_iter([atom]));
            allowed = allowed & !only;
            if self.bound.admits(cost, penalty) {
                self.extend(
                    chosen | only,
                    allowed,
                    missed + 1,
                    cost,
                    &(cover & &self.offer.covers[atom]),
                );
            }
        }
    }
}

impl Atoms {
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    pub fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn contains(self, atom: usize) -> bool {
        self.0[atom / 64] >> (atom % 64) & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().enumerate().flat_map(|(index, word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests
                .take_while(|rest| *rest != 0)
                .map(move |rest| 64 * index + rest.trailing_zeros() as usize)
        })
    }

    #[inline(always)]
    fn zip(mut self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        for (own, word) in self.0.iter_mut().zip(other.0) {
            *own = combine(*own, word);
        }
        self
    }
}

impl FromIterator<usize> for Atoms {
    fn from_iter<I: IntoIterator<Item = usize>>(atoms: I) -> Self {
        let mut set = Self::default();
        atoms
            .into_iter()
            .for_each(|atom| set.0[atom / 64] |= 1 << (atom % 64));
        set
    }
}

impl BitAnd for Atoms {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        self.zip(other, u64::bitand)
    }
}

impl BitOr for Atoms {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.zip(other, u64::bitor)
    }
}

impl BitXor for Atoms {
    type Output = Self;
    #[inline]
    fn bitxor(self, other: Self) -> Self {
        self.zip(other, u64::bitxor)
    }
}

impl Not for Atoms {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0.map(u64::not))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_finds_the_best_set_that_hits_every_difference() {
        let mut rng = fastrand::Rng::with_seed(0);
        let costs: Vec<u32> = (0..8).map(|atom| ATOM_COST + atom / 3).collect();
        let set = |mask: u8| {
            (0..8)
                .filter(|atom| mask >> atom & 1 == 1)
                .collect::<Atoms>()
        };
        for _ in 0..300 {
            let differences: Vec<Atoms> = (0..6)
                .map(|_| set(rng.u8(..) & rng.u8(..) | 1 << rng.u8(..8)))
                .collect();
            let hits = |chosen: &Atoms| differences.iter().all(|it| !(*it & *chosen).is_empty());
            let mut covers = vec![Cover::default(); 8];
            for (atom, variant, position) in itertools::iproduct!(0..8, 0..4, 0..2) {
                if rng.u8(..4) > 0 {
                    covers[atom].insert(variant, position);
                }
            }
            let score = |chosen: Atoms| {
                let cover = chosen
                    .iter()
                    .fold(Cover::ALL, |all, atom| &all & &covers[atom]);
                let cost: u32 = chosen.iter().map(|atom| costs[atom]).sum();
                cost * SCORE_PER_COST + penalty(cover.variants(), 0b1111)
            };
            let offer = Offer {
                allowed: set(u8::MAX),
                costs: costs.clone(),
                covers: covers.clone(),
                wanted: 0b1111,
                work: &Cell::default(),
            };
            let bound = Bound {
                cost: 99,
                score: u32::MAX,
            };
            let mut search = Search {
                differences: &differences,
                matters: |_| true,
                offer: &offer,
                bound,
                best: None,
            };
            search.run(0, &Cover::ALL);
            let (best, _) = search.best.unwrap();
            assert!(hits(&best));
            assert_eq!(
                Some(score(best)),
                (0..=u8::MAX).map(set).filter(hits).map(score).min()
            );
        }
    }
}
