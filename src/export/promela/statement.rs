//! What one process does in one round.

use super::code::Step;
use super::scope::{Scope, Suspicion};
use super::symbols::ascii;
use super::voice::Event;
use super::writer::{Writer, literal};
use crate::lang::{Base, Expr, SendRule, Site, Slot, Stmt, StmtKind, Type};

/// The scope of a round's statements, and whether any so far may have changed the process.
struct Progress {
    scope: Scope,
    changed: bool,
}

fn may_wait(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Wait(_)) || stmt.blocks().into_iter().flatten().any(may_wait)
}

impl Writer<'_> {
    /// Hands `post` the fields and the target, where the running process sends.
    pub fn send(&mut self, rule: &SendRule, post: impl FnOnce(&mut Self, &[String], Option<&str>)) {
        let scope = &mut Scope::default();
        self.cite(rule.span);
        self.settle_deferred(&rule.when);
        let sends = rule.when.as_ref().map(|when| self.expr(when, scope));
        self.when(sends.as_deref().unwrap_or("true"), |w| {
            let values = || rule.fields.iter().map(|field| &field.value);
            w.settle_deferred(values().chain(&rule.target));
            let fields: Vec<String> = values().map(|value| w.expr(value, scope)).collect();
            let target = rule.target.as_ref().map(|target| w.expr(target, scope));
            post(w, &fields, target.as_deref());
        });
    }

    /// Runs a round's statements on `inbox`.
    pub fn receive(&mut self, round: usize) {
        let scope = Scope {
            round,
            ..Scope::default()
        };
        let mut progress = Progress {
            scope,
            changed: false,
        };
        self.statements(&self.algorithm.rounds[round].body, &mut progress);
    }

    fn statements(&mut self, block: &[Stmt], progress: &mut Progress) {
        let outer = progress.scope.locals.len();
        for (index, part) in block.split_inclusive(may_wait).enumerate() {
            let goes_on = match (index, self.asynchronous) {
                (0, _) => "true".into(),
                (_, false) => format!("!{}", self.own(Slot::Blocked)),
                (_, true) => format!("!waiting && !{}", self.own(Slot::Blocked)),
            };
            self.when(&goes_on, |w| {
                part.iter().for_each(|stmt| w.statement(stmt, progress));
            });
        }
        progress.scope.locals.truncate(outer);
    }

    fn statement(&mut self, stmt: &Stmt, progress: &mut Progress) {
        self.cite(stmt.span);
        self.settle_deferred(stmt.expr());
        let scope = &mut progress.scope;
        match &stmt.kind {
            StmtKind::Assign { var, value } => {
                let (value, target) = (self.expr(value, scope), self.own(Slot::Var(*var)));
                self.assign(&target, &value);
                let var = &self.algorithm.vars[*var];
                self.tell_value(&format!("      {} := ", ascii(&var.name)), &target, var.ty);
                progress.changed = true;
            }
            StmtKind::Let { name, value } => {
                let (ty, value) = (self.type_of(value.ty), self.expr(value, scope));
                let name = self.symbols.numbered(name);
                self.assign(&name, &value);
                scope.locals.push(self.scratch(&name, ty));
            }
            StmtKind::Any { site, name } => {
                let (name, values) = (
                    self.symbols.numbered(name),
                    self.integers.any_values(self.algorithm),
                );
                self.choose_among(&name, values.into_iter().map(literal));
                self.record(Event::Value, &[site, &name]);
                scope.locals.push(self.scratch(&name, self.number));
            }
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                let condition = self.expr(condition, scope);
                let then = self.block(|w| w.statements(then, progress));
                let otherwise = self.block(|w| w.statements(otherwise, progress));
                self.branch(&condition, then, otherwise);
            }
            StmtKind::IfSome {
                site,
                name,
                condition,
                then,
                otherwise,
            } => {
                let senders = self.senders_where(name, condition.as_ref(), scope);
                let then = self.block(|w| {
                    progress.scope.locals.push(w.pick(*site, name, &senders));
                    w.statements(then, progress);
                    progress.scope.locals.pop();
                });
                let otherwise = self.block(|w| w.statements(otherwise, progress));
                self.branch(&format!("{senders} != 0"), then, otherwise);
            }
            StmtKind::Either { site, branches } => {
                let options = branches.iter().enumerate().map(|(index, branch)| {
                    self.block(|w| {
                        w.record(Event::Pick, &[site, &index]);
                        w.statements(branch, progress);
                    })
                });
                let options = options.collect();
                self.push(Step::Choose(options));
            }
            StmtKind::Decide(value) => {
                let value = self.reusable(value, scope);
                self.scratch("undefined", "bool");
                self.when("!undefined", |w| {
                    w.tell_value("      decides ", &value, Type::plain(Base::Value));
                    w.decide(&value);
                });
                progress.changed = true;
            }
            StmtKind::Wait(condition) => self.wait(condition, progress),
        }
    }

    fn senders_where(&mut self, name: &str, condition: Option<&Expr>, scope: &mut Scope) -> String {
        let inbox = self.scratch("inbox", self.set);
        let Some(condition) = condition else {
            return inbox;
        };
        self.assign("candidates", "0");
        self.each(name, |w, sender| {
            scope.locals.push(sender.into());
            w.when(&format!("HAS(inbox, {sender})"), |w| {
                let passes = w.expr(condition, scope);
                w.run(format!("candidates = candidates | ({passes} << {sender})"));
            });
            scope.locals.pop();
        });
        self.scratch("candidates", self.set)
    }

    fn pick(&mut self, site: Site, name: &str, senders: &str) -> String {
        let taken = self.symbols.numbered(name);
        let option = |sender: usize| {
            (
                Some(format!("HAS({senders}, {sender})")),
                sender.to_string(),
            )
        };
        self.choose(&taken, (0..self.n).map(option));
        self.record(Event::Pick, &[&site, &taken]);
        self.scratch(&taken, "byte")
    }

    fn wait(&mut self, condition: &Expr, progress: &mut Progress) {
        let scope = &mut progress.scope;
        scope.outside_wait = scope.locals.len();
        let (steps, released) = self.capture(|w| w.expr(condition, scope));
        for suspicion in std::mem::take(&mut scope.suspicions) {
            self.ask_detector(&suspicion);
        }
        self.extend(steps);
        // A process that has done nothing yet can try again when more has arrived.
        let (flag, news) = match self.asynchronous && !progress.changed {
            true => ("waiting".into(), "      goes on waiting\\n"),
            false => (self.own(Slot::Blocked), "      is blocked for good\\n"),
        };
        self.when(&format!("!{released}"), |w| {
            w.assign(&flag, "true");
            w.tell(news, &[]);
        });
    }

    fn ask_detector(&mut self, suspicion: &Suspicion) {
        let answers = &suspicion.variable;
        for bit in 0..suspicion.answers {
            let suspect = self.block(|w| {
                w.run(format!("{answers} = {answers} | {}", 1 << bit));
                w.record(Event::Suspect, &[&suspicion.site, &suspicion.folds, &bit]);
            });
            self.push(Step::Choose(vec![Vec::new(), suspect]));
        }
    }

    /// Resets the running process's variables that nothing reads from `next_round` on.
    pub fn forget_dead(&mut self, next_round: usize) {
        let live = self.live[next_round % self.live.len()].clone();
        for var in (0..self.algorithm.vars.len()).filter(|var| !live.contains(var)) {
            let dead = self.own(Slot::Var(var));
            self.assign(&dead, "0");
        }
    }

    /// Resets what only the running process itself could have read.
    pub fn forget_private(&mut self) {
        for var in 0..self.algorithm.vars.len() {
            if !self.observed.contains(&var) {
                let dead = self.own(Slot::Var(var));
                self.assign(&dead, "0");
            }
        }
    }
}
