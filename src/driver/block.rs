//! A minimal `proof` block, for a person to read and paste back.

use itertools::Itertools;

use super::board::Board;
use super::certificate::{Certificate, Hint, Origin};
use super::infer::{parse, value_name};
use super::prover::{Proof, Prover};
use super::race::Job;
use super::verify::{proofs_at, sole_size};
use super::{Product, Refusal, Request, Verification, quote};
use crate::lang::{Algorithm, ExprKind};
use crate::smt::{Pool, Stop};

const WIDTH: usize = 100;

/// A block from which every requested property is proved, and no line of which can be spared.
/// A range of n is answered by a proof for all n.
pub(crate) fn infer(
    algorithm: &Algorithm,
    request: &Request,
    pool: &Pool,
    stop: &Stop,
) -> Result<Result<Product<String>, Verification>, Refusal> {
    let size = sole_size(algorithm, request)?;
    let job = Job {
        algorithm,
        request,
        pool,
        stop,
        progress: &|_| {},
    };
    let (finished, warnings) = match proofs_at(job, size)? {
        Ok(Product { result, warnings }) => (result, warnings),
        Err(verification) => return Ok(Err(verification)),
    };
    let mut hints = merged(algorithm, finished.proofs.into_values().collect());
    let stop = job.limited(request.timeout);
    let board = Board::new(&[], &stop, job.progress);
    let mut prover = Prover::new(algorithm, request, job.setting(size, &stop), &board);
    let claims = job.claims();
    prover.checker.hurry();
    let mut suffices = |hints: &Certificate| {
        prover.proofs.clear();
        prover.prove_from(&claims, hints);
        prover.proofs.len() == claims.len()
    };
    // Dropping one hint may leave another with nothing to support.
    while drop_some(&mut hints, &mut suffices) {}
    let result = block_text(algorithm, &hints);
    Ok(Ok(Product { result, warnings }))
}

/// More invariants never hurt, and a disjunction of stable locks is stable.
fn merged(algorithm: &Algorithm, proofs: Vec<Proof>) -> Certificate {
    let certificates = || proofs.iter().map(|proof| &proof.certificate);
    let invariants = certificates().flat_map(|certificate| certificate.invariants.iter().cloned());
    let locks = certificates().filter_map(|certificate| certificate.lock.as_ref());
    let locks = locks
        .map(|lock| lock_text(algorithm, lock))
        .unique()
        .collect_vec();
    let lock = match &locks[..] {
        [] => None,
        [only] => Some(only.clone()),
        several => Some(several.iter().map(|lock| format!("({lock})")).join(" or ")),
    };
    Certificate {
        invariants: invariants.unique_by(|hint| text(algorithm, hint)).collect(),
        lock: lock.and_then(|lock| parse(algorithm, lock, Some(&value_name(algorithm)))),
        between: certificates()
            .map(|certificate| certificate.between.clone())
            .max_by_key(Vec::len)
            .unwrap_or_default(),
        ..Certificate::default()
    }
}

/// Tries ever smaller groups, the later and more intricate hints first. False if none could go.
fn drop_some(hints: &mut Certificate, suffices: &mut impl FnMut(&Certificate) -> bool) -> bool {
    fn list(hints: &mut Certificate, number: usize) -> &mut Vec<Hint> {
        hints
            .between
            .get_mut(number)
            .unwrap_or(&mut hints.invariants)
    }
    let mut dropped = false;
    for number in 0..=hints.between.len() {
        let sizes = std::iter::successors(Some(list(hints, number).len()), |size| {
            (*size > 1).then_some(size / 2)
        });
        for size in sizes.filter(|size| *size > 0) {
            for start in (0..list(hints, number).len()).step_by(size).rev() {
                let mut fewer = hints.clone();
                let shortened = list(&mut fewer, number);
                shortened.drain(start..shortened.len().min(start + size));
                if suffices(&fewer) {
                    (*hints, dropped) = (fewer, true);
                }
            }
        }
    }
    dropped
}

fn text(algorithm: &Algorithm, hint: &Hint) -> String {
    match &hint.origin {
        Origin::Inferred(text) => text.clone(),
        _ => quote(algorithm, hint.formula.span),
    }
}

/// With the locked value under the name that inference gives it.
fn lock_text(algorithm: &Algorithm, lock: &Hint) -> String {
    if let Origin::Inferred(text) = &lock.origin {
        return text.clone();
    }
    let (whole, name) = (lock.formula.span, value_name(algorithm));
    let mentions = lock
        .formula
        .descendants()
        .into_iter()
        .filter(|part| matches!(part.kind, ExprKind::Local(0)));
    let mut text = algorithm.source.slice(whole).to_owned();
    for span in mentions
        .map(|part| part.span)
        .sorted_by_key(|span| span.start)
        .dedup()
        .collect_vec()
        .into_iter()
        .rev()
    {
        text.replace_range(span.start - whole.start..span.end - whole.start, &name);
    }
    super::on_one_line(&text)
}

fn block_text(algorithm: &Algorithm, hints: &Certificate) -> String {
    let mut lines = hints
        .invariants
        .iter()
        .map(|hint| format!("invariant {}", text(algorithm, hint)))
        .collect_vec();
    lines.extend(hints.lock.iter().map(|lock| {
        format!(
            "locked {}: {}",
            value_name(algorithm),
            text(algorithm, lock)
        )
    }));
    let stages = hints
        .between
        .iter()
        .rposition(|conjuncts| !conjuncts.is_empty())
        .map_or(0, |last| last + 1);
    lines.extend(
        hints.between[..stages]
            .iter()
            .map(|conjuncts| match &conjuncts[..] {
                [] => "between true".into(),
                [only] => format!("between {}", text(algorithm, only)),
                several => format!(
                    "between {}",
                    several
                        .iter()
                        .map(|hint| format!("({})", text(algorithm, hint)))
                        .join(" and ")
                ),
            }),
    );
    let options = textwrap::Options::new(WIDTH)
        .initial_indent("  ")
        .subsequent_indent("    ")
        .break_words(false);
    let options = options
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let body: String = lines
        .iter()
        .map(|line| textwrap::fill(line, &options) + "\n")
        .collect();
    format!("proof {{\n{body}}}\n")
}
