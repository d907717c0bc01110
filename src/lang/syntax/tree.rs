//! A file as it was written, with names unresolved and sugar kept.

use dashu_int::IBig;

use crate::lang::Span;

#[derive(Clone, Debug, Default)]
pub(crate) struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug, Default)]
pub(crate) struct File {
    pub name: Name,
    pub declarations: Vec<Declaration>,
}

#[derive(Debug)]
pub(crate) struct Declaration {
    /// The word that starts it.
    pub keyword: Name,
    pub kind: DeclarationKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum DeclarationKind {
    Params(Vec<Name>, Option<Expr>),
    Inputs(IBig, IBig),
    Coordinator(Coordinator),
    Corruptible,
    /// Each bound, with `crash` or `byzantine`.
    Faults(Vec<(Expr, Name)>),
    Claims(Vec<Name>),
    /// Its name, its round and its condition.
    Certificate(Name, Name, Expr),
    Enum(Name, Vec<Name>),
    Var(Name, TypeName, Expr),
    Round(Name, Option<SendRule>, Vec<Stmt>),
    Assume(Expr),
    Property(Name, Expr),
    Termination(Vec<(Timing, Expr)>),
    Proof(Vec<Hint>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coordinator {
    Any,
    Shared,
    Rotating,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Timing {
    Eventually,
    Next,
    Later,
}

#[derive(Debug)]
pub(crate) struct TypeName {
    pub base: Name,
    pub optional: bool,
}

#[derive(Debug)]
pub(crate) enum Hint {
    Invariant(Expr),
    Locked(Name, Expr),
    Between(Expr),
}

#[derive(Debug)]
pub(crate) struct SendRule {
    pub fields: Vec<(Name, Expr)>,
    /// `None` for `all`.
    pub target: Option<Expr>,
    pub when: Option<Expr>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum StmtKind {
    Assign(Name, Expr),
    Let(Name, Expr),
    If(Guard, Vec<Stmt>, Vec<Stmt>),
    Either(Vec<Vec<Stmt>>),
    Decide(Expr),
    Wait(Expr),
}

#[derive(Debug)]
pub(crate) enum Guard {
    Condition(Expr),
    /// `some m in inbox where c`, or with a call such as `Polka(inbox)` in the place of `inbox`.
    SomeMessage(Name, Option<Expr>, Option<Expr>),
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub kind: Box<ExprKind>,
    /// With the brackets around it, if there are any.
    pub span: Span,
    /// The longest path down to a leaf.
    pub(super) height: usize,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Number(IBig),
    Name(String),
    Field(Expr, Name),
    Not(Expr),
    Negate(Expr),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Implies(Expr, Expr),
    /// `a < b <= c`.
    Chain(Expr, Vec<(Comparison, Expr)>),
    /// A term that is subtracted stands here as a `Negate`.
    Sum(Vec<Expr>),
    Product(Multiplication, Expr, Expr),
    /// `min(a, b)` or `max(a, b)`.
    Extreme(Extreme, Expr, Expr),
    Quantified(Quantifier, Vec<Name>, Expr, Expr),
    /// `count(D)`.
    Size(Expr),
    Count(Selection),
    /// `min(e for a in D where F)`; without an [`Extreme`], `most_frequent`.
    Aggregate(Option<Extreme>, Expr, Selection),
    /// `HO(round, receiver)`, or `SHO` if `intact`.
    HeardOf {
        intact: bool,
        round: Name,
        receiver: Expr,
    },
    Suspected(Expr),
    If(Expr, Expr, Expr),
    Rank(Expr),
    /// A word applied to a word: `synchronous(r)`, `consistent(r)` or `Polka(inbox)`.
    Call(Name, Name),
}

/// `a in D where F`.
#[derive(Debug)]
pub(crate) struct Selection {
    pub name: Name,
    pub domain: Expr,
    pub filter: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Multiplication {
    Times,
    /// `/`.
    Over,
    Div,
    Mod,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extreme {
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantifier {
    Forall,
    Exists,
}

impl Expr {
    pub(super) fn new(kind: ExprKind, span: Span) -> Self {
        use ExprKind as K;
        let tallest = |all: &[Expr]| all.iter().map(|e| e.height).max().unwrap_or(0);
        let below = match &kind {
            K::Number(_) | K::Name(_) | K::Call(..) => 0,
            K::Field(one, _)
            | K::Not(one)
            | K::Negate(one)
            | K::Size(one)
            | K::HeardOf { receiver: one, .. }
            | K::Suspected(one)
            | K::Rank(one) => one.height,
            K::If(condition, then, otherwise) => {
                condition.height.max(then.height).max(otherwise.height)
            }
            K::And(all) | K::Or(all) | K::Sum(all) => tallest(all),
            K::Implies(left, right) | K::Product(_, left, right) | K::Extreme(_, left, right) => {
                left.height.max(right.height)
            }
            K::Chain(first, links) => links
                .iter()
                .fold(first.height, |most, (_, e)| most.max(e.height)),
            K::Quantified(_, names, domain, body) => {
                names.len() - 1 + domain.height.max(body.height)
            }
            K::Count(selection) => selection.height(),
            K::Aggregate(_, body, selection) => body.height.max(selection.height()),
        };
        Self {
            kind: Box::new(kind),
            span,
            height: below + 1,
        }
    }

    pub(super) fn name(name: Name) -> Self {
        Self::new(ExprKind::Name(name.text), name.span)
    }
}

impl Selection {
    fn height(&self) -> usize {
        let filter = self.filter.as_ref().map_or(0, |filter| filter.height);
        filter.max(self.domain.height)
    }
}
