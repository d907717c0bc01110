//! The cheapest clause that is false in one state and true in all the states of some tables.

use itertools::Itertools;

use super::clause::{Clause, Condition};
use super::hitting::{Atoms, Price, Search};
use super::runs::Situation;
use super::table::{Pair, Processes, Sample, Table};
use super::vocabulary::{Atom, Literal, Vocabulary, Who};
use crate::budget::infer::{ATOM_COST, COUNT_COST, IRRELEVANT_COST, NEAR_SAMPLES};
use crate::lang::Slot;

/// One pair of processes in the state to be excluded.
pub(super) struct Separation<'a> {
    vocabulary: &'a Vocabulary,
    prices: Vec<Price>,
    counted_prices: Vec<Price>,
    target: Counts,
    row: Atoms,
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

fn prices(vocabulary: &Vocabulary, atoms: &[(Atom, u32)], relevant: Option<&[Slot]>) -> Vec<Price> {
    let price = |&(atom, cost): &(Atom, u32)| {
        let is_relevant = relevant.is_none_or(|relevant| {
            vocabulary
                .slots_in(atom)
                .iter()
                .all(|slot| relevant.contains(slot))
        });
        let processes = u8::from(atom.mentions(Who::P)) | u8::from(atom.mentions(Who::Q)) << 1;
        (
            cost + if is_relevant { 0 } else { IRRELEVANT_COST },
            processes,
        )
    };
    atoms.iter().map(price).collect()
}

