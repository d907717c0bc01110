//! Linear arithmetic. `/` is exact, so a number keeps its denominator until it is compared.

use dashu_int::ops::{BitTest, DivEuclid, Gcd, RemEuclid};

use super::operand::{INT, Meaning, Operand, VALUE};
use super::scope::Scope;
use crate::lang::syntax::{Extreme, Multiplication};
use crate::lang::{Base, Checked, Diagnostic, Expr, ExprKind, Int, Span};

/// Each term of a sum is scaled by the common denominator, which must therefore stay small.
const MAX_DENOMINATOR_BITS: usize = 4096;

/// An `int` over a positive denominator, or a `value` over 1.
pub(super) struct Ratio {
    pub numerator: Expr,
    pub denominator: Int,
}

impl Ratio {
    pub fn into_operand(mut self, span: Span) -> Operand {
        self.numerator.span = span;
        if self.denominator.is_one() {
            self.numerator.into()
        } else {
            Operand::new(Meaning::Fraction(self.numerator, self.denominator), span)
        }
    }

    fn constant(&self) -> Option<&Int> {
        match &self.numerator.kind {
            ExprKind::Literal(constant) => Some(constant),
            _ => None,
        }
    }

    /// The numerator that it has over `denominator`, a multiple of its own.
    fn over(self, denominator: &Int) -> Expr {
        scale(denominator / self.denominator, self.numerator)
    }
}

fn scale(factor: Int, expr: Expr) -> Expr {
    let span = expr.span;
    let kind = match expr.kind {
        _ if factor.is_one() => return expr,
        ExprKind::Literal(constant) => ExprKind::Literal(factor * constant),
        ExprKind::Scale(inner, scaled) if (&factor * &inner).is_one() => scaled.kind,
        ExprKind::Scale(inner, scaled) => ExprKind::Scale(factor * inner, scaled),
        _ => ExprKind::Scale(factor, Box::new(expr)),
    };
    Expr::new(kind, INT, span)
}

fn plus(expr: Expr, constant: Int) -> Expr {
    let span = expr.span;
    let kind = match expr.kind {
        ExprKind::Literal(own) => ExprKind::Literal(own + constant),
        ExprKind::Sum(mut terms) if matches!(terms[terms.len() - 1].kind, ExprKind::Literal(_)) => {
            let last = terms.pop().map(|last| plus(last, constant));
            terms.extend(last);
            ExprKind::Sum(terms)
        }
        _ => ExprKind::Sum(vec![
            expr,
            Expr::new(ExprKind::Literal(constant), INT, span),
        ]),
    };
    Expr::new(kind, INT, span)
}

fn common_denominator<'r>(ratios: impl IntoIterator<Item = &'r Ratio>) -> Checked<Int> {
    let mut common = Int::ONE;
    for ratio in ratios {
        common *= &ratio.denominator / (&common).gcd(&ratio.denominator);
        if common.bit_len() > MAX_DENOMINATOR_BITS {
            let message =
                format!("the common denominator passes the limit of {MAX_DENOMINATOR_BITS} bits");
            return Err(
                Diagnostic::error(message, ratio.numerator.span).with_help("use smaller divisors")
            );
        }
    }
    Ok(common)
}

