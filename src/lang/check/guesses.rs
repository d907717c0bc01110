//! What was meant by a name or a form that means nothing here.

use super::globals::Global;
use super::operand::PROC;
use super::scope::{Local, Place, Scope};
use crate::lang::syntax::{self, ExprKind, Multiplication, Name, ONE_OR_ALL, SOME_VALUE};
use crate::lang::{BUILT_IN_NAMES, Diagnostic, Span};

/// The names that need no declaration, beside [`BUILT_IN_NAMES`].
const OTHER_NAMES: [&str; 8] = [
    "true",
    "false",
    "none",
    "∅",
    "faulty",
    "correct",
    "byzantine",
    "synchronous",
];

impl<'a> Scope<'a> {
    /// Whether the name means something here, or would in another place.
    pub(super) fn knows(&self, name: &str) -> bool {
        self.local(name).is_some()
            || self.globals.names.contains_key(name)
            || BUILT_IN_NAMES.contains(&name)
            || OTHER_NAMES.contains(&name)
            || name
                .rsplit_once('_')
                .is_some_and(|(stem, _)| self.is_state(stem))
    }

    pub(super) fn innermost_process(&self) -> Option<&'a str> {
        let is_process = |name: &&str| matches!(self.local(name), Some((_, Local::Term(PROC))));
        self.local_names().filter(is_process).last()
    }

    pub(super) fn unknown_name(&self, name: &str, span: Span) -> Diagnostic {
        let error = Diagnostic::error(format!("unknown name `{name}`"), span);
        let in_round = self.place.in_round();
        let stem = name.rsplit_once('_').map_or(name, |(stem, _)| stem);
        if self.fields.contains_key(name) || (in_round && self.fields.contains_key(stem)) {
            let field = if self.fields.contains_key(name) {
                name
            } else {
                stem
            };
            let is_message = |name: &&str| matches!(self.local(name), Some((_, Local::Message)));
            return match self.local_names().filter(is_message).last() {
                Some(message) => error.meaning(&format!("{message}.{field}")),
                None => error.with_help(format!(
                    "it is a field of a message: write `if some m in inbox {{ … m.{field} … }}`"
                )),
            };
        }
        let unprimed = name.trim_end_matches('\'');
        let meant = match name {
            "always" | "never" => {
                return error.with_help(
                    "every phase is meant anyway: leave out `always`, and write `not` for `never`",
                );
            }
            "consistent" => return error.with_help("name a round: `consistent(r)`"),
            "values" | "value" | "Values" | "Value" if self.follows_in(span) => {
                return error.with_help(SOME_VALUE);
            }
            _ if matches!(stem, "HO" | "SHO") => {
                return self.heard_of_remedy(error, stem, None, span);
            }
            _ if unprimed != name && self.is_state(unprimed) => {
                let help = format!(
                    "after an assignment, `{unprimed}` is the new value; `let old := {unprimed}` keeps the old"
                );
                return error.with_help(help).correcting(span, unprimed);
            }
            "null" | "nil" | "undefined" | "bot" | "bottom" => "none",
            "φ" | "ϕ" | "phi" | "r" | "round" => "phase",
            "p" | "i" | "me" | "id" if in_round || self.place == Place::Initialiser => "self",
            "leader" | "coordinator" | "king" => "coord",
            "received" | "messages" | "msgs" | "mailbox" | "μ" | "µ" => "inbox",
            "processes" | "Proc" | "P" => "procs",
            "v_p" | "v_i" | "v" | "init" | "proposal" if self.place == Place::Initialiser => {
                "input"
            }
            _ => {
                let known = (self.globals.names.keys().copied())
                    .chain(self.local_names())
                    .chain(BUILT_IN_NAMES)
                    .chain(OTHER_NAMES)
                    .chain(["all"]);
                let after = self.globals.text.get(span.end..).unwrap_or_default();
                let help = if self.place == Place::Statement && after.starts_with('.') {
                    format!(
                        "to use a message in a block, take it with `if some {name} in inbox where … {{ }}`"
                    )
                } else {
                    let binder = match in_round {
                        true => format!("let {name} := …"),
                        false => format!("forall {name} in procs: …"),
                    };
                    format!(
                        "declare it, as in `param {name}`, `var {name}: int := 0`, `def {name} := 0` or `type T = {name} | …`, or bind it with `{binder}`"
                    )
                };
                return error.with_help(help).respelling(name, known);
            }
        };
        error.meaning(meant)
    }

    fn follows_in(&self, span: Span) -> bool {
        let before = self.globals.text.get(..span.start).unwrap_or_default();
        matches!(
            before.split_whitespace().next_back(),
            Some("in" | "∈" | "\\in")
        )
    }

    /// For two processes that are compared by order.
    pub(super) fn ranking_both(&self, error: Diagnostic, [left, right]: [Span; 2]) -> Diagnostic {
        let between = Span {
            start: left.end,
            end: right.start,
        };
        let [first, relation, second] = [left, between, right].map(|it| self.globals.written(it));
        error.correcting(
            left.to(right),
            format!("rank({first}){relation}rank({second})"),
        )
    }

    pub(super) fn unknown_function(&self, function: &Name, call: Span) -> Diagnostic {
        let is_callable =
            |global: &Global| matches!(global, Global::Def(_) | Global::Certificate(_));
        let declared = self.globals.names.iter().filter(|(_, it)| is_callable(it));
        let (error, name) = (syntax::unknown_function(function), function.text.as_str());
        self.globals.unknown(name, || match name {
            "coord" | "Coord" | "leader" | "Leader" => match self.innermost_process() {
                Some(process) if self.place == Place::Environment => error
                    .meaning("coord")
                    .correcting(call, format!("{process}.coord")),
                _ => error.meaning("coord").correcting(call, "coord"),
            },
            _ if self.is_state(name) && self.place == Place::State => {
                error.with_help(format!("write `p.{name}`"))
            }
            _ => error.respelling(name, declared.map(|(&name, _)| name)),
        })
    }

    /// For a heard-of set that is not written `HO(round, process)`. `written` are the places of
    /// what may be the process and the round.
    pub(super) fn heard_of_remedy(
        &self,
        error: Diagnostic,
        word: &str,
        written: Option<[Span; 2]>,
        span: Span,
    ) -> Diagnostic {
        if error.message.is_empty() {
            return error;
        }
        if self.place.in_round() {
            return error
                .with_help("a process sees only its `inbox`")
                .correcting(span, "inbox");
        }
        let error = error.with_help(format!(
            "write `{word}(round, process)`, with the name of a round"
        ));
        let [process, round] =
            written.map_or(["", ""], |it| it.map(|span| self.globals.written(span)));
        let rounds = &self.globals.rounds;
        let process = Some(process)
            .filter(|it| self.local(it).is_some())
            .or(self.innermost_process());
        let named = rounds.iter().find(|&&it| it == round);
        let error = match named {
            None if rounds.len() > 1 => error.with_help(format!(
                "write `{word}(round, process)`, with the name of a round; to speak of every round, say it of each: `{}`",
                rounds.join("`, `")
            )),
            _ => error,
        };
        match (named.or(rounds.first()), process) {
            (Some(round), Some(process)) => {
                error.correcting(span, format!("{word}({round}, {process})"))
            }
            _ => error,
        }
    }

    /// `2/3n` divides by `3n`.
    pub(super) fn product_remedy(&self, error: Diagnostic, product: &syntax::Expr) -> Diagnostic {
        let ExprKind::Product(Multiplication::Over, above, below) = &*product.kind else {
            return error;
        };
        let ExprKind::Product(Multiplication::Times, divisor, factor) = &*below.kind else {
            return error;
        };
        let is_touching =
            divisor.span.end == factor.span.start && divisor.span.start == below.span.start;
        if error.span != Some(below.span)
            || !is_touching
            || !matches!(*above.kind, ExprKind::Number(_))
        {
            return error;
        }
        let [high, low, by] = [above, divisor, factor].map(|it| self.globals.written(it.span));
        (error.with_help(format!("this divides by `{low}{by}`")))
            .correcting(above.span.to(below.span), format!("{high}{by}/{low}"))
    }
}

/// For the target of a `send` that is a number, a set or a name that is close to none.
pub(super) fn target_remedy(error: Diagnostic, target: &syntax::Expr) -> Diagnostic {
    let is_computed = matches!(*target.kind, ExprKind::Sum(_) | ExprKind::Product(..));
    let is_no_process = error.span == Some(target.span)
        && error.correction.is_none()
        && ["expected", "unknown"]
            .iter()
            .any(|it| error.message.starts_with(it));
    if is_computed || is_no_process {
        Diagnostic {
            correction: None,
            ..error.with_help(ONE_OR_ALL)
        }
    } else {
        error
    }
}
