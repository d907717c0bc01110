//! Files, spans and diagnostics.

mod diagnostic;
mod suggest;
mod text;

pub(crate) use diagnostic::{Checked, Correction, Diagnostic, Diagnostics, Rejection, Severity};
pub(crate) use suggest::closest;
pub(crate) use text::*;
