//! What people write for a statement or a declaration, and what to write instead.

use itertools::Itertools;
use nom::Input;

use super::symbols::{NO_SET_VARIABLES, SOME_VALUE};
use super::tokens::{DECLARATIONS, Fault, STATEMENTS, Tokens, name, names};
use super::{Expr, ExprKind, Name, TypeName};
use crate::lang::Diagnostic;

pub(super) const INTEGER_PARAMETERS: &str = "a `param` is an integer and has no type; a distinguished process is the one with `rank(p) = 1`, or the `coord` of a `coordinator`";

pub(super) const NAMELESS_INPUT: &str = "every process has an `input`, which is a `value`: write `inputs 0..1` and `var vote: value := input`";

const EVERY_PHASE: &str = "an `assume` and a `property` speak of every phase";

const NO_ASSERTIONS: &str =
    "state a claim outside the rounds, as in `property name: forall p in procs: p.ts <= phase`";

/// If nothing better is known of a fault in what starts with `word`, an example helps.
pub(super) fn with_example(fault: nom::Err<Fault>, word: &str) -> nom::Err<Fault> {
    let example = match word {
        "param" => "param f where 0 <= f < n/2",
        "inputs" => "inputs 0..1",
        "coordinator" => "coordinator rotating",
        "messages" => "messages corruptible",
        "faults" => "faults t crash",
        "claims" => "claims agreement, validity",
        "certificate" => "certificate Quorum from vote where signers > 2n/3",
        "type" => "type Mode = idle | busy",
        "var" => "var x: value := input",
        "def" => "def quorum(k) := k > n/2",
        "round" => "round exchange { send x to all }",
        "assume" | "termination" => "forall p in procs: count(HO(exchange, p)) > n/2",
        "property" | "proof" => "forall p in procs: p.ts < phase",
        "send" => "send (x, ts) to coord when ready",
        "let" => "let y := max(m.ts for m in inbox)",
        "if" => "if some m in inbox where m.from = coord { x := m.x }",
        "either" => "either { x := 0 } or { x := 1 }",
        "decide" => "decide x",
        "wait" => "wait count(inbox) > n/2",
        _ => "x := min(m.x for m in inbox)",
    };
    fault.map(|Fault(error)| {
        Fault(error.map(|it| Box::new(it.or_help(format!("an example is `{example}`")))))
    })
}

pub(super) fn not_a_statement(input: Tokens) -> Diagnostic {
    let (first, second) = (input.peek(0), input.peek(1));
    let error = input.unexpected("a statement or `}`");
    let is_name = name(input).is_ok();
    match (first.text, second.text) {
        (_, "+=" | "-=") if is_name => {
            let (name, operator) = (input.written(first.span), &second.text[..1]);
            let error = input.take_from(1).unexpected("`:=`");
            let Ok((_, value)) = input.take_from(2).expression() else {
                return error.correcting(second.span, format!(":= {name} {operator}"));
            };
            let written = input.written(value.span);
            error.correcting(second.span.to(value.span), match *value.kind {
                ExprKind::Sum(_) => format!(":= {name} {operator} ({written})"),
                _ => format!(":= {name} {operator} {written}"),
            })
        }
        (_, "+") if is_name && input.peek(2).text == "+" => {
            let increment = format!(" := {} + 1", input.written(first.span));
            error.correcting(second.span.to(input.peek(2).span), increment)
        }
        ("self" | "p", ".") => error
            .with_help("a process assigns its own variables: `x := e`")
            .correcting(first.span.to(second.span), ""),
        (_, ".") => error.with_help("a process assigns its own variables: `x := e`"),
        (_, ",") if is_name => error.with_help("assign one variable at a time"),
        (_, "[") if is_name => input.take_from(1).unexpected("`:=`"),
        (_, ":") if is_name => error
            .with_help("statements have no labels: the `send` comes first, and the rest follows")
            .correcting(first.span.to(second.span), ""),
        ("coordinator" | "coord" | "leader", "sends" | "broadcasts") => error.with_help(
            "write `send x to all when self = coord`, and `coordinator rotating` outside the rounds",
        ),
        ("assert", _) => error.with_help(NO_ASSERTIONS),
        ("for" | "foreach" | "forall", _) => error.with_help(
            "there are no loops: take a message with `if some m in inbox { }`, or speak of all with `count(m in inbox where c)` or `forall m in inbox: c`",
        ),
        ("while" | "repeat" | "loop" | "goto", _) => {
            error.with_help("there are no loops: the rounds repeat, phase after phase")
        }
        ("upon" | "receive" | "on" | "when" | "recv", _) => error.with_help(
            "the messages are in `inbox`: write `if some m in inbox where c { }` or `if count(inbox) > n/2 { }`",
        ),
        ("broadcast", _) => match input.take_from(1).term() {
            Ok((_, message)) => {
                let rule = format!("send {} to all", input.written(message.span));
                error.correcting(first.span.to(message.span), rule)
            }
            Err(_) => error.with_help("write `send (x, ts) to all`"),
        },
        ("return" | "output" | "deliver", _) => error.correcting(first.span, "decide"),
        ("stop" | "exit" | "terminate", _) => error.correcting(first.span, "halt"),
        ("await", _) => error.correcting(first.span, "wait"),
        ("skip" | "pass", _) => error.with_help("a block may be empty").correcting(first.span, ""),
        ("end" | "endif" | "fi", _) => {
            let last = if second.text == "if" && !second.starts_line { second } else { first };
            error.with_help("no indented block ends here").correcting(first.span.to(last.span), "")
        }
        ("else", _) => error.with_help("`else` follows the block of an `if`"),
        _ if input.at_declaration() => {
            error.with_help("declarations stand outside the rounds; `let y := e` names a value within one")
        }
        _ if error.has_remedy() => error,
        (word, _) => error
            .with_help(format!("one is `x := e`, or starts with `{}`", STATEMENTS.join("`, `")))
            .respelling(word, STATEMENTS.iter().copied().chain(["else", "when"])),
    }
}

