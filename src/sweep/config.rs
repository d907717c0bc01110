//! A sweep's config, and the tasks that it stands for.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use itertools::{Itertools, iproduct};
use serde::Deserialize;
use toml::{Spanned, Value};

use super::grid::Values;
use super::task::{DEFAULT_PROPERTIES, SPIN, Task};
use crate::driver::{DEFAULT_TIMEOUT, Engine, Size};
use crate::job::Failure;
use crate::job::config::{read_toml, solver_in};
use crate::job::settings::{self, Seconds, Sizes, param_index, property_named};
use crate::job::target::{load_algorithm, passed_over};
use crate::lang::{Algorithm, Diagnostic, Source, Span};
use crate::report::sweep::Place;

const MAX_CELLS: usize = 100_000;
const DEFAULT_REPEATS: usize = 3;

/// One value, or a list of them.
type Entry = Spanned<Value>;

/// The whole file, or one `[[sweep]]`, which takes from the file the keys that it lacks.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    title: Option<Spanned<String>>,
    #[serde(alias = "algorithm")]
    algorithms: Option<Entry>,
    n: Option<Sizes>,
    properties: Option<Entry>,
    #[serde(alias = "engine")]
    engines: Option<Entry>,
    #[serde(alias = "solver")]
    solvers: Option<Entry>,
    hints: Option<Entry>,
    timeout: Option<Seconds>,
    repeats: Option<Entry>,
    phases: Option<Entry>,
    values: Option<Entry>,
    seed: Option<u32>,
    #[serde(default)]
    params: BTreeMap<String, Entry>,
    #[serde(default)]
    sweep: Vec<Spanned<Keys>>,
}

pub(crate) struct Plan {
    /// What the names of its files start with.
    pub name: String,
    pub title: String,
    pub warnings: Vec<String>,
    pub(super) tasks: Vec<Task>,
}

impl Plan {
    pub fn read(path: &Path, solver: &str) -> Result<Self, Failure> {
        if path
            .extension()
            .is_none_or(|ending| !ending.eq_ignore_ascii_case("toml"))
        {
            let path = path.display();
            return Err(Failure::usage(format!(
                "a sweep needs a .toml config, not `{path}`"
            )));
        }
        let (top, source) = read_toml::<Keys>(path)?;
        let mut reader = Reader {
            source: &source,
            folder: path.parent().unwrap_or(path),
            solver,
            top: &top,
            warnings: IndexSet::new(),
            labels: IndexMap::new(),
            tasks: IndexMap::new(),
            misfits: IndexMap::new(),
        };
        for block in &top.sweep {
            if block.get_ref().title.is_some() || !block.get_ref().sweep.is_empty() {
                return Err(reader.error(
                    block.span(),
                    "`title` and `sweep` belong to the top of the file",
                ));
            }
            reader.block(block.get_ref(), block.span())?;
        }
        if top.sweep.is_empty() {
            reader.block(&top, 0..0)?;
        }
        if let Some(((place, _), Some(cause))) = reader.misfits.iter().find(|it| it.1.is_some()) {
            return Err(reader.error(place.clone(), cause));
        }
        if reader.tasks.is_empty() {
            return Err(reader.error(0..0, "this sweep has no cell: a parameter's range is empty"));
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Self {
            title: top
                .title
                .as_ref()
                .map_or(&*name, |title| title.get_ref())
                .to_owned(),
            name: name.into_owned(),
            warnings: reader.warnings.into_iter().collect(),
            tasks: reader.tasks.into_values().collect(),
        })
    }
}

struct Reader<'a> {
    source: &'a Source,
    folder: &'a Path,
    solver: &'a str,
    top: &'a Keys,
    warnings: IndexSet<String>,
    /// The text that each algorithm's label stands for.
    labels: IndexMap<String, Arc<str>>,
    /// Of two blocks with the same cell, the later one sets it.
    tasks: IndexMap<Place, Task>,
    /// For each name of a property or a parameter: why it fits no algorithm, if it fits none.
    misfits: IndexMap<(Range<usize>, String), Option<String>>,
}

