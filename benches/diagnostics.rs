//! The time from an edit to its diagnostics, beside that of `heardof check` on the same text:
//! `cargo bench --bench diagnostics`.

use std::io::BufReader;
use std::process::{Child, ChildStdout, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

const HEARDOF: &str = env!("CARGO_BIN_EXE_heardof");
const URI: &str = "file:///long.ho";
const LINES: usize = 500;
const TRIALS: usize = 201;

/// LastVoting's first round, with a variable and a property, over and over.
fn long_file() -> String {
    let head = "algorithm Long\n\ncoordinator any\n\nvar x: value := input\nvar ts: int := 0\n\n";
    let part = |i| {
        format!(
            "# Part {i}.
var vote{i}: value? := none
round collect{i} {{
  send (x, ts) to coord
  if self = coord ∧ count(inbox) > n/2 {{
    if some m in inbox where m.ts = max(k.ts for k in inbox) {{
      vote{i} := m.x
      if count(k in inbox where k.x = m.x) ≥ 2n/3 {{ decide m.x }}
    }}
  }}
}}
property old{i}: ∀ p, q ∈ Π: p.vote{i} = q.vote{i} or p.ts < phase

"
        )
    };
    let mut text = head.to_owned();
    for i in (1..).take((LINES - head.lines().count()).div_ceil(part(0).lines().count())) {
        text += &part(i);
    }
    text
}

struct Server {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Server {
    fn start() -> Self {
        let mut command = Command::new(HEARDOF);
        command.arg("lsp").stdin(Stdio::piped());
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        let mut server = Self { process, output };
        let hello = json!({ "capabilities": {} });
        server.send(Request::new(0.into(), "initialize".into(), hello));
        Message::read(&mut server.output).unwrap();
        server.send(Notification::new("initialized".into(), json!({})));
        let empty = json!({ "textDocument": { "uri": URI, "version": 0, "text": "" } });
        server.diagnose("textDocument/didOpen", empty);
        server
    }

    fn send(&mut self, message: impl Into<Message>) {
        let input = self.process.stdin.as_mut().unwrap();
        message.into().write(input).unwrap();
    }

    /// Returns the number of diagnostics that follow.
    fn diagnose(&mut self, method: &str, params: Value) -> usize {
        self.send(Notification::new(method.into(), params));
        match Message::read(&mut self.output).unwrap() {
            Some(Message::Notification(it)) => it.params["diagnostics"].as_array().unwrap().len(),
            other => panic!("expected diagnostics, not {other:?}"),
        }
    }
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}

fn main() -> ExitCode {
    let clean = long_file();
    let broken =
        (clean.replace("vote9 := m.x", "vote9 = m.x")).replace("vote30 := m.x", "vote30 :=");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("long.ho");
    let (mut server, mut version, mut exit) = (Server::start(), 0, ExitCode::SUCCESS);
    println!("{} lines, medians of {TRIALS}", clean.lines().count());
    for (name, text, errors) in [("no error", &clean, 0), ("two errors", &broken, 2)] {
        let (mut edits, mut checks) = (Vec::new(), Vec::new());
        // The two take turns, so that any load on the machine weighs on both.
        for _ in 0..TRIALS {
            version += 1;
            let text = format!("{text}# Edit {version}.\n");
            std::fs::write(&path, &text).unwrap();
            let change = json!({
                "textDocument": { "uri": URI, "version": version },
                "contentChanges": [{ "text": text }],
            });
            let start = Instant::now();
            let found = server.diagnose("textDocument/didChange", change);
            edits.push(start.elapsed());
            let start = Instant::now();
            let checked = Command::new(HEARDOF).arg("check").arg(&path).output();
            checks.push(start.elapsed());
            assert_eq!(found, errors);
            assert_eq!(checked.unwrap().status.success(), errors == 0);
        }
        let (edit, check) = (median(edits), median(checks));
        let ratio = edit / check;
        println!(
            "{name}: diagnostics {edit:.2} ms, `heardof check` {check:.2} ms, ratio {ratio:.2}"
        );
        if ratio > 1.0 {
            exit = ExitCode::FAILURE;
        }
    }
    // This closes its input, which ends it.
    server.process.wait().unwrap();
    exit
}
