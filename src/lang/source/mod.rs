//! Files, spans and diagnostics.

mod diagnostic;
mod suggest;
mod text;

pub(crate) use diagnostic::{Checked, Correction, Diagnostic, Rejection, Severity};
pub(crate) use suggest::closest;
pub(crate) use text::*;
