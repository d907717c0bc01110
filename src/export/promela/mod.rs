//! PROMELA models for SPIN.

mod asynchronous;
mod code;
mod expression;
mod faults;
mod induction;
mod liveness;
mod lockstep;
mod model;
mod network;
mod phase;
mod scope;
mod statement;
mod subject;
mod symbols;
mod voice;
mod writer;

pub(crate) use model::{Model, asynchronous, lockstep};
pub(crate) use subject::{Audience, Subject};
pub(crate) use voice::{Event, Milestone};
