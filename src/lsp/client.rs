//! The editor, as the server speaks to it.

use std::cell::{Cell, OnceCell};
use std::path::{Path, PathBuf};

use crossbeam_channel::Sender;
use lsp_server::{Message, Notification, Request};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::protocol::Level;
use crate::job::{Failure, files};

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-');

pub(super) struct Client {
    sender: Sender<Message>,
    capabilities: Value,
    requests: Cell<i32>,
    /// Holds the runs that were shown, until the server ends.
    folder: OnceCell<TempDir>,
}

impl Client {
    pub fn new(sender: Sender<Message>, capabilities: Value) -> Self {
        Self {
            sender,
            capabilities,
            requests: Cell::new(0),
            folder: OnceCell::new(),
        }
    }

    /// If the editor has gone, the end of its input stops the server.
    pub fn send(&self, message: impl Into<Message>) {
        let _ = self.sender.send(message.into());
    }

    pub fn notify(&self, method: &str, params: Value) {
        let method = method.to_owned();
        self.send(Notification { method, params });
    }

    /// No answer matters to the server.
    pub fn request(&self, method: &str, params: Value) {
        let id = self.requests.replace(self.requests.get() + 1).into();
        let method = method.to_owned();
        self.send(Request { id, method, params });
    }

    pub fn tell(&self, level: Level, message: &str) {
        let params = json!({ "type": level as u8, "message": message });
        self.notify("window/showMessage", params);
    }

    fn can(&self, capability: &str) -> bool {
        self.capabilities.pointer(capability) == Some(&Value::Bool(true))
    }

    pub fn refresh_lenses(&self) {
        if self.can("/workspace/codeLens/refreshSupport") {
            self.request("workspace/codeLens/refresh", Value::Null);
        }
    }

    /// Opens a text in the editor, or shows it as a message in one that cannot be asked to.
    pub fn show_text(&self, name: &str, text: &str) -> Result<(), Failure> {
        let text = anstream::adapter::strip_str(text).to_string();
        if !self.open(&self.save(name, &text)?, false) {
            self.tell(Level::Information, &text);
        }
        Ok(())
    }

    pub fn show_page(&self, name: &str, page: &str) -> Result<(), Failure> {
        let path = self.save(name, page)?;
        if !self.open(&path, true) {
            let advice = format!("open {} in a browser", path.display());
            self.tell(Level::Information, &advice);
        }
        Ok(())
    }

    fn open(&self, path: &Path, external: bool) -> bool {
        let path = percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED_IN_PATHS);
        let uri = format!("file://{path}");
        let is_able = self.can("/window/showDocument/support");
        if is_able {
            let params = json!({ "uri": uri, "external": external, "takeFocus": true });
            self.request("window/showDocument", params);
        }
        is_able
    }

    fn save(&self, name: &str, content: &str) -> Result<PathBuf, Failure> {
        let folder = match self.folder.get() {
            Some(folder) => folder,
            None => {
                let made = TempDir::with_prefix("heardof-").map_err(|error| {
                    Failure::fault(format!("cannot make a folder for the run: {error}"))
                })?;
                self.folder.get_or_init(|| made)
            }
        };
        let path = folder.path().join(name);
        files::write_file(&path, content).map(|()| path)
    }
}
