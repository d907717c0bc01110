//! A twin for each way in which a certificate comes to exist, or to be held.

use super::twin_tests;

/// No correct process takes a certificate from its inbox, so one can come only from a liar.
fn passing_on(liars: u8, claim: &str) -> String {
    format!(
        "faults {liars} byzantine  certificate Q from a where signers > 1  var held: Q? := none
        round a {{ send (k: 0) to all }}
        round b {{ send held to all  if some m in inbox where m.held != none {{ held := m.held }} }}
        property claim: {claim}"
    )
}

twin_tests! {
    liars_sign_everything: "claim", "(n + 1)/2" => "n/2" at 3 fails Step,
        "param t where t = 1 and n > 2  faults t byzantine  certificate Q from r where signers > (n + 1)/2
        var x: value := input  round r { send x to all }
        property claim: forall c, d in Q: c.phase = d.phase => c = d";
    a_certificate_needs_no_receiver: "claim", "when false" => "when true" at 1 fails Step,
        "certificate Q from r where signers > 0  round r { send () to all when false }
        assume forall p in procs: count(HO(r, p)) = 0
        property claim: forall c in Q: false";
    enough_liars_certify_the_future: "claim", "signers > 1" => "signers > 0" at 2 fails Base,
        "faults 1 byzantine  certificate Q from r where signers > 1  round r { send () to all }
        property claim: forall c in Q: c.phase < phase";
    a_certificate_outlives_its_phase: "claim", "c.phase >= 1" => "c.phase >= phase - 1" at 1 fails Step,
        "certificate Q from r where signers > 0  round r { send () to all }
        property claim: forall c in Q: c.phase >= 1";
    a_liar_shows_what_nobody_holds: "claim", "faults 0" => "faults 1" at 2 fails Step,
        passing_on(0, "forall p in procs: p.held = none");
    a_liar_shows_only_what_exists: "claim", "signers > 1" => "signers > 0" at 2 fails Base,
        passing_on(1, "(forall c in Q: c.k = 0) and forall p in procs: p.held = none or p.held.k = 0");
    a_liar_may_show_an_old_certificate: "claim", "> phase" => "< phase" at 2 fails Step,
        "faults 1 byzantine  certificate Q from a where signers > 1
        var held: Q? := none  var odd: bool := false
        round a { send () to all }
        round b { send held to all  odd := exists m in inbox: m.held != none and m.held.phase > phase }
        property claim: forall p in procs: not p.odd";
    an_inbox_makes_a_certificate_of_enough_messages: "claim", "> n/2" => ">= n/2" at 2 fails Step,
        "certificate Q from r where signers > n/2  var x: value := input  var held: Q? := none
        round r { send x to all  held := none  if some c in Q(inbox) { held := c } }
        property claim: forall p, q in procs: p.held = none or q.held = none or p.held = q.held";
}

#[test]
fn a_certificate_may_name_any_process_however_symmetry_is_broken() {
    let text = "algorithm Twin
        certificate Q from r where signers >= 1
        round r { send (who: self) to all }
        property claim: phase < 1000 or not (forall p in procs: exists c in Q: c.who = p)";
    let algorithm = super::loaded(text);
    let kernel = crate::kernel::Kernel::new(&algorithm, &[], Some(4));
    let claim = crate::kernel::Claim::Property(crate::lang::Property::User(0));
    let (_, failed) = super::attempt(&kernel, claim, crate::kernel::Method::Exact);
    assert_eq!(failed, [crate::kernel::Obligation::Step]);
}
