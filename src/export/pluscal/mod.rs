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
mod plan;
mod properties;
mod steps;
mod text;

use self::names::module_name;
use self::plan::Plan;
use self::steps::Page;
use super::Bounds;
use crate::driver::Refusal;
use crate::lang::{Algorithm, Property};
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
