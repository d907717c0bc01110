//! A twin for each obligation.

use super::twin_tests;

const COPY: &str = "var x: value := input\nround r { send x to all\n";
const ALL_HOLD_V: &str = "proof { locked v: forall p in procs: p.x = v }";

twin_tests! {
    the_start_is_defined: "defined", "n > 0" => "n > 1" at 1 fails BaseDefined,
        "var least: int := if n > 0 then 1 else none  round r { }";
    a_property_holds_initially: "small", ":= 0" => ":= 9" at 1 fails Base,
        "var k: int := 0  round r { k := 1 }  property small: forall p in procs: p.k < 5";
    a_phase_keeps_a_property: "small", "k < 2" => "k < 3" at 1 fails Step,
        "var k: int := 0  round r { if k < 2 { k := k + 1 } }
        property small: forall p in procs: p.k <= 2";
    a_phase_is_defined: "defined", "> 0" => ">= 0" at 2 fails StepDefined,
        format!("{COPY} if count(inbox) > 0 {{ x := min(m.x for m in inbox) }} }}");
    a_property_is_defined: "defined", "p.m = none or " => "" at 1 fails PropertiesDefined,
        "var m: int? := none  round r { m := 1 }
        property one: forall p in procs: p.m = none or p.m > 0";
    the_first_phase_to_decide_agrees: "agreement", "= n" => "> 0" at 2 fails FirstDecision(0),
        format!("{COPY} if phase = 1 and count(inbox) = n {{ decide min(m.x for m in inbox) }} }}
            proof {{ locked v: phase > 1 }}");
    two_decisions_of_one_process_in_one_phase_agree: "agreement", "decide 1 }" => "decide 2 decide 1 }" at 1 fails FirstDecision(0) | Stability,
        "round r { decide 1 }  proof { locked v: v = 1 }";
    a_later_phase_agrees: "agreement", "else { decide 1" => "else { decide 2" at 1 fails FirstDecision(0) | Stability,
        "round r { if phase < 3 { decide 1 } else { decide 1 } }  proof { locked v: v = 1 }";
    the_lock_is_kept: "agreement", "{ y := x }" => "{ y := 7 }" at 1 fails Stability,
        "var x: value := 1  var y: value := 1
        round r { decide x  x := y  if phase = 2 { y := x } }
        proof { invariant forall p in procs: p.decision = none => phase = 1 and p.x = 1 and p.y = 1
          locked v: forall p in procs: p.x = v and p.y = v }";
    only_inputs_are_decided: "validity", "x := input }" => "x := 0 }" at 2 fails ValidityStep(_),
        format!("{COPY} decide x  if some m in inbox {{ x := m.x }} else {{ x := input }} }}");
    only_inputs_are_held_initially: "validity", ":= input" => ":= max(input, 0)" at 1 fails ValidityBase(_),
        format!("{COPY} decide x }}");
    a_coin_is_valid_only_if_both_values_were_proposed: "validity", "m.x != x" => "true" at 2 fails Stability,
        format!("inputs 0..1 {COPY} decide x
            if exists m in inbox: m.x != x {{ either {{ x := 0 }} or {{ x := 1 }} }} }} {ALL_HOLD_V}");
    a_coin_has_no_third_side: "validity", "x := 1" => "x := 2" at 2 fails ValidityStep(_),
        format!("inputs 0..1 {COPY} decide x
            if exists m in inbox: m.x != x {{ either {{ x := 0 }} or {{ x := 1 }} }} }} {ALL_HOLD_V}");
    unanimity_outvotes_corruption: "unanimity", "> 1" => "> 0" at 2 fails Stability,
        format!("messages corruptible
            assume forall p in procs: count(q in HO(r, p) where q not in SHO(r, p)) <= 1
            {COPY} if some m in inbox where count(k in inbox where k.x = m.x) > 1 {{ decide m.x }} }}
            {ALL_HOLD_V}");
    unanimity_starts_locked: "unanimity", ":= input" => ":= 0" at 1 fails UnanimousStart,
        format!("{COPY} decide x }} {ALL_HOLD_V}");
    a_good_phase_decides: "termination", "HO(r, p)) > 1" => "HO(r, p)) > 0" at 2 fails GoodPhases { .. },
        format!("{COPY} if count(inbox) > 1 {{ decide 0 }} }}
            termination {{ eventually forall p in procs: count(HO(r, p)) > 1 }}");
    every_alternative_of_a_good_phase_decides: "termination", "phase = 2" => "phase = 1" at 1 fails GoodPhases { .. },
        "round r { if phase > 1 { decide 0 } }  termination { eventually phase > 5 or phase = 2 }";
    next_leaves_no_gap: "termination", "next" => "later" at 2 fails GoodPhases { .. },
        "var warm: bool := false
        round r { send () to all  if warm and count(inbox) = n { decide 0 }  warm := count(inbox) = n }
        termination { eventually forall p in procs: count(HO(r, p)) = n
          next forall p in procs: count(HO(r, p)) = n }";
    between_is_established_and_kept: "termination", "warm or " => "" at 2 fails BetweenKept(0),
        "var warm: bool := false
        round r { send () to all  if warm and count(inbox) = n { decide 0 }  warm := warm or count(inbox) = n }
        termination { eventually forall p in procs: count(HO(r, p)) = n
          later forall p in procs: count(HO(r, p)) = n }
        proof { between forall p in procs: p.warm }";
    a_blocked_process_does_not_terminate: "termination", "wait true" => "wait count(inbox) > 0" at 1 fails Step,
        "round r { send () to all  wait true  decide 0 }
        termination { eventually forall p in procs: p in HO(r, p) }
        proof { invariant forall p in procs: not p.blocked }";
    a_suspicion_may_be_false: "agreement", "= n" => "= n or suspected(self)" at 2 fails FirstDecision(0) | Stability,
        format!("{COPY} wait count(inbox) = n
            if count(inbox) > 0 {{ decide min(m.x for m in inbox) }} }}
            proof {{ locked v: v = min(p.x for p in procs) }}");
    one_shared_coordinator_is_not_any: "one", "shared" => "any" at 2 fails Step,
        "coordinator shared  var leads: bool := false  round r { leads := self = coord }
        property one: forall p, q in procs: p.leads and q.leads => p = q";
    a_rotating_coordinator_is_one: "one", "rotating" => "any" at 2 fails Step,
        "coordinator rotating  var leads: bool := false  round r { leads := self = coord }
        property one: forall p, q in procs: p.leads and q.leads => p = q";
    every_parameter_value_counts: "agreement", "q > n/2" => "q >= n/2" at 2 fails FirstDecision(0) | Stability,
        format!("param q where q > n/2 {COPY}
            if count(m in inbox where m.x = x) >= q {{ decide x }} }}
            proof {{ locked v: count(p in procs where p.x = v) >= q }}");
    equal_heard_of_sets_in_a_good_phase_give_equal_results: "termination", "HO(a, p) = HO(a, q)" => "HO(a, p) = HO(a, p)" at 2 fails GoodPhases { .. },
        uniform_round();
    equal_heard_of_sets_for_some_are_not_so_for_all: "termination", "forall p, q" => "exists p, q" at 2 fails GoodPhases { .. },
        uniform_round();
    equal_heard_of_sets_in_another_round_do_not_count: "termination", "HO(a, p) = HO(a, q)" => "HO(b, p) = HO(b, q)" at 2 fails GoodPhases { .. },
        uniform_round();
    one_coordinator_in_a_good_phase_is_read_from_its_formula: "termination", "= q.coord" => "= p.coord" at 2 fails GoodPhases { .. },
        "coordinator any
        round r { send () to coord when true  if count(inbox) = n or self != coord { decide 0 } }
        termination { eventually forall p, q in procs: p.coord = q.coord and q in HO(r, p) }";
    all_hear_all_if_that_is_assumed_of_each: "alike", "forall p in procs: HO" => "exists p in procs: HO" at 2 fails Step,
        least_heard("forall p in procs: HO(r, p) = procs");
    what_the_coordinator_hears_not_all_do: "alike", "HO(r, p) =" => "HO(r, p.coord) =" at 2 fails Step,
        least_heard("forall p in procs: HO(r, p) = procs");
    to_hear_oneself_is_not_to_hear_all: "alike", "q in HO" => "p in HO" at 2 fails Step,
        least_heard("forall p, q in procs: q in HO(r, p)");
    equal_heard_of_sets_in_an_assumption_give_equal_results: "alike", "HO(r, q)" => "HO(r, p)" at 2 fails Step,
        least_heard("forall p, q in procs: HO(r, p) = HO(r, q)");
}

fn least_heard(assumption: &str) -> String {
    format!(
        "coordinator shared  var least: value? := none
        round r {{ send (x: input) to all  if count(inbox) > 0 {{ least := min(m.x for m in inbox) }} }}
        assume {assumption}
        property alike: forall p, q in procs: p.least = q.least"
    )
}

fn uniform_round() -> &'static str {
    "var x: value := input
    round a { send x to all  if count(inbox) > 0 { x := min(m.x for m in inbox) } }
    round b { send x to all  if count(m in inbox where m.x = x) = n { decide x } }
    termination { eventually (forall p, q in procs: HO(a, p) = HO(a, q))
      and (forall p in procs: count(HO(a, p)) > 0 and count(HO(b, p)) = n) }"
}
