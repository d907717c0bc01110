//! Going on after an error, at the next statement or declaration.

use nom::Input;

use super::lexer::TokenKind;
use super::mistakes::with_example;
use super::tokens::{Fault, INNER_KEYWORDS, Parsed, Tokens};

/// One kind of list whose members fail one by one.
pub(super) struct Sequence<T> {
    /// It fails with a diagnostic.
    pub member: fn(Tokens) -> Parsed<T>,
    /// Whether the list ends here.
    pub ends: fn(Tokens) -> bool,
    /// Whether a member surely starts here.
    pub resumes: fn(Tokens) -> bool,
    pub declares: bool,
}

impl<T> Sequence<T> {
    /// The members that parse. Each of the others is reported and skipped.
    pub fn read<'a>(&self, mut input: Tokens<'a>) -> (Tokens<'a>, Vec<T>) {
        let (mut members, mut last_start) = (Vec::new(), None);
        loop {
            input = input.past(";");
            if input.gives_up() {
                let end = input.take_from(input.input_len() - 1);
                end.forget(input, true);
                return (end, members);
            }
            if input.peek(0).kind == TokenKind::End || (self.ends)(input) {
                return (input, members);
            }
            match (self.member)(input) {
                Ok((rest, member)) => {
                    members.push(member);
                    (last_start, input) = (Some(input), rest);
                }
                Err(fault) => {
                    let failed_at = input.recover(fault);
                    let mut start = input;
                    // What came just before it is then only the start of what was meant.
                    if let Some(last) = last_start.take().filter(|_| self.continues(input)) {
                        members.pop();
                        start = last;
                    }
                    input = self.skip(input, failed_at);
                    input.forget(start, self.declares);
                }
            }
        }
    }

    fn continues(&self, input: Tokens) -> bool {
        let token = input.peek(0);
        let stands_alone = token.starts_line && token.kind == TokenKind::Word;
        let follows_end = matches!(input.previous().text, ";" | "}");
        !(stands_alone || follows_end || token.text == "}" || (self.resumes)(input))
    }

    fn skip<'a>(&self, start: Tokens<'a>, failed_at: usize) -> Tokens<'a> {
        let (mut input, mut depth) = (start, 0_usize);
        loop {
            match input.peek(0).text {
                "{" => depth += 1,
                "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            input = input.take_from(1);
            let token = input.raw();
            let is_new_line = token.starts_line
                && token.kind == TokenKind::Word
                && token.column <= start.peek(0).column
                && !["then", "end", "endif", "fi"].contains(&token.text)
                && !INNER_KEYWORDS.contains(&token.text);
            let is_apart = token.starts_line || matches!(input.previous().text, ";" | "}");
            let resumes = (is_apart && (self.resumes)(input)) || (is_new_line && !self.declares);
            let closes =
                input.peek(0).kind == TokenKind::End || (token.text == "}" && (self.ends)(input));
            if token.kind == TokenKind::End
                || (input.lacks_braces() && token.starts_line && input.at_declaration())
                || (depth == 0 && (closes || (resumes && token.span.start >= failed_at)))
            {
                return input;
            }
        }
    }
}

impl<'a> Tokens<'a> {
    /// Whether further errors are of no use: a reading that does not trust keywords must have none.
    pub(super) fn gives_up(&self) -> bool {
        let errors = self.reading.errors.borrow();
        errors.is_full() || !(self.reading.trusts_keywords || errors.is_empty())
    }

    /// Reports the fault, and says where in the text it lies.
    pub(super) fn recover(&self, fault: nom::Err<Fault>) -> usize {
        let error = match fault {
            nom::Err::Failure(Fault(Some(error))) => *error,
            _ => self.unexpected("something else"),
        };
        let at = error.span.map_or(0, |span| span.start);
        self.report(error);
        at
    }

    /// What stands before a block. If it is faulty but the block follows, `instead` stands for it.
    pub(super) fn header<T>(
        self,
        rule: fn(Self) -> Parsed<'a, T>,
        instead: impl FnOnce(Self) -> T,
    ) -> Parsed<'a, T> {
        let fault = match rule(self) {
            Ok(parsed) => return Ok(parsed),
            Err(fault) => fault,
        };
        let mut input = self;
        while !matches!(input.peek(0).text, "{" | "then") || input.at_set() {
            let token = input.peek(0);
            let ends = token.starts_line && (input.at_statement() || input.at_declaration());
            if ends || matches!(token.text, "" | ";") || (token.text == "}" && token.starts_line) {
                return Err(fault);
            }
            input = input.take_from(1);
        }
        self.recover(with_example(fault, "if"));
        input.forget(self, false);
        Ok((input, instead(input)))
    }
}
