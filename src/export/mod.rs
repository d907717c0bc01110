//! The algorithm in the languages of other tools.
