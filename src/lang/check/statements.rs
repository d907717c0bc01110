//! A round's `send` and statements. An error in one does not keep the others from being checked.

use super::any_value::is_any;
use rustc_hash::FxHashMap;

use super::globals::Global;
use super::guesses::target_remedy;
use super::operand::{BOOL, Operand, PROC, VALUE};
use super::range::Range;
use super::scope::{Local, Place, Scope};
use crate::lang::syntax::{self, Comparison, Extreme, Guard, Name, Quantifier};
use crate::lang::{
    BUILT_IN_NAMES, Base, Checked, Diagnostic, Domain, Expr, ExprKind, Field, FoldOp, SendRule,
    Site, Slot, Span, Stmt, StmtKind, Type,
};

/// What follows `if some`.
#[derive(Clone, Copy)]
struct Choice<'a> {
    name: &'a Name,
    domain: &'a syntax::Expr,
    filter: Option<&'a syntax::Expr>,
    keys: &'a [(Extreme, syntax::Expr)],
}

impl<'a> Scope<'a> {
    pub(super) fn send_rule(&mut self, rule: &'a syntax::SendRule) -> SendRule {
        let globals = self.globals;
        self.place = Place::Send;
        let fields = rule.fields.iter();
        let fields: Vec<_> = fields
            .filter_map(|(name, value)| globals.attempt(self.sent_field(name, value)))
            .collect();
        self.lacks_fields = fields.len() < rule.fields.len();
        let checked = SendRule {
            fields,
            target: rule.target.as_ref().and_then(|target| {
                globals.attempt(
                    self.typed(target, PROC)
                        .map_err(|it| target_remedy(it, target)),
                )
            }),
            when: globals.attempt(self.optional_formula(&rule.when)).flatten(),
            span: rule.span,
        };
        self.place = Place::Statement;
        checked
    }

    fn sent_field(&mut self, name: &'a Name, written: &'a syntax::Expr) -> Checked<Field> {
        let value = self.operand(written).map_err(|error| {
            match name.span == written.span && error.correction.is_none() {
                true if error.message.starts_with("unknown") => error.with_help(
                    "a field holds a variable; a message that only says that it was sent is `()`",
                ),
                _ => error,
            }
        })?;
        let value = self.settle(value)?;
        if name.text == "from" || self.fields.insert(&name.text, value.ty).is_some() {
            let message = format!("the message already has a field `{}`", name.text);
            return Err(
                Diagnostic::error(message, name.span).with_help("drop this one, or rename it")
            );
        }
        let name = name.text.clone();
        Ok(Field { name, value })
    }

    pub(super) fn block(&mut self, statements: &'a [syntax::Stmt]) -> Vec<Stmt> {
        let globals = self.globals;
        self.enclosed(|scope| {
            let mut block = Vec::with_capacity(statements.len());
            for statement in statements
                .iter()
                .take_while(|_| !globals.errors.borrow().is_full())
            {
                let span = statement.span;
                let kind = scope.statement(statement, &mut block);
                let kind = globals.attempt(kind.map_err(|it| scope.hoisting_any(it, span)));
                block.extend(kind.map(|kind| Stmt { kind, span }));
            }
            block
        })
    }

