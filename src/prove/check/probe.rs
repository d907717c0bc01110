//! One grounded query in a solver.

use crate::encode::{Abandoned, Decoder, Encoder, Grounding, Universe};
use crate::model::Int;
use crate::solver::{Answer, ModelValue, Session, SolverError, Stop, StopReason};
use crate::term::{Assignment, Dialect, Printer, TRUE, Term, Terms};

/// Why some work ended without an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::prove) enum Halt {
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

pub(in crate::prove) struct Probe<'s> {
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
        let constants = self.printer.constants().to_vec();
        let names: Vec<String> = constants
            .iter()
            .map(|constant| self.symbol(*constant))
            .collect();
        let values = self
            .session
            .values(&names)?
            .into_iter()
            .map(|value| match value {
                ModelValue::Bool(truth) => Int::from(truth),
                ModelValue::Int(number) => number,
            });
        Ok(constants.into_iter().zip(values).collect())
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
