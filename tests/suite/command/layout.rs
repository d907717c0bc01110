//! Each module imports only those before it.

use std::path::Path;

const ORDER: [&str; 21] = [
    "budget",
    "lang",
    "semantics",
    "logic",
    "smt",
    "kernel",
    "tactics",
    "infer",
    "search",
    "driver",
    "thresholds",
    "export",
    "spin",
    "report",
    "job",
    "folder",
    "sweep",
    "api",
    "lsp",
    "cli",
    "internals",
];

/// Each source file's path under `src`, with its text.
pub fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    let mut pending = vec![root.clone()];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let name = path.strip_prefix(&root).unwrap().display().to_string();
            found.push((name, std::fs::read_to_string(&path).unwrap()));
        }
    }
    found
}

/// Each source file but lib.rs and main.rs, with its top-level module and its code.
fn files() -> Vec<(String, String, String)> {
    let files = sources().into_iter().map(|(name, text)| {
        let module = name.split(['/', '.']).next().unwrap().to_owned();
        let code = (text.lines()).filter(|line| !line.trim_start().starts_with("//"));
        (name, module, code.collect::<Vec<_>>().join("\n"))
    });
    files
        .filter(|(_, module, _)| module != "lib" && module != "main")
        .collect()
}

/// The first segment of each path that starts at the crate's root.
fn imports(code: &str) -> Vec<&str> {
    fn first_word(path: &str) -> &str {
        let mut words = path.trim_start().split(|c: char| !c.is_alphanumeric());
        words.next().unwrap()
    }
    let mut found = Vec::new();
    for path in code.split("crate::").skip(1) {
        let Some(group) = path.strip_prefix('{') else {
            found.push(first_word(path));
            continue;
        };
        let mut depth = 0;
        let items = group.split(';').next().unwrap().split(|c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            c == ',' && depth == 0
        });
        found.extend(items.map(first_word).filter(|word| !word.is_empty()));
    }
    found
}

#[test]
fn grouped_imports_are_seen() {
    let code = "use crate::{cli, model::{A, B}, term::T};\nlet x = crate::prove::f();";
    assert_eq!(imports(code), ["cli", "model", "term", "prove"]);
}

#[test]
fn modules_import_only_those_before_them() {
    let rank = |module: &str| ORDER.iter().position(|&known| known == module);
    for (path, module, code) in files() {
        assert!(
            rank(&module).is_some(),
            "{module} has no place in the order"
        );
        for import in imports(&code) {
            let allowed = rank(import).is_some() && rank(import) <= rank(&module);
            assert!(allowed, "{path} imports {import}");
        }
    }
}

#[test]
fn only_the_solver_module_uses_rsmt2() {
    let users = files().into_iter().filter(|file| file.2.contains("rsmt2"));
    let users: Vec<String> = users.map(|(_, module, _)| module).collect();
    assert!(!users.is_empty());
    assert!(users.iter().all(|module| module == "smt"), "{users:?}");
}
