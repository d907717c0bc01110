//! Results as text, JSON, ITF, HTML, tables and plots.
