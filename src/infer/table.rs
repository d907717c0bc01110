//! States as the grammar sees them: the truth of each atom, for each pair of processes.

use std::hash::BuildHasher;

use indexmap::IndexMap;
use itertools::{Itertools, iproduct};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::hitting::Atoms;
use super::runs::Situation;
use super::vocabulary::{Atom, Literal, Operand, Vocabulary};
use crate::lang::Int;
use crate::semantics::{Value, value_for};

/// One bit for each process.
pub(super) type Processes = u32;

const NONE: i64 = i64::MIN;

pub(super) struct Sample {
    pub n: usize,
    /// By expression of the vocabulary, and then by process.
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
    pub rows: IndexMap<Atoms, Vec<Pair>, FxBuildHasher>,
    seen: FxHashSet<u64>,
}

fn clamped(number: &Int) -> i64 {
    let extreme = if *number < Int::ZERO {
        NONE + 1
    } else {
        i64::MAX
    };
    i64::try_from(number).unwrap_or(extreme)
}

pub(super) fn as_number(value: &Value) -> i64 {
    match value {
        Value::None => NONE,
        Value::Bool(truth) => i64::from(*truth),
        Value::Int(number) => clamped(number),
        Value::Proc(index) | Value::Constant(index) => *index as i64,
        Value::Certificate(certificate) => (FxBuildHasher.hash_one(certificate) >> 1) as i64,
    }
}

impl Sample {
    pub fn new(vocabulary: &Vocabulary, situation: &Situation) -> Self {
        let Situation {
            instance,
            state,
            value,
        } = situation;
        let n = instance.n;
        let numbers = iproduct!(&vocabulary.expressions, 0..n).map(|(expr, process)| {
            as_number(&value_for(
                &vocabulary.algorithm,
                instance,
                state,
                expr,
                process,
            ))
        });
        let mut reached = vec![0; n + 1];
        for (position, (threshold, _)) in vocabulary.thresholds.iter().enumerate() {
            let least = threshold
                .least(instance, &state.phase)
                .clamp(0, n as i128 + 1);
            reached[least as usize..]
                .iter_mut()
                .for_each(|mask| *mask |= 1 << position);
        }
        Self {
            n,
            numbers: numbers.collect(),
            value: clamped(value),
            reached,
        }
    }

    fn number(&self, operand: Operand, processes: [u8; 3]) -> i64 {
        match operand {
            Operand::Of(who, expr) => {
                self.numbers[expr * self.n + usize::from(processes[who as usize])]
            }
            Operand::Global(expr) => self.numbers[expr * self.n],
            Operand::Value => self.value,
        }
    }

    fn holds(&self, vocabulary: &Vocabulary, atom: Atom, processes: [u8; 3]) -> bool {
        let number = |operand| self.number(operand, processes);
        match atom {
            Atom::True(only) => number(only) == 1,
            Atom::Equal(left, right) => number(left) == number(right),
            Atom::Compatible(left, right) => {
                let (left, right) = (number(left), number(right));
                left == right || left == NONE || right == NONE
            }
            Atom::AtMost(left, right) => number(left) <= number(right),
            Atom::Reaches(literal, threshold) => {
                let members = self.members(vocabulary, literal, [0, 0]);
                self.reached[members.count_ones() as usize] >> threshold & 1 == 1
            }
        }
    }

    pub fn everyone(&self) -> Processes {
        Processes::MAX >> (Processes::BITS as usize - self.n)
    }

    /// The processes for which a counted literal is true.
    pub fn members(
        &self,
        vocabulary: &Vocabulary,
        (atom, truth): Literal,
        [p, q]: [u8; 2],
    ) -> Processes {
        let holds =
            |r: &u8| self.holds(vocabulary, vocabulary.counted[atom].0, [p, q, *r]) == truth;
        (0..self.n as u8)
            .filter(holds)
            .fold(0, |members, r| members | 1 << r)
    }

    pub fn row(&self, vocabulary: &Vocabulary, [p, q]: [u8; 2]) -> Atoms {
        let atoms = vocabulary.atoms.iter();
        atoms
            .positions(|(atom, _)| self.holds(vocabulary, *atom, [p, q, 0]))
            .collect()
    }

    /// Pairs that stand for all: of the processes that are alike, two are enough.
    pub fn pairs(&self, situation: &Situation) -> Vec<[u8; 2]> {
        let processes = &situation.state.processes;
        let is_named = |p: usize| {
            processes
                .iter()
                .any(|own| own.vars.contains(&Value::Proc(p)))
        };
        let twins = |p: usize| {
            (0..p).filter(move |q| processes[*q] == processes[p] && !is_named(p) && !is_named(*q))
        };
        let (mut firsts, mut pairs) = (Vec::new(), Vec::new());
        for p in 0..self.n {
            match twins(p).collect_vec()[..] {
                [] => firsts.push(p as u8),
                [twin] => pairs.push([twin as u8, p as u8]),
                _ => {}
            }
        }
        pairs.extend(iproduct!(&firsts, &firsts).map(|(p, q)| [*p, *q]));
        pairs
    }
}

impl Table {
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
        for processes in sample.pairs(situation) {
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
