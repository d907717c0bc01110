//! The public library.

use std::time::Duration;

use heardof::{Algorithm, Cancel, Engine, Language, Options, Runs, Sweep, Verdict};

use super::{FAILS_AT_TWO, LIGHTS};
use crate::support::Scratch;

#[test]
fn a_report_has_each_finding_and_both_formats() {
    let pair = Algorithm::parse("pair.ho", FAILS_AT_TWO).unwrap();
    let report = pair
        .verify(&Options::new().sizes(1..=3).property("not_two"))
        .unwrap();
    let findings: Vec<_> = report
        .findings()
        .iter()
        .map(|found| (found.n, found.verdict))
        .collect();
    let expected = [Verdict::Proved, Verdict::Violated, Verdict::Proved];
    assert_eq!(
        findings,
        (1..=3).map(Some).zip(expected).collect::<Vec<_>>()
    );
    assert!(report.findings()[1].reason.is_some());
    assert_eq!(
        (report.verdict("not_two"), report.verdict("defined")),
        (Some(Verdict::Violated), None)
    );
    assert!(report.to_string().starts_with("Pair") && report.json().contains("\"violated\""));
}

#[test]
fn options_reach_the_prover() {
    let lights = Algorithm::read(LIGHTS).unwrap();
    let options = Options::new()
        .sizes([2])
        .engine(Engine::Exact)
        .solver("cvc5")
        .seed(7);
    let options = options.hints(false).phases(9).timeout(Duration::MAX);
    let report = lights.verify(&options).unwrap();
    assert_eq!(report.verdict("in_order"), Some(Verdict::Proved));
    assert!(report.json().contains("cvc5") && report.json().contains("exact"));
}

#[test]
fn errors_tell_bad_input_from_a_missing_solver() {
    let hybrid = Algorithm::bundled("hybrid-1").unwrap();
    let refused = |options: Options| hybrid.verify(&options).unwrap_err();
    let errors = [
        (
            Algorithm::parse("mine.ho", "algorithm").unwrap_err(),
            "mine.ho:1",
        ),
        (Algorithm::read("absent.ho").unwrap_err(), "absent.ho"),
        (Algorithm::bundled("hybrid").unwrap_err(), "`hybrid-1`"),
        (
            refused(Options::new().set("beta", 1)),
            "no parameter `beta`",
        ),
        (refused(Options::new().sizes(1..)), "the limit"),
        (refused(Options::new().sizes([])), "a number of processes"),
    ];
    for (error, message) in errors {
        assert!(
            error.is_bad_input() && error.to_string().contains(message),
            "{error}"
        );
    }
    assert!(!refused(Options::new().solver("/absent/z3")).is_bad_input());
}

#[test]
fn options_override_the_config_that_was_opened() {
    let (algorithm, options) = Algorithm::open("tests/inputs/released/config.toml").unwrap();
    let verdict = |options| algorithm.verify(&options).unwrap().verdict("low");
    assert_eq!(verdict(options.clone()), Some(Verdict::Violated));
    assert_eq!(verdict(options.set("k", 1)), Some(Verdict::Proved));
}

#[test]
fn hints_and_exports_come_back_or_say_what_stood_in_the_way() {
    let (scratch, third) = (
        Scratch::new(),
        Algorithm::bundled("one-third-rule").unwrap(),
    );
    let options = Options::new().property("agreement");
    assert!(third.infer(&options).unwrap().text.starts_with("proof {"));
    third
        .export(Language::Smtlib, Some(scratch.root()), &options)
        .unwrap();
    assert!(scratch.read("manifest.json").contains("agreement"));
    let options = options.sizes([2]);
    let model = third.export(Language::Promela, None, &options).unwrap();
    assert!(model.text.contains("assert") && model.files.is_empty());
    let module = third
        .export(Language::Pluscal, Some(scratch.root()), &options)
        .unwrap();
    assert!(module.files.len() == 2 && module.files.iter().all(|it| it.is_file()));
    assert!(
        third
            .export(Language::Promela, None, &options.values(0))
            .unwrap_err()
            .is_bad_input()
    );

    let pair = Algorithm::parse("pair.ho", FAILS_AT_TWO).unwrap();
    let error = pair.infer(&Options::new()).unwrap_err();
    assert_eq!(
        error.report().unwrap().verdict("not_two"),
        Some(Verdict::Violated)
    );
}

#[test]
fn a_simulated_run_replays() {
    let pair = Algorithm::parse("pair.ho", FAILS_AT_TWO).unwrap();
    let simulate = |runs, n| pair.simulate(runs, &Options::new().sizes([n])).unwrap();
    assert_eq!(
        simulate(Runs::Random(5), 3).verdict("not_two"),
        Some(Verdict::NotViolated)
    );
    assert_eq!(
        simulate(Runs::Exhaustive(10_000), 1).verdict("not_two"),
        Some(Verdict::Bounded)
    );
    let (broken, scratch) = (simulate(Runs::Random(5), 2), Scratch::new());
    assert!(broken.html().contains("not_two"));
    let trace = scratch.write("trace.json", broken.trace().unwrap());
    let replayed = pair.replay(trace, &Options::new()).unwrap();
    assert_eq!(replayed.verdict("not_two"), Some(Verdict::Violated));
}

#[test]
fn another_thread_cancels_the_work() {
    let (scratch, cancel) = (Scratch::new(), Cancel::new());
    let solver = scratch.script("z3", "touch \"$0.started\"; exec sleep 600");
    let options = Options::new().solver(&solver).cancel_with(&cancel);
    let third = Algorithm::bundled("one-third-rule").unwrap();
    let report = std::thread::scope(|scope| {
        let work = scope.spawn(|| third.verify(&options).unwrap());
        while !scratch.root().join("z3.started").exists() && !work.is_finished() {
            std::thread::sleep(Duration::from_millis(10));
        }
        cancel.cancel();
        work.join().unwrap()
    });
    assert!(report.json().contains("\"interrupted\""), "{report}");
    for runs in [Runs::Random(u64::MAX), Runs::Exhaustive(u64::MAX)] {
        let simulated = third.simulate(runs, &options).unwrap();
        assert_eq!(simulated.verdict("agreement"), Some(Verdict::Unknown));
    }
}

#[test]
fn a_sweep_runs_in_shards_and_merges() {
    let (out, cancel) = (Scratch::new(), Cancel::new());
    let sweep = Sweep::new("tests/inputs/released/sweep.toml", out.root())
        .executable(env!("CARGO_BIN_EXE_heardof"));
    assert!(sweep.clone().shard(0, 0).run().unwrap_err().is_bad_input());
    let half = sweep.clone().shard(1, 2).run().unwrap();
    assert_eq!((half.cells, half.missing, half.files.len()), (2, 0, 0));
    cancel.cancel();
    assert_eq!(sweep.clone().cancel_with(&cancel).run().unwrap().missing, 2);
    assert_eq!(sweep.merge(&[]).unwrap().missing, 2);
    let whole = sweep.run().unwrap();
    assert!(whole.missing == 0 && whole.to_string().contains("violated"));
    assert!(whole.files.contains(&out.root().join("sweep.tex")));
}
