//! The public library, with types of its own so that those inside are free to change.

mod algorithm;
mod error;
mod export;
mod options;
mod recheck;
mod replay;
mod report;
mod runs;
mod simulate;
mod stack;
mod sweep;
mod thresholds;

pub use algorithm::Algorithm;
pub use error::Error;
pub use export::{Language, Output};
pub use options::{Cancel, Engine, Options};
pub use recheck::{Recheck, Unconfirmed, recheck};
pub use report::{Finding, Report};
pub use simulate::Runs;
pub(crate) use stack::on_large_stack;
pub use sweep::{Sweep, SweepReport};
pub use thresholds::Thresholds;

pub use crate::report::verdicts::Verdict;
