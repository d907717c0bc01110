//! States as the grammar sees them: the truth of each atom, for each pair of processes.

use std::hash::BuildHasher;

use indexmap::IndexMap;
use itertools::{Itertools, iproduct};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::attributes::Sort;
use super::hitting::Row;
use super::novelty::{NONE, as_number, clamped};
use super::runs::Situation;
use super::vocabulary::{Atom, Condition, Literal, Operand, Processes, Vocabulary, Who};
use crate::budget::infer::{MAX_N, NEAREST_STATES};
use crate::lang::{Base, ExprKind};
use crate::semantics::{Value, value_for};

/// Byzantine processes are left out: their state means nothing.
pub(super) struct Sample {
    pub n: usize,
    /// The sort of each of the n processes, and then of each certificate.
    sorts: Vec<Sort>,
    /// By expression of the vocabulary, and then by process or certificate.
    numbers: Vec<i64>,
    value: i64,
    /// For each count from 0 to n, one bit for each threshold that it reaches.
    pub reached: Vec<u64>,
}

/// A sample, and the two processes of a clause in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pair {
    pub sample: u32,
    pub processes: [u8; 2],
}

/// States in which every clause must hold.
#[derive(Default)]
pub(super) struct Table {
    pub samples: Vec<Sample>,
    /// The pairs for which just these atoms are true.
    pub rows: IndexMap<Row, Vec<Pair>, FxBuildHasher>,
    seen: FxHashSet<u64>,
}

impl Sample {
    pub fn new(vocabulary: &Vocabulary, situation: &Situation) -> Self {
        let Situation {
            instance,
            state,
            value,
            ..
        } = situation;
        let honest = state.processes.iter().positions(|own| !own.is_byzantine());
        let mut subjects = honest
            .map(|process| (None, Value::Proc(process)))
            .collect_vec();
        let n = subjects.len();
        let certificates = state.certificates.iter().take(MAX_N);
        subjects.extend(certificates.map(|it| (Some(it.kind), Value::Certificate(it.clone()))));
        let mut numbers = Vec::new();
        for (expr, wanted) in &vocabulary.expressions {
            let of = |subject: &Value| {
                as_number(&value_for(
                    vocabulary.algorithm,
                    instance,
                    state,
                    expr,
                    subject.clone(),
                ))
            };
            match wanted {
                None => numbers.extend(std::iter::repeat_n(of(&Value::None), subjects.len())),
                Some(wanted) => numbers.extend(
                    subjects
                        .iter()
                        .map(|(sort, subject)| if sort == wanted { of(subject) } else { NONE }),
                ),
            }
        }
        let mut reached = vec![0; n + 1];
        for (position, (threshold, _)) in vocabulary.thresholds.iter().enumerate() {
            let least = threshold
                .least(instance, &state.phase, instance.n - n)
                .clamp(0, n as i128 + 1);
            reached[least as usize..]
                .iter_mut()
                .for_each(|mask| *mask |= 1 << position);
        }
        Self {
            n,
            sorts: subjects.into_iter().map(|(sort, _)| sort).collect(),
            numbers,
            value: clamped(value),
            reached,
        }
    }

    /// For which of the first `width` processes the atom is true, with `R` as `counted` has it.
    #[inline(always)]
    fn truths(&self, atom: Atom, pair: [u8; 2], counted: &Self, width: usize) -> Processes {
        let column = |operand| match operand {
            Operand::Of(Who::R, expr) => (&counted.numbers[expr * counted.sorts.len()..], 1),
            Operand::Of(who, expr) => {
                let at = expr * self.sorts.len() + usize::from(pair[who as usize]);
                (&self.numbers[at..], 0)
            }
            Operand::Global(expr) => (&self.numbers[expr * self.sorts.len()..], 0),
            Operand::Value => (std::slice::from_ref(&self.value), 0),
        };
        let those = |left, right, relation: fn(i64, i64) -> bool| {
            let [(left, stride), (right, other_stride)] = [column(left), column(right)];
            let bit = |r: usize| relation(left[r * stride], right[r * other_stride]);
            (0..width).fold(0, |all, r| all | Processes::from(bit(r)) << r)
        };
        let equal = |left, right| those(left, right, |a, b| a == b);
        let at_most = |left, right| those(left, right, |a, b| a <= b);
        match atom {
            Atom::True(only) => those(only, only, |it, _| it == 1),
            Atom::Either(left, right) => those(left, right, |a, b| a == 1 || b == 1),
            Atom::Equal(left, right) => equal(left, right),
            Atom::Compatible(left, right) => {
                those(left, right, |a, b| a == b || a == NONE || b == NONE)
            }
            Atom::AtMost(left, right) => at_most(left, right),
            Atom::Precedes([a, c], [b, d]) => at_most(a, b) & (!equal(a, b) | at_most(c, d)),
            Atom::Matches([a, c], [b, d]) => equal(a, b) & equal(c, d),
            Atom::Reaches(..) => unreachable!("no count holds a count"),
        }
    }

    fn holds(&self, vocabulary: &Vocabulary, atom: Atom, pair: [u8; 2]) -> bool {
        let Atom::Reaches(literal, threshold) = atom else {
            return self.truths(atom, pair, self, 1) == 1;
        };
        let members = self.members(vocabulary, literal, pair);
        self.reached[members.count_ones() as usize] >> threshold & 1 == 1
    }

