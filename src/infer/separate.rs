//! The best clause that is false for one pair in one state, and true in all the states of some tables.

use std::cell::Cell;
use std::cmp::Reverse;

use itertools::Itertools;

use super::clause::{Clause, Condition};
use super::cover::{Cover, Variants};
use super::hitting::{Atoms, Bound, Offer, Row, Search};
use super::runs::Situation;
use super::table::{Pair, Processes, Sample, Table};
use super::vocabulary::{Atom, Literal, Vocabulary, Who};
use crate::budget::infer::{
    ATOM_COST, COUNT_COST, NEAR_SAMPLES, PAIRS_PER_VARIANT, SECOND_PROCESS_COST,
};

/// The states that should be excluded, as one vocabulary sees them.
pub(super) struct Targets {
    /// By variant.
    pairs: Vec<Vec<Target>>,
    /// By atom: where it is true.
    truths: Vec<Cover>,
}

struct Target {
    processes: [u8; 2],
    row: Row,
    counts: Counts,
}

pub(super) struct Separation<'a> {
    vocabulary: &'a Vocabulary<'a>,
    targets: &'a Targets,
    target: &'a Target,
    /// The pairs of the same sorts.
    alike: Cover,
    /// What it costs to speak of this pair.
    cost: u32,
    offer: Offer<'a>,
    /// The counted literals that can be said of this pair, cheapest first.
    literals: Vec<(Literal, u32)>,
    /// The rows of the tables, nearest first: how each differs, and the pairs that have it.
    differences: Vec<Atoms>,
    pairs: Vec<(&'a Table, &'a [Pair])>,
    /// A few pairs that refute most counts: the nearest, and those that have refuted one.
    near: Vec<Counts>,
    near_differences: Vec<Atoms>,
    replaced: usize,
}

/// All that decides a count, for one pair.
struct Counts {
    /// By counted atom: where it is false, and where true.
    members: Vec<[Processes; 2]>,
    reached: Vec<u64>,
}

impl Counts {
    fn new(vocabulary: &Vocabulary, sample: &Sample, processes: [u8; 2]) -> Self {
        let members = (0..vocabulary.counted.len())
            .map(|atom| sample.members(vocabulary, (atom, true), processes));
        Self {
            members: members
                .map(|members| [!members & sample.everyone(), members])
                .collect(),
            reached: sample.reached.clone(),
        }
    }

    fn of(&self, (atom, truth): Literal) -> Processes {
        self.members[atom][usize::from(truth)]
    }

    /// One bit for each threshold.
    fn reached_by(&self, condition: Condition) -> u64 {
        self.reached[condition.members(|literal| self.of(literal)).count_ones() as usize]
    }
}

impl Targets {
    pub fn new(vocabulary: &Vocabulary, variants: &[Situation]) -> Self {
        let of = |variant: &Situation| {
            let sample = Sample::new(vocabulary, variant);
            let pairs = sample
                .pairs(vocabulary)
                .into_iter()
                .map(|processes| Target {
                    processes,
                    row: sample.row(vocabulary, processes),
                    counts: Counts::new(vocabulary, &sample, processes),
                });
            pairs.collect_vec()
        };
        let mut targets = Self {
            pairs: variants.iter().map(of).collect(),
            truths: Vec::new(),
        };
        let mut truths = vec![Cover::default(); vocabulary.atoms.len()];
        for (variant, position, target) in targets.covered() {
            target
                .row
                .atoms
                .iter()
                .for_each(|atom| truths[atom].insert(variant, position));
        }
        targets.truths = truths;
        targets
    }

    fn covered(&self) -> impl Iterator<Item = (usize, usize, &Target)> {
        self.pairs.iter().enumerate().flat_map(|(variant, pairs)| {
            let pairs = pairs.iter().take(PAIRS_PER_VARIANT).enumerate();
            pairs.map(move |(position, target)| (variant, position, target))
        })
    }

