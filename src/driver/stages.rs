//! The stages of a proof, one at a time, for benchmarks. Each returns a measure of its result.

use super::board::Board;
use super::certificate::{Certificate, Claim};
use super::infer::{Guesses, Observations, Tier, invariants};
use super::obligation::Obligations;
use super::prover::Prover;
use super::race::Job;
use super::{DEFAULT_TIMEOUT, Engine, Request, Size};
use crate::lang::{Algorithm, Property};
use crate::smt::{Pool, Stop};

/// Builds the obligations of the written hints.
pub(crate) fn encode(algorithm: &Algorithm) -> usize {
    let mut obligations = Obligations::new(algorithm, &vec![None; algorithm.params.len()]);
    let written = Certificate::written(algorithm);
    for property in algorithm.default_properties() {
        obligations.for_claim(Claim::Property(property), &written);
    }
    obligations.encoder.terms.len()
}

/// Discharges agreement from the written hints, which is mostly the selection of lemmas.
pub(crate) fn select_lemmas(algorithm: &Algorithm, pool: &Pool) -> usize {
    let request = &Request {
        sizes: vec![Size::All],
        params: vec![None; algorithm.params.len()],
        properties: vec![Property::Agreement],
        engine: Engine::Counting,
        timeout: DEFAULT_TIMEOUT,
        phases: None,
        use_hints: true,
        seed: 0,
    };
    let stop = &Stop::new();
    let job = Job {
        algorithm,
        request,
        pool,
        stop,
        progress: &|_| {},
    };
    let board = Board::new(&[], stop, job.progress);
    let mut prover = Prover::new(algorithm, request, job.setting(Size::All, stop), &board);
    prover.prove_from(&job.claims(), &Certificate::written(algorithm));
    prover
        .proofs
        .values()
        .flat_map(|proof| &proof.steps)
        .map(|(_, evidence)| evidence.size)
        .sum()
}

/// Simulates, and makes the first guess of each hint. No solver takes part.
pub(crate) fn infer(algorithm: &Algorithm, _: &Pool) -> usize {
    let mut observations = Observations::new(
        algorithm,
        &vec![None; algorithm.params.len()],
        None,
        0,
        &Stop::new(),
    );
    let candidates = invariants(algorithm, &[], &mut observations, Tier::Facts).current();
    let mut guesses = Guesses::new(
        algorithm,
        candidates,
        &Certificate::default(),
        Some((&mut observations, Tier::Facts)),
    );
    algorithm
        .default_properties()
        .into_iter()
        .filter_map(|property| guesses.certificate(Claim::Property(property)))
        .count()
}
