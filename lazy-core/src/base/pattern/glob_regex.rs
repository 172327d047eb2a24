//! Translating a glob into a regular expression.
//!
//! The syntax is `globset`'s, which matches bytes. Here `?` and a class match one character, and
//! brackets and braces also match themselves, since directories are named `[slug]` and `{{name}}`.

use regex::{Regex, escape};

use super::PatternError;

/// The expression that matches the same paths as `glob`.
pub(super) fn compile(glob: &str) -> Result<Regex, PatternError> {
    let body = Parser { rest: glob }.sequence(false)?;
    Regex::new(&format!("(?s)^(?:{body})$")).map_err(|_| PatternError::TooComplex)
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    /// Skips `text` if it comes next.
    fn skip(&mut self, text: &str) -> bool {
        let rest = self.rest.strip_prefix(text);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    /// Translates up to the end of the glob, or of the alternative if `in_braces`.
    fn sequence(&mut self, in_braces: bool) -> Result<String, PatternError> {
        let is_end = |rest: &str| rest.is_empty() || (in_braces && rest.starts_with([',', '}']));
        let (mut regex, mut starts_component) = (String::new(), true);
        while !is_end(self.rest) {
            let from = self.rest;
            let written = |rest: &str| &from[..from.len() - rest.len()];
            let part = match self.next().expect("the glob has not ended") {
                '*' if starts_component && self.skip("*/") => "(?:.*/)?".into(),
                '*' if starts_component && self.rest.strip_prefix('*').is_some_and(is_end) => {
                    self.next();
                    ".*".into()
                }
                '*' => "[^/]*".into(),
                '?' => "[^/]".into(),
                open @ ('[' | '{') => {
                    let mut alternatives = match open {
                        '[' => Vec::from_iter(self.class()?),
                        _ => self.alternatives()?,
                    };
                    alternatives.push(escape(written(self.rest)));
                    format!("(?:{})", alternatives.join("|"))
                }
                '\\' => literal(self.next().ok_or(PatternError::Glob("dangling '\\'"))?),
                other => literal(other),
            };
            regex += &part;
            starts_component = written(self.rest).ends_with('/');
        }
        Ok(regex)
    }

    /// Translates what follows a `{`.
    fn alternatives(&mut self) -> Result<Vec<String>, PatternError> {
        let mut alternatives = Vec::new();
        loop {
            alternatives.push(self.sequence(true)?);
            match self.next() {
                Some('}') => return Ok(alternatives),
                Some(_) => {}
                None => return Err(PatternError::Glob("unclosed alternate group; missing '}'")),
            }
        }
    }

    /// Translates what follows a `[`. The text is not a class if a range runs backwards, as in
    /// `[post-id]`.
    fn class(&mut self) -> Result<Option<String>, PatternError> {
        let negation = if self.skip("!") || self.skip("^") {
            "^"
        } else {
            ""
        };
        // A `]` that comes first is a member.
        let end = self.rest.char_indices().skip(1).find(|&(_, c)| c == ']');
        let (end, _) = end.ok_or(PatternError::Glob("unclosed character class; missing ']'"))?;
        let members: Vec<char> = self.rest[..end].chars().collect();
        self.rest = &self.rest[end + 1..];
        let (mut members, mut set) = (members.as_slice(), String::new());
        loop {
            let (part, rest) = match members {
                [] => return Ok(Some(format!("[[{negation}{set}]&&[^/]]"))),
                [low, '-', high, ..] if low > high => return Ok(None),
                [low, '-', high, rest @ ..] => {
                    (format!("{}-{}", literal(*low), literal(*high)), rest)
                }
                [one, rest @ ..] => (literal(*one), rest),
            };
            set += &part;
            members = rest;
        }
    }
}

fn literal(c: char) -> String {
    escape(c.encode_utf8(&mut [0; 4]))
}
