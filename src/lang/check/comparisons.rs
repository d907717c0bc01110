//! Comparisons and their chains.

use super::operand::{BOOL, Meaning, Operand, PROC};
use super::scope::Scope;
use crate::lang::syntax::Comparison;
use crate::lang::{Base, Checked, Expr, ExprKind, Relation, Span, Type};

impl Scope<'_> {
    /// `a < b <= c` as `a < b and b <= c`.
    pub(super) fn chain(
        &mut self,
        first: Operand,
        mut links: Vec<(Comparison, Operand)>,
        span: Span,
    ) -> Checked<Operand> {
        let mut conjuncts = Vec::new();
        let last = links.pop();
        let mut left = first;
        for (comparison, mut middle) in links {
            let span = middle.span;
            self.count_copy(middle.parts_mut().into_iter().map(|it| &*it), span)?;
            conjuncts.push(self.compare(comparison, left, middle.clone())?);
            left = middle;
        }
        if let Some((comparison, right)) = last {
            conjuncts.push(self.compare(comparison, left, right)?);
        }
        let kind = match <[Expr; 1]>::try_from(conjuncts) {
            Ok([only]) => only.kind,
            Err(several) => ExprKind::And(several),
        };
        Ok(Operand::term(kind, BOOL, span))
    }

    pub(super) fn compare(
        &mut self,
        comparison: Comparison,
        left: Operand,
        right: Operand,
    ) -> Checked<Expr> {
        let span = left.span.to(right.span);
        let is_emptiness = [&left, &right]
            .iter()
            .any(|it| matches!(*it.meaning, Meaning::Empty));
        if let Some(formula) = self.few_values(comparison, &left, &right, span)? {
            return Ok(formula);
        }
        let kind = match comparison {
            Comparison::Within => self.inclusion(left, right, span)?.kind,
            Comparison::Equal | Comparison::NotEqual => self.equal(left, right, span)?,
            Comparison::Less => self.ordered(Relation::Less, left, right)?,
            Comparison::LessOrEqual => self.ordered(Relation::LessOrEqual, left, right)?,
            Comparison::Greater => self.ordered(Relation::Greater, left, right)?,
            Comparison::GreaterOrEqual => self.ordered(Relation::GreaterOrEqual, left, right)?,
            Comparison::In | Comparison::NotIn => self.membership(left, right, span)?,
        };
        let positive = Expr::new(kind, BOOL, span);
        Ok(match comparison {
            Comparison::NotEqual
                if is_emptiness && let ExprKind::Not(inhabited) = positive.kind =>
            {
                *inhabited
            }
            Comparison::NotIn if let ExprKind::Not(outside) = positive.kind => *outside,
            Comparison::NotEqual | Comparison::NotIn => positive.negated(),
            _ => positive,
        })
    }

    fn ordered(&self, relation: Relation, left: Operand, right: Operand) -> Checked<ExprKind> {
        let is_process = |it: &Operand| it.settled_type().is_some_and(|ty| ty.base == Base::Proc);
        let processes =
            (is_process(&left) && is_process(&right)).then_some([left.span, right.span]);
        let (left, right, _) = self.aligned(left, right).map_err(|error| match processes {
            Some(sides) => self.ranking_both(error, sides),
            None => error,
        })?;
        Ok(ExprKind::Compare(relation, Box::new(left), Box::new(right)))
    }

    fn equal(&mut self, left: Operand, right: Operand, span: Span) -> Checked<ExprKind> {
        use Meaning as M;
        let ty = match (&*left.meaning, &*right.meaning) {
            (M::Set(_), M::Set(_)) => {
                return self.same_set(left, right, span);
            }
            (M::Set(set), M::Empty) | (M::Empty, M::Set(set)) => {
                return Ok(self.inhabited(set, span)?.negated().kind);
            }
            // An inbox holds at most one message from each sender.
            (&M::Message(first), &M::Message(second)) => {
                let sender = |local, span| Box::new(Expr::new(ExprKind::Local(local), PROC, span));
                let (left, right) = (sender(first, left.span), sender(second, right.span));
                return Ok(ExprKind::Compare(Relation::Equal, left, right));
            }
            (M::None, M::None) => return Ok(ExprKind::Bool(true)),
            // `none` equals no fraction, and comparing them is no error.
            (M::Fraction(..), M::Term(other)) | (M::Term(other), M::Fraction(..))
                if other.ty == Type::optional(Base::Int) =>
            {
                self.count_copy(Some(other), span)?;
                let none = Operand::new(M::None, span);
                let present = self.compare(Comparison::NotEqual, other.clone().into(), none)?;
                let same = self.ordered(Relation::Equal, left, right)?;
                return Ok(ExprKind::And(vec![present, Expr::new(same, BOOL, span)]));
            }
            (M::Fraction(..), _) | (_, M::Fraction(..)) => {
                return self.ordered(Relation::Equal, left, right);
            }
            (M::None, M::Term(term)) | (M::Term(term), M::None) => Type::optional(term.ty.base),
            (M::Term(first), M::Term(second)) => Type {
                base: (left.settled_type().or(right.settled_type()))
                    .map_or(Base::Int, |ty| ty.base),
                optional: first.ty.optional || second.ty.optional,
            },
            (M::Term(term), _) => term.ty,
            (_, M::Term(term)) => term.ty,
            _ => {
                return Err(self
                    .misused(&right, &self.describe(&left))
                    .or_help("the two sides of `=` have one type"));
            }
        };
        let (left, right) = (self.convert(left, ty)?, self.convert(right, ty)?);
        Ok(ExprKind::Compare(
            Relation::Equal,
            Box::new(left),
            Box::new(right),
        ))
    }
}
