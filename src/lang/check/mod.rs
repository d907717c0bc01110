//! Syntax tree to typed algorithm: names, types, and what may be said where.

mod any_value;
mod arithmetic;
mod certificates;
mod comparisons;
pub(super) mod constant;
mod declarations;
mod declared;
mod definitions;
mod expressions;
mod folds;
mod functions;
mod globals;
mod guesses;
mod names;
mod network;
mod operand;
mod range;
mod scope;
mod sets;
mod statements;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::{Algorithm, Expr, Type};
use crate::lang::{Diagnostic, Diagnostics, Rejection, Severity, Source, syntax};
use globals::Globals;
use scope::{Local, Place, Scope};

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
    let as_written = judge(&source, syntax::parse_file(source.text()));
    if as_written.algorithm.is_some() {
        return as_written;
    }
    let errors = |it: &Analysis| {
        it.diagnostics
            .iter()
            .filter(|it| it.severity == Severity::Error)
            .count()
    };
    let pasted = syntax::parse_pasted_file(source.text()).map(|it| judge(&source, it));
    pasted
        .filter(|it| errors(it) <= errors(&as_written))
        .unwrap_or(as_written)
}

fn judge(source: &Arc<Source>, (file, mut errors): (syntax::File, Diagnostics)) -> Analysis {
    let (algorithm, more) = declarations::check(source, &file);
    errors.extend(more);
    let is_sound = errors.is_empty();
    let mut diagnostics: Vec<_> = errors
        .into_iter()
        .chain(algorithm.warnings.clone())
        .collect();
    diagnostics.sort_by_key(|it| it.span.map(|span| span.start));
    diagnostics
        .dedup_by(|later, first| later.span == first.span && first.severity == Severity::Error);
    Analysis {
        source: Arc::clone(source),
        file,
        diagnostics,
        algorithm: is_sound.then_some(algorithm),
    }
}

/// Parses and checks a file.
pub(crate) fn load(source: Source) -> Result<Algorithm, Rejection> {
    let mut analysis = analyse(source);
    analysis
        .diagnostics
        .sort_by_key(|it| it.severity != Severity::Error);
    analysis.algorithm.ok_or(Rejection {
        source: analysis.source,
        diagnostics: analysis.diagnostics,
    })
}

/// As a file writes it, in backticks.
pub(crate) fn type_name(algorithm: &Algorithm, ty: Type) -> String {
    Globals::of(algorithm).type_name(ty)
}

/// Checks one state formula. If the locked value has a name, it is local 0.
/// The spans are positions in `text`, not in the algorithm's source.
pub(crate) fn check_hint(
    algorithm: &Algorithm,
    text: &str,
    locked_name: Option<&str>,
) -> Result<Expr, Diagnostic> {
    let formula = syntax::parse_formula(text)?;
    let globals = Globals {
        text,
        ..Globals::of(algorithm)
    };
    let mut scope = Scope::new(&globals, Place::State);
    if let Some(name) = locked_name {
        scope.bind(name, Local::Term(operand::VALUE));
    }
    scope.formula(&formula)
}
