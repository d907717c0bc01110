//! The language server through Neovim, and the VS Code extension.

mod errors;
mod extension;
mod names;
mod neovim;
mod processes;
mod verdicts;
