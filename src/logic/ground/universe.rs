//! What a grounding ranges over.

use itertools::Itertools;
use smallvec::SmallVec;

/// One process or one handle for each variable.
pub(super) type Tuple = SmallVec<[u8; 8]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sizes {
    /// The processes are all there are.
    Exact,
    /// Each stands for one or more that behave alike, so every model is a real one.
    Weighted,
    /// Sizes are unrelated to members until lemmas relate them.
    Abstract,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Universe {
    pub processes: usize,
    pub sizes: Sizes,
    /// `None` leaves it symbolic, unless sizes are exact.
    pub n: Option<u64>,
    /// Whether to keep only one of the models that are renamings of each other. Terms with ranks
    /// have none to spare.
    pub symmetric: bool,
}

/// The grounding grew too large, or was stopped.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Abandoned;

impl Universe {
    pub fn exact(n: usize) -> Self {
        Self {
            processes: n,
            sizes: Sizes::Exact,
            n: Some(n as u64),
            symmetric: true,
        }
    }

    pub fn of(processes: usize, sizes: Sizes, n: Option<u64>) -> Self {
        Self {
            processes,
            sizes,
            n,
            symmetric: true,
        }
    }

    /// Every way to give `variables` a process each.
    pub fn tuples(&self, variables: usize) -> impl Iterator<Item = Tuple> + use<> {
        let choices = std::iter::repeat_n(0..self.processes as u8, variables);
        choices.multi_cartesian_product().map(Tuple::from_vec)
    }
}

pub(super) fn extended(at: &Tuple, more: &[u8]) -> Tuple {
    at.iter().chain(more).copied().collect()
}
