//! Errors as one types, and their quick fixes.

use super::neovim::Neovim;
use crate::support::edited;

pub const ONE_THIRD: &str = "\
algorithm OneThirdRule

var x: value := input

round exchange {
  send x to all
  if count(inbox) > 2n/3 {
    x := most_frequent(m.x for m in inbox)
    if count(m in inbox where m.x = x) > 2n/3 { decide x }
  }
}
";

#[test]
fn errors_and_warnings_follow_the_typing() {
    Neovim::editing(ONE_THIRD).does(
        r#"
        replace("decide x", "decide inptu")
        sees("9 ERROR [inptu] unknown name `inptu`\nhelp: did you mean `input`?")
        replace("decide inptu", "let x := input decide x")
        sees("9 WARN [x] this `x` hides a variable")
        replace("let x := input ", "")
        sees()
        "#,
    );
}

#[test]
fn marks_and_fixes_are_in_place_after_any_character_in_a_file_saved_on_windows() {
    let wide = "if 𐐷 ≥ 0 ∧ é ≠ ⊥ { return x } if count(inbox) > 2n/3 {";
    let text = edited(ONE_THIRD, "if count(inbox) > 2n/3 {", wide);
    let text = edited(&text, "\nvar", "# 😀\nvar 𐐷: int := 0 var é: int? := 0 var");
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let saved = Neovim::editing(&text).does(
        r#"
        sees("7 ERROR [return] ")
        go("return")
        choose("Write `decide`")
        sees()
        save()
        "#,
    );
    assert_eq!(saved, edited(&text, "return", "decide"));
}

#[test]
fn two_syntax_errors_show_at_once_and_the_verdicts_follow_when_they_are_mended() {
    let text = edited(ONE_THIRD, "send x to all", "send x all");
    Neovim::editing(&edited(&text, "x := most", "x := := most")).does(
        r#"
        sees("6 ERROR ", "8 ERROR ")
        replace("send x all", "send x to all")
        sees("8 ERROR ")
        replace(":= :=", ":=")
        sees()
        save()
        await(function() return table.concat(marks()):find("proved") ~= nil end)
        has(table.concat(marks()), "agreement")
        "#,
    );
}
