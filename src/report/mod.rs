//! Results as text, JSON, ITF, HTML, tables and plots.

pub(crate) mod runs;
pub(crate) mod sweep;
pub(crate) mod thresholds;
pub(crate) mod verdicts;
