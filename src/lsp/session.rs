//! An open file: its text, its verdicts, and the work on them. An edit starts a new session.

use std::sync::Arc;

use serde_json::{Value, json};

use super::client::Client;
use super::document::Document;
use super::marks::{Mark, Run};
use super::protocol::Level;
use super::verdicts;
use crate::api::{Algorithm, Cancel, Error, Options, Output, Report};
use crate::job::Failure;
use crate::lang::Span;
use crate::lang::syntax::{Declaration, DeclarationKind};

/// What runs in the background.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Task {
    Verify,
    Infer,
}

pub(super) enum Outcome {
    Verified(Result<Report, Error>),
    Inferred(Result<Output, Error>),
}

pub(super) struct Session {
    pub document: Arc<Document>,
    /// What the last verification found.
    pub verdicts: Vec<Mark>,
    pub report: Option<Report>,
    /// Whether the editor has yet to hear of a change in the marks.
    pub has_news: bool,
    running: Vec<Task>,
    cancel: Cancel,
}

impl Drop for Session {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

impl Session {
    pub fn new(document: Document) -> Self {
        Self {
            document: Arc::new(document),
            verdicts: Vec::new(),
            report: None,
            has_news: true,
            running: Vec::new(),
            cancel: Cancel::new(),
        }
    }

    pub fn can_start(&self, task: Task) -> bool {
        self.document.analysis().algorithm.is_some() && !self.running.contains(&task)
    }

    /// The work, for another thread to do.
    pub fn start(
        &mut self,
        task: Task,
        options: &Options,
    ) -> impl FnOnce() -> Outcome + Send + use<> {
        self.running.push(task);
        self.has_news = true;
        if task == Task::Verify {
            (self.verdicts, self.report) = (Vec::new(), None);
        }
        let options = options.clone().cancel_with(&self.cancel);
        let document = Arc::clone(&self.document);
        move || {
            let algorithm = Algorithm::parse(document.source.name(), document.text());
            match task {
                Task::Verify => Outcome::Verified(algorithm.and_then(|it| it.verify(&options))),
                Task::Infer => Outcome::Inferred(algorithm.and_then(|it| it.infer(&options))),
            }
        }
    }

    pub fn finish(&mut self, task: Task, outcome: Outcome, client: &Client) {
        self.running.retain(|&it| it != task);
        self.has_news = true;
        match outcome {
            Outcome::Verified(Ok(report)) => self.place(report),
            Outcome::Verified(Err(error)) => {
                let name = self.document.analysis().file.name.span;
                let message = format!("not verified: {error}");
                self.verdicts = vec![Mark::new(Level::Warning, name, message)];
            }
            Outcome::Inferred(Ok(proof)) => self.insert(&proof.text, client),
            Outcome::Inferred(Err(error)) => {
                client.tell(Level::Warning, &error.to_string());
                if let Some(report) = error.report() {
                    self.place(report.clone());
                }
            }
        }
    }

    fn place(&mut self, report: Report) {
        let analysis = self.document.analysis();
        if let Some((algorithm, found)) = analysis.algorithm.as_ref().zip(report.verification()) {
            self.verdicts = verdicts::marks(algorithm, &analysis.file, found);
        }
        self.report = Some(report);
    }

    pub fn written_proof(&self) -> Option<&Declaration> {
        let mut declarations = self.document.analysis().file.declarations.iter();
        declarations.find(|it| matches!(it.kind, DeclarationKind::Proof(_)))
    }

    /// Puts a `proof` block in the place of the file's own, or else at the end.
    fn insert(&self, block: &str, client: &Client) {
        if block.split_whitespace().eq(["proof", "{", "}"]) {
            return client.tell(Level::Information, "the proof needs no hints");
        }
        let text = self.document.text();
        let (span, block) = match self.written_proof() {
            Some(proof) => (proof.span, block.trim_end().to_owned()),
            // The last line end stays, as editors differ over an edit that lies after it.
            None => {
                let (start, end) = (text.trim_end().len(), text.trim_end().len());
                (Span { start, end }, format!("\n\n{}", block.trim_end()))
            }
        };
        let edit = self.document.edit([(span, block.as_str())]);
        let params = json!({ "label": "Insert the inferred proof", "edit": edit });
        client.request("workspace/applyEdit", params);
    }

    pub fn show_run(&self, mark: usize, client: &Client) -> Result<(), Failure> {
        let run = self.verdicts.get(mark).and_then(|mark| mark.run.as_ref());
        let (about, text) = match run.ok_or_else(outdated)? {
            Run::Violating(property, text) => (property.as_str(), text),
            Run::Step(text) => ("step", text),
        };
        let name = self.document.source.name();
        client.show_text(&format!("{name}.{about}.txt"), text)
    }

    pub fn draw_runs(&self, client: &Client) -> Result<(), Failure> {
        let page = self.report.as_ref().ok_or_else(outdated)?.html();
        client.show_page(&format!("{}.html", self.document.source.name()), &page)
    }

    pub fn diagnostics(&self) -> Value {
        let (document, analysis) = (&self.document, self.document.analysis());
        let checked = analysis.diagnostics.iter().map(Mark::of_diagnostic);
        let under_way = self.running.iter().map(|task| {
            let doing = match task {
                Task::Verify => "verifying…",
                Task::Infer => "inferring the proof…",
            };
            Mark::new(Level::Information, analysis.file.name.span, doing)
        });
        let marks = checked.chain(self.verdicts.clone()).chain(under_way);
        json!({
            "uri": document.uri,
            "version": document.version,
            "diagnostics": Value::from_iter(marks.map(|mark| mark.json(document))),
        })
    }
}

fn outdated() -> Failure {
    Failure::usage("the file has changed since this run was found; save it to verify it again")
}
