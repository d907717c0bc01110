//! Why a proof did not go through, in the user's terms.

use itertools::Itertools;

use super::outcome::{Doubt, FailedStep, Remark};
use super::proofs::Failure;
use super::setting::Setting;
use crate::budget::race::{MAX_SHOWN_N, SHOWN_STEP_EFFORT};
use crate::kernel::{Claim, Conjunct, Goal, Hint, Kernel, Obligation, Role, Sequent};
use crate::lang::{Algorithm, Coordinator, Span, Timing, print};
use crate::logic::{Node, Sort, Universe};
use crate::semantics::{cancellable, execute, largest_replayed_n};
use crate::smt::{Answer, StopReason};
use crate::tactics::{Halt, Outcome, Probe};

pub(super) const NO_LOCK: &str =
    "no `locked v` was found that says when only v can be decided; give one in a `proof` block";

pub(super) const CUT_SHORT: &str =
    "left open, as another property is violated; check it alone with `--property`";

/// ASCII letters and dashes.
pub(crate) fn name_of(obligation: Obligation) -> &'static str {
    use Obligation as O;
    match obligation {
        O::Base => "base",
        O::Step => "step",
        O::BaseDefined | O::StepDefined | O::PropertiesDefined => "defined",
        O::Property(_) => "property",
        O::ValidityBase(_) => "validity-base",
        O::ValidityStep(_) => "validity-step",
        O::UnanimousStart => "unanimous-start",
        O::FirstDecision(_) => "first-decision",
        O::Stability => "stability",
        O::GoodPhases { .. } => "good-phases",
        O::BetweenKept(_) => "between-kept",
        O::Silence => "silence",
    }
}

/// What an obligation shows, as a sentence without its full stop.
pub(crate) fn claim_of(algorithm: &Algorithm, obligation: Obligation) -> String {
    use Obligation as O;
    let laters = algorithm
        .good_phases
        .iter()
        .filter(|good| good.timing == Timing::Later);
    let sentence = match obligation {
        O::BaseDefined => "the initialisers are defined",
        O::Base => "the invariants hold initially",
        O::Step => "every phase keeps the invariants",
        O::StepDefined => "no phase meets an undefined expression",
        O::PropertiesDefined => "the properties are defined",
        O::Property(index) => {
            return format!(
                "the invariants imply `{}`",
                algorithm.properties[index].name
            );
        }
        O::ValidityBase(_) => "at first no variable in use holds a value that is nobody's input",
        O::ValidityStep(_) => "no phase brings in or decides a value that is nobody's input",
        O::UnanimousStart => "v is locked initially if all inputs are v",
        O::Silence => "no phase decides",
        O::FirstDecision(_) => "the first phase that decides v decides nothing else and locks v",
        O::Stability => "once v is locked it stays locked, and only v is decided",
        O::GoodPhases { stretch, .. } if stretch < laters.count() => {
            "the good phases before a `later` establish its `between`"
        }
        O::GoodPhases { .. } => "all have decided after the last good phase",
        O::BetweenKept(_) => "every phase keeps `between`",
    };
    sentence.into()
}

