//! `heardof simulate --exhaustive`.

use super::{bundled, simulate};

#[test]
fn the_broken_variants_fail_in_the_fewest_phases_and_no_fewer() {
    for (name, n, property, phases) in [
        ("one-third-rule-weak-threshold", 3, "agreement", 2),
        ("last-voting-half-quorums", 2, "agreement", 1),
        ("last-voting-oldest-timestamp", 3, "agreement", 2),
        ("last-voting-lost-announcement", 3, "termination", 1),
        ("ben-or-two-votes", 3, "agreement", 2),
        ("uniform-voting-split-ballot", 3, "agreement", 2),
        ("chandra-toueg-one-ack", 3, "agreement", 2),
    ] {
        let text = bundled(&format!("broken/{name}"));
        let flags = format!("--exhaustive -n {n} --property {property}");
        let report = simulate(&text, &flags);
        let run = &report.exits(1).result(n, property)["run"];
        assert_eq!(run["phases"].as_array().unwrap().len(), phases, "{name}");
        simulate(&text, &format!("{flags} --phases {}", phases - 1)).expect_all("bounded");
    }
}

#[test]
fn safe_algorithms_are_bounded() {
    for (name, flags) in [
        ("broken/one-third-rule-weak-threshold", "-n 4"),
        ("one-third-rule", "-n 3"),
        ("uniform-voting", "-n 3"),
        ("leaderless", "-n 3 --phases 2"),
        ("ben-or", "-n 3"),
        ("last-voting", "-n 2"),
        ("chandra-toueg", "-n 3 --phases 2"),
    ] {
        let report = simulate(&bundled(name), &format!("--exhaustive {flags}"));
        report.expect_all("bounded").exits(0);
        assert_eq!(
            (&report.json["complete"], &report.json["decides"]),
            (&true.into(), &true.into())
        );
    }
}

#[test]
fn corruption_breaks_agreement_exactly_below_the_known_bound() {
    let text = bundled("grids/a-t-e-alpha");
    for (t, e, alpha) in itertools::iproduct!(0..3, 0..3, 0..2) {
        let flags = format!(
            "--exhaustive -n 3 --property agreement --set T={t} --set E={e} --set alpha={alpha}"
        );
        let is_safe = t >= 2 * (3 - e - 1 + 2 * alpha);
        simulate(&text, &flags).expect_all(if is_safe { "bounded" } else { "violated" });
    }
}

/// Each process notes what it heard, so that a property can say what the assumption does.
const WITNESS: &str = "algorithm A coordinator any
    var first: int := 0 var second: int := 0 var led: bool := false var leader: proc := self
    round a { send () to all  first := count(inbox)  leader := coord  led := exists m in inbox: m.from = coord }
    round b { send () to all  second := count(inbox) }";

