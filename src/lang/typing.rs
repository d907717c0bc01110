//! The types of a formula that was built in code, and so has not passed the checker.

use super::{
    Algorithm, Base, Domain, Expr, ExprKind, Fold, FoldOp, Int, Part, Relation, Slot, Type,
};

const BOOL: Type = Type::plain(Base::Bool);
const NUMBER: Type = Type::plain(Base::Int);
const PROCESS: Type = Type::plain(Base::Proc);

impl Algorithm {
    /// Whether it is a well-typed formula about one state. If it `has_value`, that is local 0.
    pub fn is_state_formula(&self, formula: &Expr, has_value: bool) -> bool {
        let (algorithm, locals) = (self, Vec::from_iter(has_value.then_some(NUMBER)));
        Typing { algorithm, locals }.of(formula) == Some(BOOL)
    }
}

struct Typing<'a> {
    algorithm: &'a Algorithm,
    locals: Vec<Type>,
}

impl Typing<'_> {
    /// The type that follows from its parts, whatever it is labelled with.
    fn of(&mut self, expr: &Expr) -> Option<Type> {
        use ExprKind as K;
        let (algorithm, parts) = (self.algorithm, expr.children());
        let ty = match &expr.kind {
            K::Bool(_) | K::Not(_) | K::And(_) | K::Or(_) | K::Implies(..) => {
                self.all(parts, BOOL)?
            }
            K::Param(index) if *index >= algorithm.params.len() => return None,
            K::Div(_, divisor) | K::Mod(_, divisor) if *divisor <= Int::ZERO => return None,
            K::Literal(_) | K::Constant(_) | K::N | K::Param(_) | K::Phase => NUMBER,
            K::Sum(_) | K::Scale(..) | K::Div(..) | K::Mod(..) | K::Min(..) | K::Max(..) => {
                self.all(parts, NUMBER)?
            }
            K::None => Type::optional(expr.ty.base),
            K::Wrap(inner) => Type::optional(self.of(inner).filter(|ty| !ty.optional)?.base),
            K::Unwrap(inner) => Type::plain(self.of(inner)?.base),
            K::Local(index) => *self.locals.get(*index)?,
            K::Of(_, Slot::Coord) => return None,
            K::Of(_, Slot::Var(index)) if *index >= algorithm.vars.len() => return None,
            K::Of(_, slot) => self.all(parts, PROCESS).map(|_| algorithm.type_of(*slot))?,
            K::Rank(_) => self.all(parts, PROCESS).and(Some(NUMBER))?,
            K::Member(_, Domain::Procs) => self.all(parts, PROCESS).and(Some(BOOL))?,
            K::Compare(Relation::Equal, left, right) => {
                (self.of(left)?.base == self.of(right)?.base).then_some(BOOL)?
            }
            K::Compare(..) => self.all(parts, NUMBER).and(Some(BOOL))?,
            K::If(condition, then, otherwise) => {
                let ty = self.all([&**condition], BOOL).and(self.of(then))?;
                self.all([&**otherwise], ty)?
            }
            K::Content(certificate, part) => match (self.of(certificate)?, part) {
                (Type { optional: true, .. }, _) => return None,
                (ty, Part::Phase) => self.kind_of(ty.base).and(Some(NUMBER))?,
                (ty, Part::Field(index)) => {
                    let fields = algorithm.certified_fields(self.kind_of(ty.base)?);
                    fields.get(*index)?.value.ty
                }
            },
            K::Fold(fold) => self.fold(fold)?,
            K::Me | K::Own(_) | K::Field { .. } | K::Suspected(..) | K::Certify(_) => return None,
            K::Member(..) | K::SameSet(..) | K::Consistent(_) => return None,
        };
        // The encoder makes an integer of each of these.
        Some(match ty.base {
            Base::Value | Base::Enum(_) => Type {
                base: Base::Int,
                ..ty
            },
            _ => ty,
        })
    }

    fn all<'e>(&mut self, parts: impl IntoIterator<Item = &'e Expr>, ty: Type) -> Option<Type> {
        let mut parts = parts.into_iter();
        parts.all(|part| self.of(part) == Some(ty)).then_some(ty)
    }

    fn kind_of(&self, base: Base) -> Option<usize> {
        (0..self.algorithm.certificates.len()).find(|kind| base == Base::Certificate(*kind))
    }

    fn fold(&mut self, fold: &Fold) -> Option<Type> {
        let is_quantifier = matches!(fold.op, FoldOp::Forall | FoldOp::Exists);
        self.locals.push(match fold.domain {
            Domain::Procs => PROCESS,
            Domain::Certificates(kind) if is_quantifier => {
                Type::plain(Base::Certificate(self.kind_of(Base::Certificate(kind))?))
            }
            _ => return None,
        });
        self.all(&fold.filter, BOOL)?;
        let ty = self.all(&fold.body, if is_quantifier { BOOL } else { NUMBER })?;
        self.locals.pop();
        let has_its_parts = fold.body.is_none() == (fold.op == FoldOp::Count)
            && !(is_quantifier && fold.filter.is_some());
        has_its_parts.then_some(ty)
    }
}
