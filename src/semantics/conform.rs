//! Whether the choices in a run are ones that the file allows the environment.

use std::fmt;

use dashu_int::ops::RemEuclid;
use itertools::Itertools;

use super::formula::{admits, culprit_in};
use super::world::World;
use super::{Certified, Fault, Instance, PhaseChoices, Process, Run, Start, State, Turn, Value};
use crate::lang::{Algorithm, Base, Coordinator, Expr, Int, Round, Span, Type};

/// Where and why a run is not a run of the algorithm.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Departure {
    pub phase: Option<Int>,
    pub round: Option<String>,
    pub process: Option<Process>,
    pub reason: String,
    /// What the run contradicts in the source.
    pub span: Option<Span>,
}

impl Departure {
    pub fn new(reason: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            ..Self::default()
        }
    }

    pub(super) fn in_round(mut self, round: &Round) -> Self {
        self.round = Some(round.name.clone());
        self
    }

    pub(super) fn at(mut self, process: Process) -> Self {
        self.process = Some(process);
        self
    }

    pub(super) fn against(mut self, span: Span) -> Self {
        self.span = Some(span);
        self
    }
}

impl fmt::Display for Departure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let place = [
            self.phase.as_ref().map(|phase| format!("phase {phase}")),
            self.round.as_ref().map(|round| format!("round {round}")),
            self.process.map(|process| format!("p{}", process + 1)),
        ];
        match place.iter().flatten().join(", ").as_str() {
            "" => f.write_str(&self.reason),
            place => write!(f, "{place}: {}", self.reason),
        }
    }
}

impl std::error::Error for Departure {}

pub(crate) fn coordinator_by_rotation(phase: &Int, n: usize) -> Process {
    let index = (phase - Int::ONE).rem_euclid(Int::from(n));
    usize::try_from(index).expect("a remainder is less than n")
}

fn require(condition: bool, reason: impl FnOnce() -> String) -> Result<(), Departure> {
    if condition {
        Ok(())
    } else {
        Err(Departure::new(reason()))
    }
}

fn require_count(what: &str, found: usize, expected: usize) -> Result<(), Departure> {
    require(found == expected, || {
        format!("the number of {what} is {found}, not {expected}")
    })
}

pub(super) fn quoted(algorithm: &Algorithm, span: Span) -> String {
    let text = algorithm.source.slice(span).split_whitespace().join(" ");
    format!("`{text}` (line {})", algorithm.source.line(span))
}

pub(super) fn check_start(algorithm: &Algorithm, run: &Run) -> Result<(), Departure> {
    let Instance { n, params } = &run.instance;
    require(*n > 0, || "a run needs at least one process".into())?;
    require_count("parameters", params.len(), algorithm.params.len())?;
    admits(algorithm, &run.instance).map_err(|span| {
        Departure::new(format!("the parameters break {}", quoted(algorithm, span))).against(span)
    })?;
    match &run.start {
        Start::Inputs(inputs) => check_inputs(algorithm, *n, inputs),
        Start::Assumed(state) => {
            require(state.faulty() == run.faulty, || {
                "the run and its first state differ in who is faulty".into()
            })?;
            check_state(algorithm, *n, state)
        }
    }
}

fn check_inputs(algorithm: &Algorithm, n: usize, inputs: &[Int]) -> Result<(), Departure> {
    require_count("inputs", inputs.len(), n)?;
    if let Some((least, greatest)) = &algorithm.inputs
        && let Some(process) = inputs
            .iter()
            .position(|input| input < least || input > greatest)
    {
        let reason = format!(
            "the input {} is outside {least}..{greatest}",
            inputs[process]
        );
        return Err(Departure::new(reason).at(process));
    }
    Ok(())
}

fn check_state(algorithm: &Algorithm, n: usize, state: &State) -> Result<(), Departure> {
    require(state.phase >= Int::ONE, || {
        "phases are numbered from 1".into()
    })?;
    require_count("processes", state.processes.len(), n)?;
    require(
        state
            .certificates
            .iter()
            .all(|it| is_well_formed(algorithm, n, it)),
        || "a certificate does not have the form of its kind".into(),
    )?;
    for (process, own) in state.processes.iter().enumerate() {
        if own.crashed && own.fault != Some(Fault::Crash) {
            return Err(Departure::new(
                "it has crashed, but it is not among the processes that may",
            )
            .at(process));
        }
        require_count("variables", own.vars.len(), algorithm.vars.len())?;
        for (value, var) in own.vars.iter().zip(&algorithm.vars) {
            if !has_type(algorithm, n, value, var.ty) {
                let reason = format!("`{}` holds a value of another type", var.name);
                return Err(Departure::new(reason).at(process).against(var.span));
            }
        }
    }
    Ok(())
}

fn has_type(algorithm: &Algorithm, n: usize, value: &Value, ty: Type) -> bool {
    match (value, ty.base) {
        (Value::None, _) => ty.optional,
        (Value::Bool(_), Base::Bool) | (Value::Int(_), Base::Int | Base::Value) => true,
        (Value::Proc(process), Base::Proc) => *process < n,
        (Value::Constant(constant), Base::Enum(index)) => {
            *constant < algorithm.enums[index].constants.len()
        }
        (Value::Certificate(certificate), Base::Certificate(kind)) => {
            certificate.kind == kind && is_well_formed(algorithm, n, certificate)
        }
        _ => false,
    }
}

