//! Which variables carry something from phase to phase, and which have to do with each other.

use std::sync::LazyLock;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::lang::{Algorithm, Base, Expr, ExprKind, FoldOp, Relation, Round, Slot, Stmt, StmtKind};

/// What `any value` is taken to be made from: like an input, it is whatever the range allows.
static ARBITRARY: LazyLock<Expr> =
    LazyLock::new(|| Expr::plain(ExprKind::Own(Slot::Input), Base::Value));

/// Variables that are assigned to or compared with one another, and all else that flows into them.
#[derive(Clone, Debug, Default)]
pub(super) struct Class {
    pub slots: Vec<Slot>,
    /// Expressions over literals, n and the parameters.
    pub constants: Vec<Expr>,
    /// Those that something is shifted by, rather than set to or compared with.
    pub steps: Vec<Expr>,
    pub has_input: bool,
    pub has_phase: bool,
    pub has_size: bool,
    pub has_rank: bool,
    pub has_arithmetic: bool,
    pub is_ordered: bool,
}

pub(super) struct Flow {
    classes: Vec<Class>,
    /// Those that a phase or a property may read before they are assigned.
    pub live: Vec<Slot>,
}

/// What a name in scope stands for.
#[derive(Clone, Copy)]
pub(super) enum Binding<'a> {
    /// A process, or the sender of a message.
    Process,
    Let(&'a Expr),
}

/// An expression, with all that is needed to read it.
#[derive(Clone)]
pub(super) struct Placed<'a> {
    pub expr: &'a Expr,
    pub scope: Vec<Binding<'a>>,
    pub round: Option<&'a Round>,
    /// What it is assigned to.
    target: Option<Slot>,
}

impl<'a> Placed<'a> {
    fn new(
        expr: &'a Expr,
        scope: &[Binding<'a>],
        round: Option<&'a Round>,
        target: Option<Slot>,
    ) -> Self {
        let scope = scope.to_vec();
        Self {
            expr,
            scope,
            round,
            target,
        }
    }

    pub fn children(&self) -> Vec<Self> {
        let mut scope = self.scope.clone();
        scope.extend(matches!(self.expr.kind, ExprKind::Fold(_)).then_some(Binding::Process));
        let children = self.expr.children().into_iter();
        children
            .map(|child| Self::new(child, &scope, self.round, None))
            .collect()
    }

    /// What a `let` name or a field of a message was made from.
    pub fn definition(&self) -> Option<Self> {
        match self.expr.kind {
            ExprKind::Local(index) => match *self.scope.get(index)? {
                Binding::Let(expr) => Some(Self::new(expr, &self.scope[..index], self.round, None)),
                Binding::Process => None,
            },
            ExprKind::Field { field, .. } => {
                let sent = &self.round?.send.as_ref()?.fields[field].value;
                Some(Self::new(sent, &[], None, None))
            }
            _ => None,
        }
    }
}

/// Every expression of the file but its hints, and all their parts.
pub(super) fn expressions(algorithm: &Algorithm) -> Vec<Placed<'_>> {
    let mut found = Vec::new();
    for (index, var) in algorithm.vars.iter().enumerate() {
        found.push(Placed::new(&var.init, &[], None, Some(Slot::Var(index))));
    }
    let properties = algorithm
        .properties
        .iter()
        .map(|property| &property.formula);
    let good_phases = algorithm.good_phases.iter().map(|good| &good.formula);
    let formulas = properties
        .chain(&algorithm.assumptions)
        .chain(good_phases)
        .chain(&algorithm.initially);
    found.extend(formulas.map(|formula| Placed::new(formula, &[], None, None)));
    for round in &algorithm.rounds {
        found.extend(sent(round).map(|expr| Placed::new(expr, &[], None, None)));
        in_block(&round.body, Vec::new(), round, &mut found);
    }
    let mut next = 0;
    while let Some(children) = found.get(next).map(Placed::children) {
        found.extend(children);
        next += 1;
    }
    found
}

