//! A file's declarations, in two passes so that their order does not matter.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::scope::{Global, Globals, Local, Place, Scope};
use crate::lang::syntax::{
    Declaration, DeclarationKind as K, File, Hint, Name, TypeName, comment_warnings,
};
use crate::lang::{
    Algorithm, BUILT_IN_NAMES, Base, Checked, Diagnostic, Enum, GoodPhase, Hints, Property, Round,
    Source, Span, Timing, Type, UserProperty, Var,
};

const MAX_ROUNDS: usize = 100;

/// How many errors, or warnings, are shown for one file.
const MAX_DIAGNOSTICS: usize = 10;

const BUILT_IN_TYPES: [(&str, Base); 4] = [
    ("bool", Base::Bool),
    ("int", Base::Int),
    ("value", Base::Value),
    ("proc", Base::Proc),
];

pub(super) fn check(source: &Arc<Source>, file: &File) -> Result<Algorithm, Vec<Diagnostic>> {
    let mut algorithm = Algorithm {
        source: Arc::clone(source),
        name: file.name.text.clone(),
        params: Vec::new(),
        param_conditions: Vec::new(),
        inputs: None,
        coordinator: None,
        corruptible: false,
        enums: Vec::new(),
        vars: Vec::new(),
        rounds: Vec::new(),
        assumptions: Vec::new(),
        properties: Vec::new(),
        good_phases: Vec::new(),
        hints: Hints::default(),
        warnings: comment_warnings(source.text())
            .take(MAX_DIAGNOSTICS)
            .collect(),
    };
    let mut declared = Declared::new(source, file);
    each(file, |declaration| declared.add(declaration))?;
    each(file, |declaration| {
        define(&mut algorithm, &declared, declaration)
    })?;
    if algorithm.rounds.is_empty() {
        let error = Diagnostic::error("this algorithm has no round", file.name.span);
        return Err(vec![error.with_help("add `round name { }`")]);
    }
    let warnings = &mut algorithm.warnings;
    warnings.extend(
        declared
            .globals
            .warnings
            .take()
            .into_values()
            .take(MAX_DIAGNOSTICS),
    );
    warnings.sort_by_key(|warning| warning.span.map(|span| span.start));
    Ok(algorithm)
}

/// Runs one pass, and collects the first error of each declaration.
fn each<'a>(
    file: &'a File,
    pass: impl FnMut(&'a Declaration) -> Checked<()>,
) -> Result<(), Vec<Diagnostic>> {
    let errors = file.declarations.iter().map(pass).filter_map(Result::err);
    match errors.take(MAX_DIAGNOSTICS).collect::<Vec<_>>() {
        errors if errors.is_empty() => Ok(()),
        errors => Err(errors),
    }
}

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

/// The first pass: the names that the file declares.
struct Declared<'a> {
    source: &'a Source,
    globals: Globals<'a>,
    types: FxHashMap<&'a str, Base>,
    seen: FxHashMap<(Namespace, &'a str), Span>,
    params: usize,
    vars: usize,
    laters: usize,
}

impl<'a> Declared<'a> {
    fn new(source: &'a Source, file: &'a File) -> Self {
        let mut globals = Globals::default();
        let mut types = FxHashMap::default();
        for declaration in &file.declarations {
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

    fn add(&mut self, declaration: &'a Declaration) -> Checked<()> {
        match &declaration.kind {
            K::Params(names, _) => names.iter().try_for_each(|name| {
                self.params += 1;
                self.add_term(name, Global::Param(self.params - 1))
            }),
            K::Enum(name, constants) => {
                let Some(&Base::Enum(enumeration)) = self.types.get(name.text.as_str()) else {
                    return Err(built_in(name));
                };
                self.claim(Namespace::Types, name)?;
                let mut numbered = constants.iter().enumerate();
                numbered.try_for_each(|(index, constant)| {
                    self.add_term(constant, Global::Constant { enumeration, index })
                })
            }
            K::Var(name, _, _) if name.text == "blocked" => Err(built_in(name)),
            K::Var(name, ty, _) => {
                self.vars += 1;
                self.add_term(name, Global::Var(self.vars - 1, self.resolve(ty)?))
            }
            K::Round(name, ..) => {
                self.globals.rounds.push(&name.text);
                if self.globals.rounds.len() == MAX_ROUNDS + 1 {
                    let message = format!("this round passes the limit of {MAX_ROUNDS} rounds");
                    return Err(Diagnostic::error(message, name.span));
                }
                self.claim(Namespace::Rounds, name)
            }
            K::Property(name, _) if Property::built_in(&name.text).is_some() => Err(built_in(name)),
            K::Property(name, _) => self.claim(Namespace::Properties, name),
            K::Assume(_) => Ok(()),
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
            K::Inputs(..) | K::Proof(_) => self.claim(Namespace::Keywords, &declaration.keyword),
        }
    }

    fn add_term(&mut self, name: &'a Name, global: Global) -> Checked<()> {
        if BUILT_IN_NAMES.contains(&name.text.as_str()) {
            return Err(built_in(name));
        }
        self.globals.names.insert(&name.text, global);
        self.claim(Namespace::Terms, name)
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
            Diagnostic::error(format!("unknown type `{}`", name.text), name.span)
                .with_help("the types are `bool`, `int`, `value`, `proc` and those of `type`")
                .suggesting(&name.text, self.types.keys().copied())
        })
    }
}

