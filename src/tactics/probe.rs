//! One grounded query in a solver.

use itertools::Itertools;

use super::bounded::Bounded;
use super::outcome::{Counterexample, Halt, Variant};
use super::walk::{Terrain, Walk};
use crate::budget::tactics::{
    MAX_NAMED_NUMBERS, MAX_SMALL_N, MAX_WALKED_KINDS, SPARE_SIZES, USUAL_SMALL_N, VARIANTS,
    WIDE_SMALL_N,
};
use crate::kernel::{Conjunct, Model, Query, Schema};
use crate::lang::{Algorithm, Base, ExprKind, FoldOp, Int, StmtKind};
use crate::logic::{
    Abandoned, Assignment, Decoder, Dialect, Encoder, Grounding, Node, Printer, TRUE, Term, Terms,
    Universe,
};
use crate::smt::{Answer, Logic, ModelValue, Session, Solver};

pub(crate) struct Probe {
    pub grounding: Grounding,
    engine: Engine,
    asserted: Vec<Term>,
    /// How many of those the engine has, and what its last check assumed.
    told: usize,
    assumed: Vec<Term>,
}

enum Engine {
    Smt(Box<Session>, Box<Printer>),
    Sat(Box<Bounded>),
}

/// The numbers among which a model is sought.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Numbers {
    /// With n up to this.
    Small(usize),
    All,
}

impl Probe {
    pub fn new(solver: Solver, universe: Universe) -> Result<Self, Halt> {
        let session = solver.session(Logic::QfLia)?;
        let engine = Engine::Smt(session.into(), Printer::new(Dialect::SmtLib).into());
        Ok(Self::with(
            Grounding::for_models(universe, solver.stop.poll()),
            engine,
        ))
    }

    pub fn among(
        numbers: Numbers,
        solver: Solver,
        universe: Universe,
        encoder: &Encoder,
    ) -> Result<Self, Halt> {
        let largest = match (numbers, universe.n) {
            (Numbers::Small(largest), None) => largest.max(universe.processes),
            (Numbers::Small(_), Some(n)) if n <= MAX_SMALL_N => n as usize,
            _ => return Self::new(solver, universe),
        };
        let mut grounding = Grounding::for_models(universe, solver.stop.poll());
        let mut bounded = Bounded::new(
            small_numbers(
                encoder.algorithm,
                largest.clamp(USUAL_SMALL_N, WIDE_SMALL_N),
            ),
            solver.stop.poll(),
        );
        let heaviest = largest + 1 - universe.processes;
        let mut sizes = vec![(grounding.n, universe.processes as i64..=largest as i64)];
        sizes.extend(
            grounding
                .weights
                .iter()
                .map(|it| (*it, 1..=heaviest as i64)),
        );
        for &param in &encoder.params {
            sizes.push((
                grounding.scalar(&encoder.terms, param, &[])?,
                -1..=largest as i64,
            ));
        }
        for (size, range) in sizes {
            if grounding.terms.literal(size).is_none() {
                bounded.declare(size, range.map(Int::from));
            }
        }
        Ok(Self::with(grounding, Engine::Sat(Box::new(bounded))))
    }

    fn with(grounding: Grounding, engine: Engine) -> Self {
        Self {
            grounding,
            engine,
            asserted: Vec::new(),
            told: 0,
            assumed: Vec::new(),
        }
    }

    /// Asserts closed terms of `source`, and returns them grounded.
    pub fn assume(&mut self, source: &Terms, facts: &[Term]) -> Result<Vec<Term>, Halt> {
        let grounded = facts
            .iter()
            .map(|fact| self.grounding.scalar(source, *fact, &[]));
        let grounded = grounded.collect::<Result<Vec<Term>, Abandoned>>()?;
        self.assert(&grounded);
        Ok(grounded)
    }

    /// Makes models say what these terms are, for all processes.
    pub fn observe(&mut self, source: &Terms, terms: &[Term]) -> Result<(), Halt> {
        for &term in terms {
            for at in self.grounding.universe.tuples(source.scope(term)) {
                self.grounding.ground(source, term, &at)?;
            }
        }
        self.assert(&[]);
        Ok(())
    }

