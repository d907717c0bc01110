//! Drops the steps of a counting proof that were dead ends, as most are.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::outcome::Halt;
use crate::kernel::{Derivation, Method, Name, Query, Refutation, Statements, Step};
use crate::logic::{Dialect, PROCESSES, Printer, Sort};
use crate::smt::{Answer, Logic, Solver};

pub(crate) fn trimmed(
    query: &Query,
    derivation: &Derivation,
    solver: Solver,
) -> Result<Derivation, Halt> {
    let (mut rest, mut cuts) = (query.clone(), Vec::new());
    for (cut, refutation) in &derivation.cuts {
        let premise;
        (premise, rest) = rest.cut(cut)?;
        cuts.push((cut.clone(), core(&premise, refutation, solver)?));
    }
    let last = core(&rest, &derivation.last, solver)?;
    Ok(Derivation { cuts, last })
}

fn core(query: &Query, refutation: &Refutation, solver: Solver) -> Result<Refutation, Halt> {
    if refutation.method != Method::Counting || refutation.steps.is_empty() {
        return Ok(refutation.clone());
    }
    let Statements {
        mut terms,
        conclusions,
        background,
    } = query.statements(&refutation.steps)?;
    let (mut printer, mut switches) = (Printer::new(Dialect::SmtLib), Vec::new());
    printer.assert(&terms, &[query.assertions(), background].concat());
    for conclusion in conclusions {
        let switch = terms.fresh("use", 0, Sort::Bool);
        let guarded = terms.implies(switch, conclusion);
        printer.assert(&terms, &[guarded]);
        switches.push(printer.symbol(&terms, switch));
    }
    let mut session = solver.session(Logic::QfUflia)?;
    session.send(PROCESSES);
    session.send(&printer.take());
    if session.check(&switches, None)? != Answer::Unsat {
        let message = "the solver did not confirm a proof that it had found";
        return Err(Halt::Broken(message.into()));
    }
    let core: FxHashSet<String> = session.unsat_assumptions()?.into_iter().collect();
    let (mut named, mut steps) = (FxHashSet::default(), Vec::new());
    for (step, switch) in refutation.steps.iter().zip(&switches).rev() {
        let is_named = match step {
            Step::Count { member, .. } => named.contains(member),
            Step::Pigeonhole(.., members) => members.iter().any(|it| named.contains(it)),
            _ => false,
        };
        if is_named || core.contains(switch) {
            named.extend(members_in(step));
            steps.push(step.clone());
        }
    }
    steps.reverse();
    let method = Method::Counting;
    Ok(Refutation { method, steps })
}

fn members_in(step: &Step) -> Vec<u32> {
    let mut pending = match step {
        Step::Unfold(name) | Step::Rank(name) => vec![name],
        Step::Invariant => Vec::new(),
        Step::Instance { of, at, .. } => vec![of, at],
        Step::Count { sides, .. } => sides.iter().map(|side| &side.set).collect_vec(),
        Step::Pigeonhole([from, into], ..) => vec![&from.set, &into.set],
    };
    let mut found = Vec::new();
    while let Some(name) = pending.pop() {
        match name {
            Name::Apply(_, args) => pending.extend(args),
            Name::Skolem(_, existential)
            | Name::Extreme {
                of: existential, ..
            } => pending.push(existential),
            Name::Member(member) => found.push(*member),
        }
    }
    found
}
