//! A participant's part in each round: it sends, chooses what it hears, and runs the statements.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::clauses::where_active;
use super::expr::Scope;
use super::plan::Plan;
use super::steps::{Labelled, Step, add_labels, fit_one_label};
use super::text::Text;
use crate::lang::{Expr, ExprKind, SendRule, Site, Stmt, StmtKind};

pub(super) fn steps(plan: &Plan, turns: Vec<Turn>) -> Vec<Labelled> {
    let mut body = Vec::new();
    for (index, (round, turn)) in plan.algorithm.rounds.iter().zip(turns).enumerate() {
        let name = &plan.names.rounds[index];
        let first = [
            plan.cite(&format!("round {name}"), round.span),
            Step::Await("turn = self".into()),
        ];
        let sending = round.send.as_ref().map(|rule| send(plan, index, rule));
        let mut sending = sending.unwrap_or_default();
        if let Some(running) = plan.running() {
            let halt = vec![Step::assign("halted", "TRUE")];
            sending = vec![Step::If(running.into(), sending, halt)];
        }
        if plan.may_crash() {
            sending.push(crash());
        }
        if !plan.consistent.is_empty() {
            sending.push(Step::assign("common", "none"));
        }
        let last = Step::assign("turn", "After(self)");
        let sending = first.into_iter().chain(sending).chain([last]);
        body.push((format!("Send_{name}"), sending.collect()));
        body.push((format!("Receive_{name}"), turn.steps));
    }
    body
}

/// A process crashes, if at all, when it has sent.
fn crash() -> Step {
    let is_able = "fault[self] = \"crash\" /\\ ~crashed[self]";
    let crashing = "IF crashes THEN crashing \\cup {self} ELSE crashing \\ {self}";
    Step::With(
        vec![format!("crashes \\in {{FALSE, {is_able}}}")],
        vec![
            Step::assign("crashing", crashing),
            Step::assign("crashed[self]", "crashed[self] \\/ crashes"),
        ],
    )
}

fn send(plan: &Plan, round: usize, rule: &SendRule) -> Vec<Step> {
    let scope = plan.scope();
    let or_halt = |defined: Option<Text>, steps| {
        let flags = ["undefined[self]", "halted"].map(|flag| Step::assign(flag, "TRUE"));
        match defined {
            Some(defined) => vec![Step::If(defined.to_string(), steps, flags.into())],
            None => steps,
        }
    };
    let values = rule.fields.iter().map(|field| &field.value);
    let fields = (plan.names.fields[round].iter().zip(values.clone()))
        .map(|(name, value)| format!(", {name} |-> {}", scope.value(value)));
    let message = format!("[from |-> self{}]", fields.format(""));
    let post = match &rule.target {
        None => Step::assign("mail", format!("Broadcast({message}, mail)")),
        Some(target) => {
            let mailbox = format!("mail[{}]", scope.value(target));
            Step::assign(&mailbox, format!("{mailbox} \\cup {{{message}}}"))
        }
    };
    let defined = values
        .chain(&rule.target)
        .filter_map(|it| scope.defined(it));
    let mut steps = or_halt(Text::all(defined), vec![post]);
    if let Some(when) = &rule.when {
        let sent = Step::If(scope.value(when).to_string(), steps, Vec::new());
        steps = or_halt(scope.defined(when), vec![sent]);
    }
    if let Some(active) = Text::all(plan.is_active()) {
        steps = vec![Step::If(active.to_string(), steps, Vec::new())];
    }
    steps
}

/// The step in which a participant receives.
pub(super) struct Turn<'a> {
    plan: &'a Plan<'a>,
    round: usize,
    /// A `with` cannot span a label, so a turn that needs labels binds names by assignment.
    spans_labels: bool,
    /// The variables that stand in for those names.
    pub held: BTreeSet<String>,
    steps: Vec<Step>,
}

/// The flags that end a process's turn early, among those that some statements may set.
type Exits = BTreeSet<&'static str>;

