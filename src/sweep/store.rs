//! Saved cells: a file each, so that shards can share a folder and a crash loses one run at most.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::task::Task;
use crate::job::Failure;
use crate::job::files;
use crate::report::sweep::{Cell, FORMAT};

pub(super) struct Store(PathBuf);

#[derive(Serialize, Deserialize)]
struct Saved<T> {
    format: u32,
    cell: T,
}

#[derive(Deserialize)]
struct Versioned {
    format: u32,
}

impl Store {
    pub fn under(out: &Path, sweep: &str) -> Self {
        Self(out.join(format!("{sweep}.cells")))
    }

    pub fn create(&self) -> Result<(), Failure> {
        files::create_folder(&self.0)?;
        files::check_writable(&self.path("cell"), &[])
    }

    pub fn load(&self, task: &Task, warn: &mut dyn FnMut(String)) -> Result<Option<Cell>, Failure> {
        let path = self.path(&task.digest());
        let Ok(bytes) = fs::read(&path) else {
            return Ok(None);
        };
        if let Ok(Versioned { format }) = serde_json::from_slice(&bytes)
            && format > FORMAT
        {
            return Err(Failure::usage(format!(
                "{} has format {format}, from a later heardof; upgrade, or choose another --out",
                path.display()
            )));
        }
        let saved = serde_json::from_slice::<Saved<Cell>>(&bytes).inspect_err(|error| {
            warn(format!("ignoring the damaged {}: {error}", path.display()));
        });
        let cell = saved.ok().map(|saved| saved.cell);
        Ok(cell
            .filter(|cell| cell.place == task.place)
            .map(|mut cell| {
                // The first release saved the seed only as part of the digest.
                cell.result.seed = task.seed.unwrap_or_default();
                cell
            }))
    }

    pub fn save(&self, cell: &Cell) -> Result<(), Failure> {
        let saved = Saved {
            format: FORMAT,
            cell,
        };
        let json = serde_json::to_string(&saved).map_err(Failure::fault)?;
        files::write_file(&self.path(&cell.digest), json + "\n")
    }

    fn path(&self, digest: &str) -> PathBuf {
        self.0.join(format!("{digest}.json"))
    }
}
