//! The reference semantics: run, replay, explore.
//!
//! Nothing here is shared with the encoder: a replay is worth something only because the two are independent.

mod adversary;
mod cancel;
mod certificates;
mod conform;
mod constant;
mod cost;
mod evaluate;
mod execute;
mod explore;
mod faults;
mod formula;
mod inputs;
mod literals;
mod loss;
mod network;
mod quorums;
mod random;
mod replay;
mod retrace;
mod run;
mod sampling;
mod shrink;
mod simulate;
mod starts;
mod step;
#[cfg(test)]
mod tests;
mod violation;
mod ways;
mod wish;
mod world;

#[cfg(test)]
use adversary::random_faulty;
pub(crate) use cancel::{cancellable, checkpoint};
pub(crate) use conform::{Departure, coordinator_by_rotation};
pub(crate) use constant::constant_at;
pub(crate) use cost::affordable_n;
pub(crate) use evaluate::{Cause, Undefined};
pub(crate) use execute::*;
pub(crate) use explore::{Limits, MAX_EXPLORED_N, explore};
pub(crate) use formula::{admits, culprit, holds};
pub(crate) use inputs::{inputs_matter, reads_inputs_later};
pub(crate) use literals::literals;
pub(crate) use random::*;
pub(crate) use replay::{Recording, Replay, replay};
pub(crate) use run::*;
pub(crate) use sampling::{instances, largest_replayed_n, some_phase, value_for};
pub(crate) use shrink::{shrink, shrink_with_params};
pub(crate) use simulate::{random_instances, random_run};
pub(crate) use starts::{may_start, random_start};
pub(crate) use step::{Effects, Message};
pub(crate) use violation::*;
pub(crate) use ways::Moment;
