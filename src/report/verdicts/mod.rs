//! The verdicts of one verification, as text and as JSON.

mod account;
mod json;
mod names;
mod overview;
mod page;
mod summary;
mod text;
mod verdict;

pub(crate) use json::{failure_json, json};
pub(crate) use names::{sizes_text, write_size};
pub(crate) use page::{interpreted_page, page};
pub(crate) use summary::{Summary, params_json, set_params, with_params};
pub(crate) use text::{text, warning_text, wrapped};
pub use verdict::Verdict;
