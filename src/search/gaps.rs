//! An assumption or a good phase that is undefined counts as false, which quietly narrows a proof.

use itertools::Itertools;

use crate::kernel::Model;
use crate::lang::{Expr, Property, Span};
use crate::logic::{Encoder, Placed, Sharing, Sort, Term};

/// A place that was not shown to be defined in every phase that the rest of the file allows.
#[derive(Clone)]
pub(crate) struct Gap {
    pub span: Span,
    is_in_good_phase: bool,
}

impl Gap {
    pub fn message(&self) -> &'static str {
        if self.is_in_good_phase {
            "this may be undefined, and a phase in which it is does not count as good"
        } else {
            "this may be undefined, and no proof covers a phase in which it is"
        }
    }

    pub fn narrows(&self, property: Property) -> bool {
        !self.is_in_good_phase || property == Property::Termination
    }
}

pub(crate) fn gaps(model: &Model, is_impossible: impl Fn(&Model, Term) -> bool) -> Vec<Gap> {
    let algorithm = model.encoder.algorithm;
    let mut model = model.clone();
    let assumptions = algorithm.assumptions.iter().map(|formula| (formula, false));
    let good_phases = algorithm.good_phases.iter();
    let mut found = Vec::new();
    for (formula, is_in_good_phase) in
        assumptions.chain(good_phases.map(|good| (&good.formula, true)))
    {
        for Placed { term, span } in unexcluded_faults(&mut model.encoder, formula) {
            if is_impossible(&model, term) {
                continue;
            }
            found.push(Gap {
                span,
                is_in_good_phase,
            });
        }
    }
    found
}

/// When a part of the formula is undefined in a phase in which no assumption is plainly false.
fn unexcluded_faults(encoder: &mut Encoder, formula: &Expr) -> Vec<Placed> {
    let (first, phase) = (
        encoder.terms.int(1),
        encoder.terms.fresh("phase", 0, Sort::Int),
    );
    let state = encoder.stateless(phase);
    let environment = encoder.environment(&state, &Sharing::none(encoder.algorithm));
    let moment = state.under(&environment);
    let mut faults = encoder.faults(formula, moment);
    if faults.is_empty() {
        return faults;
    }
    let mut allowed = vec![encoder.terms.at_most(first, phase)];
    for assumption in &encoder.algorithm.assumptions {
        let faults = encoder.faults(assumption, moment);
        let mut ways = faults.iter().map(|fault| fault.term).collect_vec();
        ways.push(encoder.holds(assumption, moment));
        allowed.push(encoder.terms.or(ways));
    }
    let allowed = encoder.terms.and(allowed);
    for fault in &mut faults {
        fault.term = encoder.terms.and([allowed, fault.term]);
    }
    faults
}
