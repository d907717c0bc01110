//! Writing a proof to a folder, and nothing over what is somebody else's.

use std::path::{Path, PathBuf};

use super::manifest::{MANIFEST, Manifest, read};
use super::proof::{PROOF, Proof, SOURCE};
use crate::driver::{Portable, Product};
use crate::job::{Failure, Job, files};
use crate::kernel::{Kernel, Rejection};
use crate::logic::Dialect;
use crate::smt::{SolverProgram, Stop};

pub(crate) struct Destination<'a> {
    job: &'a Job,
    path: PathBuf,
    dialect: Dialect,
    /// Of an earlier export to the same place.
    earlier: Option<Manifest>,
}

impl<'a> Destination<'a> {
    /// Refuses a place that cannot take the proof, before the work of finding it.
    pub fn check(
        path: Option<&Path>,
        job: &'a Job,
        dialect: Dialect,
        inputs: &[PathBuf],
    ) -> Result<Self, Failure> {
        let language = match dialect {
            Dialect::SmtLib => "smtlib",
            Dialect::Yices => "yices",
        };
        let named = || format!("{}-{language}", job.algorithm.name).into();
        let path = path.map_or_else(named, Path::to_owned);
        if path == Path::new("-") || path.exists() && !path.is_dir() {
            return Err(Failure::usage(format!(
                "a proof is a folder of files, and {} is not a folder",
                path.display()
            )));
        }
        if path.is_dir() {
            files::check_writable(&path.join(SOURCE), inputs)?;
        }
        let parsed = |text: String| serde_json::from_str(&text).ok();
        let earlier = read(&path, MANIFEST).ok().and_then(parsed);
        if earlier.is_none() && path.join(MANIFEST).exists() {
            return Err(Failure::usage(format!(
                "{} is not the manifest of a proof; choose another folder with `-o`",
                path.join(MANIFEST).display()
            )));
        }
        Ok(Self {
            job,
            path,
            dialect,
            earlier,
        })
    }

    /// The manifest comes last, so it never lists a file that is missing. Returns a line that
    /// says what was written.
    pub fn write(
        &self,
        found: &Product<Portable>,
        solver: &SolverProgram,
        stop: &Stop,
    ) -> Result<String, Failure> {
        let proof = Proof::new(self.job, found, self.dialect, solver);
        let mut texts = self.obligations(&proof, stop).map_err(|cause| {
            Failure::fault(format!("the proof cannot be written down: {cause}"))
        })?;
        let (count, source) = (texts.len(), self.job.algorithm.source.text());
        texts.extend([(SOURCE, source.to_owned()), (PROOF, proof.text())]);
        for (name, text) in &texts {
            let is_ours = |old: &str| old == text || self.is_earlier(name, old);
            files::check_replaceable(&self.path.join(name), "-o", is_ours)?;
        }
        files::create_folder(&self.path)?;
        texts.push((MANIFEST, Manifest::new(&proof, source).text()));
        for (name, text) in &texts {
            files::write_file(&self.path.join(name), text)?;
        }
        // An obligation left from an earlier proof would pass for part of this one.
        for entry in self.path.read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if self.was_listed(&name) && texts.iter().all(|(kept, _)| *kept != name) {
                let _ = std::fs::remove_file(entry.path());
            }
        }
        Ok(format!(
            "wrote {count} obligations and {MANIFEST} to {}; `heardof recheck` checks the folder, \
             and `{} FILE` must say unsat for each\n",
            self.path.display(),
            if proof.is_for_yices { "yices" } else { "z3" }
        ))
    }

    /// From the proof as it is stored, so that a recheck derives the very same texts.
    fn obligations<'p>(
        &self,
        proof: &'p Proof,
        stop: &Stop,
    ) -> Result<Vec<(&'p str, String)>, String> {
        let Job {
            algorithm, request, ..
        } = self.job;
        let (kernel, mut texts) = (Kernel::new(algorithm, &request.params, proof.n), Vec::new());
        for lemma in &proof.lemmas {
            let (sequent, derivation) = proof.unpack(lemma, algorithm)?;
            let scripts = kernel
                .query(&sequent)
                .and_then(|it| it.scripts(&derivation, stop));
            let parts = lemma
                .parts()
                .zip(scripts.map_err(|it: Rejection| it.to_string())?);
            texts.extend(parts.map(|(part, script)| (&*part.file, proof.file_text(part, &script))));
        }
        Ok(texts)
    }

    fn is_earlier(&self, name: &str, old: &str) -> bool {
        match name {
            SOURCE => (self.earlier.as_ref()).is_some_and(|it| it.format > 1 && it.source == old),
            PROOF => serde_json::from_str::<Proof>(old).is_ok(),
            _ => self.was_listed(name),
        }
    }

    fn was_listed(&self, name: &str) -> bool {
        let mut listed = self.earlier.iter().flat_map(|it| &it.obligations);
        listed.any(|entry| entry.file == name)
    }
}
