//! A finished proof as stand-alone solver input.

use indexmap::IndexMap;
use itertools::Itertools;

use super::certificate::Claim;
use super::check::{Evidence, Halt, Method, Refutation};
use super::explain::{claim_of, halted};
use super::obligation::{Kind, Obligation, Role};
use super::race::{Finished, Job};
use super::sizes::settings;
use super::verify::{proofs_at, sole_size};
use super::{Engine, Product, ProofFile, Refusal, Request, Size, Verification};
use crate::lang::{Algorithm, Property};
use crate::logic::{
    Dialect, Encoder, Grounding, PROCESSES, Printer, Sizes, TRUE, Term, Universe, legend,
};
use crate::smt::{Logic, Pool, Stop};

/// Yices's language takes the exact encoding only. In SMT-LIB, a range of n is answered by a
/// proof for all n.
pub(crate) fn proof_files(
    algorithm: &Algorithm,
    request: &Request,
    dialect: Dialect,
    pool: &Pool,
    stop: &Stop,
) -> Result<Result<Product<Vec<ProofFile>>, Verification>, Refusal> {
    let engine = if dialect == Dialect::Yices {
        Engine::Exact
    } else {
        request.engine
    };
    let request = &Request {
        engine,
        ..request.clone()
    };
    let size = sole_size(algorithm, request)?;
    let job = Job {
        algorithm,
        request,
        pool,
        stop,
        progress: &|_| {},
    };
    let (
        Finished {
            mut encoder,
            proofs,
        },
        warnings,
    ) = match proofs_at(job, size)? {
        Ok(Product { result, warnings }) => (result, warnings),
        Err(verification) => return Ok(Err(verification)),
    };
    let mut steps: IndexMap<Vec<Term>, (&Obligation, &Evidence, Vec<Property>)> = IndexMap::new();
    for (claim, proof) in &proofs {
        for (obligation, evidence) in &proof.steps {
            let step = steps.entry(obligation.query(&mut encoder)).or_insert((
                obligation,
                evidence,
                Vec::new(),
            ));
            if let Claim::Property(property) = claim {
                step.2.push(*property);
            }
        }
    }
    let scope = scope(algorithm, request, size);
    let mut files = Vec::new();
    for (number, (query, (obligation, evidence, supports))) in steps.into_iter().enumerate() {
        let script = Script {
            job,
            size,
            dialect,
            query: &query,
            evidence,
        };
        let (body, lemmas) = script.text(&encoder).map_err(|halt| Refusal {
            message: halted(&halt).1.message,
            span: None,
        })?;
        let claim = format!("{}.", claim(algorithm, obligation));
        let text = format!(
            "; {}, {scope}: {claim}\n; That holds if this file is unsat.\n{body}",
            algorithm.name
        );
        files.push(ProofFile {
            name: format!("{:02}-{}", number + 1, name(obligation)),
            claim,
            supports,
            lemmas,
            text,
        });
    }
    Ok(Ok(Product {
        result: files,
        warnings,
    }))
}

/// The n and the parameter values that a proof is about.
fn scope(algorithm: &Algorithm, request: &Request, size: Size) -> String {
    let n = match size {
        Size::Fixed(n) => format!("n = {n}"),
        Size::All => "every n".into(),
    };
    [n].into_iter()
        .chain(settings(algorithm, request))
        .join(", ")
}

struct Script<'a> {
    job: Job<'a>,
    size: Size,
    dialect: Dialect,
    query: &'a [Term],
    evidence: &'a Evidence,
}

