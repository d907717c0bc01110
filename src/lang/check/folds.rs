//! The forms that bind a name to each member of a collection.

use itertools::Itertools;

use super::arithmetic::Ratio;
use super::operand::{BOOL, INT, Meaning, Operand};
use super::range::{Range, both};
use super::scope::{Local, Scope, placed};
use crate::lang::sugar::{self, Collection};
use crate::lang::syntax::{self, Extreme, Name, Quantifier, Selection};
use crate::lang::{
    Base, Checked, Diagnostic, Domain, Expr, ExprKind, Fold, FoldOp, Relation, Span,
};

impl<'a> Scope<'a> {
    pub(super) fn set(&mut self, expr: &'a syntax::Expr) -> Checked<Range> {
        let operand = self.operand(expr)?;
        self.to_set(operand)
    }

    pub(super) fn bind_member(&mut self, name: &'a Name, range: &Range) {
        let member = match (&range.element, &range.set) {
            (Some(element), _) => {
                self.bind_hidden();
                Local::Alias(element.clone())
            }
            (_, Collection::Whole(Domain::Inbox)) => Local::Message,
            (_, Collection::Certified(kind)) => Local::Certified(*kind),
            _ => Local::Term(range.member(self.depth()).ty),
        };
        self.bind_written(name, member);
    }

    /// The members that pass the selection's condition, and what `body` is of each.
    pub(super) fn select(
        &mut self,
        selection: &'a Selection,
        body: Option<&'a syntax::Expr>,
    ) -> Checked<(Range, Option<Operand>)> {
        let mut range = self.set(&selection.domain)?;
        let (body, filter) = self.enclosed(|scope| {
            scope.bind_member(&selection.name, &range);
            let body = body.map(|it| scope.operand(it)).transpose()?;
            Ok((body, scope.optional_formula(&selection.filter)?))
        })?;
        if range.element.is_none() {
            range.name.clone_from(&selection.name.text);
        }
        Ok((range.narrowed(filter), body))
    }

    /// A fold over `range`, whose member is local `depth`.
    pub(super) fn fold(
        &self,
        (op, depth): (FoldOp, usize),
        range: Range,
        body: Option<Expr>,
        span: Span,
    ) -> Checked<Fold> {
        let domain = range.set.domain();
        if matches!(domain, Domain::Certificates(_))
            && !matches!(op, FoldOp::Forall | FoldOp::Exists)
        {
            let message =
                "the certificates that exist can be used only with `forall`, `exists` and `in`";
            return Err(Diagnostic::error(message, span).with_help("there may be infinitely many"));
        }
        let fields = match range.set {
            Collection::Certified(_) => self.fields.values().copied().collect_vec(),
            _ => Vec::new(),
        };
        let guard = (range.set).guard(op, depth, &self.globals.certificates, &fields);
        let guard = guard.map(|it| self.written_out(it, span)).transpose()?;
        let repeats_matter = matches!(op, FoldOp::Count | FoldOp::MostFrequent);
        let first =
            (repeats_matter && range.element.is_some()).then(|| self.is_first(&range, depth, span));
        let fold = Fold {
            op,
            name: range.name,
            domain,
            filter: None,
            body,
        };
        let fold = sugar::guarded(fold, both(range.filter, first.transpose()?));
        Ok(sugar::guarded(fold, guard))
    }

    /// The same as an expression.
    pub(super) fn folded(
        &self,
        (op, depth): (FoldOp, usize),
        range: Range,
        body: Option<Expr>,
        span: Span,
    ) -> Checked<Expr> {
        let ty = match (op, &body) {
            (FoldOp::Forall | FoldOp::Exists, _) => BOOL,
            (_, body) => body.as_ref().map_or(INT, |it| it.ty),
        };
        let fold = self.fold((op, depth), range, body, span)?;
        Ok(placed(
            Expr::new(ExprKind::Fold(Box::new(fold)), ty, span),
            span,
        ))
    }

    /// No member before local `depth` has its value, so that it may stand for this value.
    fn is_first(&self, range: &Range, depth: usize, span: Span) -> Checked<Expr> {
        let others = range.another(depth);
        let rank = |local| Expr::plain(ExprKind::Rank(Box::new(sugar::process(local))), Base::Int);
        let is_later = sugar::compare(Relation::LessOrEqual, rank(depth), rank(depth + 1));
        let alike = others
            .member(depth + 1)
            .equals(range.member(depth).shifted(depth + 1, 1));
        let formula = self.folded(
            (FoldOp::Forall, depth + 1),
            others,
            Some(alike.implies(is_later)),
            span,
        )?;
        self.written_out(formula, span)
    }

    pub(super) fn quantified(
        &mut self,
        quantifier: Quantifier,
        names: &'a [Name],
        set: &'a syntax::Expr,
        body: &'a syntax::Expr,
        span: Span,
    ) -> Checked<Operand> {
        let op = match quantifier {
            Quantifier::Forall => FoldOp::Forall,
            Quantifier::Exists => FoldOp::Exists,
        };
        let (range, depth) = (self.set(set)?, self.depth());
        let mut ranges = Vec::new();
        let mut formula = self.enclosed(|scope| {
            for (index, name) in names.iter().enumerate() {
                let mut range = range.shifted(depth, index);
                if index > 0 {
                    scope.count_copy(range.parts_mut().into_iter().map(|it| &*it), span)?;
                }
                if range.element.is_none() {
                    range.name.clone_from(&name.text);
                }
                scope.bind_member(name, &range);
                ranges.push(range);
            }
            scope.formula(body)
        })?;
        for (index, range) in ranges.into_iter().enumerate().rev() {
            formula = self.folded((op, depth + index), range, Some(formula), span)?;
        }
        Ok(formula.into())
    }

    pub(super) fn size(&mut self, set: &'a syntax::Expr, span: Span) -> Checked<Operand> {
        let mut range = self.set(set)?;
        if range.is_plain() {
            "_".clone_into(&mut range.name);
        }
        self.tally(range, span)
    }

    pub(super) fn count(&mut self, selection: &'a Selection, span: Span) -> Checked<Operand> {
        let (range, _) = self.select(selection, None)?;
        self.tally(range, span)
    }

    fn tally(&self, range: Range, span: Span) -> Checked<Operand> {
        let counted = range.element.is_some().then(|| Box::new(range.clone()));
        let count = self.folded((FoldOp::Count, self.depth()), range, None, span)?;
        Ok(Operand {
            counted,
            ..count.into()
        })
    }

    pub(super) fn aggregate(
        &mut self,
        extreme: Option<Extreme>,
        body: &'a syntax::Expr,
        selection: &'a Selection,
        span: Span,
    ) -> Checked<Operand> {
        let (range, body) = self.select(selection, Some(body))?;
        let body = body.unwrap_or_else(|| Operand::new(Meaning::None, span));
        self.best(extreme, (range, self.depth()), body, span)
    }

    /// The least, the greatest or else the commonest `body`, where the member is local `depth`.
    pub(super) fn best(
        &self,
        extreme: Option<Extreme>,
        (range, depth): (Range, usize),
        body: Operand,
        span: Span,
    ) -> Checked<Operand> {
        let op = match extreme {
            Some(Extreme::Min) => FoldOp::Min,
            Some(Extreme::Max) => FoldOp::Max,
            None => FoldOp::MostFrequent,
        };
        let Ratio {
            numerator,
            denominator,
        } = self.to_ordered(body)?;
        let numerator = self.folded((op, depth), range, Some(numerator), span)?;
        Ok(Ratio {
            numerator,
            denominator,
        }
        .into_operand(span))
    }
}
