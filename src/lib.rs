//! A verifier for consensus algorithms in the Heard-Of model.
//!
//! Load an [`Algorithm`], and [`verify`](Algorithm::verify) it with some [`Options`] to get a
//! [`Report`]. That runs an external SMT solver: the Z3 that `heardof setup` installs, or else
//! the one on `PATH`. This example is `cargo run --example prove-and-break`:
//!
//! ```
#![doc = include_str!("../docs/example.rs")]
//! ```

mod api;
mod budget;
mod cli;
#[cfg(test)]
#[path = "../tests/crosscheck/mod.rs"]
mod crosscheck;
mod driver;
mod export;
mod folder;
mod infer;
mod job;
mod kernel;
mod lang;
mod logic;
mod lsp;
mod report;
mod search;
mod semantics;
mod smt;
mod spin;
mod sweep;
mod tactics;
mod thresholds;
#[cfg(test)]
#[path = "../tests/twins/mod.rs"]
mod twins;

pub use api::{
    Algorithm, Cancel, Engine, Error, Finding, Language, Options, Output, Recheck, Report, Runs,
    Sweep, SweepReport, Thresholds, Unconfirmed, Verdict, recheck,
};
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;

#[doc(hidden)]
pub use cli::run_command_line;
