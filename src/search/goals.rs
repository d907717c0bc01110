//! What some run must reach for a claim to have content.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::lang::{
    Algorithm, Base, Expr, ExprKind, FoldOp, Hints, Property, Slot, Span, Stmt, StmtKind, Timing,
    Type, UserProperty, Var,
};
use crate::logic::{Encoder, Sharing, Sort, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Need {
    Parameters,
    /// One whole phase.
    Run,
    GoodPhases,
    Decision,
    /// The left side of an implication in this property holds.
    Premise(usize),
    /// A process gets past a `wait`.
    Wait,
    /// A process enters a block.
    Branch,
    /// The `when` of a `send` holds.
    Send,
}

#[derive(Clone, Debug)]
pub(crate) struct Goal {
    pub need: Need,
    pub span: Option<Span>,
    /// The position of an earlier goal, whose lack would explain the lack of this one.
    pub after: Option<usize>,
    /// For a premise: a formula that is false in the states that reach it.
    never: Option<Expr>,
}

impl Need {
    /// Whether the claims that it concerns are empty without it.
    pub fn is_essential(self) -> bool {
        use Need::*;
        matches!(self, Parameters | Run | GoodPhases | Decision)
    }

    pub fn concerns(self, property: Property) -> bool {
        use Property::*;
        match self {
            Self::GoodPhases => property == Termination,
            Self::Decision => matches!(property, Agreement | Validity | Unanimity),
            Self::Premise(index) => property == User(index),
            _ => true,
        }
    }
}

impl Goal {
    fn new(need: Need, span: Option<Span>, after: Option<usize>) -> Self {
        let never = None;
        Self {
            need,
            span,
            after,
            never,
        }
    }
}

/// What the properties need. The parameters come first, and a run second.
pub(crate) fn goals(algorithm: &Algorithm, properties: &[Property]) -> Vec<Goal> {
    let whole = |formulas: &[Expr]| formulas.iter().map(|it| it.span).reduce(Span::to);
    let assumed = algorithm.assumptions.iter().chain(&algorithm.initially);
    let assumed = assumed
        .map(|it| it.span)
        .minmax_by_key(|it| it.start)
        .into_option();
    let mut goals = vec![
        Goal::new(Need::Parameters, whole(&algorithm.param_conditions), None),
        Goal::new(
            Need::Run,
            assumed.map(|(first, last)| first.to(last)),
            Some(0),
        ),
    ];
    let (run, statements) = (Some(1), algorithm.statements());
    let good_phases = algorithm.good_phases.iter().map(|good| good.formula.span);
    let mut decisions = (statements.iter()).filter(|it| matches!(it.kind, StmtKind::Decide(_)));
    let essential = [
        Goal::new(Need::GoodPhases, good_phases.reduce(Span::to), run),
        Goal::new(Need::Decision, decisions.next().map(|it| it.span), run),
    ];
    let is_needed = |goal: &Goal| properties.iter().any(|it| goal.need.concerns(*it));
    goals.extend(essential.into_iter().filter(is_needed));
    let mut after = run;
    for round in &algorithm.rounds {
        for statement in round.statements() {
            // Nobody is meant to get past a `halt`.
            if matches!(&statement.kind, StmtKind::Wait(it) if it.kind != ExprKind::Bool(false)) {
                goals.push(Goal::new(Need::Wait, Some(statement.span), after));
                if round.body.iter().any(|it| it.span == statement.span) {
                    after = Some(goals.len() - 1);
                }
            }
        }
    }
    for property in properties {
        if let Property::User(index) = *property {
            let formula = &algorithm.properties[index].formula;
            add_premises(formula, &|never| never, (index, after), &mut goals);
        }
    }
    goals
}

/// `enclose` puts a formula in the place of this part of the property.
fn add_premises(
    part: &Expr,
    enclose: &dyn Fn(Expr) -> Expr,
    (index, after): (usize, Option<usize>),
    goals: &mut Vec<Goal>,
) {
    match &part.kind {
        ExprKind::And(parts) => {
            (parts.iter()).for_each(|it| add_premises(it, enclose, (index, after), goals))
        }
        ExprKind::Fold(fold) if fold.op == FoldOp::Forall => {
            let enclose = |inner| {
                let mut fold = fold.clone();
                fold.body = Some(inner);
                enclose(Expr::plain(ExprKind::Fold(fold), Base::Bool))
            };
            (fold.body.iter()).for_each(|it| add_premises(it, &enclose, (index, after), goals))
        }
        ExprKind::Implies(premise, conclusion) => {
            goals.push(Goal {
                never: Some(enclose((**premise).clone().complement())),
                ..Goal::new(Need::Premise(index), Some(premise.span), after)
            });
            let after = Some(goals.len() - 1);
            let enclose = |inner| enclose((**premise).clone().implies(inner));
            add_premises(conclusion, &enclose, (index, after), goals);
        }
        _ => {}
    }
}

/// One goal for each `send` with a condition, and for each block that holds a statement.
pub(crate) fn branch_goals(algorithm: &Algorithm) -> Vec<Goal> {
    fn add_blocks(statements: &[Stmt], after: Option<usize>, goals: &mut Vec<Goal>) {
        for block in statements.iter().flat_map(Stmt::blocks) {
            if let Some(first) = block.first() {
                goals.push(Goal::new(Need::Branch, Some(first.span), after));
                add_blocks(block, Some(goals.len() - 1), goals);
            }
        }
    }
    let mut goals = Vec::new();
    for round in &algorithm.rounds {
        let guarded = round.send.iter().filter(|send| send.when.is_some());
        goals.extend(guarded.map(|send| Goal::new(Need::Send, Some(send.span), None)));
        add_blocks(&round.body, None, &mut goals);
    }
    goals
}

/// The algorithm without its hints, and with one property for each of the goals in place of its
/// own. A state breaks that property if its run has reached the goal. It is `true` for an essential
/// goal, which no state shows. A process notes in a new variable that it has been at a statement.
pub(crate) fn marked(algorithm: &Algorithm, goals: &[&Goal]) -> Algorithm {
    let mut marked = Algorithm {
        hints: Hints::default(),
        properties: Vec::new(),
        ..algorithm.clone()
    };
    let truth = |value| Expr::plain(ExprKind::Bool(value), Base::Bool);
    let mut marks = FxHashMap::default();
    for (position, goal) in goals.iter().enumerate() {
        let name = format!("reached_{position}");
        let formula = match (&goal.never, goal.span) {
            (Some(never), _) => never.clone(),
            (_, Some(span)) if !goal.need.is_essential() => {
                let (var, value) = (marked.vars.len(), truth(true));
                let kind = StmtKind::Assign { var, value };
                marks.insert((goal.need, span), Stmt { kind, span });
                marked.vars.push(Var {
                    name: name.clone(),
                    ty: Type::plain(Base::Bool),
                    init: truth(false),
                    span,
                });
                let unmarked = marked.slot_of(0, Slot::Var(var)).complement();
                unmarked.over_procs(FoldOp::Forall, "p")
            }
            _ => truth(true),
        };
        marked.properties.push(UserProperty { name, formula });
    }
    for round in &mut marked.rounds {
        insert_marks(&mut round.body, &mut marks);
        if let Some(send) = &round.send
            && let Some((mark, when)) = marks
                .remove(&(Need::Send, send.span))
                .zip(send.when.clone())
        {
            let kind = StmtKind::If {
                condition: when,
                then: vec![mark],
                otherwise: Vec::new(),
            };
            let span = send.span;
            round.body.insert(0, Stmt { kind, span });
        }
    }
    marked
}

fn insert_marks(block: &mut Vec<Stmt>, marks: &mut FxHashMap<(Need, Span), Stmt>) {
    for mut statement in std::mem::take(block) {
        let [before, after] =
            [Need::Branch, Need::Wait].map(|it| marks.remove(&(it, statement.span)));
        let inner = match &mut statement.kind {
            StmtKind::If {
                then, otherwise, ..
            }
            | StmtKind::IfSome {
                then, otherwise, ..
            } => vec![then, otherwise],
            StmtKind::Either { branches, .. } => branches.iter_mut().collect_vec(),
            _ => Vec::new(),
        };
        (inner.into_iter()).for_each(|inner| insert_marks(inner, marks));
        block.extend(before.into_iter().chain([statement]).chain(after));
    }
}

/// What any run that meets the need satisfies, whatever its states are.
pub(crate) fn conditions(encoder: &mut Encoder, need: Need) -> Vec<Term> {
    let (mut facts, mut earliest) = (Vec::new(), encoder.terms.int(1));
    if need == Need::Run {
        let state = encoder.stateless(earliest);
        facts.push(
            encoder
                .environment(&state, &Sharing::none(encoder.algorithm))
                .assumed,
        );
    }
    for good in encoder
        .algorithm
        .good_phases
        .iter()
        .filter(|_| need == Need::GoodPhases)
    {
        let phase = match good.timing {
            Timing::Next => earliest,
            _ => encoder.terms.fresh("phase", 0, Sort::Int),
        };
        let state = encoder.stateless(phase);
        let environment = encoder.environment(&state, &Sharing::none(encoder.algorithm));
        facts.extend([
            encoder.terms.at_most(earliest, phase),
            environment.assumed,
            encoder.holds(&good.formula, state.under(&environment)),
        ]);
        earliest = encoder.terms.offset(phase, 1);
    }
    facts
}
