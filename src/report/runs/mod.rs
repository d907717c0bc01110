//! Runs as text, JSON, ITF traces and HTML.

mod claim;
mod datum;
mod diagram;
mod document;
mod itf;
mod page;
mod recording;
mod story;
mod summary;
mod text;
mod trace;
mod turn;

pub(crate) use claim::Claim;
pub(crate) use itf::itf;
pub(crate) use page::{Overview, Row, html, illustrated_html};
pub(crate) use story::Story;
pub(crate) use text::{failed_step_text, run_text};
pub(crate) use trace::Trace;
