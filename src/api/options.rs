//! What to verify, and how.

use std::time::Duration;

use itertools::Itertools;

use crate::driver;
use crate::job::Failure;
use crate::job::settings::{self, Assignment, Seconds, Settings, Sizes};
use crate::smt::Stop;

/// The flags of `heardof verify`, with the same defaults and limits.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) settings: Settings,
    /// What a config says, for whatever `settings` leaves open.
    config: Settings,
    sizes: Option<Vec<u64>>,
    cancel: Cancel,
}

/// Ends work from another thread. Its clones all stand for the same work.
#[derive(Clone, Debug, Default)]
pub struct Cancel(pub(crate) Stop);

impl Cancel {
    /// One that has not been cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Does what Ctrl-C does: the results so far are returned, and the rest is unknown.
    pub fn cancel(&self) {
        self.0.interrupt();
    }
}

/// How to reach a verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// A counting proof beside a search for a violating run, then an exact proof.
    #[default]
    Auto,
    /// One Boolean for each message: complete, for small n.
    Exact,
    /// Reasons about the sizes of sets: for any n, or all at once.
    Counting,
    /// Explores a finite model with SPIN: for small n.
    Spin,
    /// The published encoding, with no lemma and no symmetry: a baseline, for small n.
    Direct,
}

impl Options {
    /// The default properties, for every n and every value of the parameters.
    pub fn new() -> Self {
        Self::default()
    }

    /// These numbers of processes, such as `3..=14`, rather than all at once.
    pub fn sizes(mut self, sizes: impl IntoIterator<Item = u64>) -> Self {
        // One past the limit is enough to be refused.
        let most = settings::MAX_SIZES as usize + 1;
        self.sizes = Some(sizes.into_iter().take(most).collect());
        self
    }

    /// Fixes a parameter.
    pub fn set(mut self, param: &str, value: i64) -> Self {
        let (name, value) = (param.to_owned(), value.into());
        self.settings.params.push(Assignment { name, value });
        self
    }

    /// Adds a property to check. Once one is named, the default ones are not checked.
    pub fn property(mut self, name: &str) -> Self {
        self.settings.properties.push(name.to_owned());
        self
    }

    /// Chooses the engine.
    pub fn engine(mut self, engine: Engine) -> Self {
        self.settings.engine = Some(match engine {
            Engine::Auto => driver::Engine::Auto,
            Engine::Exact => driver::Engine::Exact,
            Engine::Counting => driver::Engine::Counting,
            Engine::Direct => driver::Engine::Direct,
            Engine::Spin => driver::Engine::Spin,
        });
        self
    }

    /// `z3`, `cvc5`, `yices`, or the path of one of them. `HEARDOF_SOLVER` is not consulted.
    pub fn solver(mut self, solver: &str) -> Self {
        self.settings.solver = Some(solver.to_owned());
        self
    }

    /// The time limit for each n.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.settings.timeout = Some(Seconds(timeout.min(settings::LONGEST_TIMEOUT)));
        self
    }

    /// The most phases in a violating run.
    pub fn phases(mut self, phases: usize) -> Self {
        self.settings.phases = Some(phases.min(settings::MAX_PHASES));
        self
    }

    /// Whether to use the file's `proof` block.
    pub fn hints(mut self, hints: bool) -> Self {
        self.settings.hints = Some(hints);
        self
    }

    /// The seed of the solver and of random runs.
    pub fn seed(mut self, seed: u32) -> Self {
        self.settings.seed = Some(seed);
        self
    }

    /// How many different inputs SPIN and the finite exports use.
    pub fn values(mut self, values: usize) -> Self {
        self.settings.values = Some(values);
        self
    }

    /// Lets another thread end the work.
    pub fn cancel_with(mut self, cancel: &Cancel) -> Self {
        self.cancel = cancel.clone();
        self
    }

    pub(super) fn of_config(config: Settings) -> Self {
        Self {
            config,
            ..Self::default()
        }
    }

    pub(super) fn stop(&self) -> &Stop {
        &self.cancel.0
    }

    pub(crate) fn settings(&self) -> Result<Settings, Failure> {
        if let Some(values) = self.settings.values {
            settings::values(&values.to_string())
                .map_err(|cause| Failure::usage(format!("`values`: {cause}")))?;
        }
        let sizes = (self.sizes.as_ref()).map(|sizes| sizes.iter().join(",").parse::<Sizes>());
        let given = Settings {
            sizes: sizes.transpose().map_err(Failure::usage)?,
            ..Settings::default()
        };
        Ok(given.over(self.settings.clone()).over(self.config.clone()))
    }
}
