//! What the meaning of a function says about one application to particular processes.
//!
//! Each statement is true of every finite, non-empty set of processes, if the witnesses are chosen
//! well. So a query that contradicts some of them has no model at any n.

use crate::lang::Int;
use crate::logic::{Args, FALSE, Func, Meaning, N, Sort, TRUE, Term, Terms};

/// The processes that an existential or a choice may bring in. Exported proofs hold these positions.
pub(crate) const SKOLEMS: [&str; 5] = ["witness", "link_a", "link_b", "link_c", "ranked"];
pub(super) const RANKED: usize = 4;

/// `statement` is true. Where its premise holds, it is so because `reason` is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axiom {
    pub statement: Term,
    pub reason: Term,
}

/// The set that the application of a size function counts, or that holds just this process; or
/// else its complement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Region {
    pub counted: Term,
    pub complemented: bool,
}

/// The range of a size, a rank, an input, an enumeration or a branch.
pub(crate) fn range(terms: &mut Terms, application: Term) -> Option<Term> {
    let (low, high) = match parts(terms, application).0 {
        Meaning::Free(Some((low, high))) => (terms.int(low), terms.int(high)),
        Meaning::Size(_) => match counted_by_rank(terms, application) {
            Some(size) => return Some(terms.equal(application, size)),
            None => (terms.int(0), N),
        },
        Meaning::Rank => (terms.int(1), N),
        _ => return None,
    };
    Some(terms.within(application, low, high))
}

/// The size of a set that is given by one bound on ranks: for k from 0 to n, exactly k processes
/// have a rank of at most k.
fn counted_by_rank(terms: &mut Terms, size: Term) -> Option<Term> {
    let ((bound, is_complement), zero) = (terms.bound_on_ranks(size)?, terms.int(0));
    let capped = terms.min(bound, N);
    let counted = terms.max(capped, zero);
    Some(match is_complement {
        true => terms.linear(Int::ZERO, [(N, Int::ONE), (counted, Int::NEG_ONE)]),
        false => counted,
    })
}

/// All that a counted set depends on, such as the receiver and the value that is counted.
pub(crate) fn keys(terms: &mut Terms, size: Term) -> Args {
    let (meaning, args) = parts(terms, size);
    let context = terms.context_of(meaning.terms()[0], args.len()).into_iter();
    context.map(|key| terms.substitute(key, &args)).collect()
}

/// Sets with equal keys are equal, and so are their sizes. So are processes of equal rank.
pub(crate) fn congruence(terms: &mut Terms, application: Term) -> Option<Term> {
    if let Some(process) = terms.ranked(application) {
        let (func, rank) = (
            terms.application(application).0,
            Args::from_slice(&[application]),
        );
        let holder = terms.companion("holder", func, Sort::Proc, rank);
        return Some(terms.equal(process, holder));
    }
    let (Meaning::Size(_), args) = parts(terms, application) else {
        return None;
    };
    let (func, keys) = (terms.application(application).0, keys(terms, application));
    if keys.len() == args.len() && keys.iter().all(|key| terms.sort(*key).is_element()) {
        return None;
    }
    let by_keys = terms.companion("count", func, Sort::Int, keys);
    Some(terms.equal(application, by_keys))
}

/// A name equals what it stands for, and what exists has a witness.
pub(crate) fn unfolding(terms: &mut Terms, application: Term) -> Option<Axiom> {
    let (meaning, mut args) = parts(terms, application);
    let (statement, reason) = match meaning {
        Meaning::Defined(body) => {
            let reason = terms.substitute(body, &args);
            (terms.equal(application, reason), reason)
        }
        Meaning::Exists(member) => {
            let last = witness_is_last(terms, application);
            args.push(skolem(terms, 0, application));
            let reason = terms.substitute(member, &args);
            let found = terms.and([reason, last]);
            (terms.implies(application, found), reason)
        }
        _ => return None,
    };
    Some(Axiom { statement, reason })
}

