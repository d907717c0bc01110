//! The best clause that is false for one pair in one state, and true in all the states of some tables.

use std::cell::Cell;
use std::cmp::Reverse;

use itertools::Itertools;

use super::clause::Clause;
use super::cover::{Cover, Variants};
use super::hitting::{Atoms, Bound, Offer, Row, Search};
use super::stability::Stability;
use super::table::{Pair, Table};
use super::targets::{Counts, Target, Targets};
use super::threshold::Threshold;
use super::vocabulary::{Atom, Condition, Literal, Operand, Processes, Vocabulary, Who};
use super::voters::variables;
use crate::budget::infer::{
    ATOM_COST, COUNT_COST, NEAR_SAMPLES, NO_VOTE_COST, SECOND_PROCESS_COST, TALLY_COST,
    UNSTABLE_COST,
};

pub(super) struct Separation<'a> {
    vocabulary: &'a Vocabulary<'a>,
    targets: &'a Targets,
    target: &'a Target,
    stability: &'a Stability,
    /// The pairs of the same sorts.
    alike: Cover,
    /// What it costs to speak of this pair.
    cost: u32,
    offer: Offer<'a>,
    /// The counted literals that can be said of this pair, cheapest first.
    literals: Vec<(Literal, u32)>,
    /// The same for what is counted at the price of one literal.
    conditions: Vec<(Condition, u32)>,
    /// One bit for each threshold that is a quorum.
    quorums: u64,
    /// The same for the one that a single process reaches.
    anybody: u64,
    /// The rows of the tables, nearest first: how each differs, and the pairs that have it.
    differences: Vec<Atoms>,
    pairs: Vec<(&'a Table, &'a [Pair])>,
    /// A few pairs that refute most counts: the nearest, and those that have refuted one.
    near: Vec<Counts>,
    near_differences: Vec<Atoms>,
    replaced: usize,
}

