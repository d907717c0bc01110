//! The states that a clause should exclude, as the atoms and counts of each pair in them.

use itertools::Itertools;

use super::cover::Cover;
use super::hitting::Row;
use super::runs::Situation;
use super::table::Sample;
use super::vocabulary::{Condition, Literal, Processes, Vocabulary};
use crate::budget::infer::PAIRS_PER_VARIANT;

/// The states that should be excluded, as one vocabulary sees them.
pub(super) struct Targets {
    /// By variant.
    pub pairs: Vec<Vec<Target>>,
    /// By atom: where it is true.
    pub truths: Vec<Cover>,
}

pub(super) struct Target {
    pub processes: [u8; 2],
    pub row: Row,
    pub counts: Counts,
}

/// All that decides a count, for one pair.
pub(super) struct Counts {
    /// By counted atom: where it is false, and where true.
    pub members: Vec<[Processes; 2]>,
    reached: Vec<u64>,
}

impl Counts {
    pub fn new(vocabulary: &Vocabulary, sample: &Sample, processes: [u8; 2]) -> Self {
        let members = (0..vocabulary.counted.len())
            .map(|atom| sample.members(vocabulary, (atom, true), processes));
        Self {
            members: members
                .map(|members| [!members & sample.everyone(), members])
                .collect(),
            reached: sample.reached.clone(),
        }
    }

    pub fn of(&self, (atom, truth): Literal) -> Processes {
        self.members[atom][usize::from(truth)]
    }

    /// One bit for each threshold.
    pub fn reached_by(&self, condition: Condition) -> u64 {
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

    pub fn covered(&self) -> impl Iterator<Item = (usize, usize, &Target)> {
        self.pairs.iter().enumerate().flat_map(|(variant, pairs)| {
            let pairs = pairs.iter().take(PAIRS_PER_VARIANT).enumerate();
            pairs.map(move |(position, target)| (variant, position, target))
        })
    }

    pub fn cover(&self, holds: impl Fn(&Target) -> bool) -> Cover {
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
