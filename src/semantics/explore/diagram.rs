//! The heard-of sets that a phase allows, as a decision diagram.
//!
//! A level is one receiver in one round, and an edge is a row: what becomes of each sender's
//! message to that receiver. So the search can choose for one process at a time, and still
//! honour formulas that relate several processes and rounds.

use std::cell::Cell;
use std::collections::BTreeSet;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::budget::{Budget, OutOfBudget};
use crate::lang::{Algorithm, Domain, Expr, ExprKind, FoldOp, Int, Slot};
use crate::semantics::evaluate::{Evaluator, Locals};
use crate::semantics::network::turn_of;
use crate::semantics::world::World;
use crate::semantics::{Instance, Link, Process, ProcessState, Turn, Value};

/// An index into [`Diagram::nodes`].
pub(super) type NodeId = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    /// A formula's value; `None` is undefined.
    Truth(Option<bool>),
    /// The assumptions hold, and so does each good phase that is marked.
    Allowed(Vec<bool>),
    Branch {
        level: usize,
        children: Vec<NodeId>,
    },
}

pub(super) const FORBIDDEN: NodeId = FALSE;
const FALSE: NodeId = 0;
const TRUE: NodeId = 1;
const UNDEFINED: NodeId = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operation {
    /// These three stop early.
    And,
    Or,
    Implies,
    /// These two are undefined if either side is.
    Both,
    Either,
    /// Forbids what the formula on the right does not allow.
    Assume,
    /// Marks whether the formula on the right holds.
    Mark,
}

pub(super) struct Diagram<'a> {
    algorithm: &'a Algorithm,
    instance: &'a Instance,
    budget: &'a Budget,
    /// The first is full delivery. Corrupted messages have no fields yet.
    pub rows: Vec<Turn>,
    nodes: IndexSet<Node, FxBuildHasher>,
    combined: FxHashMap<(Operation, NodeId, NodeId), NodeId>,
}

/// What is chosen for a phase before its heard-of sets.
pub(super) struct Setting {
    pub coordinators: Vec<Process>,
    /// The rounds in which all must get the same inbox. In the others, nothing counts on that.
    pub consistent: Vec<bool>,
}

/// What the formulas of one phase read.
struct Scene<'a> {
    phase: &'a Int,
    setting: &'a Setting,
    /// Only who is faulty matters here.
    processes: &'a [ProcessState],
    rounds: Vec<Vec<Turn>>,
    locals: Locals,
}

impl<'a> Diagram<'a> {
    pub fn new(algorithm: &'a Algorithm, instance: &'a Instance, budget: &'a Budget) -> Self {
        let links = Link::allowed_by(algorithm);
        let rows = (0..instance.n).map(|_| links.iter().copied());
        Self {
            algorithm,
            instance,
            budget,
            rows: (rows.multi_cartesian_product().map(|row| turn_of(&row))).collect(),
            nodes: [Some(false), Some(true), None]
                .map(Node::Truth)
                .into_iter()
                .collect(),
            combined: FxHashMap::default(),
        }
    }

    /// Each path from it that avoids [`FORBIDDEN`] ends in the marks of the `good` formulas.
    pub fn root(
        &mut self,
        phase: &Int,
        setting: &Setting,
        processes: &[ProcessState],
        good: &[&Expr],
    ) -> Result<NodeId, OutOfBudget> {
        let full = vec![self.rows[0].clone(); self.instance.n];
        let mut scene = Scene {
            phase,
            setting,
            processes,
            rounds: vec![full; self.algorithm.rounds.len()],
            locals: Locals::new(),
        };
        let assumed = (self.algorithm.assumptions.iter()).map(|it| (Operation::Assume, it));
        let marked = good.iter().map(|&it| (Operation::Mark, it));
        let mut root = self.add(Node::Allowed(Vec::new()));
        for (operation, formula) in assumed.chain(marked) {
            let formula = self.formula(&mut scene, formula)?;
            root = self.combine(operation, root, formula)?;
        }
        Ok(root)
    }

    pub fn follow(&self, node: NodeId, level: usize, row: usize) -> NodeId {
        match &self.nodes[node] {
            Node::Branch {
                level: own,
                children,
            } if *own == level => children[row],
            _ => node,
        }
    }

    /// Which good phases hold, once every level has been followed.
    pub fn marks(&self, node: NodeId) -> &[bool] {
        match &self.nodes[node] {
            Node::Allowed(marks) => marks,
            _ => unreachable!("an allowed path ends in its marks"),
        }
    }

    fn add(&mut self, node: Node) -> NodeId {
        match node {
            Node::Branch { children, .. } if children.iter().all_equal() => children[0],
            node => self.nodes.insert_full(node).0,
        }
    }

