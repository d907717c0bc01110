//! From the terms that the instantiator worked with to steps that the kernel can replay.

use indexmap::IndexSet;
use itertools::Itertools;

use super::knowledge::{Knowledge, Rule};
use crate::kernel::rules::SKOLEMS;
use crate::kernel::{Method, Name, Refutation, Side, Step};
use crate::logic::{Extreme, Node, Term, Terms};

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
    let lemmas = lemmas.sorted_by_key(|lemma| lemma.members[0]).collect_vec();
    let namer = Namer {
        terms,
        query,
        members: lemmas
            .iter()
            .flat_map(|lemma| lemma.members.clone())
            .collect(),
        somebody: knowledge.somebody,
    };
    let mut steps = Vec::new();
    let mut member = 0;
    for lemma in lemmas {
        let sides = lemma.regions.iter().map(|region| {
            Some(Side {
                set: namer.name(region.counted)?,
                complemented: region.complemented,
            })
        });
        let sides = sides.collect::<Option<Vec<Side>>>()?;
        steps.push(match lemma.rule {
            Rule::Overlap(overlap) => Step::Count {
                sides,
                overlap,
                member,
            },
            Rule::Pigeonhole(by) => {
                let [from, mut into] = sides.try_into().ok()?;
                into.complemented ^= true;
                let (by, members) = (terms.function(by).name.clone(), [member, member + 1]);
                Step::Pigeonhole([from, into], by, members)
            }
        });
        member += lemma.members.len() as u32;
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
                Step::Invariant => Vec::new(),
                Step::Instance { of, at, .. } => vec![of, at],
                Step::Count { sides, member, .. } => {
                    (*member, offset) = (*member + first, offset + 1);
                    sides.iter_mut().map(|side| &mut side.set).collect()
                }
                Step::Pigeonhole([from, into], _, members) => {
                    (*members, offset) = (members.map(|it| it + first), offset + 2);
                    vec![&mut from.set, &mut into.set]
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
        Name::Skolem(_, existential)
        | Name::Extreme {
            of: existential, ..
        } => renumber(existential, first),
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
            let of = Box::new(applied(&self.terms.function(owner).name)?);
            let mut extremes = [Extreme::Greatest, Extreme::Least].into_iter();
            return Some(match extremes.find(|it| it.label() == label) {
                Some(the) => Name::Extreme { the, of },
                None => Name::Skolem(SKOLEMS.iter().position(|it| *it == label)?, of),
            });
        }
        match self.members.iter().position(|member| *member == term) {
            Some(member) => Some(Name::Member(member as u32)),
            // Nothing is known of a supposed member that no lemma came of, so anybody will do.
            None => self.name(self.somebody),
        }
    }
}
