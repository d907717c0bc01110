//! Names and fields, and where each may be used.

use itertools::Itertools;

use super::globals::Global;
use super::operand::{BOOL, INT, Meaning, Operand, PROC, VALUE};
use super::range::Range;
use super::scope::{Local, Place, Scope};
use crate::lang::sugar::Collection;
use crate::lang::syntax::Name;
use crate::lang::{Base, Checked, Diagnostic, Domain, ExprKind, Slot, Span, Type};

const DECISION: Type = Type::optional(Base::Value);

/// The subscripts with which papers say whose variable it is.
const SUBSCRIPTS: [&str; 4] = ["_p", "_i", "_q", "_j"];

impl<'a> Scope<'a> {
    pub(super) fn name(&mut self, name: &'a str, span: Span) -> Checked<Operand> {
        let term = |kind, ty| Ok(Operand::term(kind, ty, span));
        match self.local(name).cloned() {
            Some((position, Local::Term(ty))) => term(ExprKind::Local(position), ty),
            Some((position, Local::Message)) => Ok(Operand::new(Meaning::Message(position), span)),
            Some((position, Local::Certified(kind))) => term(
                ExprKind::Certify(position),
                Type::plain(Base::Certificate(kind)),
            ),
            Some((depth, Local::Alias(expr))) => {
                self.count_copy([&expr], span)?;
                let expr = expr.shifted(depth, self.depth() - depth);
                term(expr.kind, expr.ty)
            }
            Some((_, Local::Argument(argument, caller))) => Ok(Operand {
                span,
                ..self.argument(name, argument, caller)?
            }),
            Some((_, Local::Unknown)) => Err(Diagnostic::follow_on()),
            None => match (self.globals.names.get(name), name.rsplit_once('_')) {
                (Some(&Global::Def(definition)), _) => self.expand(definition, &[], span),
                // `x_q` is `q.x`.
                (None, Some((stem, owner)))
                    if self.local(owner).is_some() && self.is_state(stem) =>
                {
                    let (owner, text) = (self.name(owner, span)?, stem.to_owned());
                    self.field(owner, &Name { text, span }, span)
                }
                _ => self.global(self.own(name), span),
            },
        }
    }

    /// Whether every process has something of this name.
    pub(super) fn is_state(&self, name: &str) -> bool {
        matches!(name, "input" | "decision" | "coord")
            || matches!(
                self.globals.names.get(name),
                Some(Global::Var(..) | Global::Unknown)
            )
    }

