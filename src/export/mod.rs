//! The algorithm in the languages of other tools.

pub(crate) mod pluscal;
pub(crate) mod promela;
