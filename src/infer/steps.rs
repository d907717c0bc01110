//! Failed steps among a few kinds of process. One solver answers for all obligations and hints.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::runs::Region;
use crate::kernel::{Conjunct, Foreign, Goal, Hint, Model, Obligation, Schema};
use crate::logic::{N, Phase, Sizes, Term, Universe};
use crate::smt::{Answer, Solver};
use crate::tactics::{Counterexample, Halt, Numbers, Probe};

pub(super) enum Checked {
    /// No failed step was found, given these hints.
    Holds(Vec<Hint>),
    Fails(Box<Counterexample>),
}

/// What a step goes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Course {
    Of(Obligation),
    /// So many phases from the initial state, into the region.
    Run(Region, usize),
    /// The same in the smallest instance, where a solver can afford more phases.
    Vetting(Region, usize),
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

    /// It takes the `given` hints for granted, and of the `spare` ones only those that it needs.
    pub fn check(
        &mut self,
        course: Course,
        [given, spare]: [&[Hint]; 2],
        goal: &Goal,
        effort: u32,
    ) -> Result<Checked, Halt> {
        let Some(mut base) = self.denial(course, goal)? else {
            return Ok(Checked::Holds(given.to_vec()));
        };
        let hints = [given, spare].concat();
        let mut literals = Vec::new();
        for hint in &hints {
            literals.push(self.fact(course, hint)?.1);
        }
        let (granted, mut optional) = (&literals[..given.len()], literals[given.len()..].to_vec());
        base.extend(granted);
        let mut answer = self.probe.check(&base, Some(effort))?;
        if answer != Answer::Sat {
            optional.clear();
        } else if !optional.is_empty() {
            answer = (self.probe).check(&[&base[..], &optional].concat(), Some(effort))?;
        }
        let mut used = match answer {
            Answer::Sat => return self.failure(course, &hints, goal).map(Checked::Fails),
            Answer::Unsat => self.probe.core()?,
            Answer::Unknown => [&base[..], &optional].concat(),
        };
        optional.retain(|it| used.contains(it));
        if optional.len() > 1 {
            let Some(needed) = self.probe.necessary(&base, &optional, effort)? else {
                return self.failure(course, &hints, goal).map(Checked::Fails);
            };
            used = [base, needed].concat();
        }
        let hints = hints.into_iter().zip(literals);
        let used = hints.filter(|it| used.contains(&it.1)).map(|it| it.0);
        Ok(Checked::Holds(used.collect()))
    }

    /// The literals that say that the course is taken and the goal fails, if there is such a course.
    fn denial(&mut self, course: Course, goal: &Goal) -> Result<Option<Vec<Term>>, Halt> {
        let Self { model, probe, .. } = self;
        if let Entry::Vacant(entry) = self.schemas.entry(course) {
            let schema = match course {
                Course::Of(obligation) => model.schema(obligation),
                Course::Run(region, phases) | Course::Vetting(region, phases) => {
                    run_into(model, &mut self.run, region, phases)
                }
            };
            let Some(schema) = schema else {
                return Ok(None);
            };
            let premises = model.encoder.terms.and(schema.premises.iter().copied());
            let premises = probe.literal(&model.encoder.terms, premises)?;
            probe.observe_step(model, &schema)?;
            entry.insert((schema, premises));
        }
        let (schema, premises) = &self.schemas[&course];
        let (_, denial) = match self.denials.entry((course, goal.clone())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(entry) => {
                let parts = match goal {
                    Goal::Own(index) => vec![schema.goals[*index]],
                    Goal::Hint(hint) => model.conjuncts(hint, schema.end()),
                };
                let claims = parts.iter().map(|part| part.term).collect_vec();
                let terms = &mut model.encoder.terms;
                let all = terms.and(claims.iter().copied());
                let denial = terms.not(all);
                probe.observe(terms, &claims)?;
                let conjuncts = parts.iter().map(|part| Conjunct {
                    term: part.term,
                    span: part.span,
                    goal: 0,
                });
                entry.insert((conjuncts.collect(), probe.literal(terms, denial)?))
            }
        };
        Ok(Some(vec![*premises, *denial]))
    }

    /// The hint as a term and as a literal. Every obligation that assumes hints starts from the
    /// same arbitrary state.
    fn fact(&mut self, course: Course, hint: &Hint) -> Result<(Term, Term), Halt> {
        if !self.facts.contains_key(hint) {
            let holds = self.model.holds(hint, &self.schemas[&course].0.start);
            let literal = self.probe.literal(&self.model.encoder.terms, holds)?;
            self.facts.insert(hint.clone(), (holds, literal));
        }
        Ok(self.facts[hint])
    }

    /// From the last model.
    fn failure(
        &mut self,
        course: Course,
        hints: &[Hint],
        goal: &Goal,
    ) -> Result<Box<Counterexample>, Halt> {
        let (schema, conjuncts) = (
            &self.schemas[&course].0,
            &self.denials[&(course, goal.clone())].0,
        );
        let assumed = hints.iter().map(|hint| self.facts[hint].0);
        let reasons = schema.premises.iter().copied().chain(assumed).collect_vec();
        let example = (self.probe).counterexample(&self.model, schema, conjuncts, &reasons)?;
        Ok(Box::new(example))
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
