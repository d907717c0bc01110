//! A whole request: each property side by side, and then what follows from all of them.

use std::time::Instant;

use itertools::Itertools;

use super::arithmetic::Arithmetic;
use super::assumptions::{Proof, premises};
use super::condition::{Condition, Point, coordinate, number};
use super::ladder::{Conjectures, Ladder};
use super::optima::optima;
use super::outcome::{Derived, Label, Standing, Thresholds};
use super::space::Space;
use super::survey::Survey;
use super::task::{Fault, Statement, Task, unless_halted};
use super::tightness::{settle_outside, witnesses};
use crate::budget::thresholds::{
    MAX_FREE_PARAMS, SHARE_OF_PREMISES, SHARE_OF_TIGHTNESS, SHARE_OF_WEAKENING, TIME_TO_FINISH,
};
use crate::driver::{
    Engine, Refusal, Remark, Request, Size, Verdict, admitted_sizes, halted, join, spawn,
};
use crate::lang::{Algorithm, Expr, ExprKind, FoldOp, Property, Relation};
use crate::smt::{Pool, Stop};

/// All that the work on one property leaves behind.
struct Part {
    derived: Derived,
    proof: Proof,
    warnings: Vec<Remark>,
    fault: Option<Fault>,
}

/// The time-out bounds the whole. If it passes or `stop` fires, what is proved so far stands.
pub(crate) fn derive(
    algorithm: &Algorithm,
    request: &Request,
    pool: &Pool,
    stop: &Stop,
    progress: &(dyn Fn(&str) + Sync),
) -> Result<Thresholds, Refusal> {
    check(algorithm, request)?;
    let started = Instant::now();
    let deadline = started + request.timeout;
    let task = Task {
        algorithm,
        request,
        pool,
        stop: &stop.child_until(deadline),
        deadline,
        progress,
    };
    let (space, conjectures) = (&Space::of(task), &Conjectures::default());
    let parts = std::thread::scope(|scope| {
        let work = |&property| {
            let derivation = move || part(task, space, conjectures, property);
            spawn(scope, (algorithm, None), derivation)
        };
        let threads = request.properties.iter().map(work).collect_vec();
        let parts = threads.into_iter().map(|thread| thread.map(join));
        parts.collect::<Result<Vec<_>, _>>()
    });
    let parts = parts.map_err(|halt| Refusal {
        message: halted(&halt).1.message,
        span: None,
    })?;
    let warnings = parts.iter().flat_map(|part| part.warnings.clone());
    let mut thresholds = Thresholds {
        properties: parts.iter().map(|part| part.derived.clone()).collect(),
        joint: conjunction(algorithm, &parts),
        optima: Vec::new(),
        premises: Vec::new(),
        warnings: (warnings.unique_by(|it| (it.message.clone(), it.span))).collect(),
        stopped: None,
        fault: None,
        elapsed: started.elapsed(),
    };
    let proofs = parts.iter().map(|part| part.proof.clone()).collect_vec();
    let late_fault = conclude(task, space, &proofs, &mut thresholds).err();
    let fault = parts.into_iter().find_map(|part| part.fault).or(late_fault);
    Ok(Thresholds {
        stopped: task.stop.reason(),
        fault: fault.map(|fault| fault.0),
        elapsed: started.elapsed(),
        ..thresholds
    })
}

fn check(algorithm: &Algorithm, request: &Request) -> Result<(), Refusal> {
    let free = request.params.iter().filter(|it| it.is_none()).count();
    let message = match request.engine {
        _ if algorithm.params.is_empty() => return Err(without_parameters(algorithm)),
        _ if free > MAX_FREE_PARAMS => format!(
            "`thresholds` takes up to {MAX_FREE_PARAMS} free parameters, not {free}; fix the others with `--set`"
        ),
        Engine::Spin => "SPIN proves nothing, so it cannot give a condition".into(),
        engine if engine.spells_out() && request.sizes.contains(&Size::All) => {
            "the exact encoding needs a number of processes: give one with `-n`".into()
        }
        _ => return admitted_sizes(algorithm, request).map(drop),
    };
    let span = None;
    Err(Refusal { message, span })
}

/// Shows on the file's first threshold how to make it a parameter.
fn without_parameters(algorithm: &Algorithm) -> Refusal {
    let is_count = |it: &&Expr| matches!(&it.kind, ExprKind::Fold(it) if it.op == FoldOp::Count);
    let parts = algorithm.round_expressions().flat_map(Expr::descendants);
    let threshold = parts
        .filter_map(|part| match &part.kind {
            ExprKind::Compare(_, left, right) => Some((part, [left, right])),
            _ => None,
        })
        .find_map(|(part, sides)| {
            let mut parts = sides.iter().flat_map(|side| side.descendants());
            let has_n = parts.clone().any(|it| it.kind == ExprKind::N);
            Some((part.span, parts.find(is_count).filter(|_| has_n)?))
        });
    let count = threshold.map_or("count(inbox)".into(), |(_, count)| {
        let words = algorithm.source.slice(count.span).split_whitespace();
        words.collect_vec().join(" ")
    });
    let name = if algorithm.declares("q") {
        "quorum"
    } else {
        "q"
    };
    Refusal {
        message: format!(
            "{} has no parameters to find a condition on. Make a threshold into one: declare `param {name} where 1 <= {name} <= n`, and compare with it, as in `{count} >= {name}`",
            algorithm.name
        ),
        span: threshold.map(|(span, _)| span),
    }
}

