//! The searches for one n, and the verdicts that they give.

use std::time::{Duration, Instant};

use fastrand::Rng;

use super::pan::{Search, Tools};
use super::trail;
use crate::driver::{
    Doubt, Engine, Finding, Progress, Refusal, Remark, Size, Verdict, Verification,
};
use crate::export::promela::{Milestone, Model, Subject};
use crate::lang::Property;
use crate::semantics::{execute, random_start, shrink};
use crate::smt::{SolverError, Stop, StopReason};

/// Adds a finding for each of the subject's properties.
pub(super) fn check(
    subject: Subject,
    timeout: Duration,
    stop: &Stop,
    progress: &(dyn Fn(Progress) + Sync),
    verification: &mut Verification,
) -> Result<(), Refusal> {
    let mut check = Check {
        subject,
        started: Instant::now(),
        timeout,
        stop: after(stop, timeout),
        progress,
        findings: Vec::new(),
        warnings: &mut verification.warnings,
        interleaved: None,
    };
    progress(Progress::Started(check.size()));
    check.all()?;
    let place = |finding: &Finding| {
        subject
            .properties
            .iter()
            .position(|&p| p == finding.property)
    };
    check.findings.sort_by_key(place);
    verification.findings.append(&mut check.findings);
    Ok(())
}

fn after(stop: &Stop, duration: Duration) -> Stop {
    let deadline = Instant::now().checked_add(duration);
    deadline.map_or_else(|| stop.child(), |deadline| stop.child_until(deadline))
}

struct Check<'a> {
    subject: Subject<'a>,
    started: Instant,
    timeout: Duration,
    stop: Stop,
    progress: &'a (dyn Fn(Progress) + Sync),
    findings: Vec<Finding>,
    warnings: &'a mut Vec<Remark>,
    /// The properties that the asynchronous model passed on to the other, and how far it got.
    interleaved: Option<(Vec<Property>, String)>,
}

/// Why the properties still open get no answer.
enum Halt {
    Refused(Refusal),
    Unknown(Doubt, String),
}

impl From<Refusal> for Halt {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<SolverError> for Halt {
    fn from(error: SolverError) -> Self {
        let doubt = match error {
            SolverError::Stopped(StopReason::TimedOut) => Doubt::TimedOut,
            SolverError::Stopped(_) => Doubt::Interrupted,
            SolverError::Broken(_) => Doubt::Fault,
        };
        Self::Unknown(doubt, error.to_string())
    }
}

impl Check<'_> {
    fn size(&self) -> Size {
        Size::Fixed(self.subject.instance.n as u64)
    }

    fn open(&self) -> Vec<Property> {
        let is_open = |property: &Property| {
            (self.findings.iter()).all(|finding| finding.property != *property)
        };
        (self.subject.properties.iter().copied().filter(is_open)).collect()
    }

    fn settle(&mut self, property: Property, verdict: Verdict) {
        let finding = Finding {
            size: self.size(),
            property,
            verdict,
            engine: Engine::Spin,
            elapsed: self.started.elapsed(),
            from_all: false,
            formula_size: 0,
        };
        (self.progress)(Progress::Found(&finding));
        self.findings.push(finding);
    }

    fn warn(&mut self, message: String) {
        let message = format!("n = {}: {message}", self.subject.instance.n);
        if self.warnings.iter().all(|other| other.message != message) {
            self.warnings.push(Remark::new(message));
        }
    }

    fn all(&mut self) -> Result<(), Refusal> {
        let outcome = Tools::find().map_err(Halt::from).and_then(|tools| {
            self.asynchronously(&tools)?;
            self.in_lockstep(&tools)
        });
        match outcome {
            Ok(()) => {}
            Err(Halt::Refused(refusal)) => return Err(refusal),
            Err(Halt::Unknown(doubt, reason)) => {
                for property in self.open() {
                    self.settle(property, Verdict::Unknown(doubt, Remark::new(&reason)));
                }
            }
        }
        Ok(())
    }

    /// Settles what the asynchronous model can. The rest is cheaper in lockstep.
    fn asynchronously(&mut self, tools: &Tools) -> Result<(), Halt> {
        let mut properties = self.open();
        properties.retain(|property| {
            let alone = self.subject.checking(std::slice::from_ref(property));
            alone.fits_asynchronous().is_ok()
        });
        if properties.is_empty() {
            return Ok(());
        }
        let model = self.subject.checking(&properties).asynchronous()?;
        let Some(obstacle) = self.by_induction(tools, &model, &properties)? else {
            return Ok(());
        };
        (self.progress)(Progress::Working("SPIN searches the interleavings"));
        match self.search_for_a_while(tools, &model, false)? {
            // It may not replay: a crash can hide an error that would have ended the run.
            Search::Failed(replay) => _ = self.replay(&model, &replay),
            Search::Complete(reached) if self.subject.bounds.phases.is_some() => {
                self.settle_unbroken(&model, &properties, &reached, "asynchronous");
            }
            Search::Complete(_) => {
                let note = format!("asynchronous for {}, as {obstacle}", model.extent());
                self.interleaved = Some((properties, note));
            }
            Search::CutShort(_) | Search::NotInductive(_) => {}
        }
        Ok(())
    }

