//! Names, calls, brackets, sets, and the forms that bind a name.

use nom::branch::alt;
use nom::combinator::opt;
use nom::multi::separated_list0;
use nom::sequence::{preceded, terminated};
use nom::{Input, Parser};

use super::lexer::TokenKind;
use super::mistakes::{half_a_selection, missing_collection};
use super::tokens::{
    INNER_KEYWORDS, Parsed, Tokens, expect, name, names, need, new_name, refuse, round_name, token,
    word,
};
use super::{Comparison, Expr, ExprKind, Extreme, Name, Quantifier, Selection};
use crate::lang::Diagnostic;

pub(crate) const FUNCTIONS: [&str; 13] = [
    "count",
    "min",
    "max",
    "most_frequent",
    "HO",
    "SHO",
    "suspected",
    "rank",
    "synchronous",
    "consistent",
    "values",
    "ceil",
    "floor",
];

/// The functions whose names a `def` or a certificate cannot take.
pub(crate) const RESERVED_FUNCTIONS: &[&str] = FUNCTIONS.split_at(10).0;

pub(super) fn node<'a>(start: Tokens<'a>, rest: Tokens<'a>, kind: ExprKind) -> Parsed<'a, Expr> {
    let expr = Expr::new(kind, rest.since(start));
    rest.fit(expr.height - 1, rest.previous().span)?;
    Ok((rest, expr))
}

/// An atom and the fields that are taken of it.
pub(super) fn access(start: Tokens) -> Parsed<Expr> {
    let (mut input, mut expr) = atom(start)?;
    while let Ok((after_dot, _)) = token(".")(input) {
        let (rest, field) = expect("the name of a field", word)(after_dot)?;
        (input, expr) = node(start, rest, ExprKind::Field(expr, field))?;
    }
    Ok((input, expr))
}

fn atom(start: Tokens) -> Parsed<Expr> {
    let (first, after) = (start.peek(0), start.take_from(1));
    let (rest, kind) = match first.text {
        "(" => {
            let (rest, mut inner) = enclosed(after, Tokens::expression, ")")?;
            inner.span = rest.since(start);
            return Ok((rest, inner));
        }
        "⌈" | "⌊" | "|" | "{" => bracketed(start)?,
        "true" | "false" | "none" | "∅" => (after, ExprKind::Name(first.text.to_owned())),
        _ if name(start).is_err() || start.at_assignment() || starts_anew(start) => {
            return refuse(start.unexpected("an expression"));
        }
        "any" if token("value")(after).is_ok() && !after.at_assignment() => {
            (after.take_from(1), ExprKind::AnyValue)
        }
        "min" | "max" if after.at_set() => {
            let (rest, set) = after.nested(atom)?;
            (rest, ExprKind::Call(word(start)?.1, vec![set]))
        }
        _ if after.peek(0).text == "(" => call(start)?,
        _ => (after, ExprKind::Name(first.text.to_owned())),
    };
    node(start, rest, kind)
}

/// Whether the line before this one broke off, and a statement or a declaration starts here.
fn starts_anew(input: Tokens) -> bool {
    let next = input.peek(1);
    let has_operand = matches!(next.kind, TokenKind::Word | TokenKind::Number)
        || matches!(next.text, "{" | "forall" | "exists");
    input.reading.trusts_keywords
        && input.peek(0).starts_line
        && (input.at_statement() || input.at_declaration())
        && has_operand
        && !INNER_KEYWORDS.contains(&next.text)
}

/// What stands before a closing bracket, where indentation means nothing.
fn enclosed<'a, T>(
    input: Tokens<'a>,
    rule: impl FnOnce(Tokens<'a>) -> Parsed<'a, T>,
    close: &'static str,
) -> Parsed<'a, T> {
    input.within(0, |input| {
        let (input, inner) = rule(input)?;
        Ok((need(close)(input)?.0, inner))
    })
}

fn bracketed(start: Tokens) -> Parsed<ExprKind> {
    let after = start.take_from(1);
    let rounded = |extreme, close| {
        let (rest, inner) = enclosed(after, Tokens::expression, close)?;
        Ok((rest, ExprKind::Rounded(extreme, inner)))
    };
    match start.peek(0).text {
        "⌈" => rounded(Extreme::Max, "⌉"),
        "⌊" => rounded(Extreme::Min, "⌋"),
        "|" => enclosed(after, Tokens::term, "|").map(|(rest, set)| (rest, ExprKind::Size(set))),
        _ if !start.at_set() => refuse(start.unexpected("an expression")),
        _ => enclosed(after, set, "}"),
    }
}

