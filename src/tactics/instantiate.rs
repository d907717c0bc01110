//! The proof for all n: instances of axioms and counting lemmas are added until the query has no
//! model over uninterpreted processes. Each model shows which are worth adding.
//!
//! A lemma starts as a supposition: some new process is in every region of a family that is too
//! large not to meet. Once that leads to a contradiction, the lemma is stated for just the
//! regions that took part.

use std::collections::hash_map::Entry;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use tracing::trace;

use super::extremes;
use super::knowledge::{Counting, Instance, Knowledge, Membership, Rule, Style, Supposition};
use super::names;
use super::outcome::Halt;
use super::probe::read_model;
use super::suggest::{Suggester, Suggestion, describe};
use crate::budget::tactics::{
    EAGER_LEVELS, EAGER_QUERY_LEVELS, FEW_REGIONS, INSTANCES_EFFORT, LEAST_WORK, MAX_TERMS,
    USUAL_WORK,
};
use crate::kernel::rules::{self, Axiom, Region};
use crate::kernel::{Method, Query, Refutation};
use crate::lang::Int;
use crate::logic::{
    Args, Dialect, Extreme, FALSE, Func, Meaning, N, Node, PROCESSES, Printer, Sort, TRUE, Term,
    Terms,
};
use crate::semantics::cancellable;
use crate::smt::{Answer, Logic, Session, Solver, Stop, StopReason};

pub(super) struct Instantiator {
    terms: Terms,
    session: Session,
    stop: Stop,
    query: Vec<Term>,
    /// The facts that are said at once of everybody who is named.
    plain: Vec<Term>,
    printer: Printer,
    suggester: Suggester,
    knowledge: Knowledge,
    /// The statement whose instance is being taken in.
    begetter: Option<Func>,
    /// By function: which extreme process it is worth saying of, if any.
    extremes: FxHashMap<Func, Option<Extreme>>,
    /// It grows with each model, by the model's size.
    work: usize,
    /// No more can be done: a model agrees with every instance, or the solver gave up.
    is_stuck: bool,
}

impl Instantiator {
    pub fn of(query: &Query, solver: Solver) -> Result<Self, Halt> {
        let terms = query.model.encoder.terms.clone();
        Self::new(
            terms,
            query.assertions(),
            (query.model.culprit, Style::Lavish),
            solver,
        )
    }

    pub fn new(
        terms: Terms,
        query: Vec<Term>,
        (somebody, style): (Term, Style),
        solver: Solver,
    ) -> Result<Self, Halt> {
        let mut this = Self {
            plain: plain_facts(&terms, &query),
            terms,
            session: solver.session(Logic::QfUflia)?,
            stop: solver.stop.clone(),
            query: query.clone(),
            printer: Printer::new(Dialect::SmtLib),
            suggester: Suggester::default(),
            knowledge: Knowledge::of(somebody, style),
            begetter: None,
            extremes: FxHashMap::default(),
            work: 0,
            is_stuck: false,
        };
        this.session.send(PROCESSES);
        if !query.contains(&FALSE) {
            query
                .iter()
                .for_each(|fact| this.assert(*fact, 0, EAGER_QUERY_LEVELS));
        }
        Ok(this)
    }

    /// A refutation of the query that this was made from, before so many models of a usual size have been seen in all.
    pub fn refute(&mut self, query: &Query, models: usize) -> Result<Option<Refutation>, Halt> {
        let is_refuted = self.query.contains(&FALSE) || self.instantiate(models)?;
        trace!(
            is_refuted,
            models = self.work / USUAL_WORK,
            terms = self.size(),
            "instantiated"
        );
        let original = &query.model.encoder.terms;
        let steps = is_refuted.then(|| names::steps(&self.terms, original, &self.knowledge));
        let method = Method::Counting;
        Ok(steps.flatten().map(|steps| Refutation { method, steps }))
    }