pub(super) fn not_a_declaration(input: Tokens) -> Diagnostic {
    let (first, error) = (input.peek(0), input.unexpected("a declaration"));
    let before = input.previous();
    match first.text {
        _ if before.text == "always" && !first.starts_line => error
            .with_help(EVERY_PHASE)
            .correcting(before.span.to(first.span.before()), ""),
        _ if before.text == "never" && !first.starts_line => {
            error.with_help(EVERY_PHASE).correcting(before.span, "not")
        }
        "-" if input.peek(1).text == "-" => error
            .with_help("a comment starts with `#`")
            .correcting(first.span.to(input.peek(1).span), "#"),
        "byzantine" | "Byzantine" | "crash" | "crashes" | "faulty" => error.with_help(
            "write `param t where t >= 0 and n > 3t`, and `faults t byzantine` or `faults t crash`",
        ),
        "oracle" | "detector" | "leader" => error.with_help(
            "for a leader oracle write `coordinator any` and use `coord`; a failure detector is `suspected(coord)`",
        ),
        "synchronous" | "consistent" => error.correcting(first.span.before(), "assume "),
        "algorithm" => error.with_help("a file holds one algorithm"),
        "invariant" | "locked" | "between" => {
            error.with_help("hints go inside `proof { }`; a claim is `property name: F`")
        }
        "eventually" | "next" | "later" => {
            error.with_help("good phases go inside `termination { }`")
        }
        "}" => error
            .with_help("it closes no block")
            .correcting(first.span, ""),
        "const" | "constant" | "parameter" | "parameters" => match names(input.take_from(1)) {
            Ok((rest, _)) if at_other_type(rest) => error.with_help(INTEGER_PARAMETERS),
            _ => error.correcting(first.span, "param"),
        },
        "input" if name(input.take_from(1)).is_ok() => error.with_help(NAMELESS_INPUT),
        "assert" => error.with_help(NO_ASSERTIONS),
        "variable" | "variables" => error.correcting(first.span, "var"),
        "let" | "define" | "predicate" | "function" | "macro" => {
            error.correcting(first.span, "def")
        }
        "enum" => error.with_help("write `type Mode = idle | busy`"),
        "initially" => error.correcting(first.span.before(), "assume "),
        "init" | "initialization" | "initialisation" | "Initialization" => {
            error.with_help("declare each variable with its initial value: `var x: value := input`")
        }
        _ if input.at_assignment() && first.starts_line => error.with_help(
            "declare a variable as in `var x: value := input`, and assign it within a `round`",
        ),
        _ if input.at_statement() => error.with_help("statements go inside `round name { }`"),
        _ if error.has_remedy() => error,
        word => error
            .with_help(format!("one starts with `{}`", DECLARATIONS.join("`, `")))
            .respelling(word, DECLARATIONS.iter().copied().chain(["where"])),
    }
}

/// Whether a colon stands here, with a type that no parameter can have.
pub(super) fn at_other_type(input: Tokens) -> bool {
    input.peek(0).text == ":" && !matches!(input.peek(1).text, "int" | "nat")
}

/// `input` is after the names of a quantifier.
pub(super) fn missing_collection(input: Tokens, names: &[Name]) -> Diagnostic {
    let error = input.unexpected("`in`");
    match input.take_from(1).expression() {
        Ok((_, body)) if names.iter().any(|it| is_used_as_value(&it.text, &body)) => Diagnostic {
            correction: None,
            ..error.with_help(SOME_VALUE)
        },
        _ => error
            .with_help("say what each name ranges over; rounds are named, not quantified")
            .correcting(input.previous().span.after(), " in procs"),
    }
}

