//! What all parts of a model share while it is written: names, types, and the block under way.

use std::collections::BTreeSet;

use super::code::{Step, bare, is_determined};
use super::liveness::{live_vars, slots_read, vars_read};
use super::subject::{Audience, Subject};
use super::symbols::{Storage, Symbols};
use crate::driver::Refusal;
use crate::export::integers::{Integers, Range, small};
use crate::lang::{Algorithm, Base, Coordinator, Expr, GoodPhase, Property, Slot, Span, Type};
use crate::semantics::Instance;

pub(super) struct Writer<'a> {
    pub algorithm: &'a Algorithm,
    pub instance: &'a Instance,
    pub n: usize,
    pub properties: &'a [Property],
    /// Empty unless termination is checked.
    pub good_phases: &'a [GoodPhase],
    pub audience: Audience,
    pub integers: Integers,
    pub symbols: Symbols,
    pub names: Names,
    /// The type that holds any number of the model, and `NONE`.
    pub number: &'static str,
    pub none: i64,
    /// The type that holds a set of processes as bits.
    pub set: &'static str,
    /// The running process.
    pub me: String,
    pub asynchronous: bool,
    /// The rounds of which formulas say `consistent`.
    pub consistent: BTreeSet<usize>,
    /// The variables that formulas read.
    pub observed: BTreeSet<usize>,
    /// The variables that are live at the start of each round.
    pub live: Vec<BTreeSet<usize>>,
    /// The variables that may be `UNSET`: they get an arbitrary value when first read.
    pub deferred: BTreeSet<usize>,
    /// The first thing that the model could not express.
    pub refusal: Option<Refusal>,
    read: Vec<Slot>,
    steps: Vec<Step>,
}

/// The model's names for what the file declares.
pub(super) struct Names {
    pub params: Vec<String>,
    pub constants: Vec<Vec<String>>,
    pub vars: Vec<String>,
    pub rounds: Vec<String>,
    /// By round and field: an array by sender.
    pub fields: Vec<Vec<String>>,
    pub forged: Vec<Vec<String>>,
}

impl Names {
    fn new(subject: &Subject, symbols: &mut Symbols) -> Self {
        let algorithm = subject.algorithm;
        let mut define = |name: &str, suffix: &str, value: Option<i64>| {
            let name = symbols.unique(name, suffix);
            value.inspect(|&value| symbols.define(&name, literal(value)));
            name
        };
        let params = algorithm.params.iter().zip(&subject.instance.params);
        let params = params.map(|(name, value)| define(name, "param", small(value)));
        let params = params.collect();
        let constants = algorithm.enums.iter().map(|declared| {
            let constants = declared.constants.iter().zip(0..);
            (constants.map(|(name, index)| define(name, "const", Some(index)))).collect()
        });
        let constants = constants.collect();
        let rounds = algorithm.rounds.iter().zip(1..);
        let rounds = rounds.map(|(round, index)| define(&round.name, "round", Some(index)));
        let rounds = rounds.collect();
        let vars = algorithm.vars.iter();
        let vars = vars.map(|var| define(&var.name, "of", None)).collect();
        let [fields, forged] = ["from", "forged"].map(|suffix| {
            let rounds = algorithm.rounds.iter().map(|round| {
                let fields = round.fields().iter();
                let names = fields.map(|field| format!("{}_{}", round.name, field.name));
                names.map(|name| define(&name, suffix, None)).collect()
            });
            rounds.collect()
        });
        Self {
            params,
            constants,
            vars,
            rounds,
            fields,
            forged,
        }
    }
}

pub(super) fn literal(number: i64) -> String {
    match number < 0 {
        true => format!("({number})"),
        false => number.to_string(),
    }
}

