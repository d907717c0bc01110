//! The algorithm in PlusCal, with a configuration for TLC.
//!
//! Participants move one at a time in a fixed order. Rounds are communication-closed, so any
//! other order reaches the same states at the end of the round.

mod clauses;
mod declarations;
mod expr;
mod names;
mod network;
mod participant;
mod properties;
mod steps;
mod text;

use self::clauses::Clause;
use self::expr::Scope;
use self::names::{Names, module_name};
use self::steps::{Page, Step};
use super::Bounds;
use super::integers::Integers;
use crate::driver::Refusal;
use crate::lang::{Algorithm, Expr, Property, Span, Stmt};
use crate::semantics::Instance;

/// TLC wants the two texts side by side, as `{name}.tla` and `{name}.cfg`.
pub(crate) struct Module {
    pub name: String,
    pub tla: String,
    pub config: String,
}

/// `stem` is that of the file that the module goes to; without it the algorithm names the module.
pub(crate) fn module(
    algorithm: &Algorithm,
    instance: &Instance,
    properties: &[Property],
    bounds: &Bounds,
    stem: Option<&str>,
) -> Result<Module, Refusal> {
    let name = module_name(
        &stem
            .unwrap_or(&algorithm.name)
            .replace(['-', '.', ' '], "_"),
    );
    if let Some(stem) = stem.filter(|&stem| stem != name) {
        return Err(Refusal {
            message: format!(
                "a TLA+ module takes its file's name, and cannot be called `{stem}`: \
                 name the file {name}.tla"
            ),
            span: None,
        });
    }
    let plan = Plan::new(algorithm, instance, properties, bounds)?;
    let turns = (0..algorithm.rounds.len()).map(|round| participant::Turn::new(&plan, round));
    let turns: Vec<_> = turns.collect();
    let variables = declarations::variables(&plan, &turns);

    let mut page = Page::default();
    declarations::heading(&mut page, &plan, &name);
    declarations::definitions(&mut page, &plan);
    page.line(0, format!("(* --algorithm {name} {{"));
    declarations::declare(&mut page, &variables);
    page.process("Participant \\in procs", &participant::steps(&plan, turns));
    page.process("Network = 0", &network::steps(&plan));
    page.line(0, "} *)\n\\* BEGIN TRANSLATION\n\\* END TRANSLATION\n");
    properties::invariants(&mut page, &plan);
    properties::view(&mut page, &plan, &variables);
    page.line(0, "=".repeat(77));
    let config = properties::config(&plan);
    page.line(
        0,
        format!("The text of {name}.cfg:\n\n{}", config.trim_end()),
    );
    Ok(Module {
        name,
        tla: page.finish(),
        config,
    })
}

/// What all parts of the module agree on.
struct Plan<'a> {
    algorithm: &'a Algorithm,
    instance: &'a Instance,
    properties: &'a [Property],
    names: Names,
    integers: Integers,
    clauses: Vec<Clause<'a>>,
    /// How many good phases the module follows.
    good_phases: usize,
    /// Some round can meet a `defined` error.
    may_be_undefined: bool,
}

impl<'a> Plan<'a> {
    fn new(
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
            .chain(good_phases.iter().map(|good| &good.formula))
            .chain(algorithm.properties.iter().map(|it| &it.formula))
            .collect();
        let mut initialisers = algorithm.vars.iter().map(|var| &var.init);
        if let Some(partial) = initialisers.find(|init| expr::is_partial(init)) {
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
            may_be_undefined: round_expressions(algorithm).any(expr::is_partial),
        })
    }

    fn scope(&self) -> Scope<'_> {
        Scope::new(self.algorithm, &self.names)
    }

    /// A name to bind to each process in turn.
    fn each(&self) -> String {
        self.scope().fresh("p")
    }

    fn cite(&self, what: &str, span: Span) -> Step {
        Step::Comment(format!("{what}, line {}", self.algorithm.source.line(span)))
    }

    /// The variables that keep the sets of `round` to the end of the phase, each with its set.
    fn kept_sets(&self, round: usize) -> Vec<(String, &'static str)> {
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

    fn kept_variables(&self) -> impl Iterator<Item = String> {
        let kept = (0..self.algorithm.rounds.len()).flat_map(|round| self.kept_sets(round));
        kept.map(|(variable, _)| variable)
    }
}

/// All that the rounds evaluate.
fn round_expressions(algorithm: &Algorithm) -> impl Iterator<Item = &Expr> {
    let sends = algorithm.rounds.iter().flat_map(|round| &round.send);
    let sent = sends.flat_map(|send| {
        let fields = send.fields.iter().map(|field| &field.value);
        fields.chain(&send.target).chain(&send.when)
    });
    sent.chain(algorithm.statements().into_iter().filter_map(Stmt::expr))
}
