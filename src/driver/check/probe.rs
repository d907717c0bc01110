//! One grounded query in a solver.

use crate::lang::Int;
use crate::logic::{
    Abandoned, Assignment, Decoder, Dialect, Encoder, Grounding, Printer, TRUE, Term, Terms,
    Universe,
};
use crate::smt::{Answer, ModelValue, Session, SolverError, Stop, StopReason};

/// Why some work ended without an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::driver) enum Halt {
    Stopped(StopReason),
    Broken(String),
    TooLarge,
}

impl From<SolverError> for Halt {
    fn from(error: SolverError) -> Self {
        match error {
            SolverError::Stopped(reason) => Self::Stopped(reason),
            SolverError::Broken(message) => Self::Broken(message),
        }
    }
}

impl From<Abandoned> for Halt {
    fn from(_: Abandoned) -> Self {
        Self::TooLarge
    }
}

pub(in crate::driver) struct Probe<'s> {
    pub grounding: Grounding,
    pub session: &'s mut Session,
    printer: Printer,
}

impl<'s> Probe<'s> {
    pub fn new(session: &'s mut Session, universe: Universe, stop: &Stop) -> Self {
        Self {
            grounding: Grounding::new(universe, stop),
            session,
            printer: Printer::new(Dialect::SmtLib),
        }
    }

    /// Asserts closed terms of `source`, and returns them grounded.
    pub fn assume(&mut self, source: &Terms, facts: &[Term]) -> Result<Vec<Term>, Halt> {
        let grounded = facts
            .iter()
            .map(|fact| self.grounding.scalar(source, *fact, &[]));
        let grounded = grounded.collect::<Result<Vec<Term>, Abandoned>>()?;
        self.assert(&grounded);
        Ok(grounded)
    }

    /// Makes models say what these terms are, for all processes.
    pub fn observe(&mut self, source: &Terms, terms: &[Term]) -> Result<(), Halt> {
        for &term in terms {
            for at in self.grounding.universe.tuples(source.scope(term)) {
                self.grounding.ground(source, term, &at)?;
            }
        }
        self.assert(&[]);
        Ok(())
    }

    pub fn assert(&mut self, grounded: &[Term]) {
        let mut all = std::mem::take(&mut self.grounding.constraints);
        all.extend(grounded);
        all.retain(|term| *term != TRUE);
        self.printer.assert(&self.grounding.terms, &all);
    }

    /// A name for a grounded condition, to assume it by.
    pub fn symbol(&mut self, grounded: Term) -> String {
        self.printer.symbol(&self.grounding.terms, grounded)
    }

    pub fn check(&mut self, assumptions: &[String], effort: Option<u32>) -> Result<Answer, Halt> {
        self.session.send(&self.printer.take());
        Ok(self.session.check(assumptions, effort)?)
    }

    pub fn model(&mut self) -> Result<Assignment, Halt> {
        read_model(self.session, &mut self.printer, &self.grounding.terms, &[])
    }

    pub fn decoder<'d, 'a>(
        &'d mut self,
        encoder: &'d Encoder<'a>,
    ) -> Result<Decoder<'d, 'a>, Halt> {
        Ok(Decoder {
            model: self.model()?,
            encoder,
            grounding: &mut self.grounding,
        })
    }
}

/// The values of all that the printer has declared, and of `more`. Processes get numbers.
pub(super) fn read_model(
    session: &mut Session,
    printer: &mut Printer,
    terms: &Terms,
    more: &[Term],
) -> Result<Assignment, Halt> {
    let asked = [printer.constants(), more].concat();
    let texts: Vec<String> = asked
        .iter()
        .map(|term| printer.mention(terms, *term))
        .collect();
    let mut processes = indexmap::IndexSet::new();
    let values = session
        .values(&texts)?
        .into_iter()
        .map(|value| match value {
            ModelValue::Bool(truth) => Int::from(truth),
            ModelValue::Int(number) => number,
            ModelValue::Element(name) => processes.insert_full(name).0.into(),
        });
    Ok(asked.into_iter().zip(values).collect())
}
