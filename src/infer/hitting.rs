//! The cheapest atoms that tell one row from many others.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::budget::infer::{ATOM_COST, MAX_ATOMS, SECOND_PROCESS_COST};

/// A set of the vocabulary's atoms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Atoms([u64; MAX_ATOMS.div_ceil(64)]);

/// What an atom costs, and one bit for each of the two processes that it mentions.
pub(super) type Price = (u32, u8);

/// The differences from one row to the others, of which a solution must hit each that matters.
pub(super) struct Search<'a, M> {
    pub differences: &'a [Atoms],
    /// It is asked only about differences that are not hit yet.
    pub matters: M,
    /// By atom.
    pub prices: &'a [Price],
    /// Only what costs less is sought.
    pub bound: u32,
    pub best: Option<Atoms>,
}

impl<M: FnMut(usize) -> bool> Search<'_, M> {
    /// `spent` is the price of the rest of the clause. On success `bound` is the cost of the whole.
    pub fn run(&mut self, spent: Price) {
        self.extend(Atoms::default(), !Atoms::default(), 0, spent);
    }

    fn next_missed(&mut self, chosen: Atoms, from: usize) -> Option<usize> {
        (from..self.differences.len())
            .find(|at| (self.differences[*at] & chosen).is_empty() && (self.matters)(*at))
    }

    fn extend(
        &mut self,
        chosen: Atoms,
        mut allowed: Atoms,
        from: usize,
        (spent, processes): Price,
    ) {
        let cost = spent
            + if processes == 3 {
                SECOND_PROCESS_COST
            } else {
                0
            };
        if cost >= self.bound {
            return;
        }
        let Some(mut missed) = self.next_missed(chosen, from) else {
            (self.bound, self.best) = (cost, Some(chosen));
            return;
        };
        if cost + ATOM_COST >= self.bound {
            return;
        }
        let mut options = self.differences[missed] & allowed;
        // The last atom must hit all that is left.
        while cost + 2 * ATOM_COST >= self.bound && !options.is_empty() {
            match self.next_missed(chosen, missed + 1) {
                Some(next) => (missed, options) = (next, options & self.differences[next]),
                None => break,
            }
        }
        for atom in options.iter() {
            let (price, only) = (self.prices[atom], Atoms::from_iter([atom]));
            allowed = allowed & !only;
            self.extend(
                chosen | only,
                allowed,
                missed + 1,
                (spent + price.0, processes | price.1),
            );
        }
    }
}

impl Atoms {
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
    fn bitand(self, other: Self) -> Self {
        self.zip(other, u64::bitand)
    }
}

impl BitOr for Atoms {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        self.zip(other, u64::bitor)
    }
}

impl BitXor for Atoms {
    type Output = Self;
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
    fn the_search_finds_the_cheapest_set_that_hits_every_difference() {
        let mut rng = fastrand::Rng::with_seed(0);
        let prices: Vec<Price> = (0..8)
            .map(|atom| (ATOM_COST + atom / 3, 1 + atom as u8 % 2))
            .collect();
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
            let cost = |chosen: Atoms| {
                let (sum, processes) = chosen.iter().fold((0, 0), |sum, atom| {
                    (sum.0 + prices[atom].0, sum.1 | prices[atom].1)
                });
                sum + u32::from(processes == 3) * SECOND_PROCESS_COST
            };
            let mut search = Search {
                differences: &differences,
                matters: |_| true,
                prices: &prices,
                bound: 99,
                best: None,
            };
            search.run((0, 0));
            assert!(hits(&search.best.unwrap()));
            assert_eq!(
                search.best.map(cost),
                (0..=u8::MAX).map(set).filter(hits).map(cost).min()
            );
        }
    }
}
