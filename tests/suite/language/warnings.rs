//! Text that is accepted, but may not mean what it seems to.

use super::check;
use crate::support::{heardof, verify_text};

fn with_body(body: &str) -> String {
    format!("algorithm A param f var k: int := 0\nround r {{ send k to all\n{body}\n}}")
}

#[test]
fn misleading_text_gets_a_located_warning() {
    let hidden = [
        '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}', '\u{202e}',
    ]
    .map(|c| (format!("# note{c}k := 1"), "still a comment"));
    let others = [
        ("k := phase -- k", "read as two minus signs"),
        (
            "if some m in inbox where count(m in inbox where m.k = m.k) > 1 { }",
            "this `m` hides another bound name",
        ),
        ("let k := 1", "this `k` hides a variable"),
        ("if exists f in procs: true { }", "hides a parameter"),
        ("let phase := 1", "hides a built-in name"),
    ];
    let others = others.map(|(body, said)| (body.to_owned(), said));
    for (body, said) in hidden.into_iter().chain(others) {
        let ran = check(with_body(&body)).exits(0);
        let ran = ran.says("warning").says(said).says("file.ho:3:");
        assert!(!ran.stderr.contains(['\u{2028}', '\u{202e}']));
        assert_eq!(ran.stderr.matches("warning").count(), 1, "{ran}");
    }
}

#[test]
fn a_verdict_comes_with_the_warnings() {
    let report = verify_text(&with_body("k := phase -- k"), &[]);
    let warnings = report.expect_all("proved").json["warnings"].to_string();
    assert!(warnings.contains("two minus signs"), "{warnings}");
}

#[test]
fn plain_text_and_the_library_get_none() {
    let body = "k := k - -1 # a -- b\nif some m in inbox { } if some m in inbox { }";
    let text = with_body(body) + "property all: forall k in procs: k.k >= 0";
    assert_eq!(check(text).exits(0).stderr, "");
    let list = heardof(&["list"]).exits(0).stdout;
    let names = list.lines().filter_map(|line| line.split(' ').next());
    let arguments: Vec<&str> = ["check"].into_iter().chain(names).collect();
    assert_eq!(heardof(&arguments).exits(0).stderr, "");
}

#[test]
fn a_bound_on_faults_needs_a_condition() {
    let text = |rest| format!("algorithm A\nparam t{rest}\nfaults t crash\nround r {{ }}\n");
    let ran = check(text("\nassume n > 2t")).exits(0);
    ran.says("may be negative").says("file.ho:4:");
    assert_eq!(check(text(" where t >= 0")).exits(0).stderr, "");
}
