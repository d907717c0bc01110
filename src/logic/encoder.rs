//! The terms that stay the same throughout a run, and new values.

use super::state::State;
use super::value::Value;
use super::{FALSE, Meaning, Sort, TRUE, Term, Terms};
use crate::lang::{Algorithm, Base, Coordinator, Expr, ExprKind, Int, Type};

#[derive(Clone)]
pub(crate) struct Encoder<'a> {
    pub algorithm: &'a Algorithm,
    pub terms: Terms,
    pub params: Vec<Term>,
    /// The input of `Var(0)`.
    pub input: Term,
    /// `Var(0)` is Byzantine.
    pub byzantine: Term,
    /// `Var(0)` is faulty in the other way.
    pub may_crash: Term,
    /// The coordinators take turns by rank. Otherwise a rotating one is any shared one, which
    /// leaves the processes interchangeable.
    pub takes_turns: bool,
    /// The content of a `proc?` that is `none`.
    pub(super) nobody: Term,
    /// By kind, the certificate whose handle is `Var(0)`.
    pub(super) contents: Vec<Value>,
}

impl<'a> Encoder<'a> {
    /// A parameter that is `None` stays symbolic.
    pub fn new(algorithm: &'a Algorithm, params: &[Option<Int>]) -> Self {
        let mut terms = Terms::new();
        let params = algorithm.params.iter().zip(params);
        let params = params
            .map(|(name, value)| match value {
                Some(value) => terms.int(value.clone()),
                None => terms.fresh(name, 0, Sort::Int),
            })
            .collect();
        let input = terms.declare(
            "input",
            1,
            Sort::Int,
            Meaning::Free(algorithm.inputs.clone()),
        );
        let input = terms.apply_to_vars(input);
        let nobody = terms.fresh("nobody", 0, Sort::Proc);
        let mut some = |label, bound: &Option<Expr>| match bound {
            Some(_) => terms.fresh(label, 1, Sort::Bool),
            None => FALSE,
        };
        let byzantine = some("byzantine", &algorithm.faults.byzantine);
        let may_crash = some("may_crash", &algorithm.faults.crash);
        let may_crash = terms.and_not(may_crash, byzantine);
        let mut parts = algorithm.expressions().flat_map(Expr::descendants);
        let takes_turns = algorithm.coordinator == Some(Coordinator::Rotating)
            && ([byzantine, may_crash] != [FALSE; 2]
                || parts.any(|part| matches!(part.kind, ExprKind::Rank(_))));
        let mut encoder = Self {
            algorithm,
            terms,
            params,
            input,
            byzantine,
            may_crash,
            takes_turns,
            nobody,
            contents: Vec::new(),
        };
        let kinds = 0..algorithm.certificates.len();
        encoder.contents = kinds.map(|kind| encoder.contents_of(kind)).collect();
        encoder
    }

    /// `Var(0)` is faulty in either way.
    pub fn faulty(&mut self) -> Term {
        self.terms.or([self.byzantine, self.may_crash])
    }

    /// `Var(0)` has this input, and is not Byzantine.
    pub fn proposes(&mut self, value: Term) -> Term {
        let has_it = self.terms.equal(self.input, value);
        self.terms.and_not(has_it, self.byzantine)
    }

    /// All but the Byzantine processes have this input.
    pub fn all_propose(&mut self, value: Term) -> Term {
        let has_it = self.terms.equal(self.input, value);
        let conforms = self.terms.or([self.byzantine, has_it]);
        self.terms.forall(0, conforms)
    }

    /// A state for formulas that mention no variable.
    pub fn stateless(&mut self, phase: Term) -> State {
        State {
            phase,
            vars: Vec::new(),
            decision: self.none(Base::Value),
            blocked: FALSE,
            crashed: FALSE,
            certificates: Vec::new(),
        }
    }

    pub(super) fn none(&mut self, base: Base) -> Value {
        let content = match sort_of(base) {
            Sort::Bool => FALSE,
            Sort::Proc => self.nobody,
            _ => self.terms.int(0),
        };
        let fields = match base {
            Base::Certificate(kind) => self.algorithm.certified_fields(kind),
            _ => &[],
        };
        let fields = fields.iter().map(|field| self.none(field.value.ty.base));
        Value::certificate(content, fields.collect()).present_if(FALSE)
    }

    /// Any value of the type, anew for each tuple of the domain. A certificate need not exist.
    pub(super) fn fresh_value(&mut self, label: &str, domain: &[Sort], ty: Type) -> Value {
        let range = match ty.base {
            Base::Enum(index) => Some((
                Int::ZERO,
                Int::from(self.algorithm.enums[index].constants.len() - 1),
            )),
            _ => None,
        };
        let terms = &mut self.terms;
        let content = terms.declare_over(label, domain, sort_of(ty.base), Meaning::Free(range));
        let present = if ty.optional {
            let label = format!("has_{label}");
            let present = terms.declare_over(&label, domain, Sort::Bool, Meaning::Free(None));
            terms.apply_to_vars(present)
        } else {
            TRUE
        };
        let content = terms.apply_to_vars(content);
        match ty.base {
            Base::Certificate(kind) => self.contents[kind].substitute(terms, &[content]),
            _ => Value::plain(content),
        }
        .present_if(present)
    }

    fn contents_of(&mut self, kind: usize) -> Value {
        let algorithm = self.algorithm;
        let mut part = |name: &str, ty| {
            let label = format!("{}_{name}", algorithm.certificates[kind].name);
            self.fresh_value(&label, &[Sort::Cert], ty)
        };
        let phase = part("phase", Type::plain(Base::Int)).content;
        let fields = algorithm.certified_fields(kind).iter();
        let fields = fields.map(|field| part(&field.name, field.value.ty));
        Value::certificate(phase, fields.collect())
    }
}

fn sort_of(base: Base) -> Sort {
    match base {
        Base::Bool => Sort::Bool,
        Base::Int | Base::Value | Base::Enum(_) => Sort::Int,
        Base::Proc => Sort::Proc,
        Base::Certificate(_) => Sort::Cert,
    }
}
