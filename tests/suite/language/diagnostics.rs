use super::check;

const PRELUDE: &str = "algorithm A
var x: value := input; var vote: value? := none; var ts: int := 0; var flag: bool := false
round first { }
";

#[test]
fn each_mistake_gets_its_own_message() {
    let messages: Vec<_> = include_str!("rejected.txt")
        .lines()
        .map(|mistake| check(format!("{PRELUDE}{mistake}\n")).exits(2).stderr)
        .collect();
    insta::assert_snapshot!("rejected", messages.join("\n"));
}

#[test]
fn a_mistake_with_a_plain_meaning_gets_a_line_that_is_accepted() {
    for line in include_str!("corrected.txt").lines() {
        let (mistake, corrected) = line.split_once(" ==> ").unwrap();
        let ran = check(format!("{PRELUDE}{mistake}\n")).exits(2);
        let ran = ran.says(&format!("= write: {corrected}\n"));
        assert_eq!(ran.stderr.matches("error").count(), 1, "{ran}");
        check(format!("{PRELUDE}{corrected}\n")).exits(0);
    }
}

#[test]
fn a_file_needs_a_name_and_a_round() {
    check(PRELUDE).exits(0);
    for (text, message) in [
        ("", "expected `algorithm`, found the end of the file"),
        ("round r { }", "expected `algorithm`, found `round`"),
        ("Algorithm A", "did you mean `algorithm`?"),
        ("algorithm Hybrid-1", "a name holds letters, digits and `_`"),
        ("algorithm A", "this algorithm has no round"),
    ] {
        check(text).exits(2).says(message);
    }
}

#[test]
fn escape_sequences_in_a_file_stay_out_of_the_terminal() {
    let ran = check("algorithm A round r { y := 1 } # \u{1b}[2J").exits(2);
    assert!(!ran.says("[2J").stderr.contains('\u{1b}'));
}

#[test]
fn an_if_after_a_send_is_its_condition_only_without_a_block() {
    let round = |tail| format!("{PRELUDE}round r {{\n  send x to all if flag\n  {tail}\n}}\n");
    check(round("{ ts := 1 }")).exits(0);
    check(round("ts := 1"))
        .exits(2)
        .says("send x to all when flag\n");
}
