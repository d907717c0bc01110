//! The names and declarations of a model.
//!
//! Every name from the file gets a suffix, which keeps it clear of the keywords of PROMELA and C
//! and of the names in SPIN's verifier.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::code::Layout;
use crate::export::ascii::identifier;

/// The model's own names that end like those made from the file's.
const RESERVED: [&str; 5] = [
    "input_of",
    "decision_of",
    "blocked_of",
    "coord_of",
    "round_of",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Storage {
    /// Part of the state.
    Kept,
    /// Zero between transitions, so that it tells no two states apart.
    Scratch,
    /// Outside the state: good until the next choice.
    Hidden,
}

struct Variable {
    storage: Storage,
    ty: &'static str,
    per_process: bool,
}

#[derive(Default)]
pub(super) struct Symbols {
    taken: HashSet<String>,
    temporaries: usize,
    macros: IndexMap<String, String>,
    variables: IndexMap<String, Variable>,
    /// The scratch variables used since they were last cleared.
    dirty: IndexSet<String>,
}

/// A name from the file in ASCII letters, digits and underscores.
pub(super) fn ascii(name: &str) -> String {
    let mut spelt = identifier(name);
    // SPIN's lexer has a fixed buffer.
    spelt.truncate(80);
    match spelt.starts_with('_') {
        true => format!("u{spelt}"),
        false => spelt,
    }
}

impl Symbols {
    pub fn unique(&mut self, name: &str, suffix: &str) -> String {
        let mut name = format!("{}_{suffix}", ascii(name));
        while RESERVED.contains(&name.as_str()) || !self.taken.insert(name.clone()) {
            name.push('_');
        }
        name
    }

    pub fn numbered(&mut self, name: &str) -> String {
        self.temporaries += 1;
        self.unique(name, &self.temporaries.to_string())
    }

    pub fn define(&mut self, name: &str, body: impl ToString) {
        self.macros.insert(name.into(), body.to_string());
    }

    pub fn declare(&mut self, name: &str, storage: Storage, ty: &'static str, per_process: bool) {
        let variable = Variable {
            storage,
            ty,
            per_process,
        };
        self.variables.insert(name.into(), variable);
        if storage == Storage::Scratch {
            self.dirty.insert(name.into());
        }
    }

    pub fn reads_hidden(&self, expression: &str) -> bool {
        let words = expression.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let mut variables = words.filter_map(|word| self.variables.get(word));
        variables.any(|variable| variable.storage == Storage::Hidden)
    }

    /// The scratch variables to clear: the single ones, and the arrays.
    pub fn take_dirty(&mut self) -> (Vec<String>, Vec<String>) {
        let dirty = std::mem::take(&mut self.dirty).into_iter();
        dirty.partition(|name| !self.variables[name].per_process)
    }

    pub fn lay_out(&self, layout: &mut Layout) {
        for (name, body) in &self.macros {
            layout.line(format!("#define {name} {body}"));
        }
        for (storage, prefix, title) in [
            (Storage::Kept, "", "The state"),
            (Storage::Scratch, "", "Zero between transitions"),
            (Storage::Hidden, "hidden ", "Used between two choices"),
        ] {
            layout.line(format!("\n/* {title} */"));
            let variables = self.variables.iter();
            let variables = variables.filter(|(_, variable)| variable.storage == storage);
            let by_type = variables.sorted_by_key(|(_, variable)| variable.ty);
            for (ty, group) in &by_type.chunk_by(|(_, variable)| variable.ty) {
                let names = group.map(|(name, variable)| match variable.per_process {
                    true => format!("{name}[N]"),
                    false => name.clone(),
                });
                for line in names.collect_vec().chunks(6) {
                    layout.line(format!("{prefix}{ty} {};", line.join(", ")));
                }
            }
        }
    }
}
