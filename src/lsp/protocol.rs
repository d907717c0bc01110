//! The few shapes of the Language Server Protocol that the server reads. What it writes is plain
//! JSON, as a crate with the whole protocol's types would be among the slowest to build.

use serde::{Deserialize, Serialize};

/// `character` counts UTF-16 code units, which every client supports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Position {
    pub line: usize,
    pub character: usize,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Range {
    pub start: Position,
    pub end: Position,
}

/// What any message about a document may say. The parts that a method lacks are empty.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Params {
    pub text_document: TextDocument,
    #[serde(default)]
    pub content_changes: Vec<Change>,
    #[serde(default)]
    pub position: Position,
    #[serde(default)]
    pub range: Range,
    #[serde(default)]
    pub new_name: String,
    #[serde(default)]
    pub context: Context,
}

#[derive(Deserialize)]
pub(super) struct TextDocument {
    pub uri: String,
    pub version: Option<i64>,
    #[serde(default)]
    pub text: String,
}

/// The whole new text, which is all that the server asks for.
#[derive(Deserialize)]
pub(super) struct Change {
    pub text: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Context {
    /// The kinds of action that are wanted.
    pub only: Option<Vec<String>>,
    #[serde(default)]
    pub include_declaration: bool,
}

#[derive(Deserialize)]
pub(super) struct Invocation {
    pub command: String,
    /// A document, and for a run the number of its mark.
    pub arguments: (String, usize),
}

/// The numbers are those of both diagnostics and messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Level {
    Error = 1,
    Warning = 2,
    Information = 3,
}