fn built_in(name: &Name) -> Diagnostic {
    Diagnostic::error(format!("`{}` is built in", name.text), name.span)
        .with_help("choose another name")
}

/// The second pass: what each declaration says.
fn define(
    algorithm: &mut Algorithm,
    declared: &Declared,
    declaration: &Declaration,
) -> Checked<()> {
    let globals = &declared.globals;
    let span = declaration.span;
    let scope = |place| Scope::new(globals, place);
    let texts = |names: &[Name]| -> Vec<_> { names.iter().map(|n| n.text.clone()).collect() };
    match &declaration.kind {
        K::Params(names, condition) => {
            algorithm.params.extend(texts(names));
            let condition = scope(Place::ParamCondition).optional_formula(condition)?;
            algorithm.param_conditions.extend(condition);
        }
        K::Inputs(least, greatest) if least > greatest => {
            return Err(Diagnostic::error("this range is empty", span));
        }
        K::Inputs(least, greatest) => algorithm.inputs = Some((least.clone(), greatest.clone())),
        K::Coordinator(kind) => algorithm.coordinator = Some(*kind),
        K::Corruptible => algorithm.corruptible = true,
        K::Enum(name, constants) => algorithm.enums.push(Enum {
            name: name.text.clone(),
            constants: texts(constants),
        }),
        K::Var(name, _, init) => {
            if let Some(&Global::Var(_, ty)) = globals.names.get(name.text.as_str()) {
                algorithm.vars.push(Var {
                    name: name.text.clone(),
                    ty,
                    init: scope(Place::Initialiser).typed(init, ty)?,
                    span,
                });
            }
        }
        K::Round(name, send, body) => {
            let mut scope = scope(Place::Statement);
            algorithm.rounds.push(Round {
                name: name.text.clone(),
                send: send.as_ref().map(|r| scope.send_rule(r)).transpose()?,
                body: scope.block(body)?,
                span,
            });
        }
        K::Assume(formula) => {
            let assumption = scope(Place::Environment).formula(formula)?;
            algorithm.assumptions.push(assumption);
        }
        K::Property(name, formula) => algorithm.properties.push(UserProperty {
            name: name.text.clone(),
            formula: scope(Place::State).formula(formula)?,
        }),
        K::Termination(phases) => {
            let good_phases = phases.iter().map(|(timing, formula)| {
                let formula = scope(Place::Environment).formula(formula)?;
                let timing = *timing;
                Ok(GoodPhase { timing, formula })
            });
            algorithm.good_phases = good_phases.collect::<Checked<_>>()?;
        }
        K::Proof(hints) => algorithm.hints = check_hints(globals, hints, declared.laters)?,
    }
    Ok(())
}

fn check_hints(globals: &Globals, written: &[Hint], laters: usize) -> Checked<Hints> {
    let mut hints = Hints::default();
    for hint in written {
        let mut scope = Scope::new(globals, Place::State);
        match hint {
            Hint::Invariant(formula) => hints.invariants.push(scope.formula(formula)?),
            Hint::Locked(name, _) if hints.locked.is_some() => {
                return Err(
                    Diagnostic::error("a proof has one `locked` hint", name.span)
                        .with_help("join the two with `or`"),
                );
            }
            Hint::Locked(name, formula) => {
                scope.bind_written(name, Local::Term(Type::plain(Base::Value)));
                hints.locked = Some(scope.formula(formula)?);
            }
            Hint::Between(formula) if hints.between.len() == laters => {
                let message = "this `between` has no `later` to go with";
                return Err(Diagnostic::error(message, formula.span)
                    .with_help("there is one for each `later` in the `termination` block"));
            }
            Hint::Between(formula) => hints.between.push(scope.formula(formula)?),
        }
    }
    Ok(hints)
}
