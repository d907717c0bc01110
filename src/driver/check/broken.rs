//! The smallest lemma instances that a model with abstract sizes breaks.

use indexmap::IndexMap;
use itertools::Itertools;

use crate::logic::{Lemma, Set, Side, Tuple};

const MAX_SIDES: usize = 6;
/// Bounds the families of one size that are looked through.
const MAX_FAMILIES: f64 = 400_000.0;

/// A set or a complement, as a model has it.
#[derive(Clone, Debug)]
pub(super) struct Seen {
    pub set: Set,
    pub complemented: bool,
    pub at: Tuple,
    /// One bit for each process.
    pub members: u64,
    pub size: i128,
}

/// The simplest instances, each with the processes that its variables stand for.
pub(super) fn broken_lemmas(mut seen: Vec<Seen>, processes: usize, n: i128) -> Vec<(Lemma, Tuple)> {
    seen.retain(|seen| seen.members.count_ones() < processes as u32 && seen.size > 0);
    let varied = largest_by(&seen, |seen| {
        (seen.members, Some((seen.set, seen.complemented)))
    });
    let few = largest_by(&seen, |seen| (seen.members, None));
    let of_size = |sides: usize| {
        let is_affordable = |pool: &&Vec<&Seen>| {
            (0..sides)
                .map(|at| (pool.len() + at) as f64 / (at + 1) as f64)
                .product::<f64>()
                <= MAX_FAMILIES
        };
        let mut found = IndexMap::new();
        let pool = [&varied, &few].into_iter().find(is_affordable)?;
        Families {
            n,
            sides,
            chosen: Vec::new(),
            found: &mut found,
        }
        .extend(pool, [0; MAX_SIDES], 0);
        let simplest = found
            .into_iter()
            .min_set_by_key(|(lemma, _)| singletons(lemma));
        Some(
            simplest
                .into_iter()
                .sorted_by_key(|(lemma, _)| lemma.variables())
                .collect_vec(),
        )
        .filter(|found| !found.is_empty())
    };
    (1..=MAX_SIDES).find_map(of_size).unwrap_or_default()
}

impl Seen {
    pub fn singleton(process: u8) -> Self {
        Self {
            set: Set::Singleton,
            complemented: false,
            at: Tuple::from_slice(&[process]),
            members: 1 << process,
            size: 1,
        }
    }

    pub fn complement(self, processes: usize, n: i128) -> Self {
        Self {
            complemented: !self.complemented,
            members: !self.members & u64::MAX >> (64 - processes),
            size: n - self.size,
            ..self
        }
    }
}

fn singletons(lemma: &Lemma) -> usize {
    lemma
        .sides
        .iter()
        .filter(|side| side.set == Set::Singleton)
        .count()
}

/// Of sets with the same members, the largest breaks whatever the others do.
fn largest_by(seen: &[Seen], key: impl Fn(&Seen) -> (u64, Option<(Set, bool)>)) -> Vec<&Seen> {
    let mut largest: IndexMap<_, &Seen> = IndexMap::new();
    for candidate in seen {
        let best = largest.entry(key(candidate)).or_insert(candidate);
        if candidate.size > best.size {
            *best = candidate;
        }
    }
    largest.into_values().collect()
}

struct Families<'a, 's> {
    n: i128,
    sides: usize,
    chosen: Vec<&'s Seen>,
    found: &'a mut IndexMap<Lemma, Tuple>,
}

impl<'s> Families<'_, 's> {
    /// `covered[i]` holds the processes that are in more than `i` of the chosen sets.
    fn extend(&mut self, pool: &[&'s Seen], covered: [u64; MAX_SIDES], total: i128) {
        let overlap = covered
            .iter()
            .take_while(|processes| **processes != 0)
            .count();
        let missing = (self.sides - self.chosen.len()) as i128;
        if total + missing * self.n <= overlap as i128 * self.n {
            return;
        }
        if missing == 0 {
            if self.chosen.iter().any(|seen| seen.set != Set::Singleton) {
                let (lemma, at) = generalise(&self.chosen, overlap);
                self.found.entry(lemma).or_insert(at);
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

/// Gives each argument a variable of its own, except that sets whose first argument is the same
/// process share that one: they are nearly always parts of one inbox.
fn generalise(family: &[&Seen], overlap: usize) -> (Lemma, Tuple) {
    let (mut at, mut sides) = (Tuple::new(), Vec::<Side>::new());
    let family = family
        .iter()
        .sorted_by_key(|seen| (seen.set, seen.complemented, &seen.at))
        .collect_vec();
    for (position, seen) in family.iter().enumerate() {
        let earlier = || family[..position].iter().zip(&sides);
        let twin = earlier().find(|(other, _)| other.set == seen.set && other.at == seen.at);
        let sibling = earlier()
            .find(|(other, _)| seen.set != Set::Singleton && other.at.first() == seen.at.first());
        let mut args: Tuple = match (twin, sibling) {
            (Some((_, side)), _) => side.args.clone(),
            (_, Some((_, side))) => side.args.iter().copied().take(1).collect(),
            _ => Tuple::new(),
        };
        for &process in &seen.at[args.len()..] {
            args.push(at.len() as u8);
            at.push(process);
        }
        sides.push(Side {
            set: seen.set,
            complemented: seen.complemented,
            args,
        });
    }
    (Lemma { sides, overlap }, at)
}