    fn instantiate(&mut self, models: usize) -> Result<bool, Halt> {
        while self.work < models * USUAL_WORK && self.size() < MAX_TERMS && !self.is_stuck {
            self.work += self.size() + LEAST_WORK;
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
                    let mut model =
                        read_model(&mut self.session, &mut self.printer, &self.terms, &[N])?;
                    let suggested = cancellable(self.stop.poll(), || {
                        (self.suggester).suggest(
                            &self.terms,
                            &self.query,
                            &self.knowledge,
                            &mut model,
                        )
                    });
                    let reason = self.stop.reason().unwrap_or(StopReason::Cancelled);
                    let (depth, steps) = suggested.ok_or(Halt::Stopped(reason))?;
                    self.is_stuck = steps.is_empty();
                    steps.into_iter().for_each(|step| self.take(step, depth));
                }
            }
        }
        Ok(false)
    }

    pub fn is_stuck(&self) -> bool {
        self.is_stuck
    }

    fn size(&self) -> usize {
        self.knowledge.depths.len()
    }

    fn check(&mut self, switches: &[String]) -> Result<Answer, Halt> {
        self.session.send(&self.printer.take());
        let effort = (self.size() > USUAL_WORK).then_some(INSTANCES_EFFORT);
        Ok(self.session.check(switches, effort)?)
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
        trace!("{} do not meet", describe(&self.terms, regions.iter()));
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
        let overlap = regions.len() - 1;
        self.count(regions, overlap, witness, self.knowledge.depths[&witness]);
        Ok(())
    }

    fn take(&mut self, step: Suggestion, depth: u32) {
        trace!(depth, "{}", step.describe(&self.terms));
        self.begetter = match step {
            Suggestion::Unfold(application) => self.knowledge.begetters.get(&application).copied(),
            Suggestion::Instantiate { universal, .. } => Some(self.terms.application(universal).0),
            _ => None,
        };
        match step {
            Suggestion::Unfold(application) => self.unfold(
                application,
                self.knowledge.depths[&application],
                EAGER_LEVELS,
            ),
            Suggestion::Instantiate {
                universal,
                process,
                part,
            } => {
                let depths = &self.knowledge.depths;
                let depth = depth.max(depths[&universal]).max(depths[&process]);
                self.instance(universal, process, part, depth);
            }
            Suggestion::Nominate(universal) => {
                for nominee in self
                    .knowledge
                    .nominees
                    .remove(&universal)
                    .unwrap_or_default()
                {
                    self.escort(universal, nominee, depth);
                }
                if let Some((_, statement)) = self.ranking(universal) {
                    self.knowledge.ranked.push(universal);
                    self.knowledge
                        .escorts
                        .entry(universal)
                        .or_default()
                        .push(statement);
                    self.assert(statement, depth, EAGER_LEVELS);
                }
            }
            Suggestion::Count(regions, overlap) => {
                let member = self.terms.fresh("member", 0, Sort::Proc);
                self.count(regions, overlap, member, depth);
            }
            Suggestion::Pigeonhole(regions, by) => self.pigeonhole(regions, by, depth),
            Suggestion::Suppose(regions, n) => self.suppose(regions, n, depth),
        }
    }

    fn suppose(&mut self, regions: Vec<(Region, i128)>, n: i128, depth: u32) {
        let family = regions.iter().map(|(region, _)| *region).collect_vec();
        let vacant = self.knowledge.supersede(&self.terms, &family);
        let witness = vacant.unwrap_or_else(|| self.terms.fresh("member", 0, Sort::Proc));
        self.knowledge.depths.entry(witness).or_insert(depth);
        let membership = |(region, deficit): (Region, i128)| {
            let (holds, switch) = (
                region.contains(&mut self.terms, witness),
                self.terms.fresh("suppose", 0, Sort::Bool),
            );
            let guarded = self.terms.implies(switch, holds);
            self.assert(guarded, depth, EAGER_LEVELS);
            Membership {
                region,
                holds,
                deficit,
                switch: self.printer.symbol(&self.terms, switch),
            }
        };
        let supposition = Supposition {
            witness,
            n,
            memberships: regions.into_iter().map(membership).collect(),
        };
        let suppositions = &mut self.knowledge.suppositions;
        let position = suppositions.partition_point(|it| it.witness < witness);
        suppositions.insert(position, supposition);
    }

    fn instance(&mut self, universal: Term, process: Term, part: usize, depth: u32) {
        let Axiom { statement, reason } =
            rules::instances(&mut self.terms, universal, process)[part];
        self.knowledge.instances.push(Instance {
            universal,
            process,
            part,
            reason,
        });
        self.assert(statement, depth, EAGER_LEVELS);
    }

    /// Says of one process or certificate what is said of all, and keeps it in every case that says that.
    fn escort(&mut self, universal: Term, one: Term, depth: u32) {
        self.knowledge
            .escorts
            .entry(universal)
            .or_default()
            .push(one);
        let func = self.terms.application(universal).0;
        let is_choice = matches!(self.terms.function(func).meaning, Meaning::Choice { .. });
        let parts = 1 + usize::from(is_choice && self.knowledge.monotone.contains(&func));
        (0..parts).for_each(|part| self.instance(universal, one, part, depth));
    }

    /// The rule about ranks, where the statement asks for one, or is closed and turns on who is first.
    fn ranking(&mut self, application: Term) -> Option<(Term, Term)> {
        let (func, args) = self.terms.application(application);
        let (is_closed, terms) = (args.is_empty(), &mut self.terms);
        let binds = terms.function(func).meaning.has_witness();
        let is_of_use = binds
            && terms.has_ranks()
            && (terms.rank_asked_for(application).is_some()
                || is_closed && singles_out_first(terms, application));
        is_of_use.then(|| rules::ranking(terms, application))?
    }

    /// For a choice there are two: one shows that it has an option, and one that none is better.
    fn extremes(&mut self, application: Term) -> Args {
        let func = self.terms.application(application).0;
        let likeliest = self.extremes.entry(func);
        let which = *likeliest.or_insert_with(|| extremes::likeliest(&mut self.terms, func));
        let (which, inhabited) = match (which, &self.terms.function(func).meaning) {
            (None, _) | (_, Meaning::Choice { beats: TRUE, .. }) => return Args::new(),
            (Some(which), Meaning::Choice { .. }) => (which, self.terms.options_exist(application)),
            (Some(which), _) => (which, None),
        };
        self.knowledge.monotone.insert(func);
        let owners = [application].into_iter().chain(inhabited);
        owners
            .filter_map(|it| self.terms.extreme(which, it))
            .collect()
    }

    fn count(&mut self, regions: Vec<Region>, overlap: usize, member: Term, depth: u32) {
        let statement = rules::counting(&mut self.terms, &regions, overlap, member);
        self.assert(statement, depth, EAGER_LEVELS);
        // Sizes that cancel are not in the statement.
        for region in &regions {
            self.meet(region.counted, depth, EAGER_LEVELS);
        }
        self.knowledge.lemmas.push(Counting {
            regions,
            rule: Rule::Overlap(overlap),
            members: smallvec![member],
            statement,
        });
    }

    fn pigeonhole(&mut self, regions: [Region; 2], by: Func, depth: u32) {
        let members = [(); 2].map(|()| self.terms.fresh("member", 0, Sort::Proc));
        let [from, mut into] = regions;
        into.complemented ^= true;
        if let Some(statement) = rules::pigeonhole(&mut self.terms, [from, into], by, members) {
            self.assert(statement, depth, EAGER_LEVELS);
            self.knowledge.lemmas.push(Counting {
                regions: regions.into(),
                rule: Rule::Pigeonhole(by),
                members: Args::from_slice(&members),
                statement,
            });
        }
    }

    fn unfold(&mut self, application: Term, depth: u32, eager: u32) {
        if !self.knowledge.unfolded.contains_key(&application)
            && let Some(Axiom { statement, reason }) =
                rules::unfolding(&mut self.terms, application)
        {
            self.knowledge.unfolded.insert(application, reason);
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
            self.knowledge
                .begetters
                .extend(self.begetter.map(|it| (term, it)));
            pending.extend(self.terms.node(term).children());
            if let Node::Apply(..) = self.terms.node(term) {
                for axiom in [
                    rules::range(&mut self.terms, term),
                    rules::congruence(&mut self.terms, term),
                ]
                .into_iter()
                .flatten()
                {
                    self.printer.assert(&self.terms, &[axiom]);
                    pending.push(axiom);
                }
                if let Meaning::Size(_) =
                    self.terms.function(self.terms.application(term).0).meaning
                {
                    self.knowledge
                        .keys
                        .insert(term, rules::keys(&mut self.terms, term));
                }
                // Each member of such a set has a rank in turn, which leads nowhere.
                if let Some(process) = self
                    .terms
                    .ranked(term)
                    .filter(|it| self.knowledge.depths.get(it).unwrap_or(&depth) == &0)
                {
                    let prefix = self.terms.ranked_up_to(process);
                    self.knowledge.escorts.insert(term, smallvec![prefix]);
                    // Most statements about ranks need no counting.
                    self.meet(prefix, depth + 1, eager);
                }
                let takes_rank = |it: &Term| self.terms.ranked(*it).is_some();
                let is_alias = self.terms.application(term).1.iter().any(takes_rank);
                for at in (0..self.plain.len()).filter(|_| !is_alias) {
                    let universal = self.plain[at];
                    if self
                        .terms
                        .function(self.terms.application(universal).0)
                        .binds
                        == self.terms.sort(term)
                    {
                        self.instance(universal, term, 0, depth);
                    }
                }
                let holder = self.ranking(term).map(|it| it.0);
                let mut nominees = Args::from_iter(holder);
                match self.terms.latest_for(term) {
                    Some(latest) if self.terms.sort(latest) == Sort::Cert => {
                        self.escort(term, latest, depth)
                    }
                    Some(greatest) => nominees.push(greatest),
                    None => nominees.extend(self.extremes(term)),
                }
                if !nominees.is_empty() {
                    self.knowledge.nominees.insert(term, nominees);
                }
                // A witness that the case does not need would only bring in more instances.
                let meaning = &self.terms.function(self.terms.application(term).0).meaning;
                if let (Meaning::Defined(_), Some(less)) = (meaning, eager.checked_sub(1)) {
                    self.unfold(term, depth, less);
                }
            }
        }
    }
}

