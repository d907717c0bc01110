//! The walk that spells a term out.

use std::collections::HashMap;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use super::cases;
use super::handles::{Existential, Handles};
use super::universe::{Abandoned, Sizes, Tuple, Universe, extended};
use crate::logic::{Args, FALSE, Func, Meaning, Node, Sort, TRUE, Term, Terms};

/// Keeps the memory of one grounding to some hundred megabytes.
const MAX_STEPS: usize = 3_000_000;

/// One term, or for a process or a handle one truth value for each that it may be.
type Ground = Args;

pub(crate) struct Grounding {
    pub terms: Terms,
    pub universe: Universe,
    pub n: Term,
    /// How many processes each stands for.
    pub weights: Vec<Term>,
    /// What defines the constants introduced since it was last emptied.
    pub constraints: Vec<Term>,
    /// `None` if there are just as many handles as processes.
    pub(super) handles: Option<Handles>,
    known: FxHashMap<(Term, Tuple), Ground>,
    cells: HashMap<(Func, Tuple), Ground, FxBuildHasher>,
    /// The arguments and the result of each application that [`Self::by_keys`] has seen.
    keyed: FxHashMap<Func, Vec<(Vec<Ground>, Ground)>>,
    /// The processes below this have been told apart by symmetry breaking.
    distinguished: usize,
    steps: usize,
    is_stopped: Box<dyn Fn() -> bool + Send>,
}

impl Grounding {
    /// Every model is a real one, but those with many certificates are lost.
    pub fn for_models(universe: Universe, is_stopped: impl Fn() -> bool + Send + 'static) -> Self {
        Self {
            handles: None,
            ..Self::new(universe, is_stopped)
        }
    }

    /// No model is lost to a bound on certificates. See [`Self::saturate`].
    pub fn new(universe: Universe, is_stopped: impl Fn() -> bool + Send + 'static) -> Self {
        let mut terms = Terms::new();
        let one = terms.int(1);
        let mut weights = vec![one; universe.processes];
        let mut constraints = Vec::new();
        let n = match (universe.sizes, universe.n) {
            (Sizes::Exact, _) => terms.int(universe.processes),
            (_, Some(n)) => terms.int(n),
            (_, None) => terms.fresh("n", 0, Sort::Int),
        };
        if universe.sizes == Sizes::Weighted {
            weights.fill_with(|| terms.fresh("weight", 0, Sort::Int));
            constraints.extend(weights.iter().map(|weight| terms.at_most(one, *weight)));
            let total = terms.sum(weights.iter().copied());
            constraints.push(terms.equal(total, n));
        }
        Self {
            terms,
            universe,
            n,
            weights,
            constraints,
            handles: Some(Handles::default()),
            known: FxHashMap::default(),
            cells: HashMap::default(),
            keyed: FxHashMap::default(),
            distinguished: if universe.symmetric {
                0
            } else {
                universe.processes
            },
            steps: 0,
            is_stopped: Box::new(is_stopped),
        }
    }

    /// A Boolean or integer term of `source`, with `Var(i)` standing for process `at[i]`.
    pub fn scalar(&mut self, source: &Terms, term: Term, at: &[u8]) -> Result<Term, Abandoned> {
        Ok(self.ground(source, term, at)?[0])
    }

