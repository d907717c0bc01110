//! A finished proof as stand-alone solver input.

use indexmap::IndexMap;
use itertools::Itertools;

use super::certificate::Claim;
use super::check::{Evidence, Halt, Method, instances};
use super::explain::{claim_of, halted};
use super::obligation::{Kind, Obligation, Role};
use super::race::{Finished, Job};
use super::verify::{proofs_at, sole_size};
use super::{Engine, ProofFile, Refusal, Request, Size, Verification};
use crate::encode::{Encoder, Grounding, Sizes, Style, Universe, quantified_script};
use crate::model::{Algorithm, Property};
use crate::solver::{Answer, Logic, Pool, Stop};
use crate::term::{Dialect, Printer, TRUE, Term};

/// Milliseconds for a solver to refute a file from a cold start.
const RECHECK_EFFORTS: [u32; 2] = [500, 5000];

/// Yices's language takes the exact encoding only. In SMT-LIB, a range of n is answered by a
/// proof for all n.
pub(crate) fn proof_files(
    algorithm: &Algorithm,
    request: &Request,
    dialect: Dialect,
    pool: &Pool,
    stop: &Stop,
) -> Result<Result<Vec<ProofFile>, Verification>, Refusal> {
    let engine = if dialect == Dialect::Yices {
        Engine::Exact
    } else {
        request.engine
    };
    let request = &Request {
        engine,
        ..request.clone()
    };
    let size = sole_size(algorithm, request, pool)?;
    let job = Job {
        algorithm,
        request,
        pool,
        stop,
        progress: &|_| {},
    };
    let Finished {
        mut encoder,
        proofs,
    } = match proofs_at(job, size)? {
        Ok(finished) => finished,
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
    let mut files = Vec::new();
    for (number, (query, (obligation, evidence, supports))) in steps.into_iter().enumerate() {
        let script = Script {
            job,
            size,
            dialect,
            query: &query,
            evidence,
        };
        let body = script.text(&mut encoder).map_err(|halt| Refusal {
            message: halted(&halt).1.message,
            span: None,
        })?;
        let claim = format!("{}.", claim(algorithm, obligation));
        let scope = match size {
            Size::Fixed(n) => format!("n = {n}"),
            Size::All => "every n".into(),
        };
        let text = format!(
            "; {}, {scope}: {claim}\n; That holds if this file is unsat.\n{body}",
            algorithm.name
        );
        files.push(ProofFile {
            name: format!("{:02}-{}", number + 1, name(obligation)),
            claim,
            supports,
            lemmas: evidence.lemmas.len(),
            text,
        });
    }
    Ok(Ok(files))
}

struct Script<'a> {
    job: Job<'a>,
    size: Size,
    dialect: Dialect,
    query: &'a [Term],
    evidence: &'a Evidence,
}

impl Script<'_> {
    fn text(&self, encoder: &mut Encoder) -> Result<String, Halt> {
        let setting = self.job.setting(self.size, self.job.stop);
        let lemmas = self
            .evidence
            .lemmas
            .iter()
            .map(|lemma| lemma.formula(&mut encoder.terms))
            .collect_vec();
        let Method::Quantified(style) = self.evidence.method else {
            return self.grounded(
                encoder,
                &lemmas,
                setting.n.expect("an exact proof is about one n") as usize,
            );
        };
        let mut script =
            |style| quantified_script(&mut encoder.terms, self.query, &lemmas, setting.n, style);
        let mut chosen = script(style);
        // A solver treats a file otherwise than a query in a session, so see that it still succeeds.
        let styles = [style, Style::Triggered, Style::Native, Style::Saturating]
            .into_iter()
            .unique()
            .collect_vec();
        for (effort, style) in RECHECK_EFFORTS.into_iter().cartesian_product(styles) {
            let mut session = self.job.pool.session(Logic::Uflia, 0, self.job.stop)?;
            session.send(&script(style));
            if session.check(&[], Some(effort))? == Answer::Unsat {
                chosen = script(style);
                break;
            }
        }
        Ok(format!("(set-logic UFLIA)\n{chosen}(check-sat)\n"))
    }

    fn grounded(&self, encoder: &Encoder, lemmas: &[Term], n: usize) -> Result<String, Halt> {
        let (source, mut printer) = (&encoder.terms, Printer::new(self.dialect));
        let sizes = if lemmas.is_empty() {
            Sizes::Exact
        } else {
            Sizes::Abstract
        };
        let mut grounding = Grounding::new(
            Universe {
                sizes,
                ..Universe::exact(n)
            },
            self.job.stop,
        );
        let facts: Vec<Term> = self
            .query
            .iter()
            .map(|fact| grounding.scalar(source, *fact, &[]))
            .try_collect()?;
        let mut true_of_sets = Vec::new();
        for (lemma, formula) in self.evidence.lemmas.iter().zip(lemmas) {
            for at in instances(&grounding, lemma) {
                true_of_sets.push(grounding.scalar(source, *formula, &at)?);
            }
        }
        let definitions = grounding.size_definitions();
        let sections = [
            (
                "Ranges and choices. Processes are numbered in the order in which they are told apart.",
                std::mem::take(&mut grounding.constraints),
            ),
            ("Sizes.", definitions),
            (
                "Instances of counting lemmas, each true of all finite sets.",
                true_of_sets,
            ),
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
