//! The loop over the editor's messages and the results of background work.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread::{self, Scope};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, select_biased, unbounded};
use lsp_server::{Connection, ErrorCode, Message, Notification, ProtocolError, Request, Response};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::client::Client;
use super::document::Document;
use super::protocol::{Invocation, Level, Params};
use super::session::{Outcome, Session, Task};
use super::{actions, navigation, outline};
use crate::api::Options;
use crate::job::Failure;
use crate::smt::Stop;

enum Event {
    Message(Message),
    Finished(Arc<Document>, Task, Outcome),
    InputEnded,
    Interrupted,
}

type Reply = Result<Value, (ErrorCode, String)>;

/// Serves one editor on standard input and output, until it leaves or `stop` fires. All work in
/// the background has ended when this returns.
pub(crate) fn serve(options: &Options, stop: &Stop) -> Result<(), Failure> {
    let (connection, streams) = Connection::stdio();
    let broken = |error: &dyn std::error::Error| {
        Failure::usage(format!(
            "`heardof lsp` is for an editor to start, and speaks the Language Server Protocol: {error}"
        ))
    };
    match greet(&connection, stop) {
        Ok(capabilities) => {
            let Connection { sender, receiver } = &connection;
            let client = Client::new(sender.clone(), capabilities);
            thread::scope(|scope| Server::new(client, options, scope).run(receiver, stop));
        }
        Err(error) if error.channel_is_disconnected() || stop.reason().is_some() => {}
        Err(error) => return Err(broken(&error)),
    }
    drop(connection);
    match stop.reason() {
        // The reader still waits for input.
        Some(_) => Ok(()),
        None => streams.join().map_err(|error| broken(&error)),
    }
}

/// Returns what the editor can do.
fn greet(connection: &Connection, stop: &Stop) -> Result<Value, ProtocolError> {
    let is_running = || stop.reason().is_none();
    let (id, params) = connection.initialize_start_while(is_running)?;
    let greeting = json!({
        "serverInfo": { "name": "heardof", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "textDocumentSync": { "openClose": true, "change": 1, "save": true },
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "renameProvider": true,
            "completionProvider": { "triggerCharacters": ["."] },
            "documentSymbolProvider": true,
            "codeActionProvider": { "codeActionKinds": ["quickfix", "source"] },
            "codeLensProvider": { "resolveProvider": false },
            "executeCommandProvider": { "commands": actions::COMMANDS },
        },
    });
    connection.initialize_finish_while(id, greeting, is_running)?;
    Ok(params["capabilities"].clone())
}

struct Server<'scope, 'env> {
    client: Client,
    options: &'env Options,
    sessions: BTreeMap<String, Session>,
    workers: &'scope Scope<'scope, 'env>,
    events: (Sender<Event>, Receiver<Event>),
    is_shut_down: bool,
}

impl<'scope, 'env> Server<'scope, 'env> {
    fn new(client: Client, options: &'env Options, workers: &'scope Scope<'scope, 'env>) -> Self {
        Self {
            client,
            options,
            sessions: BTreeMap::new(),
            workers,
            events: unbounded(),
            is_shut_down: false,
        }
    }

    fn run(mut self, messages: &Receiver<Message>, stop: &Stop) {
        let (stop, (sender, events)) = (stop.clone(), self.events.clone());
        thread::spawn(move || {
            stop.wait(Duration::MAX);
            let _ = sender.send(Event::Interrupted);
        });
        loop {
            // Nothing is checked or published while a newer text may be waiting.
            let waiting = messages.try_recv().map(Event::Message);
            let event = waiting.unwrap_or_else(|_| {
                self.publish();
                select_biased! {
                    recv(messages) -> message => message.map_or(Event::InputEnded, Event::Message),
                    recv(events) -> event => event.unwrap_or(Event::Interrupted),
                }
            });
            match event {
                Event::Message(Message::Request(Request { id, method, params })) => {
                    let reply = self.answer(&method, params);
                    self.client.send(match reply {
                        Ok(result) => Response::new_ok(id, result),
                        Err((code, message)) => Response::new_err(id, code as i32, message),
                    });
                }
                Event::Message(Message::Notification(notification)) => self.heed(notification),
                Event::Message(Message::Response(_)) => {}
                Event::Finished(document, task, outcome) => {
                    let session = self.sessions.get_mut(&document.uri);
                    if let Some(session) = session.filter(|it| Arc::ptr_eq(&it.document, &document))
                    {
                        session.finish(task, outcome, &self.client);
                        self.client.refresh_lenses();
                    }
                }
                // The input also ends after `exit`.
                Event::InputEnded | Event::Interrupted => return,
            }
        }
    }

