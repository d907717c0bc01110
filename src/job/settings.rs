//! What flags and configs can say, and the request that follows from it.

use std::str::FromStr;
use std::time::Duration;

use itertools::Itertools;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::failure::Failure;
use crate::driver::{DEFAULT_TIMEOUT, Engine, Request, Size};
use crate::export::{Bounds, DEFAULT_VALUES};
use crate::lang::{Algorithm, Int, Property, closest};

/// How many different n one command may ask for.
pub(crate) const MAX_SIZES: u64 = 10_000;
pub(crate) const MAX_PHASES: usize = 10_000;
const MAX_VALUES: usize = 100;
/// About 30 years. A longer time-out means the same, and could overflow the clock.
pub(crate) const LONGEST_TIMEOUT: Duration = Duration::from_secs(1_000_000_000);

/// Whatever is `None` or empty is left to the config or the default.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub sizes: Option<Sizes>,
    /// Of two for one parameter, the later wins.
    pub params: Vec<Assignment>,
    pub properties: Vec<String>,
    pub engine: Option<Engine>,
    pub solver: Option<String>,
    pub timeout: Option<Seconds>,
    pub phases: Option<usize>,
    pub values: Option<usize>,
    pub seed: Option<u32>,
    pub hints: Option<bool>,
}

impl Settings {
    pub fn over(self, config: Self) -> Self {
        Self {
            sizes: self.sizes.or(config.sizes),
            params: [config.params, self.params].concat(),
            properties: if self.properties.is_empty() {
                config.properties
            } else {
                self.properties
            },
            engine: self.engine.or(config.engine),
            solver: self.solver.or(config.solver),
            timeout: self.timeout.or(config.timeout),
            phases: self.phases.or(config.phases),
            values: self.values.or(config.values),
            seed: self.seed.or(config.seed),
            hints: self.hints.or(config.hints),
        }
    }

    pub fn request(&self, algorithm: &Algorithm) -> Result<Request, Failure> {
        let mut params = vec![None; algorithm.params.len()];
        for Assignment { name, value } in &self.params {
            params[param_index(algorithm, name).map_err(Failure::usage)?] = Some(value.clone());
        }
        let named = (self.properties.iter()).map(|name| property_named(algorithm, name.trim()));
        let named: Vec<Property> = named.try_collect().map_err(Failure::usage)?;
        Ok(Request {
            sizes: (self.sizes.clone()).map_or(vec![Size::All], |sizes| sizes.0),
            params,
            properties: match named.is_empty() {
                true => algorithm.default_properties(),
                false => named.into_iter().unique().collect(),
            },
            engine: self.engine.unwrap_or(Engine::Auto),
            timeout: self.timeout.map_or(DEFAULT_TIMEOUT, |seconds| seconds.0),
            phases: self.phases,
            use_hints: self.hints.unwrap_or(true),
            seed: self.seed.unwrap_or(0),
        })
    }

    pub fn bounds(&self) -> Bounds {
        Bounds {
            values: self.values.unwrap_or(DEFAULT_VALUES),
            phases: self.phases,
        }
    }
}

pub(crate) fn param_index(algorithm: &Algorithm, name: &str) -> Result<usize, String> {
    let known: Vec<&str> = algorithm.params.iter().map(String::as_str).collect();
    known
        .iter()
        .position(|&known| known == name)
        .ok_or_else(|| {
            let advice = match name {
                "n" => "give the number of processes with `-n`".to_owned(),
                _ => advice(name, &known),
            };
            format!("{} has no parameter `{name}`; {advice}", algorithm.name)
        })
}

pub(crate) fn property_named(algorithm: &Algorithm, name: &str) -> Result<Property, String> {
    let properties = algorithm.all_properties();
    let known: Vec<&str> = properties
        .iter()
        .map(|&known| algorithm.property_name(known))
        .collect();
    let index = known.iter().position(|&known| known == name);
    index.map(|index| properties[index]).ok_or_else(|| {
        let advice = match name {
            "termination" => "it needs a `termination` block".to_owned(),
            "agreement" | "validity" | "unanimity" => "it needs a `decide`".to_owned(),
            _ => advice(name, &known),
        };
        format!("{} has no property `{name}`; {advice}", algorithm.name)
    })
}

