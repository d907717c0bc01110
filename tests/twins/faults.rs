//! A twin for each thing that a faulty process can or cannot do, and for ranks and turns.

use super::{edited, fails_at, twin_tests};
use crate::kernel::Obligation::UnanimousStart;

const CLOCK: &str = "var k: int := 1  round r { k := phase + 1 }
    property claim: forall p in correct: p.k = phase";

/// The correct processes agree on the greatest number that they are told.
fn listening(assumption: &str) -> String {
    format!(
        "faults 1 byzantine  var k: int := 0
        round a {{ send k to all  if count(inbox) > 0 {{ k := max(m.k for m in inbox) }} }}
        round b {{ send () to all }}
        assume {assumption}
        property claim: forall p, q in correct: p.k = q.k"
    )
}

twin_tests! {
    no_more_crash_than_the_bound_allows: "claim", "faults 1" => "faults 2" at 2 fails Step,
        "faults 1 crash  round r { }  property claim: count(p in procs where p.crashed) <= 1";
    the_bounds_of_two_kinds_add_up: "claim", "<= 2" => "<= 1" at 2 fails Base,
        "faults 1 byzantine, 1 crash  round r { }  property claim: count(faulty) <= 2";
    a_negative_bound_still_allows_a_run: "claim", "= 0" => "< 0" at 1 fails Base,
        "faults 0 - n crash  round r { }  property claim: count(faulty) = 0";
    only_the_faulty_crash: "claim", "in correct" => "in procs" at 1 fails Step,
        "faults 1 crash  round r { }  property claim: forall p in correct: not p.crashed";
    a_crashed_process_runs_nothing: "claim", "in correct" => "in procs" at 1 fails Step,
        format!("faults 1 crash {CLOCK}");
    a_last_message_may_reach_only_some: "claim", "q.k + 1" => "q.k" at 3 fails Step,
        "faults 1 crash  assume synchronous  var k: int := 0
        round r { send () to all  k := count(inbox) }
        property claim: forall p, q in correct: p.k <= q.k + 1";
    a_process_that_was_missed_is_silent_afterwards: "claim", "q.late <= p.early" => "p.early <= q.late" at 2 fails Step,
        "faults 1 crash  assume synchronous  var early: int := 0  var late: int := 0
        round a { send () to all  early := count(inbox) }
        round b { send () to all  late := count(inbox) }
        property claim: forall p, q in correct: q.late <= p.early";
    the_decision_of_a_faulty_process_counts: "agreement", "count(inbox) = n" => "count(inbox) > 0" at 2 fails FirstDecision(0),
        "faults 1 crash  var x: value := input
        assume forall p in correct: HO(r, p) = procs
        round r { send x to all  if phase = 1 and count(inbox) = n { decide min(m.x for m in inbox) } }
        proof { locked v: phase > 1 }";
    only_the_correct_must_decide: "termination", ">= n - 1" => ">= n" at 2 fails GoodPhases { .. },
        "faults 1 crash  round r { send () to all  if count(inbox) >= n - 1 { decide 0 } }
        termination { eventually synchronous }";

    a_liar_runs_nothing: "claim", "in correct" => "in procs" at 1 fails Step,
        format!("faults 1 byzantine {CLOCK}");
    a_liar_is_outvoted_only_by_more: "claim", "> 1" => "> 0" at 2 fails Step,
        "faults 1 byzantine  var k: int := 0
        round r { send k to all
          if some m in inbox where count(j in inbox where j.k = m.k) > 1 { k := m.k } }
        property claim: forall p in procs: p.k = 0";
    a_liar_is_bound_by_no_target_or_condition: "claim", "<= 1" => "<= 0" at 2 fails Step,
        "faults 1 byzantine  var k: int := 0
        round r { send () to self when false  k := count(inbox) }
        property claim: forall p in procs: p.k <= 1";
    a_liar_may_be_silent_in_a_synchronous_round: "claim", ">= n - 1" => ">= n" at 2 fails Step,
        "faults 1 byzantine  assume synchronous  var k: int := n
        round r { send () to all  k := count(inbox) }
        property claim: forall p in procs: p.k >= n - 1";
    a_lie_may_lie_outside_the_inputs: "claim", "faults 0" => "faults 1" at 2 fails Step,
        "faults 0 byzantine  inputs 0..1  var x: value := input
        round r { send x to all  if some m in inbox { x := m.x } }
        property claim: forall p in procs: 0 <= p.x <= 1";
    unanimity_outvotes_a_liar: "unanimity", "> 1" => "> 0" at 2 fails Stability,
        ECHO;

    a_liar_equivocates_unless_the_round_is_consistent: "claim", "consistent(a)" => "synchronous(a)" at 3 fails Step,
        listening("consistent(a)");
    another_consistent_round_does_not_count: "claim", "consistent(a)" => "consistent(b)" at 3 fails Step,
        listening("consistent(a)");
    one_consistent_alternative_does_not_count: "claim", "phase < 1" => "phase < 2" at 3 fails Step,
        listening("phase < 1 or consistent(a)");
    a_consistent_round_may_hold_lies: "claim", "p.k = q.k" => "p.k = 0" at 2 fails Step,
        listening("consistent(a)");
    a_good_phase_is_consistent_only_if_it_says_so: "termination", "and consistent(a)" => "" at 3 fails GoodPhases { .. },
        "faults 1 byzantine  var k: int := 0
        round a { send k to all  if count(inbox) > 0 { k := max(m.k for m in inbox) } }
        round b { send k to all  if count(m in inbox where m.k = k) >= n - 1 { decide 0 } }
        termination { eventually synchronous and consistent(a) }";

    ranks_are_distinct: "claim", "rank(p) = " => "rank(p) <= " at 2 fails Base,
        "round r { }  property claim: forall p, q in procs: rank(p) = rank(q) => p = q";
    ranks_go_up_to_n: "claim", "<= n" => "< n" at 2 fails Base,
        "round r { }  property claim: forall p in procs: 1 <= rank(p) <= n";
    k_processes_have_a_rank_of_at_most_k: "claim", "rank(p) <= 2" => "rank(p) <= 3" at 3 fails Base,
        "round r { }  property claim: count(p in procs where rank(p) <= 2) <= 2";
    ranks_leave_no_symmetry: "claim", "<= 2" => "<= 1" at 2 fails Step,
        "coordinator shared  var k: int := 0  round r { k := min(rank(coord), 2) }
        property claim: forall p in procs: p.k <= 2";
    no_turn_comes_before_its_rank: "claim", "rotating" => "shared" at 2 fails Step,
        LEADING;
    turns_come_round_again: "claim", ">= rank(p)" => "= rank(p)" at 2 fails Step,
        LEADING;
    of_two_turns_one_is_correct: "termination", "rotating" => "shared" at 2 fails GoodPhases { .. },
        "faults 1 crash  coordinator rotating
        round r { send () to all when self = coord  if count(inbox) > 0 { decide 0 } }
        termination { eventually synchronous  next synchronous }";
}

const LEADING: &str = "coordinator rotating  var led: int := 0
    round r { if self = coord { led := phase } }
    property claim: forall p in procs: p.led = 0 or p.led >= rank(p)";

const ECHO: &str = "faults 1 byzantine  var x: value := input
    round r { send x to all
      if some m in inbox where count(k in inbox where k.x = m.x) > 1 { decide m.x } }
    proof { locked v: forall p in correct: p.x = v }";

#[test]
fn unanimity_says_nothing_of_the_input_of_a_liar() {
    let text = edited(&format!("algorithm Twin {ECHO}"), "in correct", "in procs");
    fails_at(&text, "unanimity", 2, |it| it == UnanimousStart);
}
