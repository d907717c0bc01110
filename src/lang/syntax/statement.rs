//! What a round holds: its `send` and its statements.

use nom::branch::alt;
use nom::combinator::opt;
use nom::multi::{many0, many0_count, many1, separated_list0};
use nom::sequence::{delimited, preceded, terminated};
use nom::{Input, Parser};

use super::expression::{call, expression, where_clause};
use super::tokens::{
    DECLARATIONS, Parsed, Tokens, end, expect, mismatch, name, need, new_name, refuse, token, word,
};
use super::{Expr, Guard, Name, SendRule, Stmt, StmtKind};
use crate::lang::{Diagnostic, Span};

const KEYWORDS: [&str; 7] = ["let", "if", "else", "either", "decide", "wait", "send"];

pub(super) fn semicolons(input: Tokens) -> Parsed<usize> {
    many0_count(token(";")).parse(input)
}

pub(super) fn round_body(input: Tokens) -> Parsed<(Option<SendRule>, Vec<Stmt>)> {
    let (input, opening) = terminated(need("{"), semicolons).parse(input)?;
    let (input, send) = terminated(opt(send_rule), semicolons).parse(input)?;
    let (rest, body) = statements(input, opening)?;
    Ok((rest, (send, body)))
}

fn send_rule(start: Tokens) -> Parsed<SendRule> {
    let (input, fields) = preceded(token("send"), message).parse(start)?;
    if let "," | "." | "+" | "-" | "=" = input.peek(0).text {
        let help = "put the fields in brackets, and name those that are not bare names: \
                    `send (x, next: ts + 1) to all`";
        return refuse(input.unexpected("`to`").with_help(help));
    }
    let target = alt((token("all").map(|_| None), expression.map(Some)));
    let (input, target) = preceded(need("to"), target).parse(input)?;
    let (rest, when) = opt(preceded(token("when"), expression)).parse(input)?;
    let rule = SendRule {
        fields,
        target,
        when,
        span: rest.since(start),
    };
    Ok((rest, rule))
}

fn message(input: Tokens) -> Parsed<Vec<(Name, Expr)>> {
    if input.peek(0).text == "to" && input.peek(1).text != "to" {
        let help = "a message without fields is `()`";
        return refuse(input.unexpected("a message").with_help(help));
    }
    let fields = || terminated(separated_list0(token(","), field), opt(token(",")));
    let forms = alt((
        delimited(token("("), fields(), need(")")),
        delimited(token("⟨"), fields(), need("⟩")),
        name.map(|name| vec![(name.clone(), Expr::name(name))]),
    ));
    expect("a name, or fields as in `(x, ack: true)`", forms)(input)
}

fn field(input: Tokens) -> Parsed<(Name, Expr)> {
    if let ")" | "⟩" = input.peek(0).text {
        return mismatch();
    }
    if let Ok((input, label)) = terminated(word, token(":")).parse(input) {
        let (rest, value) = expression(input)?;
        return Ok((rest, (label, value)));
    }
    let (rest, value) = expression(input)?;
    match name(input) {
        Ok((_, label)) if label.span == value.span => Ok((rest, (label, value))),
        _ => refuse(
            Diagnostic::error("this field needs a name", value.span)
                .with_help("write a name and a colon before it, as in `(ack: ts = phase)`"),
        ),
    }
}

fn block(input: Tokens) -> Parsed<Vec<Stmt>> {
    let (input, opening) = terminated(need("{"), semicolons).parse(input)?;
    input.nested(|input| statements(input, opening))
}

/// The statements up to the brace that closes `opening`.
fn statements(input: Tokens, opening: Span) -> Parsed<Vec<Stmt>> {
    let (input, body) = many0(statement).parse(input)?;
    match token("}")(input) {
        Ok((rest, _)) => Ok((rest, body)),
        Err(_) => refuse(not_a_statement(input, opening)),
    }
}

