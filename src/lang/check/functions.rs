//! Calls: of a `def`, of a certificate, and of the functions whose names a file may take.

use super::globals::Global;
use super::operand::{Meaning, Operand};
use super::scope::Scope;
use crate::lang::syntax::{self, Extreme, Name};
use crate::lang::{Checked, Diagnostic, Domain, Span};

impl<'a> Scope<'a> {
    pub(super) fn call(
        &mut self,
        function: &Name,
        arguments: &'a [syntax::Expr],
        span: Span,
    ) -> Checked<Operand> {
        let name = function.text.as_str();
        match (self.globals.names.get(name), name, arguments) {
            (Some(&Global::Def(definition)), ..) => self.expand(definition, arguments, span),
            (Some(&Global::Certificate(kind)), ..) => {
                self.certified(function, kind, arguments, span)
            }
            (Some(Global::Unknown), ..) => Err(Diagnostic::follow_on()),
            (_, "ceil" | "floor", [number]) => {
                let direction = if name == "ceil" {
                    Extreme::Max
                } else {
                    Extreme::Min
                };
                let number = self.operand(number)?;
                self.rounded(direction, number, span)
            }
            (_, "len", [set]) => self.size(set, span),
            (_, "ceil" | "floor" | "len", _) => {
                let error = Diagnostic::error(format!("`{name}` takes 1 argument"), span);
                Err(error.with_help("write `ceil(n/2)`, `floor(2n/3)` or `len(inbox)`"))
            }
            (_, "min" | "max" | "most_frequent" | "values", [set]) => self.of_set(name, set, span),
            (_, "HO" | "SHO", _) => {
                let error =
                    Diagnostic::error(format!("`{name}` takes a round and a process"), span);
                let written = arguments.first().map(|it| [it.span; 2]);
                Err(self.heard_of_remedy(error, name, written, span))
            }
            _ => Err(self.unknown_function(function, span)),
        }
    }

    /// `min(S)` and its kin, which make sense only of `values(…)`.
    fn of_set(&mut self, function: &str, set: &'a syntax::Expr, span: Span) -> Checked<Operand> {
        let operand = self.operand(set)?;
        let error = Diagnostic::error(
            format!("`{function}` needs to know what to take of each member"),
            span,
        )
        .with_help(format!("write `{function}(m.x for m in inbox)`"));
        let Meaning::Set(range) = *operand.meaning else {
            return Err(error);
        };
        let extreme = match (function, &range.element) {
            ("min", Some(_)) => Extreme::Min,
            ("max", Some(_)) => Extreme::Max,
            (_, None)
                if let Some(field) = self.fields.keys().next()
                    && range.set.domain() == Domain::Inbox =>
            {
                return Err(error.correcting(set.span.before(), format!("m.{field} for m in ")));
            }
            _ => return Err(error),
        };
        let element = range.member(self.depth()).into();
        self.best(Some(extreme), (range, self.depth()), element, span)
    }
}
