//! The same algorithms written in other ways need no hints either.

use itertools::Itertools;

use super::{hinted, proves, without_hints};
use crate::support::edited;

/// Gives every variable, parameter and round a name that says nothing.
pub fn renamed(text: &str) -> String {
    let in_name = |c: &char| c.is_alphanumeric() || *c == '_';
    let mut names = Vec::new();
    for line in text.lines() {
        let mut words = line.split(|c| !in_name(&c)).filter(|w| !w.is_empty());
        match words.next() {
            Some("var" | "round") => names.extend(words.next()),
            Some("param") => names.extend(words.take_while(|&word| word != "where")),
            _ => {}
        }
    }
    let mut result = String::new();
    for (_, piece) in &text.chars().chunk_by(in_name) {
        let piece: String = piece.collect();
        let word = piece.trim_start_matches(char::is_numeric);
        result += &match names.iter().rev().position(|&name| name == word) {
            Some(index) => piece.replace(word, &format!("ζ{index}")),
            None => piece,
        };
    }
    assert!(!result.contains("var x"));
    result
}

macro_rules! rewritings {
    ($($test:ident $name:literal: $($from:literal => $to:literal),*;)*) => {
        $(#[test]
        fn $test() {
            let text = without_hints(&hinted($name)).to_owned();
            $(let text = edited(&text, $from, $to);)*
            proves(&text);
        })*
    };
}

rewritings! {
    nested_ifs_for_an_and "last-voting":
        "if self = coord and count(inbox) > n/2 { ready := true }"
            => "if self = coord { if count(inbox) > n/2 { ready := true } }",
        "if self = coord and count(inbox) > n/2 {\n" => "if count(inbox) > n/2 { if coord = self {\n",
        "commit := true\n" => "commit := true }\n";
    the_timestamp_before_the_value "last-voting":
        "var x: value := input\nvar ts: int := 0" => "var ts: int := 0\nvar x: value := input",
        "send (x, ts)" => "send (ts, x)",
        "x := m.vote\n    ts := phase" => "ts := phase\n    x := m.vote";
    a_quantifier_for_max "chandra-toueg":
        "m.ts = max(k.ts for k in inbox)" => "forall k in inbox: k.ts <= m.ts";
    extra_variables "last-voting":
        "var ts" => "var before: value := input\nvar heard: int := 0\nvar ts",
        "x := m.vote" => "before := x\nheard := heard + count(inbox)\nx := m.vote";
    a_round_split_in_two "one-third-rule":
        "var x" => "var sure: bool := false\nvar x",
        "{ decide x }\n  }\n}"
            => "{ sure := true } } }\nround settle { if sure { decide x } sure := false }";
    a_round_for_clearing "flexible-paxos":
        "  vote := none\n}" => "}\nround clear { vote := none }";
    clearing_at_the_start_of_the_phase "leaderless":
        "  prevote := none\n}" => "}",
        "(x, ts) to all" => "(x, ts) to all\nprevote := none";
    two_rounds_merged "last-voting":
        "send () to coord when ts = phase" => "send x to all when ts = phase",
        "if self = coord and count(inbox) > n/2 { ready := true }\n}\n\nround announce {" => "",
        "send vote to all when self = coord and ready" => "",
        "where m.from = coord { decide m.vote }" => "where count(inbox) > n/2 { decide m.x }",
        "HO(acknowledge, p.coord)" => "HO(acknowledge, p)",
        "and (forall p in procs: p.coord in HO(announce, p))" => "";
    thresholds_without_fractions "one-third-rule":
        "if count(inbox) > 2n/3" => "let heard := count(inbox)\nif 2n < 3heard",
        "m.x = x) > 2n/3" => "m.x = x) >= 2n div 3 + 1";
    a_threshold_in_an_else "a-t-e-alpha":
        "if count(inbox) > T {" => "if count(inbox) <= T { } else {",
        "k.x = m.x) > E" => "m.x = k.x) >= E + 1";
    a_flag_for_an_optional "uniform-voting":
        "var vote: value? := none" => "var voted: bool := false",
        "{ vote := x }" => "{ voted := true }",
        "send (x, vote)" => "send (x, voted)",
        "m.vote != none {\n    x := m.vote" => "m.voted {\n    x := m.x",
        "m.vote = x" => "m.voted",
        "vote := none" => "voted := false";
    a_counter_of_its_own_for_the_phase "flexible-paxos":
        "var ts" => "var ballot: int := 0\nvar ts",
        "(x, ts) to coord" => "(x, ts) to coord\nballot := ballot + 1",
        "ts := phase" => "ts := ballot",
        "when ts = phase" => "when ts = ballot";
}
