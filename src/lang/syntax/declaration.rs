//! A file and its declarations.

use dashu_int::IBig;
use nom::branch::alt;
use nom::combinator::{opt, value, verify};
use nom::multi::{separated_list0, separated_list1};
use nom::sequence::{delimited, preceded};
use nom::{Input, Parser};

use super::atoms::where_clause;
use super::lexer::TokenKind;
use super::mistakes::{
    INTEGER_PARAMETERS, NAMELESS_INPUT, at_other_type, missing_initial_value, missing_type,
    not_a_declaration, several_variables, with_example,
};
use super::recovery::Sequence;
use super::statement::round_body;
use super::symbols::NO_SET_VARIABLES;
use super::tokens::{
    Parsed, Tokens, becomes, expect, name, names, need, new_name, number, refuse, round_name,
    token, word,
};
use super::{
    Coordinator, Declaration, DeclarationKind, Expr, ExprKind, File, Hint, Name, Timing, TypeName,
};
use crate::lang::Diagnostic;

pub(super) fn file(input: Tokens) -> Parsed<File> {
    let (input, name) = title(input);
    let (rest, declarations) = Sequence {
        member: declaration,
        ends: |_| false,
        resumes: |input| input.at_declaration(),
        declares: true,
    }
    .read(input);
    let mut after_proof = declarations
        .iter()
        .skip_while(|declaration| declaration.keyword.text != "proof");
    if let Some(late) = after_proof.nth(1) {
        let error = Diagnostic::error("nothing may follow the `proof` block", late.keyword.span);
        rest.report(error.with_help("move the `proof` block to the end of the file"));
    }
    let file = File {
        name,
        declarations,
        skipped_words: rest.reading.skipped_words.take(),
        skips_declarations: rest.reading.skips_declarations.get(),
    };
    Ok((rest, file))
}

/// `algorithm Name`.
fn title(start: Tokens) -> (Tokens, Name) {
    let first = start.peek(0);
    let untitled = Name {
        text: String::new(),
        span: first.span,
    };
    let goes_on = |input: Tokens| {
        !(input.peek(0).starts_line || input.peek(0).text == ";" || input.at_declaration())
    };
    let end_of_line = |mut input| {
        while goes_on(input) {
            input = input.take_from(1);
        }
        input
    };
    if first.text != "algorithm" {
        let error = start.unexpected("`algorithm`");
        if start.at_declaration() || first.kind == TokenKind::End {
            start.report(error.correcting(first.span.before(), "algorithm Name\n"));
            return (start, untitled);
        }
        start.report(error.or_help("a file starts with `algorithm Name`"));
        return (end_of_line(start.take_from(1)), untitled);
    }
    let input = start.take_from(1);
    if let Ok((rest, name)) = name(input)
        && !goes_on(rest)
    {
        return (rest, name);
    }
    if !goes_on(input) && word(input).is_err() {
        start.report(
            input
                .unexpected("a name")
                .correcting(first.span.after(), " Name"),
        );
        return (input, untitled);
    }
    let rest = end_of_line(input.take_from(1));
    let span = rest.since(input);
    let parts = input.written(span).split(|c: char| !c.is_alphanumeric());
    let joined = parts
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join("_");
    let joined = joined.trim_start_matches(|c: char| !c.is_alphabetic());
    start.report(
        Diagnostic::error("this is not a name", span)
            .with_help("a name holds letters, digits and `_`")
            .correcting(
                span,
                if joined.is_empty() || name(input).is_err() && joined == input.peek(0).text {
                    "Name"
                } else {
                    joined
                },
            ),
    );
    (rest, untitled)
}

fn declaration(start: Tokens) -> Parsed<Declaration> {
    use DeclarationKind as K;
    let Ok((input, keyword)) = word(start) else {
        return refuse(not_a_declaration(start));
    };
    let expression = Tokens::expression;
    let (rest, kind) = match keyword.text.as_str() {
        "param" => parameters(input),
        "inputs" => inputs(input),
        "coordinator" => coordinator.map(K::Coordinator).parse(input),
        "messages" => need("corruptible").map(|_| K::Corruptible).parse(input),
        "faults" => separated_list1(token(","), (expression, fault_kind))
            .map(K::Faults)
            .parse(input),
        "claims" => separated_list1(token(","), expect("the name of a property", word))
            .map(K::Claims)
            .parse(input),
        "certificate" => (
            new_name,
            need("from"),
            round_name,
            need("where"),
            expression,
        )
            .map(|(name, _, round, _, condition)| K::Certificate(name, round, condition))
            .parse(input),
        "type" => (new_name, need("="), separated_list1(token("|"), new_name))
            .map(|(name, _, constants)| K::Enum(name, constants))
            .parse(input),
        "var" => variable(input),
        "def" => definition(input),
        "round" => round(start),
        "assume" if is_initially(input) => {
            (preceded(opt(token(":")), expression).map(K::Initially)).parse(input.take_from(1))
        }
        "assume" => expression.map(K::Assume).parse(input),
        "property" => (property_name, expression)
            .map(|(name, formula)| K::Property(name, formula))
            .parse(input),
        "termination" => termination(input),
        "proof" => proof(input),
        _ => refuse(not_a_declaration(start)),
    }
    .map_err(|fault| with_example(fault, &keyword.text))?;
    let declaration = Declaration {
        keyword,
        kind,
        span: rest.since(start),
    };
    Ok((rest, declaration))
}

