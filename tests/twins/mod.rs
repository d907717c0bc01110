//! What a `proved` rests on. Each obligation and each rule has a twin that is false, and the prover
//! must find a counterexample to the obligation that is named, and prove all the others.
//!
//! Inference and the search for runs would hide what the prover does, and no flag switches both
//! off. So these tests are built with the crate's unit tests, and call the kernel and the tactics.

mod certificates;
mod counting;
mod damage;
mod faults;
mod hints;
mod notation;
mod obligations;

use std::sync::{Arc, LazyLock};

use crate::driver::written_hints;
use crate::infer::Plan;
use crate::job::settings::property_named;
use crate::kernel::{Claim, Kernel, Lemma, Method, Obligation};
use crate::lang::{Algorithm, Source, load};
use crate::smt::{Pool, Solver, SolverProgram, Stop};
use crate::tactics::{Outcome, Prospect, Tactics};
use crate::{Options, Verdict};

/// The direct method is too slow for more.
const MAX_DIRECT_N: u64 = 3;

type Expected = fn(Obligation) -> bool;

fn solver() -> Solver<'static> {
    static PARTS: LazyLock<(Pool, Stop)> =
        LazyLock::new(|| (Pool::new(SolverProgram::locate(None).unwrap()), Stop::new()));
    let (pool, stop) = &*PARTS;
    Solver {
        pool,
        stop,
        seed: 0,
    }
}

fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn loaded(text: &str) -> Algorithm {
    load(Source::new("twin", text)).unwrap_or_else(|errors| panic!("{errors}"))
}

#[track_caller]
fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "no {from:?} in:\n{text}");
    text.replacen(from, to, 1)
}

/// From the written hints: the lemmas that hold, and the obligations that have a counterexample.
fn attempt(kernel: &Kernel, claim: Claim, method: Method) -> (Vec<Arc<Lemma>>, Vec<Obligation>) {
    let plan = Plan::plain(kernel, claim, &written_hints(kernel.algorithm())).expect("a lock");
    let tactics = Tactics {
        solver: solver(),
        method: Some(method),
        prospect: Prospect::Doubtful,
    };
    let (mut lemmas, mut failed) = (Vec::new(), Vec::new());
    for sequent in &plan.sequents {
        let attempts = 0..tactics.attempts(kernel.n());
        let mut outcomes = attempts.map(|it| tactics.discharge(kernel, sequent, &plan.hints, it));
        match outcomes.find(|outcome| !matches!(outcome, Outcome::Open)) {
            Some(Outcome::Holds(lemma)) => lemmas.push(lemma),
            Some(Outcome::Fails(_)) => failed.push(sequent.obligation),
            other => panic!(
                "{method:?} leaves {:?} open: {other:?} in:\n{}",
                sequent.obligation,
                kernel.algorithm().source.text()
            ),
        }
    }
    let concluded = kernel.conclude(claim, &plan.hints, &lemmas);
    assert_eq!(concluded.is_ok(), failed.is_empty());
    (lemmas, failed)
}

/// The obligations that fail, for counting at every n and for each other method at this one.
fn failures(text: &str, property: &str, n: u64) -> Vec<(Method, Vec<Obligation>)> {
    let algorithm = loaded(text);
    let claim = Claim::Property(property_named(&algorithm, property).unwrap());
    let direct = (n <= MAX_DIRECT_N).then_some((Method::Direct, Some(n)));
    let methods = [(Method::Counting, None), (Method::Exact, Some(n))];
    let failed = |(method, n)| {
        let kernel = Kernel::new(&algorithm, &vec![None; algorithm.params.len()], n);
        (method, attempt(&kernel, claim, method).1)
    };
    methods.into_iter().chain(direct).map(failed).collect()
}

#[track_caller]
fn fails_at(text: &str, property: &str, n: u64, is_expected: Expected) {
    for (method, failed) in failures(text, property, n) {
        let is_so = !failed.is_empty() && failed.iter().all(|it| is_expected(*it));
        assert!(is_so, "{method:?} finds {failed:?} to fail in:\n{text}");
    }
}

/// Each method proves `property`. After the edit a run breaks it at `n`, and each method fails
/// where it is expected to.
#[track_caller]
fn twins(text: &str, property: &str, (from, to): (&str, &str), n: u64, is_expected: Expected) {
    for (method, failed) in failures(text, property, n) {
        assert_eq!(failed, [], "{method:?} on:\n{text}");
    }
    let twin = edited(text, from, to);
    fails_at(&twin, property, n, is_expected);
    let options = Options::new().sizes([n]).property(property);
    let report = crate::Algorithm::parse("twin", &twin)
        .unwrap()
        .verify(&options)
        .unwrap();
    assert_eq!(
        report.verdict(property),
        Some(Verdict::Violated),
        "{report}"
    );
}

/// One test for each row: a property, an edit that breaks it at some n, the obligation that then
/// fails, and the algorithm.
macro_rules! twin_tests {
    ($($test:ident: $property:literal, $from:literal => $to:literal at $n:literal fails $obligation:pat, $text:expr;)*) => {
        $(#[test]
        fn $test() {
            use crate::kernel::Obligation::*;
            let text = format!("algorithm Twin\n{}", $text);
            super::twins(&text, $property, ($from, $to), $n, |it| matches!(it, $obligation));
        })*
    };
}
use twin_tests;
