//! What one process does in one round.

use smallvec::{SmallVec, smallvec};

use super::evaluate::{Evaluated, Evaluator, Inbox, Locals, Undefined, as_process};
use super::world::World;
use super::{Process, ProcessState, Turn, Value};
use crate::lang::{Expr, Int, Round, Site, Span, Stmt, StmtKind};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Message {
    /// `None` is to all.
    pub to: Option<Process>,
    pub fields: SmallVec<[Value; 3]>,
}

impl Message {
    pub fn is_for(&self, receiver: Process) -> bool {
        self.to.is_none_or(|to| to == receiver)
    }
}

impl Turn {
    /// The messages that reach `me`, by rising sender, when these were `sent`.
    pub fn inbox<'a>(
        &'a self,
        me: Process,
        sent: &'a [Option<Message>],
    ) -> impl Iterator<Item = (Process, &'a [Value])> {
        let heard = self.heard.iter().filter(|it| !self.missed.contains(it));
        heard.filter_map(move |&sender| {
            let forged = self
                .corrupted
                .get(&sender)
                .or_else(|| self.lies.get(&sender));
            match (forged, &sent[sender]) {
                (Some(fields), _) => Some((sender, &fields[..])),
                (None, Some(message)) if message.is_for(me) => Some((sender, &message.fields[..])),
                _ => None,
            }
        })
    }
}

/// Whether all that run a round, which they enter as `processes`, get the same inbox.
pub(super) fn is_consistent(
    processes: &[ProcessState],
    sent: &[Option<Message>],
    turns: &[Turn],
) -> bool {
    let running = (0..turns.len()).filter(|&me| processes[me].runs(&turns[me]));
    running.is_sorted_by(|&p, &q| turns[p].inbox(p, sent).eq(turns[q].inbox(q, sent)))
}

/// A choice that a process made at an `if some` or an `either`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pick {
    pub site: Site,
    pub taken: usize,
    /// How many it could have taken.
    pub options: usize,
}

/// What a process's statements did, apart from changing its variables.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Effects {
    pub decided: SmallVec<[Int; 1]>,
    pub picks: SmallVec<[Pick; 2]>,
    /// As in [`Turn::values`].
    pub values: Vec<(Site, Int)>,
    /// As in [`Turn::suspicions`].
    pub suspicions: Vec<(Site, Vec<Process>)>,
    /// The operand of each of `suspicions`.
    pub suspected: Vec<Process>,
    pub error: Option<Undefined>,
}

impl Effects {
    /// Makes `turn` hold exactly the choices that were made.
    pub(super) fn record_choices(&self, turn: &mut Turn) {
        turn.picks.clear();
        turn.picks
            .extend(self.picks.iter().map(|pick| (pick.site, pick.taken)));
        turn.values.clear();
        turn.values.extend(self.values.iter().cloned());
        turn.suspicions.clear();
        turn.suspicions.extend(self.suspicions.iter().cloned());
    }
}

/// Resolves what the statements leave open.
pub(super) trait Chooser {
    /// `options` is not empty. An answer that is not among them stops the step.
    fn pick(&mut self, site: Site, options: &[usize]) -> usize;

    /// An answer outside the range of the inputs stops the step.
    fn value(&mut self, site: Site, world: World) -> Int;

    fn suspects(&mut self, site: Site, bound: &[Process]) -> bool;
}

/// A pick that the statement at `span` does not allow.
pub(super) struct RefusedPick {
    pub span: Span,
    pub taken: Taken,
}

pub(super) enum Taken {
    Sender(Process),
    Branch(usize),
    Value(Int),
}

pub(super) fn send(
    world: World,
    round: &Round,
    me: Process,
    state: &ProcessState,
) -> Evaluated<Option<Message>> {
    let Some(rule) = round.send.as_ref().filter(|_| state.is_active()) else {
        return Ok(None);
    };
    let mut locals = Locals::new();
    let mut evaluator = Evaluator::new(world, &mut locals).run_by(me, state);
    if let Some(when) = &rule.when
        && !evaluator.truth(when)?
    {
        return Ok(None);
    }
    let mut fields = SmallVec::new();
    for field in &rule.fields {
        fields.push(evaluator.value(&field.value)?);
    }
    let to = rule
        .target
        .as_ref()
        .map(|target| evaluator.process(target))
        .transpose()?;
    Ok(Some(Message { to, fields }))
}

/// Runs the round's statements at `me`, on what `turn` lets through of the messages `sent`.
pub(super) fn receive(
    world: World,
    round: &Round,
    (me, state): (Process, &mut ProcessState),
    sent: &[Option<Message>],
    turn: &Turn,
    chooser: &mut dyn Chooser,
) -> Result<Effects, RefusedPick> {
    state.crashed |= turn.crashes;
    if !state.is_active() {
        return Ok(Effects::default());
    }
    world.spend(sent.len());
    let mut senders = Options::new();
    let mut fields: SmallVec<[&[Value]; 8]> = smallvec![&[][..]; sent.len()];
    for (sender, arrived) in turn.inbox(me, sent) {
        senders.push(sender);
        fields[sender] = arrived;
    }
    let mut step = Step {
        world,
        me,
        state,
        inbox: Inbox {
            senders: &senders,
            fields: &fields,
        },
        chooser,
        locals: Locals::new(),
        effects: Effects::default(),
    };
    match step.block(&round.body) {
        Ok(()) => {}
        Err(Halt::Blocked) => step.state.blocked = true,
        Err(Halt::Undefined(error)) => step.effects.error = Some(error),
        Err(Halt::Refused(pick)) => return Err(pick),
    }
    Ok(step.effects)
}

