//! Checking an exported proof again.

use std::fmt;
use std::path::Path;

use super::stack::on_large_stack;
use super::{Algorithm, Error, Options};
use crate::folder::{self, Rechecked};
use crate::job::Status;

/// What [`recheck`] found. It displays as the text report.
#[derive(Clone, Debug)]
pub struct Recheck(Rechecked);

/// Why a property of a folder is not confirmed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unconfirmed {
    /// Such as `agreement`.
    pub property: String,
    /// Such as `stability`, unless the fault lies with the folder as a whole.
    pub obligation: Option<String>,
    /// The file in the folder that it concerns.
    pub file: Option<String>,
    /// What is wrong with it.
    pub reason: String,
}

/// Replays a folder that [`Algorithm::export`] wrote, with no search, against `algorithm` or else
/// the folder's own source. Of the options, the solver, the seed, the time-out (for each
/// obligation) and cancelling apply.
///
/// A folder that cannot be read as a proof at all is an error.
pub fn recheck(
    folder: impl AsRef<Path>,
    algorithm: Option<&Algorithm>,
    options: &Options,
) -> Result<Recheck, Error> {
    let (folder, model) = (folder.as_ref(), algorithm.map(|it| &it.model));
    let work = || folder::recheck(folder, model, &options.settings()?, options.stop());
    Ok(Recheck(on_large_stack(work)?))
}

impl Recheck {
    /// Whether every property in the folder is confirmed.
    pub fn is_confirmed(&self) -> bool {
        self.status() == Status::Success
    }

    /// False for a folder in format 1, whose files can only be run as they stand.
    pub fn is_replayed(&self) -> bool {
        self.0.replayed
    }

    /// One for each property that is not confirmed.
    pub fn unconfirmed(&self) -> Vec<Unconfirmed> {
        let open = self.0.results.iter().filter_map(|result| {
            let flaw = result.flaw.clone()?;
            Some(Unconfirmed {
                property: result.property.clone(),
                obligation: flaw.obligation,
                file: flaw.file,
                reason: flaw.reason,
            })
        });
        open.collect()
    }

    /// What the proof warned of when it was found, and what this check leaves out.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// What the command prints with `--format json`.
    pub fn json(&self) -> String {
        self.0.json()
    }

    pub(crate) fn status(&self) -> Status {
        self.0.status()
    }
}

impl fmt::Display for Recheck {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.text())
    }
}
