//! What all the work on one n has in common.

use super::request::Engine;
use crate::kernel::{Conjunct, Method, Model, Query};
use crate::lang::{Algorithm, Int, Span};
use crate::logic::{FALSE, Term};
use crate::search::Scope;
use crate::smt::{Pool, Solver, Stop};
use crate::tactics::{Outcome, Prospect, Tactics};

#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub pool: &'a Pool,
    pub stop: &'a Stop,
    pub engine: Engine,
    /// `None` is every n.
    pub n: Option<u64>,
    pub seed: u32,
}

impl<'a> Setting<'a> {
    pub fn solver(self) -> Solver<'a> {
        let Self {
            pool, stop, seed, ..
        } = self;
        Solver { pool, stop, seed }
    }

    pub fn until(self, stop: &'a Stop) -> Self {
        Self { stop, ..self }
    }

    pub fn scope(self, algorithm: &'a Algorithm, params: &'a [Option<Int>]) -> Scope<'a> {
        Scope {
            algorithm,
            params,
            n: self.n,
            solver: self.solver(),
        }
    }

    pub fn tactics(self) -> Tactics<'a> {
        let method = match self.engine {
            Engine::Counting => Some(Method::Counting),
            Engine::Exact => Some(Method::Exact),
            Engine::Direct => Some(Method::Direct),
            Engine::Auto | Engine::Spin => None,
        };
        let solver = self.solver();
        Tactics {
            solver,
            method,
            prospect: Prospect::Doubtful,
        }
    }

    /// Whether a short attempt shows that the facts hold for no admissible n and parameters.
    pub fn is_impossible(self, model: &Model, facts: Vec<Term>) -> bool {
        let never = Conjunct {
            term: FALSE,
            span: Span::default(),
            goal: 0,
        };
        let query = Query::new(model.clone(), model.at_first(), self.n, facts, vec![never]);
        matches!(self.tactics().settle(&query), Outcome::Holds(_))
    }
}
