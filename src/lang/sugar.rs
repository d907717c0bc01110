//! The forms that stand for longer ones. The checker writes them out, and the printer knows them
//! again by comparing. In each, `depth` is the number of names that are bound around it.

use super::{Base, Certificate, Domain, Expr, ExprKind, Fold, FoldOp, Relation, Slot, Type};

const BOOL: Type = Type::plain(Base::Bool);
const INT: Type = Type::plain(Base::Int);

/// What a fold may range over in the text.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Collection {
    Whole(Domain),
    Faulty,
    Correct,
    Byzantine,
    /// `Polka(inbox)`, as the messages whose content enough others share.
    Certified(usize),
}

impl Collection {
    pub fn domain(&self) -> Domain {
        match self {
            Self::Whole(domain) => domain.clone(),
            Self::Certified(_) => Domain::Inbox,
            Self::Faulty | Self::Correct | Self::Byzantine => Domain::Procs,
        }
    }

    /// The collection as it reads under `by` more binders.
    pub fn shifted(&self, depth: usize, by: usize) -> Self {
        let moved = |receiver: &Expr| Box::new(receiver.clone().shifted(depth, by));
        match self {
            Self::Whole(Domain::Heard(round, it)) => Self::Whole(Domain::Heard(*round, moved(it))),
            Self::Whole(Domain::Intact(round, it)) => {
                Self::Whole(Domain::Intact(*round, moved(it)))
            }
            other => other.clone(),
        }
    }

    /// `process in self`, for a collection of processes.
    pub fn contains(&self, process: Expr) -> Expr {
        let process = Box::new(process);
        match self {
            Self::Faulty => formula(ExprKind::Of(process, Slot::Faulty)),
            Self::Correct => formula(ExprKind::Of(process, Slot::Faulty)).negated(),
            Self::Byzantine => formula(ExprKind::Of(process, Slot::Byzantine)),
            _ => formula(ExprKind::Member(process, self.domain())),
        }
    }

    /// Which members of the domain the fold that binds local `depth` takes, if not all.
    /// `fields` are the types in the round's message.
    pub fn guard(
        &self,
        op: FoldOp,
        depth: usize,
        certificates: &[Certificate],
        fields: &[Type],
    ) -> Option<Expr> {
        let kind = match self {
            Self::Whole(_) => return None,
            Self::Certified(kind) => *kind,
            _ => return Some(self.contains(process(depth))),
        };
        let alike = fields.iter().enumerate().map(|(field, &ty)| {
            let of = |message| Expr::built(ExprKind::Field { message, field }, ty);
            compare(Relation::Equal, of(depth + 1), of(depth))
        });
        let alike = conjunction(alike.collect());
        let signers = fold(FoldOp::Count, "k", Domain::Inbox, Some(alike.clone()), None);
        let enough = certificates[kind].is_enough(&Expr::built(signers, INT));
        if !matches!(op, FoldOp::Count | FoldOp::MostFrequent) {
            return Some(enough);
        }
        // Where repeats would matter, the first sender of each content stands for it.
        let rank = |local| Expr::built(ExprKind::Rank(Box::new(process(local))), INT);
        let is_later = compare(Relation::LessOrEqual, rank(depth), rank(depth + 1));
        let is_first = forall("k", Domain::Inbox, alike.implies(is_later));
        Some(conjunction(vec![enough, is_first]))
    }
}

impl Certificate {
    /// The certificate's condition with this `int` for `signers`.
    pub fn is_enough(&self, signers: &Expr) -> Expr {
        let mut condition = self.condition.clone();
        condition.rewrite(&mut |part| {
            if part.kind == ExprKind::Local(0) {
                *part = signers.clone();
            }
        });
        condition
    }
}

/// `synchronous(round)`, in a file that has Byzantine processes or not.
pub(crate) fn synchronous(round: usize, has_byzantine: bool, depth: usize) -> Expr {
    let heard = Collection::Whole(Domain::Heard(round, Box::new(process(depth))));
    let mut body = heard.contains(process(depth + 1));
    if has_byzantine {
        let is_honest = Collection::Byzantine.contains(process(depth + 1)).negated();
        body = is_honest.implies(body);
    }
    forall("p", Domain::Procs, forall("q", Domain::Procs, body))
}

/// A fold over the members of `domain` that satisfy `guard`.
pub(super) fn guarded(mut fold: Fold, guard: Option<Expr>) -> Fold {
    if let Some(guard) = guard {
        let join = |guard: Expr, rest: Expr| Expr {
            span: rest.span,
            ..match fold.op {
                FoldOp::Forall => guard.implies(rest),
                _ => conjunction(vec![guard, rest]),
            }
        };
        let part = match fold.op {
            FoldOp::Forall | FoldOp::Exists => &mut fold.body,
            _ => &mut fold.filter,
        };
        *part = Some(match part.take() {
            Some(rest) => join(guard, rest),
            None => guard,
        });
    }
    fold
}

/// The filter and the body that [`guarded`] was given, if it made `fold` with this guard.
pub(super) fn unguarded<'e>(fold: &'e Fold, guard: &Expr) -> Option<[Option<&'e Expr>; 2]> {
    let (filter, body) = (fold.filter.as_ref(), fold.body.as_ref());
    let after_guard = |both: &'e Expr| match &both.kind {
        ExprKind::And(parts) if parts.len() == 2 && parts[0] == *guard => Some(&parts[1]),
        _ => None,
    };
    match fold.op {
        FoldOp::Forall => match &body?.kind {
            ExprKind::Implies(premise, rest) if **premise == *guard => Some([None, Some(rest)]),
            _ => None,
        },
        FoldOp::Exists => Some([None, Some(after_guard(body?)?)]),
        _ if filter == Some(guard) => Some([None, body]),
        _ => Some([Some(after_guard(filter?)?), body]),
    }
}

pub(super) fn conjunction(parts: Vec<Expr>) -> Expr {
    match <[Expr; 1]>::try_from(parts) {
        Ok([only]) => only,
        Err(none) if none.is_empty() => formula(ExprKind::Bool(true)),
        Err(several) => formula(ExprKind::And(several)),
    }
}

pub(super) fn compare(relation: Relation, left: Expr, right: Expr) -> Expr {
    formula(ExprKind::Compare(relation, Box::new(left), Box::new(right)))
}

pub(super) fn process(local: usize) -> Expr {
    Expr::built(ExprKind::Local(local), Type::plain(Base::Proc))
}

pub(super) fn forall(name: &str, domain: Domain, body: Expr) -> Expr {
    formula(fold(FoldOp::Forall, name, domain, None, Some(body)))
}

fn fold(
    op: FoldOp,
    name: &str,
    domain: Domain,
    filter: Option<Expr>,
    body: Option<Expr>,
) -> ExprKind {
    let name = name.to_owned();
    ExprKind::Fold(Box::new(Fold {
        op,
        name,
        domain,
        filter,
        body,
    }))
}

fn formula(kind: ExprKind) -> Expr {
    Expr::built(kind, BOOL)
}
