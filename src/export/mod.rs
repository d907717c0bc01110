//! The algorithm in the languages of other tools.

pub(crate) mod ascii;
pub(crate) mod integers;
pub(crate) mod pluscal;
pub(crate) mod promela;

pub(crate) const DEFAULT_VALUES: usize = 2;

/// What makes a model finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds {
    /// How many different inputs there are.
    pub values: usize,
    /// `None` covers any number of phases where the file's integers allow it.
    pub phases: Option<usize>,
}
