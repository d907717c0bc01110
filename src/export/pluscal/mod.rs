//! The algorithm in PlusCal.
