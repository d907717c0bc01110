//! Terms, functions, and the arena that holds each once.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use crate::lang::Int;

/// Children are older than their parents, so index order is dependency order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Term(pub(super) u32);

/// A function's meaning mentions only older functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Func(u32);

pub(crate) const FALSE: Term = Term(0);
pub(crate) const TRUE: Term = Term(1);
/// The number of processes.
pub(crate) const N: Term = Term(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Bool,
    Int,
    Proc,
    /// A handle on a certificate. Free functions give its contents, and no two are ever compared.
    Cert,
}

pub(crate) type Args = SmallVec<[Term; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Bool(bool),
    Int(Int),
    N,
    /// A process or a certificate that the enclosing function or lemma takes, by position.
    Var(usize, Sort),
    Apply(Func, Args),
    Not(Term),
    And(Args),
    Ite(Term, Term, Term),
    Equal(Term, Term),
    AtMost(Term, Term),
    /// A constant plus multiples of terms.
    Sum(Int, Box<[(Term, Int)]>),
    /// Rounds down; the divisor is positive.
    Div(Term, Int),
}

#[derive(Clone, Debug)]
pub(crate) struct Function {
    /// ASCII, and unique in the arena.
    pub name: String,
    pub domain: SmallVec<[Sort; 4]>,
    pub sort: Sort,
    pub meaning: Meaning,
    /// The sort of the variable that the meaning binds. A size never binds a certificate.
    pub binds: Sort,
}

/// The arguments are `Var(0..arity)`, and `Var(arity)` ranges over all of its sort.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Meaning {
    /// Anything, within the bounds if there are any.
    Free(Option<(Int, Int)>),
    /// The number of a process, from 1 to n.
    Rank,
    Defined(Term),
    Exists(Term),
    /// How many processes satisfy the term.
    Size(Term),
    /// If there is a member, one that `beats` every member; in `beats` it is `Var(arity + 1)`.
    Choice {
        member: Term,
        beats: Term,
    },
}

