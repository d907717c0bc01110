//! The atoms of the grammar, drawn from the file's types and from how it uses each variable.

use indexmap::{IndexMap, IndexSet};
use itertools::{Itertools, iproduct};
use tracing::debug;

use super::attributes::{Attribute, rank, sort_of, unguarded};
use super::flow::is_constant;
use super::operands::{number, phase_plus, plus, sum};
use super::vocabulary::{Atom, Operand, Sources, Vocabulary, Who};
use super::voters::{variables, voting_variables};
use crate::budget::infer::{ATOM_COST, MAX_ATOMS, MAX_CONSTANTS, MAX_COUNTED_ATOMS, Tier};
use crate::lang::{
    Algorithm, Base, Coordinator, Domain, Expr, ExprKind, FoldOp, Int, Relation, Slot, StmtKind,
};

const EVERYONE: [Who; 3] = [Who::P, Who::Q, Who::R];
const USUAL: u32 = ATOM_COST;
const UNUSUAL: u32 = ATOM_COST + 1;
const FAR_FETCHED: u32 = ATOM_COST + 2;

struct Builder<'s, 'a> {
    sources: &'s Sources<'a>,
    expressions: IndexSet<Expr>,
    atoms: IndexMap<Atom, u32>,
    reads_decision: bool,
}

impl<'a> Vocabulary<'a> {
    /// `is_fixed` says whether a variable has had one and the same value in all runs.
    pub fn new(
        sources: &Sources<'a>,
        tier: Tier,
        has_value: bool,
        is_fixed: impl Fn(Slot) -> bool,
    ) -> Self {
        // Locks serve no property of the user's.
        let judged = sources.algorithm.properties.iter().filter(|_| !has_value);
        let read = sources
            .algorithm
            .round_expressions()
            .chain(judged.map(|it| &it.formula));
        let is_decision = |it: &Expr| {
            matches!(
                it.kind,
                ExprKind::Own(Slot::Decision) | ExprKind::Of(_, Slot::Decision)
            )
        };
        let mut builder = Builder {
            reads_decision: read.flat_map(Expr::descendants).any(is_decision),
            sources,
            expressions: IndexSet::new(),
            atoms: IndexMap::new(),
        };
        let all = sources.attributes.iter().take(MAX_ATOMS);
        let varying = all
            .clone()
            .filter(|it| !it.holder.is_some_and(&is_fixed))
            .collect_vec();
        for who in EVERYONE {
            all.clone()
                .for_each(|attribute| builder.tests(who, attribute));
            builder.of_the_file(who);
        }
        builder.of_the_phase();
        for (who, attribute) in iproduct!(EVERYONE, &varying) {
            if has_value && attribute.expr.ty.base == Base::Value {
                builder.with_value(who, attribute);
            }
        }
        let pairs = EVERYONE.into_iter().combinations_with_replacement(2);
        for (pair, one, other) in iproduct!(pairs.collect_vec(), &varying, &varying) {
            // Where v is locked, it is the only decision.
            if !has_value || ![one.slot, other.slot].contains(&Some(Slot::Decision)) {
                builder.relations((pair[0], one), (pair[1], other));
            }
        }
        builder.identities(&varying);
        builder.guards();
        builder.tags(&varying);
        builder.finish(tier)
    }
}

