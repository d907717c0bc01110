//! The reference semantics: run, replay, explore.

mod run;

pub(crate) use run::*;