fn parameters(start: Tokens) -> Parsed<DeclarationKind> {
    let (mut input, mut names) = names(start)?;
    // Papers list `n` with the others.
    names.retain(|name| name.text != "n");
    if input.peek(0).text == ":" {
        let span = input.peek(0).span.to(input.peek(1).span);
        let error = Diagnostic::error("a parameter is always an `int`", span);
        if at_other_type(input) {
            return refuse(error.with_help(INTEGER_PARAMETERS));
        }
        input.report(
            error
                .with_help("bound it after `where`")
                .correcting(span, ""),
        );
        input = input.take_from(2);
    }
    if input.at_operator() {
        let last = input.previous().span;
        let condition = format!(" where {}", input.written(last));
        return refuse(
            input
                .unexpected("`where`")
                .correcting(last.after(), condition),
        );
    }
    let (rest, condition) = where_clause(input)?;
    Ok((rest, DeclarationKind::Params(names, condition)))
}

fn inputs(input: Tokens) -> Parsed<DeclarationKind> {
    if name(input).is_ok() && input.peek(1).text == ":" {
        return refuse(input.unexpected("a range").with_help(NAMELESS_INPUT));
    }
    let mut listed = delimited(token("{"), separated_list1(token(","), integer), token("}"));
    if let Ok((rest, all)) = listed.parse(input) {
        let range = format!("{}..{}", all[0], all[all.len() - 1]);
        return refuse(
            input
                .unexpected("a range")
                .correcting(rest.since(input), range),
        );
    }
    (integer, need(".."), integer)
        .map(|(least, _, greatest)| DeclarationKind::Inputs(least, greatest))
        .parse(input)
}

fn variable(start: Tokens) -> Parsed<DeclarationKind> {
    let (input, name) = new_name(start)?;
    if input.peek(0).text == "," {
        return refuse(several_variables(start));
    }
    let Ok((input, _)) = token(":")(input) else {
        return refuse(missing_type(input));
    };
    if input.peek(0).text == "{" {
        return refuse(input.unexpected("a type").with_help(
            "for numbers write `inputs 0..1` and `var x: value`; for names, `type Vote = yes | no` and `var x: Vote`",
        ));
    }
    let (input, (base, mark)) = (expect("a type", word), opt(token("?"))).parse(input)?;
    if base.text.eq_ignore_ascii_case("set") && matches!(input.peek(0).text, "of" | "<" | "(" | "[")
    {
        let error = Diagnostic::error("there is no type of sets", base.span);
        return refuse(error.with_help(NO_SET_VARIABLES));
    }
    let ty = TypeName {
        base,
        optional: mark.is_some(),
    };
    let (rest, init) = match input.peek(0).text {
        ":=" | "=" | "<" | ":" => preceded(becomes, Tokens::expression).parse(input)?,
        "" | ";" if ty.optional => (input, none_at(&ty)),
        _ if ty.optional && input.at_declaration() => (input, none_at(&ty)),
        _ => return refuse(missing_initial_value(input, &ty)),
    };
    Ok((rest, DeclarationKind::Var(name, ty, init)))
}

fn none_at(ty: &TypeName) -> Expr {
    Expr::new(ExprKind::Name("none".to_owned()), ty.base.span.after())
}

fn definition(input: Tokens) -> Parsed<DeclarationKind> {
    let parameters = delimited(token("("), separated_list0(token(","), name), need(")"));
    let (input, (name, parameters)) = (new_name, opt(parameters)).parse(input)?;
    let (input, _) = token("=")(input)
        .or_else(|_| token(":=")(input))
        .or_else(|_| {
            let error = input
                .unexpected("`:=`")
                .with_help("write `def quorum(k) := k > n/2`");
            refuse(match input.peek(0).text {
                ":" => error.correcting(input.peek(0).span, " :="),
                _ => error,
            })
        })?;
    let (rest, body) = input.expression()?;
    Ok((
        rest,
        DeclarationKind::Def(name, parameters.unwrap_or_default(), body),
    ))
}

