//! Ranks timestamps where that is exact, and otherwise bounds the phases.

use super::flow::{Abstract, Flow, PATIENCE};
use super::range::{Range, small};
use super::summary::Integers;
use crate::driver::Refusal;
use crate::export::Bounds;
use crate::lang::{Algorithm, Expr, Int};
use crate::semantics::Instance;

/// The bound on phases where the integers need one and the user gave none.
const DEFAULT_PHASES: usize = 4;

const MAX_PHASES: usize = 10_000;

/// A set of inputs is kept as the bits of one integer.
const MAX_VALUES: usize = 30;

impl Integers {
    /// `formulas` are all that the model evaluates besides the initialisers and the rounds.
    pub fn analyse(
        algorithm: &Algorithm,
        instance: &Instance,
        bounds: &Bounds,
        formulas: &[&Expr],
    ) -> Result<Self, Refusal> {
        if let Some(certificate) = algorithm.certificates.first() {
            return Err(Refusal {
                message: format!(
                    "the models for SPIN and TLC cannot express `certificate {}`; \
                     the SMT engines and `simulate --exhaustive` can",
                    certificate.name
                ),
                span: Some(certificate.span),
            });
        }
        if !(1..=MAX_VALUES).contains(&bounds.values) {
            return Err(refusal(format!("--values must lie in 1..{MAX_VALUES}")));
        }
        if bounds
            .phases
            .is_some_and(|k| !(1..=MAX_PHASES).contains(&k))
        {
            return Err(refusal(format!("--phases must lie in 1..{MAX_PHASES}")));
        }
        let (inputs, forged_values) = value_ranges(algorithm, bounds.values)?;
        let flow = |phase, corrupt| Flow::new(algorithm, instance, formulas, phase, corrupt);
        let forged_ints = |phases: usize| Range::new(-1, bounds.values.max(phases + 1) as i64);

        let mut flow_of_ranks = flow(Abstract::STAMP, forged_ints(bounds.phases.unwrap_or(0)));
        if flow_of_ranks.settle(PATIENCE) && flow_of_ranks.ranks_are_exact() {
            return Ok(flow_of_ranks.ranked(inputs, forged_values, bounds.phases));
        }

        let enough = DEFAULT_PHASES.max(algorithm.good_phases.len() + 1);
        let phases = bounds.phases.unwrap_or(enough);
        let phase = Range::new(1, phases as i64 + 1);
        let mut flow = flow(Abstract::plain(phase), forged_ints(phases));
        flow.settle(phases);
        if let Some(span) = flow.overflow() {
            return Err(Refusal {
                message: format!(
                    "this integer may not fit in the 32 bits of a model checker's integers \
                     (phases: up to {phases}); the SMT engines take integers of any size"
                ),
                span: Some(span),
            });
        }
        Ok(flow.integers(inputs, forged_values, phase, Some(phases)))
    }
}

fn refusal(message: String) -> Refusal {
    Refusal {
        message,
        span: None,
    }
}

/// The inputs, and the values of forged fields, which `inputs` does not limit.
fn value_ranges(algorithm: &Algorithm, values: usize) -> Result<(Range, Range), Refusal> {
    let Some((least, greatest)) = &algorithm.inputs else {
        let range = Range::new(0, values as i64 - 1);
        return Ok((range, range));
    };
    let last = least + Int::from(values - 1);
    match (small(least), small(greatest.min(&last)), small(&last)) {
        (Some(low), Some(high), Some(last)) => Ok((Range::new(low, high), Range::new(low, last))),
        _ => Err(refusal(format!(
            "`inputs {least}..{greatest}` does not fit in the 32 bits of a model checker's integers"
        ))),
    }
}
