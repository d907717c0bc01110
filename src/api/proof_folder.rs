//! The folder of an exported proof: one file for each obligation, and a manifest.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::driver::{self, Product, ProofFile, Remark, Size};
use crate::job::{Failure, Job, files};
use crate::lang::Property;
use crate::logic::Dialect;
use crate::report::verdicts::{set_params, sizes_text};
use crate::smt::SolverProgram;

const MANIFEST: &str = "manifest.json";
const FORMAT: u32 = 1;

#[derive(Serialize)]
struct Manifest<'a> {
    format: u32,
    version: &'a str,
    algorithm: &'a str,
    covers: String,
    params: BTreeMap<&'a str, String>,
    properties: Vec<String>,
    proved_with: String,
    check: String,
    warnings: Vec<&'a str>,
    obligations: &'a [Obligation],
    source: &'a str,
}

#[derive(Serialize, Deserialize)]
struct Obligation {
    file: String,
    claim: String,
    supports: Vec<String>,
    lemmas: usize,
}

#[derive(Deserialize)]
struct EarlierManifest {
    obligations: Vec<Obligation>,
}

pub(super) struct ProofFolder<'a> {
    job: &'a Job,
    path: PathBuf,
    extension: &'static str,
    checker: &'static str,
    /// The files of an earlier export to the same place.
    earlier: Vec<String>,
}

impl<'a> ProofFolder<'a> {
    /// Refuses a place that cannot take the proof, before the work of finding it.
    pub fn check(path: Option<&Path>, job: &'a Job, dialect: Dialect) -> Result<Self, Failure> {
        let (language, extension, checker) = match dialect {
            Dialect::SmtLib => ("smtlib", "smt2", "z3"),
            Dialect::Yices => ("yices", "ys", "yices"),
        };
        let path = path.map_or_else(
            || format!("{}-{language}", job.algorithm.name).into(),
            Path::to_owned,
        );
        if path == Path::new("-") || path.exists() && !path.is_dir() {
            let message = format!(
                "a proof is a folder of files, and {} is not a folder",
                path.display()
            );
            return Err(Failure::usage(message));
        }
        let manifest = path.join(MANIFEST);
        let mut earlier = Vec::new();
        if let Ok(text) = std::fs::read(&manifest) {
            let found: EarlierManifest = serde_json::from_slice(&text).map_err(|_| {
                let manifest = manifest.display();
                Failure::usage(format!(
                    "{manifest} is not the manifest of a proof; choose another folder with `-o`"
                ))
            })?;
            earlier.extend(
                found
                    .obligations
                    .into_iter()
                    .map(|obligation| obligation.file),
            );
        }
        Ok(Self {
            job,
            path,
            extension,
            checker,
            earlier,
        })
    }

    /// The manifest comes last, so it never lists a file that is missing. Returns a line that
    /// says what was written.
    pub fn write(
        &self,
        proof: &Product<Vec<ProofFile>>,
        solver: &SolverProgram,
    ) -> Result<String, Failure> {
        let Product {
            result: files,
            warnings,
        } = proof;
        for proof in files {
            let file = format!("{}.{}", proof.name, self.extension);
            files::check_replaceable(&self.path.join(&file), "-o", |old| {
                self.earlier.contains(&file) || old == proof.text
            })?;
        }
        files::create_folder(&self.path)?;
        let mut obligations = Vec::new();
        for proof in files {
            let file = format!("{}.{}", proof.name, self.extension);
            files::write_file(&self.path.join(&file), &proof.text)?;
            obligations.push(Obligation {
                file,
                claim: proof.claim.clone(),
                supports: self.names(&proof.supports),
                lemmas: proof.lemmas,
            });
        }
        files::write_file(
            &self.path.join(MANIFEST),
            self.manifest(&obligations, warnings, solver)?,
        )?;
        self.remove_stale(&obligations);
        let (count, path) = (files.len(), self.path.display());
        Ok(format!(
            "wrote {count} obligations and {MANIFEST} to {path}; `{} FILE` must say unsat for each\n",
            self.checker
        ))
    }

    fn names(&self, properties: &[Property]) -> Vec<String> {
        let name = |&property| self.job.algorithm.property_name(property).to_owned();
        properties.iter().map(name).collect()
    }

    fn manifest(
        &self,
        obligations: &[Obligation],
        warnings: &[Remark],
        solver: &SolverProgram,
    ) -> Result<String, Failure> {
        let Job {
            algorithm, request, ..
        } = self.job;
        let (sizes, _) = driver::admitted_sizes(algorithm, request)
            .map_err(|refusal| self.job.refused(refusal))?;
        let params = set_params(algorithm, request);
        let manifest = Manifest {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION"),
            algorithm: &algorithm.name,
            // Several n are covered by one proof for all.
            covers: sizes_text([sizes.into_iter().exactly_one().unwrap_or(Size::All)]),
            params: params
                .map(|(name, value)| (name, value.to_string()))
                .collect(),
            properties: self.names(&request.properties),
            proved_with: format!("{} {}", solver.kind().name(), solver.version()),
            check: format!("`{} FILE` prints unsat for each file", self.checker),
            warnings: warnings.iter().map(|warning| &*warning.message).collect(),
            obligations,
            source: algorithm.source.text(),
        };
        Ok(serde_json::to_string_pretty(&manifest).map_err(Failure::fault)? + "\n")
    }

    /// An obligation left from an earlier proof would pass for part of this one.
    fn remove_stale(&self, current: &[Obligation]) {
        for entry in self.path.read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if self.earlier.contains(&name) && current.iter().all(|kept| kept.file != name) {
                let _ = std::fs::remove_file(entry.path());
            }
        }
    }
}
