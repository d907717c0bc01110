//! Runs that break a property, and runs that show that a claim is not empty.

mod gaps;
mod scope;
mod unroll;
mod violations;
mod witnesses;

pub(crate) use gaps::{Gap, gaps};
pub(crate) use scope::Scope;
pub(crate) use violations::{Search, Watcher};
pub(crate) use witnesses::{Inquiry, Need, conditions};
