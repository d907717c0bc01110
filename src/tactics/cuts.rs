//! Guesses at what holds between two rounds. Each is proved before it is used.

use itertools::{Itertools, iproduct};

use super::in_flight::Copies;
use crate::budget::tactics::MAX_CASES;
use crate::kernel::{Cut, Goal, Hint, Obligation, Query, Role, Sequent};
use crate::lang::{Algorithm, Base, Domain, Expr, ExprKind, FoldOp, Part, Slot, Stmt, print};
use crate::logic::FALSE;

/// In the order of the rounds. `hints` are those of the whole proof.
pub(super) fn candidates(query: &Query, sequent: &Sequent, hints: &[Hint]) -> Vec<Cut> {
    let (algorithm, states) = (query.model.encoder.algorithm, query.schema.states());
    let guesses = Guesses::new(algorithm, sequent.obligation);
    let (carried, mut found) = (carried(sequent, hints), Vec::new());
    let exceptions = sequent.given.iter().filter_map(|hint| {
        let case = lasting_case(&hint.formula)?;
        let is_telling = |it: &&Expr| matches!(it.kind, ExprKind::Phase | ExprKind::Rank(_));
        case.descendants().into_iter().find(is_telling)?;
        Some(Hint::new(hint.role, case.complement()))
    });
    let exceptions = exceptions.unique().take(MAX_CASES).collect_vec();
    for rounds in 1..states.len() - 1 {
        let (first, state) = (states[0], states[rounds]);
        let is_set =
            |var: &usize| state.vars[*var] != first.vars[*var] && state.vars[*var].present != FALSE;
        let set = (0..algorithm.vars.len()).filter(is_set).collect_vec();
        let formulas = guesses.of_certificates((rounds - 1) % algorithm.rounds.len());
        let formulas = formulas.into_iter().chain(guesses.of_variables(&set));
        let formulas = formulas.chain(guesses.of_senders(rounds % algorithm.rounds.len()));
        let copies = Copies::of(
            algorithm,
            &algorithm.rounds[rounds % algorithm.rounds.len()],
        );
        let formulas = formulas.chain(copies.freshness());
        let guessed = formulas.map(|formula| (rounds, Hint::new(Role::Lock, formula)));
        let guessed = guessed.collect_vec();
        found.extend(guessed.iter().map(|guess| vec![guess.clone()]));
        found.extend(carried.iter().map(|hint| vec![(rounds, hint.clone())]));
        let analogues = carried.iter().flat_map(|hint| copies.analogues(hint));
        found.extend(analogues.map(|hint| vec![(rounds, hint)]));
        let silence = guesses
            .silence()
            .map(|it| (rounds, Hint::new(Role::Lock, it)));
        let cases = exceptions.iter().map(|it| vec![(rounds, it.clone())]);
        let cases = cases.map(|case| [case, Vec::from_iter(silence.clone())].concat());
        let cases = cases
            .chain(silence.clone().map(|it| vec![it]))
            .collect_vec();
        for (case, guess) in iproduct!(cases, guessed) {
            found.push([case, vec![guess]].concat());
        }
        let copied = guesses
            .of_unanimity((rounds - 1) % algorithm.rounds.len(), &set)
            .into_iter();
        let copied = copied.map(|formula| (rounds, Hint::new(Role::Lock, formula)));
        found.extend(copied.map(|guess| silence.iter().cloned().chain([guess]).collect()));
        if guesses.is_good {
            found.extend(early_decision(query, rounds));
        }
    }
    found
}

/// The parts of the hints that a round may keep, or establish, just as the whole phase does.
fn carried(sequent: &Sequent, hints: &[Hint]) -> Vec<Hint> {
    let locks = matches!(sequent.obligation, Obligation::FirstDecision(_));
    let locks = hints.iter().filter(|it| locks && it.role == Role::Lock);
    let goals = sequent.goals.iter().filter_map(Goal::hint);
    let wholes = sequent.given.iter().chain(goals).chain(locks).unique();
    let parts = wholes.flat_map(|hint| {
        let parts = hint.formula.clauses().into_iter();
        let parts = parts.flat_map(|part| [in_next_phase(part.clone()), part]);
        parts.map(|part| Hint::new(hint.role, part))
    });
    parts.unique().collect()
}