    /// A search that leaves half of the remaining time to the next.
    fn search_for_a_while(
        &self,
        tools: &Tools,
        model: &Model,
        induction: bool,
    ) -> Result<Search, SolverError> {
        let share = self.timeout.saturating_sub(self.started.elapsed()) / 2;
        match tools.search(&model.text, induction, &after(&self.stop, share)) {
            Err(SolverError::Stopped(_)) if self.stop.reason().is_none() => {
                Ok(Search::CutShort("time".into()))
            }
            result => result,
        }
    }

    /// Settles all the properties, or tells what stood in the way.
    fn by_induction(
        &mut self,
        tools: &Tools,
        model: &Model,
        properties: &[Property],
    ) -> Result<Option<String>, Halt> {
        if !model.inductive {
            return Ok(Some("there are no hints that an induction can use".into()));
        }
        (self.progress)(Progress::Working("SPIN checks the induction step"));
        let reached = match self.search_for_a_while(tools, model, true)? {
            Search::Complete(reached) => reached,
            Search::NotInductive(assertion) => {
                return Ok(Some(format!("the induction fails on `{assertion}`")));
            }
            _ => return Ok(Some("the induction outgrew its time or memory".into())),
        };
        // It takes a longer search to tell a late decision from none at all.
        if (properties.iter()).any(|&property| unreached(property, &reached).is_some()) {
            return Ok(Some("the first phase decides nothing".into()));
        }
        let how = "any number of phases (asynchronous, by induction)";
        for &property in properties {
            self.settle(
                property,
                Verdict::Bounded(format!("{}, {how}", model.values)),
            );
        }
        Ok(None)
    }

    fn in_lockstep(&mut self, tools: &Tools) -> Result<(), Halt> {
        while let properties @ [_, ..] = &self.open()[..] {
            let model = self.subject.checking(properties).lockstep()?;
            (self.progress)(Progress::Working("SPIN searches in lockstep"));
            match tools.search(&model.text, false, &self.stop)? {
                Search::Complete(reached) => {
                    self.settle_unbroken(&model, properties, &reached, "lockstep");
                }
                Search::Failed(replay) if self.replay(&model, &replay) => {}
                Search::Failed(_) | Search::NotInductive(_) => {
                    let reason = "internal error: SPIN's trail does not replay in the interpreter";
                    return Err(Halt::Unknown(Doubt::Fault, reason.into()));
                }
                Search::CutShort(limit) => {
                    let reason = format!(
                        "SPIN's search was cut short by its limit of {limit}; \
                         try a smaller n, --values or --phases"
                    );
                    return Err(Halt::Unknown(Doubt::Inconclusive, reason));
                }
            }
        }
        Ok(())
    }

    /// Gives the verdicts of a complete search that found no failure.
    fn settle_unbroken(
        &mut self,
        model: &Model,
        properties: &[Property],
        reached: &[Milestone],
        style: &str,
    ) {
        let (algorithm, instance) = (self.subject.algorithm, self.subject.instance);
        let needs_values = !algorithm.initially.is_empty()
            && !reached.contains(&Milestone::Start)
            && random_start(algorithm, instance, &mut Rng::with_seed(0)).is_some();
        for &property in properties {
            if needs_values {
                let reason = format!(
                    "`assume initially` needs more than the {}; raise --values",
                    model.values
                );
                self.settle(
                    property,
                    Verdict::Unknown(Doubt::Inconclusive, Remark::new(reason)),
                );
                continue;
            }
            let bounds = match &self.interleaved {
                Some((checked, note)) if checked.contains(&property) => {
                    format!("{} ({style}; {note})", model.bounds())
                }
                _ => format!("{} ({style})", model.bounds()),
            };
            let lack = unreached(property, reached);
            let verdict = match lack.map(|lack| format!("{lack}, with {}", model.bounds())) {
                Some(lack) if model.phases.is_none() => Verdict::Vacuous(Remark::new(lack)),
                Some(lack) => {
                    self.warn(lack);
                    Verdict::Bounded(bounds)
                }
                None => Verdict::Bounded(bounds),
            };
            self.settle(property, verdict);
        }
    }

    /// Settles each open property that the interpreter sees the trail break.
    fn replay(&mut self, model: &Model, replay: &str) -> bool {
        let (algorithm, instance) = (self.subject.algorithm, self.subject.instance);
        let Some(run) = trail::run_of(algorithm, instance, model.none, replay) else {
            return false;
        };
        let Ok(execution) = execute(algorithm, &run) else {
            return false;
        };
        let mut broken = self.open();
        broken.retain(|&property| execution.violation(algorithm, property).is_some());
        for &property in &broken {
            let run = shrink(algorithm, run.clone(), property);
            self.settle(property, Verdict::Violated(Box::new(run)));
        }
        !broken.is_empty()
    }
}

/// What a search never came upon, though the property is empty without it.
fn unreached(property: Property, reached: &[Milestone]) -> Option<&'static str> {
    let (needed, lack) = match property {
        _ if !reached.contains(&Milestone::Phase) => return Some("the assumptions admit no run"),
        Property::Defined | Property::User(_) => return None,
        Property::Termination => (Milestone::GoodPhases, "no run has the good phases"),
        _ => (Milestone::Decision, "no `decide` ever runs"),
    };
    (!reached.contains(&needed)).then_some(lack)
}