impl<'a> Separation<'a> {
    /// One for each pair in the state, up to their order.
    pub fn all(
        vocabulary: &'a Vocabulary,
        tables: [&'a Table; 2],
        excluded: &Situation,
        relevant: Option<&[Slot]>,
    ) -> Vec<Self> {
        let sample = Sample::new(vocabulary, excluded);
        let pairs = sample.pairs(excluded).into_iter().filter(|[p, q]| p <= q);
        let [prices, counted_prices] = [&vocabulary.atoms, &vocabulary.counted]
            .map(|atoms| prices(vocabulary, atoms, relevant));
        let separation = |processes| {
            let row = sample.row(vocabulary, processes);
            let rows = tables.iter().flat_map(|&table| {
                let rows = table.rows.iter();
                rows.map(move |(other, pairs)| (*other ^ row, (table, &pairs[..])))
            });
            let (differences, pairs) = rows
                .sorted_by_cached_key(|(difference, _)| difference.len())
                .unzip();
            Self {
                vocabulary,
                prices: prices.clone(),
                counted_prices: counted_prices.clone(),
                target: Counts::new(vocabulary, &sample, processes),
                row,
                differences,
                pairs,
                near: Vec::new(),
                near_differences: Vec::new(),
                replaced: 0,
            }
        };
        pairs.map(separation).collect()
    }

    /// The cheapest clause without a count that costs less than `bound`.
    pub fn plain(&self, bound: u32) -> Option<Clause> {
        let mut search = Search {
            differences: &self.differences,
            matters: |_| true,
            prices: &self.prices,
            bound,
            best: None,
        };
        search.run((0, 0));
        Some(self.clause(search.best?, None, search.bound))
    }

    /// The same with a count. It gives up when `is_stopped` says so.
    pub fn counting(&mut self, mut bound: u32, is_stopped: &dyn Fn() -> bool) -> Option<Clause> {
        let atoms =
            (0..self.vocabulary.counted.len()).sorted_by_key(|atom| self.counted_prices[*atom].0);
        let literals = atoms
            .flat_map(|atom| [(atom, true), (atom, false)])
            .collect_vec();
        let mut best = None;
        let mut consider = |this: &mut Self, condition, cost: u32| {
            if let Some(clause) = (cost < bound)
                .then(|| this.with_count(condition, cost, bound))
                .flatten()
            {
                bound = clause.cost;
                best = Some(clause);
            }
            bound
        };
        let mut limit = u32::MAX;
        for &only in &literals {
            limit = consider(
                self,
                Condition::One(only),
                COUNT_COST - ATOM_COST + self.counted_prices[only.0].0,
            );
        }
        for (position, &first) in literals.iter().enumerate() {
            if is_stopped() {
                break;
            }
            for &second in literals[position + 1..]
                .iter()
                .filter(|second| second.0 != first.0)
            {
                let cost = COUNT_COST - ATOM_COST
                    + self.counted_prices[first.0].0
                    + self.counted_prices[second.0].0;
                if cost >= limit {
                    break;
                }
                // If one literal alone gives the same count here, it gives a cheaper clause.
                let (one, other) = (self.target.of(first), self.target.of(second));
                if one & other != one && one & other != other {
                    consider(self, Condition::Both(first, second), cost);
                }
                limit = consider(self, Condition::Either(first, second), cost);
                for (order, tie) in [(first, second), (second, first)] {
                    if let Some(equal) = self.equation_of(order) {
                        limit = consider(self, Condition::Unless(order, equal, tie), cost + 1);
                    }
                }
            }
        }
        best
    }

    /// For a strict order, that its sides are equal.
    fn equation_of(&self, (atom, truth): Literal) -> Option<Literal> {
        let counted = &self.vocabulary.counted;
        let (Atom::AtMost(left, right), false) = (counted[atom].0, truth) else {
            return None;
        };
        let equation = Atom::Equal(left.min(right), left.max(right));
        let is_across = self.counted_prices[atom].1 != 0;
        let position = is_across.then(|| counted.iter().position(|(other, _)| *other == equation));
        Some((position??, true))
    }

    fn with_count(&mut self, condition: Condition, cost: u32, mut bound: u32) -> Option<Clause> {
        let thresholds = &self.vocabulary.thresholds;
        let all = u64::MAX >> (u64::BITS as usize - thresholds.len());
        let missed = all & !self.target.reached_by(condition);
        let processes = condition
            .literals()
            .fold(0, |all, literal| all | self.counted_prices[literal.0].1);
        if missed == 0 || !self.passes_near(condition, missed, (cost, processes), bound) {
            return None;
        }
        let mut best = None;
        for (threshold, (_, extra)) in thresholds
            .iter()
            .enumerate()
            .filter(|(at, _)| missed >> at & 1 == 1)
        {
            let spent = (cost + extra, processes);
            if self.passes_near(condition, 1 << threshold, spent, bound)
                && let Some(clause) = self.against_all(condition, threshold, spent, bound)
            {
                bound = clause.cost;
                best = Some(clause);
            }
        }
        best
    }

    /// Whether some premise excuses all the near pairs that reach none of the thresholds.
    fn passes_near(
        &mut self,
        condition: Condition,
        thresholds: u64,
        spent: Price,
        bound: u32,
    ) -> bool {
        if self.near.is_empty() && spent.0 < bound {
            let rows = self.pairs.iter().enumerate();
            let spread = rows.flat_map(|(row, (_, pairs))| {
                pairs
                    .iter()
                    .step_by(pairs.len().div_ceil(4))
                    .map(move |pair| (row, *pair))
            });
            for (row, pair) in spread.take(NEAR_SAMPLES / 2).collect_vec() {
                self.keep_near(row, pair);
            }
        }
        let mut search = Search {
            differences: &self.near_differences,
            matters: |at: usize| self.near[at].reached_by(condition) & thresholds == 0,
            prices: &self.prices,
            bound,
            best: None,
        };
        search.run(spent);
        search.best.is_some()
    }

    fn against_all(
        &mut self,
        condition: Condition,
        threshold: usize,
        spent: Price,
        bound: u32,
    ) -> Option<Clause> {
        let (mut known, mut refuting) = (vec![None; self.pairs.len()], Vec::new());
        let falls_short = |row: usize| {
            *known[row].get_or_insert_with(|| {
                let (table, pairs) = self.pairs[row];
                let short = pairs.iter().find(|pair| {
                    let sample = &table.samples[pair.sample as usize];
                    let members = condition.members(|literal| {
                        sample.members(self.vocabulary, literal, pair.processes)
                    });
                    sample.reached[members.count_ones() as usize] >> threshold & 1 == 0
                });
                refuting.extend(short.map(|pair| (row, *pair)));
                short.is_some()
            })
        };
        let mut search = Search {
            differences: &self.differences,
            matters: falls_short,
            prices: &self.prices,
            bound,
            best: None,
        };
        search.run(spent);
        let (best, cost) = (search.best, search.bound);
        // The last to be asked for are those that the near pairs lacked.
        for (row, pair) in refuting
            .into_iter()
            .rev()
            .take(if best.is_none() { 2 } else { 0 })
        {
            self.keep_near(row, pair);
        }
        Some(self.clause(best?, Some((condition, threshold)), cost))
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

    fn clause(&self, atoms: Atoms, count: Option<(Condition, usize)>, cost: u32) -> Clause {
        let literals = atoms
            .iter()
            .map(|atom| (atom, !self.row.contains(atom)))
            .collect();
        Clause {
            literals,
            count,
            cost,
        }
    }
}