    pub fn assert(&mut self, grounded: &[Term]) {
        let mut all = std::mem::take(&mut self.grounding.constraints);
        all.extend(grounded);
        all.retain(|term| *term != TRUE);
        self.asserted.extend(all);
    }

    /// A closed term of `source`, grounded so that a check can assume it.
    pub fn literal(&mut self, source: &Terms, term: Term) -> Result<Term, Halt> {
        let grounded = self.grounding.scalar(source, term, &[])?;
        self.assert(&[]);
        Ok(grounded)
    }

    /// Call before solving, for [`Self::counterexample`].
    pub fn observe_step(&mut self, model: &Model, schema: &Schema) -> Result<(), Halt> {
        let mut terms = vec![model.value];
        for state in [&schema.start, schema.end()] {
            terms.extend(state.observables(&model.encoder));
        }
        self.observe(&model.encoder.terms, &terms)
    }

    /// Call before solving, for [`Self::failed_step`].
    pub(super) fn observe_query(&mut self, query: &Query) -> Result<(), Halt> {
        self.observe_step(&query.model, &query.schema)?;
        let goals = query.conjuncts.iter().map(|it| it.term).collect_vec();
        self.observe(&query.model.encoder.terms, &goals)
    }

    /// From a model of the query.
    pub(super) fn failed_step(&mut self, query: &Query) -> Result<Box<Counterexample>, Halt> {
        let (model, schema) = (&query.model, &query.schema);
        let example = self.counterexample(model, schema, &query.conjuncts, &query.assertions())?;
        if example.failing.is_empty() {
            let message = "the solver gave a model that does not satisfy the query";
            return Err(Halt::Broken(message.into()));
        }
        Ok(Box::new(example))
    }

    /// `reasons` are what it took for granted without asserting it.
    pub fn counterexample(
        &mut self,
        model: &Model,
        schema: &Schema,
        conjuncts: &[Conjunct],
        reasons: &[Term],
    ) -> Result<Counterexample, Halt> {
        let constraints = self.asserted.clone();
        let mut decoder = self.decoder(&model.encoder)?;
        let (constants, mut failing) = (decoder.model.clone(), Vec::new());
        for conjunct in conjuncts {
            if !decoder.holds(conjunct.term, &[])? {
                failing.push(*conjunct);
            }
        }
        let step = |decoder: &mut Decoder| {
            Ok::<_, Abandoned>(Variant {
                before: decoder.census(&schema.start)?,
                after: decoder.census(schema.end())?,
                value: decoder.int(model.value, &[])?,
            })
        };
        let Variant {
            before,
            after,
            value,
        } = step(&mut decoder)?;
        let mut variants = Vec::new();
        if let Some(first) = failing
            .first()
            .filter(|_| before.weights.len() <= MAX_WALKED_KINDS)
        {
            let mut ground = |terms: &[Term]| {
                let (source, mut found) = (&model.encoder.terms, Vec::new());
                for &term in terms {
                    for at in decoder.grounding.universe.tuples(source.scope(term)) {
                        found.extend(decoder.grounding.ground(source, term, &at)?);
                    }
                }
                Ok::<_, Abandoned>(found)
            };
            let start = schema
                .start
                .observables(&model.encoder)
                .into_iter()
                .chain([model.value]);
            let (mut terrain, fails) = (
                Terrain {
                    reasons: ground(reasons)?,
                    constraints,
                    start: start.map(|part| ground(&[part])).try_collect()?,
                    params: ground(&model.encoder.params)?,
                    observed: ground(&schema.end().observables(&model.encoder))?,
                },
                ground(&[first.term])?[0],
            );
            terrain.reasons.push(decoder.grounding.terms.not(fails));
            if let Some(mut walk) = Walk::new(decoder.grounding, &terrain, constants) {
                for _ in 0..VARIANTS {
                    decoder.model = walk.next_model();
                    variants.push(step(&mut decoder)?);
                }
            }
        }
        let terms = &model.encoder.terms;
        let first = failing.first().map(|it| it.term);
        let read = terms.functions_in(&schema.premises.iter().copied().chain(first).collect_vec());
        let mut unread = (0..schema.start.vars.len()).collect_vec();
        unread
            .retain(|var| read.is_disjoint(&terms.functions_in(&schema.start.vars[*var].parts())));
        Ok(Counterexample {
            unread,
            failing,
            before,
            after,
            value,
            variants,
        })
    }

