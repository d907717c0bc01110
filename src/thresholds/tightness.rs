//! What is known of the points outside a condition.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::condition::{Condition, Inequality, Point, coordinate, number, one_of};
use super::finder::broken_by;
use super::outcome::{Label, Witness};
use super::survey::Survey;
use super::task::{Fault, Statement, Task};
use crate::budget::thresholds::{CONFIRMED_N, SHARE_OF_POINTS, TELLING_N};
use crate::driver::{Size, Verdict};
use crate::lang::Hints;
use crate::semantics::shrink_with_params;

/// Seeks a run, and failing that a proof, at each open point outside the condition, from the least
/// n up. Returns those that are proved.
pub(super) fn settle_outside(
    task: Task,
    survey: &mut Survey,
    condition: &Condition,
    hints: &Hints,
) -> Result<BTreeMap<Point, Label>, Fault> {
    let (space, property) = (survey.space, survey.property);
    let mut proved = BTreeMap::new();
    for n in 1..=CONFIRMED_N.min(space.largest_n) {
        survey.search_level(task, n, |point| !condition.holds(point))?;
        // Those that look alike are tried together.
        for is_lively in [true, false] {
            while !task.is_over() {
                let open = space
                    .level(n)
                    .filter(|it| survey.is_open(it) && !condition.holds(it));
                let open = open.filter(|it| space.is_lively(it, property) == is_lively);
                let open = open.collect_vec();
                if open.is_empty() {
                    break;
                }
                let statement = Statement {
                    property,
                    region: one_of(open.iter().copied()),
                    sizes: &[Size::Fixed(n as u64)],
                    hints,
                };
                let label = match task.verify(statement, task.share(SHARE_OF_POINTS))?.0 {
                    Verdict::Proved(_) => Label::Safe,
                    Verdict::Vacuous(_) => Label::Degenerate,
                    Verdict::Violated(run) => match survey.learn(task, *run) {
                        true => continue,
                        false => break,
                    },
                    Verdict::Unknown(..) | Verdict::Bounded(_) => break,
                };
                proved.extend(open.into_iter().map(|point| (point.clone(), label)));
                break;
            }
        }
    }
    Ok(proved)
}

/// For each inequality the nearest violation that only it keeps out, or without a condition any.
pub(super) fn witnesses(
    task: Task,
    survey: &Survey,
    condition: Option<&Condition>,
) -> Vec<Witness> {
    // A run with one or two processes, or with a parameter of 0, seldom shows the idea.
    let dullness = |point: &Point| {
        let zeros = point.0.iter().filter(|value| **value <= 0).count();
        (
            point.n() < TELLING_N,
            point.n() > CONFIRMED_N,
            zeros,
            point.n(),
        )
    };
    let Some(condition) = condition else {
        let plainest = survey.violated.keys().min_by_key(|it| dullness(it));
        return Vec::from_iter(plainest.and_then(|it| witness(task, survey, None, it)));
    };
    let mut found = Vec::new();
    for (position, clause) in condition.clauses.iter().enumerate() {
        let others = condition.without(position);
        for inequality in clause {
            let points = survey.violated.keys().filter(|it| others.holds(it));
            let nearest = points.min_by_key(|it| (-inequality.slack(it), dullness(it)));
            found.extend(nearest.and_then(|it| witness(task, survey, Some(inequality), it)));
        }
    }
    found
}

fn witness(
    task: Task,
    survey: &Survey,
    inequality: Option<&Inequality>,
    point: &Point,
) -> Option<Witness> {
    let run = &survey.violated[point];
    let broken = broken_by(task, run, survey.property)?;
    let mut pinned = task.algorithm.clone();
    (pinned.param_conditions).push(coordinate(0).equals(number(point.n())));
    let params = run.instance.params.iter().cloned().map(Some).collect_vec();
    let small = shrink_with_params(&pinned, run.clone(), broken, &params, &|| task.is_over());
    let is_faithful =
        small.instance == run.instance && broken_by(task, &small, broken) == Some(broken);
    Some(Witness {
        inequality: inequality.map(Inequality::formula),
        is_adjacent: inequality.is_some_and(|it| it.slack(point) == -1),
        point: point.clone(),
        broken,
        run: if is_faithful { small } else { run.clone() },
    })
}
