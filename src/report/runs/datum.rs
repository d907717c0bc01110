//! Values and processes under the names that the file gives them.

use std::fmt;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize, Serializer};

use crate::lang::{Algorithm, Base, Int, Round, Type};
use crate::semantics::{Process, ProcessState, Value};

/// A value that means the same without the algorithm.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Datum {
    None,
    Bool(bool),
    Int(Int),
    /// A process or an enumeration constant.
    Name(String),
}

/// Variables, fields or parameters, in the order of the file.
pub(super) type Record = IndexMap<String, Datum>;

impl Datum {
    pub fn of(algorithm: &Algorithm, value: &Value, ty: Type) -> Self {
        match (value, ty.base) {
            (Value::None, _) => Self::None,
            (Value::Bool(truth), _) => Self::Bool(*truth),
            (Value::Int(int), _) => Self::Int(int.clone()),
            (Value::Proc(process), _) => Self::Name(Name(*process).to_string()),
            (Value::Constant(constant), Base::Enum(index)) => {
                Self::Name(algorithm.enums[index].constants[*constant].clone())
            }
            (Value::Certificate(certificate), _) => {
                let declared = &algorithm.certificates[certificate.kind];
                let mut parts = message_record(
                    algorithm,
                    &algorithm.rounds[declared.round],
                    &certificate.fields,
                );
                parts.insert("phase".into(), Self::Int(certificate.phase.clone()));
                Self::Name(format!("{}{}", declared.name, bracketed(&parts)))
            }
            (Value::Constant(_), _) => unreachable!("a constant belongs to an enumeration"),
        }
    }

    /// `None` if it is not of that type.
    pub fn value(&self, algorithm: &Algorithm, ty: Type) -> Option<Value> {
        match (self, ty.base) {
            (Self::None, _) => ty.optional.then_some(Value::None),
            (Self::Bool(truth), Base::Bool) => Some(Value::Bool(*truth)),
            (Self::Int(int), Base::Int | Base::Value) => Some(Value::Int(int.clone())),
            (Self::Name(name), Base::Proc) => {
                Some(Value::Proc(Name::try_from(name.clone()).ok()?.0))
            }
            (Self::Name(name), Base::Enum(index)) => {
                let mut constants = algorithm.enums[index].constants.iter();
                constants.position(|it| it == name).map(Value::Constant)
            }
            _ => None,
        }
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Bool(truth) => truth.fmt(f),
            Self::Int(int) => int.fmt(f),
            Self::Name(name) => f.write_str(name),
        }
    }
}

impl Serialize for Datum {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::None => serializer.serialize_none(),
            Self::Bool(truth) => serializer.serialize_bool(*truth),
            // Many readers of JSON round a number past 2^53.
            Self::Int(int) => match i64::try_from(int) {
                Ok(small) if small.unsigned_abs() < 1 << 53 => serializer.serialize_i64(small),
                _ => serializer.collect_str(int),
            },
            Self::Name(name) => serializer.serialize_str(name),
        }
    }
}

/// A process as users see it: `p1` for the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Name(pub Process);

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let number = text
            .strip_prefix('p')
            .and_then(|it| it.parse::<usize>().ok());
        let name = number.and_then(|it| it.checked_sub(1)).map(Self);
        name.ok_or_else(|| format!("expected a process such as \"p1\", not {text:?}"))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "p{}", self.0 + 1)
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Processes in rising order, with long stretches shortened: `p1 p2 p4..p9`.
pub(super) fn listed(names: &[Name]) -> String {
    let stretches = names.chunk_by(|a, b| a.0 + 1 == b.0);
    let mut stretches = stretches.map(|stretch| match stretch {
        [first, _, _, .., last] => format!("{first}..{last}"),
        _ => stretch.iter().join(" "),
    });
    stretches.join(" ")
}

/// `(x: 1, ts: 0)`.
pub(super) fn bracketed(fields: &Record) -> String {
    let mut fields = fields
        .iter()
        .map(|(name, datum)| format!("{name}: {datum}"));
    format!("({})", fields.join(", "))
}

/// The input, the variables, and then `decision` and `blocked` if the file can change them.
pub(super) fn state_record(algorithm: &Algorithm, own: &ProcessState) -> Record {
    let mut record = Record::from([("input".into(), Datum::Int(own.input.clone()))]);
    for (var, value) in algorithm.vars.iter().zip(&own.vars) {
        record.insert(var.name.clone(), Datum::of(algorithm, value, var.ty));
    }
    if algorithm.decides() {
        let decision = own.decision.clone().map_or(Datum::None, Datum::Int);
        record.insert("decision".into(), decision);
    }
    if algorithm.waits() {
        record.insert("blocked".into(), Datum::Bool(own.blocked));
    }
    record
}

pub(super) fn message_record(algorithm: &Algorithm, round: &Round, values: &[Value]) -> Record {
    let fields = round.send.iter().flat_map(|rule| &rule.fields);
    let named = fields.zip(values).map(|(field, value)| {
        let datum = Datum::of(algorithm, value, field.value.ty);
        (field.name.clone(), datum)
    });
    named.collect()
}
