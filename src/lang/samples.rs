//! The repository's algorithms, for tests.

use std::path::Path;

use super::{Algorithm, Source, load};

/// Every `.ho` file of the library and of the tests' inputs. The held-out corpus is only measured.
pub(crate) fn samples() -> Vec<Algorithm> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut pending = vec![
        root.join("algorithms"),
        root.join("tests/inputs"),
        root.join("tests/corpus/development"),
    ];
    let mut found = Vec::new();
    while let Some(path) = pending.pop() {
        if let Ok(entries) = path.read_dir() {
            pending.extend(entries.map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "ho") {
            let algorithm = load(Source::read(&path).unwrap());
            found.push(algorithm.unwrap_or_else(|errors| panic!("{errors}")));
        }
    }
    assert!(found.len() > 40);
    found
}
