//! What an assumption or a good phase says about a round.

use super::operand::{BOOL, Meaning, Operand, PROC};
use super::range::Range;
use super::scope::{Place, Scope};
use crate::lang::sugar::{self, Collection};
use crate::lang::syntax::{self, Name};
use crate::lang::{Checked, Diagnostic, Domain, Expr, ExprKind, FoldOp, Span};

impl<'a> Scope<'a> {
    /// A whole assumption or good phase.
    pub(super) fn environment(&mut self, expr: &'a syntax::Expr) -> Checked<Expr> {
        let formula = self.formula(expr)?;
        match denied_consistency(&formula, Some(true)) {
            None => Ok(formula),
            Some(span) => Err(Diagnostic::error("`consistent` can only be demanded", span)
                .with_help("it cannot stand under `not`, before `=>`, or in a comparison, count or condition")),
        }
    }

    fn round(&self, word: &str, round: &Name, span: Span) -> Checked<usize> {
        if self.place != Place::Environment {
            return Err(self.out_of_place(word, span));
        }
        self.globals.round(round)
    }

    pub(super) fn heard_of(
        &mut self,
        intact: bool,
        round: &Name,
        receiver: &'a syntax::Expr,
        span: Span,
    ) -> Checked<Operand> {
        let word = if intact { "SHO" } else { "HO" };
        let round = self.round(word, round, span).map_err(|error| {
            // Papers write `HO(p, r)`.
            let is_swapped = self.local(&round.text).is_some();
            match is_swapped || self.place.in_round() {
                true => self.heard_of_remedy(error, word, Some([round.span, receiver.span]), span),
                false => error,
            }
        })?;
        let receiver = Box::new(self.typed(receiver, PROC)?);
        let domain = match intact && self.globals.corruptible {
            true => Domain::Intact(round, receiver),
            false => Domain::Heard(round, receiver),
        };
        Ok(Operand::new(
            Meaning::Set(Range::of(Collection::Whole(domain))),
            span,
        ))
    }

    /// Of one round, or of all.
    pub(super) fn synchronous(&self, round: Option<&Name>, span: Span) -> Checked<Operand> {
        let rounds = match round {
            Some(round) => self
                .round("synchronous", round, span)
                .map(|it| it..it + 1)?,
            None => 0..self.globals.rounds.len(),
        };
        let each =
            rounds.map(|it| sugar::synchronous(it, self.globals.has_byzantine, self.depth()));
        Ok(self
            .written_out(sugar::conjunction(each.collect()), span)?
            .into())
    }

    pub(super) fn consistent(&self, round: &Name, span: Span) -> Checked<Operand> {
        let round = self.round("consistent", round, span)?;
        Ok(Operand::term(ExprKind::Consistent(round), BOOL, span))
    }
}

/// A `consistent` whose truth could make the formula false. `wanted` is the value of `expr` that
/// helps the formula to hold, if only one does.
fn denied_consistency(expr: &Expr, wanted: Option<bool>) -> Option<Span> {
    if matches!(expr.kind, ExprKind::Consistent(_)) {
        return (wanted != Some(true)).then_some(expr.span);
    }
    let children = expr.children();
    let last = children.len().saturating_sub(1);
    children.into_iter().enumerate().find_map(|(index, child)| {
        let wanted = match (&expr.kind, index) {
            (ExprKind::Not(_) | ExprKind::Implies(..), 0) => wanted.map(|it| !it),
            (ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Implies(..), _) => wanted,
            (ExprKind::If(..), 1..) => wanted,
            (ExprKind::Fold(fold), _) if index == last => {
                wanted.filter(|_| matches!(fold.op, FoldOp::Forall | FoldOp::Exists))
            }
            _ => None,
        };
        denied_consistency(child, wanted)
    })
}
