//! What an expression stands for before its use is known, and the conversions to each use.

use super::range::Range;
use super::scope::Scope;
use crate::lang::syntax::NO_SET_VARIABLES;
use crate::lang::{Base, Checked, Diagnostic, Expr, ExprKind, Int, Span, Type};

pub(super) const BOOL: Type = Type::plain(Base::Bool);
pub(super) const INT: Type = Type::plain(Base::Int);
pub(super) const VALUE: Type = Type::plain(Base::Value);
pub(super) const PROC: Type = Type::plain(Base::Proc);

/// Boxed, to keep the frames of the recursive checker small.
#[derive(Clone, Debug)]
pub(super) struct Operand {
    pub meaning: Box<Meaning>,
    pub span: Span,
    /// The values that it counts, if it is `count(values(…))`.
    pub counted: Option<Box<Range>>,
}

#[derive(Clone, Debug)]
pub(super) enum Meaning {
    Term(Expr),
    /// An `int` over a denominator above 1.
    Fraction(Expr, Int),
    /// `none`, whose type comes from its use.
    None,
    Set(Range),
    /// `∅`.
    Empty,
    /// The position of the local that holds it.
    Message(usize),
}

impl Operand {
    pub fn new(meaning: Meaning, span: Span) -> Self {
        let meaning = Box::new(meaning);
        Self {
            meaning,
            span,
            counted: None,
        }
    }

    pub fn term(kind: ExprKind, ty: Type, span: Span) -> Self {
        Expr::new(kind, ty, span).into()
    }

    /// `None` if it has no type, or is a literal that may yet be an `int` or a `value`.
    pub fn settled_type(&self) -> Option<Type> {
        match &*self.meaning {
            Meaning::Term(expr) if !is_literal(expr) => Some(expr.ty),
            Meaning::Fraction(..) => Some(INT),
            _ => None,
        }
    }

    pub fn is_fraction(&self) -> bool {
        matches!(*self.meaning, Meaning::Fraction(..))
    }

    /// The expression that it is, if it is one.
    pub fn expr(&self) -> Option<&Expr> {
        match &*self.meaning {
            Meaning::Term(expr) | Meaning::Fraction(expr, _) => Some(expr),
            _ => None,
        }
    }

    /// The outermost expressions within it.
    pub fn parts_mut(&mut self) -> Vec<&mut Expr> {
        let counted = self.counted.iter_mut().flat_map(|it| it.parts_mut());
        let own = match &mut *self.meaning {
            Meaning::Term(expr) | Meaning::Fraction(expr, _) => vec![expr],
            Meaning::Set(range) => range.parts_mut(),
            Meaning::None | Meaning::Empty | Meaning::Message(_) => Vec::new(),
        };
        own.into_iter().chain(counted).collect()
    }

    /// The operand as if it were written at `span`.
    pub fn at(mut self, span: Span) -> Self {
        if let Meaning::Term(expr) | Meaning::Fraction(expr, _) = &mut *self.meaning {
            expr.span = span;
        }
        Self { span, ..self }
    }

    /// The operand as it reads under one more binder, where `depth` locals are bound around it.
    pub fn shifted(mut self, depth: usize) -> Self {
        for part in self.parts_mut() {
            part.shift(depth, 1);
        }
        self
    }
}

/// Whether it is a literal or a choice among literals, which may be an `int` or a `value`.
fn is_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(_) | ExprKind::None => expr.ty.base == Base::Int,
        ExprKind::Wrap(inner) => is_literal(inner),
        ExprKind::If(_, then, otherwise) => is_literal(then) && is_literal(otherwise),
        _ => false,
    }
}

fn as_value(mut literal: Expr) -> Expr {
    let convert = |inner: Box<Expr>| Box::new(as_value(*inner));
    literal.ty.base = Base::Value;
    literal.kind = match literal.kind {
        ExprKind::Wrap(inner) => ExprKind::Wrap(convert(inner)),
        ExprKind::If(condition, then, otherwise) => {
            ExprKind::If(condition, convert(then), convert(otherwise))
        }
        other => other,
    };
    literal
}

impl From<Expr> for Operand {
    fn from(expr: Expr) -> Self {
        let span = expr.span;
        Self::new(Meaning::Term(expr), span)
    }
}

