//! Values and processes under the names that the file gives them.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize, Serializer};

use crate::lang::{Algorithm, Base, Field, Int, Type};
use crate::semantics::{Certified, Fault, Process, ProcessState, Value};

/// A value that means the same without the algorithm.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Datum {
    None,
    Bool(bool),
    Int(Int),
    /// A process or an enumeration constant.
    Name(String),
    Certificate(Box<Evidence>),
}

/// A certificate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(super) struct Evidence {
    /// The name of its kind.
    pub certificate: String,
    #[serde(serialize_with = "write_int")]
    pub phase: Int,
    pub fields: Record,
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
            (Value::Certificate(certified), _) => {
                Self::Certificate(Box::new(Evidence::of(algorithm, certified)))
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
            (Self::Certificate(evidence), Base::Certificate(kind))
                if evidence.certificate == algorithm.certificates[kind].name =>
            {
                let declared = algorithm.certified_fields(kind);
                Some(Value::Certificate(Arc::new(Certified {
                    kind,
                    phase: evidence.phase.clone(),
                    fields: message_values(algorithm, declared, &evidence.fields).ok()?,
                })))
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
            Self::Certificate(evidence) => evidence.fmt(f),
        }
    }
}

impl Evidence {
    pub fn of(algorithm: &Algorithm, certified: &Certified) -> Self {
        let declared = algorithm.certified_fields(certified.kind);
        Self {
            certificate: algorithm.certificates[certified.kind].name.clone(),
            phase: certified.phase.clone(),
            fields: message_record(algorithm, declared, &certified.fields),
        }
    }
}

/// `Polka(0)@2` is of phase 2. Fields are named if there are several.
impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let content = match self.fields.values().exactly_one() {
            Ok(only) => format!("({only})"),
            Err(_) => bracketed(&self.fields),
        };
        write!(f, "{}{content}@{}", self.certificate, self.phase)
    }
}

/// A way to be faulty, as `faults` spells it.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Fault", rename_all = "lowercase")]
enum Spelling {
    Crash,
    Byzantine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct FaultName(#[serde(with = "Spelling")] pub Fault);

impl Serialize for Datum {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::None => serializer.serialize_none(),
            Self::Bool(truth) => serializer.serialize_bool(*truth),
            Self::Int(int) => write_int(int, serializer),
            Self::Name(name) => serializer.serialize_str(name),
            Self::Certificate(evidence) => evidence.serialize(serializer),
        }
    }
}

/// Many readers of JSON round a number past 2^53.
fn write_int<S: Serializer>(int: &Int, serializer: S) -> Result<S::Ok, S::Error> {
    match i64::try_from(int) {
        Ok(small) if small.unsigned_abs() < 1 << 53 => serializer.serialize_i64(small),
        _ => serializer.collect_str(int),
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

pub(super) fn message_record(algorithm: &Algorithm, fields: &[Field], values: &[Value]) -> Record {
    let named = fields.iter().zip(values).map(|(field, value)| {
        let datum = Datum::of(algorithm, value, field.value.ty);
        (field.name.clone(), datum)
    });
    named.collect()
}

/// The error is a field that the record lacks, or has with another type.
pub(super) fn message_values<'f>(
    algorithm: &Algorithm,
    fields: &'f [Field],
    record: &Record,
) -> Result<Vec<Value>, &'f str> {
    let values = fields.iter().map(|field| {
        let datum = record.get(&field.name);
        let value = datum.and_then(|it| it.value(algorithm, field.value.ty));
        value.ok_or(field.name.as_str())
    });
    values.collect()
}

pub(super) fn by_process<T, C: FromIterator<(Name, T)>>(items: impl IntoIterator<Item = T>) -> C {
    (0..).map(Name).zip(items).collect()
}

pub(super) fn names<'p, C: FromIterator<Name>>(all: impl IntoIterator<Item = &'p Process>) -> C {
    all.into_iter().copied().map(Name).collect()
}
