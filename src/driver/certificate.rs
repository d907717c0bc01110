//! The hints that a proof is built from. None of them is trusted.

use std::sync::Arc;

use crate::lang::{Algorithm, Expr, Property};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Claim {
    Property(Property),
    NeverDecides,
}

#[derive(Clone, Debug)]
pub(super) struct Hint {
    pub formula: Arc<Expr>,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    ProofBlock,
    /// A `property` of the file.
    Property,
    /// With its text, which its spans refer to.
    Inferred(String),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Certificate {
    pub invariants: Vec<Hint>,
    /// `None` is `true`.
    pub lock: Option<Hint>,
    /// For each `later`, conjuncts.
    pub between: Vec<Vec<Hint>>,
    /// Where a value that is nobody's input cannot be. Local 0 is that value.
    pub absence: Vec<Hint>,
    /// Validity is to follow from unanimity; that takes two possible inputs.
    pub by_unanimity: bool,
}

impl Hint {
    pub fn new(formula: &Expr, origin: Origin) -> Self {
        Self {
            formula: Arc::new(formula.clone()),
            origin,
        }
    }
}

impl Certificate {
    /// The file's `proof` block.
    pub fn written(algorithm: &Algorithm) -> Self {
        let (hints, hint) = (&algorithm.hints, |formula| {
            Hint::new(formula, Origin::ProofBlock)
        });
        Self {
            invariants: hints.invariants.iter().map(hint).collect(),
            lock: hints.locked.as_ref().map(hint),
            between: hints
                .between
                .iter()
                .map(|formula| vec![hint(formula)])
                .collect(),
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.invariants.is_empty() && self.lock.is_none() && self.between.is_empty()
    }
}
