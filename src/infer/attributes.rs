//! What a clause can say of a process or of a certificate: its variables, and their parts.

use itertools::Itertools;

use super::flow::{Class, Flow, expressions};
use crate::lang::{Algorithm, Base, Expr, ExprKind, Part, Slot, Type};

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
            has_rank: expr == rank(),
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
    if expressions(algorithm)
        .iter()
        .any(|it| matches!(it.expr.kind, ExprKind::Rank(_)))
    {
        found.push(derived(rank(), None));
    }
    found
}

pub(super) fn rank() -> Expr {
    let process = Expr::plain(ExprKind::Local(0), Base::Proc);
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