/// When the formula says anything, as far as that is settled for the whole phase. What holds
/// between rounds may differ in that case.
fn lasting_case(formula: &Expr) -> Option<Expr> {
    let is_lasting = |expr: &&Expr| {
        let mut parts = expr.descendants().into_iter();
        parts.all(|part| match part.kind {
            ExprKind::Of(_, slot) => matches!(slot, Slot::Faulty | Slot::Byzantine | Slot::Input),
            _ => !matches!(part.ty.base, Base::Certificate(_)),
        })
    };
    let (excuses, others): (Vec<_>, Vec<_>) = disjuncts(formula)
        .into_iter()
        .partition(|it| is_lasting(&it));
    let inner = others.iter().find_map(|other| match &other.kind {
        ExprKind::Fold(fold) if fold.op == FoldOp::Forall && fold.domain == Domain::Procs => {
            Some(lasting_case(fold.body.as_ref()?)?.over_procs(FoldOp::Exists, "p"))
        }
        _ => None,
    });
    let conditions = excuses
        .into_iter()
        .map(Expr::complement)
        .chain(inner)
        .collect_vec();
    (!conditions.is_empty()).then(|| Expr::all_of(conditions))
}

/// The ways for it to hold.
fn disjuncts(formula: &Expr) -> Vec<Expr> {
    match &formula.kind {
        ExprKind::Or(ways) => ways.iter().flat_map(disjuncts).collect(),
        ExprKind::Implies(premise, rest) => {
            let denied = premise
                .conjuncts()
                .into_iter()
                .cloned()
                .map(Expr::complement);
            denied.chain(disjuncts(rest)).collect()
        }
        _ => vec![formula.clone()],
    }
}

/// Between rounds, `phase` has not yet moved on as the variables have.
fn in_next_phase(mut formula: Expr) -> Expr {
    let mut pending = vec![&mut formula];
    while let Some(part) = pending.pop() {
        if part.kind == ExprKind::Phase {
            let one = Expr::plain(ExprKind::Literal(1.into()), Base::Int);
            part.kind = ExprKind::Sum(vec![part.clone(), one]);
        } else {
            pending.extend(part.children_mut());
        }
    }
    formula
}

/// What the processes that are still running often have in common. Local 0 is v.
struct Guesses<'a> {
    algorithm: &'a Algorithm,
    /// What may be said of v: that it is the value held, or that it is not.
    of_value: Option<bool>,
    is_good: bool,
}

impl<'a> Guesses<'a> {
    fn new(algorithm: &'a Algorithm, obligation: Obligation) -> Self {
        let of_value = match obligation {
            Obligation::FirstDecision(_) | Obligation::Stability => Some(true),
            Obligation::ValidityStep(_) => Some(false),
            _ => None,
        };
        Self {
            algorithm,
            of_value,
            is_good: matches!(obligation, Obligation::GoodPhases { .. }),
        }
    }

    fn with_value(&self, held: &Expr) -> Option<Expr> {
        let value = Expr::plain(ExprKind::Local(0), Base::Value);
        let is_value = held.clone().equals(value);
        self.of_value.map(|is_it| match is_it {
            true => is_value,
            false => is_value.complement(),
        })
    }

    /// That it is one of the two inputs, if there are just two and a message may hold anything.
    fn is_in_range(&self, held: &Expr) -> Option<Expr> {
        let (low, high) = self.algorithm.inputs.clone()?;
        let is_in_doubt = held.ty.base == Base::Value && self.algorithm.has_arbitrary_messages();
        let is_it = |end| {
            held.clone()
                .equals(Expr::plain(ExprKind::Literal(end), Base::Value))
        };
        (is_in_doubt && (&high - &low).is_one()).then(|| Expr::any_of([low, high].map(is_it)))
    }

    fn of_all(&self, local: usize, cases: impl IntoIterator<Item = Expr>) -> Expr {
        let faults = &self.algorithm.faults;
        let crashed = [Slot::Crashed, Slot::Faulty][usize::from(self.is_good)];
        let excuses = [
            faults.byzantine.is_some().then_some(Slot::Byzantine),
            faults.crash.is_some().then_some(crashed),
            self.algorithm.waits().then_some(Slot::Blocked),
        ];
        let excuses = excuses.into_iter().flatten();
        let excuses = excuses.map(|slot| self.algorithm.slot_of(local, slot));
        Expr::any_of(excuses.chain(cases)).over_procs(FoldOp::Forall, ["p", "q"][local - 1])
    }

