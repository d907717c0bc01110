//! A file's declarations, in two passes so that their order does not matter.

use std::sync::Arc;

use super::declared::Declared;
use super::globals::{Global, Globals};
use super::operand::{INT, Operand};
use super::scope::{Local, Place, Scope};
use super::{certificates, definitions};
use crate::lang::syntax::{
    self, Declaration, DeclarationKind as K, File, Hint, Multiplication, Name, comment_warnings,
};
use crate::lang::{
    Algorithm, Base, Checked, Diagnostic, Diagnostics, Enum, Expr, ExprKind, GoodPhase, Hints, Int,
    Property, Round, Source, Type, UserProperty, Var,
};

/// The algorithm is whole only if the file is, and there are no errors.
pub(super) fn check(source: &Arc<Source>, file: &File) -> (Algorithm, Diagnostics) {
    let mut algorithm = Algorithm {
        source: Arc::clone(source),
        name: file.name.text.clone(),
        ..Algorithm::default()
    };
    let mut declared = Declared::new(source, file);
    for declaration in &file.declarations {
        let added = declared.add(declaration);
        declared.globals.attempt(added);
    }
    definitions::resolve(&mut declared.globals, file);
    let resolved = certificates::resolve(&mut declared.globals, file);
    let globals = &declared.globals;
    // Without the types of their fields, little that uses certificates could be judged.
    if globals.attempt(resolved).is_some() {
        algorithm.certificates.clone_from(&globals.certificates);
        let has_room = |_: &_| !globals.errors.borrow().is_full();
        for declaration in file.declarations.iter().take_while(has_room) {
            globals.attempt(define(&mut algorithm, &declared, declaration));
        }
    }
    if globals.rounds.is_empty() && !file.name.text.is_empty() {
        let end = file
            .declarations
            .iter()
            .rfind(|it| it.keyword.text != "proof");
        let end = end.map_or(file.name.span, |it| it.span).after();
        let error = Diagnostic::error("this algorithm has no round", file.name.span);
        let error = globals.missing(error.correcting(end, "\nround name { }"));
        globals.errors.borrow_mut().add(error);
    }
    for declaration in &file.declarations {
        if let K::Claims(names) = &declaration.kind
            && file.skipped_words.is_empty()
            && globals.errors.borrow().is_empty()
        {
            let claims = names.iter().map(|name| claimed(&algorithm, name));
            algorithm.claims = Some(claims.filter_map(|it| globals.attempt(it)).collect());
        }
    }
    let mut warnings = globals.warnings.take();
    warnings.extend(comment_warnings(source.text()));
    warnings.extend(unconditioned_bounds(&algorithm));
    algorithm.warnings = warnings.into_iter().collect();
    (algorithm, globals.errors.take())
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
            let error = Diagnostic::error("this range is empty", span);
            return Err(error.correcting(span, format!("inputs {greatest}..{least}")));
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
        K::Def(name, ..) => algorithm.definitions.push(name.text.clone()),
        K::Enum(name, constants) => algorithm.enums.push(Enum {
            name: name.text.clone(),
            constants: texts(constants),
        }),
        K::Var(name, written, init) => {
            if let Some(&Global::Var(_, ty)) = globals.names.get(name.text.as_str()) {
                let is_none = matches!(&*init.kind, syntax::ExprKind::Name(it) if it == "none");
                let init =
                    scope(Place::Initialiser)
                        .typed(init, ty)
                        .map_err(|error| match is_none {
                            true => error.correcting(written.base.span.after(), "?"),
                            false => error,
                        })?;
                algorithm.vars.push(Var {
                    name: name.text.clone(),
                    ty,
                    init,
                    span,
                });
            }
        }
        K::Round(name, send, body) => {
            let mut scope = scope(Place::Statement);
            scope.round = Some(globals.round(name)?);
            algorithm.rounds.push(Round {
                name: name.text.clone(),
                send: send.as_ref().map(|rule| scope.send_rule(rule)),
                body: scope.block(body),
                span,
            });
        }
        K::Assume(formula) => {
            let assumption = scope(Place::Environment).environment(formula);
            algorithm.assumptions.push(assumption.map_err(|error| {
                match scope(Place::State).formula(formula) {
                    Ok(_) => error
                        .with_help("only `assume initially` speaks of state")
                        .correcting(declaration.keyword.span.after(), " initially"),
                    Err(_) => error,
                }
            })?);
        }
        K::Initially(formula) => {
            let condition = scope(Place::State).formula(formula)?;
            algorithm.initially.push(condition);
        }
        K::Property(name, formula) => algorithm.properties.push(UserProperty {
            name: name.text.clone(),
            formula: scope(Place::State).formula(formula)?,
        }),
        K::Termination(phases) => {
            let good_phases = phases.iter().filter_map(|(timing, formula)| {
                let formula = globals.attempt(scope(Place::Environment).environment(formula))?;
                let timing = *timing;
                Some(GoodPhase { timing, formula })
            });
            algorithm.good_phases = good_phases.collect();
        }
        K::Proof(hints) => {
            for hint in hints {
                globals.attempt(add_hint(
                    &mut algorithm.hints,
                    globals,
                    hint,
                    declared.laters,
                ));
            }
        }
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

/// A verdict would cover a negative number of faults, which no paper means.
fn unconditioned_bounds(algorithm: &Algorithm) -> impl Iterator<Item = Diagnostic> {
    let bounds = algorithm
        .faults
        .crash
        .iter()
        .chain(&algorithm.faults.byzantine);
    bounds.filter_map(|bound| {
        let ExprKind::Param(index) = bound.kind else {
            return None;
        };
        let mut conditioned = algorithm
            .param_conditions
            .iter()
            .flat_map(Expr::descendants);
        let name = algorithm.params.get(index)?;
        (!conditioned.any(|it| it == bound)).then(|| {
            let message = format!("no `where` speaks of `{name}`, so it may be negative");
            let help =
                format!("write `param {name} where {name} >= 0`, and add the resilience there");
            Diagnostic::warning(message, bound.span).with_help(help)
        })
    })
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
    let help = format!(
        "this file can claim `{}`",
        names.clone().collect::<Vec<_>>().join("`, `")
    );
    Err(Diagnostic::error(message, name.span)
        .with_help(help)
        .respelling(text, names))
}

fn add_hint<'a>(
    hints: &mut Hints,
    globals: &'a Globals<'a>,
    hint: &'a Hint,
    laters: usize,
) -> Checked<()> {
    let mut scope = Scope::new(globals, Place::State);
    match hint {
        Hint::Invariant(formula) => hints.invariants.push(scope.formula(formula)?),
        Hint::Locked(name, _) if hints.locked.is_some() => {
            let error = Diagnostic::error("a proof has one `locked` hint", name.span);
            return Err(error.with_help("join the two with `or`"));
        }
        Hint::Locked(name, formula) => {
            scope.bind_written(name, Local::Term(Type::plain(Base::Value)));
            hints.locked = Some(scope.formula(formula)?);
        }
        Hint::Between(formula) if hints.between.len() == laters => {
            let error = Diagnostic::error("this `between` has no `later` to go with", formula.span);
            let help = "there is one for each `later` in the `termination` block";
            return Err(globals.missing(error.with_help(help)));
        }
        Hint::Between(formula) => hints.between.push(scope.formula(formula)?),
    }
    Ok(())
}