    /// It may add to `block` what must run just before it.
    fn statement(
        &mut self,
        statement: &'a syntax::Stmt,
        block: &mut Vec<Stmt>,
    ) -> Checked<StmtKind> {
        use syntax::StmtKind as K;
        match &statement.kind {
            K::Assign(name, value) => {
                let (var, ty) = self.assignable(name, statement.span, value)?;
                let value = self.right_side(value, ty, (block, statement.span))?;
                Ok(StmtKind::Assign { var, value })
            }
            K::Let(name, value) if is_any(value) => Ok(self.bind_any(name)),
            K::Let(name, value) => self.binding(name, value),
            K::If(Guard::Some(selection, keys), then, otherwise) => {
                let (name, domain, filter) = (
                    &selection.name,
                    &selection.domain,
                    selection.filter.as_ref(),
                );
                self.pick(
                    Choice {
                        name,
                        domain,
                        filter,
                        keys,
                    },
                    then,
                    otherwise,
                )
            }
            K::If(Guard::Condition(condition), then, otherwise) => {
                match self.choice(condition, then) {
                    Some(choice) => self.pick(choice, then, otherwise),
                    None => {
                        let condition = self.formula(condition);
                        let (then, otherwise) = (self.block(then), self.block(otherwise));
                        Ok(StmtKind::If {
                            condition: condition?,
                            then,
                            otherwise,
                        })
                    }
                }
            }
            K::Either(branches) => Ok(StmtKind::Either {
                site: self.next_site(),
                branches: branches.iter().map(|branch| self.block(branch)).collect(),
            }),
            K::Decide(value) if !is_any(value) => self.decided(value).map(StmtKind::Decide),
            K::Decide(value) => self
                .right_side(value, VALUE, (block, statement.span))
                .map(StmtKind::Decide),
            K::Wait(condition) => {
                self.place = Place::Wait;
                let condition = self.formula(condition);
                self.place = Place::Statement;
                let condition = condition?;
                asks_once(&condition, 0, &mut FxHashMap::default())?;
                Ok(StmtKind::Wait(condition))
            }
            K::Halt => Ok(StmtKind::Wait(Expr::new(
                ExprKind::Bool(false),
                BOOL,
                statement.span,
            ))),
        }
    }

    fn decided(&mut self, value: &'a syntax::Expr) -> Checked<Expr> {
        let operand = self.operand(value)?;
        if let Some(Base::Bool | Base::Enum(_)) = operand.settled_type().map(|ty| ty.base) {
            return Err(self.misused(&operand, "`value`").with_help(
                "a decision is a `value`: write `decide 0` or `decide 1`, or keep the outcome in a variable and state a `property` of it",
            ));
        }
        self.convert(operand, VALUE)
    }

    fn binding(&mut self, name: &'a Name, value: &'a syntax::Expr) -> Checked<StmtKind> {
        let value = self.operand(value).and_then(|it| self.settle(it));
        self.bind_written(
            name,
            value
                .as_ref()
                .map_or(Local::Unknown, |it| Local::Term(it.ty)),
        );
        let name = name.text.clone();
        Ok(StmtKind::Let {
            name,
            value: value?,
        })
    }

