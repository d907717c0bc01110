//! Stepping stones for a hard obligation: what every process holds after a round. Without them
//! the same argument is made again for each sender that a later round speaks of.

use crate::encode::Encoder;
use crate::model::Base;
use crate::prove::obligation::Obligation;
use crate::term::{FALSE, Term};

/// Guesses, in the order of the rounds: a variable that the round sets holds no other value than
/// the obligation's, and holds that.
pub(super) fn candidates(encoder: &mut Encoder, obligation: &Obligation) -> Vec<Term> {
    let (Some(value), Some(phase)) = (obligation.value, obligation.phases.first()) else {
        return Vec::new();
    };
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
    found.dedup();
    found
}