fn is_well_formed(algorithm: &Algorithm, n: usize, certificate: &Certified) -> bool {
    let Certified {
        kind,
        phase,
        fields,
    } = certificate;
    *kind < algorithm.certificates.len() && *phase >= Int::ONE && {
        let declared = algorithm.certified_fields(*kind);
        let mut pairs = fields.iter().zip(declared);
        fields.len() == declared.len()
            && pairs.all(|(value, field)| has_type(algorithm, n, value, field.value.ty))
    }
}

/// All that can be checked before the phase is run from the state in `world`.
pub(super) fn check_phase(
    world: World,
    run: &Run,
    choices: &PhaseChoices,
) -> Result<(), Departure> {
    let (algorithm, n) = (world.algorithm, run.instance.n);
    check_coordinators(algorithm, run, world.phase, &choices.coordinators)?;
    require_count("rounds", choices.rounds.len(), algorithm.rounds.len())?;
    for (round, turns) in algorithm.rounds.iter().zip(&choices.rounds) {
        require_count("heard-of sets", turns.len(), n)
            .map_err(|departure| departure.in_round(round))?;
        for (process, turn) in turns.iter().enumerate() {
            check_turn(algorithm, n, round, turn)
                .map_err(|departure| departure.in_round(round).at(process))?;
        }
    }
    let consistent = Some(&vec![true; algorithm.rounds.len()][..]);
    check_assumptions(World {
        consistent,
        ..world.under(choices)
    })
}

fn check_coordinators(
    algorithm: &Algorithm,
    run: &Run,
    phase: &Int,
    coordinators: &[Process],
) -> Result<(), Departure> {
    let n = run.instance.n;
    let Some(kind) = algorithm.coordinator else {
        return require(coordinators.is_empty(), || {
            "the file has no coordinator".into()
        });
    };
    require_count("coordinators", coordinators.len(), n)?;
    for (process, &coordinator) in coordinators.iter().enumerate() {
        let rule = match (kind, &run.start) {
            _ if coordinator >= n => "there is no such process".into(),
            (Coordinator::Any, _) => continue,
            (Coordinator::Rotating, Start::Inputs(_)) => match coordinator_by_rotation(phase, n) {
                due if due == coordinator => continue,
                due => format!("the phase belongs to p{}", due + 1),
            },
            // An induction step covers a rotating coordinator by allowing any shared one.
            _ if coordinator == coordinators[0] => continue,
            _ => format!("all must share p1's, which is p{}", coordinators[0] + 1),
        };
        let reason = format!("its coordinator is p{}, but {rule}", coordinator + 1);
        return Err(Departure::new(reason).at(process));
    }
    Ok(())
}

fn check_turn(
    algorithm: &Algorithm,
    n: usize,
    round: &Round,
    turn: &Turn,
) -> Result<(), Departure> {
    if let Some(last) = turn.heard.last() {
        require(*last < n, || {
            format!("it hears p{}, but there is no such process", last + 1)
        })?;
    }
    let declared = round.fields();
    let corrupted = turn.corrupted.iter().map(|it| (it, true));
    for ((sender, fields), is_corrupted) in corrupted.chain(turn.lies.iter().map(|it| (it, false)))
    {
        let what = if is_corrupted { "corrupted" } else { "a lie" };
        let fault = |why: &str| {
            format!(
                "the message from p{} is {what}, but {why}",
                sender.saturating_add(1)
            )
        };
        require(algorithm.corruptible || !is_corrupted, || {
            fault("the file's messages are not corruptible")
        })?;
        require(turn.heard.contains(sender), || {
            fault("its sender is not in the heard-of set")
        })?;
        require(fields.len() == declared.len(), || {
            fault("it does not have the round's fields")
        })?;
        for (value, field) in fields.iter().zip(declared) {
            require(has_type(algorithm, n, value, field.value.ty), || {
                fault(&format!("`{}` holds a value of another type", field.name))
            })?;
        }
    }
    Ok(())
}

pub(super) fn check_assumptions(world: World) -> Result<(), Departure> {
    check_assumed(world, "assumption", &world.algorithm.assumptions)
}

/// `kind` is what the reason calls a formula that does not hold.
pub(super) fn check_assumed<'e>(
    world: World,
    kind: &str,
    formulas: impl IntoIterator<Item = &'e Expr>,
) -> Result<(), Departure> {
    let (algorithm, mut formulas) = (world.algorithm, formulas.into_iter());
    let Some(culprit) = formulas.find_map(|formula| culprit_in(world, formula, None)) else {
        return Ok(());
    };
    let mut reason = format!(
        "the {kind} {} does not hold",
        quoted(algorithm, culprit.span)
    );
    for (index, (name, process)) in culprit.bindings.iter().enumerate() {
        reason += &format!(
            "{} {name} = p{}",
            if index == 0 { " for" } else { "," },
            process + 1
        );
    }
    let mut departure = Departure::new(reason).against(culprit.span);
    if let [round] = culprit.rounds[..] {
        departure = departure.in_round(&algorithm.rounds[round]);
    }
    if let [(_, process)] = culprit.bindings[..] {
        departure = departure.at(process);
    }
    Err(departure)
}
