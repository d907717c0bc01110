//! Changing an expression in place.

use super::{Base, Domain, Expr, ExprKind as K};

impl Expr {
    /// The expression as it reads under `by` more binders, where `depth` names are bound around it.
    pub fn shifted(mut self, depth: usize, by: usize) -> Self {
        self.shift(depth, by);
        self
    }

    pub(super) fn shift(&mut self, depth: usize, by: usize) {
        self.rewrite(&mut |part| {
            if let K::Local(local) | K::Field { message: local, .. } | K::Certify(local) =
                &mut part.kind
                && *local >= depth
            {
                *local += by;
            }
        });
    }

    /// Calls `edit` on every part, children first.
    pub fn rewrite(&mut self, edit: &mut impl FnMut(&mut Expr)) {
        for child in self.children_mut() {
            child.rewrite(edit);
        }
        edit(self);
    }

    /// What a round says of the running process, said of the one in this local. `None` unless
    /// that has a value in every state, and binds no name.
    pub fn for_process(&self, local: usize) -> Option<Self> {
        let (mut said, process) = (self.clone(), Self::plain(K::Local(local), Base::Proc));
        said.rewrite(&mut |part| match part.kind {
            K::Me => *part = process.clone(),
            K::Own(slot) => part.kind = K::Of(Box::new(process.clone()), slot),
            _ => {}
        });
        let binds = |part: &&Self| matches!(part.kind, K::Fold(_));
        let is_plain = said.is_about_state() && !said.descendants().iter().any(binds);
        (is_plain && said.is_total()).then_some(said)
    }

    pub fn children_mut(&mut self) -> Vec<&mut Expr> {
        match &mut self.kind {
            K::Bool(_)
            | K::Literal(_)
            | K::Constant(_)
            | K::None
            | K::N
            | K::Param(_)
            | K::Phase
            | K::Me
            | K::Own(_)
            | K::Local(_)
            | K::Field { .. }
            | K::Consistent(_)
            | K::Certify(_) => Vec::new(),
            K::Of(one, _)
            | K::Wrap(one)
            | K::Unwrap(one)
            | K::Not(one)
            | K::Scale(_, one)
            | K::Div(one, _)
            | K::Mod(one, _)
            | K::Suspected(_, one)
            | K::Rank(one)
            | K::Content(one, _) => vec![one],
            K::And(all) | K::Or(all) | K::Sum(all) => all.iter_mut().collect(),
            K::Implies(left, right)
            | K::Compare(_, left, right)
            | K::Min(left, right)
            | K::Max(left, right) => vec![left, right],
            K::If(condition, then, otherwise) => vec![condition, then, otherwise],
            K::Member(process, set) => [&mut **process].into_iter().chain(receiver(set)).collect(),
            K::SameSet(left, right) => receiver(left).into_iter().chain(receiver(right)).collect(),
            K::Fold(fold) => (receiver(&mut fold.domain).into_iter())
                .chain(&mut fold.filter)
                .chain(&mut fold.body)
                .collect(),
        }
    }
}

pub(super) fn receiver(domain: &mut Domain) -> Option<&mut Expr> {
    match domain {
        Domain::Inbox | Domain::Procs | Domain::Certificates(_) => None,
        Domain::Heard(_, receiver) | Domain::Intact(_, receiver) => Some(receiver),
    }
}