/// The values of some parameters, and the formulas behind those that follow n.
type Point = (BTreeMap<String, i64>, BTreeMap<String, String>);

/// A name, its entry, and what the entry lists.
type Parameter<'a> = (&'a String, &'a Entry, Vec<Values>);

impl<'a> Reader<'a> {
    fn block(&mut self, keys: &'a Keys, place: Range<usize>) -> Result<(), Failure> {
        let top = self.top;
        let entry = |key: fn(&Keys) -> &Option<Entry>| key(keys).as_ref().or(key(top).as_ref());
        let Some(algorithms) = entry(|keys| &keys.algorithms) else {
            return Err(self.error(place, "missing key `algorithms`"));
        };
        let sizes = keys.n.as_ref().or(top.n.as_ref());
        let sizes = sizes.map_or(&[Size::All][..], |sizes| &sizes.0);
        let engines = self.list_or(entry(|keys| &keys.engines), Engine::Auto, Engine::from_str)?;
        let solver = |name: &str| Ok(solver_in(self.folder, name));
        let solvers = self.list_or(entry(|keys| &keys.solvers), self.solver.to_owned(), solver)?;
        let truth = |text: &str| {
            text.parse()
                .map_err(|_| "expected true or false".to_owned())
        };
        let hints = self.list_or(entry(|keys| &keys.hints), true, truth)?;
        let timeout = keys
            .timeout
            .or(top.timeout)
            .map_or(DEFAULT_TIMEOUT, |it| it.0);
        let repeats = self.one(entry(|keys| &keys.repeats), repeats)?;
        let phases = self.one(entry(|keys| &keys.phases), settings::phases)?;
        let values = self.one(entry(|keys| &keys.values), settings::values)?;
        let params: BTreeMap<_, _> = top.params.iter().chain(&keys.params).collect();

        for target in self.list(algorithms, |name| Ok(name.to_owned()))? {
            let algorithm = self.algorithm(&target, algorithms)?;
            self.warnings.extend(passed_over(&target, self.folder));
            let (label, text) = self.label(&target, &algorithm);
            let properties = self.properties(entry(|keys| &keys.properties), &algorithm)?;
            let grid = self.grid(&params, &algorithm)?;
            let runs = iproduct!(&properties, &engines, &solvers, &hints, sizes);
            for (property, &engine, solver, &hints, &n) in runs {
                for (params, formulas) in self.points(&grid, n)? {
                    let place = Place {
                        algorithm: label.clone(),
                        property: property.clone(),
                        engine: engine.name().to_owned(),
                        solver: if engine == Engine::Spin { SPIN } else { solver }.to_owned(),
                        hints,
                        params,
                        formulas,
                        n,
                    };
                    let task = Task {
                        place: place.clone(),
                        text: Arc::clone(&text),
                        timeout: timeout.as_secs_f64(),
                        repeats: repeats.unwrap_or(DEFAULT_REPEATS),
                        phases,
                        values: values.filter(|_| engine == Engine::Spin),
                        seed: keys.seed.or(top.seed),
                    };
                    self.tasks.insert(place, task);
                }
                self.within_limit(self.tasks.len(), algorithms)?;
            }
        }
        Ok(())
    }

    fn algorithm(&self, target: &str, entry: &Entry) -> Result<Algorithm, Failure> {
        match load_algorithm(target, self.folder) {
            Ok((algorithm, _)) => Ok(algorithm),
            Err(failure) if self.folder.join(target).exists() => Err(failure),
            Err(failure) => Err(self.error(entry.span(), &failure.to_string())),
        }
    }

    /// The algorithm's own name, unless another text in the sweep has that name.
    fn label(&mut self, target: &str, algorithm: &Algorithm) -> (String, Arc<str>) {
        let text = algorithm.source.text();
        let is_taken = (self.labels.get(&algorithm.name)).is_some_and(|other| **other != *text);
        let label = match is_taken {
            true => format!("{} ({target})", algorithm.name),
            false => algorithm.name.clone(),
        };
        let text = self
            .labels
            .entry(label.clone())
            .or_insert_with(|| text.into());
        (label, Arc::clone(text))
    }

