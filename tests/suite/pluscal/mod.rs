//! The PlusCal export, through the real translator and TLC.

use std::process::Command;

use crate::support::{Ran, Scratch, edited, heardof, read, run, verify};

const TRAFFIC_LIGHTS: &str = "tests/inputs/traffic-lights.ho";

fn java(scratch: &Scratch, args: &[&str]) -> Ran {
    let jar = std::env::var("HEARDOF_TLA2TOOLS");
    let jar = jar.expect("HEARDOF_TLA2TOOLS names tla2tools.jar; scripts/test sets it");
    // TLC unpacks its standard modules into the temporary folder and deletes them as it exits,
    // so runs that share one spoil each other's.
    let temporary = Scratch::new();
    let mut command = Command::new("java");
    command
        .arg(format!("-Djava.io.tmpdir={}", temporary.root().display()))
        .args([
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Xmx1g",
            "-cp",
            &jar,
        ])
        .args(args);
    run(command.current_dir(scratch.root()))
}

/// The invariant that TLC finds violated, if any.
#[track_caller]
fn tlc(target: &str, flags: &str) -> Option<String> {
    let scratch = Scratch::new();
    let model = scratch.path("Model.tla");
    let mut args = vec!["export", "--to", "pluscal", target, "-o", &model];
    args.extend(flags.split(' '));
    heardof(&args).exits(0);
    java(&scratch, &["pcal.trans", "Model.tla"]).says("Translation completed");
    let checked = java(&scratch, &["tlc2.TLC", "Model.tla"]);
    let violated = checked.stdout.lines().find_map(|line| {
        let (name, _) = line
            .strip_prefix("Error: Invariant ")?
            .split_once(" is violated")?;
        Some(name.to_owned())
    });
    let passed = checked.stdout.contains("No error has been found");
    assert!(passed != violated.is_some(), "{target} {flags}: {checked}");
    violated
}

#[track_caller]
pub fn tlc_on_text(text: &str, flags: &str) -> Option<String> {
    tlc(&Scratch::new().write("algorithm.ho", text), flags)
}

fn breaks(property: &str) -> Option<String> {
    Some(property.to_owned())
}

#[test]
fn one_third_rule_passes_and_its_twin_fails() {
    assert_eq!(tlc("one-third-rule", "-n 3"), None);
    assert_eq!(
        tlc("broken/one-third-rule-weak-threshold", "-n 3"),
        breaks("agreement")
    );
}

/// At n = 3, any number of phases takes TLC millions of states.
#[test]
fn last_voting_passes_and_its_twins_fail() {
    assert_eq!(tlc("last-voting", "-n 3 --phases 2"), None);
    assert_eq!(
        tlc("broken/last-voting-half-quorums", "-n 2"),
        breaks("agreement")
    );
    assert_eq!(
        tlc("broken/last-voting-lost-announcement", "-n 3"),
        breaks("termination")
    );
}

#[test]
fn renumbered_timestamps_cover_any_number_of_phases() {
    assert_eq!(tlc("last-voting", "-n 2"), None);
    let late = "algorithm Late round r { } property early: phase < 50";
    assert_eq!(tlc_on_text(late, "-n 1"), breaks("early"));
}

#[test]
fn tlc_agrees_with_the_prover_on_the_traffic_lights() {
    let report = verify(TRAFFIC_LIGHTS, &["-n", "3"]);
    report
        .expect(3, "in_order", "proved")
        .expect(3, "one_green", "violated");
    assert_eq!(tlc(TRAFFIC_LIGHTS, "-n 3 --property in_order"), None);
    assert_eq!(
        tlc(TRAFFIC_LIGHTS, "-n 3 --property one_green"),
        breaks("one_green")
    );
}

#[test]
fn assumptions_relate_the_sets_of_different_receivers() {
    assert_eq!(tlc("uniform-voting", "-n 2"), None);
    assert_eq!(
        tlc(
            "broken/uniform-voting-split-ballot",
            "-n 3 --property agreement"
        ),
        breaks("agreement")
    );
}

#[test]
fn processes_block_and_suspect() {
    let grid = "algorithms/grids/mostefaoui-raynal.ho";
    assert_eq!(tlc(grid, "-n 2 --set q=2"), None);
    assert_eq!(tlc(grid, "-n 2 --set q=1"), breaks("agreement"));
}

