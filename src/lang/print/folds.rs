//! Collections, and the forms that bind a name to each of their members.

use itertools::Itertools;

use super::names;
use super::printer::{Local, Printer};
use super::shape::visible;
use crate::lang::sugar::{Collection, unguarded};
use crate::lang::{Domain, Expr, ExprKind, Fold, FoldOp};

/// A fold's collection, filter and body as they are written.
type Written<'e> = (Collection, [Option<&'e Expr>; 2]);

impl Printer<'_> {
    pub(super) fn collection(&mut self, collection: &Collection) {
        let certificates = &self.algorithm.certificates;
        let (function, round, receiver) = match collection {
            Collection::Whole(Domain::Heard(round, receiver)) => ("HO", round, receiver),
            Collection::Whole(Domain::Intact(round, receiver)) => ("SHO", round, receiver),
            Collection::Whole(Domain::Certificates(kind)) => {
                return self.out.push(&certificates[*kind].name);
            }
            Collection::Certified(kind) => {
                return self
                    .out
                    .push(&format!("{}(inbox)", certificates[*kind].name));
            }
            _ => return self.out.push(word(collection)),
        };
        let round = &self.algorithm.rounds[*round].name;
        self.out.push(&format!("{function}({round}, "));
        self.whole(receiver);
        self.out.push(")");
    }

    /// The fold that binds the next local, over the narrowest collection that has a name here.
    fn written<'e>(&self, fold: &'e Fold) -> Written<'e> {
        let (algorithm, round) = (self.algorithm, self.round);
        let certificates = &algorithm.certificates;
        let narrower = match fold.domain {
            Domain::Procs => [
                Collection::Correct,
                Collection::Faulty,
                Collection::Byzantine,
            ]
            .into_iter()
            .filter(|it| !algorithm.declares(word(it)))
            .collect_vec(),
            Domain::Inbox => (certificates.iter().positions(|it| Some(it.round) == round))
                .map(Collection::Certified)
                .collect(),
            _ => Vec::new(),
        };
        let fields = round.iter().flat_map(|&it| algorithm.rounds[it].fields());
        let fields = fields.map(|field| field.value.ty).collect_vec();
        let found = narrower.into_iter().find_map(|collection| {
            let guard = collection.guard(fold.op, self.locals.len(), certificates, &fields)?;
            Some((collection, unguarded(fold, &guard)?))
        });
        let parts = [fold.filter.as_ref(), fold.body.as_ref()];
        found.unwrap_or_else(|| (Collection::Whole(fold.domain.clone()), parts))
    }

    /// Binds the fold's name, or another if that one would hide a name or is none.
    fn bind(&mut self, fold: &Fold, collection: &Collection) -> String {
        let is_message = *collection == Collection::Whole(Domain::Inbox);
        let wishes: &[&str] = match collection.domain() {
            _ if is_message => &[&fold.name, "k", "j", "m"],
            Domain::Inbox | Domain::Certificates(_) => &[&fold.name, "c", "d", "c"],
            _ => &[&fold.name, "p", "q", "r", "s", "p"],
        };
        let bound = |name: &str| self.locals.iter().any(|local| local.name == name);
        let name = names::fresh(self.algorithm, wishes, bound);
        self.locals.push(Local {
            name: name.clone(),
            is_message,
        });
        name
    }

    pub(super) fn fold(&mut self, fold: &Fold) {
        let function = match fold.op {
            FoldOp::Forall => return self.quantifier("forall", fold),
            FoldOp::Exists => return self.quantifier("exists", fold),
            FoldOp::Count => "count(",
            FoldOp::Min => "min(",
            FoldOp::Max => "max(",
            FoldOp::MostFrequent => "most_frequent(",
        };
        self.out.push(function);
        let (collection, [filter, body]) = self.written(fold);
        let name = self.bind(fold, &collection);
        if let Some(body) = body {
            self.whole(body);
            self.operator("for");
        }
        if body.is_some() || filter.is_some() {
            self.out.push(&format!("{name} in "));
        }
        self.outside(1, &collection);
        if let Some(filter) = filter {
            self.operator("where");
            self.whole(filter);
        }
        self.out.push(")");
    }

    fn quantifier(&mut self, word: &str, fold: &Fold) {
        let depth = self.locals.len();
        let (collection, [_, mut body]) = self.written(fold);
        let mut names = vec![self.bind(fold, &collection)];
        while let Some(ExprKind::Fold(inner)) = body.map(|body| &visible(body).kind)
            && let (same, [_, rest]) = self.written(inner)
            && inner.op == fold.op
            && same == collection.shifted(depth, names.len())
        {
            names.push(self.bind(inner, &collection));
            body = rest;
        }
        self.out.push(&format!("{word} {} in ", names.join(", ")));
        self.outside(names.len(), &collection);
        self.out.push(":");
        self.out.space(self.depth);
        body.into_iter().for_each(|body| self.whole(body));
    }

    /// Prints a collection, which lies outside the scope of the last few names.
    fn outside(&mut self, names: usize, collection: &Collection) {
        let inner = self.locals.split_off(self.locals.len() - names);
        self.collection(collection);
        self.locals.extend(inner);
    }
}

fn word(collection: &Collection) -> &'static str {
    match collection {
        Collection::Faulty => "faulty",
        Collection::Correct => "correct",
        Collection::Byzantine => "byzantine",
        Collection::Whole(Domain::Inbox) => "inbox",
        _ => "procs",
    }
}
