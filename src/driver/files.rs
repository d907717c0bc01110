//! A finished proof in the form that can be written down and replayed elsewhere.

use indexmap::IndexMap;
use itertools::Itertools;

use super::explain::{halted, text_of};
use super::outcome::{Product, Refusal, Verification};
use super::race::Job;
use super::request::{Engine, Request};
use super::verify::{sole_size, theorems_at};
use crate::kernel::{Derivation, Goal, Hint, Kernel, Lemma, Rejection, Sequent};
use crate::lang::{Algorithm, Property, check_hint, print};
use crate::logic::Dialect;
use crate::smt::{Pool, Stop};
use crate::tactics::{Halt, Outcome, Tactics, trimmed};

/// Each hint is what its text reads back as, and each derivation has no dead ends.
pub(crate) struct Portable {
    /// `None` is every n.
    pub n: Option<u64>,
    /// Each property with its hints, and the positions of its lemmas.
    pub theorems: Vec<(Property, Vec<Hint>, Vec<usize>)>,
    pub lemmas: Vec<(Sequent, Derivation)>,
}

/// Yices's language takes the exact encoding only. In SMT-LIB, a range of n is answered by a
/// proof for all n.
pub(crate) fn portable_proof(
    algorithm: &Algorithm,
    request: &Request,
    dialect: Dialect,
    pool: &Pool,
    stop: &Stop,
) -> Result<Result<Product<Portable>, Verification>, Refusal> {
    let engine = match dialect {
        Dialect::Yices if request.engine != Engine::Direct => Engine::Exact,
        _ => request.engine,
    };
    let request = &Request {
        engine,
        ..request.clone()
    };
    let size = sole_size(algorithm, request)?;
    let job = Job {
        algorithm,
        request,
        pool,
        stop,
        progress: &|_| {},
    };
    let Product { result, warnings } = match theorems_at(job, size)? {
        Ok(product) => product,
        Err(verification) => return Ok(Err(verification)),
    };
    let (kernel, stop) = (job.kernel(size), job.limited(request.timeout));
    let tactics = job.setting(size, &stop).tactics();
    let portable = || -> Result<Portable, Halt> {
        let (mut theorems, mut lemmas) = (Vec::new(), IndexMap::new());
        for (property, theorem) in request.properties.iter().zip(&result) {
            let (hints, mut positions) = (read_back(algorithm, theorem.hints())?, Vec::new());
            for lemma in theorem.lemmas() {
                if !lemmas.contains_key(lemma.sequent()) {
                    lemmas.insert(lemma.sequent(), restated(&kernel, tactics, lemma, &hints)?);
                }
                positions.extend(lemmas.get_index_of(lemma.sequent()));
            }
            theorems.push((*property, hints, positions));
        }
        Ok(Portable {
            n: kernel.n(),
            theorems,
            lemmas: lemmas.into_values().collect(),
        })
    };
    let result = portable().map_err(|halt| Refusal {
        message: format!(
            "the proof cannot be written down: {}",
            halted(&halt).1.message
        ),
        span: None,
    })?;
    Ok(Ok(Product { result, warnings }))
}

/// The checker may give an inferred hint another form, which the steps may no longer fit. Then the
/// lemma is proved again.
fn restated(
    kernel: &Kernel,
    tactics: Tactics,
    lemma: &Lemma,
    hints: &[Hint],
) -> Result<(Sequent, Derivation), Halt> {
    let (algorithm, mut sequent) = (kernel.algorithm(), lemma.sequent().clone());
    sequent.given = read_back(algorithm, &sequent.given)?;
    for goal in &mut sequent.goals {
        if let Goal::Hint(hint) = goal {
            *hint = reread(algorithm, hint)?;
        }
    }
    let attempts = (0..tactics.attempts(kernel.n())).filter_map(|attempt| {
        match tactics.discharge(kernel, &sequent, hints, attempt) {
            Outcome::Holds(lemma) => Some(lemma.derivation().clone()),
            _ => None,
        }
    });
    for mut derivation in [lemma.derivation().clone()].into_iter().chain(attempts) {
        let mut is_same = sequent == *lemma.sequent();
        for (_, hint) in derivation.cuts.iter_mut().flat_map(|(cut, _)| cut) {
            let before = std::mem::replace(hint, reread(algorithm, hint)?);
            is_same &= before == *hint;
        }
        match (!is_same).then(|| kernel.check(&sequent, &derivation, tactics.solver)) {
            Some(Err(Rejection::Solver(error))) => return Err(error.into()),
            Some(Err(_)) => {}
            _ => {
                let derivation = trimmed(&kernel.query(&sequent)?, &derivation, tactics.solver)?;
                return Ok((sequent.clone(), derivation));
            }
        }
    }
    let unfit = || Halt::Broken("a lemma does not fit the text of its hints".into());
    Err(tactics
        .solver
        .stop
        .reason()
        .map_or_else(unfit, Halt::Stopped))
}

fn read_back(algorithm: &Algorithm, hints: &[Hint]) -> Result<Vec<Hint>, Halt> {
    hints.iter().map(|it| reread(algorithm, it)).try_collect()
}

fn reread(algorithm: &Algorithm, hint: &Hint) -> Result<Hint, Halt> {
    let (text, value) = (text_of(algorithm, hint), print::locked_name(algorithm));
    let formula = check_hint(
        algorithm,
        &text,
        hint.role.speaks_of_value().then_some(&value),
    );
    let unreadable =
        |error: crate::lang::Diagnostic| Halt::Broken(format!("`{text}`: {}", error.message));
    Ok(Hint::new(hint.role, formula.map_err(unreadable)?))
}
