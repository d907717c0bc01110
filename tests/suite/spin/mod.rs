//! The PROMELA models and the SPIN engine.