fn sent(round: &Round) -> impl Iterator<Item = &Expr> {
    round.send.iter().flat_map(|send| {
        let fields = send.fields.iter().map(|field| &field.value);
        fields.chain(&send.target).chain(&send.when)
    })
}

fn in_block<'a>(
    block: &'a [Stmt],
    mut scope: Vec<Binding<'a>>,
    round: &'a Round,
    found: &mut Vec<Placed<'a>>,
) {
    for statement in block {
        let mut inner = scope.clone();
        inner.extend(matches!(statement.kind, StmtKind::IfSome { .. }).then_some(Binding::Process));
        let placed = |expr| Placed::new(expr, &inner, Some(round), target(statement));
        found.extend(statement.expr().map(placed));
        for (position, block) in statement.blocks().into_iter().enumerate() {
            let visible = if position == 0 { &inner } else { &scope };
            in_block(block, visible.clone(), round, found);
        }
        match &statement.kind {
            StmtKind::Let { value, .. } => scope.push(Binding::Let(value)),
            StmtKind::Any { .. } => scope.push(Binding::Let(&ARBITRARY)),
            _ => {}
        }
    }
}

fn target(statement: &Stmt) -> Option<Slot> {
    match statement.kind {
        StmtKind::Assign { var, .. } => Some(Slot::Var(var)),
        StmtKind::Decide(_) => Some(Slot::Decision),
        _ => None,
    }
}

pub(super) fn is_constant(expr: &Expr) -> bool {
    use ExprKind as K;
    let is_fixed = |part: &&Expr| match part.kind {
        K::Literal(_) | K::N | K::Param(_) => true,
        _ => !matches!(part.kind, K::Fold(_)) && !part.children().is_empty(),
    };
    expr.descendants().iter().all(is_fixed)
}

impl Flow {
    pub fn of(algorithm: &Algorithm) -> Self {
        let mut classes: Vec<Class> = Vec::new();
        for placed in expressions(algorithm) {
            let mut class = Class::default();
            if let ExprKind::Compare(relation, ..) = placed.expr.kind {
                class.is_ordered = relation != Relation::Equal;
                placed
                    .children()
                    .iter()
                    .for_each(|side| class.take_in(side, &mut FxHashSet::default()));
                class.join_overlapping(&mut classes);
            }
            if let Some(target) = placed.target {
                let mut class = Class::default();
                class.slots.push(target);
                class.take_in(&placed, &mut FxHashSet::default());
                class.join_overlapping(&mut classes);
            }
        }
        let live = live_slots(algorithm);
        Self { classes, live }
    }

    /// Whether it reads only what carries something from phase to phase.
    pub fn is_live(&self, expr: &Expr) -> bool {
        expr.descendants().iter().all(|part| match part.kind {
            ExprKind::Of(_, slot @ (Slot::Var(_) | Slot::Input | Slot::Decision)) => {
                self.live.contains(&slot)
            }
            _ => true,
        })
    }

    pub fn class_of(&self, slot: Slot) -> Class {
        let class = self
            .classes
            .iter()
            .find(|class| class.slots.contains(&slot));
        class.cloned().unwrap_or_default()
    }

    pub fn are_related(&self, one: Slot, other: Slot) -> bool {
        let has = |class: &Class, slot| {
            class.slots.contains(&slot) || slot == Slot::Input && class.has_input
        };
        one == other
            || self
                .classes
                .iter()
                .any(|class| has(class, one) && has(class, other))
    }
}

