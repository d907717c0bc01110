//! PlusCal statements and their text.

use std::collections::BTreeSet;

use itertools::Itertools;

#[derive(Clone, Debug)]
pub(super) enum Step {
    Comment(String),
    Label(String),
    /// The left side is a variable, perhaps with a subscript.
    Assign(String, String),
    Await(String),
    If(String, Vec<Step>, Vec<Step>),
    Either(Vec<Vec<Step>>),
    /// Each binding is `name = value` or `name \in set`.
    With(Vec<String>, Vec<Step>),
}

/// A label and the steps that run from it.
pub(super) type Labelled = (String, Vec<Step>);

impl Step {
    pub fn assign(target: impl Into<String>, value: impl Into<String>) -> Self {
        Self::Assign(target.into(), value.into())
    }

    /// Assigns any member of `set`.
    pub fn choose(target: &str, set: &str) -> Self {
        let assign = Self::assign(target, "chosen");
        Self::With(vec![format!("chosen \\in {set}")], vec![assign])
    }
}

/// Whether no path assigns a variable twice, which PlusCal allows only across a label.
pub(super) fn fit_one_label(steps: &[Step]) -> bool {
    assigned(steps).is_some()
}

fn assigned(steps: &[Step]) -> Option<BTreeSet<&str>> {
    let mut so_far = BTreeSet::new();
    for step in steps {
        let mut here = BTreeSet::new();
        match step {
            Step::Assign(target, _) => here.extend(target.split('[').next()),
            Step::If(_, then, otherwise) => {
                here.extend(assigned(then)?);
                here.extend(assigned(otherwise)?);
            }
            Step::Either(branches) => {
                for branch in branches {
                    here.extend(assigned(branch)?);
                }
            }
            Step::With(_, body) => here = assigned(body)?,
            Step::Comment(_) | Step::Label(_) | Step::Await(_) => {}
        }
        if !so_far.is_disjoint(&here) {
            return None;
        }
        so_far.extend(here);
    }
    Some(so_far)
}

/// Puts a label before each second assignment to a variable, and after each branching that
/// has a label inside, as PlusCal demands. `so_far` is what was assigned since the last label.
/// Returns whether it put any.
pub(super) fn add_labels(
    steps: &mut Vec<Step>,
    so_far: &mut BTreeSet<String>,
    new_label: &mut impl FnMut() -> String,
) -> bool {
    let (mut any, mut due) = (false, false);
    for mut step in std::mem::take(steps) {
        let here = match step {
            Step::If(..) | Step::Either(_) => None,
            _ => assigned(std::slice::from_ref(&step)),
        };
        let here = here.into_iter().flatten().map(String::from).collect();
        if std::mem::take(&mut due) || !so_far.is_disjoint(&here) {
            steps.push(Step::Label(new_label()));
            so_far.clear();
            any = true;
        }
        so_far.extend(here);
        let branches = match &mut step {
            Step::If(_, then, otherwise) => vec![then, otherwise],
            Step::Either(branches) => branches.iter_mut().collect(),
            _ => Vec::new(),
        };
        let before = so_far.clone();
        for branch in branches {
            let mut in_branch = before.clone();
            due |= add_labels(branch, &mut in_branch, new_label);
            so_far.extend(in_branch);
        }
        any |= due;
        steps.push(step);
    }
    any
}

/// Text that grows by indented lines.
#[derive(Default)]
pub(super) struct Page(String);

impl Page {
    pub fn line(&mut self, depth: usize, text: impl AsRef<str>) {
        for line in text.as_ref().split('\n') {
            if !line.is_empty() {
                self.0.push_str(&"  ".repeat(depth));
            }
            self.0.push_str(line);
            self.0.push('\n');
        }
    }

    pub fn gap(&mut self) {
        if !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    pub fn comment(&mut self, depth: usize, text: &str) {
        for line in text.lines() {
            self.line(depth, format!("\\* {line}"));
        }
    }

    /// A process that repeats `body` for ever.
    pub fn process(&mut self, identity: &str, body: &[Labelled]) {
        self.gap();
        self.line(0, format!("process ({identity}) {{"));
        for (index, (label, steps)) in body.iter().enumerate() {
            if index == 0 {
                self.line(1, format!("{label}: while (TRUE) {{"));
            } else {
                self.gap();
                self.line(1, format!("{label}:"));
            }
            self.steps(2, steps);
        }
        self.line(0, "  }\n}");
    }

    fn steps(&mut self, depth: usize, steps: &[Step]) {
        for step in steps {
            self.step(depth, step);
        }
        if steps.iter().all(|step| matches!(step, Step::Comment(_))) {
            self.line(depth, "skip;");
        }
    }

    fn step(&mut self, depth: usize, step: &Step) {
        match step {
            Step::Comment(text) => return self.comment(depth, text),
            Step::Assign(target, value) => {
                return self.line(depth, format!("{target} := {value};"));
            }
            Step::Label(name) => return self.line(depth - 1, format!("{name}:")),
            Step::Await(condition) => return self.line(depth, format!("await {condition};")),
            Step::If(condition, then, otherwise) => {
                self.line(depth, format!("if ({condition}) {{"));
                self.steps(depth + 1, then);
                if !otherwise.is_empty() {
                    self.line(depth, "} else {");
                    self.steps(depth + 1, otherwise);
                }
            }
            Step::Either(branches) => {
                for (index, branch) in branches.iter().enumerate() {
                    self.line(depth, if index == 0 { "either {" } else { "} or {" });
                    self.steps(depth + 1, branch);
                }
            }
            Step::With(bindings, body) => {
                let bindings = bindings.iter().join(",\n      ");
                self.line(depth, format!("with ({bindings}) {{"));
                self.steps(depth + 1, body);
            }
        }
        self.line(depth, "};");
    }

    pub fn finish(self) -> String {
        self.0
    }
}
