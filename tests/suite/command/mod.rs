//! The command line, solver faults, installation and the shape of the crate.

mod layout;
