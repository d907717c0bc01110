//! Syntax tree to typed algorithm: names, types, and what may be said where.

mod arithmetic;
mod certificates;
mod comparisons;
pub(super) mod constant;
mod declarations;
mod declared;
mod expressions;
mod folds;
mod names;
mod network;
mod operand;
mod scope;
mod statements;

use std::sync::Arc;

use super::{Algorithm, Expr};
use crate::lang::{Diagnostic, Rejection, Source, syntax};
use scope::{Globals, Local, Place, Scope};

/// Parses and checks a file.
pub(crate) fn load(source: Source) -> Result<Algorithm, Rejection> {
    let source = Arc::new(source);
    syntax::parse_file(source.text())
        .map_err(|error| vec![error])
        .and_then(|file| declarations::check(&source, &file))
        .map_err(|diagnostics| Rejection {
            source,
            diagnostics,
        })
}

/// Checks one state formula. If the locked value has a name, it is local 0.
/// The spans are positions in `text`, not in the algorithm's source.
pub(crate) fn check_hint(
    algorithm: &Algorithm,
    text: &str,
    locked_name: Option<&str>,
) -> Result<Expr, Diagnostic> {
    let formula = syntax::parse_formula(text)?;
    let globals = Globals::of(algorithm);
    let mut scope = Scope::new(&globals, Place::State);
    if let Some(name) = locked_name {
        scope.bind(name, Local::Term(operand::VALUE));
    }
    scope.formula(&formula)
}
