//! A twin for each form that does not stand for a longer one.

use super::twin_tests;

twin_tests! {
    a_start_condition_narrows_the_first_state: "claim", "p.k >= 5" => "p.k >= 4" at 1 fails Base,
        "var k: value := input  assume initially forall p in procs: p.k >= 5  round r { }
        property claim: forall p in procs: p.input > 4";
    a_start_condition_does_not_hold_of_later_states: "claim", "k := 0 }" => "k := 1 }" at 1 fails Step,
        "var k: int := 0  assume initially forall p in procs: p.k = 0
        round r { k := 0 }  property claim: forall p in procs: p.k = 0";
    a_start_condition_hides_no_undefined_initialiser: "defined", "n > 0" => "n > 1" at 1 fails BaseDefined,
        "var k: int := if n > 0 then 1 else none
        assume initially forall p in procs: p.k = 1  round r { }";
    any_value_need_be_no_input: "validity", "0..0" => "0..1" at 1 fails ValidityStep(_),
        "inputs 0..0  round r { decide any value }";
    each_process_takes_its_own_value: "agreement", "self = coord and" => "" at 2 fails FirstDecision(0),
        "coordinator shared  round r { if self = coord and phase = 1 { decide any value } }
        proof { locked v: phase > 1 }";
    each_use_takes_a_value_of_its_own: "claim", "y := x" => "y := any value" at 1 fails Step,
        "var x: value? := none  var y: value? := none  round r { x := any value  y := x }
        property claim: forall p in procs: p.x = p.y";
}

#[test]
fn a_form_that_would_ask_a_failure_detector_twice_is_refused() {
    let text = "algorithm Twin  var x: value := input
        round r { send x to all  wait count(values(m.x for m in inbox where not suspected(m.from))) = 1 }";
    let refusal = crate::Algorithm::parse("twin", text)
        .unwrap_err()
        .to_string();
    assert!(refusal.contains("`suspected` twice"), "{refusal}");
}

#[test]
fn a_count_of_values_is_undefined_if_one_of_them_is() {
    let text = "algorithm Twin  var x: int? := none  var b: bool := false
        round r { send x to all  b := count(values(m.x + 1 for m in inbox)) > 0 }";
    super::fails_at(text, "defined", 2, |it| {
        it == crate::kernel::Obligation::StepDefined
    });
}
