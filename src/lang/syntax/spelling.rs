//! Text from a PDF, with its ligatures, decomposed accents and mathematical letters made plain.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::lang::Span;

/// The stroke of `≠` and `∉`, which TeX puts before the symbol that it strikes.
const STROKE: char = '\u{338}';

/// The text that the lexer reads.
pub(super) struct Spelling {
    pub text: String,
    /// Where each byte's character lies in the file. Empty if the text is the file's own.
    origins: Vec<Span>,
}

impl Spelling {
    pub fn as_written(text: &str) -> Self {
        let (text, origins) = (text.to_owned(), Vec::new());
        Self { text, origins }
    }

    pub fn normalised(written: &str) -> Self {
        let mut plain = Self::as_written("");
        let mut rest = written;
        while let Some(first) = rest.chars().next() {
            let goes_on = |&(at, character): &(usize, char)| {
                let is_struck = first == STROKE && at == STROKE.len_utf8();
                let strikes_next = character == STROKE && !rest.starts_with(['=', '∈']);
                at == 0 || is_struck || (is_combining_mark(character) && !strikes_next)
            };
            let end = rest.char_indices().find(|it| !goes_on(it));
            let (cluster, after) = rest.split_at(end.map_or(rest.len(), |(at, _)| at));
            plain.push(cluster);
            let (start, end) = (written.len() - rest.len(), written.len() - after.len());
            plain.origins.resize(plain.text.len(), Span { start, end });
            rest = after;
        }
        plain
    }

    fn push(&mut self, cluster: &str) {
        let normal: String = match cluster.strip_prefix(STROKE) {
            Some(struck) => struck.chars().chain([STROKE]).nfkc().collect(),
            None => cluster.nfkc().collect(),
        };
        match cluster.chars().next().unwrap_or_default() {
            '′' | '’' => self.text.push('\''),
            '⁄' | '∕' => self.text.push('/'),
            '\u{ad}' => {}
            // `n²` is not `n2`.
            '²' | '³' | '¹' | 'ʰ'..='ʸ' | 'ᴬ'..='ᵡ' | '⁰'..='ⁿ' => {
                self.text.push_str(cluster)
            }
            'ₐ'..='ₜ' | 'ᵢ'..='ᵥ' | 'ⱼ' => self.text.extend(["_", &normal]),
            _ if normal.contains('⁄') => self.text.extend(["(", &normal.replace('⁄', "/"), ")"]),
            _ => self.text.push_str(&normal),
        }
    }

    /// The place in the file of these bytes, of which there is at least one.
    pub fn origin(&self, start: usize, end: usize) -> Span {
        match (self.origins.get(start), self.origins.get(end - 1)) {
            (Some(first), Some(last)) => first.to(*last),
            _ => Span { start, end },
        }
    }
}