    fn cover(&self, holds: impl Fn(&Target) -> bool) -> Cover {
        let mut cover = Cover::default();
        let found = self.covered().filter(|(_, _, target)| holds(target));
        found.for_each(|(variant, position, _)| cover.insert(variant, position));
        cover
    }

    pub fn rows(&self, variant: usize) -> Vec<Row> {
        let pairs = self.pairs[variant]
            .iter()
            .filter(|it| it.processes[0] <= it.processes[1]);
        pairs.map(|target| target.row).unique().collect()
    }
}

impl<'a> Separation<'a> {
    /// One for each pair in the `anchor`, up to their order.
    pub fn all(
        vocabulary: &'a Vocabulary<'a>,
        tables: [&'a Table; 2],
        targets: &'a Targets,
        (anchor, wanted): (usize, Variants),
        work: &'a Cell<u64>,
    ) -> Vec<Self> {
        let separation = |target: &'a Target| {
            let (Row { sorts, atoms }, is_single) =
                (target.row, target.processes[0] == target.processes[1]);
            let fits =
                |atom: Atom| vocabulary.fits(atom, sorts) && !(is_single && atom.mentions(Who::Q));
            let allowed: Atoms = vocabulary
                .atoms
                .iter()
                .positions(|(atom, _)| fits(*atom))
                .collect();
            let rows = tables.iter().flat_map(|&table| {
                let rows = table
                    .rows
                    .iter()
                    .filter(move |(other, _)| other.sorts == sorts);
                let rows = rows.filter(move |(other, _)| !is_single || vocabulary.is_single(other));
                rows.map(move |(other, pairs)| {
                    ((other.atoms ^ atoms) & allowed, (table, &pairs[..]))
                })
            });
            let (differences, pairs) = rows
                .sorted_by_cached_key(|(difference, _)| difference.len())
                .unzip();
            let covers = targets.truths.iter().enumerate().map(|(atom, truths)| {
                match atoms.contains(atom) {
                    true => *truths,
                    false => Cover::ALL.without(truths),
                }
            });
            let counted = vocabulary
                .counted
                .iter()
                .enumerate()
                .filter(|(_, (atom, _))| fits(*atom));
            Self {
                vocabulary,
                targets,
                target,
                alike: targets.cover(|other| other.row.sorts == sorts),
                cost: if is_single { 0 } else { SECOND_PROCESS_COST },
                offer: Offer {
                    allowed,
                    costs: vocabulary.atoms.iter().map(|(_, cost)| *cost).collect(),
                    covers: covers.collect(),
                    wanted: wanted & !(1 << anchor),
                    work,
                },
                literals: counted
                    .flat_map(|(atom, (_, cost))| [true, false].map(|truth| ((atom, truth), *cost)))
                    .collect(),
                differences,
                pairs,
                near: Vec::new(),
                near_differences: Vec::new(),
                replaced: 0,
            }
        };
        let pairs = targets.pairs[anchor]
            .iter()
            .filter(|it| it.processes[0] <= it.processes[1]);
        let pairs = pairs.unique_by(|it| {
            (
                it.row,
                it.counts
                    .members
                    .iter()
                    .map(|it| it[1].count_ones())
                    .collect_vec(),
            )
        });
        // What holds of all certificates holds of those that processes have.
        let order = |it: &Self| {
            (
                it.cost,
                Reverse((it.cost > 0).then_some(it.target.row.sorts)),
            )
        };
        pairs.map(separation).sorted_by_key(order).collect()
    }

    /// The best clause without a count.
    pub fn plain(&self, bound: Bound) -> Option<Clause> {
        let mut search = Search {
            differences: &self.differences,
            matters: |_| true,
            offer: &self.offer,
            bound,
            best: None,
        };
        search.run(self.cost, &self.alike);
        Some(self.clause(search.best?, None, search.bound))
    }

    /// The same with a count of one literal.
    pub fn counting(&mut self, mut bound: Bound) -> Option<Clause> {
        self.look_near();
        let mut best = None;
        for (only, cost) in self.literals.clone() {
            self.consider(Condition::One(only), cost, u64::MAX, &mut bound, &mut best);
        }
        best
    }