    pub fn ground(&mut self, source: &Terms, term: Term, at: &[u8]) -> Result<Ground, Abandoned> {
        let key = (term, Tuple::from_slice(&at[..source.scope(term)]));
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }
        self.spend(1)?;
        let node = source.node(term);
        if let Some(holds) = self.compare_ranks(source, node, at)? {
            self.known.insert(key, smallvec![holds]);
            return Ok(smallvec![holds]);
        }
        let result = match *node {
            Node::N => smallvec![self.n],
            Node::Var(position, _) => self.only(at[position].into()),
            Node::Apply(func, ref given) => {
                let args: Vec<Ground> = given
                    .iter()
                    .map(|arg| self.ground(source, *arg, at))
                    .try_collect()?;
                if self.loosely_ranked(source, term).is_some() {
                    self.are_alone(&args[0]);
                }
                if given.iter().all(|arg| source.sort(*arg).is_element()) {
                    self.apply(source, func, &args, &mut Tuple::new())?
                } else {
                    self.by_keys(source, func, args)
                }
            }
            Node::And(ref parts) => {
                let mut grounded = Args::new();
                for &part in parts {
                    grounded.push(self.scalar(source, part, at)?);
                    if grounded.last() == Some(&FALSE) {
                        break;
                    }
                }
                smallvec![self.terms.and(grounded)]
            }
            Node::Ite(test, then, otherwise) => match self.scalar(source, test, at)? {
                TRUE => self.ground(source, then, at)?,
                FALSE => self.ground(source, otherwise, at)?,
                test => {
                    let (then, otherwise) = (
                        self.ground(source, then, at)?,
                        self.ground(source, otherwise, at)?,
                    );
                    self.select(test, &then, &otherwise)
                }
            },
            Node::Equal(left, right) if source.sort(left) == Sort::Proc => {
                smallvec![self.same_process(source, [left, right], at)?]
            }
            _ => {
                let children = node.children().into_iter();
                let children = children
                    .map(|child| self.scalar(source, child, at))
                    .try_collect()?;
                smallvec![self.rebuild(node, children)]
            }
        };
        self.known.insert(key, result.clone());
        Ok(result)
    }

    /// A proof rests on no decision diagram: only the search for models takes them.
    fn rebuild(&mut self, node: &Node, children: Args) -> Term {
        if let (Node::AtMost(..), None) = (node, &self.handles) {
            let limit = self.universe.processes;
            let sides = [children[0], children[1]];
            if let Some(holds) = cases::at_most(&mut self.terms, sides, &self.weights, limit) {
                return holds;
            }
        }
        self.terms.rebuild(node, children)
    }

    fn spend(&mut self, steps: usize) -> Result<(), Abandoned> {
        let is_checkpoint = (self.steps + steps) / 4096 > self.steps / 4096;
        self.steps += steps;
        let is_over = self.steps.max(self.terms.len()) > MAX_STEPS;
        if is_over || is_checkpoint && (self.is_stopped)() {
            Err(Abandoned)
        } else {
            Ok(())
        }
    }

    fn only(&self, index: usize) -> Ground {
        (0..self.universe.processes.max(index + 1))
            .map(|other| self.terms.bool(other == index))
            .collect()
    }

    fn select(&mut self, test: Term, then: &Ground, otherwise: &Ground) -> Ground {
        let pairs = then.iter().zip(otherwise);
        pairs
            .map(|(then, otherwise)| self.terms.ite(test, *then, *otherwise))
            .collect()
    }

    fn same_process(
        &mut self,
        source: &Terms,
        sides: [Term; 2],
        at: &[u8],
    ) -> Result<Term, Abandoned> {
        let (left, right) = (
            self.ground(source, sides[0], at)?,
            self.ground(source, sides[1], at)?,
        );
        let both: Args = left
            .iter()
            .zip(&right)
            .map(|(left, right)| self.terms.and([*left, *right]))
            .collect();
        // A chosen process is the first of those alike. Any other may be any of them, so it
        // equals something only where it is alone.
        if self.universe.sizes == Sizes::Weighted && !sides.iter().all(|it| source.is_chosen(*it)) {
            self.are_alone(&both);
        }
        Ok(self.terms.or(both))
    }

    /// Each process whose condition holds stands only for itself.
    fn are_alone(&mut self, conditions: &Args) {
        let one = self.terms.int(1);
        for (&holds, &weight) in conditions.iter().zip(&self.weights) {
            let alone = self.terms.at_most(weight, one);
            self.constraints.push(self.terms.implies(holds, alone));
        }
    }

    /// A free function of numbers too: all that is known of it is that equal arguments give equal
    /// results.
    fn by_keys(&mut self, source: &Terms, func: Func, keys: Vec<Ground>) -> Ground {
        let function = source.function(func);
        let result = match function.sort {
            Sort::Proc => self.one_of(&function.name, self.universe.processes),
            sort => smallvec![self.terms.fresh(&function.name, 0, sort)],
        };
        let earlier = self.keyed.entry(func).or_default();
        for (others, other) in earlier.iter() {
            let mut alike = |left: &Ground, right: &Ground| {
                // Handles that were made later are missing from earlier keys.
                let pairs = left
                    .iter()
                    .zip_longest(right)
                    .map(|it| it.or(&FALSE, &FALSE));
                let same: Args = pairs.map(|it| self.terms.equal(*it.0, *it.1)).collect();
                self.terms.and(same)
            };
            let same: Args = keys
                .iter()
                .zip(others)
                .map(|it| alike(it.0, it.1))
                .collect();
            let equal = alike(&result, other);
            let same = self.terms.and(same);
            self.constraints.push(self.terms.implies(same, equal));
        }
        earlier.push((keys, result.clone()));
        result
    }

    /// Splits cases on each argument after those that `fixed` holds.
    fn apply(
        &mut self,
        source: &Terms,
        func: Func,
        args: &[Ground],
        fixed: &mut Tuple,
    ) -> Result<Ground, Abandoned> {
        let Some(next) = args.get(fixed.len()) else {
            return self.cell(source, func, fixed);
        };
        let mut cases: SmallVec<[(Term, Ground); 4]> = SmallVec::new();
        for (process, &is_it) in next
            .iter()
            .enumerate()
            .filter(|(_, is_it)| **is_it != FALSE)
        {
            fixed.push(process as u8);
            cases.push((is_it, self.apply(source, func, args, fixed)?));
            fixed.pop();
        }
        self.spend(cases.len() - 1)?;
        let (_, last) = cases.last().expect("a process term has some value");
        if cases.iter().all(|(_, result)| result == last) {
            return Ok(last.clone());
        }
        if source.function(func).sort == Sort::Int {
            let earlier = cases.iter().rev().skip(1);
            return Ok(earlier.fold(last.clone(), |rest, (is_it, result)| {
                self.select(*is_it, result, &rest)
            }));
        }
        // Handles that were made later are missing from earlier results.
        let width = cases.iter().map(|(_, result)| result.len()).max();
        let in_some_case = |position: usize| {
            let ways: Args = cases
                .iter()
                .filter_map(|(is_it, result)| {
                    Some(self.terms.and([*is_it, *result.get(position)?]))
                })
                .collect();
            self.terms.or(ways)
        };
        Ok((0..width.unwrap_or(0)).map(in_some_case).collect())
    }

    /// The function's value for particular processes.
    fn cell(&mut self, source: &Terms, func: Func, at: &Tuple) -> Result<Ground, Abandoned> {
        if let Some(known) = self.cells.get(&(func, at.clone())) {
            return Ok(known.clone());
        }
        let function = source.function(func);
        // A handle does not say which processes it was made for, so it may tell any apart.
        if function.domain.contains(&Sort::Cert) && self.handles.is_some() {
            self.distinguished = self.universe.processes;
        }
        let label = || {
            at.iter().fold(function.name.clone(), |label, process| {
                format!("{label}_p{}", usize::from(*process) + 1)
            })
        };
        let result = match function.meaning {
            Meaning::Free(_) if function.sort == Sort::Proc => {
                self.any_process(source, &label(), at)
            }
            // Only the steps of a proof name a choice of certificate, and they say what it is.
            Meaning::Free(_) | Meaning::Choice { .. } if function.sort == Sort::Cert => {
                match &mut self.handles {
                    Some(handles) => handles.fresh()?,
                    None => self.one_of(&label(), self.universe.processes),
                }
            }
            Meaning::Rank => smallvec![self.first_rank(at[0])],
            Meaning::Free(ref range) => {
                let constant = self.terms.fresh(&label(), 0, function.sort);
                if let Some((low, high)) = range {
                    let (low, high) = (self.terms.int(low.clone()), self.terms.int(high.clone()));
                    self.constraints
                        .push(self.terms.within(constant, low, high));
                }
                smallvec![constant]
            }
            Meaning::Defined(body) => self.ground(source, body, at)?,
            Meaning::Exists(member) => match &mut self.handles {
                Some(handles) if function.binds == Sort::Cert => {
                    let given = function
                        .domain
                        .iter()
                        .zip(at)
                        .filter(|(sort, _)| **sort == Sort::Cert);
                    let deepest = given
                        .map(|(_, handle)| handles.depths[usize::from(*handle)])
                        .max();
                    let (at, depth) = (at.clone(), deepest.unwrap_or(0) + 1);
                    let truth = self.terms.fresh(&label(), 0, Sort::Bool);
                    handles
                        .existentials
                        .insert(truth, Existential { member, at, depth });
                    smallvec![truth]
                }
                _ => {
                    let members = self.for_each(source, member, at)?;
                    smallvec![self.terms.or(members)]
                }
            },
            Meaning::Size(member) => {
                let members = self.for_each(source, member, at)?;
                smallvec![self.size(&label(), &members)]
            }
            Meaning::Choice { member, beats } => {
                let outcomes = self.any_process(source, &label(), at);
                self.justify(source, &outcomes, [member, beats], at)?;
                outcomes
            }
        };
        self.cells.insert((func, at.clone()), result.clone());
        Ok(result)
    }

    fn for_each(&mut self, source: &Terms, term: Term, at: &Tuple) -> Result<Args, Abandoned> {
        let everyone = 0..self.universe.processes as u8;
        everyone
            .map(|process| self.scalar(source, term, &extended(at, &[process])))
            .collect()
    }

    fn size(&mut self, label: &str, members: &Args) -> Term {
        if self.universe.sizes == Sizes::Abstract {
            let (size, zero) = (self.terms.fresh(label, 0, Sort::Int), self.terms.int(0));
            self.constraints.push(self.terms.within(size, zero, self.n));
            return size;
        }
        self.total_weight(members)
    }

    fn total_weight(&mut self, members: &Args) -> Term {
        let shares = members.iter().zip(&self.weights);
        let shares: Args = shares
            .map(|(member, weight)| self.terms.count_if(*member, *weight))
            .collect();
        self.terms.sum(shares)
    }

    /// Of the processes that nothing has told apart yet, it need only be the first.
    fn any_process(&mut self, source: &Terms, label: &str, at: &Tuple) -> Ground {
        if source.has_ranks() {
            self.distinguished = self.universe.processes;
        }
        let named = at.iter().map(|process| usize::from(*process) + 1).max();
        let options = (self.distinguished.max(named.unwrap_or(0)) + 1).min(self.universe.processes);
        self.distinguished = options;
        self.one_of(label, options)
    }

    /// Any one of the first so many.
    fn one_of(&mut self, label: &str, options: usize) -> Ground {
        let mut outcomes: Ground = match options {
            1 => smallvec![TRUE],
            _ => (1..=options)
                .map(|process| {
                    self.terms
                        .fresh(&format!("{label}_is_p{process}"), 0, Sort::Bool)
                })
                .collect(),
        };
        self.constraints
            .push(self.terms.or(outcomes.iter().copied()));
        for (position, &first) in outcomes.iter().enumerate() {
            for &second in &outcomes[position + 1..] {
                let both = self.terms.and([first, second]);
                self.constraints.push(self.terms.not(both));
            }
        }
        outcomes.resize(self.universe.processes, FALSE);
        outcomes
    }

    fn justify(
        &mut self,
        source: &Terms,
        outcomes: &Ground,
        [member, beats]: [Term; 2],
        at: &Tuple,
    ) -> Result<(), Abandoned> {
        let members = self.for_each(source, member, at)?;
        let inhabited = self.terms.or(members.iter().copied());
        for (winner, &taken) in outcomes
            .iter()
            .enumerate()
            .filter(|(_, taken)| **taken != FALSE)
        {
            let mut demands: Args = smallvec![self.terms.implies(inhabited, members[winner])];
            for (rival, &is_member) in members
                .iter()
                .enumerate()
                .filter(|(_, is_member)| **is_member != FALSE)
            {
                let wins =
                    self.scalar(source, beats, &extended(at, &[rival as u8, winner as u8]))?;
                demands.push(self.terms.implies(is_member, wins));
            }
            let demands = self.terms.and(demands);
            self.constraints.push(self.terms.implies(taken, demands));
        }

        Ok(())
    }
}
