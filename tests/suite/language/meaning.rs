//! Formulas whose truth the language fixes, judged by every engine.

use super::check;
use crate::support::{Scratch, heardof, verify_text};

/// True at n = 3, where `p.a` is -7, `p.t` is true, `p.f` is false and `p.o` is `none`.
/// They use variables because the checker folds constants.
const TRUTHS: &[&str] = &[
    "p.a div 2 = -4 and p.a mod 2 = 1 and -p.a div 2 = 3",
    "-7 div 2 = -4 and -7 mod 3 = 2 and p.a mod 3 = 2",
    "n - p.a div 2 = 7 and n - 2 - 1 = 0",
    "1 < n/2 < 2 and n/2 != 1 and 2n/3 = 2 and -4 < p.a/2 < -3",
    "n/2 + n/3 = 5/2 and max(n/2, 1) = 3/2",
    "2(n - p.a) = 20 and 2n div 4 = 1 and 2 * n == n * 2",
    "p.t or p.f and p.f",
    "p.f => p.f => p.f",
    "not (p.t or p.t => p.f)",
    "not p.a = 0 and not (not p.t and p.f) and not (0 <= n < 3)",
    "not exists q in procs: p.f or q.f",
    "forall p in procs: exists n in procs: n = p",
    "p.o != 0 and p.o != n/2 and p.o != p.a and p.three = 2n/2",
    "(p.o = none or p.o > 0) and (p.o != none => p.o > 0)",
    "count(q in procs where q != p) = 2 and count(procs) = n",
    "most_frequent(q.a for q in procs) = min(q.a for q in procs where q = p)",
    "∃q∈Π: ¬q.f ∧ (q.o ≠ ⊥ ⇒ q.f) ∧ (q ∉ Π ∨ −2·n ≥ q.a) ∧ q.a ≤ 0",
];

/// SPIN's integers do not reach these.
const LARGE_TRUTHS: &[&str] = &[
    "p.a + 18446744073709551616 > 18446744073709551608",
    "(p.a * 18446744073709551616) div 18446744073709551615 = -8",
    "(p.a - 340282366920938463463374607431768211456) mod 10 = 7",
];

/// Property `trueN` states each truth, and `falseN` denies it. Both wait for the second phase,
/// so that they pass through a round.
fn claiming(truths: &[&str]) -> String {
    let mut text = "algorithm Truths
        var a: int := 0; var t: bool := true; var f: bool := false
        var o: int? := none; var three: int? := n
        round r { a := -7 }\n"
        .to_owned();
    for (index, truth) in truths.iter().enumerate() {
        let each = "forall p in procs: phase > 1 =>";
        text += &format!("property true{index}: {each} ({truth})\n");
        text += &format!("property false{index}: {each} not ({truth})\n");
    }
    text + "proof { invariant forall p in procs: p.t and not p.f and p.o = none and p.three = n }"
}

fn judge(truths: &[&str], engine: &str, good: &str) {
    let report = verify_text(&claiming(truths), &["-n", "3", "--engine", engine]);
    report.expect(3, "defined", good);
    for index in 0..truths.len() {
        report.expect(3, &format!("true{index}"), good);
        report.expect(3, &format!("false{index}"), "violated");
    }
}

#[test]
fn the_exact_engine_reads_formulas_as_the_language_says() {
    judge(&[TRUTHS, LARGE_TRUTHS].concat(), "exact", "proved");
}

#[test]
fn the_counting_engine_reads_formulas_as_the_language_says() {
    judge(&[TRUTHS, LARGE_TRUTHS].concat(), "counting", "proved");
}

#[test]
fn spin_reads_formulas_as_the_language_says() {
    judge(&TRUTHS[..6], "spin", "bounded");
}

#[test]
fn spin_refuses_integers_that_it_would_truncate() {
    let scratch = Scratch::new();
    let file = scratch.write("large.ho", claiming(LARGE_TRUTHS));
    heardof(&["verify", &file, "-n", "3", "--engine", "spin"]).exits(2);
}

#[test]
fn keywords_serve_as_names_where_that_is_not_ambiguous() {
    let words = "value next later round type var param proof property assume locked between \
        invariant eventually termination inputs messages coordinator algorithm send to when \
        where for some let if else either decide wait count min max div mod HO any int α 値";
    for w in words.split_whitespace() {
        check(format!(
            "algorithm {w}
             var {w}: int := 0
             round {w} {{
               send {w} to all when {w} > 0
               {w} := {w} + 1
               {w} := 2
               if {w} div 2 > 0 {{ }}
               {w} := count({w} in inbox where {w}.{w} > 0)
               if some {w} in inbox {{ let {w} := {w}.{w} }}
             }}
             property {w}_positive: forall {w} in procs: {w}.{w} >= 0"
        ))
        .exits(0);
    }
}

#[test]
fn declarations_come_in_any_order() {
    let text = "algorithm A
        property low: forall p in procs: p.mode = off or p.size <= k
        assume forall p in procs: count(HO(r, p)) <= k
        round r { send () to coord; size := count(inbox); mode := on }
        var size: int := n + 1
        var mode: Mode := off
        type Mode = on | off
        coordinator shared
        param k where k >= 0";
    verify_text(text, &[]).expect_all("proved");
}
