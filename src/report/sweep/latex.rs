//! Tables as a LaTeX document, with booktabs.

use itertools::Itertools;

use super::cell::one_line;
use super::layout::{Document, Section, Table};
use crate::export::ascii::greek_name;

pub(super) const PREAMBLE: &str = r"\documentclass{article}
\usepackage[a4paper,landscape,margin=15mm]{geometry}
\usepackage{amssymb,booktabs,graphicx}
\setlength{\parindent}{0pt}
\setlength{\parskip}{\medskipamount}
% Shrinks a table that is wider than the page.
\newcommand{\fit}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}
\begin{document}
\small
";

/// The Latin letters that LaTeX's default font encoding lacks.
const NOT_IN_THE_FONT: &str = "ÐðÞþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų";

/// Each symbol is followed at once by its spelling in math mode.
const MATH: &str = r"✓\checkmark ✗\times ×\times ·\cdot ⋅\cdot ÷\div ±\pm −- ≥\geq ≤\leq ⩾\geqslant
    ⩽\leqslant ≠\neq ≈\approx ≡\equiv ∼\sim ≪\ll ≫\gg ∞\infty ∀\forall ∃\exists ∈\in ∉\notin ⊂\subset
    ⊆\subseteq ⊃\supset ⊇\supseteq ∩\cap ∪\cup ∖\setminus ∅\emptyset ∧\wedge ∨\vee ¬\neg →\to
    ←\leftarrow ↔\leftrightarrow ⇒\Rightarrow ⇐\Leftarrow ⇔\Leftrightarrow ↦\mapsto ⌊\lfloor ⌋\rfloor
    ⌈\lceil ⌉\rceil ⟨\langle ⟩\rangle ⊥\bot ⊤\top ◇\Diamond ◊\Diamond ⋄\diamond □\Box ∑\sum ∏\prod
    √\surd •\bullet °^\circ ′' µ\mu ϵ\epsilon ϕ\phi ℓ\ell ℕ\mathbb{N} ℤ\mathbb{Z} §\S †\dagger
    ½\frac12 ⅓\frac13 ⅔\frac23 ¼\frac14 ¾\frac34 ⁰^0 ¹^1 ²^2 ³^3 ⁴^4 ⁵^5 ⁶^6 ⁷^7 ⁸^8 ⁹^9 ⁿ^n
    ₀_0 ₁_1 ₂_2 ₃_3 ₄_4 ₅_5 ₆_6 ₇_7 ₈_8 ₉_9 ΑA ΒB ΕE ΖZ ΗH ΙI ΚK ΜM ΝN ΟO ΡP ΤT Υ\Upsilon ΧX οo";

fn math(symbol: char) -> Option<&'static str> {
    MATH.split_whitespace()
        .find_map(|entry| entry.strip_prefix(symbol))
}

pub(super) fn document(document: &Document) -> String {
    let sections = document.results.iter().chain(&document.costs);
    let notes = document.notes.iter().map(|note| escape(note) + "\n\n");
    format!(
        "{PREAMBLE}\\section*{{{}}}\n\n{}\\subsection*{{Setting}}\n\n{}\\end{{document}}\n",
        escape(&document.title),
        sections.map(section).format(""),
        notes.format("")
    )
}

fn section(section: &Section) -> String {
    format!(
        "\\subsection*{{{}}}\n\n{}\n{}\n\n",
        section.heading,
        section.tables.iter().map(table).format("\\quad\n"),
        escape(&section.legend)
    )
}

fn table(table: &Table) -> String {
    let width = table.header.len();
    let columns = "l".repeat(table.labels) + &"r".repeat(width - table.labels);
    let line = |line: &Vec<String>| line.iter().map(|text| escape(text)).join(" & ") + " \\\\\n";
    let mut text = format!(
        "\\begin{{tabular}}[t]{{{columns}}}\n\\toprule\n{}\\midrule\n{}\\bottomrule\n\\end{{tabular}}",
        line(&table.header),
        table.rows.iter().map(line).format("")
    );
    if let Some(caption) = &table.caption {
        let caption = format!("\\rule{{0pt}}{{4ex}}{}", escape(caption));
        text = format!("\\begin{{tabular}}[t]{{l}}\n{caption} \\\\\n{text}\n\\end{{tabular}}");
    }
    format!("\\fit{{{text}}}\n")
}

/// The result is ASCII, or Latin letters that pdfLaTeX sets without further packages.
fn escape(text: &str) -> String {
    let escaped = |character: char| match character {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{character}"),
        // After a row's `\\`, these would be read as its arguments.
        '[' | ']' | '*' => format!("{{{character}}}"),
        '<' | '>' | '|' => format!("${character}$"),
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '…' => r"\dots{}".into(),
        '–' => "--".into(),
        '—' => "---".into(),
        '‘' => "`{}".into(),
        '’' => "'{}".into(),
        '“' => "``{}".into(),
        '”' | '"' => "''{}".into(),
        _ if character.is_whitespace() => " ".into(),
        _ if let Some(formula) = math(character) => format!("${formula}$"),
        _ if NOT_IN_THE_FONT.contains(character) => code_point(character),
        ' '..='~' | 'À'..='ž' => character.to_string(),
        'α'..='ω' | 'Γ' | 'Δ' | 'Θ' | 'Λ' | 'Ξ' | 'Π' | 'Σ' | 'Φ' | 'Ψ' | 'Ω' => {
            greek_name(character)
                .map_or_else(|| code_point(character), |name| format!("$\\{name}$"))
        }
        _ => code_point(character),
    };
    one_line(text).chars().map(escaped).collect()
}

fn code_point(character: char) -> String {
    format!("(U+{:04X})", u32::from(character))
}
