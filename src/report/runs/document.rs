//! The layout of a trace in the Informal Trace Format of Apalache and Quint.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::datum::{Datum, Evidence, FaultName, Name, Record};
use crate::lang::Int;

/// Of what heardof puts in a trace. A change that an older reader would misread raises it.
/// The second adds faults and certificates, and is written only for a file that has them.
pub(super) const VERSIONS: [&str; 2] = ["1", "2"];

/// In ITF an object with just the keys `tag` and `value` is a variant. No file can declare this third.
pub(super) const RECORD_MARK: &str = "is-record";

#[derive(Serialize, Deserialize)]
pub(super) struct Document {
    #[serde(rename = "#meta")]
    pub meta: BTreeMap<String, serde_json::Value>,
    #[serde(default)]
    pub params: Vec<String>,
    #[serde(default)]
    pub vars: Vec<String>,
    pub states: Vec<Step>,
}

/// The first has no round, and all its collections but `state` are empty.
#[derive(Serialize, Deserialize)]
pub(super) struct Step {
    #[serde(rename = "#meta", skip_deserializing)]
    pub meta: StepMeta,
    pub n: Integer,
    pub params: Fields,
    pub phase: Integer,
    pub round: String,
    pub coord: Map<Name, Name>,
    pub heard: Map<Name, Set<Name>>,
    pub corrupted: Map<Name, Map<Name, Fields>>,
    pub picks: Map<Name, Map<Integer, Integer>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Map<Name, Map<Integer, Integer>>>,
    pub suspicions: Map<Name, Set<Suspicion>>,
    pub decided: Map<Name, Vec<Integer>>,
    pub failed: Set<Name>,
    pub state: Map<Name, Fields>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub faulty: Option<Map<Name, FaultName>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lies: Option<Map<Name, Map<Name, Fields>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crashes: Option<Set<Name>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missed: Option<Map<Name, Set<Name>>>,
    /// It follows from the rest, so a replay does not take its word.
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub certified: Option<Set<Field>>,
}

#[derive(Default, Serialize)]
pub(super) struct StepMeta {
    pub index: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Suspicion {
    pub site: Integer,
    pub bound: Vec<Name>,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = r##"a map such as {"#map": [["p1", …]]}"##)]
pub(super) struct Map<K, V> {
    #[serde(rename = "#map")]
    pub entries: Vec<(K, V)>,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = r##"a set such as {"#set": ["p1"]}"##)]
pub(super) struct Set<T> {
    #[serde(rename = "#set")]
    pub members: Vec<T>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Digits", into = "Digits")]
pub(super) struct Integer(pub Int);

#[derive(Serialize, Deserialize)]
#[serde(expecting = r##"an integer such as {"#bigint": "1"}"##)]
struct Digits {
    #[serde(rename = "#bigint")]
    digits: String,
}

pub(super) type Fields = IndexMap<String, Field>;

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
#[serde(
    expecting = r##"expected true, false, a name, {"#bigint": "…"}, a certificate, or a variant Some or None"##
)]
pub(super) enum Field {
    Bool(bool),
    Name(String),
    Int(Integer),
    Optional(Box<Optional>),
    Certificate {
        certificate: String,
        phase: Integer,
        fields: Fields,
    },
}

/// A variant, whose payload is always a record.
#[derive(Serialize, Deserialize)]
#[serde(tag = "tag", content = "value")]
pub(super) enum Optional {
    Some { value: Field },
    None {},
}

impl TryFrom<Digits> for Integer {
    type Error = String;

    fn try_from(Digits { digits }: Digits) -> Result<Self, String> {
        let int = digits.parse().map(Self);
        int.map_err(|_| format!("{digits:?} is not an integer"))
    }
}

impl From<Integer> for Digits {
    fn from(integer: Integer) -> Self {
        let digits = integer.0.to_string();
        Self { digits }
    }
}

impl From<usize> for Integer {
    fn from(number: usize) -> Self {
        Self(number.into())
    }
}

impl<K, V> FromIterator<(K, V)> for Map<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let entries = entries.into_iter().collect();
        Self { entries }
    }
}

impl<T> FromIterator<T> for Set<T> {
    fn from_iter<I: IntoIterator<Item = T>>(members: I) -> Self {
        let members = members.into_iter().collect();
        Self { members }
    }
}

impl Field {
    fn datum(&self) -> Datum {
        match self {
            Self::Bool(truth) => Datum::Bool(*truth),
            Self::Name(name) => Datum::Name(name.clone()),
            Self::Int(integer) => Datum::Int(integer.0.clone()),
            Self::Optional(optional) => match &**optional {
                Optional::Some { value } => value.datum(),
                Optional::None {} => Datum::None,
            },
            Self::Certificate {
                certificate,
                phase,
                fields,
            } => Datum::Certificate(Box::new(Evidence {
                certificate: certificate.clone(),
                phase: phase.0.clone(),
                fields: record(fields),
            })),
        }
    }
}

pub(super) fn record(fields: &Fields) -> Record {
    let entries = fields.iter().filter(|(name, _)| *name != RECORD_MARK);
    entries
        .map(|(name, field)| (name.clone(), field.datum()))
        .collect()
}
