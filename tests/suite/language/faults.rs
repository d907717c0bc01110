//! The words for faults and certificates: what they claim, and what they leave to older files.

use super::check;
use crate::support::{Scratch, heardof, verify_text};

#[test]
fn the_faults_and_claims_choose_the_properties() {
    for (declarations, properties) in [
        ("faults 1 crash", "defined, agreement, validity, own\n"),
        (
            "faults 1 byzantine, 1 crash",
            "defined, agreement, unanimity, own\n",
        ),
        (
            "faults 1 byzantine claims validity",
            "defined, validity, own\n",
        ),
    ] {
        let text = format!("algorithm A {declarations} round r {{ decide 0 }} property own: true");
        check(text).exits(0).says(properties);
    }
}

#[test]
fn the_new_words_remain_names() {
    let words = "faults faulty correct byzantine crash crashed synchronous consistent claims \
                 certificate from signers rank if then";
    let mut text = "algorithm A\n".to_owned();
    let mut body = String::new();
    for word in words.split(' ') {
        text += &format!("var {word}: int := 0\n");
        text += &format!("property {word}: forall p in procs: p.{word} = phase - 1\n");
        body += &format!("{word} := 1 + {word}\n");
    }
    verify_text(&format!("{text} round r {{ {body} }}"), &[]).expect_all("proved");
    let bound = "algorithm A param synchronous where synchronous > 0 round r { }
        assume synchronous > 0 property p: forall correct, if in procs: correct = if or n > 1";
    verify_text(bound, &["-n", "2"]).expect_all("proved");
}

#[test]
fn expressions_mean_what_the_manual_says() {
    let truths = [
        "(if p.o = none then 1 else p.o + 1) = 1",
        "p.x = if n > 9 then 4 else if n > 2 then 5 else none",
        "1 < if n = 3 then n/2 else 0",
        "(if n = 3 then none else p.o) = none and 1 + (if true then 1 else 2 + 3) = 2",
        "1 <= rank(p) <= n and count(q in procs where rank(q) <= rank(p)) = rank(p)",
        "count(faulty) <= 2 and count(byzantine) <= 1 and count(correct) + count(faulty) = n",
        "(p in correct) = (p not in faulty) and (correct = procs) = (count(faulty) = 0)",
        "forall q, r in byzantine: q = r and q in faulty and not q.crashed",
    ];
    let mut text = "algorithm A faults n/2 byzantine, 1 crash
        var o: int? := none var x: value := if n > 0 then 5 else 6 round r { }\n"
        .to_owned();
    for (index, truth) in truths.iter().enumerate() {
        text += &format!("property true{index}: forall p in procs: {truth}\n");
    }
    let scratch = Scratch::new();
    let explore = |text: &str| {
        heardof(&[
            "simulate",
            &scratch.write("a.ho", text),
            "--exhaustive",
            "-n",
            "3",
        ])
    };
    explore(&text).exits(0);
    for falsehood in [
        "count(faulty) < 2",
        "count(faulty) > 0",
        "forall p in procs: not p.crashed",
    ] {
        explore(&format!("{text} property wrong: {falsehood}")).exits(1);
    }
}
