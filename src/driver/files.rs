//! A finished proof as stand-alone solver input.

use indexmap::IndexMap;
use itertools::Itertools;

use super::explain::{claim_of, halted, name_of};
use super::outcome::{Product, ProofFile, Refusal, Verification};
use super::race::Job;
use super::request::{Engine, Request, Size};
use super::sizes::settings;
use super::verify::{sole_size, theorems_at};
use crate::kernel::{Claim, Lemma, Method, Script, Sequent, Step};
use crate::lang::{Algorithm, Property};
use crate::logic::{Dialect, legend};
use crate::smt::{Pool, Stop};
use crate::tactics::{Halt, trimmed};

/// Yices's language takes the exact encoding only. In SMT-LIB, a range of n is answered by a
/// proof for all n.
pub(crate) fn proof_files(
    algorithm: &Algorithm,
    request: &Request,
    dialect: Dialect,
    pool: &Pool,
    stop: &Stop,
) -> Result<Result<Product<Vec<ProofFile>>, Verification>, Refusal> {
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
    let Product {
        result: theorems,
        warnings,
    } = match theorems_at(job, size)? {
        Ok(product) => product,
        Err(verification) => return Ok(Err(verification)),
    };
    let mut lemmas: IndexMap<&Sequent, (&Lemma, Vec<Property>)> = IndexMap::new();
    for theorem in &theorems {
        for lemma in theorem.lemmas() {
            if let Claim::Property(property) = theorem.claim() {
                lemmas
                    .entry(lemma.sequent())
                    .or_insert((lemma, Vec::new()))
                    .1
                    .push(property);
            }
        }
    }
    let (kernel, scope, mut files) = (
        job.kernel(size),
        scope(algorithm, request, size),
        Vec::new(),
    );
    for (sequent, (lemma, supports)) in lemmas {
        let scripts = || -> Result<_, Halt> {
            let query = kernel.query(sequent)?;
            let derivation = trimmed(&query, lemma.derivation(), job.setting(size, stop).solver())?;
            Ok((query.scripts(&derivation, stop)?, derivation))
        };
        let (scripts, derivation) = scripts().map_err(|halt| Refusal {
            message: halted(&halt).1.message,
            span: None,
        })?;
        for (position, (script, refutation)) in
            scripts.iter().zip(derivation.refutations()).enumerate()
        {
            let part = if position < derivation.cuts.len() {
                "a cut on the way to this: "
            } else {
                ""
            };
            let claim = format!("{part}{}.", claim_of(algorithm, sequent.obligation));
            files.push(ProofFile {
                name: format!("{:02}-{}", files.len() + 1, name_of(sequent.obligation)),
                text: format!(
                    "; {}, {scope}: {claim}\n; That holds if this file is unsat.\n{}",
                    algorithm.name,
                    text(script, dialect)
                ),
                claim,
                supports: supports.clone(),
                lemmas: refutation
                    .steps
                    .iter()
                    .filter(|step| matches!(step, Step::Count { .. }))
                    .count(),
            });
        }
    }
    Ok(Ok(Product {
        result: files,
        warnings,
    }))
}

/// The n and the parameter values that a proof is about.
fn scope(algorithm: &Algorithm, request: &Request, size: Size) -> String {
    let n = match size {
        Size::Fixed(n) => format!("n = {n}"),
        Size::All => "every n".into(),
    };
    [n].into_iter()
        .chain(settings(algorithm, request))
        .join(", ")
}

fn text(script: &Script, dialect: Dialect) -> String {
    let roots = script
        .sections
        .iter()
        .flat_map(|(_, terms)| terms)
        .copied()
        .collect_vec();
    let legend = match script.method {
        Method::Counting => legend(&script.terms, &roots),
        Method::Exact | Method::Direct => String::new(),
    };
    let (logic, body) = (script.logic().name(), script.text(dialect));
    match dialect {
        Dialect::SmtLib => format!("(set-logic {logic})\n{legend}{body}(check-sat)\n"),
        Dialect::Yices => format!("{body}(check)\n"),
    }
}
