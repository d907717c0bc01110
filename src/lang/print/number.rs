//! Numbers, which folding constants can make longer than one may write them.

use crate::lang::Int;
use crate::lang::syntax::MAX_DIGITS;

/// The number's digits, or bracketed arithmetic on shorter numbers that the checker folds to it.
pub(super) fn written(number: &Int) -> String {
    let text = number.to_string();
    match text.strip_prefix('-') {
        Some(digits) => format!("-{}", split(digits)),
        None => split(&text),
    }
}

fn split(digits: &str) -> String {
    let digits = &digits[digits.find(|c| c != '0').unwrap_or(digits.len() - 1)..];
    if digits.len() <= MAX_DIGITS {
        return digits.to_owned();
    }
    let (high, low) = digits.split_at(digits.len().div_ceil(2));
    let shift = format!("1{}", "0".repeat(low.len()));
    format!("({} * {} + {})", split(high), split(&shift), split(low))
}
