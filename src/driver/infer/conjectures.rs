//! A set of candidates that shrinks to its largest inductive part (Houdini).

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::atom::Sample;
use super::clauses::Clauses;
use crate::driver::certificate::{Hint, Origin};
use crate::lang::{Algorithm, Int, check_hint};
use crate::logic::Census;

pub(in crate::driver) struct Conjectures<'a> {
    algorithm: &'a Algorithm,
    /// Whole formulas, each dropped when it fails.
    given: Vec<Hint>,
    clauses: Option<Clauses<'a>>,
    /// The name of the value that they speak of, if they do.
    value: Option<String>,
    parsed: FxHashMap<String, Option<Hint>>,
}

/// Inferred text takes the same way in as a user's. `None` if the checker refuses it.
pub(in crate::driver) fn parse(
    algorithm: &Algorithm,
    text: String,
    value: Option<&str>,
) -> Option<Hint> {
    let formula = check_hint(algorithm, &text, value);
    debug_assert!(formula.is_ok(), "{text}: {formula:?}");
    Some(Hint {
        formula: Arc::new(formula.ok()?),
        origin: Origin::Inferred(text),
    })
}

impl<'a> Conjectures<'a> {
    pub(super) fn new(
        algorithm: &'a Algorithm,
        given: Vec<Hint>,
        clauses: Option<Clauses<'a>>,
        value: Option<String>,
    ) -> Self {
        Self {
            algorithm,
            given,
            clauses,
            value,
            parsed: FxHashMap::default(),
        }
    }

    pub fn current(&mut self) -> Vec<Hint> {
        let texts = self.clauses.iter().flat_map(Clauses::current);
        let parsed = texts.filter_map(|text| {
            let parse = |text: &String| parse(self.algorithm, text.clone(), self.value.as_deref());
            self.parsed.entry(text).or_insert_with_key(parse).clone()
        });
        self.given.iter().cloned().chain(parsed).collect()
    }

    /// Gives way to a state that follows from the current candidates and breaks `failing`.
    pub fn weaken<'h>(
        &mut self,
        failing: impl Iterator<Item = &'h Hint>,
        state: &Census,
        value: Option<Int>,
    ) {
        for hint in failing {
            self.given
                .retain(|given| !Arc::ptr_eq(&given.formula, &hint.formula));
        }
        if let Some(clauses) = &mut self.clauses {
            clauses.admit(&Sample::new(self.algorithm, state.clone(), value));
        }
    }

    /// For when the solver cannot tell: drops the candidates that may count. False if there were none.
    pub fn simplify(&mut self) -> bool {
        let before = self.given.len();
        self.given.retain(|hint| hint.origin == Origin::ProofBlock);
        self.given.len() < before
    }
}
