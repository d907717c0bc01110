//! Declarations and statements, with every name resolved to an index.

use std::sync::Arc;

use super::{Expr, ExprKind, Int, Site, Type};
pub(crate) use crate::lang::syntax::{Coordinator, Timing};
use crate::lang::{Diagnostic, Source, Span};

#[derive(Clone, Debug, Default)]
pub(crate) struct Algorithm {
    pub source: Arc<Source>,
    pub name: String,
    pub params: Vec<String>,
    /// The `where` clauses, over `n` and the parameters.
    pub param_conditions: Vec<Expr>,
    /// The least and the greatest input.
    pub inputs: Option<(Int, Int)>,
    pub coordinator: Option<Coordinator>,
    pub corruptible: bool,
    pub faults: Faults,
    pub certificates: Vec<Certificate>,
    /// The properties that `claims` names, if it is there.
    pub claims: Option<Vec<Property>>,
    pub enums: Vec<Enum>,
    pub vars: Vec<Var>,
    /// The name of each `def`. The checker has written out their uses.
    pub definitions: Vec<String>,
    pub rounds: Vec<Round>,
    /// An assumption that is undefined does not hold.
    pub assumptions: Vec<Expr>,
    /// What is assumed of the initial state. One that is undefined does not hold, and one that
    /// reads a variable says nothing if an initial value is undefined.
    pub initially: Vec<Expr>,
    pub properties: Vec<UserProperty>,
    /// The `termination` block in order; empty if there is none.
    pub good_phases: Vec<GoodPhase>,
    pub hints: Hints,
    /// Text that is accepted but may mislead, in the order of the file. Each has a span.
    pub warnings: Vec<Diagnostic>,
}

/// How many processes may be faulty in each way, as `int`s over `n` and the parameters. The two
/// sets are disjoint. The empty set is always allowed, even under a negative bound.
#[derive(Clone, Debug, Default)]
pub(crate) struct Faults {
    pub crash: Option<Expr>,
    pub byzantine: Option<Expr>,
}

