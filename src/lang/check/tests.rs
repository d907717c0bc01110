use std::path::Path;

use super::*;

#[test]
fn every_sample_file_loads() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for folder in [
        "algorithms",
        "algorithms/broken",
        "algorithms/grids",
        "tests/inputs",
    ] {
        for entry in std::fs::read_dir(root.join(folder)).into_iter().flatten() {
            let path = entry.unwrap().path();
            if path.extension().is_some_and(|extension| extension == "ho") {
                let algorithm = load(Source::read(&path).unwrap());
                let algorithm = algorithm.unwrap_or_else(|errors| panic!("{errors}"));
                assert!(!algorithm.rounds.is_empty());
            }
        }
    }
}