    /// A name applies to the algorithms that have it, and is an error only if none has.
    fn fits<T>(&mut self, entry: &Entry, name: &str, found: Result<T, String>) -> bool {
        let fits = found.is_ok();
        let key = (entry.span(), name.to_owned());
        let misfit = self.misfits.entry(key).or_insert(found.err());
        misfit.take_if(|_| fits);
        fits
    }

    fn properties(
        &mut self,
        entry: Option<&Entry>,
        algorithm: &Algorithm,
    ) -> Result<Vec<String>, Failure> {
        let Some(entry) = entry else {
            return Ok(vec![DEFAULT_PROPERTIES.to_owned()]);
        };
        let mut names = self.list(entry, |name| Ok(name.to_owned()))?;
        names.retain(|name| self.fits(entry, name, property_named(algorithm, name)));
        Ok(names)
    }

    fn grid(
        &mut self,
        params: &BTreeMap<&'a String, &'a Entry>,
        algorithm: &Algorithm,
    ) -> Result<Vec<Parameter<'a>>, Failure> {
        let mut grid = Vec::new();
        for (&name, &entry) in params {
            if self.fits(entry, name, param_index(algorithm, name)) {
                grid.push((name, entry, self.list(entry, Values::parse)?));
            }
        }
        Ok(grid)
    }

    fn points(&self, grid: &[Parameter], n: Size) -> Result<Vec<Point>, Failure> {
        let mut points = vec![Point::default()];
        for (name, entry, all) in grid {
            let mut choices = Vec::new();
            for values in all {
                let numbers = values
                    .at(n)
                    .map_err(|cause| self.error(entry.span(), &cause))?;
                choices.extend(numbers.into_iter().map(|number| (number, values.formula())));
            }
            self.within_limit(points.len() * choices.len(), entry)?;
            let extended = iproduct!(points, choices).map(|(mut point, (number, formula))| {
                point.0.insert(name.to_string(), number);
                point
                    .1
                    .extend(formula.map(|text| (name.to_string(), text.to_owned())));
                point
            });
            points = extended.collect();
        }
        Ok(points)
    }

    fn within_limit(&self, cells: usize, entry: &Entry) -> Result<(), Failure> {
        if cells > MAX_CELLS {
            let message = format!("the sweep passes the limit of {MAX_CELLS} cells");
            return Err(self.error(entry.span(), &message));
        }
        Ok(())
    }

    fn one<T>(
        &self,
        entry: Option<&Entry>,
        parse: fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>, Failure> {
        entry
            .map(|entry| self.item(entry, entry.get_ref(), parse))
            .transpose()
    }

    fn list_or<T>(
        &self,
        entry: Option<&Entry>,
        default: T,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Vec<T>, Failure> {
        entry.map_or(Ok(vec![default]), |entry| self.list(entry, parse))
    }

    fn list<T>(
        &self,
        entry: &Entry,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Vec<T>, Failure> {
        let value = entry.get_ref();
        let items = value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        if items.is_empty() {
            return Err(self.error(entry.span(), "the list is empty"));
        }
        items
            .iter()
            .map(|item| self.item(entry, item, &parse))
            .try_collect()
    }

    fn item<T>(
        &self,
        entry: &Entry,
        item: &Value,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, Failure> {
        let text = item
            .as_str()
            .map_or_else(|| item.to_string(), str::to_owned);
        parse(&text).map_err(|cause| self.error(entry.span(), &cause))
    }

    fn error(&self, Range { start, end }: Range<usize>, message: &str) -> Failure {
        Failure::at(
            self.source,
            &Diagnostic::error(message, Span { start, end }),
        )
    }
}

fn repeats(text: &str) -> Result<usize, String> {
    let count = text.parse().ok().filter(|count| (1..=1000).contains(count));
    count.ok_or_else(|| "expected a whole number from 1 to 1000".into())
}
