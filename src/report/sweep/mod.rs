//! Sweeps as tables and plots.

mod cell;
mod csv;
mod forms;
mod latex;
mod layout;
mod maps;
mod markdown;
mod plot;

pub(crate) use cell::*;
pub(crate) use forms::{FORMS, summary};
