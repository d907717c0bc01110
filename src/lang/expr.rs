//! Typed expressions. The checker has removed all sugar: chains, `/`, `!=`, `not in`,
//! several binders in one quantifier, implicit conversions, and the forms in `sugar.rs`.

use std::hash::{Hash, Hasher};

use crate::lang::Span;

/// An unbounded integer.
pub(crate) type Int = dashu_int::IBig;

/// Numbers a round's `if some`, `either`, `any value` and `suspected` from 0, in source order.
pub(crate) type Site = usize;

/// A bound name may hide these, but a declaration may not.
pub(crate) const BUILT_IN_NAMES: [&str; 8] = [
    "n", "phase", "self", "coord", "input", "decision", "inbox", "procs",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Base {
    Bool,
    Int,
    Value,
    Proc,
    /// An index into `Algorithm::enums`.
    Enum(usize),
    /// An index into `Algorithm::certificates`. Two are equal if their phases and fields are.
    Certificate(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Type {
    pub base: Base,
    pub optional: bool,
}

impl Type {
    pub const fn plain(base: Base) -> Self {
        Self {
            base,
            optional: false,
        }
    }

    pub const fn optional(base: Base) -> Self {
        Self {
            base,
            optional: true,
        }
    }
}

/// Equality and hashing ignore spans and the names that folds bind.
#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

/// A part of one process's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    Var(usize),
    Input,
    Decision,
    Blocked,
    Coord,
    /// It is faulty in either way. This and `Byzantine` are fixed for a run, and assumptions and
    /// good phases may read them too. A round reads neither these nor `Crashed`.
    Faulty,
    Byzantine,
    Crashed,
}

/// A part of a certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Phase,
    /// An index into the fields of its round's message.
    Field(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ExprKind {
    Bool(bool),
    /// Of type `int` or `value`.
    Literal(Int),
    /// An index into the constants of the expression's enumeration.
    Constant(usize),
    None,
    N,
    Param(usize),
    Phase,
    /// `self`.
    Me,
    /// The running process's own state.
    Own(Slot),
    /// `p.x`.
    Of(Box<Expr>, Slot),
    /// A bound name, by its position among those in scope: the outermost is 0.
    /// A message is a local of type `proc` that holds its sender, so this is also `m.from`.
    Local(usize),
    /// A field of the message that a local holds.
    Field {
        message: usize,
        field: usize,
    },
    /// A `T` as a `T?`.
    Wrap(Box<Expr>),
    /// A `T?` as a `T`: undefined on `none`.
    Unwrap(Box<Expr>),
    Not(Box<Expr>),
    /// Left to right, stopping early.
    And(Vec<Expr>),
    /// Left to right, stopping early.
    Or(Vec<Expr>),
    /// Stops early.
    Implies(Box<Expr>, Box<Expr>),
    /// Both sides have the same type; only `Equal` takes other types than `int` and `value`.
    Compare(Relation, Box<Expr>, Box<Expr>),
    Sum(Vec<Expr>),
    Scale(Int, Box<Expr>),
    /// Rounds down; the divisor is positive.
    Div(Box<Expr>, Int),
    /// Never negative; the divisor is positive.
    Mod(Box<Expr>, Int),
    Min(Box<Expr>, Box<Expr>),
    Max(Box<Expr>, Box<Expr>),
    Member(Box<Expr>, Domain),
    SameSet(Domain, Domain),
    /// Binds the next local in `filter` and `body`. It never stops early: `filter` must be
    /// defined on the whole domain, and `body` on all that pass it.
    Fold(Box<Fold>),
    /// Answers afresh for each binding of the folds around it.
    Suspected(Site, Box<Expr>),
    /// `if c then a else b`, of any type. Only the chosen side is evaluated.
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// A process's number, from 1 to n.
    Rank(Box<Expr>),
    /// All that run this round get the same inbox. The checker lets it stand only where its truth
    /// helps an assumption or a good phase to hold.
    Consistent(usize),
    /// The certificate of this phase with the fields of the message that a local holds. The checker
    /// guards it with a count of the messages that have the same fields.
    Certify(usize),
    /// `c.phase` or `c.x`.
    Content(Box<Expr>, Part),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Relation {
    Equal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// A set of processes, or of certificates. The inbox counts as the set of its senders.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Domain {
    Inbox,
    Procs,
    /// `HO(round, receiver)`.
    Heard(usize, Box<Expr>),
    /// `SHO(round, receiver)`. Unless messages are corruptible, the checker makes it `Heard`.
    Intact(usize, Box<Expr>),
    /// The certificates of one kind that exist. Only `Forall` and `Exists` range over them.
    Certificates(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Fold {
    pub op: FoldOp,
    pub name: String,
    pub domain: Domain,
    /// Never given to `Forall` and `Exists`.
    pub filter: Option<Expr>,
    /// Given to all but `Count`. For the aggregates it is an `int` or a `value`.
    pub body: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FoldOp {
    Forall,
    Exists,
    Count,
    Min,
    Max,
    MostFrequent,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty && self.kind == other.kind
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.ty, &self.kind).hash(state);
    }
}

impl Fold {
    fn without_name(&self) -> (FoldOp, &Domain, &Option<Expr>, &Option<Expr>) {
        (self.op, &self.domain, &self.filter, &self.body)
    }
}

impl PartialEq for Fold {
    fn eq(&self, other: &Self) -> bool {
        self.without_name() == other.without_name()
    }
}

impl Eq for Fold {}

impl Hash for Fold {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.without_name().hash(state);
    }
}

impl Domain {
    pub fn receiver(&self) -> Option<&Expr> {
        match self {
            Self::Inbox | Self::Procs | Self::Certificates(_) => None,
            Self::Heard(_, receiver) | Self::Intact(_, receiver) => Some(receiver),
        }
    }
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Self {
        Self { kind, ty, span }
    }

    pub fn negated(self) -> Self {
        let span = self.span;
        Self::new(ExprKind::Not(Box::new(self)), Type::plain(Base::Bool), span)
    }

    pub fn children(&self) -> Vec<&Expr> {
        use ExprKind as K;
        match &self.kind {
            K::Bool(_)
            | K::Literal(_)
            | K::Constant(_)
            | K::None
            | K::N
            | K::Param(_)
            | K::Phase
            | K::Me
            | K::Own(_)
            | K::Local(_)
            | K::Field { .. }
            | K::Consistent(_)
            | K::Certify(_) => Vec::new(),
            K::Of(one, _)
            | K::Wrap(one)
            | K::Unwrap(one)
            | K::Not(one)
            | K::Scale(_, one)
            | K::Div(one, _)
            | K::Mod(one, _)
            | K::Suspected(_, one)
            | K::Rank(one)
            | K::Content(one, _) => vec![one],
            K::If(condition, then, otherwise) => vec![condition, then, otherwise],
            K::And(all) | K::Or(all) | K::Sum(all) => all.iter().collect(),
            K::Implies(left, right)
            | K::Compare(_, left, right)
            | K::Min(left, right)
            | K::Max(left, right) => {
                vec![left, right]
            }
            K::Member(process, domain) => {
                [&**process].into_iter().chain(domain.receiver()).collect()
            }
            K::SameSet(left, right) => left
                .receiver()
                .into_iter()
                .chain(right.receiver())
                .collect(),
            K::Fold(fold) => {
                let parts = [
                    fold.domain.receiver(),
                    fold.filter.as_ref(),
                    fold.body.as_ref(),
                ];
                parts.into_iter().flatten().collect()
            }
        }
    }

    /// This expression and all within it, parents first.
    pub fn descendants(&self) -> Vec<&Expr> {
        let mut found = Vec::new();
        let mut pending = vec![self];
        while let Some(expr) = pending.pop() {
            found.push(expr);
            pending.extend(expr.children().into_iter().rev());
        }
        found
    }
}