    fn publish(&mut self) {
        for session in self.sessions.values_mut() {
            if std::mem::take(&mut session.has_news) {
                let diagnostics = session.diagnostics();
                (self.client).notify("textDocument/publishDiagnostics", diagnostics);
            }
        }
    }

    fn heed(&mut self, Notification { method, params }: Notification) {
        let Some(change) = method.strip_prefix("textDocument/did") else {
            return;
        };
        let mut params: Params = match read(params) {
            Ok(params) => params,
            Err((_, cause)) => {
                return self
                    .client
                    .tell(Level::Error, &format!("{method}: {cause}"));
            }
        };
        let (uri, version) = (params.text_document.uri, params.text_document.version);
        let text = match (change, params.content_changes.pop()) {
            ("Open", _) => params.text_document.text,
            ("Change", Some(last)) => last.text,
            ("Save", _) => return self.start(&uri, Task::Verify),
            ("Close", _) => {
                self.sessions.remove(&uri);
                let nothing = json!({ "uri": uri, "diagnostics": [] });
                return (self.client).notify("textDocument/publishDiagnostics", nothing);
            }
            _ => return,
        };
        let session = Session::new(Document::new(uri.clone(), version, &text));
        self.sessions.insert(uri, session);
    }

    fn start(&mut self, uri: &str, task: Task) {
        let Some(session) = self.sessions.get_mut(uri).filter(|it| it.can_start(task)) else {
            return;
        };
        let work = session.start(task, self.options);
        let (document, events) = (Arc::clone(&session.document), self.events.0.clone());
        self.workers.spawn(move || {
            let _ = events.send(Event::Finished(document, task, work()));
        });
        self.client.refresh_lenses();
    }

    fn answer(&mut self, method: &str, params: Value) -> Reply {
        let query: fn(&Session, &Params) -> Result<Value, String> = match method {
            _ if self.is_shut_down => {
                return Err((ErrorCode::InvalidRequest, "the server is shut down".into()));
            }
            "shutdown" => {
                self.is_shut_down = true;
                self.sessions.clear();
                return Ok(Value::Null);
            }
            "workspace/executeCommand" => return self.execute(&read(params)?),
            "textDocument/hover" => |it, at| Ok(navigation::hover(&it.document, at)),
            "textDocument/definition" => |it, at| Ok(navigation::definition(&it.document, at)),
            "textDocument/references" => |it, at| Ok(navigation::references(&it.document, at)),
            "textDocument/rename" => |it, at| navigation::rename(&it.document, at),
            "textDocument/completion" => |it, at| Ok(navigation::completion(&it.document, at)),
            "textDocument/documentSymbol" => |it, _| Ok(outline::outline(&it.document)),
            "textDocument/codeLens" => |it, _| Ok(actions::lenses(it)),
            "textDocument/codeAction" => {
                |it, at| Ok(actions::actions(it, at.range, at.context.only.as_deref()))
            }
            _ => return Err((ErrorCode::MethodNotFound, format!("no method `{method}`"))),
        };
        let params: Params = read(params)?;
        let answer = query(self.session(&params.text_document.uri)?, &params);
        answer.map_err(|refusal| (ErrorCode::RequestFailed, refusal))
    }

    fn execute(&mut self, Invocation { command, arguments }: &Invocation) -> Reply {
        let (uri, mark) = arguments;
        let session = self.session(uri)?;
        let failed = |failure: Failure| (ErrorCode::RequestFailed, failure.to_string());
        match command.as_str() {
            actions::VERIFY => self.start(uri, Task::Verify),
            actions::INSERT_PROOF => self.start(uri, Task::Infer),
            actions::SHOW_RUN => session.show_run(*mark, &self.client).map_err(failed)?,
            actions::DRAW_RUNS => session.draw_runs(&self.client).map_err(failed)?,
            _ => return Err((ErrorCode::InvalidParams, format!("no command `{command}`"))),
        }
        Ok(Value::Null)
    }

    fn session(&self, uri: &str) -> Result<&Session, (ErrorCode, String)> {
        let session = self.sessions.get(uri);
        session.ok_or_else(|| (ErrorCode::InvalidParams, format!("{uri} is not open")))
    }
}

fn read<T: DeserializeOwned>(params: Value) -> Result<T, (ErrorCode, String)> {
    serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}
