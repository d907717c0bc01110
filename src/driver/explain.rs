//! Why a proof did not go through, in the user's terms.

use itertools::Itertools;

use super::certificate::Origin;
use super::check::{Halt, Outcome, Probe, Setting};
use super::obligation::{Goal, Kind, Obligation, Role};
use super::prover::Setback;
use super::simulate::largest_replayed_n;
use super::{Doubt, FailedStep, Remark};
use crate::lang::{Algorithm, Coordinator};
use crate::logic::{Encoder, Node, Sort, Universe};
use crate::semantics::execute;
use crate::smt::{Answer, Logic, StopReason};

const MAX_SHOWN_N: u64 = 7;
const EFFORT: u32 = 500;

pub(super) const NO_LOCK: &str =
    "no `locked v` was found that says when only v can be decided; give one in a `proof` block";

pub(super) const CUT_SHORT: &str =
    "left open, as another property is violated; check it alone with `--property`";

/// What an obligation shows, as a sentence without its full stop.
pub(super) fn claim_of(algorithm: &Algorithm, kind: Kind) -> String {
    let name = |index: usize| &algorithm.properties[index].name;
    match kind {
        Kind::Impossible => "the conditions cannot hold".into(),
        Kind::BaseDefined => "the initialisers are defined".into(),
        Kind::Base => "the invariants hold initially".into(),
        Kind::Step => "every phase keeps the invariants".into(),
        Kind::StepDefined => "no phase meets an undefined expression".into(),
        Kind::PropertiesDefined => "the properties are defined".into(),
        Kind::PropertyBase(index) => format!("`{}` holds initially", name(index)),
        Kind::PropertyStep(index) => format!("every phase keeps `{}`", name(index)),
        Kind::ValidityBase => {
            "at first no variable in use holds a value that is nobody's input".into()
        }
        Kind::ValidityStep => "no phase brings in or decides a value that is nobody's input".into(),
        Kind::UnanimousStart => "v is locked initially if all inputs are v".into(),
        Kind::Silence => "no phase decides".into(),
        Kind::FirstDecision => {
            "the first phase that decides v decides nothing else and locks v".into()
        }
        Kind::Stability => "once v is locked it stays locked, and only v is decided".into(),
        Kind::GoodPhases(stage) if stage + 1 < super::obligation::stretches(algorithm).len() => {
            "the good phases before a `later` establish its `between`".into()
        }
        Kind::GoodPhases(_) => "all have decided after the last good phase".into(),
        Kind::BetweenKept(_) => "every phase keeps `between`".into(),
    }
}

pub(super) fn halted(halt: &Halt) -> (Doubt, Remark) {
    let (doubt, message) = match halt {
        Halt::Stopped(StopReason::TimedOut) => (Doubt::TimedOut, "timed out"),
        Halt::Stopped(_) => (Doubt::Interrupted, "interrupted"),
        Halt::Broken(message) => (Doubt::Fault, message.as_str()),
        Halt::TooLarge => (
            Doubt::Inconclusive,
            "the formula is too large to spell out for this n",
        ),
    };
    (doubt, Remark::new(message))
}

pub(super) fn explain(encoder: &Encoder, setting: Setting, setback: &Setback) -> (Doubt, Remark) {
    let (algorithm, kind) = (encoder.algorithm, setback.obligation.kind);
    let Some(goal) = setback.goal() else {
        return match &setback.outcome {
            Outcome::Halted(halt) => halted(halt),
            _ => (
                Doubt::Inconclusive,
                Remark::new(format!(
                    "the solver could not settle whether {}",
                    claim_of(algorithm, kind)
                )),
            ),
        };
    };
    let origin = setback.hint(goal.role).map(|hint| &hint.origin);
    let mut message = match origin {
        Some(Origin::Inferred(text)) if kind >= Kind::UnanimousStart && kind <= Kind::Stability => {
            format!(
                "{NO_LOCK}. With the last candidate, `{text}`, {}",
                failure(algorithm, kind, goal.role).replace("this part of ", "")
            )
        }
        Some(Origin::Inferred(text)) => {
            format!("inference did not come to an end; `{text}` was the last candidate to fail")
        }
        _ => failure(algorithm, kind, goal.role),
    };
    let may_need_turns = matches!(kind, Kind::PropertyStep(_) | Kind::GoodPhases(_));
    if may_need_turns && algorithm.coordinator == Some(Coordinator::Rotating) {
        message += ". Proofs cannot use the order in which coordinators rotate";
    }
    let step = failed_step(&mut encoder.clone(), setting, &setback.obligation, goal)
        .ok()
        .flatten();
    (
        Doubt::Inconclusive,
        Remark {
            message,
            span: goal.span,
            step: step.map(Box::new),
        },
    )
}

