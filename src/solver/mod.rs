//! External solver processes.
