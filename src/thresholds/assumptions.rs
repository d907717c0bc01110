//! Which conjuncts of the assumptions and of the good phases the proofs can do without.

use itertools::Itertools;

use super::condition::{Condition, Point};
use super::finder::{Finder, Sighting, broken_by};
use super::outcome::{Need, Premise};
use super::task::{Fault, Statement, Task};
use crate::budget::thresholds::{SEARCHED_N, SHARE_OF_WEAKENING};
use crate::driver::{Size, Verdict};
use crate::lang::{Algorithm, Expr, ExprKind, FoldOp, Hints, Property, Span};
use crate::logic::Universe;

/// A property, with the hints that proved it.
pub(super) type Proof = (Property, Hints);

/// A formula taken apart into one conjunct and all the others.
struct Split {
    conjunct: Expr,
    span: Span,
    rest: Expr,
}

/// Drops each conjunct on its own: two that are needless may not be so together.
pub(super) fn premises(
    task: Task,
    condition: &Condition,
    proofs: &[Proof],
) -> Result<Vec<Premise>, Fault> {
    let algorithm = task.algorithm;
    let terminates = proofs.iter().any(|it| it.0 == Property::Termination);
    let good = algorithm.good_phases.iter().filter(|_| terminates);
    let formulas = algorithm
        .assumptions
        .iter()
        .chain(good.map(|it| &it.formula));
    let mut cases = Vec::new();
    for (position, formula) in formulas.enumerate() {
        let stage = position.checked_sub(algorithm.assumptions.len());
        for split in splits(formula) {
            let mut weaker = algorithm.clone();
            match stage {
                Some(stage) => weaker.good_phases[stage].formula = split.rest,
                None => weaker.assumptions[position] = split.rest,
            }
            let premise = Premise {
                formula: split.conjunct,
                span: split.span,
                is_assumption: stage.is_none(),
                need: Need::Unsettled,
            };
            let is_concerned = |it: &&Proof| stage.is_none() || it.0 == Property::Termination;
            let concerned = proofs.iter().filter(is_concerned).collect_vec();
            cases.push((premise, weaker, concerned));
        }
    }
    // A proof that fails takes all the time that it is given, so every cheap refutation comes first.
    for attempt in [refute, prove] {
        for (premise, weaker, concerned) in &mut cases {
            if matches!(premise.need, Need::Unsettled) && !task.is_over() {
                let algorithm: &Algorithm = weaker;
                premise.need = attempt(Task { algorithm, ..task }, condition, concerned)?;
            }
        }
    }
    Ok(cases.into_iter().map(|(premise, ..)| premise).collect())
}

fn refute(task: Task, condition: &Condition, proofs: &[&Proof]) -> Result<Need, Fault> {
    let longest = task.algorithm.good_phases.len().max(1) + 1;
    let longest = longest.min(task.request.phases.unwrap_or(usize::MAX));
    for (n, (property, _)) in (1..=SEARCHED_N as usize).cartesian_product(proofs) {
        let mut finder = Finder::new(task, *property);
        for phases in 1..=longest {
            let sighting = finder.find(Universe::exact(n), phases, &condition.formula())?;
            if let Sighting::Run(run) = sighting {
                let broken = broken_by(task, &run, *property).unwrap_or(*property);
                return Ok(Need::Needed(broken, Point::at(&run.instance)));
            }
        }
    }
    Ok(Need::Unsettled)
}

fn prove(task: Task, condition: &Condition, proofs: &[&Proof]) -> Result<Need, Fault> {
    let sizes = match task.request.engine.spells_out() {
        true => &task.request.sizes[..],
        false => &[Size::All],
    };
    for (property, hints) in proofs {
        let statement = Statement {
            property: *property,
            region: condition.formula(),
            sizes,
            hints,
        };
        match task.verify(statement, task.share(SHARE_OF_WEAKENING))?.0 {
            Verdict::Proved(_) => {}
            Verdict::Violated(run) => return Ok(Need::Needed(*property, Point::at(&run.instance))),
            _ => return Ok(Need::Unsettled),
        }
    }
    Ok(Need::Needless)
}

/// Conjuncts are also found under `forall`, and after `=>`.
fn splits(formula: &Expr) -> Vec<Split> {
    let under = |inner: &Expr, wrap: &dyn Fn(Expr) -> Expr| {
        let wrapped = splits(inner).into_iter().map(|split| Split {
            conjunct: wrap(split.conjunct),
            rest: wrap(split.rest),
            ..split
        });
        wrapped.collect_vec()
    };
    let found = match &formula.kind {
        ExprKind::And(parts) => {
            let of_part = |(position, part)| {
                splits(part).into_iter().map(move |split| {
                    let mut parts = parts.clone();
                    parts[position] = split.rest;
                    let rest = Expr::all_of(parts);
                    Split { rest, ..split }
                })
            };
            parts.iter().enumerate().flat_map(of_part).collect()
        }
        ExprKind::Implies(premise, conclusion) => {
            under(conclusion, &|it| (**premise).clone().implies(it))
        }
        ExprKind::Fold(fold) if fold.op == FoldOp::Forall => {
            let wrap = |body| {
                let mut fold = fold.clone();
                fold.body = Some(body);
                Expr::new(ExprKind::Fold(fold), formula.ty, formula.span)
            };
            fold.body
                .iter()
                .flat_map(|body| under(body, &wrap))
                .collect()
        }
        ExprKind::Bool(true) => return Vec::new(),
        _ => Vec::new(),
    };
    match found.len() {
        0 | 1 => vec![Split {
            conjunct: formula.clone(),
            span: formula.span,
            rest: Expr::all_of([]),
        }],
        _ => found,
    }
}
