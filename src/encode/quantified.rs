//! Terms over an uninterpreted sort of processes: the encoding whose size does not depend on n.

use std::collections::BTreeMap;
use std::fmt::Write;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::term::{Func, Function, Meaning, N, Node, Printer, Sort, Term, Terms};

/// How the solver comes by its instances. No style is quickest on every query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Style {
    /// Definitions are macros, and the solver picks its own patterns.
    Native,
    /// Each function is declared, and its axioms fire on the terms that they mention.
    Triggered,
    /// Likewise, but what holds of all processes is said of each process that has a name.
    Saturating,
}

/// Whether a query gains from a predicate's being true, and from its being false.
#[derive(Clone, Copy, Debug, Default)]
struct Polarity {
    positive: bool,
    negative: bool,
}

struct Script<'a> {
    terms: &'a mut Terms,
    style: Style,
    text: String,
}

/// Declarations and assertions. `lemmas` hold for all values of their variables.
pub(crate) fn quantified_script(
    terms: &mut Terms,
    facts: &[Term],
    lemmas: &[Term],
    n: Option<u64>,
    style: Style,
) -> String {
    let used = polarities(terms, facts.iter().chain(lemmas));
    let mut script = Script {
        terms,
        style,
        text: "(declare-sort Proc 0)\n(declare-const n Int)\n".into(),
    };
    if let Some(n) = n {
        let _ = writeln!(script.text, "(assert (= n {n}))");
    }
    if style == Style::Saturating {
        script.text.push_str("(declare-fun named (Proc) Bool)\n");
    }
    for (func, polarity) in used {
        script.introduce(func, polarity);
    }
    if !lemmas.is_empty() {
        script
            .text
            .push_str("; Counting lemmas, each true of all finite sets.\n");
    }
    for &lemma in lemmas {
        script.lemma(lemma);
    }
    script
        .text
        .push_str("; The premises, and last the negated conclusion.\n");
    for &fact in facts {
        script.axiom(0, fact, &[]);
    }
    script.text
}

/// The functions that `roots` depend on, oldest first.
fn polarities<'t>(
    terms: &Terms,
    roots: impl Iterator<Item = &'t Term>,
) -> BTreeMap<Func, Polarity> {
    let mut found: BTreeMap<Func, Polarity> = BTreeMap::new();
    let mut pending: Vec<(Term, bool)> = roots.map(|root| (*root, true)).collect();
    let mut visited = FxHashSet::default();
    let both = |term: Term| [(term, true), (term, false)];
    while let Some((term, sign)) = pending.pop() {
        if !visited.insert((term, sign)) {
            continue;
        }
        match *terms.node(term) {
            Node::Not(inner) => pending.push((inner, !sign)),
            Node::And(ref parts) => pending.extend(parts.iter().map(|part| (*part, sign))),
            Node::Apply(func, ref args) => {
                pending.extend(args.iter().copied().flat_map(both));
                let polarity = found.entry(func).or_default();
                *(if sign {
                    &mut polarity.positive
                } else {
                    &mut polarity.negative
                }) = true;
                match terms.function(func).meaning {
                    Meaning::Free(_) | Meaning::Size(_) => {}
                    Meaning::Defined(body) | Meaning::Exists(body) => pending.push((body, sign)),
                    Meaning::Choice { member, beats } => {
                        pending.extend([member, beats].into_iter().flat_map(both))
                    }
                }
            }
            ref node => pending.extend(node.children().into_iter().flat_map(both)),
        }
    }
    found
}

