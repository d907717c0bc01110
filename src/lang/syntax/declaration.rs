//! A file and its declarations.

use dashu_int::IBig;
use nom::Parser;
use nom::branch::alt;
use nom::combinator::{opt, value, verify};
use nom::multi::{many0, separated_list1};
use nom::sequence::{delimited, preceded, terminated};

use super::expression::{expression, names, where_clause};
use super::statement::{round_body, semicolons};
use super::tokens::{
    DECLARATIONS, Parsed, Tokens, end, expect, mismatch, need, new_name, number, refuse, token,
    word,
};
use super::{Coordinator, Declaration, DeclarationKind, File, Hint, Name, Timing, TypeName};
use crate::lang::Diagnostic;

pub(super) fn file(input: Tokens) -> Parsed<File> {
    let (input, name) = delimited(need("algorithm"), new_name, semicolons).parse(input)?;
    let (rest, declarations) = many0(terminated(declaration, semicolons)).parse(input)?;
    if end(rest).is_err() {
        return refuse(not_a_declaration(rest));
    }
    let mut after_proof = declarations
        .iter()
        .skip_while(|declaration| declaration.keyword.text != "proof");
    if let Some(late) = after_proof.nth(1) {
        let message = "nothing may follow the `proof` block";
        return refuse(Diagnostic::error(message, late.keyword.span));
    }
    Ok((rest, File { name, declarations }))
}

fn not_a_declaration(input: Tokens) -> Diagnostic {
    let error = input.unexpected("a declaration");
    match input.peek(0).text {
        "algorithm" => error.with_help("a file holds one algorithm"),
        "invariant" | "locked" | "between" => error.with_help("hints go inside `proof { }`"),
        "eventually" | "next" | "later" => {
            error.with_help("good phases go inside `termination { }`")
        }
        "-" => error.with_help("a name holds letters, digits and `_`"),
        _ if error.help.is_some() => error,
        word => error
            .with_help(format!("one starts with `{}`", DECLARATIONS.join("`, `")))
            .suggesting(word, DECLARATIONS.iter().copied().chain(["where"])),
    }
}

fn declaration(start: Tokens) -> Parsed<Declaration> {
    use DeclarationKind as K;
    let (input, keyword) = word(start)?;
    let (rest, kind) = match keyword.text.as_str() {
        "param" => (names, where_clause)
            .map(|(names, condition)| K::Params(names, condition))
            .parse(input),
        "inputs" => (integer, need(".."), integer)
            .map(|(least, _, greatest)| K::Inputs(least, greatest))
            .parse(input),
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
            expect("the name of a round", word),
            need("where"),
            expression,
        )
            .map(|(name, _, round, _, condition)| K::Certificate(name, round, condition))
            .parse(input),
        "type" => (new_name, need("="), separated_list1(token("|"), new_name))
            .map(|(name, _, constants)| K::Enum(name, constants))
            .parse(input),
        "var" => (new_name, type_annotation, need(":="), expression)
            .map(|(name, ty, _, init)| K::Var(name, ty, init))
            .parse(input),
        "round" => (expect("a name", word), round_body)
            .map(|(name, (send, body))| K::Round(name, send, body))
            .parse(input),
        "assume" => expression.map(K::Assume).parse(input),
        "property" => (expect("a name", word), need(":"), expression)
            .map(|(name, _, formula)| K::Property(name, formula))
            .parse(input),
        "termination" => termination(input),
        "proof" => proof(input),
        _ => mismatch(),
    }?;
    let declaration = Declaration {
        keyword,
        kind,
        span: rest.since(start),
    };
    Ok((rest, declaration))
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

fn type_annotation(input: Tokens) -> Parsed<TypeName> {
    let Ok((input, _)) = token(":")(input) else {
        let help = "a variable has a type, as in `var x: value := input`";
        return refuse(input.unexpected("`:`").with_help(help));
    };
    let (rest, (base, mark)) = (expect("a type", word), opt(token("?"))).parse(input)?;
    let optional = mark.is_some();
    Ok((rest, TypeName { base, optional }))
}

fn termination(input: Tokens) -> Parsed<DeclarationKind> {
    let first = value(Timing::Eventually, need("eventually"));
    let further = alt((
        value(Timing::Next, token("next")),
        value(Timing::Later, token("later")),
    ));
    let formula = || terminated(expression, semicolons);
    let (rest, (first, mut phases)) = delimited(
        (need("{"), semicolons),
        ((first, formula()), many0((further, formula()))),
        expect("`next`, `later` or `}`", token("}")),
    )
    .parse(input)?;
    phases.insert(0, first);
    Ok((rest, DeclarationKind::Termination(phases)))
}

fn proof(input: Tokens) -> Parsed<DeclarationKind> {
    let hint = alt((
        preceded(token("invariant"), expression).map(Hint::Invariant),
        (token("locked"), new_name, need(":"), expression)
            .map(|(_, name, _, formula)| Hint::Locked(name, formula)),
        preceded(token("between"), expression).map(Hint::Between),
    ));
    delimited(
        (need("{"), semicolons),
        many0(terminated(hint, semicolons)),
        expect("`invariant`, `locked`, `between` or `}`", token("}")),
    )
    .map(DeclarationKind::Proof)
    .parse(input)
}
