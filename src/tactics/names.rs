//! From the terms that the instantiator worked with to steps that the kernel can replay.

use indexmap::IndexSet;
use itertools::Itertools;

use super::knowledge::Knowledge;
use crate::kernel::rules::SKOLEMS;
use crate::kernel::{Method, Name, Refutation, Side, Step};
use crate::logic::{Node, Term, Terms};

struct Namer<'a> {
    terms: &'a Terms,
    query: &'a Terms,
    /// The witnesses of the lemmas, oldest first.
    members: Vec<Term>,
    somebody: Term,
}

/// `terms` extends `query`. The lemmas come first, since other steps name their witnesses.
pub(super) fn steps(terms: &Terms, query: &Terms, knowledge: &Knowledge) -> Option<Vec<Step>> {
    let lemmas = knowledge.lemmas.iter();
    let lemmas = lemmas.sorted_by_key(|lemma| lemma.member).collect_vec();
    let namer = Namer {
        terms,
        query,
        members: lemmas.iter().map(|lemma| lemma.member).collect(),
        somebody: knowledge.somebody,
    };
    let mut steps = Vec::new();
    for (lemma, member) in lemmas.into_iter().zip(0..) {
        let sides = lemma.regions.iter().map(|region| {
            Some(Side {
                set: namer.name(region.counted)?,
                complemented: region.complemented,
            })
        });
        steps.push(Step::Count {
            sides: sides.collect::<Option<_>>()?,
            overlap: lemma.overlap,
            member,
        });
    }
    for application in knowledge.unfolded.keys().sorted() {
        steps.push(Step::Unfold(namer.name(*application)?));
    }
    for application in &knowledge.ranked {
        steps.push(Step::Rank(namer.name(*application)?));
    }
    for instance in &knowledge.instances {
        steps.push(Step::Instance {
            of: namer.name(instance.universal)?,
            at: namer.name(instance.process)?,
            part: instance.part,
        });
    }
    Some(steps)
}

/// One refutation of all the cases that these refute. Each lemma keeps a witness of its own.
pub(super) fn joined(cases: impl IntoIterator<Item = Refutation>) -> Refutation {
    let (mut steps, mut offset) = (IndexSet::new(), 0);
    for case in cases {
        let first = offset;
        for mut step in case.steps {
            let names = match &mut step {
                Step::Unfold(name) | Step::Rank(name) => vec![name],
                Step::Instance { of, at, .. } => vec![of, at],
                Step::Count { sides, member, .. } => {
                    (*member, offset) = (*member + first, offset + 1);
                    sides.iter_mut().map(|side| &mut side.set).collect()
                }
            };
            names.into_iter().for_each(|name| renumber(name, first));
            steps.insert(step);
        }
    }
    Refutation {
        method: Method::Counting,
        steps: steps.into_iter().collect(),
    }
}

fn renumber(name: &mut Name, first: u32) {
    match name {
        Name::Apply(_, args) => args.iter_mut().for_each(|arg| renumber(arg, first)),
        Name::Skolem(_, existential) => renumber(existential, first),
        Name::Member(member) => *member += first,
    }
}

impl Namer<'_> {
    fn name(&self, term: Term) -> Option<Name> {
        let Node::Apply(func, args) = self.terms.node(term) else {
            return None;
        };
        let function = &self.terms.function(*func).name;
        let applied = |function: &String| {
            let args = args.iter().map(|arg| self.name(*arg));
            Some(Name::Apply(function.clone(), args.collect::<Option<_>>()?))
        };
        if self.query.named(function).is_some() {
            return applied(function);
        }
        if let Some((label, owner)) = self.terms.owner(*func) {
            // Whoever has the rank of a process is that process.
            if let Some(process) = args.first().and_then(|rank| self.terms.ranked(*rank)) {
                return self.name(process);
            }
            let which = SKOLEMS.iter().position(|skolem| *skolem == label)?;
            let existential = applied(&self.terms.function(owner).name)?;
            return Some(Name::Skolem(which, Box::new(existential)));
        }
        match self.members.iter().position(|member| *member == term) {
            Some(member) => Some(Name::Member(member as u32)),
            // Nothing is known of a supposed member that no lemma came of, so anybody will do.
            None => self.name(self.somebody),
        }
    }
}
