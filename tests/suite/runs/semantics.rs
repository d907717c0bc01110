//! The interpreter against the language's definition, rule by rule.

use serde_json::{Value, json};

use super::script::{Script, bigint};
use super::simulate;
use crate::support::{Report, edited};

/// One round in which each process sends its input as `x` to all, and then runs `body`.
fn file(ty: &str, body: &str) -> String {
    format!(
        "algorithm A\nvar x: value := input\nvar r: {ty}? := none\nvar nothing: int? := none\n\
             round a {{\n send x to all\n {body}\n}}\n"
    )
}

fn one_round(inputs: &[impl ToString], heard: &str) -> Script {
    Script::new(inputs).phase(&[]).round("a", heard)
}

#[track_caller]
fn alone(body: &str) -> Report {
    one_round(&[7], "*").report(&file("bool", body))
}

#[track_caller]
fn evaluate(ty: &str, expr: &str) -> Value {
    one_round(&[0, 0, 0], "12 * *").values(&file(ty, &format!("r := {expr}")), "r")[0].clone()
}

#[test]
fn div_and_mod_round_down() {
    for (expr, value) in [
        ("7 div 2", 3),
        ("(0 - 7) div 2", -4),
        ("-7 div 2", -4),
        ("(-n) div 2", -2),
        ("(-2n) div 3", -2),
        ("7 mod 3", 1),
        ("-7 mod 3", 2),
        ("(-n) mod 2", 1),
        ("(-2n) mod 3", 0),
        ("2(n - 5)", -4),
        ("min(n, -1) + max(n, 5)", 4),
        ("1 - n - 2", -4),
    ] {
        assert_eq!(evaluate("int", expr), value, "{expr}");
    }
}

#[test]
fn division_is_exact_and_comparisons_chain() {
    for (expr, value) in [
        ("count(inbox) >= n/2", true),
        ("count(inbox) - 1 >= n/2", false),
        ("count(inbox) > 2n/3", false),
        ("n/2 = 1", false),
        ("0 <= 1 < n/2", true),
        ("0 <= 2 < n/2", false),
        ("false => false => false", true),
        ("not true or true", true),
        ("true or true and false", true),
        ("nothing = none", true),
        ("nothing != 0", true),
    ] {
        assert_eq!(evaluate("bool", expr), value, "{expr}");
    }
}

#[test]
fn integers_have_no_bound() {
    let product = evaluate("int", "18446744073709551616 * n + 1");
    assert_eq!(product, "55340232221128654849");
    let quotient = evaluate("int", "(-18446744073709551617 * n) div 2");
    assert_eq!(quotient, "-27670116110564327426");
    let inputs = ["100000000000000000000001", "100000000000000000000000"];
    let least = file("value", "r := min(m.x for m in inbox)");
    assert_eq!(
        one_round(&inputs, "* 1").values(&least, "r"),
        json!([inputs[1], inputs[0]])
    );
}

#[test]
fn connectives_stop_early() {
    for (expr, verdict) in [
        ("nothing != none and nothing > 0", "not violated"),
        ("nothing = none or nothing > 0", "not violated"),
        ("nothing != none => nothing > 0", "not violated"),
        ("nothing > 0 and nothing != none", "violated"),
        ("nothing > 0 or nothing = none", "violated"),
        ("nothing = none => nothing > 0", "violated"),
    ] {
        alone(&format!("r := {expr}")).expect(1, "defined", verdict);
    }
}

#[test]
fn quantifiers_do_not_stop_early() {
    let text = file("bool", "r := exists m in inbox: m.x = 0 or nothing > 0");
    one_round(&[0, 0], "* *")
        .report(&text)
        .expect(2, "defined", "not violated");
    one_round(&[0, 1], "* *")
        .report(&text)
        .expect(2, "defined", "violated");
}