/// What stands between the braces of a set.
fn set(input: Tokens) -> Parsed<ExprKind> {
    match input.peek(1).text {
        "in" => selection.map(ExprKind::Subset).parse(input),
        "," => refuse(
            Diagnostic::error("a set cannot be listed", input.previous().span).with_help(
                "to test, write `x = a or x = b`; to choose, `either { x := a } or { x := b }`",
            ),
        ),
        _ => {
            let (input, element) = input.expression()?;
            let (rest, selection) = selection(input.take_from(1))?;
            Ok((rest, ExprKind::Values(element, selection)))
        }
    }
}

fn call(start: Tokens) -> Parsed<ExprKind> {
    let (input, function) = word(start)?;
    let input = input.take_from(1);
    let arguments = |input| match function.text.as_str() {
        "count" => count_arguments(input),
        "min" => aggregate_arguments(input, Some(Extreme::Min), function),
        "max" => aggregate_arguments(input, Some(Extreme::Max), function),
        "most_frequent" => aggregate_arguments(input, None, function),
        "HO" | "SHO" if input.peek(1).text == "," => {
            heard_of_arguments(input, function.text == "SHO")
        }
        "suspected" => Tokens::expression.map(ExprKind::Suspected).parse(input),
        "rank" => Tokens::expression.map(ExprKind::Rank).parse(input),
        "synchronous" | "consistent" => {
            let (rest, round) = round_name(input)?;
            Ok((rest, ExprKind::OfRound(function, round)))
        }
        _ => plain_arguments(input, function),
    };
    enclosed(input, arguments, ")")
}

fn plain_arguments(start: Tokens, function: Name) -> Parsed<ExprKind> {
    if start.peek(0).text == ")" {
        return Ok((start, ExprKind::Call(function, Vec::new())));
    }
    let (input, mut arguments) = separated_list0(token(","), Tokens::expression).parse(start)?;
    match input.peek(0).text {
        "for" if function.text == "values" && arguments.len() == 1 => {
            let (rest, selection) = selection(input.take_from(1))?;
            Ok((rest, ExprKind::Values(arguments.remove(0), selection)))
        }
        "where" | ":" | "|" if function.text == "len" => count_arguments(start),
        "for" | "where" | ":" | "|" => refuse(unknown_function(&function)),
        _ => Ok((input, ExprKind::Call(function, arguments))),
    }
}

pub(crate) fn unknown_function(Name { text, span }: &Name) -> Diagnostic {
    let error = Diagnostic::error(format!("there is no function `{text}`"), *span);
    let meant = match text.to_lowercase().as_str() {
        "size" | "length" | "card" | "cardinality" | "number" => "count",
        "smallest" | "least" | "minimum" => "min",
        "largest" | "greatest" | "highest" | "maximum" => "max",
        "mode" | "smor" | "plurality" | "most_common" => "most_frequent",
        "ceiling" => "ceil",
        "set" | "distinct" => "values",
        "any" | "some" | "choose" | "pick" | "select" => {
            return error.with_help(
                "take a message with `if some m in inbox { x := m.x }`, and the best with `maximising`; `exists` tests for one, and `either` or `any value` chooses freely",
            );
        }
        "argmax" | "argmin" => {
            return error.with_help(
                "write `if some m in inbox maximising m.ts { x := m.x }`, or `minimising`",
            );
        }
        "random" | "coin" | "flip" | "toss" => {
            return error.with_help("write `either { x := 0 } or { x := 1 }`, or `x := any value`");
        }
        _ => {
            let functions = FUNCTIONS.join("`, `");
            return error
                .with_help(format!("name it with `def`, or use one of `{functions}`"))
                .respelling(text, FUNCTIONS.into_iter().chain(["not"]));
        }
    };
    error.correcting(*span, meant)
}

fn count_arguments(input: Tokens) -> Parsed<ExprKind> {
    if input.peek(1).text == "in" {
        return selection.map(ExprKind::Count).parse(input);
    }
    let (rest, set) = input.term()?;
    if let Ok((after, _)) = token("for")(rest) {
        let error = rest
            .unexpected("`)`")
            .with_help("to count distinct values, write `count(values(…))`");
        return refuse(error.correcting(set.span.to(after.peek(0).span.before()), ""));
    }
    if rest.peek(0).text == "where" {
        return refuse(half_a_selection(rest, &set));
    }
    Ok((rest, ExprKind::Size(set)))
}

