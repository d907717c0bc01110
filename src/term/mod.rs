//! Shared SMT terms in an arena.
