//! Expressions, by precedence climbing: a bracket then costs a few stack frames, not one a level.

use nom::branch::alt;
use nom::combinator::{opt, value};
use nom::multi::{many1, separated_list1};
use nom::sequence::{preceded, terminated};
use nom::{Input, Parser};

use super::lexer::TokenKind;
use super::tokens::{
    Parsed, Tokens, expect, mismatch, name, need, new_name, number, refuse, token, word,
};
use super::{Comparison, Expr, ExprKind, Extreme, Multiplication, Name, Quantifier, Selection};
use crate::lang::{Diagnostic, Span};

pub(crate) const FUNCTIONS: [&str; 10] = [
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
];

/// Loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Implication,
    Disjunction,
    Conjunction,
    Comparison,
    Sum,
    Product,
    Operand,
}

pub(super) fn expression(input: Tokens) -> Parsed<Expr> {
    climb(input, Level::Implication)
}

/// An expression whose operators bind at least as tightly as `loosest`.
fn climb(start: Tokens, loosest: Level) -> Parsed<Expr> {
    let (mut input, mut left) = start.nested(operand)?;
    while let Some(level) = next_operator(input).filter(|&level| level >= loosest) {
        let (rest, kind) = input.nested(|input| continuation(input, level, left))?;
        (input, left) = node(start, rest, kind)?;
    }
    Ok((input, left))
}

fn node<'a>(start: Tokens<'a>, rest: Tokens<'a>, kind: ExprKind) -> Parsed<'a, Expr> {
    let expr = Expr::new(kind, rest.since(start));
    rest.fit(expr.height - 1, rest.previous().span)?;
    Ok((rest, expr))
}

fn next_operator(input: Tokens) -> Option<Level> {
    match input.peek(0).text {
        _ if input.at_assignment() => None,
        "=>" => Some(Level::Implication),
        "or" => Some(Level::Disjunction),
        "and" => Some(Level::Conjunction),
        "+" | "-" => Some(Level::Sum),
        "*" | "/" | "div" | "mod" => Some(Level::Product),
        _ => comparison(input).ok().map(|_| Level::Comparison),
    }
}

/// The operators of one level and their right operands, joined to `left`.
fn continuation(input: Tokens, level: Level, left: Expr) -> Parsed<ExprKind> {
    match level {
        Level::Implication => {
            let (rest, right) = expression(input.take_from(1))?;
            Ok((rest, ExprKind::Implies(left, right)))
        }
        Level::Disjunction => joined(input, left, disjunct, ExprKind::Or),
        Level::Conjunction => joined(input, left, conjunct, ExprKind::And),
        Level::Comparison => {
            let (rest, links) = many1(link).parse(input)?;
            Ok((rest, ExprKind::Chain(left, links)))
        }
        Level::Sum => joined(input, left, summand, ExprKind::Sum),
        Level::Product | Level::Operand => {
            let operator = match input.peek(0).text {
                "*" => Multiplication::Times,
                "/" => Multiplication::Over,
                "div" => Multiplication::Div,
                _ => Multiplication::Mod,
            };
            let (rest, right) = climb(input.take_from(1), Level::Operand)?;
            Ok((rest, ExprKind::Product(operator, left, right)))
        }
    }
}

fn joined(
    input: Tokens,
    first: Expr,
    further: fn(Tokens) -> Parsed<Expr>,
    join: fn(Vec<Expr>) -> ExprKind,
) -> Parsed<ExprKind> {
    let (rest, mut all) = many1(further).parse(input)?;
    all.insert(0, first);
    Ok((rest, join(all)))
}

fn disjunct(input: Tokens) -> Parsed<Expr> {
    climb(token("or")(input)?.0, Level::Conjunction)
}

fn conjunct(input: Tokens) -> Parsed<Expr> {
    climb(token("and")(input)?.0, Level::Comparison)
}

