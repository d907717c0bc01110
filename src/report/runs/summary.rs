//! A run in one sentence.

use itertools::Itertools;

use super::datum::{Name, listed};
use crate::lang::{Algorithm, Expr, Int, Span};
use crate::semantics::{
    Cause, Decision, Execution, RunError, State, Undefined, Violation, culprit,
};

/// The most characters that a sentence quotes from the file.
const LONGEST_QUOTATION: usize = 60;

pub(super) fn of_violation(
    algorithm: &Algorithm,
    execution: &Execution,
    violation: &Violation,
) -> String {
    let decides = |decision| of_decision(execution, decision);
    let mut processes = execution.states.iter().take(1).flat_map(|it| &it.processes);
    let has_liars = processes.any(|own| own.is_byzantine());
    match violation {
        Violation::Error { error, .. } => of_error(algorithm, execution, *error),
        Violation::Disagreement(first, second) => {
            format!("{}; {}", decides(first), decides(second))
        }
        Violation::NotAnInput(decision) => {
            let value = &decision.value;
            let whose = match has_liars {
                true => "the input of no honest process",
                false => "nobody's input",
            };
            format!("{}, but {value} is {whose}", decides(decision))
        }
        Violation::NotTheCommonInput(decision) => {
            let input = &execution.states[0].processes[decision.process].input;
            let honest = if has_liars { "honest " } else { "" };
            format!("{}, but every {honest}input is {input}", decides(decision))
        }
        Violation::Undecided {
            good_phases,
            processes,
        } => {
            let names = processes.iter().copied().map(Name).collect_vec();
            let mut phases = good_phases.iter().map(|&at| &execution.states[at].phase);
            format!(
                "{} {} not decided after the good phase{} {}",
                listed(&names),
                if names.len() == 1 { "has" } else { "have" },
                if good_phases.len() == 1 { "" } else { "s" },
                phases.join(", ")
            )
        }
        Violation::Formula {
            property,
            phases,
            undefined,
        } => {
            let (state, property) = (&execution.states[*phases], &algorithm.properties[*property]);
            let fault = match undefined {
                Some(undefined) => Some(of_undefined(algorithm, *undefined)),
                None => of_falsehood(algorithm, execution, state, &property.formula, None),
            };
            format!(
                "{}, {}",
                moment(execution, state),
                fault.unwrap_or_default()
            )
        }
    }
}

/// Who decides what, and the error if there is one.
pub(super) fn of_decisions(algorithm: &Algorithm, execution: &Execution) -> String {
    let firsts = (execution.decisions()).unique_by(|it| (it.process, it.value.clone()));
    let groups = firsts.into_group_map_by(|it| (it.phase, it.value.clone()));
    let groups = groups.into_iter().sorted_by(|a, b| a.0.cmp(&b.0));
    let clauses = groups.map(|((phase, value), group)| {
        let names = group.iter().map(|it| Name(it.process)).sorted();
        let names = listed(&names.collect_vec());
        let verb = if group.len() == 1 {
            "decides"
        } else {
            "decide"
        };
        let phase = &execution.states[phase].phase;
        format!("{names} {verb} {value} in phase {phase}")
    });
    let error = (execution.error).map(|error| of_error(algorithm, execution, error));
    match clauses.chain(error).join("; ") {
        sentence if sentence.is_empty() => "nobody decides".into(),
        sentence => sentence,
    }
}

/// The decisions of an induction step, and the first claim that it turns false.
pub(super) fn of_step(
    algorithm: &Algorithm,
    execution: &Execution,
    locked: Option<&Int>,
) -> String {
    let hints = &algorithm.hints;
    let properties = algorithm.properties.iter().map(|it| &it.formula);
    let plain = (hints.invariants.iter().chain(properties)).map(|formula| (formula, None));
    let lock = hints.locked.iter().zip(locked).map(|(f, v)| (f, Some(v)));
    let eventful = execution.decisions().next().is_some() || execution.error.is_some();
    let broken = plain.chain(lock).find_map(|(formula, locked)| {
        let (first, last) = (execution.states.first()?, execution.states.last()?);
        let is_due = execution.phases.is_empty()
            || (locked.is_some() && eventful)
            || culprit(algorithm, &execution.instance, first, formula, locked).is_none();
        let fault = of_falsehood(algorithm, execution, last, formula, locked)?;
        (is_due && execution.error.is_none())
            .then(|| format!("{}, {fault}", moment(execution, last)))
    });
    let events = (eventful || broken.is_none()).then(|| of_decisions(algorithm, execution));
    events.into_iter().chain(broken).join("; ")
}

pub(super) fn of_undefined(algorithm: &Algorithm, undefined: Undefined) -> String {
    let quotation = quoted(algorithm, undefined.span);
    match undefined.cause {
        Cause::NoneUsed => format!("{quotation} is none"),
        Cause::EmptyAggregate => format!("{quotation} ranges over nothing"),
    }
}

fn of_decision(execution: &Execution, decision: &Decision) -> String {
    let (name, value) = (Name(decision.process), &decision.value);
    let phase = &execution.states[decision.phase].phase;
    format!("{name} decides {value} in phase {phase}")
}

fn of_error(algorithm: &Algorithm, execution: &Execution, error: RunError) -> String {
    let when = match (error.round, execution.states.last()) {
        (Some(round), Some(state)) => {
            let round = &algorithm.rounds[round].name;
            format!("in round {round} of phase {}", state.phase)
        }
        _ => "at the start".into(),
    };
    let fault = of_undefined(algorithm, error.undefined);
    format!("{fault} at {} {when}", Name(error.process))
}

fn of_falsehood(
    algorithm: &Algorithm,
    execution: &Execution,
    state: &State,
    formula: &Expr,
    locked: Option<&Int>,
) -> Option<String> {
    let culprit = culprit(algorithm, &execution.instance, state, formula, locked)?;
    let bindings = culprit.bindings.iter();
    let bindings = bindings.map(|(name, process)| format!("{name} = {}", Name(*process)));
    let quotation = quoted(algorithm, culprit.span);
    Some(match bindings.collect_vec().join(", ").as_str() {
        "" => format!("{quotation} does not hold"),
        bindings => format!("{quotation} does not hold for {bindings}"),
    })
}

fn moment(execution: &Execution, state: &State) -> String {
    if state.phase == execution.states[0].phase {
        "at the start".into()
    } else {
        format!("after phase {}", &state.phase - Int::ONE)
    }
}

fn quoted(algorithm: &Algorithm, span: Span) -> String {
    let text = algorithm.source.slice(span).lines();
    let code = text.map(|line| line.split('#').next().unwrap_or_default());
    let mut text = code.flat_map(str::split_whitespace).join(" ");
    if let Some((end, _)) = text.char_indices().nth(LONGEST_QUOTATION) {
        text.replace_range(end.., "...");
    }
    format!("`{text}` (line {})", algorithm.source.line(span))
}
