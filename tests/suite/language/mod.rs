//! The language, as the checker accepts and refuses it.
