//! The part of a model that matters: one case of a proof by cases.

use dashu_int::ops::DivEuclid;
use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::ports::Ports;
use crate::budget::tactics::MAX_UNFOLDED_WEIGHT;
use crate::kernel::rules::Region;
use crate::lang::Int;
use crate::logic::{Func, Meaning, Node, Sort, Term, Terms};
use crate::semantics::checkpoint;

/// Processes as the model numbers them.
pub(super) type Processes = SmallVec<[u32; 4]>;

/// A function and its arguments.
pub(super) type Cell = (Func, Processes);

pub(super) type Elements = IndexMap<u32, Element, FxBuildHasher>;

#[derive(Default)]
pub(super) struct Case {
    pub n: Int,
    pub values: FxHashMap<Cell, Int>,
    /// Its processes.
    pub elements: Elements,
    /// Its handles on certificates.
    pub handles: Elements,
    /// The applications that say something of every process.
    pub universals: IndexMap<Cell, Term, FxBuildHasher>,
    /// The regions that must be as large as the model says.
    pub regions: IndexMap<(Cell, bool), Region, FxBuildHasher>,
}

pub(super) struct Element {
    /// The shallowest term that denotes it.
    pub name: Term,
    pub ports: FixedBitSet,
}

/// How far a formula is from having a wanted truth value in a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Distance {
    /// The case leaves so many ways open; with none, it contradicts the formula. A generative
    /// way brings in new processes.
    Open {
        ways: u32,
        is_generative: bool,
    },
    Satisfied,
}

/// Each variable's process, where the case has it.
type Bound = SmallVec<[Option<u32>; 6]>;

/// Evaluates formulas by what a case knows.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub terms: &'a Terms,
    pub case: &'a Case,
    pub ports: &'a Ports,
    /// Every statement concerns every element.
    pub is_thorough: bool,
}

impl Case {
    pub fn of_sort(&self, sort: Sort) -> &Elements {
        match sort {
            Sort::Cert => &self.handles,
            _ => &self.elements,
        }
    }

    pub fn of_sort_mut(&mut self, sort: Sort) -> &mut Elements {
        match sort {
            Sort::Cert => &mut self.handles,
            _ => &mut self.elements,
        }
    }
}

impl Distance {
    const CONTRADICTED: Self = Self::Open {
        ways: 0,
        is_generative: false,
    };

    fn unknown(is_generative: bool) -> Self {
        Self::Open {
            ways: 1,
            is_generative,
        }
    }

    /// What is forced along with a plain fact may bring in new processes too.
    fn and(self, other: Self) -> Self {
        match (self.min(other), self.max(other)) {
            (
                Self::Open {
                    ways,
                    is_generative,
                },
                Self::Open {
                    is_generative: also,
                    ..
                },
            ) if ways > 0 => Self::Open {
                ways,
                is_generative: is_generative || also,
            },
            (nearer, _) => nearer,
        }
    }

    fn or(self, other: impl FnOnce() -> Self) -> Self {
        let Self::Open {
            ways,
            is_generative,
        } = self
        else {
            return self;
        };
        match other() {
            Self::Open {
                ways: more,
                is_generative: also,
            } => Self::Open {
                ways: ways + more,
                is_generative: is_generative || also,
            },
            Self::Satisfied => Self::Satisfied,
        }
    }
}