impl Class {
    fn take_in(&mut self, placed: &Placed, visited: &mut FxHashSet<*const Expr>) {
        use ExprKind as K;
        if !visited.insert(placed.expr) {
            return;
        }
        let mut sources = placed.children();
        match &placed.expr.kind {
            K::Wrap(_) | K::Unwrap(_) => {}
            _ if is_constant(placed.expr) => return self.constants.push(placed.expr.clone()),
            K::Own(Slot::Input) | K::Of(_, Slot::Input) => return self.has_input = true,
            K::Own(slot) | K::Of(_, slot) => return self.slots.push(*slot),
            K::Phase => self.has_phase = true,
            K::Rank(_) => return self.has_rank = true,
            K::Fold(fold) if fold.op == FoldOp::Count => return self.has_size = true,
            K::Fold(fold) => {
                self.is_ordered |= matches!(fold.op, FoldOp::Min | FoldOp::Max);
                sources.drain(..sources.len() - 1);
            }
            K::Min(..) | K::Max(..) => self.is_ordered = true,
            K::Sum(_) | K::Scale(..) | K::Div(..) | K::Mod(..) => {
                self.has_arithmetic = true;
                let steps = sources.extract_if(.., |it| is_constant(it.expr));
                self.steps.extend(steps.map(|it| it.expr.clone()));
            }
            _ => sources.extend(placed.definition()),
        }
        let alike = sources
            .iter()
            .filter(|source| source.expr.ty.base == placed.expr.ty.base);
        alike.for_each(|source| self.take_in(source, visited));
    }

    fn join_overlapping(mut self, classes: &mut Vec<Self>) {
        let slots = self.slots.clone();
        for other in classes.extract_if(.., |other| {
            slots.iter().any(|slot| other.slots.contains(slot))
        }) {
            self.slots.splice(0..0, other.slots);
            self.constants.splice(0..0, other.constants);
            self.steps.splice(0..0, other.steps);
            self.has_input |= other.has_input;
            self.has_phase |= other.has_phase;
            self.has_size |= other.has_size;
            self.has_rank |= other.has_rank;
            self.has_arithmetic |= other.has_arithmetic;
            self.is_ordered |= other.is_ordered;
        }
        self.slots = self.slots.into_iter().unique().collect();
        self.constants = self.constants.into_iter().unique().collect();
        self.steps = self.steps.into_iter().unique().collect();
        classes.extend((!slots.is_empty()).then_some(self));
    }
}

fn live_slots(algorithm: &Algorithm) -> Vec<Slot> {
    let (mut live, mut assigned) = (FxHashSet::default(), FxHashSet::default());
    let properties = algorithm.properties.iter();
    properties.for_each(|property| read(&property.formula, &assigned, &mut live));
    for round in &algorithm.rounds {
        sent(round).for_each(|expr| read(expr, &assigned, &mut live));
        run(&round.body, &mut assigned, &mut live);
    }
    let vars = (0..algorithm.vars.len())
        .map(Slot::Var)
        .filter(|slot| live.contains(slot));
    let built_in = [
        algorithm.decides().then_some(Slot::Decision),
        algorithm.waits().then_some(Slot::Blocked),
        algorithm.faults.crash.as_ref().map(|_| Slot::Crashed),
        algorithm.faults.crash.as_ref().map(|_| Slot::Faulty),
        live.contains(&Slot::Input).then_some(Slot::Input),
    ];
    vars.chain(built_in.into_iter().flatten()).collect()
}

fn read(expr: &Expr, assigned: &FxHashSet<Slot>, live: &mut FxHashSet<Slot>) {
    live.extend(
        expr.descendants()
            .into_iter()
            .filter_map(|part| match part.kind {
                ExprKind::Own(slot) | ExprKind::Of(_, slot) if !assigned.contains(&slot) => {
                    Some(slot)
                }
                _ => None,
            }),
    );
}

/// `assigned` holds what every path has assigned.
fn run(block: &[Stmt], assigned: &mut FxHashSet<Slot>, live: &mut FxHashSet<Slot>) {
    for statement in block {
        statement
            .expr()
            .into_iter()
            .for_each(|expr| read(expr, assigned, live));
        let branches = statement.blocks().into_iter().map(|block| {
            let mut own = assigned.clone();
            run(block, &mut own, live);
            own
        });
        let in_all = branches.reduce(|one, other| &one & &other);
        assigned.extend(in_all.into_iter().flatten().chain(target(statement)));
    }
}