    /// The certificates that this round has just made are for v.
    fn of_certificates(&self, round: usize) -> Vec<Expr> {
        let (kinds, mut found) = (self.algorithm.certificates.iter(), Vec::new());
        for kind in kinds.positions(|it| it.round == round) {
            let content = |part, ty| {
                let certificate = Expr::plain(ExprKind::Local(1), Base::Certificate(kind));
                Expr::built(ExprKind::Content(Box::new(certificate), part), ty)
            };
            let now = Expr::plain(ExprKind::Phase, Base::Int);
            let is_new = content(Part::Phase, now.ty).equals(now);
            let fields = self.algorithm.certified_fields(kind).iter().enumerate();
            for (at, field) in fields.filter(|(_, it)| it.value.ty.base == Base::Value) {
                let conforms = self.with_value(&content(Part::Field(at), field.value.ty));
                let claim = conforms.map(|conforms| is_new.clone().implies(conforms));
                let domain = Domain::Certificates(kind);
                found.extend(claim.map(|it| it.over(FoldOp::Forall, "c", domain)));
            }
        }
        found
    }

    /// Who sends in the round that is to come, and what.
    fn of_senders(&self, round: usize) -> Vec<Expr> {
        let Some(send) = &self.algorithm.rounds[round].send else {
            return Vec::new();
        };
        let of_both = |expr: &Expr| Some([expr.for_process(1)?, expr.for_process(2)?]);
        let Some([sends, other_sends]) = send.when.as_ref().and_then(of_both) else {
            return Vec::new();
        };
        let mut found = Vec::from_iter(self.is_good.then(|| self.of_all(1, [sends.clone()])));
        let fields = send.fields.iter().map(|field| &field.value);
        let values = fields.filter(|it| it.ty.base == Base::Value);
        for [own, other] in values.filter_map(of_both) {
            let is_value = self.with_value(&own);
            let agrees = self.of_all(2, [other_sends.clone().complement(), own.equals(other)]);
            for claim in is_value.into_iter().chain([agrees]) {
                found.push(self.of_all(1, [sends.clone().complement(), claim]));
            }
        }
        found
    }

    /// That somebody keeps silent for a reason that several rounds share, such as having decided.
    fn silence(&self) -> Option<Expr> {
        let sends = self.algorithm.rounds.iter().flat_map(|round| &round.send);
        let guards = sends.flat_map(|send| &send.when).flat_map(Expr::conjuncts);
        let shared = guards.duplicates().filter_map(|guard| guard.for_process(1));
        let shared = shared.filter(|guard| {
            guard
                .descendants()
                .iter()
                .any(|it| matches!(it.kind, ExprKind::Of(..)))
        });
        let shared = shared.collect_vec();
        (!shared.is_empty()).then(|| self.of_all(1, [Expr::all_of(shared)]).complement())
    }

    /// If all have sent the same value in this round, it is what they have now.
    fn of_unanimity(&self, round: usize, set: &[usize]) -> Vec<Expr> {
        let held = |local, var| self.algorithm.slot_of(local, Slot::Var(var));
        let sent = self.algorithm.rounds[round]
            .fields()
            .iter()
            .filter_map(|field| match field.value.kind {
                ExprKind::Own(Slot::Var(var)) if !set.contains(&var) && self.is_tallied(var) => {
                    Some(var)
                }
                _ => None,
            });
        let pairs = iproduct!(sent, set)
            .filter(|(from, to)| held(1, *from).ty.base == held(1, **to).ty.base);
        let copied = |(from, &to)| {
            let agree = self.of_all(1, [self.of_all(2, [held(1, from).equals(held(2, from))])]);
            agree.implies(self.of_all(1, [held(1, to).equals(held(1, from))]))
        };
        pairs.map(copied).collect()
    }

