//! `proof.json`: the hints as text, and the steps of each lemma. Nothing in it is trusted.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::driver::{Portable, Product, claim_of, name_of, text_of};
use crate::job::Job;
use crate::kernel::{
    Derivation, Goal, Hint, Method, Obligation, Refutation, Role, Script, Sequent, Step,
};
use crate::lang::{Algorithm, check_hint, print};
use crate::logic::{Dialect, legend};
use crate::report::verdicts::set_params;
use crate::smt::SolverProgram;

pub(super) const PROOF: &str = "proof.json";
pub(super) const SOURCE: &str = "source.ho";
/// Such a file assumes what it shows, so it must say where the proof is.
const GRANTED_CUT: &str = "an invariant at the end of a phase, which is assumed here as the base \
    and step files prove it, on the way to this: ";

/// A number that stands for a hint or a lemma is its position in the list of them.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Proof {
    pub version: String,
    pub proved_with: String,
    pub is_for_yices: bool,
    pub algorithm: String,
    /// `None` is every n.
    pub n: Option<u64>,
    pub params: BTreeMap<String, String>,
    pub warnings: Vec<String>,
    /// What the hints call the value that they lock.
    value: String,
    pub hints: Vec<HintText>,
    pub theorems: Vec<Theorem>,
    pub lemmas: Vec<Lemma>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct HintText {
    role: Role,
    formula: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Theorem {
    pub property: String,
    pub hints: Vec<usize>,
    pub lemmas: Vec<usize>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Lemma {
    pub obligation: Obligation,
    given: Vec<usize>,
    goals: Vec<GoalNumber>,
    /// Each case of a cut is a number of rounds and a hint.
    cuts: Vec<(Vec<(usize, usize)>, Part)>,
    pub last: Part,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum GoalNumber {
    Own(usize),
    Hint(usize),
}

/// One refutation, and the file that spells it out.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Part {
    pub file: String,
    pub claim: String,
    #[serde(flatten)]
    pub refutation: Refutation,
}

impl Proof {
    pub fn new(
        job: &Job,
        found: &Product<Portable>,
        dialect: Dialect,
        solver: &SolverProgram,
    ) -> Self {
        let (algorithm, is_for_yices) = (&job.algorithm, dialect == Dialect::Yices);
        let (mut hints, mut files) = (IndexSet::new(), 0);
        let mut number = |hint: &Hint| hints.insert_full(hint.clone()).0;
        let theorems = found.result.theorems.iter();
        let theorems = theorems.map(|(property, hints, lemmas)| Theorem {
            property: algorithm.property_name(*property).to_owned(),
            hints: hints.iter().map(&mut number).collect(),
            lemmas: lemmas.clone(),
        });
        let theorems = theorems.collect();
        let lemmas = found.result.lemmas.iter().map(|(sequent, derivation)| {
            let obligation = sequent.obligation;
            let mut part = |lead: &str, refutation: &Refutation| {
                files += 1;
                let ending = if is_for_yices { "ys" } else { "smt2" };
                Part {
                    file: format!("{files:02}-{}.{ending}", name_of(obligation)),
                    claim: format!("{lead}{}.", claim_of(algorithm, obligation)),
                    refutation: refutation.clone(),
                }
            };
            let goals = sequent.goals.iter().map(|goal| match goal {
                Goal::Own(index) => GoalNumber::Own(*index),
                Goal::Hint(hint) => GoalNumber::Hint(number(hint)),
            });
            let goals = goals.collect();
            let cuts = derivation.cuts.iter().map(|(cut, refutation)| {
                let cases = cut.iter().map(|(rounds, hint)| (*rounds, number(hint)));
                let lead = match refutation.steps.contains(&Step::Invariant) {
                    true => GRANTED_CUT,
                    false => "a cut on the way to this: ",
                };
                (cases.collect(), part(lead, refutation))
            });
            Lemma {
                obligation,
                goals,
                cuts: cuts.collect(),
                given: sequent.given.iter().map(&mut number).collect(),
                last: part("", &derivation.last),
            }
        });
        let lemmas = lemmas.collect();
        let hints = hints.iter().map(|hint| HintText {
            role: hint.role,
            formula: text_of(algorithm, hint),
        });
        let params = set_params(algorithm, &job.request);
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            proved_with: format!("{} {}", solver.kind().name(), solver.version()),
            is_for_yices,
            algorithm: algorithm.name.clone(),
            n: found.result.n,
            params: (params.map(|(name, value)| (name.to_owned(), value.to_string()))).collect(),
            warnings: found.warnings.iter().map(|it| it.message.clone()).collect(),
            value: print::locked_name(algorithm),
            hints: hints.collect(),
            theorems,
            lemmas,
        }
    }

    /// On one line, as the names in its steps nest deeply.
    pub fn text(&self) -> String {
        serde_json::to_string(self).expect("every key is a string") + "\n"
    }

    /// The stand-alone file of one part.
    pub fn file_text(&self, part: &Part, script: &Script) -> String {
        let n = self.n.map_or("every n".to_owned(), |n| format!("n = {n}"));
        let params = self.params.iter();
        let params = params.map(|(name, value)| format!(", {name} = {value}"));
        let title = format!(
            "{}, {n}{}: {}",
            self.algorithm,
            params.format(""),
            part.claim
        );
        let head = format!(
            "; {}\n; That holds if this file is unsat.\n",
            one_line(&title)
        );
        if self.is_for_yices {
            return format!("{head}{}(check)\n", script.text(Dialect::Yices));
        }
        let roots = script.sections.iter().flat_map(|(_, terms)| terms);
        let legend = match script.method {
            Method::Counting => legend(&script.terms, &roots.copied().collect_vec()),
            Method::Exact | Method::Direct => String::new(),
        };
        let (logic, body) = (script.logic().name(), script.text(Dialect::SmtLib));
        format!("{head}(set-logic {logic})\n{legend}{body}(check-sat)\n")
    }

    /// These hints, as formulas about this algorithm.
    pub fn hints_at(&self, numbers: &[usize], algorithm: &Algorithm) -> Result<Vec<Hint>, String> {
        numbers.iter().map(|it| self.hint(*it, algorithm)).collect()
    }

    fn hint(&self, number: usize, algorithm: &Algorithm) -> Result<Hint, String> {
        let found = self.hints.get(number);
        let HintText { role, formula } = found.ok_or(format!("{PROOF} has no hint {number}"))?;
        let value = role.speaks_of_value().then_some(&*self.value);
        match check_hint(algorithm, formula, value) {
            Ok(formula) => Ok(Hint::new(*role, formula)),
            Err(error) => Err(format!(
                "its hint `{formula}` does not fit: {}",
                error.message
            )),
        }
    }

    /// What the kernel is to check for one lemma.
    pub fn unpack(
        &self,
        lemma: &Lemma,
        algorithm: &Algorithm,
    ) -> Result<(Sequent, Derivation), String> {
        let goals = lemma.goals.iter().map(|goal| match *goal {
            GoalNumber::Own(index) => Ok(Goal::Own(index)),
            GoalNumber::Hint(number) => self.hint(number, algorithm).map(Goal::Hint),
        });
        let sequent = Sequent {
            obligation: lemma.obligation,
            given: self.hints_at(&lemma.given, algorithm)?,
            goals: goals.try_collect()?,
        };
        let mut cuts = Vec::new();
        for (cases, part) in &lemma.cuts {
            let case = |&(rounds, number)| self.hint(number, algorithm).map(|hint| (rounds, hint));
            cuts.push((
                cases.iter().map(case).try_collect()?,
                part.refutation.clone(),
            ));
        }
        let last = lemma.last.refutation.clone();
        Ok((sequent, Derivation { cuts, last }))
    }
}

impl Lemma {
    /// In the order of the kernel's scripts.
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.cuts.iter().map(|(_, part)| part).chain([&self.last])
    }
}

impl Part {
    pub fn counting_lemmas(&self) -> usize {
        let steps = self.refutation.steps.iter();
        steps
            .filter(|it| matches!(it, Step::Count { .. } | Step::Pigeonhole(..)))
            .count()
    }
}

/// Text from a folder must neither end a comment nor steer a terminal.
pub(super) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
