//! Runs as text, ITF and HTML.
