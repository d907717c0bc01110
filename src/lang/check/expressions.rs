//! The walk over an expression, and the forms that bind names.

use super::arithmetic::Ratio;
use super::operand::{BOOL, INT, Meaning, Operand, PROC};
use super::scope::{Local, Place, Scope};
use crate::lang::syntax::{self, Comparison, Extreme, Name, Quantifier, Selection};
use crate::lang::{Checked, Diagnostic, Domain, Expr, ExprKind, Fold, FoldOp, Span, Type};

impl<'a> Scope<'a> {
    pub(super) fn typed(&mut self, expr: &'a syntax::Expr, ty: Type) -> Checked<Expr> {
        let operand = self.operand(expr)?;
        self.convert(operand, ty)
    }

    pub(super) fn formula(&mut self, expr: &'a syntax::Expr) -> Checked<Expr> {
        self.typed(expr, BOOL)
    }

    pub(super) fn optional_formula(
        &mut self,
        expr: &'a Option<syntax::Expr>,
    ) -> Checked<Option<Expr>> {
        expr.as_ref().map(|expr| self.formula(expr)).transpose()
    }

    pub(super) fn operand(&mut self, expr: &'a syntax::Expr) -> Checked<Operand> {
        use syntax::ExprKind as K;
        self.count_written_node();
        let span = expr.span;
        match &*expr.kind {
            K::Number(number) => Ok(Operand::term(ExprKind::Literal(number.clone()), INT, span)),
            K::Name(name) => self.name(name, span),
            K::Field(owner, field) => self.unary(owner, |s, owner| s.field(owner, field, span)),
            K::Not(inner) => self.unary(inner, |s, inner| {
                let inner = Box::new(s.convert(inner, BOOL)?);
                Ok(Operand::term(ExprKind::Not(inner), BOOL, span))
            }),
            K::Negate(inner) => self.unary(inner, |s, inner| s.negate(inner, span)),
            K::And(all) => self.junction(all, ExprKind::And, span),
            K::Or(all) => self.junction(all, ExprKind::Or, span),
            K::Implies(left, right) => self.binary(left, right, |s, left, right| {
                let (left, right) = (s.convert(left, BOOL)?, s.convert(right, BOOL)?);
                let kind = ExprKind::Implies(Box::new(left), Box::new(right));
                Ok(Operand::term(kind, BOOL, span))
            }),
            K::Chain(first, links) => self.comparisons(first, links, span),
            K::Sum(terms) => self.operands(terms).and_then(|terms| self.sum(terms, span)),
            K::Product(operator, left, right) => {
                self.binary(left, right, |s, l, r| s.product(*operator, l, r, span))
            }
            K::Extreme(extreme, left, right) => {
                self.binary(left, right, |s, l, r| s.extreme(*extreme, l, r, span))
            }
            K::Quantified(quantifier, names, domain, body) => {
                self.quantified(*quantifier, names, domain, body, span)
            }
            K::Size(domain) => self.unary(domain, |s, domain| {
                let size = fold(FoldOp::Count, "_", s.to_set(domain)?, None, None);
                Ok(Operand::term(size, INT, span))
            }),
            K::Count(selection) => self.count(selection, span),
            K::Aggregate(extreme, body, selection) => {
                self.aggregate(*extreme, body, selection, span)
            }
            K::HeardOf {
                intact,
                round,
                receiver,
            } => self.heard_of(*intact, round, receiver, span),
            K::Suspected(process) => self.suspected(process, span),
        }
    }

    fn unary(
        &mut self,
        inner: &'a syntax::Expr,
        build: impl FnOnce(&Self, Operand) -> Checked<Operand>,
    ) -> Checked<Operand> {
        let inner = self.operand(inner)?;
        build(self, inner)
    }

    fn binary(
        &mut self,
        left: &'a syntax::Expr,
        right: &'a syntax::Expr,
        build: impl FnOnce(&Self, Operand, Operand) -> Checked<Operand>,
    ) -> Checked<Operand> {
        let (left, right) = (self.operand(left)?, self.operand(right)?);
        build(self, left, right)
    }

    fn operands(&mut self, all: &'a [syntax::Expr]) -> Checked<Vec<Operand>> {
        let mut operands = Vec::with_capacity(all.len());
        for expr in all {
            operands.push(self.operand(expr)?);
        }
        Ok(operands)
    }

    fn junction(
        &mut self,
        all: &'a [syntax::Expr],
        join: fn(Vec<Expr>) -> ExprKind,
        span: Span,
    ) -> Checked<Operand> {
        let operands = self.operands(all)?.into_iter();
        let formulas = operands.map(|operand| self.convert(operand, BOOL));
        Ok(Operand::term(
            join(formulas.collect::<Checked<_>>()?),
            BOOL,
            span,
        ))
    }

