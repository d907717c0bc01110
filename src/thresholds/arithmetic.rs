//! Questions about n and the parameters alone, within the file's own conditions.

use super::condition::{Condition, Point, linear, number};
use super::task::Task;
use crate::lang::{Expr, Relation};
use crate::logic::{Encoder, N, Sizes, Universe};
use crate::smt::Answer;
use crate::tactics::{Halt, Probe};

pub(super) struct Arithmetic<'a> {
    encoder: Encoder<'a>,
    probe: Probe,
}

impl<'a> Arithmetic<'a> {
    pub fn new(task: Task<'a>) -> Result<Self, Halt> {
        let mut encoder = Encoder::new(task.algorithm, &task.request.params);
        let mut probe = Probe::new(task.solver(), Universe::of(1, Sizes::Weighted, None))?;
        let admissible = encoder.admissible();
        probe.assume(&encoder.terms, &[admissible])?;
        Ok(Self { encoder, probe })
    }

    pub fn is_possible(&mut self, formula: &Expr) -> Result<bool, Halt> {
        let first = self.encoder.terms.int(1);
        let start = self.encoder.stateless(first);
        let holds = self.encoder.holds(formula, start.moment());
        let holds = self.probe.literal(&self.encoder.terms, holds)?;
        match self.probe.check(&[holds], None)? {
            Answer::Unknown => Err(Halt::TooLarge),
            answer => Ok(answer == Answer::Sat),
        }
    }

    pub fn implies(&mut self, premise: &Expr, conclusion: &Expr) -> Result<bool, Halt> {
        let exception = Expr::all_of([premise.clone(), conclusion.clone().negated()]);
        Ok(!self.is_possible(&exception)?)
    }

    /// An equivalent condition in which no clause follows from the others.
    pub fn shortened(&mut self, mut condition: Condition) -> Result<Condition, Halt> {
        for position in (0..condition.clauses.len()).rev() {
            let rest = condition.without(position);
            if self.implies(&rest.formula(), &condition.formula())? {
                condition = rest;
            }
        }
        Ok(condition)
    }

    pub fn example(&mut self, formula: &Expr) -> Result<Option<Point>, Halt> {
        if !self.is_possible(formula)? {
            return Ok(None);
        }
        let (mut model, grounding) = (self.probe.model()?, &mut self.probe.grounding);
        let mut values = Vec::new();
        for &term in [N].iter().chain(&self.encoder.params) {
            let term = grounding.scalar(&self.encoder.terms, term, &[])?;
            values.push(model.value(&grounding.terms, term));
        }
        Ok(Point::of(values))
    }

    /// The least that this sum is within a region, unless that is `-reach` or less, or over `reach`.
    pub fn least(
        &mut self,
        region: &Expr,
        factors: &[i64],
        reach: i64,
    ) -> Result<Option<i64>, Halt> {
        let mut reaches = |bound| {
            let is_low = linear(factors, 0).compared(Relation::LessOrEqual, number(bound));
            self.is_possible(&Expr::all_of([region.clone(), is_low]))
        };
        let (mut beyond, mut reached) = (-reach, reach);
        if reaches(beyond)? || !reaches(reached)? {
            return Ok(None);
        }
        while beyond + 1 < reached {
            let middle = i64::midpoint(beyond, reached);
            match reaches(middle)? {
                true => reached = middle,
                false => beyond = middle,
            }
        }
        Ok(Some(reached))
    }
}