impl Reader<'_> {
    pub fn is_member(&self, (cell, complemented): &(Cell, bool), process: u32) -> bool {
        let member = self.terms.function(cell.0).meaning.terms()[0];
        self.distance(member, !complemented, &bind(cell, &[process])) == Distance::Satisfied
    }

    /// Which of the case's processes a closed term is.
    pub fn process(&self, term: Term) -> Option<u32> {
        self.value(term, &Bound::new(), false)?.try_into().ok()
    }

    /// Whether the two speak of the same argument of some function.
    pub fn concerns(&self, universal: Func, element: &Element) -> bool {
        self.is_thorough
            || !self
                .ports
                .reached(universal, self.terms.function(universal).arity())
                .is_disjoint(&element.ports)
    }

    /// For each of the axioms that `rules::instances` gives.
    pub fn instance_distances(&self, cell: &Cell, process: u32) -> SmallVec<[Distance; 2]> {
        match self.terms.function(cell.0).meaning {
            Meaning::Choice { member, beats } => {
                let chosen = u32::try_from(&self.case.values[cell]).unwrap_or(u32::MAX);
                let is_no_option = if chosen == process {
                    Distance::Satisfied
                } else {
                    self.distance(member, false, &bind(cell, &[process]))
                };
                let is_option = || self.distance(member, true, &bind(cell, &[chosen]));
                let wins = || self.distance(beats, true, &bind(cell, &[process, chosen]));
                [is_no_option.or(is_option), is_no_option.or(wins)].into()
            }
            Meaning::Exists(member) => [self.distance(member, false, &bind(cell, &[process]))]
                .into_iter()
                .collect(),
            _ => SmallVec::new(),
        }
    }

    fn distance(&self, formula: Term, wanted: bool, bound: &Bound) -> Distance {
        let node = self.terms.node(formula);
        match node {
            Node::Not(inner) => return self.distance(*inner, !wanted, bound),
            Node::And(parts) if wanted => {
                let distances = parts.iter().map(|part| self.distance(*part, true, bound));
                return distances.fold(Distance::Satisfied, Distance::and);
            }
            Node::And(parts) => {
                return parts.iter().fold(Distance::CONTRADICTED, |so_far, part| {
                    so_far.or(|| self.distance(*part, false, bound))
                });
            }
            _ => {}
        }
        if let Some(value) = self.value(formula, bound, false) {
            return if value.is_zero() == wanted {
                Distance::CONTRADICTED
            } else {
                Distance::Satisfied
            };
        }
        if let Node::Apply(func, args) = node {
            match self.terms.function(*func).meaning {
                Meaning::Defined(body) if self.is_small(body) => {
                    return self.distance(body, wanted, &self.processes(args, bound, false));
                }
                Meaning::Exists(member) => {
                    return self.quantified_distance(
                        *func,
                        member,
                        wanted,
                        self.processes(args, bound, false),
                    );
                }
                _ => {}
            }
        }
        match self.value(formula, bound, true) {
            Some(value) if value.is_zero() != wanted => Distance::Satisfied,
            _ => Distance::unknown(self.is_generative(formula, bound)),
        }
    }

    fn quantified_distance(
        &self,
        func: Func,
        member: Term,
        wanted: bool,
        mut bound: Bound,
    ) -> Distance {
        // The work is exponential in the nesting of quantifiers.
        checkpoint();
        let level = bound.len();
        if bound.contains(&None) {
            return Distance::unknown(true);
        }
        bound.push(None);
        let function = self.terms.function(func);
        let range = self.case.of_sort(function.binds);
        let is_anyone = range.values().any(|element| self.concerns(func, element));
        // Of statements about pairs, those with the first process often imply the others.
        let is_first = |process: &Option<u32>| {
            let ports = self.ports.reached(func, 0);
            self.case
                .of_sort(function.domain[0])
                .iter()
                .find(|(_, element)| !ports.is_disjoint(&element.ports))
                .is_none_or(|(first, _)| Some(*first) == *process)
        };
        let is_central = bound[..level].iter().all(|process| *process == bound[0])
            || bound[..level].iter().any(is_first);
        let concerned = range
            .iter()
            .filter(|(_, element)| !is_anyone || self.concerns(func, element));
        let mut distances = concerned.map(|(process, _)| {
            bound[level] = Some(*process);
            self.distance(member, wanted, &bound)
        });
        match wanted {
            true if distances.any(|distance| distance == Distance::Satisfied) => {
                Distance::Satisfied
            }
            true => Distance::unknown(true),
            false => match distances.min() {
                // The instance itself only prepares the ones within it.
                Some(Distance::Open { ways, .. }) if ways > 1 || ways == 1 && !is_central => {
                    Distance::Open {
                        ways: 2,
                        is_generative: false,
                    }
                }
                nearest => nearest.unwrap_or(Distance::Satisfied),
            },
        }
    }

    /// Whether it mentions an unknown that unfolds into earlier rounds, or a new process.
    fn is_generative(&self, term: Term, bound: &Bound) -> bool {
        let node = self.terms.node(term);
        if let Node::Var(position, _) = node {
            return bound[*position].is_none();
        }
        if let Node::Apply(func, _) = node
            && (self.terms.sort(term).is_element()
                || matches!(self.terms.function(*func).meaning, Meaning::Defined(_)))
        {
            return self.value(term, bound, false).is_none();
        }
        node.children()
            .into_iter()
            .any(|child| self.is_generative(child, bound))
    }

    fn is_small(&self, body: Term) -> bool {
        self.terms.unfolded_weight(body) < MAX_UNFOLDED_WEIGHT
    }

    fn processes(&self, args: &[Term], bound: &Bound, is_silent: bool) -> Bound {
        args.iter()
            .map(|arg| {
                self.value(*arg, bound, is_silent)
                    .and_then(|value| value.try_into().ok())
            })
            .collect()
    }

    /// If `is_silent`, nobody hears anybody unless the case says so.
    fn value(&self, term: Term, bound: &Bound, is_silent: bool) -> Option<Int> {
        let value = |term: &Term| self.value(*term, bound, is_silent);
        Some(match self.terms.node(term) {
            Node::Bool(truth) => (*truth).into(),
            Node::Int(number) => number.clone(),
            Node::N => self.case.n.clone(),
            Node::Var(position, _) => bound[*position]?.into(),
            Node::Apply(func, args) => {
                let processes = self.processes(args, bound, is_silent);
                let at = processes.iter().copied().collect::<Option<Processes>>();
                match (
                    at.and_then(|at| self.case.values.get(&(*func, at))),
                    &self.terms.function(*func).meaning,
                ) {
                    (Some(known), _) => known.clone(),
                    (None, &Meaning::Defined(body)) if self.is_small(body) => {
                        self.value(body, &processes, is_silent)?
                    }
                    (None, Meaning::Free(_))
                        if is_silent
                            && args.len() == 2
                            && self.terms.sort(term) == Sort::Bool
                            && !processes.contains(&None) =>
                    {
                        Int::ZERO
                    }
                    _ => return None,
                }
            }
            Node::Not(inner) => value(inner)?.is_zero().into(),
            Node::And(parts) => {
                let mut all = Some(Int::ONE);
                for part in parts {
                    match value(part) {
                        Some(truth) if truth.is_zero() => return Some(truth),
                        Some(_) => {}
                        None => all = None,
                    }
                }
                all?
            }
            Node::Ite(test, then, otherwise) => value(if value(test)?.is_zero() {
                otherwise
            } else {
                then
            })?,
            Node::Equal(left, right) => (value(left)? == value(right)?).into(),
            Node::AtMost(left, right) => (value(left)? <= value(right)?).into(),
            Node::Sum(constant, parts) => parts
                .iter()
                .try_fold(constant.clone(), |sum, (part, factor)| {
                    Some(sum + value(part)? * factor)
                })?,
            Node::Div(inner, divisor) => value(inner)?.div_euclid(divisor),
        })
    }
}

fn bind(cell: &Cell, more: &[u32]) -> Bound {
    cell.1.iter().chain(more).copied().map(Some).collect()
}
