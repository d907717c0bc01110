//! The replay of a refutation: from its steps to the text that a solver must find unsatisfiable.

use rustc_hash::{FxHashMap, FxHashSet};

use super::derivation::{Method, Name, Refutation, Rejection, Side, Step};
use super::query::Query;
use super::rules::{self, Region, SKOLEMS};
use crate::logic::{
    Args, Dialect, FALSE, Grounding, Meaning, Node, PROCESSES, Printer, Sizes, Sort, TRUE, Term,
    Terms, Universe,
};
use crate::smt::{Answer, Logic, Solver, Stop};

/// A counting lemma grows exponentially with its sides.
const MAX_SIDES: usize = 16;

/// The conclusions of some steps.
pub(crate) struct Statements {
    pub terms: Terms,
    /// One for each step.
    pub conclusions: Vec<Term>,
    /// The ranges and congruences of every application in the query and the conclusions.
    pub background: Vec<Term>,
}

pub(crate) struct Script {
    pub terms: Terms,
    pub method: Method,
    pub sections: Vec<(&'static str, Vec<Term>)>,
}

struct Replay<'q> {
    terms: Terms,
    /// The functions that a step may name.
    query: &'q Terms,
    members: FxHashMap<u32, Term>,
}

impl Query<'_> {
    pub fn statements(&self, steps: &[Step]) -> Result<Statements, Rejection> {
        let query = &self.model.encoder.terms;
        let (terms, members) = (query.clone(), FxHashMap::default());
        let mut replay = Replay {
            terms,
            query,
            members,
        };
        let conclusions = steps
            .iter()
            .map(|step| replay.conclusion(step, self.granted));
        let conclusions = conclusions.collect::<Result<Vec<Term>, _>>()?;
        let (mut terms, mut background, mut met) = (replay.terms, Vec::new(), FxHashSet::default());
        let mut pending = [self.assertions(), conclusions.clone()].concat();
        while let Some(term) = pending.pop() {
            if !met.insert(term) {
                continue;
            }
            pending.extend(terms.node(term).children());
            if let Node::Apply(..) = terms.node(term) {
                let known = background.len();
                background.extend(rules::range(&mut terms, term));
                background.extend(rules::congruence(&mut terms, term));
                pending.extend(&background[known..]);
            }
        }
        Ok(Statements {
            terms,
            conclusions,
            background,
        })
    }

    pub fn script(&self, refutation: &Refutation, stop: &Stop) -> Result<Script, Rejection> {
        let Refutation { method, steps } = refutation;
        if *method == Method::Direct && !steps.is_empty() {
            return Err(Rejection::Malformed("the direct method takes no steps"));
        }
        let Statements {
            terms,
            conclusions,
            mut background,
        } = self.statements(steps)?;
        let is_spelt_out = *method != Method::Counting && steps.is_empty();
        background.retain(|_| !is_spelt_out);
        let sections = vec![
            ("Counting lemmas, witnesses and instances.", conclusions),
            ("Ranges, and equal sizes for equal sets.", background),
            (
                "The premises, and last the negated goal.",
                self.assertions(),
            ),
        ];
        let script = Script {
            terms,
            method: *method,
            sections,
        };
        if *method == Method::Counting {
            return Ok(script);
        }
        let n = self.n.and_then(|n| u8::try_from(n).ok());
        let n = n.ok_or(Rejection::Malformed(
            "only a given, small n can be spelt out",
        ))?;
        let universe = Universe {
            sizes: if is_spelt_out {
                Sizes::Exact
            } else {
                Sizes::Abstract
            },
            symmetric: *method == Method::Exact,
            ..Universe::exact(n.into())
        };
        script.grounded(universe, stop)
    }
}

