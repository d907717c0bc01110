//! The algorithm in PROMELA.
