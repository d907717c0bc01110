//! Names to bind that hide nothing.

use crate::lang::{Algorithm, BUILT_IN_NAMES, syntax};

/// The first of `wishes` that is free, or else the last of them with a number.
pub(super) fn fresh(
    algorithm: &Algorithm,
    wishes: &[&str],
    bound: impl Fn(&str) -> bool,
) -> String {
    let stem = wishes.last().unwrap_or(&"p");
    let numbered = (1..).map(|number: usize| format!("{stem}{number}"));
    let mut candidates = wishes.iter().map(|&wish| wish.to_owned()).chain(numbered);
    let free = |name: &String| {
        name != "_"
            && syntax::is_plain_name(name)
            && !BUILT_IN_NAMES.contains(&name.as_str())
            && !algorithm.declares(name)
            && !bound(name)
    };
    candidates.find(free).unwrap_or_default()
}
