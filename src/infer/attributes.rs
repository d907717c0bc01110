//! What a clause can say of a process or of a certificate: its variables, and their parts.

use itertools::Itertools;

use super::flow::{Class, Flow, expressions, is_constant};
use super::operands::{phase_plus, plus, sum};
use crate::lang::{Algorithm, Base, Coordinator, Expr, ExprKind, Int, Part, Slot, StmtKind, Type};

/// What a clause's variable ranges over: the processes, or the certificates of one kind.
pub(super) type Sort = Option<usize>;

#[derive(Clone, Debug)]
pub(super) struct Attribute {
    /// Local 0 is the process or the certificate.
    pub expr: Expr,
    /// If it is a whole variable.
    pub slot: Option<Slot>,
    /// The variable that it is, or is a part of.
    pub holder: Option<Slot>,
    pub class: Class,
}

pub(super) fn attributes(algorithm: &Algorithm, flow: &Flow) -> Vec<Attribute> {
    let mut found = Vec::new();
    let derived = |expr: Expr, holder| Attribute {
        class: Class {
            has_phase: expr.ty.base == Base::Int,
            ..Class::default()
        },
        expr,
        slot: None,
        holder,
    };
    for &slot in &flow.live {
        let whole = algorithm.slot_of(0, slot);
        found.push(Attribute {
            expr: whole.clone(),
            slot: Some(slot),
            holder: Some(slot),
            class: flow.class_of(slot),
        });
        if counts_down(algorithm, slot) {
            let end = sum([whole.clone(), phase_plus(0)].map(|it| (it, Int::ONE)));
            found.push(derived(end, Some(slot)));
        }
        if let Base::Certificate(kind) = whole.ty.base {
            let present = Expr::plain(ExprKind::Unwrap(Box::new(whole.clone())), whole.ty.base);
            let parts = parts(algorithm, kind, &present).map(|part| unless(whole.is_none(), part));
            found.extend(parts.map(|part| derived(part, Some(slot))));
        }
    }
    for kind in 0..algorithm.certificates.len() {
        let certificate = Expr::plain(ExprKind::Local(0), Base::Certificate(kind));
        found.extend(parts(algorithm, kind, &certificate).map(|part| derived(part, None)));
    }
    found.extend(ranks(algorithm, flow));
    found
}

/// The ranks of the process and of those that it names, if they serve as numbers. A rank that is
/// only set against constants needs no more than those conditions.
fn ranks(algorithm: &Algorithm, flow: &Flow) -> Vec<Attribute> {
    let is_rank = |part: &&Expr| matches!(part.kind, ExprKind::Rank(_));
    let parts = algorithm.round_expressions().flat_map(Expr::descendants);
    let comparisons = parts.filter(|part| matches!(part.kind, ExprKind::Compare(..)));
    let comparisons = comparisons.filter(|it| !it.children().into_iter().any(is_constant));
    let compared = comparisons
        .map(Expr::descendants)
        .filter(|it| it.iter().any(is_rank));
    let compared = compared.flatten().collect_vec();
    let is_kept = flow.live.iter().any(|slot| flow.class_of(*slot).has_rank);
    let takes_turns = algorithm.coordinator == Some(Coordinator::Rotating);
    let has_phase = compared.iter().any(|it| it.kind == ExprKind::Phase)
        || takes_turns && expressions(algorithm).iter().any(|it| is_rank(&it.expr));
    if !is_kept && compared.is_empty() && !has_phase {
        return Vec::new();
    }
    let named = compared
        .into_iter()
        .filter(is_rank)
        .filter_map(|it| match it.children()[0].kind {
            ExprKind::Own(slot @ Slot::Var(_)) if flow.live.contains(&slot) => Some(slot),
            _ => None,
        });
    let holders = [None].into_iter().chain(named.unique().map(Some));
    let attribute = |holder: Option<Slot>| Attribute {
        expr: holder.map_or_else(rank, |slot| rank_of(algorithm.slot_of(0, slot))),
        slot: None,
        holder,
        class: Class {
            has_phase,
            has_rank: true,
            ..Class::default()
        },
    };
    holders.map(attribute).collect()
}

/// A timer is compared with times by the phase in which it will run out.
fn counts_down(algorithm: &Algorithm, slot: Slot) -> bool {
    let less = plus(&Expr::plain(ExprKind::Own(slot), Base::Int), -1);
    algorithm
        .statements()
        .into_iter()
        .any(|statement| match &statement.kind {
            StmtKind::Assign { var, value } if slot == Slot::Var(*var) => {
                let mut parts = value.descendants().into_iter();
                parts.any(|it| matches!(it.kind, ExprKind::Sum(_)) && plus(it, 0) == less)
            }
            _ => false,
        })
}

pub(super) fn rank() -> Expr {
    rank_of(Expr::plain(ExprKind::Local(0), Base::Proc))
}

pub(super) fn rank_of(process: Expr) -> Expr {
    Expr::plain(ExprKind::Rank(Box::new(process)), Base::Int)
}

fn parts(algorithm: &Algorithm, kind: usize, certificate: &Expr) -> impl Iterator<Item = Expr> {
    let fields = algorithm.certified_fields(kind).iter().enumerate();
    let fields = fields.map(|(index, field)| (Part::Field(index), field.value.ty));
    let parts = fields.chain([(Part::Phase, Type::plain(Base::Int))]);
    let of = |(part, ty)| Expr::built(ExprKind::Content(Box::new(certificate.clone()), part), ty);
    parts.map(of).collect_vec().into_iter()
}

/// `if absent then none else part`.
fn unless(absent: Expr, part: Expr) -> Expr {
    let ty = Type::optional(part.ty.base);
    let part = match part.ty.optional {
        true => part,
        false => Expr::built(ExprKind::Wrap(Box::new(part)), ty),
    };
    let [absent, none, part] = [absent, Expr::none(ty.base), part].map(Box::new);
    Expr::built(ExprKind::If(absent, none, part), ty)
}

/// For a part of a variable: that the variable is `none`, and the part where it is not.
pub(super) fn unguarded(operand: Expr) -> (Option<Expr>, Expr) {
    match operand.kind {
        ExprKind::If(absent, none, part) if none.kind == ExprKind::None => match part.kind {
            ExprKind::Wrap(inner) => (Some(*absent), *inner),
            _ => (Some(*absent), *part),
        },
        _ => (None, operand),
    }
}

/// What local 0 ranges over, if the expression speaks of it.
pub(super) fn sort_of(operand: &Expr) -> Option<Sort> {
    let mut parts = operand.descendants().into_iter();
    parts
        .find(|part| part.kind == ExprKind::Local(0))
        .map(|own| match own.ty.base {
            Base::Certificate(kind) => Some(kind),
            _ => None,
        })
}