impl<'a> Separation<'a> {
    /// One for each pair in the `anchor`, up to their order.
    pub fn all(
        vocabulary: &'a Vocabulary<'a>,
        (tables, stability): ([&'a Table; 2], &'a Stability),
        (targets, unread): (&'a Targets, &[usize]),
        (anchor, wanted): (usize, Variants),
        work: &'a Cell<u64>,
    ) -> Vec<Self> {
        let expressions = vocabulary.expressions.iter();
        let is_idle = expressions.map(|(expr, _)| variables(expr).any(|it| unread.contains(&it)));
        let is_idle = is_idle.collect_vec();
        let matters = |atom: Atom| {
            atom.operands().all(|operand| match operand {
                Operand::Of(_, expr) | Operand::Global(expr) => !is_idle[expr],
                Operand::Value => true,
            })
        };
        let [quorums, anybody] = [Threshold::is_quorum, Threshold::is_one].map(|test| {
            let those = vocabulary.thresholds.iter().positions(|(it, _)| test(it));
            those.fold(0, |all, at| all | 1 << at)
        });
        let separation = |target: &'a Target| {
            let (Row { sorts, atoms }, is_single) =
                (target.row, target.processes[0] == target.processes[1]);
            let fits = |atom: Atom| {
                matters(atom)
                    && vocabulary.fits(atom, sorts)
                    && !(is_single && atom.mentions(Who::Q))
            };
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
            let mut by_length = vec![Vec::new(); vocabulary.atoms.len() + 1];
            rows.for_each(|row| by_length[row.0.len() as usize].push(row));
            let (differences, pairs) = by_length.into_iter().flatten().unzip();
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
            let literals = counted
                .flat_map(|(atom, (_, cost))| [true, false].map(|truth| ((atom, truth), *cost)));
            let literals = literals.collect_vec();
            let singles = literals.iter().map(|&(literal, cost)| {
                let is_unstable = !stability.includes(literal);
                (
                    Condition::One(literal),
                    cost + UNSTABLE_COST * u32::from(is_unstable),
                )
            });
            let stable = stability.conditions.iter();
            let stable = stable.filter(|it| {
                it.literals()
                    .all(|(atom, _)| fits(vocabulary.counted[atom].0))
            });
            Self {
                conditions: singles.chain(stable.map(|it| (*it, TALLY_COST))).collect(),
                literals: literals
                    .iter()
                    .map(|&(it, cost)| {
                        (
                            it,
                            cost + 2 * UNSTABLE_COST * u32::from(!stability.includes(it)),
                        )
                    })
                    .collect(),
                quorums,
                anybody,
                stability,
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

    /// The same with a count of one literal, or of a stable condition.
    pub fn counting(&mut self, mut bound: Bound) -> Option<Clause> {
        self.look_near();
        let mut best = None;
        for (condition, cost) in self.conditions.clone() {
            self.consider(condition, cost, u64::MAX, &mut bound, &mut best);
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
                    // That somebody meets one of two conditions is seldom more than chance.
                    !self.anybody,
                    &mut bound,
                    &mut best,
                );
                for (order, tie) in [(first, second), (second, first)] {
                    if let Some(equal) = self.vocabulary.equation_of(order) {
                        self.consider(
                            Condition::Unless(order, equal, tie),
                            cost + 1 - 2 * UNSTABLE_COST * u32::from(!self.stability.includes(tie)),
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

    /// Of the clauses that differ in one literal and do as well, the one that speaks of most pairs. It
    /// spares later guesses, and is less likely to hold by chance.
    pub fn with_weaker_premises(&self, mut clause: Clause) -> Clause {
        let Offer {
            allowed,
            costs,
            covers,
            ..
        } = &self.offer;
        for position in 0..clause.literals.len() {
            let own = clause.literals[position].0;
            let others = clause
                .literals
                .iter()
                .map(|it| it.0)
                .filter(|it| *it != own);
            let (cover, others): (Cover, Atoms) = (
                others
                    .clone()
                    .fold(self.alike, |all, it| &all & &covers[it]),
                others.collect(),
            );
            let rows = (0..self.differences.len())
                .filter(|row| (self.differences[*row] & others).is_empty());
            let rows = rows.collect_vec();
            let needs_excuse = |row: &&usize| {
                let (table, pairs) = self.pairs[**row];
                let reaches = |count| {
                    pairs
                        .iter()
                        .all(|it| table.reaches(self.vocabulary, *it, count))
                };
                !clause.count.is_some_and(reaches)
            };
            let options = rows
                .iter()
                .filter(needs_excuse)
                .fold(*allowed, |all, row| all & self.differences[*row]);
            let excluded = |atom: usize| (&cover & &covers[atom]).variants();
            let options = options
                .iter()
                .filter(|it| costs[*it] <= costs[own] && excluded(own) & !excluded(*it) == 0);
            let excused = |atom: &usize| {
                let rows = rows
                    .iter()
                    .filter(|row| self.differences[**row].contains(*atom));
                (rows.count(), *atom != own)
            };
            if let Some(best) = options.min_by_key(excused) {
                clause.literals[position] = (best, !self.target.row.atoms.contains(best));
            }
        }
        clause
    }

    /// Tries a condition whose literals cost so much, with some of the thresholds.
    fn consider(
        &mut self,
        condition: Condition,
        cost: u32,
        mut thresholds: u64,
        bound: &mut Bound,
        best: &mut Option<Clause>,
    ) {
        let (all, cost) = (
            &self.vocabulary.thresholds,
            self.cost + COUNT_COST - ATOM_COST + cost,
        );
        let is_vote = condition.literals().all(|it| self.vocabulary.is_vote[it.0]);
        let surcharge = if is_vote { 0 } else { NO_VOTE_COST };
        if !bound.admits(cost + surcharge, 0) {
            thresholds &= !self.quorums;
        }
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
            let cost = cost + extra + surcharge * (self.quorums >> threshold & 1) as u32;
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
        let members = |condition: Condition| -> u32 {
            let each = self
                .near
                .iter()
                .map(|it| condition.members(|literal| it.of(literal)));
            each.map(Processes::count_ones).sum()
        };
        (self.literals).sort_by_cached_key(|&(it, cost)| (cost, members(Condition::One(it))));
        (self.conditions).sort_by_cached_key(|&(it, cost)| (cost, members(it)));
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
        let work = self.offer.work;
        let (mut known, mut refuting) = (vec![None; self.pairs.len()], Vec::new());
        let falls_short = |row: usize| {
            *known[row].get_or_insert_with(|| {
                let (table, pairs) = self.pairs[row];
                let short = pairs.iter().find(|pair| {
                    work.update(|work| work + table.samples[pair.sample as usize].n as u64);
                    !table.reaches(self.vocabulary, **pair, count)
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
