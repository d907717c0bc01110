//! Sweeps as tables and plots.
