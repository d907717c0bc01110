//! What all end-to-end tests share: running the binary, reading its JSON, and scratch files.

use std::fmt::Display;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// A time-out that only a hang reaches, however slow or busy the machine is.
pub const PATIENT: &str = "--timeout=240";

/// The binary, in the root of the repository, unaffected by the user's choice of solver.
pub fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_heardof"));
    command.args(args).current_dir(env!("CARGO_MANIFEST_DIR"));
    for variable in ["HEARDOF_SOLVER", "CLICOLOR_FORCE"] {
        command.env_remove(variable);
    }
    command
}

pub fn heardof(args: &[&str]) -> Ran {
    run(&mut command(args))
}

/// Runs a command to its end. A panic or a signal fails the test.
#[track_caller]
pub fn run(command: &mut Command) -> Ran {
    let output = (command.output()).unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let ran = Ran {
        command: format!("{command:?}"),
        code: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    };
    assert!(ran.code >= 0 && !ran.stderr.contains("panicked"), "{ran}");
    ran
}

pub struct Ran {
    command: String,
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Display for Ran {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        writeln!(f, "{}\nexited {}", self.command, self.code)?;
        write!(f, "-- stdout\n{}-- stderr\n{}", self.stdout, self.stderr)
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self}");
        self
    }

    /// Asserts that standard output or standard error contains `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(said, "expected {text:?} from {self}");
        self
    }
}

/// `heardof verify TARGET FLAGS --format json`.
#[track_caller]
pub fn verify(target: &str, flags: &[&str]) -> Report {
    let args = [&["verify", target, "--format", "json"], flags].concat();
    Report::of(heardof(&args))
}

/// The same for an algorithm given as text.
#[track_caller]
pub fn verify_text(text: &str, flags: &[&str]) -> Report {
    verify(&Scratch::new().write("algorithm.ho", text), flags)
}

/// Asserts that `verify` refutes the property, and that `replay` confirms the run that it saves.
#[track_caller]
pub fn refutes(target: &str, n: &str, property: &str, flags: &[&str]) -> Report {
    let scratch = Scratch::new();
    let trace = scratch.path("run.itf.json");
    let asked = [
        "-n",
        n,
        "--property",
        property,
        "--trace-out",
        &trace,
        PATIENT,
    ];
    let report = verify(target, &[&asked, flags].concat());
    report.expect(n, property, "violated").exits(1);
    let replayed = heardof(&["replay", target, &trace]).exits(1);
    replayed.says("follows the trace to its end").says(property);
    report
}

/// In its methods, `n` is a number or `"all"`.
pub struct Report {
    pub ran: Ran,
    pub json: Value,
}

impl Report {
    #[track_caller]
    pub fn of(ran: Ran) -> Self {
        let json = serde_json::from_str(&ran.stdout);
        let json = json.unwrap_or_else(|_| panic!("expected JSON from {ran}"));
        Self { ran, json }
    }

    pub fn results(&self) -> &[Value] {
        self.json["results"].as_array().unwrap()
    }

    #[track_caller]
    pub fn result(&self, n: impl Display, property: &str) -> &Value {
        let found = self.results().iter().find(|result| {
            result["n"].to_string().trim_matches('"') == n.to_string()
                && result["property"] == property
        });
        found.unwrap_or_else(|| panic!("no result for {property} at n = {n} from {}", self.ran))
    }

    #[track_caller]
    pub fn verdict(&self, n: impl Display, property: &str) -> &str {
        self.result(n, property)["verdict"].as_str().unwrap()
    }

    #[track_caller]
    pub fn reason(&self, n: impl Display, property: &str) -> &str {
        self.result(n, property)["reason"].as_str().unwrap_or("")
    }

    #[track_caller]
    pub fn expect(&self, n: impl Display, property: &str, verdict: &str) -> &Self {
        assert_eq!(self.verdict(n, property), verdict, "{}", self.ran);
        self
    }

    /// Asserts that there are results, and that each has this verdict.
    #[track_caller]
    pub fn expect_all(&self, verdict: &str) -> &Self {
        let all = (self.results().iter()).all(|result| result["verdict"] == verdict);
        let some = !self.results().is_empty();
        assert!(all && some, "expected only {verdict} from {}", self.ran);
        self
    }

    pub fn warnings(&self) -> Vec<&str> {
        let warnings = self.json["warnings"].as_array().unwrap().iter();
        warnings.map(|it| it.as_str().unwrap()).collect()
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.ran.code, code, "{}", self.ran);
        self
    }
}

/// A temporary folder, removed when dropped.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> String {
        self.root().join(name).to_str().unwrap().to_owned()
    }

    /// Writes a file, and the folders above it, and returns its path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        std::fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Writes an executable `sh` script and returns its path.
    pub fn script(&self, name: &str, body: &str) -> String {
        let text = self.write(&format!("{name}.text"), format!("#!/bin/sh\n{body}\n"));
        // Copied by another process: a file that this one has had open for writing may still be
        // open in another test's forked child, and then cannot be executed.
        let path = self.path(name);
        run(Command::new("install").args(["-m", "755", &text, &path])).exits(0);
        path
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        read(&self.path(name))
    }
}

/// A file's text; a relative path starts at the root of the repository.
#[track_caller]
pub fn read(path: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// `text` with the first `from` replaced, which must be there: a twin must differ.
#[track_caller]
pub fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "no {from:?} in:\n{text}");
    text.replacen(from, to, 1)
}
