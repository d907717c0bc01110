//! Several errors at once, and none that only follows from another.

use super::check;

const FILE: &str = "algorithm A
param f where f >= 0
coordinator any
type Mode = idle | busy
var x: value := input
var ts: int := 0
var mode: Mode := idle
def quorum(k) := k > n/2 + f
round collect {
  send (x, ts) to coord
  let heard := count(inbox)
  if quorum(heard) {
    if some m in inbox maximising m.ts {
      x := m.x
    }
    mode := busy
  }
  ts := phase
}
round accept {
  send x to all when mode = busy
  if quorum(count(inbox)) { decide x }
}
assume forall p in procs: quorum(count(HO(collect, p)))
property fresh: forall p in procs: p.ts < phase
termination {
  eventually synchronous(collect)
  later synchronous(accept)
}
proof {
  invariant forall p in procs: p.ts < phase
  between true
}
";

/// Each is one mistake, in the order of the file.
const MISTAKES: &[(&str, &str)] = &[
    ("param f where", "param f wher"),
    ("coordinator any", "coordinator anyone"),
    ("idle | busy", "idle, busy"),
    ("x: value", "x: valeu"),
    ("var ts: int := 0", "var ts: int :="),
    ("var mode", "vr mode"),
    ("n/2 + f", "n/2 + g"),
    ("send (x, ts)", "send (x, ts"),
    ("count(inbox)\n", "count(inbox) @ 1\n"),
    ("if quorum(heard)", "if quorum(heard"),
    ("in inbox maximising", "in inbox maximum"),
    ("x := m.x", "x = m.x"),
    ("    }\n    mode", "    mode"),
    ("ts := phase", "ts := true"),
    ("send x to all", "send y to all"),
    ("decide x", "decide"),
    ("procs: quorum", "procs quorum"),
    ("fresh: forall", "fresh: foral"),
    ("later synchronous(accept)", "later synchronous accept"),
    ("invariant forall", "invariant for all"),
];

fn errors(mistakes: &[(&str, &str)]) -> Vec<String> {
    let apply = |text: String, (from, to): &(&str, &str)| crate::support::edited(&text, from, to);
    let ran = check(mistakes.iter().fold(FILE.to_owned(), apply)).exits(2);
    let errors = ran
        .stderr
        .split("\n\n")
        .filter(|it| it.starts_with("error"));
    errors.map(str::to_owned).collect()
}

#[test]
fn one_mistake_is_one_error() {
    check(FILE).exits(0);
    for mistake in MISTAKES {
        let errors = errors(&[*mistake]);
        assert_eq!(errors.len(), 1, "{mistake:?}: {}", errors.join("\n"));
    }
}

#[test]
fn a_mistake_hides_none_that_is_elsewhere() {
    let last = ("between true", "between 1");
    for mistake in &MISTAKES[..MISTAKES.len() - 2] {
        let errors = errors(&[*mistake, last]);
        assert_eq!(errors.len(), 2, "{mistake:?}: {}", errors.join("\n"));
        assert!(errors[1].contains("expected `bool`"), "{}", errors[1]);
    }
    assert_eq!(errors(&MISTAKES[7..]).len(), MISTAKES.len() - 7);
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    for line in ["x = 1\n", "y := 1\n", "if ) }\n", "@", "{"] {
        let text = format!(
            "algorithm A var x: int := 0 round r {{\n{}}}",
            line.repeat(50_000)
        );
        let count = check(text).exits(2).stderr.matches("error: ").count();
        assert!((1..=20).contains(&count), "{line}: {count}");
    }
}

#[test]
fn places_stay_right_in_text_from_a_pdf() {
    let text = "algorithm A\nvar ﬁrst: int := 0\nround r { 𝑓irst := ﬁrst + true }";
    let ran = check(text).exits(2).says("file.ho:3:27");
    assert_eq!(ran.stderr.matches("error").count(), 1, "{ran}");
}