pub(crate) fn halted(halt: &Halt) -> (Doubt, Remark) {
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

pub(super) fn explain(kernel: &Kernel, setting: Setting, failure: &Failure) -> (Doubt, Remark) {
    let (algorithm, obligation) = (kernel.algorithm(), failure.sequent.obligation);
    let Some((conjunct, _)) = failure.culprit() else {
        return match &failure.outcome {
            Outcome::Halted(halt) => halted(halt),
            _ => {
                let claim = claim_of(algorithm, obligation);
                (
                    Doubt::Inconclusive,
                    Remark::new(format!("the solver could not settle whether {claim}")),
                )
            }
        };
    };
    let hint = failure.sequent.goals[conjunct.goal].hint();
    let property = algorithm
        .properties
        .iter()
        .find(|property| hint.is_some_and(|hint| *hint.formula == property.formula));
    let is_inferred = conjunct.span == Span::default();
    let mut message = match (hint, property) {
        (_, Some(property)) if obligation.is_initial() => {
            format!("this part of `{}` does not hold initially", property.name)
        }
        (_, Some(property)) => format!(
            "this part of `{}` is not inductive: a phase can break it",
            property.name
        ),
        (Some(hint), _) if is_inferred => format!(
            "inference did not come to an end; `{}` was the last candidate to fail",
            text_of(algorithm, hint)
        ),
        (None, _)
            if !failure.is_plain
                && matches!(
                    obligation,
                    Obligation::FirstDecision(_) | Obligation::Stability
                ) =>
        {
            NO_LOCK.into()
        }
        _ => failure_of(obligation, hint.is_some()).into(),
    };
    let may_need_turns = property.is_some() || matches!(obligation, Obligation::GoodPhases { .. });
    if may_need_turns && algorithm.coordinator == Some(Coordinator::Rotating) {
        message += ". Proofs cannot use the order in which coordinators rotate";
    }
    let step = failed_step(kernel, setting, &failure.sequent, Some(conjunct))
        .ok()
        .flatten();
    let remark = Remark {
        span: (!is_inferred).then_some(conjunct.span),
        step: step.map(Box::new),
        ..Remark::new(message)
    };
    (Doubt::Inconclusive, remark)
}

pub(crate) fn text_of(algorithm: &Algorithm, hint: &Hint) -> String {
    let locals = Vec::from_iter(
        hint.role
            .speaks_of_value()
            .then(|| print::locked_name(algorithm)),
    );
    print::expression(algorithm, &hint.formula, &locals)
}

fn failure_of(obligation: Obligation, is_of_hint: bool) -> &'static str {
    use Obligation as O;
    match (obligation, is_of_hint) {
        (O::Base, _) => "this part of the invariant does not hold initially",
        (O::Step, _) => "this part of the invariant is not inductive: a phase can break it",
        (O::BaseDefined, _) => {
            "this can be undefined initially, and every proof rests on `defined`"
        }
        (O::StepDefined, _) => {
            "the invariants do not show that this is defined, and every proof rests on that"
        }
        (O::PropertiesDefined, _) => "the invariants do not show that this is defined",
        (O::Property(_), _) => "the invariants do not imply this",
        (O::ValidityBase(_) | O::ValidityStep(_), _) => {
            "the invariants do not show that this decides somebody's input"
        }
        (O::UnanimousStart, _) => {
            "this part of the lock does not hold initially, although all inputs are v"
        }
        (O::FirstDecision(_), true) => {
            "this part of the lock need not hold after the phase that first decides v"
        }
        (O::FirstDecision(_), false) => {
            "the invariants allow a phase in which this decides another value than v, which is decided too"
        }
        (O::Stability, true) => "this part of the lock is not inductive: a phase can break it",
        (O::Stability, false) => {
            "the lock is too weak: while v is locked, this can decide another value"
        }
        (O::GoodPhases { .. }, false) => {
            "the hints do not show that all have decided after this good phase"
        }
        (O::GoodPhases { .. }, true) => {
            "this part of `between` need not hold after the good phase before it"
        }
        (O::BetweenKept(_), _) => "this part of `between` is not inductive: a phase can break it",
        (O::Silence, _) => "it could not be shown that no phase decides",
    }
}

/// For a claim that has had no plan: its last obligation, from the invariants alone, and how that fails.
pub(super) fn bare_step(
    kernel: &Kernel,
    setting: Setting,
    claim: Claim,
    invariants: &[Hint],
) -> (Sequent, Option<FailedStep>) {
    let routes = claim.routes(kernel.algorithm());
    let obligation = *routes.iter().flatten().last().unwrap_or(&Obligation::Step);
    let schema = kernel.model().clone().schema(obligation);
    let sequent = Sequent {
        obligation,
        given: invariants.to_vec(),
        goals: (0..schema.map_or(0, |it| it.goals.len()))
            .map(Goal::Own)
            .collect(),
    };
    let step = failed_step(kernel, setting, &sequent, None).ok().flatten();
    (sequent, step)
}

/// The failure of one conjunct, or of any, among few processes and with small numbers if possible.
fn failed_step(
    kernel: &Kernel,
    setting: Setting,
    sequent: &Sequent,
    failing: Option<Conjunct>,
) -> Result<Option<FailedStep>, Halt> {
    if let Some(reason) = setting.stop.reason() {
        return Err(Halt::Stopped(reason));
    }
    let mut whole = kernel.query(sequent)?;
    let conjuncts = whole.conjuncts.iter().filter(|it| {
        failing.is_none_or(|failing| (it.goal, it.span) == (failing.goal, failing.span))
    });
    let goal = whole
        .model
        .encoder
        .terms
        .and(conjuncts.map(|conjunct| conjunct.term));
    whole.denial = whole.model.encoder.terms.not(goal);
    let (query, encoder, schema) = (whole.assertions(), &whole.model.encoder, &whole.schema);
    let value = sequent
        .obligation
        .establishes()
        .is_some_and(Role::speaks_of_value)
        .then_some(whole.model.value);
    let phases = schema.phases.iter().map(|phase| &**phase).collect_vec();
    let mut observed = schema.start.observables(encoder);
    observed.extend(value);
    observed.extend(phases.iter().flat_map(|phase| phase.observables()));
    let largest = MAX_SHOWN_N.min(largest_replayed_n(encoder.algorithm));
    let asked = setting.n.filter(|n| *n <= largest);
    for n in asked
        .into_iter()
        .chain((2..=largest).chain([1]).filter(|_| asked.is_none()))
    {
        let mut probe = Probe::new(setting.solver(), Universe::exact(n as usize))?;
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
        for wishes in [vec![small], Vec::new()] {
            if probe.check(&wishes, Some(SHOWN_STEP_EFFORT))? == Answer::Sat {
                let mut decoder = probe.decoder(encoder)?;
                let run = decoder.run(&schema.start, sequent.obligation.is_initial(), &phases)?;
                let locked_value = value.map(|value| decoder.int(value, &[])).transpose()?;
                let replays = cancellable(setting.stop.poll(), || {
                    execute(encoder.algorithm, &run).is_ok()
                });
                return Ok((replays == Some(true)).then_some(FailedStep { run, locked_value }));
            }
        }
    }
    Ok(None)
}
