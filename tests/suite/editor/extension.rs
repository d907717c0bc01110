//! The TextMate grammar in VS Code's own engine, and the package that holds it.

use std::path::Path;
use std::process::Command;

use itertools::Itertools;

use crate::support::{Ran, Scratch, heardof, run};

fn in_extension(program: &str, args: &[&str]) -> Ran {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("editors/vscode");
    let mut command = Command::new(program);
    command.env("NODE_PATH", folder.join("node_modules"));
    run(command.args(args).current_dir(folder)).exits(0)
}

/// The tokens of each line, with their scopes.
fn tokens(text: &str) -> Vec<Vec<(String, String)>> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/editor/tokens.js");
    let scratch = Scratch::new();
    let ran = in_extension("node", &[script, &scratch.write("text.ho", text)]);
    serde_json::from_str(&ran.stdout).unwrap()
}

#[test]
fn each_form_gets_its_scope() {
    let cases = [
        ("x := 1 # if x", "# if x", "comment"),
        ("algorithm Paxos", "Paxos", "entity.name.namespace"),
        ("param α, t where t < n/2", "α", "variable.parameter"),
        (
            "faults b byzantine, c crash",
            "byzantine",
            "storage.modifier",
        ),
        (
            "assume count(byzantine) = 0",
            "byzantine",
            "variable.language",
        ),
        ("coordinator rotating", "rotating", "storage.modifier"),
        (
            "type Mode = idle | busy",
            "busy",
            "variable.other.enummember",
        ),
        ("var vote: value? := ⊥", "value?", "entity.name.type"),
        ("var vote: value? := ⊥", "⊥", "constant.language"),
        (
            "certificate Q from r where signers > n/2",
            "Q",
            "entity.name.type",
        ),
        ("round collect {", "collect", "entity.name.function"),
        ("send (x, ts) to all when ready", "when", "keyword.control"),
        ("if count(inbox) > 2n/3 {", "count", "support.function"),
        ("if count(inbox) > 2n/3 {", "2", "constant.numeric"),
        ("if count(inbox) > 2n/3 {", "n", "variable.language"),
        ("assume ∀p∈Π: p.coord ≠ p", "∀", "keyword.operator"),
        ("assume ∀p∈Π: p.coord ≠ p", "Π", "variable.language"),
        ("locked v: p.x = v", "locked", "keyword.other"),
        ("def quorum(k) := k > n/2", "def", "storage.type"),
        ("def quorum(k) := k > n/2", "quorum", "entity.name.function"),
        ("def half := n div 2", "half", "entity.name.function"),
        ("x := ⌈(n + 1)/2⌉", "⌈", "keyword.operator"),
        ("x := floor(n/2)", "floor", "support.function"),
        (
            "if some m in inbox maximising m.ts {",
            "maximising",
            "keyword.control",
        ),
        (
            "if some m in inbox minimizing m.ts {",
            "minimizing",
            "keyword.control",
        ),
        (
            "if some v in values(m.x for m in inbox) {",
            "values",
            "support.function",
        ),
        ("if done { halt }", "halt", "keyword.control"),
        ("assume initially n > 1", "initially", "storage.modifier"),
        ("decide any value", "any", "keyword.other"),
        // A keyword's spelling may be a name, or a part of one.
        ("round := round + 1", "round", "variable.other"),
        ("send round to all", "round", "variable.other"),
        ("send (next, x) to all", "next", "variable.other"),
        ("x := m.decide", "decide", "variable.other.property"),
        ("x := éif + if2", "éif", "variable.other"),
        ("x := éif + if2", "if2", "variable.other"),
    ];
    let lines = tokens(&cases.iter().map(|case| case.0).join("\n"));
    for ((line, word, scope), tokens) in cases.iter().zip_eq(lines) {
        let found = tokens.iter().filter(|it| it.0 == *word).collect_vec();
        let is_right = !found.is_empty() && found.iter().all(|it| it.1.starts_with(scope));
        assert!(is_right, "`{word}` in `{line}` is no {scope}: {tokens:?}");
    }
}

#[test]
fn only_punctuation_is_left_without_a_scope_in_the_library() {
    let list = heardof(&["list"]).stdout;
    let names = list.lines().filter_map(|it| it.split_whitespace().next());
    let library = names.map(|name| heardof(&["show", name]).stdout).join("\n");
    let all = tokens(&library).concat();
    assert!(all.len() > 1000);
    for (text, _) in all.iter().filter(|it| it.1 == "source.heardof") {
        assert!(text.chars().all(|c| "(){}⟨⟩,:; ".contains(c)), "{text}");
    }
}

#[test]
fn the_package_holds_all_that_the_extension_loads() {
    let scratch = Scratch::new();
    let (package, folder) = (scratch.path("heardof.vsix"), scratch.path("unpacked"));
    in_extension("npm", &["run", "package", "--", "--out", &package]);
    in_extension("python3", &["-m", "zipfile", "-e", &package, &folder]);
    // Only VS Code has the module `vscode`, so any name in it stands for an empty class here.
    let load = r#"
        const Module = require("node:module"), load = Module._load;
        const vscode = new Proxy({}, { get: () => class {} });
        Module._load = (name, ...rest) => (name === "vscode" ? vscode : load(name, ...rest));
        const { main, contributes } = require("./package.json");
        require("./" + contributes.grammars[0].path);
        require("./" + contributes.languages[0].configuration);
        console.log(Object.keys(require("./" + main)).join());
    "#;
    let mut node = Command::new("node");
    node.current_dir(Path::new(&folder).join("extension"));
    run(node.args(["-e", load]))
        .exits(0)
        .says("activate,deactivate");
}
