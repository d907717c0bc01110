//! The conditions that a process, once it meets them, meets for good. A count that every phase keeps
//! is nearly always of such a condition: "has voted for it or moved on", "can no longer vote for it".

use fastrand::Rng;
use fixedbitset::FixedBitSet;
use itertools::{Itertools, iproduct};
use rustc_hash::FxHashSet;

use super::runs::Situation;
use super::table::Sample;
use super::vocabulary::{Atom, Condition, Literal, Operand, Vocabulary, Who};
use super::voters::{tallied_variables, variables};
use crate::budget::infer::{ATOM_COST, PAIRS_PER_TRANSITION, TRANSITIONS};

pub(super) struct Stability {
    /// By counted atom: whether its denial is stable, and whether it is.
    literals: Vec<[bool; 2]>,
    /// The denials of what the file counts, made stable by an order against the same number.
    pub conditions: Vec<Condition>,
    pub is_thorough: bool,
}

/// For each process of each sampled phase: whether it meets a literal at the start, and at the end.
type History = [FixedBitSet; 2];

impl Stability {
    /// As far as the phases that led to these states show. Unless it `is_thorough`, it looks at
    /// few of them.
    pub fn of(vocabulary: &Vocabulary, situations: &[Situation], is_thorough: bool) -> Self {
        let step = situations
            .len()
            .div_ceil(TRANSITIONS[usize::from(is_thorough)]);
        let histories = histories(vocabulary, situations.iter().step_by(step.max(1)));
        let is_stable = |[before, after]: &History| before.is_subset(after);
        let mut found = Self {
            literals: histories
                .iter()
                .map(|it| it.each_ref().map(is_stable))
                .collect(),
            conditions: Vec::new(),
            is_thorough,
        };
        found.conditions = found.lost_votes(vocabulary, &histories);
        found
    }

    pub fn includes(&self, (atom, truth): Literal) -> bool {
        self.literals[atom][usize::from(truth)]
    }

    /// "Is past this number, and has not voted with it", wherever that is stable.
    fn lost_votes(&self, vocabulary: &Vocabulary, histories: &[[History; 2]]) -> Vec<Condition> {
        let (tallied, atom) = (tallied_variables(vocabulary.algorithm), |at: usize| {
            vocabulary.counted[at].0
        });
        let usual = (0..vocabulary.counted.len())
            .filter(|at| vocabulary.is_vote[*at] && vocabulary.counted[*at].1 == ATOM_COST);
        let (stable, unstable): (Vec<_>, Vec<_>) =
            usual.partition(|at| self.includes((*at, false)));
        let orders = stable
            .into_iter()
            .filter(|at| matches!(atom(*at), Atom::AtMost(..) | Atom::Precedes(..)));
        let tallies = unstable
            .into_iter()
            .filter(|at| is_tally(vocabulary, atom(*at), &tallied));
        let against = |at| {
            atom(at)
                .operands()
                .filter(|it| !matches!(it, Operand::Of(Who::R, _)))
        };
        let is_lost_for_good = |&(order, tally): &(usize, usize)| {
            let ([is_past, _], [abstains, abstains_later]) =
                (&histories[order][0], &histories[tally][0]);
            against(order).eq(against(tally))
                && !is_past.is_subset(abstains)
                && (is_past & abstains).is_subset(abstains_later)
        };
        let pairs = iproduct!(orders, tallies.collect_vec()).filter(is_lost_for_good);
        pairs
            .map(|(order, tally)| Condition::Both((order, false), (tally, false)))
            .collect()
    }
}

/// Whether it equates one of these variables of `R` with something of another process.
fn is_tally(vocabulary: &Vocabulary, atom: Atom, tallied: &FxHashSet<usize>) -> bool {
    let is_tallied = |operand| match operand {
        Operand::Of(Who::R, at) => {
            variables(&vocabulary.expressions[at].0).any(|it| tallied.contains(&it))
        }
        _ => false,
    };
    matches!(atom, Atom::Equal(..) | Atom::Matches(..))
        && (atom.mentions(Who::P) || atom.mentions(Who::Q))
        && atom.operands().any(is_tallied)
}

/// By counted atom: for its denial, and for itself.
fn histories<'s>(
    vocabulary: &Vocabulary,
    ends: impl Iterator<Item = &'s Situation>,
) -> Vec<[History; 2]> {
    let (mut rng, mut length) = (Rng::with_seed(0), 0);
    let mut histories = vec![<[History; 2]>::default(); vocabulary.counted.len()];
    for end in ends {
        let Some(state) = end.previous.clone() else {
            continue;
        };
        let start = Situation {
            state,
            ..end.clone()
        };
        let [start, end] = [&start, end].map(|it| Sample::new(vocabulary, it));
        for pair in rng.choose_multiple(start.pairs(vocabulary), PAIRS_PER_TRANSITION) {
            for (atom, of_atom) in histories.iter_mut().enumerate() {
                if !vocabulary.fits(vocabulary.counted[atom].0, start.sorts_of(pair)) {
                    continue;
                }
                for (moment, sample) in [&start, &end].into_iter().enumerate() {
                    let members = start.members_in(sample, vocabulary, (atom, true), pair);
                    for process in 0..start.n {
                        of_atom[(members >> process & 1) as usize][moment]
                            .grow_and_insert(length + process);
                    }
                }
            }
            length += start.n;
        }
    }
    let sets = histories.iter_mut().flatten().flatten();
    sets.for_each(|set| set.grow(length));
    histories
}