/// A task for the last short steps, which are taken even after the time-out or Ctrl-C.
fn finishing<T>(task: Task, work: impl FnOnce(Task) -> T) -> T {
    let time = task.time_left().min(task.share(SHARE_OF_WEAKENING));
    let stop = &match task.is_over() || time < TIME_TO_FINISH {
        true => Stop::new().child_until(Instant::now() + TIME_TO_FINISH),
        false => task.stop_after(time),
    };
    work(Task { stop, ..task })
}

fn part(task: Task, space: &Space, conjectures: &Conjectures, property: Property) -> Part {
    let started = Instant::now();
    let mut ladder = Ladder::new(task, Survey::new(task, space, property), conjectures);
    let mut fault = ladder.climb().err();
    let (standing, elapsed) = (ladder.standing(), started.elapsed());
    let (condition, survey) = (standing.condition(), &mut ladder.survey);
    let mut proved = Default::default();
    if let Some(condition) = condition.filter(|it| !it.is_empty() && fault.is_none()) {
        task.announce(property, "confirming the points outside");
        let stop = &task.stop_after(task.share(SHARE_OF_TIGHTNESS));
        match settle_outside(Task { stop, ..task }, survey, condition, &ladder.hints) {
            Ok(points) => proved = points,
            Err(error) => fault = Some(error),
        }
    }
    let label = |point: &Point| match proved.get(point) {
        _ if survey.violated.contains_key(point) => Label::Violated,
        _ if condition.is_some_and(|it| it.holds(point)) => Label::Inside,
        known => known.copied().unwrap_or(Label::Open),
    };
    let map = space
        .points()
        .map(|it| (it.clone(), label(it)))
        .collect_vec();
    let first_open = map.iter().find(|(_, label)| *label == Label::Open);
    let settled_n = first_open.map_or(space.largest_n, |(point, _)| point.n() - 1);
    let mut derived = finishing(task, |task| Derived {
        property,
        witnesses: witnesses(task, survey, condition),
        has_unmapped: condition.is_none_or(|it| has_unmapped(task, it, settled_n)),
        standing: standing.clone(),
        map,
        settled_n,
        elapsed,
    });
    if condition.is_some_and(|it| survey.violated.keys().any(|point| it.holds(point))) {
        let message = "internal error: a property was both proved and violated";
        derived.standing = Standing::Unknown(None, message.into());
        fault = Some(Fault(message.into()));
    }
    Part {
        derived,
        proof: (property, ladder.hints),
        warnings: ladder.warnings,
        fault,
    }
}

/// True in doubt.
fn has_unmapped(task: Task, condition: &Condition, largest_n: i64) -> bool {
    let unmapped = Expr::all_of([
        coordinate(0).compared(Relation::LessOrEqual, number(largest_n)),
        condition.formula().negated(),
        Space::window(task).negated(),
    ]);
    Arithmetic::new(task).and_then(|mut it| it.is_possible(&unmapped)) != Ok(false)
}

fn conjunction(algorithm: &Algorithm, parts: &[Part]) -> Standing {
    let all = parts.iter().map(|part| &part.derived);
    let missing = all.clone().filter(|it| it.standing.condition().is_none());
    let missing = (missing.map(|it| algorithm.property_name(it.property))).join(", ");
    if !missing.is_empty() {
        return Standing::Unknown(None, format!("none was proved for {missing}"));
    }
    let conditions = all.clone().filter_map(|it| it.standing.condition());
    let condition = conditions.fold(Condition::default(), Condition::and);
    let mut reasons = all.filter_map(|it| match &it.standing {
        Standing::Vacuous(_, reason) => Some(reason.clone()),
        _ => None,
    });
    match reasons.next() {
        Some(reason) => Standing::Vacuous(condition, reason),
        None => Standing::Proved(condition),
    }
}

/// Shortens the conjunction, sees that it is not empty, and finds what it allows and spares.
fn conclude(
    task: Task,
    space: &Space,
    proofs: &[Proof],
    thresholds: &mut Thresholds,
) -> Result<(), Fault> {
    let Standing::Proved(whole) = thresholds.joint.clone() else {
        return Ok(());
    };
    let shortened = finishing(task, |task| {
        let mut arithmetic = Arithmetic::new(task)?;
        let is_possible = arithmetic.is_possible(&whole.formula())?;
        Ok((is_possible, arithmetic.shortened(whole.clone())?))
    });
    let (is_possible, condition) = unless_halted(shortened)?.unwrap_or((true, whole));
    if !is_possible {
        let reason = "the conditions of the properties contradict each other";
        thresholds.joint = Standing::Unknown(None, reason.into());
        return Ok(());
    }
    thresholds.joint = Standing::Proved(condition.clone());
    // Each property's own condition is not vacuous, but what they have in common may be.
    for ((property, hints), derived) in proofs.iter().zip(&thresholds.properties) {
        let is_lively = |it| condition.holds(it) && space.is_lively(it, *property);
        if derived.standing.condition() == Some(&condition) || space.points().any(is_lively) {
            continue;
        }
        let statement = Statement {
            property: *property,
            region: condition.formula(),
            sizes: &task.request.sizes,
            hints,
        };
        if let Verdict::Vacuous(remark) = task.verify(statement, task.share(SHARE_OF_WEAKENING))?.0
        {
            thresholds.joint = Standing::Vacuous(condition, remark.message);
            return Ok(());
        }
    }
    let found = finishing(task, |task| optima(task, &condition));
    thresholds.optima = unless_halted(found)?.unwrap_or_default();
    (task.progress)("looking for assumptions that are not needed");
    let stop = &task.stop_after(task.share(SHARE_OF_PREMISES));
    thresholds.premises = premises(Task { stop, ..task }, &condition, proofs)?;
    Ok(())
}
