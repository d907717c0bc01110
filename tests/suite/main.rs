//! End-to-end tests, in one binary so that it links once.

mod command;
mod editor;
mod language;
mod library;
mod pluscal;
mod proofs;
mod runs;
mod spin;
mod support;
mod table;
mod thresholds;