    /// `if exists m …` takes a message too, where its block can mean no other `m`.
    fn choice(&self, condition: &'a syntax::Expr, then: &[syntax::Stmt]) -> Option<Choice<'a>> {
        let syntax::ExprKind::Quantified(Quantifier::Exists, names, domain, body) =
            &*condition.kind
        else {
            return None;
        };
        let [name] = &names[..] else {
            return None;
        };
        let (filter, keys) = (Some(body), &[]);
        (!self.knows(&name.text) && syntax::mentions(then, &name.text)).then_some(Choice {
            name,
            domain,
            filter,
            keys,
        })
    }

    fn pick(
        &mut self,
        choice: Choice<'a>,
        then: &'a [syntax::Stmt],
        otherwise: &'a [syntax::Stmt],
    ) -> Checked<StmtKind> {
        let (site, name) = (self.next_site(), choice.name);
        let range = self.messages(choice.domain);
        let condition = range
            .clone()
            .and_then(|range| self.condition(choice, range));
        let then = self.enclosed(|scope| match &range {
            // The block may assign what the value was computed from.
            Ok(Range {
                element: Some(value),
                ..
            }) if reads_state(value) => {
                scope.bind_hidden();
                scope.bind_written(name, Local::Term(value.ty));
                let kind = StmtKind::Let {
                    name: name.text.clone(),
                    value: value.clone(),
                };
                [Stmt {
                    kind,
                    span: name.span,
                }]
                .into_iter()
                .chain(scope.block(then))
                .collect()
            }
            Ok(range) => {
                scope.bind_member(name, range);
                scope.block(then)
            }
            Err(_) => {
                scope.bind_written(name, Local::Unknown);
                scope.block(then)
            }
        });
        let (otherwise, range) = (self.block(otherwise), range?);
        Ok(StmtKind::IfSome {
            site,
            name: range.element.map_or(name.text.clone(), |_| range.name),
            condition: condition?,
            then,
            otherwise,
        })
    }

    fn messages(&mut self, domain: &'a syntax::Expr) -> Checked<Range> {
        let range = self.set(domain)?;
        if range.set.domain() == Domain::Inbox {
            return Ok(range);
        }
        Err(
            Diagnostic::error("only what has arrived can be taken", domain.span)
                .with_help("the sender of a message `m` is `m.from`")
                .correcting(domain.span, "inbox"),
        )
    }

    /// What a message must satisfy to be taken.
    fn condition(&mut self, choice: Choice<'a>, range: Range) -> Checked<Option<Expr>> {
        let (depth, span) = (self.depth(), choice.domain.span);
        let range = self.enclosed(|scope| {
            scope.bind_member(choice.name, &range);
            let filter = choice.filter.map(|it| scope.formula(it)).transpose()?;
            let mut range = range.narrowed(filter);
            range.name.clone_from(&choice.name.text);
            for (extreme, key) in choice.keys {
                let is_best = scope.is_best(&range, *extreme, key)?;
                range = range.narrowed(Some(is_best));
            }
            Ok(range)
        })?;
        // It takes any message that passes the filter of a fold that ignores repeats.
        Ok(self.fold((FoldOp::Min, depth), range, None, span)?.filter)
    }

    /// No member of `range` has a better key than the last local.
    fn is_best(&mut self, range: &Range, extreme: Extreme, key: &'a syntax::Expr) -> Checked<Expr> {
        let (depth, span) = (self.depth() - 1, key.span);
        self.count_copy(&range.filter, span)?;
        let key = self.operand(key)?;
        let key: Operand = self.to_ordered(key)?.into_operand(span);
        let best = self.best(
            Some(extreme),
            (range.another(depth), depth + 1),
            key.clone().shifted(depth),
            span,
        )?;
        self.compare(Comparison::Equal, key, best)
    }

    fn assignable(
        &self,
        name: &Name,
        statement: Span,
        value: &syntax::Expr,
    ) -> Checked<(usize, Type)> {
        let text = self.own(&name.text);
        let error = Diagnostic::error(format!("`{text}` cannot be assigned"), name.span);
        Err(match self.globals.names.get(text) {
            _ if self.local(&name.text).is_some() => {
                error.with_help("a bound name keeps its value; use a `var`")
            }
            Some(&Global::Var(index, ty)) => return Ok((index, ty)),
            _ if text == "decision" => {
                error.correcting(statement.before().to(value.span.before()), "decide ")
            }
            Some(Global::Unknown) => Diagnostic::follow_on(),
            None if !BUILT_IN_NAMES.contains(&text) => self.globals.unknown(text, || {
                let error = Diagnostic::error(format!("unknown variable `{text}`"), name.span)
                    .with_help("declare it with `var`, or bind it with `let`")
                    .correcting(name.span.before(), "let ");
                match text.trim_end_matches('\'') {
                    stem if self.is_state(stem) => error.meaning(stem),
                    _ => error.respelling(text, self.globals.variables()),
                }
            }),
            _ => error.with_help("only a `var` can be"),
        })
    }
}

fn reads_state(expr: &Expr) -> bool {
    let mut parts = expr.descendants().into_iter();
    parts.any(|it| matches!(it.kind, ExprKind::Own(Slot::Var(_) | Slot::Decision)))
}

/// A short form may copy a `suspected` under one more fold, where it could answer differently.
fn asks_once(expr: &Expr, folds: usize, seen: &mut FxHashMap<Site, usize>) -> Checked<()> {
    if let ExprKind::Suspected(site, _) = expr.kind
        && *seen.entry(site).or_insert(folds) != folds
    {
        let message = "this form would ask `suspected` twice about one process";
        let help = "use it in a plain `forall`, `exists` or `count`";
        return Err(Diagnostic::error(message, expr.span).with_help(help));
    }
    let folds = folds + usize::from(matches!(expr.kind, ExprKind::Fold(_)));
    let mut parts = expr.children().into_iter();
    parts.try_for_each(|part| asks_once(part, folds, seen))
}
