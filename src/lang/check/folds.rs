//! The forms that bind a name to each member of a collection.

use itertools::Itertools;

use super::arithmetic::Ratio;
use super::operand::{BOOL, INT, Operand, PROC};
use super::scope::{Local, Scope, placed};
use crate::lang::sugar::{self, Collection};
use crate::lang::syntax::{self, Extreme, Name, Quantifier, Selection};
use crate::lang::{
    Base, Checked, Diagnostic, Domain, Expr, ExprKind, Fold, FoldOp, Relation, Span, Type,
};

impl<'a> Scope<'a> {
    pub(super) fn set(&mut self, expr: &'a syntax::Expr) -> Checked<Collection> {
        let operand = self.operand(expr)?;
        self.to_set(operand)
    }

    pub(super) fn bind_member(&mut self, name: &'a Name, set: &Collection) {
        let member = match set {
            Collection::Whole(Domain::Inbox) => Local::Message,
            Collection::Certified(kind) => Local::Certified(*kind),
            Collection::Whole(Domain::Certificates(kind)) => {
                Local::Term(Type::plain(Base::Certificate(*kind)))
            }
            _ => Local::Term(PROC),
        };
        self.bind_written(name, member);
    }

    /// A fold over `set` whose name is local `depth`.
    pub(super) fn fold(
        &self,
        (op, name, depth): (FoldOp, &str, usize),
        set: &Collection,
        [filter, body]: [Option<Expr>; 2],
        span: Span,
    ) -> Checked<Fold> {
        let domain = set.domain();
        if matches!(domain, Domain::Certificates(_))
            && !matches!(op, FoldOp::Forall | FoldOp::Exists)
        {
            let message =
                "the certificates that exist can be used only with `forall`, `exists` and `in`";
            return Err(Diagnostic::error(message, span).with_help("there may be infinitely many"));
        }
        let fields = match set {
            Collection::Certified(_) => self.fields.values().copied().collect_vec(),
            _ => Vec::new(),
        };
        let guard = set.guard(op, depth, &self.globals.certificates, &fields);
        let guard = guard.map(|it| self.written_out(it, span)).transpose()?;
        let name = name.to_owned();
        Ok(sugar::guarded(
            Fold {
                op,
                name,
                domain,
                filter,
                body,
            },
            guard,
        ))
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
        let (set, depth) = (self.set(set)?, self.depth());
        let mut formula = self.enclosed(|scope| {
            for name in names {
                scope.bind_member(name, &set);
            }
            scope.formula(body)
        })?;
        for (index, name) in names.iter().enumerate().rev() {
            self.count_copy(set.domain().receiver(), span)?;
            let (binder, set) = ((op, &*name.text, depth + index), set.shifted(depth, index));
            formula = folded(
                self.fold(binder, &set, [None, Some(formula)], span)?,
                BOOL,
                span,
            );
        }
        Ok(formula.into())
    }

    pub(super) fn size(&self, set: Operand, span: Span) -> Checked<Operand> {
        let binder = (FoldOp::Count, "_", self.depth());
        let fold = self.fold(binder, &self.to_set(set)?, [None, None], span)?;
        Ok(folded(fold, INT, span).into())
    }

    pub(super) fn count(&mut self, selection: &'a Selection, span: Span) -> Checked<Operand> {
        let set = self.set(&selection.domain)?;
        let filter = self.enclosed(|scope| {
            scope.bind_member(&selection.name, &set);
            scope.optional_formula(&selection.filter)
        })?;
        let binder = (FoldOp::Count, &*selection.name.text, self.depth());
        Ok(folded(self.fold(binder, &set, [filter, None], span)?, INT, span).into())
    }

    pub(super) fn aggregate(
        &mut self,
        extreme: Option<Extreme>,
        body: &'a syntax::Expr,
        selection: &'a Selection,
        span: Span,
    ) -> Checked<Operand> {
        let op = match extreme {
            Some(Extreme::Min) => FoldOp::Min,
            Some(Extreme::Max) => FoldOp::Max,
            None => FoldOp::MostFrequent,
        };
        let set = self.set(&selection.domain)?;
        let (body, filter) = self.enclosed(|scope| {
            scope.bind_member(&selection.name, &set);
            Ok((
                scope.operand(body)?,
                scope.optional_formula(&selection.filter)?,
            ))
        })?;
        let Ratio {
            numerator,
            denominator,
        } = self.to_ordered(body)?;
        let (binder, ty) = ((op, &*selection.name.text, self.depth()), numerator.ty);
        let fold = self.fold(binder, &set, [filter, Some(numerator)], span)?;
        let result = Ratio {
            numerator: folded(fold, ty, span),
            denominator,
        };
        Ok(result.into_operand(span))
    }

    /// `member in set`.
    pub(super) fn membership(
        &self,
        member: Operand,
        set: Operand,
        span: Span,
    ) -> Checked<ExprKind> {
        let (set, depth) = (self.to_set(set)?, self.depth());
        let (kind, other) = match set {
            Collection::Certified(kind) => (kind, ExprKind::Certify(depth)),
            Collection::Whole(Domain::Certificates(kind)) => (kind, ExprKind::Local(depth)),
            _ => return Ok(placed(set.contains(self.convert(member, PROC)?), span).kind),
        };
        let optional = Type::optional(Base::Certificate(kind));
        let other = Operand::term(other, Type::plain(optional.base), span);
        let member = self.convert(member, optional)?.shifted(depth, 1);
        let is_it = sugar::compare(Relation::Equal, self.convert(other, optional)?, member);
        let parts = [None, Some(placed(is_it, span))];
        let fold = self.fold((FoldOp::Exists, "c", depth), &set, parts, span)?;
        Ok(ExprKind::Fold(Box::new(fold)))
    }

    /// `left = right`, of two sets.
    pub(super) fn same_set(&self, left: Operand, right: Operand, span: Span) -> Checked<ExprKind> {
        let of_processes = |operand: Operand| match self.to_set(operand.clone())? {
            Collection::Certified(_) | Collection::Whole(Domain::Certificates(_)) => Err(
                Diagnostic::error("only sets of processes can be compared", operand.span),
            ),
            set => Ok(set),
        };
        let depth = self.depth();
        Ok(match (of_processes(left)?, of_processes(right)?) {
            (Collection::Whole(left), Collection::Whole(right)) => ExprKind::SameSet(left, right),
            (left, right) => {
                let holds = |set: Collection| set.shifted(depth, 1).contains(sugar::process(depth));
                let same = sugar::compare(Relation::Equal, holds(left), holds(right));
                placed(sugar::forall("q", Domain::Procs, same), span).kind
            }
        })
    }
}

fn folded(fold: Fold, ty: Type, span: Span) -> Expr {
    Expr::new(ExprKind::Fold(Box::new(fold)), ty, span)
}
