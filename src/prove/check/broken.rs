//! The smallest lemma instances that a model with abstract sizes breaks.

use indexmap::IndexMap;
use itertools::Itertools;

use crate::encode::{Grounding, Lemma, Set, Side, Tuple};
use crate::term::Assignment;

const MAX_SIDES: usize = 6;
/// Bounds the families of one size that are looked through.
const MAX_FAMILIES: f64 = 400_000.0;
const LEMMAS_PER_MODEL: usize = 4;

/// A set or a complement, as the model has it.
#[derive(Clone, Debug)]
struct Seen {
    set: Set,
    complemented: bool,
    at: Tuple,
    members: u64,
    size: i128,
}

/// Each with the processes that its variables stand for. With `upper_bounds`, lemmas may also say
/// that a set holds at most the processes named; that is seldom the reason for anything.
pub(super) fn broken_lemmas(
    grounding: &Grounding,
    model: &mut Assignment,
    relevant: &[(usize, bool)],
    upper_bounds: bool,
) -> Vec<(Lemma, Tuple)> {
    let Ok(n) = i128::try_from(model.value(&grounding.terms, grounding.n)) else {
        return Vec::new();
    };
    let processes = grounding.universe.processes;
    let everyone = u64::MAX >> (64 - processes);
    let mut seen = Vec::new();
    let mut add = |set, complemented, at, members: u64, size: i128| {
        let (members, size) = if complemented {
            (everyone & !members, n - size)
        } else {
            (members, size)
        };
        if members != everyone && size > 0 {
            seen.push(Seen {
                set,
                complemented,
                at,
                members,
                size,
            });
        }
    };
    for &(position, complemented) in relevant {
        let ((func, at), set) = grounding
            .sets
            .get_index(position)
            .expect("a position among the sets");
        let members = set
            .members
            .iter()
            .positions(|member| model.holds(&grounding.terms, *member));
        let members = members.fold(0, |mask, process| mask | 1 << process);
        let size = i128::try_from(model.value(&grounding.terms, set.size)).unwrap_or(0);
        add(Set::Counted(*func), complemented, at.clone(), members, size);
    }
    for (process, complemented) in (0..processes as u8).cartesian_product([false, true]) {
        if upper_bounds || !complemented {
            add(
                Set::Singleton,
                complemented,
                Tuple::from_slice(&[process]),
                1 << process,
                1,
            );
        }
    }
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
        let simplest = simplest
            .into_iter()
            .sorted_by_key(|(lemma, _)| lemma.variables());
        Some(simplest.take(LEMMAS_PER_MODEL).collect_vec()).filter(|found| !found.is_empty())
    };
    (1..=MAX_SIDES).find_map(of_size).unwrap_or_default()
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
