//! An integer that depends on n alone, such as a sweep gives a parameter.

use super::globals::Globals;
use super::scope::{Place, Scope};
use crate::lang::{Base, Diagnostic, Expr, Type, syntax};

/// The spans are positions in `text`.
pub(crate) fn check_constant(text: &str) -> Result<Expr, Diagnostic> {
    let (written, globals) = (
        syntax::parse_formula(text)?,
        Globals {
            text,
            ..Globals::default()
        },
    );
    Scope::new(&globals, Place::ParamCondition).typed(&written, Type::plain(Base::Int))
}
