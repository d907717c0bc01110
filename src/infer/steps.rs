//! Failed steps among a few kinds of process. One solver answers for all obligations and hints.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::runs::Region;
use crate::kernel::{Conjunct, Foreign, Goal, Hint, Model, Obligation, Schema};
use crate::logic::{N, Phase, Sizes, Term, Universe};
use crate::smt::{Answer, Solver};
use crate::tactics::{Counterexample, Halt, Numbers, Probe};

pub(super) enum Checked {
    /// With the hints that it took.
    Holds(Vec<Hint>),
    Fails(Box<Counterexample>),
    Unsettled,
}

/// What a step goes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Course {
    Of(Obligation),
    /// So many phases from the initial state, into the region.
    Run(Region, usize),
}

pub(super) struct Steps<'a> {
    model: Model<'a>,
    probe: Probe,
    /// The first phases of a run.
    run: Vec<Arc<Phase>>,
    /// With the literal for its premises.
    schemas: FxHashMap<Course, (Schema, Term)>,
    facts: FxHashMap<Hint, (Term, Term)>,
    denials: FxHashMap<(Course, Goal), (Vec<Conjunct>, Term)>,
}

impl<'a> Steps<'a> {
    /// For this n, or else for all up to `largest_n`.
    pub fn new(
        model: &Model<'a>,
        solver: Solver,
        kinds: usize,
        n: Option<u64>,
        (numbers, largest_n): (Numbers, usize),
    ) -> Result<Self, Halt> {
        let kinds = n.map_or(kinds, |n| kinds.min(n as usize));
        let (mut model, mut probe) = (
            model.clone(),
            Probe::among(
                numbers,
                solver,
                Universe::of(kinds, Sizes::Weighted, n),
                &model.encoder,
            )?,
        );
        let terms = &mut model.encoder.terms;
        let largest = terms.int(n.unwrap_or(largest_n as u64));
        let is_small = terms.at_most(N, largest);
        probe.assume(terms, &[is_small])?;
        Ok(Self {
            model,
            probe,
            run: Vec::new(),
            schemas: FxHashMap::default(),
            facts: FxHashMap::default(),
            denials: FxHashMap::default(),
        })
    }

    pub fn check(
        &mut self,
        course: Course,
        given: &[Hint],
        goal: &Goal,
        effort: u32,
    ) -> Result<Checked, Halt> {
        let Self {
            model,
            probe,
            run,
            schemas,
            facts,
            denials,
        } = self;
        if let Entry::Vacant(entry) = schemas.entry(course) {
            let schema = match course {
                Course::Of(obligation) => model.schema(obligation),
                Course::Run(region, phases) => run_into(model, run, region, phases),
            };
            let Some(schema) = schema else {
                return Ok(Checked::Unsettled);
            };
            let premises = model.encoder.terms.and(schema.premises.iter().copied());
            let premises = probe.literal(&model.encoder.terms, premises)?;
            probe.observe_step(model, &schema)?;
            entry.insert((schema, premises));
        }
        let (schema, premises) = &schemas[&course];
        let key = (course, goal.clone());
        if !denials.contains_key(&key) {
            let parts = match goal {
                Goal::Own(index) => vec![schema.goals[*index]],
                Goal::Hint(hint) => model.conjuncts(hint, schema.end()),
            };
            let all = model.encoder.terms.and(parts.iter().map(|part| part.term));
            let denial = model.encoder.terms.not(all);
            let conjuncts = parts.iter().map(|part| Conjunct {
                term: part.term,
                span: part.span,
                goal: 0,
            });
            probe.observe(
                &model.encoder.terms,
                &parts.iter().map(|part| part.term).collect::<Vec<_>>(),
            )?;
            denials.insert(
                key.clone(),
                (
                    conjuncts.collect(),
                    probe.literal(&model.encoder.terms, denial)?,
                ),
            );
        }
        // Every obligation that assumes hints starts from the same arbitrary state.
        for hint in given {
            if !facts.contains_key(hint) {
                let holds = model.holds(hint, &schema.start);
                facts.insert(
                    hint.clone(),
                    (holds, probe.literal(&model.encoder.terms, holds)?),
                );
            }
        }
        let literals = [premises, &denials[&key].1]
            .into_iter()
            .chain(given.iter().map(|hint| &facts[hint].1));
        Ok(
            match probe.check(&literals.cloned().collect::<Vec<_>>(), Some(effort))? {
                Answer::Sat => {
                    let conjuncts = &denials[&key].0;
                    let assumed = given.iter().map(|hint| facts[hint].0);
                    let reasons: Vec<Term> =
                        schema.premises.iter().copied().chain(assumed).collect();
                    Checked::Fails(Box::new(
                        probe.counterexample(model, schema, conjuncts, &reasons)?,
                    ))
                }
                Answer::Unknown => Checked::Unsettled,
                Answer::Unsat => {
                    let core = probe.core()?;
                    Checked::Holds(
                        given
                            .iter()
                            .filter(|hint| core.contains(&facts[hint].1))
                            .cloned()
                            .collect(),
                    )
                }
            },
        )
    }
}

/// `None` for a region that only good phases lead to.
fn run_into(
    model: &mut Model,
    run: &mut Vec<Arc<Phase>>,
    region: Region,
    phases: usize,
) -> Option<Schema> {
    let mut schema = match region {
        Region::Reachable | Region::Decided => model.at_first(),
        Region::Unanimous => model.schema(Obligation::UnanimousStart)?,
        Region::Foreign => model.schema(Obligation::ValidityBase(Foreign::NobodysInput))?,
        Region::After(_) => return None,
    };
    while run.len() < phases {
        let phase = model
            .encoder
            .phase(run.last().map_or(&schema.start, |last| &last.after));
        run.push(Arc::new(phase));
    }
    schema.phases = run[..phases].to_vec();
    schema
        .premises
        .extend(schema.phases.iter().map(|phase| phase.environment.assumed));
    if region == Region::Decided {
        let (terms, decision) = (&mut model.encoder.terms, &schema.end().decision);
        let is_value = terms.equal(decision.content, model.value);
        let has_decided = terms.and([decision.present, is_value]);
        schema.premises.push(terms.exists(0, has_decided));
    }
    Some(schema)
}
