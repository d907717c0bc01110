//! What names are visible at a place in the file.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::lang::syntax::Name;
use crate::lang::{
    Algorithm, BUILT_IN_NAMES, Base, Certificate, Checked, Diagnostic, Expr, Site, Span, Type,
};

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
    /// A property or a hint.
    State,
    /// An assumption or a good phase.
    Environment,
}

impl Place {
    pub fn in_round(self) -> bool {
        matches!(self, Self::Send | Self::Statement | Self::Wait)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Global {
    Param(usize),
    Var(usize, Type),
    Certificate(usize),
    Constant { enumeration: usize, index: usize },
}

/// The names that a file declares.
#[derive(Debug, Default)]
pub(super) struct Globals<'a> {
    pub names: FxHashMap<&'a str, Global>,
    pub rounds: Vec<&'a str>,
    pub enums: Vec<&'a str>,
    pub has_coordinator: bool,
    pub corruptible: bool,
    pub has_crashes: bool,
    pub has_byzantine: bool,
    pub certificates: Vec<Certificate>,
    /// The fields of each kind of certificate, with their types once these are known.
    pub certified: Vec<IndexMap<&'a str, Option<Type>>>,
    written_out: Cell<usize>,
    /// By their position in the text.
    pub warnings: RefCell<BTreeMap<usize, Diagnostic>>,
}

impl<'a> Globals<'a> {
    pub fn of(algorithm: &'a Algorithm) -> Self {
        let mut names = FxHashMap::default();
        for (index, param) in algorithm.params.iter().enumerate() {
            names.insert(param.as_str(), Global::Param(index));
        }
        for (index, var) in algorithm.vars.iter().enumerate() {
            names.insert(var.name.as_str(), Global::Var(index, var.ty));
        }
        for (enumeration, declared) in algorithm.enums.iter().enumerate() {
            for (index, constant) in declared.constants.iter().enumerate() {
                names.insert(constant.as_str(), Global::Constant { enumeration, index });
            }
        }
        let mut certified = Vec::new();
        for (kind, certificate) in algorithm.certificates.iter().enumerate() {
            names.insert(certificate.name.as_str(), Global::Certificate(kind));
            let fields = algorithm.certified_fields(kind).iter();
            certified.push(fields.map(|it| (&*it.name, Some(it.value.ty))).collect());
        }
        Self {
            names,
            rounds: algorithm.rounds.iter().map(|r| r.name.as_str()).collect(),
            enums: algorithm.enums.iter().map(|e| e.name.as_str()).collect(),
            has_coordinator: algorithm.coordinator.is_some(),
            corruptible: algorithm.corruptible,
            has_crashes: algorithm.faults.crash.is_some(),
            has_byzantine: algorithm.faults.byzantine.is_some(),
            certificates: algorithm.certificates.clone(),
            certified,
            ..Self::default()
        }
    }

    pub fn variables(&self) -> impl Iterator<Item = &'a str> {
        let is_variable = |(&name, global): (&&'a str, &Global)| {
            matches!(global, Global::Var(..)).then_some(name)
        };
        self.names.iter().filter_map(is_variable)
    }

    pub fn round(&self, name: &Name) -> Checked<usize> {
        let rounds = &self.rounds;
        rounds
            .iter()
            .position(|&it| it == name.text)
            .ok_or_else(|| {
                Diagnostic::error(format!("there is no round `{}`", name.text), name.span)
                    .with_help(format!("the rounds are `{}`", rounds.join("`, `")))
                    .suggesting(&name.text, rounds.iter().copied())
            })
    }

    pub fn type_name(&self, ty: Type) -> String {
        let base = match ty.base {
            Base::Bool => "bool",
            Base::Int => "int",
            Base::Value => "value",
            Base::Proc => "proc",
            Base::Enum(index) => self.enums[index],
            Base::Certificate(kind) => self
                .certificates
                .get(kind)
                .map_or("certificate", |it| &it.name),
        };
        format!("`{base}{}`", if ty.optional { "?" } else { "" })
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Local {
    Term(Type),
    Message,
    /// A message that stands for the certificate of its content.
    Certified(usize),
}

/// The state of the checker within one declaration.
pub(super) struct Scope<'a> {
    pub globals: &'a Globals<'a>,
    pub place: Place,
    pub round: Option<usize>,
    /// The fields of the round's message.
    pub fields: IndexMap<&'a str, Type>,
    locals: Vec<(&'a str, Local)>,
    /// Each bound name's positions in `locals`, innermost last.
    positions: FxHashMap<&'a str, Vec<usize>>,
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
            locals: Vec::new(),
            positions: FxHashMap::default(),
            sites: 0,
            copies_left: 100,
        }
    }

    pub fn bind(&mut self, name: &'a str, local: Local) {
        let positions = self.positions.entry(name).or_default();
        positions.push(self.locals.len());
        self.locals.push((name, local));
    }

    /// Binds a name of the file, with a warning if it hides one that could be used here.
    pub fn bind_written(&mut self, name: &'a Name, local: Local) {
        let text = name.text.as_str();
        let hidden = match self.globals.names.get(text) {
            _ if self.local(text).is_some() => Some("another bound name"),
            Some(Global::Var(..)) => self.place.in_round().then_some("a variable"),
            Some(Global::Param(_)) => Some("a parameter"),
            Some(Global::Constant { .. }) => Some("a constant"),
            Some(Global::Certificate(_)) => Some("a certificate"),
            None => BUILT_IN_NAMES.contains(&text).then_some("a built-in name"),
        };
        if let Some(hidden) = hidden {
            let message = format!("this `{text}` hides {hidden} with the same spelling");
            let mut warnings = self.globals.warnings.borrow_mut();
            warnings.insert(name.span.start, Diagnostic::warning(message, name.span));
        }
        self.bind(text, local);
    }

    /// Runs `check`, then forgets the names that it bound.
    pub fn enclosed<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.locals.len();
        let result = check(self);
        for (name, _) in self.locals.drain(outer..) {
            self.positions.get_mut(name).and_then(Vec::pop);
        }
        result
    }

    pub fn local(&self, name: &str) -> Option<(usize, Local)> {
        let &position = self.positions.get(name)?.last()?;
        Some((position, self.locals[position].1))
    }

    pub fn local_names(&self) -> impl Iterator<Item = &'a str> {
        self.locals.iter().map(|&(name, _)| name)
    }

    /// How many names are bound here.
    pub fn depth(&self) -> usize {
        self.locals.len()
    }

    /// What the short form at `span` stands for, counted against the file's limit.
    pub fn written_out(&self, expr: Expr, span: Span) -> Checked<Expr> {
        let total = &self.globals.written_out;
        total.set(total.get() + expr.descendants().len());
        if total.get() > MAX_WRITTEN_OUT {
            let message =
                format!("written out, the file passes the limit of {MAX_WRITTEN_OUT} terms here");
            return Err(Diagnostic::error(message, span));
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

    pub fn count_copy(&mut self, copied: Option<&Expr>, span: Span) -> Checked<()> {
        let size = copied.map_or(0, |expr| expr.descendants().len());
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
