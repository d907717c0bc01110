//! TOML configs.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use super::failure::Failure;
use super::settings::{Assignment, Seconds, Settings, Sizes, Whole, param_index, property_named};
use crate::driver::Engine;
use crate::lang::{Algorithm, Diagnostic, Severity, Source, Span};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    algorithm: Spanned<String>,
    n: Option<Sizes>,
    properties: Option<Spanned<Vec<Spanned<String>>>>,
    engine: Option<Engine>,
    solver: Option<String>,
    timeout: Option<Seconds>,
    phases: Option<Spanned<i64>>,
    values: Option<Spanned<i64>>,
    seed: Option<u32>,
    hints: Option<bool>,
    #[serde(default)]
    params: BTreeMap<Spanned<String>, Spanned<toml::Value>>,
}

const SETTINGS: [&str; 9] = [
    "n",
    "properties",
    "engine",
    "solver",
    "timeout",
    "phases",
    "values",
    "seed",
    "hints",
];

pub(super) struct Config {
    keys: Keys,
    source: Source,
    folder: PathBuf,
}

/// Errors are underlined in the file, and an unknown key gets a suggestion.
pub(crate) fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<(T, Source), Failure> {
    let source = Source::read(path)?;
    // Text pasted from a web page or a paper has these in place of spaces.
    let text = source
        .text()
        .replace(['\u{a0}', '\u{2007}', '\u{202f}'], " ");
    let source = Source::new(source.name(), text);
    match toml::from_str(source.text()) {
        Ok(value) => Ok((value, source)),
        Err(error) => Err(Failure::at(&source, &diagnose(&source, &error))),
    }
}

fn diagnose(source: &Source, error: &toml::de::Error) -> Diagnostic {
    let message = error.message().replacen(" field `", " key `", 1);
    let place = error.span().map(span);
    match message.split_once(", expected ") {
        Some((unknown, expected)) if unknown.starts_with("unknown ") => {
            let quoted = |text| str::split(text, '`').skip(1).step_by(2);
            Diagnostic::new(Severity::Error, unknown, place)
                .with_help(format!("expected {expected}"))
                .suggesting(quoted(unknown).next().unwrap_or_default(), quoted(expected))
        }
        _ => Diagnostic {
            help: place
                .and_then(|place| quoting_help(source, place))
                .map(String::from),
            ..Diagnostic::new(Severity::Error, message, place)
        },
    }
}

/// The usual reasons why a line is not TOML.
fn quoting_help(source: &Source, place: Span) -> Option<&'static str> {
    let line = source.text().lines().nth(source.line(place) - 1)?;
    let (key, value) = line.split('#').next()?.split_once('=')?;
    if value.contains(['“', '”', '‘', '’']) {
        Some("use straight quotes: \"")
    } else if value.contains("..") && !value.contains(['"', '\'']) {
        Some("put it in quotes, as in \"3..14\"")
    } else if !key.is_ascii() && !key.contains(['"', '\'']) {
        Some("put a key that is not ASCII in quotes, as in \"α\" = 1")
    } else {
        None
    }
}

fn span(Range { start, end }: Range<usize>) -> Span {
    Span { start, end }
}

/// A `solver` with a slash in it is a path from the config's `folder`.
pub(crate) fn solver_in(folder: &Path, solver: &str) -> String {
    match solver.contains('/') {
        true => folder.join(solver).display().to_string(),
        false => solver.to_owned(),
    }
}

impl Config {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let (keys, source) = read_toml(path)?;
        let folder = path.parent().unwrap_or(path).to_owned();
        Ok(Self {
            keys,
            source,
            folder,
        })
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn algorithm(&self) -> (&str, Span) {
        (
            self.keys.algorithm.get_ref(),
            span(self.keys.algorithm.span()),
        )
    }

    /// Checks each name against the algorithm while its place in the config is at hand.
    pub fn settings(&self, algorithm: &Algorithm) -> Result<Settings, Failure> {
        let keys = &self.keys;
        let count = |count: &Option<Spanned<i64>>, parse: fn(&str) -> Result<usize, String>| {
            let parsed = |count: &Spanned<i64>| {
                parse(&count.to_string()).map_err(|cause| self.error(count, cause))
            };
            count.as_ref().map(parsed).transpose()
        };
        let params =
            (keys.params.iter()).map(|(name, value)| self.assignment(algorithm, name, value));
        Ok(Settings {
            sizes: keys.n.clone(),
            params: params.collect::<Result<_, _>>()?,
            properties: self.properties(algorithm)?,
            engine: keys.engine,
            solver: (keys.solver.as_ref()).map(|solver| solver_in(&self.folder, solver)),
            timeout: keys.timeout,
            phases: count(&keys.phases, super::settings::phases)?,
            values: count(&keys.values, super::settings::values)?,
            seed: keys.seed,
            hints: keys.hints,
        })
    }

    fn properties(&self, algorithm: &Algorithm) -> Result<Vec<String>, Failure> {
        let Some(list) = &self.keys.properties else {
            return Ok(Vec::new());
        };
        if list.get_ref().is_empty() {
            return Err(self.error(
                list,
                "the list is empty; leave the key out for the default properties",
            ));
        }
        let checked = |name: &Spanned<String>| match property_named(algorithm, name.get_ref()) {
            Ok(_) => Ok(name.get_ref().clone()),
            Err(cause) => Err(self.error(name, cause)),
        };
        list.get_ref().iter().map(checked).collect()
    }

    fn assignment(
        &self,
        algorithm: &Algorithm,
        key: &Spanned<String>,
        value: &Spanned<toml::Value>,
    ) -> Result<Assignment, Failure> {
        let name = key.get_ref().clone();
        if let Err(cause) = param_index(algorithm, &name) {
            let misplaced = format!("`{name}` is not a parameter: move this line above `[params]`");
            return Err(self.error(
                key,
                if SETTINGS.contains(&&*name) {
                    misplaced
                } else {
                    cause
                },
            ));
        }
        let whole = Whole::deserialize(value.get_ref().clone());
        let Whole(value) = whole.map_err(|error| self.error(value, error.message()))?;
        Ok(Assignment { name, value })
    }

    fn error<T>(&self, place: &Spanned<T>, message: impl Into<String>) -> Failure {
        Failure::at(
            &self.source,
            &Diagnostic::error(message, span(place.span())),
        )
    }
}
