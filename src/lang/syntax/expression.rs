//! Expressions, by precedence climbing: a bracket then costs a few stack frames, not one a level.

use nom::branch::alt;
use nom::combinator::value;
use nom::multi::many1;
use nom::{Input, Parser};

use super::atoms::{access, node, quantified};
use super::lexer::TokenKind;
use super::tokens::{INNER_KEYWORDS, Parsed, Tokens, mismatch, name, need, number, refuse, token};
use super::{Comparison, Expr, ExprKind, Multiplication, Quantifier};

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

impl<'a> Tokens<'a> {
    pub(super) fn expression(self) -> Parsed<'a, Expr> {
        climb(self, Level::Implication)
    }

    /// An expression without comparisons or logic.
    pub(super) fn term(self) -> Parsed<'a, Expr> {
        climb(self, Level::Sum)
    }

    pub(super) fn at_operator(self) -> bool {
        next_operator(self).is_some()
    }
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

fn next_operator(input: Tokens) -> Option<Level> {
    match input.peek(0).text {
        _ if input.at_assignment() => None,
        "=>" => Some(Level::Implication),
        "or" => Some(Level::Disjunction),
        "and" => Some(Level::Conjunction),
        "+" | "-" => Some(Level::Sum),
        "*" | "/" | "div" | "mod" | "∩" | "\\" => Some(Level::Product),
        _ => comparison(input).ok().map(|_| Level::Comparison),
    }
}

/// The operators of one level and their right operands, joined to `left`.
fn continuation(input: Tokens, level: Level, left: Expr) -> Parsed<ExprKind> {
    match level {
        Level::Implication => {
            let (rest, right) = input.take_from(1).expression()?;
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
            let (rest, right) = climb(input.take_from(1), Level::Operand)?;
            let kind = match input.peek(0).text {
                "*" => ExprKind::Product(Multiplication::Times, left, right),
                "/" => ExprKind::Product(Multiplication::Over, left, right),
                "div" => ExprKind::Product(Multiplication::Div, left, right),
                "mod" => ExprKind::Product(Multiplication::Mod, left, right),
                "∩" => ExprKind::Restricted(Comparison::In, left, right),
                _ => ExprKind::Restricted(Comparison::NotIn, left, right),
            };
            Ok((rest, kind))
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
        value(Comparison::Within, token("⊆")),
        value(Comparison::NotIn, token("not in")),
        value(Comparison::NotIn, (token("not"), token("in"))),
    ))
    .parse(input)
}

fn operand(input: Tokens) -> Parsed<Expr> {
    match input.peek(0).text {
        "not" => prefixed(input, Level::Comparison, ExprKind::Not),
        "-" => prefixed(input, Level::Operand, ExprKind::Negate),
        "and" => bulleted(input, ExprKind::And),
        "or" => bulleted(input, ExprKind::Or),
        "if" if input.reading.trusts_keywords => conditional(input),
        "forall" => quantified(input, Quantifier::Forall),
        "exists" => quantified(input, Quantifier::Exists),
        _ if input.peek(0).kind == TokenKind::Number => multiple(input),
        "(" if is_fraction(input) => multiple(input),
        _ => access(input),
    }
}

fn prefixed(start: Tokens, level: Level, operator: fn(Expr) -> ExprKind) -> Parsed<Expr> {
    let (rest, operand) = climb(start.take_from(1), level)?;
    node(start, rest, operator(operand))
}

/// A list whose items each begin with `∧`, or each with `∨`. As in TLA+, an item ends at the first
/// line that starts no further right than its bullet.
fn bulleted(start: Tokens, join: fn(Vec<Expr>) -> ExprKind) -> Parsed<Expr> {
    let (mut input, mut items) = (start, Vec::new());
    while items.is_empty()
        || (input.peek(0).starts_line && input.peek(0).text == start.peek(0).text)
    {
        let margin = input.peek(0).column + 1;
        let (rest, item) = input.take_from(1).within(margin, Tokens::expression)?;
        items.push(item);
        input = rest;
    }
    match <[Expr; 1]>::try_from(items) {
        Ok([only]) => Ok((input, only)),
        Err(several) => node(start, input, join(several)),
    }
}

fn conditional(start: Tokens) -> Parsed<Expr> {
    let (input, condition) = start.take_from(1).expression()?;
    if input.peek(0).text == "{" && start.peek(0).starts_line {
        return refuse(start.unexpected("an expression"));
    }
    let (input, _) = need("then")(input).or_else(|_| {
        refuse(
            input
                .unexpected("`then`")
                .with_help("within an expression, write `if c then a else b`"),
        )
    })?;
    let (input, then) = input.expression()?;
    let (input, _) = need("else")(input).or_else(|_| {
        refuse(
            input
                .unexpected("`else`")
                .with_help("an expression needs a value on both sides"),
        )
    })?;
    let (rest, otherwise) = input.expression()?;
    node(start, rest, ExprKind::If(condition, then, otherwise))
}

/// Whether something like `(2/3)` stands here.
fn is_fraction(input: Tokens) -> bool {
    let is_number = |ahead| input.peek(ahead).kind == TokenKind::Number;
    is_number(1) && input.peek(2).text == "/" && is_number(3) && input.peek(4).text == ")"
}

/// A number or a bracketed fraction, times the name or bracket that touches it.
fn multiple(start: Tokens) -> Parsed<Expr> {
    let (input, factor) = match number(start) {
        Ok((input, factor)) => node(start, input, ExprKind::Number(factor))?,
        Err(_) => access(start)?,
    };
    let next = input.peek(0).text;
    let is_keyword = INNER_KEYWORDS.contains(&next)
        || next == "then"
        || input.at_statement()
        || input.at_declaration();
    let multiplies = input.touches()
        && (matches!(next, "(" | "⌈" | "⌊" | "|") || name(input).is_ok())
        && (next != "|" || input.peek(1).kind == TokenKind::Word && input.take_from(1).touches())
        && !(is_keyword && is_fraction(start))
        && !input.at_operator();
    if !multiplies {
        return Ok((input, factor));
    }
    let (rest, right) = access(input)?;
    let kind = ExprKind::Product(Multiplication::Times, factor, right);
    node(start, rest, kind)
}
