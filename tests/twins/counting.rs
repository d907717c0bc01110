//! Arguments about sets, each with a twin just past its boundary.

use super::{edited, fails_at, read, twin_tests, twins};
use crate::kernel::Obligation::{FirstDecision, GoodPhases, Stability, Step};

/// Each process chooses its membership of three sets and a stamp, anew in every phase.
fn about_sets(claim: &str) -> String {
    format!(
        "var a: bool := false  var b: bool := false  var c: bool := false  var t: int := 0
        round r {{
          send () to all
          either {{ a := true }} or {{ a := false }}
          either {{ b := true }} or {{ b := false }}
          either {{ c := true }} or {{ c := false }}
          t := count(inbox)
        }}
        property claim: {claim}"
    )
    .replace('A', "count(p in procs where p.a)")
    .replace('B', "count(p in procs where p.b)")
    .replace('C', "count(p in procs where p.c)")
}

twin_tests! {
    two_majorities_meet: "claim", "> n =>" => ">= n =>" at 2 fails Base | Step,
        about_sets("A + B > n => exists p in procs: p.a and p.b");
    those_above_the_greatest_member_are_no_members: "claim", "r.t > p.t" => "r.t >= p.t" at 2 fails Step,
        about_sets("(forall p in procs: not p.a or count(r in procs where r.t > p.t) > n/2) => A < n/2");
    three_sets_of_two_thirds_meet: "claim", "> 2n" => ">= 2n" at 3 fails Base | Step,
        about_sets("A + B + C > 2n => exists p in procs: p.a and p.b and p.c");
    the_larger_set_has_a_member_outside_the_smaller: "claim", ") > count" => ") >= count" at 2 fails Base | Step,
        about_sets("A > B => exists p in procs: p.a and not p.b");
    a_count_of_zero_is_nobody: "claim", "= 0 =>" => "<= 1 =>" at 2 fails Base | Step,
        about_sets("A = 0 => forall p in procs: not p.a");
    a_count_of_n_is_everybody: "claim", ">= n" => ">= n - 1" at 2 fails Base | Step,
        about_sets("A >= n => forall p in procs: p.a");
    only_nested_counts_subtract: "claim", "p.a and p.b" => "p.b" at 2 fails Base | Step,
        about_sets("A = count(p in procs where p.a and p.b) => forall p in procs: p.a => p.b");
    somebody_has_the_greatest_stamp: "claim", "q.t <= p.t" => "(q = p or q.t < p.t)" at 2 fails Base | Step,
        about_sets("exists p in procs: forall q in procs: q.t <= p.t");
    a_relation_that_is_no_order_has_no_last_element: "claim", "q.t > p.t" => "q.t != p.t" at 2 fails Base | Step,
        about_sets("not (forall p in procs: exists q in procs: q.t > p.t)");
    max_is_at_least_every_member: "claim", "max(" => "min(" at 2 fails Base | Step,
        about_sets("forall q in procs: q.t <= max(p.t for p in procs)");
    equal_values_have_equal_counts: "claim", "p.t = q.t =>" => "p.t <= q.t =>" at 3 fails Base | Step,
        about_sets("forall p, q in procs: p.t = q.t =>
            count(k in procs where k.t = p.t) = count(k in procs where k.t = q.t)");
    everybody_is_at_most_the_greatest: "claim", "k.t <= p.t" => "k.t < p.t" at 2 fails Base | Step,
        about_sets("exists p in procs: count(k in procs where k.t <= p.t) > n/2");
    few_lie_below_a_trimmed_minimum: "claim", "<= n/3" => "< n/3" at 3 fails Step,
        about_sets("count(q in procs where q.t <
            min(p.t for p in procs where count(k in procs where k.t <= p.t) > n/3)) <= n/3");
    distinct_values_are_no_more_than_their_sources: "claim", ")) <= count" => ")) < count" at 2 fails Base | Step,
        about_sets("(forall p in procs: p.a => exists q in procs: q.b and q.t = p.t) =>
            count(values(p.t for p in procs where p.a)) <= B");
    a_rank_within_a_disjunction_is_somebodys: "claim", "= 1" => "= 3" at 2 fails Base | Step,
        about_sets("exists p in procs: p.a or rank(p) = 1");
    there_is_a_process_although_none_is_named: "claim", "n > 3" => "n > 4" at 4 fails Base | Step,
        "round r { send () to all }
        assume forall p in procs: count(HO(r, p)) > 3
        property claim: phase = 1 or n > 3";
    each_process_picks_its_own_message: "agreement", "where m.x = min(k.x for k in inbox)" => "" at 2 fails FirstDecision(0) | Stability,
        "var x: value := input
        round r { send x to all
          if count(inbox) = n { if some m in inbox where m.x = min(k.x for k in inbox) { decide m.x } } }
        proof { locked v: v = min(p.x for p in procs) }";
    only_a_number_up_to_n_is_somebodys_rank: "claim", "n > 1" => "n > 0" at 1 fails Base | Step,
        about_sets("n > 1 => exists p in procs: rank(p) = 2");
    a_message_of_some_rank_comes_only_if_somebody_has_that_rank: "claim", "= n {" => "= n + 1 {" at 2 fails Step,
        "var got: bool := false
        round r { send () to all
          if some m in inbox where rank(m.from) = n { got := true } }
        assume forall p, q in procs: q in HO(r, p)
        property claim: phase = 1 or (forall p in procs: p.got)";
    there_are_no_fewer_processes_than_n: "claim", "n > 1" => "n > 0" at 1 fails Base | Step,
        about_sets("n > 1 => exists p, q in procs: p != q");
    there_are_no_more_processes_than_n: "claim", "n <= 2" => "n <= 3" at 3 fails Base | Step,
        about_sets("n <= 2 => forall p, q, r in procs: p = q or q = r or p = r");
    most_frequent_breaks_ties_toward_the_smallest: "claim", "<= q.t" => ">= q.t" at 2 fails Base | Step,
        about_sets("n = 2 => forall q in procs: most_frequent(p.t for p in procs) <= q.t");
}

/// Its stability is proved by way of what holds between the rounds.
#[test]
fn cuts_between_rounds_are_proved_before_they_are_used() {
    let twin = edited(
        &read("tests/inputs/hinted/u-t-e-alpha.ho"),
        "> alpha",
        ">= alpha",
    );
    fails_at(&twin, "agreement", 6, |it| {
        matches!(it, FirstDecision(_) | Stability)
    });
}

/// Its termination is proved by way of decisions before the last round, which the twin does not make.
#[test]
fn early_decisions_are_proved_before_they_are_used() {
    let text = read("tests/inputs/further/halting-paxos.ho");
    let (from, to) = ("learn, p)) > n/2", "learn, p)) >= n/2");
    twins(&text, "termination", (from, to), 2, |it| {
        matches!(it, GoodPhases { .. })
    });
    // With three kinds of process no small counterexample ends the attempt before the cut is tried.
    let unlike = "eventually (exists a, b, c in procs:
        count(HO(impose, a)) < count(HO(impose, b)) < count(HO(impose, c))) and";
    let twin = edited(&edited(&text, from, to), "eventually", unlike);
    fails_at(&twin, "termination", 4, |it| {
        matches!(it, GoodPhases { .. })
    });
}

/// Above n = 4 the exact engine spells out the axioms of a counting proof.
#[test]
fn congruence_is_spelt_out_for_larger_n() {
    let claim = "not (exists p, q in procs: p.t = q.t and
        count(k in procs where k.t < p.t) != count(k in procs where k.t < q.t))";
    let text = format!("algorithm Twin\n{}", about_sets(claim));
    twins(&text, "claim", ("p.t = q.t", "p.t <= q.t"), 5, |it| {
        it == Step
    });
}

/// Were there no greatest of those with `a`, each could be outdone by the next.
#[test]
fn the_greatest_is_named_for_an_outer_quantifier_too() {
    let claim = "not ((exists p in procs: p.a) and (exists q in procs: q.b) and
        (forall p, q in procs: p.a and q.b => count(k in procs where k.a and k.t > p.t) > n/2))";
    let text = format!("algorithm Twin\n{}", about_sets(claim));
    twins(&text, "claim", ("k.t > p.t", "k.t >= p.t"), 2, |it| {
        it == Step
    });
}
