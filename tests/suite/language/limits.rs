//! Past a limit a file is refused; within it, no command runs out of stack or blows up.

use super::check;
use crate::support::{Scratch, heardof, verify_text};

fn with_body(body: &str) -> String {
    format!(
        "algorithm A var k: int := 0 var b: bool := false
         round r {{ send k to all; {body} }}
         property natural: forall p in procs: p.k >= 0"
    )
}

/// Each way to nest, about `depth` levels deep.
fn nestings(depth: usize) -> Vec<String> {
    let wrap = |open: &str, core: &str, close: &str| {
        format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
    };
    let bodies = [
        format!("k := {}", wrap("(", "k", ")")),
        format!("k := {}", wrap("max(0, ", "k", ")")),
        format!("k := {}", wrap("", "k", " div 2")),
        format!("b := {}", wrap("not ", "b", "")),
        format!("if {} {{ }}", wrap("forall q in procs: ", "b", "")),
        wrap("if b { ", "k := 1", " }"),
        wrap("if b { k := 1 } else ", "{ }", ""),
        wrap("either { } or { ", "k := 1", " }"),
    ];
    bodies.iter().map(|body| with_body(body)).collect()
}

#[test]
fn nesting_past_the_limit_is_refused() {
    for text in [nestings(101), nestings(20_000)].concat() {
        check(text).exits(2).says("limit of 100 levels");
    }
}

#[test]
fn nesting_within_the_limit_is_proved_and_exported() {
    for text in nestings(95) {
        verify_text(&text, &["-n", "1"]).expect_all("proved");
        let scratch = Scratch::new();
        let file = scratch.write("deep.ho", text);
        for format in ["promela", "pluscal"] {
            heardof(&["export", &file, "--to", format, "-n", "1"]).exits(0);
        }
    }
}

#[test]
fn a_false_property_of_deeply_nested_quantifiers_ends_as_unknown() {
    let nest = "forall q in procs: ".repeat(60);
    let text = with_body(&format!("if n > 1 and ({nest} not b) {{ k := -1 }}"));
    verify_text(&text, &["-n", "3", "--timeout", "3"]).expect(3, "natural", "unknown");
}

#[test]
fn size_rounds_and_digits_have_limits() {
    let rounds = |count| {
        let rounds = (0..count).map(|index| format!("round r{index} {{ }}\n"));
        format!("algorithm A {}", rounds.collect::<String>())
    };
    let digits = |count| with_body(&format!("k := {}", "9".repeat(count)));
    let bytes = |count: usize| {
        let text = with_body("");
        format!("{text}{}", "\n".repeat(count - text.len()))
    };
    for (within, past, limit) in [
        (rounds(100), rounds(101), "limit of 100 rounds"),
        (digits(1000), digits(1001), "limit of 1000 digits"),
        (bytes(1 << 20), bytes((1 << 20) + 1), "limit of 1 MiB"),
    ] {
        check(within).exits(0);
        check(past).exits(2).says(limit);
    }
}

#[test]
fn chains_within_chains_are_refused_before_they_multiply() {
    let nested = (0..30).fold("b".to_owned(), |inner, _| format!("b = ({inner}) = b"));
    let ran = check(with_body(&format!("b := {nested}")));
    ran.exits(2).says("repeats too much");
}

#[test]
fn formulas_grow_in_proportion_to_chains_of_let_and_if() {
    let size = |length: usize, engine| {
        let link =
            "let t := max(k, 1); let t := t + t; if t > n { k := t - k } else { b := not b }\n";
        let text = with_body(&link.repeat(length));
        let report = verify_text(&text, &["-n", "2", "--engine", engine]);
        report.expect_all("proved");
        report.result(2, "natural")["formula_size"]
            .as_u64()
            .unwrap()
    };
    for engine in ["exact", "counting"] {
        let (short, long) = (size(4, engine), size(40, engine));
        assert!(short < long && long <= 12 * short, "{short}, {long}");
    }
}
