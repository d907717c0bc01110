//! What a save brings: verdicts, runs and the inferred proof.

use super::errors::ONE_THIRD;
use super::neovim::Neovim;
use crate::support::{Scratch, edited, verify_text};

#[test]
fn each_verdict_stands_on_its_line_until_the_next_edit() {
    let claims = "claims agreement\nproperty early: phase < 3\nproperty counted: phase > 0\n";
    Neovim::editing(&format!("{ONE_THIRD}{claims}")).does(
        r#"
        save()
        await(function() return #marks() == 4 end)
        has(table.concat(marks()), "13 ERROR [early] early: violated. ")
        replace("phase < 3", "phase < phase + 1")
        sees()
        save()
        sees(
          "1 INFO [OneThirdRule] defined: proved for all n",
          "12 INFO [agreement] agreement: proved for all n",
          "13 INFO [early] early: proved for all n",
          "14 INFO [counted] counted: proved for all n"
        )
        "#,
    );
}

#[test]
fn a_violating_run_is_one_action_or_lens_away() {
    Neovim::editing(&ONE_THIRD.replace('>', ">=")).does(
        r#"
        save()
        await(function() return table.concat(marks()):find("1 ERROR %[OneThirdRule%] agreement: violated") end)
        local lenses = {}
        for _, lens in ipairs(ask("codeLens")) do lenses[lens.command.title] = lens.command end
        choose("Show the run that violates agreement")
        is_shown("DECIDES")
        assert(lenses["Show the run that violates agreement"])

        local page
        vim.ui.open = function(uri) page = vim.uri_to_fname(uri) return nil, "not opened" end
        vim.lsp.buf_request(0, "workspace/executeCommand", lenses["agreement: violated"], function() end)
        await(function()
          page = page or table.concat(messages):match("open (.*) in a browser")
          return page
        end)
        has(table.concat(vim.fn.readfile(page)), "<svg")
        "#,
    );
}

#[test]
fn a_failed_hint_is_marked_on_its_conjunct() {
    let proof = "proof {\n  invariant phase ≥ 1 ∧ (forall p in procs: p.x = p.input)\n}\n";
    Neovim::editing(&format!("{ONE_THIRD}{proof}")).does(
        r#"
        save()
        await(function() return table.concat(marks()):find("13 WARN %[p.x = p.input%] ") end)
        go("invariant")
        choose("Show the step that fails")
        is_shown("exchange")
        "#,
    );
}

#[test]
fn the_inferred_proof_is_inserted_or_replaces_the_written_one() {
    let text = format!("{ONE_THIRD}# The end.").replace('\n', "\r\n");
    let saved = Neovim::editing(&text).does(
        r#"
        choose("Insert the inferred proof")
        await(function() return text():find("The end.\n\nproof {\n  locked v: ") end)
        replace("proof {", "proof { invariant phase > 0")
        choose("Replace the proof with the inferred one")
        await(function() return not text():find("phase > 0") end)
        save()
        "#,
    );
    assert!(saved.starts_with(&text), "{saved}");
    assert_eq!(saved.matches("proof {\r\n  locked").count(), 1, "{saved}");
    verify_text(&saved, &[]).expect_all("proved");
}

#[test]
fn with_no_solver_it_checks_and_says_how_to_get_one() {
    let scratch = Scratch::new();
    let text = edited(ONE_THIRD, "decide x", "decide y");
    let neovim = Neovim::editing(&text).with_env("XDG_DATA_HOME", &scratch.path(""));
    neovim.with_env("HEARDOF_SOLVER", &scratch.path("z3")).does(
        r#"
        sees("9 ERROR [y] unknown name `y`")
        replace("decide y", "decide x")
        save()
        sees("1 WARN [OneThirdRule] not verified: cannot find the solver")
        has(marks()[1], "`heardof setup`")
        replace("decide x", "decide z")
        sees("9 ERROR [z] unknown name `z`")
        "#,
    );
}
