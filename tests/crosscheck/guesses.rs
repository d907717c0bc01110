//! Hints that would make a proof of a false claim, if the provers overlooked the run that breaks it.

use fastrand::Rng;
use itertools::Itertools;

use super::case::Case;
use super::evidence::Evidence;
use crate::kernel::{Goal, Hint, Obligation, Role, Sequent};
use crate::lang::{Algorithm, Base, Property, Type, check_hint};
use crate::semantics::{Certified, Process, State, Value, holds};

fn hint(algorithm: &Algorithm, role: Role, text: &str) -> Hint {
    let checked = check_hint(algorithm, text, role.speaks_of_value().then_some("v"));
    Hint::new(
        role,
        checked.unwrap_or_else(|it| panic!("{it:?} in {text}")),
    )
}

/// The file's own hints. If it has no lock, one that holds when it first must, so that all hangs
/// on what a later phase can do.
pub fn hints(algorithm: &Algorithm, property: Property) -> Vec<Hint> {
    let written = &algorithm.hints;
    let lock = match (&written.locked, property) {
        (Some(lock), _) => Some(Hint::new(Role::Lock, lock.clone())),
        (None, Property::Agreement) => Some(hint(
            algorithm,
            Role::Lock,
            "exists p in procs: p.decision = v",
        )),
        (None, Property::Unanimity) => {
            let liars = algorithm
                .faults
                .byzantine
                .as_ref()
                .map_or("", |_| "p in byzantine or");
            Some(hint(
                algorithm,
                Role::Lock,
                &format!("forall p in procs: {liars} p.input = v"),
            ))
        }
        (None, _) => None,
    };
    let invariants = written.invariants.iter().map(|it| (Role::Invariant, it));
    let between = (0..).map(Role::Between).zip(&written.between);
    let others = invariants
        .chain(between)
        .map(|(role, it)| Hint::new(role, it.clone()));
    others.chain(lock).collect()
}

/// The claim, with its text, that from states like one in a run no process gets to where one did.
pub fn denied_step(case: &Case, evidence: &Evidence, rng: &mut Rng) -> Option<(Sequent, String)> {
    let algorithm = &case.algorithm;
    let steps = evidence
        .samples
        .iter()
        .flat_map(|it| it.states.iter().tuple_windows());
    let moves = steps.cartesian_product(0..case.instance.n);
    let (eventful, dull): (Vec<_>, Vec<_>) =
        moves.partition(|((before, after), p)| before.processes[*p] != after.processes[*p]);
    let ((before, after), process) = rng.choice(eventful).or_else(|| rng.choice(dull))?;

    let kinds = (0..case.instance.n).map(|process| portrait(algorithm, before, process));
    let mut premise = vec![
        format!("phase = {}", before.phase),
        format!("(forall p in procs: {})", kinds.unique().join(" or ")),
    ];
    let mut outcome = vec![format!(
        "(exists p in procs: {})",
        portrait(algorithm, after, process)
    )];
    for (kind, declared) in algorithm.certificates.iter().enumerate() {
        let described = |state: &State| {
            let those = state.certificates.iter().filter(|it| it.kind == kind);
            those
                .map(|it| certificate(algorithm, "c", it))
                .collect_vec()
        };
        let (name, old) = (&declared.name, described(before));
        let only = format!(
            "(forall c in {name}: {})",
            old.iter().map(String::as_str).chain(["false"]).join(" or ")
        );
        // It is false if the liars are enough to make any.
        let formula = hint(algorithm, Role::Invariant, &only).formula;
        premise.extend(holds(algorithm, &case.instance, before, &formula, None).then_some(only));
        let new = described(after).into_iter().find(|it| !old.contains(it));
        outcome.extend(new.map(|new| format!("(exists c in {name}: {new})")));
    }
    let (premise, denial) = (
        premise.join(" and "),
        format!("not ({})", outcome.join(" and ")),
    );
    let [given, goal] = [&premise, &denial].map(|text| hint(algorithm, Role::Invariant, text));
    assert!(holds(
        algorithm,
        &case.instance,
        before,
        &given.formula,
        None
    ));
    assert!(!holds(
        algorithm,
        &case.instance,
        after,
        &goal.formula,
        None
    ));
    let sequent = Sequent {
        obligation: Obligation::Step,
        given: vec![given],
        goals: vec![Goal::Hint(goal)],
    };
    Some((
        sequent,
        format!("a phase from `{premise}` ends in `{denial}`"),
    ))
}

/// A formula that says of `p` what the state does of one process.
fn portrait(algorithm: &Algorithm, state: &State, process: Process) -> String {
    let own = &state.processes[process];
    let mut facts = vec![format!("p.input = {}", own.input)];
    for (var, value) in algorithm.vars.iter().zip(&own.vars) {
        let name = format!("p.{}", var.name);
        facts.push(match value {
            Value::Proc(held) if *held == process => format!("{name} = p"),
            _ => equation(algorithm, &name, value, var.ty),
        });
    }
    let decision = own
        .decision
        .as_ref()
        .map_or("none".into(), ToString::to_string);
    let faults = &algorithm.faults;
    facts.extend(
        algorithm
            .decides()
            .then(|| format!("p.decision = {decision}")),
    );
    for (is_possible, formula, truth) in [
        (algorithm.waits(), "p.blocked", own.blocked),
        (faults.exist(), "p in faulty", own.fault.is_some()),
        (
            faults.byzantine.is_some(),
            "p in byzantine",
            own.is_byzantine(),
        ),
        (faults.crash.is_some(), "p.crashed", own.crashed),
    ] {
        let sign = if truth { "" } else { "not " };
        facts.extend(is_possible.then(|| format!("{sign}{formula}")));
    }
    facts.join(" and ")
}

fn equation(algorithm: &Algorithm, name: &str, value: &Value, ty: Type) -> String {
    let present = if ty.optional {
        format!("{name} != none")
    } else {
        "true".into()
    };
    match (value, ty.base) {
        (Value::None, _) => format!("{name} = none"),
        (Value::Bool(truth), _) => format!("{name} = {truth}"),
        (Value::Int(number), _) => format!("{name} = {number}"),
        (Value::Constant(index), Base::Enum(owner)) => {
            format!("{name} = {}", algorithm.enums[owner].constants[*index])
        }
        (Value::Certificate(it), _) => {
            format!("{present} and {}", certificate(algorithm, name, it))
        }
        _ => present,
    }
}

fn certificate(algorithm: &Algorithm, name: &str, certified: &Certified) -> String {
    let fields = algorithm.certified_fields(certified.kind).iter();
    let fields = fields.zip(&certified.fields).map(|(field, value)| {
        equation(
            algorithm,
            &format!("{name}.{}", field.name),
            value,
            field.value.ty,
        )
    });
    let phase = format!("{name}.phase = {}", certified.phase);
    fields.chain([phase]).join(" and ")
}
