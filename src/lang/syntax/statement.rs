//! What a round holds: its `send` and its statements.

use nom::sequence::preceded;
use nom::{Input, Parser};

use super::atoms::{domain, where_clause};
use super::blocks::block;
use super::mistakes::{not_a_statement, with_example};
use super::recovery::Sequence;
use super::send::send_rule;
use super::symbols::FREE_CHOICE;
use super::tokens::{Parsed, Tokens, becomes, name, need, new_name, refuse, token};
use super::{Expr, ExprKind, Extreme, Guard, Name, Selection, SendRule, Stmt, StmtKind};
use crate::lang::{Diagnostic, Span};

type RoundBody = (Option<SendRule>, Vec<Stmt>);

enum Item {
    Send(SendRule),
    Statement(Stmt),
}

pub(super) fn round_body(input: Tokens, column: usize) -> Parsed<RoundBody> {
    block(input, column, |input, ends| {
        let (rest, items) = Sequence {
            member: |input| match send_rule(input) {
                Err(nom::Err::Error(_)) => statement.map(Item::Statement).parse(input),
                Err(fault) => Err(with_example(fault, "send")),
                Ok((rest, rule)) => Ok((rest, Item::Send(rule))),
            },
            ends,
            resumes: |input| input.at_statement(),
            declares: false,
        }
        .read(input);
        let (mut send, mut body, mut spans) = (None, Vec::new(), Vec::new());
        for item in items {
            match item {
                Item::Send(rule) => {
                    if !spans.is_empty() {
                        rest.report(late_send(rest.token_at(rule.span.start).span));
                        let fields = rule.fields.iter().map(|(name, _)| name.text.clone());
                        rest.reading.skipped_words.borrow_mut().extend(fields);
                    }
                    spans.push(rule.span);
                    send.get_or_insert(rule);
                }
                Item::Statement(statement) => {
                    spans.push(statement.span);
                    body.push(statement);
                }
            }
        }
        (rest, (send, body), spans)
    })
}

fn late_send(span: Span) -> Diagnostic {
    Diagnostic::error("a round has one `send`, and it comes first", span).with_help(
        "for a condition, write `send x to all when c`; to send what was just computed, start another round",
    )
}

fn statements(input: Tokens, column: usize) -> Parsed<Vec<Stmt>> {
    input.nested(|input| {
        block(input, column, |input, ends| {
            let (rest, body) = Sequence {
                member: statement,
                ends,
                resumes: |input| input.at_statement(),
                declares: false,
            }
            .read(input);
            let spans = body.iter().map(|it| it.span).collect();
            (rest, body, spans)
        })
    })
}

fn statement(start: Tokens) -> Parsed<Stmt> {
    let (first, after) = (start.peek(0), start.take_from(1));
    let expression = Tokens::expression;
    let (rest, kind) = match (first.text, start.peek(1).text, start.peek(2).text) {
        _ if start.at_assignment() => binding(start, StmtKind::Assign),
        (_, "=", _) | (_, "<", "-") | (_, ":", "=") if name(start).is_ok() => {
            binding(start, StmtKind::Assign)
        }
        ("let", ..) => binding(after, StmtKind::Let),
        ("if", ..) => conditional(after, first.column),
        ("either", ..) => either(after, first.column),
        ("decide", ..) => expression.map(StmtKind::Decide).parse(after),
        ("wait", ..) => expression.map(StmtKind::Wait).parse(past_until(after)),
        ("halt", ..) => Ok((after, StmtKind::Halt)),
        ("send", ..) => refuse(late_send(first.span)),
        _ => refuse(not_a_statement(start)),
    }
    .map_err(|fault| with_example(fault, first.text))?;
    let span = rest.since(start);
    Ok((rest, Stmt { kind, span }))
}

/// A variable may be called `until`, but then no operand follows it on its line.
fn past_until(input: Tokens) -> Tokens {
    let after = input.take_from(1);
    let next = after.peek(0);
    let ends = next.starts_line || matches!(next.text, "}" | ";" | ".") || after.at_statement();
    if input.peek(0).text == "until" && !ends && !after.at_operator() {
        after
    } else {
        input
    }
}

fn binding(input: Tokens, statement: fn(Name, Expr) -> StmtKind) -> Parsed<StmtKind> {
    let (rest, (name, _, value)) = (new_name, becomes, Tokens::expression).parse(input)?;
    Ok((rest, statement(name, value)))
}

