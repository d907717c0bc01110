//! What all parts of the module agree on.

use std::collections::BTreeSet;

use super::clauses::{self, Clause};
use super::expr::Scope;
use super::names::Names;
use super::steps::Step;
use super::text::Text;
use crate::driver::Refusal;
use crate::export::Bounds;
use crate::export::integers::Integers;
use crate::lang::{Algorithm, Expr, Property, Span};
use crate::semantics::Instance;

pub(super) struct Plan<'a> {
    pub algorithm: &'a Algorithm,
    pub instance: &'a Instance,
    pub properties: &'a [Property],
    pub names: Names,
    pub integers: Integers,
    pub clauses: Vec<Clause<'a>>,
    /// How many good phases the module follows.
    pub good_phases: usize,
    /// The rounds of which its formulas say `consistent`.
    pub consistent: BTreeSet<usize>,
    /// Some round can meet a `defined` error.
    pub may_be_undefined: bool,
}

impl<'a> Plan<'a> {
    pub fn new(
        algorithm: &'a Algorithm,
        instance: &'a Instance,
        properties: &'a [Property],
        bounds: &Bounds,
    ) -> Result<Self, Refusal> {
        let terminates = properties.contains(&Property::Termination);
        let good_phases = if terminates {
            &algorithm.good_phases[..]
        } else {
            &[]
        };
        let formulas: Vec<&Expr> = (algorithm.assumptions.iter())
            .chain(&algorithm.initially)
            .chain(good_phases.iter().map(|good| &good.formula))
            .chain(algorithm.properties.iter().map(|it| &it.formula))
            .collect();
        let mut initialisers = algorithm.vars.iter().map(|var| &var.init);
        if let Some(partial) = initialisers.find(|init| !init.is_total()) {
            return Err(Refusal {
                message: "PlusCal cannot express an initial value that may be undefined".into(),
                span: Some(partial.span),
            });
        }
        Ok(Self {
            algorithm,
            instance,
            properties,
            names: Names::new(algorithm),
            integers: Integers::analyse(algorithm, instance, bounds, &formulas)?,
            clauses: clauses::cut(algorithm, terminates),
            good_phases: good_phases.len(),
            consistent: formulas
                .iter()
                .flat_map(|it| it.consistent_rounds())
                .collect(),
            may_be_undefined: !algorithm.round_expressions().all(Expr::is_total),
        })
    }

    pub fn scope(&self) -> Scope<'_> {
        Scope::new(self.algorithm, &self.names)
    }

    /// A name to bind to each process in turn.
    pub fn each(&self) -> String {
        self.scope().fresh("p")
    }

    pub fn cite(&self, what: &str, span: Span) -> Step {
        Step::Comment(format!("{what}, line {}", self.algorithm.source.line(span)))
    }

    pub fn may_crash(&self) -> bool {
        self.algorithm.faults.crash.is_some()
    }

    pub fn may_lie(&self) -> bool {
        self.algorithm.faults.byzantine.is_some()
    }

    /// The running process is neither blocked, crashed nor Byzantine.
    pub fn is_active(&self) -> impl Iterator<Item = Text> {
        let conditions = [
            (self.algorithm.waits()).then(|| Text::atom("blocked[self]").not()),
            (self.may_crash()).then(|| Text::atom("crashed[self]").not()),
            (self.may_lie())
                .then(|| Text::atom("fault[self]").compare("#", &Text::atom("\"byzantine\""))),
        ];
        conditions.into_iter().flatten()
    }

    /// The inputs that `validity` speaks of.
    pub fn inputs(&self) -> &'static str {
        match self.may_lie() {
            true => "Honest(input, fault)",
            false => "Range(input)",
        }
    }

    pub fn reads_phase(&self) -> bool {
        !self.integers.phase.is_empty()
    }

    /// The greatest timestamp that keeps its number, if timestamps are renumbered.
    pub fn rank_floor(&self) -> Option<i64> {
        let ranking = self.integers.ranking.as_ref()?;
        self.reads_phase().then(|| ranking.floor.max(0))
    }

    /// No error of `defined` has ended the run; `None` if none can.
    pub fn running(&self) -> Option<&'static str> {
        self.may_be_undefined
            .then_some("TRUE \\notin Range(undefined)")
    }

    /// Awaits the instances of a clause whose heard-of sets are known by now.
    pub fn check(&self, clause: &Clause) -> [Step; 2] {
        let what = match clause.good_phase {
            Some(number) => format!("good phase {number}"),
            None => "assumption".into(),
        };
        let claim = clause.known_instances(self.scope());
        [
            self.cite(&what, clause.body.span),
            Step::Await(claim.awaited()),
        ]
    }

    /// The variables that keep the sets of `round` to the end of the phase, each with its set.
    pub fn kept_sets(&self, round: usize) -> Vec<(String, &'static str)> {
        let name = &self.names.rounds[round];
        let mut kept = Vec::new();
        if self.clauses.iter().any(|clause| clause.keeps(round)) {
            kept.push((format!("HO_{name}"), "heard"));
            if self.algorithm.corruptible {
                kept.push((format!("SHO_{name}"), "intact"));
            }
        }
        kept
    }

    pub fn kept_variables(&self) -> impl Iterator<Item = String> {
        let kept = (0..self.algorithm.rounds.len()).flat_map(|round| self.kept_sets(round));
        kept.map(|(variable, _)| variable)
    }
}