#[test]
fn aggregates_range_over_the_inbox() {
    let script = one_round(&[5, -2, 5, -2, 9], "* 135 345 5 123");
    for (expr, values) in [
        ("most_frequent(m.x for m in inbox)", [-2, 5, -2, 9, 5]),
        ("min(m.x for m in inbox)", [-2, 5, -2, 9, -2]),
        ("max(m.x for m in inbox)", [9, 9, 9, 9, 5]),
        ("min(m.x for m in inbox where m.x > 0)", [5, 5, 5, 9, 5]),
    ] {
        let text = file("value", &format!("r := {expr}"));
        assert_eq!(script.values(&text, "r"), json!(values), "{expr}");
    }
    let others = file("int", "r := count(m in inbox where m.from != self)");
    assert_eq!(script.values(&others, "r"), json!([4, 3, 2, 1, 3]));
}

#[test]
fn an_aggregate_of_nothing_is_an_error_but_a_quantifier_is_not() {
    let deaf = one_round(&[0], "-");
    for aggregate in ["min", "max", "most_frequent"] {
        let report = deaf.report(&file(
            "value",
            &format!("r := {aggregate}(m.x for m in inbox)"),
        ));
        assert!(
            report
                .reason(1, "defined")
                .contains("ranges over nothing at p1")
        );
    }
    let text = file(
        "bool",
        "r := (forall m in inbox: false) and not (exists m in inbox: true)",
    );
    assert_eq!(deaf.values(&text, "r"), json!([true]));
}

#[test]
fn messages_leave_before_any_statement_and_statements_see_each_other() {
    let text = file(
        "value",
        "x := 9  let y := x  r := y  x := max(m.x for m in inbox)",
    );
    let script = one_round(&[1, 2], "2 1");
    assert_eq!(script.values(&text, "x"), json!([2, 1]));
    assert_eq!(script.values(&text, "r"), json!([9, 9]));
}

#[test]
fn a_name_may_shadow_another_until_its_block_ends() {
    let text = file(
        "int",
        "let k := 1  if true { let k := 2  r := k }  r := r + 10k",
    );
    assert_eq!(one_round(&[0], "*").values(&text, "r"), json!([12]));
}

#[test]
fn the_inbox_holds_what_is_sent_to_the_process_and_heard() {
    let text = "algorithm A coordinator any var r: int := 0
        round a { send () to coord when input > 0  r := count(inbox) }";
    let script = Script::new(&[1, 1, 0, 1]).phase(&[2, 2, 2, 1]);
    assert_eq!(
        script.round("a", "123 * * *").values(text, "r"),
        json!([0, 2, 0, 0])
    );
}

#[test]
fn every_choice_is_checked() {
    let taken = file(
        "value",
        "if some m in inbox where m.x >= x { r := m.x } else { r := -1 }",
    );
    for (claim, verdict) in [
        ("p.r = none or p.r = -1 or p.r >= p.x", "bounded"),
        ("p.r != -1", "violated"),
        ("p.r = none or p.r <= p.x", "violated"),
    ] {
        let text = format!("{taken} property claim: forall p in procs: {claim}");
        simulate(&text, "--exhaustive -n 2 --phases 1").expect(2, "claim", verdict);
    }
    let branches = file("int", "either { r := 1 } or { r := 2 } or { r := 3 }");
    for (value, verdict) in [(1, "violated"), (3, "violated"), (4, "bounded")] {
        let text = format!("{branches} property claim: forall p in procs: p.r != {value}");
        simulate(&text, "--exhaustive -n 1").expect(1, "claim", verdict);
    }
}

#[test]
fn a_blocked_process_keeps_what_it_did_and_does_nothing_more() {
    let text = "algorithm A var before: int := 0 var after: int := 0
        round a { send () to all  before := before + 1  wait count(inbox) > 0  after := count(inbox) }";
    let script = one_round(&[0, 0], "- *").phase(&[]).round("a", "* *");
    assert_eq!(script.values(text, "blocked"), json!([true, false]));
    assert_eq!(script.values(text, "before"), json!([1, 2]));
    assert_eq!(script.values(text, "after"), json!([0, 1]));
}

