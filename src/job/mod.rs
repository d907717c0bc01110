//! What a verification and a sweep share: from names and settings to a request, and from there
//! to an engine. Nothing here prints.

pub(crate) mod bundled;
pub(crate) mod config;
mod engines;
mod failure;
pub(crate) mod files;
mod gate;
pub(crate) mod settings;
pub(crate) mod target;

pub(crate) use engines::Job;
pub(crate) use failure::{Failure, Status};
