//! Certificates: their declarations, their fields, and those in an inbox.

use std::cmp::Ordering;

use itertools::Itertools;

use super::globals::Globals;
use super::operand::{INT, Meaning, Operand};
use super::range::Range;
use super::scope::{Local, Place, Scope};
use crate::lang::sugar::Collection;
use crate::lang::syntax::{self, DeclarationKind as K, File, Name, SendRule};
use crate::lang::{
    Base, Certificate, Checked, Diagnostic, Expr, ExprKind, Int, Part, Relation, Span, Type,
};

/// Checks each certificate's declaration, and finds the types of its fields.
pub(super) fn resolve<'a>(globals: &mut Globals<'a>, file: &'a File) -> Checked<()> {
    let sends = file.declarations.iter().filter_map(|it| match &it.kind {
        K::Round(_, send, _) => Some(send.as_ref()),
        _ => None,
    });
    let (sends, mut pending) = (sends.collect_vec(), Vec::new());
    for declaration in &file.declarations {
        let K::Certificate(name, from, condition) = &declaration.kind else {
            continue;
        };
        let (kind, round) = (globals.certificates.len(), globals.round(from)?);
        let send = signed_message(sends[round], from);
        let fields = &send
            .map_err(|error| globals.unknown("send", || error))?
            .fields;
        pending.extend(
            fields
                .iter()
                .map(|(label, value)| (kind, &*label.text, value)),
        );
        (globals.certified).push(
            fields
                .iter()
                .map(|(label, _)| (&*label.text, None))
                .collect(),
        );
        let condition = lower_bound(globals, condition)?;
        globals.certificates.push(Certificate {
            name: name.text.clone(),
            round,
            condition,
            span: declaration.span,
        });
    }
    // A field may read a field of a certificate, so each pass settles those whose turn has come.
    while !pending.is_empty() {
        let (mut failed, mut first_error) = (Vec::new(), None);
        for &(kind, label, value) in &pending {
            let mut scope = Scope::new(globals, Place::Send);
            match scope.operand(value).and_then(|it| scope.settle(it)) {
                Ok(checked) if matches!(checked.ty.base, Base::Certificate(_)) => {
                    let name = &globals.certificates[kind].name;
                    let message =
                        format!("the message that makes a `{name}` cannot hold a certificate");
                    return Err(
                        Diagnostic::error(message, value.span).with_help("send its fields instead")
                    );
                }
                Ok(checked) => globals.certified[kind][label] = Some(checked.ty),
                Err(error) => {
                    failed.push((kind, label, value));
                    first_error.get_or_insert(error);
                }
            }
        }
        if let Some(error) = first_error.filter(|_| failed.len() == pending.len()) {
            return Err(error);
        }
        pending = failed;
    }
    Ok(())
}

fn signed_message<'a>(send: Option<&'a SendRule>, round: &Name) -> Checked<&'a SendRule> {
    let Some(send) = send else {
        let message = format!("the round `{}` sends nothing to certify", round.text);
        return Err(
            Diagnostic::error(message, round.span).with_help("name a round that has a `send`")
        );
    };
    match send.fields.iter().find(|(label, _)| label.text == "phase") {
        Some((label, _)) => Err(Diagnostic::error(
            "a certificate already has a field `phase`",
            label.span,
        )
        .with_help(
            "it is the phase in which the messages were sent; drop this field or rename it",
        )),
        None => Ok(send),
    }
}

fn lower_bound<'a>(globals: &'a Globals<'a>, condition: &'a syntax::Expr) -> Checked<Expr> {
    let mut scope = Scope::new(globals, Place::Bound);
    scope.bind("signers", Local::Term(INT));
    let condition = scope.formula(condition)?;
    if trend(&condition) == Some(Ordering::Greater) {
        return Ok(condition);
    }
    Err(Diagnostic::error(
        "this condition is not a lower bound on `signers`",
        condition.span,
    )
    .with_help("more signers must never hurt, as in `signers > 2n/3` or `signers >= n`"))
}