fn round(start: Tokens) -> Parsed<DeclarationKind> {
    let named =
        |input: Tokens<'_>| matches!(input.peek(0).text, "{" | ":") || input.peek(0).starts_line;
    let input = start.take_from(1);
    if !named(input.take_from(1)) || input.peek(0).text == "{" {
        let error = match round_name(input) {
            Ok((rest, _)) => rest.unexpected("`{`"),
            Err(_) => input.unexpected("the name of a round"),
        };
        let help = "a round has one name or number, as in `round collect {` or `round 1 {`; the rounds repeat in order";
        return refuse(error.with_help(help));
    }
    let (input, name) = round_name(input)?;
    let (rest, (send, body)) = round_body(input, start.peek(0).column)?;
    Ok((rest, DeclarationKind::Round(name, send, body)))
}

/// A `def` may be called `initially`. So may a parameter, and then an operator follows it.
fn is_initially(input: Tokens) -> bool {
    let after = input.take_from(1);
    input.peek(0).text == "initially"
        && !input.defines("initially")
        && (!after.at_operator() || matches!(after.peek(0).text, "and" | "or"))
}

fn property_name(input: Tokens) -> Parsed<Name> {
    if input.peek(0).kind == TokenKind::Word && matches!(input.peek(1).text, ":" | ":=" | "=") {
        let (rest, name) = word(input)?;
        return Ok((rest.take_from(1), name));
    }
    let error = input.unexpected("a name and `:`");
    refuse(match input.peek(0).text {
        "forall" | "exists" | "not" | "count" | "(" => {
            error.correcting(input.peek(0).span.before(), "name: ")
        }
        _ if name(input).is_ok() && input.peek(1).text != "-" => {
            input.take_from(1).unexpected("`:`")
        }
        _ => error.with_help("a name holds letters, digits and `_`"),
    })
}

fn integer(input: Tokens) -> Parsed<IBig> {
    let signed = alt((number, preceded(token("-"), number).map(|size| -size)));
    expect("an integer", signed)(input)
}

fn coordinator(input: Tokens) -> Parsed<Coordinator> {
    let kinds = alt((
        value(Coordinator::Any, token("any")),
        value(Coordinator::Shared, token("shared")),
        value(Coordinator::Rotating, token("rotating")),
    ));
    expect("`any`, `shared` or `rotating`", kinds)(input)
}

fn fault_kind(input: Tokens) -> Parsed<Name> {
    let kind = verify(word, |kind: &Name| {
        matches!(&*kind.text, "crash" | "byzantine")
    });
    expect("`crash` or `byzantine`", kind)(input)
}

/// The clauses between braces.
fn clauses<'a, T>(input: Tokens<'a>, member: fn(Tokens) -> Parsed<T>) -> Parsed<'a, Vec<T>> {
    let (input, opening) = need("{")(input)?;
    let (input, all) = Sequence {
        member,
        ends: |input| input.peek(0).text == "}" || (input.lacks_braces() && input.at_declaration()),
        resumes: |input| {
            input.at_keyword(&[
                "eventually",
                "next",
                "later",
                "invariant",
                "locked",
                "between",
            ])
        },
        declares: true,
    }
    .read(input);
    Ok((input.closing(opening, 0), all))
}

fn termination(input: Tokens) -> Parsed<DeclarationKind> {
    let (rest, phases) = clauses(input, |input| {
        let is_first = input.is_first_in_braces();
        let timing = match (input.peek(0).text, is_first) {
            ("eventually", true) => Timing::Eventually,
            ("next", false) => Timing::Next,
            ("later", false) => Timing::Later,
            (word @ ("eventually" | "next" | "later"), _) => {
                let meant = if is_first { "eventually" } else { "later" };
                let error = Diagnostic::error(
                    format!("expected `{meant}`, found `{word}`"),
                    input.peek(0).span,
                );
                let help = "`eventually` comes first, and then each `next` or `later`";
                return refuse(error.with_help(help).correcting(input.peek(0).span, meant));
            }
            (_, true) => {
                let help = "a good phase is written `eventually F`";
                return refuse(input.unexpected("`eventually`").or_help(help));
            }
            (_, false) => return refuse(input.unexpected("`next`, `later` or `}`")),
        };
        let (rest, formula) = input.take_from(1).expression()?;
        Ok((rest, (timing, formula)))
    })?;
    if input.take_from(1).past(";").peek(0).text == "}" {
        let empty = input.take_from(1).past(";");
        input.report(
            empty
                .unexpected("`eventually`")
                .with_help("a good phase is written `eventually F`"),
        );
    }
    Ok((rest, DeclarationKind::Termination(phases)))
}

fn proof(input: Tokens) -> Parsed<DeclarationKind> {
    let (rest, hints) = clauses(input, |input| {
        let expression = Tokens::expression;
        let hint = alt((
            preceded(token("invariant"), expression).map(Hint::Invariant),
            (token("locked"), new_name, need(":"), expression)
                .map(|(_, name, _, formula)| Hint::Locked(name, formula)),
            preceded(token("between"), expression).map(Hint::Between),
        ));
        expect("`invariant`, `locked`, `between` or `}`", hint)(input)
    })?;
    Ok((rest, DeclarationKind::Proof(hints)))
}
