//! Typed expressions as text that a person might have written.
//!
//! Parsing the text of a checked expression gives that expression back. One that was built in code
//! comes back in the checker's form, with constants folded and needless conversions gone.

mod folds;
mod layout;
mod names;
mod number;
mod printer;
mod shape;
#[cfg(test)]
mod tests;

use crate::lang::{Algorithm, Expr, Hints};
use printer::Printer;

/// The expression on one line. `locals` names what is bound around it, outermost first.
pub(crate) fn expression(algorithm: &Algorithm, expr: &Expr, locals: &[String]) -> String {
    Printer::new(algorithm, locals).print("", expr).into_line()
}

/// A `proof` block to paste at the end of the algorithm's file, with a final newline.
pub(crate) fn proof_block(algorithm: &Algorithm, hints: &Hints) -> String {
    let hint = |head: &str, locals: &[String], formula| {
        Printer::new(algorithm, locals).print(head, formula).wrap(2)
    };
    let mut block = "proof {\n".to_owned();
    for invariant in &hints.invariants {
        block += &hint("invariant ", &[], invariant);
    }
    if let Some(lock) = &hints.locked {
        let value = locked_name(algorithm);
        block += &hint(&format!("locked {value}: "), &[value], lock);
    }
    for between in &hints.between {
        block += &hint("between ", &[], between);
    }
    block + "}\n"
}

/// A name for the locked value that the algorithm does not use.
pub(crate) fn locked_name(algorithm: &Algorithm) -> String {
    names::fresh(algorithm, &["v", "w", "u"], |_| false)
}