impl<'a> Turn<'a> {
    pub fn new(plan: &'a Plan<'a>, round: usize) -> Self {
        let turn = Self::write(plan, round, false);
        if fit_one_label(&turn.steps) {
            return turn;
        }
        let mut turn = Self::write(plan, round, true);
        let mut count = 1;
        add_labels(&mut turn.steps, &mut BTreeSet::new(), &mut || {
            count += 1;
            format!("Step_{count}_{}", plan.names.rounds[round])
        });
        turn
    }

    fn write(plan: &'a Plan<'a>, round: usize, spans_labels: bool) -> Self {
        let mut turn = Self {
            plan,
            round,
            spans_labels,
            held: BTreeSet::new(),
            steps: Vec::new(),
        };
        let mut scope = plan.scope();
        scope.round = round;
        if spans_labels {
            scope.inbox = "Held_inbox";
        }
        let statements = &plan.algorithm.rounds[round].body;
        let mut body = turn.block(&scope, statements, &mut Exits::new());
        if plan.consistent.contains(&round) {
            let is_due = format!("\"{}\" \\in consistent", plan.names.rounds[round]);
            let share = vec![
                Step::Await(format!("common \\in {{none, {}}}", scope.inbox)),
                Step::assign("common", scope.inbox),
            ];
            body.insert(0, Step::If(is_due, share, Vec::new()));
        }
        let running = plan.may_be_undefined.then(|| Text::atom("halted").not());
        if let Some(running) = Text::all(running.into_iter().chain(plan.is_active())) {
            body = vec![Step::If(running.to_string(), body, Vec::new())];
        }

        let mut steps = vec![Step::Await("turn = self".into())];
        steps.extend(turn.receive(&scope, body));
        steps.extend(turn.held.iter().map(|name| Step::assign(name, "none")));
        steps.push(Step::assign("mail[self]", "{}"));
        let is_last = round + 1 == plan.algorithm.rounds.len();
        let next = if is_last {
            "AfterLast(self)"
        } else {
            "After(self)"
        };
        steps.push(Step::assign("turn", next));
        turn.steps = steps;
        turn
    }

    /// Chooses the inbox, within the assumptions and the good phase, and runs `body` on it.
    fn receive(&mut self, scope: &Scope, body: Vec<Step>) -> Vec<Step> {
        let (plan, round) = (self.plan, self.round);
        let corruptible = plan.algorithm.corruptible;
        let clauses = plan.clauses.iter().filter(|clause| clause.mentions(round));
        let clauses = clauses.collect_vec();
        if clauses.is_empty() && !plan.algorithm.has_arbitrary_messages() {
            return self.bind(scope.inbox, Binding::Among("SUBSET mail[self]"), body);
        }

        let mut chosen = Vec::new();
        let keepers = clauses.iter().copied().filter(|clause| clause.keeps(round));
        let keepers = keepers.collect_vec();
        for (variable, set) in plan.kept_sets(round) {
            let set = where_active(&keepers, set, "{}");
            chosen.push(Step::assign(format!("{variable}[self]"), set));
        }
        let due = clauses.iter().filter(|c| c.last_round() == Some(round));
        chosen.extend(due.flat_map(|clause| plan.check(clause)));

        let (inbox, rest) = match self.spans_labels {
            true => (Vec::new(), body),
            false => (body, Vec::new()),
        };
        let audible = match plan.algorithm.has_arbitrary_messages() {
            true => "procs".into(),
            // Hearing a process that sent nothing matters to the clauses alone.
            false => where_active(&clauses, "procs", "Senders(mail[self])"),
        };
        let mut sets = vec![format!("heard \\in SUBSET {audible}")];
        sets.extend(corruptible.then(|| "intact \\in SUBSET heard".into()));
        let (choices, arrivals) = arrivals(plan, round);
        let inbox = self.bind(scope.inbox, Binding::Equal(&arrivals), inbox);
        match choices.is_empty() {
            true => chosen.extend(inbox),
            false => chosen.push(Step::With(choices, inbox)),
        }
        [Step::With(sets, chosen)].into_iter().chain(rest).collect()
    }

