//! One grounded query in a solver.

use itertools::Itertools;

use super::outcome::{Counterexample, Halt, Variant};
use super::walk::{Terrain, Walk};
use crate::budget::tactics::{MAX_WALKED_KINDS, VARIANTS};
use crate::kernel::{Conjunct, Model, Schema};
use crate::lang::Int;
use crate::logic::{
    Abandoned, Assignment, Decoder, Dialect, Encoder, Grounding, Node, Printer, TRUE, Term, Terms,
    Universe,
};
use crate::smt::{Answer, Logic, ModelValue, Session, Solver};

pub(crate) struct Probe {
    pub grounding: Grounding,
    pub session: Session,
    printer: Printer,
    asserted: Vec<Term>,
}

impl Probe {
    pub fn new(solver: Solver, universe: Universe) -> Result<Self, Halt> {
        Ok(Self {
            grounding: Grounding::for_models(universe, solver.stop.poll()),
            session: solver.session(Logic::QfLia)?,
            printer: Printer::new(Dialect::SmtLib),
            asserted: Vec::new(),
        })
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
        self.asserted.extend(all);
    }

    /// A literal for a grounded condition, to assume it by.
    pub fn symbol(&mut self, grounded: Term) -> String {
        match *self.grounding.terms.node(grounded) {
            Node::Not(inner) => format!("(not {})", self.symbol(inner)),
            _ => self.printer.symbol(&self.grounding.terms, grounded),
        }
    }

    /// The same for a closed term of `source`.
    pub fn literal(&mut self, source: &Terms, term: Term) -> Result<String, Halt> {
        let grounded = self.grounding.scalar(source, term, &[])?;
        self.assert(&[]);
        Ok(self.symbol(grounded))
    }

    /// Call before solving, for [`Self::counterexample`].
    pub fn observe_step(&mut self, model: &Model, schema: &Schema) -> Result<(), Halt> {
        let mut terms = vec![model.value];
        for state in [&schema.start, schema.end()] {
            terms.extend(state.observables(&model.encoder));
        }
        self.observe(&model.encoder.terms, &terms)
    }

    /// `reasons` are what it took for granted without asserting it.
    pub fn counterexample(
        &mut self,
        model: &Model,
        schema: &Schema,
        conjuncts: &[Conjunct],
        reasons: &[Term],
    ) -> Result<Counterexample, Halt> {
        let constraints = self.asserted.clone();
        let mut decoder = self.decoder(&model.encoder)?;
        let (constants, mut failing) = (decoder.model.clone(), Vec::new());
        for conjunct in conjuncts {
            if !decoder.holds(conjunct.term, &[])? {
                failing.push(*conjunct);
            }
        }
        let step = |decoder: &mut Decoder| {
            Ok::<_, Abandoned>(Variant {
                before: decoder.census(&schema.start)?,
                after: decoder.census(schema.end())?,
                value: decoder.int(model.value, &[])?,
            })
        };
        let Variant {
            before,
            after,
            value,
        } = step(&mut decoder)?;
        let mut variants = Vec::new();
        if let Some(first) = failing
            .first()
            .filter(|_| before.weights.len() <= MAX_WALKED_KINDS)
        {
            let mut ground = |terms: &[Term]| {
                let (source, mut found) = (&model.encoder.terms, Vec::new());
                for &term in terms {
                    for at in decoder.grounding.universe.tuples(source.scope(term)) {
                        found.extend(decoder.grounding.ground(source, term, &at)?);
                    }
                }
                Ok::<_, Abandoned>(found)
            };
            let start = schema
                .start
                .observables(&model.encoder)
                .into_iter()
                .chain([model.value]);
            let (mut terrain, fails) = (
                Terrain {
                    reasons: ground(reasons)?,
                    constraints,
                    start: start.map(|part| ground(&[part])).try_collect()?,
                    params: ground(&model.encoder.params)?,
                    observed: ground(&schema.end().observables(&model.encoder))?,
                },
                ground(&[first.term])?[0],
            );
            terrain.reasons.push(decoder.grounding.terms.not(fails));
            if let Some(mut walk) = Walk::new(decoder.grounding, &terrain, constants) {
                for _ in 0..VARIANTS {
                    decoder.model = walk.next_model();
                    variants.push(step(&mut decoder)?);
                }
            }
        }
        Ok(Counterexample {
            failing,
            before,
            after,
            value,
            variants,
        })
    }

    pub fn check(&mut self, assumptions: &[String], effort: Option<u32>) -> Result<Answer, Halt> {
        self.session.send(&self.printer.take());
        Ok(self.session.check(assumptions, effort)?)
    }

    pub fn model(&mut self) -> Result<Assignment, Halt> {
        read_model(
            &mut self.session,
            &mut self.printer,
            &self.grounding.terms,
            &[],
        )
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