fn link(input: Tokens) -> Parsed<(Comparison, Expr)> {
    let (input, relation) = comparison(input)?;
    let (rest, right) = climb(input, Level::Sum)?;
    Ok((rest, (relation, right)))
}

fn summand(input: Tokens) -> Parsed<Expr> {
    match input.peek(0).text {
        "+" => climb(input.take_from(1), Level::Product),
        "-" => prefixed(input, Level::Product, ExprKind::Negate),
        _ => mismatch(),
    }
}

fn comparison(input: Tokens) -> Parsed<Comparison> {
    alt((
        value(Comparison::Equal, token("=")),
        value(Comparison::NotEqual, token("!=")),
        value(Comparison::Less, token("<")),
        value(Comparison::LessOrEqual, token("<=")),
        value(Comparison::Greater, token(">")),
        value(Comparison::GreaterOrEqual, token(">=")),
        value(Comparison::In, token("in")),
        value(Comparison::NotIn, token("not in")),
        value(Comparison::NotIn, (token("not"), token("in"))),
    ))
    .parse(input)
}

fn operand(input: Tokens) -> Parsed<Expr> {
    match input.peek(0).text {
        "not" => prefixed(input, Level::Comparison, ExprKind::Not),
        "-" => prefixed(input, Level::Operand, ExprKind::Negate),
        "if" if input.has_conditionals => conditional(input),
        "forall" => quantified(input, Quantifier::Forall),
        "exists" => quantified(input, Quantifier::Exists),
        _ if input.peek(0).kind == TokenKind::Number => multiple(input),
        _ => access(input),
    }
}

fn prefixed(start: Tokens, level: Level, operator: fn(Expr) -> ExprKind) -> Parsed<Expr> {
    let (rest, operand) = climb(start.take_from(1), level)?;
    node(start, rest, operator(operand))
}

fn conditional(start: Tokens) -> Parsed<Expr> {
    let (input, condition) = terminated(expression, need("then")).parse(start.take_from(1))?;
    let (input, then) = terminated(expression, need("else")).parse(input)?;
    let (rest, otherwise) = expression(input)?;
    node(start, rest, ExprKind::If(condition, then, otherwise))
}

fn quantified(start: Tokens, quantifier: Quantifier) -> Parsed<Expr> {
    let (input, names) = terminated(names, need("in")).parse(start.take_from(1))?;
    let (input, domain) = terminated(domain, need(":")).parse(input)?;
    let (rest, body) = expression(input)?;
    let kind = ExprKind::Quantified(quantifier, names, domain, body);
    node(start, rest, kind)
}

pub(super) fn names(input: Tokens) -> Parsed<Vec<Name>> {
    separated_list1(token(","), new_name).parse(input)
}

fn domain(input: Tokens) -> Parsed<Expr> {
    climb(input, Level::Operand)
}

/// A number, times the name or bracket that touches it.
fn multiple(start: Tokens) -> Parsed<Expr> {
    let (input, factor) = number(start)?;
    let factor = Expr::new(ExprKind::Number(factor), input.since(start));
    let next = input.peek(0);
    let multiplies = next.span.start == factor.span.end
        && (next.text == "(" || name(input).is_ok())
        && next_operator(input).is_none();
    if !multiplies {
        return Ok((input, factor));
    }
    let (rest, right) = access(input)?;
    let kind = ExprKind::Product(Multiplication::Times, factor, right);
    node(start, rest, kind)
}

/// An atom and the fields that are taken of it.
fn access(start: Tokens) -> Parsed<Expr> {
    let (mut input, mut expr) = atom(start)?;
    while let Ok((after_dot, _)) = token(".")(input) {
        let (rest, field) = expect("the name of a field", word)(after_dot)?;
        (input, expr) = node(start, rest, ExprKind::Field(expr, field))?;
    }
    Ok((input, expr))
}