#[derive(Clone, Debug)]
struct Entry {
    node: Node,
    sort: Sort,
    /// One more than the highest variable in it.
    scope: u32,
    /// Its nodes when written out as a tree.
    weight: u32,
    /// Likewise, with every definition written out.
    unfolded_weight: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Terms {
    entries: Vec<Entry>,
    index: FxHashMap<Node, Term>,
    functions: Vec<Function>,
    /// The functions that their meaning determines.
    pub(super) shared: FxHashMap<(usize, Meaning), Func>,
    pub(super) companions: FxHashMap<(&'static str, Func), Func>,
    /// For an existential, a choice at which it is worth instantiating, in terms of its arguments.
    pub(super) latest: FxHashMap<Func, Term>,
}

impl Sort {
    /// Whether variables range over it.
    pub fn is_element(self) -> bool {
        matches!(self, Self::Proc | Self::Cert)
    }
}

impl Function {
    pub fn arity(&self) -> usize {
        self.domain.len()
    }
}

impl Meaning {
    /// Whether it is an existential or a choice, and so has a witness.
    pub fn has_witness(&self) -> bool {
        matches!(self, Self::Exists(_) | Self::Choice { .. })
    }

    pub fn terms(&self) -> Args {
        match *self {
            Self::Free(_) | Self::Rank => Args::new(),
            Self::Defined(one) | Self::Exists(one) | Self::Size(one) => Args::from_slice(&[one]),
            Self::Choice { member, beats } => Args::from_slice(&[member, beats]),
        }
    }
}

impl Node {
    pub fn children(&self) -> Args {
        match self {
            Self::Bool(_) | Self::Int(_) | Self::N | Self::Var(..) => Args::new(),
            Self::Apply(_, all) | Self::And(all) => all.clone(),
            Self::Not(one) | Self::Div(one, _) => Args::from_slice(&[*one]),
            Self::Equal(left, right) | Self::AtMost(left, right) => {
                Args::from_slice(&[*left, *right])
            }
            Self::Ite(test, then, otherwise) => Args::from_slice(&[*test, *then, *otherwise]),
            Self::Sum(_, parts) => parts.iter().map(|(part, _)| *part).collect(),
        }
    }
}

impl Terms {
    pub fn new() -> Self {
        let mut terms = Self {
            entries: Vec::new(),
            index: FxHashMap::default(),
            functions: Vec::new(),
            shared: FxHashMap::default(),
            companions: FxHashMap::default(),
            latest: FxHashMap::default(),
        };
        for node in [Node::Bool(false), Node::Bool(true), Node::N] {
            terms.intern(node);
        }
        terms
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn all(&self) -> impl Iterator<Item = Term> + use<> {
        (0..self.entries.len() as u32).map(Term)
    }

    pub fn node(&self, term: Term) -> &Node {
        &self.entry(term).node
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.entry(term).sort
    }

    /// One more than the highest variable in `term`.
    pub fn scope(&self, term: Term) -> usize {
        self.entry(term).scope as usize
    }

    pub fn weight(&self, term: Term) -> u32 {
        self.entry(term).weight
    }

    pub fn unfolded_weight(&self, term: Term) -> u32 {
        self.entry(term).unfolded_weight
    }

    pub fn application(&self, term: Term) -> (Func, &Args) {
        match self.node(term) {
            Node::Apply(func, args) => (*func, args),
            other => panic!("{other:?} is no application"),
        }
    }

    /// Oldest first.
    pub fn funcs(&self) -> impl Iterator<Item = Func> + use<> {
        (0..self.functions.len() as u32).map(Func)
    }

    pub fn function(&self, func: Func) -> &Function {
        &self.functions[func.0 as usize]
    }

    pub fn named(&self, name: &str) -> Option<Func> {
        let id: u32 = name.rsplit_once('_')?.1.parse().ok()?;
        (self.functions.get(id as usize)?.name == name).then_some(Func(id))
    }

    /// The label and the function that this is the [companion](Self::companion) of.
    pub fn owner(&self, func: Func) -> Option<(&'static str, Func)> {
        let mut companions = self.companions.iter();
        companions.find_map(|(owner, companion)| (*companion == func).then_some(*owner))
    }

    /// Makes a definition an arbitrary function.
    pub fn forget(&mut self, func: Func) {
        let meaning = &mut self.functions[func.0 as usize].meaning;
        if let Meaning::Defined(_) = meaning {
            *meaning = Meaning::Free(None);
        }
    }

    /// The functions in `roots`, and those in their meanings.
    pub fn functions_in(&self, roots: &[Term]) -> BTreeSet<Func> {
        let (mut funcs, mut pending) = (BTreeSet::new(), roots.to_vec());
        while let Some(term) = pending.pop() {
            for application in self.constants_in(term) {
                let func = self.application(application).0;
                if funcs.insert(func) {
                    pending.extend(self.function(func).meaning.terms());
                }
            }
        }
        funcs
    }

    pub fn literal(&self, term: Term) -> Option<&Int> {
        match self.node(term) {
            Node::Int(value) => Some(value),
            _ => None,
        }
    }

    /// A new function of processes.
    pub fn declare(&mut self, label: &str, arity: usize, sort: Sort, meaning: Meaning) -> Func {
        let domain: SmallVec<[Sort; 4]> = smallvec![Sort::Proc; arity];
        self.declare_over(label, &domain, sort, meaning)
    }

    /// A new function. Only the ASCII letters and digits of `label` reach the solver.
    pub fn declare_over(
        &mut self,
        label: &str,
        domain: &[Sort],
        sort: Sort,
        meaning: Meaning,
    ) -> Func {
        let id = self.functions.len();
        let binds_certificate = match meaning {
            Meaning::Exists(member) => (self.index.get(&Node::Var(domain.len(), Sort::Cert)))
                .is_some_and(|bound| self.parts(&[member]).contains(bound)),
            Meaning::Choice { .. } => sort == Sort::Cert,
            _ => false,
        };
        let plain = label.chars().take(64);
        let plain: String = plain
            .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })
            .collect();
        let lead = if plain.starts_with(|c: char| c.is_ascii_alphabetic()) {
            ""
        } else {
            "u"
        };
        self.functions.push(Function {
            name: format!("{lead}{plain}_{id}"),
            domain: domain.into(),
            sort,
            meaning,
            binds: if binds_certificate {
                Sort::Cert
            } else {
                Sort::Proc
            },
        });
        Func(id as u32)
    }

    /// A new unconstrained function, applied to the first `arity` variables.
    pub fn fresh(&mut self, label: &str, arity: usize, sort: Sort) -> Term {
        let func = self.declare(label, arity, sort, Meaning::Free(None));
        self.apply_to_vars(func)
    }

    pub fn apply_to_vars(&mut self, func: Func) -> Term {
        let domain = self.function(func).domain.clone().into_iter().enumerate();
        let args = domain.map(|(at, sort)| self.var_of(at, sort)).collect();
        self.apply(func, args)
    }

    /// Every part of `roots`, each once, without looking into functions.
    pub fn parts(&self, roots: &[Term]) -> Vec<Term> {
        let mut found: IndexSet<Term, FxBuildHasher> = roots.iter().copied().collect();
        let mut next = 0;
        while let Some(&term) = found.get_index(next) {
            found.extend(self.node(term).children());
            next += 1;
        }
        found.into_iter().collect()
    }

    /// The applications in `term`.
    pub fn constants_in(&self, term: Term) -> Vec<Term> {
        let mut parts = self.parts(&[term]);
        parts.retain(|part| matches!(self.node(*part), Node::Apply(..)));
        parts
    }

    fn entry(&self, term: Term) -> &Entry {
        &self.entries[term.0 as usize]
    }

    pub(super) fn intern(&mut self, node: Node) -> Term {
        if let Some(&known) = self.index.get(&node) {
            return known;
        }
        let sort = match &node {
            Node::Int(_) | Node::N | Node::Sum(..) | Node::Div(..) => Sort::Int,
            Node::Var(_, sort) => *sort,
            Node::Apply(func, _) => self.function(*func).sort,
            Node::Ite(_, then, _) => self.sort(*then),
            Node::Bool(_) | Node::Not(_) | Node::And(_) | Node::Equal(..) | Node::AtMost(..) => {
                Sort::Bool
            }
        };
        let mut scope = if let Node::Var(at, _) = node {
            at as u32 + 1
        } else {
            0
        };
        let mut weight = 1_u32;
        let mut unfolded_weight = 1_u32;
        if let Node::Apply(func, _) = node
            && let Meaning::Defined(body) = self.function(func).meaning
        {
            unfolded_weight = self.unfolded_weight(body);
        }
        for child in node.children() {
            scope = scope.max(self.entry(child).scope);
            weight = weight.saturating_add(self.entry(child).weight);
            unfolded_weight = unfolded_weight.saturating_add(self.unfolded_weight(child));
        }
        let term = Term(self.entries.len() as u32);
        self.index.insert(node.clone(), term);
        self.entries.push(Entry {
            node,
            sort,
            scope,
            weight,
            unfolded_weight,
        });
        term
    }
}
