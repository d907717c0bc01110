//! `heardof table`.

mod config;
mod reports;
mod resuming;

use serde_json::Value;

use crate::support::{Ran, Scratch, heardof};

/// Safe exactly when `k <= limit`, and quick to settle either way.
const THRESHOLD: &str = "algorithm Threshold
param k, limit
var x: int := k
round r { }
property low: forall p in procs: p.x <= limit
";

/// A folder with `threshold.ho` and `sweep.toml`.
struct Sweep(Scratch);

impl Sweep {
    fn new(config: &str) -> Self {
        let scratch = Scratch::new();
        scratch.write("threshold.ho", THRESHOLD);
        scratch.write("sweep.toml", config);
        Self(scratch)
    }

    /// Four cells in two series.
    fn small() -> Self {
        Self::new(
            "algorithms = 'threshold.ho'\nn = '2..3'\nproperties = 'low'\nrepeats = 1\n\
             params = { k = [1, 2], limit = 1 }\n",
        )
    }

    fn run(&self, flags: &[&str]) -> Ran {
        self.run_into("out", flags)
    }

    fn run_into(&self, out: &str, flags: &[&str]) -> Ran {
        let (config, out) = (self.0.path("sweep.toml"), self.0.path(out));
        heardof(&[&["table", &config, "--out", &out], flags].concat())
    }

    fn report(&self, ending: &str) -> String {
        self.0.read(&format!("out/sweep.{ending}"))
    }

    fn cells(&self) -> Vec<Value> {
        cells(&self.report("json"))
    }

    fn verdicts(&self) -> String {
        let cells = self.cells();
        let verdicts = cells.iter().map(|cell| cell["verdict"].as_str().unwrap());
        verdicts.collect::<Vec<_>>().join(" ")
    }

    fn saved(&self) -> Vec<std::path::PathBuf> {
        let files = self.0.root().join("out/sweep.cells").read_dir();
        let files = files.into_iter().flatten().map(|file| file.unwrap().path());
        files
            .filter(|path| path.extension().is_some_and(|end| end == "json"))
            .collect()
    }
}

fn cells(json: &str) -> Vec<Value> {
    let sweep: Value = serde_json::from_str(json).unwrap();
    assert_eq!(sweep["format"], 1);
    sweep["cells"].as_array().unwrap().clone()
}
