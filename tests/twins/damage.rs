//! Valid proofs, damaged at random and offered for algorithms that are broken.

use std::sync::Arc;

use fastrand::Rng;

use super::{attempt, edited, loaded, read, solver};
use crate::driver::written_hints;
use crate::kernel::{
    Claim, Derivation, Goal, Hint, Kernel, Method, Name, Obligation, Rejection, Role, Sequent, Step,
};
use crate::lang::{Property, check_hint};

/// `HEARDOF_CASES` asks for another number, for each twin.
const CASES: u64 = 60;

/// Each edit breaks agreement, and leaves the functions that the steps name as they are.
const TWINS: [(&str, &str, &str); 3] = [
    ("one-third-rule", "= x) > 2n/3", "= x) > 4n/7"),
    (
        "one-third-rule",
        "count(inbox) > 2n/3",
        "count(inbox) > 4n/7",
    ),
    ("last-voting", "count(inbox) > n/2", "count(inbox) > n/3"),
];

/// One of its arguments, or a process within one.
fn argument<'s>(rng: &mut Rng, step: &'s mut Step) -> &'s mut Name {
    fn within<'n>(rng: &mut Rng, name: &'n mut Name) -> &'n mut Name {
        let goes_in = rng.bool() && matches!(name, Name::Apply(_, args) if !args.is_empty());
        match (goes_in, name) {
            (true, Name::Apply(_, args)) => {
                let inner = rng.choice(args).unwrap();
                within(rng, inner)
            }
            (_, name) => name,
        }
    }
    let name = match step {
        Step::Unfold(name) | Step::Rank(name) => name,
        Step::Instance { of, at, .. } => rng.choice([of, at]).unwrap(),
        Step::Count { sides, .. } => &mut rng.choice(sides).unwrap().set,
        Step::Pigeonhole(sides, ..) => &mut rng.choice(sides).unwrap().set,
        Step::Invariant => unreachable!("it has no argument"),
    };
    within(rng, name)
}

/// Three times in four the steps that were there stay, as more statements can only help a lie.
fn damage_steps(rng: &mut Rng, steps: &mut Vec<Step>) {
    let (position, other) = (rng.usize(..steps.len()), rng.usize(..steps.len()));
    let (mut step, mut donor) = (steps[position].clone(), steps[other].clone());
    match (rng.u8(..5), &mut step) {
        (0, _) if steps.len() > 1 => return drop(steps.remove(position)),
        (1, _) => return steps.swap(position, other),
        (2, Step::Count { overlap, .. }) => *overlap = rng.usize(..3),
        (3, Step::Count { sides, .. }) => rng.choice(sides).unwrap().complemented ^= true,
        (2, Step::Instance { part, .. }) => *part = rng.usize(..2),
        (3, Step::Instance { at, .. }) => *at = Name::Member(rng.u32(..4)),
        (_, Step::Invariant) => {}
        _ if donor == Step::Invariant => step = Step::Invariant,
        _ => *argument(rng, &mut step) = argument(rng, &mut donor).clone(),
    }
    if let Step::Count { member, .. } = &mut step {
        // Mostly a witness of its own, and sometimes another lemma's.
        *member = if rng.u8(..4) > 0 {
            rng.u32(1000..)
        } else {
            rng.u32(..4)
        };
    }
    match rng.u8(..4) {
        0 => steps[position] = step,
        _ => steps.push(step),
    }
}

fn damage(rng: &mut Rng, lemma: &mut (Sequent, Derivation), hints: &mut Vec<Hint>, lies: &[Hint]) {
    let ((sequent, derivation), lie) = (lemma, rng.choice(lies).unwrap().clone());
    match rng.u8(..16) {
        0 => drop(sequent.goals.pop()),
        1 => sequent
            .given
            .extend(sequent.goals.iter().filter_map(Goal::hint).cloned()),
        2 => {
            hints.extend(rng.bool().then(|| lie.clone()));
            sequent.given.push(lie);
        }
        3 => derivation
            .cuts
            .push((vec![(0, lie)], derivation.last.clone())),
        4 => sequent.obligation = Obligation::Stability,
        _ if derivation.last.steps.is_empty() => {}
        _ => damage_steps(rng, &mut derivation.last.steps),
    }
}

#[test]
fn no_damaged_proof_is_accepted_for_a_broken_algorithm() {
    let cases = std::env::var("HEARDOF_CASES").map_or(CASES, |it| it.parse().unwrap());
    let (claim, solver) = (Claim::Property(Property::Agreement), solver());
    let (mut asked, mut malformed) = (0, 0);
    for (name, from, to) in TWINS {
        let text = read(&format!("tests/inputs/hinted/{name}.ho"));
        let (sound, broken) = (loaded(&text), loaded(&edited(&text, from, to)));
        let (lemmas, failed) = attempt(&Kernel::new(&sound, &[], None), claim, Method::Counting);
        assert_eq!(failed, []);
        let (kernel, hints) = (Kernel::new(&broken, &[], None), written_hints(&broken));
        let (held, false_ones) = attempt(&kernel, claim, Method::Counting);
        let is_open = |sequent: &Sequent| held.iter().all(|it| it.sequent() != sequent);
        let failed = lemmas.iter().filter(|it| is_open(it.sequent()));
        let failed: Vec<_> = failed
            .map(|it| (it.sequent().clone(), it.derivation().clone()))
            .collect();
        assert!(!failed.is_empty() && failed.len() == false_ones.len());
        for (sequent, derivation) in &failed {
            let undamaged = kernel.check(sequent, derivation, solver).err();
            assert_eq!(undamaged, Some(Rejection::Satisfiable), "{to}");
        }
        let never = check_hint(&broken, "false", None).unwrap();
        let lies = [Role::Invariant, Role::Lock].map(|role| Hint::new(role, never.clone()));
        for seed in 0..cases {
            let (rng, mut hints, mut all) =
                (&mut Rng::with_seed(seed), hints.clone(), held.clone());
            for mut lemma in failed.iter().cloned() {
                (0..rng.u8(1..4)).for_each(|_| damage(rng, &mut lemma, &mut hints, &lies));
                match kernel.check(&lemma.0, &lemma.1, solver) {
                    Ok(accepted) => {
                        let is_false = |(sequent, _): &(Sequent, _)| *sequent == lemma.0;
                        assert!(!failed.iter().any(is_false), "{to}, seed {seed}");
                        all.push(Arc::new(accepted));
                    }
                    Err(Rejection::Satisfiable) => asked += 1,
                    Err(Rejection::Malformed(_)) => malformed += 1,
                    Err(other) => panic!("{to}, seed {seed}: {other}"),
                }
            }
            assert!(
                kernel.conclude(claim, &hints, &all).is_err(),
                "{to}, seed {seed}"
            );
        }
    }
    println!("{asked} were satisfiable, and {malformed} malformed");
    assert!(asked > cases && malformed > cases / 4);
}