#[test]
fn each_use_of_suspected_answers_anything() {
    for (condition, can_pass, can_block) in [
        ("suspected(self)", true, true),
        ("suspected(self) and not suspected(self)", true, true),
        ("count(q in procs where suspected(q)) = 1", true, true),
        ("suspected(self) and false", false, true),
        ("suspected(self) or true", true, false),
    ] {
        let text = file("int", &format!("wait {condition}  r := 1"))
            + "property never_passes: forall p in procs: p.r = none
               property never_blocks: forall p in procs: not p.blocked";
        let verdict = |can| if can { "violated" } else { "bounded" };
        simulate(&text, "--exhaustive -n 2 --phases 1")
            .expect(2, "never_passes", verdict(can_pass))
            .expect(2, "never_blocks", verdict(can_block));
    }
}

#[test]
fn a_corrupted_message_arrives_even_if_none_was_sent() {
    let text = "algorithm A messages corruptible var r: value? := none var who: proc? := none
        round a { send (x: input) to all when false  if some m in inbox { r := m.x  who := m.from } }";
    let script = one_round(&[0, 0], "* *").corrupt(2, 1, json!({"x": bigint(-8)}));
    assert_eq!(script.values(text, "r"), json!([-8, null]));
    assert_eq!(script.values(text, "who"), json!(["p2", null]));
    let intact = format!("{text} assume forall p in procs: SHO(a, p) = HO(a, p)");
    script
        .replay(&intact, &[])
        .exits(3)
        .says("does not hold for p = p1");
    let sound = edited(text, "messages corruptible", "");
    script.replay(&sound, &[]).exits(3).says("not corruptible");
    let unheard = one_round(&[0, 0], "1 *").corrupt(2, 1, json!({"x": bigint(0)}));
    unheard
        .replay(text, &[])
        .exits(3)
        .says("not in the heard-of set");
}

#[test]
fn coordinators_follow_their_declaration() {
    let with = |kind| {
        format!(
            "algorithm A coordinator {kind} var r: int := 0 round a {{ if self = coord {{ r := phase }} }}"
        )
    };
    let led = |phases: &[[usize; 2]]| {
        (phases.iter()).fold(Script::new(&[0, 0]), |script, it| {
            script.phase(it).round("a", "* *")
        })
    };
    let (in_turn, stubborn, split) = (
        led(&[[1, 1], [2, 2], [1, 1]]),
        led(&[[1, 1], [1, 1]]),
        led(&[[1, 2]]),
    );
    assert_eq!(in_turn.values(&with("rotating"), "r"), json!([3, 2]));
    stubborn
        .replay(&with("rotating"), &[])
        .exits(3)
        .says("belongs to p2");
    assert_eq!(stubborn.values(&with("shared"), "r"), json!([2, 0]));
    split
        .replay(&with("shared"), &[])
        .exits(3)
        .says("all must share");
    assert_eq!(split.values(&with("any"), "r"), json!([1, 1]));
}

#[test]
fn every_decide_counts_even_if_it_is_overwritten() {
    let report = alone("decide 1  decide x");
    assert_eq!(
        report.reason(1, "agreement"),
        "p1 decides 1 in phase 1; p1 decides 7 in phase 1"
    );
    assert_eq!(
        report.reason(1, "validity"),
        "p1 decides 1 in phase 1, but 1 is nobody's input"
    );
    alone("decide x  decide x").expect_all("not violated");
}

#[test]
fn unanimity_speaks_only_of_equal_inputs() {
    let text = edited(
        &file("int", "decide 3"),
        "algorithm A",
        "algorithm A messages corruptible",
    );
    for (inputs, verdict) in [
        ([3, 3], "not violated"),
        ([1, 2], "not violated"),
        ([1, 1], "violated"),
    ] {
        one_round(&inputs, "* *")
            .report(&text)
            .expect(2, "unanimity", verdict);
    }
}

