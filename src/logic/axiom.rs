//! What the meaning of a function says about one application to particular processes.
//!
//! Each axiom here is true in the intended model of every run, at every n. So if a query has no
//! model together with some of them, over uninterpreted processes, it has none at any n.

use crate::lang::Int;
use crate::logic::{Args, FALSE, Meaning, N, Sort, TRUE, Term, Terms};

/// `statement` is true. Where its premise holds, it is so because `reason` is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axiom {
    pub statement: Term,
    pub reason: Term,
}

impl Axiom {
    /// The range of a size, an input, an enumeration or a branch.
    pub fn range(terms: &mut Terms, application: Term) -> Option<Term> {
        let (low, high) = match parts(terms, application).0 {
            Meaning::Free(Some((low, high))) => (terms.int(low), terms.int(high)),
            Meaning::Size(_) => (terms.int(0), N),
            _ => return None,
        };
        Some(terms.within(application, low, high))
    }

    /// All that a counted set depends on, such as the receiver and the value that is counted.
    pub fn keys(terms: &mut Terms, size: Term) -> Args {
        let (meaning, args) = parts(terms, size);
        let context = terms.context_of(meaning.terms()[0], args.len());
        context
            .into_iter()
            .map(|key| terms.substitute(key, &args))
            .collect()
    }

    /// Sets with equal keys are equal, and so are their sizes.
    pub fn congruence(terms: &mut Terms, application: Term) -> Option<Term> {
        let (Meaning::Size(_), args) = parts(terms, application) else {
            return None;
        };
        let (func, keys) = (
            terms.application(application).0,
            Self::keys(terms, application),
        );
        if keys.len() == args.len() && keys.iter().all(|key| terms.sort(*key) == Sort::Proc) {
            return None;
        }
        let by_keys = terms.companion("count", func, Sort::Int, keys);
        Some(terms.equal(application, by_keys))
    }

    /// A name equals what it stands for, and what exists has a witness.
    pub fn unfolding(terms: &mut Terms, application: Term) -> Option<Self> {
        let (meaning, mut args) = parts(terms, application);
        match meaning {
            Meaning::Defined(body) => {
                let reason = terms.substitute(body, &args);
                Some(Self {
                    statement: terms.equal(application, reason),
                    reason,
                })
            }
            Meaning::Exists(member) => {
                let last = witness_is_last(terms, application);
                args.push(terms.witness(application));
                let reason = terms.substitute(member, &args);
                let found = terms.and([reason, last]);
                Some(Self {
                    statement: terms.implies(application, found),
                    reason,
                })
            }
            _ => None,
        }
    }

    /// If nobody qualifies, `process` does not. If it is among the options of a choice, the chosen
    /// one is too, and beats it.
    pub fn instances(terms: &mut Terms, application: Term, process: Term) -> Vec<Self> {
        let (meaning, args) = parts(terms, application);
        let with = |more: &[Term]| -> Args { args.iter().chain(more).copied().collect() };
        match meaning {
            Meaning::Exists(member) => {
                let qualifies = terms.substitute(member, &with(&[process]));
                vec![Self {
                    statement: terms.implies(qualifies, application),
                    reason: terms.not(qualifies),
                }]
            }
            Meaning::Choice { member, beats } => {
                let is_option = terms.substitute(member, &with(&[process]));
                let demands = [
                    terms.substitute(member, &with(&[application])),
                    terms.substitute(beats, &with(&[process, application])),
                ];
                demands
                    .map(|demand| terms.implies(is_option, demand))
                    .map(|statement| Self {
                        statement,
                        reason: statement,
                    })
                    .into()
            }
            _ => Vec::new(),
        }
    }
}

/// Where an existential says "somebody beats p", and beating is a strict order, the witness can be
/// one whom nobody beats, as processes are finitely many. Three new names stand for the processes
/// that show that it is not transitive, if it is not.
fn witness_is_last(terms: &mut Terms, existential: Term) -> Term {
    let (func, args) = terms.application(existential);
    let (args, member) = (args.clone(), terms.function(func).meaning.terms()[0]);
    let beats = |terms: &mut Terms, args: &[Term], position: usize, loser: Term, winner: Term| {
        let mut all: Args = args.iter().copied().chain([winner]).collect();
        all[position] = loser;
        terms.substitute(member, &all)
    };
    // Judged on variables, so that every application of `func` takes the same position.
    let variables: Args = (0..args.len()).map(|at| terms.var(at)).collect();
    let is_irreflexive =
        |at: &usize| beats(terms, &variables, *at, variables[*at], variables[*at]) == FALSE;
    let Some(position) = (0..args.len()).rfind(is_irreflexive) else {
        return TRUE;
    };
    let mut at_witness = args.clone();
    at_witness[position] = terms.witness(existential);
    let is_beaten = terms.apply(func, at_witness);
    let [a, b, c] = [(); 3].map(|()| terms.fresh("link", 0, Sort::Proc));
    let [first, second, across] = [(a, b), (b, c), (a, c)]
        .map(|(loser, winner)| beats(terms, &args, position, loser, winner));
    let chain = terms.and([first, second]);
    let is_intransitive = terms.and_not(chain, across);
    terms.implies(is_beaten, is_intransitive)
}

fn parts(terms: &Terms, application: Term) -> (Meaning, Args) {
    let (func, args) = terms.application(application);
    (terms.function(func).meaning.clone(), args.clone())
}

/// The set that an application of a size function counts, or its complement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Region {
    pub counted: Term,
    pub complemented: bool,
}

impl Region {
    pub fn size(self, terms: &mut Terms) -> Term {
        if self.complemented {
            terms.linear(Int::ZERO, [(N, Int::ONE), (self.counted, Int::NEG_ONE)])
        } else {
            self.counted
        }
    }

    pub fn contains(self, terms: &mut Terms, process: Term) -> Term {
        let (Meaning::Size(member), mut args) = parts(terms, self.counted) else {
            unreachable!("regions are made from size functions");
        };
        args.push(process);
        let is_member = terms.substitute(member, &args);
        if self.complemented {
            terms.not(is_member)
        } else {
            is_member
        }
    }

    /// If k regions have sizes that sum to more than (k-1)·n, they share a member. This names it,
    /// so `witness` must be a constant that is newer than the regions and that nothing else names.
    pub fn intersection(terms: &mut Terms, regions: &[Self], witness: Term) -> Term {
        let (sizes, members): (Args, Args) = regions
            .iter()
            .map(|region| (region.size(terms), region.contains(terms, witness)))
            .unzip();
        let (crowded, shared) = (crowded(terms, sizes, regions.len() - 1), terms.and(members));
        terms.implies(crowded, shared)
    }
}

/// The sizes sum to more than `overlap`·n.
pub(super) fn crowded(terms: &mut Terms, sizes: Args, overlap: usize) -> Term {
    let (total, room) = (
        terms.sum(sizes),
        terms.linear(Int::ZERO, [(N, overlap.into())]),
    );
    terms.less(room, total)
}