/// If nobody qualifies, `process` does not. If it is among the options of a choice, the chosen
/// one is too, and beats it. Nothing follows for what is not of the sort that it ranges over.
pub(crate) fn instances(terms: &mut Terms, application: Term, process: Term) -> Vec<Axiom> {
    let (meaning, args) = parts(terms, application);
    if terms.sort(process) != terms.function(terms.application(application).0).binds {
        return Vec::new();
    }
    let with = |more: &[Term]| -> Args { args.iter().chain(more).copied().collect() };
    match meaning {
        Meaning::Exists(member) => {
            let qualifies = terms.substitute(member, &with(&[process]));
            vec![Axiom {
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
            let axiom = |demand| {
                let statement = terms.implies(is_option, demand);
                let reason = statement;
                Axiom { statement, reason }
            };
            demands.map(axiom).into()
        }
        _ => Vec::new(),
    }
}

/// A process, and that it has the rank which this existential or choice asks for if that lies in 1..n.
/// Where none is asked for, it is the first.
pub(crate) fn ranking(terms: &mut Terms, application: Term) -> Option<(Term, Term)> {
    let function = terms.function(terms.application(application).0);
    (function.meaning.has_witness() && function.binds == Sort::Proc).then_some(())?;
    let (asked, one) = (terms.rank_asked_for(application), terms.int(1));
    let (number, holder) = (asked.unwrap_or(one), skolem(terms, RANKED, application));
    let (is_taken, rank) = (terms.within(number, one, N), terms.rank(holder));
    let has_it = terms.equal(rank, number);
    Some((holder, terms.implies(is_taken, has_it)))
}

/// If the sizes of the regions sum to more than `overlap`·n, some process is in more than
/// `overlap` of them. This names it, so `member` must be a new constant.
pub(crate) fn counting(
    terms: &mut Terms,
    regions: &[Region],
    overlap: usize,
    member: Term,
) -> Term {
    let sizes: Args = regions.iter().map(|region| region.size(terms)).collect();
    let within: Args = regions
        .iter()
        .map(|it| it.contains(terms, member))
        .collect();
    let (total, room) = (
        terms.sum(sizes),
        terms.linear(Int::ZERO, [(N, overlap.into())]),
    );
    let (crowded, shared) = (
        terms.less(room, total),
        terms.at_least(overlap + 1, &within),
    );
    terms.implies(crowded, shared)
}

/// If `from` is larger than `into`, two of its members have the same witness, or else the witness of one
/// lies outside `into`; and so does that of a second, if `from` is larger by two. This names them, so
/// `members` must be new constants. `by` is an existential about one process.
pub(crate) fn pigeonhole(
    terms: &mut Terms,
    sets: [Region; 2],
    by: Func,
    members: [Term; 2],
) -> Option<Term> {
    let ([from, into], function) = (sets, terms.function(by));
    let is_map = function.domain[..] == [Sort::Proc] && function.binds == Sort::Proc;
    (is_map && matches!(function.meaning, Meaning::Exists(_))).then_some(())?;
    let applied = members.map(|it| terms.apply(by, Args::from_slice(&[it])));
    let images = applied.map(|it| skolem(terms, 0, it));
    let [has_first, has_second] = members.map(|it| from.contains(terms, it));
    let [first_lands, second_lands] = images.map(|it| into.contains(terms, it));
    let [same, collide] = [members, images].map(|[one, other]| terms.equal(one, other));
    let are_two = terms.and_not(has_second, same);
    let (pigeons, holes) = (from.size(terms), into.size(terms));
    let one_more = terms.offset(holes, 1);
    let [is_crowded, is_packed] = [holes, one_more].map(|room| terms.less(room, pigeons));
    let second_strays = terms.and_not(are_two, second_lands);
    let others_stray = terms.implies(is_packed, second_strays);
    let strays = terms.and_not(others_stray, first_lands);
    let shares = terms.and([are_two, collide]);
    let either = terms.or([shares, strays]);
    let found = terms.and([has_first, either]);
    Some(terms.implies(is_crowded, found))
}

/// One of [`SKOLEMS`], as a function of the arguments of an existential or a choice.
pub(super) fn skolem(terms: &mut Terms, which: usize, existential: Term) -> Term {
    let (func, args) = terms.application(existential);
    terms.companion(
        SKOLEMS[which],
        func,
        terms.function(func).binds,
        args.clone(),
    )
}

/// Where an existential says "somebody beats p", and beating is a strict order, the witness can be
/// one whom nobody beats, as processes are finitely many. The three links stand for the processes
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
    let general = terms.apply_to_vars(func);
    let variables = terms.application(general).1.clone();
    // Certificates may be infinitely many.
    let is_irreflexive = |at: &usize| {
        [terms.function(func).binds, terms.sort(variables[*at])] == [Sort::Proc; 2]
            && beats(terms, &variables, *at, variables[*at], variables[*at]) == FALSE
    };
    let Some(position) = (0..args.len()).rfind(is_irreflexive) else {
        return TRUE;
    };
    let mut at_witness = args.clone();
    at_witness[position] = skolem(terms, 0, existential);
    let is_beaten = terms.apply(func, at_witness);
    let [a, b, c] = [1, 2, 3].map(|link| skolem(terms, link, existential));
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

impl Region {
    fn size(self, terms: &mut Terms) -> Term {
        let size = match terms.sort(self.counted) {
            Sort::Proc => terms.int(1),
            _ => self.counted,
        };
        match self.complemented {
            true => terms.linear(Int::ZERO, [(N, Int::ONE), (size, Int::NEG_ONE)]),
            false => size,
        }
    }

    pub fn contains(self, terms: &mut Terms, process: Term) -> Term {
        let is_member = match parts(terms, self.counted) {
            (Meaning::Size(member), mut args) => {
                args.push(process);
                terms.substitute(member, &args)
            }
            _ => terms.equal(self.counted, process),
        };
        match self.complemented {
            true => terms.not(is_member),
            false => is_member,
        }
    }
}