impl Scope<'_> {
    fn to_number(&self, operand: Operand) -> Checked<Ratio> {
        let (numerator, denominator) = match *operand.meaning {
            Meaning::Fraction(numerator, denominator) => (numerator, denominator),
            _ => (self.convert(operand, INT)?, Int::ONE),
        };
        Ok(Ratio {
            numerator,
            denominator,
        })
    }

    fn to_value(&self, operand: Operand) -> Checked<Ratio> {
        Ok(Ratio {
            numerator: self.convert(operand, VALUE)?,
            denominator: Int::ONE,
        })
    }

    /// A number or a `value`.
    pub(super) fn to_ordered(&self, operand: Operand) -> Checked<Ratio> {
        match operand.settled_type().map(|ty| ty.base) {
            Some(Base::Value) => self.to_value(operand),
            Some(Base::Int) | None => self.to_number(operand),
            Some(Base::Proc) => self.to_number(operand),
            Some(_) => Err(self
                .misused(&operand, "`int` or `value`")
                .with_help("other types have no order, only `=` and `!=`")),
        }
    }

    /// Two numbers or two `value`s, as numerators over the denominator that comes third.
    pub(super) fn aligned(&self, left: Operand, right: Operand) -> Checked<(Expr, Expr, Int)> {
        let base = left.settled_type().or(right.settled_type()).map(|t| t.base);
        let (left, right) = match base {
            Some(Base::Value) => (self.to_value(left)?, self.to_value(right)?),
            Some(Base::Int) | None => (self.to_number(left)?, self.to_number(right)?),
            Some(_) => (self.to_ordered(left)?, self.to_ordered(right)?),
        };
        let common = common_denominator([&left, &right])?;
        Ok((left.over(&common), right.over(&common), common))
    }

    pub(super) fn negate(&self, operand: Operand, span: Span) -> Checked<Operand> {
        let mut ratio = self.to_number(operand)?;
        ratio.numerator = scale(Int::NEG_ONE, ratio.numerator);
        Ok(ratio.into_operand(span))
    }

    pub(super) fn sum(&self, terms: Vec<Operand>, span: Span) -> Checked<Operand> {
        let terms = terms.into_iter().map(|term| self.to_number(term));
        let terms = terms.collect::<Checked<Vec<_>>>()?;
        let denominator = common_denominator(&terms)?;
        let scaled = |term: &Ratio| Some(term.constant()? * (&denominator / &term.denominator));
        let kind = match terms.iter().map(scaled).sum() {
            Some(total) => ExprKind::Literal(total),
            None => ExprKind::Sum(terms.into_iter().map(|t| t.over(&denominator)).collect()),
        };
        let sum = Ratio {
            numerator: Expr::new(kind, INT, span),
            denominator,
        };
        Ok(sum.into_operand(span))
    }

    pub(super) fn product(
        &self,
        operator: Multiplication,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Checked<Operand> {
        let (left, right) = (self.to_number(left)?, self.to_number(right)?);
        let result = match operator {
            Multiplication::Times => multiply(left, right, span)?,
            _ => divide(operator, left, divisor(&right)?, span),
        };
        Ok(result.into_operand(span))
    }

    /// Rounds up for `Max`, and down for `Min`.
    pub(super) fn rounded(
        &self,
        direction: Extreme,
        operand: Operand,
        span: Span,
    ) -> Checked<Operand> {
        let mut ratio = self.to_number(operand)?;
        if !ratio.denominator.is_one() {
            if direction == Extreme::Max {
                ratio.numerator = plus(ratio.numerator, &ratio.denominator - Int::ONE);
            }
            ratio = divide(Multiplication::Div, ratio, Int::ONE, span);
        }
        Ok(ratio.into_operand(span))
    }

    pub(super) fn extreme(
        &self,
        extreme: Extreme,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Checked<Operand> {
        let (left, right, denominator) = self.aligned(left, right)?;
        let ty = left.ty;
        let kind = match (extreme, &left.kind, &right.kind) {
            (Extreme::Min, ExprKind::Literal(a), ExprKind::Literal(b)) => {
                ExprKind::Literal(a.min(b).clone())
            }
            (Extreme::Max, ExprKind::Literal(a), ExprKind::Literal(b)) => {
                ExprKind::Literal(a.max(b).clone())
            }
            (Extreme::Min, ..) => ExprKind::Min(Box::new(left), Box::new(right)),
            (Extreme::Max, ..) => ExprKind::Max(Box::new(left), Box::new(right)),
        };
        let result = Ratio {
            numerator: Expr::new(kind, ty, span),
            denominator,
        };
        Ok(result.into_operand(span))
    }
}

fn multiply(left: Ratio, right: Ratio, span: Span) -> Checked<Ratio> {
    let denominator = &left.denominator * &right.denominator;
    let numerator = match (left.constant(), right.constant()) {
        (Some(factor), _) => scale(factor.clone(), right.numerator),
        (_, Some(factor)) => scale(factor.clone(), left.numerator),
        _ => {
            return Err(Diagnostic::error("this product is not linear", span)
                .with_help("one of the two factors must be a literal"));
        }
    };
    Ok(Ratio {
        numerator,
        denominator,
    })
}

fn divisor(ratio: &Ratio) -> Checked<Int> {
    match ratio.constant() {
        Some(constant) if *constant > Int::ZERO && ratio.denominator.is_one() => {
            Ok(constant.clone())
        }
        _ => Err(Diagnostic::error(
            "a divisor must be a positive literal",
            ratio.numerator.span,
        ).with_help("arithmetic is linear; for a coordinator that takes turns, declare `coordinator rotating`")),
    }
}

fn divide(operator: Multiplication, dividend: Ratio, divisor: Int, span: Span) -> Ratio {
    let whole = divisor * &dividend.denominator;
    let constant = dividend.constant().cloned();
    let numerator = Box::new(dividend.numerator);
    let (kind, denominator) = match (operator, constant) {
        (Multiplication::Div, Some(constant)) => {
            (ExprKind::Literal(constant.div_euclid(whole)), Int::ONE)
        }
        (Multiplication::Div, None) => (ExprKind::Div(numerator, whole), Int::ONE),
        (Multiplication::Mod, Some(constant)) => {
            let remainder = constant.rem_euclid(whole).into();
            (ExprKind::Literal(remainder), dividend.denominator)
        }
        (Multiplication::Mod, None) => (ExprKind::Mod(numerator, whole), dividend.denominator),
        (Multiplication::Over | Multiplication::Times, _) => (numerator.kind, whole),
    };
    Ratio {
        numerator: Expr::new(kind, INT, span),
        denominator,
    }
}
