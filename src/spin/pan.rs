//! SPIN, the C compiler, and the verifier `pan` that they make of a model.

use std::path::Path;
use std::process::Output;
use std::time::{Duration, Instant};

use itertools::Itertools;

use crate::export::promela::Milestone;
use crate::smt::{SolverError, Stop, run_guarded};

const MODEL: &str = "model.pml";
const COMPILERS: [&str; 3] = ["cc", "gcc", "clang"];
const MEMORY_MB: usize = 3800;
const STATE_BYTES: usize = 4096;

/// The verifier claims its whole stack at once, so a deep one is only the second try.
const DEPTHS: [usize; 2] = [300_000, 20_000_000];

/// The first depth at which to look for a shorter trail.
const SHALLOW: usize = 250;
const SHORTENING: Duration = Duration::from_secs(3);

/// How a search ended.
pub(super) enum Search {
    /// It saw every state, and came upon these.
    Complete(Vec<Milestone>),
    /// The induction step breaks this assertion.
    NotInductive(String),
    /// What the model prints along a trail.
    Failed(String),
    /// It hit this limit.
    CutShort(String),
}

/// What one run of the verifier reports.
#[derive(Debug, PartialEq, Eq)]
enum Ending {
    Complete(Vec<Milestone>),
    Failed { assertion: String, depth: usize },
    TooDeep,
    TooLarge,
    OutOfMemory,
}

pub(super) struct Tools {
    compiler: &'static str,
}

impl Tools {
    pub fn find() -> Result<Self, SolverError> {
        let missing = |what: &str, package: &str, on_macos: &str| {
            SolverError::Broken(format!(
                "the SPIN engine needs {what} on the PATH; install it with \
                 `sudo apt-get install {package}` (on macOS, `{on_macos}`)"
            ))
        };
        which::which("spin").map_err(|_| missing("`spin`", "spin gcc", "brew install spin"))?;
        let compiler = (COMPILERS.into_iter()).find(|name| which::which(name).is_ok());
        let compiler = compiler.ok_or_else(|| {
            missing(
                "a C compiler (`cc`)",
                "gcc libc6-dev",
                "xcode-select --install",
            )
        })?;
        Ok(Self { compiler })
    }

    pub fn search(&self, model: &str, induction: bool, stop: &Stop) -> Result<Search, SolverError> {
        let unwritable =
            |error| SolverError::Broken(format!("cannot write SPIN's temporary files: {error}"));
        let folder = tempfile::tempdir().map_err(unwritable)?;
        let folder = folder.path();
        std::fs::write(folder.join(MODEL), model).map_err(unwritable)?;
        let preprocessor = format!("-P{} -std=gnu99 -E -x c", self.compiler);
        let mode = format!("-DINDUCTION={}", u8::from(induction));
        build(
            &["spin", &preprocessor, &mode, "-a", MODEL],
            "pan.c",
            folder,
            stop,
        )?;
        let flags = format!(
            "{} -w -O1 -DSAFETY -DNOREDUCE -DMEMLIM={MEMORY_MB} -DVECTORSZ={STATE_BYTES} \
             -o pan pan.c",
            self.compiler
        );
        build(&flags.split(' ').collect_vec(), "pan", folder, stop)?;

        let pan = Pan { folder, stop };
        let mut ending = pan.search(DEPTHS[0], "-b")?;
        if ending == Ending::TooDeep {
            ending = pan.search(DEPTHS[1], "-b")?;
        }
        Ok(match ending {
            Ending::Complete(reached) => Search::Complete(reached),
            Ending::Failed { assertion, .. } if induction => Search::NotInductive(assertion),
            Ending::Failed { depth, .. } => Search::Failed(pan.short_trail(depth)?),
            Ending::TooDeep => Search::CutShort(format!("{} steps of depth", DEPTHS[1])),
            Ending::TooLarge => Search::CutShort(format!("{STATE_BYTES} bytes a state")),
            Ending::OutOfMemory => Search::CutShort(format!("memory, at most {MEMORY_MB} MB")),
        })
    }
}

struct Pan<'a> {
    folder: &'a Path,
    stop: &'a Stop,
}

impl Pan<'_> {
    fn run(&self, flags: &[&str]) -> Result<Output, SolverError> {
        run_guarded(self.folder.join("pan"), flags, self.folder, self.stop)
    }

    /// With `-b` it stops at the depth; with `-c1`, the default, it turns back there.
    fn search(&self, depth: usize, flag: &str) -> Result<Ending, SolverError> {
        let output = self.run(&["-n", "-w22", &format!("-m{depth}"), flag])?;
        read_report(&text(&output), output.status.success()).ok_or_else(|| {
            SolverError::Broken(format!("SPIN's verifier failed: {}", complaint(&output)))
        })
    }

    /// What the model prints along a trail. A depth-first trail wanders, so shallower searches
    /// get a moment to find a shorter one.
    fn short_trail(&self, depth: usize) -> Result<String, SolverError> {
        let replay = |pan: &Pan| pan.run(&["-r", "-S", &format!("-m{}", 2 * depth + SHALLOW)]);
        let first = replay(self)?;
        let hurried = Pan {
            stop: &self.stop.child_until(Instant::now() + SHORTENING),
            ..*self
        };
        let shorter = std::iter::successors(Some(SHALLOW), |limit| Some(2 * limit))
            .take_while(|&limit| limit < depth)
            .map_while(|limit| hurried.search(limit, "-c1").ok())
            .find(|ending| matches!(ending, Ending::Failed { .. }))
            .and_then(|_| replay(&hurried).ok());
        Ok(text(&shorter.unwrap_or(first)))
    }
}

/// Runs a command that must leave `product` in the folder.
fn build(command: &[&str], product: &str, folder: &Path, stop: &Stop) -> Result<(), SolverError> {
    // A compiler that is killed leaves its own temporary files, so these go in our folder too.
    let output = run_guarded("env", ["TMPDIR=."].iter().chain(command), folder, stop)?;
    if output.status.success() && folder.join(product).exists() {
        return Ok(());
    }
    let failure = format!("`{}` failed: {}", command[0], complaint(&output));
    Err(SolverError::Broken(failure))
}

fn text(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

fn complaint(output: &Output) -> String {
    let said = text(output).lines().take(4).join("; ");
    format!("{said} ({})", output.status)
}

fn read_report(report: &str, exited_well: bool) -> Option<Ending> {
    if let Some((_, failure)) = report.split_once("assertion violated ") {
        let (assertion, rest) = failure.split_once("_holds (at depth ")?;
        return Some(Ending::Failed {
            assertion: assertion.into(),
            depth: rest.split_once(')')?.0.parse().ok()?,
        });
    }
    let limits = [
        ("VECTORSZ", Ending::TooLarge),
        ("-DMEMLIM bound", Ending::OutOfMemory),
        ("out of memory", Ending::OutOfMemory),
        ("max search depth too small", Ending::TooDeep),
        ("depth limit reached", Ending::TooDeep),
    ];
    if let Some((_, limit)) = limits.into_iter().find(|(sign, _)| report.contains(sign)) {
        return Some(limit);
    }
    let complete =
        exited_well && report.contains("errors: 0\n") && !report.contains("Search not completed");
    let milestones = [
        Milestone::Start,
        Milestone::Phase,
        Milestone::Decision,
        Milestone::GoodPhases,
    ]
    .into_iter();
    let reached = milestones.filter(|milestone| report.contains(&milestone.announcement()));
    complete.then(|| Ending::Complete(reached.collect()))
}
