//! A file's declarations, in two passes so that their order does not matter.

use std::sync::Arc;

use super::certificates;
use super::declared::Declared;
use super::operand::{INT, Operand};
use super::scope::{Global, Globals, Local, Place, Scope};
use crate::lang::syntax::{
    self, Declaration, DeclarationKind as K, File, Hint, Multiplication, Name, comment_warnings,
};
use crate::lang::{
    Algorithm, Base, Checked, Diagnostic, Enum, Expr, ExprKind, GoodPhase, Hints, Int, Property,
    Round, Source, Type, UserProperty, Var,
};

/// How many errors, or warnings, are shown for one file.
const MAX_DIAGNOSTICS: usize = 10;

pub(super) fn check(source: &Arc<Source>, file: &File) -> Result<Algorithm, Vec<Diagnostic>> {
    let mut algorithm = Algorithm {
        source: Arc::clone(source),
        name: file.name.text.clone(),
        warnings: comment_warnings(source.text())
            .take(MAX_DIAGNOSTICS)
            .collect(),
        ..Algorithm::default()
    };
    let mut declared = Declared::new(source, file);
    each(file, |declaration| declared.add(declaration))?;
    certificates::resolve(&mut declared.globals, file).map_err(|error| vec![error])?;
    algorithm
        .certificates
        .clone_from(&declared.globals.certificates);
    each(file, |declaration| {
        define(&mut algorithm, &declared, declaration)
    })?;
    if algorithm.rounds.is_empty() {
        let error = Diagnostic::error("this algorithm has no round", file.name.span);
        return Err(vec![error.with_help("add `round name { }`")]);
    }
    each(file, |declaration| {
        if let K::Claims(names) = &declaration.kind {
            let claims = names.iter().map(|name| claimed(&algorithm, name));
            algorithm.claims = Some(claims.collect::<Checked<_>>()?);
        }
        Ok(())
    })?;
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
        K::Faults(bounds) => {
            for (bound, kind) in bounds {
                let faults = &mut algorithm.faults;
                let most = if kind.text == "crash" {
                    &mut faults.crash
                } else {
                    &mut faults.byzantine
                };
                *most = Some(fault_bound(scope(Place::Bound), bound)?);
            }
        }
        K::Claims(_) | K::Certificate(..) => {}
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
            scope.round = Some(globals.round(name)?);
            algorithm.rounds.push(Round {
                name: name.text.clone(),
                send: send.as_ref().map(|r| scope.send_rule(r)).transpose()?,
                body: scope.block(body)?,
                span,
            });
        }
        K::Assume(formula) => {
            let assumption = scope(Place::Environment).environment(formula)?;
            algorithm.assumptions.push(assumption);
        }
        K::Property(name, formula) => algorithm.properties.push(UserProperty {
            name: name.text.clone(),
            formula: scope(Place::State).formula(formula)?,
        }),
        K::Termination(phases) => {
            let good_phases = phases.iter().map(|(timing, formula)| {
                let formula = scope(Place::Environment).environment(formula)?;
                let timing = *timing;
                Ok(GoodPhase { timing, formula })
            });
            algorithm.good_phases = good_phases.collect::<Checked<_>>()?;
        }
        K::Proof(hints) => algorithm.hints = check_hints(globals, hints, declared.laters)?,
    }
    Ok(())
}

/// At most n/3 processes are at most `n div 3`.
fn fault_bound<'a>(mut scope: Scope<'a>, bound: &'a syntax::Expr) -> Checked<Expr> {
    let mut most = scope.operand(bound)?;
    if most.is_fraction() {
        let one = Operand::term(ExprKind::Literal(Int::ONE), INT, bound.span);
        most = scope.product(Multiplication::Div, most, one, bound.span)?;
    }
    scope.convert(most, INT)
}

fn claimed(algorithm: &Algorithm, name: &Name) -> Checked<Property> {
    let all = algorithm.all_properties();
    let names = all.iter().map(|&it| algorithm.property_name(it));
    if let Some(position) = names.clone().position(|it| it == name.text) {
        return Ok(all[position]);
    }
    let text = &name.text;
    let message = match Property::built_in(text) {
        Some(Property::Termination) => "this claim needs a `termination` block".to_owned(),
        Some(_) => format!("`{text}` needs a `decide`"),
        None => format!("there is no property `{text}`"),
    };
    Err(Diagnostic::error(message, name.span).suggesting(text, names))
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
