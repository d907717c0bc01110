//! Hands a job to the prover or to SPIN.

use std::time::{Duration, Instant};

use super::failure::Failure;
use super::gate::gate;
use super::settings::Settings;
use crate::driver::{self, Engine, Progress, Refusal, Request, Verification};
use crate::lang::{Algorithm, Hints, Property};
use crate::report::verdicts::Summary;
use crate::smt::{Pool, SolverProgram, Stop};
use crate::spin;

/// The longest that SPIN waits for hints to be inferred.
const INFERENCE_PATIENCE: Duration = Duration::from_secs(20);

/// An algorithm, with settings that have been checked against it.
#[derive(Debug)]
pub(crate) struct Job {
    pub algorithm: Algorithm,
    pub settings: Settings,
    pub request: Request,
    /// From loading the algorithm.
    pub warnings: Vec<String>,
}

impl Job {
    pub fn new(algorithm: Algorithm, settings: Settings) -> Result<Self, Failure> {
        Ok(Self {
            request: settings.request(&algorithm)?,
            algorithm,
            settings,
            warnings: Vec::new(),
        })
    }

    pub fn pool(&self) -> Result<Pool, Failure> {
        Ok(Pool::new(SolverProgram::locate(
            self.settings.solver.as_deref(),
        )?))
    }

    pub fn refused(&self, refusal: Refusal) -> Failure {
        Failure::refused(&self.algorithm, refusal)
    }

    pub fn summary<'a>(
        &'a self,
        verification: &'a Verification,
        solver: Option<&'a SolverProgram>,
    ) -> Summary<'a> {
        Summary {
            algorithm: &self.algorithm,
            request: &self.request,
            verification,
            solver,
            early_warnings: &self.warnings,
        }
    }

    /// The verdicts, and the solver that they rest on.
    pub fn verify(
        &self,
        stop: &Stop,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<(Verification, Option<SolverProgram>), Failure> {
        let (verified, solver) = if self.request.engine == Engine::Spin {
            let algorithm = self.with_hints_for_spin(stop);
            let bounds = self.settings.bounds();
            (
                spin::verify(&algorithm, &self.request, bounds, stop, progress),
                None,
            )
        } else {
            let pool = self.pool()?;
            let verified = driver::verify(&self.algorithm, &self.request, &pool, stop, progress);
            (verified, Some(pool.program().clone()))
        };
        let mut verification = verified.map_err(|refusal| self.refused(refusal))?;
        gate(&self.algorithm, &self.request.params, &mut verification);
        Ok((verification, solver))
    }

    /// The asynchronous model is checked by induction, which needs a lock. If none is given and
    /// none can be inferred, SPIN searches from the initial states alone, and says so.
    pub fn with_hints_for_spin(&self, stop: &Stop) -> Algorithm {
        let mut algorithm = self.algorithm.clone();
        if !self.request.use_hints {
            algorithm.hints = Hints::default();
        }
        let finite = !self.request.sizes.contains(&driver::Size::All)
            && !self.request.params.contains(&None);
        let inferred =
            (finite && spin::wants_hints(&algorithm)).then(|| self.with_inferred_hints(stop));
        inferred.flatten().unwrap_or(algorithm)
    }

    fn with_inferred_hints(&self, stop: &Stop) -> Option<Algorithm> {
        let request = Request {
            properties: vec![Property::Agreement],
            engine: Engine::Auto,
            ..self.request.clone()
        };
        let stop = stop.child_until(Instant::now() + INFERENCE_PATIENCE.min(request.timeout / 4));
        let hints = driver::infer(&self.algorithm, &request, &self.pool().ok()?, &stop)
            .ok()?
            .ok()?
            .result;
        Some(Algorithm {
            hints,
            ..self.algorithm.clone()
        })
    }
}
