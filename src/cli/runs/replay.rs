//! `heardof replay`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use itertools::Itertools;
use serde::Serialize;

use super::{FORMAT, NOT_VIOLATED, RunFiles, Shown, claims_text, json, reporting_failure};
use crate::cli::exit::{Exit, Failure};
use crate::cli::settings::{Assignment, Settings, property_named};
use crate::cli::target::Target;
use crate::cli::verify::Format;
use crate::driver::Size;
use crate::lang::{Algorithm, Property};
use crate::report::runs::{Claim, Replay, Story, Trace};
use crate::semantics::Departure;

const MAX_TRACE_BYTES: u64 = 256 << 20;

#[derive(Args, Debug)]
pub(in crate::cli) struct ReplayArgs {
    /// A .ho file, a .toml config, or the name of a bundled algorithm
    #[arg(value_hint = ValueHint::FilePath)]
    target: String,
    /// A file that `--trace-out` saved
    trace: PathBuf,
    /// Give a parameter another value than the trace does
    #[arg(long = "set", value_name = "NAME=VALUE")]
    params: Vec<Assignment>,
    /// The properties to check, with commas between [default: the trace's, and those that apply]
    #[arg(long = "property", value_name = "NAMES", value_delimiter = ',')]
    properties: Vec<String>,
    /// The form of the report on standard output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    files: RunFiles,
}

#[derive(Serialize)]
struct Report<'a> {
    format: u32,
    algorithm: &'a str,
    /// Empty if the algorithm follows the trace to its end.
    departures: Vec<Parting<'a>>,
    notes: &'a [String],
    results: &'a [Claim],
    run: &'a Story,
}

#[derive(Serialize)]
struct Parting<'a> {
    /// The algorithm does not allow the trace's choices, so the replay ends.
    stops: bool,
    phase: Option<u64>,
    round: Option<&'a str>,
    process: Option<String>,
    reason: &'a str,
    line: Option<usize>,
}

pub(in crate::cli) fn run(args: &ReplayArgs) -> Result<Exit, Failure> {
    reporting_failure(args.format, replay(args))
}

fn replay(args: &ReplayArgs) -> Result<Exit, Failure> {
    let target = Target::load(&args.target)?;
    let algorithm = &target.algorithm;
    let flags = Settings {
        params: args.params.clone(),
        properties: args.properties.clone(),
        ..Settings::default()
    };
    let set = flags.request(algorithm)?.params;
    let request = flags.over(target.settings).request(algorithm)?;
    let trace = read(&args.trace)?;
    (args.files).check(&[&target.files[..], std::slice::from_ref(&args.trace)].concat())?;
    // The trace's values come before a config's, which only fill gaps.
    let params =
        itertools::izip!(&algorithm.params, set, request.params).map(|(name, set, config)| {
            set.or(trace.param(name)).or(config).ok_or_else(|| {
                Failure::usage(format!(
                    "the trace has no value for `{name}`; give one with `--set {name}=VALUE`"
                ))
            })
        });
    let mut replay = trace.replay(algorithm, params.try_collect()?);
    let mut properties = request.properties;
    if let Some(name) = trace.property().filter(|_| args.properties.is_empty()) {
        match property_named(algorithm, name) {
            Ok(own) => properties = [own].into_iter().chain(properties).unique().collect(),
            Err(_) => (replay.notes).push(format!(
                "the file has no property `{name}`, which the trace broke"
            )),
        }
    }
    Ok(report(args, algorithm, &replay, &properties))
}

fn read(path: &Path) -> Result<Trace, Failure> {
    let name = path.display();
    let mut text = String::new();
    let read =
        File::open(path).and_then(|it| it.take(MAX_TRACE_BYTES + 1).read_to_string(&mut text));
    match read {
        Err(error) => Err(format!("cannot read {name}: {error}")),
        Ok(size) if size as u64 > MAX_TRACE_BYTES => Err(format!(
            "{name} is larger than the limit of {} MiB",
            MAX_TRACE_BYTES >> 20
        )),
        Ok(_) => Trace::parse(&text).map_err(|why| format!("{name}: {why}")),
    }
    .map_err(|message| Failure::usage(printable(&message)))
}

fn report(
    args: &ReplayArgs,
    algorithm: &Algorithm,
    replay: &Replay,
    properties: &[Property],
) -> Exit {
    let is_broken = |property: Property| replay.execution.violation(algorithm, property).is_some();
    let claims = properties.iter().map(|&property| {
        let n = Size::Fixed(replay.run.instance.n as u64);
        match is_broken(property) {
            true => Claim::violated(algorithm, n, property, &replay.run),
            false => Claim::new(algorithm, n, property, NOT_VIOLATED, String::new()),
        }
    });
    let claims = claims.collect_vec();
    let broken = properties.iter().copied().find(|&it| is_broken(it));
    let story = Story::of_run(algorithm, &replay.run, None);
    let news = news(algorithm, replay);
    let report = match args.format {
        Format::Text => {
            let has_started = replay.refusal.as_ref().is_none_or(|it| it.phase.is_some());
            let sample = (broken.is_none() && has_started).then_some(&story);
            printable(&news.join("\n")) + "\n\n" + &claims_text(&claims, sample)
        }
        Format::Json => {
            let departures = [(false, &replay.difference), (true, &replay.refusal)].into_iter();
            let departures =
                departures.filter_map(|(stops, it)| Some(parting(algorithm, it.as_ref()?, stops)));
            json(&Report {
                format: FORMAT,
                algorithm: &algorithm.name,
                departures: departures.collect(),
                notes: &replay.notes,
                results: &claims,
                run: &story,
            })
        }
    };
    let shown = Shown {
        claims: &claims,
        run: Some((&replay.run, broken)),
        notes: &news,
    };
    let exit = match (broken, &replay.refusal) {
        (Some(_), _) => Exit::Violated,
        (None, Some(_)) => Exit::Unsettled,
        (None, None) => Exit::Success,
    };
    args.files.finish(algorithm, &shown, &report, exit)
}

/// How the algorithm and the trace compare, in sentences.
fn news(algorithm: &Algorithm, replay: &Replay) -> Vec<String> {
    let name = &algorithm.name;
    let mut news = Vec::new();
    if let Some(difference) = &replay.difference {
        news.push(format!("{name} departs from the trace at {difference}."));
        news.push("The replay goes on with the trace's heard-of sets.".into());
    }
    if let Some(refusal) = &replay.refusal {
        let place = if refusal.phase.is_some() {
            "at"
        } else {
            "at the start,"
        };
        news.push(format!("{name} departs from the trace {place} {refusal}."));
        news.push("The file does not allow that, so the replay stops.".into());
    }
    if news.is_empty() {
        news.push(format!("{name} follows the trace to its end."));
    }
    news.extend(replay.notes.iter().map(|note| format!("Note: {note}.")));
    news
}

fn parting<'a>(algorithm: &Algorithm, departure: &'a Departure, stops: bool) -> Parting<'a> {
    Parting {
        stops,
        phase: departure.phase.as_ref().and_then(|it| it.try_into().ok()),
        round: departure.round.as_deref(),
        process: departure.process.map(|process| format!("p{}", process + 1)),
        reason: &departure.reason,
        line: departure.span.map(|span| algorithm.source.line(span)),
    }
}

/// A trace's escape sequences must not reach the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "")
}
