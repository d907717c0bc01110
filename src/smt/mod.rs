//! External solver processes; the only user of rsmt2.

mod commands;
mod guard;
mod install;
mod pool;
mod process;
mod program;
mod reply;
mod run;
mod stop;

pub(crate) use install::{PINNED_Z3, install_z3, installed_z3};
pub(crate) use pool::{Logic, Pool, Session, Solver};
pub(crate) use process::await_exits;
pub(crate) use program::SolverProgram;
pub(crate) use reply::{Answer, ModelValue};
pub(crate) use run::run_guarded;
pub(crate) use stop::{Stop, StopReason};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum SolverError {
    #[error("{0}")]
    Stopped(StopReason),
    /// The program is missing, died, or said something that it should not have.
    #[error("{0}")]
    Broken(String),
}
