//! A round's `send`.

use nom::branch::alt;
use nom::combinator::opt;
use nom::multi::separated_list0;
use nom::sequence::{delimited, preceded, terminated};
use nom::{Input, Parser};

use super::symbols::ONE_OR_ALL;
use super::tokens::{Parsed, Tokens, expect, mismatch, name, need, refuse, token, word};
use super::{Expr, ExprKind, Name, SendRule};
use crate::lang::Diagnostic;

/// `send …`, or an `if` that holds nothing else.
pub(super) fn send_rule(start: Tokens) -> Parsed<SendRule> {
    match start.peek(0).text {
        "if" if start.is_first_in_braces() || start.previous().text == ":" => {
            guarded(start).or_else(|_| mismatch())
        }
        _ if start.at_keyword(&["send"]) => plain(start),
        _ => mismatch(),
    }
}

fn guarded(start: Tokens) -> Parsed<SendRule> {
    let (input, condition) = preceded(token("if"), Tokens::expression).parse(start)?;
    let (input, _) = opt(alt((token("then"), token(":")))).parse(input)?;
    let (input, brace) = opt(token("{")).parse(input)?;
    let (input, mut rule) = plain(input)?;
    let input = input.past(";");
    let next = input.peek(0);
    let rest = match brace {
        Some(_) => token("}")(input)?.0,
        None if next.text == "end" && input.peek(1).text == "if" && !input.peek(1).starts_line => {
            input.take_from(2)
        }
        None if input.at_keyword(&["end", "endif", "fi"]) => input.take_from(1),
        None if next.text == "}" || (next.starts_line && next.column <= start.peek(0).column) => {
            input
        }
        None => return mismatch(),
    };
    if rule.when.is_some() || token("else")(rest.past(";")).is_ok() {
        return mismatch();
    }
    (rule.when, rule.span) = (Some(condition), rest.since(start));
    Ok((rest, rule))
}

fn plain(start: Tokens) -> Parsed<SendRule> {
    let (input, fields) = preceded(token("send"), message).parse(start)?;
    if token("to")(input).is_err() {
        return refuse(no_target(start.take_from(1), input));
    }
    if input.peek(1).text == "{" {
        let error = input.take_from(1).unexpected("`all` or a process");
        return refuse(error.with_help(ONE_OR_ALL));
    }
    let everybody = alt((token("all"), token("procs")));
    let everybody = terminated(everybody, opt(token("processes"))).map(|_| None);
    let (input, target) =
        alt((everybody, Tokens::expression.map(Some))).parse(input.take_from(1))?;
    if input.at_keyword(&["\\", "∩", "except"]) {
        return refuse(
            input
                .unexpected("`when` or a statement")
                .with_help(ONE_OR_ALL),
        );
    }
    if input.peek(0).text == "where" || at_trailing_if(input) {
        let error = input
            .unexpected("`when`")
            .with_help("the condition of a `send` follows `when`");
        return refuse(error.correcting(input.peek(0).span, "when"));
    }
    let (rest, when) = opt(preceded(token("when"), Tokens::expression)).parse(input)?;
    let rule = SendRule {
        fields,
        target,
        when,
        span: rest.since(start),
    };
    Ok((rest, rule))
}

/// Whether the line goes on with `if` and a condition, and no block follows them.
fn at_trailing_if(input: Tokens) -> bool {
    let has_no_block = |(rest, _): (Tokens, Expr)| match rest.peek(0).text {
        "{" | "then" | ":" => false,
        text => rest.peek(0).starts_line || matches!(text, "}" | ";"),
    };
    input.at_keyword(&["if"])
        && !input.peek(0).starts_line
        && input.peek(1).text != "some"
        && input.take_from(1).expression().is_ok_and(has_no_block)
}

/// No `to` follows the message that starts at `message`.
fn no_target(message: Tokens, input: Tokens) -> Diagnostic {
    let (error, next) = (input.unexpected("`to`"), input.peek(0));
    if next.starts_line || matches!(next.text, "}" | ";" | "when") {
        return error.correcting(input.previous().span.after(), " to all");
    }
    if !(input.at_operator() || matches!(next.text, "," | "." | "(")) {
        return error.or_help("write `send x to all` or `send x to coord`");
    }
    if next.text == "(" && input.previous().span == message.peek(0).span {
        return error.with_help(
            "the round says what kind a message is: write just its fields, as in `send (x, ts: phase) to all`",
        );
    }
    let error =
        error.with_help("put the fields in brackets, and name those that are not bare names");
    let Ok((rest, parts)) = separated_list0(token(","), Tokens::expression).parse(message) else {
        return error;
    };
    let fields = parts
        .iter()
        .enumerate()
        .map(|(index, part)| match *part.kind {
            ExprKind::Name(_) => input.written(part.span).to_owned(),
            _ => format!("field{}: {}", index + 1, input.written(part.span)),
        });
    error.correcting(
        rest.since(message),
        format!("({})", fields.collect::<Vec<_>>().join(", ")),
    )
}

fn message(input: Tokens) -> Parsed<Vec<(Name, Expr)>> {
    if input.peek(0).text == "to" && input.peek(1).text != "to" {
        let error = input
            .unexpected("a message")
            .with_help("a message without fields is `()`");
        return refuse(error.correcting(input.peek(0).span.before(), "() "));
    }
    let fields = || terminated(separated_list0(token(","), field), opt(token(",")));
    let bare = || name.map(|name| (name.clone(), Expr::name(name)));
    let forms = alt((
        delimited(token("("), fields(), need(")")),
        delimited(token("⟨"), fields(), need("⟩")),
        delimited(token("<"), separated_list0(token(","), bare()), token(">")),
        bare().map(|field| vec![field]),
    ));
    expect("a name, or fields as in `(x, ack: true)`", forms)(input)
}

fn field(input: Tokens) -> Parsed<(Name, Expr)> {
    if let ")" | "⟩" = input.peek(0).text {
        return mismatch();
    }
    if let Ok((input, label)) = terminated(word, token(":")).parse(input) {
        let (rest, value) = input.expression()?;
        return Ok((rest, (label, value)));
    }
    let (rest, value) = input.expression()?;
    match name(input) {
        Ok((_, label)) if label.span == value.span => Ok((rest, (label, value))),
        _ => refuse(
            Diagnostic::error("this field needs a name", value.span)
                .with_help("write a name and a colon before it")
                .correcting(value.span.before(), "field: "),
        ),
    }
}