/// A kind of certificate. Its fields are those of its round's message, none of them a certificate.
#[derive(Clone, Debug)]
pub(crate) struct Certificate {
    pub name: String,
    pub round: usize,
    /// Over `n`, the parameters and local 0, the number of signers. More signers never break it.
    pub condition: Expr,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Enum {
    pub name: String,
    pub constants: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Var {
    pub name: String,
    pub ty: Type,
    pub init: Expr,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Round {
    pub name: String,
    pub send: Option<SendRule>,
    pub body: Vec<Stmt>,
    pub span: Span,
}

/// The target and the fields are evaluated only where `when` holds.
#[derive(Clone, Debug)]
pub(crate) struct SendRule {
    pub fields: Vec<Field>,
    /// `None` sends to all.
    pub target: Option<Expr>,
    pub when: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: String,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub(crate) struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum StmtKind {
    /// `value` has exactly the variable's type.
    Assign {
        var: usize,
        value: Expr,
    },
    /// Binds the next local until the end of the block.
    Let {
        name: String,
        value: Expr,
    },
    /// Binds the next local, until the end of the block, to any `value` in the range of the inputs.
    Any {
        site: Site,
        name: String,
    },
    If {
        condition: Expr,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    /// Binds the next local, a message, in `condition` and `then`.
    /// The condition must be defined for every message in the inbox.
    IfSome {
        site: Site,
        name: String,
        condition: Option<Expr>,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    Either {
        site: Site,
        branches: Vec<Vec<Stmt>>,
    },
    /// The operand has type `value`.
    Decide(Expr),
    Wait(Expr),
}

/// Where its formula is undefined, it is broken, and so is `defined`; the run goes on.
#[derive(Clone, Debug)]
pub(crate) struct UserProperty {
    pub name: String,
    pub formula: Expr,
}

#[derive(Clone, Debug)]
pub(crate) struct GoodPhase {
    pub timing: Timing,
    pub formula: Expr,
}

/// A hint that is undefined is false.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Hints {
    pub invariants: Vec<Expr>,
    /// Local 0 is the locked value.
    pub locked: Option<Expr>,
    /// At most one for each `later`, in order.
    pub between: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Property {
    Defined,
    Agreement,
    Validity,
    Unanimity,
    Termination,
    /// An index into [`Algorithm::properties`].
    User(usize),
}

impl Property {
    const BUILT_IN: [(Self, &str); 5] = [
        (Self::Defined, "defined"),
        (Self::Agreement, "agreement"),
        (Self::Validity, "validity"),
        (Self::Unanimity, "unanimity"),
        (Self::Termination, "termination"),
    ];

    /// The built-in property of this name.
    pub fn built_in(name: &str) -> Option<Self> {
        let named = Self::BUILT_IN.iter().find(|(_, it)| *it == name);
        named.map(|&(property, _)| property)
    }
}

impl Faults {
    pub fn exist(&self) -> bool {
        self.crash.is_some() || self.byzantine.is_some()
    }
}

impl SendRule {
    /// The fields, the target and the condition.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let fields = self.fields.iter().map(|field| &field.value);
        fields.chain(&self.target).chain(&self.when)
    }
}

impl Algorithm {
    /// The outermost expressions of every `send` and statement.
    pub fn round_expressions(&self) -> impl Iterator<Item = &Expr> {
        let sends = self.rounds.iter().flat_map(|round| &round.send);
        let statements = self.statements().into_iter().filter_map(Stmt::expr);
        sends.flat_map(SendRule::expressions).chain(statements)
    }

    /// Every statement of every round, nested ones included, in source order.
    pub fn statements(&self) -> Vec<&Stmt> {
        self.rounds.iter().flat_map(Round::statements).collect()
    }

    /// Whether a parameter, a variable, a constant, a `def` or a certificate has this name.
    pub fn declares(&self, name: &str) -> bool {
        let constants = self.enums.iter().flat_map(|declared| &declared.constants);
        let variables = self.vars.iter().map(|var| &var.name);
        let mut names = self
            .params
            .iter()
            .chain(variables)
            .chain(constants)
            .chain(&self.definitions)
            .chain(self.certificates.iter().map(|it| &it.name));
        names.any(|declared| declared == name)
    }

    /// Every outermost expression of the file.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let (faults, hints) = (&self.faults, &self.hints);
        (self.param_conditions.iter())
            .chain(faults.crash.iter().chain(&faults.byzantine))
            .chain(self.certificates.iter().map(|it| &it.condition))
            .chain(self.vars.iter().map(|var| &var.init))
            .chain(self.round_expressions())
            .chain(&self.assumptions)
            .chain(&self.initially)
            .chain(self.good_phases.iter().map(|good| &good.formula))
            .chain(self.properties.iter().map(|user| &user.formula))
            .chain(
                hints
                    .invariants
                    .iter()
                    .chain(&hints.locked)
                    .chain(&hints.between),
            )
    }

    /// Whether a message may arrive with fields that nobody computed.
    pub fn has_arbitrary_messages(&self) -> bool {
        self.corruptible || self.faults.byzantine.is_some()
    }

    /// Whether renaming the processes turns every run into a run.
    pub fn is_symmetric(&self) -> bool {
        let mut parts = self.expressions().flat_map(Expr::descendants);
        self.coordinator != Some(Coordinator::Rotating)
            && !parts.any(|part| matches!(part.kind, ExprKind::Rank(_)))
    }

    /// The fields of a kind of certificate.
    pub fn certified_fields(&self, kind: usize) -> &[Field] {
        self.rounds[self.certificates[kind].round].fields()
    }

    pub fn decides(&self) -> bool {
        let statements = self.statements();
        statements
            .iter()
            .any(|stmt| matches!(stmt.kind, StmtKind::Decide(_)))
    }

    pub fn has_any_value(&self) -> bool {
        let statements = self.statements();
        statements
            .iter()
            .any(|stmt| matches!(stmt.kind, StmtKind::Any { .. }))
    }

    /// Whether the value is in the range of the inputs.
    pub fn is_in_range(&self, value: &Int) -> bool {
        let range = self.inputs.as_ref();
        range.is_none_or(|(least, greatest)| least <= value && value <= greatest)
    }

    pub fn waits(&self) -> bool {
        let statements = self.statements();
        statements
            .iter()
            .any(|stmt| matches!(stmt.kind, StmtKind::Wait(_)))
    }

    pub fn property_name(&self, property: Property) -> &str {
        match property {
            Property::User(index) => &self.properties[index].name,
            _ => {
                let named = Property::BUILT_IN.iter().find(|(it, _)| *it == property);
                named.map_or("", |(_, name)| name)
            }
        }
    }

    /// The properties that one may ask of this file.
    pub fn all_properties(&self) -> Vec<Property> {
        let mut properties = vec![Property::Defined];
        if self.decides() {
            properties.extend([Property::Agreement, Property::Validity, Property::Unanimity]);
        }
        if !self.good_phases.is_empty() {
            properties.push(Property::Termination);
        }
        properties.extend((0..self.properties.len()).map(Property::User));
        properties
    }

    pub fn default_properties(&self) -> Vec<Property> {
        let mut properties = self.all_properties();
        properties.retain(|property| match (property, &self.claims) {
            (Property::Defined | Property::User(_), _) => true,
            (_, Some(claims)) => claims.contains(property),
            (Property::Validity, None) => !self.has_arbitrary_messages(),
            (Property::Unanimity, None) => self.has_arbitrary_messages(),
            (Property::Agreement | Property::Termination, None) => true,
        });
        properties
    }
}

impl Round {
    /// The fields of its message; none if it has no `send`.
    pub fn fields(&self) -> &[Field] {
        self.send.as_ref().map_or(&[], |send| &send.fields)
    }

    /// Its statements, nested ones included, in source order.
    pub fn statements(&self) -> Vec<&Stmt> {
        let mut found = Vec::new();
        let mut pending: Vec<&Stmt> = self.body.iter().rev().collect();
        while let Some(stmt) = pending.pop() {
            found.push(stmt);
            pending.extend(stmt.blocks().into_iter().flatten().rev());
        }
        found
    }
}

impl Stmt {
    pub fn blocks(&self) -> Vec<&[Stmt]> {
        match &self.kind {
            StmtKind::If {
                then, otherwise, ..
            }
            | StmtKind::IfSome {
                then, otherwise, ..
            } => {
                vec![then, otherwise]
            }
            StmtKind::Either { branches, .. } => branches.iter().map(Vec::as_slice).collect(),
            _ => Vec::new(),
        }
    }

    /// The expression that the statement itself evaluates.
    pub fn expr(&self) -> Option<&Expr> {
        match &self.kind {
            StmtKind::Assign { value, .. } | StmtKind::Let { value, .. } => Some(value),
            StmtKind::If { condition, .. } => Some(condition),
            StmtKind::IfSome { condition, .. } => condition.as_ref(),
            StmtKind::Decide(expr) | StmtKind::Wait(expr) => Some(expr),
            StmtKind::Either { .. } | StmtKind::Any { .. } => None,
        }
    }
}
