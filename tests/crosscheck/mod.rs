//! Random algorithms and mutants of real ones, on which nothing may contradict the interpreter.
//! docs/soundness.md has the method, and the commands that run many cases.
//!
//! It offers the kernel its own guesses, so it is compiled into the library's unit tests.

mod campaign;
mod case;
mod engines;
mod evidence;
mod expressions;
mod faults;
mod generate;
mod guesses;
mod mutate;
mod provers;

use campaign::campaign;
use case::{Case, Family};

use crate::Engine;
use crate::smt::{Pool, SolverProgram};

fn provers_on(family: Family, quick_cases: u64) {
    let choice = std::env::var("HEARDOF_SOLVER").ok();
    let pool = Pool::new(SolverProgram::locate(choice.as_deref()).unwrap());
    campaign(&[family], quick_cases, |case| provers::judge(case, &pool)).expect(&[
        "counting, broken step: refuted",
        "counting, broken property: refuted",
        "counting, unbroken property: proved",
        "exact, broken step: refuted",
    ]);
}

#[test]
fn provers_on_plain_cases() {
    provers_on(Family::Plain, 24);
}

#[test]
fn provers_on_faulty_cases() {
    provers_on(Family::Faulty, 16);
}

#[test]
fn verify_on_all_cases() {
    let judge = |case: &Case| engines::judge(case, Engine::Auto);
    campaign(&Family::ALL, 6, judge).expect(&[
        "verify, broken property: violated",
        "verify, unbroken property: proved",
    ]);
}

#[test]
fn spin_on_all_cases() {
    let judge = |case: &Case| engines::judge(case, Engine::Spin);
    campaign(&Family::ALL, 2, judge).expect(&["spin, unbroken property: bounded"]);
}

#[test]
fn cases_are_well_typed_and_reach_every_construct() {
    let cases = itertools::iproduct!(Family::ALL, 0..300).map(|(it, seed)| Case::new(it, seed));
    let generated = cases.filter(|case| case.algorithm.name == "Random");
    let generated: String = generated.map(|it| it.text().to_owned()).collect();
    let constructs = "param |inputs |coordinator any|coordinator shared|coordinator rotating|\
        corruptible|: Mode|: bool |: int |: proc |: bool?|: int?|: value?|: proc?|assume |\
        property |eventually |next |later |invariant |locked |between |send ()|to all|to coord|\
        to leader| when |ack: |let |else if|if some|either|decide |wait |suspected(|forall |\
        exists | => | or | and |not | != | <= | >= | not in | div | mod | * |2(|/3|(-(|min(|max(|\
        most_frequent(| for |count(inbox)|SHO(|.from|.input|.decision|.blocked|.coord|\
        (decision |phase|self|18446744073709551617| then |rank(| crash| byzantine, |in faulty|\
        in correct|in byzantine|.crashed|synchronous|consistent(|certificate |Q(inbox)|in Q:|\
        m.held.phase|any value|assume initially";
    for construct in constructs.split('|') {
        assert!(generated.contains(construct), "never: {construct}");
    }
}
