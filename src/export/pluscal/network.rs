//! The process that opens and closes each phase.

use itertools::Itertools;

use super::plan::Plan;
use super::steps::{Labelled, Step};
use crate::lang::{Coordinator, Timing};

pub(super) fn steps(plan: &Plan) -> Vec<Labelled> {
    vec![
        ("StartPhase".into(), start(plan)),
        ("EndPhase".into(), end(plan)),
    ]
}

fn start(plan: &Plan) -> Vec<Step> {
    let mut steps = Vec::new();
    steps.extend(plan.running().map(|running| Step::Await(running.into())));
    if let Some(phases) = plan.integers.phases {
        steps.push(Step::Await(format!("finished < {phases}")));
    }
    match plan.algorithm.coordinator {
        Some(Coordinator::Any) => steps.push(Step::choose("coord", "[procs -> procs]")),
        Some(Coordinator::Shared) => steps.push(Step::choose("coord", "procs")),
        Some(Coordinator::Rotating) | None => {}
    }
    if plan.good_phases > 0 {
        steps.push(Step::Await(format!("reached < {}", plan.good_phases)));
        steps.push(Step::choose("good", &next_good_phase(plan)));
    }
    if !plan.consistent.is_empty() {
        let names = plan.consistent.iter().map(|&it| &plan.names.rounds[it]);
        let names = names.map(|name| format!("\"{name}\"")).join(", ");
        steps.push(Step::choose("consistent", &format!("SUBSET {{{names}}}")));
    }
    let due = plan.clauses.iter().filter(|it| it.last_round().is_none());
    steps.extend(due.flat_map(|clause| plan.check(clause)));
    steps.push(Step::assign("turn", "1"));
    steps
}

/// The next good phase may come now, and must if it is a `next`.
fn next_good_phase(plan: &Plan) -> String {
    let free = "{0, reached + 1}";
    let good_phases = plan.algorithm.good_phases.iter();
    let mut forced = good_phases.positions(|good| good.timing == Timing::Next);
    match forced.join(", ").as_str() {
        "" => free.into(),
        forced => format!("(IF reached \\in {{{forced}}} THEN {{reached + 1}} ELSE {free})"),
    }
}

fn end(plan: &Plan) -> Vec<Step> {
    let each = plan.each();
    let for_all = |value: &str| format!("[{each} \\in procs |-> {value}]");
    let mut steps = vec![Step::Await("turn = 0".into())];
    steps.extend(plan.algorithm.coordinator.map(|kind| match kind {
        Coordinator::Any => Step::assign("coord", for_all("none")),
        Coordinator::Shared => Step::assign("coord", "none"),
        Coordinator::Rotating => Step::assign("coord", "After(coord)"),
    }));
    steps.extend((plan.kept_variables()).map(|name| Step::assign(name, for_all("{}"))));
    if plan.may_crash() {
        steps.push(Step::assign("crashing", "{}"));
    }
    if !plan.consistent.is_empty() {
        steps.push(Step::assign("consistent", "{}"));
        steps.push(Step::assign("common", "none"));
    }
    if plan.good_phases > 0 {
        steps.push(Step::assign("reached", "Max({reached, good})"));
        steps.push(Step::assign("good", "0"));
    }
    if plan.integers.phases.is_some() {
        steps.push(Step::assign("finished", "finished + 1"));
    }
    match &plan.integers.ranking {
        _ if !plan.reads_phase() => {}
        None => steps.push(Step::assign("phase", "phase + 1")),
        Some(ranking) => {
            let names = ranking.timestamps.iter().map(|&var| &plan.names.vars[var]);
            let held = names.clone().map(|name| format!(" \\cup Range({name})"));
            let stamps = format!("stamps = {{phase + 1}}{}", held.format(""));
            let ranked = |name| for_all(&format!("Rank({name}[{each}], stamps)"));
            let mut renumber = names
                .map(|name| Step::assign(name, ranked(name)))
                .collect_vec();
            renumber.push(Step::assign("phase", "Rank(phase + 1, stamps)"));
            steps.push(Step::With(vec![stamps], renumber));
        }
    }
    steps
}
