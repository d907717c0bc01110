//! From the terms that the instantiator worked with to steps that the kernel can replay.

use itertools::Itertools;

use super::knowledge::Knowledge;
use crate::kernel::rules::SKOLEMS;
use crate::kernel::{Name, Side, Step};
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
    for instance in &knowledge.instances {
        steps.push(Step::Instance {
            of: namer.name(instance.universal)?,
            at: namer.name(instance.process)?,
            part: instance.part,
        });
    }
    Some(steps)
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
