//! PROMELA statements as a tree, and their layout.
//!
//! Each run of statements that holds no choice becomes one `d_step`, which SPIN takes as a single
//! transition. Hidden variables are not restored on backtracking, so no choice stands between
//! writing one and reading it.

use std::fmt::Write;

use itertools::Itertools;

/// SPIN refuses a `d_step` of more than 2048 states.
const MAX_D_STEP: usize = 2000;

pub(super) enum Step {
    /// A statement that can always run, in one way.
    Plain(String),
    /// A statement that may choose or block.
    Open(String),
    Comment(String),
    If(String, Vec<Step>, Vec<Step>),
    /// A variable, its first and last value, and the body.
    For(String, String, String, Vec<Step>),
    /// Any one of the blocks; one that starts with a guard only if that holds.
    Choose(Vec<Vec<Step>>),
}

pub(super) fn is_determined(steps: &[Step]) -> bool {
    steps.iter().all(Step::is_determined)
}

fn size(steps: &[Step]) -> usize {
    steps.iter().map(Step::size).sum()
}

impl Step {
    fn is_determined(&self) -> bool {
        match self {
            Self::Plain(_) | Self::Comment(_) => true,
            Self::Open(_) | Self::Choose(_) => false,
            Self::If(_, then, otherwise) => is_determined(then) && is_determined(otherwise),
            Self::For(.., body) => is_determined(body),
        }
    }

    /// At least as many states as SPIN makes of it.
    fn size(&self) -> usize {
        match self {
            Self::Comment(_) => 0,
            Self::Plain(_) | Self::Open(_) => 6,
            Self::If(_, then, otherwise) => 6 + size(then) + size(otherwise),
            Self::For(.., body) => 10 + size(body),
            Self::Choose(options) => options.iter().map(|option| size(option)).sum(),
        }
    }

    fn simple(&self) -> Option<&str> {
        match self {
            Self::Plain(text) | Self::Open(text) => Some(text),
            _ => None,
        }
    }
}

/// The leading statements that fit in one `d_step`, or else the first alone.
/// A comment goes with the statement below it.
fn first_run(steps: &[Step]) -> (&[Step], bool) {
    let mut commented = steps.split_inclusive(|step| !matches!(step, Step::Comment(_)));
    let mut total = 0;
    let fitting = commented.clone().take_while(|step| {
        total += size(step);
        total <= MAX_D_STEP && is_determined(step)
    });
    match fitting.map(<[Step]>::len).sum() {
        0 => (commented.next().unwrap_or_default(), false),
        length => (&steps[..length], true),
    }
}

/// An expression without the brackets around the whole, unless a conditional needs them.
pub(super) fn bare(expression: &str) -> &str {
    let inner = expression.strip_prefix('(');
    let Some(inner) = inner.and_then(|rest| rest.strip_suffix(')')) else {
        return expression;
    };
    let mut depth = 0;
    for (index, character) in inner.char_indices() {
        depth += i32::from(character == '(') - i32::from(character == ')');
        if depth < 0 || (depth == 0 && inner[index..].starts_with("->")) {
            return expression;
        }
    }
    inner
}

/// Any text as a comment on one line.
pub(super) fn comment(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let line = words.filter(|word| !word.is_empty()).join(" ");
    format!("/* {} */", line.replace("*/", "* /").replace("/*", "/ *"))
}

#[derive(Default)]
pub(super) struct Layout {
    pub text: String,
    indent: usize,
    in_d_step: bool,
}

impl Layout {
    pub fn line(&mut self, line: impl AsRef<str>) {
        let _ = writeln!(self.text, "{:1$}{2}", "", self.indent, line.as_ref());
    }

    pub fn within(&mut self, open: &str, close: &str, body: impl FnOnce(&mut Self)) {
        self.line(open);
        self.indented(2, body);
        self.line(close);
    }

    /// An option of a `do` loop that runs without interruption once `guard` holds.
    pub fn transition(&mut self, title: &str, guard: &str, steps: &[Step]) {
        self.text.push('\n');
        self.line(comment(title));
        self.line(format!(":: atomic {{ {guard} ->"));
        self.indented(5, |layout| layout.block(steps));
        self.line("   }");
    }

    fn indented(&mut self, by: usize, body: impl FnOnce(&mut Self)) {
        self.indent += by;
        body(self);
        self.indent -= by;
    }

    pub fn block(&mut self, steps: &[Step]) {
        let mut rest = steps;
        while !rest.is_empty() {
            let (run, fits_d_step) = first_run(rest);
            rest = &rest[run.len()..];
            let statements = run.iter().filter(|step| !matches!(step, Step::Comment(_)));
            let statements = statements.collect_vec();
            let single = matches!(statements[..], [] | [Step::Plain(_)]);
            if self.in_d_step || single || !fits_d_step {
                run.iter().for_each(|step| self.step(step));
                continue;
            }
            self.in_d_step = true;
            self.within("d_step {", "};", |layout| {
                layout.block(run);
                // The `break` that ends a loop may not leave a `d_step`.
                if !matches!(statements.last(), Some(Step::Plain(_))) {
                    layout.line("skip;");
                }
            });
            self.in_d_step = false;
        }
        if steps.iter().all(|step| matches!(step, Step::Comment(_))) {
            self.line("skip;");
        }
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Plain(text) | Step::Open(text) => self.line(format!("{text};")),
            Step::Comment(text) => self.line(comment(text)),
            Step::If(condition, then, otherwise) => {
                if let ([Step::Plain(only)], []) = (&then[..], &otherwise[..]) {
                    return self.line(format!("if :: {} -> {only} :: else fi;", bare(condition)));
                }
                self.line("if");
                self.option(bare(condition), then);
                self.option("else", otherwise);
                self.line("fi;");
            }
            Step::For(variable, first, last, body) => {
                let head = format!("for ({variable} : {first} .. {last}) {{");
                self.within(&head, "};", |layout| layout.block(body));
                // Nor may it enter one.
                if !self.in_d_step {
                    self.line("skip;");
                }
            }
            Step::Choose(options) => {
                self.line("if");
                for option in options {
                    match option.first().and_then(Step::simple) {
                        Some(first) => self.option(first, &option[1..]),
                        None => self.option("true", option),
                    }
                }
                self.line("fi;");
            }
        }
    }

    fn option(&mut self, guard: &str, steps: &[Step]) {
        match steps {
            [] => self.line(format!(":: {guard}")),
            [Step::Plain(only)] => self.line(format!(":: {guard} -> {only}")),
            _ => {
                self.line(format!(":: {guard} ->"));
                self.indented(3, |layout| layout.block(steps));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_needless_brackets_go() {
        assert_eq!(bare("(a + (b -> c : d))"), "a + (b -> c : d)");
        assert_eq!(bare("(a) + (b)"), "(a) + (b)");
        assert_eq!(bare("(a -> b : c)"), "(a -> b : c)");
    }

    #[test]
    fn text_cannot_end_its_comment() {
        assert_eq!(comment("a */ b\\\n/*/"), "/* a * / b\\ / * / */");
    }
}
