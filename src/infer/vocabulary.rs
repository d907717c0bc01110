//! The atoms of the grammar, drawn from the file's types and from how it uses each variable.

use indexmap::{IndexMap, IndexSet};
use itertools::{Itertools, iproduct};
use tracing::debug;

use super::flow::Flow;
use super::operands::{Harvest, number, phase_plus, plus, sum};
use super::threshold::Threshold;
use crate::budget::infer::{ATOM_COST, MAX_ATOMS, MAX_CONSTANTS, MAX_COUNTED_ATOMS, Tier};
use crate::lang::{Algorithm, Base, Expr, ExprKind, Int, Slot};
use crate::semantics::Value;

const USUAL: u32 = ATOM_COST;
const UNUSUAL: u32 = ATOM_COST + 1;
const FAR_FETCHED: u32 = ATOM_COST + 2;

/// The two processes of a clause, and the one that its count ranges over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Who {
    P,
    Q,
    R,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Operand {
    /// A position among the vocabulary's expressions, for this process.
    Of(Who, usize),
    /// The same, where it speaks of no process.
    Global(usize),
    /// The v of a lock or of an absence.
    Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Atom {
    True(Operand),
    Equal(Operand, Operand),
    /// Equal, unless one is `none`.
    Compatible(Operand, Operand),
    /// `none` is least.
    AtMost(Operand, Operand),
    /// The processes with this counted literal reach this threshold.
    Reaches(Literal, usize),
}

/// A position among some atoms, and a truth value.
pub(super) type Literal = (usize, bool);

pub(super) struct Vocabulary {
    pub algorithm: std::sync::Arc<Algorithm>,
    pub expressions: IndexSet<Expr>,
    /// With their costs, cheapest first: those about `P` and `Q`, and those about `R`.
    pub atoms: Vec<(Atom, u32)>,
    pub counted: Vec<(Atom, u32)>,
    pub thresholds: Vec<(Threshold, u32)>,
}

/// What the vocabulary is made from.
pub(super) struct Sources<'a> {
    pub algorithm: &'a Algorithm,
    pub flow: Flow,
    pub harvest: Harvest,
    pub thresholds: Vec<(Threshold, u32)>,
}

struct Builder<'a> {
    sources: &'a Sources<'a>,
    expressions: IndexSet<Expr>,
    atoms: IndexMap<Atom, u32>,
}

impl Atom {
    pub fn operands(self) -> impl Iterator<Item = Operand> {
        let (first, second) = match self {
            Self::True(only) => (Some(only), None),
            Self::Equal(left, right)
            | Self::Compatible(left, right)
            | Self::AtMost(left, right) => (Some(left), Some(right)),
            Self::Reaches(..) => (None, None),
        };
        first.into_iter().chain(second)
    }

    pub fn mentions(self, who: Who) -> bool {
        self.operands()
            .any(|operand| matches!(operand, Operand::Of(own, _) if own == who))
    }
}

impl Vocabulary {
    pub fn slots_in(&self, atom: Atom) -> Vec<Slot> {
        if let Atom::Reaches((counted, _), _) = atom {
            return self.slots_in(self.counted[counted].0);
        }
        let parts = atom.operands().flat_map(|operand| match operand {
            Operand::Of(_, expr) | Operand::Global(expr) => self.expressions[expr].descendants(),
            Operand::Value => Vec::new(),
        });
        let slots = parts.filter_map(|part| match part.kind {
            ExprKind::Of(_, slot) => Some(slot),
            _ => None,
        });
        slots.collect()
    }

    /// `fixed` says which one value a variable has had in all runs, if so.
    pub fn new(
        sources: &Sources,
        tier: Tier,
        has_value: bool,
        fixed: impl Fn(Slot) -> Option<Value>,
    ) -> Self {
        let mut builder = Builder {
            sources,
            expressions: IndexSet::new(),
            atoms: IndexMap::new(),
        };
        let live = &sources.flow.live;
        let varying = live
            .iter()
            .copied()
            .filter(|slot| fixed(*slot).is_none())
            .collect_vec();
        let varying = &varying[..varying.len().min(MAX_ATOMS)];
        for who in [Who::P, Who::Q, Who::R] {
            live.iter()
                .take(MAX_ATOMS)
                .for_each(|slot| builder.tests(who, *slot));
            builder.of_the_file(who);
        }
        builder.of_the_phase();
        for (who, &slot) in iproduct!([Who::P, Who::Q, Who::R], varying) {
            // Where v is locked, it is the only decision.
            if has_value && builder.algorithm().type_of(slot).base == Base::Value {
                builder.with_value(who, slot);
            }
        }
        let pairs = [Who::P, Who::Q, Who::R]
            .into_iter()
            .combinations_with_replacement(2);
        for (pair, &one, &other) in iproduct!(pairs.collect_vec(), varying, varying) {
            if !has_value || one != Slot::Decision && other != Slot::Decision {
                builder.relations((pair[0], one), (pair[1], other));
            }
        }
        builder.identities(varying);
        builder.finish(tier)
    }
}