fn failure(algorithm: &Algorithm, kind: Kind, role: Role) -> String {
    let name = |index: usize| &algorithm.properties[index].name;
    match (kind, role) {
        (Kind::Base, _) => "this part of the invariant does not hold initially".into(),
        (Kind::Step, _) => "this part of the invariant is not inductive: a phase can break it".into(),
        (Kind::BaseDefined, _) => "this can be undefined initially, and every proof rests on `defined`".into(),
        (Kind::StepDefined, _) => "the invariants do not show that this is defined, and every proof rests on that".into(),
        (Kind::PropertiesDefined, _) => "the invariants do not show that this is defined".into(),
        (Kind::PropertyBase(index), _) => format!("this part of `{}` does not hold initially", name(index)),
        (Kind::PropertyStep(index), _) => format!("this part of `{}` is not inductive: a phase can break it", name(index)),
        (Kind::ValidityBase | Kind::ValidityStep, _) => "the invariants do not show that this decides somebody's input".into(),
        (Kind::UnanimousStart, _) => "this part of the lock does not hold initially, although all inputs are v".into(),
        (Kind::FirstDecision, Role::Lock) => "this part of the lock need not hold after the phase that first decides v".into(),
        (Kind::FirstDecision, _) => "the invariants allow a phase in which this decides another value than v, which is decided too".into(),
        (Kind::Stability, Role::Lock) => "this part of the lock is not inductive: a phase can break it".into(),
        (Kind::Stability, _) => "the lock is too weak: while v is locked, this can decide another value".into(),
        (Kind::GoodPhases(_), Role::Required) => "the hints do not show that all have decided after this good phase".into(),
        (Kind::GoodPhases(_), _) => "this part of `between` need not hold after the good phase before it".into(),
        (Kind::BetweenKept(_), _) => "this part of `between` is not inductive: a phase can break it".into(),
        (Kind::Impossible | Kind::Silence, _) => format!("it could not be shown that {}", claim_of(algorithm, kind)),
    }
}

/// The goal's failure among few processes, with small numbers if possible.
fn failed_step(
    encoder: &mut Encoder,
    setting: Setting,
    obligation: &Obligation,
    goal: Goal,
) -> Result<Option<FailedStep>, Halt> {
    let query = Obligation {
        goals: vec![goal],
        ..obligation.clone()
    }
    .query(encoder);
    let phases = obligation.phases.iter().map(|phase| &**phase).collect_vec();
    let mut observed = obligation.start.observables(encoder);
    observed.extend(phases.iter().flat_map(|phase| phase.observables()));
    let largest = MAX_SHOWN_N.min(largest_replayed_n(encoder.algorithm));
    let asked = setting.n.filter(|n| *n <= largest);
    for n in asked
        .into_iter()
        .chain((2..=largest).chain([1]).filter(|_| asked.is_none()))
    {
        let mut session = setting
            .pool
            .session(Logic::QfLia, setting.seed, setting.stop)?;
        let mut probe = Probe::new(&mut session, Universe::exact(n as usize), setting.stop);
        probe.assume(&encoder.terms, &query)?;
        probe.observe(&encoder.terms, &observed)?;
        let terms = &mut probe.grounding.terms;
        let numbers = terms
            .all()
            .filter(|term| {
                terms.sort(*term) == Sort::Int && matches!(terms.node(*term), Node::Apply(..))
            })
            .collect_vec();
        let (zero, few) = (terms.int(0), terms.int(n.max(3)));
        let small = numbers
            .into_iter()
            .map(|number| terms.within(number, zero, few))
            .collect_vec();
        let small = terms.and(small);
        for wishes in [vec![probe.symbol(small)], Vec::new()] {
            if probe.check(&wishes, Some(EFFORT))? == Answer::Sat {
                let mut decoder = probe.decoder(encoder)?;
                let run = decoder.run(&obligation.start, obligation.is_initial(), &phases)?;
                let locked_value = obligation
                    .value
                    .map(|value| decoder.int(value, &[]))
                    .transpose()?;
                return Ok(execute(encoder.algorithm, &run)
                    .is_ok()
                    .then_some(FailedStep { run, locked_value }));
            }
        }
    }
    Ok(None)
}