    /// The same with a count of two literals. It gives up when `is_over` says so.
    pub fn counting_two(&mut self, mut bound: Bound, is_over: &dyn Fn() -> bool) -> Option<Clause> {
        self.look_near();
        let (mut best, base) = (None, self.cost + COUNT_COST - ATOM_COST);
        let mut literals = self.literals.clone();
        literals.retain(|(_, cost)| bound.admits(base + cost + ATOM_COST, 0));
        // A conjunction reaches only what each of its parts does.
        let mut viable = Vec::new();
        for &(literal, cost) in &literals {
            // What holds of everybody is a clause of its own, and no part of a count.
            let is_of_all = |it: &Counts| it.of((literal.0, !literal.1)) == 0;
            let is_idle = !self.near.is_empty() && self.near.iter().all(is_of_all);
            let thresholds = self
                .vocabulary
                .thresholds
                .iter()
                .enumerate()
                .filter(|_| !is_idle);
            viable.push(thresholds.fold(0_u64, |all, (at, (_, extra))| {
                let cost = base + cost + ATOM_COST + extra;
                all | u64::from(self.passes_near(
                    Condition::One(literal),
                    1 << at,
                    cost,
                    &Cover::ALL,
                    bound,
                )) << at
            }));
        }
        for (position, &(first, first_cost)) in literals.iter().enumerate() {
            if is_over() {
                break;
            }
            for (other, &(second, second_cost)) in literals.iter().enumerate().skip(position + 1) {
                let cost = first_cost + second_cost;
                if !bound.admits(base + cost, 0) {
                    break;
                }
                if second.0 == first.0 {
                    continue;
                }
                let both = viable[position] & viable[other];
                self.consider(
                    Condition::Both(first, second),
                    cost,
                    both,
                    &mut bound,
                    &mut best,
                );
                self.consider(
                    Condition::Either(first, second),
                    cost,
                    u64::MAX,
                    &mut bound,
                    &mut best,
                );
                for (order, tie) in [(first, second), (second, first)] {
                    if let Some(equal) = self.vocabulary.equation_of(order) {
                        self.consider(
                            Condition::Unless(order, equal, tie),
                            cost + 1,
                            u64::MAX,
                            &mut bound,
                            &mut best,
                        );
                    }
                }
            }
        }
        best
    }

    /// Tries a condition whose literals cost so much, with some of the thresholds.
    fn consider(
        &mut self,
        condition: Condition,
        cost: u32,
        thresholds: u64,
        bound: &mut Bound,
        best: &mut Option<Clause>,
    ) {
        let (all, cost) = (
            &self.vocabulary.thresholds,
            self.cost + COUNT_COST - ATOM_COST + cost,
        );
        let missed = thresholds
            & u64::MAX >> (u64::BITS as usize - all.len())
            & !self.target.counts.reached_by(condition);
        if missed == 0 || !self.passes_near(condition, missed, cost, &Cover::ALL, *bound) {
            return;
        }
        for (threshold, (_, extra)) in all
            .iter()
            .enumerate()
            .filter(|(at, _)| missed >> at & 1 == 1)
        {
            let cost = cost + extra;
            if !self.passes_near(condition, 1 << threshold, cost, &Cover::ALL, *bound) {
                continue;
            }
            let mut cover = Cover::default();
            for (variant, position, other) in self.targets.covered() {
                if self.alike.contains(variant, position)
                    && other.counts.reached_by(condition) >> threshold & 1 == 0
                {
                    cover.insert(variant, position);
                }
            }
            self.offer.work.update(|work| work + NEAR_SAMPLES as u64);
            if self.passes_near(condition, 1 << threshold, cost, &cover, *bound)
                && let Some(clause) = self.against_all((condition, threshold), cost, &cover, *bound)
            {
                bound.score = clause.score;
                *best = Some(clause);
            }
        }
    }

