//! The proof for all n: instances of axioms and counting lemmas are added until the query has no
//! model over uninterpreted processes. Each model shows which are worth adding.
//!
//! A lemma starts as a supposition: some new process is in every region of a family that is too
//! large not to meet. Once that leads to a contradiction, the lemma is stated for just the
//! regions that took part.

use std::collections::hash_map::Entry;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::probe::{Halt, read_model};
use super::refutation::Refutation;
use super::suggest::{Step, Suggester};
use crate::logic::{
    Args, Axiom, Dialect, Meaning, N, Node, PROCESSES, Printer, Region, Sort, TRUE, Term, Terms,
};
use crate::smt::{Answer, Session};

/// Milliseconds for one check.
const EFFORT: u32 = 10_000;
const MAX_TERMS: usize = 100_000;
/// The levels of definitions that are unfolded ahead of need, which saves trips to the solver.
const EAGER_LEVELS: u32 = 2;
/// A lemma about so few regions is not worth the checks that would trim it.
const FEW_REGIONS: usize = 2;

pub(super) struct Instance {
    pub universal: Term,
    pub process: Term,
    /// Its position among `Axiom::instances`.
    pub part: usize,
    pub reason: Term,
}

pub(super) struct Membership {
    pub region: Region,
    pub holds: Term,
    /// The share of the processes that the region lacked when it was supposed.
    deficit: i128,
    /// The assumption that makes it hold.
    switch: String,
}

pub(super) struct Supposition {
    witness: Term,
    n: i128,
    pub memberships: Vec<Membership>,
}

/// What the solver has been told.
pub(super) struct Knowledge {
    /// Any process: there is one, also in a case that names none.
    pub somebody: Term,
    /// For each term, how many steps of reasoning led to it.
    pub depths: FxHashMap<Term, u32>,
    pub unfolded: FxHashMap<Term, Term>,
    pub keys: FxHashMap<Term, Args>,
    pub instances: Vec<Instance>,
    /// Regions that were found to have no common member.
    pub disjoint: Vec<Vec<Region>>,
    pub lemmas: Vec<(Vec<Region>, Term)>,
    /// Oldest first.
    pub suppositions: Vec<Supposition>,
}

pub(super) struct Instantiator<'a> {
    terms: Terms,
    session: &'a mut Session,
    query: &'a [Term],
    printer: Printer,
    suggester: Suggester,
    knowledge: Knowledge,
    axioms: Vec<Term>,
    rounds: usize,
    /// No more can be done: a model agrees with every instance, or the solver gave up.
    is_stuck: bool,
}

impl Knowledge {
    fn of(somebody: Term) -> Self {
        Self {
            somebody,
            depths: [(somebody, 0)].into_iter().collect(),
            unfolded: FxHashMap::default(),
            keys: FxHashMap::default(),
            instances: Vec::new(),
            disjoint: Vec::new(),
            lemmas: Vec::new(),
            suppositions: Vec::new(),
        }
    }
}

impl<'a> Instantiator<'a> {
    pub fn new(mut terms: Terms, session: &'a mut Session, query: &'a [Term]) -> Self {
        session.send(PROCESSES);
        let printer = Printer::new(Dialect::SmtLib);
        let knowledge = Knowledge::of(terms.fresh("somebody", 0, Sort::Proc));
        let mut this = Self {
            terms,
            session,
            query,
            printer,
            suggester: Suggester::default(),
            knowledge,
            axioms: Vec::new(),
            rounds: 0,
            is_stuck: false,
        };
        query
            .iter()
            .for_each(|fact| this.assert(*fact, 0, EAGER_LEVELS));
        this
    }

    /// Whether the query is refuted before `rounds` models have been looked at in all.
    pub fn refute(&mut self, rounds: usize) -> Result<bool, Halt> {
        while self.rounds < rounds && self.size() < MAX_TERMS && !self.is_stuck {
            self.rounds += 1;
            let supposed = self
                .knowledge
                .suppositions
                .iter()
                .flat_map(|supposition| &supposition.memberships);
            let switches = supposed
                .map(|membership| membership.switch.clone())
                .collect_vec();
            match self.check(&switches)? {
                // Nothing was supposed, so all that the solver has besides the query is true.
                Answer::Unsat if switches.is_empty() => return Ok(true),
                Answer::Unsat => self.conclude()?,
                Answer::Unknown => self.is_stuck = true,
                Answer::Sat => {
                    let mut model = read_model(self.session, &mut self.printer, &self.terms, &[N])?;
                    let (depth, steps) = self.suggester.suggest(
                        &mut self.terms,
                        self.query,
                        &self.knowledge,
                        &mut model,
                    );
                    self.is_stuck = steps.is_empty();
                    steps.into_iter().for_each(|step| self.take(step, depth));
                }
            }
        }
        Ok(false)
    }

    /// Adds what it has stated to `earlier`, whose terms it must have started from.
    pub fn extend(self, earlier: &mut Refutation) {
        earlier.terms = self.terms;
        earlier.axioms.extend(self.axioms);
        earlier.lemmas.extend(
            self.knowledge
                .lemmas
                .into_iter()
                .map(|(_, statement)| statement),
        );
    }

    pub fn size(&self) -> usize {
        self.knowledge.depths.len()
    }

    fn check(&mut self, switches: &[String]) -> Result<Answer, Halt> {
        self.session.send(&self.printer.take());
        Ok(self.session.check(switches, Some(EFFORT))?)
    }

