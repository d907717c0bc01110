//! Terms as text.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Func, Node, Sort, Term, Terms};
use crate::lang::Int;

/// Declares what a script needs if its terms are not grounded.
pub(crate) const PROCESSES: &str = "(declare-sort Proc 0)\n(declare-fun n () Int)";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    SmtLib,
    /// Yices's own input language; quantifier-free terms only.
    Yices,
}

/// Writes a script, and remembers which names it has introduced.
#[derive(Clone, Debug)]
pub(crate) struct Printer {
    dialect: Dialect,
    text: String,
    named: FxHashSet<Term>,
    /// Terms that an earlier assertion wrote out.
    written: FxHashSet<Term>,
    declared: FxHashSet<Func>,
    constants: Vec<Term>,
    has_certificates: bool,
}

impl Sort {
    pub fn smtlib(self) -> &'static str {
        match self {
            Self::Bool => "Bool",
            Self::Int => "Int",
            Self::Proc => "Proc",
            Self::Cert => "Cert",
        }
    }
}

impl Printer {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            text: String::new(),
            named: FxHashSet::default(),
            written: FxHashSet::default(),
            declared: FxHashSet::default(),
            constants: Vec::new(),
            has_certificates: false,
        }
    }

    /// What was written since the last call.
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.text)
    }

    /// The constants that the script has declared.
    pub fn constants(&self) -> &[Term] {
        &self.constants
    }

    /// Asserts quantifier-free terms, after declaring their constants and naming shared parts.
    pub fn assert(&mut self, terms: &Terms, facts: &[Term]) {
        self.introduce(terms, facts);
        for &fact in facts {
            self.text.push_str("(assert ");
            self.write(terms, fact);
            self.text.push_str(")\n");
        }
    }

    /// A declared symbol that equals the quantifier-free `term`.
    pub fn symbol(&mut self, terms: &Terms, term: Term) -> String {
        self.introduce(terms, &[term]);
        match terms.node(term) {
            Node::Apply(func, _) => terms.function(*func).name.clone(),
            _ => {
                self.name(terms, term);
                format!("t{}", term.0)
            }
        }
    }

    /// A term whose parts the script has introduced.
    pub fn mention(&mut self, terms: &Terms, term: Term) -> String {
        let start = self.text.len();
        self.write(terms, term);
        self.text.split_off(start)
    }

    /// One SMT-LIB expression, with `let` for its shared parts. `Var(i)` is `pi`.
    pub fn expression(terms: &Terms, term: Term) -> String {
        let mut printer = Self::new(Dialect::SmtLib);
        let mut open = 0;
        for (part, uses) in printer.uses(terms, &[term]) {
            if uses > 1 && is_worth_a_name(terms, part) {
                let _ = write!(printer.text, "(let ((t{} ", part.0);
                printer.write(terms, part);
                printer.text.push_str(")) ");
                printer.named.insert(part);
                open += 1;
            }
        }
        printer.write(terms, term);
        printer.text + &")".repeat(open)
    }

    /// How often each part without a name occurs, children first.
    fn uses(&self, terms: &Terms, roots: &[Term]) -> Vec<(Term, usize)> {
        let mut uses: FxHashMap<Term, usize> = FxHashMap::default();
        let mut pending = roots.to_vec();
        while let Some(term) = pending.pop() {
            if let Node::Not(inner) = terms.node(term) {
                pending.push(*inner);
            } else if !self.named.contains(&term) {
                let count = uses.entry(term).or_default();
                *count += 1;
                if *count == 1 {
                    pending.extend(terms.node(term).children());
                }
            }
        }
        let mut uses: Vec<(Term, usize)> = uses.into_iter().collect();
        uses.sort_unstable();
        uses
    }

    fn introduce(&mut self, terms: &Terms, roots: &[Term]) {
        for (part, uses) in self.uses(terms, roots) {
            let is_new = self.written.insert(part);
            match terms.node(part) {
                Node::Apply(func, args) if is_new => {
                    if self.declared.insert(*func) {
                        let domain = args
                            .iter()
                            .map(|arg| terms.sort(*arg).smtlib())
                            .collect::<Vec<_>>()
                            .join(" ");
                        self.declare(&terms.function(*func).name, &domain, terms.sort(part));
                    }
                    self.constants.push(part);
                    // A solver is much quicker to give the value of a name.
                    if !args.is_empty() {
                        self.name(terms, part);
                    }
                }
                Node::Apply(..) => {}
                Node::Div(..) => self.name(terms, part),
                _ if (uses > 1 || !is_new) && is_worth_a_name(terms, part) => {
                    self.name(terms, part)
                }
                _ => {}
            }
        }
    }

    fn declare(&mut self, name: &str, domain: &str, sort: Sort) {
        // Arguments are declared first, so no function takes a certificate before one is given.
        if sort == Sort::Cert && !std::mem::replace(&mut self.has_certificates, true) {
            self.text.push_str("(declare-sort Cert 0)\n");
        }
        let _ = match self.dialect {
            Dialect::SmtLib => writeln!(
                self.text,
                "(declare-fun {name} ({domain}) {})",
                sort.smtlib()
            ),
            Dialect::Yices => writeln!(
                self.text,
                "(define {name}::{})",
                sort.smtlib().to_lowercase()
            ),
        };
    }

    /// A constant rather than a macro, which Z3 would evaluate again for every model.
    fn name(&mut self, terms: &Terms, term: Term) {
        if self.named.contains(&term) {
            return;
        }
        self.declare(&format!("t{}", term.0), "", terms.sort(term));
        if let Node::Div(dividend, divisor) = terms.node(term) {
            // The linear logics of SMT-LIB have no `div`. Exactly one integer meets these bounds.
            let dividend = self.mention(terms, *dividend);
            let multiple = format!("(* {divisor} t{})", term.0);
            let _ = writeln!(
                self.text,
                "(assert (and (<= {multiple} {dividend}) (< {dividend} (+ {multiple} {divisor}))))"
            );
        } else {
            let _ = write!(self.text, "(assert (= t{} ", term.0);
            self.write(terms, term);
            self.text.push_str("))\n");
        }
        self.named.insert(term);
    }

    fn write(&mut self, terms: &Terms, term: Term) {
        if self.named.contains(&term) {
            let _ = write!(self.text, "t{}", term.0);
            return;
        }
        let node = terms.node(term);
        match node {
            Node::Bool(value) => self.text.push_str(if *value { "true" } else { "false" }),
            Node::Int(value) => self.write_int(value),
            Node::N => self.text.push('n'),
            Node::Var(at, _) => {
                let _ = write!(self.text, "p{at}");
            }
            Node::Apply(func, args) => self.write_application(terms, *func, args),
            Node::Not(inner) => self.write_negation(terms, *inner),
            Node::And(parts) => self.write_list(terms, "and", parts),
            Node::Ite(..) => self.write_list(terms, "ite", &node.children()),
            Node::Equal(..) => self.write_list(terms, "=", &node.children()),
            Node::AtMost(..) => self.write_list(terms, "<=", &node.children()),
            Node::Sum(constant, parts) => self.write_sum(terms, constant, parts),
            Node::Div(inner, divisor) => {
                self.text.push_str("(div ");
                self.write(terms, *inner);
                let _ = write!(self.text, " {divisor})");
            }
        }
    }

    fn write_application(&mut self, terms: &Terms, func: Func, args: &[Term]) {
        let name = &terms.function(func).name;
        if args.is_empty() {
            self.text.push_str(name);
        } else {
            self.write_list(terms, name, args);
        }
    }

    fn write_negation(&mut self, terms: &Terms, term: Term) {
        match terms.node(term) {
            _ if self.named.contains(&term) => self.write_list(terms, "not", &[term]),
            Node::Not(inner) => self.write(terms, *inner),
            Node::AtMost(left, right) => self.write_list(terms, ">", &[*left, *right]),
            Node::And(parts) => {
                self.text.push_str("(or");
                for &part in parts {
                    self.text.push(' ');
                    self.write_negation(terms, part);
                }
                self.text.push(')');
            }
            _ => self.write_list(terms, "not", &[term]),
        }
    }

    fn write_list(&mut self, terms: &Terms, head: &str, parts: &[Term]) {
        self.text.push('(');
        self.text.push_str(head);
        for &part in parts {
            self.text.push(' ');
            self.write(terms, part);
        }
        self.text.push(')');
    }

    fn write_sum(&mut self, terms: &Terms, constant: &Int, parts: &[(Term, Int)]) {
        let is_sum = parts.len() > 1 || !constant.is_zero();
        if is_sum {
            self.text.push_str("(+");
        }
        for (part, factor) in parts {
            if is_sum {
                self.text.push(' ');
            }
            if factor.is_one() {
                self.write(terms, *part);
            } else {
                self.text.push_str("(* ");
                self.write_int(factor);
                self.text.push(' ');
                self.write(terms, *part);
                self.text.push(')');
            }
        }
        if !constant.is_zero() {
            self.text.push(' ');
            self.write_int(constant);
        }
        if is_sum {
            self.text.push(')');
        }
    }

    fn write_int(&mut self, value: &Int) {
        let _ = if *value < Int::ZERO && self.dialect == Dialect::SmtLib {
            write!(self.text, "(- {})", -value)
        } else {
            write!(self.text, "{value}")
        };
    }
}

fn is_worth_a_name(terms: &Terms, term: Term) -> bool {
    terms.weight(term) > 7
}
