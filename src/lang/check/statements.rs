//! A round's `send` and statements.

use super::operand::{PROC, VALUE};
use super::scope::{Global, Local, Place, Scope};
use crate::lang::sugar::Collection;
use crate::lang::syntax::{self, Guard, Name};
use crate::lang::{
    BUILT_IN_NAMES, Checked, Diagnostic, Domain, Field, FoldOp, SendRule, Stmt, StmtKind, Type,
};

impl<'a> Scope<'a> {
    pub(super) fn send_rule(&mut self, rule: &'a syntax::SendRule) -> Checked<SendRule> {
        self.place = Place::Send;
        let mut fields = Vec::new();
        for (name, value) in &rule.fields {
            let value = self.operand(value)?;
            let value = self.settle(value)?;
            if name.text == "from" || self.fields.insert(&name.text, value.ty).is_some() {
                let message = format!("the message already has a field `{}`", name.text);
                return Err(Diagnostic::error(message, name.span));
            }
            let name = name.text.clone();
            fields.push(Field { name, value });
        }
        let target = rule.target.as_ref().map(|target| self.typed(target, PROC));
        let checked = SendRule {
            fields,
            target: target.transpose()?,
            when: self.optional_formula(&rule.when)?,
            span: rule.span,
        };
        self.place = Place::Statement;
        Ok(checked)
    }

    pub(super) fn block(&mut self, statements: &'a [syntax::Stmt]) -> Checked<Vec<Stmt>> {
        self.enclosed(|scope| {
            let mut block = Vec::with_capacity(statements.len());
            for statement in statements {
                let kind = scope.statement(&statement.kind)?;
                let span = statement.span;
                block.push(Stmt { kind, span });
            }
            Ok(block)
        })
    }

    fn statement(&mut self, statement: &'a syntax::StmtKind) -> Checked<StmtKind> {
        use syntax::StmtKind as K;
        match statement {
            K::Assign(name, value) => self.assignment(name, value),
            K::Let(name, value) => self.binding(name, value),
            K::If(Guard::Condition(condition), then, otherwise) => Ok(StmtKind::If {
                condition: self.formula(condition)?,
                then: self.block(then)?,
                otherwise: self.block(otherwise)?,
            }),
            K::If(Guard::SomeMessage(name, certified, condition), then, otherwise) => {
                self.pick((name, certified), condition, then, otherwise)
            }
            K::Either(branches) => Ok(StmtKind::Either {
                site: self.next_site(),
                branches: (branches.iter().map(|branch| self.block(branch)))
                    .collect::<Checked<_>>()?,
            }),
            K::Decide(value) => self.typed(value, VALUE).map(StmtKind::Decide),
            K::Wait(condition) => {
                self.place = Place::Wait;
                let condition = self.formula(condition);
                self.place = Place::Statement;
                condition.map(StmtKind::Wait)
            }
        }
    }

    fn assignment(&mut self, name: &Name, value: &'a syntax::Expr) -> Checked<StmtKind> {
        let (var, ty) = self.assignable(name)?;
        let value = self.typed(value, ty)?;
        Ok(StmtKind::Assign { var, value })
    }

    fn binding(&mut self, name: &'a Name, value: &'a syntax::Expr) -> Checked<StmtKind> {
        let value = self.operand(value)?;
        let value = self.settle(value)?;
        self.bind_written(name, Local::Term(value.ty));
        let name = name.text.clone();
        Ok(StmtKind::Let { name, value })
    }

    fn pick(
        &mut self,
        (name, certified): (&'a Name, &'a Option<syntax::Expr>),
        condition: &'a Option<syntax::Expr>,
        then: &'a [syntax::Stmt],
        otherwise: &'a [syntax::Stmt],
    ) -> Checked<StmtKind> {
        let site = self.next_site();
        let (set, span) = match certified {
            Some(call) => (self.set(call)?, call.span),
            None => (Collection::Whole(Domain::Inbox), name.span),
        };
        let (condition, then) = self.enclosed(|scope| {
            scope.bind_member(name, &set);
            Ok((scope.optional_formula(condition)?, scope.block(then)?))
        })?;
        // It takes any message that passes the filter of a fold that ignores repeats.
        let binder = (FoldOp::Min, &*name.text, self.depth());
        let condition = self.fold(binder, &set, [condition, None], span)?.filter;
        Ok(StmtKind::IfSome {
            site,
            name: name.text.clone(),
            condition,
            then,
            otherwise: self.block(otherwise)?,
        })
    }

    fn assignable(&self, name: &Name) -> Checked<(usize, Type)> {
        let text = name.text.as_str();
        let help = match self.globals.names.get(text) {
            _ if self.local(text).is_some() => "a bound name keeps its value; use a `var`",
            Some(&Global::Var(index, ty)) => return Ok((index, ty)),
            None if text == "decision" => "write `decide e`",
            None if !BUILT_IN_NAMES.contains(&text) => {
                return Err(
                    Diagnostic::error(format!("unknown variable `{text}`"), name.span)
                        .with_help("declare it with `var`, or bind it with `let`")
                        .suggesting(text, self.globals.variables()),
                );
            }
            _ => "only a `var` can be",
        };
        Err(Diagnostic::error(format!("`{text}` cannot be assigned"), name.span).with_help(help))
    }
}