    /// After a contradiction, turns the newest supposition that took part into a lemma.
    fn conclude(&mut self) -> Result<(), Halt> {
        let mut core = self.session.unsat_assumptions()?;
        let mut is_needed = Vec::new();
        let position = loop {
            let takes_part = |supposition: &Supposition| {
                supposition
                    .memberships
                    .iter()
                    .any(|membership| core.contains(&membership.switch))
            };
            let Some(position) = self.knowledge.suppositions.iter().rposition(takes_part) else {
                self.knowledge.suppositions.clear();
                return Ok(());
            };
            // The fewer regions a lemma has, the more cases it settles.
            let own = self.knowledge.suppositions[position]
                .memberships
                .iter()
                .map(|membership| &membership.switch)
                .filter(|switch| core.contains(switch))
                .collect_vec();
            let Some(doubtful) = own
                .iter()
                .copied()
                .rfind(|switch| own.len() > FEW_REGIONS && !is_needed.contains(*switch))
                .cloned()
            else {
                break position;
            };
            let others = core
                .iter()
                .filter(|switch| **switch != doubtful)
                .cloned()
                .collect_vec();
            match self.check(&others)? {
                Answer::Unsat => core = self.session.unsat_assumptions()?,
                _ => is_needed.push(doubtful),
            }
        };
        let Supposition { n, memberships, .. } = &mut self.knowledge.suppositions[position];
        let taking_part = memberships
            .iter()
            .positions(|membership| core.contains(&membership.switch))
            .collect_vec();
        let regions = taking_part
            .iter()
            .map(|at| memberships[*at].region)
            .collect_vec();
        self.knowledge.disjoint.push(regions.clone());
        if taking_part
            .iter()
            .map(|at| memberships[*at].deficit)
            .sum::<i128>()
            >= *n
        {
            memberships.remove(taking_part[taking_part.len() - 1]);
            return Ok(());
        }
        // Taken off the list, so that its witness is named by one lemma only.
        let witness = self.knowledge.suppositions.remove(position).witness;
        let statement = Region::intersection(&mut self.terms, &regions, witness);
        self.take(
            Step::Count(regions, statement),
            self.knowledge.depths[&witness],
        );
        Ok(())
    }

    fn take(&mut self, step: Step, depth: u32) {
        let eager = EAGER_LEVELS;
        match step {
            Step::Unfold(application) => {
                self.unfold(application, self.knowledge.depths[&application], eager)
            }
            Step::Instantiate {
                universal,
                process,
                part,
            } => {
                let Axiom { statement, reason } =
                    Axiom::instances(&mut self.terms, universal, process)[part];
                let depths = &self.knowledge.depths;
                let depth = depth.max(depths[&universal]).max(depths[&process]);
                self.knowledge.instances.push(Instance {
                    universal,
                    process,
                    part,
                    reason,
                });
                self.axioms.push(statement);
                self.assert(statement, depth, eager);
            }
            Step::Count(regions, statement) => {
                self.assert(statement, depth, eager);
                // Sizes that cancel are not in the statement.
                for region in &regions {
                    self.meet(region.counted, depth, eager);
                }
                self.knowledge.lemmas.push((regions, statement));
            }
            Step::Suppose(regions, n) => {
                let witness = self.terms.fresh("member", 0, Sort::Proc);
                self.knowledge.depths.insert(witness, depth);
                let membership = |(region, deficit): (Region, i128)| {
                    let (holds, switch) = (
                        region.contains(&mut self.terms, witness),
                        self.terms.fresh("suppose", 0, Sort::Bool),
                    );
                    let guarded = self.terms.implies(switch, holds);
                    self.assert(guarded, depth, eager);
                    Membership {
                        region,
                        holds,
                        deficit,
                        switch: self.printer.symbol(&self.terms, switch),
                    }
                };
                let memberships = regions.into_iter().map(membership).collect();
                self.knowledge.suppositions.push(Supposition {
                    witness,
                    n,
                    memberships,
                });
            }
        }
    }

    fn unfold(&mut self, application: Term, depth: u32, eager: u32) {
        if !self.knowledge.unfolded.contains_key(&application)
            && let Some(Axiom { statement, reason }) =
                Axiom::unfolding(&mut self.terms, application)
        {
            self.knowledge.unfolded.insert(application, reason);
            self.axioms.push(statement);
            self.assert(statement, depth, eager);
        }
    }

    fn assert(&mut self, statement: Term, depth: u32, eager: u32) {
        if statement != TRUE {
            self.printer.assert(&self.terms, &[statement]);
        }
        self.meet(statement, depth, eager);
    }

    /// States the ranges and congruences of the new parts, and unfolds `eager` levels of definitions.
    fn meet(&mut self, whole: Term, depth: u32, eager: u32) {
        let mut pending = vec![whole];
        while let Some(term) = pending.pop() {
            let Entry::Vacant(entry) = self.knowledge.depths.entry(term) else {
                continue;
            };
            entry.insert(depth);
            pending.extend(self.terms.node(term).children());
            if let Node::Apply(..) = self.terms.node(term) {
                for axiom in [
                    Axiom::range(&mut self.terms, term),
                    Axiom::congruence(&mut self.terms, term),
                ]
                .into_iter()
                .flatten()
                {
                    self.axioms.push(axiom);
                    self.printer.assert(&self.terms, &[axiom]);
                    pending.push(axiom);
                }
                if let Meaning::Size(_) =
                    self.terms.function(self.terms.application(term).0).meaning
                {
                    self.knowledge
                        .keys
                        .insert(term, Axiom::keys(&mut self.terms, term));
                }
                if let Some(less) = eager.checked_sub(1) {
                    self.unfold(term, depth, less);
                }
            }
        }
    }
}