impl Scope<'_> {
    /// The operand as an expression of exactly this type.
    pub(super) fn convert(&self, operand: Operand, ty: Type) -> Checked<Expr> {
        let span = operand.span;
        let expr = match *operand.meaning {
            Meaning::None if ty.optional => return Ok(Expr::new(ExprKind::None, ty, span)),
            Meaning::Term(expr) if expr.ty.base == ty.base => expr,
            Meaning::Term(expr) if ty.base == Base::Value && is_literal(&expr) => as_value(expr),
            meaning => return Err(self.wrong_type(&Operand::new(meaning, span), ty)),
        };
        Ok(match (expr.ty.optional, ty.optional) {
            (false, true) => Expr::new(ExprKind::Wrap(Box::new(expr)), ty, span),
            (true, false) => Expr::new(ExprKind::Unwrap(Box::new(expr)), ty, span),
            _ => expr,
        })
    }

    /// The operand as an expression of whatever type it has.
    pub(super) fn settle(&self, operand: Operand) -> Checked<Expr> {
        match *operand.meaning {
            Meaning::Term(expr) => Ok(expr),
            Meaning::None => Err(Diagnostic::error(
                "nothing tells the type of this `none`",
                operand.span,
            )
            .with_help("use a variable of an optional type, as in `var vote: value? := none`")),
            Meaning::Message(_) => {
                Err(self.misused(&operand, "something that a variable can hold"))
            }
            _ => Err(self
                .misused(&operand, "something that a variable can hold")
                .with_help("`def` can name a set or a fraction")),
        }
    }

    pub(super) fn to_set(&self, operand: Operand) -> Checked<Range> {
        match *operand.meaning {
            Meaning::Set(set) => Ok(set),
            _ => Err(self.misused(&operand, "a collection")
                .or_help("the collections are `inbox`, `procs`, `HO(round, p)` and `values(m.x for m in inbox)`")),
        }
    }

    fn wrong_type(&self, operand: &Operand, ty: Type) -> Diagnostic {
        let error = self.misused(operand, &self.globals.type_name(ty));
        let (span, written) = (operand.span, self.globals.written(operand.span));
        match (&*operand.meaning, ty.base) {
            (Meaning::None, base) => {
                let optional = self.globals.type_name(Type::optional(base));
                error.with_help(format!(
                    "only an optional type, such as {optional}, has `none`"
                ))
            }
            (Meaning::Empty, _) => error.with_help(NO_SET_VARIABLES),
            (Meaning::Set(_), Base::Int) => error.correcting(span, format!("count({written})")),
            (Meaning::Set(_), Base::Bool) => {
                error.correcting(span, format!("count({written}) > 0"))
            }
            (Meaning::Set(_), _) => {
                error.with_help("take one member with `if some`, or use `min` or `max`")
            }
            (Meaning::Message(_), base) => {
                let mut fields = self
                    .fields
                    .iter()
                    .filter(|(_, ty)| ty.base == base)
                    .map(|(&name, _)| name);
                match fields.next().or((base == Base::Proc).then_some("from")) {
                    Some(field) => error.correcting(span.after(), format!(".{field}")),
                    None => error,
                }
            }
            (Meaning::Term(expr), Base::Int) if expr.ty.base == Base::Proc => error
                .with_help("the number of a process is its `rank`")
                .correcting(span, format!("rank({written})")),
            (Meaning::Term(expr), Base::Proc) if expr.ty.base == Base::Int => error
                .with_help("a process is `self`, `coord` or `m.from`, and `rank(p)` is its number"),
            (Meaning::Term(_), Base::Bool) => {
                error.with_help("compare it with something, as in `vote != none` or `ts > 0`")
            }
            (Meaning::Term(expr), Base::Int | Base::Value)
                if matches!(expr.ty.base, Base::Int | Base::Value) =>
            {
                error.with_help(
                    "a `value` is copied, compared or written as a literal: \
                     it has no arithmetic and does not mix with an `int`",
                )
            }
            _ => error.or_help("the two sides of `:=`, and of a comparison, have one type"),
        }
    }

    pub(super) fn misused(&self, operand: &Operand, expected: &str) -> Diagnostic {
        let found = self.describe(operand);
        let error = Diagnostic::error(format!("expected {expected}, found {found}"), operand.span);
        match *operand.meaning {
            Meaning::Fraction(..) => error
                .with_help("`/` is exact: outside a comparison, round it with `floor` or `ceil`")
                .correcting(
                    operand.span,
                    format!("floor({})", self.globals.written(operand.span)),
                ),
            Meaning::Message(_) => error.with_help("take one of its fields, or its sender `.from`"),
            _ => error,
        }
    }

    pub(super) fn describe(&self, operand: &Operand) -> String {
        match &*operand.meaning {
            Meaning::Term(expr) => self.globals.type_name(expr.ty),
            Meaning::Fraction(..) => "a fraction".to_owned(),
            Meaning::None => "`none`".to_owned(),
            Meaning::Set(_) | Meaning::Empty => "a set".to_owned(),
            Meaning::Message(_) => "a message".to_owned(),
        }
    }
}
