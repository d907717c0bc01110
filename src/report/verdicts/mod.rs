//! The verdicts of one verification, as text and as JSON.

mod json;
mod names;
mod overview;
mod page;
mod summary;
mod text;
mod verdict;

pub(crate) use json::{failure_json, json};
pub(crate) use names::sizes_text;
pub(crate) use page::{interpreted_page, page};
pub(crate) use summary::{Summary, set_params};
pub(crate) use text::{text, warning_text};
pub use verdict::Verdict;
