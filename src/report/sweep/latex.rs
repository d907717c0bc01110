//! Tables as a LaTeX document, with booktabs.

use itertools::Itertools;

use super::layout::{Document, Section, Table};
use super::one_line;
use crate::export::ascii::greek_name;

const PREAMBLE: &str = r"\documentclass{article}
\usepackage[a4paper,landscape,margin=15mm]{geometry}
\usepackage{amssymb,booktabs,graphicx}
\setlength{\parindent}{0pt}
\setlength{\parskip}{\medskipamount}
% Shrinks a table that is wider than the page.
\newcommand{\fit}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}
\begin{document}
\small
";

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
        '✓' => r"$\checkmark$".into(),
        '✗' => r"$\times$".into(),
        '·' => r"$\cdot$".into(),
        '…' => r"\dots{}".into(),
        '–' => "--".into(),
        'ο' => "$o$".into(),
        'Ð' | 'ð' | 'Þ' | 'þ' => code_point(character),
        ' '..='~' | 'À'..='ÿ' => character.to_string(),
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
