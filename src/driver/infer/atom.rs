//! The simplest statements about one or two processes: evaluated on samples, printed as source.

use std::borrow::Cow;

use crate::lang::{Algorithm, Base, Int, Slot, Type};
use crate::logic::Census;
use crate::semantics::{Instance, Value, initial_state};

/// A state that the hints must allow, or must not.
#[derive(Clone, Debug)]
pub(super) struct Sample {
    pub census: Census,
    /// What the initialisers give, where that is the same for every process.
    pub initial: Vec<Value>,
    pub value: Int,
}

/// The first or the second bound process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Who {
    P,
    Q,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operand {
    Slot(Who, Slot),
    Process(Who),
    /// With its text.
    Constant(Value, String),
    /// `factor * phase + offset`.
    Phase(i64, i64),
    /// `phase mod` this.
    Remainder(u8),
    /// A variable's initialiser.
    Initial(usize),
    N,
    Param(usize),
    /// The value that the hint is about.
    Locked,
}

/// An order between operands of which one is `none` is false.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Atom {
    Equal(Operand, Operand),
    AtMost(Operand, Operand),
}

/// Names for bound variables that hide nothing of the file's.
#[derive(Clone)]
pub(super) struct Names<'a> {
    pub algorithm: &'a Algorithm,
    pub p: String,
    pub q: String,
    pub value: String,
}

impl Sample {
    pub fn new(algorithm: &Algorithm, census: Census, value: Option<Int>) -> Self {
        let instance = Instance {
            n: census.n() as usize,
            params: census.params.clone(),
        };
        let first = initial_state(algorithm, &instance, &[Int::ZERO])
            .ok()
            .and_then(|mut state| state.processes.pop());
        Self {
            census,
            initial: first.map(|own| own.vars).unwrap_or_default(),
            value: value.unwrap_or_default(),
        }
    }
}

impl Operand {
    pub fn int(value: Int) -> Self {
        Self::Constant(Value::Int(value.clone()), value.to_string())
    }

    pub fn none() -> Self {
        Self::Constant(Value::None, "none".into())
    }

    pub fn value<'s>(&'s self, sample: &'s Sample, [p, q]: [usize; 2]) -> Cow<'s, Value> {
        let (census, index) = (
            &sample.census,
            |who: &Who| if *who == Who::P { p } else { q },
        );
        let int = |number: &Int| Value::Int(number.clone());
        Cow::Owned(match self {
            Self::Slot(who, slot) => {
                let own = &census.state.processes[index(who)];
                match *slot {
                    Slot::Var(var) => return Cow::Borrowed(&own.vars[var]),
                    Slot::Input => int(&own.input),
                    Slot::Decision => own.decision.as_ref().map_or(Value::None, int),
                    Slot::Blocked => Value::Bool(own.blocked),
                    Slot::Coord => Value::None,
                }
            }
            Self::Process(who) => Value::Proc(index(who)),
            Self::Constant(value, _) => return Cow::Borrowed(value),
            Self::Phase(factor, offset) => {
                Value::Int(&census.state.phase * Int::from(*factor) + Int::from(*offset))
            }
            Self::Remainder(modulus) => Value::Int(&census.state.phase % Int::from(*modulus)),
            Self::Initial(var) => sample.initial.get(*var).cloned().unwrap_or(Value::None),
            Self::N => Value::Int(census.n().into()),
            Self::Param(index) => int(&census.params[*index]),
            Self::Locked => int(&sample.value),
        })
    }
}

impl Atom {
    pub fn operands(&self) -> [&Operand; 2] {
        let (Self::Equal(left, right) | Self::AtMost(left, right)) = self;
        [left, right]
    }

    pub fn holds(&self, sample: &Sample, bound: [usize; 2]) -> bool {
        let [left, right] = self.operands().map(|operand| operand.value(sample, bound));
        match (self, &*left, &*right) {
            (Self::Equal(..), left, right) => left == right,
            (Self::AtMost(..), Value::Int(left), Value::Int(right)) => left <= right,
            _ => false,
        }
    }

    pub fn mentions(&self, who: Who) -> bool {
        let is_of = |operand: &Operand| matches!(operand, Operand::Slot(owner, _) | Operand::Process(owner) if *owner == who);
        self.operands().into_iter().any(is_of)
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.operands()
            .into_iter()
            .filter_map(|operand| match operand {
                Operand::Slot(_, slot) => Some(*slot),
                _ => None,
            })
    }
}

