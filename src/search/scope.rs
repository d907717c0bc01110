//! The runs that a search is about.

use std::time::{Duration, Instant};

use crate::lang::{Algorithm, Int};
use crate::logic::Universe;
use crate::smt::Solver;
use crate::tactics::{Halt, Probe};

#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub algorithm: &'a Algorithm,
    /// `None` leaves a parameter symbolic.
    pub params: &'a [Option<Int>],
    /// `None` is every n.
    pub n: Option<u64>,
    pub solver: Solver<'a>,
}

impl Scope<'_> {
    pub fn go_on(&self) -> Result<(), Halt> {
        let reason = self.solver.stop.reason();
        reason.map_or(Ok(()), |reason| Err(Halt::Stopped(reason)))
    }

    /// What `work` makes of a new probe, or `None` if its query is too large or takes longer than
    /// `limit`. The limit also binds the grounding, and solvers that ignore an effort.
    pub(super) fn probing<T>(
        &self,
        universe: Universe,
        limit: Duration,
        work: impl FnOnce(&mut Probe) -> Result<T, Halt>,
    ) -> Result<Option<T>, Halt> {
        let stop = &self.solver.stop.child_until(Instant::now() + limit);
        let solver = Solver {
            stop,
            ..self.solver
        };
        match Probe::new(solver, universe).and_then(|mut probe| work(&mut probe)) {
            Err(Halt::TooLarge | Halt::Stopped(_)) => self.go_on().map(|()| None),
            result => result.map(Some),
        }
    }
}
