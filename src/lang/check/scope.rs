//! What names are visible at a place in the file.

use std::cell::RefCell;
use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::lang::syntax::Name;
use crate::lang::{Algorithm, BUILT_IN_NAMES, Base, Checked, Diagnostic, Expr, Site, Span, Type};

/// Sugar copies operands, and copies within copies would grow exponentially. This many copied
/// nodes are allowed for each that was written.
const COPIES_PER_NODE: usize = 8;

/// The part of the file that an expression stands in, which decides what it may speak of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    ParamCondition,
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
        Self {
            names,
            rounds: algorithm.rounds.iter().map(|r| r.name.as_str()).collect(),
            enums: algorithm.enums.iter().map(|e| e.name.as_str()).collect(),
            has_coordinator: algorithm.coordinator.is_some(),
            corruptible: algorithm.corruptible,
            warnings: RefCell::default(),
        }
    }

    pub fn variables(&self) -> impl Iterator<Item = &'a str> {
        let is_variable = |(&name, global): (&&'a str, &Global)| {
            matches!(global, Global::Var(..)).then_some(name)
        };
        self.names.iter().filter_map(is_variable)
    }

    pub fn type_name(&self, ty: Type) -> String {
        let base = match ty.base {
            Base::Bool => "bool",
            Base::Int => "int",
            Base::Value => "value",
            Base::Proc => "proc",
            Base::Enum(index) => self.enums[index],
        };
        format!("`{base}{}`", if ty.optional { "?" } else { "" })
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Local {
    Term(Type),
    Message,
}

/// The state of the checker within one declaration.
pub(super) struct Scope<'a> {
    pub globals: &'a Globals<'a>,
    pub place: Place,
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
