//! The smallest instance of the counting lemma that a model breaks.

use indexmap::IndexMap;
use itertools::Itertools;

use crate::budget::tactics::{MAX_OVERLAPPED, MAX_OVERLAPS};
use crate::kernel::rules::Region;
use crate::logic::{Func, Term};

/// A region, as a model has it.
#[derive(Clone, Debug)]
pub(super) struct Seen {
    pub region: Region,
    /// The size function, unless it is about a single process.
    pub set: Option<Func>,
    /// Its arguments, as positions among the processes.
    pub at: Vec<usize>,
    /// One bit for each process.
    pub members: u64,
    pub size: i128,
}

/// Regions whose sizes sum to more than the overlap times n, although no process is in more of them.
type Broken<'s> = (Vec<&'s Seen>, usize);

pub(super) fn broken_lemma(seen: &[Seen], processes: usize, n: i128) -> Option<Broken<'_>> {
    let is_proper = |seen: &&Seen| seen.members.count_ones() < processes as u32 && seen.size > 0;
    let seen = seen.iter().filter(is_proper).collect_vec();
    let varied = largest_by(&seen, |seen| {
        (seen.members, seen.set, seen.region.complemented)
    });
    let few = largest_by(&seen, |seen| (seen.members, None, false));
    (1..=MAX_OVERLAPPED).find_map(|sides| {
        let is_affordable = |pool: &&Vec<&Seen>| {
            let factors = (0..sides).map(|at| (pool.len() + at) as f64 / (at + 1) as f64);
            factors.product::<f64>() <= MAX_OVERLAPS
        };
        let pool = [&varied, &few].into_iter().find(is_affordable)?;
        let mut families = Families {
            n,
            sides,
            chosen: Vec::new(),
            simplest: None,
        };
        families.extend(pool, [0; MAX_OVERLAPPED], 0);
        families.simplest
    })
}

impl Seen {
    pub fn singleton(position: usize, process: Term) -> Self {
        Self {
            region: Region {
                counted: process,
                complemented: false,
            },
            set: None,
            at: vec![position],
            members: 1 << position,
            size: 1,
        }
    }

    pub fn complement(mut self, processes: usize, n: i128) -> Self {
        self.region.complemented ^= true;
        self.members = !self.members & u64::MAX >> (64 - processes);
        self.size = n - self.size;
        self
    }
}

/// How many single processes it has, and then how many processes it names.
fn intricacy(family: &[&Seen]) -> (usize, usize) {
    let singletons = family.iter().filter(|seen| seen.set.is_none()).count();
    (
        singletons,
        family.iter().flat_map(|seen| &seen.at).unique().count(),
    )
}

/// Of sets with the same members, the largest breaks whatever the others do.
fn largest_by<'s>(
    seen: &[&'s Seen],
    key: impl Fn(&Seen) -> (u64, Option<Func>, bool),
) -> Vec<&'s Seen> {
    let mut largest: IndexMap<_, &Seen> = IndexMap::new();
    for &candidate in seen {
        let best = largest.entry(key(candidate)).or_insert(candidate);
        if candidate.size > best.size {
            *best = candidate;
        }
    }
    largest.into_values().collect()
}

struct Families<'s> {
    n: i128,
    sides: usize,
    chosen: Vec<&'s Seen>,
    simplest: Option<Broken<'s>>,
}

impl<'s> Families<'s> {
    /// `covered[i]` holds the processes that are in more than `i` of the chosen sets.
    fn extend(&mut self, pool: &[&'s Seen], covered: [u64; MAX_OVERLAPPED], total: i128) {
        let overlap = covered
            .iter()
            .take_while(|processes| **processes != 0)
            .count();
        let missing = (self.sides - self.chosen.len()) as i128;
        if total + missing * self.n <= overlap as i128 * self.n {
            return;
        }
        if missing == 0 {
            let is_simpler = |(known, _): &Broken| intricacy(&self.chosen) < intricacy(known);
            if self.chosen.iter().any(|seen| seen.set.is_some())
                && self.simplest.as_ref().is_none_or(is_simpler)
            {
                self.simplest = Some((self.chosen.clone(), overlap));
            }
            return;
        }
        for (position, &next) in pool.iter().enumerate() {
            let below = |depth: usize| depth.checked_sub(1).map_or(u64::MAX, |less| covered[less]);
            self.chosen.push(next);
            self.extend(
                &pool[position..],
                std::array::from_fn(|depth| covered[depth] | below(depth) & next.members),
                total + next.size,
            );
            self.chosen.pop();
        }
    }
}
