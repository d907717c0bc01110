//! The handles on certificates in a grounding that must lose no model.

use rustc_hash::{FxHashMap, FxHashSet};

use super::universe::{Abandoned, Tuple};
use crate::logic::{Args, FALSE, TRUE, Term};

/// Certificates are not bounded by n. But handles are never compared, so each term may have one
/// of its own, and a quantifier over them is a new truth value that is tied to some instances.
#[derive(Default)]
pub(super) struct Handles {
    /// For each handle, how many witnesses deep it lies.
    pub depths: Vec<u8>,
    /// By its truth value, the body of each existential and its arguments.
    pub existentials: FxHashMap<Term, Existential>,
    /// The existentials that may have to be false, and at how many handles that has been said.
    pub denied: Vec<(Term, usize)>,
    /// The formulas that have been looked through, and the truth value that each is wanted with.
    pub visited: FxHashSet<(Term, bool)>,
}

#[derive(Clone)]
pub(super) struct Existential {
    pub member: Term,
    pub at: Tuple,
    /// That of its witness.
    pub depth: u8,
}

impl Handles {
    pub fn add(&mut self, depth: u8) -> Result<u8, Abandoned> {
        let handle = u8::try_from(self.depths.len()).map_err(|_| Abandoned)?;
        self.depths.push(depth);
        Ok(handle)
    }

    /// A new handle, with one truth value for each handle so far.
    pub fn fresh(&mut self) -> Result<Args, Abandoned> {
        let mut outcomes = Args::from_elem(FALSE, self.add(0)?.into());
        outcomes.push(TRUE);
        Ok(outcomes)
    }
}
