//! All that decides one cell's result, apart from the machine and the programs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::report::sweep::{Cell, Measured, Origin, Place};

/// The `property` of a cell that checks the file's default properties together.
pub(super) const DEFAULT_PROPERTIES: &str = "(default)";

/// The `solver` of the cells of SPIN.
pub(super) const SPIN: &str = "spin";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Task {
    pub place: Place,
    /// The algorithm as it was when the sweep began.
    #[serde(skip)]
    pub text: Arc<str>,
    pub timeout: f64,
    pub repeats: usize,
    pub phases: Option<usize>,
    pub values: Option<usize>,
    pub seed: Option<u32>,
}

impl Task {
    pub fn to_json(&self) -> String {
        serde_json::to_string(&(self, &*self.text)).expect("a task has only strings as keys")
    }

    pub fn from_json(json: &[u8]) -> serde_json::Result<Self> {
        let (task, text): (Self, String) = serde_json::from_slice(json)?;
        let text = text.into();
        Ok(Self { text, ..task })
    }

    pub fn digest(&self) -> String {
        digest(&self.to_json())
    }

    pub fn cell(&self, result: Measured, origin: Origin) -> Cell {
        Cell {
            place: self.place.clone(),
            result,
            origin,
            digest: self.digest(),
        }
    }
}

pub(super) fn digest(text: &str) -> String {
    let digest = Sha256::digest(text);
    digest[..12]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
