//! Exported models, run by SPIN alone as their first lines say.

use std::process::Command;

use super::words;
use crate::support::{Ran, Scratch, edited, heardof, read, run};

fn export(text: &str, flags: &str) -> Scratch {
    let scratch = Scratch::new();
    let (file, model) = (scratch.write("a.ho", text), scratch.path("model.pml"));
    heardof(&[&["export", &file, "-o", &model], &words(flags)[..]].concat()).exits(0);
    scratch
}

fn shell(scratch: &Scratch, line: &str) -> Ran {
    run(Command::new("sh")
        .args(["-c", line])
        .current_dir(scratch.root()))
    .exits(0)
}

fn search(scratch: &Scratch, defines: &str) -> Ran {
    let line =
        format!("spin {defines} -a model.pml && cc -DSAFETY -o pan pan.c && ./pan -b -m100000");
    shell(scratch, &line)
}

#[test]
fn the_lockstep_model_stands_alone() {
    let text = read("algorithms/one-third-rule.ho");
    let model = export(&text, "--to promela -n 3");
    search(&model, "").says("errors: 0");
    let simulation = shell(&model, "spin -T -u20000 model.pml");
    simulation
        .says("p3 has input")
        .says("p2 in round exchange has messages from");
    let twin = export(&text.replace("> 2n/3", ">= 2n/3"), "--to promela -n 3");
    search(&twin, "").says("assertion violated agreement_holds");
}

#[test]
fn the_asynchronous_model_checks_hints_or_searches() {
    let text = read("algorithms/mostefaoui-raynal.ho");
    let flags = "--to promela-async -n 3 --set q=2";
    search(&export(&text, flags), "").says("errors: 0");
    let wrong_lock = export(&edited(&text, "p.blocked or ", ""), flags);
    search(&wrong_lock, "").says("assertion violated locked_holds");
    search(&wrong_lock, "-DINDUCTION=0").says("errors: 0");
}

#[test]
fn any_name_and_any_comment_is_safe() {
    let text = "algorithm Größe
        param N, α
        type Kind = NONE | skip | od
        var now: Kind := od
        var round: int := α # */ \\
        var alpha: bool := false
        var α2: int := N
        var alpha2: int := 5
        round init { # */ #error \"%s\" /*
          send (printf: now, errno: round) to all
          if some t in inbox where t.printf != NONE { now := skip  alpha := t.errno = α }
        }
        property assert: forall int_ in procs: int_.now != NONE and int_.α2 < int_.alpha2";
    let model = export(text, "--to promela -n 2 --set N=4 --set α=-300");
    search(&model, "").says("errors: 0");
}

#[test]
fn a_long_round_is_split_into_steps_that_spin_takes() {
    let body = "if count(inbox) > x { x := 1 } else { x := 0 }\n".repeat(200);
    let text =
        format!("algorithm Long var x: int := 0 round r {{ send x to all if x < 2 {{ {body} }} }}");
    let model = export(&text, "--to promela -n 1");
    assert_eq!(shell(&model, "spin -a model.pml").stdout, "");
}

#[test]
fn the_model_reads_like_the_file() {
    let model = heardof(&words(
        "export --to promela one-third-rule -n 2 --property agreement",
    ));
    insta::assert_snapshot!(model.exits(0).stdout);
}

#[test]
fn the_documented_command_fails_on_a_run_that_is_too_deep() {
    let text = "algorithm Deep inputs 0..0 var c: int := 0 round r { c := c + 1 }
        property p: forall q in procs: q.c < 9999";
    let model = export(text, "--to promela -n 20 --phases 10000");
    let header = model.read("model.pml");
    let line = header.split_once("To verify: ").unwrap().1;
    let line = line.split_once(" */").unwrap().0;
    let line = line.replace("FILE", "model.pml");
    assert!(read("docs/spin.md").contains(&line), "{line}");
    shell(&model, &line).says("errors: 1");
}