    pub fn everyone(&self) -> Processes {
        ((1_u64 << self.n) - 1) as Processes
    }

    /// The processes for which a counted literal is true.
    pub fn members(&self, vocabulary: &Vocabulary, literal: Literal, pair: [u8; 2]) -> Processes {
        self.members_in(self, vocabulary, literal, pair)
    }

    /// The same for the processes as they are in a later state, and the pair as it is in this one.
    pub fn members_in(
        &self,
        later: &Self,
        vocabulary: &Vocabulary,
        (atom, truth): Literal,
        pair: [u8; 2],
    ) -> Processes {
        let members = self.truths(vocabulary.counted[atom].0, pair, later, self.n);
        if truth {
            members
        } else {
            !members & self.everyone()
        }
    }

    pub fn sorts_of(&self, pair: [u8; 2]) -> [Sort; 2] {
        pair.map(|at| self.sorts[usize::from(at)])
    }

    pub fn row(&self, vocabulary: &Vocabulary, [p, q]: [u8; 2]) -> Row {
        let atoms = vocabulary.atoms.iter();
        Row {
            sorts: self.sorts_of([p, q]),
            atoms: atoms
                .positions(|(atom, _)| self.holds(vocabulary, *atom, [p, q]))
                .collect(),
        }
    }

    /// Pairs that stand for all: of the processes that are alike, two are enough.
    pub fn pairs(&self, vocabulary: &Vocabulary) -> Vec<[u8; 2]> {
        let columns = self
            .numbers
            .chunks(self.sorts.len().max(1))
            .zip(&vocabulary.expressions);
        let (own, others): (Vec<_>, Vec<_>) =
            columns.partition(|(_, (expr, _))| expr.kind == ExprKind::Local(0));
        let is_named = |p: usize| {
            let mut names = others
                .iter()
                .filter(|(_, (expr, _))| expr.ty.base == Base::Proc);
            names.any(|(names, _)| own.iter().any(|(own, _)| names.contains(&own[p])))
        };
        let is_like = |p: usize, q: usize| {
            self.sorts[p] == self.sorts[q]
                && others.iter().all(|(numbers, _)| numbers[p] == numbers[q])
        };
        let twins =
            |p: usize| (0..p).filter(move |q| is_like(p, *q) && !is_named(p) && !is_named(*q));
        let (mut firsts, mut pairs) = (Vec::new(), Vec::new());
        for p in 0..self.sorts.len() {
            match twins(p).collect_vec()[..] {
                [] => firsts.push(p as u8),
                [twin] => pairs.push([twin as u8, p as u8]),
                _ => {}
            }
        }
        let sort = |at: &u8| self.sorts[usize::from(*at)];
        let all = iproduct!(&firsts, &firsts).filter(|(p, q)| sort(p) <= sort(q));
        all.map(|(p, q)| [*p, *q]).chain(pairs).collect()
    }
}

impl Table {
    /// The samples whose pairs are most like these, with how far they are from them.
    pub fn nearest(&self, wanted: &[Row]) -> Vec<(u32, usize)> {
        let mut distances = vec![0; self.samples.len()];
        for row in wanted {
            let mut least = vec![row.atoms.len(); self.samples.len()];
            for (other, pairs) in self
                .rows
                .iter()
                .filter(|(other, _)| other.sorts == row.sorts)
            {
                let distance = (other.atoms ^ row.atoms).len();
                for pair in pairs {
                    least[pair.sample as usize] = least[pair.sample as usize].min(distance);
                }
            }
            distances
                .iter_mut()
                .zip(least)
                .for_each(|(sum, one)| *sum += one);
        }
        distances
            .into_iter()
            .zip(0..)
            .k_smallest(NEAREST_STATES)
            .collect()
    }

    /// How unlike any known process those with these rows are.
    pub fn strangeness(&self, vocabulary: &Vocabulary, rows: &[Row]) -> u32 {
        let known = self
            .rows
            .keys()
            .filter(|row| vocabulary.is_single(row))
            .collect_vec();
        let distance = |row: &Row| {
            let alike = known.iter().filter(|other| other.sorts == row.sorts);
            alike
                .map(|other| (other.atoms ^ row.atoms).len())
                .min()
                .unwrap_or(0)
        };
        rows.iter()
            .filter(|row| vocabulary.is_single(row))
            .map(distance)
            .sum()
    }

    /// Whether the processes that meet the condition for this pair reach the threshold.
    pub fn reaches(
        &self,
        vocabulary: &Vocabulary,
        pair: Pair,
        (condition, threshold): (Condition, usize),
    ) -> bool {
        let sample = &self.samples[pair.sample as usize];
        let members =
            condition.members(|literal| sample.members(vocabulary, literal, pair.processes));
        sample.reached[members.count_ones() as usize] >> threshold & 1 == 1
    }

    /// False if the grammar cannot tell it from a known state.
    pub fn admit(&mut self, vocabulary: &Vocabulary, situation: &Situation) -> bool {
        let sample = Sample::new(vocabulary, situation);
        if !self.seen.insert(FxBuildHasher.hash_one((
            &sample.numbers,
            sample.value,
            &sample.reached,
        ))) {
            return false;
        }
        for processes in sample.pairs(vocabulary) {
            let pairs = self
                .rows
                .entry(sample.row(vocabulary, processes))
                .or_default();
            pairs.push(Pair {
                sample: self.samples.len() as u32,
                processes,
            });
        }
        self.samples.push(sample);
        true
    }
}
