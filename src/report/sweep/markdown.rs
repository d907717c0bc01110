//! Tables in Markdown, aligned so that they read as plain text too.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::cell::one_line;
use super::layout::{Document, Section, Table};

pub(super) fn document(document: &Document) -> String {
    let sections = document.results.iter().chain(&document.costs);
    let notes = document
        .notes
        .iter()
        .map(|note| format!("- {}\n", escape(note)));
    format!(
        "# {}\n\n{}## Setting\n\n{}",
        escape(&document.title),
        sections
            .map(|it| format!("## {}", section(it, escape)))
            .join(""),
        notes.format("")
    )
}

pub(super) fn summary(document: &Document) -> String {
    let sections = document.results.iter().map(|it| section(it, one_line));
    let notes = document.notes.iter().map(|note| one_line(note) + "\n");
    sections.chain(notes).collect()
}

fn section(section: &Section, escape: fn(&str) -> String) -> String {
    let tables = section.tables.iter().map(|it| table(it, escape));
    let parts = [section.heading.to_owned()].into_iter().chain(tables);
    let parts = parts.chain([escape(&section.legend)]);
    (parts.filter(|part| !part.is_empty())).fold(String::new(), |text, part| text + &part + "\n\n")
}

fn table(table: &Table, escape: fn(&str) -> String) -> String {
    let lines = [&table.header].into_iter().chain(&table.rows);
    let lines = lines.map(|line| line.iter().map(|text| escape(text)).collect_vec());
    let mut lines = lines.collect_vec();
    let widths = (0..table.header.len())
        .map(|column| {
            lines
                .iter()
                .map(|line| line[column].width())
                .fold(3, usize::max)
        })
        .collect_vec();
    let rule = widths.iter().enumerate().map(|(column, &width)| {
        "-".repeat(width - 1) + if column < table.labels { "-" } else { ":" }
    });
    lines.insert(1, rule.collect());
    let mut lines = lines.iter().map(|line| {
        let entries = line.iter().enumerate().map(|(column, text)| {
            let padding = " ".repeat(widths[column] - text.width());
            if column < table.labels {
                format!("{text}{padding}")
            } else {
                format!("{padding}{text}")
            }
        });
        format!("| {} |", entries.format(" | "))
    });
    let caption = table.caption.as_ref().map(|text| escape(text) + "\n\n");
    caption.unwrap_or_default() + &lines.join("\n")
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in one_line(text).chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '|' | '*' | '_' | '`' | '[' | ']' | '#' | '~' | '$' => {
                escaped.extend(['\\', character]);
            }
            _ => escaped.push(character),
        }
    }
    escaped
}
