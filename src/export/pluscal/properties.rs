//! What TLC checks, and how it is told to.

use itertools::Itertools;

use super::declarations::Variable;
use super::plan::Plan;
use super::steps::Page;
use super::text::{Grip, Text};
use crate::lang::{Base, Property};
use crate::semantics::reads_inputs_later;

pub(super) fn invariants(page: &mut Page, plan: &Plan) {
    page.comment(
        0,
        "A run stops where it would break an assumption, which is no deadlock.",
    );
    let initially = plan.algorithm.initially.iter();
    let initially = initially
        .map(|it| format!(" /\\ ({})", plan.scope().holds(it)))
        .join("");
    page.line(
        0,
        format!("Runs == Init{initially} /\\ [][Next \\/ UNCHANGED vars]_vars\n"),
    );
    page.comment(
        0,
        "A phase counts only once all of it has satisfied the assumptions.",
    );
    page.line(0, "AtPhaseStart == pc[0] = \"StartPhase\"\n");
    for &property in plan.properties {
        let name = plan.names.property(plan.algorithm, property);
        let claim = Text::atom("AtPhaseStart").implies(&claim(plan, property));
        page.line(0, format!("{name} == {claim}"));
    }
    page.gap();
}

fn claim(plan: &Plan, property: Property) -> Text {
    let scope = plan.scope();
    let compared = |text: &str| Text::new(Grip::Comparison, text);
    let running = plan.running().map(compared);
    let while_running = |claim: Text| match &running {
        Some(running) => running.implies(&claim),
        None => claim,
    };
    match property {
        Property::Defined => {
            let formulas = plan.algorithm.properties.iter();
            let formulas = formulas.filter_map(|it| scope.defined(&it.formula));
            Text::all(running.clone().into_iter().chain(formulas)).unwrap_or(Text::atom("TRUE"))
        }
        Property::Agreement => compared("Cardinality(decided) <= 1"),
        Property::Validity => compared(&format!("decided \\subseteq {}", plan.inputs())),
        Property::Unanimity => compared(&format!("Cardinality({}) = 1", plan.inputs()))
            .implies(&claim(plan, Property::Validity)),
        Property::Termination => {
            let over = compared(&format!("reached = {}", plan.good_phases));
            let all_decided = match (plan.algorithm.decides(), plan.algorithm.faults.exist()) {
                (true, false) => compared("none \\notin Range(decision)"),
                (true, true) => {
                    compared("Those(decision, none) \\cap Those(fault, \"correct\") = {}")
                }
                (false, true) => compared("Those(fault, \"correct\") = {}"),
                (false, false) => Text::atom("FALSE"),
            };
            while_running(over.implies(&all_decided))
        }
        Property::User(index) => {
            while_running(scope.holds(&plan.algorithm.properties[index].formula))
        }
    }
}

/// What tells states apart. Leaving out what cannot matter spares TLC most of them.
pub(super) fn view(page: &mut Page, plan: &Plan, variables: &[Variable]) {
    let algorithm = plan.algorithm;
    let reads_input = reads_inputs_later(algorithm);
    let symmetric =
        algorithm.is_symmetric() && algorithm.vars.iter().all(|var| var.ty.base != Base::Proc);

    let each = plan.each();
    let local = variables.iter().filter(|it| it.is_local);
    let local = local.filter(|it| reads_input || it.name != "input");
    let local = local.map(|it| format!("{}[{each}]", it.name)).join(", ");
    let shared = variables.iter().filter(|it| !it.is_local);
    let shared = shared.map(|it| &it.name).join(", ");
    page.comment(0, "TLC explores one of the states that agree on the view.");
    let processes = if symmetric {
        page.comment(
            0,
            "Between phases it does not matter which process is in which state.",
        );
        "IF AtPhaseStart THEN Bag(Local) ELSE Local"
    } else {
        "Local"
    };
    page.line(0, format!("Local == [{each} \\in procs |-> <<{local}>>]"));
    page.line(0, format!("View == <<pc, {}, {shared},", plan.inputs()));
    page.line(5, format!("{processes}>>"));
}

pub(super) fn config(plan: &Plan) -> String {
    let names = plan.properties.iter();
    let names = names.map(|&property| plan.names.property(plan.algorithm, property));
    let invariants = names.map(|name| format!("INVARIANT {name}\n"));
    format!(
        "SPECIFICATION Runs\nCONSTANT none = none\nVIEW View\n{}",
        invariants.format("")
    )
}
