//! A file as it was written, with names unresolved and sugar kept.

use dashu_int::IBig;
use rustc_hash::FxHashSet;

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
    /// The words in what could not be parsed. Any of them may have been declared there.
    pub skipped_words: FxHashSet<String>,
    pub skips_declarations: bool,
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
    /// Its name, its parameters and its body.
    Def(Name, Vec<Name>, Expr),
    Round(Name, Option<SendRule>, Vec<Stmt>),
    Assume(Expr),
    /// `assume initially F`.
    Initially(Expr),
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
    Halt,
}

#[derive(Debug)]
pub(crate) enum Guard {
    Condition(Expr),
    /// `some m in inbox where c maximising k`, with its keys in order.
    Some(Selection, Vec<(Extreme, Expr)>),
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
    /// `synchronous(r)` or `consistent(r)`.
    OfRound(Name, Name),
    /// A `def`, `Polka(inbox)`, or a function such as `ceil`, whose name a file may take for itself.
    Call(Name, Vec<Expr>),
    /// `⌈e⌉` for `Max`, `⌊e⌋` for `Min`.
    Rounded(Extreme, Expr),
    /// `values(e for a in D where F)`.
    Values(Expr, Selection),
    /// `{a in D where F}`.
    Subset(Selection),
    /// `S ∩ T` for `In`, `S \ T` for `NotIn`.
    Restricted(Comparison, Expr, Expr),
    AnyValue,
    /// It could not be parsed, and there is an error that says so.
    Invalid,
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
    /// `⊆`.
    Within,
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
        let (kind, height) = (Box::new(kind), 0);
        let mut expr = Self { kind, span, height };
        let heights = expr.children().into_iter();
        let heights = heights.map(|(bound, child)| bound.len().max(1) + child.height);
        expr.height = heights.max().unwrap_or(1);
        expr
    }

    pub(super) fn name(name: Name) -> Self {
        Self::new(ExprKind::Name(name.text), name.span)
    }

    /// The expressions right within it, each with the names that this one binds there.
    pub fn children(&self) -> Vec<(&[Name], &Expr)> {
        use ExprKind as K;
        let free = match &*self.kind {
            K::Number(_) | K::Name(_) | K::OfRound(..) | K::AnyValue | K::Invalid => Vec::new(),
            K::Field(one, _)
            | K::Not(one)
            | K::Negate(one)
            | K::Size(one)
            | K::HeardOf { receiver: one, .. }
            | K::Suspected(one)
            | K::Rounded(_, one)
            | K::Rank(one) => vec![one],
            K::If(condition, then, otherwise) => vec![condition, then, otherwise],
            K::And(all) | K::Or(all) | K::Sum(all) | K::Call(_, all) => all.iter().collect(),
            K::Implies(left, right)
            | K::Product(_, left, right)
            | K::Extreme(_, left, right)
            | K::Restricted(_, left, right) => vec![left, right],
            K::Chain(first, links) => {
                let others = links.iter().map(|(_, it)| it);
                [first].into_iter().chain(others).collect()
            }
            K::Quantified(_, names, domain, body) => return vec![(&[], domain), (names, body)],
            K::Count(selection) | K::Subset(selection) => return selection.with(None),
            K::Aggregate(_, body, selection) | K::Values(body, selection) => {
                return selection.with(Some(body));
            }
        };
        free.into_iter().map(|it| (&[][..], it)).collect()
    }

    /// Each use of a name that it does not bind itself, and whether it is a call.
    pub fn free_names(&self) -> Vec<(&str, Span, bool)> {
        let mut found = match &*self.kind {
            ExprKind::Name(name) => vec![(name.as_str(), self.span, false)],
            ExprKind::Call(name, _) => vec![(name.text.as_str(), name.span, true)],
            _ => Vec::new(),
        };
        for (bound, child) in self.children() {
            let names = child.free_names().into_iter();
            found.extend(names.filter(|it| it.2 || bound.iter().all(|name| name.text != it.0)));
        }
        found
    }
}

impl Selection {
    fn with<'e>(&'e self, body: Option<&'e Expr>) -> Vec<(&'e [Name], &'e Expr)> {
        let bound = std::slice::from_ref(&self.name);
        let inner = self.filter.iter().chain(body).map(|it| (bound, it));
        [(&[][..], &self.domain)].into_iter().chain(inner).collect()
    }
}

/// Whether the statements use this name without binding it.
pub(crate) fn mentions(block: &[Stmt], name: &str) -> bool {
    let uses = |expr: &Expr| expr.free_names().iter().any(|it| it.0 == name && !it.2);
    for statement in block {
        let is_used = match &statement.kind {
            StmtKind::Let(bound, value) if bound.text == name => return uses(value),
            StmtKind::Assign(_, expr)
            | StmtKind::Let(_, expr)
            | StmtKind::Decide(expr)
            | StmtKind::Wait(expr) => uses(expr),
            StmtKind::If(Guard::Condition(condition), then, otherwise) => {
                uses(condition) || mentions(then, name) || mentions(otherwise, name)
            }
            StmtKind::If(Guard::Some(selection, keys), then, otherwise) => {
                let mut parts = keys.iter().map(|(_, key)| key).chain(&selection.filter);
                let inside =
                    selection.name.text != name && (parts.any(uses) || mentions(then, name));
                inside || uses(&selection.domain) || mentions(otherwise, name)
            }
            StmtKind::Either(branches) => branches.iter().any(|it| mentions(it, name)),
            StmtKind::Halt => false,
        };
        if is_used {
            return true;
        }
    }
    false
}
