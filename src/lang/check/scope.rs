//! What names are visible at a place in the file.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::globals::{Global, Globals};
use crate::lang::syntax::{self, Name};
use crate::lang::{BUILT_IN_NAMES, Checked, Diagnostic, Expr, Site, Span, Type};

/// Sugar copies operands, and copies within copies would grow exponentially. This many copied
/// nodes are allowed for each that was written.
const COPIES_PER_NODE: usize = 8;

/// How many nodes `synchronous`, `Polka(inbox)` and their kin may stand for in a whole file.
const MAX_WRITTEN_OUT: usize = 2_000_000;

/// The part of the file that an expression stands in, which decides what it may speak of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    ParamCondition,
    /// The bound of `faults`, or a certificate's condition.
    Bound,
    Initialiser,
    Send,
    Statement,
    Wait,
    /// A property, a hint or `assume initially`.
    State,
    /// An assumption or a good phase.
    Environment,
}

impl Place {
    pub fn in_round(self) -> bool {
        matches!(self, Self::Send | Self::Statement | Self::Wait)
    }
}

#[derive(Clone, Debug)]
pub(super) enum Local<'a> {
    Term(Type),
    Message,
    /// A message that stands for the certificate of its content.
    Certified(usize),
    /// A member of `values(…)`, which is no local of the typed expression.
    Alias(Expr),
    /// A parameter of a `def`. Its argument is checked anew at each use, in the caller's frame.
    Argument(&'a syntax::Expr, usize),
    /// What it names is faulty, so no use of it is judged.
    Unknown,
}

/// The names that are bound in one declaration, or in one use of a `def`.
#[derive(Default)]
pub(super) struct Frame<'a> {
    /// What each stands for, innermost last, with the number of locals around it.
    names: FxHashMap<&'a str, Vec<(usize, Local<'a>)>>,
    /// The place of the use.
    pub call: Span,
    pub used_parameters: FxHashSet<&'a str>,
}

impl Frame<'_> {
    pub fn at(call: Span) -> Self {
        Self {
            call,
            ..Self::default()
        }
    }
}

/// The state of the checker within one declaration.
pub(super) struct Scope<'a> {
    pub globals: &'a Globals<'a>,
    pub place: Place,
    pub round: Option<usize>,
    /// The fields of the round's message.
    pub fields: IndexMap<&'a str, Type>,
    /// Whether the `send` is faulty, so that no use of a field is judged.
    pub lacks_fields: bool,
    /// Never empty.
    pub frames: Vec<Frame<'a>>,
    /// The one whose names are visible.
    pub frame: usize,
    /// Each bound name with its frame, in order.
    bound: Vec<(usize, &'a str)>,
    depth: usize,
    /// How many expressions are being checked, one within another.
    pub nesting: usize,
    sites: usize,
    copies_left: usize,
}

impl<'a> Scope<'a> {
    pub fn new(globals: &'a Globals<'a>, place: Place) -> Self {
        Self {
            globals,
            place,
            round: None,
            fields: IndexMap::new(),
            lacks_fields: false,
            frames: vec![Frame::default()],
            frame: 0,
            bound: Vec::new(),
            depth: 0,
            nesting: 0,
            sites: 0,
            copies_left: 100,
        }
    }

    pub fn bind(&mut self, name: &'a str, local: Local<'a>) {
        let takes_position = !matches!(local, Local::Alias(_) | Local::Argument(..));
        let meanings = self.frames[self.frame].names.entry(name).or_default();
        meanings.push((self.depth, local));
        self.bound.push((self.frame, name));
        self.depth += usize::from(takes_position);
    }

    /// Binds a local that the text cannot name.
    pub fn bind_hidden(&mut self) {
        self.depth += 1;
    }

    /// Binds a name of the file, with a warning if it hides one that could be used here.
    pub fn bind_written(&mut self, name: &'a Name, local: Local<'a>) {
        let text = name.text.as_str();
        let hidden = match self.globals.names.get(text) {
            _ if self.local(text).is_some() => Some("another bound name"),
            Some(Global::Var(..)) => self.place.in_round().then_some("a variable"),
            Some(Global::Param(_)) => Some("a parameter"),
            Some(Global::Constant { .. }) => Some("a constant"),
            Some(Global::Certificate(_)) => Some("a certificate"),
            Some(Global::Def(def)) => def.parameters.is_empty().then_some("a `def`"),
            Some(Global::Unknown) => None,
            None => BUILT_IN_NAMES.contains(&text).then_some("a built-in name"),
        };
        if let Some(hidden) = hidden {
            let message = format!("this `{text}` hides {hidden} with the same spelling");
            let warning = Diagnostic::warning(message, name.span).with_help("give it another name");
            self.globals.warnings.borrow_mut().add(warning);
        }
        self.bind(text, local);
    }

    /// Runs `check`, then forgets the names that it bound.
    pub fn enclosed<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, depth) = (self.bound.len(), self.depth);
        let result = check(self);
        for (frame, name) in self.bound.drain(outer..) {
            self.frames[frame].names.get_mut(name).and_then(Vec::pop);
        }
        self.depth = depth;
        result
    }

    pub fn local(&self, name: &str) -> Option<&(usize, Local<'a>)> {
        self.frames[self.frame].names.get(name)?.last()
    }

    /// Outermost first.
    pub fn local_names(&self) -> impl Iterator<Item = &'a str> {
        let visible = self.bound.iter().filter(|(frame, _)| *frame == self.frame);
        visible.map(|&(_, name)| name)
    }

    /// How many locals are bound here.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// What the short form at `span` stands for, counted against the file's limit.
    pub fn written_out(&self, expr: Expr, span: Span) -> Checked<Expr> {
        let total = &self.globals.written_out;
        total.set(total.get() + expr.descendants().len());
        if total.get() > MAX_WRITTEN_OUT {
            let message =
                format!("written out, the file passes the limit of {MAX_WRITTEN_OUT} terms here");
            return Err(Diagnostic::error(message, span).with_help("use it fewer times"));
        }
        Ok(placed(expr, span))
    }

    pub fn next_site(&mut self) -> Site {
        self.sites += 1;
        self.sites - 1
    }

    pub fn count_written_node(&mut self) {
        self.copies_left += COPIES_PER_NODE;
    }

    pub fn count_copy<'e>(
        &mut self,
        copied: impl IntoIterator<Item = &'e Expr>,
        span: Span,
    ) -> Checked<()> {
        let size = copied
            .into_iter()
            .map(|expr| expr.descendants().len())
            .sum();
        self.copies_left = self.copies_left.checked_sub(size).ok_or_else(|| {
            Diagnostic::error("this formula repeats too much when written out", span)
                .with_help("use `and` for chains within chains, and one name a quantifier")
        })?;
        Ok(())
    }
}

/// The expression with `span` on each part that was not written in the file.
pub(super) fn placed(mut expr: Expr, span: Span) -> Expr {
    expr.rewrite(&mut |part| {
        if part.span == Span::default() {
            part.span = span;
        }
    });
    expr
}
