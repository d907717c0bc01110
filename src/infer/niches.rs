//! Which state a random run goes on from. A niche is two traits that a pair of processes has at
//! once, and the runs favour the niches in which they have seen least.

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::budget::infer::{CROWDED_NICHE, MAX_TRAITS, NICHES_COMPARED, SOLITARY_NICHE};

/// Each trait is less than this.
pub(super) const TRAIT_VALUES: u8 = 4;

/// A state to go on from.
#[derive(Clone, Copy)]
pub(super) struct Lead {
    pub position: usize,
    /// It grows with the phase and with n. The close calls are likelier where it is small.
    pub size: usize,
}

struct Niche {
    lead: Lead,
    /// The kinds of pair that have been in it, and the runs that have gone on from it.
    attention: u32,
}

#[derive(Default)]
pub(super) struct Niches {
    all: Vec<Niche>,
    /// By the stretches of good phases that are over, and then by two traits with their values.
    positions: FxHashMap<usize, Vec<Option<u32>>>,
    seen: FxHashSet<(usize, Vec<u8>)>,
}

impl Niches {
    /// Takes in a state with something new, by the traits of each of its pairs.
    pub fn admit(&mut self, lead: Lead, stretches: usize, pairs: Vec<Vec<u8>>, rng: &mut Rng) {
        let known = self.seen.len();
        for mut traits in pairs {
            traits.truncate(MAX_TRAITS);
            if self.seen.insert((stretches, traits.clone())) {
                self.enter(lead, stretches, &traits, rng);
            }
        }
        // What is new in it is no matter of pairs.
        if self.seen.len() == known {
            let attention = SOLITARY_NICHE;
            self.all.push(Niche { lead, attention });
        }
    }

    fn enter(&mut self, lead: Lead, stretches: usize, traits: &[u8], rng: &mut Rng) {
        let values = usize::from(TRAIT_VALUES);
        let (width, positions) = (
            values * traits.len(),
            self.positions.entry(stretches).or_default(),
        );
        positions.resize(width * width, None);
        let place = |at: usize| values * at + usize::from(traits[at]);
        for (one, other) in (0..traits.len()).flat_map(|one| (0..=one).map(move |it| (one, it))) {
            let position = positions[place(one) * width + place(other)].get_or_insert_with(|| {
                self.all.push(Niche { lead, attention: 0 });
                self.all.len() as u32 - 1
            });
            let niche = &mut self.all[*position as usize];
            niche.attention += 1;
            let odds = if lead.size <= niche.lead.size { 3 } else { 9 };
            if niche.attention < CROWDED_NICHE && rng.u8(..odds) == 0 {
                niche.lead = lead;
            }
        }
    }

    /// The position of a state from a neglected niche, if there is any.
    pub fn draw(&mut self, rng: &mut Rng) -> Option<usize> {
        let drawn = (0..NICHES_COMPARED).filter_map(|_| rng.choice(0..self.all.len()));
        let at = drawn.min_by_key(|at| {
            let Niche { lead, attention } = &self.all[*at];
            (*attention as usize + 1) * lead.size.pow(2)
        })?;
        self.all[at].attention += 1;
        Some(self.all[at].lead.position)
    }
}
