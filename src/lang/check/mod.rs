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

/// All that can be said of a text, whether or not it is an algorithm.
pub(crate) struct Analysis {
    pub source: Arc<Source>,
    /// The declarations and statements that could be parsed.
    pub file: syntax::File,
    /// Errors and warnings, in the order of the file.
    pub diagnostics: Vec<Diagnostic>,
    /// There is one unless there is an error.
    pub algorithm: Option<Algorithm>,
}

pub(crate) fn analyse(source: Source) -> Analysis {
    let source = Arc::new(source);
    let (file, checked) = match syntax::parse_file(source.text()) {
        Ok(file) => {
            let checked = declarations::check(&source, &file);
            (file, checked)
        }
        Err(error) => (syntax::File::default(), Err(vec![error])),
    };
    let (diagnostics, algorithm) = match checked {
        Ok(algorithm) => (algorithm.warnings.clone(), Some(algorithm)),
        Err(errors) => (errors, None),
    };
    Analysis {
        source,
        file,
        diagnostics,
        algorithm,
    }
}

/// Parses and checks a file.
pub(crate) fn load(source: Source) -> Result<Algorithm, Rejection> {
    let analysis = analyse(source);
    analysis.algorithm.ok_or(Rejection {
        source: analysis.source,
        diagnostics: analysis.diagnostics,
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
