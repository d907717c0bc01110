//! The reports of a sweep in their folder, where the user's own files may lie too.

use std::path::{Path, PathBuf};

use super::config::Plan;
use crate::job::{Failure, files};
use crate::report::sweep::{self, Sweep};

pub(crate) struct Reports<'a> {
    pub plan: &'a Plan,
    pub folder: &'a Path,
}

impl Reports<'_> {
    fn path(&self, ending: &str) -> PathBuf {
        self.folder.join(format!("{}.{ending}", self.plan.name))
    }

    pub fn write(&self, sweep: &Sweep) -> Result<Vec<PathBuf>, Failure> {
        let mut written = Vec::new();
        for (ending, text) in sweep::files(sweep).map_err(Failure::fault)? {
            files::write_file(&self.path(ending), text)?;
            written.push(self.path(ending));
        }
        Ok(written)
    }
}