    fn local(&self, scope: &Scope, wanted: &str) -> String {
        let prefix = if self.spans_labels { "Held_" } else { "" };
        format!("{prefix}{}", scope.fresh(wanted))
    }

    fn bind(&mut self, name: &str, binding: Binding, body: Vec<Step>) -> Vec<Step> {
        if !self.spans_labels {
            let binding = match binding {
                Binding::Equal(value) => format!("{name} = {value}"),
                Binding::Among(set) => format!("{name} \\in {set}"),
            };
            return vec![Step::With(vec![binding], body)];
        }
        self.held.insert(name.to_owned());
        let first = match binding {
            Binding::Equal(value) => Step::assign(name, value),
            Binding::Among(set) => Step::choose(name, set),
        };
        [first].into_iter().chain(body).collect()
    }

    fn block(&mut self, scope: &Scope, statements: &[Stmt], exits: &mut Exits) -> Vec<Step> {
        let Some((stmt, rest)) = statements.split_first() else {
            return Vec::new();
        };
        if let StmtKind::Let { name, value } = &stmt.kind {
            let name = self.local(scope, name);
            let rest = self.block(&scope.with(&name, false), rest, exits);
            let bound = self.bind(&name, Binding::Equal(&scope.value(value).to_string()), rest);
            return if_defined(scope.defined(value), bound, exits);
        }
        if let StmtKind::Any { name, .. } = &stmt.kind {
            let name = self.local(scope, name);
            let rest = self.block(&scope.with(&name, false), rest, exits);
            let values = self.plan.integers.any_values(self.plan.algorithm);
            let values = format!("{{{}}}", values.iter().format(", "));
            return self.bind(&name, Binding::Among(&values), rest);
        }

        let mut own_exits = Exits::new();
        let mut steps = self.statement(scope, stmt, &mut own_exits);
        let rest = self.block(scope, rest, exits);
        match Text::all(own_exits.iter().map(|flag| Text::atom(*flag).not())) {
            Some(running) if !rest.is_empty() => {
                steps.push(Step::If(running.to_string(), rest, Vec::new()));
            }
            _ => steps.extend(rest),
        }
        exits.extend(own_exits);
        steps
    }

    fn statement(&mut self, scope: &Scope, stmt: &Stmt, exits: &mut Exits) -> Vec<Step> {
        let steps = match &stmt.kind {
            StmtKind::Let { .. } | StmtKind::Any { .. } => Vec::new(),
            StmtKind::Assign { var, value } => {
                let target = format!("{}[self]", self.plan.names.vars[*var]);
                vec![Step::assign(target, scope.value(value).to_string())]
            }
            StmtKind::Decide(value) => {
                let value = scope.value(value);
                vec![
                    Step::assign("decided", format!("decided \\cup {{{value}}}")),
                    Step::assign("decision[self]", value.to_string()),
                ]
            }
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                let then = self.block(scope, then, exits);
                let otherwise = self.block(scope, otherwise, exits);
                let condition = scope.value(condition).to_string();
                vec![Step::If(condition, then, otherwise)]
            }
            StmtKind::Either { branches, .. } => {
                let branches = branches.iter().map(|body| self.block(scope, body, exits));
                match branches.collect_vec() {
                    only if only.len() < 2 => only.concat(),
                    branches => vec![Step::Either(branches)],
                }
            }
            StmtKind::IfSome {
                name,
                condition,
                then,
                otherwise,
                ..
            } => return self.if_some(scope, name, condition.as_ref(), [then, otherwise], exits),
            StmtKind::Wait(condition) => return vec![wait(scope, condition, exits)],
        };
        let defined = stmt.expr().and_then(|expr| scope.defined(expr));
        if_defined(defined, steps, exits)
    }

    fn if_some(
        &mut self,
        scope: &Scope,
        name: &str,
        condition: Option<&Expr>,
        [then, otherwise]: [&[Stmt]; 2],
        exits: &mut Exits,
    ) -> Vec<Step> {
        let (each, inbox) = (scope.fresh(name), scope.inbox);
        let tested = scope.with(&each, true);
        let matching = match condition {
            Some(condition) => format!("{{{each} \\in {inbox} : {}}}", tested.value(condition)),
            None => inbox.to_owned(),
        };
        let found = match condition {
            Some(condition) => Text::exists(&each, inbox, &tested.value(condition)).to_string(),
            None => format!("{inbox} # {{}}"),
        };
        let message = self.local(scope, name);
        let then = self.block(&scope.with(&message, true), then, exits);
        let then = self.bind(&message, Binding::Among(&matching), then);
        let otherwise = self.block(scope, otherwise, exits);
        let defined = condition.and_then(|condition| tested.defined(condition));
        let defined = defined.map(|defined| Text::forall(&each, inbox, &defined));
        if_defined(defined, vec![Step::If(found, then, otherwise)], exits)
    }
}

