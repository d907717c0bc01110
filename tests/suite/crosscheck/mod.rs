//! The engines against each other on generated algorithms.