    /// Which of the grounded claims fail in the last model, or in others like it where all of
    /// `reasons` hold.
    pub(super) fn refuted(
        &mut self,
        encoder: &Encoder,
        reasons: &[Term],
        claims: &[Term],
    ) -> Result<Vec<Term>, Halt> {
        let first = self.model()?;
        let params = encoder.params.iter();
        let terrain = Terrain {
            reasons: reasons.to_vec(),
            constraints: self.asserted.clone(),
            start: Vec::new(),
            params: params
                .map(|it| self.grounding.scalar(&encoder.terms, *it, &[]))
                .try_collect()?,
            observed: claims.to_vec(),
        };
        let mut models = vec![first.clone()];
        if let Some(mut walk) = Walk::new(&self.grounding, &terrain, first) {
            models.extend((0..VARIANTS).map(|_| walk.next_model()));
        }
        let fails = |claim: &Term| {
            models
                .iter_mut()
                .any(|it| !it.holds(&self.grounding.terms, *claim))
        };
        Ok(claims.iter().copied().filter(fails).collect())
    }

    pub fn check(&mut self, assumed: &[Term], effort: Option<u32>) -> Result<Answer, Halt> {
        let (terms, news) = (&self.grounding.terms, &self.asserted[self.told..]);
        (self.told, self.assumed) = (self.asserted.len(), assumed.to_vec());
        match &mut self.engine {
            Engine::Smt(session, printer) => {
                printer.assert(terms, news);
                let symbols = assumed.iter().map(|it| symbol(printer, terms, *it));
                let symbols = symbols.collect_vec();
                session.send(&printer.take());
                Ok(session.check(&symbols, effort)?)
            }
            Engine::Sat(bounded) => {
                news.iter().try_for_each(|it| bounded.assert(terms, *it))?;
                Ok(bounded.check(terms, assumed, effort)?)
            }
        }
    }

    /// Some of the `optional` literals with which no model of `base` is found, or `None` if one turns
    /// up with all. Models are far cheaper than refutations, so it adds a literal against each model; the one
    /// that ends them is needed.
    pub fn necessary(
        &mut self,
        base: &[Term],
        optional: &[Term],
        effort: u32,
    ) -> Result<Option<Vec<Term>>, Halt> {
        let (mut needed, mut tried) = (Vec::new(), Vec::new());
        loop {
            let assumed = [base, &needed, &tried].concat();
            let is_all = needed.len() + tried.len() == optional.len();
            if !is_all && self.check(&assumed, Some(effort))? == Answer::Sat {
                let (mut model, terms) = (self.model()?, &self.grounding.terms);
                match optional.iter().find(|it| !model.holds(terms, **it)) {
                    Some(broken) => tried.push(*broken),
                    None => return Ok(None),
                }
                continue;
            }
            needed.extend(tried.pop());
            if std::mem::take(&mut tried).is_empty() {
                return Ok(Some(needed));
            }
        }
    }

    /// What the last check assumed, and needed for its refutation.
    pub fn core(&mut self) -> Result<Vec<Term>, Halt> {
        let (terms, mut core) = (&self.grounding.terms, self.assumed.clone());
        match &mut self.engine {
            Engine::Smt(session, printer) => {
                let used = session.unsat_assumptions()?;
                core.retain(|it| used.contains(&symbol(printer, terms, *it)));
            }
            Engine::Sat(bounded) => core.retain(|it| bounded.was_used(*it)),
        }
        Ok(core)
    }

