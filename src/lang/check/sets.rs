//! Comprehensions, and what is said of sets. All become folds over a plain collection.

use std::cmp::Ordering;

use super::operand::{BOOL, INT, Meaning, Operand, PROC};
use super::range::Range;
use super::scope::{Scope, placed};
use crate::lang::sugar::{self, Collection};
use crate::lang::syntax::{self, Comparison, Selection};
use crate::lang::{
    Base, Checked, Diagnostic, Domain, Expr, ExprKind, FoldOp, Int, Relation, Span, Type,
};

impl<'a> Scope<'a> {
    /// `values(element for …)`, or without an element `{a in D where F}`.
    pub(super) fn comprehension(
        &mut self,
        element: Option<&'a syntax::Expr>,
        selection: &'a Selection,
        span: Span,
    ) -> Checked<Operand> {
        let (mut range, element) = self.select(selection, element)?;
        if let Some(element) = element {
            range.element = Some(self.settle(element)?);
        }
        Ok(Operand::new(Meaning::Set(range), span))
    }

    /// The members of `left` that are in `right`, or that are not.
    pub(super) fn restricted(
        &mut self,
        relation: Comparison,
        left: &'a syntax::Expr,
        right: &'a syntax::Expr,
        span: Span,
    ) -> Checked<Operand> {
        let (range, other) = (self.set(left)?, self.operand(right)?);
        let condition = self.of_member(&range, relation, other, span)?;
        Ok(Operand::new(
            Meaning::Set(range.narrowed(Some(condition))),
            span,
        ))
    }

    /// Compares what `range` yields for the next local with `other`, which lies outside it.
    fn of_member(
        &mut self,
        range: &Range,
        relation: Comparison,
        other: Operand,
        span: Span,
    ) -> Checked<Expr> {
        let depth = self.depth();
        self.count_copy(&range.element, span)?;
        self.enclosed(|scope| {
            scope.bind_hidden();
            let member = Operand::from(placed(range.member(depth), span)).at(span);
            let formula = scope.compare(relation, member, other.shifted(depth))?;
            Ok(Expr { span, ..formula })
        })
    }

    /// `left ⊆ right`.
    pub(super) fn inclusion(&mut self, left: Operand, right: Operand, span: Span) -> Checked<Expr> {
        let range = self.to_set(left)?;
        let body = self.of_member(&range, Comparison::In, right, span)?;
        self.folded((FoldOp::Forall, self.depth()), range, Some(body), span)
    }

    /// `range != ∅`.
    pub(super) fn inhabited(&self, range: &Range, span: Span) -> Checked<Expr> {
        let (mut range, depth) = (range.clone(), self.depth());
        if let Some(filter) = range.filter.take() {
            return self.folded((FoldOp::Exists, depth), range, Some(filter), span);
        }
        range.element = None;
        let count = self.folded((FoldOp::Count, depth), range, None, span)?;
        let zero = Expr::new(ExprKind::Literal(Int::ZERO), INT, span);
        Ok(placed(sugar::compare(Relation::Greater, count, zero), span))
    }

    /// `member in set`.
    pub(super) fn membership(
        &mut self,
        member: Operand,
        set: Operand,
        span: Span,
    ) -> Checked<ExprKind> {
        let (mut range, depth) = (self.to_set(set)?, self.depth());
        let of_processes = range.element.is_none() && range.member(depth).ty == PROC;
        let member = match range.member(depth).ty.base {
            _ if of_processes => self.convert(member, PROC)?.into(),
            base @ Base::Certificate(_) if range.is_plain() => {
                "c".clone_into(&mut range.name);
                self.convert(member, Type::optional(base))?.into()
            }
            _ => member,
        };
        if let Some(process) = member.expr().filter(|_| range.is_plain() && of_processes) {
            return Ok(placed(range.set.contains(process.clone()), span).kind);
        }
        let is_it = self.of_member(&range, Comparison::Equal, member, span)?;
        Ok(self
            .folded((FoldOp::Exists, depth), range, Some(is_it), span)?
            .kind)
    }

