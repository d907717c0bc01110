//! The value of an integer that depends on n alone.

use std::cell::Cell;

use super::Instance;
use super::evaluate::{Evaluator, Locals};
use super::world::World;
use crate::lang::{Algorithm, Expr, Int};

/// `None` if it is undefined at this n.
pub(crate) fn constant_at(n: usize, expr: &Expr) -> Option<Int> {
    let instance = Instance {
        n,
        params: Vec::new(),
    };
    let (first_phase, work) = (Int::ONE, Cell::default());
    let nothing_declared = Algorithm::default();
    let world = World::new(&nothing_declared, &instance, &first_phase, &work);
    Evaluator::new(world, &mut Locals::new()).int(expr).ok()
}