#[test]
fn a_run_ends_with_the_round_of_an_error_and_its_decisions_count() {
    let text = file(
        "int",
        "if x = 0 { decide x  r := nothing + 1  decide 9 } else { decide x }",
    );
    let report = one_round(&[0, 1], "* *")
        .phase(&[])
        .round("a", "* *")
        .report(&text);
    report
        .expect(2, "agreement", "violated")
        .expect(2, "validity", "not violated");
    assert_eq!(
        report.reason(2, "defined"),
        "`nothing` (line 7) is none at p1 in round a of phase 1"
    );
    assert_eq!(report.json["run"]["phases"].as_array().unwrap().len(), 1);
}

#[test]
fn an_error_in_a_send_comes_before_any_statement() {
    let text = edited(&file("int", "decide 9"), "send x", "send (y: nothing + 1)");
    let report = one_round(&[0], "*").report(&text);
    report
        .expect(1, "defined", "violated")
        .expect(1, "validity", "not violated");
    simulate(&text, "--exhaustive -n 2")
        .expect(2, "defined", "violated")
        .expect(2, "validity", "bounded");
}

#[test]
fn a_property_is_judged_only_at_the_start_of_each_phase() {
    let text =
        "algorithm A var r: int := 0 var o: int? := none round a { r := 1 } round b { r := 0 }
        property calm: forall p in procs: p.r = 0
        property early: phase < 2
        property late: phase > 1
        property partial: forall p in procs: p.o > 0";
    let report = one_round(&[0], "*").round("b", "*").report(text);
    report
        .expect(1, "calm", "not violated")
        .expect(1, "defined", "violated");
    assert_eq!(
        report.reason(1, "early"),
        "after phase 1, `phase < 2` (line 3) does not hold"
    );
    assert_eq!(
        report.reason(1, "late"),
        "at the start, `phase > 1` (line 4) does not hold"
    );
    assert_eq!(
        report.reason(1, "partial"),
        "at the start, `p.o` (line 5) is none"
    );
}

#[test]
fn good_phases_come_in_their_order() {
    let never = file("int", "if phase > 9 { decide x }");
    for (block, fewest) in [
        ("eventually phase = 2", Some(2)),
        ("eventually phase = 1 next phase = 2", Some(2)),
        ("eventually phase = 1 next phase = 3", None),
        ("eventually phase = 1 later phase = 3", Some(3)),
        ("eventually phase = 2 later phase = 2", None),
        ("eventually phase < 3 next phase = 3 later true", Some(4)),
        (
            "eventually phase = 1 later phase > 1 next phase = 4",
            Some(4),
        ),
    ] {
        let text = format!("{never} termination {{ {block} }}");
        for flags in ["--exhaustive -n 2 --phases 4", "--runs 20 -n 2 --phases 4"] {
            let report = simulate(&text, flags);
            let phases = report.result(2, "termination")["run"]["phases"].as_array();
            assert_eq!(phases.map(Vec::len), fewest, "{block} with {flags}");
        }
    }
}

#[test]
fn a_blocked_process_must_decide_too() {
    let text = file("int", "wait count(inbox) > 0  decide x") + "termination { eventually true }";
    let report = one_round(&[0, 0], "* -").report(&text);
    assert_eq!(
        report.reason(2, "termination"),
        "p2 has not decided after the good phase 1"
    );
}

#[test]
fn inputs_and_parameters_keep_to_their_declarations() {
    let text = "algorithm A param k where 0 < k < n inputs -1..1 round a { }";
    one_round(&[-1, 1], "* *")
        .replay(text, &["--set", "k=1"])
        .exits(0);
    one_round(&[-1, 2], "* *")
        .replay(text, &["--set", "k=1"])
        .exits(3)
        .says("outside -1..1");
    one_round(&[-1, 1], "* *")
        .replay(text, &["--set", "k=2"])
        .exits(3)
        .says("`0 < k < n`");
}
