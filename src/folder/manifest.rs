//! `manifest.json`: what a folder claims, for people and their scripts.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::proof::{HintText, Proof};
use crate::driver::Size;
use crate::report::verdicts::sizes_text;

pub(super) const MANIFEST: &str = "manifest.json";
/// Format 1 has no `proof.json`, no hints, and no files for trivial obligations.
pub(super) const FORMAT: u32 = 2;

const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
pub(super) struct Manifest {
    pub format: u32,
    pub version: String,
    pub algorithm: String,
    pub covers: String,
    pub params: BTreeMap<String, String>,
    pub properties: Vec<String>,
    proved_with: String,
    check: String,
    #[serde(default)]
    pub warnings: Vec<String>,
    #[serde(default)]
    hints: Vec<HintText>,
    pub obligations: Vec<Entry>,
    pub source: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub file: String,
    claim: String,
    pub supports: Vec<String>,
    lemmas: usize,
}

impl Manifest {
    pub fn new(proof: &Proof, source: &str) -> Self {
        let mut obligations = Vec::new();
        for (number, lemma) in proof.lemmas.iter().enumerate() {
            let users = (proof.theorems.iter()).filter(|theorem| theorem.lemmas.contains(&number));
            obligations.extend(lemma.parts().map(|part| Entry {
                file: part.file.clone(),
                claim: part.claim.clone(),
                supports: users.clone().map(|it| it.property.clone()).collect(),
                lemmas: part.counting_lemmas(),
            }));
        }
        let checker = if proof.is_for_yices { "yices" } else { "z3" };
        Self {
            format: FORMAT,
            version: proof.version.clone(),
            algorithm: proof.algorithm.clone(),
            covers: sizes_text([proof.n.map_or(Size::All, Size::Fixed)]),
            params: proof.params.clone(),
            properties: (proof.theorems.iter().map(|it| it.property.clone())).collect(),
            proved_with: proof.proved_with.clone(),
            check: format!("`{checker} FILE` prints unsat for each file"),
            warnings: proof.warnings.clone(),
            hints: proof.hints.clone(),
            obligations,
            source: source.to_owned(),
        }
    }

    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }
}

/// The text of a file in the folder, whatever version control or an editor did to its line ends.
/// The error completes a sentence about the file.
pub(super) fn read(folder: &Path, name: &str) -> Result<String, String> {
    let path = folder.join(name);
    match path.metadata() {
        _ if path.parent() != Some(folder) => Err("is not in the folder".to_owned()),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Err("is missing".to_owned()),
        // Reading a pipe could wait for ever.
        Ok(file) if !file.is_file() => Err("is not a file".to_owned()),
        Ok(file) if file.len() > MAX_FILE_BYTES => Err(format!(
            "is larger than the limit of {} MiB",
            MAX_FILE_BYTES >> 20
        )),
        _ => match std::fs::read_to_string(path) {
            Ok(text) => Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n")),
            Err(error) => Err(format!("cannot be read: {error}")),
        },
    }
}
