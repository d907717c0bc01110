//! The language server: errors as one types, names, and verdicts on save.

mod actions;
mod client;
mod document;
mod glossary;
mod marks;
mod names;
mod navigation;
mod outline;
mod protocol;
mod server;
mod session;
mod verdicts;

pub(crate) use server::serve;
