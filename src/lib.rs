//! A verifier for consensus algorithms in the Heard-Of model.

#![allow(dead_code, unused_imports)]

mod source;

mod syntax;

mod model;

mod interpret;

mod term;

mod solver;

mod encode;

mod prove;

mod export;

mod spin;

mod report;

mod cli;

#[doc(hidden)]
pub use cli::run_command_line;
