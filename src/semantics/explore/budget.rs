//! The steps that an exploration has left.

use std::cell::Cell;

use crate::semantics::cancel::checkpoint;

pub(super) struct Budget(pub Cell<u64>);

pub(super) struct OutOfBudget;

impl Budget {
    pub fn spend(&self, steps: u64) -> Result<(), OutOfBudget> {
        checkpoint();
        let left = self.0.get().checked_sub(steps).ok_or(OutOfBudget)?;
        self.0.set(left);
        Ok(())
    }
}