#[test]
fn assumptions_allow_exactly_what_they_say() {
    let sets = [
        (
            "forall p in procs: count(HO(a, p)) > count(HO(b, p))",
            "forall p in procs: p.first > p.second",
        ),
        (
            "exists p in procs: p.coord in HO(a, p)",
            "exists p in procs: p.led",
        ),
        (
            "not (exists p in procs: count(HO(a, p)) = 1 => count(HO(b, p)) = 2)",
            "forall p in procs: p.first = 1 and p.second != 2",
        ),
        (
            "forall p in procs: count(HO(b, p.coord)) = 1 or count(HO(a, p)) = 0",
            "forall p in procs: p.leader.second = 1 or p.first = 0",
        ),
        (
            "count(p in procs where count(HO(a, p)) = count(HO(b, p))) = 1",
            "count(p in procs where p.first = p.second) = 1",
        ),
        // Where it is undefined it does not hold, though another process satisfies it.
        (
            "exists p in procs: min(1 for q in HO(a, p)) = 1",
            "forall p in procs: p.first > 0",
        ),
        (
            "forall p in procs: count(HO(b, p)) = 0 or max(0 for q in HO(a, p)) = 0",
            "forall p in procs: p.second = 0 or p.first > 0",
        ),
    ];
    let count = |text: String| {
        let report = simulate(&text, "--exhaustive -n 2 --phases 1");
        let verdicts = (0..81).map(|case| report.verdict(2, &format!("case{case}")) == "violated");
        verdicts.collect::<Vec<_>>()
    };
    // One property for each four sizes that the heard-of sets can have.
    let cases = |allowed: &str| -> String {
        let case = |k: usize| {
            let [a, b, c, d] = [1, 3, 9, 27].map(|place| k / place % 3);
            format!(
                "\nproperty case{k}: not (phase = 2 and ({allowed}) and exists p, q in procs: p != q
                 and p.first = {a} and p.second = {b} and q.first = {c} and q.second = {d})"
            )
        };
        (0..81).map(case).collect()
    };
    for (assumption, meaning) in sets {
        let assumed = count(format!("{WITNESS}\nassume {assumption}{}", cases("true")));
        assert_eq!(
            assumed,
            count(format!("{WITNESS}{}", cases(meaning))),
            "{assumption}"
        );
        assert!(assumed.contains(&true), "{assumption}");
        let implied =
            format!("{WITNESS}\nassume {assumption}\nproperty meant: phase > 1 => ({meaning})");
        simulate(&implied, "--exhaustive -n 2 --phases 1").expect(2, "meant", "bounded");
        let free = format!("{WITNESS}\nproperty meant: phase > 1 => ({meaning})");
        simulate(&free, "--exhaustive -n 2 --phases 1").expect(2, "meant", "violated");
    }
}

#[test]
fn a_violation_needs_a_whole_phase_that_satisfies_the_assumptions() {
    let text =
        "algorithm A round a { send () to all  if count(inbox) = 0 { decide 5 } } round b { }
        assume forall p in procs: count(HO(b, p)) = 1 and count(HO(a, p)) ";
    simulate(&format!("{text} >= count(HO(b, p))"), "--exhaustive").expect_all("bounded");
    simulate(&format!("{text} <= count(HO(b, p))"), "--exhaustive")
        .expect(3, "validity", "violated");
}

#[test]
fn inputs_that_are_read_late_and_processes_that_are_named_keep_states_apart() {
    let late = "algorithm A round a { if phase = 2 { decide input } }";
    simulate(late, "--exhaustive")
        .expect(3, "agreement", "violated")
        .expect(3, "validity", "bounded");
    let named = "algorithm A var to: proc? := none
        round a { send () to all  if phase = 1 { if some m in inbox { to := m.from } } }
        property no_swap: phase < 3 or (exists p in procs: p.to = none or p.to = p)
        property no_loops: phase < 3 or (exists p in procs: p.to != p)";
    simulate(named, "--exhaustive -n 2")
        .expect(2, "no_swap", "violated")
        .expect(2, "no_loops", "violated");
}

#[test]
fn a_search_that_is_cut_short_or_empty_is_unknown() {
    let report = simulate(&bundled("last-voting"), "--exhaustive --budget 1000");
    report.expect_all("unknown").exits(3);
    assert!(
        report
            .reason(3, "agreement")
            .contains("budget ran out in phase 1")
    );
    assert_eq!(report.json["complete"], false);
    let empty = simulate(
        "algorithm A round a { decide 5 } assume n > 3",
        "--exhaustive",
    );
    assert!(
        empty
            .exits(3)
            .reason(3, "validity")
            .contains("no first phase")
    );
}

#[test]
fn what_it_cannot_search_is_refused() {
    simulate(&bundled("one-third-rule"), "--exhaustive -n 7")
        .ran
        .exits(2)
        .says("n up to 6");
    simulate(&bundled("hybrid-1"), "--exhaustive")
        .ran
        .exits(2)
        .says("--set alpha=VALUE");
}