fn atom(start: Tokens) -> Parsed<Expr> {
    let first = start.peek(0);
    let after = start.take_from(1);
    if first.text == "(" {
        let (input, mut inner) = expression(after)?;
        let (rest, _) = need(")")(input)?;
        inner.span = rest.since(start);
        return Ok((rest, inner));
    }
    let is_constant = matches!(first.text, "true" | "false" | "none");
    if !is_constant && (name(start).is_err() || start.at_assignment()) {
        return refuse(start.unexpected("an expression"));
    }
    if after.peek(0).text != "(" {
        return node(start, after, ExprKind::Name(first.text.to_owned()));
    }
    let arguments: fn(Tokens) -> Parsed<ExprKind> = match first.text {
        "count" => count_arguments,
        "min" => |input| aggregate_arguments(input, Some(Extreme::Min)),
        "max" => |input| aggregate_arguments(input, Some(Extreme::Max)),
        "most_frequent" => |input| aggregate_arguments(input, None),
        "HO" => |input| heard_of_arguments(input, false),
        "SHO" => |input| heard_of_arguments(input, true),
        "suspected" => |input| expression.map(ExprKind::Suspected).parse(input),
        "rank" => |input| expression.map(ExprKind::Rank).parse(input),
        "synchronous" | "consistent" => return call(start, "the name of a round"),
        _ if start.peek(3).text == ")" && word(start.take_from(2)).is_ok() => {
            return call(start, "`inbox`");
        }
        _ => return refuse(unknown_function(first.written, first.span)),
    };
    let (input, kind) = arguments(after.take_from(1))?;
    let (rest, _) = need(")")(input)?;
    node(start, rest, kind)
}

pub(super) fn call<'a>(start: Tokens<'a>, argument: &'static str) -> Parsed<'a, Expr> {
    let (rest, (function, _, argument, _)) =
        (word, need("("), expect(argument, word), need(")")).parse(start)?;
    node(start, rest, ExprKind::Call(function, argument))
}

pub(crate) fn unknown_function(name: &str, span: Span) -> Diagnostic {
    Diagnostic::error(format!("there is no function `{name}`"), span)
        .with_help(format!("the functions are `{}`", FUNCTIONS.join("`, `")))
        .suggesting(name, FUNCTIONS.into_iter().chain(["not"]))
}

fn count_arguments(input: Tokens) -> Parsed<ExprKind> {
    if input.peek(1).text == "in" {
        selection.map(ExprKind::Count).parse(input)
    } else {
        domain.map(ExprKind::Size).parse(input)
    }
}

fn aggregate_arguments(input: Tokens, extreme: Option<Extreme>) -> Parsed<ExprKind> {
    let (input, first) = expression(input)?;
    if let (Some(extreme), Ok((input, _))) = (extreme, token(",")(input)) {
        let (rest, second) = expression(input)?;
        return Ok((rest, ExprKind::Extreme(extreme, first, second)));
    }
    let expected = extreme.map_or("`for`", |_| "`for` or `,`");
    let (input, _) = expect(expected, token("for"))(input)?;
    let (rest, selection) = selection(input)?;
    Ok((rest, ExprKind::Aggregate(extreme, first, selection)))
}

fn heard_of_arguments(input: Tokens, intact: bool) -> Parsed<ExprKind> {
    let (input, round) = terminated(expect("the name of a round", word), need(",")).parse(input)?;
    let (rest, receiver) = expression(input)?;
    let kind = ExprKind::HeardOf {
        intact,
        round,
        receiver,
    };
    Ok((rest, kind))
}

fn selection(input: Tokens) -> Parsed<Selection> {
    let (input, (name, _, domain)) = (new_name, need("in"), domain).parse(input)?;
    let (rest, filter) = where_clause(input)?;
    let selection = Selection {
        name,
        domain,
        filter,
    };
    Ok((rest, selection))
}

pub(super) fn where_clause(input: Tokens) -> Parsed<Option<Expr>> {
    opt(preceded(token("where"), expression)).parse(input)
}
