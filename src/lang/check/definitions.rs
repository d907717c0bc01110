//! `def`. Each use is checked as if the body stood there, with the arguments in place of the
//! parameters, and with only these and the file's declarations to name.

use dashu_int::ops::BitTest;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::globals::{Definition, Global, Globals};
use super::operand::Operand;
use super::scope::{Frame, Local, Place, Scope};
use crate::lang::syntax::{self, DeclarationKind, FUNCTIONS, File, MAX_NESTING, Name};
use crate::lang::{Checked, Diagnostic, Span};

/// How many terms the uses of `def`s may stand for in a whole file.
const MAX_EXPANDED: usize = 200_000;

/// A literal counts as one more term for each so many bits, since products of them are computed.
const BITS_PER_TERM: usize = 16;

/// Finds what is wrong with a `def` wherever it might be used, and keeps it from being used.
pub(super) fn resolve<'a>(globals: &mut Globals<'a>, file: &'a File) {
    let mut uses = FxHashMap::default();
    for declaration in &file.declarations {
        if let DeclarationKind::Def(name, ..) = &declaration.kind
            && let Some(&Global::Def(definition)) = globals.names.get(&*name.text)
        {
            match globals.attempt(used_definitions(globals, definition)) {
                Some(used) => drop(uses.insert(name.text.as_str(), used)),
                None => drop(globals.names.insert(&name.text, Global::Unknown)),
            }
        }
    }
    for (name, span) in cycles(&uses) {
        let error = Diagnostic::error(format!("`{name}` is defined by itself"), span);
        globals
            .errors
            .borrow_mut()
            .add(error.with_help("a `def` cannot be recursive"));
        globals.names.insert(name, Global::Unknown);
    }
}

type Uses<'a> = Vec<(&'a str, Span)>;

fn used_definitions<'a>(globals: &Globals<'a>, definition: Definition<'a>) -> Checked<Uses<'a>> {
    if globals.errors.borrow().is_full() {
        return Err(Diagnostic::follow_on());
    }
    let mut scope = Scope::new(globals, Place::State);
    for parameter in definition.parameters {
        if scope.local(&parameter.text).is_some() {
            let error = Diagnostic::error(
                format!("`{}` is declared twice", parameter.text),
                parameter.span,
            );
            return Err(error.with_help("give it another name"));
        }
        scope.bind(&parameter.text, Local::Unknown);
    }
    let mut used = Vec::new();
    for (name, span, is_call) in definition.body.free_names() {
        match globals.names.get(name) {
            _ if !is_call && scope.local(name).is_some() => {}
            Some(Global::Def(_)) => used.push((name, span)),
            None if is_call && !FUNCTIONS.contains(&name) && name != "len" => {
                let text = name.to_owned();
                return Err(scope.unknown_function(&Name { text, span }, span));
            }
            None if !is_call && !scope.knows(name) => {
                return Err(globals.unknown(name, || scope.unknown_name(name, span)));
            }
            _ => {}
        }
    }
    Ok(used)
}

/// Uses that close a cycle: without their `def`s there is none.
fn cycles<'a>(uses: &FxHashMap<&'a str, Uses<'a>>) -> Uses<'a> {
    let (mut seen, mut open, mut closing) =
        (FxHashSet::default(), FxHashSet::default(), Vec::new());
    for &root in uses.keys().sorted() {
        let mut path = Vec::new();
        let mut next = seen.insert(root).then_some(root);
        loop {
            if let Some(name) = next.take() {
                open.insert(name);
                path.push((name, uses.get(name).into_iter().flatten()));
            }
            let Some((name, rest)) = path.last_mut() else {
                break;
            };
            match rest.next() {
                Some(&(used, span)) if open.contains(used) => closing.push((used, span)),
                Some(&(used, _)) => next = seen.insert(used).then_some(used),
                None => {
                    open.remove(name);
                    path.pop();
                }
            }
        }
    }
    closing
}

impl<'a> Scope<'a> {
    pub(super) fn expand(
        &mut self,
        definition: Definition<'a>,
        arguments: &'a [syntax::Expr],
        call: Span,
    ) -> Checked<Operand> {
        let Definition {
            name,
            parameters,
            body,
        } = definition;
        if arguments.len() != parameters.len() {
            let message = match parameters.len() {
                0 => format!("`{}` takes no arguments", name.text),
                1 => format!("`{}` takes 1 argument", name.text),
                count => format!("`{}` takes {count} arguments", name.text),
            };
            let parameters = parameters.iter().map(|it| &it.text).join(", ");
            let form = format!("{}({parameters})", name.text).replace("()", "");
            return Err(Diagnostic::error(message, call).with_help(format!("it is `{form}`")));
        }
        let caller = std::mem::replace(&mut self.frame, self.frames.len());
        self.frames.push(Frame::at(call));
        let operand = self.enclosed(|scope| {
            for (parameter, argument) in parameters.iter().zip(arguments) {
                scope.bind_written(parameter, Local::Argument(argument, caller));
            }
            let operand = scope.operand(body)?;
            for (parameter, argument) in parameters.iter().zip(arguments) {
                if !scope.frames[scope.frame]
                    .used_parameters
                    .contains(&*parameter.text)
                {
                    scope.argument(&parameter.text, argument, caller)?;
                }
            }
            Ok(operand)
        });
        self.frames.pop();
        self.frame = caller;
        let in_body = |span: Span| (body.span.start..body.span.end).contains(&span.start);
        let mut operand: Operand = operand.map_err(|mut error: Diagnostic| {
            if error.span.is_some_and(in_body) {
                let line = self.globals.text[..call.start].matches('\n').count() + 1;
                error.message += &format!(", where line {line} uses `{}`", name.text);
            }
            error
        })?;
        // Runs and reports quote the text at a span, and so speak of the name.
        for part in operand.parts_mut() {
            part.rewrite(&mut |it| it.span = if in_body(it.span) { call } else { it.span });
        }
        Ok(operand.at(call))
    }

    /// What a parameter of the current `def` stands for.
    pub(super) fn argument(
        &mut self,
        parameter: &'a str,
        argument: &'a syntax::Expr,
        caller: usize,
    ) -> Checked<Operand> {
        self.frames[self.frame].used_parameters.insert(parameter);
        let callee = std::mem::replace(&mut self.frame, caller);
        let operand = self.operand(argument);
        self.frame = callee;
        operand
    }

    /// Counts a term that a `def` stands for against the limits.
    pub(super) fn count_expansion(&self, expr: &syntax::Expr) -> Checked<()> {
        let Some(outermost) = self.frames.get(1) else {
            return Ok(());
        };
        let before = self.globals.expanded.get();
        let size = match &*expr.kind {
            syntax::ExprKind::Number(number) => 1 + number.bit_len() / BITS_PER_TERM,
            _ => 1,
        };
        self.globals.expanded.set(before + size);
        let limit = match before + size > MAX_EXPANDED {
            true if before > MAX_EXPANDED => return Err(Diagnostic::follow_on()),
            true => format!("{MAX_EXPANDED} terms"),
            false if self.nesting >= MAX_NESTING => format!("{MAX_NESTING} levels"),
            false => return Ok(()),
        };
        let error = Diagnostic::error(
            format!("written out, this passes the limit of {limit}"),
            outermost.call,
        );
        self.globals
            .errors
            .borrow_mut()
            .add(error.with_help("name the parts with `let`, which copies nothing"));
        Err(Diagnostic::follow_on())
    }
}
