//! The walk over an expression.

use super::arithmetic::Ratio;
use super::operand::{BOOL, INT, Meaning, Operand, PROC};
use super::scope::{Place, Scope};
use crate::lang::syntax::{self, Comparison};
use crate::lang::{Base, Checked, Diagnostic, Expr, ExprKind, Span, Type};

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
        self.count_written_node();
        self.count_expansion(expr)?;
        self.nesting += 1;
        let operand = self.form(expr);
        self.nesting -= 1;
        operand
    }

    fn form(&mut self, expr: &'a syntax::Expr) -> Checked<Operand> {
        use syntax::ExprKind as K;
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
                let product = self.binary(left, right, |s, l, r| s.product(*operator, l, r, span));
                product.map_err(|error| self.product_remedy(error, expr))
            }
            K::Extreme(extreme, left, right) => {
                self.binary(left, right, |s, l, r| s.extreme(*extreme, l, r, span))
            }
            K::Quantified(quantifier, names, domain, body) => {
                self.quantified(*quantifier, names, domain, body, span)
            }
            K::Size(set) => self.size(set, span),
            K::Count(selection) => self.count(selection, span),
            K::Aggregate(extreme, body, selection) => {
                self.aggregate(*extreme, body, selection, span)
            }
            K::HeardOf {
                intact,
                round,
                receiver,
            } => self.heard_of(*intact, round, receiver, span),
            K::If(condition, then, otherwise) => {
                self.conditional([condition, then, otherwise], span)
            }
            K::Rank(process) => self.unary(process, |s, process| {
                let process = Box::new(s.convert(process, PROC)?);
                Ok(Operand::term(ExprKind::Rank(process), INT, span))
            }),
            K::OfRound(function, round) => match function.text.as_str() {
                "synchronous" => self.synchronous(Some(round), span),
                _ => self.consistent(round, span),
            },
            K::Call(function, arguments) => self.call(function, arguments, span),
            K::Rounded(direction, inner) => {
                self.unary(inner, |s, inner| s.rounded(*direction, inner, span))
            }
            K::Values(element, selection) => self.comprehension(Some(element), selection, span),
            K::Subset(selection) => self.comprehension(None, selection, span),
            K::Restricted(relation, left, right) => self.restricted(*relation, left, right, span),
            K::AnyValue => Err(self.misplaced_any(span)),
            K::Invalid => Err(Diagnostic::follow_on()),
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

    fn conditional(
        &mut self,
        [condition, then, otherwise]: [&'a syntax::Expr; 3],
        span: Span,
    ) -> Checked<Operand> {
        let condition = Box::new(self.formula(condition)?);
        let choice = |then, otherwise| ExprKind::If(condition, Box::new(then), Box::new(otherwise));
        let (then, otherwise) = (self.operand(then)?, self.operand(otherwise)?);
        let is_optional = |side: &Operand| side.expr().is_none_or(|expr| expr.ty.optional);
        let ty = match (&*then.meaning, &*otherwise.meaning) {
            (Meaning::Fraction(..), _) | (_, Meaning::Fraction(..)) => {
                let (then, otherwise, denominator) = self.aligned(then, otherwise)?;
                let numerator = Expr::new(choice(then, otherwise), INT, span);
                return Ok(Ratio {
                    numerator,
                    denominator,
                }
                .into_operand(span));
            }
            (Meaning::Term(_), _) | (Meaning::None, Meaning::Term(_)) => Type {
                base: (then.settled_type().or(otherwise.settled_type()))
                    .map_or(Base::Int, |ty| ty.base),
                optional: is_optional(&then) || is_optional(&otherwise),
            },
            _ => self.settle(then.clone())?.ty,
        };
        let kind = choice(self.convert(then, ty)?, self.convert(otherwise, ty)?);
        Ok(Operand::term(kind, ty, span))
    }

    fn suspected(&mut self, process: &'a syntax::Expr, span: Span) -> Checked<Operand> {
        if self.place != Place::Wait {
            let message = "`suspected` can be used only in the condition of a `wait`";
            return Err(Diagnostic::error(message, span)
                .with_help("write `wait coord in inbox or suspected(coord)`"));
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