/// Whether a number or a truth rises, stays or falls as `signers` rises, if it plainly does one.
fn trend(expr: &Expr) -> Option<Ordering> {
    let common = |first: Ordering, second: Ordering| {
        (first == second || first.is_eq() || second.is_eq()).then_some(first.then(second))
    };
    let mut children = expr.children().into_iter();
    match &expr.kind {
        ExprKind::Local(_) => Some(Ordering::Greater),
        ExprKind::Not(inner) => trend(inner).map(Ordering::reverse),
        ExprKind::Scale(factor, inner) => match factor.cmp(&Int::ZERO) {
            Ordering::Less => trend(inner).map(Ordering::reverse),
            Ordering::Equal => Some(Ordering::Equal),
            Ordering::Greater => trend(inner),
        },
        ExprKind::Compare(Relation::Greater | Relation::GreaterOrEqual, more, less)
        | ExprKind::Compare(Relation::Less | Relation::LessOrEqual, less, more)
        | ExprKind::Implies(less, more) => common(trend(more)?, trend(less)?.reverse()),
        ExprKind::And(_)
        | ExprKind::Or(_)
        | ExprKind::Sum(_)
        | ExprKind::Div(..)
        | ExprKind::Min(..)
        | ExprKind::Max(..) => {
            children.try_fold(Ordering::Equal, |so_far, it| common(so_far, trend(it)?))
        }
        _ => (children.all(|it| trend(it) == Some(Ordering::Equal))).then_some(Ordering::Equal),
    }
}

impl Scope<'_> {
    /// `Polka(inbox)`.
    pub(super) fn certified(
        &self,
        name: &Name,
        kind: usize,
        arguments: &[syntax::Expr],
        span: Span,
    ) -> Checked<Operand> {
        if !matches!(arguments, [only] if matches!(&*only.kind, syntax::ExprKind::Name(it) if it == "inbox"))
        {
            let error = Diagnostic::error("certificates are found in `inbox`", span);
            return Err(error.correcting(span, format!("{}(inbox)", name.text)));
        }
        let Some(certificate) = self.globals.certificates.get(kind) else {
            return Err(self.out_of_place(&name.text, span));
        };
        let round = certificate.round;
        if self.round != Some(round) || self.place == Place::Send {
            let (name, round) = (&name.text, self.globals.rounds[round]);
            let message = format!(
                "`{name}(inbox)` can be used only in the statements of the round `{round}`"
            );
            return Err(Diagnostic::error(message, span)
                .with_help(format!("to keep one, declare `var kept: {name}? := none`")));
        }
        Ok(Operand::new(
            Meaning::Set(Range::of(Collection::Certified(kind))),
            span,
        ))
    }

    pub(super) fn content(
        &self,
        owner: Operand,
        kind: usize,
        name: &Name,
        span: Span,
    ) -> Checked<Operand> {
        let (fields, title) = (
            &self.globals.certified[kind],
            &self.globals.certificates[kind].name,
        );
        let (part, ty) = match fields.get_full(&*name.text) {
            Some((field, _, &Some(ty))) => (Part::Field(field), ty),
            Some(_) => {
                let message = format!(
                    "the type of the field `{}` of a `{title}` depends on itself",
                    name.text
                );
                return Err(Diagnostic::error(message, name.span)
                    .with_help("assign it to a variable in an earlier round, and send that"));
            }
            None if name.text == "phase" => (Part::Phase, INT),
            None => {
                let fields = fields.keys().copied().chain(["phase"]);
                let message = format!("a `{title}` has no field `{}`", name.text);
                return Err(Diagnostic::error(message, name.span)
                    .with_help(format!("it has `{}`", fields.clone().format("`, `")))
                    .respelling(&name.text, fields));
            }
        };
        let owner = self.convert(owner, Type::plain(Base::Certificate(kind)))?;
        let kind = match (&owner.kind, part) {
            (ExprKind::Certify(_), Part::Phase) => ExprKind::Phase,
            (&ExprKind::Certify(message), Part::Field(field)) => ExprKind::Field { message, field },
            _ => ExprKind::Content(Box::new(owner), part),
        };
        Ok(Operand::term(kind, ty, span))
    }
}