/// The existentials that the query denies outright, and that speak only of free functions. Their
/// instances bring in nothing that calls for more.
fn plain_facts(terms: &Terms, query: &[Term]) -> Vec<Term> {
    let (mut found, mut pending) = (Vec::new(), query.to_vec());
    while let Some(fact) = pending.pop() {
        match *terms.node(fact) {
            Node::And(ref parts) => pending.extend(parts),
            Node::Not(denied) => {
                if let Node::Apply(func, args) = terms.node(denied)
                    && let Meaning::Exists(member) = terms.function(*func).meaning
                {
                    let mut open = terms.constants_in(member);
                    open.retain(|it| terms.scope(*it) > args.len());
                    let is_plain = |func| {
                        let function = terms.function(func);
                        matches!(function.meaning, Meaning::Free(_)) && function.sort != Sort::Proc
                    };
                    found.extend(
                        terms
                            .functions_in(&open)
                            .into_iter()
                            .all(is_plain)
                            .then_some(denied),
                    );
                }
            }
            _ => {}
        }
    }
    found
}

fn singles_out_first(terms: &Terms, statement: Term) -> bool {
    let functions = terms.functions_in(&[statement]).into_iter();
    let bodies = functions.flat_map(|it| terms.function(it).meaning.terms());
    let is_first = |rank, number| {
        terms.ranked(rank).is_some() && terms.literal(number).is_some_and(Int::is_one)
    };
    let mut parts = terms.parts(&bodies.collect_vec()).into_iter();
    parts.any(
        |part| matches!(*terms.node(part), Node::Equal(a, b) if is_first(a, b) || is_first(b, a)),
    )
}