    /// Of equally good counts the first is taken, and the one that asks most spares later guesses.
    /// So the literals go by how few of the near processes meet them.
    fn look_near(&mut self) {
        if !self.near.is_empty() {
            return;
        }
        let spread = self.pairs.iter().enumerate().flat_map(|(row, (_, pairs))| {
            pairs
                .iter()
                .step_by(pairs.len().div_ceil(4))
                .map(move |pair| (row, *pair))
        });
        for (row, pair) in spread.take(NEAR_SAMPLES / 2).collect_vec() {
            self.keep_near(row, pair);
        }
        let members = |literal| self.near.iter().map(move |it| it.of(literal).count_ones());
        (self.literals)
            .sort_by_cached_key(|&(literal, cost)| (cost, members(literal).sum::<u32>()));
    }

    /// Whether some premise excuses all the near pairs that reach none of the thresholds.
    fn passes_near(
        &mut self,
        condition: Condition,
        thresholds: u64,
        cost: u32,
        cover: &Cover,
        bound: Bound,
    ) -> bool {
        if !bound.admits(cost, 0) {
            return false;
        }
        let mut search = Search {
            differences: &self.near_differences,
            matters: |at: usize| self.near[at].reached_by(condition) & thresholds == 0,
            offer: &self.offer,
            bound,
            best: None,
        };
        search.run(cost, cover);
        search.best.is_some()
    }

    fn against_all(
        &mut self,
        count: (Condition, usize),
        cost: u32,
        cover: &Cover,
        bound: Bound,
    ) -> Option<Clause> {
        let ((condition, threshold), work) = (count, self.offer.work);
        let (mut known, mut refuting) = (vec![None; self.pairs.len()], Vec::new());
        let falls_short = |row: usize| {
            *known[row].get_or_insert_with(|| {
                let (table, pairs) = self.pairs[row];
                let short = pairs.iter().find(|pair| {
                    let sample = &table.samples[pair.sample as usize];
                    let members = condition.members(|literal| {
                        sample.members(self.vocabulary, literal, pair.processes)
                    });
                    work.update(|work| work + sample.n as u64);
                    sample.reached[members.count_ones() as usize] >> threshold & 1 == 0
                });
                refuting.extend(short.map(|pair| (row, *pair)));
                short.is_some()
            })
        };
        let mut search = Search {
            differences: &self.differences,
            matters: falls_short,
            offer: &self.offer,
            bound,
            best: None,
        };
        search.run(cost, cover);
        let (best, bound) = (search.best, search.bound);
        // The last to be asked for are those that the near pairs lacked.
        for (row, pair) in refuting
            .into_iter()
            .rev()
            .take(if best.is_none() { 2 } else { 0 })
        {
            self.keep_near(row, pair);
        }
        Some(self.clause(best?, Some(count), bound))
    }

    fn keep_near(&mut self, row: usize, pair: Pair) {
        let sample = &self.pairs[row].0.samples[pair.sample as usize];
        if self.near.len() == NEAR_SAMPLES {
            self.replaced += 1;
            let at = NEAR_SAMPLES - 1 - self.replaced % (NEAR_SAMPLES / 2);
            self.near.remove(at);
            self.near_differences.remove(at);
        }
        let difference = self.differences[row];
        let at = self
            .near_differences
            .partition_point(|other| other.len() <= difference.len());
        self.near
            .insert(at, Counts::new(self.vocabulary, sample, pair.processes));
        self.near_differences.insert(at, difference);
    }

    fn clause(
        &self,
        (atoms, cost): (Atoms, u32),
        count: Option<(Condition, usize)>,
        bound: Bound,
    ) -> Clause {
        let Row {
            sorts,
            atoms: truths,
        } = self.target.row;
        Clause {
            sorts,
            literals: atoms
                .iter()
                .map(|atom| (atom, !truths.contains(atom)))
                .collect(),
            count,
            cost,
            score: bound.score,
        }
    }
}