    /// `x` for the `x_p` or `x_i` with which a paper means the process's own `x`.
    pub(super) fn own<'n>(&self, name: &'n str) -> &'n str {
        let stem = SUBSCRIPTS[..2].iter().find_map(|it| name.strip_suffix(it));
        let is_own = |stem: &&str| {
            self.is_state(stem)
                && self.local(stem).is_none()
                && !self.globals.names.contains_key(name)
        };
        stem.filter(is_own).unwrap_or(name)
    }

    fn global(&self, name: &str, span: Span) -> Checked<Operand> {
        let term = |kind, ty| Operand::term(kind, ty, span);
        let part = |collection| Operand::new(Meaning::Set(Range::of(collection)), span);
        let set = |domain| part(Collection::Whole(domain));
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
            (_, Some(Global::Unknown)) => return Err(Diagnostic::follow_on()),
            ("∅", _) => (Operand::new(Meaning::Empty, span), true),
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
                return Err(self.lacks("faulty", "`faults t crash` or `faults t byzantine`", span));
            }
            ("byzantine", _) => return Err(self.lacks("Byzantine", "`faults t byzantine`", span)),
            ("synchronous", _) if self.place == Place::Environment => {
                return self.synchronous(None, span);
            }
            ("synchronous", _) => return Err(self.out_of_place(name, span)),
            _ => return Err(self.globals.unknown(name, || self.unknown_name(name, span))),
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
        Err(match (of_process, self.innermost_process()) {
            (true, Some(owner)) => error
                .with_help("say whose it is")
                .correcting(span, format!("{owner}.{name}")),
            (true, None) => error.with_help(format!(
                "say whose it is: `forall p in procs: … p.{name} …`"
            )),
            (false, _) => error,
        })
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

    fn lacks(&self, kind: &str, declaration: &str, span: Span) -> Diagnostic {
        let error = Diagnostic::error(format!("this algorithm has no {kind} processes"), span);
        self.globals
            .missing(error.with_help(format!("declare {declaration}")))
    }

    fn need_coordinator(&self, span: Span) -> Checked<()> {
        if self.globals.has_coordinator {
            return Ok(());
        }
        let help = "declare `coordinator any`, `coordinator shared` or `coordinator rotating`";
        let error = Diagnostic::error("this algorithm has no coordinator", span);
        Err(self.globals.missing(error.with_help(help)))
    }

    pub(super) fn field(&self, owner: Operand, field: &Name, span: Span) -> Checked<Operand> {
        if let Meaning::Message(message) = *owner.meaning {
            return self.message_field(message, field, span);
        }
        match owner.settled_type().map(|ty| ty.base) {
            Some(Base::Proc) => {}
            Some(Base::Certificate(kind)) => return self.content(owner, kind, field, span),
            _ => {
                let error = self.misused(&owner, "a message or a process");
                return Err(error.with_help(match self.place {
                    Place::State | Place::Environment => format!(
                        "name the process with a quantifier, as in `forall p in procs: rank(p) = 1 => … p.{} …`",
                        field.text
                    ),
                    _ => "take a message first, as in `if some m in inbox { x := m.x }`".to_owned(),
                }));
            }
        }
        let (slot, ty, place) = match (field.text.as_str(), self.globals.names.get(&*field.text)) {
            (_, Some(&Global::Var(index, ty))) => (Slot::Var(index), ty, Place::State),
            (_, Some(Global::Unknown)) => return Err(Diagnostic::follow_on()),
            ("input", _) => (Slot::Input, VALUE, Place::State),
            ("decision", _) => (Slot::Decision, DECISION, Place::State),
            ("blocked", _) => (Slot::Blocked, BOOL, Place::State),
            ("crashed", _) if self.globals.has_crashes => (Slot::Crashed, BOOL, Place::State),
            ("crashed", _) => return Err(self.lacks("crashing", "`faults t crash`", field.span)),
            (set @ ("faulty" | "correct" | "byzantine"), _) => {
                return Err(Diagnostic::error(
                    format!("a process has no variable `{set}`"),
                    field.span,
                )
                .correcting(owner.span.after().to(field.span), format!(" in {set}")));
            }
            ("coord", _) => {
                self.need_coordinator(field.span)?;
                (Slot::Coord, PROC, Place::Environment)
            }
            (unknown, _) => {
                let built_in = ["input", "decision", "blocked", "crashed", "coord"];
                let message = format!("a process has no variable `{unknown}`");
                let error = Diagnostic::error(message, field.span);
                let known = self
                    .globals
                    .variables()
                    .sorted()
                    .chain(built_in)
                    .collect_vec();
                return Err(self
                    .globals
                    .unknown(unknown, || match (unknown, self.own(unknown)) {
                        ("halted", _) => error.meaning("blocked"),
                        ("decided", _) => error.correcting(field.span, "decision != none"),
                        (_, stem) if stem != unknown => error.meaning(stem),
                        _ => error
                            .with_help(format!("it has `{}`", known.join("`, `")))
                            .respelling(unknown, known),
                    }));
            }
        };
        if self.place != place {
            let error = self.out_of_place(&format!(".{}", field.text), span);
            return Err(match owner.expr().map(|it| &it.kind) {
                Some(ExprKind::Me) if self.is_state(&field.text) => {
                    error.correcting(span, &field.text)
                }
                _ => error,
            });
        }
        let process = Box::new(self.convert(owner, PROC)?);
        Ok(Operand::term(ExprKind::Of(process, slot), ty, span))
    }

    fn message_field(&self, message: usize, name: &Name, span: Span) -> Checked<Operand> {
        if name.text == "from" {
            return Ok(Operand::term(ExprKind::Local(message), PROC, span));
        }
        let stem = |text: &'_ str| {
            SUBSCRIPTS
                .iter()
                .find_map(|it| text.strip_suffix(it))
                .unwrap_or(text)
                .to_owned()
        };
        let alike = self
            .fields
            .keys()
            .positions(|it| stem(it) == stem(&name.text));
        if let Some(field) = self
            .fields
            .get_index_of(&*name.text)
            .or_else(|| alike.exactly_one().ok())
        {
            return Ok(Operand::term(
                ExprKind::Field { message, field },
                self.fields[field],
                span,
            ));
        }
        if self.lacks_fields {
            return Err(Diagnostic::follow_on());
        }
        let fields = self.fields.keys().copied().chain(["from"]);
        let error = format!("this round's message has no field `{}`", name.text);
        let error = Diagnostic::error(error, name.span);
        Err(self.globals.unknown(&name.text, || {
            match (&*name.text, self.fields.keys().exactly_one()) {
                ("sender" | "src" | "source", _) => error.meaning("from"),
                ("value" | "val" | "v", Ok(only)) => error.meaning(only),
                _ => error
                    .with_help(format!("it has `{}`", fields.clone().format("`, `")))
                    .respelling(&name.text, fields),
            }
        }))
    }
}