fn not_a_statement(input: Tokens, opening: Span) -> Diagnostic {
    let (first, second) = (input.peek(0), input.peek(1));
    if name(input).is_ok() && matches!(second.text, "=" | "<" | ":") {
        return input.take_from(1).unexpected("`:=`");
    }
    if end(input).is_ok() || DECLARATIONS.contains(&first.text) {
        return Diagnostic::error("this `{` is never closed", opening);
    }
    let error = input.unexpected("a statement or `}`");
    match first.text {
        "send" => Diagnostic::error("a round has one `send`, and it comes first", first.span)
            .with_help("for a condition, write `send x to all when c`"),
        "while" | "for" | "repeat" | "loop" => {
            error.with_help("there are no loops: the rounds repeat, phase after phase")
        }
        "elif" | "elsif" | "elseif" => error.with_help("write `else if`"),
        "where" => error.with_help("the condition of a `send` follows `when`"),
        _ if second.text == "." => error.with_help("a process assigns its own variables: `x := e`"),
        word => error.suggesting(word, KEYWORDS.into_iter().chain(["when"])),
    }
}

fn statement(start: Tokens) -> Parsed<Stmt> {
    let after_keyword = start.take_from(1);
    let (input, kind) = match start.peek(0).text {
        _ if start.at_assignment() => binding(start, StmtKind::Assign),
        // `wait = 1` is a mistaken assignment.
        _ if start.peek(1).text == "=" => mismatch(),
        "let" => binding(after_keyword, StmtKind::Let),
        "if" => conditional(after_keyword),
        "either" => either(after_keyword),
        "decide" => expression.map(StmtKind::Decide).parse(after_keyword),
        "wait" => expression.map(StmtKind::Wait).parse(after_keyword),
        _ => mismatch(),
    }?;
    let span = input.since(start);
    Ok((semicolons(input)?.0, Stmt { kind, span }))
}

fn binding(input: Tokens, statement: fn(Name, Expr) -> StmtKind) -> Parsed<StmtKind> {
    let (rest, (name, _, value)) = (new_name, need(":="), expression).parse(input)?;
    Ok((rest, statement(name, value)))
}

fn conditional(input: Tokens) -> Parsed<StmtKind> {
    let (input, guard) = guard(input)?;
    let (input, then) = block(input)?;
    let (rest, otherwise) = match token("else")(semicolons(input)?.0) {
        Ok((input, _)) if token("if")(input).is_ok() => {
            let (rest, chained) = input.nested(statement)?;
            (rest, vec![chained])
        }
        Ok((input, _)) => block(input)?,
        Err(_) => (input, Vec::new()),
    };
    Ok((rest, StmtKind::If(guard, then, otherwise)))
}

fn guard(input: Tokens) -> Parsed<Guard> {
    // A variable may be called `some`, but no name follows a variable, only an operator.
    let divides = matches!(input.peek(1).text, "div" | "mod") && input.peek(2).text != "in";
    let picked = preceded(token("some"), name).parse(input);
    let Some((input, message)) = picked.ok().filter(|_| !divides) else {
        let condition = match (name(input), input.at_assignment()) {
            (Ok((at_operator, _)), true) => refuse(at_operator.unexpected("a condition")),
            _ => expression(input),
        };
        return condition.map(|(rest, condition)| (rest, Guard::Condition(condition)));
    };
    let (input, _) = need("in")(input)?;
    let (input, certified) = match input.peek(1).text {
        "(" => expect("`inbox`", |input| call(input, "`inbox`"))
            .map(Some)
            .parse(input)?,
        _ => (need("inbox")(input)?.0, None),
    };
    let (rest, condition) = where_clause(input)?;
    Ok((rest, Guard::SomeMessage(message, certified, condition)))
}

fn either(input: Tokens) -> Parsed<StmtKind> {
    let (input, first) = block(input)?;
    let (rest, mut branches) = expect("`or`", many1(preceded(token("or"), block)))(input)?;
    branches.insert(0, first);
    Ok((rest, StmtKind::Either(branches)))
}
