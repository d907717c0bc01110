//! Runs as text, JSON, ITF traces and HTML.

mod datum;
mod story;
mod summary;
mod text;

pub(crate) use story::Story;
pub(crate) use text::{failed_step_text, run_text};