    /// Whether some round sends it as it is, and counts the messages by it.
    fn is_tallied(&self, var: usize) -> bool {
        self.algorithm.rounds.iter().any(|round| {
            let is_it = |part: &&Expr| match part.kind {
                ExprKind::Field { field, .. } => {
                    round.fields()[field].value.kind == ExprKind::Own(Slot::Var(var))
                }
                _ => false,
            };
            let read = round.statements().into_iter().filter_map(Stmt::expr);
            let mut parts = read.flat_map(Expr::descendants);
            parts.any(|part| {
                matches!(&part.kind, ExprKind::Fold(fold) if fold.op == FoldOp::Count)
                    && part.descendants().iter().any(is_it)
            })
        })
    }

    fn of_variables(&self, set: &[usize]) -> Vec<Expr> {
        let held = |local, var| self.algorithm.slot_of(local, Slot::Var(var));
        let if_set = |it: &Expr| it.ty.optional.then(|| it.is_none());
        let is_flag = |it: &Expr| it.ty.base == Base::Bool && !it.ty.optional;
        let flags = set.iter().map(|var| held(1, *var)).filter(is_flag);
        let mut found = Vec::new();
        for &var in set {
            let (own, other) = (held(1, var), held(2, var));
            // A bit or a constant that is counted serves as a value does.
            let is_vote = own.ty.base == Base::Value
                || matches!(own.ty.base, Base::Bool | Base::Enum(_)) && self.is_tallied(var);
            if is_flag(&own) {
                let both = [own.clone(), own.clone().complement()];
                found.extend(both.map(|it| self.of_all(1, [it])));
                if !is_vote {
                    continue;
                }
            }
            let agrees = own.clone().equals(other.clone());
            if own.ty.optional {
                found.push(self.of_all(1, [own.is_none().complement()]));
            }
            if !is_vote && !self.is_good {
                continue;
            }
            let of_set = self.of_all(2, if_set(&other).into_iter().chain([agrees.clone()]));
            let is_value = self.with_value(&own).filter(|_| own.ty.base == Base::Value);
            let is_input = self.is_in_range(&own);
            for claim in is_value
                .iter()
                .cloned()
                .chain([of_set])
                .chain(is_input.clone())
            {
                found.push(self.of_all(1, if_set(&own).into_iter().chain([claim])));
            }
            found.extend(is_value.clone().map(|it| self.of_all(1, [it])));
            // Where all start alike, a round often just copies a value.
            let others = (0..self.algorithm.vars.len()).filter(|it| *it != var);
            let copied = others
                .map(|it| held(1, it))
                .filter(|it| it.ty.base == own.ty.base && !it.ty.optional);
            for source in copied.filter(|_| is_vote) {
                found.push(self.of_all(1, [own.clone().equals(source)]));
            }
            for flag in flags.clone().filter(|flag| is_vote && *flag != own) {
                for claim in is_value
                    .iter()
                    .cloned()
                    .chain([self.of_all(2, [agrees.clone()])])
                    .chain(is_input.clone())
                {
                    found.push(self.of_all(1, [flag.clone().complement(), claim]));
                }
            }
        }
        found
    }
}

/// All have decided before the last round that can decide, unless somebody had when the phase
/// began: a process that has decided may fall silent, and leave it to a later round to spread the word.
fn early_decision(query: &Query, rounds: usize) -> Option<Cut> {
    let (algorithm, states) = (query.model.encoder.algorithm, query.schema.states());
    let start = (rounds - 1) / algorithm.rounds.len() * algorithm.rounds.len();
    let decided = |rounds: usize| states[rounds].decision.present;
    let is_early =
        decided(rounds) != decided(rounds - 1) && decided(rounds) != decided(states.len() - 1);
    let case = |op| {
        let has_decided = algorithm.slot_of(0, Slot::Decision).is_none().complement();
        Hint::new(Role::Invariant, has_decided.over_procs(op, "p"))
    };
    is_early.then(|| {
        vec![
            (start, case(FoldOp::Exists)),
            (rounds, case(FoldOp::Forall)),
        ]
    })
}

pub(super) fn describe(algorithm: &Algorithm, cut: &Cut) -> String {
    let mut cases = cut.iter().map(|(rounds, hint)| {
        let locals = Vec::from_iter(hint.role.speaks_of_value().then(|| "v".into()));
        let text = print::expression(algorithm, &hint.formula, &locals);
        format!("`{text}` after {rounds} rounds")
    });
    cases.join(" or ")
}
