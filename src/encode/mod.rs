//! The model as terms.