impl<'a> Writer<'a> {
    /// `formulas` are all that the model evaluates besides the initialisers and the rounds.
    pub fn new(subject: &Subject<'a>, integers: Integers, formulas: &[&Expr]) -> Self {
        let (algorithm, n) = (subject.algorithm, subject.instance.n);
        let constants = algorithm.enums.iter().map(|one| one.constants.len());
        let counters = [algorithm.rounds.len() + 2, subject.good_phases().len()];
        let counted = constants.chain(counters).fold(n, usize::max);
        let held = integers.all.hull(Range::new(0, counted as i64));
        let (number, none, unset) = match (held.low, held.high) {
            (0.., ..254) => ("byte", 255, 254),
            (-32767.., ..32766) => ("short", 32767, 32766),
            _ => ("int", i32::MAX.into(), (-i32::MAX).into()),
        };
        let mut symbols = Symbols::default();
        symbols.define("N", n);
        symbols.define("ALL", (1_u32 << n) - 1);
        symbols.define("HAS(set, member)", "(((set) >> (member)) & 1)");
        symbols.define("NONE", none);
        symbols.define("UNSET", literal(unset));
        let observed = vars_read(formulas.iter().copied());
        let exprs = algorithm
            .round_expressions()
            .chain(formulas.iter().copied());
        Self {
            algorithm,
            instance: subject.instance,
            consistent: formulas
                .iter()
                .flat_map(|it| it.consistent_rounds())
                .collect(),
            n,
            properties: subject.properties,
            good_phases: subject.good_phases(),
            audience: subject.audience,
            integers,
            names: Names::new(subject, &mut symbols),
            symbols,
            number,
            none,
            set: if n <= 8 { "byte" } else { "int" },
            me: "self".into(),
            asynchronous: false,
            live: live_vars(algorithm, &observed),
            observed,
            deferred: BTreeSet::new(),
            refusal: None,
            read: exprs.flat_map(slots_read).collect(),
            steps: Vec::new(),
        }
    }

    pub fn checks(&self, property: Property) -> bool {
        self.properties.contains(&property)
    }

    pub fn may_crash(&self) -> bool {
        self.algorithm.faults.crash.is_some()
    }

    pub fn may_lie(&self) -> bool {
        self.algorithm.faults.byzantine.is_some()
    }

    /// Whether any round or formula reads this part of a process.
    pub fn reads(&self, slot: Slot) -> bool {
        self.read.contains(&slot)
    }

