//! Expressions that are made in code, in the form that the checker gives them.

use super::{Algorithm, Base, Domain, Expr, ExprKind, Fold, FoldOp, Relation, Slot, Span, Type};

impl Algorithm {
    pub fn type_of(&self, slot: Slot) -> Type {
        match slot {
            Slot::Var(index) => self.vars[index].ty,
            Slot::Input => Type::plain(Base::Value),
            Slot::Decision => Type::optional(Base::Value),
            Slot::Blocked | Slot::Faulty | Slot::Byzantine | Slot::Crashed => {
                Type::plain(Base::Bool)
            }
            Slot::Coord => Type::plain(Base::Proc),
        }
    }

    /// `p.x`, for the process that a local holds.
    pub fn slot_of(&self, local: usize, slot: Slot) -> Expr {
        let process = Expr::plain(ExprKind::Local(local), Base::Proc);
        Expr::built(ExprKind::Of(Box::new(process), slot), self.type_of(slot))
    }
}

impl Expr {
    pub fn built(kind: ExprKind, ty: Type) -> Self {
        let span = Span::default();
        Self { kind, ty, span }
    }

    pub fn plain(kind: ExprKind, base: Base) -> Self {
        Self::built(kind, Type::plain(base))
    }

    pub fn none(base: Base) -> Self {
        Self::built(ExprKind::None, Type::optional(base))
    }

    /// Whether it reads nothing that only a round or an assumption can.
    pub fn is_about_state(&self) -> bool {
        use ExprKind as K;
        self.descendants().iter().all(|part| match &part.kind {
            K::Me | K::Own(_) | K::Field { .. } | K::Suspected(..) | K::SameSet(..) => false,
            K::Consistent(_) | K::Certify(_) => false,
            K::Of(_, slot) => *slot != Slot::Coord,
            K::Member(_, domain) => matches!(domain, Domain::Procs),
            K::Fold(fold) => matches!(fold.domain, Domain::Procs | Domain::Certificates(_)),
            _ => true,
        })
    }

    pub fn complement(self) -> Self {
        let opposite = |relation| match relation {
            Relation::Less => Relation::GreaterOrEqual,
            Relation::LessOrEqual => Relation::Greater,
            Relation::Greater => Relation::LessOrEqual,
            _ => Relation::Less,
        };
        let kind = match self.kind {
            ExprKind::Not(inner) => return *inner,
            ExprKind::Compare(relation, left, right) if relation != Relation::Equal => {
                ExprKind::Compare(opposite(relation), left, right)
            }
            _ => ExprKind::Not(Box::new(self)),
        };
        Self::plain(kind, Base::Bool)
    }

    /// The parts of nested `and`s, or else the whole.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match &self.kind {
            ExprKind::And(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            _ => vec![self],
        }
    }

    /// The same, with a `forall` said of each part of its body, unless it is over a heard-of set.
    pub fn clauses(&self) -> Vec<Self> {
        let of_part = |part: &Self| match &part.kind {
            ExprKind::Fold(fold)
                if fold.op == FoldOp::Forall && fold.domain.receiver().is_none() =>
            {
                let bodies = fold.body.iter().flat_map(Self::clauses);
                let whole = |body: Self| Self {
                    span: part.span,
                    ..body.over(fold.op, &fold.name, fold.domain.clone())
                };
                bodies.map(whole).collect()
            }
            _ => vec![part.clone()],
        };
        self.conjuncts().into_iter().flat_map(of_part).collect()
    }

    pub fn all_of(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(parts, true)
    }

    pub fn any_of(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(parts, false)
    }

    fn joined(parts: impl IntoIterator<Item = Self>, is_conjunction: bool) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match (part.kind, is_conjunction) {
                (ExprKind::And(inner), true) | (ExprKind::Or(inner), false) => flat.extend(inner),
                (kind, _) => flat.push(Self { kind, ..part }),
            }
        }
        let kind = match flat.len() {
            0 => ExprKind::Bool(is_conjunction),
            1 => return flat.remove(0),
            _ if is_conjunction => ExprKind::And(flat),
            _ => ExprKind::Or(flat),
        };
        Self::plain(kind, Base::Bool)
    }

    pub fn implies(self, conclusion: Self) -> Self {
        let kind = ExprKind::Implies(Box::new(self), Box::new(conclusion));
        Self::plain(kind, Base::Bool)
    }

    /// An equation takes optional sides as they are, and an order needs them not to be `none`.
    pub fn compared(self, relation: Relation, other: Self) -> Self {
        let optional = relation == Relation::Equal && (self.ty.optional || other.ty.optional);
        let [left, right] = [self, other].map(|side| {
            let ty = Type {
                optional,
                ..side.ty
            };
            Box::new(match (side.ty.optional, optional) {
                (false, true) => Self::built(ExprKind::Wrap(Box::new(side)), ty),
                (true, false) => Self::built(ExprKind::Unwrap(Box::new(side)), ty),
                _ => side,
            })
        });
        Self::plain(ExprKind::Compare(relation, left, right), Base::Bool)
    }

    pub fn equals(self, other: Self) -> Self {
        self.compared(Relation::Equal, other)
    }

    pub fn is_none(&self) -> Self {
        self.clone().equals(Self::none(self.ty.base))
    }

    /// `forall`, `exists` or `count` over the processes, binding the next local in this formula.
    pub fn over_procs(self, op: FoldOp, name: &str) -> Self {
        self.over(op, name, Domain::Procs)
    }

    pub fn over(self, op: FoldOp, name: &str, domain: Domain) -> Self {
        let (filter, body, base) = match op {
            FoldOp::Count => (Some(self), None, Base::Int),
            _ => (None, Some(self), Base::Bool),
        };
        let fold = Fold {
            op,
            name: name.to_owned(),
            domain,
            filter,
            body,
        };
        Self::plain(ExprKind::Fold(Box::new(fold)), base)
    }
}
