//! The server as a process: how work is cancelled, how it ends, and what a faulty client gets.

use std::io::{PipeWriter, Write};

use lsp_server::{Message, Notification, Request};
use rustix::process::Signal;
use serde_json::{Value, json};

use super::errors::ONE_THIRD;
use crate::command::running::{Running, assert_all_end};
use crate::support::{Scratch, command, run};

const URI: &str = "untitled:1";

struct Server {
    running: Running,
    input: PipeWriter,
}

impl Server {
    fn start(command: &mut std::process::Command) -> Self {
        let (output, input) = std::io::pipe().unwrap();
        let running = Running::start(command.stdin(output));
        let mut server = Self { running, input };
        server.request("initialize", json!({ "capabilities": {} }));
        server.notify("initialized", json!({}));
        let document = json!({ "uri": URI, "version": 1, "text": ONE_THIRD });
        server.notify("textDocument/didOpen", json!({ "textDocument": document }));
        server
    }

    /// In the midst of a verification whose solver never answers, with that solver's processes.
    fn busy(scratch: &Scratch) -> (Self, Vec<u32>) {
        let solver = scratch.script("z3", "exec sleep 3600");
        let flags = ["lsp", "--stdio", "--timeout", "3600", "--solver", &solver];
        let mut server = Self::start(&mut command(&flags));
        server.save();
        server.running.await_text("verifying", 1);
        let mut solvers = server.running.await_program("sleep");
        solvers.retain(|pid| {
            std::fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|it| it == "sleep\n")
        });
        (server, solvers)
    }

    fn save(&mut self) {
        let document = json!({ "textDocument": { "uri": URI } });
        self.notify("textDocument/didSave", document);
    }

    fn notify(&mut self, method: &str, params: Value) {
        let message = Message::from(Notification::new(method.into(), params));
        message.write(&mut self.input).unwrap();
    }

    fn request(&mut self, method: &str, params: Value) {
        let id = method.to_owned().into();
        let message = Message::from(Request::new(id, method.into(), params));
        message.write(&mut self.input).unwrap();
    }
}

#[test]
fn an_edit_or_closing_the_file_cancels_the_verification() {
    for method in ["textDocument/didChange", "textDocument/didClose"] {
        let scratch = Scratch::new();
        let (mut server, solvers) = Server::busy(&scratch);
        let document = json!({ "uri": URI, "version": 2 });
        let changes = json!([{ "text": format!("{ONE_THIRD}\n") }]);
        server.notify(
            method,
            json!({ "textDocument": document, "contentChanges": changes }),
        );
        assert_all_end(&solvers);
        server.request("shutdown", Value::Null);
        server
            .running
            .await_text(r#""id":"shutdown","result":null"#, 1);
        let said = server.running.said();
        assert!(!said.contains("unknown"), "{said}");
    }
}

#[test]
fn no_solver_outlives_the_server() {
    for (signal, code) in [(Signal::TERM, Some(0)), (Signal::KILL, None)] {
        let scratch = Scratch::new();
        let (mut server, solvers) = Server::busy(&scratch);
        assert_eq!(server.running.end_with(signal), code);
        assert_all_end(&solvers);
    }
    for says_goodbye in [true, false] {
        let scratch = Scratch::new();
        let (mut server, _) = Server::busy(&scratch);
        // The guard among these ends only with the server.
        let processes = server.running.await_program("sleep");
        match says_goodbye {
            true => server.notify("exit", Value::Null),
            false => drop(server.input),
        }
        assert_all_end(&processes);
        assert_eq!(server.running.litter(), [""; 0]);
    }
}

#[test]
fn a_machine_without_z3_is_told_to_run_setup() {
    let (scratch, mut command) = (Scratch::new(), command(&["lsp"]));
    command.env("PATH", scratch.root());
    let mut server = Server::start(command.env("XDG_DATA_HOME", scratch.root()));
    server.save();
    let advice = "cannot find the solver `z3`: run `heardof setup`";
    server.running.await_text(advice, 1);
}

#[test]
fn a_faulty_request_is_refused_and_the_next_is_answered() {
    let mut server = Server::start(&mut command(&["lsp"]));
    let outline = "textDocument/documentSymbol";
    let run = json!({ "command": "heardof.showRun", "arguments": [URI, 7] });
    let requests = [
        ("textDocument/formatting", json!({}), "-32601"),
        (outline, json!({}), "missing field `textDocument`"),
        (
            outline,
            json!({ "textDocument": { "uri": "b" } }),
            "b is not open",
        ),
        (
            "workspace/executeCommand",
            run,
            "save it to verify it again",
        ),
        (
            outline,
            json!({ "textDocument": { "uri": URI } }),
            "exchange",
        ),
        ("shutdown", Value::Null, r#""result":null"#),
        (outline, json!({ "textDocument": { "uri": URI } }), "-32600"),
    ];
    for (method, params, answer) in requests {
        server.request(method, params);
        server.running.await_text(answer, 1);
    }
}

#[test]
fn a_person_who_types_at_it_is_told_what_it_is_for() {
    let (output, mut input) = std::io::pipe().unwrap();
    input.write_all(b"help\n").unwrap();
    let ran = run(command(&["lsp"]).stdin(output));
    ran.exits(2).says("is for an editor to start");
}