/// What is left to choose once the heard-of set is known, and the inbox that results.
fn arrivals(plan: &Plan, round: usize) -> (Vec<String>, String) {
    let (mut choices, corruptible) = (Vec::new(), plan.algorithm.corruptible);
    if plan.may_crash() {
        choices.push("missed \\in SUBSET (heard \\cap crashing)".into());
    }
    let arriving = |senders: &str| match plan.may_crash() {
        true => format!("({senders}) \\ missed"),
        false => senders.to_owned(),
    };
    let faithful = if corruptible { "intact" } else { "heard" };
    let mut inbox = format!("From({}, mail[self])", arriving(faithful));
    let forgers = match (corruptible, plan.may_lie()) {
        (true, true) => "heard \\ (intact \\ Those(fault, \"byzantine\"))",
        (true, false) => "heard \\ intact",
        (false, true) => "heard \\cap Those(fault, \"byzantine\")",
        (false, false) => return (choices, inbox),
    };
    let (forgers, round) = (arriving(forgers), &plan.names.rounds[round]);
    choices.push(format!("forged \\in [{forgers} -> Forged_{round}]"));
    inbox += " \\cup Signed(forged)";
    (choices, inbox)
}

#[derive(Clone, Copy)]
enum Binding<'a> {
    Equal(&'a str),
    Among(&'a str),
}

fn if_defined(defined: Option<Text>, steps: Vec<Step>, exits: &mut Exits) -> Vec<Step> {
    let Some(defined) = defined else {
        return steps;
    };
    exits.insert("undefined[self]");
    let fail = vec![Step::assign("undefined[self]", "TRUE")];
    vec![Step::If(defined.to_string(), steps, fail)]
}

fn wait(scope: &Scope, condition: &Expr, exits: &mut Exits) -> Step {
    let mut scope = scope.clone();
    let mut answers = Vec::new();
    // A chain of comparisons repeats its middle operand, which must answer the same both times.
    for (site, folds) in suspicions(condition, 0).into_iter().unique() {
        let name = format!("Suspected_{}", site + 1);
        let set = (0..folds).fold("BOOLEAN".to_owned(), |set, _| format!("[procs -> {set}]"));
        answers.push(format!("{name} \\in {set}"));
        scope.suspicions.insert(site, (name, scope.depth()));
    }
    exits.insert("blocked[self]");
    let block = vec![Step::assign("blocked[self]", "TRUE")];
    let test = Step::If(scope.negated(condition).to_string(), block, Vec::new());
    let mut steps = if_defined(scope.defined(condition), vec![test], exits);
    match answers.is_empty() {
        true => steps.remove(0),
        false => Step::With(answers, steps),
    }
}

/// Each `suspected`, with the number of folds around it.
fn suspicions(expr: &Expr, folds: usize) -> Vec<(Site, usize)> {
    let folds = folds + usize::from(matches!(expr.kind, ExprKind::Fold(_)));
    let parts = expr.children().into_iter();
    let mut found = parts.flat_map(|part| suspicions(part, folds)).collect_vec();
    if let ExprKind::Suspected(site, _) = expr.kind {
        found.push((site, folds));
    }
    found
}
