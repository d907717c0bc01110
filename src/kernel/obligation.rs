//! Which obligations imply a claim, and which hints each assumes and establishes.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::lang::{Algorithm, Expr, ExprKind, GoodPhase, Int, Property, StmtKind, Timing};

/// Good phases that are disjunctions are split into at most this many cases.
const MAX_CASES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Claim {
    Property(Property),
    NeverDecides,
}

/// When a hint is claimed to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Role {
    /// At the start of every phase.
    Invariant,
    /// Once v is decided, or from the start if every input is v.
    Lock,
    /// Always, if v is a foreign value.
    Absence,
    /// From the end of this stretch of good phases.
    Between(usize),
}

/// A formula about one state. If its role speaks of v, that is local 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Hint {
    pub role: Role,
    pub formula: Arc<Expr>,
}

/// The values that validity shows never to be decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Foreign {
    NobodysInput,
    OutsideTheInputs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Obligation {
    BaseDefined,
    Base,
    Step,
    StepDefined,
    PropertiesDefined,
    Property(usize),
    ValidityBase(Foreign),
    ValidityStep(Foreign),
    UnanimousStart,
    Silence,
    /// By the round in which v is first decided.
    FirstDecision(usize),
    Stability,
    GoodPhases {
        stretch: usize,
        case: usize,
    },
    BetweenKept(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Goal {
    /// One of the goals that the obligation has whatever the hints are.
    Own(usize),
    Hint(Hint),
}

/// Part of an obligation: these goals, to be shown from its premises and the given hints.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sequent {
    pub obligation: Obligation,
    pub given: Vec<Hint>,
    pub goals: Vec<Goal>,
}

impl Claim {
    /// What every claim rests on: the invariants hold, and no run ends in an error.
    pub const COMMON: [Obligation; 4] = [
        Obligation::BaseDefined,
        Obligation::Base,
        Obligation::Step,
        Obligation::StepDefined,
    ];

    /// Each of these lists implies the claim, together with [`Self::COMMON`].
    pub fn routes(self, algorithm: &Algorithm) -> Vec<Vec<Obligation>> {
        use Obligation as O;
        let unanimity = vec![O::UnanimousStart, O::Stability];
        let never_decided = |foreign| vec![O::ValidityBase(foreign), O::ValidityStep(foreign)];
        let route = match self {
            Self::NeverDecides => vec![O::Silence],
            Self::Property(Property::Defined) => vec![O::PropertiesDefined],
            Self::Property(Property::User(index)) => vec![O::Property(index)],
            Self::Property(Property::Unanimity) => unanimity,
            Self::Property(Property::Termination) => termination(algorithm),
            Self::Property(Property::Agreement) => {
                let first = deciding_rounds(algorithm).map(O::FirstDecision);
                first.chain([O::Stability]).collect()
            }
            Self::Property(Property::Validity) if has_two_inputs(algorithm) => {
                let by_unanimity = [never_decided(Foreign::OutsideTheInputs), unanimity].concat();
                return vec![never_decided(Foreign::NobodysInput), by_unanimity];
            }
            Self::Property(Property::Validity) => never_decided(Foreign::NobodysInput),
        };
        vec![route]
    }
}

impl Obligation {
    /// Whether it speaks of the initial state, and not of an arbitrary one.
    pub fn is_initial(self) -> bool {
        matches!(
            self,
            Self::BaseDefined | Self::Base | Self::ValidityBase(_) | Self::UnanimousStart
        )
    }

    /// Whether hints of this role may be taken to hold in its first state.
    pub fn assumes(self, role: Role) -> bool {
        match (self, role) {
            (_, Role::Invariant) => !self.is_initial(),
            (Self::Stability, Role::Lock) | (Self::ValidityStep(_), Role::Absence) => true,
            (Self::GoodPhases { stretch, .. }, Role::Between(earlier)) => earlier < stretch,
            (Self::BetweenKept(stretch), Role::Between(earlier)) => earlier <= stretch,
            _ => false,
        }
    }

    /// The role of the hints that must be shown to hold in its last state.
    pub fn establishes(self) -> Option<Role> {
        match self {
            Self::Base | Self::Step => Some(Role::Invariant),
            Self::UnanimousStart | Self::FirstDecision(_) | Self::Stability => Some(Role::Lock),
            Self::ValidityBase(_) | Self::ValidityStep(_) => Some(Role::Absence),
            Self::GoodPhases { stretch, .. } | Self::BetweenKept(stretch) => {
                Some(Role::Between(stretch))
            }
            _ => None,
        }
    }
}

impl Role {
    pub fn speaks_of_value(self) -> bool {
        matches!(self, Self::Lock | Self::Absence)
    }
}

impl Hint {
    pub fn new(role: Role, formula: Expr) -> Self {
        let formula = Arc::new(formula);
        Self { role, formula }
    }
}

impl Goal {
    pub fn hint(&self) -> Option<&Hint> {
        match self {
            Self::Own(_) => None,
            Self::Hint(hint) => Some(hint),
        }
    }
}

fn deciding_rounds(algorithm: &Algorithm) -> impl Iterator<Item = usize> {
    algorithm.rounds.iter().positions(|round| {
        let mut statements = round.statements().into_iter();
        statements.any(|statement| matches!(statement.kind, StmtKind::Decide(_)))
    })
}

fn has_two_inputs(algorithm: &Algorithm) -> bool {
    let inputs = algorithm.inputs.as_ref();
    inputs.is_some_and(|(low, high)| high - low <= Int::ONE)
}

fn termination(algorithm: &Algorithm) -> Vec<Obligation> {
    let mut all = Vec::new();
    for (stretch, phases) in stretches(algorithm).into_iter().enumerate() {
        all.extend(stretch.checked_sub(1).map(Obligation::BetweenKept));
        all.extend((0..cases(phases).len()).map(|case| Obligation::GoodPhases { stretch, case }));
    }
    all
}

/// The good phases, in groups that follow each other without a gap.
pub(super) fn stretches(algorithm: &Algorithm) -> Vec<&[GoodPhase]> {
    let phases = &algorithm.good_phases;
    let groups = phases.chunk_by(|_, next| next.timing == Timing::Next);
    groups.collect()
}

/// Formulas for each phase of the stretch, one list of which holds whenever the stretch does.
pub(super) fn cases(stretch: &[GoodPhase]) -> Vec<Vec<&Expr>> {
    let mut cases = 1;
    let disjuncts = stretch.iter().map(|good| match &good.formula.kind {
        ExprKind::Or(parts) if cases * parts.len() <= MAX_CASES => {
            cases *= parts.len();
            parts.iter().collect()
        }
        _ => vec![&good.formula],
    });
    disjuncts.multi_cartesian_product().collect()
}