    pub fn model(&mut self) -> Result<Assignment, Halt> {
        match &mut self.engine {
            Engine::Smt(session, printer) => {
                read_model(session, printer, &self.grounding.terms, &[])
            }
            Engine::Sat(bounded) => Ok(bounded.model()),
        }
    }

    pub fn decoder<'d, 'a>(
        &'d mut self,
        encoder: &'d Encoder<'a>,
    ) -> Result<Decoder<'d, 'a>, Halt> {
        Ok(Decoder {
            model: self.model()?,
            encoder,
            grounding: &mut self.grounding,
        })
    }
}

/// A few around zero, those next to the constants of the file, and sizes if a variable holds one.
fn small_numbers(algorithm: &Algorithm, largest_n: usize) -> Vec<Int> {
    let parts = algorithm.expressions().flat_map(|it| it.descendants());
    let named = parts.filter_map(|part| match &part.kind {
        ExprKind::Literal(value) => Some(value.clone()),
        ExprKind::Scale(factor, of)
            if matches!(of.kind, ExprKind::Param(_)) && *factor > Int::ZERO =>
        {
            Some(factor.clone())
        }
        ExprKind::Constant(index) => Some((*index).into()),
        _ => None,
    });
    let ends = algorithm
        .inputs
        .iter()
        .flat_map(|it| [it.0.clone(), it.1.clone()]);
    let assigned = algorithm
        .statements()
        .into_iter()
        .filter_map(|it| match &it.kind {
            StmtKind::Assign { value, .. } => Some(value),
            _ => None,
        });
    let numbers = assigned.chain(algorithm.vars.iter().map(|var| &var.init));
    let mut parts = numbers
        .filter(|it| it.ty.base == Base::Int)
        .flat_map(|it| it.descendants());
    let holds_size = parts.any(|part| match &part.kind {
        ExprKind::Fold(fold) => fold.op == FoldOp::Count,
        kind => matches!(kind, ExprKind::N | ExprKind::Param(_)),
    });
    let usual = -1..=largest_n as i64 - if holds_size { 0 } else { SPARE_SIZES };
    let named = named
        .chain(ends)
        .filter(|it| !i64::try_from(it).is_ok_and(|it| usual.contains(&it)));
    let near = named.unique().take(MAX_NAMED_NUMBERS);
    let near = near
        .flat_map(|it| [-1, 0, 1].map(|offset| &it + offset))
        .collect_vec();
    // Without a bound from the hints, a variable can be less than it ever is in a run.
    let below = algorithm
        .vars
        .iter()
        .filter_map(|var| match &var.init.kind {
            ExprKind::Literal(start) if *start == Int::NEG_ONE => Some(start - 1),
            _ => None,
        });
    let all = usual.map(Int::from).chain(near).chain(below);
    all.sorted().dedup().collect()
}

fn symbol(printer: &mut Printer, terms: &Terms, grounded: Term) -> String {
    match *terms.node(grounded) {
        Node::Not(inner) => format!("(not {})", printer.symbol(terms, inner)),
        _ => printer.symbol(terms, grounded),
    }
}

/// The values of all that the printer has declared, and of `more`. Processes get numbers.
pub(super) fn read_model(
    session: &mut Session,
    printer: &mut Printer,
    terms: &Terms,
    more: &[Term],
) -> Result<Assignment, Halt> {
    let asked = [printer.constants(), more].concat();
    let texts: Vec<String> = asked
        .iter()
        .map(|term| printer.mention(terms, *term))
        .collect();
    let mut processes = indexmap::IndexSet::new();
    let values = session
        .values(&texts)?
        .into_iter()
        .map(|value| match value {
            ModelValue::Bool(truth) => Int::from(truth),
            ModelValue::Int(number) => number,
            ModelValue::Element(name) => processes.insert_full(name).0.into(),
        });
    Ok(asked.into_iter().zip(values).collect())
}