enum Halt {
    Blocked,
    Undefined(Undefined),
    Refused(RefusedPick),
}

impl From<Undefined> for Halt {
    fn from(error: Undefined) -> Self {
        Self::Undefined(error)
    }
}

struct Step<'a> {
    world: World<'a>,
    me: Process,
    state: &'a mut ProcessState,
    inbox: Inbox<'a>,
    chooser: &'a mut dyn Chooser,
    locals: Locals,
    effects: Effects,
}

type Options = SmallVec<[usize; 8]>;

impl Step<'_> {
    fn evaluator(&mut self) -> Evaluator<'_> {
        Evaluator::new(self.world, &mut self.locals)
            .run_by(self.me, self.state)
            .reading(self.inbox)
    }

    fn block(&mut self, statements: &[Stmt]) -> Result<(), Halt> {
        let outer = self.locals.len();
        statements
            .iter()
            .try_for_each(|statement| self.statement(statement))?;
        self.locals.truncate(outer);
        Ok(())
    }

    fn statement(&mut self, statement: &Stmt) -> Result<(), Halt> {
        match &statement.kind {
            StmtKind::Assign { var, value } => {
                self.state.vars[*var] = self.evaluator().value(value)?
            }
            StmtKind::Let { value, .. } => {
                let value = self.evaluator().value(value)?;
                self.locals.push(value);
            }
            StmtKind::Any { site, .. } => {
                let value = self.chooser.value(*site, self.world);
                if !self.world.algorithm.is_in_range(&value) {
                    let (span, taken) = (statement.span, Taken::Value(value));
                    return Err(Halt::Refused(RefusedPick { span, taken }));
                }
                self.locals.push(Value::Int(value.clone()));
                self.effects.values.push((*site, value));
            }
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                let holds = self.evaluator().truth(condition)?;
                self.block(if holds { then } else { otherwise })?;
            }
            StmtKind::IfSome {
                site,
                condition,
                then,
                otherwise,
                ..
            } => {
                let options = self.senders_where(condition.as_ref())?;
                if options.is_empty() {
                    return self.block(otherwise);
                }
                let sender = self.pick(statement, *site, &options)?;
                self.locals.push(Value::Proc(sender));
                self.block(then)?;
                self.locals.pop();
            }
            StmtKind::Either { site, branches } => {
                let options: Options = (0..branches.len()).collect();
                let branch = self.pick(statement, *site, &options)?;
                self.block(&branches[branch])?;
            }
            StmtKind::Decide(value) => {
                let value = self.evaluator().int(value)?;
                self.state.decision = Some(value.clone());
                self.effects.decided.push(value);
            }
            StmtKind::Wait(condition) => {
                if !self.is_released(condition)? {
                    return Err(Halt::Blocked);
                }
            }
        }
        Ok(())
    }

    fn senders_where(&mut self, condition: Option<&Expr>) -> Evaluated<Options> {
        let senders = self.inbox.senders;
        let Some(condition) = condition else {
            return Ok(senders.into());
        };
        let mut evaluator = self.evaluator();
        let mut options = Options::new();
        for &sender in senders {
            if evaluator.binding(sender, |inner| inner.truth(condition))? {
                options.push(sender);
            }
        }
        Ok(options)
    }

    fn pick(&mut self, statement: &Stmt, site: Site, options: &[usize]) -> Result<usize, Halt> {
        let taken = self.chooser.pick(site, options);
        if !options.contains(&taken) {
            return Err(Halt::Refused(RefusedPick {
                span: statement.span,
                taken: match statement.kind {
                    StmtKind::Either { .. } => Taken::Branch(taken),
                    _ => Taken::Sender(taken),
                },
            }));
        }
        self.effects.picks.push(Pick {
            site,
            taken,
            options: options.len(),
        });
        Ok(taken)
    }

    fn is_released(&mut self, condition: &Expr) -> Evaluated<bool> {
        let mut detector = |site, bound: &[Value], process| {
            let bound: Vec<Process> = bound.iter().map(as_process).collect();
            let suspects = self.chooser.suspects(site, &bound);
            if suspects {
                self.effects.suspicions.push((site, bound));
                self.effects.suspected.push(process);
            }
            suspects
        };
        Evaluator::new(self.world, &mut self.locals)
            .run_by(self.me, self.state)
            .reading(self.inbox)
            .asking(&mut detector)
            .truth(condition)
    }
}
