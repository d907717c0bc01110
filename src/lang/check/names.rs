//! Names and fields, and where each may be used.

use itertools::Itertools;

use super::operand::{BOOL, INT, Meaning, Operand, PROC, VALUE};
use super::scope::{Global, Local, Place, Scope};
use crate::lang::sugar::Collection;
use crate::lang::syntax::Name;
use crate::lang::{BUILT_IN_NAMES, Base, Checked, Diagnostic, Domain, ExprKind, Slot, Span, Type};

const DECISION: Type = Type::optional(Base::Value);

impl Scope<'_> {
    pub(super) fn name(&self, name: &str, span: Span) -> Checked<Operand> {
        let term = |kind, ty| Operand::term(kind, ty, span);
        let part = |collection| Operand::new(Meaning::Set(collection), span);
        let set = |domain| part(Collection::Whole(domain));
        match self.local(name) {
            Some((position, Local::Term(ty))) => return Ok(term(ExprKind::Local(position), ty)),
            Some((position, Local::Message)) => {
                return Ok(Operand::new(Meaning::Message(position), span));
            }
            Some((position, Local::Certified(kind))) => {
                return Ok(term(
                    ExprKind::Certify(position),
                    Type::plain(Base::Certificate(kind)),
                ));
            }
            None => {}
        }
        let in_round = self.place.in_round();
        let in_process = in_round || self.place == Place::Initialiser;
        let in_run = !matches!(
            self.place,
            Place::ParamCondition | Place::Bound | Place::Initialiser
        );
        let in_formula = in_run && !in_round;
        let (crashes, lies) = (self.globals.has_crashes, self.globals.has_byzantine);
        let (operand, allowed) = match (name, self.globals.names.get(name)) {
            (_, Some(&Global::Param(index))) => (term(ExprKind::Param(index), INT), true),
            (_, Some(&Global::Constant { enumeration, index })) => {
                let ty = Type::plain(Base::Enum(enumeration));
                (term(ExprKind::Constant(index), ty), true)
            }
            (_, Some(&Global::Var(index, ty))) => {
                (term(ExprKind::Own(Slot::Var(index)), ty), in_round)
            }
            (_, Some(&Global::Certificate(kind))) => {
                (set(Domain::Certificates(kind)), self.place == Place::State)
            }
            ("true" | "false", _) => (term(ExprKind::Bool(name == "true"), BOOL), true),
            ("none", _) => (Operand::new(Meaning::None, span), true),
            ("n", _) => (term(ExprKind::N, INT), true),
            ("phase", _) => (term(ExprKind::Phase, INT), in_run),
            ("procs", _) => (set(Domain::Procs), in_run),
            ("self", _) => (term(ExprKind::Me, PROC), in_process),
            ("input", _) => (term(ExprKind::Own(Slot::Input), VALUE), in_process),
            ("decision", _) => (term(ExprKind::Own(Slot::Decision), DECISION), in_round),
            ("coord", _) => {
                self.need_coordinator(span)?;
                (term(ExprKind::Own(Slot::Coord), PROC), in_round)
            }
            ("inbox", _) => (set(Domain::Inbox), in_round && self.place != Place::Send),
            ("faulty", _) if crashes || lies => (part(Collection::Faulty), in_formula),
            ("correct", _) if crashes || lies => (part(Collection::Correct), in_formula),
            ("byzantine", _) if lies => (part(Collection::Byzantine), in_formula),
            ("faulty" | "correct", _) => {
                return Err(lacks(
                    "faulty",
                    "`faults t crash` or `faults t byzantine`",
                    span,
                ));
            }
            ("byzantine", _) => return Err(lacks("Byzantine", "`faults t byzantine`", span)),
            ("synchronous", _) if self.place == Place::Environment => {
                return self.synchronous(None, span);
            }
            ("synchronous", _) => return Err(self.out_of_place(name, span)),
            _ => return Err(self.unknown_name(name, span)),
        };
        if allowed {
            return Ok(operand);
        }
        let error = self.out_of_place(name, span);
        let of_process = match operand.expr().map(|expr| &expr.kind) {
            Some(ExprKind::Own(Slot::Coord)) => self.place == Place::Environment,
            Some(ExprKind::Own(_)) => self.place == Place::State,
            _ => false,
        };
        Err(if of_process {
            error.with_help(format!(
                "say whose it is: `forall p in procs: … p.{name} …`"
            ))
        } else {
            error
        })
    }

    fn unknown_name(&self, name: &str, span: Span) -> Diagnostic {
        let error = Diagnostic::error(format!("unknown name `{name}`"), span);
        if self.fields.contains_key(name) {
            return error.with_help(format!("it is a field of a message `m`: write `m.{name}`"));
        }
        let known = (self.globals.names.keys().copied())
            .chain(self.local_names())
            .chain(BUILT_IN_NAMES)
            .chain([
                "true",
                "false",
                "none",
                "all",
                "faulty",
                "correct",
                "synchronous",
            ]);
        match name {
            "consistent" => error.with_help("name a round: `consistent(r)`"),
            "null" | "nil" | "undefined" => error.with_help("did you mean `none`?"),
            _ => error.suggesting(name, known),
        }
    }

    pub(super) fn out_of_place(&self, name: &str, span: Span) -> Diagnostic {
        let (place, help) = match self.place {
            Place::ParamCondition => (
                "a parameter's condition",
                "it speaks of `n` and the parameters",
            ),
            Place::Bound => ("a bound", "it speaks of `n` and the parameters"),
            Place::Initialiser => (
                "an initial value",
                "it may use `input`, `self`, `n` and the parameters",
            ),
            Place::Send => (
                "a `send`",
                "a process sends before it receives, from its own state",
            ),
            Place::Statement | Place::Wait => {
                ("a round", "a process sees its own state and its `inbox`")
            }
            Place::State => (
                "a property or a hint",
                "it speaks of the processes' state at the start of a phase",
            ),
            Place::Environment => (
                "an assumption or a good phase",
                "it speaks of `HO`, `SHO`, `p.coord`, `phase`, `n` and parameters, never of state",
            ),
        };
        Diagnostic::error(format!("`{name}` cannot be used in {place}"), span).with_help(help)
    }

    fn need_coordinator(&self, span: Span) -> Checked<()> {
        if self.globals.has_coordinator {
            return Ok(());
        }
        let help = "declare `coordinator any`, `coordinator shared` or `coordinator rotating`";
        Err(Diagnostic::error("this algorithm has no coordinator", span).with_help(help))
    }

    pub(super) fn field(&self, owner: Operand, field: &Name, span: Span) -> Checked<Operand> {
        if let Meaning::Message(message) = *owner.meaning {
            return self.message_field(message, field, span);
        }
        match owner.settled_type().map(|ty| ty.base) {
            Some(Base::Proc) => {}
            Some(Base::Certificate(kind)) => return self.content(owner, kind, field, span),
            _ => return Err(self.misused(&owner, "a message or a process")),
        }
        let (slot, ty, place) = match (field.text.as_str(), self.globals.names.get(&*field.text)) {
            (_, Some(&Global::Var(index, ty))) => (Slot::Var(index), ty, Place::State),
            ("input", _) => (Slot::Input, VALUE, Place::State),
            ("decision", _) => (Slot::Decision, DECISION, Place::State),
            ("blocked", _) => (Slot::Blocked, BOOL, Place::State),
            ("crashed", _) if self.globals.has_crashes => (Slot::Crashed, BOOL, Place::State),
            ("crashed", _) => return Err(lacks("crashing", "`faults t crash`", field.span)),
            (set @ ("faulty" | "correct" | "byzantine"), _) => {
                return Err(Diagnostic::error(
                    format!("a process has no variable `{set}`"),
                    field.span,
                )
                .with_help(format!("write `p in {set}`")));
            }
            ("coord", _) => {
                self.need_coordinator(field.span)?;
                (Slot::Coord, PROC, Place::Environment)
            }
            (unknown, _) => {
                let built_in = ["input", "decision", "blocked", "crashed", "coord"];
                let message = format!("a process has no variable `{unknown}`");
                return Err(Diagnostic::error(message, field.span)
                    .suggesting(unknown, self.globals.variables().chain(built_in)));
            }
        };
        if self.place != place {
            return Err(self.out_of_place(&format!(".{}", field.text), span));
        }
        let process = Box::new(self.convert(owner, PROC)?);
        Ok(Operand::term(ExprKind::Of(process, slot), ty, span))
    }

    fn message_field(&self, message: usize, name: &Name, span: Span) -> Checked<Operand> {
        if name.text == "from" {
            return Ok(Operand::term(ExprKind::Local(message), PROC, span));
        }
        if let Some((field, _, &ty)) = self.fields.get_full(name.text.as_str()) {
            return Ok(Operand::term(ExprKind::Field { message, field }, ty, span));
        }
        let fields = self.fields.keys().copied().chain(["from"]);
        let error = format!("this round's message has no field `{}`", name.text);
        Err(Diagnostic::error(error, name.span)
            .with_help(format!("it has `{}`", fields.clone().format("`, `")))
            .suggesting(&name.text, fields))
    }
}

fn lacks(kind: &str, declaration: &str, span: Span) -> Diagnostic {
    Diagnostic::error(format!("this algorithm has no {kind} processes"), span)
        .with_help(format!("declare {declaration}"))
}
