//! Derived conditions as text, JSON and HTML.

mod json;
mod page;
mod region;
mod text;
mod words;

pub(crate) use json::{json, spelt_out};
pub(crate) use page::page;
pub(crate) use text::text;
pub(crate) use words::Account;
