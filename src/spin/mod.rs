//! The SPIN engine.
