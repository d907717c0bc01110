//! A minimal `proof` block, for a person to read and paste back.

use itertools::Itertools;

use super::outcome::{Product, Refusal, Verification};
use super::prover::Prover;
use super::race::Job;
use super::request::Request;
use super::verify::{sole_size, theorems_at};
use crate::kernel::{Claim, Hint, Role, Theorem};
use crate::lang::{Algorithm, Expr, Hints};
use crate::smt::{Pool, Stop};

/// Hints from which every requested property is proved, and none of which can be spared.
/// A range of n is answered by a proof for all n.
pub(crate) fn infer(
    algorithm: &Algorithm,
    request: &Request,
    pool: &Pool,
    stop: &Stop,
) -> Result<Result<Product<Hints>, Verification>, Refusal> {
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
    let (stop, kernel) = (job.limited(request.timeout), job.kernel(size));
    let proved_by = |hints: &[Hint], claims: &[Claim]| {
        let prover = Prover {
            kernel: &kernel,
            params: &request.params,
            written: hints,
            setting: job.setting(size, &stop),
            board: None,
            infers: false,
        };
        prover.prove(claims).theorems.into_keys().collect_vec()
    };
    let mut hints = merged(&theorems);
    // What takes more than a block can say keeps all its hints.
    let claims = proved_by(&hints, &job.claims());
    let others = theorems
        .iter()
        .filter(|theorem| !claims.contains(&theorem.claim()));
    let kept = others.flat_map(Theorem::hints).collect_vec();
    // Dropping one hint may leave another with nothing to support.
    let mut known = usize::MAX;
    while hints.len() < known {
        known = hints.len();
        for position in (0..known).rev() {
            let mut fewer = hints.clone();
            if !kept.contains(&&fewer.remove(position))
                && proved_by(&fewer, &claims).len() == claims.len()
            {
                hints = fewer;
            }
        }
    }
    Ok(Ok(Product {
        result: as_block(&hints),
        warnings,
    }))
}

/// The hints of all the theorems. More invariants never hurt, and a disjunction of stable locks is stable.
pub(super) fn merged(theorems: &[Theorem]) -> Vec<Hint> {
    let of_role = |theorem: &Theorem, is_wanted: fn(Role) -> bool| {
        let hints = theorem.hints().iter();
        hints
            .filter(|hint| is_wanted(hint.role))
            .cloned()
            .collect_vec()
    };
    let locks = theorems
        .iter()
        .map(|theorem| of_role(theorem, |role| role == Role::Lock));
    let locks = match locks.filter(|lock| !lock.is_empty()).unique().exactly_one() {
        Ok(only) => only,
        Err(several) => {
            let cases = several
                .map(|lock| conjunction(&lock, Role::Lock))
                .collect_vec();
            Vec::from_iter((!cases.is_empty()).then(|| Hint::new(Role::Lock, Expr::any_of(cases))))
        }
    };
    let others = theorems
        .iter()
        .flat_map(|theorem| of_role(theorem, |role| !role.speaks_of_value()));
    let by_size = others
        .unique()
        .sorted_by_key(|hint| hint.formula.descendants().len());
    by_size.chain(locks).collect()
}

pub(crate) fn as_block(hints: &[Hint]) -> Hints {
    let has = |role| hints.iter().any(|hint| hint.role == role);
    let stretches = hints.iter().filter_map(|hint| match hint.role {
        Role::Between(stretch) => Some(stretch + 1),
        _ => None,
    });
    let invariants = hints.iter().filter(|hint| hint.role == Role::Invariant);
    Hints {
        invariants: invariants.map(|hint| (*hint.formula).clone()).collect(),
        locked: has(Role::Lock).then(|| conjunction(hints, Role::Lock)),
        between: (0..stretches.max().unwrap_or(0))
            .map(|stretch| conjunction(hints, Role::Between(stretch)))
            .collect(),
    }
}

fn conjunction(hints: &[Hint], role: Role) -> Expr {
    let own = hints.iter().filter(|hint| hint.role == role);
    Expr::all_of(own.map(|hint| (*hint.formula).clone()))
}