fn aggregate_arguments(
    start: Tokens,
    extreme: Option<Extreme>,
    function: Name,
) -> Parsed<ExprKind> {
    let (mut input, mut first) = start.expression()?;
    if input.peek(0).text == ")" {
        return Ok((input, ExprKind::Call(function, vec![first])));
    }
    while let (Some(extreme), Ok((after, _))) = (extreme, token(",")(input)) {
        let (rest, second) = after.expression()?;
        let kind = ExprKind::Extreme(extreme, first, second);
        if rest.peek(0).text != "," {
            return Ok((rest, kind));
        }
        (input, first) = node(start, rest, kind)?;
    }
    if !matches!(input.peek(0).text, "for" | ":" | "|") {
        let error = input.unexpected(extreme.map_or("`for`", |_| "`for` or `,`"));
        return refuse(error.or_help(format!("write `{}(m.x for m in inbox)`", function.text)));
    }
    let (rest, selection) = selection(input.take_from(1))?;
    Ok((rest, ExprKind::Aggregate(extreme, first, selection)))
}

fn heard_of_arguments(input: Tokens, intact: bool) -> Parsed<ExprKind> {
    let (input, round) = terminated(round_name, need(",")).parse(input)?;
    let (rest, receiver) = input.expression()?;
    let kind = ExprKind::HeardOf {
        intact,
        round,
        receiver,
    };
    Ok((rest, kind))
}

pub(super) fn quantified(start: Tokens, quantifier: Quantifier) -> Parsed<Expr> {
    let (input, names) = names(start.take_from(1))?;
    if matches!(input.peek(0).text, ":" | ".") {
        return refuse(missing_collection(input, &names));
    }
    if let ([kind], Ok((_, member))) = (&names[..], name(input))
        && matches!(&*kind.text, "correct" | "faulty" | "byzantine")
    {
        let written = format!("{} in {}", member.text, kind.text);
        return refuse(
            input
                .unexpected("`in`")
                .correcting(kind.span.to(member.span), written),
        );
    }
    let (input, domain) = preceded(need("in"), domain).parse(input)?;
    let (input, filter) = where_clause(input)?;
    let (rest, body) = match (input.peek(0).text, filter) {
        ("," | ":" | "." | "*" | "|" | "forall" | "exists", filter) => {
            let (rest, body) = quantified_body(input, quantifier)?;
            match (filter, quantifier) {
                (None, _) => (rest, body),
                (Some(filter), Quantifier::Forall) => {
                    node(input, rest, ExprKind::Implies(filter, body))?
                }
                (Some(filter), Quantifier::Exists) => {
                    node(input, rest, ExprKind::And(vec![filter, body]))?
                }
            }
        }
        (_, Some(filter)) if quantifier == Quantifier::Exists => (input, filter),
        // A key ends it too, so that the statement can ask for `some`.
        ("{" | "then" | "maximising" | "maximizing" | "minimising" | "minimizing", None)
            if quantifier == Quantifier::Exists =>
        {
            let always = ExprKind::Name("true".to_owned());
            (input, Expr::new(always, domain.span.after()))
        }
        _ => return refuse(input.unexpected("`:`")),
    };
    node(
        start,
        rest,
        ExprKind::Quantified(quantifier, names, domain, body),
    )
}

/// `input` is at what follows a quantifier's collection.
fn quantified_body(input: Tokens, quantifier: Quantifier) -> Parsed<Expr> {
    let binds_more = name(input.take_from(1)).is_ok() && matches!(input.peek(2).text, "in" | ",");
    match input.peek(0).text {
        "," if binds_more => input.nested(|input| quantified(input, quantifier)),
        "forall" | "exists" => input.expression(),
        _ => input.take_from(1).expression(),
    }
}

/// A collection has no fields, so a dot may end it.
pub(super) fn domain(start: Tokens) -> Parsed<Expr> {
    let (mut input, mut set) = start.nested(atom)?;
    while let "∩" | "\\" = input.peek(0).text {
        let relation = match input.peek(0).text {
            "∩" => Comparison::In,
            _ => Comparison::NotIn,
        };
        let (rest, other) = input.take_from(1).nested(atom)?;
        (input, set) = node(start, rest, ExprKind::Restricted(relation, set, other))?;
    }
    Ok((input, set))
}

fn selection(input: Tokens) -> Parsed<Selection> {
    let (input, (name, _, domain)) = (new_name, need("in"), domain).parse(input)?;
    let (rest, filter) = match input.peek(0).text {
        ":" | "|" | "," | "if" | "and" => input
            .take_from(1)
            .expression()
            .map(|(rest, it)| (rest, Some(it)))?,
        _ => where_clause(input)?,
    };
    let selection = Selection {
        name,
        domain,
        filter,
    };
    Ok((rest, selection))
}

pub(super) fn where_clause(input: Tokens) -> Parsed<Option<Expr>> {
    let words = alt((
        token("where"),
        token("with"),
        preceded(token("such"), token("that")),
    ));
    opt(preceded(words, Tokens::expression)).parse(input)
}