impl Builder<'_> {
    fn algorithm(&self) -> &Algorithm {
        self.sources.algorithm
    }

    fn operand(&mut self, who: Who, expr: Expr) -> Operand {
        let is_own = expr
            .descendants()
            .iter()
            .any(|part| part.kind == ExprKind::Local(0));
        let position = self.expressions.insert_full(expr).0;
        if is_own {
            Operand::Of(who, position)
        } else {
            Operand::Global(position)
        }
    }

    fn slot(&mut self, who: Who, slot: Slot) -> Operand {
        self.operand(who, self.algorithm().slot_of(0, slot))
    }

    fn add(&mut self, atom: Atom, cost: u32) {
        let atom = match atom {
            Atom::Equal(left, right) => Atom::Equal(left.min(right), left.max(right)),
            Atom::Compatible(left, right) => Atom::Compatible(left.min(right), left.max(right)),
            other => other,
        };
        if atom.operands().all_unique() {
            let known = self.atoms.entry(atom).or_insert(cost);
            *known = cost.min(*known);
        }
    }

    fn ordered(&mut self, left: Operand, right: Operand, cost: u32) {
        self.add(Atom::AtMost(left, right), cost);
        self.add(Atom::AtMost(right, left), cost);
    }

    /// One variable against what does not depend on a process.
    fn tests(&mut self, who: Who, slot: Slot) {
        let algorithm = self.sources.algorithm;
        let (ty, class, own) = (
            algorithm.type_of(slot),
            self.sources.flow.class_of(slot),
            self.slot(who, slot),
        );
        let mut equals = Vec::from_iter(ty.optional.then(|| Expr::none(ty.base)));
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
                        .filter(|_| slot != Slot::Input)
                        .map(|end| (end, UNUSUAL)),
                );
            }
            Base::Int => {
                bounds.extend(constants.map(|constant| (constant, USUAL)));
                if class.has_size {
                    let params = (0..algorithm.params.len()).map(ExprKind::Param);
                    let sizes = [ExprKind::Literal(Int::ZERO), ExprKind::N]
                        .into_iter()
                        .chain(params);
                    bounds.extend(sizes.map(|size| (Expr::plain(size, ty.base), UNUSUAL)));
                }
                if class.has_phase || class.has_arithmetic {
                    bounds.extend([(phase_plus(-1), USUAL), (phase_plus(0), UNUSUAL)]);
                }
                if class.has_arithmetic {
                    bounds.extend(self.paces(slot).into_iter().map(|pace| (pace, UNUSUAL)));
                }
            }
            _ => {}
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

    /// Where a counter stands that moves by one of its constants in every phase, or was set to such a
    /// multiple of the last phase.
    fn paces(&self, slot: Slot) -> Vec<Expr> {
        let Slot::Var(var) = slot else {
            return Vec::new();
        };
        let (algorithm, mut steps) = (self.algorithm(), vec![Int::ONE]);
        let assigned = algorithm
            .statements()
            .into_iter()
            .filter_map(|statement| match &statement.kind {
                crate::lang::StmtKind::Assign { var: target, value } if *target == var => {
                    Some(value)
                }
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
        let start = Some(init).filter(|init| super::flow::is_constant(init) && !init.ty.optional);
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
        let is_live = |part: &&Expr| !matches!(part.kind, ExprKind::Of(_, slot) if !self.sources.flow.live.contains(&slot));
        let conditions = self.sources.harvest.conditions.iter();
        for condition in conditions
            .filter(|it| it.descendants().iter().all(is_live))
            .collect_vec()
        {
            let condition = self.operand(who, condition.clone());
            self.add(Atom::True(condition), USUAL);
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

    fn with_value(&mut self, who: Who, slot: Slot) {
        let (own, class) = (self.slot(who, slot), self.sources.flow.class_of(slot));
        let cost = if slot == Slot::Input { UNUSUAL } else { USUAL };
        self.add(Atom::Equal(own, Operand::Value), cost);
        if self.algorithm().type_of(slot).optional && slot != Slot::Decision {
            self.add(Atom::Compatible(own, Operand::Value), cost);
        }
        let decided = self.sources.flow.class_of(Slot::Decision);
        if (class.is_ordered || decided.is_ordered && slot == Slot::Input) && slot != Slot::Decision
        {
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

    fn relations(&mut self, (who, one): (Who, Slot), (whom, other): (Who, Slot)) {
        let (flow, algorithm) = (&self.sources.flow, self.sources.algorithm);
        let (ty, other_ty) = (algorithm.type_of(one), algorithm.type_of(other));
        if ty.base != other_ty.base || one == Slot::Blocked || other == Slot::Blocked {
            return;
        }
        let (left, right) = (self.slot(who, one), self.slot(whom, other));
        let inputs = [one, other]
            .iter()
            .filter(|slot| **slot == Slot::Input)
            .count() as u32;
        let cost = match ty.base {
            _ if !flow.are_related(one, other) => FAR_FETCHED,
            Base::Bool | Base::Enum(_) => UNUSUAL,
            _ => USUAL + inputs.min(u32::from(whom != Who::R)).max(inputs / 2 * 2),
        };
        let class = flow.class_of(if one == Slot::Input { other } else { one });
        self.add(Atom::Equal(left, right), cost);
        if (ty.optional || other_ty.optional) && ty.base != Base::Int {
            self.add(Atom::Compatible(left, right), cost);
        }
        match ty.base {
            Base::Int => self.ordered(left, right, cost),
            Base::Value if class.is_ordered => self.ordered(left, right, cost + 1),
            _ => {}
        }
        if ty.base == Base::Int && !other_ty.optional && !ty.optional && cost == USUAL {
            for distance in self.distances(one, class.has_arithmetic) {
                for ((near, who), (far, whom)) in
                    [((one, who), (other, whom)), ((other, whom), (one, who))]
                {
                    let beyond = sum([
                        (algorithm.slot_of(0, far), Int::ONE),
                        (distance.clone(), Int::ONE),
                    ]);
                    if (near, who) != (far, whom) {
                        let atom = Atom::AtMost(self.slot(who, near), self.operand(whom, beyond));
                        self.add(atom, UNUSUAL);
                    }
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
            let doubled = [1, 2, 4, 8, 16].map(|factor| sum([(distance.clone(), factor.into())]));
            doubled
                .into_iter()
                .chain([1, 2].map(|step| plus(distance, step)))
        });
        let next = has_arithmetic.then(|| number(1, Base::Int));
        wider.chain(next).unique().take(MAX_CONSTANTS).collect()
    }

    fn identities(&mut self, slots: &[Slot]) {
        let everyone = [Who::P, Who::Q, Who::R];
        let itself =
            everyone.map(|who| self.operand(who, Expr::plain(ExprKind::Local(0), Base::Proc)));
        self.add(Atom::Equal(itself[0], itself[1]), USUAL);
        for (who, &slot, named) in iproduct!(everyone, slots, itself) {
            if self.algorithm().type_of(slot).base == Base::Proc {
                let own = self.slot(who, slot);
                self.add(Atom::Equal(own, named), USUAL);
            }
        }
    }

    fn finish(self, tier: Tier) -> Vocabulary {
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
        for ((position, (atom, _)), (threshold, (_, cost))) in
            iproduct!(counted.iter().enumerate(), thresholds.iter().enumerate())
        {
            if matches!(atom, Atom::Equal(_, Operand::Value))
                && *cost == 0
                && tier.atom_cost >= FAR_FETCHED
            {
                atoms.push((Atom::Reaches((position, true), threshold), FAR_FETCHED));
            }
        }
        truncate(&mut atoms, MAX_ATOMS);
        Vocabulary {
            algorithm: self.sources.algorithm.clone().into(),
            expressions: self.expressions,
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
