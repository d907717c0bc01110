//! What a file declares, and what has been found wrong with it.

use std::cell::{Cell, RefCell};

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lang::syntax::{self, Name};
use crate::lang::{Algorithm, Base, Certificate, Checked, Diagnostic, Diagnostics, Span, Type};

#[derive(Clone, Copy, Debug)]
pub(super) enum Global<'a> {
    Param(usize),
    Var(usize, Type),
    Certificate(usize),
    Constant {
        enumeration: usize,
        index: usize,
    },
    Def(Definition<'a>),
    /// Its declaration is faulty, so no use of it is judged.
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Definition<'a> {
    pub name: &'a Name,
    pub parameters: &'a [Name],
    pub body: &'a syntax::Expr,
}

#[derive(Debug, Default)]
pub(super) struct Globals<'a> {
    /// The text to which the spans refer.
    pub text: &'a str,
    pub names: FxHashMap<&'a str, Global<'a>>,
    pub rounds: Vec<&'a str>,
    pub enums: Vec<&'a str>,
    pub has_coordinator: bool,
    pub corruptible: bool,
    pub has_crashes: bool,
    pub has_byzantine: bool,
    pub certificates: Vec<Certificate>,
    /// The fields of each kind of certificate, with their types once these are known.
    pub certified: Vec<IndexMap<&'a str, Option<Type>>>,
    /// The words in what could not be parsed.
    pub skipped_words: FxHashSet<&'a str>,
    pub skips_declarations: bool,
    /// The terms that short forms have stood for so far.
    pub written_out: Cell<usize>,
    /// The same, for uses of a `def`.
    pub expanded: Cell<usize>,
    pub errors: RefCell<Diagnostics>,
    pub warnings: RefCell<Diagnostics>,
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

    pub fn written(&self, span: Span) -> &'a str {
        self.text.get(span.start..span.end).unwrap_or_default()
    }

    /// Notes the error, if there is one, so that the check can go on.
    pub fn attempt<T>(&self, result: Checked<T>) -> Option<T> {
        result
            .map_err(|error| self.errors.borrow_mut().add(error))
            .ok()
    }

    /// The error for a word that is not declared, unless it may be in what could not be parsed.
    pub fn unknown(&self, word: &str, error: impl FnOnce() -> Diagnostic) -> Diagnostic {
        let stem = word.rsplit_once('_').map_or(word, |(stem, _)| stem);
        match [word, stem]
            .iter()
            .any(|it| self.skipped_words.contains(it))
        {
            true => Diagnostic::follow_on(),
            false => error(),
        }
    }

    /// The error for a declaration that is missing, unless one could not be parsed.
    pub fn missing(&self, error: Diagnostic) -> Diagnostic {
        if self.skips_declarations {
            Diagnostic::follow_on()
        } else {
            error
        }
    }

    pub fn round(&self, name: &Name) -> Checked<usize> {
        let rounds = &self.rounds;
        let position = rounds.iter().position(|&it| it == name.text);
        position.ok_or_else(|| {
            self.unknown(&name.text, || {
                let error =
                    Diagnostic::error(format!("there is no round `{}`", name.text), name.span);
                match rounds[..] {
                    [only] => error.meaning(only),
                    _ => error
                        .with_help(format!("the rounds are `{}`", rounds.join("`, `")))
                        .respelling(&name.text, rounds.iter().copied()),
                }
            })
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