fn advice(word: &str, known: &[&str]) -> String {
    match closest(word, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if known.is_empty() => "there are none".to_owned(),
        None => format!("choose from `{}`", known.join("`, `")),
    }
}

pub(crate) fn phases(text: &str) -> Result<usize, String> {
    within(text, 0, MAX_PHASES)
}

pub(crate) fn values(text: &str) -> Result<usize, String> {
    within(text, 1, MAX_VALUES)
}

fn within(text: &str, least: usize, most: usize) -> Result<usize, String> {
    let count = text
        .trim()
        .parse()
        .ok()
        .filter(|count| (least..=most).contains(count));
    count.ok_or_else(|| format!("expected a whole number from {least} to {most}"))
}

/// `5`, `3..14`, `all`, or several of these with commas between; never empty, and no n twice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Sizes(pub Vec<Size>);

impl FromStr for Sizes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| match text.trim().parse::<u64>() {
            Ok(0) => Err("n must be at least 1".to_owned()),
            Ok(n) => Ok(n),
            Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => {
                Err("n must fit in 64 bits; `all` covers every n".to_owned())
            }
            Err(_) => Err(
                "expected a number of processes such as `5`, a range such as `3..14`, or `all`"
                    .to_owned(),
            ),
        };
        let mut sizes = Vec::new();
        for part in text.split(',') {
            if part.trim().eq_ignore_ascii_case("all") {
                sizes.push(Size::All);
                continue;
            }
            let ends = part.split_once("..=").or_else(|| part.split_once(".."));
            let (first, last) = ends.unwrap_or((part, part));
            let (first, last) = (number(first)?, number(last)?);
            if first > last {
                return Err(format!(
                    "the range is empty; did you mean `{last}..{first}`?"
                ));
            }
            if (last - first).saturating_add(sizes.len() as u64) >= MAX_SIZES {
                return Err(format!(
                    "the limit is {MAX_SIZES} values of n; `all` covers every n"
                ));
            }
            sizes.extend((first..=last).map(Size::Fixed));
        }
        Ok(Self(sizes.into_iter().unique().collect()))
    }
}

/// An integer of any size.
pub(super) struct Whole(pub Int);

impl FromStr for Whole {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let value = text.trim().replace('−', "-").parse().map(Self);
        value.map_err(|_| format!("expected an integer, not `{text}`"))
    }
}

/// `NAME=VALUE`, for a parameter.
#[derive(Clone, Debug)]
pub(crate) struct Assignment {
    pub name: String,
    pub value: Int,
}

impl FromStr for Assignment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text
            .split_once('=')
            .ok_or("expected NAME=VALUE, such as `alpha=1`")?;
        Ok(Self {
            name: name.trim().to_owned(),
            value: value.parse::<Whole>()?.0,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Seconds(pub Duration);

impl FromStr for Seconds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let seconds = text
            .trim()
            .parse::<f64>()
            .ok()
            .filter(|&seconds| seconds > 0.0);
        let seconds =
            seconds.ok_or("expected a positive number of seconds, such as `60` or `0.5`")?;
        Ok(Self(Duration::from_secs_f64(
            seconds.min(LONGEST_TIMEOUT.as_secs_f64()),
        )))
    }
}

impl FromStr for Engine {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = Self::ALL.map(Self::name);
        let found = Self::ALL.into_iter().find(|engine| engine.name() == text);
        found.ok_or_else(|| format!("there is no engine `{text}`; {}", advice(text, &known)))
    }
}

/// A config's value is read as the flag that spells it: `[3, 5]` as `3,5`.
fn like_a_flag(value: &toml::Value) -> String {
    match value {
        toml::Value::String(text) => text.clone(),
        toml::Value::Array(items) => items.iter().map(like_a_flag).join(","),
        other => other.to_string(),
    }
}

macro_rules! deserialize_like_a_flag {
    ($($ty:ty),*) => {$(
        impl<'de> Deserialize<'de> for $ty {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let value = toml::Value::deserialize(deserializer)?;
                like_a_flag(&value).parse().map_err(D::Error::custom)
            }
        }
    )*};
}

deserialize_like_a_flag!(Sizes, Whole, Seconds, Engine);