impl Script<'_> {
    /// With the number of its lemmas.
    fn text(&self, encoder: &Encoder) -> Result<(String, usize), Halt> {
        match (&self.evidence.method, self.size) {
            (Method::Counting(refutation), _) => self.instantiated(refutation),
            (Method::Exact(Some(guide)), Size::Fixed(n)) => {
                Ok((self.grounded(guide, n)?, guide.lemmas.len()))
            }
            (Method::Exact(None), Size::Fixed(n)) => Ok((
                self.grounded(&Refutation::of(&encoder.terms, self.query), n)?,
                0,
            )),
            (Method::Exact(_), Size::All) => unreachable!("an exact proof is about one n"),
        }
    }

    fn instantiated(&self, refutation: &Refutation) -> Result<(String, usize), Halt> {
        let Job {
            pool,
            request,
            stop,
            ..
        } = self.job;
        let mut session = pool.session(Logic::QfUflia, request.seed, stop)?;
        let Refutation {
            terms,
            query,
            axioms,
            lemmas,
        } = &refutation.trimmed(&mut session)?;
        let mut text = format!(
            "(set-logic QF_UFLIA)\n{}{PROCESSES}\n",
            legend(terms, &[&query[..], axioms, lemmas].concat())
        );
        let mut printer = Printer::new(self.dialect);
        let sections = [
            ("The premises and the negated conclusion.", query),
            ("Instances of the meanings above.", axioms),
            (
                "Counting lemmas: k sets with more than j*n members in all have one in over j of them.",
                lemmas,
            ),
        ];
        for (title, facts) in sections.into_iter().filter(|(_, facts)| !facts.is_empty()) {
            printer.assert(terms, facts);
            text += &format!("; {title}\n{}", printer.take());
        }
        Ok((text + "(check-sat)\n", lemmas.len()))
    }

    fn grounded(&self, guide: &Refutation, n: u64) -> Result<String, Halt> {
        let mut printer = Printer::new(self.dialect);
        let universe = Universe::of(n as usize, Sizes::Abstract, Some(n));
        let mut grounding = Grounding::new(universe, self.job.stop);
        let spelt_out = |statements: &[Term]| -> Result<Vec<Term>, Halt> {
            statements
                .iter()
                .map(|statement| Ok(grounding.scalar(&guide.terms, *statement, &[])?))
                .collect()
        };
        let [lemmas, axioms, facts] = guide.lemmas_axioms_query().map(spelt_out);
        let (lemmas, axioms, facts) = (lemmas?, axioms?, facts?);
        let definitions = grounding.size_definitions();
        let sections = [
            (
                "Ranges and choices. Processes are numbered in the order in which they are told apart.",
                std::mem::take(&mut grounding.constraints),
            ),
            ("Sizes.", definitions),
            (
                "Witnesses, and instances of what counts and quantifiers mean.",
                axioms,
            ),
            ("Counting lemmas, each true of all finite sets.", lemmas),
            ("The premises, and last the negated conclusion.", facts),
        ];
        let (mut text, check) = match self.dialect {
            Dialect::SmtLib => ("(set-logic QF_LIA)\n".to_owned(), "(check-sat)\n"),
            Dialect::Yices => (String::new(), "(check)\n"),
        };
        for (title, mut terms) in sections {
            terms.retain(|term| *term != TRUE);
            printer.assert(&grounding.terms, &terms);
            if !terms.is_empty() {
                text += &format!("; {title}\n{}", printer.take());
            }
        }
        Ok(text + check)
    }
}

fn is_of_lock(obligation: &Obligation) -> bool {
    obligation.goals.iter().any(|goal| goal.role == Role::Lock)
}

fn claim(algorithm: &Algorithm, obligation: &Obligation) -> String {
    match (obligation.kind, is_of_lock(obligation)) {
        (Kind::FirstDecision, true) => "the first phase that decides v locks v".into(),
        (Kind::FirstDecision, false) => {
            "the first phase that decides v decides nothing else".into()
        }
        (Kind::Stability, true) => "once v is locked it stays locked".into(),
        (Kind::Stability, false) => "while v is locked, only v is decided".into(),
        (kind, _) => claim_of(algorithm, kind),
    }
}

fn name(obligation: &Obligation) -> &'static str {
    match (obligation.kind, is_of_lock(obligation)) {
        (Kind::Base, _) => "base",
        (Kind::Step, _) => "step",
        (Kind::BaseDefined | Kind::StepDefined | Kind::PropertiesDefined, _) => "defined",
        (Kind::PropertyBase(_), _) => "property-base",
        (Kind::PropertyStep(_), _) => "property-step",
        (Kind::ValidityBase, _) => "validity-base",
        (Kind::ValidityStep, _) => "validity-step",
        (Kind::UnanimousStart, _) => "unanimous-start",
        (Kind::FirstDecision, true) => "first-decision-locks",
        (Kind::FirstDecision, false) => "first-decision-agrees",
        (Kind::Stability, true) => "stability-locks",
        (Kind::Stability, false) => "stability-agrees",
        (Kind::GoodPhases(_), _) => "good-phases",
        (Kind::BetweenKept(_), _) => "between-kept",
        (Kind::Impossible | Kind::Silence, _) => "vacuity",
    }
}