pub(super) fn type_of(algorithm: &Algorithm, slot: Slot) -> Type {
    match slot {
        Slot::Var(var) => algorithm.vars[var].ty,
        Slot::Input => Type::plain(Base::Value),
        Slot::Decision => Type::optional(Base::Value),
        Slot::Blocked => Type::plain(Base::Bool),
        Slot::Coord => Type::plain(Base::Proc),
    }
}

impl<'a> Names<'a> {
    pub fn new(algorithm: &'a Algorithm) -> Self {
        let constants = algorithm
            .enums
            .iter()
            .flat_map(|enumeration| &enumeration.constants);
        let taken: Vec<&String> = algorithm.params.iter().chain(constants).collect();
        let unused = |first: &str, second: &str| {
            let numbered = (1..).map(|number| format!("{first}{number}"));
            let mut options = [first.to_owned(), second.to_owned()]
                .into_iter()
                .chain(numbered);
            options
                .find(|name| !taken.contains(&name))
                .expect("the options are endless")
        };
        Self {
            algorithm,
            p: unused("p", "a"),
            q: unused("q", "r"),
            value: unused("v", "w"),
        }
    }

    /// The atom or its negation, fit to stand beside `and` and `or`.
    pub fn literal(&self, atom: &Atom, positive: bool) -> String {
        let [left, right] = atom.operands().map(|operand| self.operand(operand));
        let may_be_none = |operand: &&Operand| matches!(operand, Operand::Slot(_, slot) if type_of(self.algorithm, *slot).optional);
        let optional: Vec<&Operand> = atom.operands().into_iter().filter(may_be_none).collect();
        match atom {
            Atom::Equal(_, Operand::Constant(Value::Bool(true), _)) if optional.is_empty() => {
                if positive {
                    left
                } else {
                    format!("not {left}")
                }
            }
            Atom::Equal(..) => format!("{left} {} {right}", if positive { "=" } else { "!=" }),
            Atom::AtMost(_, bound) => {
                let order = match bound {
                    &Operand::Phase(factor, -1) => {
                        format!(
                            "{left} {} {}",
                            if positive { "<" } else { ">=" },
                            self.operand(&Operand::Phase(factor, 0))
                        )
                    }
                    _ => format!("{left} {} {right}", if positive { "<=" } else { ">" }),
                };
                let guard = if positive { "!= none and" } else { "= none or" };
                let guards: String = optional
                    .iter()
                    .map(|operand| format!("{} {guard} ", self.operand(operand)))
                    .collect();
                if guards.is_empty() {
                    order
                } else {
                    format!("({guards}{order})")
                }
            }
        }
    }

    pub fn operand(&self, operand: &Operand) -> String {
        let name = |who: &Who| if *who == Who::P { &self.p } else { &self.q };
        match operand {
            Operand::Slot(who, slot) => {
                let field = match *slot {
                    Slot::Var(var) => &self.algorithm.vars[var].name,
                    Slot::Input => "input",
                    Slot::Decision => "decision",
                    Slot::Blocked => "blocked",
                    Slot::Coord => "coord",
                };
                format!("{}.{field}", name(who))
            }
            Operand::Process(who) => name(who).clone(),
            Operand::Constant(_, text) => text.clone(),
            Operand::Phase(factor, offset) => {
                linear_text([((*factor).into(), "phase"), ((*offset).into(), "")])
            }
            Operand::Initial(var) => format!(
                "({})",
                crate::driver::quote(self.algorithm, self.algorithm.vars[*var].init.span)
            ),
            Operand::Remainder(modulus) => format!("phase mod {modulus}"),
            Operand::N => "n".into(),
            Operand::Param(index) => self.algorithm.params[*index].clone(),
            Operand::Locked => self.value.clone(),
        }
    }
}

/// A sum of multiples of names; the empty name is 1.
pub(super) fn linear_text<'n>(parts: impl IntoIterator<Item = (i128, &'n str)>) -> String {
    let mut text = String::new();
    for (factor, name) in parts.into_iter().filter(|(factor, _)| *factor != 0) {
        text += match (text.is_empty(), factor < 0) {
            (true, true) => "-",
            (true, false) => "",
            (false, true) => " - ",
            (false, false) => " + ",
        };
        if factor.abs() != 1 || name.is_empty() {
            text += &factor.abs().to_string();
        }
        text += name;
    }
    if text.is_empty() { "0".into() } else { text }
}
