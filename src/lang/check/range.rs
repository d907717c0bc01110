//! A collection, with the condition and the expression of the comprehensions around it.

use crate::lang::rewrite::receiver;
use crate::lang::sugar::{self, Collection};
use crate::lang::{Base, Domain, Expr, ExprKind};

/// Its expressions speak of a member of `set`, which is the next local.
#[derive(Clone, Debug)]
pub(super) struct Range {
    pub set: Collection,
    /// What the text calls that member.
    pub name: String,
    pub filter: Option<Expr>,
    /// The `e` of `values(e for …)`.
    pub element: Option<Expr>,
}

impl Range {
    pub fn of(set: Collection) -> Self {
        let name = if set.domain() == Domain::Inbox {
            "m"
        } else {
            "q"
        };
        Self {
            set,
            name: name.to_owned(),
            filter: None,
            element: None,
        }
    }

    /// Whether it is no comprehension.
    pub fn is_plain(&self) -> bool {
        self.filter.is_none() && self.element.is_none()
    }

    /// What it yields for the member of `set` that is local `depth`.
    pub fn member(&self, depth: usize) -> Expr {
        match (&self.element, &self.set) {
            (Some(element), _) => element.clone(),
            (_, Collection::Certified(kind)) => {
                Expr::plain(ExprKind::Certify(depth), Base::Certificate(*kind))
            }
            (_, Collection::Whole(Domain::Certificates(kind))) => {
                Expr::plain(ExprKind::Local(depth), Base::Certificate(*kind))
            }
            _ => sugar::process(depth),
        }
    }

    /// The range once more, within a fold over it whose member is local `depth`.
    pub fn another(&self, depth: usize) -> Self {
        let name = if self.name == "k" { "j" } else { "k" }.to_owned();
        Self {
            name,
            ..self.shifted(depth, 1)
        }
    }

    pub fn narrowed(mut self, condition: Option<Expr>) -> Self {
        self.filter = both(self.filter, condition);
        self
    }

    pub fn parts_mut(&mut self) -> Vec<&mut Expr> {
        let receiver = match &mut self.set {
            Collection::Whole(domain) => receiver(domain),
            _ => None,
        };
        receiver
            .into_iter()
            .chain(&mut self.filter)
            .chain(&mut self.element)
            .collect()
    }

    /// The range as it reads under `by` more binders, where `depth` locals are bound around it.
    pub fn shifted(&self, depth: usize, by: usize) -> Self {
        let mut range = self.clone();
        range
            .parts_mut()
            .into_iter()
            .for_each(|it| it.shift(depth, by));
        range
    }
}

/// The conjunction of those that are there.
pub(super) fn both(first: Option<Expr>, second: Option<Expr>) -> Option<Expr> {
    match (first, second) {
        (Some(first), Some(second)) => Some(Expr {
            span: second.span,
            ..sugar::conjunction(vec![first, second])
        }),
        (first, second) => first.or(second),
    }
}
