//! `heardof lsp`.

use clap::{Args, ValueHint};

use super::signals;
use crate::api::Options;
use crate::job::settings::Seconds;
use crate::job::{Failure, Status};

#[derive(Args, Debug)]
pub(super) struct LspArgs {
    /// z3, cvc5, yices, or the path of one of them [default: z3]
    #[arg(long, env = "HEARDOF_SOLVER", value_hint = ValueHint::ExecutablePath)]
    solver: Option<String>,
    /// The time limit for each verification [default: 60]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    timeout: Option<Seconds>,
    /// Some editors pass this, and there is no other way to connect
    #[arg(long = "stdio", hide = true)]
    _stdio: bool,
}

pub(super) fn run(args: &LspArgs) -> Result<Status, Failure> {
    let mut options = Options::new();
    options.settings.solver = args.solver.clone().filter(|solver| !solver.is_empty());
    options.settings.timeout = args.timeout;
    crate::lsp::serve(&options, &signals::stop()).map(|()| Status::Success)
}
