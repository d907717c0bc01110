//! The stages of a proof, one by one, for the benchmarks. Not part of the stable API.

use crate::driver::{self, DEFAULT_TIMEOUT, Engine, Request, Size, Verdict, stages};
use crate::lang::{self, Algorithm, Source};
use crate::smt::{Pool, SolverProgram, Stop};

/// An algorithm that has passed the checker.
pub struct Checked(Algorithm);

impl Checked {
    /// Parses and type-checks.
    pub fn parse(text: &str) -> Result<Self, String> {
        let loaded = lang::load(Source::new("input", text));
        loaded.map(Self).map_err(|rejection| rejection.to_string())
    }

    /// Builds the queries of a proof from the hints, and counts their terms.
    pub fn encode(&self) -> usize {
        stages::encode(&self.0)
    }

    /// Selects the lemmas for those queries, and counts them.
    pub fn select_lemmas(&self) -> Result<usize, String> {
        Ok(stages::select_lemmas(&self.0, &new_pool()?))
    }

    /// Infers hints, and counts them.
    pub fn infer(&self) -> Result<usize, String> {
        Ok(stages::infer(&self.0, &new_pool()?))
    }

    /// Proves the default properties for every n, or says what stood in the way.
    pub fn prove(&self, use_hints: bool) -> Result<(), String> {
        let request = Request {
            sizes: vec![Size::All],
            params: vec![None; self.0.params.len()],
            properties: self.0.default_properties(),
            engine: Engine::Auto,
            timeout: DEFAULT_TIMEOUT,
            phases: None,
            use_hints,
            seed: 0,
        };
        let verified = driver::verify(&self.0, &request, &new_pool()?, &Stop::new(), &|_| {});
        let findings = verified.map_err(|refusal| refusal.message)?.findings;
        match findings
            .iter()
            .find(|it| !matches!(it.verdict, Verdict::Proved(_)))
        {
            Some(open) => Err(format!(
                "{} is not proved",
                self.0.property_name(open.property)
            )),
            None => Ok(()),
        }
    }
}

/// Each stage starts its own solvers, as a user's run does.
fn new_pool() -> Result<Pool, String> {
    let choice = std::env::var("HEARDOF_SOLVER").ok();
    let program = SolverProgram::locate(choice.as_deref());
    program.map(Pool::new).map_err(|error| error.to_string())
}