impl<'a> Builder<'_, 'a> {
    fn algorithm(&self) -> &Algorithm {
        self.sources.algorithm
    }

    fn operand(&mut self, who: Who, expr: Expr) -> Operand {
        let is_own = sort_of(&expr).is_some();
        let position = self.expressions.insert_full(expr).0;
        if is_own {
            Operand::Of(who, position)
        } else {
            Operand::Global(position)
        }
    }

    fn attribute(&mut self, who: Who, attribute: &Attribute) -> Operand {
        self.operand(who, attribute.expr.clone())
    }

    fn add(&mut self, atom: Atom, cost: u32) {
        let atom = atom.map(|operand| operand);
        let sorts = |whom| {
            let own = atom.operands().filter_map(move |operand| match operand {
                Operand::Of(who, expr) if who == whom => Some(expr),
                _ => None,
            });
            own.map(|expr| sort_of(&self.expressions[expr]).flatten())
                .collect_vec()
        };
        let [p, q, r] = EVERYONE.map(sorts);
        let is_sorted =
            p.iter().all_equal() && q.iter().all_equal() && r.iter().all(Option::is_none);
        if atom.operands().all_unique() && is_sorted && (q.is_empty() || p.first() <= q.first()) {
            // A decision that nothing reads has no effect, and is seldom the reason for one.
            let is_output = |operand| match operand {
                Operand::Of(_, expr) => {
                    matches!(self.expressions[expr].kind, ExprKind::Of(_, Slot::Decision))
                }
                _ => false,
            };
            let is_idle = !self.reads_decision && atom.operands().any(is_output);
            let cost = cost + u32::from(is_idle);
            let known = self.atoms.entry(atom).or_insert(cost);
            *known = cost.min(*known);
        }
    }

    fn ordered(&mut self, left: Operand, right: Operand, cost: u32) {
        self.add(Atom::AtMost(left, right), cost);
        self.add(Atom::AtMost(right, left), cost);
    }

    /// One variable against what does not depend on a process.
    fn tests(&mut self, who: Who, attribute: &Attribute) {
        let (algorithm, own) = (self.sources.algorithm, self.attribute(who, attribute));
        let (ty, class, slot) = (attribute.expr.ty, &attribute.class, attribute.slot);
        let can_be_none = unguarded(attribute.expr.clone()).1.ty.optional;
        let mut equals = Vec::from_iter(can_be_none.then(|| Expr::none(ty.base)));
        let mut bounds = Vec::new();
        let constants = class.constants.iter().take(MAX_CONSTANTS).cloned();
        let aggregates = self.sources.harvest.aggregates.iter();
        bounds.extend(
            aggregates
                .filter(|it| it.ty.base == ty.base)
                .map(|it| (it.clone(), UNUSUAL)),
        );
        match ty.base {
            Base::Bool if !ty.optional => self.add(Atom::True(own), USUAL),
            Base::Bool => equals
                .extend([true, false].map(|truth| Expr::plain(ExprKind::Bool(truth), ty.base))),
            Base::Enum(index) => {
                let constants = 0..algorithm.enums[index].constants.len();
                equals.extend(
                    constants.map(|constant| Expr::plain(ExprKind::Constant(constant), ty.base)),
                );
            }
            Base::Value => {
                let ends = algorithm.inputs.iter().flat_map(|(low, high)| [low, high]);
                let ends = ends.map(|end| number(end.clone(), ty.base)).collect_vec();
                equals.extend(constants.chain(ends.clone()));
                bounds.extend(
                    ends.into_iter()
                        .filter(|_| slot != Some(Slot::Input))
                        .map(|end| (end, UNUSUAL)),
                );
            }
            Base::Int => {
                bounds.extend(constants.map(|constant| (constant, USUAL)));
                let steps = class.steps.iter().take(MAX_CONSTANTS);
                bounds.extend(steps.map(|step| (step.clone(), FAR_FETCHED)));
                if class.has_size {
                    let params = (0..algorithm.params.len()).map(ExprKind::Param);
                    let sizes = [ExprKind::Literal(Int::ZERO), ExprKind::N]
                        .into_iter()
                        .chain(params);
                    bounds.extend(sizes.map(|size| (Expr::plain(size, ty.base), UNUSUAL)));
                    bounds.extend(self.dwindling_sizes().into_iter().map(|it| (it, USUAL)));
                }
                if class.has_phase || class.has_arithmetic {
                    // That a timestamp is new matters only where the file reckons with its age.
                    let cost = if class.has_arithmetic { USUAL } else { UNUSUAL };
                    bounds.extend([(phase_plus(-1), cost), (phase_plus(0), UNUSUAL)]);
                    let last = self.operand(who, phase_plus(-1));
                    self.add(Atom::AtMost(own, last), USUAL);
                }
                bounds.extend(self.expiries(slot).into_iter().map(|it| (it, USUAL)));
                if class.has_arithmetic {
                    bounds.extend(self.paces(slot).into_iter().map(|pace| (pace, UNUSUAL)));
                }
            }
            Base::Certificate(kind) => {
                let is_it = Expr::plain(ExprKind::Local(1), ty.base).equals(attribute.expr.clone());
                let exists = is_it.over(FoldOp::Exists, "e", Domain::Certificates(kind));
                let is_real = self.operand(who, Expr::any_of([attribute.expr.is_none(), exists]));
                self.add(Atom::True(is_real), USUAL);
            }
            Base::Proc => {}
        }
        if who == Who::Q && matches!(slot, Some(Slot::Blocked | Slot::Crashed)) {
            let other = self.attribute(Who::P, attribute);
            self.add(Atom::Either(other, own), USUAL);
        }
        for other in equals {
            let other = self.operand(who, other);
            self.add(Atom::Equal(own, other), USUAL);
        }
        for (bound, cost) in bounds {
            let bound = self.operand(who, bound);
            self.ordered(own, bound, cost);
            self.add(Atom::Equal(own, bound), cost + 1);
        }
    }

    /// What the variable was set to if that was in the last phase, and depends on nothing but
    /// the phase and the parameters.
    fn expiries(&self, slot: Option<Slot>) -> Vec<Expr> {
        let statements = self.algorithm().statements().into_iter();
        let assigned = statements.filter_map(|statement| match &statement.kind {
            StmtKind::Assign { var, value } if slot == Some(Slot::Var(*var)) => Some(value),
            _ => None,
        });
        let is_expiry = |value: &&Expr| {
            let leaves = value
                .descendants()
                .into_iter()
                .filter(|it| it.children().is_empty());
            let leaves = leaves.filter(|it| !matches!(it.kind, ExprKind::Literal(_)));
            let (phases, others): (Vec<_>, Vec<_>) =
                leaves.partition(|it| it.kind == ExprKind::Phase);
            phases.len() == 1 && !others.is_empty() && others.into_iter().all(is_constant)
        };
        let sums = assigned
            .filter(is_expiry)
            .filter(|it| matches!(it.kind, ExprKind::Sum(_)));
        sums.map(|it| plus(it, -1)).collect()
    }

    /// How many processes are still running, and how many are left if one stops in every phase.
    fn dwindling_sizes(&self) -> Vec<Expr> {
        let stops = [Slot::Crashed, Slot::Blocked].into_iter();
        let stops = stops.filter(|slot| self.sources.flow.live.contains(slot));
        let runs = stops.map(|slot| self.algorithm().slot_of(1, slot).complement());
        let runs = runs.collect_vec();
        if runs.is_empty() {
            return runs;
        }
        let n = Expr::plain(ExprKind::N, Base::Int);
        vec![
            Expr::all_of(runs).over_procs(FoldOp::Count, "s"),
            sum([(n, Int::ONE), (phase_plus(-1), Int::NEG_ONE)]),
        ]
    }

    /// Where a counter stands that moves by one of its constants in every phase, or was set to such a
    /// multiple of the last phase.
    fn paces(&self, slot: Option<Slot>) -> Vec<Expr> {
        let Some(Slot::Var(var)) = slot else {
            return Vec::new();
        };
        let (algorithm, mut steps) = (self.algorithm(), vec![Int::ONE]);
        let assigned = algorithm
            .statements()
            .into_iter()
            .filter_map(|statement| match &statement.kind {
                StmtKind::Assign { var: target, value } if *target == var => Some(value),
                _ => None,
            });
        let assigned = assigned.collect_vec();
        steps.push(assigned.len().into());
        steps.extend(
            assigned
                .iter()
                .flat_map(|value| value.descendants())
                .filter_map(|part| match &part.kind {
                    ExprKind::Scale(step, _) | ExprKind::Literal(step) => Some(step.clone()),
                    _ => None,
                }),
        );
        let init = &algorithm.vars[var].init;
        let start = Some(init).filter(|init| is_constant(init) && !init.ty.optional);
        let steps = steps
            .into_iter()
            .filter(|step| !step.is_zero())
            .unique()
            .take(MAX_CONSTANTS / 2);
        let paces = steps.flat_map(|step| {
            let from_start =
                start.map(|start| sum([(phase_plus(-1), step.clone()), (start.clone(), Int::ONE)]));
            from_start
                .into_iter()
                .chain([-1, 0].map(|lag| sum([(phase_plus(lag), step.clone())])))
        });
        paces.collect()
    }

    fn of_the_file(&mut self, who: Who) {
        let conditions = self.sources.harvest.conditions.iter();
        for condition in conditions
            .filter(|it| self.sources.flow.is_live(it))
            .collect_vec()
        {
            let condition = self.operand(who, condition.clone());
            self.add(Atom::True(condition), USUAL);
        }
        let algorithm = self.algorithm();
        if algorithm.coordinator == Some(Coordinator::Rotating)
            && (algorithm.faults.crash.is_some() || algorithm.faults.byzantine.is_some())
        {
            let has_led = self.operand(who, rank().compared(Relation::Less, phase_plus(0)));
            self.add(Atom::True(has_led), USUAL);
        }
    }

    fn of_the_phase(&mut self) {
        let (harvest, phase) = (&self.sources.harvest, self.operand(Who::P, phase_plus(0)));
        let mut points = vec![number(1, Base::Int)];
        for deadline in harvest.deadlines.iter().unique().take(MAX_CONSTANTS) {
            points.extend([-1, 0, 1].map(|offset| plus(deadline, offset)));
            // What narrows phase by phase is different in each phase up to the deadline.
            if let ExprKind::Literal(last) = &deadline.kind {
                let earlier = (2..=MAX_CONSTANTS).filter(|point| Int::from(*point) < *last);
                points.extend(earlier.map(|point| number(point, Base::Int)));
            }
        }
        points.retain(
            |point| !matches!(&point.kind, ExprKind::Literal(number) if *number < Int::ONE),
        );
        for point in points {
            let point = self.operand(Who::P, point);
            self.add(Atom::AtMost(phase, point), USUAL);
        }
        for period in harvest
            .periods
            .iter()
            .filter(|period| **period <= MAX_CONSTANTS.into())
        {
            let remainder = ExprKind::Mod(Box::new(phase_plus(0)), period.clone());
            let remainder = self.operand(Who::P, Expr::plain(remainder, Base::Int));
            for value in (0..MAX_CONSTANTS).filter(|value| Int::from(*value) < *period) {
                let value = self.operand(Who::P, number(value, Base::Int));
                self.add(Atom::Equal(remainder, value), USUAL);
            }
        }
    }

    fn with_value(&mut self, who: Who, attribute: &Attribute) {
        let (own, class) = (self.attribute(who, attribute), &attribute.class);
        let [is_input, is_decision] =
            [Slot::Input, Slot::Decision].map(|slot| attribute.slot == Some(slot));
        let cost = if is_input { UNUSUAL } else { USUAL };
        self.add(Atom::Equal(own, Operand::Value), cost);
        if attribute.expr.ty.optional && !is_decision {
            self.add(Atom::Compatible(own, Operand::Value), cost);
        }
        let decided = self.sources.flow.class_of(Slot::Decision);
        if (class.is_ordered || decided.is_ordered && is_input) && !is_decision {
            self.ordered(own, Operand::Value, UNUSUAL);
        }
        for constant in decided
            .constants
            .iter()
            .chain(&class.constants)
            .take(MAX_CONSTANTS)
        {
            let constant = self.operand(who, constant.clone());
            self.add(Atom::Equal(constant, Operand::Value), USUAL);
        }
    }

    fn relations(&mut self, (who, one): (Who, &Attribute), (whom, other): (Who, &Attribute)) {
        let (ty, other_ty, slots) = (one.expr.ty, other.expr.ty, [one.slot, other.slot]);
        let is_status = |slot: &Option<Slot>| {
            matches!(slot, Some(Slot::Blocked | Slot::Crashed | Slot::Faulty))
        };
        if ty.base != other_ty.base || slots.iter().any(is_status) {
            return;
        }
        let (left, right) = (self.attribute(who, one), self.attribute(whom, other));
        let inputs = slots
            .iter()
            .filter(|slot| **slot == Some(Slot::Input))
            .count() as u32;
        let are_related = match one.slot.zip(other.slot) {
            Some((one, other)) => self.sources.flow.are_related(one, other),
            None if [one, other]
                .iter()
                .any(|it| matches!(it.expr.kind, ExprKind::Rank(_))) =>
            {
                one.class.has_rank && other.class.has_rank
            }
            None => true,
        };
        let cost = match ty.base {
            _ if !are_related => FAR_FETCHED,
            Base::Bool | Base::Enum(_) | Base::Certificate(_) => UNUSUAL,
            // Every value is some input, so such atoms fit any step and are seldom the reason for one.
            // Inputs that are ordered against each other serve as names.
            _ if inputs == 2 && one.class.is_ordered => USUAL,
            _ if inputs > 0 && !self.sources.harvest.speaks_of_inputs => FAR_FETCHED,
            _ => USUAL + inputs.min(u32::from(whom != Who::R)).max(inputs / 2 * 2),
        };
        let class = if one.slot == Some(Slot::Input) {
            &other.class
        } else {
            &one.class
        };
        self.add(Atom::Equal(left, right), cost);
        if (ty.optional || other_ty.optional)
            && matches!(
                ty.base,
                Base::Value | Base::Proc | Base::Enum(_) | Base::Bool
            )
        {
            self.add(Atom::Compatible(left, right), cost);
        }
        // A part of a tag says little alone.
        let is_part = |it: &&Attribute| self.sources.tags.iter().flatten().contains(&it.expr);
        let cost = cost + u32::from([one, other].iter().all(is_part));
        match ty.base {
            Base::Int => self.ordered(left, right, cost),
            Base::Value if class.is_ordered => {
                self.ordered(left, right, cost + u32::from(inputs < 2))
            }
            _ => {}
        }
        if let Some(slot) = one.slot.filter(|_| {
            ty.base == Base::Int
                && !other_ty.optional
                && !ty.optional
                && cost == USUAL
                && left != right
        }) {
            for distance in self.distances(slot, class.has_arithmetic) {
                for (near, far, whose) in [(left, other, whom), (right, one, who)] {
                    let beyond = sum([(far.expr.clone(), Int::ONE), (distance.clone(), Int::ONE)]);
                    let beyond = self.operand(whose, beyond);
                    self.add(
                        Atom::AtMost(near, beyond),
                        UNUSUAL + u32::from(distance == number(1, Base::Int)),
                    );
                }
            }
        }
    }

    /// The distances that the file names, and those that narrow to them by halves or by steps.
    fn distances(&self, slot: Slot, has_arithmetic: bool) -> Vec<Expr> {
        let named = self.sources.harvest.distances.iter();
        let named = named.filter(|(own, distance)| {
            let is_negative = matches!(&distance.kind, ExprKind::Literal(sign) | ExprKind::Scale(sign, _) if *sign <= Int::ZERO);
            self.sources.flow.are_related(*own, slot) && !is_negative
        });
        let wider = named.flat_map(|(_, distance)| {
            let times = |factor: u8| sum([(distance.clone(), factor.into())]);
            let mut all = vec![times(1)];
            if self.sources.harvest.claims_distance {
                all.extend([2, 4, 8, 16].map(times));
                all.extend([1, 2].map(|step| plus(distance, step)));
            }
            all
        });
        let next = has_arithmetic.then(|| number(1, Base::Int));
        wider.chain(next).unique().take(MAX_CONSTANTS).collect()
    }

    /// That both processes take part is one thought, and costs as one.
    fn guards(&mut self) {
        let guards = self.sources.harvest.guards.iter().unique();
        for guard in guards
            .filter(|it| self.sources.flow.is_live(it) && sort_of(it).is_some())
            .collect_vec()
        {
            let [p, q] = [Who::P, Who::Q].map(|who| self.operand(who, guard.clone().complement()));
            self.add(Atom::Either(p, q), USUAL);
        }
    }

    fn tags(&mut self, attributes: &[&Attribute]) {
        let attribute = |part: &Expr| attributes.iter().find(|it| it.expr == *part);
        let tags = self.sources.tags.iter();
        let tags = tags.filter_map(|[major, minor]| Some([*attribute(major)?, *attribute(minor)?]));
        let tags = iproduct!(EVERYONE, tags.collect_vec()).collect_vec();
        for ((who, one), (whom, other)) in iproduct!(&tags, &tags) {
            let [kinds, others] = [one, other].map(|tag| tag.map(|it| it.expr.ty.base));
            if kinds == others {
                let left = one.map(|it| self.attribute(*who, it));
                let right = other.map(|it| self.attribute(*whom, it));
                self.add(Atom::Precedes(left, right), USUAL);
                self.add(Atom::Matches(left, right), USUAL);
            }
        }
    }

    fn identities(&mut self, attributes: &[&Attribute]) {
        let itself =
            EVERYONE.map(|who| self.operand(who, Expr::plain(ExprKind::Local(0), Base::Proc)));
        self.add(Atom::Equal(itself[0], itself[1]), USUAL);
        for (who, attribute, named) in iproduct!(EVERYONE, attributes, itself) {
            if attribute.expr.ty.base == Base::Proc {
                let own = self.attribute(who, attribute);
                self.add(Atom::Equal(own, named), USUAL);
            }
        }
    }

    fn finish(self, tier: Tier) -> Vocabulary<'a> {
        let affordable = self
            .atoms
            .into_iter()
            .filter(|(_, cost)| *cost <= tier.atom_cost);
        let (mut counted, mut atoms): (Vec<_>, Vec<_>) = affordable
            .sorted_by_key(|(_, cost)| *cost)
            .partition(|(atom, _)| atom.mentions(Who::R));
        truncate(&mut counted, MAX_COUNTED_ATOMS);
        let thresholds = self.sources.thresholds.clone();
        // A clause has one count that is searched for, and may have more that say how many hold v.
        for ((position, (atom, own_cost)), (threshold, (_, cost))) in
            iproduct!(counted.iter().enumerate(), thresholds.iter().enumerate())
        {
            if matches!(atom, Atom::Equal(_, Operand::Value)) && *cost == 0 && *own_cost == USUAL {
                atoms.push((Atom::Reaches((position, true), threshold), FAR_FETCHED));
            }
        }
        truncate(&mut atoms, MAX_ATOMS);
        let equation = |(atom, _): &(Atom, u32)| match *atom {
            Atom::AtMost(left, right) if atom.mentions(Who::P) || atom.mentions(Who::Q) => {
                let equation = Atom::Equal(left.min(right), left.max(right));
                counted.iter().position(|(other, _)| *other == equation)
            }
            _ => None,
        };
        let itself = self
            .expressions
            .get_index_of(&Expr::plain(ExprKind::Local(0), Base::Proc));
        let same = itself.map(|it| Atom::Equal(Operand::Of(Who::P, it), Operand::Of(Who::Q, it)));
        let sorts = self.expressions.iter().map(sort_of).collect_vec();
        let voting = voting_variables(self.sources.algorithm);
        let is_vote = |(atom, _): &(Atom, u32)| {
            atom.operands().all(|operand| match operand {
                Operand::Of(Who::R, at) => {
                    variables(&self.expressions[at]).all(|it| voting.contains(&it))
                }
                _ => true,
            })
        };
        Vocabulary {
            is_vote: counted.iter().map(is_vote).collect(),
            algorithm: self.sources.algorithm,
            expressions: self.expressions.into_iter().zip(sorts).collect(),
            same: atoms.iter().position(|(atom, _)| Some(*atom) == same),
            equations: counted.iter().map(equation).collect(),
            atoms,
            counted,
            thresholds,
        }
    }
}

fn truncate(atoms: &mut Vec<(Atom, u32)>, most: usize) {
    if atoms.len() > most {
        debug!(
            "leaving out the {} dearest of {} atoms",
            atoms.len() - most,
            atoms.len()
        );
        atoms.truncate(most);
    }
}
