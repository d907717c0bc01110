//! Runs as text, traces and pages.