    /// `left = right`, of two sets.
    pub(super) fn same_set(
        &mut self,
        mut left: Operand,
        mut right: Operand,
        span: Span,
    ) -> Checked<ExprKind> {
        let (first, second) = (self.to_set(left.clone())?, self.to_set(right.clone())?);
        if !(first.is_plain() && second.is_plain()) {
            let copied = left.parts_mut().into_iter().chain(right.parts_mut());
            self.count_copy(copied.map(|it| &*it), span)?;
            let forth = self.inclusion(left.clone(), right.clone(), span)?;
            return Ok(ExprKind::And(vec![
                forth,
                self.inclusion(right, left, span)?,
            ]));
        }
        let depth = self.depth();
        if let Some((_, operand)) = [(&first, &left), (&second, &right)]
            .iter()
            .find(|it| it.0.member(depth).ty != PROC)
        {
            let error = Diagnostic::error("only sets of processes can be compared", operand.span);
            return Err(error.with_help("write `forall c in S: c in T`"));
        }
        Ok(match (first.set, second.set) {
            (Collection::Whole(left), Collection::Whole(right)) => ExprKind::SameSet(left, right),
            (left, right) => {
                let holds = |set: Collection| set.shifted(depth, 1).contains(sugar::process(depth));
                let same = sugar::compare(Relation::Equal, holds(left), holds(right));
                placed(sugar::forall("q", Domain::Procs, same), span).kind
            }
        })
    }

    /// A comparison of `count(values(…))` that only tells none, one and several apart. Quantifiers
    /// say that without ranking the processes, which would cost the engines their symmetry.
    pub(super) fn few_values(
        &self,
        comparison: Comparison,
        left: &Operand,
        right: &Operand,
        span: Span,
    ) -> Checked<Option<Expr>> {
        let (range, other, is_flipped) = match (&left.counted, &right.counted) {
            (Some(range), _) => (range, right, false),
            (_, Some(range)) => (range, left, true),
            _ => return Ok(None),
        };
        let Meaning::Term(Expr {
            kind: ExprKind::Literal(bound),
            ..
        }) = &*other.meaning
        else {
            return Ok(None);
        };
        let holds = |count: Int| {
            let order = if is_flipped {
                bound.cmp(&count)
            } else {
                count.cmp(bound)
            };
            admits(comparison, order)
        };
        let [none, one, two] = [0, 1, 2].map(|count| holds(count.into()));
        // A count is undefined if any element is, and a quantifier stops early.
        if !range
            .element
            .iter()
            .chain(&range.filter)
            .all(Expr::is_total)
        {
            return Ok(None);
        }
        let many = bound.max(&Int::from(2)).clone();
        if [holds(many.clone()), holds(many + 1)] != [two; 2] || (none == one && one == two) {
            return Ok(None);
        }
        let depth = self.depth();
        let formula = if one == two {
            self.inhabited(range, span)?
        } else {
            let others = range.another(depth);
            let alike = others
                .member(depth + 1)
                .equals(range.member(depth).shifted(depth + 1, 1));
            let all_alike = self.folded((FoldOp::Forall, depth + 1), others, Some(alike), span)?;
            let op = if none == one {
                FoldOp::Forall
            } else {
                FoldOp::Exists
            };
            self.folded((op, depth), Range::clone(range), Some(all_alike), span)?
        };
        let formula = if one { formula } else { formula.negated() };
        Ok(Some(Expr::new(formula.kind, BOOL, span)))
    }
}

fn admits(comparison: Comparison, order: Ordering) -> bool {
    match comparison {
        Comparison::Equal => order.is_eq(),
        Comparison::NotEqual => order.is_ne(),
        Comparison::Less => order.is_lt(),
        Comparison::LessOrEqual => order.is_le(),
        Comparison::Greater => order.is_gt(),
        Comparison::GreaterOrEqual => order.is_ge(),
        Comparison::In | Comparison::NotIn | Comparison::Within => false,
    }
}
