//! The command line: flags, output and exit codes around the library.

mod delivery;
mod export;
mod flags;
mod library;
mod lsp;
mod output;
mod progress;
mod recheck;
mod runs;
mod signals;
mod table;
mod table_progress;
mod thresholds;
mod verify;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand, ValueHint};
use clap_complete::Shell;

use crate::job::{Failure, Status};
use crate::smt::{PINNED_Z3, await_exits, install_z3, installed_z3};
use crate::sweep::measure_task;

const EXAMPLES: &str = "\
Examples:
  heardof setup                       install the solver, once
  heardof verify last-voting          prove a bundled algorithm for every n
  heardof show last-voting > my.ho    start a file of your own
  heardof verify my.ho --watch        verify it at every save

Exit codes: 0 proved or bounded, 1 violated, 2 bad usage or input, 3 unknown or vacuous,
4 a missing or broken solver or an internal error.";

/// Proves consensus algorithms in the Heard-Of model, or shows a run that breaks them
#[derive(Parser)]
#[command(name = "heardof", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Say on standard error what each engine tries, and when; repeat it for more
    #[arg(short, long, global = true, action = clap::ArgAction::Count, display_order = 100)]
    verbose: u8,
}

#[derive(Subcommand)]
enum Command {
    /// Prove an algorithm's properties, or find a run that breaks one
    #[command(args_override_self = true)]
    Verify(verify::VerifyArgs),
    /// Parse and type-check, without a solver
    Check {
        /// .ho files, .toml configs, or names of bundled algorithms
        #[arg(required = true, value_name = "TARGET", value_hint = ValueHint::FilePath)]
        targets: Vec<String>,
    },
    /// Print a minimal `proof` block, ready to paste into the file
    #[command(args_override_self = true)]
    Infer(flags::JobArgs),
    /// Derive a condition on n and the parameters under which the properties hold
    #[command(args_override_self = true)]
    Thresholds(thresholds::ThresholdsArgs),
    /// Write the algorithm, or its proof, in another tool's language
    #[command(args_override_self = true)]
    Export(export::ExportArgs),
    /// Check an exported proof again, with no search
    #[command(args_override_self = true)]
    Recheck(recheck::RecheckArgs),
    /// Make seeded random runs, or try every short run, without a solver
    #[command(args_override_self = true)]
    Simulate(runs::SimulateArgs),
    /// Run a saved trace against an algorithm, and say where it departs
    #[command(args_override_self = true)]
    Replay(runs::ReplayArgs),
    /// Sweep algorithms, sizes and parameters, and write tables and plots
    #[command(args_override_self = true)]
    Table(table::TableArgs),
    /// Serve an editor, by the Language Server Protocol on standard input and output
    #[command(args_override_self = true)]
    Lsp(lsp::LspArgs),
    /// One run of a sweep, in a process of its own
    #[command(hide = true)]
    Measure { task: std::path::PathBuf },
    /// List the bundled algorithms
    List,
    /// Print the source of a bundled algorithm
    Show {
        /// A name from `heardof list`
        name: String,
    },
    /// Download Z3 into your data folder; needs Python's pip, but not root
    Setup {
        /// Download it even if it is there
        #[arg(long)]
        force: bool,
        /// Say nothing if it is there
        #[arg(short, long)]
        quiet: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: Shell },
}

/// The whole of the `heardof` binary.
pub fn run_command_line() -> ExitCode {
    let Cli { command, verbose } = Cli::parse();
    output::start_log(verbose);
    let exit = signals::supervise(move || {
        let exit = command.run().unwrap_or_else(output::complain);
        await_exits();
        exit
    });
    output::exit_code(exit).into()
}

impl Command {
    fn run(&self) -> Result<Status, Failure> {
        match self {
            Self::Verify(args) => verify::run(args),
            Self::Check { targets } => library::check(targets),
            Self::Infer(args) => export::infer(args),
            Self::Thresholds(args) => thresholds::run(args),
            Self::Export(args) => export::export(args),
            Self::Recheck(args) => recheck::run(args),
            Self::Simulate(args) => Ok(runs::simulate(args)),
            Self::Replay(args) => Ok(runs::replay(args)),
            Self::Table(args) => table::run(args),
            Self::Measure { task } => output::print(&measure_task(task)?).map(|()| Status::Success),
            Self::Lsp(args) => lsp::run(args),
            Self::List => library::list(),
            Self::Show { name } => library::show(name),
            Self::Setup { force, quiet } => setup(*force, *quiet),
            Self::Completions { shell } => completions(*shell),
        }
    }
}

fn setup(force: bool, quiet: bool) -> Result<Status, Failure> {
    let path = match installed_z3().filter(|_| !force) {
        Some(path) => path,
        None => {
            output::note(&format!("downloading z3-solver {PINNED_Z3} with pip"));
            install_z3()?
        }
    };
    if !quiet {
        output::print(&format!(
            "Z3 {PINNED_Z3} is installed at {}\n",
            path.display()
        ))?;
    }
    Ok(Status::Success)
}

fn completions(shell: Shell) -> Result<Status, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "heardof", &mut script);
    output::print(&String::from_utf8_lossy(&script))?;
    Ok(Status::Success)
}