    fn comparisons(
        &mut self,
        first: &'a syntax::Expr,
        links: &'a [(Comparison, syntax::Expr)],
        span: Span,
    ) -> Checked<Operand> {
        let first = self.operand(first)?;
        let mut checked = Vec::with_capacity(links.len());
        for (comparison, right) in links {
            checked.push((*comparison, self.operand(right)?));
        }
        self.chain(first, checked, span)
    }

    fn set(&mut self, expr: &'a syntax::Expr) -> Checked<Domain> {
        let operand = self.operand(expr)?;
        self.to_set(operand)
    }

    fn bind_member(&mut self, name: &'a Name, domain: &Domain) {
        let member = match domain {
            Domain::Inbox => Local::Message,
            _ => Local::Term(PROC),
        };
        self.bind_written(name, member);
    }

    fn quantified(
        &mut self,
        quantifier: Quantifier,
        names: &'a [Name],
        domain: &'a syntax::Expr,
        body: &'a syntax::Expr,
        span: Span,
    ) -> Checked<Operand> {
        let op = match quantifier {
            Quantifier::Forall => FoldOp::Forall,
            Quantifier::Exists => FoldOp::Exists,
        };
        // A domain binds no names, so it means the same under each of the binders.
        let domain = self.set(domain)?;
        let mut formula = self.enclosed(|scope| {
            for name in names {
                scope.bind_member(name, &domain);
            }
            scope.formula(body)
        })?;
        for name in names.iter().rev() {
            self.count_copy(domain.receiver(), span)?;
            let kind = fold(op, &name.text, domain.clone(), None, Some(formula));
            formula = Expr::new(kind, BOOL, span);
        }
        Ok(formula.into())
    }

    fn count(&mut self, selection: &'a Selection, span: Span) -> Checked<Operand> {
        let domain = self.set(&selection.domain)?;
        let filter = self.enclosed(|scope| {
            scope.bind_member(&selection.name, &domain);
            scope.optional_formula(&selection.filter)
        })?;
        let kind = fold(FoldOp::Count, &selection.name.text, domain, filter, None);
        Ok(Operand::term(kind, INT, span))
    }

    fn aggregate(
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
        let domain = self.set(&selection.domain)?;
        let (body, filter) = self.enclosed(|scope| {
            scope.bind_member(&selection.name, &domain);
            Ok((
                scope.operand(body)?,
                scope.optional_formula(&selection.filter)?,
            ))
        })?;
        let Ratio {
            numerator,
            denominator,
        } = self.to_ordered(body)?;
        let ty = numerator.ty;
        let kind = fold(op, &selection.name.text, domain, filter, Some(numerator));
        let result = Ratio {
            numerator: Expr::new(kind, ty, span),
            denominator,
        };
        Ok(result.into_operand(span))
    }

    fn heard_of(
        &mut self,
        intact: bool,
        round: &Name,
        receiver: &'a syntax::Expr,
        span: Span,
    ) -> Checked<Operand> {
        if self.place != Place::Environment {
            return Err(self.out_of_place(if intact { "SHO" } else { "HO" }, span));
        }
        let rounds = &self.globals.rounds;
        let Some(round) = rounds.iter().position(|&name| name == round.text) else {
            let message = format!("there is no round `{}`", round.text);
            return Err(Diagnostic::error(message, round.span)
                .with_help(format!("the rounds are `{}`", rounds.join("`, `")))
                .suggesting(&round.text, rounds.iter().copied()));
        };
        let set = if intact && self.globals.corruptible {
            Domain::Intact
        } else {
            Domain::Heard
        };
        let receiver = Box::new(self.typed(receiver, PROC)?);
        Ok(Operand::new(Meaning::Set(set(round, receiver)), span))
    }

    fn suspected(&mut self, process: &'a syntax::Expr, span: Span) -> Checked<Operand> {
        if self.place != Place::Wait {
            let message = "`suspected` can be used only in the condition of a `wait`";
            return Err(Diagnostic::error(message, span));
        }
        let site = self.next_site();
        let process = Box::new(self.typed(process, PROC)?);
        Ok(Operand::term(
            ExprKind::Suspected(site, process),
            BOOL,
            span,
        ))
    }
}

fn fold(
    op: FoldOp,
    name: &str,
    domain: Domain,
    filter: Option<Expr>,
    body: Option<Expr>,
) -> ExprKind {
    ExprKind::Fold(Box::new(Fold {
        op,
        name: name.to_owned(),
        domain,
        filter,
        body,
    }))
}