/// `column` is that of the first `if` in a chain.
fn conditional(start: Tokens, column: usize) -> Parsed<StmtKind> {
    let invalid =
        |end: Tokens| Guard::Condition(Expr::new(ExprKind::Invalid, end.peek(0).span.before()));
    let (input, guard) = start.header(guard, invalid)?;
    let (input, then) = statements(input, column)?;
    let next = input.past(";");
    let (rest, otherwise) = match next.peek(0).text {
        _ if next.at_assignment() => (input, Vec::new()),
        // On a line of its own, an `if` is the first statement of an indented block.
        "else"
            if token("if")(next.take_from(1)).is_ok()
                && !is_indented_if(next.take_from(1), input) =>
        {
            chained(next.take_from(1), column)?
        }
        "else" => statements(next.take_from(1), column)?,
        "elif" | "elsif" | "elseif" => {
            next.report(
                next.unexpected("`else if`")
                    .correcting(next.peek(0).span, "else if"),
            );
            chained(next, column)?
        }
        _ => (input, Vec::new()),
    };
    Ok((rest, StmtKind::If(guard, then, otherwise)))
}

/// The `if` after an `else`.
fn chained(start: Tokens, column: usize) -> Parsed<Vec<Stmt>> {
    let (rest, kind) = start
        .take_from(1)
        .nested(|input| conditional(input, column))?;
    let span = rest.since(start);
    Ok((rest, vec![Stmt { kind, span }]))
}

/// Whether this `if` starts a line, after an `else` whose own `if` has no braces.
fn is_indented_if(input: Tokens, after_then: Tokens) -> bool {
    input.peek(0).starts_line && after_then.previous().text != "}"
}

fn guard(input: Tokens) -> Parsed<Guard> {
    // A variable may be called `some`, but no name follows a variable, only an operator.
    let divides =
        matches!(input.peek(1).text, "div" | "mod" | "then") && input.peek(2).text != "in";
    let picked = preceded(token("some"), name).parse(input);
    let (rest, guard) = match picked.ok().filter(|_| !divides) {
        Some((input, name)) => choice(input, name)?,
        None if name(input).is_ok() && input.at_assignment() => {
            return refuse(input.take_from(1).unexpected("a condition"));
        }
        None => Tokens::expression.map(Guard::Condition).parse(input)?,
    };
    if matches!(rest.peek(0).text, "{" | "then" | ":")
        || rest.peek(0).starts_line
        || rest.at_statement()
    {
        return Ok((rest, guard));
    }
    let error = rest.unexpected("`{`");
    refuse(match (input.peek(0).text, best(rest)) {
        ("exists", Some(_)) => { error.correcting(input.peek(0).span.to(input.peek(1).span.before()), "some ") }
        ("all" | "every" | "each", _) if input.peek(2).text == "in" => error.correcting(input.peek(0).span, "forall"),
        ("any" | "random", _) => error.with_help(FREE_CHOICE),
        ("received" | "receive" | "got", _) => error.with_help(
            "take the message with `if some m in inbox where m.from = coord { x := m.x }`",
        ),
        (_, _) if rest.peek(0).text == "do" => error.correcting(rest.peek(0).span, "then"),
        _ => error.respelling(rest.peek(0).text, ["where", "maximising", "minimising", "then"]).or_help(
            "a condition is a formula, such as `count(m in inbox where m.x = x) > n/2` or `coord in inbox`",
        ),
    })
}

/// What follows `some m`.
fn choice(input: Tokens, name: Name) -> Parsed<Guard> {
    let (mut input, domain) = preceded(need("in"), domain).parse(input)?;
    let (mut filter, mut keys) = (None, Vec::new());
    loop {
        let after = input.take_from(1);
        let opens_block =
            after.peek(0).starts_line || after.at_statement() || after.peek(0).text == "{";
        if let Some(extreme) = best(input) {
            let (rest, key) = after.expression()?;
            keys.push((extreme, key));
            input = rest;
        } else if filter.is_some() {
            break;
        } else if matches!(input.peek(0).text, ":" | "." | "|") && !opens_block {
            (input, filter) = Tokens::expression.map(Some).parse(after)?;
        } else if let (rest, Some(condition)) = where_clause(input)? {
            (input, filter) = (rest, Some(condition));
        } else {
            break;
        }
    }
    Ok((
        input,
        Guard::Some(
            Selection {
                name,
                domain,
                filter,
            },
            keys,
        ),
    ))
}

fn best(input: Tokens) -> Option<Extreme> {
    match input.peek(0).text {
        "maximising" | "maximizing" => Some(Extreme::Max),
        "minimising" | "minimizing" => Some(Extreme::Min),
        _ => None,
    }
}

fn either(input: Tokens, column: usize) -> Parsed<StmtKind> {
    let (mut input, first) = statements(input, column)?;
    let mut branches = vec![first];
    while let Ok((after, _)) = token("or")(input) {
        let (rest, branch) = statements(after, column)?;
        branches.push(branch);
        input = rest;
    }
    if branches.len() == 1 {
        let error = input
            .unexpected("`or`")
            .with_help("`either` chooses among two blocks or more");
        input.report(error.correcting(input.previous().span.after(), " or { }"));
    }
    Ok((input, StmtKind::Either(branches)))
}