    fn formula(&mut self, scene: &mut Scene, formula: &Expr) -> Result<NodeId, OutOfBudget> {
        match &formula.kind {
            ExprKind::And(parts) => parts.iter().try_fold(TRUE, |left, part| {
                let right = self.formula(scene, part)?;
                self.combine(Operation::And, left, right)
            }),
            ExprKind::Or(parts) => parts.iter().try_fold(FALSE, |left, part| {
                let right = self.formula(scene, part)?;
                self.combine(Operation::Or, left, right)
            }),
            ExprKind::Not(operand) => {
                let operand = self.formula(scene, operand)?;
                self.combine(Operation::Implies, operand, FALSE)
            }
            ExprKind::Implies(left, right) => {
                let (left, right) = (self.formula(scene, left)?, self.formula(scene, right)?);
                self.combine(Operation::Implies, left, right)
            }
            ExprKind::Fold(fold) if matches!(fold.domain, Domain::Procs) => {
                let body = fold.body.as_ref().expect("a quantifier has a body");
                let (operation, unit) = match fold.op {
                    FoldOp::Forall => (Operation::Both, TRUE),
                    _ => (Operation::Either, FALSE),
                };
                (0..self.instance.n).try_fold(unit, |left, process| {
                    scene.locals.push(Value::Proc(process));
                    let right = self.formula(scene, body);
                    scene.locals.pop();
                    self.combine(operation, left, right?)
                })
            }
            _ => {
                let levels = self.levels_read(scene, formula);
                self.tabulate(scene, formula, &levels)
            }
        }
    }

    /// In rising order, and perhaps more than it does read.
    fn levels_read(&self, scene: &Scene, formula: &Expr) -> Vec<usize> {
        fn known(scene: &Scene, process: &Expr) -> Option<Process> {
            match &process.kind {
                ExprKind::Local(index) => match scene.locals.get(*index)? {
                    Value::Proc(process) => Some(*process),
                    _ => None,
                },
                ExprKind::Of(owner, Slot::Coord) => {
                    Some(scene.setting.coordinators[known(scene, owner)?])
                }
                _ => None,
            }
        }
        let n = self.instance.n;
        let mut levels = BTreeSet::new();
        for (round, receiver) in formula.heard_of_sets() {
            let receivers = known(scene, receiver).map_or(0..n, |only| only..only + 1);
            levels.extend(receivers.map(|receiver| round * n + receiver));
        }
        levels.into_iter().collect()
    }

    /// Evaluates `formula` under every choice of rows at `levels`.
    fn tabulate(
        &mut self,
        scene: &mut Scene,
        formula: &Expr,
        levels: &[usize],
    ) -> Result<NodeId, OutOfBudget> {
        let Some((&level, deeper)) = levels.split_first() else {
            let work = Cell::default();
            let world = World {
                coordinators: &scene.setting.coordinators,
                consistent: Some(&scene.setting.consistent),
                processes: scene.processes,
                rounds: &scene.rounds,
                ..World::new(self.algorithm, self.instance, scene.phase, &work)
            };
            let truth = Evaluator::new(world, &mut scene.locals).truth(formula);
            self.budget.spend(2 + work.get() / 2)?;
            return Ok(self.add(Node::Truth(truth.ok())));
        };
        let n = self.instance.n;
        let children = (0..self.rows.len()).map(|row| {
            scene.rounds[level / n][level % n].clone_from(&self.rows[row]);
            self.tabulate(scene, formula, deeper)
        });
        let children = children.try_collect()?;
        Ok(self.add(Node::Branch { level, children }))
    }

    fn combine(
        &mut self,
        operation: Operation,
        left: NodeId,
        right: NodeId,
    ) -> Result<NodeId, OutOfBudget> {
        let levels = [left, right]
            .into_iter()
            .filter_map(|node| match self.nodes[node] {
                Node::Branch { level, .. } => Some(level),
                _ => None,
            });
        let Some(level) = levels.min() else {
            return Ok(self.combine_leaves(operation, left, right));
        };
        if let Some(&known) = self.combined.get(&(operation, left, right)) {
            return Ok(known);
        }
        self.budget.spend(self.rows.len() as u64)?;
        let children = (0..self.rows.len()).map(|row| {
            let (left, right) = (
                self.follow(left, level, row),
                self.follow(right, level, row),
            );
            self.combine(operation, left, right)
        });
        let children = children.try_collect()?;
        let node = self.add(Node::Branch { level, children });
        self.combined.insert((operation, left, right), node);
        Ok(node)
    }

    fn combine_leaves(&mut self, operation: Operation, left: NodeId, right: NodeId) -> NodeId {
        use Operation as O;
        match (operation, left, right) {
            (O::Both | O::Either, _, UNDEFINED) => UNDEFINED,
            (O::And | O::Both | O::Implies, TRUE, _) | (O::Or | O::Either, FALSE, _) => right,
            (O::Implies, FALSE, _) => TRUE,
            (O::Assume, _, FALSE | UNDEFINED) | (O::Mark, FORBIDDEN, _) => FORBIDDEN,
            (O::Mark, ..) => {
                let marks = [self.marks(left), &[right == TRUE]].concat();
                self.add(Node::Allowed(marks))
            }
            _ => left,
        }
    }
}
