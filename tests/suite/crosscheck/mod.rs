//! Random algorithms and mutants of the library, on which the engines must not contradict each other.
//!
//! The suite runs a few. For many, with a tally of how they came out:
//!
//! ```text
//! HEARDOF_CASES=10000 HEARDOF_FIRST_SEED=0 scripts/test --release --test suite crosscheck::engines -- --nocapture
//! ```

mod expressions;
mod generate;
mod judge;
mod mutate;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use fastrand::Rng;

use crate::support::{Scratch, heardof};

const QUICK_CASES: u64 = 40;

pub struct Case {
    text: String,
    n: u8,
    /// Values that the parameters' conditions admit, each as `name=value`.
    params: Vec<String>,
}

impl Case {
    fn from_seed(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        match rng.u8(..4) {
            0 => mutate::case(rng),
            _ => generate::case(rng),
        }
    }
}

fn setting(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().expect(name))
}

#[test]
fn engines_never_contradict_each_other() {
    let first = setting("HEARDOF_FIRST_SEED").unwrap_or(0);
    let cases = setting("HEARDOF_CASES").unwrap_or(QUICK_CASES);
    let next = AtomicU64::new(first);
    let tally = Mutex::new(BTreeMap::<String, [u64; 2]>::new());
    let failed = Mutex::new(Vec::new());
    let work = || {
        let seeds = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for seed in seeds.take_while(|&seed| seed < first + cases) {
            let case = Case::from_seed(seed);
            let judgement = judge::judge(&case, seed);
            for outcome in judgement.outcomes {
                tally.lock().unwrap().entry(outcome.answer).or_default()
                    [usize::from(outcome.is_broken)] += 1;
            }
            if !judgement.faults.is_empty() {
                let (n, params, faults) = (case.n, case.params, judgement.faults.join("\n"));
                println!(
                    "== seed {seed}, n = {n} {params:?}\n{faults}\n{}",
                    case.text
                );
                failed.lock().unwrap().push(seed);
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    let (tally, failed) = (tally.into_inner().unwrap(), failed.into_inner().unwrap());
    println!("{cases} cases from seed {first}, by whether a run breaks the property:");
    println!("{:>8} {:>8}", "unbroken", "broken");
    for (answer, [unbroken, broken]) in &tally {
        println!("{unbroken:>8} {broken:>8}  {answer}");
    }
    assert!(failed.is_empty(), "faults at seeds {failed:?}");
    if cases >= QUICK_CASES {
        for outcome in [
            "interpreter agreement violated",
            "interpreter property violated",
            "counting agreement proved",
            "counting property proved",
            "exact agreement proved",
            "exact property proved",
        ] {
            assert!(tally.contains_key(outcome), "never: {outcome}");
        }
    }
}

#[test]
fn cases_are_well_typed_and_reach_every_construct() {
    let scratch = Scratch::new();
    let mut generated = String::new();
    for seed in 0..400 {
        let case = Case::from_seed(seed);
        heardof(&["check", &scratch.write("case.ho", &case.text)]).exits(0);
        if case.text.starts_with("algorithm Random") {
            generated += &case.text;
        }
    }
    let constructs = "param |inputs |coordinator any|coordinator shared|coordinator rotating|\
        corruptible|: Mode|: bool |: int |: proc |: bool?|: int?|: value?|: proc?|assume |\
        property |eventually |next |later |invariant |locked |between |send ()|to all|to coord|\
        to leader| when |ack: |let |else if|if some|either|decide |wait |suspected(|forall |\
        exists | => | or | and |not | != | <= | >= | not in | div | mod | * |2(|/3|(-(|min(|max(|\
        most_frequent(| for |count(inbox)|SHO(|.from|.input|.decision|.blocked|.coord|\
        (decision |phase|self|18446744073709551617";
    for construct in constructs.split('|') {
        assert!(generated.contains(construct), "never: {construct}");
    }
}
