//! The values that a sweep gives one parameter, which may follow n.

use crate::driver::Size;
use crate::lang::{Expr, ExprKind, check_constant};
use crate::semantics::constant_at;

const MAX_VALUES: i64 = 10_000;
const EXPECTED: &str =
    "expected an integer, a formula such as \"(n - 1) div 2\", or a range such as \"1..n\"";

/// Such as `1`, `(n - 1) div 2` or `1..n`.
pub(super) struct Values {
    text: String,
    first: Expr,
    last: Option<Expr>,
}

impl Values {
    pub fn parse(text: &str) -> Result<Self, String> {
        let ends = text.split_once("..");
        Ok(Self {
            text: text.trim().to_owned(),
            first: expression(ends.map_or(text, |(first, _)| first))?,
            last: ends.map(|(_, last)| expression(last)).transpose()?,
        })
    }

    /// The text, if it gives one value for each n: its cells then form one series.
    pub fn formula(&self) -> Option<&str> {
        (follows_n(&self.first) && self.last.is_none()).then_some(&self.text)
    }

    pub fn at(&self, n: Size) -> Result<Vec<i64>, String> {
        let first = evaluate(&self.first, n)?;
        let last = evaluate(self.last.as_ref().unwrap_or(&self.first), n)?;
        if last.saturating_sub(first) >= MAX_VALUES {
            return Err(format!(
                "at n = {n} this passes the limit of {MAX_VALUES} values"
            ));
        }
        Ok((first..=last).collect())
    }
}

fn expression(text: &str) -> Result<Expr, String> {
    check_constant(text).map_err(|_| EXPECTED.to_owned())
}

fn follows_n(expr: &Expr) -> bool {
    (expr.descendants().iter()).any(|part| matches!(part.kind, ExprKind::N))
}

fn evaluate(expr: &Expr, n: Size) -> Result<i64, String> {
    let n = match n {
        Size::Fixed(n) => usize::try_from(n).unwrap_or(usize::MAX),
        Size::All if follows_n(expr) => return Err("this follows n, so n cannot be `all`".into()),
        Size::All => 1,
    };
    let value = constant_at(n, expr).ok_or(EXPECTED)?;
    i64::try_from(value).map_err(|_| "this does not fit in 64 bits".to_owned())
}
