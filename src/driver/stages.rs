//! The stages of a proof, one at a time, for benchmarks. Each returns a measure of its result.

use super::proofs::written_hints;
use crate::infer::{Advance, Inference, Plan};
use crate::kernel::{Claim, Kernel, Sequent};
use crate::lang::{Algorithm, Property};
use crate::smt::{Pool, Solver, Stop};
use crate::tactics::{Outcome, Prospect, Tactics};

const AGREEMENT: Claim = Claim::Property(Property::Agreement);

fn kernel_of(algorithm: &Algorithm) -> Kernel<'_> {
    Kernel::new(algorithm, &vec![None; algorithm.params.len()], None)
}

fn written_sequents(kernel: &Kernel) -> Vec<Sequent> {
    let plan = Plan::plain(kernel, AGREEMENT, &written_hints(kernel.algorithm()));
    plan.map(|plan| plan.sequents).unwrap_or_default()
}

/// Builds the queries of agreement from the written hints.
pub(crate) fn encode(algorithm: &Algorithm) -> usize {
    let kernel = kernel_of(algorithm);
    let queries = written_sequents(&kernel)
        .into_iter()
        .flat_map(|sequent| kernel.query(&sequent));
    queries.map(|query| query.model.encoder.terms.len()).sum()
}

/// Discharges them, which is mostly the selection of lemmas.
pub(crate) fn select_lemmas(algorithm: &Algorithm, pool: &Pool) -> usize {
    let (kernel, solver) = (
        kernel_of(algorithm),
        Solver {
            pool,
            stop: &Stop::new(),
            seed: 0,
        },
    );
    let tactics = Tactics {
        solver,
        method: None,
        prospect: Prospect::Likely,
    };
    let size = |sequent: &Sequent| match tactics.discharge(&kernel, sequent, &[], 0) {
        Outcome::Holds(lemma) => lemma.size(),
        _ => 0,
    };
    written_sequents(&kernel).iter().map(size).sum()
}

/// Infers the first proposal for agreement.
pub(crate) fn infer(algorithm: &Algorithm, pool: &Pool) -> usize {
    let (kernel, solver) = (
        kernel_of(algorithm),
        Solver {
            pool,
            stop: &Stop::new(),
            seed: 0,
        },
    );
    let params = vec![None; algorithm.params.len()];
    let mut inference = Inference::new(kernel.model(), &params, None, &[], solver);
    loop {
        match inference.advance(AGREEMENT) {
            Ok(Advance::Working) => {}
            Ok(Advance::Proposal(plan)) => return plan.hints.len(),
            _ => return 0,
        }
    }
}