impl Script<'_> {
    fn introduce(&mut self, func: Func, polarity: Polarity) {
        let function = self.terms.function(func).clone();
        let (arity, itself) = (function.arity, self.terms.apply_to_vars(func));
        match (&function.meaning, self.style) {
            (&Meaning::Defined(body), Style::Native) => {
                return self.define(&function, &self.print(body));
            }
            (&Meaning::Exists(member), Style::Native) => {
                return self.define(
                    &function,
                    &format!("(exists ((p{arity} Proc)) {})", self.print(member)),
                );
            }
            _ => self.declare(func),
        }
        match function.meaning {
            Meaning::Free(None) => {}
            Meaning::Free(Some((low, high))) => {
                let (low, high) = (self.terms.int(low), self.terms.int(high));
                let bounded = self.terms.within(itself, low, high);
                self.about(itself, bounded);
            }
            Meaning::Size(_) => {
                let zero = self.terms.int(0);
                let bounded = self.terms.within(itself, zero, N);
                self.about(itself, bounded);
            }
            Meaning::Defined(body) => {
                let defined = self.terms.equal(itself, body);
                self.about(itself, defined);
            }
            Meaning::Exists(member) => self.existence(&function, itself, member, polarity),
            Meaning::Choice { member, beats } => {
                let belongs = self.terms.instantiate(member, arity, itself);
                let wins = self.terms.instantiate(beats, arity + 1, itself);
                let chosen = self.terms.and([belongs, wins]);
                let axiom = self.terms.implies(member, chosen);
                self.about_each(itself, axiom, member);
            }
        }
    }

    /// Leaving out the direction that the query does not use only weakens it.
    fn existence(&mut self, function: &Function, itself: Term, member: Term, polarity: Polarity) {
        if polarity.positive {
            let witness =
                self.terms
                    .declare("witness", function.arity, Sort::Proc, Meaning::Free(None));
            self.declare(witness);
            let witness = self.terms.apply_to_vars(witness);
            let belongs = self.terms.instantiate(member, function.arity, witness);
            let axiom = self.terms.implies(itself, belongs);
            self.about(itself, axiom);
        }
        if polarity.negative {
            let axiom = self.terms.implies(member, itself);
            self.about_each(itself, axiom, member);
        }
    }

    fn lemma(&mut self, lemma: Term) {
        let variables = self.terms.scope(lemma);
        let is_size = |func: Func| matches!(self.terms.function(func).meaning, Meaning::Size(_));
        let sizes = self
            .on_variables(lemma)
            .into_iter()
            .filter(|(_, func, args)| is_size(*func) && !args.is_empty());
        let (mut pattern, mut covered) = (Vec::new(), FxHashSet::default());
        for (size, _, args) in sizes {
            pattern.push(self.print(size));
            covered.extend(args);
        }
        if self.style == Style::Saturating {
            let uncovered = (0..variables).filter(|variable| !covered.contains(variable));
            pattern.extend(uncovered.map(|variable| format!("(named p{variable})")));
        } else if covered.len() < variables || self.style == Style::Native {
            return self.axiom(variables, lemma, &[]);
        }
        self.axiom(variables, lemma, &[pattern.join(" ")]);
    }

    /// An axiom about an application to variables.
    fn about(&mut self, application: Term, axiom: Term) {
        self.axiom(
            self.terms.scope(application),
            axiom,
            &[self.print(application)],
        );
    }

    /// An axiom about an application to variables and one more process, which `member` speaks of.
    fn about_each(&mut self, application: Term, axiom: Term, member: Term) {
        let level = self.terms.scope(application);
        let mentions: Vec<String> = match self.style {
            Style::Native => Vec::new(),
            Style::Saturating => vec![format!("(named p{level})")],
            Style::Triggered => {
                let found = self.on_variables(member).into_iter();
                found
                    .filter(|(_, _, args)| args.contains(&level))
                    .map(|(term, ..)| self.print(term))
                    .collect()
            }
        };
        let own = if level == 0 {
            String::new()
        } else {
            self.print(application) + " "
        };
        let patterns: Vec<String> = mentions
            .iter()
            .map(|mention| format!("{own}{mention}"))
            .collect();
        self.axiom(level + 1, axiom, &patterns);
    }

    /// The applications in `term` whose arguments are all variables.
    fn on_variables(&self, term: Term) -> Vec<(Term, Func, Vec<usize>)> {
        let position = |arg: &Term| match self.terms.node(*arg) {
            Node::Var(position) => Some(*position),
            _ => None,
        };
        let parts = self.terms.parts(&[term]).into_iter();
        parts
            .filter_map(|part| match self.terms.node(part) {
                Node::Apply(func, args) => Some((
                    part,
                    *func,
                    args.iter().map(position).collect::<Option<_>>()?,
                )),
                _ => None,
            })
            .collect()
    }

    fn axiom(&mut self, variables: usize, body: Term, patterns: &[String]) {
        self.quantify(variables, &self.print(body), patterns);
    }

    fn quantify(&mut self, variables: usize, body: &str, patterns: &[String]) {
        let bound = binders(variables);
        let _ = match (variables, patterns) {
            (0, _) => writeln!(self.text, "(assert {body})"),
            (_, []) => writeln!(self.text, "(assert (forall ({bound}) {body}))"),
            _ => {
                let patterns = patterns
                    .iter()
                    .map(|pattern| format!(":pattern ({pattern})"))
                    .join(" ");
                writeln!(
                    self.text,
                    "(assert (forall ({bound}) (! {body} {patterns})))"
                )
            }
        };
    }

    fn declare(&mut self, func: Func) {
        let Function {
            name, arity, sort, ..
        } = self.terms.function(func).clone();
        let _ = writeln!(
            self.text,
            "(declare-fun {name} ({}) {})",
            vec!["Proc"; arity].join(" "),
            sort.smtlib()
        );
        if self.style == Style::Saturating && sort == Sort::Proc {
            let itself = self.terms.apply_to_vars(func);
            let itself = self.print(itself);
            self.quantify(arity, &format!("(named {itself})"), &[itself]);
        }
    }

    fn define(&mut self, function: &Function, body: &str) {
        let Function {
            name, arity, sort, ..
        } = function;
        let _ = writeln!(
            self.text,
            "(define-fun {name} ({}) {} {body})",
            binders(*arity),
            sort.smtlib()
        );
    }

    fn print(&self, term: Term) -> String {
        Printer::expression(self.terms, term)
    }
}

fn binders(variables: usize) -> String {
    (0..variables)
        .map(|position| format!("(p{position} Proc)"))
        .join(" ")
}
