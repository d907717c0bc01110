//! Runs in the terminal.

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::bundled;
use super::script::{Script, bigint, stale_vote};
use crate::support::{Ran, heardof};

/// What follows the verdicts.
fn table(ran: Ran) -> String {
    ran.stdout.splitn(3, "\n\n").nth(2).unwrap().to_owned()
}

#[test]
fn a_process_has_a_column() {
    let ran = stale_vote().replay(&bundled("broken/last-voting-oldest-timestamp"), &[]);
    insta::assert_snapshot!(table(ran.exits(1)));
}

#[test]
fn many_processes_are_grouped() {
    let script = Script::new(&[0, 0, 0, 0, 0, 0, 1, 1, 1])
        .phase(&[1, 1, 1, 1, 1, 1, 1, 9, 9])
        .round("collect", "12345 * * * * * * * *")
        .round("propose", "* * * * * - - * *")
        .round("acknowledge", "* * * * * * * * *")
        .round("announce", "* * * * - - * * *");
    insta::assert_snapshot!(table(script.replay(&bundled("last-voting"), &[])));
}

#[test]
fn corruption_blocking_and_errors_are_shown_in_the_files_names() {
    let text = "algorithm A messages corruptible type Mood = calm | 怒り
        var 気分: Mood := calm var last: value? := none
        round talk {
          send (気分, x: input) to all
          wait count(inbox) > 0 or phase > 1
          if some m in inbox where m.気分 = 怒り { 気分 := m.気分  last := m.x }
          if phase = 2 { decide last }
        }";
    let script = Script::new(&[0, 0, 1])
        .phase(&[])
        .round("talk", "* - 13")
        .corrupt(2, 1, json!({"気分": "怒り", "x": bigint(0)}))
        .phase(&[])
        .round("talk", "* * 3");
    insta::assert_snapshot!(table(script.replay(text, &["--property", "defined"])));
}

#[test]
fn tables_keep_to_100_columns_at_any_n() {
    for (name, n) in itertools::iproduct!(
        ["last-voting", "a-t-e-alpha", "chandra-toueg"],
        ["1", "2", "4", "5", "8", "30"]
    ) {
        let ran = heardof(&["simulate", name, "-n", n, "--runs", "1", "--phases", "3"]).exits(0);
        assert!(ran.stdout.contains("phase 3"), "{ran}");
        assert!(ran.stdout.lines().all(|line| line.width() <= 100), "{ran}");
    }
}

#[test]
fn a_choice_is_shown_only_where_it_matters() {
    let text = "algorithm A var x: value := input
        round a { send x to all  if some m in inbox { x := m.x } }";
    let script = Script::new(&[0, 0, 1]).phase(&[]).round("a", "12 13 3");
    let table = table(script.replay(text, &[]));
    assert!(table.contains("takes m from p1"), "{table}");
    assert_eq!(table.matches("takes").count(), 1, "{table}");
}

#[test]
fn a_branch_is_named_with_its_line() {
    let text = "algorithm A var x: int := 0 round a {
        either { # or {
          if n > 0 { x := 1 }
        } or {
        } }
        property moved: phase = 1 or (forall q in procs: q.x = 1)";
    let scratch = crate::support::Scratch::new();
    heardof(&["simulate", &scratch.write("a.ho", text), "-n", "1"])
        .exits(1)
        .says("takes branch 2 (line 4)");
}
