//! Breaks a long formula into lines, at its outermost operators first.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

const WIDTH: usize = 100;

/// Text with the spaces at which it may be broken.
#[derive(Default)]
pub(super) struct Layout {
    text: String,
    /// The position of each such space, and how deep in the formula it lies.
    breaks: Vec<(usize, usize)>,
}

impl Layout {
    pub fn push(&mut self, text: &str) {
        self.text += text;
    }

    pub fn space(&mut self, depth: usize) {
        self.breaks.push((self.text.len(), depth));
        self.text.push(' ');
    }

    pub fn into_line(self) -> String {
        self.text
    }

    /// The text in lines that each end in a newline.
    pub fn wrap(&self, indent: usize) -> String {
        let mut lines = String::new();
        self.fill(0..self.text.len(), indent, indent + 2, &mut lines);
        lines
    }

    /// The first line is indented by `first`, and the others by `further` or more.
    fn fill(&self, range: Range<usize>, first: usize, further: usize, lines: &mut String) {
        let fits = |part: Range<usize>, indent| indent + self.text[part].width() <= WIDTH;
        let within = |&&(at, _): &&(usize, usize)| range.contains(&at);
        let breaks = self.breaks.iter().filter(within);
        let outermost = breaks.clone().map(|&(_, depth)| depth).min();
        if outermost.is_none() || fits(range.clone(), first) {
            *lines += &format!("{:first$}{}\n", "", &self.text[range]);
            return;
        }
        let ends = breaks.filter(|&&(_, depth)| Some(depth) == outermost);
        let mut ends = ends.map(|&(at, _)| at).chain([range.end]).peekable();
        let (mut start, mut indent) = (range.start, first);
        while let Some(mut end) = ends.next() {
            while let Some(later) = ends.next_if(|&later| fits(start..later, indent)) {
                end = later;
            }
            self.fill(start..end, indent, further + 2, lines);
            (start, indent) = (end + 1, further);
        }
    }
}
