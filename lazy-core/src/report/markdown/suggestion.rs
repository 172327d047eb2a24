//! A suggested change: a code block with the language `suggestion`, as on GitHub.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

const LANGUAGE: &str = "suggestion";

/// A comment, split at its first `suggestion` block. A block in a quote or a list is not one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion<'a> {
    pub before: &'a str,
    /// The new lines as they were written, each with its newline. Empty to delete the old ones.
    pub text: String,
    pub after: &'a str,
}

impl<'a> Suggestion<'a> {
    pub fn find(source: &'a str) -> Option<Self> {
        if !source.contains(LANGUAGE) {
            return None;
        }
        let (mut events, mut depth) = (Parser::new(source).into_offset_iter(), 0);
        let block = events.find_map(|(event, range)| {
            match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info)))
                    if depth == 0 && info.trim() == LANGUAGE =>
                {
                    return Some(range);
                }
                Event::Start(_) => depth += 1,
                Event::End(_) => depth -= 1,
                _ => {}
            }
            None
        })?;
        let parts = events.map_while(|(event, _)| match event {
            Event::Text(text) => Some(text.into_string()),
            _ => None,
        });
        Some(Self {
            before: source[..block.start].trim_end(),
            text: terminated(&parts.collect::<String>()),
            after: source[block.end..].trim_start_matches('\n'),
        })
    }

    /// The block that suggests `text`, in a fence that nothing in it can close.
    pub fn block(text: &str) -> String {
        let longest = text.split(|c| c != '`').map(str::len).max();
        let fence = "`".repeat(longest.unwrap_or(0).max(2) + 1);
        format!("{fence}{LANGUAGE}\n{}{fence}", terminated(text))
    }
}

fn terminated(text: &str) -> String {
    match text.is_empty() || text.ends_with('\n') {
        true => text.into(),
        false => format!("{text}\n"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_gives_back_exactly_the_lines_that_it_was_made_of() {
        for text in ["", "\n", "\tone  \n\n", "```\nx\n```\n", "a\u{202e}b\n"] {
            let body = format!("Try:\n{}\nOr not.", Suggestion::block(text));
            let found = Suggestion::find(&body).unwrap();
            assert_eq!(
                (found.before, &*found.text, found.after),
                ("Try:", text, "Or not.")
            );
        }
    }

    #[test]
    fn a_quoted_block_suggests_nothing() {
        for body in [
            "> ```suggestion\n> x\n> ```",
            "````\n```suggestion\n```\n````",
        ] {
            assert_eq!(Suggestion::find(body), None);
        }
    }
}
