//! `any value`, which becomes a statement that binds a local.

use super::operand::{Operand, VALUE};
use super::scope::{Local, Place, Scope};
use crate::lang::syntax;
use crate::lang::{Checked, Diagnostic, Expr, ExprKind, Span, Stmt, StmtKind, Type};

const MISPLACED: &str = "`any value` can only be all that is assigned, bound or decided";

pub(super) fn is_any(expr: &syntax::Expr) -> bool {
    matches!(*expr.kind, syntax::ExprKind::AnyValue)
}

impl<'a> Scope<'a> {
    /// What a statement assigns or decides. For `any value`, the choice is added to `block`.
    pub(super) fn right_side(
        &mut self,
        value: &'a syntax::Expr,
        ty: Type,
        (block, span): (&mut Vec<Stmt>, Span),
    ) -> Checked<Expr> {
        if !is_any(value) {
            return self.typed(value, ty);
        }
        let local = Operand::term(ExprKind::Local(self.depth()), VALUE, value.span);
        let (site, name) = (self.next_site(), "value".to_owned());
        let kind = StmtKind::Any { site, name };
        block.push(Stmt { kind, span });
        self.bind_hidden();
        self.convert(local, ty)
    }

    /// `let name := any value`.
    pub(super) fn bind_any(&mut self, name: &'a syntax::Name) -> StmtKind {
        self.bind_written(name, Local::Term(VALUE));
        let (site, name) = (self.next_site(), name.text.clone());
        StmtKind::Any { site, name }
    }

    pub(super) fn misplaced_any(&self, span: Span) -> Diagnostic {
        Diagnostic::error(MISPLACED, span).with_help(match self.place {
            Place::Statement | Place::Wait => "bind it with `let` first",
            Place::Send => "assign it to a variable in the round before, and send that",
            Place::Initialiser => "start from `input`, or write `x := any value` in a round",
            _ => "only a process can choose one, as in `x := any value`",
        })
    }

    /// Gives the error of a misplaced `any value` its correction, where a statement can be put
    /// before this one.
    pub(super) fn hoisting_any(&self, error: Diagnostic, statement: Span) -> Diagnostic {
        let is_within = |any: &Span| statement.start <= any.start && any.end <= statement.end;
        let any = error.span.filter(is_within);
        let before = self.globals.text.get(..statement.start).unwrap_or_default();
        let has_room = (before.trim_end_matches([' ', '\t'])).ends_with(['\n', '{', ';']);
        let is_free = |name: &&str| {
            let mut words = self.globals.text.split(|it: char| !it.is_alphanumeric());
            words.all(|word| word != *name)
        };
        let Some(any) = any.filter(|_| error.message == MISPLACED && has_room) else {
            return error;
        };
        let Some(name) = ["v", "w", "chosen"].into_iter().find(is_free) else {
            return error;
        };
        let start = self.globals.written(statement.before().to(any.before()));
        let corrected = format!("let {name} := any value; {start}{name}");
        error.correcting(statement.before().to(any), corrected)
    }
}
