//! The values that a sweep gives one parameter, which may follow n.

use crate::lang::{self, Expr, ExprKind, Int, Source};
use crate::report::sweep::Processes;

const MAX_VALUES: i64 = 10_000;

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
        let parts = self.first.descendants();
        let follows_n = parts.iter().any(|part| matches!(part.kind, ExprKind::N));
        (follows_n && self.last.is_none()).then_some(&self.text)
    }

    pub fn at(&self, n: Processes) -> Result<Vec<i64>, String> {
        let end = |expr| {
            i64::try_from(evaluate(expr, n)?).map_err(|_| "this does not fit in 64 bits".to_owned())
        };
        let (first, last) = (
            end(&self.first)?,
            end(self.last.as_ref().unwrap_or(&self.first))?,
        );
        if last.saturating_sub(first) >= MAX_VALUES {
            return Err(format!(
                "at n = {n} this passes the limit of {MAX_VALUES} values"
            ));
        }
        Ok((first..=last).collect())
    }
}

/// Reads it as an initial value, which may speak of `n` and of nothing that changes.
fn expression(text: &str) -> Result<Expr, String> {
    let file = format!("algorithm Grid var x: int := ({text}\n) round r {{ }}");
    match lang::load(Source::new("", file)) {
        Ok(mut algorithm) => Ok(algorithm.vars.swap_remove(0).init),
        Err(_) => Err(expected()),
    }
}

fn expected() -> String {
    "expected an integer, a formula such as \"(n - 1) div 2\", or a range such as \"1..n\"".into()
}

fn evaluate(expr: &Expr, n: Processes) -> Result<Int, String> {
    let of = |expr| evaluate(expr, n);
    let remainder = |value: &Int, divisor: &Int| (value % divisor + divisor) % divisor;
    Ok(match (&expr.kind, n) {
        (ExprKind::N, Processes::Fixed(n)) => n.into(),
        (ExprKind::N, _) => return Err("this follows n, so n cannot be `all`".into()),
        (ExprKind::Literal(number), _) => number.clone(),
        (ExprKind::Sum(terms), _) => terms.iter().map(of).sum::<Result<_, _>>()?,
        (ExprKind::Scale(factor, inner), _) => factor * of(inner)?,
        (ExprKind::Div(inner, divisor), _) => {
            let dividend = of(inner)?;
            (&dividend - remainder(&dividend, divisor)) / divisor
        }
        (ExprKind::Mod(inner, divisor), _) => remainder(&of(inner)?, divisor),
        (ExprKind::Min(a, b), _) => of(a)?.min(of(b)?),
        (ExprKind::Max(a, b), _) => of(a)?.max(of(b)?),
        _ => return Err(expected()),
    })
}
