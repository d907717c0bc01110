//! What a counting proof leaves behind.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::probe::Halt;
use crate::logic::{Dialect, PROCESSES, Printer, Sort, Term, Terms};
use crate::smt::{Answer, Session};

/// True statements that contradict a query.
#[derive(Clone, Debug)]
pub(in crate::driver) struct Refutation {
    pub terms: Terms,
    pub query: Vec<Term>,
    pub axioms: Vec<Term>,
    pub lemmas: Vec<Term>,
}

impl Refutation {
    /// With no statement yet.
    pub fn of(terms: &Terms, query: &[Term]) -> Self {
        Self {
            terms: terms.clone(),
            query: query.to_vec(),
            axioms: Vec::new(),
            lemmas: Vec::new(),
        }
    }

    /// The order in which to spell it out: symmetry is broken on the first processes to be named,
    /// and that does most for the lemmas' witnesses.
    pub fn lemmas_axioms_query(&self) -> [&[Term]; 3] {
        [&self.lemmas, &self.axioms, &self.query]
    }

    /// With only the axioms and lemmas in an unsat core: most were dead ends. `session` is blank.
    pub fn trimmed(&self, session: &mut Session) -> Result<Self, Halt> {
        let (mut terms, mut printer) = (self.terms.clone(), Printer::new(Dialect::SmtLib));
        let mut switches = IndexMap::new();
        printer.assert(&terms, &self.query);
        for &statement in self.axioms.iter().chain(&self.lemmas) {
            let switch = terms.fresh("use", 0, Sort::Bool);
            let guarded = terms.implies(switch, statement);
            printer.assert(&terms, &[guarded]);
            switches.insert(printer.symbol(&terms, switch), statement);
        }
        session.send(PROCESSES);
        session.send(&printer.take());
        let names: Vec<String> = switches.keys().cloned().collect();
        if session.check(&names, None)? != Answer::Unsat {
            return Err(Halt::Broken(
                "the solver did not confirm a proof that it had found".into(),
            ));
        }
        let core = session.unsat_assumptions()?;
        let mut needed: FxHashSet<Term> = core.iter().map(|switch| switches[switch]).collect();
        let mut trimmed = self.clone();
        for statements in [&mut trimmed.axioms, &mut trimmed.lemmas] {
            statements.retain(|statement| needed.remove(statement));
        }
        Ok(trimmed)
    }
}