impl Replay<'_> {
    fn conclusion(&mut self, step: &Step, granted: Option<Term>) -> Result<Term, Rejection> {
        let conclusion = match step {
            Step::Unfold(name) => {
                let application = self.term(name)?;
                rules::unfolding(&mut self.terms, application).map(|axiom| axiom.statement)
            }
            Step::Instance { of, at, part } => {
                let (application, process) = (self.term(of)?, self.term(at)?);
                let instances = rules::instances(&mut self.terms, application, process);
                instances.get(*part).map(|axiom| axiom.statement)
            }
            Step::Invariant => granted,
            Step::Rank(name) => {
                let application = self.term(name)?;
                rules::ranking(&mut self.terms, application).map(|(_, statement)| statement)
            }
            Step::Count {
                sides,
                overlap,
                member,
            } => {
                let regions = sides.iter().map(|side| self.region(side));
                let regions = regions.collect::<Result<Vec<Region>, _>>()?;
                let witness = self.witness(*member)?;
                (*overlap < sides.len() && sides.len() <= MAX_SIDES)
                    .then(|| rules::counting(&mut self.terms, &regions, *overlap, witness))
            }
            Step::Pigeonhole([from, into], by, members) => {
                let regions = [self.region(from)?, self.region(into)?];
                let members = [self.witness(members[0])?, self.witness(members[1])?];
                let by = self.query.named(by);
                by.and_then(|by| rules::pigeonhole(&mut self.terms, regions, by, members))
            }
        };
        conclusion.ok_or(Rejection::Malformed("a rule does not fit its arguments"))
    }

    fn witness(&mut self, number: u32) -> Result<Term, Rejection> {
        let witness = self.terms.fresh("member", 0, Sort::Proc);
        match self.members.insert(number, witness) {
            Some(_) => Err(Rejection::Malformed("two lemmas have the same witness")),
            None => Ok(witness),
        }
    }

    fn region(&mut self, side: &Side) -> Result<Region, Rejection> {
        let counted = self.term(&side.set)?;
        let is_set = self.terms.sort(counted) == Sort::Proc
            || matches!(self.meaning(counted), Meaning::Size(_));
        let region = Region {
            counted,
            complemented: side.complemented,
        };
        let refusal = Rejection::Malformed("a side of a lemma is no set");
        is_set.then_some(region).ok_or(refusal)
    }

    fn term(&mut self, name: &Name) -> Result<Term, Rejection> {
        let term = match name {
            Name::Member(member) => self.members.get(member).copied(),
            Name::Skolem(which, existential) => {
                let existential = self.term(existential)?;
                (*which < SKOLEMS.len() && self.meaning(existential).has_witness())
                    .then(|| rules::skolem(&mut self.terms, *which, existential))
            }
            Name::Extreme { the, of } => self.term(of).map(|of| self.terms.extreme(*the, of))?,
            Name::Apply(function, args) => {
                let args = args.iter().map(|arg| self.term(arg));
                let args = args.collect::<Result<Args, _>>()?;
                let func = self.query.named(function);
                let sorts = || args.iter().map(|arg| self.terms.sort(*arg));
                func.filter(|func| sorts().eq(self.query.function(*func).domain.iter().copied()))
                    .map(|func| self.terms.apply(func, args))
            }
        };
        term.ok_or(Rejection::Malformed(
            "a step names something that the query lacks",
        ))
    }

    fn meaning(&self, application: Term) -> &Meaning {
        let func = self.terms.application(application).0;
        &self.terms.function(func).meaning
    }
}

impl Script {
    /// Symmetry is broken on the first processes to be named, which does most for the lemmas.
    fn grounded(mut self, universe: Universe, stop: &Stop) -> Result<Self, Rejection> {
        let mut grounding = Grounding::new(universe, stop.poll());
        for term in self.sections.iter_mut().flat_map(|(_, terms)| terms) {
            *term = grounding.scalar(&self.terms, *term, &[])?;
        }
        let facts = self.sections.iter().flat_map(|(_, terms)| terms);
        grounding.saturate(&self.terms, &facts.copied().collect::<Vec<_>>())?;
        let choices = ("Ranges and choices.", grounding.constraints);
        self.sections.insert(0, choices);
        self.terms = grounding.terms;
        Ok(self)
    }

    pub fn logic(&self) -> Logic {
        match self.method {
            Method::Counting => Logic::QfUflia,
            Method::Exact | Method::Direct => Logic::QfLia,
        }
    }

    /// The declarations and assertions.
    pub fn text(&self, dialect: Dialect) -> String {
        let mut text = match self.method {
            Method::Counting => format!("{PROCESSES}\n"),
            Method::Exact | Method::Direct => String::new(),
        };
        let mut printer = Printer::new(dialect);
        for (title, terms) in &self.sections {
            let terms: Vec<Term> = terms.iter().copied().filter(|it| *it != TRUE).collect();
            if !terms.is_empty() {
                printer.assert(&self.terms, &terms);
                text += &format!("; {title}\n{}", printer.take());
            }
        }
        text
    }

    /// Succeeds only if the script is unsatisfiable.
    pub fn refute(&self, solver: Solver) -> Result<(), Rejection> {
        if self
            .sections
            .iter()
            .any(|(_, terms)| terms.contains(&FALSE))
        {
            return Ok(());
        }
        let mut session = match self.method {
            Method::Direct => solver.single_query(self.logic())?,
            _ => solver.session(self.logic())?,
        };
        session.send(&self.text(Dialect::SmtLib));
        match session.check(&[], None)? {
            Answer::Unsat => Ok(()),
            Answer::Sat => Err(Rejection::Satisfiable),
            Answer::Unknown => Err(Rejection::Unsettled),
        }
    }
}
