//! The folder of an exported proof: how it is written, and how it is checked again.
//!
//! Every file in it follows from the source and `proof.json`. So a recheck needs no checksums: it
//! derives each file again, and compares.

mod manifest;
mod proof;
mod recheck;
mod report;
mod write;

pub(crate) use recheck::recheck;
pub(crate) use report::Rechecked;
pub(crate) use write::Destination;
