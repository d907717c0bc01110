//! The reports of a sweep in their folder, where the user's own files may lie too.

use std::path::{Path, PathBuf};

use super::task::digest;
use crate::job::{Failure, files};
use crate::report::sweep::{FORMAT, FORMS, Sweep};

pub(crate) struct Reports<'a> {
    pub folder: &'a Path,
    /// What the names of the files start with.
    pub name: &'a str,
}

impl Reports<'_> {
    fn path(&self, ending: &str) -> PathBuf {
        self.folder.join(format!("{}.{ending}", self.name))
    }

    /// Refuses if a file in the way is not an earlier report. The earlier JSON has a digest of
    /// each, which tells an edited one too; where there is no digest, the file's form decides.
    pub fn check(&self) -> Result<(), Failure> {
        let mut earlier = None;
        files::check_replaceable(&self.path("json"), "--out", |text| {
            earlier = serde_json::from_str::<Sweep>(text).ok();
            earlier.as_ref().is_some_and(|sweep| sweep.format <= FORMAT)
        })?;
        let digests = earlier.map(|sweep| sweep.reports).unwrap_or_default();
        FORMS.iter().try_for_each(|form| {
            files::check_replaceable(&self.path(form.ending), "--out", |text| {
                match digests.get(form.ending) {
                    Some(written) => *written == digest(text),
                    None => form.resembles(text),
                }
            })
        })
    }

    /// The JSON is written without digests first, so that a crash leaves none that is stale.
    pub fn write(&self, sweep: &mut Sweep) -> Result<Vec<PathBuf>, Failure> {
        self.check()?;
        let save = |sweep: &Sweep| {
            files::write_file(&self.path("json"), sweep.to_json().map_err(Failure::fault)?)
        };
        save(sweep)?;
        let mut written = vec![self.path("json")];
        for form in &FORMS {
            if let Some(text) = (form.render)(sweep).map_err(Failure::fault)? {
                files::write_file(&self.path(form.ending), &text)?;
                sweep.reports.insert(form.ending.to_owned(), digest(&text));
                written.push(self.path(form.ending));
            }
        }
        save(sweep).map(|()| written)
    }
}
