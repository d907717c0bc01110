//! The first pass over a file: the names that it declares.

use rustc_hash::FxHashMap;

use super::globals::{Definition, Global, Globals};
use crate::lang::syntax::{
    Declaration, DeclarationKind as K, File, NO_SET_VARIABLES, Name, RESERVED_FUNCTIONS, TypeName,
};
use crate::lang::{
    BUILT_IN_NAMES, Base, Checked, Diagnostic, Property, Source, Span, Timing, Type,
};

const MAX_ROUNDS: usize = 100;

const BUILT_IN_TYPES: [(&str, Base); 4] = [
    ("bool", Base::Bool),
    ("int", Base::Int),
    ("value", Base::Value),
    ("proc", Base::Proc),
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Namespace {
    /// Parameters, variables and constants.
    Terms,
    Types,
    Rounds,
    Properties,
    /// The declarations of which a file has at most one.
    Keywords,
}

pub(super) struct Declared<'a> {
    source: &'a Source,
    pub globals: Globals<'a>,
    types: FxHashMap<&'a str, Base>,
    seen: FxHashMap<(Namespace, &'a str), Span>,
    params: usize,
    vars: usize,
    pub laters: usize,
}

impl<'a> Declared<'a> {
    pub fn new(source: &'a Source, file: &'a File) -> Self {
        let mut globals = Globals {
            text: source.text(),
            skipped_words: file.skipped_words.iter().map(String::as_str).collect(),
            skips_declarations: file.skips_declarations,
            ..Globals::default()
        };
        let mut types = FxHashMap::default();
        let mut kinds = 0;
        for declaration in &file.declarations {
            if let K::Certificate(name, ..) = &declaration.kind {
                types.insert(name.text.as_str(), Base::Certificate(kinds));
                kinds += 1;
            }
            if let K::Enum(name, _) = &declaration.kind {
                types.insert(name.text.as_str(), Base::Enum(globals.enums.len()));
                globals.enums.push(&name.text);
            }
        }
        types.extend(BUILT_IN_TYPES);
        Self {
            source,
            globals,
            types,
            seen: FxHashMap::default(),
            params: 0,
            vars: 0,
            laters: 0,
        }
    }

    pub fn add(&mut self, declaration: &'a Declaration) -> Checked<()> {
        match &declaration.kind {
            K::Params(names, _) => {
                for name in names {
                    self.params += 1;
                    self.add_term(name, Global::Param(self.params - 1));
                }
                Ok(())
            }
            K::Enum(name, constants) => {
                let ty = self.add_type(name);
                for (index, constant) in constants.iter().enumerate() {
                    self.add_term(
                        constant,
                        match ty {
                            Ok(Base::Enum(enumeration)) => Global::Constant { enumeration, index },
                            _ => Global::Unknown,
                        },
                    );
                }
                ty.map(drop)
            }
            K::Certificate(name, ..) | K::Def(name, ..)
                if RESERVED_FUNCTIONS.contains(&name.text.as_str()) =>
            {
                self.add_unknown(name, built_in(name))
            }
            K::Certificate(name, ..) => {
                if let Base::Certificate(kind) = self.add_type(name)? {
                    self.add_term(name, Global::Certificate(kind));
                }
                Ok(())
            }
            K::Def(name, parameters, body) => {
                self.add_term(
                    name,
                    Global::Def(Definition {
                        name,
                        parameters,
                        body,
                    }),
                );
                Ok(())
            }
            K::Faults(bounds) => bounds.iter().try_for_each(|(_, kind)| {
                self.globals.has_crashes |= kind.text == "crash";
                self.globals.has_byzantine |= kind.text == "byzantine";
                self.claim(Namespace::Keywords, kind)
            }),
            K::Var(name, ..) if name.text == "blocked" => self.add_unknown(name, built_in(name)),
            K::Var(name, ..) if matches!(&*name.text, "decision" | "phase" | "coord" | "input") => {
                let help = match &*name.text {
                    "decision" => "every process has it, and `decide e` sets it",
                    "coord" => {
                        "declare `coordinator any`, `coordinator shared` or `coordinator rotating`"
                    }
                    _ => "every process has it, without a declaration",
                };
                self.add_unknown(
                    name,
                    built_in(name)
                        .with_help(help)
                        .correcting(declaration.span, ""),
                )
            }
            K::Var(name, ty, _) => match self.resolve(ty) {
                Ok(ty) => {
                    self.vars += 1;
                    self.add_term(name, Global::Var(self.vars - 1, ty));
                    Ok(())
                }
                Err(error) => self.add_unknown(name, error),
            },
            K::Round(name, ..) => {
                self.globals.rounds.push(&name.text);
                if self.globals.rounds.len() == MAX_ROUNDS + 1 {
                    let message = format!("this round passes the limit of {MAX_ROUNDS} rounds");
                    return Err(Diagnostic::error(message, name.span));
                }
                self.claim(Namespace::Rounds, name)
            }
            K::Property(name, _) if Property::built_in(&name.text).is_some() => Err(built_in(name)
                .with_help(
                    "it is checked without being stated: drop this, or choose another name",
                )),
            K::Property(name, _) => self.claim(Namespace::Properties, name),
            K::Assume(_) | K::Initially(_) => Ok(()),
            K::Coordinator(_) => {
                self.globals.has_coordinator = true;
                self.claim(Namespace::Keywords, &declaration.keyword)
            }
            K::Termination(phases) => {
                self.laters = phases.iter().filter(|(t, _)| *t == Timing::Later).count();
                self.claim(Namespace::Keywords, &declaration.keyword)
            }
            K::Corruptible => {
                self.globals.corruptible = true;
                self.claim(Namespace::Keywords, &declaration.keyword)
            }
            K::Inputs(..) | K::Claims(_) | K::Proof(_) => {
                self.claim(Namespace::Keywords, &declaration.keyword)
            }
        }
    }

    /// The type that has this name, which is a later declaration's if the file has two.
    fn add_type(&mut self, name: &'a Name) -> Checked<Base> {
        if BUILT_IN_TYPES.iter().any(|(text, _)| *text == name.text) {
            return Err(built_in(name));
        }
        self.claim(Namespace::Types, name)?;
        Ok(self.types[name.text.as_str()])
    }

    fn add_term(&mut self, name: &'a Name, global: Global<'a>) {
        let claimed = match BUILT_IN_NAMES.contains(&name.text.as_str()) {
            true => Err(built_in(name)),
            false => self.claim(Namespace::Terms, name),
        };
        let global = self
            .globals
            .attempt(claimed)
            .map_or(Global::Unknown, |()| global);
        self.globals.names.insert(&name.text, global);
    }

    fn add_unknown(&mut self, name: &'a Name, error: Diagnostic) -> Checked<()> {
        self.globals.names.insert(&name.text, Global::Unknown);
        Err(error)
    }

    fn claim(&mut self, namespace: Namespace, name: &'a Name) -> Checked<()> {
        let first = *self
            .seen
            .entry((namespace, &name.text))
            .or_insert(name.span);
        if first == name.span {
            return Ok(());
        }
        let help = format!("the first is on line {}", self.source.line(first));
        let message = format!("`{}` is declared twice", name.text);
        Err(Diagnostic::error(message, name.span).with_help(help))
    }

    fn resolve(&self, ty: &TypeName) -> Checked<Type> {
        let name = &ty.base;
        let optional = ty.optional;
        let base = self.types.get(name.text.as_str());
        base.map(|&base| Type { base, optional }).ok_or_else(|| {
            if self.globals.errors.borrow().is_full() {
                return Diagnostic::follow_on();
            }
            let error = Diagnostic::error(format!("unknown type `{}`", name.text), name.span);
            self.globals
                .unknown(&name.text, || match name.text.to_lowercase().as_str() {
                    "integer" | "nat" | "natural" | "n" | "z" | "ℕ" | "ℤ" | "number" => {
                        error.meaning("int")
                    }
                    "set" => error.with_help(NO_SET_VARIABLES),
                    "boolean" => error.meaning("bool"),
                    "process" | "procs" | "pid" | "node" => error.meaning("proc"),
                    "v" | "val" | "bit" => error.meaning("value"),
                    _ => error
                        .with_help(
                            "the types are `bool`, `int`, `value`, `proc` and those of `type`",
                        )
                        .respelling(&name.text, self.types.keys().copied()),
                })
        })
    }
}

fn built_in(name: &Name) -> Diagnostic {
    Diagnostic::error(format!("`{}` is built in", name.text), name.span)
        .with_help("choose another name")
}
