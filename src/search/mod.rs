//! Runs that break a property, and runs that show that a claim is not empty.

mod cells;
mod gaps;
mod goals;
mod random;
mod ranges;
mod scope;
mod unroll;
mod variants;
mod violations;
mod witnesses;

pub(crate) use gaps::{Gap, gaps};
pub(crate) use goals::{Goal, Need, branch_goals, conditions, goals, marked};
pub(crate) use ranges::witnessed_sizes;
pub(crate) use scope::Scope;
pub(crate) use unroll::Unrolling;
pub(crate) use variants::{above, large_n, later_phases};
pub(crate) use violations::{Search, Watcher};
pub(crate) use witnesses::Witnesses;
