//! Stepping stones for a hard obligation: what holds of every process after a round. Without them
//! the same argument is made again for each sender that a later round speaks of.
//!
//! They are guesses, in the order of the rounds, and each is proved before it is used.

use crate::driver::obligation::{Kind, Obligation};
use crate::lang::Base;
use crate::logic::{Encoder, FALSE, Phase, Term};

pub(super) fn candidates(encoder: &mut Encoder, obligation: &Obligation) -> Vec<Term> {
    let mut found = match (obligation.kind, obligation.value, obligation.phases.first()) {
        (Kind::GoodPhases(_), ..) => early_decisions(encoder, obligation),
        (_, Some(value), Some(phase)) => held_values(encoder, phase, value),
        _ => Vec::new(),
    };
    found.dedup();
    found
}

/// A variable that the round sets holds no other value than the obligation's, and holds that.
fn held_values(encoder: &mut Encoder, phase: &Phase, value: Term) -> Vec<Term> {
    let (terms, mut found, mut before) = (&mut encoder.terms, Vec::new(), &phase.before);
    for after in &phase.interludes {
        for (var, (old, new)) in encoder
            .algorithm
            .vars
            .iter()
            .zip(before.vars.iter().zip(&after.vars))
        {
            if var.ty.base == Base::Value && old != new && new.present != FALSE {
                let is_value = terms.equal(new.content, value);
                let claims = [
                    terms.implies(new.present, is_value),
                    terms.and([new.present, is_value]),
                ];
                found.extend(claims.map(|claim| terms.forall(0, claim)));
            }
        }
        before = after;
    }
    found
}

/// All have decided before the last round that can decide, unless somebody had when the phase
/// began: a process that has decided may fall silent, and leave it to a later round to spread the word.
fn early_decisions(encoder: &mut Encoder, obligation: &Obligation) -> Vec<Term> {
    let (terms, mut found) = (&mut encoder.terms, Vec::new());
    let at_end = obligation.end().decision.present;
    for phase in &obligation.phases {
        let at_start = phase.before.decision.present;
        for state in phase.interludes.iter().chain([&phase.after]) {
            let decided = state.decision.present;
            if decided != at_start && decided != at_end {
                let cases = [terms.exists(0, at_start), terms.forall(0, decided)];
                found.push(terms.or(cases));
            }
        }
    }
    found
}