#[test]
fn messages_are_corrupted_within_the_assumption() {
    let grid = "algorithms/grids/a-t-e-alpha.ho";
    let flags = "-n 3 --set T=2 --set E=2 --property agreement --set alpha=";
    assert_eq!(tlc(grid, &format!("{flags}0")), None);
    assert_eq!(tlc(grid, &format!("{flags}1")), breaks("agreement"));
}

#[test]
fn faulty_processes_fare_as_in_the_interpreter() {
    for (text, flags, broken) in crate::spin::faults::cases() {
        assert_eq!(tlc_on_text(&text, flags).as_deref(), broken, "{text}");
    }
}

#[test]
fn an_aggregate_of_nothing_breaks_defined_unless_it_is_assumed_away() {
    let text = "algorithm Least var x: value := input
        round r { send x to all  x := min(m.x for m in inbox) }";
    assert_eq!(tlc_on_text(text, "-n 2"), breaks("defined"));
    let assumed = format!("{text} assume forall p in procs: count(HO(r, p)) > 0");
    assert_eq!(tlc_on_text(&assumed, "-n 2"), None);
}

#[test]
fn reserved_names_and_repeated_assignments_survive() {
    let text = "algorithm Integers
        type T = Init | WF_x
        var pc: T := Init  var α: int := 0  var alpha: int := 7  var _: bool := false
        round while {
          send (turn: α, pc) to all
          let mail := 2
          α := mail
          if some p in inbox where p.pc = WF_x { α := α - 3 }
          pc := WF_x
        }
        property Spec: forall vars in procs: vars.α >= -1 and vars.alpha = 7";
    let flags = "-n 2 --phases 3";
    assert_eq!(tlc_on_text(text, flags), None);
    assert_eq!(
        tlc_on_text(&edited(text, ">= -1", ">= 0"), flags),
        breaks("Spec2")
    );
}

#[test]
fn the_module_reads_as_the_algorithm() {
    let args = [
        "export",
        "--to",
        "pluscal",
        "tests/inputs/one-third-rule.ho",
        "-n",
        "3",
    ];
    insta::assert_snapshot!("one_third_rule", heardof(&args).exits(0).stdout);
}

#[test]
fn what_cannot_be_expressed_is_refused_by_name() {
    let scratch = Scratch::new();
    let export = |text: &str, file: &str| {
        let (target, model) = (scratch.write("a.ho", text), scratch.path(file));
        heardof(&[
            "export", "--to", "pluscal", &target, "-n", "3", "-o", &model,
        ])
        .exits(2)
    };
    let huge = "algorithm A var x: int := 99999999999 round r { }";
    export(huge, "A.tla").says("32 bits").says("a.ho:1");
    export(&read(TRAFFIC_LIGHTS), "my-model.tla").says("my_model.tla");
    assert_eq!(scratch.root().read_dir().unwrap().count(), 1);
}

#[test]
fn a_suspicion_in_a_chain_answers_once() {
    let chain = "tests/inputs/chained-suspicion.ho";
    assert_eq!(tlc(chain, "-n 1"), None);
    let passable = edited(&read(chain), "n > 1 or", "");
    assert_eq!(tlc_on_text(&passable, "-n 2"), breaks("p"));
}

/// TLC binds its Java code to the operators of the standard modules by name.
#[test]
fn the_names_in_the_standard_modules_are_free_to_use() {
    let names = "Seq Len Head Tail Append SubSeq SelectSeq Cons Concat Insert Nat Int Plus Minus \
        Times Neg Divide Mod Expt DotDot LT LE GT GEQ Cardinality IsFiniteSet Print Assert";
    let vars = (names.split(' ')).map(|name| format!("var {name}: int := 0\n"));
    let text = format!(
        "algorithm Names {} round r {{ Len := 1 }} property p: forall q in procs: q.Len <= 1",
        vars.collect::<String>()
    );
    assert_eq!(tlc_on_text(&text, "-n 2"), None);
}

#[test]
fn a_corrupted_field_takes_the_files_literals_and_any_phase() {
    let text = "algorithm Forged messages corruptible var k: int := 0 var z: bool := false
        round r {
          send (k, x: input) to all
          if some m in inbox where m.k = phase and phase > 2 and m.x = 7 { z := true }
        }
        property p: forall q in procs: not q.z";
    assert_eq!(tlc_on_text(text, "-n 1 --phases 5"), breaks("p"));
}
