//! What to verify, and how.

use std::time::Duration;

pub(crate) use crate::budget::tactics::MAX_EXACT_N;
use crate::lang::{Int, Property};

pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Size {
    Fixed(u64),
    /// Every n >= 1 for which the parameter conditions can hold.
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Engine {
    Auto,
    Exact,
    Counting,
    Spin,
    Direct,
}

impl Size {
    /// `None` is every n.
    pub fn fixed(self) -> Option<u64> {
        match self {
            Self::Fixed(n) => Some(n),
            Self::All => None,
        }
    }
}

impl Engine {
    /// Whether it needs a number of processes.
    pub fn spells_out(self) -> bool {
        matches!(self, Self::Exact | Self::Direct)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub sizes: Vec<Size>,
    /// One entry for each of the file's parameters; `None` leaves it symbolic.
    pub params: Vec<Option<Int>>,
    pub properties: Vec<Property>,
    pub engine: Engine,
    /// Bounds each n.
    pub timeout: Duration,
    /// Bounds the search for a violating run.
    pub phases: Option<usize>,
    pub use_hints: bool,
    pub seed: u32,
}
