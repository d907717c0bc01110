//! Sweeps: a config's cells, each measured in a process of its own, saved, and reported.

mod config;
mod grid;
mod measure;
mod memory;
mod origin;
mod reports;
mod run;
mod store;
mod task;
mod worker;

pub(crate) use config::Plan;
pub(crate) use reports::Reports;
pub(crate) use run::{Event, PATIENCE, Runner, Shard};
pub(crate) use worker::measure_task;