/// Whether the name is compared with `none`, a number or a field that need not be a process.
fn is_used_as_value(name: &str, expr: &Expr) -> bool {
    let parts = || expr.children().into_iter().map(|(_, part)| part);
    let is_name = |part: &Expr| matches!(&*part.kind, ExprKind::Name(it) if it == name);
    let is_value = |part: &Expr| match &*part.kind {
        ExprKind::Name(it) => it == "none",
        ExprKind::Field(_, field) => !matches!(&*field.text, "from" | "coord"),
        kind => matches!(kind, ExprKind::Number(_)),
    };
    (matches!(*expr.kind, ExprKind::Chain(..)) && parts().any(is_name) && parts().any(is_value))
        || parts().any(|part| is_used_as_value(name, part))
}

/// `input` is at the `where` of `count(written where …)`, which lacks a name or a collection.
pub(super) fn half_a_selection(input: Tokens, written: &Expr) -> Diagnostic {
    let error = input.unexpected("`)`");
    if let ExprKind::Name(member) = &*written.kind
        && !matches!(
            &**member,
            "inbox" | "procs" | "faulty" | "correct" | "byzantine"
        )
        && let Ok((_, condition)) = input.take_from(1).expression()
        && condition.free_names().iter().any(|it| it.0 == member)
        && !input.defines(member)
    {
        let is_message = input.in_round() && takes_field(member, &condition);
        let collection = if is_message { " in inbox" } else { " in procs" };
        return error
            .with_help("say what the name ranges over")
            .correcting(written.span.after(), collection);
    }
    error
        .with_help("name the members that the condition speaks of")
        .correcting(written.span.before(), "m in ")
}

fn takes_field(name: &str, expr: &Expr) -> bool {
    match &*expr.kind {
        ExprKind::Field(owner, _) if let ExprKind::Name(owner) = &*owner.kind => owner == name,
        _ => expr
            .children()
            .iter()
            .any(|(_, part)| takes_field(name, part)),
    }
}

/// `input` is after the name of a variable.
pub(super) fn missing_type(input: Tokens) -> Diagnostic {
    let error = input
        .unexpected("`:`")
        .with_help("a variable has a type, as in `var x: value := input`");
    let (next, gap) = (input.peek(0), input.previous().span.after());
    let ty = match (next.text, input.peek(1).text) {
        ("in", _) => return error.correcting(gap.to(next.span), ":"),
        (":=" | "=", "{" | "∅") => {
            return Diagnostic {
                correction: None,
                ..error.with_help(NO_SET_VARIABLES)
            };
        }
        (":=" | "=", "true" | "false") => ": bool",
        (":=" | "=", "none") => ": value?",
        (":=" | "=", "input") => ": value",
        (":=" | "=", "self") => ": proc",
        (":=" | "=", _) => ": int",
        _ if next.starts_line || next.text == ";" => ": value := input",
        _ => ":",
    };
    error.correcting(gap, ty)
}

/// `input` is after the type of a variable.
pub(super) fn missing_initial_value(input: Tokens, ty: &TypeName) -> Diagnostic {
    let (next, gap) = (input.peek(0), input.previous().span.after());
    let said = input.past(",");
    if said.peek(0).text == "initially" {
        return said
            .unexpected("`:=`")
            .correcting(gap.to(said.peek(0).span), " :=");
    }
    if !(next.starts_line || next.text == ";" || input.at_declaration()) {
        return input
            .unexpected("`:=`")
            .with_help("write `var x: value := input`, or `var x: value?` if it may be `none`");
    }
    let error = Diagnostic::error("this variable has no initial value", ty.base.span);
    error.correcting(
        gap,
        match ty.base.text.as_str() {
            "value" => " := input",
            "int" => " := 0",
            "bool" => " := false",
            "proc" => " := self",
            _ => "? := none",
        },
    )
}

/// `var a, b: T := e`, from after `var`.
pub(super) fn several_variables(input: Tokens) -> Diagnostic {
    let error = input.take_from(1).unexpected("`:`");
    let error = Diagnostic {
        correction: None,
        ..error.with_help("each variable has a `var` of its own")
    };
    let Ok((after, names)) = names(input) else {
        return error;
    };
    let mut end = after;
    while !end.peek(0).starts_line && end.peek(0).text != ";" {
        end = end.take_from(1);
    }
    let tail = input.written(after.previous().span.after().to(end.previous().span));
    if after.peek(0).text != ":" || names.len() * tail.len() > crate::lang::MAX_FILE_SIZE {
        return error;
    }
    let lines = names
        .iter()
        .map(|name| format!("{}{tail}", input.written(name.span)));
    error.correcting(end.since(input), lines.format("\nvar ").to_string())
}