    pub fn type_of(&self, ty: Type) -> &'static str {
        match ty == Type::plain(Base::Bool) {
            true => "bool",
            false => self.number,
        }
    }

    /// Declares a variable of the state, if it is new, and gives its name back.
    pub fn kept(&mut self, name: &str, ty: &'static str) -> String {
        self.symbols.declare(name, Storage::Kept, ty, false);
        name.into()
    }

    pub fn scratch(&mut self, name: &str, ty: &'static str) -> String {
        self.symbols.declare(name, Storage::Scratch, ty, false);
        name.into()
    }

    /// A new hidden variable that starts as `value`.
    pub fn temporary(&mut self, name: &str, value: &str) -> String {
        let name = self.symbols.numbered(name);
        self.symbols.declare(&name, Storage::Hidden, "int", false);
        self.assign(&name, value);
        name
    }

    /// A part of a process's state.
    pub fn slot(&mut self, slot: Slot, process: &str) -> String {
        let has = |set| format!("HAS({set}, {process})");
        let (name, ty) = match slot {
            Slot::Coord if self.algorithm.coordinator != Some(Coordinator::Any) => {
                return self.kept("coord", "byte");
            }
            Slot::Blocked if !self.algorithm.waits() => return "false".into(),
            Slot::Coord => ("coord_of", "byte"),
            Slot::Blocked => ("blocked_of", "bool"),
            Slot::Input => ("input_of", self.number),
            Slot::Decision => ("decision_of", self.number),
            Slot::Var(var) if self.deferred.contains(&var) => (&*self.names.vars[var], self.number),
            Slot::Var(var) => (
                &*self.names.vars[var],
                self.type_of(self.algorithm.vars[var].ty),
            ),
            Slot::Faulty if self.algorithm.faults.exist() => return has("faulty"),
            Slot::Byzantine if self.may_lie() => return has("byzantine"),
            Slot::Crashed if self.may_crash() => return has("crashed"),
            Slot::Faulty | Slot::Byzantine | Slot::Crashed => return "false".into(),
        };
        self.symbols.declare(name, Storage::Kept, ty, true);
        format!("{name}[{process}]")
    }

    pub fn own(&mut self, slot: Slot) -> String {
        self.slot(slot, &self.me.clone())
    }

    pub fn push(&mut self, step: Step) {
        self.steps.push(step);
    }

    pub fn extend(&mut self, steps: Vec<Step>) {
        self.steps.extend(steps);
    }

    pub fn run(&mut self, statement: impl Into<String>) {
        self.push(Step::Plain(statement.into()));
    }

    pub fn assign(&mut self, target: &str, value: &str) {
        self.run(format!("{target} = {}", bare(value)));
    }

    /// Sets a flag if `condition` holds, and leaves it otherwise.
    pub fn raise(&mut self, flag: &str, condition: &str) {
        self.run(format!("{flag} = {flag} || {condition}"));
    }

    pub fn note(&mut self, text: impl Into<String>) {
        self.push(Step::Comment(text.into()));
    }

    /// A comment with the number of a line of the file, and what `span` holds of that line.
    pub fn cite(&mut self, span: Span) {
        let source = &self.algorithm.source;
        let first = source.slice(span).lines().next().unwrap_or_default();
        self.note(format!("line {}: {first}", source.line(span)));
    }

    /// What `body` writes, kept apart, and what it returns.
    pub fn capture<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> (Vec<Step>, T) {
        let outer = std::mem::take(&mut self.steps);
        let result = body(self);
        (std::mem::replace(&mut self.steps, outer), result)
    }

    pub fn block(&mut self, body: impl FnOnce(&mut Self)) -> Vec<Step> {
        self.capture(body).0
    }

    pub fn when(&mut self, condition: &str, then: impl FnOnce(&mut Self)) {
        let then = self.block(then);
        self.branch(condition, then, Vec::new());
    }

    pub fn branch(&mut self, condition: &str, then: Vec<Step>, otherwise: Vec<Step>) {
        let mut condition = condition.to_owned();
        if condition == "true" || (then.is_empty() && otherwise.is_empty()) {
            return self.extend(then);
        }
        if condition == "false" {
            return self.extend(otherwise);
        }
        let leaves_d_step = !is_determined(&then) || !is_determined(&otherwise);
        if leaves_d_step && self.symbols.reads_hidden(&condition) {
            self.assign("condition", &condition);
            condition = self.scratch("condition", "bool");
        }
        self.push(Step::If(condition, then, otherwise));
    }

    /// Runs `body` for each process.
    pub fn each(&mut self, name: &str, body: impl FnOnce(&mut Self, &str)) {
        self.count(name, "0", "N - 1", body);
    }

    pub fn count(&mut self, name: &str, from: &str, to: &str, body: impl FnOnce(&mut Self, &str)) {
        let counter = self.symbols.numbered(name);
        let body = self.block(|w| body(w, &counter));
        if body.is_empty() {
            return;
        }
        let (storage, ty) = match is_determined(&body) {
            true => (Storage::Hidden, "int"),
            false => (Storage::Scratch, self.number),
        };
        self.symbols.declare(&counter, storage, ty, false);
        self.push(Step::For(counter, from.into(), to.into(), body));
    }

    /// Runs `body` with each process in turn as the running one.
    pub fn as_each_process(&mut self, body: impl FnOnce(&mut Self)) {
        self.each("p", |w, process| {
            let outer = std::mem::replace(&mut w.me, process.into());
            body(w);
            w.me = outer;
        });
    }

    /// Gives `target` any of the values whose guard, if there is one, holds.
    pub fn choose(
        &mut self,
        target: &str,
        values: impl IntoIterator<Item = (Option<String>, String)>,
    ) {
        let options = values.into_iter().map(|(guard, value)| {
            let assignment = Step::Plain(format!("{target} = {value}"));
            (guard.map(Step::Open).into_iter().chain([assignment])).collect()
        });
        self.push(Step::Choose(options.collect()));
    }

    pub fn choose_among(&mut self, target: &str, values: impl IntoIterator<Item = impl ToString>) {
        let values = values.into_iter();
        self.choose(target, values.map(|value| (None, value.to_string())));
    }

    /// All that a type holds, given the `value`s and the `int`s to take.
    pub fn domain(&self, ty: Type, values: Range, ints: Range) -> Vec<String> {
        let mut domain: Vec<String> = match ty.base {
            Base::Bool => vec!["false".into(), "true".into()],
            Base::Int => ints.members().map(literal).collect(),
            Base::Value => {
                let literals = self.integers.literals.iter().copied();
                let all: BTreeSet<i64> = values.members().chain(literals).collect();
                all.into_iter().map(literal).collect()
            }
            Base::Proc => (0..self.n).map(|process| process.to_string()).collect(),
            Base::Enum(index) => self.names.constants[index].clone(),
            Base::Certificate(_) => unreachable!("certificates are refused"),
        };
        domain.extend(ty.optional.then(|| "NONE".into()));
        domain
    }

    pub fn zero_arrays(&mut self, arrays: &[String]) {
        if !arrays.is_empty() {
            self.each("p", |w, process| {
                for array in arrays {
                    w.run(format!("{array}[{process}] = 0"));
                }
            });
        }
    }

    /// The statements of one transition, which leaves its scratch variables at zero.
    pub fn transition(&mut self, body: impl FnOnce(&mut Self)) -> Vec<Step> {
        self.block(|w| {
            body(w);
            w.clear_scratch();
        })
    }

    pub fn clear_scratch(&mut self) {
        let (single, arrays) = self.symbols.take_dirty();
        self.zero_arrays(&arrays);
        for line in single.chunks(4) {
            self.run(line.join(" = 0; ") + " = 0");
        }
    }
}
