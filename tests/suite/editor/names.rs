//! Hover, definitions, renaming and completion.

use super::neovim::Neovim;

const VOTING: &str = "\
algorithm Voting
param t where n > 3t and t >= 0
faults t byzantine
certificate Quorum from echo where signers >= n - t
def enough(k) := k >= n - t
var x: value := input
var proof_of_x: Quorum? := none

round echo {
  send (x, age: phase) to all
  let heard := count(inbox)
  if some c in Quorum(inbox) { proof_of_x := c }
  if some m in inbox where enough(heard) and m.age = phase { x := m.x }
}

property kept: forall p in correct: p.proof_of_x = none or p.proof_of_x.x = p.x
";

#[test]
fn hover_gives_types_and_help_and_names_lead_to_their_declarations() {
    Neovim::editing(VOTING).does(
        r#"
        for place, wanted in pairs({
          ["enough(^heard)"] = "of type `int`", ["p.^x\n"] = "var x: value := input",
          ["m.^age"] = "age: phase", ["^count(inbox)"] = "the number of members",
        }) do
          go((place:gsub("\n", "")))
          has(ask("hover").contents.value, wanted)
        end
        for place, line in pairs({ ["^enough(heard)"] = 5, ["m.^age"] = 10, ["from ^echo"] = 9, [":= ^c }"] = 12 }) do
          go(place)
          same(ask("definition").range.start.line + 1, line)
        end
        go("param ^t")
        same(#ask("references", { context = { includeDeclaration = false } }), 5)
        same(#ask("documentSymbol"), 9)
        "#,
    );
}

#[test]
fn a_rename_reaches_fields_and_certificates_and_is_refused_where_it_captures() {
    let saved = Neovim::editing(VOTING).does(
        r#"
        go("var ^x")
        for _, name in ipairs({ "t", "heard", "n", "a b" }) do
          has(select(2, ask("rename", { newName = name })), "would not mean the same")
        end
        vim.lsp.util.apply_workspace_edit(ask("rename", { newName = "é" }), "utf-16")
        save()
        "#,
    );
    let places = [" x:", "(x,", " x ", ".x"].into_iter();
    let renamed = places.fold(VOTING.to_owned(), |text, it| {
        text.replace(it, &it.replace('x', "é"))
    });
    assert_eq!(saved, renamed);
}

#[test]
fn completion_knows_what_is_in_scope_in_a_half_written_line() {
    Neovim::editing(VOTING).does(
        r#"
        local function labels() return vim.tbl_map(function(it) return it.label end, ask("completion")) end
        replace("x := m.x }", "x := m. }")
        go("m.^ }")
        same(labels(), { "x", "age", "from" })
        go("= p.^x")
        assert(vim.tbl_contains(labels(), "decision") and not vim.tbl_contains(labels(), "age"))
        go("enough(^heard)")
        assert(vim.tbl_contains(labels(), "m") and not vim.tbl_contains(labels(), "c"))
        "#,
    );
}
