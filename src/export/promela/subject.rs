//! What a model is of, and whom it is for.

use crate::export::Bounds;
use crate::lang::{Algorithm, GoodPhase, Property};
use crate::semantics::Instance;

/// Whom a model's `printf`s are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Audience {
    People,
    Engine,
}

/// What a model is of.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub algorithm: &'a Algorithm,
    pub instance: &'a Instance,
    pub bounds: &'a Bounds,
    pub properties: &'a [Property],
    pub audience: Audience,
}

impl<'a> Subject<'a> {
    pub(super) fn for_people(
        algorithm: &'a Algorithm,
        instance: &'a Instance,
        bounds: &'a Bounds,
        properties: &'a [Property],
    ) -> Self {
        Self {
            algorithm,
            instance,
            bounds,
            properties,
            audience: Audience::People,
        }
    }

    pub fn checking(self, properties: &'a [Property]) -> Self {
        Self { properties, ..self }
    }

    /// Those that the model must follow: none, unless termination is checked.
    pub(super) fn good_phases(&self) -> &'a [GoodPhase] {
        match self.properties.contains(&Property::Termination) {
            true => &self.algorithm.good_phases,
            false => &[],
        }
    }
}
